describe("schedule.phase", function()
  local HOUR, DAY = 3600, 86400
  local OPENED = 1727989200 -- 05:00 realm time, the start of a game day
  local schedule
  before_each(function()
    mock.module("service.realm", { id = 1, opened_at = OPENED + HOUR })
    schedule = mock.fresh("campaign.schedule")
  end)

  it("opens at its fixed start, until the daily hours end past midnight", function()
    local start = OPENED + 18 * HOUR
    mock.field(require("core.config"), "get", function()
      return { start_at = start, days = 2, hours = { from = 22, to = 2 } }
    end)
    assert.same({ "open", start + 3 * HOUR, 1 }, { schedule.phase("late", start) })
  end)

  it("pauses at closing time in a later round", function()
    assert.same({ "paused", OPENED + 22 * DAY + 17 * HOUR, 3 },
      { schedule.phase("night_raid", OPENED + 21 * DAY + 21 * HOUR) })
  end)

  it("enters the claim window as it finishes", function()
    assert.same({ "claim", OPENED + 9 * DAY, 1 }, { schedule.phase("launch_rush", OPENED + 7 * DAY) })
  end)

  it("announces the next round as one without a claim window finishes", function()
    assert.same({ "upcoming", OPENED + 21 * DAY, 3 }, { schedule.phase("night_raid", OPENED + 16 * DAY) })
  end)
end)
