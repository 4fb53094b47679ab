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

describe("battle.finish", function()
  local finish, verdict, row

  before_each(function()
    calls = {}
    row = { id = 12, stamina = 6, gold = 157, exp = 45, par_time = 120, first_gems = 30, min_level = 5 }
    mock.clock(NOW)
    mock.module("core.router", { register = function() end })
    mock.field(require("core.config"), "get", function(sheet, id)
      return sheet == "stage" and id == 12 and row or nil
    end)
    record("core.rpc", "call", function() return verdict end)
    record("model.player", "touch")
    record("model.player", "add_exp")
    record("core.event", "emit")
    finish = mock.fresh("campaign.battle").finish
  end)

  local function fighter(level, stars, elapsed, gold)
    return { id = 7, level = level, stamina = 20, gold = gold, gems = 9,
      stages = { [12] = { stars = stars, tries = 4 } }, battle = { stage = 12, started_at = NOW - elapsed } }
  end

  it("gives three stars and the first-clear gems at par time", function()
    verdict = { won = true }
    local player = fighter(40, 0, 120, 1000)
    assert.same({ { stars = 3, gold = 235, gems = 45 } }, { finish(player, { stage = 12, replay = "r" }) })
    assert.same({ id = 7, level = 40, stamina = 20, gold = 1235, gems = 54,
      stages = { [12] = { stars = 3, tries = 4 } } }, player)
    assert.same({ call = { { "replay", "verify", { stage = 12, started_at = NOW - 120 }, "r" } },
      touch = { { player, "stages" } }, add_exp = { { player, 45 } },
      emit = { { "action", player, "stage_clear", 12 } } }, calls)
  end)

  it("halves farming gold, keeps the best stars and respects the gold cap", function()
    verdict = { won = true, fallen = 1 }
    row.min_level = nil
    local player = fighter(22, 3, 121, 1999990)
    assert.same({ { stars = 1, gold = 78, gems = 0 } }, { finish(player, { stage = 12 }) })
    assert.same({ id = 7, level = 22, stamina = 20, gold = 2000000, gems = 9,
      stages = { [12] = { stars = 3, tries = 4 } } }, player)
  end)

  it("pays in full twenty levels above the stage, with gems for the new star", function()
    verdict = { won = true, fallen = 2 }
    local player = fighter(25, 1, 60, 1000)
    assert.same({ { stars = 2, gold = 196, gems = 5 } }, { finish(player, { stage = 12 }) })
    assert.same({ id = 7, level = 25, stamina = 20, gold = 1196, gems = 14,
      stages = { [12] = { stars = 2, tries = 4 } } }, player)
  end)

  it("refunds the try and all but one stamina on a loss", function()
    verdict = { won = false }
    local player = fighter(10, 1, 60, 1000)
    assert.same({ { stars = 0 } }, { finish(player, { stage = 12, replay = "r" }) })
    assert.same({ id = 7, level = 10, stamina = 25, gold = 1000, gems = 9,
      stages = { [12] = { stars = 1, tries = 3 } } }, player)
    assert.same({ call = { { "replay", "verify", { stage = 12, started_at = NOW - 60 }, "r" } },
      touch = { { player, "stages" } } }, calls)
  end)
end)
