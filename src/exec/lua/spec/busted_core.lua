-- busted's inner table, which it hands to the function that a helper returns.
local import = ...
local std = import("spec/std")
local busted = import("spec/busted")
local environment = import("spec/environment")

local core = { api = busted, exportApi = function(name, value) busted[name] = value end }

---Adds a global that only test files see.
---@param name string
---@param value any
function core.export(name, value)
  environment.api[name] = value
end

return std.setmetatable(core, { __index = busted })
