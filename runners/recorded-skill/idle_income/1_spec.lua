local HOUR, DAY = 3600, 86400
local NONE = {} -- in a table of fields: "this field is missing"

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

local function with(base, fields)
  local result = copy(base)
  for k, v in pairs(fields or {}) do
    if v == NONE then
      result[k] = nil
    else
      result[k] = copy(v)
    end
  end
  return result
end

describe("idle income at login", function()
  local login, time, now, calls, hooks, current, rows, const, serial

  local function advance(seconds)
    now = now + seconds
    time.set(now)
  end

  -- Records an outside call, with its arguments and the player as they are at that moment.
  local function recorder(name)
    return function(...)
      local args = table.pack(...)
      for i = 1, args.n do
        args[i] = rawequal(args[i], current) and "<player>" or copy(args[i])
      end
      calls[#calls + 1] = { name = name, args = args, state = copy(current) }
      if hooks[name] then
        return hooks[name]()
      end
    end
  end

  before_each(function()
    now, serial, calls, hooks = 1700000017, 0, {}, {}
    time = mock.clock(now)
    rows = {
      { id = 1, gold = 600, exp = 90 },
      { id = 2, gold = 1000, exp = 200, drop = "ore" },
      { id = 3, gold = 1750, exp = 320, drop = "crystal" },
      { id = 7, gold = 0, exp = 0, drop = "dust" },
      { id = 8, gold = 1, exp = 1 },
      { id = 40, gold = 6000000, exp = 1200000, drop = "star" },
      { id = 0, gold = 120, exp = 180 },
    }
    const = {
      realm_utc_offset = 8 * HOUR, reset_hour = 5, max_level = 60,
      bag_slots = 120, gold_cap = 2000000, mail_keep_days = 30,
    }
    local listeners = {}
    mock.module("config.idle", rows)
    mock.module("config.const", const)
    mock.module("core.config", mock.fresh("core.config"))
    mock.module("core.clock", mock.fresh("core.clock"))
    mock.module("core.event", {
      on = function(name, listener) listeners[name] = listener end,
      emit = recorder("emit"),
    })
    mock.module("model.player", {
      add_exp = recorder("exp"), touch = recorder("touch"), unload = recorder("unload"),
      find = function() return current end,
    })
    mock.module("service.bag", {
      add = recorder("bag"), take = recorder("take"),
      has_room = mock.fresh("service.bag").has_room,
    })
    mock.module("service.mail", { send = recorder("mail") })
    mock.module("service.push", { to_player = recorder("push"), to_room = recorder("room") })
    mock.fresh("reward.idle")
    login = listeners.login
  end)

  -- A well-used player who left `away` seconds ago. A pass ends `pass` seconds after the logout.
  local function new_player(away, fields, pass)
    serial = serial + 1
    return with({
      id = 9000 + serial, level = 17, exp = 43, gold = 5003, gems = 77, stamina = 31,
      chapter = 2, utc_offset = -5 * HOUR, guild_id = 12,
      logout_at = now - away, pass_until = pass and now - away + pass,
      bag = { ore = 4, potion = 9 }, heroes = { { id = 3 } }, sign_in = { count = 4 },
      codes = { HELLO = true }, stages = { [101] = { stars = 3 } }, chat = { sent = 2 },
      stats = { wins = 6 }, achievements = { first = true }, tasks = { points = 20 },
      dirty = { chat = true },
    }, fields)
  end

  local function run(player)
    current, calls = player, {}
    local rows_before, const_before = copy(rows), copy(const)
    assert.same({}, { login(player) })
    assert.same(rows_before, rows)
    assert.same(const_before, const)
  end

  -- The calls and the final state that a payment of `want` stands for.
  local function expected(player, want)
    local before = copy(player)
    local after = with(player, { gold = player.gold + want.gold, idle_carry = want.carry or 0, logout_at = NONE })
    local list = {}
    local function add(name, state, ...)
      list[#list + 1] = { name = name, args = table.pack(...), state = copy(state) }
    end
    if want.mail then
      add("mail", before, player.id, "idle_overflow", { { id = "gold", count = want.mail } })
    end
    if want.drop then
      add("bag", before, "<player>", { { id = want.drop[1], count = want.drop[2] } }, "idle")
    end
    add("exp", after, "<player>", want.exp)
    add("push", after, player.id, "idle_income",
      { minutes = want.minutes, gold = want.gold, capped = want.capped or false })
    return list, after
  end

  local function pays(player, want)
    local list, after = expected(player, want)
    run(player)
    assert.same(list, calls)
    assert.same(after, player)
  end

  local function refuses(player)
    local before = copy(player)
    run(player)
    assert.same({}, calls)
    assert.same(before, player)
  end

  local function paid(minutes, gold, exp, extra)
    return with({ minutes = minutes, gold = gold, exp = exp }, extra)
  end

  local function ore(count, extra)
    return with({ drop = { "ore", count } }, extra)
  end

  -- Runs `check(fields)` for kinds of player that must make no difference.
  local function for_any_player(check)
    local full_bag = {}
    for i = 1, 130 do
      full_bag["item" .. i] = i
    end
    for _, fields in ipairs({
      {},
      { level = 1, exp = 0, gems = 0, stamina = 0, id = "p-1" },
      { level = 60, exp = 99999, utc_offset = 9 * HOUR },
      { bag = full_bag, battle = { stage = 101 } },
      { bag = {}, dirty = NONE, guild_id = NONE, utc_offset = NONE, tasks = NONE },
    }) do
      check(fields)
      advance(5 * HOUR + 13)
    end
  end

  describe("pays nothing", function()
    local function in_every_mode(check)
      for _, vip in ipairs({ NONE, 0, 1, 12 }) do
        for _, pass in ipairs({ NONE, now - DAY, now + 90 * DAY }) do
          for _, chapter in ipairs({ NONE, 3, 99 }) do
            for _, gold in ipairs({ 0, 2000000, 2000500 }) do
              check({ vip = vip, pass_until = pass, chapter = chapter, gold = gold })
            end
          end
        end
      end
    end

    it("without a logout time", function()
      local function check(fields)
        for _, carry in ipairs({ NONE, 0, 45, 900 }) do
          refuses(with(new_player(0, fields), { logout_at = NONE, idle_carry = carry }))
        end
      end
      in_every_mode(check)
      for_any_player(check)
    end)

    it("for less than five minutes, or a logout in the future", function()
      local function check(fields)
        for _, away in ipairs({ 299, 60, 0, -1, -300, -DAY }) do
          refuses(new_player(away, fields))
        end
        refuses(with(new_player(299, fields), { idle_carry = 0 }))
        refuses(with(new_player(254, fields), { idle_carry = 45 }))
      end
      in_every_mode(check)
      for_any_player(check)
    end)

    it("and changes nothing when the chapter has no row", function()
      for _, chapter in ipairs({ 4, 99, "2" }) do
        current, calls = new_player(2 * HOUR + 7, { chapter = chapter, idle_carry = 11 }), {}
        local before = copy(current)
        pcall(login, current)
        assert.same({}, calls)
        assert.same(before, current)
      end
    end)
  end)

  describe("amounts", function()
    -- name, seconds away, player fields, result, end of the pass in seconds after the logout
    local cases = {
      { "exactly five minutes", 300, {}, paid(5, 83, 16) },
      { "one odd second", 301, {}, paid(5, 83, 16, { carry = 1 }) },
      { "59 odd seconds", 359, {}, paid(5, 83, 16, { carry = 59 }) },
      { "six minutes", 360, {}, paid(6, 100, 20) },
      { "rounds gold and exp down", 420, {}, paid(7, 116, 23) },
      { "five minutes with vip and pass", 300, { vip = 4 }, paid(5, 103, 16), DAY },
      { "carry reaches the minimum", 255, { idle_carry = 45 }, paid(5, 83, 16) },
      { "carry of zero", 317, { idle_carry = 0 }, paid(5, 83, 16, { carry = 17 }) },
      { "carry grows", 610, { idle_carry = 25 }, paid(10, 166, 33, { carry = 35 }) },
      { "carry completes a minute", 640, { idle_carry = 37 }, paid(11, 183, 36, { carry = 17 }) },
      { "large stored carry", 10, { idle_carry = 900 }, paid(15, 250, 50, { carry = 10 }) },
      { "negative stored carry", 610, { idle_carry = -20 }, paid(9, 150, 30, { carry = 50 }) },
      { "carry with vip and pass", 640, { idle_carry = 37, vip = 3 }, paid(11, 228, 36, { carry = 17 }), DAY },

      { "just short of a drop", 5399, {}, paid(89, 1483, 296, { carry = 59 }) },
      { "first drop", 5400, {}, paid(90, 1500, 300, ore(1)) },
      { "past the first drop", 5460, {}, paid(91, 1516, 303, ore(1)) },
      { "carry completes a drop", 5370, { idle_carry = 30 }, paid(90, 1500, 300, ore(1)) },
      { "just short of two drops", 10799, {}, paid(179, 2983, 596, ore(1, { carry = 59 })) },
      { "two drops", 10800, {}, paid(180, 3000, 600, ore(2)) },

      { "no chapter", 10800, { chapter = NONE }, paid(180, 1800, 270) },
      { "chapter 1 has no drop", 10800, { chapter = 1 }, paid(180, 1800, 270) },
      { "chapter 0", 10800, { chapter = 0 }, paid(180, 360, 540) },
      { "chapter 3", 11220, { chapter = 3 }, paid(187, 5454, 997, { drop = { "crystal", 2 } }) },
      { "rates of zero", 5407, { chapter = 7 }, paid(90, 0, 0, { drop = { "dust", 1 }, carry = 7 }), DAY },
      { "rounds down to nothing", 3540, { chapter = 8 }, paid(59, 0, 0), DAY },
      { "no chapter, with vip and pass", DAY, { chapter = NONE, vip = 3 },
        paid(840, 10500, 1260, { capped = true }), DAY },

      { "just below the time cap", 28799, {}, paid(479, 7983, 1596, ore(5, { carry = 59 })) },
      { "at the time cap", 28800, {}, paid(480, 8000, 1600, ore(5)) },
      { "just past the time cap", 28801, {}, paid(480, 8000, 1600, ore(5, { capped = true })) },
      { "far past the time cap", 400 * DAY + 31, { idle_carry = 13 }, paid(480, 8000, 1600, ore(5, { capped = true })) },
      { "carry reaches the time cap", 28780, { idle_carry = 20 }, paid(480, 8000, 1600, ore(5)) },
      { "carry passes the time cap", 28780, { idle_carry = 21 }, paid(480, 8000, 1600, ore(5, { capped = true })) },
      { "logout at time zero", 0, { logout_at = 0 }, paid(480, 8000, 1600, ore(5, { capped = true })) },
      { "vip 0", DAY, { vip = 0 }, paid(480, 8000, 1600, ore(5, { capped = true })) },
      { "vip 1", DAY, { vip = 1 }, paid(600, 10000, 2000, ore(6, { capped = true })) },
      { "vip 3 below its cap", 50399, { vip = 3 }, paid(839, 13983, 2796, ore(9, { carry = 59 })) },
      { "vip 3 at its cap", 50400, { vip = 3 }, paid(840, 14000, 2800, ore(9)) },
      { "vip 3 past its cap", 50401, { vip = 3 }, paid(840, 14000, 2800, ore(9, { capped = true })) },
      { "vip 15", 7 * DAY, { vip = 15 }, paid(2280, 38000, 7600, ore(25, { capped = true })) },
      { "vip 100", 30 * DAY, { vip = 100 }, paid(12480, 208000, 41600, ore(138, { capped = true })) },

      { "pass long expired", 7200, {}, paid(120, 2000, 400, ore(1)), -DAY },
      { "pass ended just before logout", 7200, {}, paid(120, 2000, 400, ore(1)), -1 },
      { "pass ended at logout", 7200, {}, paid(120, 2000, 400, ore(1)), 0 },
      { "pass time of zero", 7200, { pass_until = 0 }, paid(120, 2000, 400, ore(1)) },
      { "pass covers 59 seconds", 7200, {}, paid(120, 2000, 400, ore(1)), 59 },
      { "pass covers one minute", 7200, {}, paid(120, 2004, 400, ore(1)), 60 },
      { "pass covers a part", 7200, {}, paid(120, 2195, 400, ore(1)), 47 * 60 + 45 },
      { "pass ends just before login", 7200, {}, paid(120, 2495, 400, ore(1)), 7199 },
      { "pass ends at login", 7200, {}, paid(120, 2500, 400, ore(1)), 7200 },
      { "pass ends a minute after login", 7200, {}, paid(120, 2500, 400, ore(1)), 7260 },
      { "pass runs on", 7200, {}, paid(120, 2500, 400, ore(1)), 30 * DAY },
      { "base and bonus round apart", 600, {}, paid(10, 207, 33), DAY },
      { "carry does not lengthen the pass", 7200, { idle_carry = 50 },
        paid(120, 2125, 400, ore(1, { carry = 50 })), 30 * 60 + 20 },
      { "carry does not shorten the pass", 7200, { idle_carry = 50 },
        paid(120, 2125, 400, ore(1, { carry = 50 })), 30 * 60 },
      { "pass outlasts the time cap", DAY, {}, paid(480, 10000, 1600, ore(5, { capped = true })), 10 * HOUR },
      { "pass ends within the time cap", DAY, {}, paid(480, 8750, 1600, ore(5, { capped = true })), 3 * HOUR },
      { "vip with a partial pass", DAY, { vip = 3 }, paid(840, 16750, 2800, ore(9, { capped = true })), 11 * HOUR },
      { "vip with an expired pass", 7200, { vip = 3 }, paid(120, 2000, 400, ore(1)), -HOUR },
      { "pass over several days", 7 * DAY, { vip = 15 }, paid(2280, 47500, 7600, ore(25, { capped = true })), 9 * DAY },

      { "no gold yet", 3600, { gold = 0 }, paid(60, 1000, 200) },
      { "one below the gold cap", 3600, { gold = 1998999 }, paid(60, 1000, 200) },
      { "reaches the gold cap", 3600, { gold = 1999000 }, paid(60, 1000, 200) },
      { "one past the gold cap", 3600, { gold = 1999001 }, paid(60, 999, 200, { mail = 1 }) },
      { "well past the gold cap", 7213, { gold = 1999700 }, paid(120, 300, 400, ore(1, { mail = 1700, carry = 13 })) },
      { "already at the gold cap", 7213, { gold = 2000000 }, paid(120, 0, 400, ore(1, { mail = 2000, carry = 13 })) },
      { "only the bonus overflows", 3600, { gold = 1998900 }, paid(60, 1100, 200, { mail = 150 }), DAY },
      { "overflow without a chapter", 3600, { gold = 1999900, chapter = NONE }, paid(60, 100, 90, { mail = 500 }) },
      { "overflow with vip", 3600, { gold = 1999900, vip = 5 }, paid(60, 100, 200, { mail = 900 }) },
      { "overflow at the time cap", DAY, { gold = 1999900 }, paid(480, 100, 1600, ore(5, { mail = 7900, capped = true })) },
      { "huge income", 3 * HOUR, { chapter = 40, gold = 0 },
        paid(180, 2000000, 3600000, { mail = 20500000, drop = { "star", 2 } }), DAY },
      { "everything at once", DAY, { chapter = 3, vip = 3, idle_carry = 29, gold = 1990000 },
        paid(840, 10000, 4480, { mail = 18875, drop = { "crystal", 9 }, capped = true }), 10 * HOUR },
    }
    for _, case in ipairs(cases) do
      it(case[1], function()
        for_any_player(function(fields)
          pays(with(new_player(case[2], fields, case[5]), case[3]), case[4])
        end)
      end)
    end

    it("pays an old save without any optional field", function()
      pays({ id = 5, level = 1, exp = 0, gold = 0, gems = 0, stamina = 60, logout_at = now - 7265 },
        paid(121, 1210, 181, { carry = 5 }))
    end)

    it("follows the configured gold cap", function()
      const.gold_cap = 5500
      pays(new_player(HOUR), paid(60, 497, 200, { mail = 503 }))
      const.gold_cap = 0
      pays(new_player(HOUR, { gold = 0 }), paid(60, 0, 200, { mail = 1000 }))
      const.gold_cap = 90000000
      pays(new_player(HOUR, { chapter = 40 }), paid(60, 6000000, 1200000))
    end)

    it("uses the server's clock, not the host's", function()
      local player = new_player(0, {}, 30 * 60)
      require("core.clock").advance(HOUR + 9)
      pays(player, paid(60, 1125, 200, { carry = 9 }))
    end)

    it("loses no gold when the player is already above the gold cap", function()
      local player = new_player(7213, { gold = 2000500 })
      run(player)
      assert.equal(4, #calls)
      assert.same({ "mail", "bag", "exp", "push" }, { calls[1].name, calls[2].name, calls[3].name, calls[4].name })
      assert.equal(2002500, player.gold + calls[1].args[3][1].count)
      assert.equal(player.gold - 2000500, calls[4].args[3].gold)
      assert.equal(400, calls[3].args[2])
      assert.equal(13, player.idle_carry)
      assert.is_nil(player.logout_at)
    end)

    pending("a player already above the gold cap has held gold moved to mail and is shown a negative income")
  end)

  describe("repeats", function()
    it("pays once, carries the odd seconds on, and keeps players apart", function()
      local player = new_player(640)
      pays(player, paid(10, 166, 33, { carry = 40 }))
      refuses(player)
      advance(HOUR)
      refuses(player)
      pays(new_player(325, { chapter = 1 }), paid(5, 50, 7, { carry = 25 }))
      player.logout_at = now
      advance(259)
      refuses(player)
      advance(8)
      pays(player, paid(5, 83, 16, { carry = 7 }))
    end)
  end)

  describe("outside calls", function()
    local function busy()
      return new_player(7213, { gold = 1999700, idle_carry = 4 }),
        paid(120, 300, 400, ore(1, { mail = 1700, carry = 17 }))
    end

    for position, name in ipairs({ "mail", "bag", "exp", "push" }) do
      it("goes on whatever " .. name .. " returns", function()
        for _, result in ipairs({ false, true, 5 }) do
          hooks[name] = function() return result end
          pays(busy())
        end
      end)

      it("stops, without a retry, when " .. name .. " raises", function()
        local player, want = busy()
        local list = expected(player, want)
        hooks[name] = function() error("down", 0) end
        current = player
        assert.has_error(function() login(player) end, "down")
        assert.same({ table.unpack(list, 1, position) }, calls)
        assert.same(list[position].state, player)

        hooks[name] = nil
        if name == "mail" then
          pays(player, want)
        elseif name ~= "bag" then
          refuses(player)
        end
      end)
    end

    pending("if bag.add raises after the overflow mail went out, a second settlement mails the overflow again")

    it("does not pay again from a level-up listener", function()
      hooks.exp = function()
        hooks.exp = nil
        login(current)
      end
      pays(busy())
    end)

    it("keeps what level-up listeners change, and reports what was paid", function()
      local player, want = busy()
      local list, after = expected(player, want)
      local changes = { gold = 12, level = 18, vip = 6, chapter = 3 }
      hooks.exp = function()
        advance(2 * DAY)
        for k, v in pairs(changes) do
          player[k] = v
        end
      end
      after = with(after, changes)
      list[#list].state = after
      run(player)
      assert.same(list, calls)
      assert.same(after, player)
    end)
  end)
end)
