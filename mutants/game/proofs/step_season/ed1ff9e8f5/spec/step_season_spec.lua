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

-- Replaces a function for one test; returns the list of its calls, with arguments as they were then.
local function record(module, name, behaviour)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = copy({ ... })
    if behaviour then
      return behaviour(...)
    end
  end)
  return calls
end

describe("arena season step", function()
  local H, D = 3600, 86400
  local MONDAY = 20003 * D - 3 * H -- the daily reset on a Monday
  local NOW = MONDAY + 2 * D + 4 * H
  local ENTRIES = { { id = 1, score = 500, at = 5 } }
  local arena, tick, time, paid, saves, pushes, alerts, payouts
  local function given(saved)
    local listeners = {}
    record("core.event", "on", function(name, fn) listeners[name] = fn end)
    record("core.db", "get", function() return copy(saved) end)
    arena = mock.fresh("ranking.season")
    tick = listeners.minute
  end
  local function season(state, due_at, fields)
    local result = fields or {}
    result.id, result.state, result.due_at, result.entries = 6, state, due_at, copy(ENTRIES)
    return result
  end
  local function saved(expected)
    local count = #saves
    tick()
    assert.equal(count + 1, #saves)
    assert.same({ "season", "arena", expected }, saves[#saves])
  end
  local function idle()
    local before = copy({ saves, pushes, alerts, payouts })
    tick()
    assert.same(before, { saves, pushes, alerts, payouts })
  end
  before_each(function()
    time, paid = mock.clock(NOW), 0
    saves, pushes, alerts = record("core.db", "set"), record("service.push", "to_room"), record("core.rpc", "send")
    payouts = record("ranking.payout", "pay_season", function() return paid end)
  end)

  it("warns once, an hour before the end", function()
    given(season("running", NOW + H + 1))
    idle()
    time.advance(1)
    saved(season("running", NOW + H + 1, { warned = true }))
    assert.same({ { "world", "season_ending", { id = 6, left = H } } }, pushes)
    idle()
    assert.equal(1, arena.submit({ id = 2 }, 900))
  end)
  it("warns first even when late, one step a tick", function()
    given(season("running", NOW - 50))
    saved(season("running", NOW - 50, { warned = true }))
    assert.same({ { "world", "season_ending", { id = 6, left = 0 } } }, pushes)
    saved(season("frozen", NOW + 1750, { warned = true }))
  end)
  it("freezes the board at the end", function()
    given(season("running", NOW + 1, { warned = true }))
    idle()
    time.advance(1)
    saved(season("frozen", NOW + 1801, { warned = true }))
    assert.is_nil(arena.submit({ id = 2 }, 900))
    assert.same({ {}, {}, {} }, { pushes, alerts, payouts })
  end)
  for _, state in ipairs({ "frozen", "resting" }) do
    it("waits while " .. state, function()
      given(season(state, NOW + 1))
      idle()
    end)
  end
  it("stays stuck", function()
    given(season("stuck", NOW - D))
    idle()
  end)
  for name, now in pairs({ Monday = MONDAY, Wednesday = NOW, Sunday = MONDAY + 7 * D - 1 }) do
    it("pays on " .. name .. " and rests until next Monday", function()
      time.set(now)
      given(season("frozen", MONDAY - 10, { failures = 2 }))
      saved(season("resting", MONDAY + 7 * D))
      assert.same({ { 6, ENTRIES } }, payouts)
      assert.same({ {}, {} }, { pushes, alerts })
      assert.is_nil(arena.submit({ id = 2 }, 900))
    end)
  end
  it("retries three times, then alerts", function()
    paid = nil
    given(season("frozen", NOW - 7))
    local now = NOW
    for failures = 1, 3 do
      now = now + 60 * failures
      saved(season("frozen", now, { failures = failures }))
      assert.same({}, alerts)
      time.set(now)
    end
    saved(season("stuck", now, { failures = 4 }))
    assert.same({ { "ops", "alert", "season_payout", 6 } }, alerts)
    idle()
  end)
  it("starts the next season on a fresh board", function()
    given(season("resting", MONDAY, { warned = true }))
    local ends = MONDAY + 15 * D
    saved({ id = 7, state = "running", due_at = ends, entries = {} })
    assert.same({ { "world", "season_started", { id = 7, ends_at = ends } } }, pushes)
    assert.same({}, payouts)
    assert.is_nil(arena.submit({ id = 2 }, 99))
    assert.equal(1, arena.submit({ id = 2 }, 100))
    assert.equal(1, arena.submit({ id = 2 }, 30))
    assert.same({ { id = 2, score = 130, at = NOW } }, saves[#saves][3].entries)
  end)
  it("starts season one on a new realm", function()
    given(nil)
    saved({ id = 1, state = "running", due_at = MONDAY + 15 * D, entries = {} })
  end)
end)
