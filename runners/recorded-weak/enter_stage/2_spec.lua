local E = require("core.errcode")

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

local function copy(value)
  if type(value) ~= "table" then
    return value
  end
  local result = {}
  for key, item in pairs(value) do
    result[key] = copy(item)
  end
  return result
end

describe("stage.enter", function()
  local stage, player, phases

  before_each(function()
    mock.clock(NOW)
    capture("core.router", "register")
    mock.module("campaign.schedule", {})
    phases = capture("campaign.schedule", "phase", function()
      return "open"
    end)
    stage = mock.fresh("campaign.stage")
    player = { id = 7, level = 10, stamina = 12, stages = {}, heroes = { a = {}, b = {}, c = {}, d = {}, e = {} } }
  end)

  it("starts an elite battle with every requirement just met", function()
    player.vip = 3
    player.battle = { stage = 11, started_at = NOW - 900 }
    player.stages = { [12] = { stars = 3 }, [13] = { stars = 2, day = 20000, tries = 3 } }
    local expected = copy(player)
    expected.stamina = 0
    expected.stages[13].tries = 4
    expected.battle = { stage = 13, team = { "a", "b", "c" }, started_at = NOW }
    expected.dirty = { stages = true }
    assert.same({ { stamina = 0 } }, { stage.enter(player, 13, { "a", "b", "c" }) })
    assert.same(expected, player)
    assert.same({ { "story", NOW } }, phases)
  end)

  it("creates the record on a first try, with a team of five", function()
    player.stamina = 25
    player.stages = { [11] = { stars = 1 } }
    assert.same({ { stamina = 19 } }, { stage.enter(player, 12, { "a", "b", "c", "d", "e" }) })
    assert.same({ [11] = { stars = 1 }, [12] = { stars = 0, day = 20000, tries = 1 } }, player.stages)
  end)

  it("refuses at the daily limit, which vip 2 does not raise", function()
    player.vip = 2
    player.stages = { [12] = { stars = 3 }, [13] = { stars = 2, day = 20000, tries = 3 } }
    local before = copy(player)
    assert.same({ nil, E.LIMIT_REACHED }, { stage.enter(player, 13, { "a" }) })
    assert.same(before, player)
  end)

  it("refuses a team that names a hero twice", function()
    local before = copy(player)
    assert.same({ nil, E.BAD_TEAM }, { stage.enter(player, 11, { "a", "b", "a" }) })
    assert.same(before, player)
  end)
end)
