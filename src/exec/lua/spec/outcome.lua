-- Raises failures and pendings, tells them from other errors, and says where in the user's code they arose.
local import = ...
local std = import("spec/std")
local error, getinfo, pcall, raw_getmetatable = std.error, std.getinfo, std.pcall, std.raw_getmetatable
local rawget, setmetatable, sub, tostring, type = std.rawget, std.setmetatable, std.sub, std.tostring, std.type

local MAX_FRAMES = 60
local MAX_MESSAGE_BYTES = 32000

local outcome = {}

local function show(raised)
  local message = rawget(raised, "message")
  return type(message) == "string" and message or import("spec/format").brief(message)
end

-- As in busted, what `pcall` catches from a failed assertion is a table with `message` and `__tostring`.
local Raised = { __tostring = show }
local statuses = setmetatable({}, { __mode = "k", __unlisted = true })

local function is_user_frame(frame)
  return (frame.currentline or 0) > 0 and sub(frame.source or "", 1, 12) ~= "=[evalsuite]"
end

---Finds the innermost running line of user code.
---@param skip integer? how many such lines to pass over
---@param source string? only in the chunk of this name
---@return string? place "file:line"
function outcome.place(skip, source)
  skip = skip or 0
  for level = 2, MAX_FRAMES do
    local frame = getinfo(level, "Sl")
    if not frame then return nil end
    if is_user_frame(frame) and (not source or frame.source == source) then
      if skip <= 0 then return outcome.file_of(frame) .. ":" .. frame.currentline end
      skip = skip - 1
    end
  end
end

---The file of a `debug.getinfo` result; `short_src` would cut a long path.
function outcome.file_of(info)
  return sub(info.source or "", 1, 1) == "@" and sub(info.source, 2) or info.short_src
end

local function placed(message, skip)
  if type(message) ~= "string" and type(message) ~= "number" then return message end
  local place = outcome.place(skip)
  return (place and place .. ": " or "") .. message
end

local function raise(status, message)
  local raised = setmetatable({ message = message }, Raised)
  statuses[raised] = status
  error(raised, 0)
end

---@param message any
---@param level integer? 1 blames the caller of the assertion, 2 its caller
function outcome.fail(message, level)
  raise("failure", placed(message, (level or 1) - 1))
end

---@param reason any
function outcome.pend(reason)
  raise("pending", reason)
end

---Raises a plain error for a misuse of the harness, at the user's line.
---@param message string
function outcome.misuse(message)
  error(placed(message), 0)
end

---@return "failure"|"pending"|"error"
function outcome.status(raised)
  return statuses[raised] or "error"
end

local function describe(raised)
  if type(raised) == "string" then return raised end
  if statuses[raised] then return show(raised) end
  local metatable = raw_getmetatable(raised)
  if type(metatable) == "table" and rawget(metatable, "__tostring") then
    local ok, text = pcall(tostring, raised)
    if ok and type(text) == "string" then return text end
  end
  return "error object: " .. import("spec/format").brief(raised)
end

---The text of anything that was raised. Never raises, whatever the value's metamethods do.
---@return string
function outcome.message(raised)
  local ok, text = pcall(describe, raised)
  if not ok then return "error object: a " .. type(raised) .. " that cannot be shown" end
  if #text > MAX_MESSAGE_BYTES then
    return sub(text, 1, MAX_MESSAGE_BYTES) .. "... (" .. #text .. " bytes in all)"
  end
  return text
end

return outcome
