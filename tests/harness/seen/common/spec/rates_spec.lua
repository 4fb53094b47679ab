it("has a helper and a module from outside the project", function()
  assert.is_true(_G.BOOTED)
  assert.equal(20, require("rates").tax)
end)
