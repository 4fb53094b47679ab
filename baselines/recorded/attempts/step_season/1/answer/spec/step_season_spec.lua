local HOUR, DAY = 3600, 86400
-- Monday 2024-01-01, 05:00 at UTC+8: the start of a game week.
local MONDAY = 1704056400
local DUE = MONDAY + 13 * DAY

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

local function entries()
  return { { id = "ann", score = 900, at = 10 }, { id = "bob", score = 400, at = 20 } }
end

local function record(state, fields)
  local result = { id = 7, state = state, due_at = DUE, entries = entries() }
  for k, v in pairs(fields or {}) do
    result[k] = v
  end
  return result
end

describe("step_season", function()
  local now, stored, listeners, arena, effects, pay_result

  local function recorder(kind)
    return function(...)
      effects[kind] = effects[kind] or {}
      table.insert(effects[kind], copy({ ... }))
    end
  end

  -- Starts the server with `season` in storage.
  local function boot(season)
    stored = copy(season)
    arena = mock.fresh("ranking.season")
  end

  -- Runs the minute tick at `time`, and returns all that it did to the outside world.
  local function tick(time)
    now, effects = time, {}
    listeners.minute()
    return copy(effects)
  end

  local function saves(season)
    return { { "season", "arena", season } }
  end

  local function ending(left)
    return { { "world", "season_ending", { id = 7, left = left } } }
  end

  local function submit(id, score)
    return (arena.submit({ id = id }, score))
  end

  before_each(function()
    now, stored, listeners, effects, pay_result = MONDAY, nil, {}, {}, 2
    local function ignore() end
    mock.module("log", { debug = ignore, info = ignore, warn = ignore, error = ignore })
    mock.module("core.clock", { now = function() return now end })
    mock.module("core.event", { on = function(name, listener) listeners[name] = listener end })
    mock.module("core.rpc", { send = recorder("sent") })
    mock.module("service.push", { to_room = recorder("pushed") })
    mock.module("core.db", {
      get = function() return copy(stored) end,
      set = function(collection, key, value)
        recorder("saved")(collection, key, value)
        stored = copy(value)
      end,
    })
    mock.module("ranking.payout", {
      pay_season = function(...)
        recorder("paid")(...)
        return pay_result
      end,
    })
  end)

  describe("while running", function()
    it("does nothing before the last hour", function()
      boot(record("running"))
      assert.same({}, tick(MONDAY))
      assert.same({}, tick(DUE - HOUR - 1))
      assert.equal(1, submit("cat", 1000))
    end)

    for _, left in ipairs({ HOUR, HOUR - 1, 600, 1, 0 }) do
      it("warns with " .. left .. " seconds left and keeps the board open", function()
        boot(record("running"))
        assert.same({
          pushed = ending(left),
          saved = saves(record("running", { warned = true })),
        }, tick(DUE - left))
        assert.equal(1, submit("cat", 1000))
      end)
    end

    it("warns only once, even across a restart", function()
      boot(record("running"))
      tick(DUE - HOUR)
      assert.same({}, tick(DUE - HOUR + 60))
      boot(stored)
      assert.same({}, tick(DUE - 1))
    end)

    it("takes one step per tick when overdue, and never announces negative time", function()
      boot(record("running"))
      assert.same({
        pushed = ending(0),
        saved = saves(record("running", { warned = true })),
      }, tick(DUE + 2 * HOUR))
      assert.same({
        saved = saves(record("frozen", { warned = true, due_at = DUE + 1800 })),
      }, tick(DUE + 2 * HOUR))
    end)

    for _, late in ipairs({ 0, 1, 700, 3 * DAY }) do
      it("freezes until half an hour past the scheduled end when " .. late .. " seconds late", function()
        boot(record("running", { warned = true }))
        assert.same({
          saved = saves(record("frozen", { warned = true, due_at = DUE + 1800 })),
        }, tick(DUE + late))
      end)
    end

    it("takes no more scores after the freeze", function()
      boot(record("running", { warned = true }))
      tick(DUE)
      assert.is_nil(submit("cat", 1000))
      assert.equal(2, submit("bob", 1000))
      assert.same(entries(), stored.entries)
    end)
  end)

  describe("while frozen", function()
    local paid = { { 7, entries() } }

    it("does nothing until appeals are over", function()
      boot(record("frozen"))
      assert.same({}, tick(DUE - HOUR))
      assert.same({}, tick(DUE - 1))
    end)

    it("pays, then rests with the board closed", function()
      boot(record("frozen"))
      assert.same({
        paid = paid,
        saved = saves(record("resting", { due_at = MONDAY + 14 * DAY })),
      }, tick(DUE))
      assert.is_nil(submit("cat", 1000))
    end)

    it("counts a payout of no mails as a success", function()
      pay_result = 0
      boot(record("frozen"))
      tick(DUE)
      assert.same(record("resting", { due_at = MONDAY + 14 * DAY }), stored)
    end)

    for weekday = 1, 7 do
      it("rests until the Monday after a late payout on weekday " .. weekday, function()
        for _, offset in ipairs({ 0, DAY - 1 }) do
          boot(record("frozen"))
          tick(DUE + weekday * DAY + offset)
          assert.same(record("resting", { due_at = MONDAY + 21 * DAY }), stored)
        end
      end)
    end

    it("forgets earlier failures once paid", function()
      boot(record("frozen", { failures = 3 }))
      assert.same({
        paid = paid,
        saved = saves(record("resting", { due_at = MONDAY + 14 * DAY })),
      }, tick(DUE))
    end)

    it("retries a failed payout one, two and three minutes after each attempt", function()
      pay_result = nil
      boot(record("frozen"))
      local time = DUE
      for failures, delay in ipairs({ 60, 120, 180 }) do
        time = time + 17
        assert.same({
          paid = paid,
          saved = saves(record("frozen", { failures = failures, due_at = time + delay })),
        }, tick(time))
        time = time + delay
        assert.same({}, tick(time - 1))
        assert.is_nil(submit("cat", 1000))
      end
    end)

    for _, failures in ipairs({ 4, 5 }) do
      it("gets stuck and alerts ops once on failure " .. failures, function()
        pay_result = nil
        boot(record("frozen", { failures = failures - 1 }))
        assert.same({
          paid = paid,
          sent = { { "ops", "alert", "season_payout", 7 } },
          saved = saves(record("stuck", { failures = failures })),
        }, tick(DUE + 17))
        assert.same({}, tick(DUE + DAY))
        assert.is_nil(submit("cat", 1000))
      end)
    end
  end)

  describe("while stuck", function()
    it("does nothing, whatever the time", function()
      boot(record("stuck", { failures = 4 }))
      for _, time in ipairs({ DUE - 1, DUE, DUE + 100 * DAY }) do
        assert.same({}, tick(time))
      end
    end)
  end)

  describe("while resting", function()
    local START = MONDAY + 14 * DAY

    local function started(id, ends_at)
      return {
        pushed = { { "world", "season_started", { id = id, ends_at = ends_at } } },
        saved = saves({ id = id, state = "running", due_at = ends_at, entries = {} }),
      }
    end

    it("does nothing until the rest is over", function()
      boot(record("resting", { due_at = START }))
      assert.same({}, tick(START - HOUR))
      assert.same({}, tick(START - 1))
    end)

    for _, case in ipairs({ { 0, 13 }, { DAY - 1, 13 }, { DAY, 14 }, { 3 * DAY + 500, 16 } }) do
      it("starts a clean season of 13 game days when " .. case[1] .. " seconds late", function()
        boot(record("resting", { due_at = START, warned = true }))
        assert.same(started(8, START + case[2] * DAY), tick(START + case[1]))
      end)
    end

    it("starts season 1 on a new realm", function()
      boot(nil)
      assert.same(started(1, DUE), tick(MONDAY + 60))
    end)

    it("opens an empty, cumulative board with a minimum score, and saves its entries", function()
      boot(record("resting", { due_at = START }))
      tick(START)
      assert.is_nil(submit("cat", 99))
      assert.equal(1, submit("cat", 100))
      assert.equal(1, submit("cat", 30))
      assert.same({ { id = "cat", score = 130, at = START } }, stored.entries)
    end)

    it("opens a board of 200 places", function()
      boot(record("resting", { due_at = START }))
      tick(START)
      for id = 1, 200 do
        assert.equal(id, submit(id, 100))
      end
      assert.is_nil(submit(201, 100))
    end)
  end)

  it("runs a whole season, pays its scores, and warns again in the next", function()
    boot(record("resting", { id = 6, due_at = MONDAY }))
    tick(MONDAY)
    submit("cat", 250)
    assert.same(ending(HOUR), tick(DUE - HOUR).pushed)
    tick(DUE)
    submit("dan", 999)
    assert.same({}, tick(DUE + 1799))
    assert.same({ { 7, { { id = "cat", score = 250, at = MONDAY } } } }, tick(DUE + 1800).paid)
    tick(MONDAY + 14 * DAY)
    assert.same({ id = 8, state = "running", due_at = DUE + 14 * DAY, entries = {} }, stored)
    assert.same(
      { { "world", "season_ending", { id = 8, left = HOUR } } },
      tick(DUE + 14 * DAY - HOUR).pushed
    )
  end)
end)
