local HOUR, DAY = 3600, 86400
local D = 20000 -- an arbitrary day number
local REALM = 8 * HOUR

describe("reward.sign_in sign_in", function()
  local E = require("core.errcode")
  local M, const, cycle, now, player, ledger, events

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

  -- The moment of the 05:00 reset that opens a day in a zone.
  local function start_of(day, offset)
    return day * DAY + 5 * HOUR - (offset or REALM)
  end

  -- The player last signed in on day D, `into` seconds after its reset.
  local function signed(streak, into, offset)
    player.sign_in = {
      day = D, at = start_of(D, offset) + (into or HOUR), offset = offset or REALM, streak = streak, total = 40,
    }
  end

  local function claim(time)
    now = time
    local reply, err = M.sign_in(player)
    assert.is_nil(err)
    assert.is_table(reply)
    return reply
  end

  local function refused(time, code)
    now = time
    local before, entries, emitted = copy(player), #ledger, #events
    local reply, err = M.sign_in(player)
    assert.is_nil(reply)
    assert.equal(code, err)
    assert.same(before, player)
    assert.equal(entries, #ledger)
    assert.equal(emitted, #events)
  end

  before_each(function()
    ledger, events = {}, {}
    player = { id = 77, bag = {}, sign_in = {} }
    const = { realm_utc_offset = REALM, reset_hour = 5, bag_slots = 120 }
    cycle = {
      { id = 1, item = "potion", count = 3 },
      { id = 2, item = "ore", count = 10, double_vip = 1 },
      { id = 3, item = "ticket", count = 4 },
      { id = 4, item = "ore", count = 25, double_vip = 3 },
      { id = 5, item = "scroll", count = 7 },
    }
    mock.module("config.const", const)
    mock.module("config.sign_in", cycle)
    mock.module("core.clock", { now = function() return now end })
    mock.module("core.router", { register = function() end })
    mock.module("core.rpc", { send = function(...) ledger[#ledger + 1] = { ... } end })
    mock.module("core.event", {
      emit = function(...) events[#events + 1] = { args = { ... }, seen = copy(player) } end,
    })
    mock.module("model.player", mock.fresh("model.player"))
    mock.module("service.bag", mock.fresh("service.bag"))
    M = mock.fresh("reward.sign_in")
  end)

  describe("the first claim", function()
    it("starts a streak, pays the first reward and saves the record", function()
      local time = start_of(D) + 1234
      assert.same({ streak = 1, next_at = start_of(D + 1) }, claim(time))
      assert.same({
        id = 77,
        bag = { potion = 3 },
        sign_in = { day = D, at = time, offset = REALM, streak = 1, total = 1 },
        dirty = { sign_in = true, bag = true },
      }, player)
      assert.same({ { "ledger", "item", 77, "potion", 3, "sign_in" } }, ledger)
    end)

    it("announces the action once, with the claim already applied", function()
      claim(start_of(D))
      assert.equal(1, #events)
      assert.same({ "action", player, "sign_in" }, events[1].args)
      assert.equal(player, events[1].args[2])
      assert.same(player.sign_in, events[1].seen.sign_in)
      assert.same({ potion = 3 }, events[1].seen.bag)
    end)
  end)

  describe("the day", function()
    for _, offset in ipairs({ REALM, 0, -7 * HOUR, 5 * HOUR + 1800 }) do
      it("turns at the reset hour at offset " .. offset, function()
        player.utc_offset = offset
        local reset = start_of(D, offset)
        assert.same({ streak = 1, next_at = reset }, claim(reset - 1))
        assert.same({ day = D - 1, at = reset - 1, offset = offset, streak = 1, total = 1 }, player.sign_in)
        assert.same({ streak = 2, next_at = reset + DAY }, claim(reset))
        assert.same({ day = D, at = reset, offset = offset, streak = 2, total = 2 }, player.sign_in)
        refused(reset, E.ALREADY_CLAIMED)
        refused(reset + DAY - 1, E.ALREADY_CLAIMED)
      end)
    end

    it("follows the realm's settings for a player without a zone", function()
      const.realm_utc_offset, const.reset_hour = -3 * HOUR, 7
      local reset = D * DAY + 10 * HOUR
      assert.same({ streak = 1, next_at = reset }, claim(reset - 1))
      assert.same({ streak = 2, next_at = reset + DAY }, claim(reset))
      assert.equal(-3 * HOUR, player.sign_in.offset)
    end)

    it("cannot be one before the last claim", function()
      signed(3)
      player.bag.streak_saver = 2
      refused(start_of(D - 1), E.ALREADY_CLAIMED)
      refused(start_of(D - 5), E.ALREADY_CLAIMED)
    end)
  end)

  describe("a change of zone", function()
    it("makes the player wait 20 hours after moving east", function()
      signed(2, 2 * HOUR)
      player.utc_offset = 12 * HOUR
      local last = player.sign_in.at
      refused(last + 18 * HOUR, E.TOO_FAST)
      refused(last + 20 * HOUR - 1, E.TOO_FAST)
      assert.same({ streak = 3, next_at = start_of(D + 2, 12 * HOUR) }, claim(last + 20 * HOUR))
      assert.same({ day = D + 1, at = last + 20 * HOUR, offset = 12 * HOUR, streak = 3, total = 41 }, player.sign_in)
    end)

    it("makes the player wait after moving west too", function()
      signed(2, 23 * HOUR)
      player.utc_offset = 7 * HOUR
      local last = player.sign_in.at
      refused(last + 3 * HOUR, E.TOO_FAST)
      assert.equal(3, claim(last + 21 * HOUR).streak)
    end)

    it("includes falling back to the realm's zone", function()
      signed(2, 20 * HOUR, 0)
      refused(player.sign_in.at + HOUR, E.TOO_FAST)
    end)

    it("does not include naming the zone already in use", function()
      signed(2, 23 * HOUR)
      player.utc_offset = REALM
      assert.equal(3, claim(start_of(D + 1)).streak)
    end)

    it("reports already claimed while the day has not moved on", function()
      signed(2)
      player.utc_offset = 9 * HOUR
      refused(player.sign_in.at + 60, E.ALREADY_CLAIMED)
      player.utc_offset = 0
      refused(player.sign_in.at + 60, E.ALREADY_CLAIMED)
    end)

    it("spends no saver on a refused claim", function()
      signed(2, 23 * HOUR, -10 * HOUR)
      player.utc_offset = 14 * HOUR
      player.bag.streak_saver = 2
      refused(player.sign_in.at + 2 * HOUR, E.TOO_FAST)
    end)
  end)

  describe("the streak", function()
    for _, case in ipairs({
      { missed = 0, streak = 3 },
      { missed = 0, savers = 5, left = 5, streak = 3 },
      { missed = 1, streak = 1 },
      { missed = 1, savers = 1, spent = 1, streak = 3 },
      { missed = 1, savers = 5, spent = 1, left = 4, streak = 3 },
      { missed = 2, streak = 1 },
      { missed = 2, savers = 1, left = 1, streak = 1 },
      { missed = 2, savers = 2, spent = 2, streak = 3 },
      { missed = 2, savers = 5, spent = 2, left = 3, streak = 3 },
      { missed = 3, savers = 5, left = 5, streak = 1 },
      { missed = 30, savers = 50, left = 50, streak = 1 },
    }) do
      it(("goes from 2 to %d with %d missed and %d savers"):format(case.streak, case.missed, case.savers or 0), function()
        signed(2)
        player.bag.streak_saver = case.savers
        local day = D + 1 + case.missed
        local time = start_of(day) + 2 * HOUR
        assert.same({ streak = case.streak, next_at = start_of(day + 1) }, claim(time))
        assert.same({ day = day, at = time, offset = REALM, streak = case.streak, total = 41 }, player.sign_in)

        local row = cycle[case.streak]
        assert.same({ [row.item] = row.count, streak_saver = case.left }, player.bag)
        local expected = { { "ledger", "item", 77, row.item, row.count, "sign_in" } }
        if case.spent then
          table.insert(expected, 1, { "ledger", "item", 77, "streak_saver", -case.spent, "spend" })
        end
        assert.same(expected, ledger)
        assert.same({ sign_in = true, bag = true }, player.dirty)
        assert.equal(1, #events)
      end)
    end

    it("counts the total from zero when the record has none", function()
      signed(2)
      player.sign_in.total = nil
      claim(start_of(D + 1))
      assert.equal(1, player.sign_in.total)
    end)
  end)

  describe("the reward", function()
    it("goes round the cycle while the streak keeps growing", function()
      for i, index in ipairs({ 1, 2, 3, 4, 5, 1, 2, 3, 4, 5, 1, 2 }) do
        player.bag = {}
        assert.equal(i, claim(start_of(D + i)).streak)
        assert.equal(i, player.sign_in.streak)
        assert.equal(i, player.sign_in.total)
        assert.same({ [cycle[index].item] = cycle[index].count }, player.bag)
      end
    end)

    for _, case in ipairs({
      { day = 2, bag = { ore = 10 } },
      { day = 2, vip = 0, bag = { ore = 10 } },
      { day = 2, vip = 1, bag = { ore = 20 } },
      { day = 3, vip = 9, bag = { ticket = 4 } },
      { day = 4, vip = 2, bag = { ore = 25 } },
      { day = 4, vip = 3, bag = { ore = 50 } },
      { day = 4, vip = 9, bag = { ore = 50 } },
    }) do
      it(("is right on day %d for vip %s"):format(case.day, tostring(case.vip)), function()
        local sheet = copy(cycle)
        signed(case.day - 1)
        player.vip = case.vip
        claim(start_of(D + 1))
        assert.same(case.bag, player.bag)
        assert.same(sheet, cycle)
      end)
    end

    it("treats a missing vip level as level 0", function()
      cycle[1].double_vip = 0
      claim(start_of(D))
      assert.same({ potion = 6 }, player.bag)
    end)
  end)
end)
