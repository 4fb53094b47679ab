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

local calls

local function recorder(name)
  calls[name] = {}
  return function(...)
    table.insert(calls[name], { ... })
  end
end

local function with(base, fields)
  for name, value in pairs(fields or {}) do
    base[name] = value
  end
  return base
end

describe("finish", function()
  local E = require("core.errcode")
  local now = 5000
  local verdict, finish

  local function player(stage, stars, seconds, fields)
    return with({
      level = 10, gold = 1000, gems = 3, stamina = 10,
      stages = { [stage] = { stars = stars, tries = 2 } },
      battle = { stage = stage, started_at = now - seconds },
    }, fields)
  end

  before_each(function()
    calls, verdict = {}, { won = true }
    local record = recorder("rpc")
    mock("core.clock", { now = function() return now end })
    mock("core.router", { register = function() end })
    mock("core.event", { emit = recorder("emit") })
    mock("core.rpc", {
      call = function(...)
        record(...)
        return verdict
      end,
    })
    mock("model.player", { touch = recorder("touch"), add_exp = recorder("exp") })
    mock("campaign.battle")
    finish = require("campaign.battle").finish
  end)
  after_each(restore)

  it("needs the running battle and a verdict on it", function()
    local p = player(11, 0, 5)
    assert.same({ nil, E.WRONG_STATE }, { finish({}, { stage = 11 }) })
    assert.same({ nil, E.WRONG_STATE }, { finish(p, { stage = 12 }) })
    verdict = nil
    assert.same({ nil, E.BUSY }, { finish(p, { stage = 11, replay = "r" }) })
    assert.same(player(11, 0, 5), p)
    assert.same({ { "replay", "verify", p.battle, "r" } }, calls.rpc)
  end)

  it("refunds a loss", function()
    local p = player(11, 1, 5)
    verdict = { won = false }
    assert.same({ stars = 0 }, finish(p, { stage = 11 }))
    assert.same({ level = 10, gold = 1000, gems = 3, stamina = 15, stages = { [11] = { stars = 1, tries = 1 } } }, p)
    assert.same({ { p, "stages" } }, calls.touch)
    assert.same({}, calls.emit)
  end)

  it("pays a perfect first clear at par time, whatever the level", function()
    local p = player(12, 0, 120, { level = 50 })
    assert.same({ stars = 3, gold = 232, gems = 45 }, finish(p, { stage = 12 }))
    assert.same({ level = 50, gold = 1232, gems = 48, stamina = 10, stages = { [12] = { stars = 3, tries = 2 } } }, p)
    assert.same({ { p, 45 } }, calls.exp)
    assert.same({ { "action", p, "stage_clear", 12 } }, calls.emit)
  end)

  it("pays gems for new stars only, and keeps the best", function()
    assert.same({ stars = 2, gold = 125, gems = 5 }, finish(player(11, 1, 91), { stage = 11 }))
    verdict.fallen = 1
    assert.same({ stars = 2, gold = 1125, gems = 10 }, finish(player(91, 0, 5), { stage = 91 }))
    local p = player(11, 3, 91)
    assert.same({ stars = 1, gold = 100, gems = 0 }, finish(p, { stage = 11 }))
    assert.equal(3, p.stages[11].stars)
  end)

  it("halves gold more than twenty levels above the stage", function()
    for _, case in ipairs({ { 11, 21, 150 }, { 11, 22, 75 }, { 12, 25, 232 }, { 12, 26, 116 } }) do
      assert.equal(case[3], finish(player(case[1], 3, 5, { level = case[2] }), { stage = case[1] }).gold)
    end
  end)

  it("stops at the gold cap", function()
    local p = player(11, 3, 5, { gold = 1999990 })
    finish(p, { stage = 11 })
    assert.equal(2000000, p.gold)
  end)

  it("takes a count of zero as nobody fallen", function()
    verdict.fallen = 0
    assert.equal(3, finish(player(11, 0, 5), { stage = 11 }).stars)
  end)

  it("judges farming by the level before the battle's experience", function()
    require("model.player").add_exp = function(p) p.level = p.level + 1 end
    assert.equal(150, finish(player(11, 3, 5, { level = 21 }), { stage = 11 }).gold)
  end)
end)
