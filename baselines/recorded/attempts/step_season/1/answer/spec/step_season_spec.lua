-- Replaces a collaborator for the current test and returns the list of its calls.
local function record(module, name, answer)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = { ... }
    if answer then
      return answer(...)
    end
  end)
  return calls
end

local HOUR, DAY = 3600, 86400
local FRIDAY = 20000 * DAY - 3 * HOUR -- the start of that game day
local NOW = FRIDAY + 2 * HOUR

describe("the season's minute tick", function()
  local saves, pushed, paid, alerts

  local function entries()
    return { { id = 1, score = 500, at = 3 } }
  end

  local function load_season(season)
    local listeners = {}
    season.entries = entries()
    record("core.event", "on", function(name, listener) listeners[name] = listener end)
    record("core.db", "get", function() return season end)
    return mock.fresh("ranking.season"), listeners.minute
  end

  before_each(function()
    mock.clock(NOW)
    saves, pushed = record("core.db", "set"), record("service.push", "to_room")
    alerts = record("core.rpc", "send")
    paid = record("ranking.payout", "pay_season", function() return 1 end)
  end)

  it("warns an hour before the end", function()
    local _, tick = load_season({ id = 4, state = "running", due_at = NOW + HOUR })
    tick()
    assert.same({ { "world", "season_ending", { id = 4, left = HOUR } } }, pushed)
    assert.same({ { "season", "arena",
      { id = 4, state = "running", warned = true, due_at = NOW + HOUR, entries = entries() } } }, saves)
  end)

  it("freezes the board for half an hour from the scheduled end", function()
    local arena, tick = load_season({ id = 4, state = "running", warned = true, due_at = NOW - 70 })
    tick()
    assert.is_nil(arena.submit({ id = 2 }, 900))
    assert.same({ { "season", "arena",
      { id = 4, state = "frozen", warned = true, due_at = NOW + 1730, entries = entries() } } }, saves)
    assert.same({ {}, {} }, { pushed, paid })
  end)

  it("pays out when due and rests until Monday", function()
    local _, tick = load_season({ id = 4, state = "frozen", failures = 2, due_at = NOW })
    tick()
    assert.same({ { 4, entries() } }, paid)
    assert.same({ { "season", "arena",
      { id = 4, state = "resting", due_at = FRIDAY + 3 * DAY, entries = entries() } } }, saves)
    assert.same({}, alerts)
  end)

  it("starts the next season on an empty, open board", function()
    local arena, tick = load_season({ id = 4, state = "resting", warned = true, due_at = NOW - 2 * DAY })
    tick()
    local ends = FRIDAY + 13 * DAY
    assert.same({ { "world", "season_started", { id = 5, ends_at = ends } } }, pushed)
    assert.same({ { "season", "arena", { id = 5, state = "running", due_at = ends, entries = {} } } }, saves)
    assert.equal(1, arena.submit({ id = 2 }, 100))
    assert.same({ { id = 2, score = 100, at = NOW } }, saves[2][3].entries)
  end)
end)
