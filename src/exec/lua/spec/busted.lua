-- What `require "busted"` gives: a test file's globals as fields, for helpers and shared modules.
local import = ...
local std = import("spec/std")
local environment = import("spec/environment")
local outcome = import("spec/outcome")
local error, next, setmetatable = std.error, std.next, std.setmetatable

local busted = { version = "2.1.1", gettime = std.time, monotime = std.clock }

---Fails the running test.
---@param message any
function busted.fail(message)
  outcome.fail(message)
end

for _, name in next, { "subscribe", "unsubscribe", "publish", "sleep" } do
  busted[name] = function()
    error("busted." .. name .. " is not supported by the built-in harness; the `command` harness runs real busted", 2)
  end
end

return setmetatable(busted, {
  __index = function(_, name)
    return environment.provided(name)
  end,
})
