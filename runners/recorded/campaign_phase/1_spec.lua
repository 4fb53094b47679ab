local HOUR, DAY = 3600, 86400
local OPENING = 20000 * DAY - 3 * HOUR -- 05:00 on the realm's clock

local function phase(row, now)
  mock.module("service.realm", { id = 1, opened_at = OPENING + 7 * HOUR })
  mock.field(require("core.config"), "get", function(sheet, id)
    return sheet == "campaign" and id == "c" and row or nil
  end)
  return { mock.fresh("campaign.schedule").phase("c", now) }
end

describe("phase", function()
  local start = OPENING + 7 * DAY
  local raid = { realm_day = 8, days = 2, every_days = 7, hours = { from = 22, to = 2 } }

  it("is open from its first second until its hours end after midnight", function()
    local at = OPENING + 17 * HOUR
    assert.same({ "open", at + 4 * HOUR, 1 }, phase({ start_at = at, days = 2, hours = raid.hours }, at))
  end)

  it("pauses at the closing hour of a later round until the next opening", function()
    assert.same({ "paused", start + 15 * DAY + 17 * HOUR, 3 }, phase(raid, start + 14 * DAY + 21 * HOUR))
  end)

  it("awaits the next round as soon as one without claim days ends", function()
    assert.same({ "upcoming", start + 14 * DAY, 3 }, phase(raid, start + 9 * DAY))
  end)

  it("allows claims after the finish", function()
    assert.same({ "claim", start + 8 * DAY, 1 },
      phase({ realm_day = 8, days = 5, claim_days = 3 }, start + 8 * DAY - 1))
  end)
end)
