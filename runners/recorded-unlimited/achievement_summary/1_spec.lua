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

local function sheet(name, rows)
  mock.module("config." .. name, rows)
  mock.module("core.config", mock.fresh("core.config"))
end

describe("summary.summarize", function()
  before_each(isolate)
  local function run(stats, claimed, group)
    local player = { stats = stats, achievements = claimed or {} }
    local before = copy(player)
    local result = mock.fresh("achievement.summary").summarize(player, group)
    assert.same(before, player)
    return result
  end
  it("summarizes a new player, the first row winning the tie", function()
    assert.same({ points = 0, possible = 115, completed = 0, claimable = {}, percent = 0,
      closest = { id = "hunter", percent = 0 } }, run({}))
  end)
  it("is empty for an unknown group", function()
    assert.same({ points = 0, possible = 0, completed = 0, claimable = {}, percent = 0 }, run({ kills = 50 }, {}, "x"))
  end)
  it("filters by group", function()
    assert.same({ points = 5, possible = 65, completed = 0, claimable = {}, percent = 7,
      closest = { id = "hunter", percent = 50 } },
      run({ kills = 55, hours_played = 499, secrets_found = 12 }, { hunter = 1, veteran = 1 }, "combat"))
  end)
  it("scores claimed tiers only and lists the rest in order", function()
    assert.same({ points = 15, possible = 115, completed = 2, percent = 13,
      claimable = { { id = "hunter", tiers = 2 }, { id = "duelist", tiers = 2 } },
      closest = { id = "veteran", percent = 15 } },
      run({ kills = 1000, duels_won = 70, hours_played = 100 }, { hunter = 1, veteran = 1 }))
  end)
  it("shows a hidden achievement from its first goal", function()
    assert.equal(0, run({ secrets_found = 2 }, {}, "world").possible)
    assert.same({ points = 0, possible = 50, completed = 0, percent = 0, claimable = { { id = "wanderer", tiers = 1 } },
      closest = { id = "wanderer", percent = 0 } }, run({ secrets_found = 3 }, {}, "world"))
  end)
  it("shows a retired achievement from its first goal", function()
    assert.equal(50, run({ beta_days = 6 }, {}, "account").possible)
    assert.same({ points = 30, possible = 80, completed = 1, percent = 37, claimable = {},
      closest = { id = "veteran", percent = 0 } }, run({ beta_days = 7 }, { founder = 1 }, "account"))
  end)
  it("has no closest when all is done", function()
    assert.same({ points = 65, possible = 65, completed = 2, percent = 100, claimable = {} },
      run({ kills = 1000, duels_won = 50 }, { hunter = 3, duelist = 2 }, "combat"))
  end)
  it("keeps claimed points above the reached tier", function()
    local result = run({ kills = 10 }, { hunter = 2 })
    assert.equal(15, result.points)
    assert.same({}, result.claimable)
  end)
  it("measures progress within the current tier, rounding down", function()
    for kills, percent in pairs({ [1] = 10, [9] = 90, [10] = 0, [99] = 98, [100] = 0, [550] = 50, [999] = 99 }) do
      assert.same({ id = "hunter", percent = percent }, run({ kills = kills }).closest)
    end
  end)
  it("picks the furthest, or the earlier of equals", function()
    assert.same({ id = "hunter", percent = 50 }, run({ kills = 5, hours_played = 12 }).closest)
    assert.same({ id = "veteran", percent = 54 }, run({ kills = 5, hours_played = 13 }).closest)
  end)
  it("handles a single possible point", function()
    sheet("achievement", { { id = "a", stat = "s", tiers = { { goal = 1, points = 1 } } } })
    assert.equal(100, run({ s = 1 }, { a = 1 }).percent)
  end)
end)
