-- luacheck: ignore 143
it("makes every double through the wrapped spy.new", function()
  spy(print)
  stub({}, "send")
  mock({ send = print })
  assert.equal(3, #_G.SPIES)
end)

it("compares through the wrapped deepcompare", function()
  assert.same({ anything = true }, { 5 })
  assert.not_same({ anything = true }, 5)
end)

it("has a built-in assertion under another name", function()
  assert.identical(1, 1)
  assert.not_identical(1, 2)
end)

it("red: fails it under that name", function()
  assert.identical(1, 2)
end)

it("calls the wrapper of a built-in assertion", function()
  assert.is_true(true)
  assert.equal(1, _G.CHECKS)
end)
