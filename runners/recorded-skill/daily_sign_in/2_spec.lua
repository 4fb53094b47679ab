local HOUR, DAY = 3600, 86400
local REALM = 8 * HOUR
local D = 20003 -- an arbitrary game day
local NONE = {} -- in overrides: remove the field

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

local function merge(target, overrides)
  for k, v in pairs(overrides or {}) do
    if v == NONE then
      target[k] = nil
    else
      target[k] = copy(v)
    end
  end
  return target
end

--- The moment at which a game day begins in a zone.
local function start(day, offset, reset_hour)
  return day * DAY + (reset_hour or 5) * HOUR - (offset or REALM)
end

describe("sign_in.sign_in", function()
  local E = require("core.errcode")
  local sign_in, routes, const, rows, now, time, calls, hooks, current, next_id

  local function set_now(value)
    now = value
    time.set(value - 3 * DAY - 777) -- the server clock is skewed from the host's
  end

  -- Records a call with its arguments and the player as it was at that moment.
  local function note(name, player, ...)
    calls[#calls + 1] = { name, own = rawequal(player, current), state = copy(player), args = copy({ ... }) }
    local hook = hooks[name]
    hooks[name] = nil
    if hook then
      hook()
    end
  end

  before_each(function()
    calls, hooks, routes, next_id = {}, {}, {}, 4100
    time = mock.clock(0)
    set_now(start(D) + 7 * HOUR + 123)
    const = {
      realm_utc_offset = REALM, reset_hour = 5, max_level = 60, bag_slots = 120, gold_cap = 2000000,
      mail_keep_days = 30,
    }
    rows = {
      { id = 14, item = "potion", count = 3 },
      { id = 3, item = "ore", count = 11, double_vip = 1 },
      { id = 1, item = "ticket", count = 7 },
      { id = 2, item = "ore", count = 25, double_vip = 3 },
      { id = 9, item = "scroll", count = 9, double_vip = 5 },
    }
    mock.module("config.const", const)
    mock.module("config.sign_in", rows)
    mock.module("core.config", mock.fresh("core.config"))
    mock.module("core.calendar", mock.fresh("core.calendar"))
    mock.module("core.clock", { now = function() return now end })
    mock.module("core.router", {
      register = function(prefix, handlers) routes[prefix] = handlers end,
    })
    mock.module("core.event", {
      emit = function(name, player, ...) note("emit", player, name, ...) end,
    })
    mock.module("model.player", {
      touch = function(player, ...) note("touch", player, ...) end,
    })
    mock.module("service.bag", {
      has_room = require("service.bag").has_room,
      add = function(player, ...) note("add", player, ...) end,
      take = function(player, id, count, ...)
        note("take", player, id, count, ...)
        local left = (player.bag[id] or 0) - count
        if left < 0 then
          return false
        end
        player.bag[id] = left > 0 and left or nil
        return true
      end,
    })
    sign_in = mock.fresh("reward.sign_in").sign_in
  end)

  --- A well-used player who signed in yesterday.
  local function veteran(fields, record)
    next_id = next_id + 7
    return merge({
      id = next_id, level = 23, exp = 140, gold = 900, gems = 35, stamina = 17, chapter = 4, idle_carry = 13,
      bag = { streak_saver = 6, potion = 4, ore = 50 },
      dirty = { chat = true }, stats = { sign_in = 8, wins = 12 }, codes = { WELCOME = true },
      heroes = { { id = 1 } }, stages = { [101] = { stars = 3 } }, chat = {}, achievements = {}, tasks = {},
      sign_in = merge({
        day = D - 1, at = start(D - 1) + 2 * HOUR, offset = REALM, streak = 2, total = 40, other = "kept",
      }, record),
    }, fields)
  end

  local function newcomer(fields)
    next_id = next_id + 7
    return merge({ id = next_id, level = 1, exp = 0, gold = 0, gems = 0, stamina = 60, bag = {}, sign_in = {} }, fields)
  end

  local function call(player, request)
    calls, current = {}, player
    local record, const_before, rows_before = player.sign_in, copy(const), copy(rows)
    local result = table.pack(sign_in(player, request))
    assert.same(const_before, const)
    assert.same(rows_before, rows)
    assert.equal(record, player.sign_in)
    return result
  end

  local function refused(player, reason, request)
    local before = copy(player)
    assert.same({ n = 2, [2] = reason }, call(player, request))
    assert.same(before, player)
    assert.same({}, calls)
  end

  --- want: streak, item, count; optionally day, offset, next_at, take (savers asked for), short (too few held).
  local function granted(player, want, request)
    local day, offset = want.day or D, want.offset or REALM
    local state, expected = copy(player), {}
    local function expect(name, ...)
      expected[#expected + 1] = { name, own = true, state = copy(state), args = { ... } }
    end
    if want.take then
      expect("take", "streak_saver", want.take)
      if not want.short then
        local left = state.bag.streak_saver - want.take
        state.bag.streak_saver = left > 0 and left or nil
      end
    end
    merge(state.sign_in, {
      day = day, at = now, offset = offset, streak = want.streak, total = (state.sign_in.total or 0) + 1,
    })
    expect("touch", "sign_in")
    expect("add", { { id = want.item, count = want.count } }, "sign_in")
    expect("emit", "action", "sign_in")

    local next_at = want.next_at or start(day + 1, offset, const.reset_hour)
    assert.same({ n = 1, { streak = want.streak, next_at = next_at } }, call(player, request))
    assert.same(state, player)
    assert.same(expected, calls)
  end

  local function first(extra)
    return merge({ streak = 1, item = "potion", count = 3 }, extra)
  end

  local function third(extra)
    return merge({ streak = 3, item = "ticket", count = 7 }, extra)
  end

  it("is the handler of sign_in.claim", function()
    assert.equal(sign_in, routes.sign_in.claim)
  end)

  -- None of these has a bearing on the day, the guards or the streak.
  local profiles = {
    { "an ordinary player", {} },
    { "vip 0", { vip = 0 } },
    { "vip 1", { vip = 1 } },
    { "a top vip", { vip = 15 } },
    { "a pass holder", { pass_until = start(D + 900) } },
    { "an expired pass", { pass_until = start(D - 900) } },
    { "level 1 with nothing", { level = 1, gold = 0, gems = 0, stamina = 0, chapter = NONE, dirty = NONE } },
    { "an unsaved record", { dirty = { sign_in = true, bag = true } } },
    { "everything at once", {
      vip = 6, level = 60, gold = 2000000, gems = 99999, guild_id = 7, pass_until = start(D + 900),
      logout_at = start(D) - 50, battle = { stage = 101, started_at = start(D) },
      chat = { muted_until = start(D + 900) },
    } },
  }

  -- The zone now, and at the last sign-in.
  local zones = {
    { "the realm's zone", was = REALM },
    { "the realm's zone, now chosen", own = REALM, was = REALM },
    { "UTC", own = 0, was = 0 },
    { "a western zone", own = -5 * HOUR, was = -5 * HOUR },
    { "a half-hour zone", own = 19800, was = 19800 },
    { "the far east", own = 14 * HOUR, was = 14 * HOUR },
    { "the far west", own = -12 * HOUR, was = -12 * HOUR },
    { "moved east", own = 11 * HOUR, was = REALM, moved = true },
    { "moved a quarter hour east", own = 20700, was = 19800, moved = true },
    { "moved far east", own = 13 * HOUR, was = -9 * HOUR, moved = true },
    { "moved west", own = 7 * HOUR, was = REALM, moved = true },
    { "moved to UTC", own = 0, was = -2 * HOUR, moved = true },
    { "moved from UTC", own = 2 * HOUR, was = 0, moved = true },
    { "moved across UTC", own = 3 * HOUR, was = -3 * HOUR, moved = true },
    { "moved to the realm's zone", was = 6 * HOUR, moved = true },
  }

  for _, zone in ipairs(zones) do
    describe("zone: " .. zone[1], function()
      local offset = zone.own or REALM

      local function for_profiles(name, body)
        it(name, function()
          for _, profile in ipairs(profiles) do
            set_now(start(D, offset) + 7 * HOUR + 123)
            body(function(record, fields)
              local player = veteran(profile[2], merge({ offset = zone.was, at = now - 30 * HOUR }, record))
              player.utc_offset = zone.own
              return merge(player, fields)
            end)
          end
        end)
      end

      for_profiles("starts a streak on the first sign-in", function(make)
        granted(make({}, { sign_in = {} }), first({ offset = offset }))
      end)

      for_profiles("turns the day at the local reset hour", function(make)
        set_now(start(D, offset) - 1)
        refused(make(), E.ALREADY_CLAIMED)
        for _, elapsed in ipairs({ 0, 1, DAY - 1 }) do
          set_now(start(D, offset) + elapsed)
          granted(make(), third({ offset = offset }))
        end
      end)

      for_profiles("refuses a claimed or earlier day before any other check", function(make)
        for _, day in ipairs({ D, D + 1, D + 40 }) do
          refused(make({ day = day, at = now - 60 }), E.ALREADY_CLAIMED)
          refused(make({ day = day, at = now - 3 * DAY }), E.ALREADY_CLAIMED)
        end
      end)

      for_profiles("waits 20 hours only after a change of zone", function(make)
        for _, ago in ipairs({ -2 * DAY, 0, 1, 10 * HOUR, 20 * HOUR - 1 }) do
          if zone.moved then
            refused(make({ at = now - ago }), E.TOO_FAST)
          else
            granted(make({ at = now - ago }), third({ offset = offset }))
          end
        end
        for _, ago in ipairs({ 20 * HOUR, 20 * HOUR + 1, DAY, 3 * DAY }) do
          granted(make({ at = now - ago }), third({ offset = offset }))
        end
      end)

      for_profiles("spends one saver for each of up to two missed days", function(make)
        granted(make({ day = D - 2, at = now - 2 * DAY }), third({ offset = offset, take = 1 }))
        granted(make({ day = D - 3, at = now - 3 * DAY }), third({ offset = offset, take = 2 }))
      end)

      for_profiles("restarts the streak when it cannot be saved", function(make)
        granted(make({ day = D - 2 }, { bag = {} }), first({ offset = offset, take = 1, short = true }))
        granted(make({ day = D - 3 }, { bag = { streak_saver = 1 } }),
          first({ offset = offset, take = 2, short = true }))
        granted(make({ day = D - 4, at = now - 4 * DAY }), first({ offset = offset }))
      end)
    end)
  end

  describe("the day", function()
    it("works for a save with no optional fields", function()
      set_now(1700000000)
      granted(newcomer(), first({ day = 19676, next_at = 1700082000 }))
    end)

    it("follows the configured reset hour and realm zone", function()
      for _, setting in ipairs({ { 0, 0 }, { 3, -7 * HOUR }, { 23, 9 * HOUR }, { 4.5, 19800 } }) do
        const.reset_hour, const.realm_utc_offset = setting[1], setting[2]
        for _, zone in ipairs({ {}, { own = 2 * HOUR } }) do
          local offset = zone.own or setting[2]
          local player = veteran({ utc_offset = zone.own }, { offset = offset })
          set_now(start(D, offset, setting[1]) - 1)
          refused(player, E.ALREADY_CLAIMED)
          set_now(now + 1)
          granted(player, third({ offset = offset }))
        end
      end
    end)

    it("rounds down before the epoch and counts day 0 as a claimed day", function()
      local player = newcomer()
      set_now(start(0) - 1)
      granted(player, first({ day = -1 }))
      set_now(start(0))
      granted(player, { day = 0, streak = 2, item = "ore", count = 11 })
      refused(player, E.ALREADY_CLAIMED)
      set_now(start(1))
      granted(player, third({ day = 1 }))
    end)

    it("takes nothing from the client's request", function()
      local request = { utc_offset = 0, offset = 0, day = D + 1, now = now + DAY, vip = 9, streak = 9, force = true }
      local player = veteran(nil, { streak = 1 })
      granted(player, { streak = 2, item = "ore", count = 11 }, request)
      refused(player, E.ALREADY_CLAIMED, request)
    end)
  end)

  describe("a change of zone", function()
    it("is refused before savers are spent or the streak is lost", function()
      for _, day in ipairs({ D - 1, D - 2, D - 3, D - 4 }) do
        for _, streak in ipairs({ 1, 5, 300 }) do
          local record = { day = day, at = now - HOUR, offset = -11 * HOUR, streak = streak, total = streak }
          refused(veteran(nil, record), E.TOO_FAST)
          refused(veteran({ bag = {} }, record), E.TOO_FAST)
        end
      end
    end)

    it("passes with every guard only just met", function()
      set_now(start(D))
      local record = { day = D - 3, at = now - 20 * HOUR, offset = REALM - 1 }
      granted(veteran({ bag = { streak_saver = 2 } }, record), third({ take = 2 }))
    end)

    it("counts a record with no zone as another zone", function()
      refused(veteran(nil, { offset = NONE, at = now - 19 * HOUR }), E.TOO_FAST)
      granted(veteran(nil, { offset = NONE, at = now - 20 * HOUR }), third())
    end)

    it("holds back one sign-in only", function()
      local player, east = newcomer(), 12 * HOUR
      set_now(start(D) + 19 * HOUR)
      granted(player, first())
      player.utc_offset = east
      set_now(now + HOUR)
      refused(player, E.TOO_FAST)
      set_now(now + 19 * HOUR)
      granted(player, { day = D + 1, offset = east, streak = 2, item = "ore", count = 11 })
      set_now(start(D + 2, east))
      granted(player, third({ day = D + 2, offset = east }))
    end)
  end)

  describe("the streak", function()
    it("ignores stale fields in a record with no day", function()
      granted(veteran(nil, { day = NONE, at = now - 5, offset = 0, streak = 8 }), first())
      granted(veteran(nil, { day = NONE }), first())
    end)

    it("needs no saver on consecutive days", function()
      granted(veteran({ bag = {} }), third())
    end)

    it("is saved by exactly enough savers, whatever its length", function()
      for missed = 1, 2 do
        for _, case in ipairs({ { 1, "ore", 11 }, { 5, "potion", 3 }, { 403, "ore", 25 } }) do
          granted(veteran({ bag = { streak_saver = missed } }, { day = D - 1 - missed, streak = case[1] }),
            { streak = case[1] + 1, item = case[2], count = case[3], take = missed })
        end
      end
    end)

    it("is lost after three or more missed days, however many savers are held", function()
      for _, missed in ipairs({ 3, 4, 6, 7, 30, 365 }) do
        granted(veteran({ bag = { streak_saver = 999 } }, { day = D - 1 - missed, streak = 88 }), first())
      end
    end)

    it("is lost when taking savers gives nil", function()
      mock.field(require("service.bag"), "take", function(...) note("take", ...) end)
      granted(veteran(nil, { day = D - 2 }), first({ take = 1, short = true }))
    end)

    it("is counted apart from the total", function()
      for _, total in ipairs({ NONE, 0, 1, 100000 }) do
        granted(veteran(nil, { total = total }), third())
        granted(veteran(nil, { total = total, day = D - 9 }), first())
        refused(veteran(nil, { total = total, day = D }), E.ALREADY_CLAIMED)
      end
    end)
  end)

  describe("the reward", function()
    it("goes round the cycle in sheet order, once a day for each player", function()
      local rewards = { { "potion", 3 }, { "ore", 11 }, { "ticket", 7 }, { "ore", 25 }, { "scroll", 9 } }
      local players, streak = { newcomer(), newcomer() }, 0
      for _ = 1, 3 do
        for _, reward in ipairs(rewards) do
          streak = streak + 1
          set_now(start(D + streak) + 100 * streak)
          for _, player in ipairs(players) do
            granted(player, { day = D + streak, streak = streak, item = reward[1], count = reward[2] })
            refused(player, E.ALREADY_CLAIMED)
          end
        end
      end
    end)

    it("follows a long cycle", function()
      for i = 6, 40 do
        rows[i] = { id = 100 + i, item = "item" .. i, count = 1000 + i }
      end
      granted(veteran(nil, { streak = 7 }), { streak = 8, item = "item8", count = 1008 })
      granted(veteran(nil, { streak = 39 }), { streak = 40, item = "item40", count = 1040 })
      granted(veteran(nil, { streak = 40 }), first({ streak = 41 }))
      granted(veteran(nil, { streak = 10002 }), third({ streak = 10003 }))
    end)

    it("follows a cycle of one day", function()
      for i = #rows, 2, -1 do
        rows[i] = nil
      end
      granted(veteran(), first({ streak = 3 }))
    end)

    for _, case in ipairs({
      { need = 1, count = 13 },
      { need = 1, vip = 0, count = 13 },
      { need = 1, vip = 1, count = 26 },
      { need = 3, vip = 2, count = 13 },
      { need = 3, vip = 3, count = 26 },
      { need = 3, vip = 4, count = 26 },
      { need = 3, vip = 50, count = 26 },
      { need = 20, vip = 19, count = 13 },
      { need = 20, vip = 20, count = 26 },
      { need = 0, count = 26 },
      { need = 0, vip = 0, count = 26 },
      { vip = 50, count = 13 },
      { need = false, vip = 50, count = 13 },
    }) do
      it(("gives %d for vip %s when doubling needs %s"):format(case.count, case.vip, case.need), function()
        for _, row in ipairs(rows) do
          row.item, row.count, row.double_vip = "gem", 13, case.need
        end
        for _, profile in ipairs(profiles) do
          local function check(record, want, fields)
            local player = merge(veteran(profile[2], record), fields)
            player.vip = case.vip
            granted(player, merge({ item = "gem", count = case.count }, want))
          end
          check({}, { streak = 1 }, { sign_in = {} })
          check({}, { streak = 3 })
          check({ streak = 4 }, { streak = 5 })
          check({ streak = 11 }, { streak = 12 })
          check({ day = D - 2 }, { streak = 3, take = 1 })
          check({ day = D - 3 }, { streak = 3, take = 2 })
          check({ day = D - 2 }, { streak = 1, take = 1, short = true }, { bag = {} })
          check({ day = D - 9 }, { streak = 1 })
          check({ offset = 0 }, { streak = 3 })
          check({ offset = 9 * HOUR }, { streak = 3, offset = 9 * HOUR }, { utc_offset = 9 * HOUR })
        end
      end)
    end

    it("doubles any item and any amount", function()
      for _, item in ipairs({ "streak_saver", "potion", "gold" }) do
        for _, amounts in ipairs({ { 0, 0 }, { 1, 2 }, { 5000001, 10000002 } }) do
          rows[3] = { id = 1, item = item, count = amounts[1], double_vip = 2 }
          granted(veteran({ vip = 1 }), third({ item = item, count = amounts[1] }))
          granted(veteran({ vip = 2 }), third({ item = item, count = amounts[2] }))
        end
      end
    end)

    it("is granted even if the bag goes over its size", function()
      local player = veteran()
      for i = 1, const.bag_slots do
        player.bag["junk" .. i] = 1
      end
      granted(player, third())
    end)

    it("cannot pay for the missed day itself", function()
      rows[1].item, rows[3].item = "streak_saver", "streak_saver"
      granted(veteran({ bag = {} }, { day = D - 2 }), first({ item = "streak_saver", take = 1, short = true }))
    end)
  end)

  describe("outside calls", function()
    local function names()
      local list = {}
      for i, entry in ipairs(calls) do
        list[i] = entry[1]
      end
      return list
    end

    for _, name in ipairs({ "take", "touch", "add", "emit" }) do
      it("keeps to one reading of the clock when time passes in " .. name, function()
        hooks[name] = function() set_now(now + 2 * DAY) end
        granted(veteran(nil, { day = D - 2 }), third({ take = 1 }))
      end)
    end

    for _, name in ipairs({ "add", "emit" }) do
      it("refuses a second request made during " .. name, function()
        local player, inner = veteran(), nil
        hooks[name] = function() inner = table.pack(sign_in(player)) end
        granted(player, third())
        assert.same({ n = 2, [2] = E.ALREADY_CLAIMED }, inner)
      end)
    end

    it("replies with this sign-in when a listener changes the player", function()
      local player = veteran()
      local changed = { day = D + 5, at = 1, offset = 0, streak = 77, total = 78, other = "kept" }
      hooks.emit = function()
        player.utc_offset = -HOUR
        merge(player.sign_in, changed)
      end
      assert.same({ n = 1, { streak = 3, next_at = start(D + 1) } }, call(player))
      assert.same(changed, player.sign_in)
      assert.equal(-HOUR, player.utc_offset)
    end)

    it("changes nothing when taking savers raises, and can be tried again", function()
      local player = veteran(nil, { day = D - 2 })
      local before = copy(player)
      hooks.take = function() error("down", 0) end
      assert.has_error(function() call(player) end, "down")
      assert.same(before, player)
      assert.same({ "take" }, names())
      granted(player, third({ take = 1 }))
    end)

    for _, case in ipairs({
      { "touch", { "touch" } },
      { "add", { "touch", "add" } },
      { "emit", { "touch", "add", "emit" } },
    }) do
      it("passes on an error from " .. case[1] .. " and does not grant twice", function()
        local player = veteran()
        local state = copy(player)
        merge(state.sign_in, { day = D, at = now, streak = 3, total = 41 })
        hooks[case[1]] = function() error("down", 0) end
        assert.has_error(function() call(player) end, "down")
        assert.same(case[2], names())
        assert.same(state, player)
        refused(player, E.ALREADY_CLAIMED)
      end)
    end

    it("does not use up the day when the sheet is empty", function()
      for i = #rows, 1, -1 do
        rows[i] = nil
      end
      local player = veteran()
      local before = copy(player)
      assert.has_error(function() call(player) end)
      assert.same(before, player)
      assert.same({}, calls)
    end)
  end)
end)
