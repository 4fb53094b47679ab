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

  it("breaks ties by sheet order", function()
    mock.module("config.achievement", { row("hunter"), row("duelist") })
    local result = summary.summarize({ stats = { hunter_stat = 15, duelist_stat = 15 }, achievements = {  } })
    assert.same({ id = "hunter", percent = 50 }, result.closest)
  end)
end)
