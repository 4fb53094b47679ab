local HOUR, DAY = 3600, 86400
local UTC_MIDNIGHT = 1704067200 -- 2024-01-01 00:00 UTC

-- The moment at which the realm's wall clock (UTC+8) shows `hour`, `day` days after 2024-01-01.
local function at(day, hour)
  return UTC_MIDNIGHT + day * DAY + (hour - 8) * HOUR
end

describe("campaign.schedule.phase", function()
  local schedule

  -- Loads the schedule over a sheet whose campaign "subject" is `row`.
  local function given(row, realm)
    realm = realm or {}
    row.id = "subject"
    mock.module("config.const", { realm_utc_offset = realm.offset or 8 * HOUR, reset_hour = 5 })
    mock.module("config.campaign", { { id = "other", start_at = at(50, 0), days = 1 }, row })
    mock.module("service.realm", { id = 1, opened_at = realm.opened_at or at(0, 10) })
    mock.module("core.calendar", mock.fresh("core.calendar"))
    mock.module("core.config", mock.fresh("core.config"))
    schedule = mock.fresh("campaign.schedule")
  end

  local function expect(now, phase, ends_at, round)
    assert.same({ phase, ends_at, round }, { schedule.phase("subject", now) })
  end

  -- The same answer at the first, second, middle and last second of [from, to).
  local function expect_during(from, to, phase, ends_at, round)
    for _, now in ipairs({ from, from + 1, (from + to) // 2, to - 1 }) do
      expect(now, phase, ends_at, round)
    end
  end

  describe("lookup", function()
    it("reports an unknown campaign as over", function()
      given({ start_at = at(0, 0), days = 5 })
      assert.same({ "over" }, { schedule.phase("missing", at(1, 0)) })
    end)

    it("answers for the campaign asked about", function()
      given({ start_at = at(0, 0), days = 5 })
      expect(at(1, 0), "open", at(5, 0), 1)
      assert.same({ "upcoming", at(50, 0), 1 }, { schedule.phase("other", at(1, 0)) })
    end)

    it("leaves the shared row untouched", function()
      local row = { realm_day = 1, days = 2, every_days = 7, hours = { from = 22, to = 2 } }
      given(row)
      expect(at(14, 23), "open", at(15, 2), 3)
      expect(at(17, 0), "upcoming", at(21, 5), 4)
      expect(at(0, 23), "open", at(1, 2), 1)
      assert.same({ id = "subject", realm_day = 1, days = 2, every_days = 7, hours = { from = 22, to = 2 } }, row)
    end)
  end)

  describe("start", function()
    it("is upcoming until a fixed start time", function()
      given({ start_at = at(3, 9) + 17, days = 5 })
      expect_during(at(-20, 0), at(3, 9) + 17, "upcoming", at(3, 9) + 17, 1)
      expect(at(3, 9) + 17, "open", at(8, 9) + 17, 1)
    end)

    it("prefers the fixed time to the realm day", function()
      given({ start_at = at(9, 9), realm_day = 2, days = 5 })
      expect(at(2, 0), "upcoming", at(9, 9), 1)
    end)

    it("counts the opening day as realm day 1", function()
      given({ realm_day = 1, days = 5 })
      expect(at(0, 10), "open", at(5, 5), 1)
    end)

    it("starts at the reset hour of a later realm day", function()
      given({ realm_day = 3, days = 5 })
      expect_during(at(0, 10), at(2, 5), "upcoming", at(2, 5), 1)
      expect_during(at(2, 5), at(7, 5), "open", at(7, 5), 1)
    end)

    it("counts from the previous game day if the realm opened before the reset", function()
      given({ realm_day = 3, days = 5 }, { opened_at = at(0, 5) - 1 })
      expect(at(0, 10), "upcoming", at(1, 5), 1)
    end)

    it("counts from the new game day if the realm opened at the reset", function()
      given({ realm_day = 3, days = 5 }, { opened_at = at(0, 5) })
      expect(at(0, 10), "upcoming", at(2, 5), 1)
    end)
  end)

  describe("a one-off campaign", function()
    it("is over as soon as it finishes when it has no claim days", function()
      given({ start_at = at(0, 9), days = 5 })
      expect_during(at(0, 9), at(5, 9), "open", at(5, 9), 1)
      expect_during(at(5, 9), at(400, 0), "over")
    end)

    it("can be claimed between its finish and the end of its claim days", function()
      given({ start_at = at(0, 9), days = 5, claim_days = 2 })
      expect_during(at(0, 9), at(5, 9), "open", at(5, 9), 1)
      expect_during(at(5, 9), at(7, 9), "claim", at(7, 9), 1)
      expect_during(at(7, 9), at(400, 0), "over")
    end)
  end)

  describe("a repeating campaign", function()
    it("has no rounds before the first", function()
      given({ start_at = at(30, 9), days = 2, every_days = 7 })
      expect_during(at(0, 10), at(30, 9), "upcoming", at(30, 9), 1)
    end)

    for round, day in pairs({ [1] = 0, [2] = 7, [3] = 14, [101] = 700 }) do
      it("goes from open to claim to upcoming in round " .. round, function()
        given({ start_at = at(0, 9), days = 2, claim_days = 3, every_days = 7 })
        expect_during(at(day, 9), at(day + 2, 9), "open", at(day + 2, 9), round)
        expect_during(at(day + 2, 9), at(day + 5, 9), "claim", at(day + 5, 9), round)
        expect_during(at(day + 5, 9), at(day + 7, 9), "upcoming", at(day + 7, 9), round + 1)
      end)
    end

    it("announces the next round at once when it has no claim days", function()
      given({ start_at = at(0, 9), days = 2, every_days = 5 })
      expect_during(at(2, 9), at(5, 9), "upcoming", at(5, 9), 2)
      expect_during(at(7, 9), at(10, 9), "upcoming", at(10, 9), 3)
    end)

    it("stays open across back-to-back rounds", function()
      given({ start_at = at(0, 9), days = 1, every_days = 1 })
      expect_during(at(0, 9), at(1, 9), "open", at(1, 9), 1)
      expect_during(at(1, 9), at(2, 9), "open", at(2, 9), 2)
    end)

    it("gives times and rounds as integers", function()
      given({ start_at = at(0, 9), days = 2, every_days = 7 })
      local _, ends_at, round = schedule.phase("subject", at(15, 0))
      assert.equal("integer", math.type(ends_at))
      assert.equal("integer", math.type(round))
    end)

    pending("claim days that overlap the next round report an end later than the phase really ends")
  end)

  describe("daily hours", function()
    it("opens and pauses by the realm's wall clock", function()
      given({ start_at = at(0, 5), days = 3, hours = { from = 12, to = 20 } })
      expect_during(at(0, 5), at(0, 12), "paused", at(0, 12), 1)
      expect_during(at(0, 12), at(0, 20), "open", at(0, 20), 1)
      expect_during(at(0, 20), at(1, 12), "paused", at(1, 12), 1)
      expect_during(at(1, 12), at(1, 20), "open", at(1, 20), 1)
    end)

    it("follows the realm's UTC offset", function()
      given({ start_at = UTC_MIDNIGHT, days = 3, hours = { from = 12, to = 15 } }, { offset = -5 * HOUR })
      local opens, closes = UTC_MIDNIGHT + 17 * HOUR, UTC_MIDNIGHT + 20 * HOUR
      expect_during(UTC_MIDNIGHT, opens, "paused", opens, 1)
      expect_during(opens, closes, "open", closes, 1)
    end)

    it("spans midnight, in every round", function()
      given({ realm_day = 8, days = 2, every_days = 7, hours = { from = 22, to = 2 } })
      for round, day in ipairs({ 7, 14, 21 }) do
        expect_during(at(day, 5), at(day, 22), "paused", at(day, 22), round)
        expect_during(at(day, 22), at(day + 1, 2), "open", at(day + 1, 2), round)
        expect_during(at(day + 1, 2), at(day + 1, 22), "paused", at(day + 1, 22), round)
        expect_during(at(day + 1, 22), at(day + 2, 2), "open", at(day + 2, 2), round)
        expect_during(at(day + 2, 2), at(day + 2, 5), "paused", at(day + 2, 5), round)
        expect_during(at(day + 2, 5), at(day + 7, 5), "upcoming", at(day + 7, 5), round + 1)
      end
    end)

    it("handles a window of 23 hours", function()
      given({ start_at = at(0, 0), days = 3, hours = { from = 0, to = 23 } })
      expect_during(at(0, 0), at(0, 23), "open", at(0, 23), 1)
      expect_during(at(0, 23), at(1, 0), "paused", at(1, 0), 1)
    end)

    it("cuts short the windows in which the campaign starts and finishes", function()
      given({ start_at = at(0, 15), days = 2, hours = { from = 12, to = 20 } })
      expect_during(at(0, 12), at(0, 15), "upcoming", at(0, 15), 1)
      expect_during(at(0, 15), at(0, 20), "open", at(0, 20), 1)
      expect_during(at(2, 12), at(2, 15), "open", at(2, 15), 1)
      expect_during(at(2, 15), at(2, 20), "over")
    end)

    it("ends the last pause at the finish, and allows claims at any hour", function()
      given({ start_at = at(0, 5), days = 2, claim_days = 3, hours = { from = 12, to = 20 } })
      expect_during(at(1, 20), at(2, 5), "paused", at(2, 5), 1)
      expect_during(at(2, 5), at(5, 5), "claim", at(5, 5), 1)
    end)

    pending("hours from 0 to 24 should be open all day, but the length wraps to zero and it is always paused")
  end)
end)
