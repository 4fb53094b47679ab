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
  it("gives each realm-day campaign its own start", function()
    local schedule = given({ { id = "story", realm_day = 1, days = 30 }, { id = "event", realm_day = 3, days = 5 } })
    assert.same({ "open", jan(31, 5), 1 }, { schedule.phase("story", jan(2, 12)) })
    assert.same({ "upcoming", jan(3, 5), 1 }, { schedule.phase("event", jan(2, 12)) })
  end)
end)
