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

local E = require("core.errcode")
local NOW, TODAY = 1728000000, 20000

describe("enter", function()
  local enter, player, asked

  before_each(function()
    mock.clock(NOW)
    mock.module("core.router", { register = function() end })
    mock.module("campaign.schedule", {})
    asked = record("campaign.schedule", "phase", function() return "open" end)
    enter = mock.fresh("campaign.stage").enter
    player = { id = 7, level = 10, stamina = 12, stages = {}, heroes = { {}, {}, {}, {}, {} } }
  end)

  it("starts a first battle with a full team", function()
    assert.same({ { stamina = 6 } }, { enter(player, 11, { 1, 2, 3, 4, 5 }) })
    assert.same({ [11] = { stars = 0, day = TODAY, tries = 1 } }, player.stages)
    assert.same({ stage = 11, team = { 1, 2, 3, 4, 5 }, started_at = NOW }, player.battle)
    assert.equal(6, player.stamina)
    assert.same({ stages = true }, player.dirty)
    assert.same({ { "story", NOW } }, asked)
  end)

  it("admits a player who only just meets every rule of an elite stage", function()
    player.vip = 3
    player.battle = { stage = 11, started_at = NOW - 900 }
    player.stages = { [12] = { stars = 3 }, [13] = { stars = 2, day = TODAY, tries = 3 } }
    assert.same({ { stamina = 0 } }, { enter(player, 13, { 2 }) })
    assert.same({ stars = 2, day = TODAY, tries = 4 }, player.stages[13])
    assert.same({ stage = 13, team = { 2 }, started_at = NOW }, player.battle)
  end)

  it("stops at the daily limit, which vip 2 does not raise", function()
    player.vip = 2
    player.stages = { [12] = { stars = 3 }, [13] = { stars = 2, day = TODAY, tries = 3 } }
    assert.same({ nil, E.LIMIT_REACHED }, { enter(player, 13, { 1, 2, 3 }) })
    assert.equal(12, player.stamina)
    assert.equal(3, player.stages[13].tries)
    assert.is_nil(player.battle)
  end)

  it("rejects a repeated hero on a stage unlocked by one star", function()
    player.stages = { [11] = { stars = 1 } }
    assert.same({ nil, E.BAD_TEAM }, { enter(player, 12, { 1, 2, 1 }) })
    assert.same({ [11] = { stars = 1 } }, player.stages)
    assert.is_nil(player.battle)
  end)
end)
