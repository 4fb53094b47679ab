local HOUR, DAY = 3600, 86400
local UTC_MIDNIGHT = 1727740800 -- 2024-10-01 00:00 UTC

-- A moment on the wall clock of a UTC+8 realm; day 0 is 2024-10-01.
local function at(day, hour)
  return UTC_MIDNIGHT + day * DAY + (hour - 8) * HOUR
end

describe("campaign.schedule.phase", function()
  local START = at(0, 5)
  local schedule, realm, const, rows

  before_each(function()
    rows = {}
    realm = { id = 1, opened_at = at(0, 10) }
    const = { realm_utc_offset = 8 * HOUR, reset_hour = 5 }
    mock.module("config.const", const)
    mock.module("service.realm", realm)
    mock.module("core.calendar", mock.fresh("core.calendar"))
    mock.module("core.config", {
      get = function(sheet, id)
        return sheet == "campaign" and rows[id] or nil
      end,
    })
    schedule = mock.fresh("campaign.schedule")
  end)

  local function expect(now, phase, ends_at, round)
    assert.same({ phase, ends_at, round }, { schedule.phase("event", now) })
  end

  it("is over for an unknown campaign", function()
    rows.other = { start_at = START, days = 5 }
    expect(START, "over")
  end)

  it("looks each campaign up by its id", function()
    rows.event = { start_at = START, days = 5 }
    rows.other = { start_at = START + DAY, days = 2 }
    expect(START, "open", START + 5 * DAY, 1)
    assert.same({ "upcoming", START + DAY, 1 }, { schedule.phase("other", START) })
  end)

  it("does not write to the shared row", function()
    local function row()
      return { realm_day = 1, days = 2, every_days = 7, hours = { from = 22, to = 2 } }
    end
    rows.event = row()
    for _, now in ipairs({ at(-1, 0), at(7, 12), at(7, 23), at(10, 0) }) do
      schedule.phase("event", now)
    end
    assert.same(row(), rows.event)
  end)

  describe("with a fixed start", function()
    before_each(function()
      rows.event = { start_at = START, days = 5 }
    end)

    it("is upcoming before the start", function()
      expect(START - 30 * DAY, "upcoming", START, 1)
      expect(START - 1, "upcoming", START, 1)
    end)

    it("is open from the start to the last second", function()
      expect(START, "open", at(5, 5), 1)
      expect(START + 1, "open", at(5, 5), 1)
      expect(at(5, 5) - 1, "open", at(5, 5), 1)
    end)

    it("is over from the finish when there are no claim days", function()
      expect(at(5, 5), "over")
      expect(at(5, 5) + 1, "over")
      expect(at(100, 0), "over")
    end)

    it("treats zero claim days as none", function()
      rows.event.claim_days = 0
      expect(at(5, 5), "over")
    end)

    it("can be claimed for its claim days", function()
      rows.event.claim_days = 3
      expect(at(5, 5) - 1, "open", at(5, 5), 1)
      expect(at(5, 5), "claim", at(8, 5), 1)
      expect(at(5, 5) + 1, "claim", at(8, 5), 1)
      expect(at(8, 5) - 1, "claim", at(8, 5), 1)
      expect(at(8, 5), "over")
      expect(at(8, 5) + 1, "over")
    end)

    it("prefers the fixed start to a realm day", function()
      rows.event = { start_at = START + 1234, realm_day = 9, days = 1 }
      expect(START, "upcoming", START + 1234, 1)
      expect(START + 1234, "open", START + 1234 + DAY, 1)
    end)
  end)

  describe("starting on a realm day", function()
    it("counts the opening day as day 1", function()
      rows.event = { realm_day = 1, days = 2 }
      expect(realm.opened_at, "open", at(2, 5), 1)
    end)

    it("starts at the reset hour of that day", function()
      rows.event = { realm_day = 3, days = 5 }
      expect(at(2, 5) - 1, "upcoming", at(2, 5), 1)
      expect(at(2, 5), "open", at(7, 5), 1)
      expect(at(7, 5), "over")
    end)

    it("counts from the day before if the realm opened before the reset", function()
      realm.opened_at = at(0, 5) - 1
      rows.event = { realm_day = 3, days = 5 }
      expect(at(0, 12), "upcoming", at(1, 5), 1)
    end)

    it("counts from the same day if the realm opened at the reset", function()
      realm.opened_at = at(0, 5)
      rows.event = { realm_day = 3, days = 5 }
      expect(at(0, 12), "upcoming", at(2, 5), 1)
    end)
  end)

  describe("repeating", function()
    before_each(function()
      rows.event = { start_at = START, days = 2, every_days = 7 }
    end)

    it("has no rounds before the first", function()
      expect(START - 1, "upcoming", START, 1)
      expect(START - 20 * DAY, "upcoming", START, 1)
    end)

    for _, round in ipairs({ 1, 2, 3, 50 }) do
      local day = (round - 1) * 7

      it("opens round " .. round .. " and then awaits the next", function()
        expect(at(day, 5), "open", at(day + 2, 5), round)
        expect(at(day + 2, 5) - 1, "open", at(day + 2, 5), round)
        expect(at(day + 2, 5), "upcoming", at(day + 7, 5), round + 1)
        expect(at(day + 7, 5) - 1, "upcoming", at(day + 7, 5), round + 1)
      end)

      it("has a claim window after round " .. round, function()
        rows.event.claim_days = 3
        expect(at(day + 2, 5), "claim", at(day + 5, 5), round)
        expect(at(day + 5, 5) - 1, "claim", at(day + 5, 5), round)
        expect(at(day + 5, 5), "upcoming", at(day + 7, 5), round + 1)
      end)
    end

    it("runs rounds back to back when they fill the period", function()
      rows.event = { start_at = START, days = 1, every_days = 1 }
      expect(at(1, 5) - 1, "open", at(1, 5), 1)
      expect(at(1, 5), "open", at(2, 5), 2)
    end)

    it("gives times and rounds as integers", function()
      local _, ends_at, round = schedule.phase("event", at(15, 0))
      assert.equal("integer", math.type(ends_at))
      assert.equal("integer", math.type(round))
    end)

    pending("a claim window that overlaps the next round reports an end later than the phase really lasts")
  end)

  describe("with daily hours", function()
    before_each(function()
      rows.event = { start_at = START, days = 3, claim_days = 2, hours = { from = 12, to = 20 } }
    end)

    it("is upcoming before the start, even within the hours", function()
      expect(at(-1, 13), "upcoming", START, 1)
    end)

    it("is paused until the first opening", function()
      expect(START, "paused", at(0, 12), 1)
      expect(at(0, 12) - 1, "paused", at(0, 12), 1)
    end)

    it("is open within the hours", function()
      expect(at(0, 12), "open", at(0, 20), 1)
      expect(at(0, 20) - 1, "open", at(0, 20), 1)
      expect(at(1, 15) + 77, "open", at(1, 20), 1)
    end)

    it("is paused from closing until the next opening", function()
      expect(at(0, 20), "paused", at(1, 12), 1)
      expect(at(0, 20) + 1, "paused", at(1, 12), 1)
      expect(at(1, 0), "paused", at(1, 12), 1)
    end)

    it("ends the last pause at the finish", function()
      expect(at(2, 20), "paused", at(3, 5), 1)
      expect(at(3, 5) - 1, "paused", at(3, 5), 1)
    end)

    it("cuts the last opening short at the finish", function()
      rows.event.start_at = at(0, 15)
      expect(at(0, 15), "open", at(0, 20), 1)
      expect(at(3, 12), "open", at(3, 15), 1)
      expect(at(3, 15) - 1, "open", at(3, 15), 1)
      expect(at(3, 15), "claim", at(5, 15), 1)
    end)

    it("ignores the hours after the finish", function()
      expect(at(3, 5), "claim", at(5, 5), 1)
      expect(at(3, 13), "claim", at(5, 5), 1)
      expect(at(5, 13), "over")
    end)

    it("reads the hours in the realm's zone", function()
      const.realm_utc_offset = -3 * HOUR
      schedule = mock.fresh("campaign.schedule")
      expect(UTC_MIDNIGHT + 15 * HOUR - 1, "paused", UTC_MIDNIGHT + 15 * HOUR, 1)
      expect(UTC_MIDNIGHT + 15 * HOUR, "open", UTC_MIDNIGHT + 23 * HOUR, 1)
    end)

    it("spans midnight, in any round", function()
      rows.event = { realm_day = 8, days = 2, every_days = 7, hours = { from = 22, to = 2 } }
      for round = 1, 3 do
        local day = round * 7
        expect(at(day, 22) - 1, "paused", at(day, 22), round)
        expect(at(day, 22), "open", at(day + 1, 2), round)
        expect(at(day + 1, 0), "open", at(day + 1, 2), round)
        expect(at(day + 1, 2) - 1, "open", at(day + 1, 2), round)
        expect(at(day + 1, 2), "paused", at(day + 1, 22), round)
        expect(at(day + 2, 2), "paused", at(day + 2, 5), round)
        expect(at(day + 2, 5), "upcoming", at(day + 7, 5), round + 1)
      end
    end)

    it("can be open for 23 hours from midnight", function()
      rows.event.hours = { from = 0, to = 23 }
      expect(at(1, 0), "open", at(1, 23), 1)
      expect(at(1, 23), "paused", at(2, 0), 1)
    end)

    pending("hours from 0 to 24 should be open all day, but the length wraps to 0 and it is always paused")
  end)
end)
