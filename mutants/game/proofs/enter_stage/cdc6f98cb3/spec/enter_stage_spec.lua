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

describe("stage enter", function()
  local E = require("core.errcode")
  local DAY = 20000
  local NOW = DAY * 86400 + 100
  local stage, player, row, phase, asked
  local function refused(code, team, id)
    local before = copy(player)
    assert.same({ nil, code }, { stage.enter(player, id or 12, team or { 1 }) })
    assert.same(before, player)
  end
  local function accepted(team)
    local left = player.stamina - 6
    assert.same({ { stamina = left } }, { stage.enter(player, 12, team or { 1 }) })
    assert.same({ stage = 12, team = team or { 1 }, started_at = NOW }, player.battle)
    player.battle = nil
  end
  before_each(function()
    mock.clock(NOW)
    row, phase = { id = 12, campaign = "story", stamina = 6 }, "open"
    mock.module("core.router", { register = function() end })
    mock.module("core.config", { get = function(sheet, id) return sheet == "stage" and id == 12 and row or nil end })
    mock.module("campaign.schedule", { phase = function(...)
      asked = { ... }
      return phase
    end })
    stage = mock.fresh("campaign.stage")
    player = { id = 7, level = 10, stamina = 50, stages = {}, heroes = { {}, {}, {}, {}, {}, {} } }
  end)

  it("starts a battle", function()
    assert.same({ stamina = 44 }, stage.enter(player, 12, { 2, 1 }))
    assert.same({ id = 7, level = 10, stamina = 44, heroes = { {}, {}, {}, {}, {}, {} }, dirty = { stages = true },
      stages = { [12] = { stars = 0, day = DAY, tries = 1 } },
      battle = { stage = 12, team = { 2, 1 }, started_at = NOW } }, player)
    assert.same({ "story", NOW }, asked)
  end)
  it("rejects bad requests", function()
    refused(E.BAD_REQUEST, { 1 }, 99)
    refused(E.BAD_REQUEST, "1")
    assert.same({ nil, E.BAD_REQUEST }, { stage.enter(player, 12) })
  end)
  it("waits for a running battle to time out", function()
    player.battle = { stage = 11, started_at = NOW - 899 }
    refused(E.WRONG_STATE)
    player.battle.started_at = NOW - 900
    accepted()
  end)
  it("needs an open campaign", function()
    for _, name in ipairs({ "upcoming", "paused", "claim", "over" }) do
      phase = name
      refused(E.CLOSED)
    end
  end)
  it("needs the level", function()
    row.min_level = 11
    refused(E.LEVEL_TOO_LOW)
    row.min_level = 10
    accepted()
    row.min_level = 9
    accepted()
  end)
  it("needs a star on the previous stage", function()
    row.after = 11
    refused(E.LOCKED)
    player.stages[11] = { stars = 0 }
    refused(E.LOCKED)
    player.stages[11].stars = 1
    accepted()
    player.stages[11].stars = 2
    accepted()
  end)
  it("needs three stars before an elite stage", function()
    row.after, row.elite = 11, true
    player.stages[11] = { stars = 2 }
    refused(E.LOCKED)
    player.stages[11].stars = 3
    accepted()
  end)
  it("limits the team's size", function()
    refused(E.BAD_TEAM, {})
    refused(E.BAD_TEAM, { 1, 2, 3, 4, 5, 6 })
    accepted({ 1, 2, 3, 4, 5 })
    row.team_size = 3
    refused(E.BAD_TEAM, { 1, 2, 3, 4 })
    accepted({ 1, 2, 3 })
  end)
  it("rejects unknown, absent and repeated heroes", function()
    player.heroes[3].on_expedition = true
    refused(E.BAD_TEAM, { 9, 1 })
    refused(E.BAD_TEAM, { 1, 3 })
    refused(E.BAD_TEAM, { 1, 2, 1 })
  end)
  for _, case in ipairs({ { nil, 2 }, { 0, 2 }, { 2, 2 }, { 3, 3 }, { 5, 3 }, { 6, 4 } }) do
    it(("allows %d tries at vip %s"):format(case[2], tostring(case[1])), function()
      row.daily_limit, player.vip = 2, case[1]
      for _ = 1, case[2] do
        accepted()
      end
      refused(E.LIMIT_REACHED)
      player.stages[12].tries = 9
      refused(E.LIMIT_REACHED)
    end)
  end
  it("resets the tries on a new day, keeping the stars", function()
    row.daily_limit = 1
    player.stages[12] = { stars = 2, day = DAY - 1, tries = 5 }
    accepted()
    assert.same({ stars = 2, day = DAY, tries = 1 }, player.stages[12])
  end)
  it("counts tries without a limit", function()
    player.stages[12] = { stars = 2, day = DAY, tries = 500 }
    accepted()
    assert.equal(501, player.stages[12].tries)
  end)
  it("needs the stamina", function()
    player.stamina = 5
    refused(E.NO_STAMINA)
    player.stages[12] = { stars = 1, day = DAY - 1, tries = 2 }
    refused(E.NO_STAMINA)
    player.stamina = 6
    accepted()
  end)
  it("reports the first obstacle", function()
    row.min_level, row.after, row.daily_limit, player.stamina, phase = 11, 11, 0, 0, "over"
    player.battle = { started_at = NOW }
    refused(E.WRONG_STATE, {})
    player.battle = nil
    refused(E.CLOSED, {})
    phase = "open"
    refused(E.LEVEL_TOO_LOW, {})
    row.min_level = nil
    refused(E.LOCKED, {})
    row.after = nil
    refused(E.BAD_TEAM, {})
    refused(E.LIMIT_REACHED)
  end)
end)
