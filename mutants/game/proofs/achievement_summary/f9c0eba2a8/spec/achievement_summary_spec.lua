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

  it("counts a reached but unclaimed retired achievement", function()
    mock.module("config.achievement", { row("a", { retired = true }) })
    local result = summary.summarize({ stats = { a_stat = 130 }, achievements = {  } })
    assert.equal(20, result.possible)
    assert.equal(1, result.completed)
  end)
end)
