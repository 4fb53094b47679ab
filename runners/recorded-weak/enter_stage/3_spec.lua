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

describe("stage.enter", function()
  local E = require("core.errcode")
  local stage

  before_each(function()
    calls = {}
    mock.clock(NOW)
    mock.module("core.router", { register = function() end })
    mock.module("campaign.schedule", { phase = function(id, now)
      return id == "story" and now == NOW and "open" or "over"
    end })
    record("model.player", "touch")
    stage = mock.fresh("campaign.stage")
  end)

  local function veteran(vip, tries)
    return { id = 7, level = 10, vip = vip, stamina = 12, heroes = { a = {}, b = {}, c = {}, d = {}, e = {} },
      stages = { [11] = { stars = 1 }, [12] = { stars = 3 }, [13] = { stars = 2, day = 20000, tries = tries } },
      battle = { stage = 11, started_at = NOW - 900 } }
  end

  it("enters an elite stage with every requirement just met", function()
    local player, expected = veteran(6, 4), veteran(6, 5)
    assert.same({ { stamina = 0 } }, { stage.enter(player, 13, { "a", "b", "c" }) })
    expected.stamina = 0
    expected.battle = { stage = 13, team = { "a", "b", "c" }, started_at = NOW }
    assert.same(expected, player)
    assert.same({ touch = { { player, "stages" } } }, calls)
  end)

  it("creates the record on a first try with five heroes", function()
    local player = veteran(nil, 1)
    player.battle, player.stamina, player.stages = nil, 25, { [11] = { stars = 1 } }
    assert.same({ { stamina = 19 } }, { stage.enter(player, 12, { "a", "b", "c", "d", "e" }) })
    assert.same({ [11] = { stars = 1 }, [12] = { stars = 0, day = 20000, tries = 1 } }, player.stages)
    assert.equal(19, player.stamina)
  end)

  it("refuses at the daily limit", function()
    local player = veteran(5, 4)
    assert.same({ nil, E.LIMIT_REACHED }, { stage.enter(player, 13, { "a" }) })
    assert.same(veteran(5, 4), player)
    assert.same({}, calls)
  end)

  it("refuses a hero listed twice", function()
    local player = veteran(nil, 1)
    assert.same({ nil, E.BAD_TEAM }, { stage.enter(player, 11, { "a", "b", "a" }) })
    assert.same(veteran(nil, 1), player)
    assert.same({}, calls)
  end)
end)
