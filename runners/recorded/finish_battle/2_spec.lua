-- Replaces a collaborator for one test and returns the list of its calls' arguments.
local function record(module, name, answer)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = { ... }
    if answer then
      return answer(...)
    end
  end)
  return calls
end

describe("battle.finish", function()
  local NOW = 1728000000
  local finish, verdict, calls, exp, events

  local function fighter(stage, seconds, stars, level)
    return { id = 7, level = level, gold = 1000, gems = 3, stamina = 10,
      battle = { stage = stage, started_at = NOW - seconds },
      stages = { [stage] = { stars = stars, tries = 2 } } }
  end

  before_each(function()
    mock.clock(NOW)
    calls = record("core.rpc", "call", function() return verdict end)
    exp = record("model.player", "add_exp")
    events = record("core.event", "emit")
    finish = require("campaign.battle").finish
  end)

  it("pays a flawless first clear at par time in full, whatever the level", function()
    verdict = { won = true }
    local player = fighter(12, 120, 0, 40)
    assert.same({ { stars = 3, gold = 232, gems = 45 } }, { finish(player, { stage = 12, replay = "r" }) })
    assert.same({ id = 7, level = 40, gold = 1232, gems = 48, stamina = 10,
      stages = { [12] = { stars = 3, tries = 2 } }, dirty = { stages = true } }, player)
    assert.same({ { "replay", "verify", { stage = 12, started_at = NOW - 120 }, "r" } }, calls)
    assert.same({ { player, 45 } }, exp)
    assert.same({ { "action", player, "stage_clear", 12 } }, events)
  end)

  it("halves farmed gold and keeps the better stars", function()
    verdict = { won = true, fallen = 1 }
    local player = fighter(12, 121, 3, 26)
    assert.same({ { stars = 1, gold = 77, gems = 0 } }, { finish(player, { stage = 12 }) })
    assert.equal(3, player.stages[12].stars)
    assert.equal(1077, player.gold)
    assert.equal(3, player.gems)
  end)

  it("pays full gold at 20 levels above the stage, up to the gold cap", function()
    verdict = { won = true, fallen = 0 }
    local player = fighter(11, 91, 1, 21)
    player.gold = 1999990
    assert.same({ { stars = 2, gold = 125, gems = 5 } }, { finish(player, { stage = 11 }) })
    assert.equal(2000000, player.gold)
    assert.equal(2, player.stages[11].stars)
  end)

  it("gives back the try and all but one stamina on a loss", function()
    verdict = { won = false }
    local player = fighter(12, 30, 1, 8)
    assert.same({ { stars = 0 } }, { finish(player, { stage = 12 }) })
    assert.same({ id = 7, level = 8, gold = 1000, gems = 3, stamina = 15,
      stages = { [12] = { stars = 1, tries = 1 } }, dirty = { stages = true } }, player)
    assert.same({}, exp)
    assert.same({}, events)
  end)
end)
