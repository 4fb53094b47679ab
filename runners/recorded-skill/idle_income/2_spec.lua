local NIL = {} -- as an override: remove the field
local HOUR, DAY = 3600, 86400
local GOLD_CAP = 2000000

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

local function apply(target, changes)
  for k, v in pairs(changes or {}) do
    if v == NIL then
      target[k] = nil
    else
      target[k] = copy(v)
    end
  end
  return target
end

local ROWS = {
  { id = 3, gold = 1750, exp = 320, drop = "crystal" },
  { id = 1, gold = 600, exp = 90 },
  { id = 2, gold = 1000, exp = 200, drop = "ore" },
  { id = 4, gold = 7, exp = 5 },
  { id = 5, gold = 0, exp = 0, drop = "dust" },
  { id = 40, gold = 2400000, exp = 600000, drop = "star" },
}

describe("idle income at login", function()
  local now, time, const, rows, login, calls, hooks, current, serial

  local function set_time(value)
    now = value
    time.set(now - 777) -- the server clock is skewed against the host's
  end

  -- Records the arguments and the player's state at the moment of the call.
  local function recorder(name, takes_player)
    return function(...)
      if takes_player then
        assert.is_true(rawequal(current, (...)))
      end
      calls[#calls + 1] = { name = name, args = copy({ ... }), state = copy(current) }
      if hooks[name] then
        return hooks[name](...)
      end
    end
  end

  before_each(function()
    calls, hooks, serial = {}, {}, 0
    time = mock.clock(1700000000)
    set_time(1700000023)
    rows = copy(ROWS)
    const = {
      realm_utc_offset = 8 * HOUR, reset_hour = 5, max_level = 60,
      bag_slots = 120, gold_cap = GOLD_CAP, mail_keep_days = 30,
    }
    mock.module("config.const", const)
    mock.module("config.idle", rows)
    mock.module("core.config", mock.fresh("core.config"))
    local clock = mock.fresh("core.clock")
    clock.advance(777)
    mock.module("core.clock", clock)

    local listeners = {}
    mock.module("core.event", {
      on = function(name, listener) listeners[name] = listener end,
      emit = recorder("emit"),
    })
    local players = mock.fresh("model.player")
    mock.field(players, "add_exp", recorder("exp", true))
    mock.field(players, "touch", recorder("touch"))
    mock.module("model.player", players)
    local bag = mock.fresh("service.bag")
    mock.field(bag, "add", recorder("bag", true))
    mock.module("service.bag", bag)
    mock.module("service.mail", { send = recorder("mail") })
    mock.module("service.push", { to_player = recorder("push"), to_room = recorder("room") })
    mock.fresh("reward.idle")

    login = function(player)
      calls, current = {}, player
      return listeners.login(player)
    end
  end)

  -- case.away: seconds since logout; case.pass: seconds from logout to the end of the pass.
  local function new_player(case, profile)
    serial = serial + 1
    local player = apply({
      id = 9000 + serial, level = 17, exp = 43, gold = 1234, gems = 77, stamina = 31,
      bag = { ore = 4, potion = 9 }, heroes = { { id = 11 } }, sign_in = { count = 3 },
      codes = { WELCOME = true }, stages = { [101] = { stars = 3 } }, chat = { used = 2 },
      stats = { logins = 12 }, achievements = { first = true }, tasks = { daily = {} },
      dirty = { chat = true },
    }, profile)
    player.logout_at = case.away and now - case.away
    player.pass_until = case.pass and (player.logout_at or now) + case.pass
    player.idle_carry, player.vip, player.chapter = case.carry, case.vip, case.chapter
    player.gold = case.wallet or player.gold
    return player
  end

  -- The calls and the final state that a payout should produce.
  local function expectation(player, want)
    local before, after = copy(player), copy(player)
    after.gold = before.gold + want.gold
    after.idle_carry = want.carry or 0
    after.logout_at = nil
    local list = {}
    if want.mail then
      list[#list + 1] = {
        name = "mail", state = before,
        args = { before.id, "idle_overflow", { { id = "gold", count = want.mail } } },
      }
    end
    if want.drop then
      list[#list + 1] = {
        name = "bag", state = before,
        args = { before, { { id = want.drop[1], count = want.drop[2] } }, "idle" },
      }
    end
    list[#list + 1] = { name = "exp", state = after, args = { after, want.exp } }
    list[#list + 1] = {
      name = "push", state = after,
      args = { before.id, "idle_income", { minutes = want.minutes, gold = want.gold, capped = want.capped or false } },
    }
    return list, after
  end

  local function check(player, expected_calls, expected_state)
    local settings = copy(const)
    assert.same({}, { login(player) })
    assert.same(expected_calls, calls)
    assert.same(expected_state, player)
    assert.same(ROWS, rows)
    assert.same(settings, const)
  end

  local function pays(player, want)
    check(player, expectation(player, want))
    assert.equal("integer", math.type(player.gold))
  end

  local function refuses(player)
    check(player, {}, copy(player))
  end

  -- State that the income must not depend on.
  local full_bag = {}
  for i = 1, 125 do
    full_bag["item" .. i] = i
  end
  local PROFILES = {
    {},
    {
      level = 1, exp = 0, gems = 0, stamina = 0, bag = {}, heroes = {}, sign_in = {}, codes = {},
      stages = {}, chat = {}, stats = {}, achievements = {}, tasks = NIL, dirty = NIL,
    },
    {
      id = "veteran", level = 60, exp = 99999, gems = 5000000, utc_offset = -5 * HOUR, guild_id = 8,
      battle = { stage = 101 }, quests = { 1 }, ach = { 2 }, dirty = { base = true, bag = true },
    },
    { bag = full_bag, utc_offset = 9 * HOUR },
  }

  local function each_profile(fn)
    for _, profile in ipairs(PROFILES) do
      set_time(now + 7 * HOUR + 13)
      fn(profile)
    end
  end

  local function cases(title, list)
    describe(title, function()
      for _, case in ipairs(list) do
        it(case[1], function()
          each_profile(function(profile)
            pays(new_player(case[2], profile), case[3])
          end)
        end)
      end
    end)
  end

  describe("nothing to settle", function()
    for _, case in ipairs({
      { "no logout on record" },
      { "no logout but a stale carry", carry = 4000 },
      { "no time away", away = 0 },
      { "one second short", away = 299 },
      { "one second short with a zero carry", away = 299, carry = 0 },
      { "one second short with the carry", away = 240, carry = 59 },
      { "a logout in the future", away = -2 * HOUR, carry = 30 },
    }) do
      it(case[1], function()
        each_profile(function(profile)
          for _, extra in ipairs({
            {}, { vip = 0 }, { vip = 9 }, { pass = DAY }, { pass = -DAY }, { chapter = 3 }, { chapter = 99 },
            { wallet = 0 }, { wallet = GOLD_CAP + 50 }, { vip = 3, pass = DAY, chapter = 2, wallet = GOLD_CAP },
          }) do
            refuses(new_player(apply(copy(case), extra), profile))
          end
        end)
      end)
    end
  end)

  cases("minutes and carry", {
    { "exactly five minutes", { away = 300 }, { minutes = 5, gold = 50, exp = 7 } },
    { "a second more", { away = 301 }, { minutes = 5, gold = 50, exp = 7, carry = 1 } },
    { "a second short of six", { away = 359, carry = 0 }, { minutes = 5, gold = 50, exp = 7, carry = 59 } },
    { "exactly six", { away = 360, wallet = 0 }, { minutes = 6, gold = 60, exp = 9 } },
    { "the carry reaches the minimum", { away = 241, carry = 59 }, { minutes = 5, gold = 50, exp = 7 } },
    { "the carry completes a minute", { away = 645, carry = 37 }, { minutes = 11, gold = 110, exp = 16, carry = 22 } },
    { "the carry grows", { away = 610, carry = 25 }, { minutes = 10, gold = 100, exp = 15, carry = 35 } },
    { "a large stored carry", { away = 10, carry = 415 }, { minutes = 7, gold = 70, exp = 10, carry = 5 } },
    { "a carry against a future logout", { away = -20, carry = 415 }, { minutes = 6, gold = 60, exp = 9, carry = 35 } },
    { "the minimum with everything on", { away = 270, carry = 30, vip = 4, chapter = 3, pass = DAY },
      { minutes = 5, gold = 181, exp = 26 } },
  })

  cases("time cap", {
    { "just below", { away = 8 * HOUR - 1 }, { minutes = 479, gold = 4790, exp = 718, carry = 59 } },
    { "exactly at", { away = 8 * HOUR }, { minutes = 480, gold = 4800, exp = 720 } },
    { "just past", { away = 8 * HOUR + 1 }, { minutes = 480, gold = 4800, exp = 720, capped = true } },
    { "far past", { away = 400 * DAY + 17, carry = 21, vip = 0 }, { minutes = 480, gold = 4800, exp = 720, capped = true } },
    { "reached by the carry", { away = 8 * HOUR - 10, carry = 10 }, { minutes = 480, gold = 4800, exp = 720 } },
    { "passed by the carry", { away = 8 * HOUR - 10, carry = 25 }, { minutes = 480, gold = 4800, exp = 720, capped = true } },
    { "vip 1 past", { away = DAY, vip = 1 }, { minutes = 600, gold = 6000, exp = 900, capped = true } },
    { "vip 3 just below", { away = 14 * HOUR - 1, vip = 3 }, { minutes = 839, gold = 8390, exp = 1258, carry = 59 } },
    { "vip 3 exactly at", { away = 14 * HOUR, vip = 3 }, { minutes = 840, gold = 8400, exp = 1260 } },
    { "vip 3 just past", { away = 14 * HOUR + 1, vip = 3 }, { minutes = 840, gold = 8400, exp = 1260, capped = true } },
    { "vip 50 past", { away = 7 * DAY, vip = 50, chapter = 2 },
      { minutes = 6480, gold = 108000, exp = 21600, capped = true, drop = { "ore", 72 } } },
  })

  cases("rates and drops", {
    { "chapter 1 has no drop", { away = 3 * HOUR, chapter = 1 }, { minutes = 180, gold = 1800, exp = 270 } },
    { "small fractions round down", { away = 420, chapter = 3 }, { minutes = 7, gold = 204, exp = 37 } },
    { "large fractions round down", { away = 659, chapter = 3 }, { minutes = 10, gold = 291, exp = 53, carry = 59 } },
    { "income that rounds to nothing", { away = 425, chapter = 4 }, { minutes = 7, gold = 0, exp = 0, carry = 5 } },
    { "just before the first drop", { away = 5399, chapter = 2 }, { minutes = 89, gold = 1483, exp = 296, carry = 59 } },
    { "the first drop", { away = 5400, chapter = 2 }, { minutes = 90, gold = 1500, exp = 300, drop = { "ore", 1 } } },
    { "a drop earned by the carry", { away = 5390, carry = 14, chapter = 3 },
      { minutes = 90, gold = 2625, exp = 480, carry = 4, drop = { "crystal", 1 } } },
    { "just before the second drop", { away = 179 * 60, chapter = 3 },
      { minutes = 179, gold = 5220, exp = 954, drop = { "crystal", 1 } } },
    { "the second drop", { away = 3 * HOUR, chapter = 3 }, { minutes = 180, gold = 5250, exp = 960, drop = { "crystal", 2 } } },
    { "a row with only a drop", { away = 3 * HOUR, chapter = 5 }, { minutes = 180, gold = 0, exp = 0, drop = { "dust", 2 } } },
  })

  cases("pass", {
    { "expired long before logout", { away = HOUR, pass = -30 * DAY }, { minutes = 60, gold = 600, exp = 90 } },
    { "expired a second before logout", { away = HOUR, pass = -1 }, { minutes = 60, gold = 600, exp = 90 } },
    { "expired at logout", { away = HOUR, pass = 0 }, { minutes = 60, gold = 600, exp = 90 } },
    { "covers under a minute", { away = HOUR, pass = 59 }, { minutes = 60, gold = 600, exp = 90 } },
    { "covers a minute", { away = HOUR, pass = 60 }, { minutes = 60, gold = 602, exp = 90 } },
    { "covers all but a second", { away = HOUR, pass = HOUR - 1 }, { minutes = 60, gold = 747, exp = 90 } },
    { "ends at login", { away = HOUR, pass = HOUR }, { minutes = 60, gold = 750, exp = 90 } },
    { "ends a minute after login", { away = HOUR, pass = HOUR + 60 }, { minutes = 60, gold = 750, exp = 90 } },
    { "is not stretched by the carry", { away = HOUR, carry = 45, pass = 1230 },
      { minutes = 60, gold = 650, exp = 90, carry = 45 } },
    { "is not shortened by the carry", { away = HOUR, carry = 45, pass = 1200, vip = 2 },
      { minutes = 60, gold = 650, exp = 90, carry = 45 } },
    { "is rounded apart from the base", { away = 600, pass = DAY, chapter = 3 }, { minutes = 10, gold = 363, exp = 53 } },
    { "counts from logout when capped", { away = 3 * DAY, pass = 2 * HOUR }, { minutes = 480, gold = 5100, exp = 720, capped = true } },
    { "ends between the cap and login", { away = 3 * DAY, pass = DAY }, { minutes = 480, gold = 6000, exp = 720, capped = true } },
  })

  cases("gold cap", {
    { "one below", { away = HOUR, wallet = GOLD_CAP - 601 }, { minutes = 60, gold = 600, exp = 90 } },
    { "exactly at", { away = HOUR, wallet = GOLD_CAP - 600 }, { minutes = 60, gold = 600, exp = 90 } },
    { "one past", { away = HOUR, wallet = GOLD_CAP - 599 }, { minutes = 60, gold = 599, exp = 90, mail = 1 } },
    { "already full", { away = HOUR + 7, wallet = GOLD_CAP, chapter = 2 },
      { minutes = 60, gold = 0, exp = 200, carry = 7, mail = 1000 } },
    { "full and nothing earned", { away = 300, wallet = GOLD_CAP, chapter = 4 }, { minutes = 5, gold = 0, exp = 0 } },
    { "passed only by the bonus", { away = HOUR, pass = DAY, wallet = GOLD_CAP - 700 },
      { minutes = 60, gold = 700, exp = 90, mail = 50 } },
    { "a debt", { away = HOUR, wallet = -900 }, { minutes = 60, gold = 600, exp = 90 } },
    { "a huge income", { away = 8 * HOUR, pass = DAY, chapter = 40, wallet = 0 },
      { minutes = 480, gold = GOLD_CAP, exp = 4800000, mail = 22000000, drop = { "star", 5 } } },
  })

  describe("combined features", function()
    -- `gold` is given for: no pass, an expired one, one covering 100 minutes, one covering everything.
    for _, row in ipairs({
      { { away = 12020 }, { minutes = 200, exp = 300, carry = 20 }, gold = { 2000, 2000, 2250, 2500 } },
      { { away = 12020, vip = 3, carry = 50 }, { minutes = 201, exp = 301, carry = 10 }, gold = { 2010, 2010, 2260, 2512 } },
      { { away = 12020, chapter = 2, carry = 50 }, { minutes = 201, exp = 670, carry = 10, drop = { "ore", 2 } },
        gold = { 3350, 3350, 3766, 4187 } },
      { { away = 12020, chapter = 3, vip = 6 }, { minutes = 200, exp = 1066, carry = 20, drop = { "crystal", 2 } },
        gold = { 5833, 5833, 6562, 7291 } },
      { { away = DAY + 11, chapter = 2 }, { minutes = 480, exp = 1600, capped = true, drop = { "ore", 5 } },
        gold = { 8000, 8000, 8416, 10000 } },
      { { away = DAY + 11, chapter = 3, vip = 3, carry = 31 }, { minutes = 840, exp = 4480, capped = true, drop = { "crystal", 9 } },
        gold = { 24500, 24500, 25229, 30625 } },
    }) do
      for i, pass in ipairs({ NIL, -HOUR, 6000, 30 * DAY }) do
        it(("%d minutes earn %d gold with pass %d"):format(row[2].minutes, row.gold[i], i), function()
          each_profile(function(profile)
            local case, want = apply(copy(row[1]), { pass = pass }), copy(row[2])
            want.gold = row.gold[i]
            pays(new_player(case, profile), want)
            case.wallet, want.gold, want.mail = GOLD_CAP - 130, 130, row.gold[i] - 130
            pays(new_player(case, profile), want)
          end)
        end)
      end
    end
  end)

  it("follows the configured gold cap", function()
    const.gold_cap = 1500
    pays(new_player({ away = HOUR }), { minutes = 60, gold = 266, exp = 90, mail = 334 })
    const.gold_cap = 0
    pays(new_player({ away = HOUR, wallet = 0 }), { minutes = 60, gold = 0, exp = 90, mail = 600 })
    const.gold_cap = 3 * GOLD_CAP
    pays(new_player({ away = HOUR, wallet = GOLD_CAP }), { minutes = 60, gold = 600, exp = 90 })
  end)

  it("treats a stamp of zero as a time", function()
    pays(apply(new_player({}), { logout_at = 0 }), { minutes = 480, gold = 4800, exp = 720, capped = true })
    pays(apply(new_player({ away = HOUR }), { pass_until = 0 }), { minutes = 60, gold = 600, exp = 90 })
  end)

  it("treats false as missing", function()
    refuses(new_player({ away = false }))
    pays(new_player({ away = DAY, carry = false, vip = false, chapter = false, pass = false }),
      { minutes = 480, gold = 4800, exp = 720, capped = true })
  end)

  it("neither loses nor creates gold when the wallet is already past the cap", function()
    local player = new_player({ away = HOUR, wallet = GOLD_CAP + 250 })
    login(player)
    assert.equal("mail", calls[1].name)
    local mailed = calls[1].args[3][1].count
    assert.is_true(mailed >= 600)
    assert.equal(GOLD_CAP + 850, player.gold + mailed)
    assert.equal(player.gold - (GOLD_CAP + 250), calls[3].args[3].gold)
    assert.is_nil(player.logout_at)
  end)

  pending("a wallet already past the cap should not shrink: stored gold is mailed away and a negative income is pushed")

  it("pays once, and carries the odd seconds into the next absence", function()
    local player = new_player({ away = 640 })
    pays(player, { minutes = 10, gold = 100, exp = 15, carry = 40 })
    refuses(player)
    pays(new_player({ away = 330, chapter = 2 }), { minutes = 5, gold = 83, exp = 16, carry = 30 })
    set_time(now + HOUR)
    refuses(player)
    player.logout_at = now
    set_time(now + 385)
    pays(player, { minutes = 7, gold = 70, exp = 10, carry = 5 })
  end)

  it("pays nothing for a chapter without a row", function()
    for _, chapter in ipairs({ 0, 6, 99, "2" }) do
      local player = new_player({ away = 3 * HOUR, carry = 9, chapter = chapter })
      local before = copy(player)
      assert.has_error(function() login(player) end)
      assert.same({}, calls)
      assert.same(before, player)
    end
  end)

  describe("outside calls", function()
    local CASE = { away = 12020, carry = 50, chapter = 2, wallet = GOLD_CAP - 130 }
    local WANT = { minutes = 201, gold = 130, exp = 670, carry = 10, mail = 3220, drop = { "ore", 2 } }

    for index, name in ipairs({ "mail", "bag", "exp", "push" }) do
      it("ignores what " .. name .. " returns", function()
        for _, result in ipairs({ false, true, 7 }) do
          hooks[name] = function() return result end
          pays(new_player(CASE), WANT)
        end
      end)

      it("stops at an error from " .. name .. " and recovers", function()
        local player = new_player(CASE)
        local expected = expectation(player, WANT)
        hooks[name] = function() error("down", 0) end
        assert.has_error(function() login(player) end, "down")
        assert.same({ table.unpack(expected, 1, index) }, calls)
        assert.same(expected[index].state, player)
        hooks[name] = nil
        if name == "mail" then
          pays(player, WANT)
        elseif name ~= "bag" then
          refuses(player)
        end
      end)
    end

    pending("a retry after bag.add has raised should not mail the overflow a second time")

    it("keeps the changes of level-up listeners and reports the original income", function()
      local player = new_player(CASE)
      local expected, after = expectation(player, WANT)
      local changes = { gold = 55, level = 18, vip = 5, chapter = 3 }
      hooks.exp = function()
        apply(player, changes)
        set_time(now + DAY)
      end
      after = apply(copy(after), changes)
      expected[4].state = after
      check(player, expected, after)
    end)

    it("does not pay again when a level-up listener logs in", function()
      local player = new_player(CASE)
      hooks.exp = function()
        hooks.exp = nil
        local outer = calls
        refuses(player)
        calls = outer
      end
      pays(player, WANT)
    end)
  end)
end)
