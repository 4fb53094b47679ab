-- Bare globals with the names of busted's own functions.
-- luacheck: ignore 111 112 113 121 122 143
describe("a global of a block", function()
  context, test, world = { gold = 1 }, { gold = 2 }, { gold = 3 }
  it("red: is named context", function() assert.equal(1, context.gold) end)
  it("red: is named test", function() assert.equal(2, test.gold) end)
  it("has any other name", function() assert.equal(3, world.gold) end)
end)

describe("a global of a hook", function()
  before_each(function() context, world = { gold = 1 }, { gold = 3 } end)
  it("red: is named context", function() assert.equal(1, context.gold) end)
  it("has any other name", function() assert.equal(3, world.gold) end)
end)

describe("a global of a test", function()
  it("is named context", function()
    context = { gold = 1 }
    assert.equal(1, context.gold)
  end)
end)

describe("a real global", function()
  setup(function() _G.test = { gold = 2 } end)
  it("red: is named test", function() assert.equal(2, test.gold) end)
end)

describe("a global that is false", function()
  flag = true
  it("reads as the outer one", function()
    flag = false
    assert.is_true(flag)
  end)
end)

describe("a global named as a double", function()
  before_each(function() mock, stub = { gold = 1 }, { gold = 2 } end)
  it("is the test's own", function() assert.equal(3, mock.gold + stub.gold) end)
end)
