local HOUR, DAY, WEEK = 3600, 86400, 604800
local RESET = 1727989200 -- 05:00 at UTC+8: a game day begins
local NOW = RESET + 7 * HOUR + 137
local BAD_REQUEST, TOO_FAST, OFFLINE = 1, 3, 53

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

local function merge(into, fields)
  for k, v in pairs(fields or {}) do
    into[k] = copy(v)
  end
  return into
end

local function used(id, other)
  return {
    id = id, level = 41, exp = 77, gold = 900, gems = 35, stamina = 12, vip = 9, guild_id = id,
    utc_offset = -5 * HOUR, chapter = 6, pass_until = NOW + 900 * DAY, logout_at = NOW - 90,
    bag = { horn = 3 }, stats = { chat = 8 }, dirty = { bag = true },
    chat = {
      blocked = { [other] = true, [999] = true },
      world = { at = NOW - 3, text = "hello", count = 4 },
      guild = { at = NOW - DAY, text = "hi", count = 1 },
    },
  }
end

-- None of these differences may change the outcome of a report.
local PROFILES = {
  { "bare records", function()
    return { id = 11, chat = {} }, { id = 22, level = 1, chat = {} }
  end },
  { "well-used records", function()
    return used(507, 306), used(306, 507)
  end },
  { "a muted vip reporter with a history", function()
    local reporter = used("p1", "p12")
    merge(reporter.chat, {
      muted_until = NOW + 900 * DAY, strikes = 4, reports = { { by = "p12", at = NOW - 1, weight = 2 } },
    })
    return reporter, { id = "p12", level = 30, vip = 0, chat = {} }
  end },
  { "a top-level guild mate with unsaved chat", function()
    local target = merge(used(5, 6), { level = 60, vip = 1, utc_offset = 0, pass_until = NOW - DAY })
    target.dirty.chat = true
    return { id = 6, vip = 0, guild_id = 5, chat = { muted_until = NOW - 3 * WEEK, strikes = 1 } }, target
  end },
}

describe("Moderation:report", function()
  local Moderation, const, clock, router, time, now
  local reporter, target, calls, on_push, online

  local function set_time(t)
    now = t
    time.set(t)
  end

  local function load_module()
    time = mock.clock(NOW)
    now, calls, on_push, online = NOW, {}, nil, {}
    const = mock.fresh("config.const")
    mock.module("config.const", const)
    mock.module("core.calendar", mock.fresh("core.calendar"))
    clock = mock.fresh("core.clock")
    mock.module("core.clock", clock)
    router = mock.fresh("core.router")
    mock.module("core.router", router)

    local players = require("model.player")
    local touch = players.touch
    mock.field(players, "touch", function(player, ...)
      calls[#calls + 1] = { "touch", player == target and "target" or "someone else", ... }
      return touch(player, ...)
    end)
    mock.field(players, "find", function(id) return online[id] end)
    mock.field(require("core.rpc"), "send", function(...)
      calls[#calls + 1] = { "send", copy({ ... }), copy(target) }
      if on_push then
        return on_push()
      end
    end)
    mock.field(require("core.event"), "emit", function(name)
      calls[#calls + 1] = { "emit", name }
    end)
    Moderation = mock.fresh("chat.moderation")
  end

  before_each(load_module)

  local function entry(by, age, weight)
    return { by = by, at = now - age, weight = weight }
  end

  local function mine(weight)
    return entry(reporter.id, 0, weight)
  end

  -- Live reports by others, with the given weights.
  local function others(...)
    local list = {}
    for i, weight in ipairs({ ... }) do
      list[i] = entry(1000 + i, 10 + i * 7 % 50, weight)
    end
    return list
  end

  -- Files a report and checks the results, all state and all outside calls.
  local function check(results, change, service)
    service = service or Moderation
    local want, want_calls = copy(target), {}
    local want_reporter = copy(reporter)
    local shared = copy({ Moderation, const, service })
    if change then
      want.dirty = merge(want.dirty or {}, { chat = true })
      want_calls[1] = { "touch", "target", "chat" }
      change(want, want_calls)
    end
    local chat = target.chat
    calls = {}
    local got = { service:report(reporter, target) }
    assert.same(results, got)
    assert.same(want, target)
    assert.is_true(rawequal(chat, target.chat))
    assert.same(want_reporter, reporter)
    assert.same(want_calls, calls)
    assert.same(shared, { Moderation, const, service })
    if got[1] then
      got[1].seen = true -- a reply belongs to its caller and must not be handed out again
    end
  end

  local function refused(code, service)
    check({ nil, code }, nil, service)
  end

  local function ignored()
    check({ { muted = true } })
  end

  local function filed(reports, service)
    check({ { muted = false } }, function(want) want.chat.reports = copy(reports) end, service)
  end

  -- Filed after all the stored reports, none of which has expired.
  local function appended(weight, service)
    local reports = copy(target.chat.reports or {})
    reports[#reports + 1] = mine(weight)
    filed(reports, service)
  end

  local function muted(ends_at, strikes, service)
    check({ { muted = true } }, function(want, want_calls)
      want.chat.muted_until, want.chat.strikes, want.chat.reports = ends_at, strikes, nil
      want_calls[2] = { "send", { "gate", "push", want.id, "muted", { ends_at = ends_at } }, want }
    end, service)
  end

  for _, profile in ipairs(PROFILES) do
    describe("with " .. profile[1], function()
      local function given(level, chat, more)
        reporter, target = profile[2]()
        reporter.level = level
        merge(merge(target.chat, chat), more)
      end

      -- Runs the body for light and heavy reporters against targets with various pasts.
      local function each_history(name, body)
        it(name, function()
          for _, past in ipairs({
            { {}, NOW + 600, 1 },
            { { strikes = 0 }, NOW + 600, 1 },
            { { strikes = 1 }, NOW + 1800, 2 },
            { { muted_until = NOW - 50 }, NOW + 600, 1 },
            { { muted_until = NOW, strikes = 1 }, NOW + 1800, 2 },
            { { muted_until = NOW - DAY, strikes = 2 }, RESET + DAY, 3 },
            { { muted_until = NOW - 2 * WEEK, strikes = 7 }, RESET + DAY, 6 },
          }) do
            for weight, level in ipairs({ 29, 30 }) do
              body(function(reports)
                given(level, past[1], { reports = reports })
              end, weight, function() muted(past[2], past[3]) end)
            end
          end
        end)
      end

      each_history("refuses a self-report before anything else", function(start)
        for _, reports in ipairs({ {}, others(2, 2), { entry(1, 700, 1) } }) do
          start(reports)
          reporter.id = target.id
          refused(BAD_REQUEST)
          table.insert(target.chat.reports, mine(1))
          refused(BAD_REQUEST)
          target.chat.muted_until = now + 100
          refused(BAD_REQUEST)
        end
        start(nil)
        reporter = target
        refused(BAD_REQUEST)
      end)

      each_history("changes nothing while the target is muted", function(start)
        for _, left in ipairs({ 1, 2, 600, 1801, DAY + 1, 5000 * DAY }) do
          start(nil)
          target.chat.muted_until = now + left
          ignored()
          target.chat.reports = others(2, 2)
          ignored()
          target.chat.reports = { entry(1, 700, 1), mine(1) }
          ignored()
        end
      end)

      each_history("files a first report", function(start, weight)
        start(nil)
        filed({ mine(weight) })
        refused(TOO_FAST)
        start({})
        filed({ mine(weight) })
      end)

      each_history("files a report that stays below the threshold", function(start, weight)
        start(weight == 1 and others(2, 1) or others(2))
        appended(weight)
        start(others(1, 1))
        appended(weight)
      end)

      each_history("mutes at and past the threshold", function(start, weight, mutes)
        local exact = weight == 1 and { others(1, 1, 1, 1), others(2, 2) } or { others(1, 1, 1), others(1, 2) }
        for _, reports in ipairs({ exact[1], exact[2], others(2, 1, 2), others(9), others(2, 2, 2, 2, 2, 2, 2) }) do
          start(reports)
          mutes()
          ignored()
        end
      end)

      each_history("refuses a repeat within the window", function(start)
        for _, age in ipairs({ -DAY, -1, 0, 1, 300, 599 }) do
          for position = 1, 5 do
            start({ entry(1, 900, 1), entry(2, 9, 2), entry(3, 8, 2), entry(4, 7, 2) })
            table.insert(target.chat.reports, position, entry(reporter.id, age, position % 2 + 1))
            refused(TOO_FAST)
          end
          start(nil)
          target.chat.reports = { entry(reporter.id, age, 1) }
          refused(TOO_FAST)
        end
      end)

      each_history("drops expired reports, the reporter's own too", function(start, weight)
        for _, age in ipairs({ 600, 601, 1200, DAY, 50 * WEEK }) do
          start({ entry(1, age, 2), entry(2, 5, 1), entry(3, age, 2), entry(4, 599, 1) })
          table.insert(target.chat.reports, 3, entry(reporter.id, age, 2))
          filed({ entry(2, 5, 1), entry(4, 599, 1), mine(weight) })
          start({ entry(1, age, 2), entry(2, age, 2) })
          filed({ mine(weight) })
        end
      end)

      each_history("counts live and future reports that follow expired ones", function(start, weight, mutes)
        for _, age in ipairs({ 599, 0, -1, -600, -DAY }) do
          start({ entry(1, 600, 1), entry(2, age, 2), entry(3, age, 3 - weight) })
          table.insert(target.chat.reports, 1, entry(reporter.id, 601, 1))
          mutes()
          start({ entry(2, age, 2) })
          appended(weight)
        end
      end)

      it("weighs a report by the reporter's level alone", function()
        for _, case in ipairs({ { 1, 1 }, { 12, 1 }, { 29, 1 }, { 30, 2 }, { 31, 2 }, { 60, 2 }, { 200, 2 } }) do
          given(case[1])
          filed({ mine(case[2]) })
          given(case[1], { reports = others(2, 1) })
          if case[2] == 2 then
            muted(NOW + 600, 1)
          else
            appended(1)
          end
        end
      end)

      it("recognises a repeat after the reporter has levelled up", function()
        given(29)
        filed({ mine(1) })
        reporter.level = 30
        refused(TOO_FAST)
      end)

      it("keeps stored reports as they are and counts each of them", function()
        given(3, { reports = { entry(1, 4, 1), entry(1, 4, 1), merge(entry(2, 90, 0), { note = "x" }) } })
        table.insert(target.chat.reports, entry(target.id, 30, 1))
        appended(1)
        given(3, { reports = { entry(1, 4, 2), entry(1, 4, 2) } })
        muted(NOW + 600, 1)
        given(3, { reports = { entry(target.id, 4, 2), entry(999, 4, 2) } })
        muted(NOW + 600, 1)
      end)

      it("forgives one strike for each full week since the last mute ended", function()
        local ends = { NOW + 600, NOW + 1800 }
        for _, case in ipairs({
          -- strikes stored, seconds since the mute ended, strikes afterwards
          { 0, 0, 1 }, { 0, 1, 1 }, { 0, WEEK, 1 }, { 0, 5 * WEEK, 1 },
          { 1, 0, 2 }, { 1, 1, 2 }, { 1, WEEK - 1, 2 }, { 1, WEEK, 1 }, { 1, WEEK + 1, 1 }, { 1, 3 * WEEK, 1 },
          { 2, 0, 3 }, { 2, 3 * DAY, 3 }, { 2, 4 * DAY, 3 }, { 2, WEEK - 1, 3 }, { 2, WEEK, 2 },
          { 2, 2 * WEEK - 1, 2 }, { 2, 2 * WEEK, 1 }, { 2, 100 * WEEK, 1 },
          { 3, 1, 4 }, { 3, WEEK, 3 }, { 3, 2 * WEEK, 2 }, { 3, 3 * WEEK, 1 },
          { 9, 3 * WEEK + 5 * DAY, 7 }, { 9, 8 * WEEK, 2 }, { 500, 5, 501 }, { 500, 499 * WEEK, 2 },
          { nil, 0, 1 }, { nil, 3 * WEEK, 1 },
        }) do
          for _, level in ipairs({ 4, 45 }) do
            given(level, { strikes = case[1], muted_until = now - case[2], reports = others(2, 2) })
            muted(ends[case[3]] or RESET + DAY, case[3])
          end
        end
      end)

      it("forgives nothing without a mute on record", function()
        for _, strikes in ipairs({ 2, 3, 40 }) do
          given(4, { strikes = strikes, reports = others(2, 2) })
          muted(RESET + DAY, strikes + 1)
        end
      end)

      it("holds a long mute until the reset but at least an hour, and short ones regardless", function()
        for _, case in ipairs({
          -- now and the end of a long mute, both from RESET
          { -HOUR - 1, 0 }, { -HOUR, 0 }, { -HOUR + 1, 1 }, { -900, 2700 }, { -1, 3599 },
          { 0, DAY }, { 1, DAY }, { 3 * HOUR, DAY }, { 19 * HOUR, DAY }, { 22 * HOUR, DAY },
          { DAY + 5, 2 * DAY }, { 2 * DAY + 5, 3 * DAY }, { 3 * DAY + 5, 4 * DAY }, { 41 * DAY - 60, 41 * DAY + 3540 },
        }) do
          set_time(RESET + case[1])
          local long = RESET + case[2]
          for after, ends_at in ipairs({ now + 600, now + 1800, long, long, long, long }) do
            given(4, { strikes = after - 1, reports = others(2, 2) })
            muted(ends_at, after)
            given(50, { strikes = after - 1, muted_until = now - 20, reports = others(2, 1) })
            muted(ends_at, after)
          end
          given(4, { reports = { entry(1, 600, 1), entry(2, 599, 1) } })
          filed({ entry(2, 599, 1), mine(1) })
          target.chat.reports = { entry(reporter.id, 599, 1) }
          refused(TOO_FAST)
          target.chat.muted_until = now + 1
          ignored()
        end
      end)

      it("follows the realm's zone and reset hour", function()
        const.realm_utc_offset, const.reset_hour = 3 * HOUR, 7
        set_time(RESET + HOUR)
        given(4, { strikes = 2, reports = others(2, 2) })
        muted(RESET + 7 * HOUR, 3)
      end)

      it("follows the window setting, which does not affect the mute's length", function()
        for _, window in ipairs({ 45, 5000, 3 * DAY }) do
          Moderation.window = window
          given(4, { reports = { entry(1, window, 2), entry(2, window - 1, 2) } })
          filed({ entry(2, window - 1, 2), mine(1) })
          target.chat.reports = { entry(reporter.id, window - 1, 1) }
          refused(TOO_FAST)
          target.chat.reports = { entry(reporter.id, window, 1) }
          filed({ mine(1) })
          for after, ends_at in ipairs({ now + 600, now + 1800, RESET + DAY }) do
            given(4, { strikes = after - 1, reports = { entry(1, window - 1, 4) } })
            muted(ends_at, after)
          end
        end
        Moderation.window = 0
        given(4)
        target.chat.reports = { mine(2), entry(1, 0, 4) }
        filed({ mine(1) })
      end)

      it("follows a low threshold setting", function()
        Moderation.threshold = 2
        given(29)
        filed({ mine(1) })
        given(30)
        muted(now + 600, 1)
        for threshold = 0, 1 do
          Moderation.threshold = threshold
          given(29, { strikes = 1 })
          muted(now + 1800, 2)
        end
      end)

      it("follows a high threshold setting, over a long list", function()
        Moderation.threshold = 152
        local reports = {}
        for i = 1, 150 do
          reports[i] = entry(2000 + i, i, 1)
        end
        given(29, { reports = reports })
        appended(1)
        refused(TOO_FAST)
        given(30, { reports = reports })
        muted(now + 600, 1)
      end)

      it("reads the settings of the object that it is called on", function()
        local strict = setmetatable({ window = 900, threshold = 3 }, { __index = Moderation })
        given(4, { reports = { entry(1, 800, 1) } })
        appended(1, strict)
        given(4, { reports = { entry(1, 800, 2) } })
        muted(now + 600, 1, strict)
      end)

      it("goes by the server's clock, not the host's", function()
        clock.advance(3 * DAY + 11)
        now = NOW + 3 * DAY + 11
        given(4, { muted_until = now - 1, reports = { entry(1, 600, 4) } })
        filed({ mine(1) })
        for after, ends_at in ipairs({ now + 600, now + 1800, RESET + 4 * DAY }) do
          given(4, { strikes = after, muted_until = now - WEEK, reports = others(2, 2) })
          muted(ends_at, after)
        end
        set_time(RESET - 71)
        now = RESET + 3 * DAY - 60
        given(4, { strikes = 2, reports = others(2, 2) })
        muted(now + HOUR, 3)
      end)

      it("escalates over successive rounds of reports", function()
        given(30)
        for round, ends_at in ipairs({ NOW + 600, NOW + 2400, RESET + DAY, RESET + 2 * DAY }) do
          reporter.id = 71
          appended(2)
          reporter.id = 72
          appended(2)
          reporter.id = 73
          muted(ends_at, round)
          set_time(ends_at - 1)
          ignored()
          set_time(ends_at)
        end
      end)

      it("lets a reporter report another target at once", function()
        given(4)
        filed({ mine(1) })
        local first, before = target, copy(target)
        target = { id = 88, level = 7, chat = {} }
        filed({ mine(1) })
        assert.same(before, first)
      end)

      it("keeps the mute when the push raises, and does not retry", function()
        given(4, { reports = others(2, 2) })
        local want = copy(target)
        want.dirty = merge(want.dirty or {}, { chat = true })
        want.chat.reports, want.chat.strikes, want.chat.muted_until = nil, 1, now + 600
        on_push = function() error("gate down", 0) end
        assert.has_error(function() Moderation:report(reporter, target) end, "gate down")
        assert.same(want, target)
        assert.equal(2, #calls)
        on_push = nil
        ignored()
      end)
    end)
  end

  it("tells similar ids apart", function()
    for _, ids in ipairs({ { 5, "5" }, { "5", 5 }, { "ab", "AB" }, { "ab", "abc" }, { 0, 10 } }) do
      reporter = { id = ids[1], level = 3, chat = {} }
      target = { id = ids[2], level = 3, chat = { reports = { entry(ids[2], 5, 1) } } }
      appended(1)
    end
  end)

  it("serves the moderation.report route", function()
    reporter, target = used(1, 2), used(2, 1)
    assert.same({ nil, OFFLINE }, { router.dispatch("moderation.report", reporter, { id = 2 }) })
    online[2] = target
    assert.same({ { muted = false } }, { router.dispatch("moderation.report", reporter, { id = 2 }) })
    assert.same({ mine(2) }, target.chat.reports)
    assert.same({ nil, TOO_FAST }, { router.dispatch("moderation.report", reporter, { id = 2 }) })
  end)
end)
