local function sheet(name, rows)
  mock.module("config." .. name, rows)
  mock.module("core.config", mock.fresh("core.config"))
end

local function tier(goal, points) return { goal = goal, points = points } end

local function summarize(rows, player, group)
  sheet("achievement", rows)
  mock.field(require("core.router"), "register", function() end)
  return mock.fresh("achievement.summary").summarize(player, group)
end

describe("summary.summarize", function()
  it("totals all visible rows and gives a tie to the earlier one", function()
    local result = summarize({
      { id = "a", group = "x", stat = "sa", tiers = { tier(10, 5), tier(100, 10), tier(1000, 25) } },
      { id = "b", group = "y", stat = "sb", tiers = { tier(10, 3), tier(40, 7), tier(340, 11) } },
      { id = "tie", stat = "st", tiers = { tier(100, 13) } },
      { id = "hidden", stat = "sh", hidden = true, tiers = { tier(10, 100) } },
      { id = "retired", stat = "sr", retired = true, tiers = { tier(10, 200) } },
      { id = "found", stat = "sf", hidden = true, tiers = { tier(3, 15), tier(12, 35) } },
      { id = "done", stat = "sd", retired = true, tiers = { tier(7, 30), tier(9, 4) } },
      { id = "untouched", stat = "su", tiers = { tier(1, 6) } },
    }, {
      stats = { sa = 100, sb = 240, st = 66, sh = 9, sr = 9, sf = 3, sd = 20 },
      achievements = { b = 1, done = 2 },
    })
    assert.same({
      points = 37, possible = 164, percent = 22, completed = 1,
      claimable = { { id = "a", tiers = 2 }, { id = "b", tiers = 1 }, { id = "found", tiers = 1 } },
      closest = { id = "b", percent = 66 },
    }, result)
  end)

  it("keeps to one group and measures the first tier from zero", function()
    local result = summarize({
      { id = "other", group = "y", stat = "so", tiers = { tier(10, 50) } },
      { id = "a", group = "x", stat = "sa", tiers = { tier(7, 5), tier(50, 10) } },
      { id = "hidden", group = "x", stat = "sh", hidden = true, tiers = { tier(10, 100) } },
      { id = "b", group = "x", stat = "sb", tiers = { tier(4, 9) } },
    }, { stats = { so = 10, sa = 6, sh = 9, sb = 4 }, achievements = { b = 1 } }, "x")
    assert.same({
      points = 9, possible = 24, percent = 37, completed = 1, claimable = {},
      closest = { id = "a", percent = 85 },
    }, result)
  end)

  it("measures the second tier from the first goal", function()
    local result = summarize({ { id = "a", stat = "sa", tiers = { tier(4, 1), tier(104, 0) } } },
      { stats = { sa = 94 }, achievements = { a = 1 } })
    assert.same({
      points = 1, possible = 1, percent = 100, completed = 0, claimable = {},
      closest = { id = "a", percent = 90 },
    }, result)
  end)

  it("is all zeroes when nothing is visible", function()
    local result = summarize({ { id = "a", stat = "sa", hidden = true, tiers = { tier(1, 5) } } },
      { stats = {}, achievements = {} })
    assert.same({ points = 0, possible = 0, percent = 0, completed = 0, claimable = {} }, result)
  end)
end)
