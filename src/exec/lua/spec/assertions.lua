-- The assertions that nearly every suite uses. Each is `fun(state, ...)` and returns its arguments when it holds.
local import, host = ...
local std = import("spec/std")
local compare = import("spec/compare")
local getinfo, next, select, type = std.getinfo, std.next, std.select, std.type

---Whether an error raised now would end the running test: only a C function can catch one.
local function ends_the_test()
  for level = 3, 30 do
    local frame = getinfo(level, "S")
    if not frame then return false end
    if frame.what == "C" then
      local caller = getinfo(level + 1, "S")
      return caller ~= nil and caller.source == "=[evalsuite]/spec/runner" and import("spec/blocks").test ~= nil
    end
  end
  return false
end

-- Everything about a failure is in a file that a green suite never loads. Nobody reads a mutant's message.
local function explain()
  local skips_messages, goes_on = host.skips_messages()
  if skips_messages and ends_the_test() then
    if not goes_on then host.report("failure", import("spec/blocks").test.name) end
    import("spec/outcome").fail("")
  end
  return import("spec/explain")
end

local assertions = {}

function assertions.same(state, ...)
  local expected, actual, message = ...
  if actual == nil and select("#", ...) < 2 then explain().too_few("same", 2, ...) end
  if compare.same(expected, actual) ~= state.mod then explain().not_same(state, message, expected, actual) end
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
