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

describe("legacy.import", function()
  local import, player
  before_each(function()
    isolate()
    import = mock.fresh("achievement.legacy").import
  end)
  local function run(old, stats, claimed)
    player = { id = 7, ach = old, stats = stats or {}, achievements = claimed or {} }
    return import(player)
  end
  local function refund(gems)
    return { { "mail", "deliver", 7, { template = "achievement_refund", items = { { id = "gems", count = gems } },
      expires_at = NOW + 30 * DAY } } }
  end
  it("does nothing without an old record", function()
    assert.equal(0, run(nil))
    assert.same({ id = 7, stats = {}, achievements = {} }, player)
    assert.same({}, sent)
  end)
  it("removes an empty record", function()
    assert.equal(0, run({}))
    assert.is_nil(player.ach)
    assert.is_true(player.dirty.achievements)
    assert.same({ {}, {}, {} }, { player.stats, player.achievements, sent })
  end)
  it("takes all as paid when there is no got", function()
    assert.equal(4, run({ mask = 23 }))
    assert.same({ kills = 10, duels_won = 1, beta_days = 7, hours_played = 24 }, player.stats)
    assert.same({ hunter = 1, duelist = 1, founder = 1, veteran = 1 }, player.achievements)
    assert.same({}, sent)
  end)
  it("claims only what was unlocked and taken, from strings", function()
    assert.equal(2, run({ mask = "17", got = "18" }))
    assert.same({ kills = 10, hours_played = 24 }, player.stats)
    assert.same({ veteran = 1 }, player.achievements)
    assert.same({}, sent)
  end)
  it("ignores unused bits", function()
    assert.equal(0, run({ mask = 8 + 32 }))
    assert.same({}, player.stats)
  end)
  it("tolerates text that is no number", function()
    assert.equal(0, run({ mask = "", shop_points = "x", counters = { killNum = "x" } }))
    assert.same({ {}, {} }, { player.stats, sent })
    assert.equal(1, run({ mask = 1, got = "" }))
    assert.same({ hunter = 1 }, player.achievements)
  end)
  it("converts counters", function()
    assert.equal(0, run({ counters = { killNum = "1", pvpWin = "-1", onlineSec = 3 * HOUR - 1 } }))
    assert.same({ kills = 1, hours_played = 2 }, player.stats)
    assert.same({}, player.achievements)
  end)
  it("takes the greater of counter and first goal", function()
    run({ mask = 3, counters = { killNum = 250, pvpWin = -1 } }, { kills = 249 })
    assert.same({ kills = 250, duels_won = 1 }, player.stats)
  end)
  it("lowers nothing", function()
    run({ mask = 3, got = 1, counters = { killNum = 250 } }, { kills = 251, duels_won = 60 }, { hunter = 2, duelist = 2 })
    assert.same({ kills = 251, duels_won = 60 }, player.stats)
    assert.same({ hunter = 2, duelist = 2 }, player.achievements)
  end)
  it("pays a waiting retired reward along with shop points", function()
    assert.equal(1, run({ mask = 4, got = 0, shop_points = 25 }))
    assert.same({ founder = 1 }, player.achievements)
    assert.same(refund(92), sent)
  end)
  it("refunds nothing under ten points", function()
    run({ shop_points = 9 })
    run({ shop_points = "-1" })
    assert.same({}, sent)
  end)
  for _, c in ipairs({ { 10, 1 }, { "199", 19 }, { 4999, 499 }, { 5010, 500 } }) do
    it("refunds " .. c[1] .. " shop points", function()
      run({ shop_points = c[1] })
      assert.same(refund(c[2]), sent)
    end)
  end
  pending("an untracked shop_points of -1 takes a gem off the retired reward")
end)
