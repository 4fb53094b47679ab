describe("schedule.phase", function()
  local HOUR, DAY = 3600, 86400
  local OPENING = 1727989200 -- 05:00 realm time, the start of the realm's first day
  local RAID = OPENING + 7 * DAY
  local schedule

  before_each(function()
    mock.module("service.realm", { id = 1, opened_at = OPENING + 4 * HOUR })
    schedule = mock.fresh("campaign.schedule")
  end)

  it("is open until the end of daily hours that span midnight", function()
    local third = RAID + 14 * DAY
    assert.same({ "open", third + 21 * HOUR, 3 }, { schedule.phase("night_raid", third + 20 * HOUR) })
  end)

  it("is paused until the next opening when it starts just as its hours close", function()
    local start = OPENING + 15 * HOUR -- 20:00
    mock.field(require("core.config"), "get", function(sheet, id)
      if sheet == "campaign" and id == "fair" then
        return { id = id, start_at = start, days = 3, hours = { from = 12, to = 20 } }
      end
    end)
    assert.same({ "paused", start + 16 * HOUR, 1 }, { schedule.phase("fair", start) })
  end)

  it("enters the claim phase at the moment it finishes", function()
    assert.same({ "claim", OPENING + 9 * DAY, 1 }, { schedule.phase("launch_rush", OPENING + 7 * DAY) })
  end)

  it("announces the next round when one without claim days finishes", function()
    assert.same({ "upcoming", RAID + 14 * DAY, 3 }, { schedule.phase("night_raid", RAID + 9 * DAY) })
  end)
end)
