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

  it("shows an achievement whose flags are false", function()
    mock.module("config.achievement", { row("a", { hidden = false, retired = false }) })
    local result = summary.summarize({ stats = { a_stat = 15 }, achievements = {  } })
    assert.equal(20, result.possible)
    assert.same({ id = "a", percent = 50 }, result.closest)
  end)
end)
