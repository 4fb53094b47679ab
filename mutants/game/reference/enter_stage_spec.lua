local saved = {}

-- With no module given, the next `require` loads the real one afresh.
local function mock(name, module)
  saved[name] = saved[name] or { package.loaded[name] }
  package.loaded[name] = module
end

local function restore()
  for name, entry in pairs(saved) do
    package.loaded[name] = entry[1]
  end
  saved = {}
end

describe("enter", function()
  local E = require("core.errcode")
  local now = 20000 * 86400 -- in game day 20000
  local p, open, enter

  local function refused(code, stage, team)
    assert.same({ nil, code }, { enter(p, stage, team or { 1 }) })
  end

  local function accepted(stage, team)
    assert.truthy(enter(p, stage, team or { 1 }))
    p.battle = nil
  end

  before_each(function()
    open = true
    p = { level = 20, stamina = 100, stages = {}, heroes = { {}, {}, {}, {}, {}, {}, { on_expedition = true } } }
    mock("core.clock", { now = function() return now end })
    mock("core.router", { register = function() end })
    mock("campaign.schedule", { phase = function(_, time) return open and time == now and "open" or "claim" end })
    mock("campaign.stage")
    enter = require("campaign.stage").enter
  end)
  after_each(restore)

  it("starts a battle with the last of the stamina", function()
    p.stamina = 5
    refused(E.NO_STAMINA, 11)
    assert.same({}, p.stages)
    p.stamina = 6
    assert.same({ stamina = 0 }, enter(p, 11, { 2, 1 }))
    assert.equal(0, p.stamina)
    assert.same({ [11] = { stars = 0, day = 20000, tries = 1 } }, p.stages)
    assert.same({ stage = 11, team = { 2, 1 }, started_at = now }, p.battle)
    assert.same({ stages = true }, p.dirty)
  end)

  it("refuses bad requests and closed campaigns", function()
    refused(E.BAD_REQUEST, 999)
    refused(E.BAD_REQUEST, 11, "1")
    open = false
    refused(E.CLOSED, 11)
  end)

  it("gives up an earlier battle after fifteen minutes", function()
    p.battle = { started_at = now - 899 }
    refused(E.WRONG_STATE, 11)
    p.battle.started_at = now - 900
    accepted(11)
  end)

  it("wants the level and the previous stage", function()
    p.level = 4
    refused(E.LEVEL_TOO_LOW, 12)
    p.level = 5
    refused(E.LOCKED, 12)
    p.stages[11] = { stars = 0 }
    refused(E.LOCKED, 12)
    p.stages[11].stars = 1
    accepted(12)
  end)

  it("wants three stars before an elite stage, and its smaller team", function()
    p.stages[12] = { stars = 2 }
    refused(E.LOCKED, 13)
    p.stages[12].stars = 3
    refused(E.BAD_TEAM, 13, { 1, 2, 3, 4 })
    accepted(13, { 1, 2, 3 })
  end)

  it("checks every hero", function()
    for _, team in ipairs({ {}, { 1, 2, 3, 4, 5, 6 }, { 1, 99 }, { 1, 7 }, { 1, 2, 1 } }) do
      refused(E.BAD_TEAM, 11, team)
    end
    accepted(11, { 1, 2, 3, 4, 5 })
  end)

  it("limits the day's tries, with one more for every three vip levels", function()
    p.stages[91] = { stars = 2, day = 19999, tries = 9 }
    accepted(91)
    refused(E.LIMIT_REACHED, 91)
    p.vip = 2
    refused(E.LIMIT_REACHED, 91)
    p.vip = 3
    accepted(91)
    refused(E.LIMIT_REACHED, 91)
    assert.same({ stars = 2, day = 20000, tries = 2 }, p.stages[91])
  end)

  it("does not carry yesterday's tries over on a refusal", function()
    p.stages[91], p.stamina = { stars = 2, day = 19999, tries = 1 }, 14
    refused(E.NO_STAMINA, 91)
    p.stamina = 15
    accepted(91)
  end)

  it("keeps an overdue battle when the new one is refused", function()
    p.battle = { stage = 11, started_at = now - 900 }
    refused(E.LOCKED, 12)
    assert.same({ stage = 11, started_at = now - 900 }, p.battle)
  end)
end)
