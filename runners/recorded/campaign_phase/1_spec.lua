local HOUR, DAY = 3600, 86400
local MIDNIGHT_UTC = 1727740800 -- 2024-10-01 00:00 UTC

-- A moment on the wall clock of a UTC+8 realm; day 1 is 2024-10-01.
local function at(day, hour, minute)
  return MIDNIGHT_UTC - 8 * HOUR + (day - 1) * DAY + hour * HOUR + (minute or 0) * 60
end

describe("campaign.schedule.phase", function()
  local schedule, const, realm, row

  local function expect(now, phase, ends_at, round)
    assert.same({ phase, ends_at, round }, { schedule.phase("event", now) })
  end

  before_each(function()
    row = nil
    const = { realm_utc_offset = 8 * HOUR, reset_hour = 5 }
    realm = { id = 1, opened_at = at(1, 10, 30) }
    mock.module("config.const", const)
    mock.module("service.realm", realm)
    mock.module("core.config", {
      get = function(sheet, id)
        if sheet == "campaign" and id == "event" then
          return row
        end
      end,
    })
    mock.module("core.calendar", mock.fresh("core.calendar"))
    schedule = mock.fresh("campaign.schedule")
  end)

  it("is over for an unknown campaign", function()
    row = { start_at = at(1, 5), days = 5 }
    assert.same({ "over" }, { schedule.phase("unknown", at(2, 5)) })
  end)

  it("does not write to the shared row", function()
    row = { realm_day = 3, days = 2, every_days = 7, hours = { from = 22, to = 2 } }
    for day = 1, 20 do
      schedule.phase("event", at(day, 12))
      schedule.phase("event", at(day, 23))
    end
    assert.same({ realm_day = 3, days = 2, every_days = 7, hours = { from = 22, to = 2 } }, row)
  end)

  describe("with a fixed start", function()
    before_each(function()
      row = { start_at = at(10, 9, 15), days = 5 }
    end)

    it("is upcoming before the start", function()
      expect(at(1, 12), "upcoming", at(10, 9, 15), 1)
      expect(at(10, 9, 15) - 1, "upcoming", at(10, 9, 15), 1)
    end)

    it("is open from the start to the last second", function()
      expect(at(10, 9, 15), "open", at(15, 9, 15), 1)
      expect(at(12, 0), "open", at(15, 9, 15), 1)
      expect(at(15, 9, 15) - 1, "open", at(15, 9, 15), 1)
    end)

    it("is over from the finish without claim days", function()
      expect(at(15, 9, 15), "over")
      expect(at(15, 9, 15) + 1, "over")
      expect(at(400, 0), "over")
    end)

    it("is over from the finish with zero claim days", function()
      row.claim_days = 0
      expect(at(15, 9, 15), "over")
    end)

    it("can be claimed for the claim days, then is over", function()
      row.claim_days = 3
      expect(at(15, 9, 15) - 1, "open", at(15, 9, 15), 1)
      expect(at(15, 9, 15), "claim", at(18, 9, 15), 1)
      expect(at(18, 9, 15) - 1, "claim", at(18, 9, 15), 1)
      expect(at(18, 9, 15), "over")
      expect(at(18, 9, 15) + 1, "over")
    end)

    it("prefers start_at to realm_day", function()
      row.realm_day = 2
      expect(at(3, 12), "upcoming", at(10, 9, 15), 1)
    end)
  end)

  describe("starting on a realm day", function()
    it("counts the opening day as day 1", function()
      row = { realm_day = 1, days = 1 }
      expect(realm.opened_at, "open", at(2, 5), 1)
    end)

    it("starts at the reset hour of that day", function()
      row = { realm_day = 3, days = 5 }
      expect(at(3, 5) - 1, "upcoming", at(3, 5), 1)
      expect(at(3, 5), "open", at(8, 5), 1)
      expect(at(8, 5), "over")
    end)

    it("counts from the previous game day if the realm opened before the reset", function()
      realm.opened_at = at(2, 5) - 1
      row = { realm_day = 3, days = 5 }
      expect(at(2, 12), "upcoming", at(3, 5), 1)
    end)

    it("counts from the new game day if the realm opened at the reset", function()
      realm.opened_at = at(2, 5)
      row = { realm_day = 3, days = 5 }
      expect(at(2, 12), "upcoming", at(4, 5), 1)
    end)
  end)

  describe("repeating", function()
    before_each(function()
      row = { start_at = at(20, 5), days = 2, every_days = 7 }
    end)

    it("has no rounds before the first", function()
      expect(at(1, 12), "upcoming", at(20, 5), 1)
      expect(at(14, 5), "upcoming", at(20, 5), 1)
      expect(at(20, 5) - 1, "upcoming", at(20, 5), 1)
    end)

    it("opens as round 1", function()
      expect(at(20, 5), "open", at(22, 5), 1)
      expect(at(22, 5) - 1, "open", at(22, 5), 1)
    end)

    it("announces the next round between rounds", function()
      expect(at(22, 5), "upcoming", at(27, 5), 2)
      expect(at(27, 5) - 1, "upcoming", at(27, 5), 2)
      expect(at(43, 5), "upcoming", at(48, 5), 5)
    end)

    it("reopens every period", function()
      expect(at(27, 5), "open", at(29, 5), 2)
      expect(at(42, 12), "open", at(43, 5), 4)
      expect(at(720, 5), "open", at(722, 5), 101)
    end)

    it("has a claim window after each round", function()
      row.claim_days = 3
      expect(at(22, 5), "claim", at(25, 5), 1)
      expect(at(25, 5), "upcoming", at(27, 5), 2)
      expect(at(36, 5), "claim", at(39, 5), 3)
      expect(at(39, 5) - 1, "claim", at(39, 5), 3)
      expect(at(39, 5), "upcoming", at(41, 5), 4)
    end)

    it("runs rounds back to back when they fill the period", function()
      row.days, row.every_days = 1, 1
      expect(at(21, 5) - 1, "open", at(21, 5), 1)
      expect(at(21, 5), "open", at(22, 5), 2)
    end)

    pending("a claim window that overlaps the next round reports an end later than the phase really ends")
  end)

  describe("with daytime hours", function()
    before_each(function()
      row = { start_at = at(3, 5), days = 4, claim_days = 2, hours = { from = 12, to = 20 } }
    end)

    it("is upcoming before the start, even within the hours", function()
      expect(at(2, 13), "upcoming", at(3, 5), 1)
    end)

    it("is paused until the daily opening", function()
      expect(at(3, 5), "paused", at(3, 12), 1)
      expect(at(3, 12) - 1, "paused", at(3, 12), 1)
    end)

    it("is open until the daily closing", function()
      expect(at(3, 12), "open", at(3, 20), 1)
      expect(at(4, 15, 37), "open", at(4, 20), 1)
      expect(at(3, 20) - 1, "open", at(3, 20), 1)
    end)

    it("is paused from the closing until the next day's opening", function()
      expect(at(3, 20), "paused", at(4, 12), 1)
      expect(at(3, 20) + 1, "paused", at(4, 12), 1)
      expect(at(4, 0), "paused", at(4, 12), 1)
    end)

    it("ends the last pause at the finish", function()
      expect(at(6, 20), "paused", at(7, 5), 1)
      expect(at(7, 5) - 1, "paused", at(7, 5), 1)
    end)

    it("cuts the last opening short at the finish", function()
      row.start_at = at(3, 15)
      expect(at(3, 15), "open", at(3, 20), 1)
      expect(at(7, 12), "open", at(7, 15), 1)
      expect(at(7, 15) - 1, "open", at(7, 15), 1)
    end)

    it("ignores the hours after the finish", function()
      expect(at(7, 5), "claim", at(9, 5), 1)
      expect(at(7, 13), "claim", at(9, 5), 1)
      expect(at(9, 13), "over")
    end)

    it("reads the hours in the realm's zone", function()
      const.realm_utc_offset = -5 * HOUR
      schedule = mock.fresh("campaign.schedule")
      local midnight = MIDNIGHT_UTC + 3 * DAY + 5 * HOUR
      expect(midnight + 12 * HOUR - 1, "paused", midnight + 12 * HOUR, 1)
      expect(midnight + 12 * HOUR, "open", midnight + 20 * HOUR, 1)
    end)

    it("supports a 23-hour window", function()
      row.hours = { from = 0, to = 23 }
      expect(at(4, 0), "open", at(4, 23), 1)
      expect(at(4, 23), "paused", at(5, 0), 1)
    end)

    pending("hours of 0 to 24 should be open all day, but the length wraps to 0 and it is always paused")
  end)

  describe("with hours that span midnight", function()
    before_each(function()
      row = { realm_day = 8, days = 2, every_days = 7, hours = { from = 22, to = 2 } }
    end)

    it("stays open across midnight", function()
      expect(at(8, 22) - 1, "paused", at(8, 22), 1)
      expect(at(8, 22), "open", at(9, 2), 1)
      expect(at(9, 0), "open", at(9, 2), 1)
      expect(at(9, 2) - 1, "open", at(9, 2), 1)
      expect(at(9, 2), "paused", at(9, 22), 1)
    end)

    it("keeps the hours and the round number in later rounds", function()
      expect(at(22, 5), "paused", at(22, 22), 3)
      expect(at(22, 23), "open", at(23, 2), 3)
      expect(at(24, 2), "paused", at(24, 5), 3)
      expect(at(24, 23), "upcoming", at(29, 5), 4)
    end)
  end)
end)
