-- step_season is reached as the "minute" listener of ranking.season. The board, the calendar and
-- the push service are real; storage, transport, the clock and the payout are faked.
local MINUTE, HOUR, DAY = 60, 3600, 86400
-- The start of the game day of Monday 2024-01-01 in the test realm (UTC+8, reset at 05:00).
local MONDAY = 1704067200 - 8 * HOUR + 5 * HOUR
local END = MONDAY + 13 * DAY
local PAYDAY = END + 30 * MINUTE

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
  return { { id = "ann", score = 900, at = MONDAY + 10 }, { id = "bob", score = 400, at = MONDAY + 20 } }
end

local function record(state, due_at, extra)
  local season = { id = 7, state = state, due_at = due_at, entries = entries() }
  for k, v in pairs(extra or {}) do
    season[k] = v
  end
  return season
end

local function ending(id, left)
  return { "gate", "broadcast", "world", "season_ending", { id = id, left = left } }
end

local function started(id, ends_at)
  return { "gate", "broadcast", "world", "season_started", { id = id, ends_at = ends_at } }
end

local ALERT = { "ops", "alert", "season_payout", 7 }

describe("step_season", function()
  local now, stored, writes, sent, payouts, pay, listeners, arena

  local function boot(season)
    stored = copy(season)
    listeners = {}
    arena = mock.fresh("ranking.season")
  end

  local function tick(time)
    now, writes, sent, payouts = time, {}, {}, {}
    listeners.minute()
  end

  -- Everything the last tick did: the one record saved (if any), the messages and the payouts.
  local function expect(effects)
    assert.same(effects.saved and { { "season", "arena", effects.saved } } or {}, writes)
    assert.same(effects.sent or {}, sent)
    assert.same(effects.paid or {}, payouts)
  end

  local function submit(id, score)
    return (arena.submit({ id = id }, score))
  end

  local function fail_payouts()
    pay = function() return nil end
  end

  before_each(function()
    now, writes, sent, payouts = MONDAY, {}, {}, {}
    pay = function() return 2, 500 end
    mock.module("config.const", { realm_utc_offset = 8 * HOUR, reset_hour = 5 })
    mock.module("core.calendar", mock.fresh("core.calendar"))
    mock.module("core.clock", { now = function() return now end })
    mock.module("core.event", { on = function(name, listener) listeners[name] = listener end })
    mock.module("core.db", {
      get = function(collection, key)
        if collection == "season" and key == "arena" then
          return copy(stored)
        end
      end,
      set = function(collection, key, value)
        writes[#writes + 1] = { collection, key, copy(value) }
        stored = copy(value)
      end,
    })
    mock.module("core.rpc", { send = function(...) sent[#sent + 1] = copy({ ... }) end })
    mock.module("service.push", mock.fresh("service.push"))
    mock.module("ranking.payout", {
      pay_season = function(...)
        payouts[#payouts + 1] = copy({ ... })
        return pay()
      end,
    })
  end)

  describe("running, not yet warned", function()
    before_each(function()
      boot(record("running", END))
    end)

    it("does nothing before the last hour", function()
      for _, time in ipairs({ MONDAY, END - DAY, END - HOUR - 1 }) do
        tick(time)
        expect({})
      end
    end)

    for _, case in ipairs({
      { "exactly an hour before the end", -HOUR, HOUR },
      { "just inside the last hour", -HOUR + 1, HOUR - 1 },
      { "a second before the end", -1, 1 },
      { "at the end", 0, 0 },
      { "a second after the end", 1, 0 },
      { "days after the end", 3 * DAY, 0 },
    }) do
      it("only warns " .. case[1], function()
        tick(END + case[2])
        expect({ saved = record("running", END, { warned = true }), sent = { ending(7, case[3]) } })
      end)
    end

    it("warns once and keeps taking scores", function()
      tick(END - HOUR)
      tick(END - HOUR + MINUTE)
      expect({})
      assert.equal(1, submit("cat", 1000))
    end)

    it("freezes on the tick after a late warning", function()
      tick(END + MINUTE)
      tick(END + 2 * MINUTE)
      expect({ saved = record("frozen", PAYDAY, { warned = true }) })
    end)
  end)

  describe("running, warned", function()
    before_each(function()
      boot(record("running", END, { warned = true }))
    end)

    it("stays open until the end", function()
      tick(END - 1)
      expect({})
      assert.equal(1, submit("cat", 1000))
    end)

    for _, late in ipairs({ 0, 1, 10 * MINUTE, 2 * DAY }) do
      it("freezes until half an hour after the scheduled end when " .. late .. "s late", function()
        tick(END + late)
        expect({ saved = record("frozen", PAYDAY, { warned = true }) })
      end)
    end

    it("takes no scores once frozen, nor after the payout", function()
      tick(END)
      assert.is_nil(submit("cat", 1000))
      assert.equal(2, submit("bob", 1000))
      tick(PAYDAY)
      assert.same({ { 7, entries() } }, payouts)
      assert.is_nil(submit("cat", 1000))
    end)
  end)

  describe("frozen", function()
    it("neither warns nor pays during the appeals", function()
      boot(record("frozen", PAYDAY))
      tick(PAYDAY - 1)
      expect({})
    end)

    it("pays and rests when the appeals close", function()
      boot(record("frozen", PAYDAY))
      tick(PAYDAY)
      expect({ saved = record("resting", MONDAY + 14 * DAY), paid = { { 7, entries() } } })
    end)

    it("counts a payout that sent no mail as a success", function()
      pay = function() return 0, 0 end
      boot(record("frozen", PAYDAY, { entries = {} }))
      tick(PAYDAY)
      expect({ saved = record("resting", MONDAY + 14 * DAY, { entries = {} }), paid = { { 7, {} } } })
    end)

    for weekday = 1, 7 do
      it("rests until the next Monday when paid on weekday " .. weekday, function()
        for _, offset in ipairs({ 0, 12 * HOUR, DAY - 1 }) do
          boot(record("frozen", PAYDAY))
          tick(MONDAY + (13 + weekday) * DAY + offset)
          expect({ saved = record("resting", MONDAY + 21 * DAY), paid = { { 7, entries() } } })
        end
      end)
    end

    it("retries after one, two and three minutes, then gets stuck and alerts ops", function()
      fail_payouts()
      boot(record("frozen", PAYDAY))
      local time = PAYDAY + 17
      for failures, delay in ipairs({ 60, 120, 180 }) do
        tick(time)
        time = time + delay
        expect({ saved = record("frozen", time, { failures = failures }), paid = { { 7, entries() } } })
        assert.is_nil(submit("cat", 1000))
        tick(time - 1)
        expect({})
      end
      tick(time + 5)
      expect({ saved = record("stuck", time, { failures = 4 }), sent = { ALERT }, paid = { { 7, entries() } } })
      assert.is_nil(submit("cat", 1000))
      tick(time + DAY)
      expect({})
    end)

    it("gets stuck again if an operator's retry fails", function()
      fail_payouts()
      boot(record("frozen", PAYDAY, { failures = 4 }))
      tick(PAYDAY)
      expect({ saved = record("stuck", PAYDAY, { failures = 5 }), sent = { ALERT }, paid = { { 7, entries() } } })
    end)

    it("forgets the failures once a retry succeeds", function()
      boot(record("frozen", PAYDAY, { failures = 3 }))
      tick(PAYDAY)
      expect({ saved = record("resting", MONDAY + 14 * DAY), paid = { { 7, entries() } } })
    end)
  end)

  describe("stuck", function()
    it("waits for an operator, whatever the time", function()
      boot(record("stuck", PAYDAY, { failures = 4 }))
      for _, time in ipairs({ PAYDAY - 1, PAYDAY, PAYDAY + 30 * DAY }) do
        tick(time)
        expect({})
      end
    end)
  end)

  describe("resting", function()
    local START = MONDAY + 14 * DAY

    local function expect_start(id, ends_at)
      expect({ saved = { id = id, state = "running", due_at = ends_at, entries = {} }, sent = { started(id, ends_at) } })
    end

    it("does nothing until the rest is over", function()
      boot(record("resting", START))
      tick(START - 1)
      expect({})
      assert.is_nil(submit("cat", 1000))
    end)

    for _, case in ipairs({ { 0, 13 }, { DAY - 1, 13 }, { DAY, 14 }, { 3 * DAY + HOUR, 16 } }) do
      it("starts a clean season of thirteen game days when " .. case[1] .. "s late", function()
        boot(record("resting", START, { warned = true }))
        tick(START + case[1])
        expect_start(8, START + case[2] * DAY)
      end)
    end

    it("starts season 1 on a new realm", function()
      boot(nil)
      tick(MONDAY + HOUR)
      expect_start(1, END)
    end)

    it("opens an empty cumulative board with a minimum score, and saves its scores", function()
      boot(record("resting", START))
      tick(START)
      assert.is_nil(submit("cat", 99))
      assert.equal(1, submit("cat", 100))
      assert.equal(1, submit("cat", 30))
      assert.same({ { id = "cat", score = 130, at = START } }, stored.entries)
    end)

    it("opens a board of 200 places", function()
      boot(record("resting", START))
      tick(START)
      for rank = 1, 200 do
        assert.equal(rank, submit(rank, 1000 - rank))
      end
      assert.is_nil(submit(201, 100))
    end)

    it("runs the new season through to the one after", function()
      boot(record("resting", START, { warned = true }))
      tick(START)
      submit("cat", 250)
      local ends_at = START + 13 * DAY
      tick(ends_at - HOUR)
      assert.same({ ending(8, HOUR) }, sent)
      tick(ends_at)
      assert.is_nil(submit("dan", 500))
      tick(ends_at + 30 * MINUTE)
      assert.same({ { 8, { { id = "cat", score = 250, at = START } } } }, payouts)
      tick(START + 14 * DAY)
      expect_start(9, START + 27 * DAY)
    end)
  end)
end)
