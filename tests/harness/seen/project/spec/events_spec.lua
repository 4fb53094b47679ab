local busted = require("busted")

describe("block", function()
  it("passes", function() end)
  it("red: fails", function() assert(false) end)
end)

it("hears", function()
  assert.same({
    "suite start", "file start", "describe start block", "test start passes", "test end passes success",
    "test start red: fails", "failure of it", "test end red: fails failure", "describe end block", "test start hears",
  }, _G.HEARD)
end)

it("publishes on a channel of its own until it unsubscribes", function()
  local total = 0
  local subscriber = busted.subscribe({ "gold" }, function(amount) total = total + amount end)
  busted.publish({ "gold", "found" }, 5)
  busted.unsubscribe(subscriber.id, { "gold" })
  busted.publish({ "gold" }, 7)
  assert.equal(5, total)
end)
