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

  it("judges completion by the statistic", function()
    mock.module("config.achievement", { row("a") })
    local result = summary.summarize({ stats = { a_stat = 80 }, achievements = { a = 2 } })
    assert.equal(0, result.completed)
    assert.same({ id = "a", percent = 50 }, result.closest)
  end)
end)
