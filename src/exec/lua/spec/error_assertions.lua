-- The assertions on what a function raises: `has_error` and `error_matches`.
local import = ...
local std = import("spec/std")
local same = import("spec/compare").same
local values = import("spec/values")
local gsub, pcall, select = std.gsub, std.pcall, std.select
local tostring, type, unpack = std.tostring, std.type, std.unpack

local function explain()
  return import("spec/explain")
end

---@return boolean raised
---@return any caught without its "file:line: "
local function catch(name, body)
  if not values.callable(body) then explain().bad_argument(name, 1, "function or callable object", body) end
  local ok, caught = pcall(body)
  if ok then return false, nil end
  if type(caught) == "string" then caught = gsub(caught, "^.-:%d+: ", "", 1) end
  return true, caught
end

local function fail(state, message, raised, caught, expected)
  local arguments = { caught, expected, n = 2, nofmt = { not raised, expected == nil } }
  if not raised then arguments[1] = "(no error)" end
  if expected == nil then arguments[2] = "(error)" end
  explain().fail(state, message, "error", arguments)
end

local assertions = {}

function assertions.error(state, body, expected, message)
  local raised, caught = catch("error", body)
  local holds = raised
  if raised and expected ~= nil then
    if type(expected) == "string" and values.has_tostring(caught) then caught = tostring(caught) end
    -- Before Lua 5.3, `error(1)` raises a string.
    if type(expected) == "number" and type(caught) == "string" then
      holds = caught == tostring(expected)
    else
      holds = same(expected, caught)
    end
  end
  if holds ~= state.mod then fail(state, message, raised, caught, expected) end
  return caught, expected
end

function assertions.error_matches(state, ...)
  if select("#", ...) < 2 then explain().too_few("error_matches", 2, ...) end
  local body, pattern = ...
  local init, plain, message = values.search_options("error_matches", select(3, ...))
  if pattern ~= nil and type(pattern) ~= "string" then explain().bad_argument("error_matches", 2, "string", pattern) end
  local raised, caught = catch("error_matches", body)
  local found
  if raised and pattern == nil then
    found = caught == nil and {}
  elseif raised and values.text(caught) then
    found = values.search(values.text(caught), pattern, init, plain)
  end
  if (not found) == state.mod then fail(state, message, raised, caught, pattern) end
  if found then return unpack(found) end
  return caught, pattern
end

assertions.errors = assertions.error
assertions.error_match = assertions.error_matches
assertions.matches_error = assertions.error_matches
assertions.match_error = assertions.error_matches

return assertions
