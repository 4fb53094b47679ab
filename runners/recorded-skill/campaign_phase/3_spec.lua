local HOUR, DAY = 3600, 86400
local MIDNIGHT = 1727712000 -- 2024-10-01 00:00 on a UTC+8 wall clock

-- A moment on the UTC+8 wall clock, `day` days after MIDNIGHT.
local function at(day, hour)
  return MIDNIGHT + day * DAY + hour * HOUR
end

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

describe("campaign.schedule.phase", function()
  local schedule, state, clock

  -- Loads the real schedule, calendar and config reader over these rows and settings.
  local function boot(rows, env)
    env = env or {}
    table.insert(rows, 1, { id = "other", start_at = at(-50, 1), days = 9000, claim_days = 4 })
    state = {
      rows = rows,
      realm = { id = env.realm_id or 17, opened_at = env.opened_at or at(0, 14) + 77 },
      const = {
        realm_utc_offset = env.offset or 8 * HOUR, reset_hour = env.reset_hour or 5,
        max_level = 60, bag_slots = 120, gold_cap = 2000000, mail_keep_days = 30,
      },
    }
    clock = mock.clock(at(400, 9) + 13)
    mock.module("config.campaign", state.rows)
    mock.module("config.const", state.const)
    mock.module("service.realm", state.realm)
    mock.module("core.calendar", mock.fresh("core.calendar"))
    mock.module("core.config", mock.fresh("core.config"))
    schedule = mock.fresh("campaign.schedule")
  end

  -- Checks all results, that they do not depend on the host clock, and that nothing is written.
  local function check(id, now, ...)
    local before = copy(state)
    for _, host_time in ipairs({ at(400, 9) + 13, at(-400, 2) }) do
      clock.set(host_time)
      assert.same(table.pack(...), table.pack(schedule.phase(id, now)))
      assert.same(before, state)
    end
  end

  -- Checks that the answer holds from `first` until just before `ends`, when the phase ends.
  local function span(first, phase, ends, round)
    for _, now in ipairs({ first, first + 0.25, first + 1, (first + ends) // 2, ends - 1, ends - 0.25 }) do
      if now < ends then
        check("c", now, phase, ends, round)
      end
    end
  end

  -- Walks through consecutive { phase, ends, round } entries; { "over" } lasts for ever.
  local function timeline(first, phases)
    for _, entry in ipairs(phases) do
      if entry[1] == "over" then
        for _, later in ipairs({ 0, 1, 9 * HOUR, DAY, 7 * DAY, 30 * DAY, 5000 * DAY }) do
          check("c", first + later, "over")
        end
      else
        span(first, entry[1], entry[2], entry[3])
        first = entry[2]
      end
    end
  end

  describe("lookup", function()
    it("calls an unknown campaign over, even beside a lookalike", function()
      boot({ { id = "rush", realm_day = 1, days = 9 }, { id = 5, realm_day = 1, days = 4 },
        { id = "6", realm_day = 1, days = 6 }, { id = "Rush X", realm_day = 1, days = 7 } })
      for _, id in ipairs({ "missing", "rus", "rush2", "RUSH", " rush", "", "5", 6, 1 }) do
        check(id, at(1, 12), "over")
        check(id, 0, "over")
      end
      check(nil, at(1, 12), "over")
      check("rush", at(1, 12), "open", at(9, 5), 1)
      check(5, at(1, 12), "open", at(4, 5), 1)
      check("6", at(1, 12), "open", at(6, 5), 1)
      check("Rush X", at(1, 12), "open", at(7, 5), 1)
    end)

    it("keeps nothing between calls", function()
      boot({ { id = "a", realm_day = 3, days = 3, every_days = 7, claim_days = 1 },
        { id = "b", realm_day = 5, days = 4, hours = { from = 9, to = 17 } } })
      check("a", at(24, 0), "open", at(26, 5), 4)
      check("b", at(24, 0), "over")
      check("b", at(4, 10), "open", at(4, 17), 1)
      check("a", at(4, 10), "open", at(5, 5), 1)
      check("a", at(1, 0), "upcoming", at(2, 5), 1)
    end)
  end)

  -- Each source gives a first start at 05:00 on day 2.
  for _, source in ipairs({
    { name = "start_at", start_at = at(2, 5) },
    { name = "realm_day", realm_day = 3 },
    { name = "start_at over an earlier realm_day", start_at = at(2, 5), realm_day = 1 },
    { name = "start_at over a later realm_day", start_at = at(2, 5), realm_day = 12 },
    { name = "start_at before the realm opened", start_at = at(2, 5), env = { opened_at = at(40, 11) } },
    { name = "start_at and another reset hour", start_at = at(2, 5), env = { reset_hour = 9, realm_id = 1 } },
  }) do
    for _, daily in ipairs({
      { name = "no hours", phases = { { "open", 5, 5 } } },
      { name = "day hours", hours = { from = 12, to = 20 }, phases = {
        { "paused", 2, 12 }, { "open", 2, 20 }, { "paused", 3, 12 }, { "open", 3, 20 },
        { "paused", 4, 12 }, { "open", 4, 20 }, { "paused", 5, 5 } } },
      { name = "night hours", hours = { from = 22, to = 3 }, phases = {
        { "paused", 2, 22 }, { "open", 3, 3 }, { "paused", 3, 22 }, { "open", 4, 3 },
        { "paused", 4, 22 }, { "open", 5, 3 }, { "paused", 5, 5 } } },
      { name = "hours around the start and finish", hours = { from = 3, to = 10 }, phases = {
        { "open", 2, 10 }, { "paused", 3, 3 }, { "open", 3, 10 }, { "paused", 4, 3 },
        { "open", 4, 10 }, { "paused", 5, 3 }, { "open", 5, 5 } } },
      { name = "night hours around the start and finish", hours = { from = 21, to = 7 }, phases = {
        { "open", 2, 7 }, { "paused", 2, 21 }, { "open", 3, 7 }, { "paused", 3, 21 },
        { "open", 4, 7 }, { "paused", 4, 21 }, { "open", 5, 5 } } },
    }) do
      for _, claim in ipairs({ {}, { days = 0 }, { days = 2, ends = 7 } }) do
        for _, cycle in ipairs({ {}, { days = 7 }, { days = 11 } }) do
          it(("%s, %s, claim_days %s, every_days %s"):format(source.name, daily.name, claim.days, cycle.days), function()
            boot({ { id = "c", start_at = source.start_at, realm_day = source.realm_day, days = 3,
              hours = copy(daily.hours), claim_days = claim.days, every_days = cycle.days } }, source.env)
            span(at(-90, 7), "upcoming", at(2, 5), 1)
            for _, round in ipairs(cycle.days and { 1, 2, 4, 1500 } or { 1 }) do
              local shift = (round - 1) * (cycle.days or 0)
              local phases = {}
              for i, entry in ipairs(daily.phases) do
                phases[i] = { entry[1], at(shift + entry[2], entry[3]), round }
              end
              if claim.ends then
                phases[#phases + 1] = { "claim", at(shift + claim.ends, 5), round }
              end
              phases[#phases + 1] = cycle.days and { "upcoming", at(shift + 2 + cycle.days, 5), round + 1 } or { "over" }
              timeline(at(shift + 2, 5), phases)
            end
          end)
        end
      end
    end
  end

  describe("start", function()
    for i, case in ipairs({
      { day = 1, opened_at = at(0, 5) - 1, start = at(-1, 5) },
      { day = 1, opened_at = at(0, 5), start = at(0, 5) },
      { day = 1, opened_at = at(0, 23), start = at(0, 5) },
      { day = 0, opened_at = at(0, 23), start = at(-1, 5) },
      { day = 8, opened_at = at(10, 3), start = at(16, 5) },
      { day = 500, opened_at = at(-20, 6), start = at(479, 5) },
      { day = 4, opened_at = at(0, 3), reset_hour = 0, start = at(3, 0) },
      { day = 4, opened_at = at(0, 12), offset = 0, start = at(2, 13) },
      { day = 4, opened_at = at(0, 20), offset = -5 * HOUR, start = at(3, 18) },
    }) do
      it("counts realm days from the opening game day, case " .. i, function()
        boot({ { id = "c", realm_day = case.day, days = 5 } }, case)
        timeline(case.start - 3 * DAY, { { "upcoming", case.start, 1 }, { "open", case.start + 5 * DAY, 1 }, { "over" } })
      end)
    end

    for _, start in ipairs({ 0, at(3, 17) + 1234, at(9000, 1) + 1 }) do
      it("keeps start_at " .. start .. " to the second", function()
        boot({ { id = "c", start_at = start, realm_day = 2, days = 4, claim_days = 3, every_days = 10 } })
        timeline(start - DAY, {
          { "upcoming", start, 1 }, { "open", start + 4 * DAY, 1 }, { "claim", start + 7 * DAY, 1 },
          { "upcoming", start + 10 * DAY, 2 }, { "open", start + 14 * DAY, 2 }, { "claim", start + 17 * DAY, 2 },
          { "upcoming", start + 20 * DAY, 3 },
        })
      end)
    end
  end)

  describe("lengths", function()
    for _, case in ipairs({
      { "very long", { days = 36500, claim_days = 400 },
        { { "open", at(36500, 5), 1 }, { "claim", at(36900, 5), 1 }, { "over" } } },
      { "claim longer than the run", { days = 1, claim_days = 45, every_days = 400 },
        { { "open", at(1, 5), 1 }, { "claim", at(46, 5), 1 }, { "upcoming", at(400, 5), 2 }, { "open", at(401, 5), 2 } } },
      { "parts of days", { days = 0.5, claim_days = 0.25, every_days = 1.5 },
        { { "open", at(0, 17), 1 }, { "claim", at(0, 23), 1 }, { "upcoming", at(1, 17), 2 }, { "open", at(2, 5), 2 } } },
      { "no days", { days = 0 }, { { "over" } } },
      { "claim only", { days = 0, claim_days = 1 }, { { "claim", at(1, 5), 1 }, { "over" } } },
      { "back-to-back rounds", { days = 3, every_days = 3 },
        { { "open", at(3, 5), 1 }, { "open", at(6, 5), 2 }, { "open", at(9, 5), 3 } } },
      { "daily rounds", { days = 1, every_days = 1 },
        { { "open", at(1, 5), 1 }, { "open", at(2, 5), 2 }, { "open", at(3, 5), 3 } } },
      { "claim up to the next round", { days = 4, claim_days = 3, every_days = 7 },
        { { "open", at(4, 5), 1 }, { "claim", at(7, 5), 1 }, { "open", at(11, 5), 2 }, { "claim", at(14, 5), 2 } } },
    }) do
      it(case[1], function()
        local row = copy(case[2])
        row.id, row.realm_day = "c", 1
        boot({ row })
        timeline(at(0, 5), case[3])
      end)
    end

    it("lets the next round cut an overlapping claim short", function()
      boot({ { id = "c", realm_day = 1, days = 4, claim_days = 5, every_days = 7 } })
      local phase, _, round = schedule.phase("c", at(7, 5) - 1)
      assert.same({ "claim", 1 }, { phase, round })
      span(at(7, 5), "open", at(11, 5), 2)
    end)

    pending("a claim that overlaps the next round reports an end later than the moment the phase really changes")
  end)

  describe("daily hours", function()
    for _, offset in ipairs({ 8 * HOUR, 0, -5 * HOUR, 5 * HOUR + 1800, 14 * HOUR }) do
      for _, case in ipairs({
        { from = 0, to = 6, closes = 6 }, { from = 18, to = 24, closes = 24 }, { from = 18, to = 0, closes = 24 },
        { from = 13, to = 14, closes = 14 }, { from = 10, to = 9, closes = 33 }, { from = 0, to = 23, closes = 23 },
        { from = 23, to = 1, closes = 25 }, { from = 9.5, to = 17.25, closes = 17.25 },
      }) do
        it(("%s to %s at UTC offset %d"):format(case.from, case.to, offset), function()
          boot({ { id = "c", start_at = at(-3, 7) + 421, days = 40, hours = { from = case.from, to = case.to } } },
            { offset = offset, reset_hour = 4 })
          local shift = 8 * HOUR - offset
          timeline(at(4, case.from) + shift, {
            { "open", at(4, case.closes) + shift, 1 }, { "paused", at(5, case.from) + shift, 1 },
            { "open", at(5, case.closes) + shift, 1 }, { "paused", at(6, case.from) + shift, 1 },
          })
        end)
      end
    end

    for _, case in ipairs({
      { "just before closing", at(1, 20) - 1, { { "open", at(1, 20) - 1, 1 } } },
      { "at closing", at(1, 20), { { "open", at(1, 20), 1 } } },
      { "just after closing", at(1, 20) + 1, { { "open", at(1, 20), 1 }, { "paused", at(1, 20) + 1, 1 } } },
      { "just before opening", at(2, 12) - 1, { { "open", at(1, 20), 1 }, { "paused", at(2, 12) - 1, 1 } } },
      { "at opening", at(2, 12), { { "open", at(1, 20), 1 }, { "paused", at(2, 12), 1 } } },
      { "just after opening", at(2, 12) + 1,
        { { "open", at(1, 20), 1 }, { "paused", at(2, 12), 1 }, { "open", at(2, 12) + 1, 1 } } },
    }) do
      it("finishes " .. case[1], function()
        boot({ { id = "c", start_at = case[2] - 10 * DAY, days = 10, hours = { from = 12, to = 20 } } })
        timeline(at(1, 12), case[3])
        timeline(case[2], { { "over" } })
      end)
    end

    pending("hours from 0 to 24 should be open all day, but the length wraps to 0 and the campaign stays paused")
  end)
end)
