local RESET = 1727989200 -- game day 20000, a Friday, begins: 05:00 at UTC+8
local NOW = RESET + 7 * 3600

-- Replaces a collaborator's function, and returns the list of its calls' arguments.
local function capture(module, name, answer)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = { ... }
    if answer then
      return answer(...)
    end
  end)
  return calls
end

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

describe("the season's minute tick", function()
  local saves, pushes, sent, payouts, paid
  local DAY = 86400
  local ENTRIES = { { id = 1, score = 500, at = 3 } }

  -- Loads the module over a saved season. Returns the tick and the module.
  local function restore(season)
    season.id, season.entries = 6, copy(ENTRIES)
    capture("core.db", "get", function()
      return season
    end)
    local listeners = {}
    capture("core.event", "on", function(name, listener)
      listeners[name] = listener
    end)
    local module = mock.fresh("ranking.season")
    return listeners.minute, module
  end

  local function saved(season)
    season.id, season.entries = 6, ENTRIES
    return { { "season", "arena", season } }
  end

  before_each(function()
    mock.clock(NOW)
    paid = nil
    saves = capture("core.db", "set")
    pushes = capture("service.push", "to_room")
    sent = capture("core.rpc", "send")
    payouts = capture("ranking.payout", "pay_season", function()
      return paid
    end)
  end)

  it("warns exactly an hour before the end", function()
    local tick = restore({ state = "running", due_at = NOW + 3600 })
    tick()
    assert.same(saved({ state = "running", due_at = NOW + 3600, warned = true }), saves)
    assert.same({ { "world", "season_ending", { id = 6, left = 3600 } } }, pushes)
  end)

  it("freezes the board until half an hour after the scheduled end", function()
    local tick, module = restore({ state = "running", warned = true, due_at = NOW - 100 })
    tick()
    assert.is_nil(module.submit({ id = 2 }, 900))
    assert.same(saved({ state = "frozen", warned = true, due_at = NOW + 1700 }), saves)
    assert.same({}, pushes)
  end)

  it("pays out when due, and rests until Monday", function()
    paid = 0
    local tick = restore({ state = "frozen", failures = 2, due_at = NOW })
    tick()
    assert.same({ { 6, ENTRIES } }, payouts)
    assert.same(saved({ state = "resting", due_at = RESET + 3 * DAY }), saves)
  end)

  it("retries in three minutes after the third failed payout", function()
    local tick = restore({ state = "frozen", failures = 2, due_at = NOW - 7 })
    tick()
    assert.same(saved({ state = "frozen", failures = 3, due_at = NOW + 180 }), saves)
    assert.same({}, sent)
  end)
end)
