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

describe("sign_in", function()
  local sign_in, player
  before_each(function()
    isolate()
    sign_in = mock.fresh("reward.sign_in").sign_in
    player = { id = 7, bag = {}, sign_in = {} }
  end)
  local function last(days_ago, streak)
    player.sign_in = { day = 20000 - days_ago, at = NOW - days_ago * DAY, offset = 8 * HOUR, streak = streak, total = 40 }
  end
  local function refuses(code)
    local before = copy(player)
    assert.same({ nil, code }, { sign_in(player) })
    assert.same(before, player)
    assert.same({}, sent)
    assert.same({}, emitted)
  end
  it("records and pays a first sign-in", function()
    assert.same({ streak = 1, next_at = RESET + DAY }, sign_in(player))
    assert.same({ day = 20000, at = NOW, offset = 8 * HOUR, streak = 1, total = 1 }, player.sign_in)
    assert.same({ sign_in = true, bag = true }, player.dirty)
    assert.same({ { "ledger", "item", 7, "potion", 3, "sign_in" } }, sent)
    assert.same({ { "action", player, "sign_in" } }, emitted)
  end)
  it("refuses the same or an earlier day", function()
    last(0, 2)
    refuses(E.ALREADY_CLAIMED)
    last(-1, 2)
    refuses(E.ALREADY_CLAIMED)
  end)
  it("turns the day at the reset hour, however recent the last claim", function()
    last(1, 2)
    player.sign_in.at = RESET - 10
    clock.set(RESET - 1)
    refuses(E.ALREADY_CLAIMED)
    clock.set(RESET)
    assert.same({ streak = 3, next_at = RESET + DAY }, sign_in(player))
    assert.same({ day = 20000, at = RESET, offset = 8 * HOUR, streak = 3, total = 41 }, player.sign_in)
  end)
  it("follows the player's zone", function()
    player.utc_offset = -5 * HOUR
    assert.same({ streak = 1, next_at = RESET + 13 * HOUR }, sign_in(player))
    assert.same({ day = 19999, at = NOW, offset = -5 * HOUR, streak = 1, total = 1 }, player.sign_in)
  end)
  it("waits 20 hours after a change of zone", function()
    last(1, 2)
    player.utc_offset = 10 * HOUR
    player.sign_in.at = NOW - 20 * HOUR + 1
    refuses(E.TOO_FAST)
    clock.advance(1)
    assert.same({ streak = 3, next_at = RESET + 22 * HOUR }, sign_in(player))
    assert.equal(10 * HOUR, player.sign_in.offset)
  end)
  -- days missed, savers held, new streak, savers left
  for _, c in ipairs({ { 0, 5, 3, 5 }, { 1, 5, 3, 4 }, { 2, 5, 3, 3 }, { 2, 2, 3 }, { 3, 5, 1, 5 }, { 2, 1, 1, 1 }, { 1, 0, 1, 0 } }) do
    it(("misses %d days with %d savers"):format(c[1], c[2]), function()
      last(c[1] + 1, 2)
      player.bag.streak_saver = c[2]
      assert.equal(c[3], sign_in(player).streak)
      assert.equal(c[3], player.sign_in.streak)
      assert.equal(41, player.sign_in.total)
      assert.equal(c[4], player.bag.streak_saver)
      assert.equal(c[1] > 0 and c[3] == 3 and 2 or 1, #sent)
    end)
  end
  for _, c in ipairs({ { 2, "ore", 10 }, { 2, "ore", 10, 0 }, { 2, "ore", 20, 1 }, { 3, "sweep_ticket", 4, 9 },
    { 4, "ore", 25, 2 }, { 4, "ore", 50, 3 }, { 4, "ore", 50, 4 }, { 7, "summon_scroll", 2 }, { 8, "potion", 3 },
    { 16, "ore", 10 } }) do
    it(("pays day %d at vip %s"):format(c[1], c[4]), function()
      last(1, c[1] - 1)
      player.vip = c[4]
      assert.equal(c[1], sign_in(player).streak)
      assert.same({ [c[2]] = c[3] }, player.bag)
    end)
  end
end)
