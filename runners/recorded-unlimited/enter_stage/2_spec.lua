local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

-- Loads a module anew; also returns the routes and listeners that it registers.
local function boot(name)
  local hooks = {}
  mock.field(require("core.router"), "register", function(prefix, handlers)
    for key, handler in pairs(handlers) do hooks[prefix .. "." .. key] = handler end
  end)
  mock.field(require("core.event"), "on", function(key, listener) hooks[key] = listener end)
  return mock.fresh(name), hooks
end

describe("enter", function()
  local E = require("core.errcode")
  local NOW, TODAY = 1728000000, 20000
  local M, player, phase, asked
  before_each(function()
    mock.clock(NOW)
    phase, asked = "open", nil
    mock.module("campaign.schedule", { phase = function(...)
      asked = { ... }
      return phase
    end })
    M = boot("campaign.stage")
    player = { id = 7, level = 30, stamina = 100, stages = {}, heroes = { {}, {}, {}, {}, {}, {} } }
  end)
  local function refused(code, stage, team)
    local before = copy(player)
    assert.same({ nil, code }, { M.enter(player, stage, team or { 1 }) })
    assert.same(before, player)
  end
  local function enters(stage, team)
    assert.is_table((M.enter(player, stage, team or { 1 })))
    assert.equal(stage, player.battle.stage)
    assert.equal(NOW, player.battle.started_at)
    player.battle = nil
  end

  it("starts a battle", function()
    assert.same({ { stamina = 94 } }, { M.enter(player, 11, { 2, 1 }) })
    assert.same({ stage = 11, team = { 2, 1 }, started_at = NOW }, player.battle)
    assert.same({ [11] = { stars = 0, day = TODAY, tries = 1 } }, player.stages)
    assert.equal(94, player.stamina)
    assert.same({ stages = true }, player.dirty)
    assert.same({ "story", NOW }, asked)
  end)
  it("refuses bad requests", function()
    refused(E.BAD_REQUEST, 99)
    refused(E.BAD_REQUEST, 11, "team")
    assert.same({ nil, E.BAD_REQUEST }, { M.enter(player, 11) })
  end)
  it("waits for a running battle to time out", function()
    player.battle = { stage = 12, started_at = NOW - 899 }
    refused(E.WRONG_STATE, 11)
    player.battle.started_at = NOW - 900
    enters(11)
  end)
  it("needs an open campaign", function()
    for _, name in ipairs({ "upcoming", "paused", "claim", "over" }) do
      phase = name
      refused(E.CLOSED, 91)
    end
    assert.same({ "night_raid", NOW }, asked)
  end)
  it("needs the level", function()
    player.level = 19
    refused(E.LEVEL_TOO_LOW, 91)
    player.level = 20
    enters(91)
    player.level = 1
    enters(11)
  end)
  it("needs a star on the previous stage", function()
    refused(E.LOCKED, 12)
    player.stages[11] = { stars = 0 }
    refused(E.LOCKED, 12)
    player.stages[11].stars = 1
    enters(12)
  end)
  it("needs three stars before an elite stage", function()
    player.stages[12] = { stars = 2 }
    refused(E.LOCKED, 13)
    player.stages[12].stars = 3
    enters(13)
  end)
  it("limits the team's size", function()
    refused(E.BAD_TEAM, 11, {})
    refused(E.BAD_TEAM, 11, { 1, 2, 3, 4, 5, 6 })
    enters(11, { 1, 2, 3, 4, 5 })
    player.stages[12] = { stars = 3 }
    refused(E.BAD_TEAM, 13, { 1, 2, 3, 4 })
    enters(13, { 1, 2, 3 })
  end)
  it("refuses unknown, absent and repeated heroes", function()
    player.heroes[3].on_expedition = true
    for _, team in ipairs({ { 9 }, { 1, 9 }, { 1, 3 }, { 1, 2, 1 } }) do refused(E.BAD_TEAM, 11, team) end
  end)
  for _, c in ipairs({ { 3 }, { 3, 2 }, { 4, 3 }, { 4, 5 }, { 5, 6 } }) do
    it(("allows %d tries at vip %s"):format(c[1], tostring(c[2])), function()
      player.vip = c[2]
      player.stages = { [12] = { stars = 3 }, [13] = { stars = 2, day = TODAY, tries = c[1] - 1 } }
      enters(13)
      assert.same({ stars = 2, day = TODAY, tries = c[1] }, player.stages[13])
      refused(E.LIMIT_REACHED, 13)
      player.stages[13].tries = 20
      refused(E.LIMIT_REACHED, 13)
    end)
  end
  it("resets the tries on a new day", function()
    player.stages[91] = { stars = 2, day = TODAY - 1, tries = 9 }
    enters(91)
    assert.same({ stars = 2, day = TODAY, tries = 1 }, player.stages[91])
    assert.equal(85, player.stamina)
  end)
  it("needs the stamina", function()
    player.stamina = 5
    refused(E.NO_STAMINA, 11)
    player.stages[11] = { stars = 1, day = TODAY - 1, tries = 4 }
    refused(E.NO_STAMINA, 11)
    player.stamina = 6
    enters(11)
    assert.equal(0, player.stamina)
  end)
end)
