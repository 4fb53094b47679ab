describe("schedule.phase", function()
  local HOUR, DAY = 3600, 86400
  local OPENING_DAY = 1727989200 -- 05:00 in the realm
  local START = OPENING_DAY + 7 * DAY
  local function phase(row, now)
    mock.module("service.realm", { opened_at = OPENING_DAY + 3 * HOUR })
    mock.field(require("core.config"), "get", function(sheet, id)
      return sheet == "campaign" and id == "c" and row or nil
    end)
    return { mock.fresh("campaign.schedule").phase("c", now) }
  end

  it("is open within hours that span midnight, in a later round", function()
    local row = { realm_day = 8, days = 3, every_days = 7, hours = { from = 22, to = 2 } }
    assert.same({ "open", START + 22 * DAY + 21 * HOUR, 4 }, phase(row, START + 22 * DAY + 20 * HOUR + 17))
  end)

  it("is paused when it starts just as the daily hours close", function()
    local start = OPENING_DAY + 15 * HOUR
    local row = { start_at = start, days = 10, hours = { from = 12, to = 20 } }
    assert.same({ "paused", start + 16 * HOUR, 1 }, phase(row, start))
  end)

  it("takes claims after the finish", function()
    assert.same({ "claim", START + 8 * DAY, 1 },
      phase({ realm_day = 8, days = 5, claim_days = 3 }, START + 8 * DAY - 1))
  end)

  it("awaits the next round from the finish when there are no claim days", function()
    assert.same({ "upcoming", START + 21 * DAY, 4 },
      phase({ realm_day = 8, days = 4, every_days = 7 }, START + 18 * DAY))
  end)
end)
