local NOW, MINUTE, HOUR = 1700000000, 60, 3600
local ID, GOLD_CAP = 42, 2000000

local RATES = {
  { gold = 600, exp = 90 },
  { gold = 1000, exp = 200, drop = "ore" },
  { gold = 1750, exp = 320, drop = "crystal" },
  { gold = 14400, exp = 3600 }, -- 240 gold, 60 pass gold and 60 exp a minute
  { gold = 60, exp = 1 },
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
  local listeners, calls, time

  local function record(name, ...)
    table.insert(calls[name], { ... })
  end

  before_each(function()
    listeners = {}
    time = mock.clock(NOW)
    mock.module("config.const", { gold_cap = GOLD_CAP })
    mock.module("core.config", {
      get = function(sheet, id)
        assert.equal("idle", sheet)
        return copy(RATES[id])
      end,
    })
    -- The listener is called directly, because event.emit would swallow its errors.
    mock.module("core.event", { on = function(name, fn) listeners[name] = fn end })
    mock.module("model.player", { add_exp = function(...) record("exp", ...) end })
    mock.module("service.bag", { add = function(...) record("bag", ...) end })
    mock.module("service.mail", { send = function(...) record("mail", ...) end })
    mock.module("service.push", { to_player = function(...) record("push", ...) end })
    mock.fresh("reward.idle")
  end)

  local function away_for(seconds, fields)
    local player = { id = ID, gold = 500, level = 1, exp = 0, logout_at = NOW - seconds }
    for k, v in pairs(fields or {}) do
      player[k] = v
    end
    return player
  end

  local function login(player)
    calls = { exp = {}, bag = {}, mail = {}, push = {} }
    listeners.login(player)
  end

  local function assert_unpaid(player)
    local before = copy(player)
    login(player)
    assert.same(before, player)
    assert.same({ exp = {}, bag = {}, mail = {}, push = {} }, calls)
  end

  -- Logs in and checks every effect. What `want` leaves out must not happen.
  local function assert_paid(player, want)
    local after = copy(player)
    after.gold = player.gold + want.gold
    after.idle_carry = want.carry or 0
    after.logout_at = nil
    login(player)
    assert.same(after, player)
    assert.same({
      exp = { { player, want.exp } },
      bag = want.drop and { { player, { want.drop }, "idle" } } or {},
      mail = want.mailed and { { ID, "idle_overflow", { { id = "gold", count = want.mailed } } } } or {},
      push = { { ID, "idle_income", { minutes = want.minutes, gold = want.gold, capped = want.capped or false } } },
    }, calls)
    assert.is_true(rawequal(player, calls.exp[1][1]))
    if want.drop then
      assert.is_true(rawequal(player, calls.bag[1][1]))
    end
  end

  describe("eligibility", function()
    it("pays nothing to a player who never logged out", function()
      assert_unpaid({ id = ID, gold = 500, idle_carry = 30 })
    end)

    it("pays nothing under five minutes", function()
      assert_unpaid(away_for(0))
      assert_unpaid(away_for(299))
      assert_unpaid(away_for(269, { idle_carry = 30 }))
    end)

    it("pays nothing for a logout in the future", function()
      assert_unpaid(away_for(-HOUR))
    end)

    it("pays at exactly five minutes", function()
      assert_paid(away_for(300), { minutes = 5, gold = 50, exp = 7 })
    end)

    it("counts carried seconds towards the five minutes", function()
      assert_paid(away_for(270, { idle_carry = 30 }), { minutes = 5, gold = 50, exp = 7 })
    end)

    it("pays an absence only once", function()
      local player = away_for(HOUR)
      assert_paid(player, { minutes = 60, gold = 600, exp = 90 })
      assert_unpaid(player)
    end)

    it("follows the server clock", function()
      mock.field(require("core.clock"), "now", function() return NOW + HOUR end)
      assert_paid(away_for(0), { minutes = 60, gold = 600, exp = 90 })
    end)
  end)

  describe("rounding", function()
    it("pays whole minutes and carries the rest", function()
      assert_paid(away_for(359), { minutes = 5, gold = 50, exp = 7, carry = 59 })
    end)

    it("spends the carry on the next absence", function()
      local player = away_for(645)
      assert_paid(player, { minutes = 10, gold = 100, exp = 15, carry = 45 })
      player.logout_at = NOW
      time.advance(620)
      assert_paid(player, { minutes = 11, gold = 110, exp = 16, carry = 5 })
    end)

    it("rounds gold and exp down", function()
      assert_paid(away_for(5 * MINUTE, { chapter = 3 }), { minutes = 5, gold = 145, exp = 26 })
    end)

    it("still pays gold when the exp rounds to nothing", function()
      assert_paid(away_for(5 * MINUTE, { chapter = 5 }), { minutes = 5, gold = 5, exp = 0 })
    end)
  end)

  describe("time cap", function()
    it("is not hit a second short of eight hours", function()
      assert_paid(away_for(8 * HOUR - 1), { minutes = 479, gold = 4790, exp = 718, carry = 59 })
    end)

    it("is not reported at exactly eight hours", function()
      assert_paid(away_for(8 * HOUR), { minutes = 480, gold = 4800, exp = 720 })
    end)

    it("is reported a second later, and nothing is carried", function()
      assert_paid(away_for(8 * HOUR + 1), { minutes = 480, gold = 4800, exp = 720, capped = true })
    end)

    it("counts carried seconds", function()
      assert_paid(away_for(8 * HOUR - 10, { idle_carry = 30 }),
        { minutes = 480, gold = 4800, exp = 720, capped = true })
    end)

    for _, case in ipairs({ { 0, 480, 4800, 720 }, { 1, 600, 6000, 900 }, { 3, 840, 8400, 1260 } }) do
      it("is " .. case[2] .. " minutes at vip " .. case[1], function()
        assert_paid(away_for(48 * HOUR + 17, { vip = case[1] }),
          { minutes = case[2], gold = case[3], exp = case[4], capped = true })
      end)
    end

    it("is not hit by a vip after nine hours", function()
      assert_paid(away_for(9 * HOUR, { vip = 1 }), { minutes = 540, gold = 5400, exp = 810 })
    end)
  end)

  describe("pass", function()
    for _, case in ipairs({
      { "adds a quarter when it outlasts the absence", 5 * HOUR, 18000 },
      { "adds a quarter when it ends at login", HOUR, 18000 },
      { "adds gold only for the minutes covered", 20 * MINUTE, 15600 },
      { "ignores a partly covered minute", 21 * MINUTE - 1, 15600 },
      { "pays for a single covered minute", MINUTE, 14460 },
      { "adds nothing for less than a minute", 59, 14400 },
      { "adds nothing when it ended at logout", 0, 14400 },
      { "takes nothing when it ended before logout", -HOUR, 14400 },
    }) do
      it(case[1], function()
        assert_paid(away_for(HOUR, { chapter = 4, pass_until = NOW - HOUR + case[2] }),
          { minutes = 60, gold = case[3], exp = 3600 })
      end)
    end

    it("rounds the bonus down on its own", function()
      assert_paid(away_for(7 * MINUTE, { pass_until = NOW + HOUR }), { minutes = 7, gold = 87, exp = 10 })
      assert_paid(away_for(10 * MINUTE, { chapter = 2, pass_until = NOW + HOUR }),
        { minutes = 10, gold = 207, exp = 33 })
    end)

    it("adds nothing beyond the time cap", function()
      assert_paid(away_for(20 * HOUR, { pass_until = NOW }),
        { minutes = 480, gold = 6000, exp = 720, capped = true })
    end)
  end)

  describe("gold cap", function()
    for _, case in ipairs({
      { "mails nothing just under the cap", room = 601, gold = 600 },
      { "mails nothing on reaching the cap exactly", room = 600, gold = 600 },
      { "mails a single coin over the cap", room = 599, gold = 599, mailed = 1 },
      { "mails what does not fit", room = 150, gold = 150, mailed = 450 },
      { "mails everything when the purse is full", room = 0, gold = 0, mailed = 600 },
    }) do
      it(case[1], function()
        assert_paid(away_for(HOUR, { gold = GOLD_CAP - case.room }),
          { minutes = 60, gold = case.gold, exp = 90, mailed = case.mailed })
      end)
    end

    it("counts the pass bonus and leaves drops alone", function()
      assert_paid(away_for(3 * HOUR, { chapter = 2, gold = GOLD_CAP - 3100, pass_until = NOW }),
        { minutes = 180, gold = 3100, exp = 600, mailed = 650, drop = { id = "ore", count = 2 } })
    end)

    pending("a player already over the gold cap should keep that gold, but it is taken and the income is negative")
  end)

  describe("drops", function()
    it("gives none before ninety minutes", function()
      assert_paid(away_for(90 * MINUTE - 1, { chapter = 2 }), { minutes = 89, gold = 1483, exp = 296, carry = 59 })
    end)

    it("gives one at ninety minutes", function()
      assert_paid(away_for(90 * MINUTE, { chapter = 2 }),
        { minutes = 90, gold = 1500, exp = 300, drop = { id = "ore", count = 1 } })
    end)

    it("rounds the count down", function()
      assert_paid(away_for(269 * MINUTE, { chapter = 3 }),
        { minutes = 269, gold = 7845, exp = 1434, drop = { id = "crystal", count = 2 } })
    end)

    it("stops at the time cap", function()
      assert_paid(away_for(24 * HOUR, { chapter = 3 }),
        { minutes = 480, gold = 14000, exp = 2560, capped = true, drop = { id = "crystal", count = 5 } })
    end)

    it("gives none in a chapter without a drop", function()
      assert_paid(away_for(3 * HOUR, { chapter = 1 }), { minutes = 180, gold = 1800, exp = 270 })
    end)
  end)
end)
