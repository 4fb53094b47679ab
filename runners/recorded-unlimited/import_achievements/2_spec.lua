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

describe("import", function()
  local M, player, mails
  before_each(function()
    mails = record("service.mail", "send")
    M = boot("achievement.legacy")
    player = { id = 7, stats = {}, achievements = {} }
  end)
  local function import(old, unlocked, stats, claimed, gems)
    player.ach = old
    assert.equal(unlocked, M.import(player))
    assert.same(stats, player.stats)
    assert.same(claimed, player.achievements)
    assert.same(gems and { { 7, "achievement_refund", { { id = "gems", count = gems } } } } or {}, mails)
    assert.is_nil(player.ach)
    assert.is_true(player.dirty.achievements)
  end

  it("does nothing without an old record", function()
    local before = copy(player)
    assert.equal(0, M.import(player))
    assert.same(before, player)
    assert.same({}, mails)
  end)
  it("imports an empty record", function() import({}, 0, {}, {}) end)
  it("treats all as taken without got", function()
    import({ mask = 23 }, 4, { kills = 10, duels_won = 1, beta_days = 7, hours_played = 24 },
      { hunter = 1, duelist = 1, founder = 1, veteran = 1 })
  end)
  it("leaves untaken rewards claimable", function()
    import({ mask = 19, got = 2 }, 3, { kills = 10, duels_won = 1, hours_played = 24 }, { duelist = 1 })
  end)
  it("ignores unused bits and rewards never unlocked", function() import({ mask = 40, got = 23 }, 0, {}, {}) end)
  it("reads strings", function()
    import({ mask = "17", got = "16", shop_points = "25", counters = { killNum = "42", pvpWin = "-1" } },
      2, { kills = 42, hours_played = 24 }, { veteran = 1 }, 2)
  end)
  it("treats junk as missing", function()
    import({ mask = "x", got = "x", shop_points = "x", counters = { killNum = "x" } }, 0, {}, {})
  end)
  it("falls back to the mask when got is junk", function()
    import({ mask = 1, got = "", counters = { killNum = 3 } }, 1, { kills = 10 }, { hunter = 1 })
  end)
  it("converts the counters of locked achievements", function()
    import({ counters = { killNum = 1, onlineSec = 10799 } }, 0, { kills = 1, hours_played = 2 }, {})
  end)
  it("never lowers anything", function()
    player.stats, player.achievements = { kills = 500, duels_won = 4 }, { hunter = 2 }
    import({ mask = 1, counters = { killNum = 50, pvpWin = 5 } }, 1, { kills = 500, duels_won = 5 }, { hunter = 2 })
  end)
  it("pays a waiting retired reward in gems", function()
    import({ mask = 4, got = 0 }, 1, { beta_days = 7 }, { founder = 1 }, 90)
  end)
  it("adds that to the shop refund", function()
    import({ mask = 4, got = 0, shop_points = 50 }, 1, { beta_days = 7 }, { founder = 1 }, 95)
  end)
  it("handles taken and retired rewards together", function()
    import({ mask = 5, got = 1 }, 2, { kills = 10, beta_days = 7 }, { hunter = 1, founder = 1 }, 90)
  end)
  for _, c in ipairs({ { -1 }, { 9 }, { 10, 1 }, { 4999, 499 }, { 5000, 500 }, { 9000, 500 } }) do
    it("refunds " .. c[1] .. " shop points", function() import({ shop_points = c[1] }, 0, {}, {}, c[2]) end)
  end
  pending("a mask of -1 (not tracked) should unlock nothing, but reads as every bit set")
  pending("shop_points of -1 (not tracked) should not take a gem off a retired reward")
end)
