local NOW = 1700000000
local MINUTE, HOUR = 60, 3600
local GOLD_CAP = 500000
local ID = 42

local RATES = {
  { id = 1, gold = 600, exp = 90 },
  { id = 2, gold = 1000, exp = 200, drop = "ore" },
  { id = 3, gold = 1750, exp = 320, drop = "crystal" },
  { id = 4, gold = 14400, exp = 7200 },
  { id = 5, gold = 7, exp = 5 },
}

local function copy(value)
  if type(value) ~= "table" then
    return value
  end
  local result = {}
  for k, v in pairs(value) do
    result[k] = copy(v)
  end
  return result
end

describe("idle income at login", function()
  local login, time, mails, grants, exps, pushes

  before_each(function()
    mails, grants, exps, pushes = {}, {}, {}, {}
    time = mock.clock(NOW)
    mock.module("config.const", { gold_cap = GOLD_CAP })
    mock.module("config.idle", copy(RATES))
    mock.module("core.config", mock.fresh("core.config"))
    mock.module("service.mail", {
      send = function(...) table.insert(mails, copy({ ... })) end,
    })
    mock.module("service.push", {
      to_player = function(...) table.insert(pushes, copy({ ... })) end,
    })
    mock.module("service.bag", {
      add = function(player, items, reason) table.insert(grants, { player.id, copy(items), reason }) end,
    })
    mock.module("model.player", {
      add_exp = function(player, amount) table.insert(exps, { player.id, amount }) end,
    })

    -- The listener is called directly, because event.emit would swallow its errors.
    local listeners = {}
    mock.module("core.event", { on = function(name, listener) listeners[name] = listener end })
    mock.fresh("reward.idle")
    login = listeners.login
  end)

  local function absent(seconds, fields)
    local player = { id = ID, gold = 1000, logout_at = NOW - seconds }
    for k, v in pairs(fields or {}) do
      player[k] = v
    end
    return player
  end

  local function assert_unpaid(player)
    local before = copy(player)
    login(player)
    assert.same(before, player)
    assert.same({}, mails)
    assert.same({}, grants)
    assert.same({}, exps)
    assert.same({}, pushes)
  end

  -- Logs in and checks every effect. Whatever `want` leaves out must not happen.
  local function assert_paid(player, want)
    local after = copy(player)
    after.gold = player.gold + want.gold
    after.idle_carry = want.carry or 0
    after.logout_at = nil

    login(player)

    assert.same(after, player)
    assert.same({ { ID, want.exp } }, exps)
    assert.same({
      { ID, "idle_income", { minutes = want.minutes, gold = want.gold, capped = want.capped or false } },
    }, pushes)
    assert.same(want.mailed and { { ID, "idle_overflow", { { id = "gold", count = want.mailed } } } } or {}, mails)
    assert.same(want.drop and { { ID, { { id = want.drop, count = want.count } }, "idle" } } or {}, grants)
  end

  describe("eligibility", function()
    it("pays nothing without a logout", function()
      assert_unpaid({ id = ID, gold = 1000, idle_carry = 30 })
    end)

    it("pays nothing under five minutes", function()
      assert_unpaid(absent(299))
    end)

    it("keeps the carry when the total is under five minutes", function()
      assert_unpaid(absent(270, { idle_carry = 29 }))
    end)

    it("pays nothing when the logout is in the future", function()
      assert_unpaid(absent(-HOUR))
    end)

    it("pays at exactly five minutes", function()
      assert_paid(absent(300), { minutes = 5, gold = 50, exp = 7 })
    end)

    it("counts the carry towards the five minutes", function()
      assert_paid(absent(270, { idle_carry = 30 }), { minutes = 5, gold = 50, exp = 7 })
    end)

    it("pays an absence only once", function()
      local player = absent(HOUR)
      assert_paid(player, { minutes = 60, gold = 600, exp = 90 })
      mails, grants, exps, pushes = {}, {}, {}, {}
      time.advance(HOUR)
      assert_unpaid(player)
    end)
  end)

  describe("whole minutes", function()
    it("carries the odd seconds", function()
      assert_paid(absent(659), { minutes = 10, gold = 100, exp = 15, carry = 59 })
    end)

    it("replaces the old carry", function()
      assert_paid(absent(640, { idle_carry = 45 }), { minutes = 11, gold = 110, exp = 16, carry = 25 })
    end)

    it("pays the carry with the next absence", function()
      local player = absent(640)
      assert_paid(player, { minutes = 10, gold = 100, exp = 15, carry = 40 })
      mails, grants, exps, pushes = {}, {}, {}, {}
      player.logout_at = NOW
      time.advance(321)
      assert_paid(player, { minutes = 6, gold = 60, exp = 9, carry = 1 })
    end)

    it("uses the chapter's rates and rounds them down", function()
      assert_paid(absent(11 * MINUTE, { chapter = 3 }), { minutes = 11, gold = 320, exp = 58 })
    end)

    it("settles even when the income rounds to nothing", function()
      assert_paid(absent(301, { chapter = 5 }), { minutes = 5, gold = 0, exp = 0, carry = 1 })
    end)

    it("follows the server clock", function()
      mock.field(require("core.clock"), "now", function() return NOW + HOUR end)
      assert_paid(absent(HOUR), { minutes = 120, gold = 1200, exp = 180 })
    end)
  end)

  describe("time cap", function()
    it("is not hit a second before eight hours", function()
      assert_paid(absent(8 * HOUR - 1), { minutes = 479, gold = 4790, exp = 718, carry = 59 })
    end)

    it("is not reported at exactly eight hours", function()
      assert_paid(absent(8 * HOUR), { minutes = 480, gold = 4800, exp = 720 })
    end)

    it("drops the odd seconds past eight hours", function()
      assert_paid(absent(8 * HOUR + 1), { minutes = 480, gold = 4800, exp = 720, capped = true })
    end)

    it("applies to the carry too", function()
      assert_paid(absent(8 * HOUR - 10, { idle_carry = 30 }),
        { minutes = 480, gold = 4800, exp = 720, capped = true })
    end)

    for _, case in ipairs({ { 0, 8 }, { 1, 10 }, { 3, 14 }, { 10, 28 } }) do
      local vip, hours = case[1], case[2]
      it(("is %d hours at vip %d"):format(hours, vip), function()
        assert_paid(absent(100 * HOUR + 17, { vip = vip }),
          { minutes = hours * 60, gold = hours * 600, exp = hours * 90, capped = true })
      end)
    end

    it("is not hit by a vip between the base cap and their own", function()
      assert_paid(absent(9 * HOUR + 5, { vip = 1 }), { minutes = 540, gold = 5400, exp = 810, carry = 5 })
    end)
  end)

  describe("pass", function()
    -- Chapter 4 pays 240 gold a minute, and the pass adds 60 for each one covered.
    for _, case in ipairs({
      { "expired long before the logout", -5 * HOUR, 0 },
      { "expired a second before the logout", -1, 0 },
      { "expired at the logout", 0, 0 },
      { "covered less than a minute", 59, 0 },
      { "covered one minute", 60, 60 },
      { "covered part of the absence", 90 * MINUTE + 59, 5400 },
      { "expired a second before the login", 2 * HOUR - 1, 7140 },
      { "expires at the login", 2 * HOUR, 7200 },
      { "outlasts the absence", 50 * HOUR, 7200 },
    }) do
      local name, lasted, bonus = case[1], case[2], case[3]
      it(("adds %d gold when it %s"):format(bonus, name), function()
        assert_paid(absent(2 * HOUR, { chapter = 4, pass_until = NOW - 2 * HOUR + lasted }),
          { minutes = 120, gold = 28800 + bonus, exp = 14400 })
      end)
    end

    it("rounds the bonus down", function()
      assert_paid(absent(19 * MINUTE, { chapter = 3, pass_until = NOW + HOUR }),
        { minutes = 19, gold = 554 + 138, exp = 101 })
    end)

    it("covers no more than the capped time", function()
      assert_paid(absent(20 * HOUR, { pass_until = NOW + HOUR }),
        { minutes = 480, gold = 6000, exp = 720, capped = true })
    end)

    it("is counted from the logout when the cap was hit", function()
      assert_paid(absent(20 * HOUR, { pass_until = NOW - 18 * HOUR }),
        { minutes = 480, gold = 5100, exp = 720, capped = true })
    end)

    it("gains nothing from the carry when it expired before the logout", function()
      assert_paid(absent(HOUR, { idle_carry = 50, pass_until = NOW - 2 * HOUR }),
        { minutes = 60, gold = 600, exp = 90, carry = 50 })
    end)

    it("does not raise the drops", function()
      assert_paid(absent(6 * HOUR, { chapter = 2, pass_until = NOW + HOUR }),
        { minutes = 360, gold = 7500, exp = 1200, drop = "ore", count = 4 })
    end)
  end)

  describe("gold cap", function()
    it("sends no mail just under the cap", function()
      assert_paid(absent(HOUR, { gold = GOLD_CAP - 601 }), { minutes = 60, gold = 600, exp = 90 })
    end)

    it("sends no mail exactly at the cap", function()
      assert_paid(absent(HOUR, { gold = GOLD_CAP - 600 }), { minutes = 60, gold = 600, exp = 90 })
    end)

    it("mails a single coin of overflow", function()
      assert_paid(absent(HOUR, { gold = GOLD_CAP - 599 }), { minutes = 60, gold = 599, exp = 90, mailed = 1 })
    end)

    it("mails all the gold to a full purse, and still pays the rest", function()
      assert_paid(absent(3 * HOUR, { gold = GOLD_CAP, chapter = 2 }),
        { minutes = 180, gold = 0, exp = 600, mailed = 3000, drop = "ore", count = 2 })
    end)

    it("counts the pass bonus", function()
      assert_paid(absent(HOUR, { gold = GOLD_CAP - 700, pass_until = NOW + HOUR }),
        { minutes = 60, gold = 700, exp = 90, mailed = 50 })
    end)
  end)

  describe("drops", function()
    it("gives none under ninety minutes", function()
      assert_paid(absent(90 * MINUTE - 1, { chapter = 2 }), { minutes = 89, gold = 1483, exp = 296, carry = 59 })
    end)

    it("gives one at ninety minutes", function()
      assert_paid(absent(90 * MINUTE, { chapter = 2 }),
        { minutes = 90, gold = 1500, exp = 300, drop = "ore", count = 1 })
    end)

    it("rounds down", function()
      assert_paid(absent(269 * MINUTE, { chapter = 3 }),
        { minutes = 269, gold = 7845, exp = 1434, drop = "crystal", count = 2 })
    end)

    it("counts only the capped time", function()
      assert_paid(absent(30 * HOUR, { chapter = 3 }),
        { minutes = 480, gold = 14000, exp = 2560, capped = true, drop = "crystal", count = 5 })
    end)

    it("gives none in a chapter without a drop", function()
      assert_paid(absent(3 * HOUR, { chapter = 1 }), { minutes = 180, gold = 1800, exp = 270 })
    end)
  end)
end)
