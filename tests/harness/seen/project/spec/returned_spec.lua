-- luacheck: read globals given
it("sees what the helper's function exports", function()
  assert.same({ name = "helpers/returned.lua", arguments = "fast quiet" }, given)
  _G.WORLD.gold = 0
end)

it("starts in a new world", function()
  assert.equal(5, _G.WORLD.gold)
end)
