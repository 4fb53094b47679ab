local NOW, MINUTE, HOUR, GOLD_CAP = 1700000000, 60, 3600, 2000000

describe("idle income", function()
  local time, listeners, mails, grants, exps, pushes

  local function copy(value)
    if type(value) ~= "table" then return value end
    local result = {}
    for k, v in pairs(value) do result[k] = copy(v) end
    return result
  end

  local function away_for(seconds, fields)
    local player = { id = 42, level = 1, exp = 0, gold = 100, logout_at = NOW - seconds }
    for k, v in pairs(fields or {}) do player[k] = v end
    return player
  end

  -- Listeners are called directly, because event.emit would swallow their errors.
  local function login(player)
    mails, grants, exps, pushes = {}, {}, {}, {}
    for _, listener in ipairs(listeners.login) do listener(player) end
  end

  -- Logs in, and checks every effect on the record and on the services.
  local function assert_paid(player, want)
    local after = copy(player)
    after.gold, after.idle_carry, after.logout_at = player.gold + want.gold, want.carry or 0, nil
    login(player)
    assert.same(after, player)
    assert.same({ { 42, "idle_income",
      { minutes = want.minutes, gold = want.gold, capped = want.capped or false } } }, pushes)
    assert.same({ want.exp }, exps)
    assert.same(want.drop and { { { { id = want.drop, count = want.count } }, "idle" } } or {}, grants)
    assert.same(want.mailed and { { 42, "idle_overflow", { { id = "gold", count = want.mailed } } } } or {}, mails)
  end

  local function assert_unpaid(player)
    local before = copy(player)
    login(player)
    assert.same(before, player)
    assert.same({ {}, {}, {}, {} }, { mails, grants, exps, pushes })
  end

  before_each(function()
    time = mock.clock(NOW)
    listeners = {}
    local current
    mock.module("core.event", { on = function(name, listener)
      listeners[name] = listeners[name] or {}
      table.insert(listeners[name], function(player)
        current = player
        listener(player)
      end)
    end })
    mock.module("service.mail", { send = function(...) table.insert(mails, copy({ ... })) end })
    mock.module("service.push", { to_player = function(...) table.insert(pushes, copy({ ... })) end })
    mock.module("service.bag", { add = function(player, ...)
      assert.equal(current, player)
      table.insert(grants, copy({ ... }))
    end })
    mock.module("model.player", { add_exp = function(player, amount)
      assert.equal(current, player)
      table.insert(exps, amount)
    end })
    mock.module("config.idle", {
      { id = 1, gold = 600, exp = 90 },
      { id = 2, gold = 1000, exp = 200, drop = "ore" },
      { id = 3, gold = 1750, exp = 320, drop = "crystal" },
    })
    mock.module("core.config", mock.fresh("core.config"))
    mock.fresh("reward.idle")
  end)

  describe("pays nothing", function()
    it("without a logout time", function()
      assert_unpaid({ id = 42, gold = 100, idle_carry = 30 })
    end)

    for _, seconds in ipairs({ -HOUR, 0, 60, 299 }) do
      it("after " .. seconds .. " seconds", function()
        assert_unpaid(away_for(seconds))
      end)
    end

    it("when the carry leaves the absence short of five minutes", function()
      assert_unpaid(away_for(269, { idle_carry = 30 }))
    end)

    it("at a second login", function()
      local player = away_for(HOUR)
      login(player)
      time.advance(HOUR)
      assert_unpaid(player)
    end)
  end)

  -- name, seconds away, player fields, expected payment
  local cases = {
    { "pays from exactly five minutes", 300, {}, { minutes = 5, gold = 50, exp = 7 } },
    { "carries one odd second", 301, {}, { minutes = 5, gold = 50, exp = 7, carry = 1 } },
    { "pays whole minutes only", 359, {}, { minutes = 5, gold = 50, exp = 7, carry = 59 } },
    { "counts the carry towards the minimum", 270, { idle_carry = 30 }, { minutes = 5, gold = 50, exp = 7 } },
    { "replaces the old carry", 640, { idle_carry = 45 }, { minutes = 11, gold = 110, exp = 16, carry = 25 } },
    { "uses the chapter's rates", HOUR, { chapter = 3 }, { minutes = 60, gold = 1750, exp = 320 } },
    { "rounds gold down", 7 * MINUTE, { chapter = 2 }, { minutes = 7, gold = 116, exp = 23 } },
    { "rounds exp down", 8 * MINUTE, { chapter = 2 }, { minutes = 8, gold = 133, exp = 26 } },

    { "is not capped just under eight hours", 8 * HOUR - 1, {},
      { minutes = 479, gold = 4790, exp = 718, carry = 59 } },
    { "is not capped at exactly eight hours", 8 * HOUR, {}, { minutes = 480, gold = 4800, exp = 720 } },
    { "is capped a second later, with no carry", 8 * HOUR + 1, {},
      { minutes = 480, gold = 4800, exp = 720, capped = true } },
    { "counts the carry towards the cap", 8 * HOUR - 10, { idle_carry = 30, vip = 0 },
      { minutes = 480, gold = 4800, exp = 720, capped = true } },
    { "caps vip 1 at ten hours", 10 * HOUR + 1, { vip = 1 },
      { minutes = 600, gold = 6000, exp = 900, capped = true } },
    { "caps vip 3 at fourteen hours", 48 * HOUR + 17, { vip = 3 },
      { minutes = 840, gold = 8400, exp = 1260, capped = true } },
    { "does not cap a vip within the longer limit", 14 * HOUR, { vip = 3 },
      { minutes = 840, gold = 8400, exp = 1260 } },

    { "adds a quarter to gold alone with a running pass", 3 * HOUR, { chapter = 3, pass_until = NOW + HOUR },
      { minutes = 180, gold = 6562, exp = 960, drop = "crystal", count = 2 } },
    { "adds the bonus only for covered minutes", 4 * HOUR, { pass_until = NOW - HOUR },
      { minutes = 240, gold = 2850, exp = 360 } },
    { "rounds covered time down", 4 * HOUR, { pass_until = NOW - HOUR - 1 },
      { minutes = 240, gold = 2847, exp = 360 } },
    { "adds a bonus for one covered minute", HOUR, { pass_until = NOW - HOUR + 60 },
      { minutes = 60, gold = 602, exp = 90 } },
    { "adds no bonus for part of a minute", HOUR, { pass_until = NOW - HOUR + 59 },
      { minutes = 60, gold = 600, exp = 90 } },
    { "ignores a pass that ended before logout", HOUR, { pass_until = NOW - 5 * HOUR },
      { minutes = 60, gold = 600, exp = 90 } },
    { "limits the bonus to capped time", 20 * HOUR, { pass_until = NOW - HOUR },
      { minutes = 480, gold = 6000, exp = 720, capped = true } },

    { "sends no mail just under the gold cap", HOUR, { gold = GOLD_CAP - 601 },
      { minutes = 60, gold = 600, exp = 90 } },
    { "sends no mail at exactly the gold cap", HOUR, { gold = GOLD_CAP - 600 },
      { minutes = 60, gold = 600, exp = 90 } },
    { "mails a single coin of overflow", HOUR, { gold = GOLD_CAP - 599 },
      { minutes = 60, gold = 599, exp = 90, mailed = 1 } },
    { "mails all gold when full, and still pays the rest", 3 * HOUR, { gold = GOLD_CAP, chapter = 2 },
      { minutes = 180, gold = 0, exp = 600, mailed = 3000, drop = "ore", count = 2 } },
    { "counts the pass bonus in the overflow", HOUR, { gold = GOLD_CAP - 650, pass_until = NOW + HOUR },
      { minutes = 60, gold = 650, exp = 90, mailed = 100 } },

    { "drops nothing before 90 minutes", 90 * MINUTE - 1, { chapter = 2 },
      { minutes = 89, gold = 1483, exp = 296, carry = 59 } },
    { "drops one item at 90 minutes", 90 * MINUTE, { chapter = 2 },
      { minutes = 90, gold = 1500, exp = 300, drop = "ore", count = 1 } },
    { "rounds drops down", 179 * MINUTE, { chapter = 3 },
      { minutes = 179, gold = 5220, exp = 954, drop = "crystal", count = 1 } },
    { "limits drops to capped time", 30 * HOUR, { chapter = 2 },
      { minutes = 480, gold = 8000, exp = 1600, drop = "ore", count = 5, capped = true } },
    { "drops nothing in a chapter without a drop", 3 * HOUR, { chapter = 1 },
      { minutes = 180, gold = 1800, exp = 270 } },
  }

  for _, case in ipairs(cases) do
    it(case[1], function()
      assert_paid(away_for(case[2], case[3]), case[4])
    end)
  end

  it("pays the odd seconds with the next absence", function()
    local player = away_for(340)
    assert_paid(player, { minutes = 5, gold = 50, exp = 7, carry = 40 })
    player.logout_at = NOW
    time.advance(330)
    assert_paid(player, { minutes = 6, gold = 60, exp = 9, carry = 10 })
  end)

  it("follows the server clock", function()
    mock.field(require("core.clock"), "now", function() return NOW + HOUR end)
    assert_paid(away_for(0), { minutes = 60, gold = 600, exp = 90 })
  end)
end)
