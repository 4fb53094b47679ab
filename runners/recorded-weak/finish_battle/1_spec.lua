local T0 = 1727989200 -- game day 20000, a Friday, begins: 05:00 in the realm

-- Replaces a collaborator, and returns the list of the arguments of its calls.
local function record(module, name, answer)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = { ... }
    if answer then return answer(...) end
  end)
  return calls
end

local function sheet(name, rows)
  mock.module("config." .. name, rows)
  mock.module("core.config", mock.fresh("core.config"))
end

describe("battle.finish", function()
  local finish, verdict, calls, events

  local function fighter(stage, level, stars, seconds)
    return { id = 7, level = level, exp = 3, gold = 1000, gems = 9, stamina = 20,
      stages = { [stage] = { stars = stars, tries = 3 } }, battle = { stage = stage, started_at = T0 - seconds } }
  end

  before_each(function()
    mock.clock(T0)
    sheet("stage", {
      { id = 11, stamina = 6, gold = 103, exp = 30, par_time = 90, first_gems = 20 },
      { id = 12, stamina = 6, gold = 155, exp = 45, par_time = 120, first_gems = 30, min_level = 5 },
    })
    record("core.router", "register")
    calls = record("core.rpc", "call", function() return verdict end)
    events = record("core.event", "emit")
    finish = mock.fresh("campaign.battle").finish
  end)

  it("gives three stars and the first-clear gems for a flawless win at par", function()
    verdict = { won = true }
    local player = fighter(12, 40, 0, 120)
    assert.same({ { stars = 3, gold = 232, gems = 45 } }, { finish(player, { stage = 12, replay = "r" }) })
    assert.same({ id = 7, level = 40, exp = 48, gold = 1232, gems = 54, stamina = 20,
      stages = { [12] = { stars = 3, tries = 3 } }, dirty = { stages = true, base = true } }, player)
    assert.same({ { "replay", "verify", { stage = 12, started_at = T0 - 120 }, "r" } }, calls)
    assert.same({ { "action", player, "stage_clear", 12 } }, events)
  end)

  it("halves the gold 21 levels above the stage and keeps the best stars", function()
    verdict = { won = true, fallen = 1 }
    local player = fighter(11, 22, 3, 91)
    assert.same({ { stars = 1, gold = 51, gems = 0 } }, { finish(player, { stage = 11 }) })
    assert.same({ stars = 3, tries = 3 }, player.stages[11])
    assert.equal(1051, player.gold)
    assert.equal(9, player.gems)
  end)

  it("pays in full 20 levels above the stage, up to the gold cap", function()
    verdict = { won = true, fallen = 0 }
    local player = fighter(12, 25, 1, 121)
    player.gold = 1999900
    local reply = finish(player, { stage = 12 })
    assert.same({ stars = 2, gold = 193, gems = 5 }, reply)
    assert.equal(2000000, player.gold)
    assert.same({ stars = 2, tries = 3 }, player.stages[12])
  end)

  it("gives back the try and all but one stamina after a loss", function()
    verdict = { won = false }
    local player = fighter(12, 10, 1, 50)
    assert.same({ { stars = 0 } }, { finish(player, { stage = 12 }) })
    assert.same({ id = 7, level = 10, exp = 3, gold = 1000, gems = 9, stamina = 25,
      stages = { [12] = { stars = 1, tries = 2 } }, dirty = { stages = true } }, player)
    assert.same({}, events)
  end)
end)
