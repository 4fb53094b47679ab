local HOUR, DAY, WEEK = 3600, 86400, 604800
local RESET = 1700082000 -- 05:00 in the realm's zone (UTC+8)
local START = RESET - 40007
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

local function used(fields)
  return merge({
    exp = 17, gold = 930, gems = 41, stamina = 23, chapter = 4,
    bag = { horn = 3 }, stats = { chat = 12 }, dirty = { bag = true },
    chat = {
      blocked = { [999] = true },
      world = { at = START - 3, text = "hello", count = 4 },
      guild = { at = START - DAY, text = "hi", count = 1 },
    },
  }, fields)
end

-- Nothing in a profile may change the outcome, so every case runs under each of them.
local PROFILES = {
  { name = "bare records", by = 101, of = 202, reporter = { chat = {} }, target = { level = 1, chat = {} } },
  {
    name = "a privileged reporter", by = 7042, of = 13,
    reporter = used({ vip = 9, guild_id = 5, utc_offset = -5 * HOUR, pass_until = START + 900 * DAY }),
    target = used({ level = 29, vip = 0, guild_id = 6 }),
  },
  {
    name = "a privileged target who blocks the reporter", by = 33, of = 8044,
    reporter = used({ vip = 0, chat = { strikes = 4, muted_until = START - 5 * WEEK } }),
    target = used({
      level = 60, vip = 12, utc_offset = 2 * HOUR, pass_until = START + 900 * DAY,
      dirty = { chat = true, base = true }, chat = { blocked = { [33] = true } },
    }),
  },
  {
    name = "a muted and reported guildmate as reporter", by = "p55", of = "p5",
    reporter = used({
      vip = 1, guild_id = 5,
      chat = {
        strikes = 3, muted_until = START + 900 * DAY, blocked = { p5 = true },
        reports = { { by = "p5", at = START - 1, weight = 2 } },
      },
    }),
    target = used({ level = 30, vip = 1, guild_id = 5 }),
  },
}

for _, profile in ipairs(PROFILES) do
  describe("Moderation:report with " .. profile.name, function()
    local Moderation, const, clock, router, players
    local time, now, reporter, target, calls, at_push, on_push

    local function set_time(t)
      now = t
      time.set(t)
    end

    before_each(function()
      now, calls, at_push, on_push = START, {}, nil, nil
      time = mock.clock(now)
      local rpc = {}
      for _, kind in ipairs({ "send", "call" }) do
        rpc[kind] = function(...)
          calls[#calls + 1] = copy({ kind, ... })
          at_push = copy(target)
          if on_push then
            return on_push()
          end
        end
      end
      mock.module("core.rpc", rpc)
      mock.module("core.db", {
        get = function() end,
        set = function(...) calls[#calls + 1] = copy({ "db.set", ... }) end,
      })
      mock.module("core.event", {
        on = function() end,
        emit = function(...) calls[#calls + 1] = copy({ "emit", ... }) end,
      })
      const = { realm_utc_offset = 8 * HOUR, reset_hour = 5, max_level = 60 }
      mock.module("config.const", const)
      local function fresh(name)
        local module = mock.fresh(name)
        mock.module(name, module)
        return module
      end
      clock, router, players = fresh("core.clock"), fresh("core.router"), fresh("model.player")
      fresh("core.calendar")
      fresh("service.push")
      local touch = players.touch
      mock.field(players, "touch", function(player, ...)
        calls[#calls + 1] = { "touch", player.id, ... }
        return touch(player, ...)
      end)
      Moderation = mock.fresh("chat.moderation")
      reporter = merge({ id = profile.by, level = 10 }, profile.reporter)
      target = merge({ id = profile.of }, profile.target)
    end)

    local function entry(by, age, weight)
      return { by = by, at = now - age, weight = weight }
    end

    -- Reports of weight 1 by `count` other players, all inside the window.
    local function others(count)
      local list = {}
      for i = 1, count do
        list[i] = entry(500 + i, 90 - i, 1)
      end
      return list
    end

    local function given(reports, strikes, muted_until)
      target.chat.reports, target.chat.strikes, target.chat.muted_until = reports, strikes, muted_until
    end

    local function check(returns, expected_target, expected_calls)
      local reporter_before, module_before, const_before = copy(reporter), copy(Moderation), copy(const)
      local chat = target.chat
      calls = {}
      assert.same(returns, { Moderation:report(reporter, target) })
      assert.same(expected_target, target)
      assert.equal(chat, target.chat)
      assert.same(expected_calls, calls)
      assert.same(reporter_before, reporter)
      assert.same(module_before, copy(Moderation))
      assert.same(const_before, const)
    end

    local function touched()
      local expected = copy(target)
      expected.dirty = merge(expected.dirty or {}, { chat = true })
      return expected
    end

    local function refused(code)
      check({ nil, code }, copy(target), {})
    end

    local function already_muted()
      check({ { muted = true } }, copy(target), {})
    end

    -- The report is stored with `weight`, after the reports in `kept`.
    local function filed(kept, weight)
      local expected = touched()
      expected.chat.reports = copy(kept)
      table.insert(expected.chat.reports, { by = reporter.id, at = now, weight = weight })
      check({ { muted = false } }, expected, { { "touch", target.id, "chat" } })
    end

    local function mutes(ends_at, strikes)
      local expected = touched()
      expected.chat.reports, expected.chat.strikes, expected.chat.muted_until = nil, strikes, ends_at
      check({ { muted = true } }, expected, {
        { "touch", target.id, "chat" },
        { "send", "gate", "push", target.id, "muted", { ends_at = ends_at } },
      })
      assert.same(expected, at_push)
    end

    for _, who in ipairs({ { 1, 1 }, { 29, 1 }, { 30, 2 }, { 31, 2 }, { 60, 2 } }) do
      local level, weight = who[1], who[2]

      describe("at level " .. level, function()
        before_each(function()
          reporter.level = level
        end)

        it("refuses a self-report before anything else", function()
          target.id = reporter.id
          refused(BAD_REQUEST)
          given(others(4), 2, now - WEEK)
          refused(BAD_REQUEST)
          given({ entry(reporter.id, 5, 1) })
          refused(BAD_REQUEST)
          given(others(2), 1, now + 50)
          refused(BAD_REQUEST)
          target = reporter
          refused(BAD_REQUEST)
        end)

        it("changes nothing while the target is muted", function()
          for _, left in ipairs({ 1, 2, 600, 30 * DAY }) do
            for _, strikes in ipairs({ false, 0, 1, 2, 5 }) do
              for _, reports in ipairs({ false, others(6), { entry(reporter.id, 5, 1) }, { entry(7, 900, 1) } }) do
                given(reports or nil, strikes or nil, now + left)
                already_muted()
              end
            end
          end
        end)

        it("files a first report", function()
          filed({}, weight)
          given({})
          filed({}, weight)
        end)

        it("needs a total of five and one report each, whatever the history", function()
          for _, history in ipairs({
            { ends = now + 600, after = 1 },
            { strikes = 0, ends = now + 600, after = 1 },
            { strikes = 1, ends = now + 1800, after = 2 },
            { strikes = 2, ends = RESET, after = 3 },
            { ended = now, ends = now + 600, after = 1 },
            { strikes = 1, ended = now, ends = now + 1800, after = 2 },
            { strikes = 1, ended = now - 1, ends = now + 1800, after = 2 },
            { strikes = 2, ended = now - WEEK, ends = now + 1800, after = 2 },
            { strikes = 7, ended = now - 3 * WEEK, ends = RESET, after = 5 },
          }) do
            for count = 0, 7 do
              given(others(count), history.strikes, history.ended)
              if count + weight < 5 then
                filed(others(count), weight)
              else
                mutes(history.ends, history.after)
              end
              local reports = others(count)
              table.insert(reports, entry(reporter.id, 30, 1))
              given(reports, history.strikes, history.ended)
              refused(TOO_FAST)
            end
          end
        end)

        it("refuses a repeat inside the window without pruning", function()
          for _, age in ipairs({ -5000, -1, 0, 1, 300, 598, 599 }) do
            for position = 1, 4 do
              for earlier_weight = 1, 2 do
                local reports = { entry(7, 700, 2), entry(8, 10, 1), entry(reporter.id, 800, 1) }
                table.insert(reports, position, entry(reporter.id, age, earlier_weight))
                given(reports)
                refused(TOO_FAST)
              end
            end
          end
        end)

        it("drops reports once the window has passed, also the reporter's own", function()
          for _, age in ipairs({ 600, 601, DAY, 3 * WEEK }) do
            given({
              entry(reporter.id, age, 2), entry(9, 4, 1), entry(7, age, 2), entry(8, 50, 1), entry(6, age, 1),
            })
            filed({ entry(9, 4, 1), entry(8, 50, 1) }, weight)
            given({ entry(reporter.id, age, 1), entry(7, age, 2), entry(8, age, 2) }, 2, now - DAY)
            filed({}, weight)
          end
        end)

        it("counts reports in full until then", function()
          for _, age in ipairs({ -5000, -1, 0, 300, 599 }) do
            given({ entry(7, age, 2) })
            filed({ entry(7, age, 2) }, weight)
            given({ entry(6, 600, 1), entry(7, age, 2), entry(reporter.id, 900, 1), entry(8, age, 2) })
            mutes(now + 600, 1)
          end
        end)
      end)
    end

    -- Strikes on record, seconds since the mute ended, new mute's end, strikes afterwards.
    for _, case in ipairs({
      { false, 5, START + 600, 1 },
      { false, 3 * WEEK, START + 600, 1 },
      { 0, WEEK, START + 600, 1 },
      { 1, WEEK - 1, START + 1800, 2 },
      { 1, WEEK, START + 600, 1 },
      { 1, WEEK + 1, START + 600, 1 },
      { 1, 5 * WEEK, START + 600, 1 },
      { 2, 0, RESET, 3 },
      { 2, 4 * DAY, RESET, 3 },
      { 2, WEEK - 1, RESET, 3 },
      { 2, WEEK, START + 1800, 2 },
      { 2, 2 * WEEK - 1, START + 1800, 2 },
      { 2, 2 * WEEK, START + 600, 1 },
      { 3, false, RESET, 4 },
      { 3, 10, RESET, 4 },
      { 3, WEEK, RESET, 3 },
      { 4, 3 * WEEK + DAY, START + 1800, 2 },
      { 9, 100 * WEEK, START + 600, 1 },
      { 250, 10, RESET, 251 },
      { 250, 120 * WEEK, RESET, 131 },
    }) do
      it(("mutes after %s strikes, the last mute over for %s s"):format(case[1], case[2]), function()
        for _, level in ipairs({ 10, 45 }) do
          reporter.level = level
          given(others(4), case[1] or nil, case[2] and now - case[2] or nil)
          mutes(case[3], case[4])
        end
      end)
    end

    -- The time and the end of a long mute, both relative to the reset.
    for _, case in ipairs({
      { -6 * HOUR, 0 }, { -4 * HOUR, 0 }, { -3601, 0 }, { -3600, 0 }, { -3599, 1 }, { -900, 2700 },
      { -1, 3599 }, { 0, DAY }, { 1, DAY }, { 4 * HOUR, DAY }, { 2 * DAY + 9, 3 * DAY },
      { 3 * DAY + 9, 4 * DAY }, { 4 * DAY + 9, 5 * DAY },
    }) do
      it(("times each kind of mute at %d s from the reset"):format(case[1]), function()
        set_time(RESET + case[1])
        given(others(4))
        mutes(now + 600, 1)
        given(others(4), 1, now - 100)
        mutes(now + 1800, 2)
        given(others(4), 2, now - 100)
        mutes(RESET + case[2], 3)
        reporter.level = 30
        given(others(3), 6)
        mutes(RESET + case[2], 7)
      end)
    end

    it("follows the realm's zone and reset hour", function()
      const.realm_utc_offset, const.reset_hour = 7 * HOUR, 6
      given(others(4), 2)
      mutes(RESET + 2 * HOUR, 3)
    end)

    it("keeps reports across the daily reset", function()
      set_time(RESET + 5)
      filed({}, 1)
      given({ entry(reporter.id, 100, 1) })
      refused(TOO_FAST)
      given(others(4))
      mutes(now + 600, 1)
    end)

    it("uses the server clock, not the host's", function()
      clock.advance(3 * DAY)
      now = now + 3 * DAY
      given({ entry(7, 600, 2) }, 2, now - 1)
      filed({}, 1)
      given(others(4), 2, now - WEEK)
      mutes(now + 1800, 2)
      given(others(4), 2, now - 1)
      mutes(RESET + 3 * DAY, 3)
    end)

    it("adds up the stored weights", function()
      for _, reports in ipairs({
        { entry(7, 9, 2), entry(8, 8, 1) },
        { entry(7, 9, 1), entry(7, 8, 2) },
        { entry(7, 9, 3), entry(8, 8, 0) },
      }) do
        given(reports)
        filed(reports, 1)
      end
      for _, reports in ipairs({
        { entry(7, 9, 4) }, { entry(7, 9, 2), entry(7, 8, 2) }, { entry(target.id, 9, 4) }, others(40),
      }) do
        given(reports)
        mutes(now + 600, 1)
      end
    end)

    it("tells ids of different types apart", function()
      reporter.id, target.id = 5, "5"
      given({ entry("5", 9, 1), entry(55, 8, 1) })
      filed(target.chat.reports, 1)
    end)

    it("follows the window setting", function()
      for _, window in ipairs({ 45, 2 * DAY }) do
        Moderation.window = window
        given({ entry(reporter.id, window - 1, 1) })
        refused(TOO_FAST)
        given({ entry(reporter.id, window, 1), entry(7, window - 1, 2), entry(8, window, 2) })
        filed({ entry(7, window - 1, 2) }, 1)
        given({ entry(7, window - 1, 4) })
        mutes(now + 600, 1)
        given({ entry(7, window - 1, 4) }, 1)
        mutes(now + 1800, 2)
      end
    end)

    it("follows the threshold setting", function()
      for _, threshold in ipairs({ 3, 8, 130 }) do
        Moderation.threshold = threshold
        given(others(threshold - 2))
        filed(others(threshold - 2), 1)
        refused(TOO_FAST)
        given(others(threshold - 1))
        mutes(now + 600, 1)
      end
    end)

    it("mutes on a single report that meets the threshold", function()
      for _, case in ipairs({ { 0, 1 }, { 1, 1 }, { 2, 30 } }) do
        Moderation.threshold, reporter.level = case[1], case[2]
        given(nil)
        mutes(now + 600, 1)
      end
    end)

    it("reads the settings of the object it is called on", function()
      Moderation = setmetatable({ window = 20, threshold = 3 }, { __index = Moderation })
      given({ entry(7, 20, 2), entry(8, 19, 1) })
      filed({ entry(8, 19, 1) }, 1)
      given({ entry(7, 19, 2) })
      mutes(now + 600, 1)
    end)

    it("escalates over successive rounds of reports", function()
      for round, ends_at in ipairs({ START + 600, START + 2400, RESET, RESET + DAY }) do
        reporter.id, reporter.level = 1, 30
        filed({}, 2)
        refused(TOO_FAST)
        reporter.id = 2
        filed({ entry(1, 0, 2) }, 2)
        reporter.id, reporter.level = 3, 29
        mutes(ends_at, round)
        already_muted()
        set_time(ends_at - 1)
        already_muted()
        set_time(ends_at)
      end
    end)

    it("keeps targets and replies apart", function()
      for _, case in ipairs({ { 0, false }, { 4, true }, { 0, true, now + 9 } }) do
        for id = 901, 902 do
          target = merge({ id = id }, profile.target)
          given(others(case[1]), nil, case[3])
          local reply = Moderation:report(reporter, target)
          assert.same({ muted = case[2] }, reply)
          reply.muted = "changed by the caller"
        end
      end
    end)

    it("ignores a report that arrives during the push", function()
      local nested
      on_push = function()
        on_push = nil
        time.advance(7)
        nested = { Moderation:report({ id = 77, level = 40, chat = {} }, target) }
      end
      given(others(4))
      mutes(now + 600, 1)
      assert.same({ { muted = true } }, nested)
    end)

    it("mutes whatever the push returns", function()
      for _, result in ipairs({ false, true }) do
        on_push = function() return result end
        given(others(4))
        mutes(now + 600, 1)
      end
    end)

    it("lets a push error through and keeps the mute", function()
      on_push = function() error("gate down", 0) end
      given(others(4))
      local expected = touched()
      expected.chat.reports, expected.chat.strikes, expected.chat.muted_until = nil, 1, now + 600
      assert.has_error(function() Moderation:report(reporter, target) end, "gate down")
      assert.same(expected, target)
      assert.equal(2, #calls)
      on_push = nil
      already_muted()
    end)

    it("is reached through the moderation.report route", function()
      mock.field(players, "find", function(id) return id == target.id and target or nil end)
      assert.same({ nil, OFFLINE }, { router.dispatch("moderation.report", reporter, { id = 4 }) })
      assert.same({ { muted = false } }, { router.dispatch("moderation.report", reporter, { id = target.id }) })
      assert.same({ entry(reporter.id, 0, 1) }, target.chat.reports)
    end)
  end)
end
