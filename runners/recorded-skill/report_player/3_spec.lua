local HOUR, DAY, WEEK = 3600, 86400, 604800
local RESET = 1702069200 -- 05:00 at UTC+8: the start of a game day
local NOON = RESET + 7 * HOUR + 13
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

local function merge(into, from)
  for k, v in pairs(from or {}) do
    into[k] = copy(v)
  end
  return into
end

-- State that a report must neither depend on nor change.
local function veteran(extra)
  return merge({
    exp = 41, gold = 900, gems = 77, stamina = 12, vip = 6, guild_id = 8, chapter = 9,
    utc_offset = -5 * HOUR, pass_until = NOON + 900 * DAY, logout_at = NOON - 3 * DAY,
    bag = { horn = 3 }, stats = { chat = 40 }, heroes = { { id = 4 } }, dirty = { bag = true },
    chat = {
      blocked = { [999] = true },
      world = { at = NOON - 4, text = "hello", count = 3 },
      whisper = { at = NOON - 2 * DAY, text = "psst", count = 1 },
    },
  }, extra)
end

local PROFILES = {
  { name = "bare saves" },
  { name = "a veteran target", target = veteran({ level = 60 }) },
  { name = "a veteran reporter", reporter = veteran(), target = { level = 1, vip = 0 } },
  { name = "guild mates", reporter = veteran(), target = veteran({ level = 30, dirty = { chat = true } }) },
  {
    name = "a muted reporter and mutual blocks",
    reporter = { vip = 0, guild_id = 2, chat = {
      muted_until = NOON + 900 * DAY, strikes = 4, blocked = { [205] = true },
      reports = { { by = 205, at = NOON - 5, weight = 2 } },
    } },
    target = { guild_id = 3, chat = { blocked = { [104] = true } } },
  },
}

for index, profile in ipairs(PROFILES) do
  describe("Moderation:report with " .. profile.name, function()
    local Moderation, players, router, const, clock
    local time, now, reporter, target, calls, on_push

    local function set_time(value)
      now = value
      time.set(value)
    end

    local function entry(by, age, weight)
      return { by = by, at = now - age, weight = weight }
    end

    -- Live reports from other players, with these weights.
    local function others(...)
      local list = {}
      for i, weight in ipairs({ ... }) do
        list[i] = entry(500 + i, 100 - i, weight)
      end
      return list
    end

    local function shared()
      return copy({ Moderation, const, reporter })
    end

    local function check(result, state, effects)
      local before = shared()
      calls = {}
      assert.same(result, { Moderation:report(reporter, target) })
      assert.same(state, target)
      assert.same(effects, calls)
      assert.same(before, shared())
    end

    local function touched()
      local state = copy(target)
      state.dirty = merge(state.dirty or {}, { chat = true })
      return state
    end

    local function refused(code)
      check({ nil, code }, copy(target), {})
    end

    local function already_muted()
      check({ { muted = true } }, copy(target), {})
    end

    -- `kept` are the earlier reports that remain; all of them unless given.
    local function filed(weight, kept)
      local state = touched()
      state.chat.reports = copy(kept or target.chat.reports or {})
      table.insert(state.chat.reports, { by = reporter.id, at = now, weight = weight })
      check({ { muted = false } }, state, { { "touch", target.id, "chat" } })
    end

    local function muted(ends_at, strikes)
      local state = touched()
      state.chat.muted_until, state.chat.strikes, state.chat.reports = ends_at, strikes, nil
      check({ { muted = true } }, state, {
        { "touch", target.id, "chat" },
        { "send", { "gate", "push", target.id, "muted", { ends_at = ends_at } }, state },
      })
    end

    before_each(function()
      time = mock.clock(NOON)
      now, calls, on_push = NOON, {}, nil
      mock.module("core.rpc", {
        send = function(...)
          table.insert(calls, { "send", copy({ ... }), copy(target) })
          if on_push then
            return on_push()
          end
        end,
        call = function(...)
          table.insert(calls, { "call", copy({ ... }) })
        end,
      })
      mock.field(require("core.event"), "emit", function(name)
        table.insert(calls, { "emit", name })
      end)
      const = require("config.const")
      clock = mock.fresh("core.clock")
      mock.module("core.clock", clock)
      router = mock.fresh("core.router")
      mock.module("core.router", router)
      mock.module("service.push", mock.fresh("service.push"))
      players = require("model.player")
      local touch = players.touch
      mock.field(players, "touch", function(player, section)
        table.insert(calls, { "touch", player.id, section })
        return touch(player, section)
      end)
      Moderation = mock.fresh("chat.moderation")
      reporter = merge({ id = 99 + index, level = 14, chat = {} }, profile.reporter)
      target = merge({ id = 200 + index, level = 22, chat = {} }, profile.target)
    end)

    describe("refusals", function()
      for _, level in ipairs({ 1, 30, 60 }) do
        it("refuses a self-report at level " .. level, function()
          reporter.id, reporter.level = target.id, level
          refused(BAD_REQUEST)
          target.chat.reports = others(2, 2)
          refused(BAD_REQUEST)
          target.chat.reports = { entry(reporter.id, 5, 1) }
          refused(BAD_REQUEST)
          target.chat.muted_until, target.chat.strikes = now + 50, 2
          refused(BAD_REQUEST)
          reporter = target
          refused(BAD_REQUEST)
        end)

        it("leaves a running mute alone at level " .. level, function()
          reporter.level = level
          for _, strikes in ipairs({ false, 0, 1, 3 }) do
            for _, left in ipairs({ 0.5, 1, 600, 2 * DAY, 4000 * DAY }) do
              target.chat.muted_until, target.chat.strikes = now + left, strikes or nil
              target.chat.reports = nil
              already_muted()
              target.chat.reports = others(2, 2)
              already_muted()
              target.chat.reports = { entry(7, 900, 1), entry(reporter.id, 5, 1) }
              already_muted()
            end
          end
        end)

        it("refuses a repeat within the window at level " .. level, function()
          reporter.level = level
          for _, age in ipairs({ -5000, -1, 0, 1, 300, 599 }) do
            for weight = 1, 2 do
              target.chat.reports = { entry(reporter.id, age, weight) }
              refused(TOO_FAST)
            end
          end
        end)
      end

      it("finds a repeat anywhere, even past the threshold, and prunes nothing", function()
        for position = 1, 7 do
          for _, past in ipairs({ {}, { muted_until = now - 2 * WEEK, strikes = 3 } }) do
            target.chat.muted_until, target.chat.strikes = past.muted_until, past.strikes
            target.chat.reports = others(2, 2, 2, 1, 1)
            table.insert(target.chat.reports, 2, entry(reporter.id, 700, 1))
            table.insert(target.chat.reports, position, entry(reporter.id, 20, 1))
            refused(TOO_FAST)
          end
        end
      end)

      it("compares ids exactly", function()
        reporter.id = tostring(target.id)
        target.chat.reports = { entry(target.id, 9, 1), entry(reporter.id .. "0", 8, 1) }
        filed(1)
        refused(TOO_FAST)
        reporter.id = target.id + 1
        filed(1)
      end)
    end)

    describe("counting", function()
      for _, case in ipairs({ { 1, 1 }, { 29, 1 }, { 30, 2 }, { 31, 2 }, { 59, 2 }, { 60, 2 }, { 120, 2 } }) do
        local level, weight = case[1], case[2]
        it("weighs level " .. level .. " as " .. weight, function()
          reporter.level = level
          filed(weight)
          target.chat.reports = {}
          filed(weight)
          target.chat.reports = others(2, 1)
          if weight == 1 then
            filed(1)
            target.chat.reports = others(2, 2)
          end
          muted(now + 600, 1)
        end)
      end

      it("keeps the threshold, the weights and the record whatever the past", function()
        for _, strikes in ipairs({ false, 0, 1, 2, 6 }) do
          for _, ago in ipairs({ false, 0, 1, 3 * WEEK }) do
            target.chat.strikes, target.chat.muted_until = strikes or nil, ago and now - ago or nil
            reporter.level, target.chat.reports = 29, others(1, 1, 1)
            filed(1)
            reporter.level, target.chat.reports = 30, others(2)
            filed(2)
          end
        end
      end)

      it("mutes past the threshold for no longer", function()
        reporter.level, target.chat.reports = 45, others(2, 2)
        muted(now + 600, 1)
        target.chat.reports = others(2, 2, 2, 2, 2, 2, 2, 2)
        set_time(now + 1)
        target.chat.muted_until = nil
        muted(now + 1800, 2)
      end)

      it("drops expired reports and keeps the rest in order", function()
        local a, b, c = entry(9, 10, 1), entry(3, 599, 1), entry(6, 0, 1)
        target.chat.reports = { entry(1, 600, 2), a, entry(2, 601, 2), b, entry(4, 9 * DAY, 2), c, entry(5, 700, 1) }
        filed(1, { a, b, c })
      end)

      it("counts old and future reports that follow expired ones", function()
        target.chat.reports = { entry(1, 600, 2), entry(2, 599, 2), entry(3, 800, 1), entry(4, -5000, 2) }
        muted(now + 600, 1)
      end)

      it("keeps a future report as it is", function()
        target.chat.reports = { entry(4, -5000, 2) }
        filed(1)
      end)

      it("lets a reporter report again once the window is over", function()
        for _, age in ipairs({ 600, 601, WEEK }) do
          target.chat.reports = { entry(reporter.id, age, 2), entry(7, age, 2) }
          filed(1, {})
        end
      end)

      it("adds the stored weights as they are", function()
        target.chat.reports = others(0, 3, 0)
        filed(1)
        target.chat.reports = { entry(7, 5, 3), entry(7, 5, 1) }
        muted(now + 600, 1)
      end)

      it("counts reports across the daily reset and from before the last mute ended", function()
        set_time(RESET + 10)
        target.chat.muted_until = now - 5
        target.chat.reports = { entry(reporter.id, 60, 1) }
        refused(TOO_FAST)
        target.chat.reports = others(2, 2)
        muted(now + 600, 1)
      end)

      for _, window in ipairs({ 45, 5000 }) do
        it("follows a window of " .. window, function()
          Moderation.window = window
          target.chat.reports = { entry(reporter.id, window - 1, 1) }
          refused(TOO_FAST)
          target.chat.reports = { entry(reporter.id, window, 2), entry(7, window - 1, 2) }
          filed(1, { entry(7, window - 1, 2) })
          target.chat.reports = { entry(7, window - 1, 2), entry(8, 0, 2) }
          muted(now + 600, 1)
          set_time(now + 600)
          target.chat.reports = { entry(7, window - 1, 2), entry(8, 0, 2) }
          muted(now + 1800, 2)
        end)
      end

      it("lets a single report reach a low threshold", function()
        Moderation.threshold = 2
        filed(1)
        reporter.level, target.chat.reports = 30, nil
        muted(now + 600, 1)
      end)

      it("keeps a long list under a high threshold", function()
        Moderation.threshold = 152
        target.chat.reports = {}
        for i = 1, 150 do
          target.chat.reports[i] = entry(1000 + i, i, 1)
        end
        filed(1)
        refused(TOO_FAST)
        reporter.id = 7
        muted(now + 600, 1)
      end)

      it("reads the settings from the receiver", function()
        Moderation = setmetatable({ window = 30, threshold = 3 }, { __index = Moderation })
        target.chat.reports = { entry(7, 30, 2) }
        filed(1, {})
        reporter.id, reporter.level = 8, 30
        muted(now + 600, 1)
      end)
    end)

    describe("mute length", function()
      local TO_RESET = RESET + DAY - NOON
      -- Stored strikes, seconds since the last mute ended, expected length, expected strikes.
      for _, case in ipairs({
        { false, false, 600, 1 }, { 0, false, 600, 1 }, { 1, false, 1800, 2 },
        { 2, false, TO_RESET, 3 }, { 3, false, TO_RESET, 4 }, { 150, false, TO_RESET, 151 },
        { false, 0, 600, 1 }, { false, 50, 600, 1 }, { false, 3 * WEEK, 600, 1 }, { 0, WEEK, 600, 1 },
        { 1, 0, 1800, 2 }, { 1, 1, 1800, 2 }, { 1, WEEK - 1, 1800, 2 }, { 1, WEEK, 600, 1 },
        { 1, 5 * WEEK, 600, 1 }, { 2, 0, TO_RESET, 3 }, { 2, WEEK - 1, TO_RESET, 3 },
        { 2, WEEK, 1800, 2 }, { 2, WEEK + 1, 1800, 2 }, { 2, 2 * WEEK - 1, 1800, 2 },
        { 2, 2 * WEEK, 600, 1 }, { 3, WEEK, TO_RESET, 3 }, { 9, 3 * WEEK + DAY, TO_RESET, 7 },
        { 9, 8 * WEEK, 1800, 2 }, { 70, 60 * WEEK, TO_RESET, 11 }, { 4, 200 * WEEK, 600, 1 },
      }) do
        for _, level in ipairs({ 5, 40 }) do
          it(("strikes %s, last mute %s s ago, level %d"):format(case[1], case[2], level), function()
            reporter.level = level
            target.chat.strikes = case[1] or nil
            target.chat.muted_until = case[2] and now - case[2] or nil
            target.chat.reports = others(2, 2)
            muted(now + case[3], case[4])
            assert.equal("integer", math.type(target.chat.strikes))
            assert.equal("integer", math.type(target.chat.muted_until))
          end)
        end
      end

      -- The time of the report and the end of the mute, both from RESET.
      for _, case in ipairs({
        { -3601, 0 }, { -3600, 0 }, { -3599, 1 }, { -1, 3599 }, { 0, DAY }, { 1, DAY },
        { 19 * HOUR + 1, DAY }, { 40 * DAY + 5, 41 * DAY },
      }) do
        it("mutes until the reset, but at least an hour, at " .. case[1], function()
          set_time(RESET + case[1])
          for _, strikes in ipairs({ 2, 5 }) do
            for _, ended in ipairs({ false, now - 2 * DAY }) do
              merge(target.chat, { strikes = strikes, reports = others(2, 2) })
              target.chat.muted_until = ended or nil
              muted(RESET + case[2], strikes + 1)
            end
          end
        end)
      end

      it("runs short mutes across the reset", function()
        set_time(RESET - 100)
        target.chat.reports = others(2, 2)
        muted(RESET + 500, 1)
        target.chat.muted_until, target.chat.reports = nil, others(2, 2)
        muted(RESET + 1700, 2)
      end)

      it("follows the realm's zone and reset hour", function()
        mock.field(const, "realm_utc_offset", -3 * HOUR)
        mock.field(const, "reset_hour", 4)
        merge(target.chat, { strikes = 2, reports = others(2, 2) })
        muted(RESET + 10 * HOUR, 3)
      end)

      it("uses the server's clock, not the host's", function()
        clock.advance(3 * DAY + 17)
        now = now + 3 * DAY + 17
        target.chat.muted_until = now - 1
        target.chat.reports = { entry(7, 600, 2) }
        filed(1, {})
        for strikes, ends_at in ipairs({ now + 600, now + 1800, RESET + 4 * DAY }) do
          target.chat.muted_until, target.chat.reports = now - 1, others(2, 2)
          muted(ends_at, strikes)
        end
      end)
    end)

    describe("repeated calls", function()
      it("escalates over three rounds", function()
        local chat = target.chat
        for round, ends_at in ipairs({ NOON + 604, NOON + 2408, RESET + DAY }) do
          for id = 1, 4 do
            reporter.id = id
            filed(1)
            refused(TOO_FAST)
            set_time(now + 1)
          end
          reporter.id = 5
          muted(ends_at, round)
          already_muted()
          set_time(ends_at - 1)
          already_muted()
          set_time(ends_at)
        end
        assert.equal(chat, target.chat)
      end)

      it("keeps targets apart", function()
        target.chat.reports = others(2, 1)
        filed(1)
        local first, before = target, copy(target)
        target = { id = 77, level = 3, chat = {} }
        filed(1)
        assert.same(before, first)
      end)

      it("has stored the mute when the push raises", function()
        target.chat.reports = others(2, 2)
        local state = touched()
        state.chat.muted_until, state.chat.strikes, state.chat.reports = now + 600, 1, nil
        on_push = function()
          error("gate down", 0)
        end
        assert.has_error(function()
          Moderation:report(reporter, target)
        end, "gate down")
        assert.same(state, target)
        assert.equal(2, #calls)
        already_muted()
      end)

      it("mutes even when the push returns false", function()
        on_push = function()
          return false
        end
        target.chat.reports = others(2, 2)
        muted(now + 600, 1)
      end)

      it("is reached through the route", function()
        mock.field(players, "find", function(id)
          return id == target.id and target or nil
        end)
        assert.same({ nil, OFFLINE }, { router.dispatch("moderation.report", reporter, { id = 1 }) })
        assert.same({ { muted = false } }, { router.dispatch("moderation.report", reporter, { id = target.id }) })
        assert.same({ entry(reporter.id, 0, 1) }, target.chat.reports)
      end)
    end)
  end)
end
