-- The assertions on numbers, strings and lists: `near`, `matches`, `unique`, `returned_arguments` and `holes`.
local import = ...
local std = import("spec/std")
local compare = import("spec/compare")
local values = import("spec/values")
local next, select, tonumber, type, unpack = std.next, std.select, std.tonumber, std.type, std.unpack

local function explain()
  return import("spec/explain")
end

local function number(name, position, value)
  return tonumber(value) or explain().bad_argument(name, position, "number or object convertible to a number", value)
end

local assertions = {}

function assertions.near(state, ...)
  if select("#", ...) < 3 then explain().too_few("near", 3, ...) end
  local expected, actual, tolerance, message = ...
  expected, actual, tolerance = number("near", 1, expected), number("near", 2, actual), number("near", 3, tolerance)
  if values.near(expected, actual, tolerance) ~= state.mod then
    explain().fail(state, message, "near", { actual, expected, tolerance, n = 3, nofmt = { [3] = true } })
  end
  return ...
end

function assertions.matches(state, ...)
  if select("#", ...) < 2 then explain().too_few("matches", 2, ...) end
  local pattern, actual = ...
  local init, plain, message = values.search_options("matches", select(3, ...))
  if type(pattern) ~= "string" then explain().bad_argument("matches", 1, "string", pattern) end
  local text = values.text(actual)
    or explain().bad_argument("matches", 2, "string or object convertible to a string", actual)
  local found = values.search(text, pattern, init, plain)
  if (not found) == state.mod then explain().fail(state, message, "matches", { actual, pattern, n = 2 }) end
  if found then return unpack(found) end
end

assertions.match = assertions.matches

function assertions.unique(state, ...)
  local list, deep, message = ...
  if type(list) ~= "table" then explain().bad_argument("unique", 1, "table", list) end
  if deep ~= nil and type(deep) ~= "boolean" then deep, message = message == true, deep end
  if compare.unique(list, deep) ~= state.mod then explain().fail(state, message, "unique", { list, n = 1 }) end
  return ...
end

function assertions.returned_arguments(state, expected, ...)
  local count = select("#", ...)
  if (tonumber(expected) == count) ~= state.mod then
    explain().fail(state, nil, "returned_arguments", { expected, count, n = 2, nofmt = { true, true } })
  end
  return expected, ...
end

local function first_hole(array, length)
  if not length then
    length = 0
    for key in next, array do
      if type(key) == "number" and key > length and key % 1 == 0 then length = key end
    end
  end
  for i = 1, length do
    if array[i] == nil then return i end
  end
  return nil
end

function assertions.holes(state, length)
  if type(state.array) ~= "table" then import("spec/outcome").fail("No array set, please use the array modifier") end
  local hole = first_hole(state.array, length)
  if (hole ~= nil) ~= state.mod then explain().fail(state, nil, "array_holes", { hole, n = 1 }) end
  return hole
end

return assertions
