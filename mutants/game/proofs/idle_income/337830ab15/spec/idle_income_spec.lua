local NOW = 1700000000
local MINUTE, HOUR = 60, 3600
local GOLD_CAP = 2000000
local ID = 42

local RATES = {
  { id = 1, gold = 600, exp = 90 },
  { id = 2, gold = 1000, exp = 200, drop = "ore" },
  { id = 3, gold = 1750, exp = 320, drop = "crystal" },
  { id = 4, gold = 14400, exp = 6000 },
}

describe("idle income", function()
  local time, listeners, mails, grants, exps, pushes, on_exp

  local function copy(t)
    local result = {}
    for k, v in pairs(t) do
      result[k] = v
    end
    return result
  end

  -- Not the real event bus, which would swallow errors raised by the listener.
  local function login(player)
    listeners.login(player)
    return player
  end

  local function away_for(seconds, fields)
    local player = { id = ID, gold = 500, logout_at = NOW - seconds }
    for k, v in pairs(fields or {}) do
      player[k] = v
    end
    return player
  end

  local function settle(seconds, fields)
    return login(away_for(seconds, fields))
  end

  local function assert_ignored(player)
    local before = copy(player)
    login(player)
    assert.same(before, player)
    assert.same({}, mails)
    assert.same({}, grants)
    assert.same({}, exps)
    assert.same({}, pushes)
  end

  -- Checks every effect of one settlement. Mail and drops that are not named must not happen.
  local function assert_paid(player, want)
    assert.same({
      { ID, "idle_income", { minutes = want.minutes, gold = want.gold, capped = want.capped or false } },
    }, pushes)
    assert.equal(want.balance or 500 + want.gold, player.gold)
    assert.equal(want.carry or 0, player.idle_carry)
    assert.is_nil(player.logout_at)
    assert.same({ { player, want.exp } }, exps)
    assert.equal(player, exps[1][1])
    if want.mailed then
      assert.same({ { ID, "idle_overflow", { { id = "gold", count = want.mailed } } } }, mails)
    else
      assert.same({}, mails)
    end
    if want.drop then
      assert.same({ { player, { want.drop }, "idle" } }, grants)
      assert.equal(player, grants[1][1])
    else
      assert.same({}, grants)
    end
  end

  before_each(function()
    listeners, mails, grants, exps, pushes, on_exp = {}, {}, {}, {}, {}, nil
    time = mock.clock(NOW)
    mock.module("core.event", {
      on = function(name, listener) listeners[name] = listener end,
    })
    mock.module("config.const", { gold_cap = GOLD_CAP })
    mock.module("config.idle", RATES)
    mock.module("core.config", mock.fresh("core.config"))
    mock.module("service.mail", { send = function(...) mails[#mails + 1] = { ... } end })
    mock.module("service.bag", { add = function(...) grants[#grants + 1] = { ... } end })
    mock.module("service.push", { to_player = function(...) pushes[#pushes + 1] = { ... } end })
    mock.module("model.player", {
      add_exp = function(...)
        exps[#exps + 1] = { ... }
        if on_exp then
          on_exp(...)
        end
      end,
    })
    mock.fresh("reward.idle")
  end)

  describe("eligibility", function()
    it("ignores a player who has never logged out", function()
      assert_ignored({ id = ID, gold = 500, idle_carry = 30 })
    end)

    it("ignores an absence just under five minutes", function()
      assert_ignored(away_for(299))
    end)

    it("keeps the carry when the absence is too short", function()
      assert_ignored(away_for(269, { idle_carry = 30 }))
    end)

    it("ignores a logout in the future", function()
      assert_ignored(away_for(-HOUR))
    end)

    it("pays exactly five minutes, at chapter 1 for an old save", function()
      assert_paid(settle(300), { minutes = 5, gold = 50, exp = 7 })
    end)

    it("counts the carry towards the five minutes", function()
      assert_paid(settle(270, { idle_carry = 30 }), { minutes = 5, gold = 50, exp = 7 })
    end)

    it("pays an absence only once", function()
      local player = settle(HOUR)
      time.advance(HOUR)
      assert_paid(login(player), { minutes = 60, gold = 600, exp = 90 })
    end)
  end)

  describe("rounding and carry", function()
    it("pays whole minutes and carries the odd seconds", function()
      assert_paid(settle(659), { minutes = 10, gold = 100, exp = 15, carry = 59 })
    end)

    it("replaces the old carry", function()
      assert_paid(settle(640, { idle_carry = 45 }), { minutes = 11, gold = 110, exp = 16, carry = 25 })
    end)

    it("rounds gold and exp down", function()
      assert_paid(settle(7 * MINUTE, { chapter = 2 }), { minutes = 7, gold = 116, exp = 23 })
    end)

    it("carries seconds into the next absence", function()
      local player = settle(330)
      player.logout_at = NOW
      time.advance(330)
      exps, pushes = {}, {}
      assert_paid(login(player), { minutes = 6, gold = 60, exp = 9, balance = 610 })
    end)
  end)

  describe("time cap", function()
    it("is not hit a second before eight hours", function()
      assert_paid(settle(8 * HOUR - 1), { minutes = 479, gold = 4790, exp = 718, carry = 59 })
    end)

    it("is not reported at exactly eight hours", function()
      assert_paid(settle(8 * HOUR), { minutes = 480, gold = 4800, exp = 720 })
    end)

    it("is reported a second later, and nothing is carried", function()
      assert_paid(settle(8 * HOUR + 1), { minutes = 480, gold = 4800, exp = 720, capped = true })
    end)

    it("includes the carry", function()
      assert_paid(settle(8 * HOUR - 10, { vip = 0, idle_carry = 30 }),
        { minutes = 480, gold = 4800, exp = 720, capped = true })
    end)

    it("is ten hours at VIP 1", function()
      assert_paid(settle(50 * HOUR + 17, { vip = 1 }), { minutes = 600, gold = 6000, exp = 900, capped = true })
    end)

    it("is fourteen hours at VIP 3", function()
      assert_paid(settle(50 * HOUR, { vip = 3 }), { minutes = 840, gold = 8400, exp = 1260, capped = true })
    end)

    it("is not reported for a VIP within the longer cap", function()
      assert_paid(settle(9 * HOUR + 5, { vip = 1 }), { minutes = 540, gold = 5400, exp = 810, carry = 5 })
    end)
  end)

  describe("pass", function()
    it("adds a quarter when it covers the whole absence", function()
      assert_paid(settle(2 * HOUR, { pass_until = NOW + 24 * HOUR }), { minutes = 120, gold = 1500, exp = 180 })
    end)

    it("adds only for the minutes before it expired", function()
      assert_paid(settle(3 * HOUR, { chapter = 4, pass_until = NOW - HOUR }),
        { minutes = 180, gold = 43200 + 7200, exp = 18000 })
    end)

    it("does not count a partly covered minute", function()
      assert_paid(settle(HOUR, { pass_until = NOW - HOUR + 659 }), { minutes = 60, gold = 625, exp = 90 })
    end)

    it("counts a single covered minute, rounding down", function()
      assert_paid(settle(HOUR, { pass_until = NOW - HOUR + 60 }), { minutes = 60, gold = 602, exp = 90 })
    end)

    it("adds nothing when it expired at logout", function()
      assert_paid(settle(HOUR, { pass_until = NOW - HOUR }), { minutes = 60, gold = 600, exp = 90 })
    end)

    it("takes nothing away when it expired before logout", function()
      assert_paid(settle(HOUR, { pass_until = NOW - 5 * HOUR }), { minutes = 60, gold = 600, exp = 90 })
    end)

    it("is limited by the time cap", function()
      assert_paid(settle(20 * HOUR, { pass_until = NOW + HOUR }),
        { minutes = 480, gold = 6000, exp = 720, capped = true })
    end)

    it("uses the chapter's rate and leaves exp and drops alone", function()
      assert_paid(settle(3 * HOUR, { chapter = 3, pass_until = NOW + HOUR }),
        { minutes = 180, gold = 5250 + 1312, exp = 960, drop = { id = "crystal", count = 2 } })
    end)
  end)

  describe("gold cap", function()
    it("sends no mail just under the cap", function()
      assert_paid(settle(HOUR, { gold = GOLD_CAP - 601 }),
        { minutes = 60, gold = 600, exp = 90, balance = GOLD_CAP - 1 })
    end)

    it("sends no mail on reaching the cap exactly", function()
      assert_paid(settle(HOUR, { gold = GOLD_CAP - 600 }),
        { minutes = 60, gold = 600, exp = 90, balance = GOLD_CAP })
    end)

    it("mails a single coin of overflow", function()
      assert_paid(settle(HOUR, { gold = GOLD_CAP - 599 }),
        { minutes = 60, gold = 599, exp = 90, balance = GOLD_CAP, mailed = 1 })
    end)

    it("mails all the gold at the cap, and still pays exp and drops", function()
      assert_paid(settle(90 * MINUTE, { gold = GOLD_CAP, chapter = 2 }),
        { minutes = 90, gold = 0, exp = 300, balance = GOLD_CAP, mailed = 1500, drop = { id = "ore", count = 1 } })
    end)

    it("includes the pass bonus in the overflow", function()
      assert_paid(settle(HOUR, { gold = GOLD_CAP - 650, pass_until = NOW + HOUR }),
        { minutes = 60, gold = 650, exp = 90, balance = GOLD_CAP, mailed = 100 })
    end)

    pending("a player already over the gold cap should not lose held gold to the mail or be shown negative income")
  end)

  describe("drops", function()
    it("gives none under ninety minutes", function()
      assert_paid(settle(90 * MINUTE - 1, { chapter = 2 }), { minutes = 89, gold = 1483, exp = 296, carry = 59 })
    end)

    it("gives one at ninety minutes", function()
      assert_paid(settle(90 * MINUTE, { chapter = 2 }),
        { minutes = 90, gold = 1500, exp = 300, drop = { id = "ore", count = 1 } })
    end)

    it("counts only the time within the cap", function()
      assert_paid(settle(30 * HOUR, { chapter = 3 }),
        { minutes = 480, gold = 14000, exp = 2560, capped = true, drop = { id = "crystal", count = 5 } })
    end)

    it("gives none in a chapter without a drop", function()
      assert_paid(settle(3 * HOUR, { chapter = 1 }), { minutes = 180, gold = 1800, exp = 270 })
    end)
  end)

  it("settles the record before granting exp, which can run level-up listeners", function()
    local seen
    on_exp = function(player) seen = copy(player) end
    settle(HOUR + 7)
    assert.same({ id = ID, gold = 1100, idle_carry = 7 }, seen)
  end)

  it("leaves the rest of the record alone", function()
    assert.same({ id = ID, gold = 1750, idle_carry = 0, vip = 2, chapter = 2, pass_until = NOW + HOUR },
      settle(HOUR, { vip = 2, chapter = 2, pass_until = NOW + HOUR }))
  end)
end)
