-- Keeps the changes made by declarative mocks, and undoes each when the test or block that owns it ends.
local import = ...
local std = import("spec/std")
local environment = import("spec/environment")
local loaded, next, rawequal, rawget, rawset = std.loaded, std.next, std.rawequal, std.rawget, std.rawset
local remove = std.remove

---One change: a field and the value beneath it, or the modules that were loaded before a module mock.
---@class Layer
---@field owner Scope
---@field target table?
---@field key any
---@field beneath any
---@field modules table<string, any>?

---@type Layer[] oldest first
local stack = {}

local function push(layer)
  layer.owner = environment.test or environment.scope
  layer.owner.mocked = true
  stack[#stack + 1] = layer
end

-- An outer block's `lazy_setup` runs after an inner block's `setup` and outlives it, so a layer may be covered.
local function covering(position, target, key)
  for i = position, #stack do
    if rawequal(stack[i].target, target) and rawequal(stack[i].key, key) then return stack[i] end
  end
  return nil
end

local function unload_all_but(modules, position)
  for name, module in next, loaded do
    -- By value, so that a module which the test itself unloaded and required again goes too.
    if not rawequal(modules[name], module) and name ~= "ffi" and not covering(position, loaded, name) then
      rawset(loaded, name, nil)
    end
  end
end

local layers = {}

function layers.set(target, key, value)
  local beneath = rawget(target, key)
  rawset(target, key, value)
  push({ target = target, key = key, beneath = beneath })
end

---Has every module that is loaded from now on unloaded when the running test or block ends.
function layers.unload_later_modules()
  local modules = {}
  for name, module in next, loaded do
    modules[name] = module
  end
  push({ modules = modules })
end

---@param owner Scope
function layers.undo(owner)
  for i = #stack, 1, -1 do
    if stack[i].owner == owner then
      local layer = remove(stack, i)
      local above = layer.target and covering(i, layer.target, layer.key)
      if layer.modules then
        unload_all_but(layer.modules, i)
      elseif above then
        above.beneath = layer.beneath
      else
        rawset(layer.target, layer.key, layer.beneath)
      end
    end
  end
end

---Takes a block's mocks out of what insulation saved, so that restoring it does not bring them back.
---@param owner Scope
function layers.hide(owner, saved)
  for i = #stack, 1, -1 do
    local layer = stack[i]
    if layer.owner == owner and layer.modules then
      for name, module in next, saved[loaded] do
        if not rawequal(layer.modules[name], module) then saved[loaded][name] = nil end
      end
    elseif layer.owner == owner and saved[layer.target] then
      saved[layer.target][layer.key] = layer.beneath
    end
  end
end

return layers
