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

  it("retries and gets stuck in a season that was warned", function()
    pay = function() return nil end
    boot(record("frozen", END, { warned = true }))
    local now = END
    for failures = 1, 3 do
      tick(now)
      now = now + 60 * failures
      assert.same(record("frozen", now, { warned = true, failures = failures }), stored)
    end
    tick(now)
    assert.same(record("stuck", now, { warned = true, failures = 4 }), stored)
    assert.same({ { "ops", "alert", "season_payout", 7 } }, sent)
  end)

  it("keeps the rest of the record when it pays", function()
    boot(record("frozen", END + 1800, { warned = true }))
    tick(END + 1800)
    assert.same(record("resting", MONDAY + 14 * DAY, { warned = true }), stored)
  end)

  it("keeps the failure count of a season reopened by an operator", function()
    boot(record("running", END, { failures = 4 }))
    tick(END - HOUR)
    assert.same(record("running", END, { warned = true, failures = 4 }), stored)
    tick(END)
    assert.same(record("frozen", END + 1800, { warned = true, failures = 4 }), stored)
  end)

  it("freezes on time even if the warning could not be sent", function()
    boot(record("running", END))
    link_down = true
    pcall(tick, END - HOUR)
    link_down = false
    tick(END)
    assert.same({}, sent)
    assert.equal("frozen", stored.state)
  end)

  it("stays stuck even if the alert could not be sent", function()
    pay = function() return nil end
    boot(record("frozen", END, { warned = true, failures = 3 }))
    link_down = true
    pcall(tick, END)
    link_down = false
    tick(END + 60)
    assert.same({}, payouts)
  end)
end)
