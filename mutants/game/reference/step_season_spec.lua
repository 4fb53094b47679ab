local saved = {}

-- With no module given, the next `require` loads the real one afresh.
local function mock(name, module)
  saved[name] = saved[name] or { package.loaded[name] }
  package.loaded[name] = module
end

local function restore()
  for name, entry in pairs(saved) do
    package.loaded[name] = entry[1]
  end
  saved = {}
end

local calls

local function recorder(name)
  calls[name] = {}
  return function(...)
    table.insert(calls[name], { ... })
  end
end

local function with(base, fields)
  for name, value in pairs(fields or {}) do
    base[name] = value
  end
  return base
end

describe("the season tick", function()
  local DAY = 86400
  local MONDAY = 20003 * DAY - 3 * 3600 -- 05:00 in the realm
  local DUE = MONDAY - 4 * DAY
  local now, stored, written, paid, listeners, season

  local function boot(fields)
    stored = with({ id = 4, due_at = DUE, entries = { { id = 1, score = 500 } } }, fields)
    mock("ranking.season")
    season = require("ranking.season")
  end

  -- What this tick saved, without the entries; nil if it saved nothing.
  local function tick(time)
    now, written = time, nil
    listeners.minute()
    return written
  end

  before_each(function()
    calls, listeners, paid = {}, {}, 0
    local record = recorder("pay")
    mock("core.clock", { now = function() return now end })
    mock("core.db", {
      get = function() return stored end,
      set = function(collection, key, value)
        assert.same({ "season", "arena" }, { collection, key })
        stored, written = value, with({}, value)
        written.entries = nil
      end,
    })
    mock("core.event", { on = function(name, listener) listeners[name] = listener end })
    mock("core.rpc", { send = recorder("rpc") })
    mock("ranking.payout", {
      pay_season = function(...)
        record(...)
        return paid
      end,
    })
    mock("service.push", { to_room = recorder("push") })
  end)
  after_each(restore)

  it("warns once, an hour before the end", function()
    boot({ state = "running" })
    assert.is_nil(tick(DUE - 3601))
    assert.same({ id = 4, state = "running", due_at = DUE, warned = true }, tick(DUE - 3600))
    assert.is_nil(tick(DUE - 1))
    assert.same({ { "world", "season_ending", { id = 4, left = 3600 } } }, calls.push)
    assert.equal("frozen", tick(DUE).state)
  end)

  it("warns and then freezes the board when it runs late", function()
    boot({ state = "running" })
    assert.equal("running", tick(DUE + 100).state)
    assert.equal(0, calls.push[1][3].left)
    assert.same({ id = 4, state = "frozen", due_at = DUE + 1800, warned = true }, tick(DUE + 160))
    assert.is_nil(season.submit({ id = 2 }, 900))
  end)

  it("pays out and rests until Monday", function()
    boot({ state = "frozen", failures = 2 })
    assert.is_nil(tick(DUE - 1))
    assert.same({ id = 4, state = "resting", due_at = MONDAY }, tick(DUE))
    assert.same({ { 4, { { id = 1, score = 500 } } } }, calls.pay)
  end)

  it("backs off three times and then calls an operator", function()
    paid = nil
    boot({ state = "frozen" })
    for failures = 1, 3 do
      local time = DUE + 1000 * failures
      assert.same({ id = 4, state = "frozen", due_at = time + 60 * failures, failures = failures }, tick(time))
    end
    assert.equal("stuck", tick(DUE + 4000).state)
    assert.is_nil(tick(DUE + DAY))
    assert.same({ { "ops", "alert", "season_payout", 4 } }, calls.rpc)
  end)

  it("starts the next season on an empty board", function()
    boot({ state = "resting", due_at = MONDAY, warned = true })
    assert.same({ id = 5, state = "running", due_at = MONDAY + 13 * DAY }, tick(MONDAY + 30))
    assert.same({ { "world", "season_started", { id = 5, ends_at = MONDAY + 13 * DAY } } }, calls.push)
    assert.equal(1, season.submit({ id = 2 }, 100))
    assert.same({ { id = 2, score = 100, at = now } }, stored.entries)
  end)

  it("rests until the Monday after a late payout", function()
    boot({ state = "frozen" })
    assert.equal(MONDAY + 7 * DAY, tick(MONDAY + 60).due_at)
  end)

  it("keeps the board frozen while it rests", function()
    boot({ state = "frozen" })
    tick(DUE)
    assert.is_nil(season.submit({ id = 2 }, 900))
  end)
end)
