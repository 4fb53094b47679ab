describe("season tick", function()
  local calls

  -- A fake that records its arguments under calls[name] and returns the given result.
  local function record(name, result)
    calls[name] = {}
    return function(...)
      table.insert(calls[name], { ... })
      return result
    end
  end

  before_each(function()
    calls = {}
  end)

  local FRIDAY, DAY = 1727989200, 86400 -- the start of a game day
  local NOW = FRIDAY + 7200
  local function load(season, paid)
    local listeners = {}
    mock.clock(NOW)
    mock.module("core.db", { get = function() return season end, set = record("set") })
    mock.module("core.event", { on = function(name, fn) listeners[name] = fn end })
    mock.module("core.rpc", { send = record("rpc") })
    mock.module("ranking.payout", { pay_season = record("pay", paid) })
    mock.module("service.push", { to_room = record("push") })
    local module = mock.fresh("ranking.season")
    return listeners.minute, module
  end
  local function assert_saved(season)
    assert.same({ { "season", "arena", season } }, calls.set)
  end

  it("warns an hour before the end", function()
    load({ id = 4, state = "running", due_at = NOW + 3600 })()
    assert_saved({ id = 4, state = "running", due_at = NOW + 3600, warned = true, entries = {} })
    assert.same({ { "world", "season_ending", { id = 4, left = 3600 } } }, calls.push)
  end)

  it("freezes the board until half an hour after the scheduled end", function()
    local tick, season = load({ id = 4, state = "running", due_at = NOW - 100, warned = true })
    tick()
    assert_saved({ id = 4, state = "frozen", due_at = NOW + 1700, warned = true, entries = {} })
    assert.is_nil(season.submit({ id = 7 }, 500))
  end)

  it("pays out and rests until Monday", function()
    local entries = { { id = 7, score = 500 } }
    load({ id = 4, state = "frozen", due_at = NOW, failures = 2, entries = entries }, 1)()
    assert.same({ { 4, entries } }, calls.pay)
    assert_saved({ id = 4, state = "resting", due_at = FRIDAY + 3 * DAY, entries = entries })
  end)

  it("starts the next season on a fresh board", function()
    load({ id = 4, state = "resting", due_at = NOW, warned = true, entries = { { id = 7, score = 500 } } })()
    assert_saved({ id = 5, state = "running", due_at = FRIDAY + 13 * DAY, entries = {} })
    assert.same({ { "world", "season_started", { id = 5, ends_at = FRIDAY + 13 * DAY } } }, calls.push)
  end)
end)
