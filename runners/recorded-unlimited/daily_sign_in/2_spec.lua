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

describe("sign_in", function()
  local E = require("core.errcode")
  local H, D, DAY = 3600, 86400, 20000
  local T = 1727989200 -- the start of DAY in the realm's zone
  local NOW = T + 2 * H
  local M, clock, player, adds, events
  before_each(function()
    clock = mock.clock(NOW)
    record("core.rpc", "send")
    adds, events = record("service.bag", "add"), record("core.event", "emit")
    M = boot("reward.sign_in")
    player = { id = 7, bag = {}, sign_in = {} }
  end)
  local function signed(days_ago, streak)
    player.sign_in = { day = DAY - days_ago, at = NOW - days_ago * D, offset = 8 * H, streak = streak, total = 40 }
  end
  local function refused(code)
    local before = copy(player)
    assert.same({ nil, code }, { M.sign_in(player) })
    assert.same(before, player)
    assert.same({}, adds)
    assert.same({}, events)
  end

  it("starts a streak", function()
    assert.same({ { streak = 1, next_at = T + D } }, { M.sign_in(player) })
    assert.same({ day = DAY, at = NOW, offset = 8 * H, streak = 1, total = 1 }, player.sign_in)
    assert.same({ sign_in = true }, player.dirty)
    assert.same({ { player, { { id = "potion", count = 3 } }, "sign_in" } }, adds)
    assert.same({ { "action", player, "sign_in" } }, events)
  end)
  it("continues a streak without spending savers", function()
    signed(1, 3)
    player.bag.streak_saver = 2
    assert.same({ streak = 4, next_at = T + D }, M.sign_in(player))
    assert.same({ day = DAY, at = NOW, offset = 8 * H, streak = 4, total = 41 }, player.sign_in)
    assert.same({ streak_saver = 2 }, player.bag)
    assert.same({ sign_in = true }, player.dirty)
  end)
  it("refuses the same or an earlier day", function()
    signed(0, 1)
    refused(E.ALREADY_CLAIMED)
    signed(-1, 1)
    refused(E.ALREADY_CLAIMED)
  end)
  it("turns the day at the reset hour", function()
    signed(1, 1)
    player.sign_in.at = T - 10
    clock.set(T - 1)
    refused(E.ALREADY_CLAIMED)
    clock.set(T)
    assert.equal(2, M.sign_in(player).streak)
  end)
  it("follows the player's zone", function()
    player.utc_offset = 0
    assert.same({ streak = 1, next_at = T + 8 * H }, M.sign_in(player))
    assert.same({ day = DAY - 1, at = NOW, offset = 0, streak = 1, total = 1 }, player.sign_in)
  end)
  for _, zone in ipairs({ 7, 9 }) do
    it("waits twenty hours after a move to zone " .. zone, function()
      signed(1, 1)
      player.utc_offset = zone * H
      player.sign_in.at = NOW - 20 * H + 1
      refused(E.TOO_FAST)
      player.sign_in.at = NOW - 20 * H
      assert.same({ streak = 2, next_at = T + D + (8 - zone) * H }, M.sign_in(player))
      assert.equal(zone * H, player.sign_in.offset)
    end)
  end
  -- missed days, savers held, streak after, savers left
  for _, c in ipairs({ { 1, 5, 4, 4 }, { 2, 5, 4, 3 }, { 3, 5, 1, 5 }, { 2, 1, 1, 1 }, { 1, 0, 1, 0 } }) do
    it(("handles %d missed days with %d savers"):format(c[1], c[2]), function()
      signed(c[1] + 1, 3)
      player.bag.streak_saver = c[2]
      assert.equal(c[3], M.sign_in(player).streak)
      assert.equal(c[3], player.sign_in.streak)
      assert.equal(41, player.sign_in.total)
      assert.equal(c[4], player.bag.streak_saver)
    end)
  end
  for _, c in ipairs({ { 2, "ore", 10 }, { 2, "ore", 10, 0 }, { 2, "ore", 20, 1 }, { 3, "sweep_ticket", 4, 9 },
    { 4, "ore", 25, 2 }, { 4, "ore", 50, 3 }, { 4, "ore", 50, 4 }, { 7, "summon_scroll", 2 }, { 8, "potion", 3 },
    { 16, "ore", 10 } }) do
    it(("pays day %d at vip %s"):format(c[1], tostring(c[4])), function()
      signed(1, c[1] - 1)
      player.vip = c[4]
      assert.equal(c[1], M.sign_in(player).streak)
      assert.same({ { id = c[2], count = c[3] } }, adds[1][2])
    end)
  end
end)
