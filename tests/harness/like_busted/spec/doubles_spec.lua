-- Spies, stubs, `mock(table)` and matchers.
local shop

before_each(function()
  shop = { price = function(count) return 30 * count end, bank = { pay = function() return "paid" end } }
end)

it("spies on calls and results", function()
  local price = spy.on(shop, "price")
  assert.spy(price).was_not_called()
  assert.equal(60, shop.price(2, nil))
  assert.spy(price).was.called(1)
  assert.spy(price).was.called.at_least(1)
  assert.spy(price).was_not.called_more_than(1)
  assert.spy(price).was.called_with(2, nil)
  assert.spy(price).was_not.called_with(2)
  assert.spy(price).was.returned_with(60)
  price:revert()
  assert.is_function(shop.price)
end)

it("remembers arguments as they were", function()
  local seen, bag = spy.new(function() end), { gold = 1 }
  seen(bag)
  bag.gold = 2
  assert.spy(seen).was.called_with({ gold = 1 })
  assert.spy(seen).was_not.called_with(bag)
  assert.spy(seen).was.called_with(match.is_ref(bag))
  assert.equal(bag, seen.calls[1].refs[1])
end)

it("answers as a stub is told", function()
  stub(shop, "price", 1).on_call_with(match.is_string()).invokes(string.upper)
  assert.same({ 1, "A" }, { shop.price(5), shop.price("a") })
  shop.price.returns(nil, "closed")
  assert.same({ nil, "closed" }, { shop.price(5) })
  assert.stub(shop.price).was.called(3)
end)

it("mocks and reverts a whole table", function()
  mock(shop, true)
  assert.is_nil(shop.bank.pay())
  assert.stub(shop.bank.pay).was.called()
  mock.clear(shop)
  assert.stub(shop.bank.pay).was_not.called()
  assert.equal("paid", mock.revert(shop).bank.pay())
end)

it("combines and registers matchers", function()
  assert:register("matcher", "above", function(_, given) return function(value) return value > given[1] end end)
  local small = match.all_of(match.is_number(), match.not_above(9), match.none_of(match.equals(0)))
  assert.same({ true, false, false, false }, { small(9), small(10), small(0), small("1") })
  assert.is_true(match.any_of(match.near(1, 0.1), match.matches("^x"))("xy"))
end)

describe("a plain stub", function()
  local clock = { now = os.time }
  it("is made in one test", function() stub(clock, "now", 7) end)
  it("and is still there in the next", function() assert.equal(7, clock.now()) end)
end)
