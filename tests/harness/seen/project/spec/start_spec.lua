-- What busted's start leaves for a suite to find.
local busted = require("busted")

it("has an interpreter at the lowest index of arg", function()
  local lowest = 0
  while arg[lowest - 1] do lowest = lowest - 1 end
  assert.matches("lua", arg[lowest])
  assert.matches("busted", arg[0])
end)

it("has busted and luassert among the loaded modules", function()
  for _, name in ipairs({ "busted", "busted.runner", "luassert" }) do
    assert.is_truthy(package.loaded[name], name)
  end
  assert.equal(assert, package.loaded.luassert)
end)

it("has what Penlight adds to older dialects", function()
  assert.equal(2, select(2, table.unpack({ 1, 2 })))
  assert.equal(2, table.pack(1, nil).n)
  assert.equal("spec/data/prices.lua", package.searchpath("data.prices", "spec/?.lua"))
  assert.is_nil((package.searchpath("gone", "spec/?.lua")))
  assert.is_function(_G.warn)
end)

it("reads and loads fixtures beside the test file", function()
  local fixtures = require("busted.fixtures")
  assert.equal("30\n", fixtures.read("data/price.txt"))
  assert.same({ sword = 30 }, fixtures.load("data/prices"))
  assert.matches("^/.*/spec/data$", fixtures.path("../spec/data"))
end)

it("red: reads a fixture that is not there", function()
  require("busted.fixtures").read("data/gone.txt")
end)

it("has a fine clock that sleep moves on", function()
  local before = busted.monotime()
  busted.sleep(0.002)
  assert.is_true(busted.monotime() > before)
  assert.near(os.time(), busted.gettime(), 30)
end)

it "takes its body in a second call" (function()
  assert.equal(3, select("#", assert(1)))
end)

it("red: is pending without a reason", function()
  if _VERSION == "Lua 5.1" then error("this Lua needs none") end
  pending()
end)
