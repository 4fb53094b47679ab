local HOUR, DAY = 3600, 86400
local TOO_FAST, ALREADY_CLAIMED = 3, 20
local D = 20000
local REALM = 8 * HOUR
-- Game day D begins at this moment in the realm's zone: 05:00 at UTC+8.
local START = 1727989200
local NOON = START + 7 * HOUR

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

local function merge(target, fields)
  for k, v in pairs(fields or {}) do
    target[k] = copy(v)
  end
  return target
end

-- Fields that must decide neither the streak nor a refusal.
local PROFILES = {
  { "an old save", {} },
  { "a beginner", { level = 1, vip = 0, gold = 0, gems = 0, stamina = 0, exp = 0 } },
  { "vip 1", { level = 12, vip = 1 } },
  { "a top vip", { level = 60, vip = 15 } },
  { "a pass holder", { level = 30, pass_until = START + 900 * DAY } },
  { "an expired pass", { level = 31, pass_until = START - 900 * DAY } },
  { "a veteran", {
    level = 60, vip = 9, exp = 77, gold = 2000000, gems = 5000, stamina = 44, chapter = 12, guild_id = 8,
    pass_until = START + 900 * DAY, logout_at = START - 5 * HOUR, idle_carry = 31, battle = { stage = 4 },
    dirty = { heroes = true }, heroes = { { id = 3 } }, codes = { GIFT = true }, stages = { [4] = { stars = 3 } },
    chat = { muted_until = START + 900 * DAY }, stats = { sign_in = 6 }, achievements = { [2] = true },
    tasks = { [204] = { progress = 1 } },
  } },
}

describe("reward.sign_in.sign_in", function()
  local M, const, rows, now, calls, hooks, current, routes, serial

  local function set_rows(list)
    for i = #rows, 1, -1 do
      rows[i] = nil
    end
    merge(rows, list)
  end

  -- Records an outside call, with the player as it was at that moment.
  local function note(name, ...)
    local args = table.pack(...)
    for i = 1, args.n do
      args[i] = rawequal(args[i], current) and "<player>" or copy(args[i])
    end
    args.n = nil
    calls[#calls + 1] = { name = name, args = args, state = copy(current) }
    local hook = hooks[name]
    hooks[name] = nil
    if hook then
      return hook()
    end
  end

  before_each(function()
    now, calls, hooks, routes, serial = NOON, {}, {}, {}, 100
    rows = {
      { id = 30, item = "potion", count = 3 },
      { id = 1, item = "ore", count = 11 },
      { id = 5, item = "ticket", count = 7 },
      { id = 2, item = "scroll", count = 25 },
      { id = 4, item = "feather", count = 9 },
    }
    const = require("config.const")
    mock.field(const, "realm_utc_offset", REALM)
    mock.field(const, "reset_hour", 5)
    -- The server's clock may be ahead of the host's.
    mock.clock(START - 40 * DAY)
    mock.field(require("core.clock"), "now", function() return now end)
    mock.module("config.sign_in", rows)
    mock.field(require("core.router"), "register", function(prefix, handlers) routes[prefix] = handlers end)
    mock.field(require("core.event"), "emit", function(...) return note("emit", ...) end)
    mock.field(require("model.player"), "touch", function(...) return note("touch", ...) end)
    local bag = require("service.bag")
    mock.field(bag, "add", function(...) return note("add", ...) end)
    mock.field(bag, "take", function(...)
      local player, id, count = ...
      note("take", ...)
      if (player.bag[id] or 0) < count then
        return false
      end
      player.bag[id] = (player.bag[id] or 0) - count
      return true
    end)
    M = mock.fresh("reward.sign_in")
  end)

  local function new_player(record, fields, savers)
    serial = serial + 7
    local player = { id = serial, level = 5, sign_in = copy(record), bag = { ore = 4, streak_saver = savers } }
    return merge(player, fields)
  end

  -- The record of a sign-in at noon, some days before day D.
  local function last(days_ago, fields)
    return merge({
      day = D - days_ago, at = NOON - days_ago * DAY, offset = REALM, streak = 7, total = 41, other = "kept",
    }, fields)
  end

  local function refused(player, reason)
    current, calls = player, {}
    local before = copy({ player, rows, const })
    assert.same({ nil, reason }, { M.sign_in(player) })
    assert.same(before, { player, rows, const })
    assert.same({}, calls)
  end

  -- want: streak, total, item, count; day, offset and next_at if not those of day D in the realm;
  -- asked (savers asked for) and left (savers afterwards, if they were taken).
  local function granted(player, want)
    current, calls = player, {}
    local record, shared = player.sign_in, copy({ rows, const })
    local after, expected = copy(player), {}
    if want.asked then
      expected[1] = { name = "take", args = { "<player>", "streak_saver", want.asked }, state = copy(player) }
      after.bag.streak_saver = want.left or after.bag.streak_saver
    end
    merge(after.sign_in, {
      day = want.day or D, at = now, offset = want.offset or REALM, streak = want.streak, total = want.total,
    })
    local items = { { id = want.item, count = want.count } }
    table.insert(expected, { name = "touch", args = { "<player>", "sign_in" }, state = after })
    table.insert(expected, { name = "add", args = { "<player>", items, "sign_in" }, state = after })
    table.insert(expected, { name = "emit", args = { "action", "<player>", "sign_in" }, state = after })

    assert.same({ { streak = want.streak, next_at = want.next_at or START + DAY } }, { M.sign_in(player) })
    assert.same(after, player)
    assert.is_true(rawequal(record, player.sign_in))
    assert.same(expected, calls)
    assert.same(shared, { rows, const })
    assert.equal("integer", math.type(record.day))
  end

  local function first(fields)
    return merge({ streak = 1, total = 1, item = "potion", count = 3 }, fields)
  end
  local function continued(fields)
    return merge({ streak = 8, total = 42, item = "ticket", count = 7 }, fields)
  end
  local function restarted(fields)
    return merge(first({ total = 42 }), fields)
  end

  for _, profile in ipairs(PROFILES) do
    for _, zone in ipairs({ { "the realm's zone" }, { "an own zone", 6 * HOUR } }) do
      describe("for " .. profile[1] .. " in " .. zone[1], function()
        local fields = merge({ utc_offset = zone[2] }, profile[2])
        local offset = zone[2] or REALM
        local start = START + REALM - offset
        local function here(want)
          return merge({ offset = offset, next_at = start + DAY }, want)
        end

        it("grants the first sign-in", function()
          granted(new_player({}, fields), here(first()))
          granted(new_player({}, fields, 5), here(first()))
        end)

        it("starts afresh from a record without a day", function()
          local record = { at = now - 1, offset = HOUR, streak = 3, total = 41 }
          granted(new_player(record, fields, 5), here(restarted()))
        end)

        it("refuses a day that is already claimed, before any other reason", function()
          for _, ago in ipairs({ 0, -1, -2, -400 }) do
            for _, was in ipairs({ offset, offset - HOUR, offset + HOUR }) do
              for _, since in ipairs({ -HOUR, 0, HOUR, 20 * HOUR, 3 * DAY }) do
                refused(new_player(last(ago, { offset = was, at = now - since }), fields, 5), ALREADY_CLAIMED)
              end
            end
          end
          refused(new_player({ day = D }, fields), ALREADY_CLAIMED)
          refused(new_player(last(0, { streak = 1, total = 1 }), fields), ALREADY_CLAIMED)
        end)

        it("opens the next day exactly at the reset", function()
          local player = new_player(last(1, { offset = offset, at = start - 1 }), fields, 5)
          now = start - 1
          refused(player, ALREADY_CLAIMED)
          now = start
          granted(player, here(continued()))
          refused(player, ALREADY_CLAIMED)
          now = start + DAY - 1
          refused(player, ALREADY_CLAIMED)
        end)

        it("refuses for 20 hours after a sign-in in another zone", function()
          for _, shift in ipairs({ -14 * HOUR, -HOUR, -1, 1, 1800, 4 * HOUR }) do
            for _, since in ipairs({ -2 * DAY, -1, 0, 1, 10 * HOUR, 20 * HOUR - 1 }) do
              for _, ago in ipairs({ 1, 2, 3, 4 }) do
                refused(new_player(last(ago, { offset = offset + shift, at = now - since }), fields, 5), TOO_FAST)
              end
            end
          end
          refused(new_player(last(1, { offset = 0, at = now - HOUR, streak = 1, total = 1 }), fields), TOO_FAST)
          refused(new_player({ day = D - 1, offset = 0, at = now - HOUR, streak = 300 }, fields), TOO_FAST)
        end)

        it("allows another zone from 20 hours on", function()
          for _, shift in ipairs({ -14 * HOUR, -HOUR, 4 * HOUR }) do
            for _, since in ipairs({ 20 * HOUR, 20 * HOUR + 1, DAY, 45 * HOUR }) do
              local record = last(1, { offset = offset + shift, at = now - since })
              granted(new_player(record, fields, 5), here(continued()))
            end
          end
        end)

        it("counts days, not hours, in an unchanged zone", function()
          for _, since in ipairs({ -HOUR, 0, 20 * HOUR - 1, 47 * HOUR, 9 * DAY }) do
            granted(new_player(last(1, { offset = offset, at = now - since }), fields), here(continued()))
          end
          local record = last(2, { offset = offset, at = now - HOUR })
          granted(new_player(record, fields, 3), here(continued({ asked = 1, left = 2 })))
        end)

        for _, case in ipairs({
          { missed = 1, want = restarted({ asked = 1 }) },
          { missed = 1, savers = 1, want = continued({ asked = 1, left = 0 }) },
          { missed = 1, savers = 9, want = continued({ asked = 1, left = 8 }) },
          { missed = 2, want = restarted({ asked = 2 }) },
          { missed = 2, savers = 1, want = restarted({ asked = 2 }) },
          { missed = 2, savers = 2, want = continued({ asked = 2, left = 0 }) },
          { missed = 2, savers = 9, want = continued({ asked = 2, left = 7 }) },
          { missed = 3, want = restarted() },
          { missed = 3, savers = 9, want = restarted() },
          { missed = 4, savers = 9, want = restarted() },
          { missed = 7, savers = 9, want = restarted() },
          { missed = 30, savers = 99, want = restarted() },
          { missed = 365, savers = 999, want = restarted() },
        }) do
          it(("handles %d missed days with %d savers"):format(case.missed, case.savers or 0), function()
            for _, was in ipairs({ offset, offset - HOUR, offset + HOUR }) do
              granted(new_player(last(case.missed + 1, { offset = was }), fields, case.savers), here(case.want))
            end
          end)
        end

        it("never doubles a row whose vip level is out of reach", function()
          rows[3].double_vip = 16
          granted(new_player(last(1, { offset = offset }), fields), here(continued()))
        end)

        it("always doubles a row that needs vip 0", function()
          rows[3].double_vip = 0
          granted(new_player(last(1, { offset = offset }), fields), here(continued({ count = 14 })))
        end)
      end)
    end
  end

  describe("the game day", function()
    -- begins: when day D begins, from its midnight in UTC.
    for i, case in ipairs({
      { realm = REALM, reset = 5, own = 0, begins = 5 * HOUR },
      { realm = REALM, reset = 5, own = REALM, begins = -3 * HOUR },
      { realm = REALM, reset = 5, own = -12 * HOUR, begins = 17 * HOUR },
      { realm = REALM, reset = 5, own = 14 * HOUR, begins = -9 * HOUR },
      { realm = REALM, reset = 5, own = 20700, begins = -2700 },
      { realm = REALM, reset = 5, own = -12600, begins = 30600 },
      { realm = REALM, reset = 0, begins = -8 * HOUR },
      { realm = -7 * HOUR, reset = 3, begins = 10 * HOUR },
      { realm = 0, reset = 23, begins = 23 * HOUR },
      { realm = 19800, reset = 4, begins = -5400 },
      { realm = -7 * HOUR, reset = 11, own = 2 * HOUR, begins = 9 * HOUR },
    }) do
      it("follows zone and reset hour, case " .. i, function()
        mock.field(const, "realm_utc_offset", case.realm)
        mock.field(const, "reset_hour", case.reset)
        local start = D * DAY + case.begins
        for _, at in ipairs({ { -1, -1 }, { 0, 0 }, { 1, 0 }, { 13 * HOUR, 0 }, { DAY - 1, 0 }, { DAY, 1 } }) do
          now = start + at[1]
          granted(new_player({}, { utc_offset = case.own }), first({
            day = D + at[2], offset = case.own or case.realm, next_at = start + (at[2] + 1) * DAY,
          }))
        end
      end)
    end

    it("treats a change of the realm's zone as a move only for those who follow it", function()
      mock.field(const, "realm_utc_offset", 9 * HOUR)
      local record = last(1, { at = now - 10 * HOUR })
      refused(new_player(record), TOO_FAST)
      granted(new_player(record, { utc_offset = REALM }), continued())
    end)

    it("does not treat choosing the realm's zone as a move", function()
      granted(new_player(last(1, { at = now - 10 * HOUR }), { utc_offset = REALM }), continued())
    end)

    it("treats UTC as a zone like any other", function()
      now = START + 9 * HOUR
      granted(new_player(last(1, { at = now - 10 * HOUR, offset = 0 }), { utc_offset = 0 }),
        continued({ offset = 0, next_at = START + DAY + 8 * HOUR }))
      refused(new_player(last(1, { at = now - 10 * HOUR }), { utc_offset = 0 }), TOO_FAST)
    end)

    it("treats a record without a zone as being from another zone", function()
      local record = last(1, { at = now - 10 * HOUR })
      record.offset = nil
      refused(new_player(record), TOO_FAST)
      refused(new_player(record, { utc_offset = 6 * HOUR }), TOO_FAST)
      record.at = now - 20 * HOUR
      granted(new_player(record), continued())
    end)

    it("takes day 0 for a day", function()
      now = HOUR
      refused(new_player({ day = 0, at = 0, offset = REALM, streak = 1 }), ALREADY_CLAIMED)
    end)
  end)

  describe("the reward", function()
    it("goes round the cycle day after day", function()
      local player = new_player({})
      for i, position in ipairs({ 1, 2, 3, 4, 5, 1, 2, 3, 4, 5, 1, 2 }) do
        now = NOON + (i - 1) * DAY
        granted(player, {
          streak = i, total = i, item = rows[position].item, count = rows[position].count,
          day = D + i - 1, next_at = START + i * DAY,
        })
        refused(player, ALREADY_CLAIMED)
      end
    end)

    it("follows the length of the sheet, with no cap on streak or total", function()
      for _, case in ipairs({ { 1, 9, 1 }, { 7, 7, 7 }, { 7, 8, 1 }, { 40, 39, 39 }, { 40, 100003, 3 } }) do
        local list = {}
        for i = 1, case[1] do
          list[i] = { id = 100 - i, item = "item" .. i, count = 10 + i }
        end
        set_rows(list)
        granted(new_player(last(1, { streak = case[2] - 1, total = 999999 })), {
          streak = case[2], total = 1000000, item = "item" .. case[3], count = 10 + case[3],
        })
      end
    end)

    it("saves a streak of any length", function()
      for _, case in ipairs({ { 0, 1 }, { 1, 2 }, { 2, 3 }, { 4, 5 }, { 5, 1 }, { 1003, 4 } }) do
        for missed = 1, 2 do
          local row = rows[case[2]]
          granted(new_player(last(missed + 1, { streak = case[1] }), nil, missed), {
            streak = case[1] + 1, total = 42, item = row.item, count = row.count, asked = missed, left = 0,
          })
        end
      end
    end)

    it("counts from zero when the total is missing", function()
      local record = last(1)
      record.total = nil
      granted(new_player(record), continued({ total = 1 }))
      granted(new_player(last(1, { total = 0 })), continued({ total = 1 }))
    end)

    for _, case in ipairs({
      { vip = 15, count = 7 },
      { need = false, vip = 15, count = 7 },
      { need = 0, count = 14 },
      { need = 1, count = 7 },
      { need = 1, vip = 0, count = 7 },
      { need = 1, vip = 1, count = 14 },
      { need = 3, vip = 2, count = 7 },
      { need = 3, vip = 3, count = 14 },
      { need = 3, vip = 4, count = 14 },
      { need = 3, vip = 99, count = 14 },
      { need = 20, vip = 19, count = 7 },
      { need = 20, vip = 20, count = 14 },
    }) do
      it(("is %d for vip %s on a row needing %s"):format(case.count, case.vip, case.need), function()
        set_rows({
          { id = 2, item = "ore", count = 7, double_vip = case.need },
          { id = 1, item = "gem", count = 7, double_vip = case.need },
        })
        for _, extra in ipairs({ {}, { utc_offset = REALM, level = 60, pass_until = now + DAY, guild_id = 3 } }) do
          local fields = merge({ vip = case.vip }, extra)
          local gem, ore = { item = "gem", count = case.count }, { item = "ore", count = case.count }
          granted(new_player({}, fields), first(ore))
          granted(new_player(last(1, { streak = 1 }), fields), merge(continued({ streak = 2 }), gem))
          granted(new_player(last(1), fields), continued(gem))
          granted(new_player(last(1, { offset = 0 }), fields), continued(gem))
          granted(new_player(last(2), fields, 1), merge(continued({ asked = 1, left = 0 }), gem))
          granted(new_player(last(3), fields, 2), merge(continued({ asked = 2, left = 0 }), gem))
          granted(new_player(last(2), fields), merge(restarted({ asked = 1 }), ore))
          granted(new_player(last(9), fields), restarted(ore))
        end
      end)
    end

    it("doubles any item and amount", function()
      for _, item in ipairs({ "streak_saver", "summon_scroll", "potion", "gold" }) do
        for _, case in ipairs({ { 0, 0 }, { 1, 2 }, { 3000001, 6000002 } }) do
          set_rows({ { id = 1, item = item, count = case[1], double_vip = 2 } })
          granted(new_player({}, { vip = 2 }, 50), first({ item = item, count = case[2] }))
          granted(new_player({}, { vip = 1 }, 50), first({ item = item, count = case[1] }))
        end
      end
    end)

    it("is granted into a full bag", function()
      local player = new_player(last(1))
      for i = 1, const.bag_slots + 5 do
        player.bag["junk" .. i] = 1
      end
      granted(player, continued())
    end)
  end)

  describe("outside calls", function()
    it("is the handler of sign_in.claim", function()
      assert.equal(M.sign_in, routes.sign_in.claim)
    end)

    it("restarts the streak when the bag answers nil", function()
      mock.field(require("service.bag"), "take", function(...) note("take", ...) end)
      granted(new_player(last(2), nil, 5), restarted({ asked = 1 }))
    end)

    it("leaves the day open when taking savers raises", function()
      local player = new_player(last(3), nil, 5)
      local before = copy(player)
      current = player
      hooks.take = function() error("bag down", 0) end
      assert.has_error(function() M.sign_in(player) end, "bag down")
      assert.same(before, player)
      assert.equal(1, #calls)
      granted(player, continued({ asked = 2, left = 3 }))
    end)

    it("leaves the day open when the sheet cannot be read", function()
      local player = new_player(last(1))
      local before = copy(player)
      current = player
      mock.field(require("core.config"), "rows", function() error("no sheet", 0) end)
      assert.has_error(function() M.sign_in(player) end, "no sheet")
      assert.same(before, player)
      assert.same({}, calls)
    end)

    for _, name in ipairs({ "take", "touch", "add", "emit" }) do
      it("keeps to the time of the request when the day turns during " .. name, function()
        hooks[name] = function() now = now + 2 * DAY end
        granted(new_player(last(2), nil, 1), continued({ asked = 1, left = 0 }))
      end)
    end

    for position, name in ipairs({ "touch", "add", "emit" }) do
      it("refuses a second request made during " .. name, function()
        local player, second = new_player(last(1)), nil
        hooks[name] = function() second = { M.sign_in(player) } end
        granted(player, continued())
        assert.same({ nil, ALREADY_CLAIMED }, second)
      end)

      it("goes on when " .. name .. " returns false", function()
        hooks[name] = function() return false end
        granted(new_player(last(1)), continued())
      end)

      it("lets an error from " .. name .. " through and does not grant twice", function()
        local player = new_player(last(1))
        local after = copy(player)
        merge(after.sign_in, { day = D, at = now, streak = 8, total = 42 })
        current = player
        hooks[name] = function() error("down", 0) end
        assert.has_error(function() M.sign_in(player) end, "down")
        assert.same(after, player)
        assert.equal(position, #calls)
        refused(player, ALREADY_CLAIMED)
      end)
    end

    it("replies with what was claimed, whatever a listener changes", function()
      local player = new_player(last(1))
      local changes = { day = D + 5, streak = 99, offset = 0, at = 1, total = 2 }
      current = player
      hooks.emit = function()
        player.utc_offset = -HOUR
        merge(player.sign_in, changes)
      end
      assert.same({ { streak = 8, next_at = START + DAY } }, { M.sign_in(player) })
      assert.same(last(1, changes), player.sign_in)
    end)

    it("gives each caller a reply of its own", function()
      current = new_player(last(1))
      local reply = M.sign_in(current)
      granted(new_player({}), first())
      assert.same({ streak = 8, next_at = START + DAY }, reply)
    end)
  end)
end)
