local HOUR, DAY = 3600, 86400
-- Monday 2024-01-01 at 05:00 in the realm's zone (UTC+8): the start of a game week.
local MONDAY = 1704056400
-- The scheduled end of a season that began on that Monday.
local END = MONDAY + 13 * DAY
local PAYDAY = END + 1800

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

local function record(state, due_at, extra)
  local season = { id = 7, state = state, due_at = due_at, entries = entries() }
  for k, v in pairs(extra or {}) do
    season[k] = v
  end
  return season
end

describe("step_season", function()
  local now, stored, listeners, arena, payout_result, seen

  local function boot(season)
    stored = copy(season)
    listeners = {}
    arena = mock.fresh("ranking.season")
  end

  -- Runs one tick and checks everything it did: `saves`, `pushes`, `alerts` and `payouts`.
  local function tick(time, expected)
    now, seen = time, {}
    listeners.minute()
    if expected then
      assert.same(expected, seen)
    end
  end

  local function note(kind, value)
    seen[kind] = seen[kind] or {}
    table.insert(seen[kind], copy(value))
  end

  local function submit(id, score)
    return arena.submit({ id = id }, score)
  end

  local function ending(left)
    return { { "world", "season_ending", { id = 7, left = left } } }
  end

  local function started(id, ends_at)
    return {
      saves = { { id = id, state = "running", due_at = ends_at, entries = {} } },
      pushes = { { "world", "season_started", { id = id, ends_at = ends_at } } },
    }
  end

  before_each(function()
    now, seen, payout_result = MONDAY, {}, 2
    mock.module("core.clock", { now = function() return now end })
    mock.module("core.event", { on = function(name, fn) listeners[name] = fn end })
    mock.module("core.db", {
      get = function() return copy(stored) end,
      set = function(collection, key, value)
        assert.equal("season", collection)
        assert.equal("arena", key)
        stored = copy(value)
        note("saves", value)
      end,
    })
    mock.module("core.rpc", { send = function(...) note("alerts", { ... }) end })
    mock.module("service.push", { to_room = function(...) note("pushes", { ... }) end })
    mock.module("ranking.payout", {
      pay_season = function(...)
        note("payouts", { ... })
        return payout_result
      end,
    })
  end)

  describe("while running", function()
    it("does nothing before the last hour", function()
      boot(record("running", END))
      tick(MONDAY, {})
      tick(END - HOUR - 1, {})
      assert.equal(1, submit("cat", 1000))
    end)

    for _, case in ipairs({
      { -HOUR, HOUR }, { -HOUR + 1, HOUR - 1 }, { -1, 1 }, { 0, 0 }, { 1, 0 }, { DAY, 0 },
    }) do
      it(("only warns, of %d s left, at %+d s from the end"):format(case[2], case[1]), function()
        boot(record("running", END))
        tick(END + case[1], {
          saves = { record("running", END, { warned = true }) },
          pushes = ending(case[2]),
        })
        assert.equal(1, submit("cat", 1000))
      end)
    end

    it("warns once, even across a restart", function()
      boot(record("running", END))
      tick(END - HOUR)
      tick(END - HOUR + 60, {})
      boot(stored)
      tick(END - 1, {})
    end)

    for _, late in ipairs({ 0, 1, 700, DAY }) do
      it(("freezes until half an hour after the scheduled end when %d s late"):format(late), function()
        boot(record("running", END, { warned = true }))
        tick(END + late, { saves = { record("frozen", PAYDAY, { warned = true }) } })
      end)
    end

    it("takes no more scores once it has frozen", function()
      boot(record("running", END, { warned = true }))
      tick(END)
      assert.is_nil(submit("cat", 1000))
      assert.equal(2, submit("bob", 1000))
      tick(PAYDAY)
      assert.same({ { 7, entries() } }, seen.payouts)
    end)
  end)

  describe("while frozen", function()
    local paid = { { 7, entries() } }

    it("does nothing until appeals are over", function()
      boot(record("frozen", PAYDAY))
      tick(END, {})
      tick(PAYDAY - 1, {})
    end)

    for weekday = 1, 7 do
      for _, offset in ipairs({ 0, DAY - 1 }) do
        it(("pays %d s into weekday %d and rests until next Monday"):format(offset, weekday), function()
          boot(record("frozen", MONDAY))
          tick(MONDAY + (weekday - 1) * DAY + offset, {
            payouts = paid,
            saves = { record("resting", MONDAY + 7 * DAY) },
          })
          assert.is_nil(submit("cat", 1000))
        end)
      end
    end

    it("counts the rest from the day it pays, not the day it was due", function()
      boot(record("frozen", PAYDAY))
      tick(END + 2 * DAY, { payouts = paid, saves = { record("resting", MONDAY + 21 * DAY) } })
    end)

    it("treats a payout that sends no mail as a success", function()
      payout_result = 0
      boot(record("frozen", PAYDAY))
      tick(PAYDAY, { payouts = paid, saves = { record("resting", END + DAY) } })
    end)

    it("forgets earlier failures when the payout succeeds", function()
      boot(record("frozen", PAYDAY, { failures = 3 }))
      tick(PAYDAY, { payouts = paid, saves = { record("resting", END + DAY) } })
    end)

    it("retries after one, two and three minutes, then gets stuck and alerts once", function()
      payout_result = nil
      boot(record("frozen", PAYDAY))
      local due = PAYDAY
      for failures, delay in ipairs({ 60, 120, 180 }) do
        local time = due + 17
        due = time + delay
        tick(time, { payouts = paid, saves = { record("frozen", due, { failures = failures }) } })
        tick(due - 1, {})
        assert.is_nil(submit("cat", 1000))
      end
      tick(due + 5, {
        payouts = paid,
        saves = { record("stuck", due, { failures = 4 }) },
        alerts = { { "ops", "alert", "season_payout", 7 } },
      })
      tick(due + DAY, {})
      assert.is_nil(submit("cat", 1000))
    end)

    it("gets stuck again if a retry by an operator fails", function()
      payout_result = nil
      boot(record("frozen", PAYDAY, { failures = 4 }))
      tick(PAYDAY, {
        payouts = paid,
        saves = { record("stuck", PAYDAY, { failures = 5 }) },
        alerts = { { "ops", "alert", "season_payout", 7 } },
      })
    end)
  end)

  it("never moves while stuck", function()
    boot(record("stuck", PAYDAY, { failures = 4 }))
    tick(PAYDAY - 1, {})
    tick(PAYDAY, {})
    tick(PAYDAY + 30 * DAY, {})
  end)

  describe("while resting", function()
    it("does nothing until the rest is over", function()
      boot(record("resting", MONDAY))
      tick(MONDAY - HOUR, {})
      tick(MONDAY - 1, {})
    end)

    for _, case in ipairs({ { 0, END }, { DAY - 1, END }, { DAY, END + DAY }, { 3 * DAY + 99, END + 3 * DAY } }) do
      it(("starts a clean season of 13 game days when %d s late"):format(case[1]), function()
        boot(record("resting", MONDAY, { warned = true }))
        tick(MONDAY + case[1], started(8, case[2]))
      end)
    end

    it("starts season 1 when nothing was saved", function()
      boot(nil)
      tick(MONDAY, started(1, END))
    end)

    it("opens an empty, cumulative board with a minimum score, and saves its entries", function()
      boot(record("resting", MONDAY))
      tick(MONDAY)
      assert.is_nil(submit("cat", 99))
      assert.equal(1, submit("cat", 100))
      assert.equal(1, submit("cat", 30))
      assert.same({ { id = "cat", score = 130, at = MONDAY } }, stored.entries)
    end)

    it("opens a board of 200 places", function()
      boot(record("resting", MONDAY))
      tick(MONDAY)
      for id = 1, 200 do
        assert.equal(id, submit(id, 1000 - id))
      end
      assert.is_nil(submit(201, 100))
    end)
  end)

  it("goes through a whole season and into the next", function()
    boot(record("resting", MONDAY, { id = 6, warned = true }))
    tick(MONDAY, started(7, END))
    submit("cat", 250)
    tick(END - HOUR)
    assert.same(ending(HOUR), seen.pushes)
    tick(END)
    assert.equal("frozen", stored.state)
    assert.is_nil(submit("dan", 500))
    tick(PAYDAY)
    assert.same({ { 7, { { id = "cat", score = 250, at = MONDAY } } } }, seen.payouts)
    tick(END + DAY - 1, {})
    tick(END + DAY, started(8, END + 14 * DAY))
  end)
end)
