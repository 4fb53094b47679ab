-- Which of these run depends on the task.
describe("shop", function()
  it("has a price", function() assert.equal(30, require("prices").potion) end)
  it("has a host", function() assert.is_true(_G.HOST.tests > 0) end)
  it("restocks #slow", function() end)
end)

describe("payments #network", function()
  it("are charged", function() error("left out by its block's tag") end)
end)
