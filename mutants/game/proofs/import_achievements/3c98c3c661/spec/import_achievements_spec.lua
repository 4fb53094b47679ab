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

-- Replaces a function for one test; returns the list of its calls, with arguments as they were then.
local function record(module, name, behaviour)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = copy({ ... })
    if behaviour then
      return behaviour(...)
    end
  end)
  return calls
end

describe("legacy achievement import", function()
  local legacy, player, mails
  local function import(old)
    player.ach = old
    return legacy.import(player)
  end
  local function refunded(gems)
    assert.same(gems and { { 7, "achievement_refund", { { id = "gems", count = gems } } } } or {}, mails)
  end
  before_each(function()
    record("core.event", "on")
    mails = record("service.mail", "send")
    legacy = mock.fresh("achievement.legacy")
    player = { id = 7, stats = {}, achievements = {} }
  end)

  it("does nothing without an old record", function()
    assert.equal(0, import(nil))
    assert.same({ id = 7, stats = {}, achievements = {} }, player)
    refunded(nil)
  end)
  it("removes an empty record", function()
    assert.equal(0, import({}))
    assert.is_nil(player.ach)
    assert.same({}, player.stats)
    assert.same({}, player.achievements)
    assert.is_true(player.dirty.achievements)
    refunded(nil)
  end)
  it("treats everything as taken when there is no got", function()
    assert.equal(4, import({ mask = 23 }))
    assert.same({ kills = 10, duels_won = 1, beta_days = 7, hours_played = 24 }, player.stats)
    assert.same({ hunter = 1, duelist = 1, founder = 1, veteran = 1 }, player.achievements)
    refunded(nil)
  end)
  it("leaves untaken rewards to be claimed", function()
    assert.equal(3, import({ mask = 19, got = 2 }))
    assert.same({ kills = 10, duels_won = 1, hours_played = 24 }, player.stats)
    assert.same({ duelist = 1 }, player.achievements)
    refunded(nil)
  end)
  it("ignores unknown bits and rewards that were never unlocked", function()
    assert.equal(0, import({ mask = 40, got = 23 }))
    assert.same({}, player.achievements)
    assert.same({}, player.stats)
  end)
  it("pays a waiting retired reward in gems", function()
    assert.equal(1, import({ mask = 4, got = 0, shop_points = 25 }))
    assert.same({ founder = 1 }, player.achievements)
    refunded(92)
  end)
  it("adds up retired rewards from their first tiers", function()
    record("core.config", "rows", function()
      return {
        { id = "a", stat = "a", legacy_bit = 0, retired = true,
          tiers = { { goal = 1, points = 5 }, { goal = 2, points = 50 } } },
        { id = "b", stat = "b", legacy_bit = 1, retired = true, tiers = { { goal = 1, points = 2 } } },
      }
    end)
    assert.equal(2, import({ mask = 3, got = 0 }))
    refunded(21)
  end)
  it("reads numbers written as strings", function()
    assert.equal(2, import({ mask = "3", got = "1", shop_points = "30", counters = { killNum = "55" } }))
    assert.same({ kills = 55, duels_won = 1 }, player.stats)
    assert.same({ hunter = 1 }, player.achievements)
    refunded(3)
  end)
  it("falls back on unreadable numbers", function()
    assert.equal(0, import({ mask = "x", shop_points = "x", counters = { killNum = "x" } }))
    assert.same({}, player.stats)
    assert.equal(1, import({ mask = 1, got = "x" }))
    assert.same({ hunter = 1 }, player.achievements)
    refunded(nil)
  end)
  it("converts counters and skips untracked ones", function()
    assert.equal(0, import({ counters = { killNum = 1, pvpWin = "-1", onlineSec = 10799 } }))
    assert.same({ kills = 1, hours_played = 2 }, player.stats)
  end)
  it("never lowers anything", function()
    player.stats = { kills = 500, duels_won = 3, hours_played = 5 }
    player.achievements = { hunter = 2, duelist = 1 }
    assert.equal(3, import({ mask = 19, got = 1, counters = { killNum = 40, pvpWin = 4, onlineSec = 3600 } }))
    assert.same({ kills = 500, duels_won = 4, hours_played = 24 }, player.stats)
    assert.same({ hunter = 2, duelist = 1 }, player.achievements)
  end)
  for _, c in ipairs({ { 9 }, { 10, 1 }, { 4999, 499 }, { 5000, 500 }, { 9000, 500 } }) do
    it("refunds " .. c[1] .. " shop points", function()
      import({ shop_points = c[1] })
      refunded(c[2])
    end)
  end
  it("caps the whole refund", function()
    import({ mask = 4, got = 0, shop_points = 4500 })
    refunded(500)
  end)
  pending("a mask or got of -1 means not tracked, but reads as every bit set")
  pending("shop_points of -1 means not tracked, but takes a gem off the refund")
  pending("the stats section is changed but never touched")
end)
