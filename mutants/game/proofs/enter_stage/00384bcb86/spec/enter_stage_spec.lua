local HOUR, DAY = 3600, 86400
local RESET = 1727989200 -- start of game day 20000: a Friday, 05:00 in the realm (UTC+8)
local NOW = RESET + 7 * HOUR
local clock, sent, emitted, listeners, routes

local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

-- Stops the clock and records what leaves the module under test.
local function isolate()
  clock = mock.clock(NOW)
  sent, emitted, listeners, routes = {}, {}, {}, {}
  mock.field(require("core.rpc"), "send", function(...) sent[#sent + 1] = copy({ ... }) end)
  mock.field(require("core.event"), "emit", function(...) emitted[#emitted + 1] = { ... } end)
  mock.field(require("core.event"), "on", function(name, fn) listeners[name] = fn end)
  mock.field(require("core.router"), "register", function(prefix, handlers) routes[prefix] = handlers end)
end

local E = require("core.errcode")

describe("stage.enter", function()
  local enter, player, phase, asked
  before_each(function()
    isolate()
    phase, asked = "open", nil
    mock.module("campaign.schedule", { phase = function(...) asked = { ... } return phase end })
    enter = mock.fresh("campaign.stage").enter
    player = { id = 7, level = 30, stamina = 100, stages = {}, heroes = { {}, {}, {}, {}, {}, {} } }
  end)
  local function refuses(code, stage, team)
    local before = copy(player)
    assert.same({ nil, code }, { enter(player, stage, team) })
    assert.same(before, player)
  end
  local function accepts(stage, team)
    assert.is_table((enter(player, stage, team)))
    assert.same({ stage = stage, team = team, started_at = NOW }, player.battle)
    player.battle = nil
  end
  it("starts a battle", function()
    player.level = 1
    assert.same({ stamina = 94 }, enter(player, 11, { 2, 1 }))
    assert.equal(94, player.stamina)
    assert.same({ [11] = { stars = 0, day = 20000, tries = 1 } }, player.stages)
    assert.same({ stage = 11, team = { 2, 1 }, started_at = NOW }, player.battle)
    assert.same({ stages = true }, player.dirty)
    assert.same({ "story", NOW }, asked)
  end)
  it("refuses bad requests", function()
    refuses(E.BAD_REQUEST, 99, { 1 })
    refuses(E.BAD_REQUEST, 11, "1")
    refuses(E.BAD_REQUEST, 11, nil)
  end)
  it("gives up a running battle after 900 seconds", function()
    player.battle = { stage = 12, started_at = NOW - 899 }
    refuses(E.WRONG_STATE, 11, { 1 })
    player.battle.started_at = NOW - 900
    accepts(11, { 1 })
  end)
  it("needs an open campaign", function()
    for _, name in ipairs({ "upcoming", "paused", "claim", "over" }) do
      phase = name
      refuses(E.CLOSED, 91, { 1 })
    end
    assert.same({ "night_raid", NOW }, asked)
  end)
  it("needs the level", function()
    player.level = 19
    refuses(E.LEVEL_TOO_LOW, 91, { 1 })
    player.level = 20
    accepts(91, { 1 })
    assert.equal(85, player.stamina)
  end)
  it("needs one star on the stage before", function()
    refuses(E.LOCKED, 12, { 1 })
    player.stages[11] = { stars = 0 }
    refuses(E.LOCKED, 12, { 1 })
    player.stages[11].stars = 1
    accepts(12, { 1 })
  end)
  it("needs three stars before an elite stage", function()
    player.stages[12] = { stars = 2 }
    refuses(E.LOCKED, 13, { 1 })
    player.stages[12].stars = 3
    accepts(13, { 1 })
  end)
  it("bounds the team size", function()
    refuses(E.BAD_TEAM, 11, {})
    refuses(E.BAD_TEAM, 11, { 1, 2, 3, 4, 5, 6 })
    accepts(11, { 1, 2, 3, 4, 5 })
    player.stages[12] = { stars = 3 }
    refuses(E.BAD_TEAM, 13, { 1, 2, 3, 4 })
    accepts(13, { 1, 2, 3 })
  end)
  it("refuses unknown, absent and repeated heroes", function()
    player.heroes[4].on_expedition = true
    for _, team in ipairs({ { 9 }, { 1, 9 }, { 1, 4 }, { 3, 2, 3 } }) do
      refuses(E.BAD_TEAM, 11, team)
    end
  end)
  for _, c in ipairs({ { 1 }, { 1, 2 }, { 2, 3 }, { 2, 5 }, { 3, 6 } }) do
    it(("allows %d tries at vip %s"):format(c[1], c[2]), function()
      player.vip = c[2]
      for _ = 1, c[1] do accepts(91, { 1 }) end
      assert.equal(c[1], player.stages[91].tries)
      refuses(E.LIMIT_REACHED, 91, { 1 })
    end)
  end
  it("refuses when already over the limit", function()
    player.stages[91] = { stars = 2, day = 20000, tries = 4 }
    refuses(E.LIMIT_REACHED, 91, { 1 })
  end)
  it("resets tries on a new day and keeps stars", function()
    player.stages[91] = { stars = 2, day = 19999, tries = 4 }
    accepts(91, { 1 })
    assert.same({ stars = 2, day = 20000, tries = 1 }, player.stages[91])
  end)
  it("needs the stamina, and uses no try without it", function()
    player.stamina = 5
    refuses(E.NO_STAMINA, 11, { 1 })
    player.stages[11] = { stars = 1, day = 20000, tries = 50 }
    refuses(E.NO_STAMINA, 11, { 1 })
    player.stamina = 6
    accepts(11, { 1 })
    assert.equal(0, player.stamina)
    assert.equal(51, player.stages[11].tries)
  end)
end)
