-- Saves and restores `_G` and `package.loaded`, one level deep, around a file or an `insulate` block.
local import = ...
local std = import("spec/std")
local globals, loaded, next, rawget, rawset = std.globals, std.loaded, std.next, std.rawget, std.rawset
local raw_getmetatable, raw_setmetatable = std.raw_getmetatable, std.raw_setmetatable

local function copy(source)
  local result = {}
  for key, value in next, source do
    result[key] = value
  end
  return result
end

local function put_back(target, saved)
  for key in next, target do
    if saved[key] == nil then rawset(target, key, nil) end
  end
  for key, value in next, saved do
    rawset(target, key, value)
  end
end

local insulation = {}

---@return table saved a copy of each insulated table, keyed by that table
function insulation.save()
  return { [globals] = copy(globals), [loaded] = copy(loaded), metatable = raw_getmetatable(globals) }
end

function insulation.restore(saved)
  -- LuaJIT can crash when its `ffi` is opened twice.
  if rawget(loaded, "jit") then saved[loaded].ffi = rawget(loaded, "ffi") end
  raw_setmetatable(globals, saved.metatable)
  put_back(globals, saved[globals])
  put_back(loaded, saved[loaded])
end

return insulation
