local HOUR, DAY = 3600, 86400
local REALM = 8 * HOUR
local TODAY = 20000
-- 05:00 in the realm's zone, when TODAY begins.
local RESET = TODAY * DAY - 3 * HOUR
local NOW = RESET + 7 * HOUR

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

describe("daily sign-in", function()
  local sign_in, E, const, cycle, time, ledger, events

  before_each(function()
    ledger, events = {}, {}
    time = mock.clock(NOW)
    E = require("core.errcode")
    const = require("config.const")
    mock.field(const, "realm_utc_offset", REALM)
    mock.field(const, "reset_hour", 5)
    cycle = {
      { id = 1, item = "potion", count = 3 },
      { id = 2, item = "ore", count = 10, double_vip = 1 },
      { id = 3, item = "sweep_ticket", count = 4 },
      { id = 4, item = "ore", count = 25, double_vip = 3 },
      { id = 5, item = "streak_saver", count = 1 },
      { id = 6, item = "potion", count = 8, double_vip = 5 },
      { id = 7, item = "summon_scroll", count = 2 },
    }
    mock.module("config.sign_in", cycle)
    mock.field(require("core.rpc"), "send", function(...)
      ledger[#ledger + 1] = { ... }
    end)
    mock.field(require("core.event"), "emit", function(...)
      events[#events + 1] = { args = { ... }, seen = copy((select(2, ...))) }
    end)
    mock.field(require("core.router"), "register", function() end)
    sign_in = mock.fresh("reward.sign_in").sign_in
  end)

  local function newcomer()
    return { id = 42, bag = {}, sign_in = {} }
  end

  -- A player who last signed in `days` days before NOW.
  local function regular(days, streak, savers)
    local player = newcomer()
    player.bag.streak_saver = savers
    player.sign_in = { day = TODAY - days, at = NOW - days * DAY, offset = REALM, streak = streak, total = 30 }
    return player
  end

  local function assert_refused(player, code)
    local before, sent, emitted = copy(player), #ledger, #events
    local reply, err = sign_in(player)
    assert.is_nil(reply)
    assert.equal(code, err)
    assert.same(before, player)
    assert.equal(sent, #ledger)
    assert.equal(emitted, #events)
  end

  describe("a successful claim", function()
    it("starts a streak and pays the first reward", function()
      local player = newcomer()
      local reply, err = sign_in(player)
      assert.same({ streak = 1, next_at = RESET + DAY }, reply)
      assert.is_nil(err)
      assert.same({
        id = 42,
        bag = { potion = 3 },
        sign_in = { day = TODAY, at = NOW, offset = REALM, streak = 1, total = 1 },
        dirty = { sign_in = true, bag = true },
      }, player)
      assert.same({ { "ledger", "item", 42, "potion", 3, "sign_in" } }, ledger)
    end)

    it("continues yesterday's streak without spending savers", function()
      local player = regular(1, 2, 5)
      assert.same({ streak = 3, next_at = RESET + DAY }, sign_in(player))
      assert.same({ day = TODAY, at = NOW, offset = REALM, streak = 3, total = 31 }, player.sign_in)
      assert.same({ streak_saver = 5, sweep_ticket = 4 }, player.bag)
      assert.same({ sign_in = true, bag = true }, player.dirty)
      assert.same({ { "ledger", "item", 42, "sweep_ticket", 4, "sign_in" } }, ledger)
    end)

    it("announces the action once, with the claim already applied", function()
      local player = newcomer()
      sign_in(player)
      assert.equal(1, #events)
      assert.same({ "action", player, "sign_in" }, events[1].args)
      assert.equal(player, events[1].args[2])
      assert.same(player.sign_in, events[1].seen.sign_in)
      assert.same({ potion = 3 }, events[1].seen.bag)
    end)

    it("starts the total for a record that has none", function()
      local player = regular(1, 2)
      player.sign_in.total = nil
      sign_in(player)
      assert.equal(1, player.sign_in.total)
    end)
  end)

  describe("the day", function()
    it("can be claimed once, from its first second to its last", function()
      local player = newcomer()
      time.set(RESET)
      assert.same({ streak = 1, next_at = RESET + DAY }, sign_in(player))
      assert_refused(player, E.ALREADY_CLAIMED)
      time.set(RESET + DAY - 1)
      assert_refused(player, E.ALREADY_CLAIMED)
      time.advance(1)
      assert.same({ streak = 2, next_at = RESET + 2 * DAY }, sign_in(player))
    end)

    it("allows claims a second apart across the reset", function()
      local player = newcomer()
      time.set(RESET - 1)
      assert.same({ streak = 1, next_at = RESET }, sign_in(player))
      time.advance(1)
      assert.same({ streak = 2, next_at = RESET + DAY }, sign_in(player))
    end)

    it("is refused when it is before the last one claimed", function()
      assert_refused(regular(-1, 2, 5), E.ALREADY_CLAIMED)
    end)

    for _, offset in ipairs({ 0, -7 * HOUR, 5 * HOUR + 1800, 13 * HOUR }) do
      it("follows the player's own zone at offset " .. offset, function()
        local reset = TODAY * DAY + 5 * HOUR - offset
        local player = newcomer()
        player.utc_offset = offset
        time.set(reset - 1)
        assert.same({ streak = 1, next_at = reset }, sign_in(player))
        time.set(reset)
        assert.same({ streak = 2, next_at = reset + DAY }, sign_in(player))
        assert.same({ day = TODAY, at = reset, offset = offset, streak = 2, total = 2 }, player.sign_in)
      end)
    end

    it("follows the configured realm zone and reset hour", function()
      mock.field(const, "realm_utc_offset", -2 * HOUR)
      mock.field(const, "reset_hour", 9)
      local reset = TODAY * DAY + 11 * HOUR
      local player = newcomer()
      time.set(reset - 1)
      assert.same({ streak = 1, next_at = reset }, sign_in(player))
      time.set(reset)
      assert.same({ streak = 2, next_at = reset + DAY }, sign_in(player))
    end)

    it("follows the server clock", function()
      mock.field(require("core.clock"), "now", function()
        return NOW + 3 * DAY
      end)
      local player = newcomer()
      assert.same({ streak = 1, next_at = RESET + 4 * DAY }, sign_in(player))
      assert.equal(NOW + 3 * DAY, player.sign_in.at)
    end)
  end)

  describe("changing zone", function()
    local function moved_east(elapsed)
      local player = regular(1, 2, 5)
      player.utc_offset = REALM + 4 * HOUR
      player.sign_in.at = NOW - elapsed
      return player
    end

    it("refuses a day brought early by moving east", function()
      local player = newcomer()
      time.set(RESET + DAY - HOUR)
      sign_in(player)
      player.dirty = nil
      player.utc_offset = REALM + HOUR
      assert_refused(player, E.TOO_FAST)
    end)

    it("refuses one second short of 20 hours", function()
      assert_refused(moved_east(20 * HOUR - 1), E.TOO_FAST)
    end)

    for _, elapsed in ipairs({ 20 * HOUR, 20 * HOUR + 1, DAY }) do
      it("accepts after " .. elapsed .. " seconds and records the new zone", function()
        local player = moved_east(elapsed)
        assert.same({ streak = 3, next_at = RESET + DAY - 4 * HOUR }, sign_in(player))
        assert.same({ day = TODAY, at = NOW, offset = 12 * HOUR, streak = 3, total = 31 }, player.sign_in)
      end)
    end

    it("spends no saver on a refused jump over the date line", function()
      local player = newcomer()
      player.bag.streak_saver = 3
      player.utc_offset = -11 * HOUR
      time.set(TODAY * DAY + 15 * HOUR)
      sign_in(player)
      player.utc_offset = 14 * HOUR
      time.advance(HOUR)
      assert_refused(player, E.TOO_FAST)
    end)

    it("reports the same or an earlier day as already claimed", function()
      for _, offset in ipairs({ REALM + HOUR, REALM - HOUR, -8 * HOUR }) do
        local player = regular(0, 2)
        player.utc_offset = offset
        assert_refused(player, E.ALREADY_CLAIMED)
      end
    end)

    it("accepts a move west a day later", function()
      local player = regular(1, 2)
      player.utc_offset = REALM - 2 * HOUR
      assert.same({ streak = 3, next_at = RESET + DAY + 2 * HOUR }, sign_in(player))
      assert.equal(6 * HOUR, player.sign_in.offset)
    end)

    it("does not count choosing the realm's zone as a move", function()
      local player = regular(1, 2)
      player.sign_in.at = RESET - 1
      player.utc_offset = REALM
      assert.equal(3, sign_in(player).streak)
    end)

    it("accepts a record without a zone a day later", function()
      local player = regular(1, 2)
      player.sign_in.offset = nil
      assert.equal(3, sign_in(player).streak)
      assert.equal(REALM, player.sign_in.offset)
    end)

    pending("moving west cannot bring a day early, yet a new day within 20 hours is refused as TOO_FAST")
  end)

  describe("missed days", function()
    for _, case in ipairs({ { 1, 1 }, { 1, 5, 4 }, { 2, 2 }, { 2, 5, 3 } }) do
      local missed, savers, left = case[1], case[2], case[3]
      it(("keeps the streak over %d missed with %d savers"):format(missed, savers), function()
        local player = regular(missed + 1, 2, savers)
        assert.same({ streak = 3, next_at = RESET + DAY }, sign_in(player))
        assert.same({ streak_saver = left, sweep_ticket = 4 }, player.bag)
        assert.same({ day = TODAY, at = NOW, offset = REALM, streak = 3, total = 31 }, player.sign_in)
        assert.same({
          { "ledger", "item", 42, "streak_saver", -missed, "spend" },
          { "ledger", "item", 42, "sweep_ticket", 4, "sign_in" },
        }, ledger)
      end)
    end

    for _, case in ipairs({ { 1 }, { 2 }, { 2, 1 }, { 3, 5 }, { 4, 5 }, { 10, 50 } }) do
      local missed, savers = case[1], case[2]
      it(("restarts the streak after %d missed with %d savers"):format(missed, savers or 0), function()
        local player = regular(missed + 1, 2, savers)
        assert.same({ streak = 1, next_at = RESET + DAY }, sign_in(player))
        assert.same({ streak_saver = savers, potion = 3 }, player.bag)
        assert.same({ day = TODAY, at = NOW, offset = REALM, streak = 1, total = 31 }, player.sign_in)
        assert.same({ { "ledger", "item", 42, "potion", 3, "sign_in" } }, ledger)
      end)
    end
  end)

  describe("rewards", function()
    it("go round the cycle while the streak keeps growing", function()
      local player = newcomer()
      for day, id in ipairs({ 1, 2, 3, 4, 5, 6, 7, 1, 2, 3, 4, 5, 6, 7, 1 }) do
        player.bag = {}
        assert.same({ streak = day, next_at = RESET + day * DAY }, sign_in(player))
        assert.same({ [cycle[id].item] = cycle[id].count }, player.bag)
        assert.equal(day, player.sign_in.total)
        assert.equal(day, #events)
        time.advance(DAY)
      end
    end)

    it("wrap at the length of the sheet", function()
      for i = 7, 4, -1 do
        cycle[i] = nil
      end
      local player = regular(1, 3)
      assert.equal(4, sign_in(player).streak)
      assert.same({ potion = 3 }, player.bag)
    end)

    for _, case in ipairs({
      { day = 2, bag = { ore = 10 } },
      { day = 2, vip = 0, bag = { ore = 10 } },
      { day = 2, vip = 1, bag = { ore = 20 } },
      { day = 3, vip = 9, bag = { sweep_ticket = 4 } },
      { day = 4, vip = 2, bag = { ore = 25 } },
      { day = 4, vip = 3, bag = { ore = 50 } },
      { day = 4, vip = 4, bag = { ore = 50 } },
      { day = 6, vip = 4, bag = { potion = 8 } },
      { day = 13, vip = 5, bag = { potion = 16 } },
    }) do
      it(("on day %d at vip %s"):format(case.day, tostring(case.vip)), function()
        local player = regular(1, case.day - 1)
        player.vip = case.vip
        local sheet = copy(cycle)
        sign_in(player)
        assert.same(case.bag, player.bag)
        assert.same(sheet, cycle)
      end)
    end

    it("treat a missing vip level as level 0", function()
      cycle[1].double_vip = 0
      local player = newcomer()
      sign_in(player)
      assert.same({ potion = 6 }, player.bag)
    end)
  end)
end)
