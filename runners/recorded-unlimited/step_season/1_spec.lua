local HOUR, DAY = 3600, 86400
local RESET = 1727989200 -- start of game day 20000: a Friday, 05:00 in the realm (UTC+8)
local NOW = RESET + 7 * HOUR
local clock, sent, emitted, listeners, routes

local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

-- Stops the clock and records what leaves the module under test.
local function isolate()
  clock = mock.clock(NOW)
  sent, emitted, listeners, routes = {}, {}, {}, {}
  mock.field(require("core.rpc"), "send", function(...) sent[#sent + 1] = copy({ ... }) end)
  mock.field(require("core.event"), "emit", function(...) emitted[#emitted + 1] = { ... } end)
  mock.field(require("core.event"), "on", function(name, fn) listeners[name] = fn end)
  mock.field(require("core.router"), "register", function(prefix, handlers) routes[prefix] = handlers end)
end

describe("season tick", function()
  local season, saves, paid, payouts
  before_each(isolate)
  local function entries() return { { id = 1, score = 500, at = 3 } } end
  local function record(state, due_at, extra)
    local result = { id = 4, state = state, due_at = due_at, entries = entries() }
    for k, v in pairs(extra or {}) do result[k] = v end
    return result
  end
  local function given(saved)
    saves, payouts, paid = {}, {}, 0
    mock.field(require("core.db"), "get", function() return saved end)
    mock.field(require("core.db"), "set", function(...) saves[#saves + 1] = copy({ ... }) end)
    mock.module("ranking.payout", { pay_season = function(...) payouts[#payouts + 1] = copy({ ... }) return paid end })
    season = mock.fresh("ranking.season")
  end
  local function tick(want)
    saves = {}
    listeners.minute()
    assert.same({ want and { "season", "arena", want } }, saves)
  end
  local function world(message, body) return { "gate", "broadcast", "world", message, body } end
  it("waits while nothing is due", function()
    for _, saved in ipairs({ record("running", NOW + HOUR + 1), record("running", NOW + 1, { warned = true }),
      record("frozen", NOW + 1), record("resting", NOW + 1), record("stuck", NOW - DAY) }) do
      given(saved)
      tick(nil)
      assert.same({ {}, {} }, { sent, payouts })
    end
  end)
  it("warns once, an hour before the end", function()
    given(record("running", NOW + HOUR))
    tick(record("running", NOW + HOUR, { warned = true }))
    tick(nil)
    assert.same({ world("season_ending", { id = 4, left = HOUR }) }, sent)
    assert.equal(1, season.submit({ id = 2 }, 900))
  end)
  it("warns first when late, then freezes from the scheduled end", function()
    given(record("running", NOW - 500))
    tick(record("running", NOW - 500, { warned = true }))
    tick(record("frozen", NOW + 1300, { warned = true }))
    assert.same({ world("season_ending", { id = 4, left = 0 }) }, sent)
  end)
  it("freezes the board at the end", function()
    given(record("running", NOW, { warned = true }))
    tick(record("frozen", NOW + 1800, { warned = true }))
    assert.is_nil(season.submit({ id = 2 }, 900))
    assert.same({ {}, {} }, { sent, payouts })
  end)
  for offset, monday in pairs({ [0] = 3, [2] = 3, [3] = 10 }) do
    it("pays and rests until next Monday, from Friday + " .. offset, function()
      clock.set(NOW + offset * DAY)
      given(record("frozen", NOW, { failures = 2 }))
      tick(record("resting", RESET + monday * DAY))
      assert.same({ { 4, entries() } }, payouts)
      assert.same({}, sent)
      assert.is_nil(season.submit({ id = 2 }, 900))
    end)
  end
  it("backs off three times, then alerts and sticks", function()
    given(record("frozen", NOW - 25))
    paid = nil
    local now = NOW
    for failures = 1, 3 do
      tick(record("frozen", now + 60 * failures, { failures = failures }))
      now = now + 60 * failures
      clock.set(now)
    end
    assert.same({}, sent)
    tick(record("stuck", now, { failures = 4 }))
    tick(nil)
    assert.same({ { "ops", "alert", "season_payout", 4 } }, sent)
  end)
  it("starts the next season on a fresh board", function()
    given(record("resting", NOW - 3 * DAY, { warned = true }))
    tick({ id = 5, state = "running", due_at = RESET + 13 * DAY, entries = {} })
    assert.same({ world("season_started", { id = 5, ends_at = RESET + 13 * DAY }) }, sent)
    assert.is_nil(season.submit({ id = 2 }, 99))
    assert.equal(1, season.submit({ id = 2 }, 100))
    season.submit({ id = 2 }, 20)
    assert.same({ { id = 2, score = 120, at = NOW } }, saves[#saves][3].entries)
  end)
  it("starts season one on a new realm", function()
    given(nil)
    tick({ id = 1, state = "running", due_at = RESET + 13 * DAY, entries = {} })
  end)
end)
