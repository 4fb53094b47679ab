local summary = require("achievement.summary")

describe("achievement.summary.summarize", function()
  local function row(id, fields)
    local result = { id = id, group = "combat", stat = id .. "_stat",
      tiers = { { goal = 30, points = 5 }, { goal = 130, points = 15 } } }
    for key, value in pairs(fields or {}) do
      result[key] = value
    end
    return result
  end

  it("leaves out a hidden achievement below its first goal even with a claim", function()
    mock.module("config.achievement", { row("a", { hidden = true }) })
    local result = summary.summarize({ stats = { a_stat = 20 }, achievements = { a = 1 } })
    assert.same({ points = 0, possible = 0, completed = 0, percent = 0, claimable = {} }, result)
  end)
end)
