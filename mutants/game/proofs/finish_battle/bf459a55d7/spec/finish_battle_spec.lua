local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

-- Replaces a collaborator's function; returns the list of argument lists it is called with.
local function record(module, name, answer)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = copy({ ... })
    if answer then return answer(...) end
  end)
  return calls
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

describe("battle finish", function()
  local E = require("core.errcode")
  local NOW = 1728000000
  local M, player, verdict, calls, events
  before_each(function()
    mock.clock(NOW)
    calls = record("core.rpc", "call", function() return verdict end)
    events = record("core.event", "emit")
    M = boot("campaign.battle")
  end)
  local function fight(stage, took, stars, level, fallen)
    verdict = { won = true, fallen = fallen }
    player = { id = 7, level = level, exp = 0, gold = 1000, gems = 3, stamina = 10,
      stages = { [stage] = { stars = stars, tries = 3 } }, battle = { stage = stage, started_at = NOW - took } }
  end
  local function finish(stage) return M.finish(player, { stage = stage, replay = "moves" }) end
  local function refused(code, stage)
    local before = copy(player)
    assert.same({ nil, code }, { finish(stage) })
    assert.same(before, player)
    assert.same({}, events)
  end

  it("needs a battle on that stage", function()
    fight(12, 10, 0, 5)
    refused(E.WRONG_STATE, 11)
    refused(E.WRONG_STATE, 13)
    player.battle = nil
    refused(E.WRONG_STATE, 12)
    assert.same({}, calls)
  end)
  it("keeps the battle when there is no verdict", function()
    fight(11, 10, 0, 5)
    verdict = nil
    refused(E.BUSY, 11)
  end)
  it("refunds a loss", function()
    fight(13, 10, 2, 10)
    verdict = { won = false }
    assert.same({ { stars = 0 } }, { finish(13) })
    assert.same({ id = 7, level = 10, exp = 0, gold = 1000, gems = 3, stamina = 21,
      stages = { [13] = { stars = 2, tries = 2 } }, dirty = { stages = true } }, player)
    assert.same({}, events)
  end)
  it("pays a first clear", function()
    fight(11, 90, 0, 5)
    assert.same({ { stars = 3, gold = 150, gems = 35 } }, { finish(11) })
    assert.same({ id = 7, level = 5, exp = 30, gold = 1150, gems = 38, stamina = 10,
      stages = { [11] = { stars = 3, tries = 3 } }, dirty = { stages = true, base = true } }, player)
    assert.same({ { "replay", "verify", { stage = 11, started_at = NOW - 90 }, "moves" } }, calls)
    assert.same({ { "action", player, "stage_clear", 11 } }, events)
  end)
  -- name, stage, seconds, old stars, level, fallen, then stars, gold, gems
  for _, c in ipairs({
    { "over par", 12, 121, 0, 5, 0, 2, 193, 40 },
    { "with a hero fallen", 12, 100, 0, 5, 1, 2, 193, 40 },
    { "over par with heroes fallen", 12, 121, 0, 5, 2, 1, 155, 35 },
    { "without first gems", 91, 10, 0, 20, 0, 3, 1350, 15 },
    { "with more stars than before", 12, 10, 1, 5, 0, 3, 232, 10 },
    { "with as many stars as before", 12, 10, 3, 5, 0, 3, 232, 0 },
    { "with fewer stars than before", 12, 500, 3, 5, 1, 1, 155, 0 },
    { "twenty levels above", 12, 500, 1, 25, 1, 1, 155, 0 },
    { "twenty-one levels above", 12, 500, 1, 26, 1, 1, 77, 0 },
    { "at level 21 without a minimum", 11, 10, 2, 21, 0, 3, 150, 5 },
    { "at level 22 without a minimum", 11, 10, 2, 22, 0, 3, 75, 5 },
    { "for the first time far above", 11, 10, 0, 50, 0, 3, 150, 35 },
  }) do
    it("pays a win " .. c[1], function()
      fight(c[2], c[3], c[4], c[5], c[6])
      assert.same({ stars = c[7], gold = c[8], gems = c[9] }, finish(c[2]))
      assert.equal(math.max(c[4], c[7]), player.stages[c[2]].stars)
      assert.equal(1000 + c[8], player.gold)
      assert.equal(3 + c[9], player.gems)
    end)
  end
  it("caps the gold held", function()
    fight(11, 10, 0, 5)
    player.gold = 1999990
    finish(11)
    assert.equal(2000000, player.gold)
  end)
end)
