-- step_season is local: it is reached as the "minute" listener of ranking.season.
local HOUR, DAY = 3600, 86400
local MONDAY = 1704056400 -- 2024-01-01 05:00 at UTC+8, the start of a game week
local DUE = MONDAY + 13 * DAY + 137 -- a Sunday, and not on a round minute
local NONE = {} -- as a value in a table of changes: remove this field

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

local function with(base, changes)
  local result = copy(base)
  for key, value in pairs(changes or {}) do
    if value == NONE then
      result[key] = nil
    else
      result[key] = copy(value)
    end
  end
  return result
end

local function entries(count)
  local list = {}
  for i = 1, count do
    list[i] = { id = 1000 + i, score = 90000 - 70 * i, at = MONDAY + i }
  end
  return list
end

local function board_of(list, frozen)
  return { capacity = 200, min_score = 100, cumulative = true, revision = 0, entries = list, frozen = frozen }
end

-- Stored fields that a step must not depend on, unless the test sets them itself.
local BACKGROUNDS = {
  { "nothing optional", { id = 7 } },
  { "id 0", { id = 0, entries = entries(1) } },
  { "the first season", { id = 1, entries = entries(2), warned = false, failures = 0 } },
  { "a grand final", { id = 8, entries = entries(3), warned = true } },
  { "an empty grand final", { id = 4, entries = {}, warned = true, failures = 1 } },
  { "old failures", { id = 6, entries = entries(2), failures = 3 } },
  { "a large id", { id = 100001, entries = entries(2), warned = true, failures = 9, note = "by ops" } },
}

describe("step_season", function()
  local const, payout, real_pay_season
  local now, live, boards, listeners, calls, views, hooks, arena

  local function view()
    return copy({ season = live, boards = boards })
  end

  -- Notes an outside call and the state at that moment, then runs its one-off hook.
  local function record(name, ...)
    calls[#calls + 1] = copy({ name, ... })
    views[#views + 1] = view()
    local hook = hooks[name]
    hooks[name] = nil
    if hook then
      return hook()
    end
  end

  before_each(function()
    -- The host's time is not the server's: only core.clock counts.
    mock.clock(MONDAY - 400 * DAY + 11)
    mock.field(require("core.clock"), "now", function() return now end)

    const = require("config.const")
    mock.field(const, "realm_utc_offset", 8 * HOUR)
    mock.field(const, "reset_hour", 5)

    local db, rpc, event = require("core.db"), require("core.rpc"), require("core.event")
    mock.field(db, "get", function(collection, key)
      if collection == "season" and key == "arena" then
        return live
      end
    end)
    mock.field(db, "set", function(...) record("set", ...) end)
    mock.field(rpc, "send", function(...) record("send", ...) end)
    mock.field(rpc, "call", function(...) return record("call", ...) end)
    mock.field(event, "emit", function(...) record("emit", ...) end)
    mock.field(event, "on", function(name, listener) listeners[name] = listener end)

    payout = require("ranking.payout")
    real_pay_season = payout.pay_season
    mock.field(payout, "pay_season", function(...) return record("pay", ...) end)

    local Board = require("ranking.board")
    local new = Board.new
    mock.field(Board, "new", function(...)
      local board = new(...)
      boards[#boards + 1] = board
      return board
    end)
  end)

  local function start(stored, changes)
    live = stored and with(stored, changes)
    now, boards, listeners, calls, views, hooks = MONDAY, {}, {}, {}, {}, {}
    arena = mock.fresh("ranking.season")
  end

  local function tick(time)
    now, calls, views = time, {}, {}
    local settings = copy(const)
    assert.same({}, { listeners.minute() })
    assert.same(settings, const)
  end

  local function saved(season)
    return { "set", "season", "arena", season }
  end

  local function broadcast(message, body)
    return { "send", "gate", "broadcast", "world", message, body }
  end

  local function pays(result)
    hooks.pay = function() return result end
  end

  local function expect_idle(time)
    local before = view()
    tick(time)
    assert.same({}, calls)
    assert.same(before, view())
  end

  local function expect_warning(time, left)
    local after = view()
    after.season.warned = true
    tick(time)
    assert.same({ broadcast("season_ending", { id = after.season.id, left = left }), saved(after.season) }, calls)
    assert.same({ after, after }, views)
    assert.same(after, view())
  end

  local function expect_freeze(time, due_at)
    local after = view()
    after.season = with(after.season, { state = "frozen", due_at = due_at })
    after.boards[#after.boards].frozen = true
    tick(time)
    assert.same({ saved(after.season) }, calls)
    assert.same({ after }, views)
    assert.same(after, view())
  end

  local function expect_payout(time, changes)
    local before, after = view(), view()
    after.season = with(after.season, changes)
    local expected, seen = { { "pay", before.season.id, before.season.entries } }, { before }
    if changes.state == "stuck" then
      expected[2], seen[2] = { "send", "ops", "alert", "season_payout", before.season.id }, after
    end
    expected[#expected + 1], seen[#seen + 1] = saved(after.season), after
    tick(time)
    assert.same(expected, calls)
    assert.same(seen, views)
    assert.same(after, view())
  end

  local function expect_rest(time, due_at)
    expect_payout(time, { state = "resting", due_at = due_at, failures = NONE })
  end

  local function expect_start(time, id, due_at)
    local after = view()
    after.boards[#after.boards + 1] = board_of({})
    tick(time)
    assert.same({
      broadcast("season_started", { id = id, ends_at = due_at }),
      saved({ id = id, state = "running", due_at = due_at, entries = {} }),
    }, calls)
    assert.same({ after, after }, views)
    assert.same(after, view())
  end

  -- Follows the new season's record from here on, as the one that storage was given.
  local function follow_saves()
    local db = require("core.db")
    local set = db.set
    mock.field(db, "set", function(collection, key, value)
      live = value
      return set(collection, key, value)
    end)
  end

  for _, background in ipairs(BACKGROUNDS) do
    local base = background[2]

    describe("with " .. background[1], function()
      it("waits until the last hour to warn", function()
        for _, early in ipairs({ HOUR + 0.5, HOUR + 1, 2 * HOUR, 13 * DAY, 900 * DAY }) do
          start(base, { state = "running", due_at = DUE, warned = NONE })
          expect_idle(DUE - early)
        end
      end)

      it("warns with the time left, never negative, and takes no second step", function()
        for _, warned in ipairs({ NONE, false }) do
          for _, case in ipairs({
            { -3600, 3600 }, { -3599, 3599 }, { -1234, 1234 }, { -10.5, 10.5 }, { -1, 1 },
            { 0, 0 }, { 1, 0 }, { 1801, 0 }, { 400 * DAY, 0 },
          }) do
            start(base, { state = "running", due_at = DUE, warned = warned })
            expect_warning(DUE + case[1], case[2])
          end
        end
      end)

      it("does not warn twice or freeze early", function()
        for _, early in ipairs({ 0.5, 1, 60, HOUR - 1, HOUR, HOUR + 1, 30 * DAY }) do
          start(base, { state = "running", due_at = DUE, warned = true })
          expect_idle(DUE - early)
        end
      end)

      it("freezes until half an hour after the scheduled end, however late", function()
        for _, due in ipairs({ DUE, MONDAY - 600 }) do
          for _, late in ipairs({ 0, 1, 700, 1800, 1801, DAY, 400 * DAY }) do
            start(base, { state = "running", due_at = due, warned = true })
            expect_freeze(due + late, due + 1800)
          end
        end
      end)

      it("does nothing while frozen or resting before the due time", function()
        for _, state in ipairs({ "frozen", "resting" }) do
          for _, early in ipairs({ 0.5, 1, 60, 1800, HOUR, HOUR + 1, 7 * DAY, 900 * DAY }) do
            start(base, { state = state, due_at = DUE })
            expect_idle(DUE - early)
          end
        end
      end)

      it("does nothing while stuck", function()
        for _, offset in ipairs({ -DAY, -HOUR, -1, 0, 1, HOUR, 7 * DAY, 900 * DAY }) do
          start(base, { state = "stuck", due_at = DUE })
          expect_idle(DUE + offset)
        end
      end)

      it("rests after a payout, even one that mailed nobody", function()
        for _, sent in ipairs({ 0, 1, 50 }) do
          for _, case in ipairs({ { 0, 14 }, { 1, 14 }, { 2 * DAY, 21 }, { 700 * DAY, 714 } }) do
            start(base, { state = "frozen", due_at = DUE })
            hooks.pay = function() return sent, sent * 60 end
            expect_rest(DUE + case[1], MONDAY + case[2] * DAY)
          end
        end
      end)

      it("backs off from now after each of the first three failures", function()
        for _, case in ipairs({ { NONE, 1, 60 }, { false, 1, 60 }, { 0, 1, 60 }, { 1, 2, 120 }, { 2, 3, 180 } }) do
          for _, late in ipairs({ 0, 17, 400 * DAY }) do
            start(base, { state = "frozen", due_at = DUE, failures = case[1] })
            expect_payout(DUE + late, { failures = case[2], due_at = DUE + late + case[3] })
          end
        end
      end)

      it("gets stuck and alerts ops from the fourth failure on", function()
        for _, case in ipairs({ { 3, 4 }, { 4, 5 }, { 5, 6 }, { 1000, 1001 } }) do
          for _, late in ipairs({ 0, 17, 400 * DAY }) do
            start(base, { state = "frozen", due_at = DUE, failures = case[1] })
            expect_payout(DUE + late, { state = "stuck", failures = case[2] })
          end
        end
      end)

      it("starts a clean season that ends 13 game days from today", function()
        for _, case in ipairs({ { 0, 26 }, { 1, 26 }, { DAY, 27 }, { 400 * DAY, 426 } }) do
          start(base, { state = "resting", due_at = DUE })
          expect_start(DUE + case[1], base.id + 1, MONDAY + case[2] * DAY)
        end
      end)
    end)
  end

  describe("calendar", function()
    for _, zone in ipairs({
      { offset = 8 * HOUR, reset = 5, monday = MONDAY },
      { offset = 0, reset = 0, monday = 1704067200 },
      { offset = -5 * HOUR, reset = 4, monday = 1704099600 },
    }) do
      for day = 0, 6 do
        it(("counts from any time of weekday %d at offset %d"):format(day + 1, zone.offset), function()
          mock.field(const, "realm_utc_offset", zone.offset)
          mock.field(const, "reset_hour", zone.reset)
          for _, second in ipairs({ 0, 1, 12 * HOUR, 20 * HOUR, DAY - 1 }) do
            local time = zone.monday + day * DAY + second
            start({ id = 3, state = "frozen", due_at = time - 9 * DAY, entries = entries(2) })
            pays(2)
            expect_rest(time, zone.monday + 7 * DAY)
            start({ id = 3, state = "resting", due_at = time - 9 * DAY, entries = entries(2) })
            expect_start(time, 4, zone.monday + (day + 13) * DAY)
          end
        end)
      end
    end
  end)

  describe("over several ticks", function()
    it("opens season 1 on a realm with no record", function()
      start(nil)
      expect_start(MONDAY + 2 * DAY + 50, 1, MONDAY + 15 * DAY)
      expect_idle(MONDAY + 2 * DAY + 110)
    end)

    it("runs whole seasons, each with its own scores", function()
      start({ id = 2, state = "resting", due_at = MONDAY, entries = entries(3) })
      follow_saves()
      for round = 0, 2 do
        local opens, id = MONDAY + round * 14 * DAY, 3 + round
        local ends = opens + 13 * DAY
        expect_idle(opens - 1)
        tick(opens)
        assert.same({
          broadcast("season_started", { id = id, ends_at = ends }),
          saved({ id = id, state = "running", due_at = ends, entries = {} }),
        }, calls)
        assert.equal(1, arena.submit({ id = 50 + round }, 300))
        expect_idle(opens + 60)
        expect_warning(ends - HOUR, HOUR)
        assert.equal(1, arena.submit({ id = 50 + round }, 25))
        expect_idle(ends - 1)
        expect_freeze(ends, ends + 1800)
        assert.is_nil(arena.submit({ id = 99 }, 5000))
        expect_idle(ends + 1799)
        expect_payout(ends + 1800, { failures = 1, due_at = ends + 1860 })
        expect_idle(ends + 1859)
        pays(1)
        expect_rest(ends + 1860, opens + 14 * DAY)
        assert.same({ "pay", id, { { id = 50 + round, score = 325, at = ends - HOUR } } }, calls[1])
        assert.is_nil(arena.submit({ id = 99 }, 5000))
      end
    end)

    it("catches up one step a tick after a long outage", function()
      start({ id = 5, state = "running", due_at = DUE, entries = entries(2) })
      local time = MONDAY + 30 * DAY
      expect_warning(time, 0)
      expect_freeze(time, DUE + 1800)
      pays(2)
      expect_rest(time, MONDAY + 35 * DAY)
      expect_idle(time)
    end)

    it("keeps and pays every entry of an overfull board", function()
      start({ id = 13, state = "running", due_at = DUE, entries = entries(205) })
      expect_warning(DUE - 9, 9)
      expect_freeze(DUE, DUE + 1800)
      pays(50)
      expect_rest(DUE + 1800, MONDAY + 14 * DAY)
      expect_start(MONDAY + 14 * DAY, 14, MONDAY + 27 * DAY)
    end)

    it("tries four times, alerts once, and resumes when an operator steps in", function()
      start({ id = 5, state = "frozen", due_at = DUE, entries = entries(2) })
      expect_payout(DUE, { failures = 1, due_at = DUE + 60 })
      pays(false)
      expect_payout(DUE + 60, { failures = 2, due_at = DUE + 180 })
      expect_payout(DUE + 180, { failures = 3, due_at = DUE + 360 })
      pays(false)
      expect_payout(DUE + 360, { failures = 4, state = "stuck" })
      expect_idle(DUE + 420)
      live.state = "frozen"
      pays(2)
      expect_rest(DUE + 480, MONDAY + 14 * DAY)
    end)

    it("treats an unknown state as resting", function()
      for _, state in ipairs({ "", "Running", "unstuck", "frozen2", NONE }) do
        start({ id = 5, due_at = DUE }, { state = state })
        expect_idle(DUE - 1)
        expect_start(DUE, 6, MONDAY + 26 * DAY)
      end
    end)

    it("follows the season's state, whatever the board's flag and revision", function()
      for _, frozen in ipairs({ true, false }) do
        local function open(changes)
          start({ id = 5, due_at = DUE, entries = entries(2) }, changes)
          boards[1].frozen, boards[1].revision = frozen, 12
        end
        open({ state = "running" })
        expect_idle(DUE - HOUR - 1)
        expect_warning(DUE - 5, 5)
        expect_idle(DUE - 1)
        expect_freeze(DUE, DUE + 1800)
        open({ state = "frozen" })
        expect_idle(DUE - 1)
        expect_payout(DUE, { failures = 1, due_at = DUE + 60 })
        pays(2)
        expect_rest(DUE + 60, MONDAY + 14 * DAY)
        expect_start(MONDAY + 14 * DAY, 6, MONDAY + 27 * DAY)
        open({ state = "frozen", failures = 3 })
        expect_payout(DUE, { failures = 4, state = "stuck" })
        expect_idle(DUE + 60)
      end
    end)
  end)

  describe("during outside calls", function()
    it("schedules from the time of the tick when the payout is slow", function()
      start({ id = 5, state = "frozen", due_at = DUE, entries = entries(2) })
      hooks.pay = function() now = now + 45 end
      expect_payout(DUE + 7, { failures = 1, due_at = DUE + 67 })
      hooks.pay = function()
        now = now + 45
        return 2, 1505
      end
      expect_rest(MONDAY + 14 * DAY - 1, MONDAY + 14 * DAY)
    end)

    it("counts from the failures on record once the payout has answered", function()
      start({ id = 5, state = "frozen", due_at = DUE, failures = 3 })
      hooks.pay = function() live.failures = 1 end
      tick(DUE)
      assert.same({
        { "pay", 5, {} },
        saved({ id = 5, state = "frozen", due_at = DUE + 120, failures = 2, entries = {} }),
      }, calls)
    end)

    it("takes no scores while the payout waits", function()
      start({ id = 5, state = "frozen", due_at = DUE, entries = entries(2) })
      hooks.pay = function()
        assert.is_nil(arena.submit({ id = 99 }, 500000))
        return 2
      end
      expect_rest(DUE, MONDAY + 14 * DAY)
    end)

    it("has the new season in place by the time it is announced", function()
      start({ id = 5, state = "resting", due_at = MONDAY, entries = entries(2) })
      hooks.send = function()
        listeners.minute()
        arena.submit({ id = 99 }, 150)
      end
      tick(MONDAY + 9)
      local season = {
        id = 6, state = "running", due_at = MONDAY + 13 * DAY,
        entries = { { id = 99, score = 150, at = MONDAY + 9 } },
      }
      assert.same({
        broadcast("season_started", { id = 6, ends_at = MONDAY + 13 * DAY }), saved(season), saved(season),
      }, calls)
    end)

    it("pays through the real payout module", function()
      mock.field(payout, "pay_season", real_pay_season)
      start({ id = 5, state = "frozen", due_at = DUE, entries = entries(2) })
      tick(DUE)
      assert.same({ id = 5, state = "frozen", due_at = DUE + 60, failures = 1, entries = entries(2) }, live)
      hooks.call = function() return { [1001] = true, [1002] = true } end
      tick(DUE + 60)
      assert.same({
        { "call", "account", "banned_ids" },
        { "set", "payout", 5, { paid = {}, gems = 0, closed = true } },
        saved({ id = 5, state = "resting", due_at = MONDAY + 14 * DAY, entries = entries(2) }),
      }, calls)
    end)

    pending("a tick that arrives while pay_season waits should not start a second payout of the same season")
  end)

  describe("when a dependency raises", function()
    local function expect_error(name, time, expected)
      hooks[name] = function() error("service down", 0) end
      assert.has_error(function() tick(time) end, "service down")
      local names = {}
      for i, call in ipairs(calls) do
        names[i] = call[1]
      end
      assert.same(expected, names)
      assert.same(views[#views], view())
    end

    it("leaves the season as it was if the payout raises, and pays on the next tick", function()
      start({ id = 5, state = "frozen", due_at = DUE, failures = 2, entries = entries(2) })
      local before = view()
      expect_error("pay", DUE, { "pay" })
      assert.same(before, view())
      pays(2)
      expect_rest(DUE + 60, MONDAY + 14 * DAY)
    end)

    for _, case in ipairs({
      { "the warning", { state = "running" }, send = { "send" }, set = { "send", "set" } },
      { "the freeze", { state = "running", warned = true }, set = { "set" } },
      { "a payout", { state = "frozen" }, sent = 2, set = { "pay", "set" } },
      { "a retry", { state = "frozen" }, set = { "pay", "set" } },
      { "the alert", { state = "frozen", failures = 3 }, send = { "pay", "send" }, set = { "pay", "send", "set" } },
      { "a new season", { state = "resting" }, send = { "send" }, set = { "send", "set" } },
    }) do
      for _, name in ipairs({ "send", "set" }) do
        if case[name] then
          it(("lets an error from %s through during %s"):format(name, case[1]), function()
            start({ id = 5, due_at = DUE, entries = entries(2) }, case[2])
            pays(case.sent)
            expect_error(name, DUE, case[name])
          end)
        end
      end
    end
  end)
end)
