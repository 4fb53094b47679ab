describe("battle.finish", function()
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

  local NOW = 1728000000
  local function setup_battle(stage, stars, seconds, verdict)
    mock.clock(NOW)
    mock.module("core.router", { register = function() end })
    mock.module("core.event", { emit = record("emit") })
    mock.module("core.rpc", { call = record("rpc", verdict) })
    mock.module("model.player", { touch = record("touch"), add_exp = record("exp") })
    return mock.fresh("campaign.battle"), {
      id = 7, level = 30, gold = 50, gems = 4, stamina = 10,
      battle = { stage = stage, started_at = NOW - seconds }, stages = { [stage] = { stars = stars, tries = 3 } },
    }
  end

  it("pays a flawless first clear at par time in full", function()
    local handlers, player = setup_battle(12, 0, 120, { won = true })
    local battle = player.battle
    assert.same({ stars = 3, gold = 232, gems = 45 }, handlers.finish(player, { stage = 12, replay = "r" }))
    assert.same({ id = 7, level = 30, gold = 282, gems = 49, stamina = 10,
      stages = { [12] = { stars = 3, tries = 3 } } }, player)
    assert.same({ { "replay", "verify", battle, "r" } }, calls.rpc)
    assert.same({ { player, "stages" } }, calls.touch)
    assert.same({ { player, 45 } }, calls.exp)
    assert.same({ { "action", player, "stage_clear", 12 } }, calls.emit)
  end)

  it("halves gold for farming and keeps the better record", function()
    local handlers, player = setup_battle(12, 3, 121, { won = true, fallen = 1 })
    player.level = 26
    assert.same({ stars = 1, gold = 77, gems = 0 }, handlers.finish(player, { stage = 12 }))
    assert.equal(3, player.stages[12].stars)
    assert.equal(127, player.gold)
  end)

  it("pays full gold twenty levels above the stage, up to the cap", function()
    local handlers, player = setup_battle(11, 1, 91, { won = true, fallen = 0 })
    player.level, player.gold = 21, 1999990
    local result = handlers.finish(player, { stage = 11 })
    assert.same({ stars = 2, gold = 125, gems = 5 }, result)
    assert.equal(2000000, player.gold)
  end)

  it("refunds the try and all but one stamina on a loss", function()
    local handlers, player = setup_battle(12, 1, 30, { won = false })
    assert.same({ stars = 0 }, handlers.finish(player, { stage = 12 }))
    assert.same({ id = 7, level = 30, gold = 50, gems = 4, stamina = 15,
      stages = { [12] = { stars = 1, tries = 2 } } }, player)
    assert.same({ { player, "stages" } }, calls.touch)
    assert.same({}, calls.emit)
  end)
end)
