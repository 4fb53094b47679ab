-- The assertions that follow `assert.spy(s)` and `assert.stub(s)`.
local import = ...
local std = import("spec/std")
local outcome = import("spec/outcome")
local values = import("spec/values")
local next, pack, type = std.next, std.pack, std.type

local function spy_of(state, name)
  local spy = state.payload
  if type(spy) == "function" then
    outcome.misuse("When calling 'spy(aspy)', 'aspy' must not be the original function, "
      .. "but the spy function replacing the original")
  end
  -- A deep copy of a spy may have lost its metatable, and has its methods still.
  if type(spy) ~= "table" or not spy.called then
    outcome.misuse("'" .. name .. "' must be chained after 'spy(aspy)'")
  end
  return spy
end

local function fail_count(state, name, expected, count)
  import("spec/explain").fail(state, nil, name, { expected, count, n = 2, nofmt = { true, true } })
end

local assertions = {}

function assertions.called(state, ...)
  local times = ...
  local holds, count = spy_of(state, "called"):called(times)
  if holds ~= state.mod then
    if times == nil and not state.mod then
      fail_count({ mod = true, failure_message = state.failure_message }, "called", 0, count)
    end
    fail_count(state, "called", times or ">0", count)
  end
  return ...
end

for name, compare in next, {
  called_at_least = function(count, times) return count >= times end,
  called_at_most = function(count, times) return count <= times end,
  called_more_than = function(count, times) return count > times end,
  called_less_than = function(count, times) return count < times end,
} do
  assertions[name] = function(state, ...)
    local times, count = ..., #spy_of(state, name).calls
    if compare(count, times) ~= state.mod then fail_count(state, name, times, count) end
    return ...
  end
end

for _, name in next, { "called_with", "returned_with" } do
  assertions[name] = function(state, ...)
    local spy, expected = spy_of(state, name), pack(...)
    local holds, shown = spy[name](spy, expected)
    if holds ~= state.mod then
      local lists = { shown and values.as_list(shown), values.as_list(expected), n = 2 }
      import("spec/explain").fail(state, nil, name, lists)
    end
    return ...
  end
end

return assertions
