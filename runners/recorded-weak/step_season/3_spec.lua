local NOW = 1728000000 -- Friday 08:00 in the realm; game day 20000 began three hours ago
local calls

-- Replaces a collaborator's function, and notes its arguments under calls[name].
local function record(module, name, answer)
  mock.field(require(module), name, function(...)
    calls[name] = calls[name] or {}
    table.insert(calls[name], { ... })
    if answer then
      return answer(...)
    end
  end)
end

describe("the season's minute tick", function()
  local DAY = 86400
  local RESET = NOW - 3 * 3600
  local function entries() return { { id = 1, score = 500 } } end

  local function tick(season, paid)
    calls = {}
    local listeners = {}
    mock.clock(NOW)
    mock.field(require("core.db"), "get", function() return season end)
    mock.field(require("core.event"), "on", function(name, fn) listeners[name] = fn end)
    record("core.db", "set")
    record("core.rpc", "send")
    record("service.push", "to_room")
    record("ranking.payout", "pay_season", function() return paid end)
    season.entries = entries()
    local module = mock.fresh("ranking.season")
    listeners.minute()
    return module
  end
  local function saved(season) return { { "season", "arena", season } } end

  it("warns an hour before the end", function()
    tick({ id = 6, state = "running", due_at = NOW + 3600 })
    assert.same({ to_room = { { "world", "season_ending", { id = 6, left = 3600 } } },
      set = saved({ id = 6, state = "running", warned = true, due_at = NOW + 3600, entries = entries() }) }, calls)
  end)

  it("freezes the board until half an hour after the scheduled end", function()
    local module = tick({ id = 6, state = "running", warned = true, due_at = NOW - 100 })
    assert.is_nil(module.submit({ id = 2 }, 900))
    assert.same({
      set = saved({ id = 6, state = "frozen", warned = true, due_at = NOW + 1700, entries = entries() }) }, calls)
  end)

  it("pays out when due and rests until Monday", function()
    tick({ id = 6, state = "frozen", failures = 2, due_at = NOW }, 1)
    assert.same({ pay_season = { { 6, entries() } },
      set = saved({ id = 6, state = "resting", due_at = RESET + 3 * DAY, entries = entries() }) }, calls)
  end)

  it("backs off after the third failed payout", function()
    tick({ id = 6, state = "frozen", failures = 2, due_at = NOW - 7 }, nil)
    assert.same({ pay_season = { { 6, entries() } },
      set = saved({ id = 6, state = "frozen", failures = 3, due_at = NOW + 180, entries = entries() }) }, calls)
  end)
end)
