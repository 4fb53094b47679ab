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

-- Replaces a function for one test; returns the list of its calls, with arguments as they were then.
local function record(module, name, behaviour)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = copy({ ... })
    if behaviour then
      return behaviour(...)
    end
  end)
  return calls
end

describe("battle finish", function()
  local E = require("core.errcode")
  local NOW = 1700000000
  local handlers, player, verdict, calls, events
  local function given(stage, stars, seconds, level)
    player = { id = 7, level = level or 10, exp = 0, gold = 1000, gems = 3, stamina = 20,
      stages = { [stage] = { stars = stars, tries = 3, day = 5 } },
      battle = { stage = stage, team = { 1 }, started_at = NOW - seconds } }
  end
  local function finish(stage)
    return handlers.finish(player, { stage = stage or player.battle.stage, replay = "tape" })
  end
  local function refused(code, stage)
    local before = copy(player)
    assert.same({ nil, code }, { finish(stage) })
    assert.same(before, player)
    assert.same({}, events)
  end
  before_each(function()
    mock.clock(NOW)
    mock.module("core.router", { register = function() end })
    verdict = { won = true }
    calls = record("core.rpc", "call", function() return verdict end)
    events = record("core.event", "emit")
    handlers = mock.fresh("campaign.battle")
    given(12, 0, 10)
  end)

  it("needs a battle on that stage", function()
    refused(E.WRONG_STATE, 11)
    refused(E.WRONG_STATE, 13)
    player.battle = nil
    refused(E.WRONG_STATE, 12)
    assert.same({}, calls)
  end)
  it("keeps the battle when there is no verdict", function()
    verdict = nil
    refused(E.BUSY)
  end)
  it("refunds a loss", function()
    verdict = { won = false }
    given(12, 2, 10)
    assert.same({ { stars = 0 } }, { finish() })
    assert.same({ id = 7, level = 10, exp = 0, gold = 1000, gems = 3, stamina = 25, dirty = { stages = true },
      stages = { [12] = { stars = 2, tries = 2, day = 5 } } }, player)
    assert.same({}, events)
  end)
  it("pays a perfect first clear", function()
    assert.same({ { stars = 3, gold = 232, gems = 45 } }, { finish() })
    assert.same({ id = 7, level = 10, exp = 45, gold = 1232, gems = 48, stamina = 20,
      dirty = { stages = true, base = true }, stages = { [12] = { stars = 3, tries = 3, day = 5 } } }, player)
    assert.same({ { "replay", "verify", { stage = 12, team = { 1 }, started_at = NOW - 10 }, "tape" } }, calls)
    assert.same({ { "action", player, "stage_clear", 12 } }, events)
  end)
  for _, c in ipairs({
    -- name, stage, old stars, seconds, level, fallen, stars, gold, gems
    { "par time exactly", 12, 0, 120, 10, 0, 3, 232, 45 },
    { "a second over par", 12, 0, 121, 10, 0, 2, 193, 40 },
    { "a fallen hero", 12, 0, 120, 10, 1, 2, 193, 40 },
    { "slow with losses", 12, 0, 121, 10, 2, 1, 155, 35 },
    { "a better result", 12, 1, 10, 10, 0, 3, 232, 10 },
    { "an equal result", 12, 2, 10, 10, 1, 2, 193, 0 },
    { "a worse result", 12, 3, 500, 10, 1, 1, 155, 0 },
    { "no first-clear gems", 91, 0, 10, 20, 0, 3, 1350, 15 },
    { "twenty levels above", 12, 1, 500, 25, 1, 1, 155, 0 },
    { "farming", 12, 1, 500, 26, 1, 1, 77, 0 },
    { "farming with new stars", 12, 1, 10, 40, 0, 3, 116, 10 },
    { "a first clear far above", 12, 0, 500, 50, 1, 1, 155, 35 },
    { "twenty above the default level", 11, 1, 500, 21, 1, 1, 100, 0 },
    { "farming by the default level", 11, 1, 500, 22, 1, 1, 50, 0 },
  }) do
    it("settles " .. c[1], function()
      given(c[2], c[3], c[4], c[5])
      verdict.fallen = c[6]
      assert.same({ stars = c[7], gold = c[8], gems = c[9] }, finish())
      assert.equal(math.max(c[3], c[7]), player.stages[c[2]].stars)
      assert.equal(1000 + c[8], player.gold)
      assert.equal(3 + c[9], player.gems)
    end)
  end
  it("caps the gold", function()
    player.gold = 1999990
    finish()
    assert.equal(2000000, player.gold)
  end)
  it("judges farming by the level before the battle's exp", function()
    given(12, 1, 10, 25)
    player.exp = 2499
    assert.equal(232, finish().gold)
    assert.equal(26, player.level)
  end)
end)
