-- Spies: callable tables that record every call and pass it on.
local import = ...
local std = import("spec/std")
local assert = import("spec/assert")
local calls = import("spec/calls")
local outcome = import("spec/outcome")
local values = import("spec/values")
local record, setmetatable, tostring, type = calls.record, std.setmetatable, std.tostring, std.type

local function record_results(self, ...)
  self.returnvals[#self.returnvals + 1] = record(...)
  return ...
end

function values.Spy.__call(self, ...)
  self.calls[#self.calls + 1] = record(...)
  return record_results(self, self.callback(...))
end

local function do_nothing() end

local function clear(self)
  self.calls, self.returnvals = {}, {}
  return self
end

local function called(self, times, compare)
  local count = #self.calls
  if compare then return compare(count, times), count end
  if times then return count == times, count end
  return count > 0, count
end

local function called_with(self, expected)
  return calls.find(self.calls, expected)
end

local function returned_with(self, expected)
  return calls.find(self.returnvals, expected)
end

local function revert(self)
  if not self.reverted and self.target_table then self.target_table[self.target_key] = self.callback end
  self.reverted = true
  return self.callback
end

---@class Spy
---@field calls Call[]
---@field returnvals Call[]
---@field revert fun(self: Spy): function? puts the original back, and returns it
---@field clear fun(self: Spy): Spy forgets the calls

---@param callback function? what a call is passed on to
---@return Spy
local function new(callback)
  callback = callback or do_nothing
  if not values.callable(callback) then
    outcome.misuse("Cannot spy on type '" .. type(callback) .. "', only on functions or callable elements")
  end
  local self = setmetatable({
    calls = {}, returnvals = {}, callback = callback,
    clear = clear, called = called, called_with = called_with, returned_with = returned_with, revert = revert,
  }, values.Spy)
  assert:add_spy(self)
  return self
end

-- As in luassert, one function calls another through this table, so that a helper can wrap it.
local spy = { new = new, is_spy = values.is_spy }

---Replaces `target[key]` with a spy on it, until the spy is reverted.
---@param target table
---@return Spy
function spy.on(target, key)
  if target == nil then outcome.misuse("spy.on: cannot spy on '" .. tostring(key) .. "' of nil") end
  local self = spy.new(target[key])
  self.target_table, self.target_key = target, key
  target[key] = self
  return self
end

return setmetatable(spy, {
  __call = function(_, ...)
    return spy.new(...)
  end,
})
