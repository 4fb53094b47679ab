-- Replaces a collaborator for the current test and returns the list of its calls.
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

local NOW = 1728000000

describe("finish", function()
  local finish, verdict, calls, emitted, exp

  local function fighter(stage, level, stars, seconds)
    return { id = 7, level = level, gold = 1000, gems = 3, stamina = 10,
      stages = { [stage] = { stars = stars, tries = 2 } }, battle = { stage = stage, started_at = NOW - seconds } }
  end

  before_each(function()
    mock.clock(NOW)
    mock.module("core.router", { register = function() end })
    calls = record("core.rpc", "call", function() return verdict end)
    emitted, exp = record("core.event", "emit"), record("model.player", "add_exp")
    finish = mock.fresh("campaign.battle").finish
  end)

  it("pays three stars and first-clear gems at par time, in full at any level", function()
    verdict = { won = true }
    local player = fighter(12, 40, 0, 120)
    assert.same({ { stars = 3, gold = 232, gems = 45 } }, { finish(player, { stage = 12, replay = "r" }) })
    assert.same({ id = 7, level = 40, gold = 1232, gems = 48, stamina = 10,
      stages = { [12] = { stars = 3, tries = 2 } }, dirty = { stages = true } }, player)
    assert.same({ { "replay", "verify", { stage = 12, started_at = NOW - 120 }, "r" } }, calls)
    assert.same({ { player, 45 } }, exp)
    assert.same({ { "action", player, "stage_clear", 12 } }, emitted)
  end)

  it("halves gold for farming, caps the purse and keeps the best stars", function()
    verdict = { won = true, fallen = 1 }
    local player = fighter(11, 22, 3, 90)
    player.gold = 1999990
    assert.same({ { stars = 2, gold = 62, gems = 0 } }, { finish(player, { stage = 11 }) })
    assert.same({ 2000000, 3, 3 }, { player.gold, player.gems, player.stages[11].stars })
  end)

  it("pays in full twenty levels up, and gems only for new stars", function()
    verdict = { won = true, fallen = 0 }
    local player = fighter(12, 25, 1, 121)
    assert.same({ { stars = 2, gold = 193, gems = 5 } }, { finish(player, { stage = 12 }) })
    assert.same({ 1193, 8, 2 }, { player.gold, player.gems, player.stages[12].stars })
  end)

  it("gives back the try and all but one stamina after a loss", function()
    verdict = { won = false }
    local player = fighter(12, 9, 1, 50)
    assert.same({ { stars = 0 } }, { finish(player, { stage = 12 }) })
    assert.same({ id = 7, level = 9, gold = 1000, gems = 3, stamina = 15,
      stages = { [12] = { stars = 1, tries = 1 } }, dirty = { stages = true } }, player)
    assert.same({}, emitted)
    assert.same({}, exp)
  end)
end)
