-- Shows values in failure messages, in luassert's notation and at a bounded length.
local import = ...
local std = import("spec/std")
local state = import("spec/state")
local values = import("spec/values")
local concat, format_string, huge, math_type, next = std.concat, std.format, std.huge, std.math_type, std.next
local pcall, raw_getmetatable, raw_setmetatable = std.pcall, std.raw_getmetatable, std.raw_setmetatable
local rawequal, rawget, rep, sort, sub = std.rawequal, std.rawget, std.rep, std.sort, std.sub
local tonumber, tostring, type = std.tonumber, std.tostring, std.type

local MAX_STRING_BYTES = 4000
local MAX_INNER_STRING_BYTES = 200
local MAX_TABLE_ENTRIES = 50
local MAX_ENTRIES = 150
local MAX_DEPTH = 20

local format = {}

local function clip(text, limit)
  if #text <= limit then return text end
  return sub(text, 1, limit) .. "... (" .. #text .. " bytes)"
end

local function number_text(number)
  if number ~= number then return "NaN" end
  if number == huge then return "Inf" end
  if number == -huge then return "-Inf" end
  local short = tostring(number)
  if math_type and math_type(number) == "integer" then return short end
  -- Two numbers that differ must not look alike.
  if tonumber(short) == number and number < 1e15 and number > -1e15 then return short end
  return format_string("%.20g", number)
end

local function plain_text(value)
  if type(value) == "number" then return number_text(value) end
  local ok, text = pcall(tostring, value)
  return ok and type(text) == "string" and clip(text, MAX_INNER_STRING_BYTES) or type(value)
end

-- A table's own `__tostring` could raise, hang or hide which table it is.
local function address(object)
  local metatable = raw_getmetatable(object)
  if metatable == nil then return tostring(object) end
  if not pcall(raw_setmetatable, object, nil) then return "table" end
  local text = tostring(object)
  raw_setmetatable(object, metatable)
  return text
end

local function inner_text(value)
  if type(value) == "string" then return "'" .. clip(value, MAX_INNER_STRING_BYTES) .. "'" end
  return type(value) == "table" and address(value) or plain_text(value)
end

local function key_text(key)
  return type(key) == "string" and clip(key, MAX_INNER_STRING_BYTES) or inner_text(key)
end

local function key_order(a, b)
  local kind = type(a)
  if kind ~= type(b) then return kind < type(b) end
  if kind == "number" or kind == "string" then return a < b end
  return kind == "boolean" and b and not a
end

---The keys to show: the list part, then the rest in order. The marked key is always among them.
---@return any[] keys
---@return boolean complete
local function shown_keys(object, limit, marked)
  local keys, rest, complete = {}, {}, true
  while #keys < limit and rawget(object, #keys + 1) ~= nil do
    keys[#keys + 1] = #keys + 1
  end
  local listed = #keys
  for key in next, object do
    if type(key) ~= "number" or key < 1 or key > listed or key % 1 ~= 0 then
      if listed + #rest >= limit then
        complete = false
        break
      end
      rest[#rest + 1] = key
    end
  end
  sort(rest, key_order)
  for i = 1, #rest do
    keys[listed + i] = rest[i]
  end
  if complete or marked == nil or rawget(object, marked) == nil then return keys, complete end
  for i = 1, #keys do
    if rawequal(keys[i], marked) then return keys, false end
  end
  keys[#keys + 1] = marked
  return keys, false
end

---@param crumbs any[]? the keys that lead to a difference, innermost first; they are marked, and shown at any depth
local function table_text(root, crumbs)
  local max_depth = tonumber(state.get_parameter("TableFormatLevel")) or 3
  local mark = plain_text(state.get_parameter("TableErrorHighlightCharacter") or "")
  local out, open, room = {}, {}, MAX_ENTRIES

  local function write(object, depth, on_path)
    if next(object) == nil then
      out[#out + 1] = "{ }"
    elseif open[object] then
      out[#out + 1] = "{ ... recursive }"
    elseif depth >= MAX_DEPTH or not on_path and (room <= 0 or max_depth >= 0 and depth >= max_depth) then
      out[#out + 1] = "{ ... more }"
    else
      open[object], out[#out + 1] = true, "{"
      local marked
      if on_path then marked = crumbs[#crumbs - depth] end
      local keys, complete = shown_keys(object, room < MAX_TABLE_ENTRIES and room or MAX_TABLE_ENTRIES, marked)
      room = room - #keys
      for i = 1, #keys do
        local value, is_marked = rawget(object, keys[i]), rawequal(keys[i], marked)
        local lead = is_marked and mark or ""
        out[#out + 1] = "\n" .. rep(" ", 2 * depth + 2 - #lead) .. lead .. "[" .. key_text(keys[i]) .. "] = "
        if type(value) == "table" then
          write(value, depth + 1, is_marked and depth + 1 < #crumbs)
        else
          out[#out + 1] = inner_text(value)
        end
      end
      open[object], out[#out + 1] = nil, complete and " }" or "\n" .. rep(" ", 2 * depth + 2) .. "... more }"
    end
  end

  write(root, 0, crumbs ~= nil and #crumbs > 0)
  return concat(out)
end

local function list_text(list)
  local texts, count = {}, list.n or #list
  for i = 1, count < MAX_TABLE_ENTRIES and count or MAX_TABLE_ENTRIES do
    texts[i] = state.format_argument(list[i])
  end
  return "(" .. concat(texts, ", ") .. (count > #texts and ", ... more)" or ")")
end

---Shows a value in the built-in way.
---@param options { crumbs: any[]? }?
---@return string
function format.value(value, options)
  local kind = type(value)
  if kind == "nil" then return "(nil)" end
  if kind == "string" then return "(string) '" .. clip(value, MAX_STRING_BYTES) .. "'" end
  if kind == "function" or kind == "thread" then return plain_text(value) end
  if kind ~= "table" then return "(" .. kind .. ") " .. plain_text(value) end
  if values.lists[value] then return "(values list) " .. list_text(value) end
  if values.is_matcher(value) then
    if not value.arguments then return "(matcher) _ *anything*" end
    return "(matcher) " .. (value.mod and "is." or "no.") .. value.name .. list_text(value.arguments)
  end
  return "(" .. address(value) .. ") " .. table_text(value, options and options.crumbs)
end

---Shows a value without its type, address or any user's formatter.
---@return string
function format.brief(value)
  return type(value) == "table" and table_text(value) or inner_text(value)
end

---Shows a value on one line.
format.short = inner_text

---`assert:format`: turns a list of values into their texts, in place.
function format.arguments(arguments)
  local nofmt, fmtargs = arguments.nofmt or {}, arguments.fmtargs or {}
  for i = 1, arguments.n or #arguments do
    if not nofmt[i] then arguments[i] = state.format_argument(arguments[i], nil, fmtargs[i]) end
  end
  return arguments
end

return format
