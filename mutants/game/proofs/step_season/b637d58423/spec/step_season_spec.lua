local HOUR, DAY = 3600, 86400
local MONDAY = 1704661200
local END = MONDAY + 13 * DAY

local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

local function record(state, due_at, extra)
  local result = { id = 7, state = state, due_at = due_at, entries = { { id = "ann", score = 900, at = 10 } } }
  for k, v in pairs(extra or {}) do result[k] = v end
  return result
end

describe("step_season", function()
  local time, clock, listeners, stored, sent, payouts, pay, link_down

  local function boot(saved)
    stored = copy(saved)
    mock.fresh("ranking.season")
  end

  local function tick(now)
    sent, payouts = {}, {}
    time.set(now)
    listeners.minute()
  end

  before_each(function()
    time = mock.clock(MONDAY)
    listeners, link_down = {}, false
    pay = function() return 1, 100 end
    clock = mock.fresh("core.clock")
    mock.module("core.clock", clock)
    mock.module("core.event", { on = function(name, listener) listeners[name] = listener end })
    mock.module("core.db", {
      get = function() return copy(stored) end,
      set = function(_, _, value) stored = copy(value) end,
    })
    mock.module("core.rpc", {
      send = function(...)
        if link_down then error("rpc: not connected") end
        sent[#sent + 1] = copy({ ... })
      end,
    })
    mock.module("service.push", mock.fresh("service.push"))
    mock.module("ranking.payout", {
      pay_season = function(...)
        payouts[#payouts + 1] = copy({ ... })
        return pay()
      end,
    })
  end)

  it("gives a new season its own retries", function()
    boot(record("resting", MONDAY, { warned = true, failures = 4 }))
    tick(MONDAY)
    tick(END - HOUR)
    tick(END)
    pay = function() return nil end
    tick(END + 1800)
    assert.equal("frozen", stored.state)
    assert.equal(1, stored.failures)
  end)
end)
