local T0 = 1727989200 -- game day 20000, a Friday, begins: 05:00 in the realm
local HOUR = 3600
local DAY = 86400

local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

-- Replaces a collaborator, and returns the list of the arguments of its calls.
local function record(module, name, answer)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = { ... }
    if answer then return answer(...) end
  end)
  return calls
end

-- Loads a module anew, and returns the listener that it registers for an event.
local function listener(module, name)
  local listeners = {}
  mock.field(require("core.event"), "on", function(key, fn) listeners[key] = fn end)
  local loaded = mock.fresh(module)
  return listeners[name], loaded
end

describe("the season's minute tick", function()
  local saves, pushes, payouts, alerts, paid

  local function entries() return { { id = 1, score = 500, at = 5 } } end

  -- Loads the module with a saved season, and ticks once.
  local function tick(season, now)
    mock.clock(now)
    record("core.db", "get", function() return season end)
    local step, module = listener("ranking.season", "minute")
    step()
    return module
  end

  before_each(function()
    saves, paid = {}, nil
    record("core.db", "set", function(...) saves[#saves + 1] = copy({ ... }) end)
    pushes = record("service.push", "to_room")
    alerts = record("core.rpc", "send")
    payouts = record("ranking.payout", "pay_season", function() return paid end)
  end)

  it("warns exactly an hour before the end", function()
    tick({ id = 5, state = "running", due_at = T0 + HOUR }, T0)
    assert.same({ { "season", "arena",
      { id = 5, state = "running", due_at = T0 + HOUR, warned = true, entries = {} } } }, saves)
    assert.same({ { "world", "season_ending", { id = 5, left = HOUR } } }, pushes)
  end)

  it("rests until Monday after the payout", function()
    paid = 1
    tick({ id = 5, state = "frozen", due_at = T0, failures = 2, entries = entries() }, T0)
    assert.same({ { 5, entries() } }, payouts)
    assert.same({ { "season", "arena",
      { id = 5, state = "resting", due_at = T0 + 3 * DAY, entries = entries() } } }, saves)
    assert.same({ {}, {} }, { pushes, alerts })
  end)

  it("retries three minutes after the third failed payout", function()
    tick({ id = 5, state = "frozen", due_at = T0 - 50, failures = 2, entries = entries() }, T0)
    assert.same({ { "season", "arena",
      { id = 5, state = "frozen", due_at = T0 + 180, failures = 3, entries = entries() } } }, saves)
    assert.same({ {}, {} }, { pushes, alerts })
  end)

  it("starts the next season with an empty, open board", function()
    local module = tick({ id = 5, state = "resting", due_at = T0 - DAY, warned = true, entries = entries() }, T0 + 70)
    assert.same({ { "season", "arena", { id = 6, state = "running", due_at = T0 + 13 * DAY, entries = {} } } }, saves)
    assert.same({ { "world", "season_started", { id = 6, ends_at = T0 + 13 * DAY } } }, pushes)
    assert.equal(1, module.submit({ id = 2 }, 150))
    assert.same({ { id = 2, score = 150, at = T0 + 70 } }, saves[2][3].entries)
  end)
end)
