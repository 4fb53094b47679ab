-- step_season is local: it is reached through the listener that the module gives to "minute".
local HOUR, DAY, WEEK = 3600, 86400, 604800
local MONDAY = 1704056400 -- 2024-01-01 05:00 at UTC+8, the start of a game week
local DUE = MONDAY + 13 * DAY + 137 -- a Sunday, just off the reset
local NONE = "<none>" -- in a table of changes: the field is absent

local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

local function with(base, changes)
  local result = copy(base)
  for k, v in pairs(changes or {}) do
    if v == NONE then result[k] = nil else result[k] = copy(v) end
  end
  return result
end

local function ranked(count)
  local entries = {}
  for i = 1, count do entries[i] = { id = 1000 + i, score = 9000 - 7 * i, at = MONDAY + i } end
  return entries
end

local function saved(season) return { "db.set", "season", "arena", season } end
local function paid(season) return { "pay_season", season.id, season.entries } end
local function alerted(id) return { "rpc.send", "ops", "alert", "season_payout", id } end
local function broadcast(message, body) return { "rpc.send", "gate", "broadcast", "world", message, body } end

-- Stored fields that most decisions must not depend on.
local VARIANTS = {
  { id = 7, entries = ranked(3) },
  { id = 0, entries = {} },
  { id = 1, entries = ranked(1), failures = 0, warned = false },
  { id = 4, entries = ranked(2), warned = true },
  { id = 12, entries = {}, warned = true, failures = 1 },
  { id = 13, entries = ranked(60), failures = 2, note = "set by an operator" },
  { id = 26, entries = ranked(200), warned = true, failures = 3 },
  { id = 100003, entries = ranked(205), warned = false, failures = 9 },
}

describe("step_season", function()
  local time, clock, const, Board, new_board, arena, tick
  local live, board, calls, seen, hooks, pay_result

  before_each(function()
    time = mock.clock(MONDAY)
    const = require("config.const")
    mock.field(const, "realm_utc_offset", 8 * HOUR)
    mock.field(const, "reset_hour", 5)
    Board = require("ranking.board")
    new_board = Board.new
    mock.field(Board, "new", function(...)
      board = new_board(...)
      return board
    end)
  end)

  local function snapshot()
    return { season = copy(live), board = with(board, { frozen = board.frozen or false }) }
  end

  -- The whole state that goes with a season record.
  local function state_of(season)
    return {
      season = season,
      board = {
        capacity = 200, min_score = 100, cumulative = true, revision = 0,
        entries = season.entries, frozen = season.state ~= "running",
      },
    }
  end

  local function record(name, ...)
    calls[#calls + 1] = copy({ name, ... })
    seen[#seen + 1] = snapshot()
    local hook = hooks[name]
    hooks[name] = nil
    if hook then hook() end
  end

  -- Loads the module with `stored` in the database.
  local function boot(stored)
    live, calls, seen, hooks, pay_result = copy(stored), {}, {}, {}, { 3, 2010 }
    clock = mock.fresh("core.clock")
    mock.module("core.clock", clock)
    mock.module("core.db", {
      get = function(collection, key)
        if collection == "season" and key == "arena" then return live end
      end,
      set = function(...)
        live = select(3, ...)
        record("db.set", ...)
      end,
    })
    mock.module("core.rpc", {
      send = function(...) record("rpc.send", ...) end,
      call = function(...) record("rpc.call", ...) end,
    })
    mock.module("service.push", mock.fresh("service.push"))
    mock.module("ranking.payout", {
      pay_season = function(...)
        record("pay_season", ...)
        return table.unpack(pay_result)
      end,
    })
    mock.module("core.event", {
      on = function(name, listener)
        if name == "minute" then tick = listener end
      end,
      emit = function(...) record("event.emit", ...) end,
    })
    arena = mock.fresh("ranking.season")
  end

  -- Ticks at `now`, then checks the results, every outside call and the whole state.
  local function step(now, after, expected_calls)
    calls, seen = {}, {}
    time.set(now)
    local settings = copy(const)
    assert.same({}, { tick() })
    assert.same(expected_calls, calls)
    assert.same(state_of(after), snapshot())
    assert.same(settings, const)
    assert.is_true(rawequal(live.entries, board.entries))
    return after
  end

  local function idles(before, now)
    return step(now, before, {})
  end

  local function warns(before, now, left)
    local after = with(before, { warned = true })
    step(now, after, { broadcast("season_ending", { id = before.id, left = left }), saved(after) })
    assert.same({ state_of(after), state_of(after) }, seen)
    return after
  end

  local function freezes(before, now)
    local after = with(before, { state = "frozen", due_at = before.due_at + 1800 })
    step(now, after, { saved(after) })
    assert.same({ state_of(after) }, seen)
    return after
  end

  local function rests(before, now, due_at)
    local after = with(before, { state = "resting", failures = NONE, due_at = due_at })
    step(now, after, { paid(before), saved(after) })
    assert.same({ state_of(before), state_of(after) }, seen)
    return after
  end

  local function retries(before, now, failures, due_at)
    local after = with(before, { failures = failures, due_at = due_at })
    step(now, after, { paid(before), saved(after) })
    assert.same({ state_of(before), state_of(after) }, seen)
    return after
  end

  local function sticks(before, now, failures)
    local after = with(before, { state = "stuck", failures = failures })
    step(now, after, { paid(before), alerted(before.id), saved(after) })
    assert.same({ state_of(before), state_of(after), state_of(after) }, seen)
    return after
  end

  local function starts(before, now, due_at)
    local old_entries = board.entries
    local after = { id = before.id + 1, state = "running", due_at = due_at, entries = {} }
    step(now, after, { broadcast("season_started", { id = after.id, ends_at = due_at }), saved(after) })
    assert.same(state_of(after).board, seen[1].board)
    assert.same(state_of(after), seen[2])
    assert.same(before.entries, old_entries)
    return after
  end

  local function given(state, changes, variant)
    local season = with(with(variant or VARIANTS[1], { state = state, due_at = DUE }), changes)
    boot(season)
    return season
  end

  local LATE = { 0, 1, 59, 1799, 1800, 1801, HOUR + 1, DAY + 5, 400 * DAY }
  local EARLY = { 1, 60, 1800, HOUR - 1, HOUR, HOUR + 1, DAY, 400 * DAY }

  for _, variant in ipairs(VARIANTS) do
    describe("season " .. variant.id, function()
      it("does nothing while more than an hour is left", function()
        for _, warned in ipairs({ NONE, false, true }) do
          local season = given("running", { warned = warned }, variant)
          for _, left in ipairs({ HOUR + 1, 2 * HOUR, DAY, 400 * DAY }) do idles(season, DUE - left) end
        end
      end)

      it("warns in the last hour, with the time left", function()
        for _, warned in ipairs({ NONE, false }) do
          for _, left in ipairs({ HOUR, HOUR - 1, 1234, 59, 1 }) do
            warns(given("running", { warned = warned }, variant), DUE - left, left)
          end
        end
      end)

      it("warns first, with no time left, if the end has passed", function()
        for _, late in ipairs(LATE) do
          local season = warns(given("running", { warned = NONE }, variant), DUE + late, 0)
          freezes(season, DUE + late)
        end
      end)

      it("does not warn twice or freeze early", function()
        local season = given("running", { warned = true }, variant)
        for _, early in ipairs(EARLY) do idles(season, DUE - early) end
      end)

      it("freezes until half an hour after the scheduled end", function()
        for _, late in ipairs(LATE) do
          freezes(given("running", { warned = true }, variant), DUE + late)
        end
      end)

      for _, state in ipairs({ "frozen", "resting", "stuck" }) do
        it("does nothing when " .. state .. " and not yet due", function()
          local season = given(state, nil, variant)
          for _, early in ipairs(EARLY) do idles(season, DUE - early) end
        end)
      end

      it("stays stuck however overdue", function()
        local season = given("stuck", nil, variant)
        for _, late in ipairs(LATE) do idles(season, DUE + late) end
      end)

      it("pays and rests until the Monday after the tick", function()
        for _, case in ipairs({ { 0, 2 }, { 1, 2 }, { 1800, 2 }, { DAY, 3 }, { 400 * DAY, 60 } }) do
          rests(given("frozen", nil, variant), DUE + case[1], MONDAY + case[2] * WEEK)
        end
      end)

      it("counts a payout that had nothing to send as a success", function()
        for _, result in ipairs({ { 0, 0 }, { 0, 750 }, { 1 }, { 200, 90000 } }) do
          local season = given("frozen", nil, variant)
          pay_result = result
          rests(season, DUE, MONDAY + 2 * WEEK)
        end
      end)

      it("backs off from the tick after each of the first three failures", function()
        for _, case in ipairs({ { NONE, 1, 60 }, { 0, 1, 60 }, { 1, 2, 120 }, { 2, 3, 180 } }) do
          for i, late in ipairs({ 0, 17, 1801, 30 * DAY }) do
            local season = given("frozen", { failures = case[1] }, variant)
            pay_result = i % 2 == 0 and { false } or {}
            retries(season, DUE + late, case[2], DUE + late + case[3])
          end
        end
      end)

      it("gets stuck and alerts from the fourth failure on", function()
        for _, failures in ipairs({ 3, 4, 5, 250 }) do
          for i, late in ipairs({ 0, 17, 30 * DAY }) do
            local season = given("frozen", { failures = failures }, variant)
            pay_result = i % 2 == 0 and { false } or {}
            sticks(season, DUE + late, failures + 1)
          end
        end
      end)

      it("starts a clean season that ends 13 game days after the tick", function()
        for _, case in ipairs({ { 0, 26 }, { 1, 26 }, { DAY, 27 }, { 400 * DAY, 426 } }) do
          starts(given("resting", nil, variant), DUE + case[1], MONDAY + case[2] * DAY)
        end
      end)
    end)
  end

  describe("calendar", function()
    for day = 0, 7 do
      it("counts from game day " .. day .. " of the week, from its first second to its last", function()
        for _, second in ipairs({ 0, 1, 3 * HOUR, 12 * HOUR, 19 * HOUR, DAY - 1 }) do
          local now = MONDAY + day * DAY + second
          local overdue = { due_at = MONDAY - 9 * DAY }
          rests(given("frozen", overdue), now, MONDAY + (day == 7 and 2 or 1) * WEEK)
          starts(given("resting", overdue), now, MONDAY + (day + 13) * DAY)
        end
      end)
    end

    it("follows the realm's zone and reset hour", function()
      mock.field(const, "realm_utc_offset", -3 * HOUR)
      mock.field(const, "reset_hour", 2)
      local monday = MONDAY + 8 * HOUR
      rests(given("frozen", { due_at = 5 }), monday - 1, monday)
      rests(given("frozen", { due_at = 5 }), monday, monday + WEEK)
      starts(given("resting", { due_at = 5 }), monday - 1, monday + 12 * DAY)
      starts(given("resting", { due_at = 5 }), monday, monday + 13 * DAY)
    end)

    it("uses the server's clock, with its skew", function()
      local skew = 10 * DAY
      local season = given("running")
      clock.advance(skew)
      season = warns(season, DUE - skew - 500, 500)
      season = freezes(season, DUE - skew)
      pay_result = {}
      season = retries(season, DUE - skew + 1800, 1, DUE + 1860)
      pay_result = { 1, 60 }
      season = rests(season, DUE - skew + 1860, MONDAY + 2 * WEEK)
      starts(season, MONDAY + 2 * WEEK - skew, MONDAY + 27 * DAY)
    end)
  end)

  describe("over several ticks", function()
    it("runs whole seasons from an empty database", function()
      boot(nil)
      local season = { id = 0, entries = {} }
      for round = 0, 2 do
        local start = MONDAY + round * 2 * WEEK
        local ends = start + 13 * DAY
        season = idles(starts(season, start, ends), start)
        season = idles(warns(season, ends - HOUR, HOUR), ends - HOUR)
        season = idles(freezes(season, ends), ends + 1799)
        pay_result = {}
        season = idles(retries(season, ends + 1800, 1, ends + 1860), ends + 1859)
        pay_result = { 0, 0 }
        season = idles(rests(season, ends + 1860, start + 2 * WEEK), start + 2 * WEEK - 1)
      end
    end)

    it("gives up after four failures, alerts once, and goes on when an operator steps in", function()
      local season = given("frozen")
      pay_result = {}
      season = retries(season, DUE, 1, DUE + 60)
      season = retries(season, DUE + 60, 2, DUE + 180)
      season = retries(season, DUE + 180, 3, DUE + 360)
      season = sticks(season, DUE + 360, 4)
      pay_result = { 3, 2010 }
      idles(season, DUE + 420)
      live.state = "frozen"
      rests(with(season, { state = "frozen" }), DUE + 480, MONDAY + 2 * WEEK)
    end)

    it("starts a season from a state it does not know", function()
      starts(given("paused"), DUE, MONDAY + 26 * DAY)
    end)
  end)

  describe("the board", function()
    it("takes scores after the warning, none once frozen, and pays on the final standings", function()
      warns(given("running", { entries = {} }), DUE - 90, 90)
      assert.equal(1, arena.submit({ id = 5 }, 300))
      time.set(DUE)
      tick()
      assert.is_nil(arena.submit({ id = 6 }, 900))
      time.set(DUE + 1800)
      calls = {}
      tick()
      assert.same({ "pay_season", 7, { { id = 5, score = 300, at = DUE - 90 } } }, calls[1])
      assert.is_nil(arena.submit({ id = 6 }, 900))
    end)

    it("saves the scores of a new season with that season", function()
      local season = starts(given("resting"), DUE, MONDAY + 26 * DAY)
      assert.is_nil(arena.submit({ id = 5 }, 99))
      assert.equal(1, arena.submit({ id = 5 }, 100))
      assert.equal(1, arena.submit({ id = 5 }, 30))
      assert.same(saved(with(season, { entries = { { id = 5, score = 130, at = DUE } } })), calls[#calls])
    end)

    it("has the new season in place when it is announced", function()
      given("resting")
      hooks["rpc.send"] = function() arena.submit({ id = 5 }, 400) end
      time.set(DUE)
      tick()
      local after = {
        id = 8, state = "running", due_at = MONDAY + 26 * DAY, entries = { { id = 5, score = 400, at = DUE } },
      }
      assert.same({ broadcast("season_started", { id = 8, ends_at = after.due_at }), saved(after), saved(after) }, calls)
    end)
  end)

  describe("while the payout waits", function()
    it("dates the rest from the tick", function()
      local season = given("frozen")
      hooks.pay_season = function() time.advance(2 * DAY) end
      rests(season, DUE + 5, MONDAY + 2 * WEEK)
    end)

    it("dates the retry from the tick", function()
      local season = given("frozen")
      pay_result = {}
      hooks.pay_season = function() time.advance(25) end
      retries(season, DUE + 5, 1, DUE + 65)
    end)

    it("counts a failure that was recorded meanwhile", function()
      local season = given("frozen")
      pay_result = {}
      hooks.pay_season = function() live.failures = 2 end
      local after = with(season, { failures = 3, due_at = DUE + 180 })
      step(DUE, after, { paid(season), saved(after) })
    end)

    pending("a tick during the wait starts a second payout with its own ledger, so players can be paid twice")
  end)

  describe("when a dependency raises", function()
    local function raises(name, now, expected_calls)
      hooks[name] = function() error("down", 0) end
      time.set(now)
      assert.has_error(tick, "down")
      assert.same(expected_calls, calls)
    end

    it("leaves the season unpaid after a payout error, and pays on the next tick", function()
      local season = given("frozen", { failures = 2 })
      raises("pay_season", DUE, { paid(season) })
      assert.same(state_of(season), snapshot())
      rests(season, DUE + 60, MONDAY + 2 * WEEK)
    end)

    it("lets an error in the warning through", function()
      given("running")
      raises("rpc.send", DUE - 40, { broadcast("season_ending", { id = 7, left = 40 }) })
    end)

    it("lets an error in the announcement through", function()
      given("resting")
      raises("rpc.send", DUE, { broadcast("season_started", { id = 8, ends_at = MONDAY + 26 * DAY }) })
    end)

    it("lets an error in the alert through", function()
      local season = given("frozen", { failures = 3 })
      pay_result = {}
      raises("rpc.send", DUE, { paid(season), alerted(7) })
    end)

    it("lets a storage error through, and carries on from the step taken", function()
      local after = with(given("running", { warned = true }), { state = "frozen", due_at = DUE + 1800 })
      raises("db.set", DUE, { saved(after) })
      rests(after, DUE + 1800, MONDAY + 2 * WEEK)
    end)
  end)
end)
