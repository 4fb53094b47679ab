local HOUR, DAY = 3600, 86400
local UTC_MIDNIGHT = 1704067200 -- 2024-01-01 00:00 UTC

-- The moment at which the wall clock of a UTC+8 realm shows this hour of this day of January 2024.
local function jan(day, hour)
  return UTC_MIDNIGHT + (day - 1) * DAY + (hour - 8) * HOUR
end

describe("campaign.schedule.phase", function()
  local schedule

  -- Loads the module with `row` as the only campaign, in a realm whose days turn over at 05:00.
  local function given(row, realm)
    realm = realm or {}
    row.id = "event"
    mock.module("config.const", { realm_utc_offset = realm.utc_offset or 8 * HOUR, reset_hour = 5 })
    mock.module("config.campaign", { row })
    mock.module("service.realm", { id = 1, opened_at = realm.opened_at or jan(1, 10) })
    mock.module("core.calendar", mock.fresh("core.calendar"))
    mock.module("core.config", mock.fresh("core.config"))
    schedule = mock.fresh("campaign.schedule")
    return row
  end

  local function expect(now, phase, ends_at, round)
    assert.same({ phase, ends_at, round }, { schedule.phase("event", now) })
  end

  it("is over for an unknown campaign", function()
    given({ start_at = jan(10, 9), days = 3 })
    assert.same({ "over" }, { schedule.phase("unknown", jan(11, 9)) })
  end)

  it("does not write to the shared row", function()
    local row = given({ realm_day = 3, days = 2, every_days = 7, hours = { from = 22, to = 2 } })
    expect(jan(10, 23), "open", jan(11, 2), 2)
    expect(jan(13, 0), "upcoming", jan(17, 5), 3)
    expect(jan(2, 0), "upcoming", jan(3, 5), 1)
    assert.same({ id = "event", realm_day = 3, days = 2, every_days = 7, hours = { from = 22, to = 2 } }, row)
  end)

  describe("the start", function()
    it("is the opening day's reset for realm day 1", function()
      given({ realm_day = 1, days = 2 })
      expect(jan(1, 5) - 1, "upcoming", jan(1, 5), 1)
      expect(jan(1, 10), "open", jan(3, 5), 1)
    end)

    it("is a later reset for a later realm day", function()
      given({ realm_day = 3, days = 5 })
      expect(jan(3, 5) - 1, "upcoming", jan(3, 5), 1)
      expect(jan(3, 5), "open", jan(8, 5), 1)
    end)

    it("counts from the day before if the realm opened before the reset", function()
      given({ realm_day = 3, days = 5 }, { opened_at = jan(10, 5) - 1 })
      expect(jan(10, 12), "upcoming", jan(11, 5), 1)
    end)

    it("counts from the same day if the realm opened at the reset", function()
      given({ realm_day = 3, days = 5 }, { opened_at = jan(10, 5) })
      expect(jan(10, 12), "upcoming", jan(12, 5), 1)
    end)

    it("prefers start_at to realm_day", function()
      given({ start_at = jan(10, 9) + 17, realm_day = 2, days = 3 })
      expect(jan(3, 0), "upcoming", jan(10, 9) + 17, 1)
    end)
  end)

  describe("a single round", function()
    local start, finish = jan(10, 9), jan(13, 9)

    it("is upcoming before the start", function()
      given({ start_at = start, days = 3 })
      expect(jan(1, 0), "upcoming", start, 1)
      expect(start - 1, "upcoming", start, 1)
    end)

    it("is open from the start to the last second", function()
      given({ start_at = start, days = 3, claim_days = 2 })
      expect(start, "open", finish, 1)
      expect(start + 1, "open", finish, 1)
      expect(finish - 1, "open", finish, 1)
    end)

    it("is over at the finish without claim days", function()
      given({ start_at = start, days = 3 })
      expect(finish, "over")
      expect(finish + 1, "over")
      expect(finish + 400 * DAY, "over")
    end)

    it("is over at the finish with zero claim days", function()
      given({ start_at = start, days = 3, claim_days = 0 })
      expect(finish, "over")
    end)

    it("can be claimed during its claim days, then is over", function()
      given({ start_at = start, days = 3, claim_days = 2 })
      expect(finish, "claim", jan(15, 9), 1)
      expect(finish + 1, "claim", jan(15, 9), 1)
      expect(jan(15, 9) - 1, "claim", jan(15, 9), 1)
      expect(jan(15, 9), "over")
      expect(jan(15, 9) + 1, "over")
    end)
  end)

  describe("repeating rounds", function()
    before_each(function()
      given({ start_at = jan(10, 9), days = 3, every_days = 7, claim_days = 2 })
    end)

    it("has no round before the first", function()
      expect(jan(10, 9) - 1, "upcoming", jan(10, 9), 1)
      expect(jan(3, 12), "upcoming", jan(10, 9), 1)
    end)

    for _, round in ipairs({ 1, 2, 3, 50 }) do
      it("goes through open, claim and upcoming in round " .. round, function()
        local day = 10 + 7 * (round - 1)
        local start, finish, claim_end, restart = jan(day, 9), jan(day + 3, 9), jan(day + 5, 9), jan(day + 7, 9)
        expect(start, "open", finish, round)
        expect(finish - 1, "open", finish, round)
        expect(finish, "claim", claim_end, round)
        expect(claim_end - 1, "claim", claim_end, round)
        expect(claim_end, "upcoming", restart, round + 1)
        expect(restart - 1, "upcoming", restart, round + 1)
      end)
    end

    it("gives whole numbers", function()
      local _, ends_at, round = schedule.phase("event", jan(18, 0))
      assert.equal("integer", math.type(ends_at))
      assert.equal("integer", math.type(round))
    end)
  end)

  it("awaits the next round at once without claim days", function()
    given({ start_at = jan(10, 9), days = 3, every_days = 5 })
    expect(jan(13, 9), "upcoming", jan(15, 9), 2)
    expect(jan(18, 9), "upcoming", jan(20, 9), 3)
  end)

  it("runs rounds back to back when they fill the period", function()
    given({ start_at = jan(10, 9), days = 1, every_days = 1 })
    expect(jan(11, 9) - 1, "open", jan(11, 9), 1)
    expect(jan(11, 9), "open", jan(12, 9), 2)
  end)

  describe("daily hours", function()
    it("opens and pauses on the realm's wall clock", function()
      given({ start_at = jan(10, 9), days = 3, hours = { from = 12, to = 20 } })
      expect(jan(10, 9), "paused", jan(10, 12), 1)
      expect(jan(10, 12) - 1, "paused", jan(10, 12), 1)
      expect(jan(10, 12), "open", jan(10, 20), 1)
      expect(jan(10, 20) - 1, "open", jan(10, 20), 1)
      expect(jan(10, 20), "paused", jan(11, 12), 1)
      expect(jan(11, 3), "paused", jan(11, 12), 1)
      expect(jan(11, 15), "open", jan(11, 20), 1)
    end)

    it("may span midnight, in any round", function()
      given({ realm_day = 8, days = 2, every_days = 7, hours = { from = 22, to = 2 } })
      for round = 1, 3 do
        local day = 1 + 7 * round
        expect(jan(day, 22) - 1, "paused", jan(day, 22), round)
        expect(jan(day, 22), "open", jan(day + 1, 2), round)
        expect(jan(day + 1, 0), "open", jan(day + 1, 2), round)
        expect(jan(day + 1, 2) - 1, "open", jan(day + 1, 2), round)
        expect(jan(day + 1, 2), "paused", jan(day + 1, 22), round)
      end
    end)

    it("may end at hour 24", function()
      given({ start_at = jan(10, 9), days = 3, hours = { from = 1, to = 24 } })
      expect(jan(11, 0) - 1, "open", jan(11, 0), 1)
      expect(jan(11, 0), "paused", jan(11, 1), 1)
    end)

    it("follows the realm's zone", function()
      given({ start_at = UTC_MIDNIGHT, days = 3, hours = { from = 12, to = 20 } }, { utc_offset = -3 * HOUR })
      expect(UTC_MIDNIGHT + 14 * HOUR, "paused", UTC_MIDNIGHT + 15 * HOUR, 1)
      expect(UTC_MIDNIGHT + 15 * HOUR, "open", UTC_MIDNIGHT + 23 * HOUR, 1)
    end)

    it("cuts the first and last openings to the campaign", function()
      given({ start_at = jan(10, 15), days = 3, hours = { from = 12, to = 20 } })
      expect(jan(10, 13), "upcoming", jan(10, 15), 1)
      expect(jan(10, 15), "open", jan(10, 20), 1)
      expect(jan(13, 12), "open", jan(13, 15), 1)
      expect(jan(13, 15) - 1, "open", jan(13, 15), 1)
      expect(jan(13, 15), "over")
    end)

    it("ends the last pause at the finish, and allows claims at any hour", function()
      given({ start_at = jan(10, 9), days = 3, claim_days = 1, hours = { from = 12, to = 20 } })
      expect(jan(12, 20), "paused", jan(13, 9), 1)
      expect(jan(13, 9) - 1, "paused", jan(13, 9), 1)
      expect(jan(13, 9), "claim", jan(14, 9), 1)
      expect(jan(13, 15), "claim", jan(14, 9), 1)
    end)

    pending("hours 0 to 24 should be open all day, but the length wraps to 0 and it is always paused")
  end)

  pending("a claim phase that runs into the next round reports an end later than that round's start")
end)
