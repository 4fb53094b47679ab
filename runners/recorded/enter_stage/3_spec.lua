describe("stage.enter", function()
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

  local NOW, TODAY = 1728000000, 20000
  local E = require("core.errcode")
  local stage, player
  before_each(function()
    mock.clock(NOW)
    mock.module("core.router", { register = function() end })
    mock.module("campaign.schedule", { phase = record("phase", "open") })
    stage = mock.fresh("campaign.stage")
    player = { id = 7, level = 10, stamina = 12, stages = {}, heroes = { {}, {}, {}, {}, {} } }
  end)

  it("enters an elite stage with every requirement just met", function()
    player.vip = 3
    player.battle = { stage = 11, started_at = NOW - 900 }
    player.stages = { [12] = { stars = 3 }, [13] = { stars = 2, day = TODAY, tries = 3 } }
    assert.same({ stamina = 0 }, stage.enter(player, 13, { 1, 2, 3 }))
    assert.equal(0, player.stamina)
    assert.same({ stars = 2, day = TODAY, tries = 4 }, player.stages[13])
    assert.same({ stage = 13, team = { 1, 2, 3 }, started_at = NOW }, player.battle)
    assert.same({ stages = true }, player.dirty)
    assert.same({ { "story", NOW } }, calls.phase)
  end)

  it("creates the record on a first try with a full team", function()
    player.stages[11] = { stars = 1 }
    assert.same({ stamina = 6 }, stage.enter(player, 12, { 1, 2, 3, 4, 5 }))
    assert.same({ stars = 0, day = TODAY, tries = 1 }, player.stages[12])
  end)

  it("refuses at the daily limit below vip 3", function()
    player.vip = 2
    player.stages = { [12] = { stars = 3 }, [13] = { stars = 0, day = TODAY, tries = 3 } }
    assert.same({ nil, E.LIMIT_REACHED }, { stage.enter(player, 13, { 1 }) })
    assert.equal(12, player.stamina)
    assert.is_nil(player.battle)
  end)

  it("refuses a hero listed twice", function()
    assert.same({ nil, E.BAD_TEAM }, { stage.enter(player, 11, { 1, 2, 1 }) })
    assert.same({}, player.stages)
  end)
end)
