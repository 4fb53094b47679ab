local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

-- Replaces a collaborator's function; returns the list of argument lists it is called with.
local function record(module, name, answer)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = copy({ ... })
    if answer then return answer(...) end
  end)
  return calls
end

-- Loads a module anew; also returns the routes and listeners that it registers.
local function boot(name)
  local hooks = {}
  mock.field(require("core.router"), "register", function(prefix, handlers)
    for key, handler in pairs(handlers) do hooks[prefix .. "." .. key] = handler end
  end)
  mock.field(require("core.event"), "on", function(key, listener) hooks[key] = listener end)
  return mock.fresh(name), hooks
end

describe("season step", function()
  local H, D = 3600, 86400
  local T = 1727989200 -- the daily reset of a Friday
  local NOW = T + 2 * H
  local M, tick, clock, stored, result, sets, pushes, alerts, payouts
  before_each(function()
    clock = mock.clock(NOW)
    result = 0
    record("core.db", "get", function() return copy(stored) end)
    sets, pushes = record("core.db", "set"), record("service.push", "to_room")
    alerts = record("core.rpc", "send")
    payouts = record("ranking.payout", "pay_season", function() return result end)
  end)
  local function season(state, due_at, extra)
    local value = { id = 4, state = state, due_at = due_at, entries = { { id = 1, score = 500, at = 5 } } }
    for k, v in pairs(extra or {}) do value[k] = v end
    return value
  end
  local function step(value)
    stored = value
    local module, hooks = boot("ranking.season")
    M, tick = module, hooks.minute
    tick()
  end
  local function saved(value) assert.same({ { "season", "arena", value } }, sets) end

  it("waits when nothing is due", function()
    step(season("running", NOW + H + 1))
    step(season("running", NOW + 1, { warned = true }))
    step(season("frozen", NOW + 1))
    step(season("resting", NOW + 1))
    step(season("stuck", NOW - D))
    assert.same({ {}, {}, {}, {} }, { sets, pushes, alerts, payouts })
  end)
  for due, left in pairs({ [H] = H, [10] = 10, [0] = 0, [-50] = 0 }) do
    it("only warns when the end is " .. due .. "s away", function()
      step(season("running", NOW + due))
      saved(season("running", NOW + due, { warned = true }))
      assert.same({ { "world", "season_ending", { id = 4, left = left } } }, pushes)
      assert.equal(2, M.submit({ id = 2 }, 200))
    end)
  end
  for _, late in ipairs({ 0, 700 }) do
    it("freezes " .. late .. "s after the end", function()
      step(season("running", NOW - late, { warned = true }))
      saved(season("frozen", NOW - late + 1800, { warned = true }))
      assert.is_nil(M.submit({ id = 2 }, 200))
      assert.same({ {}, {} }, { pushes, payouts })
    end)
  end
  for day, monday in pairs({ [0] = 3, [2] = 3, [3] = 10, [4] = 10 }) do
    it("pays and rests until Monday, " .. day .. " days after a Friday", function()
      clock.set(NOW + day * D)
      step(season("frozen", NOW, { failures = 2 }))
      saved(season("resting", T + monday * D))
      assert.same({ { 4, { { id = 1, score = 500, at = 5 } } } }, payouts)
      assert.same({ {}, {} }, { pushes, alerts })
    end)
  end
  for failures = 1, 3 do
    it("backs off after failure " .. failures, function()
      result = nil
      step(season("frozen", NOW - 7, { failures = failures > 1 and failures - 1 or nil }))
      saved(season("frozen", NOW + 60 * failures, { failures = failures }))
      assert.same({}, alerts)
    end)
  end
  it("gets stuck on the fourth failure", function()
    result = nil
    step(season("frozen", NOW - 7, { failures = 3 }))
    tick()
    saved(season("stuck", NOW - 7, { failures = 4 }))
    assert.same({ { "ops", "alert", "season_payout", 4 } }, alerts)
  end)
  it("starts the next season on a new board", function()
    step(season("resting", NOW - 3 * D, { warned = true }))
    saved({ id = 5, state = "running", due_at = T + 13 * D, entries = {} })
    assert.same({ { "world", "season_started", { id = 5, ends_at = T + 13 * D } } }, pushes)
    assert.is_nil(M.submit({ id = 2 }, 99))
    assert.equal(1, M.submit({ id = 2 }, 100))
    assert.equal(1, M.submit({ id = 2 }, 20))
    assert.same({ { id = 2, score = 120, at = NOW } }, sets[#sets][3].entries)
  end)
  it("starts the first season", function()
    step(nil)
    saved({ id = 1, state = "running", due_at = T + 13 * D, entries = {} })
  end)
end)
