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

describe("battle.finish", function()
  local finish, player, verdict, calls
  before_each(function()
    isolate()
    verdict, calls = { won = true }, {}
    mock.field(require("core.rpc"), "call", function(...) calls[#calls + 1] = copy({ ... }) return verdict end)
    finish = mock.fresh("campaign.battle").finish
  end)
  local function given(stage, stars, seconds, level)
    player = { id = 7, level = level or 10, exp = 3, gold = 1000, gems = 9, stamina = 40,
      stages = { [stage] = { stars = stars, tries = 3, day = 20000 } },
      battle = { stage = stage, team = { 1 }, started_at = NOW - seconds } }
  end
  local function run() return finish(player, { stage = player.battle.stage, replay = "tape" }) end
  local function refuses(code, stage)
    local before = copy(player)
    assert.same({ nil, code }, { finish(player, { stage = stage, replay = "tape" }) })
    assert.same(before, player)
    assert.same({}, emitted)
  end
  it("needs a battle on that stage", function()
    given(11, 0, 10)
    refuses(E.WRONG_STATE, 12)
    player.battle = nil
    refuses(E.WRONG_STATE, 11)
    assert.same({}, calls)
  end)
  it("keeps the battle when there is no verdict", function()
    given(11, 0, 10)
    verdict = nil
    refuses(E.BUSY, 11)
    assert.same({ { "replay", "verify", player.battle, "tape" } }, calls)
  end)
  it("refunds a loss", function()
    given(13, 2, 10)
    verdict = { won = false }
    assert.same({ stars = 0 }, run())
    assert.same({ id = 7, level = 10, exp = 3, gold = 1000, gems = 9, stamina = 51,
      stages = { [13] = { stars = 2, tries = 2, day = 20000 } }, dirty = { stages = true } }, player)
    assert.same({}, emitted)
  end)
  it("settles a perfect first win", function()
    given(12, 0, 10)
    assert.same({ stars = 3, gold = 232, gems = 45 }, run())
    assert.same({ id = 7, level = 10, exp = 48, gold = 1232, gems = 54, stamina = 40,
      stages = { [12] = { stars = 3, tries = 3, day = 20000 } }, dirty = { stages = true, base = true } }, player)
    assert.same({ { "action", player, "stage_clear", 12 } }, emitted)
  end)
  for _, c in ipairs({ { 120, 0, 3, 232 }, { 121, 0, 2, 193 }, { 120, 1, 2, 193 }, { 121, 2, 1, 155 } }) do
    it(("rates %d seconds with %d fallen"):format(c[1], c[2]), function()
      given(12, 0, c[1])
      verdict.fallen = c[2]
      assert.same({ stars = c[3], gold = c[4], gems = 30 + c[3] * 5 }, run())
      assert.equal(c[3], player.stages[12].stars)
    end)
  end
  it("pays gems for new stars only and keeps the best", function()
    for old, want in ipairs({ { 5, 2 }, { 0, 2 }, { 0, 3 } }) do
      given(12, old, 500)
      assert.same({ stars = 2, gold = 193, gems = want[1] }, run())
      assert.equal(want[2], player.stages[12].stars)
    end
  end)
  it("copes without first-clear gems", function()
    given(91, 0, 10, 20)
    assert.same({ stars = 3, gold = 1350, gems = 15 }, run())
  end)
  -- stage, stars held, level, gold
  for _, c in ipairs({ { 12, 1, 25, 193 }, { 12, 1, 26, 96 }, { 12, 0, 50, 193 }, { 11, 3, 21, 125 }, { 11, 3, 22, 62 } }) do
    it(("pays stage %d with %d stars at level %d"):format(c[1], c[2], c[3]), function()
      given(c[1], c[2], 500, c[3])
      assert.equal(c[4], run().gold)
      assert.equal(1000 + c[4], player.gold)
    end)
  end
  it("caps gold", function()
    given(11, 0, 10)
    player.gold = 1999990
    run()
    assert.equal(2000000, player.gold)
  end)
  it("judges farming by the level before the experience", function()
    given(12, 1, 500, 25)
    player.exp = 2499
    assert.equal(193, run().gold)
    assert.equal(26, player.level)
  end)
end)
