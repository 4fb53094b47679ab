local NOW = 1728000000 -- Friday 08:00 in the realm; game day 20000 began three hours ago
local calls

-- Replaces a collaborator's function, and notes its arguments under calls[name].
local function record(module, name, answer)
  mock.field(require(module), name, function(...)
    calls[name] = calls[name] or {}
    table.insert(calls[name], { ... })
    if answer then
      return answer(...)
    end
  end)
end

describe("legacy.import", function()
  local legacy

  before_each(function()
    calls = {}
    record("model.player", "touch")
    record("service.mail", "send")
    mock.field(require("core.event"), "on", function() end)
    legacy = mock.fresh("achievement.legacy")
  end)

  local function effects(player, gems)
    return { touch = { { player, "achievements" } },
      send = gems and { { 7, "achievement_refund", { { id = "gems", count = gems } } } } }
  end

  it("folds in a record of strings and refunds a retired reward", function()
    local player = { id = 7, stats = { duels_won = 60, kills = 4 }, achievements = { duelist = 2 },
      ach = { mask = "7", got = "2", shop_points = "129",
        counters = { killNum = "57", pvpWin = "-1", onlineSec = "19000" } } }
    assert.equal(3, legacy.import(player))
    assert.same({ id = 7, stats = { kills = 57, duels_won = 60, beta_days = 7, hours_played = 5 },
      achievements = { duelist = 2, founder = 1 } }, player)
    assert.same(effects(player, 102), calls)
  end)

  it("takes rewards as paid when there is no got", function()
    local player = { id = 7, stats = {}, achievements = {}, ach = { mask = 22 } }
    assert.equal(3, legacy.import(player))
    assert.same({ id = 7, stats = { duels_won = 1, beta_days = 7, hours_played = 24 },
      achievements = { duelist = 1, founder = 1, veteran = 1 } }, player)
    assert.same(effects(player), calls)
  end)

  it("unlocks nothing without a mask and caps the refund", function()
    local player = { id = 7, stats = {}, achievements = {}, ach = { shop_points = 9000 } }
    assert.equal(0, legacy.import(player))
    assert.same({ id = 7, stats = {}, achievements = {} }, player)
    assert.same(effects(player, 500), calls)
  end)

  it("leaves a player without an old record alone", function()
    local player = { id = 7, stats = {}, achievements = {} }
    assert.equal(0, legacy.import(player))
    assert.same({ id = 7, stats = {}, achievements = {} }, player)
    assert.same({}, calls)
  end)
end)
