local E = require("core.errcode")
local T0 = 1727989200 -- game day 20000, a Friday, begins: 05:00 in the realm

local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

-- Replaces a collaborator, and returns the list of the arguments of its calls.
local function record(module, name, answer)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = { ... }
    if answer then return answer(...) end
  end)
  return calls
end

describe("stage.enter", function()
  local enter, phases, player

  before_each(function()
    mock.clock(T0)
    mock.module("campaign.schedule", {})
    phases = record("campaign.schedule", "phase", function() return "open" end)
    record("core.router", "register")
    enter = mock.fresh("campaign.stage").enter
    player = { id = 7, level = 10, stamina = 50, stages = {}, heroes = { {}, {}, {}, {}, {}, {} } }
  end)

  it("enters an elite stage with every requirement just met", function()
    player.vip, player.stamina = 3, 12
    player.battle = { stage = 11, started_at = T0 - 900 }
    player.stages = { [12] = { stars = 3 }, [13] = { stars = 2, day = 20000, tries = 3 } }
    local expected = copy(player)
    expected.stamina, expected.dirty = 0, { stages = true }
    expected.stages[13].tries = 4
    expected.battle = { stage = 13, team = { 1, 2, 3 }, started_at = T0 }
    assert.same({ { stamina = 0 } }, { enter(player, 13, { 1, 2, 3 }) })
    assert.same(expected, player)
    assert.same({ { "story", T0 } }, phases)
  end)

  it("opens a record for a new stage, after one star and with five heroes", function()
    player.stages = { [11] = { stars = 1 } }
    assert.same({ { stamina = 44 } }, { enter(player, 12, { 1, 2, 3, 4, 5 }) })
    assert.same({ [11] = { stars = 1 }, [12] = { stars = 0, day = 20000, tries = 1 } }, player.stages)
    assert.same({ stage = 12, team = { 1, 2, 3, 4, 5 }, started_at = T0 }, player.battle)
  end)

  it("refuses at the daily limit, which vip 2 does not raise", function()
    player.vip = 2
    player.stages = { [12] = { stars = 3 }, [13] = { stars = 2, day = 20000, tries = 3 } }
    local before = copy(player)
    assert.same({ nil, E.LIMIT_REACHED }, { enter(player, 13, { 1 }) })
    assert.same(before, player)
  end)

  it("refuses a team that names a hero twice", function()
    local before = copy(player)
    assert.same({ nil, E.BAD_TEAM }, { enter(player, 11, { 1, 2, 1 }) })
    assert.same(before, player)
  end)
end)
