local HOUR, DAY = 3600, 86400
local MIDNIGHT_UTC = 20000 * DAY

local function copy(value)
  if type(value) ~= "table" then
    return value
  end
  local result = {}
  for k, v in pairs(value) do
    result[k] = copy(v)
  end
  return result
end

local ZONES = {
  { name = "UTC+8", offset = 8 * HOUR, reset = 5, host_time = 1000 },
  { name = "UTC-3:30", offset = -3 * HOUR - 1800, reset = 7, host_time = 4000000000 },
  { name = "UTC", offset = 0, reset = 0, host_time = MIDNIGHT_UTC + 12 * DAY },
}

for _, zone in ipairs(ZONES) do
  describe("schedule.phase in " .. zone.name, function()
    local R = zone.reset
    local schedule, const, realm, rows, id

    -- The Unix time of a day and hour on the realm's wall clock.
    local function at(day, hour)
      return MIDNIGHT_UTC + day * DAY + hour * HOUR - zone.offset
    end

    -- Loads the real schedule, calendar and config lookup over a sheet that holds this row.
    local function given(fields, opened_at)
      id = "event " .. zone.name
      local row = copy(fields)
      row.id = id
      rows = {
        { id = "story", realm_day = 1, days = 36500 },
        row,
        { id = 5, start_at = at(50, 9), days = 4, every_days = 9, claim_days = 1 },
      }
      const = {
        realm_utc_offset = zone.offset, reset_hour = R,
        max_level = 60, bag_slots = 120, gold_cap = 2000000, mail_keep_days = 30,
      }
      realm = { id = 17, opened_at = opened_at or at(3, 15) + 77 }
      mock.module("config.const", const)
      mock.module("config.campaign", rows)
      mock.module("service.realm", realm)
      mock.module("core.calendar", mock.fresh("core.calendar"))
      mock.module("core.config", mock.fresh("core.config"))
      schedule = mock.fresh("campaign.schedule")
    end

    -- Returns all results, and checks that no shared table was written to.
    local function ask(campaign_id, now)
      local before = copy({ rows, const, realm })
      local result = { schedule.phase(campaign_id, now) }
      assert.same(before, { rows, const, realm })
      return result
    end

    local function expect(now, ...)
      local result = ask(id, now)
      assert.same({ ... }, result)
      if result[3] then
        assert.equal("integer", math.type(result[3]))
      end
    end

    -- The phase holds from the first second of [from, to) to the last.
    local function during(from, to, ...)
      local before, expected, actual = copy({ rows, const, realm }), {}, {}
      for i, now in ipairs({ from, from + 1, (from + to) // 2, to - 1, to - 0.25 }) do
        expected[i], actual[i] = { ... }, { schedule.phase(id, now) }
      end
      assert.same(expected, actual)
      assert.same(before, { rows, const, realm })
    end

    -- The phase lasts from `from` to `to`, and `to` is reported as its end.
    local function span(phase, from, to, round)
      during(from, to, phase, to, round)
    end

    local function over_from(time)
      during(time, time + DAY, "over")
      during(time + DAY, time + 5000 * DAY, "over")
    end

    before_each(function()
      mock.clock(zone.host_time)
    end)

    describe("lookup", function()
      it("reports an unknown campaign as over", function()
        given({ start_at = at(10, 9), days = 3 })
        for _, unknown in ipairs({ "missing", "", "event", "STORY", "story ", "story2", "5", 1 }) do
          assert.same({ "over" }, ask(unknown, at(11, 0)))
          assert.same({ "over" }, ask(unknown, 0))
        end
        assert.same({ "over" }, ask(nil, at(11, 0)))
      end)

      it("keeps campaigns and calls apart", function()
        given({ start_at = at(10, 9), days = 3 })
        for _ = 1, 2 do
          assert.same({ "open", at(72, 9), 3 }, ask(5, at(69, 0)))
          expect(at(69, 0), "over")
          assert.same({ "open", at(36503, R), 1 }, ask("story", at(69, 0)))
          assert.same({ "upcoming", at(50, 9), 1 }, ask(5, at(11, 0)))
          expect(at(11, 0), "open", at(13, 9), 1)
        end
      end)

      it("lets a failed lookup through, then recovers", function()
        given({ start_at = at(10, 9), days = 3 })
        local config = require("core.config")
        local get, broken = config.get, true
        mock.field(config, "get", function(...)
          if broken then
            error("sheet unreadable", 0)
          end
          return get(...)
        end)
        assert.has_error(function() schedule.phase(id, at(11, 0)) end, "sheet unreadable")
        broken = false
        expect(at(11, 0), "open", at(13, 9), 1)
      end)
    end)

    describe("start", function()
      for _, case in ipairs({
        { "just before the reset", at(3, R) - 1, 2 },
        { "at the reset", at(3, R), 3 },
        { "just after the reset", at(3, R) + 1, 3 },
        { "late in the evening", at(3, 23), 3 },
        { "long ago", at(-900, 12), -900 },
        { "in the far future", at(40000, 12), 40000 },
      }) do
        it("counts game days for a realm opened " .. case[1], function()
          for _, days in ipairs({ { 0, -1 }, { 1, 0 }, { 2, 1 }, { 8, 7 }, { 500, 499 } }) do
            given({ realm_day = days[1], days = 3 }, case[2])
            local first = case[3] + days[2]
            span("upcoming", at(first - 600, 0), at(first, R), 1)
            span("open", at(first, R), at(first + 3, R), 1)
            over_from(at(first + 3, R))
          end
        end)
      end

      it("keeps a fixed start to the second, whenever the realm opened", function()
        for _, opened in ipairs({ at(0, 1), at(11, 12), at(25, 12), at(300, 12) }) do
          given({ start_at = at(10, 9) + 37, days = 3, every_days = 7, claim_days = 2 }, opened)
          span("upcoming", 0, at(10, 9) + 37, 1)
          span("open", at(10, 9) + 37, at(13, 9) + 37, 1)
          span("claim", at(13, 9) + 37, at(15, 9) + 37, 1)
          span("upcoming", at(15, 9) + 37, at(17, 9) + 37, 2)
          span("open", at(31, 9) + 37, at(34, 9) + 37, 4)
        end
      end)

      it("takes a start_at of 0 as a fixed start", function()
        given({ start_at = 0, realm_day = 4, days = 3 })
        span("upcoming", -DAY, 0, 1)
        span("open", 0, 3 * DAY, 1)
        over_from(3 * DAY)
      end)

      it("follows the realm's opening time and zone from call to call", function()
        given({ realm_day = 4, days = 3, hours = { from = 12, to = 20 } })
        expect(at(0, 0), "upcoming", at(6, R), 1)
        expect(at(7, 13), "open", at(7, 20), 1)
        realm.opened_at = at(4, 15)
        const.realm_utc_offset = zone.offset + HOUR
        expect(at(0, 0), "upcoming", at(7, R - 1), 1)
        expect(at(7, 13), "open", at(7, 19), 1)
      end)
    end)

    -- Every mix of features. Each campaign first starts on day 10 at the reset hour, for 3 days.
    local STARTS = {
      { name = "start_at", start_at = at(10, R) },
      { name = "realm_day", realm_day = 8 },
      { name = "start_at over an earlier realm_day", start_at = at(10, R), realm_day = 2 },
      { name = "start_at over a later realm_day", start_at = at(10, R), realm_day = 20 },
    }
    local HOURS = {
      {
        name = "all day",
        check = function(d, round)
          span("open", at(d, R), at(d + 3, R), round)
        end,
      },
      {
        name = "12 to 20",
        hours = { from = 12, to = 20 },
        check = function(d, round)
          span("paused", at(d, R), at(d, 12), round)
          span("open", at(d, 12), at(d, 20), round)
          span("paused", at(d, 20), at(d + 1, 12), round)
          span("open", at(d + 1, 12), at(d + 1, 20), round)
          span("open", at(d + 2, 12), at(d + 2, 20), round)
          span("paused", at(d + 2, 20), at(d + 3, R), round)
        end,
      },
      {
        name = "22 to 9",
        hours = { from = 22, to = 9 },
        check = function(d, round)
          span("open", at(d, R), at(d, 9), round)
          span("paused", at(d, 9), at(d, 22), round)
          span("open", at(d, 22), at(d + 1, 9), round)
          span("paused", at(d + 2, 9), at(d + 2, 22), round)
          span("open", at(d + 2, 22), at(d + 3, R), round)
        end,
      },
    }
    local ONCE = { { day = 10, round = 1 } }
    local REPEATS = {
      { day = 10, round = 1 }, { day = 21, round = 2 }, { day = 32, round = 3 },
      { day = 65, round = 6 }, { day = 22010, round = 2001 },
    }

    for _, start in ipairs(STARTS) do
      for _, daily in ipairs(HOURS) do
        for _, claim in ipairs({ {}, { days = 0 }, { days = 1 }, { days = 5 } }) do
          for _, every in ipairs({ { rounds = ONCE }, { days = 11, rounds = REPEATS } }) do
            local name = ("runs its course with %s, %s, claim_days %s, every_days %s"):format(
              start.name, daily.name, tostring(claim.days), tostring(every.days))
            it(name, function()
              given({
                start_at = start.start_at, realm_day = start.realm_day, days = 3,
                hours = daily.hours, claim_days = claim.days, every_days = every.days,
              })
              span("upcoming", at(-400, 13), at(10, R), 1)
              for _, case in ipairs(every.rounds) do
                local d, round = case.day, case.round
                daily.check(d, round)
                local finish, closed = at(d + 3, R), at(d + 3 + (claim.days or 0), R)
                if closed > finish then
                  span("claim", finish, closed, round)
                end
                if every.days then
                  span("upcoming", closed, at(d + 11, R), round + 1)
                else
                  over_from(closed)
                end
              end
            end)
          end
        end
      end
    end

    describe("lengths", function()
      it("has no cap on the run, the claim time or the period", function()
        given({ start_at = at(10, 9), days = 400, claim_days = 500, every_days = 1000 })
        span("open", at(10, 9), at(410, 9), 1)
        span("claim", at(410, 9), at(910, 9), 1)
        span("upcoming", at(910, 9), at(1010, 9), 2)
        span("open", at(1010, 9), at(1410, 9), 2)
      end)

      it("accepts parts of days", function()
        given({ start_at = at(10, 0), days = 0.5, claim_days = 0.25, every_days = 1.5 })
        span("open", at(10, 0), at(10, 12), 1)
        span("claim", at(10, 12), at(10, 18), 1)
        span("upcoming", at(10, 18), at(11, 12), 2)
        span("open", at(11, 12), at(12, 0), 2)
      end)

      it("never opens a campaign of no days", function()
        given({ start_at = at(10, 9), days = 0, claim_days = 2 })
        span("upcoming", at(9, 0), at(10, 9), 1)
        span("claim", at(10, 9), at(12, 9), 1)
        over_from(at(12, 9))
      end)

      it("runs daily rounds back to back", function()
        given({ start_at = at(10, 9), days = 1, every_days = 1 })
        span("open", at(10, 9), at(11, 9), 1)
        span("open", at(11, 9), at(12, 9), 2)
        span("open", at(47, 9), at(48, 9), 38)
      end)

      it("goes from claim straight into the next round", function()
        given({ start_at = at(10, 9), days = 4, claim_days = 3, every_days = 7 })
        span("claim", at(14, 9), at(17, 9), 1)
        span("open", at(17, 9), at(21, 9), 2)
      end)

      it("starts the next round on time although claim_days reach into it", function()
        given({ start_at = at(10, 9), days = 4, claim_days = 5, every_days = 7 })
        local result = ask(id, at(17, 9) - 1)
        assert.same({ "claim", 1 }, { result[1], result[3] })
        span("open", at(17, 9), at(21, 9), 2)
      end)

      pending("claim should end when the next round starts, but a claim_end past that is reported", function()
        given({ start_at = at(10, 9), days = 4, claim_days = 5, every_days = 7 })
        span("claim", at(14, 9), at(17, 9), 1)
      end)
    end)

    describe("daily hours", function()
      -- from, to, and the closing hour counted from the opening day's midnight
      for _, case in ipairs({
        { 0, 6, 6 }, { 18, 24, 24 }, { 18, 0, 24 }, { 22, 2, 26 }, { 13, 14, 14 },
        { 0, 23, 23 }, { 4, 3, 27 }, { 23, 0, 24 }, { 1, 2, 2 }, { 9.5, 10.25, 10.25 },
      }) do
        local from, to, closes = case[1], case[2], case[3]
        it("opens from " .. from .. " to " .. to, function()
          given({ start_at = at(10, 9) + 37, days = 60, hours = { from = from, to = to } })
          for _, d in ipairs({ 11, 12, 13, 14, 15, 16, 17, 65 }) do
            span("open", at(d, from), at(d, closes), 1)
            span("paused", at(d, closes), at(d + 1, from), 1)
          end
        end)
      end

      for _, shift in ipairs({ -1, 0, 1 }) do
        it("finishes " .. shift .. " s from closing time", function()
          given({ start_at = at(10, 20) + shift, days = 3, claim_days = 1, hours = { from = 12, to = 20 } })
          expect(at(13, 15), "open", at(13, 20) + (shift < 0 and -1 or 0), 1)
          span("claim", at(13, 20) + shift, at(14, 20) + shift, 1)
        end)

        it("finishes " .. shift .. " s from opening time", function()
          given({ start_at = at(10, 12) + shift, days = 3, hours = { from = 12, to = 20 } })
          expect(at(13, 3), "paused", at(13, 12) + (shift < 0 and -1 or 0), 1)
          over_from(at(13, 12) + shift)
        end)
      end

      pending("hours from 0 to 24 should be open all day, but give a length of 0 and stay paused", function()
        given({ start_at = at(10, 9), days = 3, hours = { from = 0, to = 24 } })
        assert.equal("open", ask(id, at(11, 12))[1])
      end)
    end)
  end)
end
