describe("legacy.import", function()
  local calls

  -- A fake that records its arguments under calls[name] and returns the given result.
  local function record(name, result)
    calls[name] = {}
    return function(...)
      table.insert(calls[name], { ... })
      return result
    end
  end

  before_each(function()
    calls = {}
  end)

  local legacy
  local function refund(count)
    return { { 7, "achievement_refund", { { id = "gems", count = count } } } }
  end
  before_each(function()
    mock.module("core.event", { on = function() end })
    mock.module("service.mail", { send = record("mail") })
    legacy = mock.fresh("achievement.legacy")
  end)

  it("imports a string export without lowering anything", function()
    local player = { id = 7, stats = { kills = 500 }, achievements = { hunter = 2 },
      ach = { mask = "23", got = "1", shop_points = "129",
        counters = { killNum = "120", pvpWin = "-1", onlineSec = "109900" } } }
    assert.equal(4, legacy.import(player))
    assert.same({ id = 7, stats = { kills = 500, duels_won = 1, beta_days = 7, hours_played = 30 },
      achievements = { hunter = 2, founder = 1 }, dirty = { achievements = true } }, player)
    assert.same(refund(102), calls.mail)
  end)

  it("treats first-release rewards as taken", function()
    local player = { id = 7, stats = {}, achievements = {}, ach = { mask = 5, counters = { pvpWin = 1 } } }
    assert.equal(2, legacy.import(player))
    assert.same({ kills = 10, duels_won = 1, beta_days = 7 }, player.stats)
    assert.same({ hunter = 1, founder = 1 }, player.achievements)
    assert.same({}, calls.mail)
  end)

  it("caps the refund of a record that has only shop points", function()
    local player = { id = 7, stats = {}, achievements = {}, ach = { shop_points = 9000 } }
    assert.equal(0, legacy.import(player))
    assert.same({ id = 7, stats = {}, achievements = {}, dirty = { achievements = true } }, player)
    assert.same(refund(500), calls.mail)
  end)

  it("leaves a player without an old record alone", function()
    local player = { id = 7 }
    assert.equal(0, legacy.import(player))
    assert.same({ id = 7 }, player)
  end)
end)
