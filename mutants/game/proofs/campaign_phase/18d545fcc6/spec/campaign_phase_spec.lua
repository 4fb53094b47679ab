local HOUR, DAY = 3600, 86400
local UTC_MIDNIGHT = 1704067200 -- 2024-01-01 00:00 UTC

-- This hour of this day of January 2024 in a UTC+8 realm.
local function jan(day, hour)
  return UTC_MIDNIGHT + (day - 1) * DAY + (hour - 8) * HOUR
end

local function given(rows, realm)
  realm = realm or {}
  mock.module("config.const", { realm_utc_offset = realm.utc_offset or 8 * HOUR, reset_hour = 5 })
  mock.module("config.campaign", rows)
  mock.module("service.realm", { id = 1, opened_at = realm.opened_at or jan(1, 10) })
  mock.module("core.calendar", mock.fresh("core.calendar"))
  mock.module("core.config", mock.fresh("core.config"))
  return mock.fresh("campaign.schedule")
end

describe("campaign.schedule.phase", function()
  it("allows claims right up to the next round", function()
    local schedule = given({ { id = "event", start_at = jan(1, 9), days = 5, claim_days = 2, every_days = 7 } })
    assert.same({ "claim", jan(8, 9), 1 }, { schedule.phase("event", jan(6, 9)) })
    assert.same({ "claim", jan(8, 9), 1 }, { schedule.phase("event", jan(8, 9) - 1) })
  end)
end)
