-- The assertions that nearly every suite uses. Each is `fun(state, ...)` and returns its arguments when it holds.
local import = ...
local std = import("spec/std")
local same = import("spec/compare").same
local next, select, type = std.next, std.select, std.type

-- Everything about a failure is in a file that a green suite never loads.
local function explain()
  return import("spec/explain")
end

local assertions = {}

function assertions.same(state, ...)
  local expected, actual, message = ...
  if actual == nil and select("#", ...) < 2 then explain().too_few("same", 2, ...) end
  if same(expected, actual) ~= state.mod then explain().not_same(state, message, expected, actual) end
  return ...
end

function assertions.equal(state, ...)
  local expected, actual, message = ...
  if actual == nil and select("#", ...) < 2 then explain().too_few("equals", 2, ...) end
  if (expected == actual) ~= state.mod then explain().not_equal(state, message, expected, actual) end
  return ...
end

assertions.equals = assertions.equal

for name, expected in next, { ["true"] = true, ["false"] = false } do
  assertions[name] = function(state, ...)
    local actual, message = ...
    if (actual == expected) ~= state.mod then explain().fail(state, message, "same", { actual, expected, n = 2 }) end
    return ...
  end
end

for name, falsy in next, { truthy = false, falsy = true } do
  assertions[name] = function(state, ...)
    local actual, message = ...
    if actual == nil and select("#", ...) < 1 then explain().too_few(name, 1) end
    if ((not actual) == falsy) ~= state.mod then explain().fail(state, message, name, { actual, n = 1 }) end
    return ...
  end
end

for _, name in next, { "nil", "boolean", "number", "string", "table", "function", "userdata", "thread" } do
  assertions[name] = function(state, ...)
    local actual, message = ...
    if (type(actual) == name) ~= state.mod then
      explain().fail(state, message, "same", { actual, "type " .. name, n = 2, nofmt = { false, true } })
    end
    return ...
  end
end

return assertions
