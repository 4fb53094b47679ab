local HOUR, DAY = 3600, 86400
local D = 20000 -- the game day on which most tests take place
local NONE = "<none>" -- removes a field in an override table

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

local function override(target, fields)
  for k, v in pairs(fields or {}) do
    if v == NONE then
      target[k] = nil
    else
      target[k] = copy(v)
    end
  end
  return target
end

-- The moment at which the wall clock in a zone (default: the realm's) shows `hour` on `day`.
local function at(day, hour, zone)
  return day * DAY + hour * HOUR - (zone or 8) * HOUR
end

describe("reward.sign_in.sign_in", function()
  local E = require("core.errcode")
  local M, const, rows, now, calls, hooks, current, routes

  -- Records a call with its arguments and the state of the player at that moment.
  local function note(name, ...)
    local args = table.pack(...)
    for i = 1, args.n do
      args[i] = rawequal(args[i], current) and "<player>" or copy(args[i])
    end
    calls[#calls + 1] = { name = name, args = args, state = copy(current) }
    local hook = hooks[name]
    hooks[name] = nil
    if hook then
      hook()
    end
  end

  before_each(function()
    now, calls, hooks, routes = at(D, 12), {}, {}, {}
    rows = {
      { id = 11, item = "potion", count = 3 },
      { id = 7, item = "ore", count = 10, double_vip = 1 },
      { id = 2, item = "ticket", count = 7, double_vip = 3 },
      { id = 1, item = "streak_saver", count = 1 },
      { id = 4, item = "scroll", count = 9, double_vip = 5 },
    }
    const = require("config.const")
    mock.field(const, "realm_utc_offset", 8 * HOUR)
    mock.field(const, "reset_hour", 5)
    mock.clock(1000000) -- the host's time is not the game's
    mock.module("core.clock", { now = function() return now end })
    mock.module("config.sign_in", rows)
    mock.module("core.config", mock.fresh("core.config"))
    mock.module("core.router", { register = function(prefix, handlers) routes[prefix] = handlers end })
    mock.module("core.event", { emit = function(...) note("emit", ...) end })
    mock.module("model.player", {
      touch = function(...)
        note("touch", ...)
        local player, section = ...
        player.dirty = player.dirty or {}
        player.dirty[section] = true
      end,
    })
    mock.module("service.bag", {
      has_room = function() return false end, -- a full bag does not stop the sign-in
      add = function(...)
        note("add", ...)
        local player, items = ...
        for _, item in ipairs(items) do
          player.bag[item.id] = (player.bag[item.id] or 0) + item.count
        end
      end,
      take = function(...)
        note("take", ...)
        local player, id, count = ...
        local left = (player.bag[id] or 0) - count
        if left < 0 then
          return false
        end
        player.bag[id] = left > 0 and left or nil
        return true
      end,
    })
    M = mock.fresh("reward.sign_in")
  end)

  local function call(player)
    calls, current = {}, player
    return table.pack(M.sign_in(player))
  end

  -- The state and the calls that a successful sign-in should lead to.
  local function expected(player, want)
    local state, trace = copy(player), {}
    local function step(name, ...)
      trace[#trace + 1] = { name = name, args = table.pack(...), state = copy(state) }
    end
    if want.spends or want.lacks then
      step("take", "<player>", "streak_saver", want.spends or want.lacks)
    end
    if want.spends then
      local left = state.bag.streak_saver - want.spends
      state.bag.streak_saver = left > 0 and left or nil
    end
    override(state.sign_in, {
      day = want.day or D,
      at = now,
      offset = (want.zone or 8) * HOUR,
      streak = want.streak,
      total = want.total or 41,
    })
    step("touch", "<player>", "sign_in")
    state.dirty = state.dirty or {}
    state.dirty.sign_in = true
    step("add", "<player>", { { id = want[1], count = want[2] } }, "sign_in")
    state.bag[want[1]] = (state.bag[want[1]] or 0) + want[2]
    step("emit", "action", "<player>", "sign_in")
    return state, trace
  end

  local function grants(player, want)
    local state, trace = expected(player, want)
    local shared, record = copy({ rows, const }), player.sign_in
    local next_at = at((want.day or D) + 1, want.reset or 5, want.zone)
    assert.same({ { streak = want.streak, next_at = next_at }, n = 1 }, call(player))
    assert.same(state, player)
    assert.same(trace, calls)
    assert.same(shared, { rows, const })
    assert.is_true(rawequal(record, player.sign_in))
  end

  local function refuses(player, reason)
    local before = copy({ player, rows, const })
    assert.same({ nil, reason, n = 2 }, call(player))
    assert.same(before, { player, rows, const })
    assert.same({}, calls)
  end

  local function used(fields, record)
    local player = override({
      id = 501, level = 23, exp = 70, gold = 900, gems = 35, stamina = 44, chapter = 6, idle_carry = 17,
      logout_at = at(D - 1, 20),
      bag = { streak_saver = 6, ore = 13, sword = 1 },
      heroes = { 4, 9 }, stats = { wins = 12 }, codes = { WELCOME = true }, stages = { [101] = { stars = 3 } },
      tasks = { day = D - 1 }, chat = { sent = 2 }, achievements = { [3] = 1 }, dirty = { heroes = true },
      sign_in = { day = D - 1, at = at(D - 1, 9), offset = 8 * HOUR, streak = 5, total = 40, extra = "kept" },
    }, fields)
    override(player.sign_in, record)
    return player
  end

  local profiles = {
    { "an ordinary player", {} },
    { "vip 0 with an expired pass", { id = 8, vip = 0, pass_until = at(D - 30, 0), dirty = NONE } },
    { "a low vip in a guild", { id = 9, vip = 1, guild_id = 4, battle = { stage = 101 } } },
    { "a pass holder", { id = 10, pass_until = at(D + 900, 0), dirty = { sign_in = true, bag = true } } },
    { "a top vip with everything", { id = 11, vip = 15, level = 60, gold = 2000000, pass_until = at(D + 900, 0) } },
    { "a beginner", { id = "p12", level = 1, gold = 0, gems = 0, stamina = 0, chapter = NONE, logout_at = NONE } },
  }

  for _, profile in ipairs(profiles) do
    -- `own` is the player's own zone, in hours.
    for _, place in ipairs({ {}, { own = 0 }, { own = -11 }, { own = 13.75 } }) do
      local zone = place.own or 8
      local offset = math.floor(zone * HOUR)

      local function make(record, savers)
        local player = used(profile[2], { offset = offset, at = at(D - 1, 9, zone) })
        player.utc_offset = place.own and offset
        override(player.sign_in, record)
        override(player.bag, { streak_saver = savers })
        return player
      end

      -- Streaks 1 and 6 both fall on the row that is never doubled.
      local function potions(player, streak, want)
        grants(player, override({ "potion", 3, streak = streak, zone = zone }, want))
      end

      describe(profile[1] .. " in zone " .. (place.own or "of the realm"), function()
        before_each(function()
          now = at(D, 12, zone)
        end)

        it("starts a streak when no day is on record", function()
          local player = make()
          player.sign_in = {}
          potions(player, 1, { total = 1 })
          potions(make({ day = NONE, at = now - 5, offset = offset - HOUR }), 1)
        end)

        it("turns the day over at the local reset hour", function()
          local reset = at(D, 5, zone)
          now = reset - 1
          refuses(make(), E.ALREADY_CLAIMED)
          for _, after in ipairs({ 0, 1, 13 * HOUR, 19 * HOUR, DAY - 1 }) do
            now = reset + after
            potions(make({ at = reset - 1 }), 6)
          end
          now = reset + DAY
          potions(make(), 6, { day = D + 1, spends = 1 })
        end)

        it("refuses a day that is not after the recorded one, before any other reason", function()
          for _, day in ipairs({ D, D + 1, D + 2, D + 400 }) do
            for _, shift in ipairs({ 0, -HOUR, HOUR }) do
              for _, ago in ipairs({ 0, 60, 20 * HOUR, 3 * DAY }) do
                refuses(make({ day = day, offset = offset + shift, at = now - ago }), E.ALREADY_CLAIMED)
              end
            end
          end
        end)

        it("waits 20 hours after a claim in another zone", function()
          for _, shift in ipairs({ -20 * HOUR, -HOUR, -1, 1, 3 * HOUR }) do
            for _, ago in ipairs({ -2 * DAY, -1, 0, 1, 19 * HOUR, 20 * HOUR - 1 }) do
              refuses(make({ offset = offset + shift, at = now - ago }), E.TOO_FAST)
            end
            for _, ago in ipairs({ 20 * HOUR, 20 * HOUR + 1, DAY, 9 * DAY }) do
              potions(make({ offset = offset + shift, at = now - ago }), 6)
            end
          end
        end)

        it("spends nothing when too fast, whatever was missed", function()
          for _, day in ipairs({ D - 1, D - 2, D - 3, D - 4, D - 50 }) do
            refuses(make({ day = day, offset = offset - HOUR, at = now - HOUR }), E.TOO_FAST)
            refuses(make({ day = day, offset = offset - HOUR, at = now - HOUR, streak = 1, total = NONE }, NONE),
              E.TOO_FAST)
          end
        end)

        it("does not wait in an unchanged zone", function()
          for _, ago in ipairs({ -HOUR, 0, 20 * HOUR - 1, 20 * HOUR, 5 * DAY }) do
            potions(make({ at = now - ago }, NONE), 6)
          end
        end)

        it("bridges up to two missed days at one saver each", function()
          for _, case in ipairs({
            { missed = 1, savers = 1, streak = 6, want = { spends = 1 } },
            { missed = 1, savers = 6, streak = 6, want = { spends = 1 } },
            { missed = 1, savers = NONE, streak = 1, want = { lacks = 1 } },
            { missed = 2, savers = 2, streak = 6, want = { spends = 2 } },
            { missed = 2, savers = 6, streak = 6, want = { spends = 2 } },
            { missed = 2, savers = 1, streak = 1, want = { lacks = 2 } },
            { missed = 3, savers = 6, streak = 1 },
            { missed = 4, savers = NONE, streak = 1 },
            { missed = 7, savers = 99, streak = 1 },
            { missed = 365, savers = 999, streak = 1 },
          }) do
            for _, shift in ipairs({ 0, -2 * HOUR, 2 * HOUR }) do
              local day = D - 1 - case.missed
              local record = { day = day, at = at(day, 9, zone), offset = offset + shift }
              potions(make(record, case.savers), case.streak, case.want)
            end
          end
        end)
      end)
    end
  end

  describe("reward", function()
    it("walks the rows by position, wraps, and pays once a day", function()
      local player = { id = 3, bag = {}, sign_in = {} }
      local cycle = { { "potion", 3 }, { "ore", 10 }, { "ticket", 7 }, { "streak_saver", 1 }, { "scroll", 9 } }
      local n = 0
      for _ = 1, 3 do
        for _, reward in ipairs(cycle) do
          n = n + 1
          now = at(D + n, 12) + n
          grants(player, { reward[1], reward[2], streak = n, total = n, day = D + n })
          refuses(player, E.ALREADY_CLAIMED)
        end
      end
      grants(used({ id = 4 }, { day = D + n - 1 }), { "potion", 3, streak = 6, day = D + n })
    end)

    it("doubles from the row's vip level, however the streak was kept", function()
      for _, case in ipairs({
        { 2, NONE, "ore", 10 }, { 2, false, "ore", 10 }, { 2, 0, "ore", 10 }, { 2, 1, "ore", 20 }, { 2, 2, "ore", 20 },
        { 3, NONE, "ticket", 7 }, { 3, 2, "ticket", 7 }, { 3, 3, "ticket", 14 }, { 3, 4, "ticket", 14 },
        { 3, 15, "ticket", 14 }, { 4, 15, "streak_saver", 1 }, { 5, 4, "scroll", 9 }, { 5, 5, "scroll", 18 },
        { 8, 2, "ticket", 7 }, { 8, 3, "ticket", 14 }, { 1000, 6, "scroll", 18 },
      }) do
        for _, spends in ipairs({ NONE, 1, 2 }) do
          for _, pass in ipairs({ NONE, now - DAY, now + DAY }) do
            for _, own in ipairs({ NONE, 3 * HOUR }) do
              local day = D - 1 - (tonumber(spends) or 0)
              local player = used({ vip = case[2], pass_until = pass, utc_offset = own },
                { streak = case[1] - 1, day = day, at = at(day, 9) })
              grants(player, { case[3], case[4], streak = case[1], spends = tonumber(spends), zone = own ~= NONE and 3 or 8 })
            end
          end
        end
      end
    end)

    it("doubles on a first claim and after a broken streak", function()
      rows[1].double_vip = 2
      grants(used({ vip = 2, sign_in = {} }), { "potion", 6, streak = 1, total = 1 })
      grants(used({ vip = 1, sign_in = {} }), { "potion", 3, streak = 1, total = 1 })
      grants(used({ vip = 2 }, { day = D - 9, streak = 2 }), { "potion", 6, streak = 1 })
      grants(used({ vip = 2, bag = {} }, { day = D - 2, streak = 2 }), { "potion", 6, streak = 1, lacks = 1 })
    end)

    it("doubles for everyone from level 0", function()
      rows[1].double_vip = 0
      grants(used(), { "potion", 6, streak = 6 })
      grants(used({ vip = 0 }), { "potion", 6, streak = 6 })
    end)

    it("does not pay a missed day with the saver it is about to grant", function()
      rows[1].item = "streak_saver"
      grants(used({ bag = {} }, { day = D - 2, streak = 3 }), { "streak_saver", 3, streak = 1, lacks = 1 })
    end)

    it("has no bounds on the count, the streak or the total", function()
      rows[2].count = 5000001
      grants(used({ vip = 1 }, { streak = 100001, total = 7000000 }), { "ore", 10000002, streak = 100002, total = 7000001 })
      grants(used({}, { streak = 1 }), { "ore", 5000001, streak = 2 })
      rows[2].count = 0
      grants(used({}, { streak = 1 }), { "ore", 0, streak = 2 })
    end)

    it("follows the length of the sheet", function()
      for i = 6, 40 do
        rows[i] = { id = 100 + i, item = "item" .. i, count = 3 * i }
      end
      grants(used({}, { streak = 7 }), { "item8", 24, streak = 8 })
      grants(used({}, { streak = 39 }), { "item40", 120, streak = 40 })
      grants(used({}, { streak = 40 }), { "potion", 3, streak = 41 })
      for i = 40, 2, -1 do
        rows[i] = nil
      end
      grants(used({}, { streak = 2 }), { "potion", 3, streak = 3 })
    end)
  end)

  describe("stored state and settings", function()
    it("counts a missing total from zero", function()
      grants(used({}, { total = NONE }), { "potion", 3, streak = 6, total = 1 })
      grants(used({}, { total = 0, streak = 0 }), { "potion", 3, streak = 1, total = 1 })
      refuses(used({}, { total = NONE, day = D }), E.ALREADY_CLAIMED)
    end)

    it("treats a missing recorded offset as another zone", function()
      refuses(used({}, { offset = NONE, at = now - HOUR }), E.TOO_FAST)
      grants(used({}, { offset = NONE }), { "potion", 3, streak = 6 })
    end)

    it("needs no recorded time in an unchanged zone", function()
      grants(used({}, { at = NONE }), { "potion", 3, streak = 6 })
    end)

    it("falls back on the realm's zone, not the recorded one", function()
      grants(used({ utc_offset = false }, { offset = -9 * HOUR }), { "potion", 3, streak = 6 })
      refuses(used({}, { offset = 0, at = now - HOUR }), E.TOO_FAST)
    end)

    it("follows the configured zone and reset hour", function()
      for _, case in ipairs({ { -3, 0 }, { 0, 23 }, { 9.5, 7 }, { 2, 4.5 } }) do
        local zone, reset = case[1], case[2]
        mock.field(const, "realm_utc_offset", zone * HOUR)
        mock.field(const, "reset_hour", reset)
        for _, own in ipairs({ NONE, 6 * HOUR }) do
          local actual = own == NONE and zone or 6
          local player = used({ utc_offset = own }, { offset = actual * HOUR })
          now = at(D, reset, actual) - 1
          refuses(player, E.ALREADY_CLAIMED)
          now = now + 1
          grants(player, { "potion", 3, streak = 6, zone = actual, reset = reset })
        end
      end
    end)

    it("handles the days around day zero", function()
      local player = used({ utc_offset = 0, sign_in = {} })
      now = HOUR
      grants(player, { "potion", 3, streak = 1, total = 1, day = -1, zone = 0 })
      now = 5 * HOUR
      grants(player, { "ore", 10, streak = 2, total = 2, day = 0, zone = 0 })
      refuses(player, E.ALREADY_CLAIMED)
      now = now + DAY
      grants(player, { "ticket", 7, streak = 3, total = 3, day = 1, zone = 0 })
    end)

    it("serves the claim route and ignores the request", function()
      current = used()
      assert.same({ { streak = 6, next_at = at(D + 1, 5) } },
        { routes.sign_in.claim(current, { utc_offset = 0, day = 3, now = 5 }) })
    end)
  end)

  describe("outside calls", function()
    local function missed_a_day()
      return used({}, { day = D - 2 }), { "potion", 3, streak = 6, spends = 1 }
    end

    for index, name in ipairs({ "take", "touch", "add", "emit" }) do
      it("lets an error in " .. name .. " through and goes no further", function()
        local player, want = missed_a_day()
        local _, trace = expected(player, want)
        hooks[name] = function() error("down", 0) end
        assert.same({ false, "down" }, { pcall(call, player) })
        assert.same({ table.unpack(trace, 1, index) }, calls)
        assert.same(trace[index].state, player)
        if name == "take" then
          grants(player, want)
        else
          refuses(player, E.ALREADY_CLAIMED)
        end
      end)

      it("keeps the time and zone it started with when they change during " .. name, function()
        local player, want = missed_a_day()
        local state = expected(player, want)
        state.utc_offset = -4 * HOUR
        hooks[name] = function()
          now = now + 3 * DAY + 17
          player.utc_offset = -4 * HOUR
        end
        assert.same({ { streak = 6, next_at = at(D + 1, 5) }, n = 1 }, call(player))
        assert.same(state, player)
      end)
    end

    for _, name in ipairs({ "add", "emit" }) do
      it("refuses a second request made during " .. name, function()
        local player, want = missed_a_day()
        local second
        hooks[name] = function() second = { M.sign_in(player) } end
        grants(player, want)
        assert.same({ nil, E.ALREADY_CLAIMED }, second)
      end)
    end

    it("replies with its own claim when a listener changes the record", function()
      local player = used()
      hooks.emit = function() override(player.sign_in, { streak = 77, day = D + 9, offset = 0 }) end
      assert.same({ { streak = 6, next_at = at(D + 1, 5) }, n = 1 }, call(player))
      assert.same({ day = D + 9, at = now, offset = 0, streak = 77, total = 41, extra = "kept" }, player.sign_in)
    end)

    it("breaks the streak when taking savers returns nil", function()
      mock.field(require("service.bag"), "take", function(...) note("take", ...) end)
      grants(used({}, { day = D - 2 }), { "potion", 3, streak = 1, lacks = 1 })
    end)

    it("does not use up the day when the sheet cannot be read", function()
      mock.field(require("core.config"), "rows", function() error("no sheet", 0) end)
      local player = used()
      assert.same({ false, "no sheet" }, { pcall(call, player) })
      assert.same(used(), player)
      assert.same({}, calls)
    end)

    it("gives each caller a reply of its own", function()
      local first = call(used())[1]
      now = now + DAY
      call(used({ id = 2, sign_in = {} }))
      assert.same({ streak = 6, next_at = at(D + 1, 5) }, first)
    end)
  end)
end)
