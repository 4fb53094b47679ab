-- `luassert.formatters.binarystring`: a formatter that shows strings as rows of sixteen bytes.
local import = ...
local std = import("spec/std")
local byte, concat, format, gsub, sub, type = std.byte, std.concat, std.format, std.gsub, std.sub, std.type

local MAX_BYTES = 2048

local function hex(bytes)
  return (gsub(bytes, ".", function(character) return format("%02x ", byte(character)) end))
end

local function printable(bytes)
  return (gsub(bytes, "[^ -~]", "."))
end

return function(value)
  if type(value) ~= "string" then return nil end
  local rows = { "Binary string length; " .. #value .. " bytes" }
  for at = 1, #value < MAX_BYTES and #value or MAX_BYTES, 16 do
    local left, right = sub(value, at, at + 7), sub(value, at + 8, at + 15)
    rows[#rows + 1] = format("%-24s  %-24s %s %s", hex(left), hex(right), printable(left), printable(right))
  end
  return concat(rows, "\n") .. "\n"
end
