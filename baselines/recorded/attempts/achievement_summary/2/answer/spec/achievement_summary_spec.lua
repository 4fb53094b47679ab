local config = require("core.config")
local summary = require("achievement.summary")

describe("summary.summarize", function()
  it("totals all groups, leaving out unreached hidden and retired rows", function()
    local player = {
      stats = { kills = 100, duels_won = 50, beta_days = 6, hours_played = 16, secrets_found = 2 },
      achievements = { hunter = 1, duelist = 2 },
    }
    assert.same({
      points = 30, possible = 115, percent = 26, completed = 1,
      claimable = { { id = "hunter", tiers = 1 } },
      closest = { id = "veteran", percent = 66 },
    }, summary.summarize(player))
  end)

  it("shows reached hidden and retired rows, and gives a tie to the earlier row", function()
    local player = {
      stats = { kills = 999, beta_days = 7, hours_played = 499, secrets_found = 3 },
      achievements = { veteran = 1 },
    }
    assert.same({
      points = 10, possible = 195, percent = 5, completed = 1,
      claimable = { { id = "hunter", tiers = 2 }, { id = "founder", tiers = 1 }, { id = "wanderer", tiers = 1 } },
      closest = { id = "hunter", percent = 99 },
    }, summary.summarize(player))
  end)

  it("keeps to one group and measures progress within the current tier", function()
    mock.field(config, "rows", function()
      return {
        { id = "a", group = "g", stat = "a",
          tiers = { { goal = 2, points = 98 }, { goal = 5, points = 1 } } },
        { id = "b", group = "other", stat = "b", tiers = { { goal = 1, points = 7 } } },
      }
    end)
    assert.same({
      points = 98, possible = 99, percent = 98, completed = 0, claimable = {},
      closest = { id = "a", percent = 66 },
    }, summary.summarize({ stats = { a = 4, b = 1 }, achievements = { a = 1 } }, "g"))
  end)

  it("gives zeroes for a group with nothing visible", function()
    assert.same({ points = 0, possible = 0, percent = 0, completed = 0, claimable = {} },
      summary.summarize({ stats = {}, achievements = {} }, "world"))
  end)
end)
