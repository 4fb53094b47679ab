local HOUR, DAY = 3600, 86400

local function copy(value)
  if type(value) ~= "table" then
    return value
  end
  local result = {}
  for key, item in pairs(value) do
    result[key] = copy(item)
  end
  return result
end

local ZONES = {
  { name = "UTC+8", offset = 8 * HOUR, reset = 5, base = 20000, id = "raid" },
  { name = "UTC-3:30", offset = -3.5 * HOUR, reset = 5, base = 19003, id = "Harvest_2" },
  { name = "UTC", offset = 0, reset = 5, base = 31001, id = 5 },
}

for _, zone in ipairs(ZONES) do
  describe("campaign.schedule.phase in " .. zone.name, function()
    local schedule, const, realm, rows, row

    -- A moment on the realm's wall clock, `day` days after the day on which the realm opened.
    local function at(day, hour, seconds)
      return math.floor((zone.base + day) * DAY + hour * HOUR + (seconds or 0) - zone.offset)
    end

    local function define(...)
      row = { id = zone.id }
      for _, fields in ipairs({ ... }) do
        for key, value in pairs(fields) do
          row[key] = copy(value)
        end
      end
      const = {
        realm_utc_offset = math.floor(zone.offset), reset_hour = zone.reset,
        max_level = 60, bag_slots = 120, gold_cap = 2000000, mail_keep_days = 30,
      }
      realm = { id = 17, opened_at = at(0, 14, 321) }
      rows = {
        { id = "story", realm_day = 1, days = 36500 },
        row,
        { id = "other", start_at = at(3, 9), days = 1, every_days = 4, claim_days = 1 },
      }
      mock.module("config.const", const)
      mock.module("config.campaign", rows)
      mock.module("service.realm", realm)
      mock.module("core.calendar", mock.fresh("core.calendar"))
      mock.module("core.config", mock.fresh("core.config"))
      schedule = mock.fresh("campaign.schedule")
    end

    -- Calls the function and checks that it has written to nothing shared.
    local function phase(id, now)
      local before = copy({ const, realm, rows })
      local result = { schedule.phase(id, now) }
      assert.same(before, { const, realm, rows })
      return result
    end

    local function expect(now, ...)
      assert.same({ ... }, phase(zone.id, now))
    end

    -- The phase holds from `from` to the last moment before `ends`.
    local function span(from, ends, name, round)
      for _, now in ipairs({ from, from + 1, (from + ends) // 2, ends - 1, ends - 0.25 }) do
        expect(now, name, ends, round)
      end
    end

    local function over(from)
      for _, later in ipairs({ 0, 1, 7 * HOUR, 17 * HOUR, DAY, 7 * DAY, 30 * DAY, 4000 * DAY }) do
        expect(from + later, "over")
      end
    end

    before_each(function()
      mock.clock(1500000000)
    end)

    it("is over for an unknown campaign", function()
      define({ realm_day = 1, days = 30 })
      for _, id in ipairs({ "missing", "", "stor", "story2", "STORY", "5", 1, "harvest_2" }) do
        assert.same({ "over" }, phase(id, at(3, 12)))
        assert.same({ "over" }, phase(id, 0))
      end
      assert.same({ "over" }, phase(nil, at(3, 12)))
    end)

    it("keeps campaigns and calls apart", function()
      define({ realm_day = 3, days = 5, claim_days = 2 })
      for _ = 1, 2 do
        expect(at(8, 12), "claim", at(9, 5), 1)
        assert.same({ "claim", at(9, 9), 2 }, phase("other", at(8, 12)))
        assert.same({ "open", at(36500, 5), 1 }, phase("story", at(8, 12)))
        expect(at(9, 5), "over")
        expect(at(3, 12), "open", at(7, 5), 1)
      end
    end)

    describe("start", function()
      for _, case in ipairs({
        { opened = { 0, 0 }, first = -1 },
        { opened = { 0, 5, -1 }, first = -1 },
        { opened = { 0, 5 }, first = 0 },
        { opened = { 0, 23, 3599 }, first = 0 },
        { opened = { 41, 13 }, first = 41 },
      }) do
        it("counts game days from an opening at " .. table.concat(case.opened, "/"), function()
          for _, days in ipairs({ { 0, -1 }, { 1, 0 }, { 2, 1 }, { 8, 7 }, { 500, 499 } }) do
            define({ realm_day = days[1], days = 3 })
            realm.opened_at = at(table.unpack(case.opened))
            local day = case.first + days[2]
            span(at(day - 9, 1), at(day, 5), "upcoming", 1)
            span(at(day, 5), at(day + 3, 5), "open", 1)
            over(at(day + 3, 5))
          end
        end)
      end

      it("follows changes to the realm and the settings", function()
        define({ realm_day = 4, days = 3, hours = { from = 12, to = 20 } })
        expect(at(0, 15), "upcoming", at(3, 5), 1)
        expect(at(3, 13), "open", at(3, 20), 1)
        const.reset_hour = 9
        expect(at(0, 15), "upcoming", at(3, 9), 1)
        expect(at(3, 13), "open", at(3, 20), 1)
        realm.opened_at = at(1, 10)
        expect(at(0, 15), "upcoming", at(4, 9), 1)
        const.realm_utc_offset = const.realm_utc_offset + HOUR
        expect(at(4, 13), "open", at(4, 19), 1)
      end)

      it("keeps a fixed start that is before the realm opened", function()
        define({ start_at = at(-4, 7, 13), days = 6, claim_days = 1 })
        span(at(-9, 0), at(-4, 7, 13), "upcoming", 1)
        span(at(-4, 7, 13), at(2, 7, 13), "open", 1)
        span(at(2, 7, 13), at(3, 7, 13), "claim", 1)
        over(at(3, 7, 13))
      end)

      it("counts rounds held before the realm opened", function()
        define({ start_at = at(-20, 7, 13), days = 3, every_days = 7 })
        span(at(1, 7, 13), at(4, 7, 13), "open", 4)
      end)

      it("accepts a fixed start of 0", function()
        define({ start_at = 0, realm_day = 3, days = 3 })
        span(-50, 0, "upcoming", 1)
        span(0, 3 * DAY, "open", 1)
        over(3 * DAY)
      end)

      it("needs no opening date for a fixed start", function()
        define({ start_at = at(2, 9), days = 3 })
        realm.opened_at = nil
        span(at(2, 9), at(5, 9), "open", 1)
      end)

      it("treats false options as absent", function()
        define({ start_at = false, realm_day = 3, days = 3, every_days = false, claim_days = false, hours = false })
        span(at(2, 5), at(5, 5), "open", 1)
        over(at(5, 5))
      end)
    end)

    -- Each of these starts on day 10, at hour `h` plus `s` seconds, and lasts three days.
    local STARTS = {
      { name = "realm day", row = { realm_day = 11 }, h = 5, s = 0 },
      { name = "fixed start", row = { start_at = at(10, 7, 1234) }, h = 7, s = 1234 },
      { name = "fixed start over an earlier realm day", row = { start_at = at(10, 3, 7), realm_day = 2 }, h = 3, s = 7 },
      { name = "fixed start over a later realm day", row = { start_at = at(10, 9), realm_day = 40 }, h = 9, s = 0 },
    }
    local HOURS = {
      { name = "all day" },
      { name = "12 to 20", hours = { from = 12, to = 20 }, closes = 20 },
      { name = "22 to 2", hours = { from = 22, to = 2 }, closes = 26 },
      { name = "19 to 24", hours = { from = 19, to = 24 }, closes = 24 },
    }

    for _, start in ipairs(STARTS) do
      for _, daily in ipairs(HOURS) do
        for _, every in ipairs({ false, 11 }) do
          local name = ("%s, %s, %s"):format(start.name, daily.name, every and "repeating" or "once")
          it("runs its whole timeline: " .. name, function()
            local function edge(day)
              return at(day, start.h, start.s)
            end
            local rounds = every and { { 1, 10 }, { 2, 21 }, { 3, 32 }, { 1201, 13210 } } or { { 1, 10 } }
            for _, claim in ipairs({ {}, { claim_days = 0 }, { claim_days = 4 } }) do
              define(start.row, claim, { days = 3, every_days = every or nil, hours = daily.hours })
              span(at(-400, 13), edge(10), "upcoming", 1)
              for _, case in ipairs(rounds) do
                local round, first = case[1], case[2]
                local from, finish = edge(first), edge(first + 3)
                if daily.hours then
                  for day = first, first + 2 do
                    span(from, at(day, daily.hours.from), "paused", round)
                    from = at(day, daily.closes)
                    span(at(day, daily.hours.from), from, "open", round)
                  end
                  span(from, finish, "paused", round)
                else
                  span(from, finish, "open", round)
                end
                local done = finish
                if claim.claim_days == 4 then
                  done = edge(first + 7)
                  span(finish, done, "claim", round)
                end
                if every then
                  span(done, edge(first + 11), "upcoming", round + 1)
                else
                  over(done)
                end
              end
            end
          end)
        end
      end
    end

    describe("lengths", function()
      it("has no limit on days, claim days or the period", function()
        define({ realm_day = 1, days = 36500, claim_days = 400, every_days = 40000 })
        span(at(0, 5), at(36500, 5), "open", 1)
        span(at(36500, 5), at(36900, 5), "claim", 1)
        span(at(36900, 5), at(40000, 5), "upcoming", 2)
        span(at(40000, 5), at(76500, 5), "open", 2)
      end)

      it("accepts parts of days", function()
        define({ realm_day = 1, days = 0.5, claim_days = 0.25, every_days = 1.5 })
        span(at(0, 5), at(0, 17), "open", 1)
        span(at(0, 17), at(0, 23), "claim", 1)
        span(at(0, 23), at(1, 17), "upcoming", 2)
        span(at(1, 17), at(2, 5), "open", 2)
      end)

      it("never opens with 0 days", function()
        define({ realm_day = 3, days = 0, claim_days = 1 })
        span(at(0, 5), at(2, 5), "upcoming", 1)
        span(at(2, 5), at(3, 5), "claim", 1)
        over(at(3, 5))
      end)

      it("runs rounds back to back", function()
        define({ realm_day = 1, days = 1, every_days = 1 })
        span(at(0, 5), at(1, 5), "open", 1)
        span(at(1, 5), at(2, 5), "open", 2)
        span(at(99, 5), at(100, 5), "open", 100)
      end)

      it("goes straight from claim to the next round", function()
        define({ realm_day = 1, days = 4, claim_days = 3, every_days = 7 })
        span(at(4, 5), at(7, 5), "claim", 1)
        span(at(7, 5), at(11, 5), "open", 2)
      end)

      it("lets a new round cut a long claim period short", function()
        define({ realm_day = 1, days = 4, claim_days = 5, every_days = 7 })
        local result = phase(zone.id, at(7, 5, -1))
        assert.same({ "claim", 1 }, { result[1], result[3] })
        span(at(7, 5), at(11, 5), "open", 2)
      end)

      pending("suspected bug: a claim period cut short by the next round reports its uncut end", function()
        define({ realm_day = 1, days = 4, claim_days = 5, every_days = 7 })
        expect(at(6, 5), "claim", at(7, 5), 1)
      end)
    end)

    describe("daily hours", function()
      for _, extra in ipairs({ {}, { claim_days = 2 }, { every_days = 7 }, { claim_days = 2, every_days = 7 } }) do
        local name = (" (claim %s, every %s)"):format(extra.claim_days, extra.every_days)
        it("starts and finishes inside a window" .. name, function()
          for _, start in ipairs({ { realm_day = 3 }, { start_at = at(2, 5) } }) do
            for _, hours in ipairs({ { 3, 9, 3 }, { 21, 9, -3 } }) do
              define(start, extra, { days = 2, hours = { from = hours[1], to = hours[2] } })
              span(at(2, 4), at(2, 5), "upcoming", 1)
              for round = 1, extra.every_days and 3 or 1 do
                local day = 2 + (round - 1) * 7
                span(at(day, 5), at(day, 9), "open", round)
                span(at(day, 9), at(day + 1, hours[3]), "paused", round)
                span(at(day + 2, hours[3]), at(day + 2, 5), "open", round)
                if extra.claim_days then
                  expect(at(day + 2, 5), "claim", at(day + 4, 5), round)
                elseif extra.every_days then
                  expect(at(day + 2, 5), "upcoming", at(day + 7, 5), round + 1)
                else
                  over(at(day + 2, 5))
                end
              end
            end
          end
        end)
      end

      for _, case in ipairs({
        { 0, 1, 1 }, { 0, 23, 23 }, { 23, 0, 24 }, { 6, 5, 29 }, { 5, 6, 6 }, { 9.5, 10.25, 10.25 }, { 22.5, 1.75, 25.75 },
      }) do
        local from, to, closes = table.unpack(case)
        it(("opens from %s to %s"):format(from, to), function()
          define({ realm_day = 1, days = 60, hours = { from = from, to = to } })
          for _, day in ipairs({ 1, 2, 3, 4, 5, 6, 7, 45 }) do
            span(at(day, from), at(day, closes), "open", 1)
            span(at(day, closes), at(day + 1, from), "paused", 1)
          end
        end)
      end

      it("ends a phase at its own end or the finish, whichever is first", function()
        for _, case in ipairs({ { -1, -1 }, { 0, 0 }, { 1, 0 } }) do
          define({ start_at = at(1, 20, case[1]), days = 2, hours = { from = 12, to = 20 } })
          span(at(3, 12), at(3, 20, case[2]), "open", 1)
          define({ start_at = at(1, 12, case[1]), days = 2, hours = { from = 12, to = 20 } })
          span(at(2, 20), at(3, 12, case[2]), "paused", 1)
        end
      end)

      it("treats a window from an hour to the same hour as empty", function()
        define({ realm_day = 1, days = 5, hours = { from = 9, to = 9 } })
        for _, now in ipairs({ at(1, 9), at(1, 18), at(2, 9, -1) }) do
          local result = phase(zone.id, now)
          assert.same({ "paused", 1 }, { result[1], result[3] })
        end
      end)

      pending("suspected bug: hours from 0 to 24 have length 0, so the campaign never opens", function()
        define({ realm_day = 1, days = 5, hours = { from = 0, to = 24 } })
        assert.equal("open", phase(zone.id, at(1, 12))[1])
      end)
    end)
  end)
end
