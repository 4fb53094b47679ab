-- `mock`: luassert's spies on a whole table, and the declarative mocks that end with their test or block.
local import = ...
local std = import("spec/std")
local layers = import("spec/layers")
local outcome = import("spec/outcome")
local values = import("spec/values")
local globals, loaded, next, require = std.globals, std.loaded, std.next, std.require
local setmetatable, type = std.setmetatable, std.type

-- Visits each function and spy in a table and the tables within it.
local function each_callable(root, visit)
  local seen, waiting = { [root] = true }, { root }
  while #waiting > 0 do
    local holder = waiting[#waiting]
    waiting[#waiting] = nil
    for key, value in next, holder do
      if type(value) == "function" or values.is_spy(value) then
        visit(holder, key, value)
      elseif type(value) == "table" and not seen[value] then
        seen[value], waiting[#waiting + 1] = true, value
      end
    end
  end
end

---@param holders table<table, true> the tables that lead to `object`
local function each_spy(object, method, holders)
  if values.is_spy(object) then return object[method](object) end
  if type(object) ~= "table" then return object end
  if holders[object] then
    outcome.misuse("mock." .. method .. " overflows luassert's stack on a table that holds itself; " .. method
      .. " each spy instead")
  end
  holders[object] = true
  for _, value in next, object do
    each_spy(value, method, holders)
  end
  holders[object] = nil
  return object
end

---Puts a spy on every function in a table, deeply, until `mock.revert`.
---@param as_stubs boolean? stubs instead of spies
---@param answer function? what the stubs call
local function new(object, as_stubs, answer)
  local spy, stub = import("spec/spy"), import("spec/stub")
  if type(object) == "function" then return as_stubs and stub.new(nil, nil, answer) or spy.new(object) end
  if type(object) ~= "table" or values.is_spy(object) then return object end
  each_callable(object, function(holder, key, value)
    if values.is_spy(value) then return end
    if as_stubs then stub.new(holder, key, answer) else spy.on(holder, key) end
  end)
  return object
end

local mock = { new = new }

---Forgets the calls of every spy in a table.
function mock.clear(object)
  return each_spy(object, "clear", {})
end

---Takes every spy out of a table.
function mock.revert(object)
  return each_spy(object, "revert", {})
end

local function expect(holds, usage)
  if not holds then outcome.misuse("usage: " .. usage) end
end

---Makes `require(name)` give `value`. Modules first loaded meanwhile are unloaded with it.
---@generic T
---@param name string
---@param value T
---@return T
function mock.module(name, value)
  expect(type(name) == "string" and value, "mock.module(name, value), with a value that is neither nil nor false")
  layers.set(loaded, name, value)
  layers.unload_later_modules()
  return value
end

---Sets a global that the code under test sees too.
---@generic T
---@param name string
---@param value T nil removes it
---@return T
function mock.global(name, value)
  expect(type(name) == "string", "mock.global(name, value)")
  layers.set(globals, name, value)
  return value
end

---Sets a field, past any metatable.
---@generic T
---@param target table
---@param value T nil removes it
---@return T
function mock.field(target, key, value)
  expect(type(target) == "table" and key ~= nil, "mock.field(table, key, value)")
  layers.set(target, key, value)
  return value
end

---Stops `os.time`, `os.date` and `os.clock`.
---@param time number|table seconds since the epoch, or a date as `os.time` takes it
---@return Clock
function mock.clock(time)
  return import("spec/clock")(time)
end

---Requires a module anew, with the present mocks. The copy that was loaded before comes back afterwards.
---@param name string
---@return any module
function mock.fresh(name)
  expect(type(name) == "string", "mock.fresh(name)")
  layers.set(loaded, name, nil)
  return (require(name))
end

return setmetatable(mock, {
  __call = function(_, ...)
    return mock.new(...)
  end,
})
