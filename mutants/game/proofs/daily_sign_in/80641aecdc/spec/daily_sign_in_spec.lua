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

describe("daily sign-in", function()
  local E = require("core.errcode")
  local H, D, DAY = 3600, 86400, 20000
  local START = DAY * D - 3 * H -- 05:00 in the realm's zone
  local NOW = START + 2 * H
  local module, player, time, ledger, events
  local function last(days_ago, streak)
    player.sign_in = { day = DAY - days_ago, at = NOW - days_ago * D, offset = 8 * H, streak = streak, total = 40 }
  end
  local function refused(code)
    local before = copy(player)
    assert.same({ nil, code }, { module.sign_in(player) })
    assert.same(before, player)
    assert.same({}, ledger)
    assert.same({}, events)
  end
  before_each(function()
    time = mock.clock(NOW)
    mock.module("core.router", { register = function() end })
    ledger, events = record("core.rpc", "send"), record("core.event", "emit")
    module = mock.fresh("reward.sign_in")
    player = { id = 7, bag = {}, sign_in = {} }
  end)

  it("pays and records the first sign-in", function()
    assert.same({ { streak = 1, next_at = START + D } }, { module.sign_in(player) })
    assert.same({ id = 7, bag = { potion = 3 }, dirty = { sign_in = true, bag = true },
      sign_in = { day = DAY, at = NOW, offset = 8 * H, streak = 1, total = 1 } }, player)
    assert.same({ { "ledger", "item", 7, "potion", 3, "sign_in" } }, ledger)
    assert.same({ { "action", player, "sign_in" } }, events)
  end)
  it("refuses until the reset hour, and accepts from it", function()
    last(1, 1)
    player.sign_in.at = START - 10
    time.set(START - 1)
    refused(E.ALREADY_CLAIMED)
    time.set(START)
    assert.same({ streak = 2, next_at = START + D }, module.sign_in(player))
    assert.same({ day = DAY, at = START, offset = 8 * H, streak = 2, total = 41 }, player.sign_in)
  end)
  it("refuses when the recorded day is ahead", function()
    last(-1, 1)
    player.utc_offset = 7 * H
    refused(E.ALREADY_CLAIMED)
  end)
  it("follows the player's own zone", function()
    player.utc_offset = -5 * H
    assert.same({ streak = 1, next_at = DAY * D + 10 * H }, module.sign_in(player))
    assert.same({ day = DAY - 1, at = NOW, offset = -5 * H, streak = 1, total = 1 }, player.sign_in)
  end)
  for _, zone in ipairs({ 7, 9 }) do
    it("needs twenty hours after a move to zone " .. zone, function()
      last(1, 3)
      player.utc_offset = zone * H
      player.sign_in.at = NOW - 20 * H + 1
      refused(E.TOO_FAST)
      time.advance(1)
      assert.equal(4, module.sign_in(player).streak)
      assert.equal(zone * H, player.sign_in.offset)
    end)
  end
  it("does not ask for a saver when no day was missed", function()
    local takes = record("service.bag", "take")
    last(1, 2)
    assert.equal(3, module.sign_in(player).streak)
    assert.same({}, takes)
  end)
  -- days missed, savers held, new streak, savers left
  for _, case in ipairs({ { 1, 1, 3 }, { 1, 5, 3, 4 }, { 2, 5, 3, 3 }, { 2, 1, 1, 1 }, { 1, nil, 1 }, { 3, 5, 1, 5 } }) do
    it(("handles %d missed days with %d savers"):format(case[1], case[2] or 0), function()
      last(case[1] + 1, 2)
      player.bag.streak_saver = case[2]
      assert.equal(case[3], module.sign_in(player).streak)
      assert.equal(case[4], player.bag.streak_saver)
      assert.equal(case[3], player.sign_in.streak)
      assert.equal(41, player.sign_in.total)
    end)
  end
  -- new streak, vip, reward
  for _, case in ipairs({
    { 2, nil, { ore = 10 } }, { 2, 0, { ore = 10 } }, { 2, 1, { ore = 20 } }, { 3, 9, { sweep_ticket = 4 } },
    { 4, 2, { ore = 25 } }, { 4, 3, { ore = 50 } }, { 4, 4, { ore = 50 } }, { 7, 0, { summon_scroll = 2 } },
    { 8, 0, { potion = 3 } }, { 16, 0, { ore = 10 } },
  }) do
    it(("pays day %d at vip %s"):format(case[1], tostring(case[2])), function()
      last(1, case[1] - 1)
      player.vip = case[2]
      assert.equal(case[1], module.sign_in(player).streak)
      assert.same(case[3], player.bag)
    end)
  end
end)
