-- What `require "busted"` gives: a test file's globals as fields, for helpers and shared modules.
local import, host = ...
local std = import("spec/std")
local environment = import("spec/environment")
local outcome = import("spec/outcome")
local next, setmetatable = std.next, std.setmetatable

local busted = { version = "2.1.1", gettime = host.wall_clock, monotime = host.wall_clock, sleep = host.sleep }

---Fails the running test.
---@param message any
function busted.fail(message)
  outcome.fail(message)
end

for _, name in next, { "subscribe", "unsubscribe", "publish", "parent", "children" } do
  busted[name] = function(...)
    return import("spec/events")[name](...)
  end
end

return setmetatable(busted, {
  __index = function(_, name)
    return environment.provided(name)
  end,
})
