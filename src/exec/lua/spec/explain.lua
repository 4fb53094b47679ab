-- Words and raises the failure of an assertion.
local import = ...
local std = import("spec/std")
local compare = import("spec/compare")
local format = import("spec/format")
local outcome = import("spec/outcome")
local say = import("spec/say")
local values = import("spec/values")
local byte, concat, find, select, sub = std.byte, std.concat, std.find, std.select, std.sub
local tostring, type = std.tostring, std.type

local MAX_PATH_KEYS = 30
-- In shorter strings the eye finds the difference.
local LONG_STRING_BYTES = 40

local explain = {}

local function raise(state, message, key, arguments, detail)
  if message == nil then message = state.failure_message end
  local text = key and say(key, format.arguments(arguments))
  if message ~= nil then
    message = values.has_tostring(message) and tostring(message) or format.value(message)
    text = text and message .. "\n" .. text or message
  end
  outcome.fail((text or "assertion failed!") .. (detail or ""))
end

---Fails a built-in assertion.
---@param message any the user's own, which goes before ours
---@param name string the middle of the key in `say`
---@param arguments table what the text shows, as `assert:format` takes it
---@param detail string? a last line
function explain.fail(state, message, name, arguments, detail)
  raise(state, message, "assertion." .. name .. (state.mod and ".positive" or ".negative"), arguments, detail)
end

---Fails an assertion that came from `assert:register`.
function explain.registered(state, entry, arguments)
  raise(state, nil, entry[state.mod and "positive_message" or "negative_message"], arguments)
end

local function string_detail(expected, actual)
  if type(expected) ~= "string" or type(actual) ~= "string" or expected == actual then return nil end
  if #expected < LONG_STRING_BYTES and #actual < LONG_STRING_BYTES then return nil end
  local at = 1
  while sub(expected, at, at + 1023) == sub(actual, at, at + 1023) do
    at = at + 1024
  end
  while byte(expected, at) == byte(actual, at) do
    at = at + 1
  end
  return "\nFirst difference at byte " .. at .. ": expected '" .. sub(expected, at, at + 20) .. "', got '"
    .. sub(actual, at, at + 20) .. "'"
end

local function path_text(crumbs)
  local steps = {}
  for i = #crumbs, 1, -1 do
    local key = crumbs[i]
    if #steps == MAX_PATH_KEYS then return concat(steps) .. "... (" .. #crumbs .. " keys deep)" end
    steps[#steps + 1] = type(key) == "string" and #key < 100 and find(key, "^[%a_][%w_]*$") and "." .. key
      or "[" .. format.short(key) .. "]"
  end
  return concat(steps)
end

function explain.not_same(state, message, expected, actual)
  local arguments = { actual, expected, n = 2 }
  local found = state.mod and type(expected) == "table" and type(actual) == "table"
    and compare.difference(expected, actual)
  if not found then explain.fail(state, message, "same", arguments, string_detail(expected, actual)) end
  local crumbs, step = {}, found
  while step.parent do
    crumbs[#crumbs + 1], step = step.key, step.parent
  end
  arguments.fmtargs = { { crumbs = crumbs }, { crumbs = crumbs } }
  explain.fail(state, message, "same", arguments, "\nFirst difference at " .. path_text(crumbs) .. ": expected "
    .. format.short(found.left) .. ", got " .. format.short(found.right))
end

function explain.not_equal(state, message, expected, actual)
  local detail = string_detail(expected, actual)
  if state.mod and type(expected) == "table" and type(actual) == "table" then
    detail = "\n`equal` asks for the very same table; `same` compares contents."
  end
  explain.fail(state, message, "equals", { actual, expected, n = 2 }, detail)
end

---@param ... any the arguments that were given
function explain.too_few(name, minimum, ...)
  outcome.fail("the '" .. name .. "' function requires a minimum of " .. minimum .. " arguments, got: "
    .. select("#", ...))
end

function explain.bad_argument(name, position, expected, value)
  outcome.fail("bad argument #" .. position .. " to '" .. name .. "' (" .. expected .. " expected, got "
    .. format.value(value) .. ")")
end

return explain
