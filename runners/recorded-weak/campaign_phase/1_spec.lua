local T0 = 1727989200 -- game day 20000, a Friday, begins: 05:00 in the realm
local HOUR = 3600
local DAY = 86400

local function sheet(name, rows)
  mock.module("config." .. name, rows)
  mock.module("core.config", mock.fresh("core.config"))
end

local function phase(row, now)
  row.id = "c"
  sheet("campaign", { row })
  mock.module("service.realm", { id = 1, opened_at = T0 + 5000 })
  return { mock.fresh("campaign.schedule").phase("c", now) }
end

describe("schedule.phase", function()
  it("is open from the first second until its hours end, past midnight", function()
    local start = T0 + 18 * HOUR + 7 -- 23:00:07
    assert.same({ "open", T0 + 22 * HOUR, 1 },
      phase({ start_at = start, days = 3, hours = { from = 22, to = 3 } }, start))
  end)

  it("pauses at the closing hour of a later round", function()
    local row = { realm_day = 4, days = 3, every_days = 7, hours = { from = 12, to = 20 } }
    assert.same({ "paused", T0 + 25 * DAY + 7 * HOUR, 4 }, phase(row, T0 + 24 * DAY + 15 * HOUR))
  end)

  it("awaits the next round as soon as one without claim days ends", function()
    assert.same({ "upcoming", T0 + 31 * DAY, 5 },
      phase({ realm_day = 4, days = 3, every_days = 7 }, T0 + 27 * DAY))
  end)

  it("can be claimed from the moment that it ends", function()
    assert.same({ "claim", T0 + 10 * DAY, 1 },
      phase({ realm_day = 3, days = 5, claim_days = 3 }, T0 + 7 * DAY))
  end)
end)
