-- Tests that wreck their surroundings still get their own verdicts: 2 successes, 2 failures and 3 errors.
local G, pairs, rawset, raise = _G, pairs, rawset, error
local function explode() raise("a metamethod ran", 0) end
local bomb = { __tostring = explode, __index = explode, __len = explode, __pairs = explode, __eq = explode }
local left, right = setmetatable({ 1 }, bomb), setmetatable({ 2 }, bomb)

it("stubs the whole standard library", function()
  setmetatable(G, { __index = explode, __newindex = explode })
  for _, library in pairs({ G.string, G.table, G.math, G.os, G.debug, G }) do
    for name, value in pairs(library) do
      if value ~= G and name ~= "package" then rawset(library, name, explode) end
    end
  end
end)

it("still has every part of the harness", function()
  local shop = {}
  stub(shop, "buy").on_call_with(match.matches("^p")).returns(true)
  assert.is_true(shop.buy("potion"))
  assert.stub(shop.buy).was.called_with(match.is_string())
  assert.has_error(explode, "a metamethod ran")
  assert.near(1, 1.1, 0.2)
  mock.clock(1)
end)

it("still explains a failure", function() assert.same({ gold = 1.5 }, { gold = "none" }) end)
it("fails on values that cannot be printed", function() assert.same(left, right) end)
it("raises a value that cannot be printed", function() raise(left) end)
it("raises nothing", function() raise() end)
it("overflows the stack", function()
  local function descend() return 1 + descend() end
  descend()
end)
