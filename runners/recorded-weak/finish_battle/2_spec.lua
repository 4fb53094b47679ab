local RESET = 1727989200 -- game day 20000, a Friday, begins: 05:00 at UTC+8
local NOW = RESET + 7 * 3600

-- Replaces a collaborator's function, and returns the list of its calls' arguments.
local function capture(module, name, answer)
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
  local handlers, verdict, calls, events

  local function fighter(stage, seconds, stars, level)
    return { id = 7, level = level, exp = 3, gold = 1000, gems = 9, stamina = 20,
      battle = { stage = stage, started_at = NOW - seconds }, stages = { [stage] = { stars = stars, tries = 3 } } }
  end

  before_each(function()
    mock.clock(NOW)
    capture("core.router", "register")
    events = capture("core.event", "emit")
    calls = capture("core.rpc", "call", function()
      return verdict
    end)
    handlers = mock.fresh("campaign.battle")
  end)

  it("pays a first clear at par time three stars, up to the gold cap", function()
    verdict = { won = true }
    local player = fighter(12, 120, 0, 40)
    player.gold = 1999900
    assert.same({ { stars = 3, gold = 232, gems = 45 } }, { handlers.finish(player, { stage = 12, replay = "r" }) })
    assert.same({ id = 7, level = 40, exp = 48, gold = 2000000, gems = 54, stamina = 20,
      stages = { [12] = { stars = 3, tries = 3 } }, dirty = { stages = true, base = true } }, player)
    assert.same({ { "replay", "verify", { stage = 12, started_at = NOW - 120 }, "r" } }, calls)
    assert.same({ { "action", player, "stage_clear", 12 } }, events)
  end)

  it("halves the gold 21 levels above the stage, and keeps the best stars", function()
    verdict = { won = true, fallen = 1 }
    local player = fighter(12, 121, 3, 26)
    assert.same({ { stars = 1, gold = 77, gems = 0 } }, { handlers.finish(player, { stage = 12 }) })
    assert.same({ 1077, 9, 3 }, { player.gold, player.gems, player.stages[12].stars })
  end)

  it("pays in full 20 levels above the stage, with gems for new stars only", function()
    verdict = { won = true, fallen = 0 }
    local player = fighter(11, 91, 1, 21)
    assert.same({ { stars = 2, gold = 125, gems = 5 } }, { handlers.finish(player, { stage = 11 }) })
    assert.same({ 1125, 14, 2 }, { player.gold, player.gems, player.stages[11].stars })
  end)

  it("refunds the try and all but one stamina on a loss", function()
    verdict = { won = false }
    local player = fighter(12, 50, 2, 10)
    assert.same({ { stars = 0 } }, { handlers.finish(player, { stage = 12 }) })
    assert.same({ id = 7, level = 10, exp = 3, gold = 1000, gems = 9, stamina = 25,
      stages = { [12] = { stars = 2, tries = 2 } }, dirty = { stages = true } }, player)
    assert.same({}, events)
  end)
end)
