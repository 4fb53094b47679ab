-- Stubs: spies that replace a function and answer as they are told.
local import = ...
local std = import("spec/std")
local calls = import("spec/calls")
local outcome = import("spec/outcome")
local values = import("spec/values")
local spy = import("spec/spy")
local pack, select, setmetatable, type, unpack = std.pack, std.select, std.setmetatable, std.type, std.unpack

local function returning(...)
  local results = pack(...)
  return function()
    return unpack(results, 1, results.n)
  end
end

-- `returns` and `invokes`, which hand the answer to `use` and give the stub back.
local function answer_setters(self, use)
  return {
    returns = function(...)
      use(returning(...))
      return self
    end,
    invokes = function(answer)
      use(answer)
      return self
    end,
  }
end

---@class Stub: Spy
---@field returns fun(...): Stub
---@field invokes fun(answer: function): Stub
---@field by_default { returns: function, invokes: function }
---@field on_call_with fun(...): { returns: function, invokes: function } the first that matches a call answers it

---Replaces `target[key]` until the stub is reverted. With no arguments, makes a stub that replaces nothing.
---@param target table?
---@param ... any one function to call instead, or the values to return
---@return Stub
local function new(target, key, ...)
  if target == nil and key == nil then target, key = {}, "" end
  if type(target) ~= "table" or key == nil then
    outcome.misuse("stub.new(): Can only create stub on a table key, call with 2 params; table, key")
  end
  local original = target[key]
  if original ~= nil and not values.callable(original) then
    outcome.misuse("stub.new(): The element for which to create a stub must either be callable, or be nil")
  end

  local default = select("#", ...) == 1 and values.callable((...)) and ... or returning(...)
  local cases = {}
  target[key] = function(...)
    -- The arguments themselves are matched, and no copies, so that `match.is_equal` knows a table.
    local arguments = cases[1] and pack(...)
    for i = 1, #cases do
      if calls.matches({ vals = arguments, refs = arguments }, cases[i].expected) then return cases[i].answer(...) end
    end
    return default(...)
  end
  local self = spy.on(target, key)

  self.by_default = answer_setters(self, function(answer) default = answer end)
  self.returns, self.invokes = self.by_default.returns, self.by_default.invokes

  function self.on_call_with(...)
    local expected = calls.record(...).vals
    return answer_setters(self, function(answer)
      cases[#cases + 1] = { expected = expected, answer = answer }
    end)
  end

  function self.revert(stub)
    if stub == nil then outcome.misuse("revert is a method: write stub:revert(), with a colon") end
    if not stub.reverted then target[key] = original end
    stub.reverted = true
    return original
  end

  return self
end

return setmetatable({ new = new }, {
  __call = function(stub, ...)
    return stub.new(...)
  end,
})
