-- The corners of spies, stubs and mocks.
local function deep_copy(original, with_metatable)
  local copy = {}
  for key, value in pairs(original) do
    copy[key] = type(value) == "table" and deep_copy(value, with_metatable) or value
  end
  return setmetatable(copy, with_metatable and getmetatable(original) or nil)
end

it("answers a call whose argument is the very table", function()
  local player, shop = {}, {}
  stub(shop, "price", 0).on_call_with(match.is_equal(player)).returns(5)
  assert.equal(5, shop.price(player))
  assert.equal(0, shop.price({}))
end)

it("red: finds the very table among recorded calls, which are copies", function()
  local player, notify = {}, spy.new()
  notify(player)
  assert.spy(notify).was.called_with(match.is_equal(player))
end)

it("takes a deep copy of a spy for a spy", function()
  local copy = deep_copy({ send = spy.new() }, true)
  copy.send(1)
  assert.is_true(spy.is_spy(copy.send))
  assert.spy(copy.send).was.called_with(1)
  assert.spy(deep_copy(copy, false).send).was.called(1)
end)

it("shares a spy with luassert's copy of its table", function()
  local mail = { send = spy.new() }
  require("luassert.util").deepcopy(mail).send()
  assert.spy(mail.send).was.called(1)
end)

it("red: reverts a stub with a dot", function()
  stub({}, "send").revert()
end)

it("red: reverts a spy with a dot", function()
  spy.on({ send = print }, "send").revert()
end)

it("red: clears a spy with a dot", function()
  spy.new().clear()
end)

it("red: reverts a mock that holds itself", function()
  local class = { new = function() end }
  class.__index = class
  mock.revert(mock(class))
end)

it("reverts the spies of a snapshot", function()
  local mail, snapshot = { send = print }, assert:snapshot()
  stub(mail, "send")
  snapshot:revert()
  assert.equal(print, mail.send)
end)
