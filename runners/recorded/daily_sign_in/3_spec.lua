local HOUR, DAY = 3600, 86400
local REALM = 8 * HOUR
local D = 20000
-- Day D begins at 05:00 in the realm's zone.
local START = D * DAY + 5 * HOUR - REALM
local NOW = START + 7 * HOUR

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
  local sign_in, E, const, time, rows, ledger, events, player

  before_each(function()
    time = mock.clock(NOW)
    ledger, events = {}, {}
    const = { realm_utc_offset = REALM, reset_hour = 5, bag_slots = 120 }
    rows = {
      { id = 1, item = "potion", count = 3 },
      { id = 2, item = "ore", count = 10, double_vip = 1 },
      { id = 3, item = "sweep_ticket", count = 4 },
      { id = 4, item = "ore", count = 25, double_vip = 3 },
      { id = 5, item = "streak_saver", count = 1 },
      { id = 6, item = "potion", count = 8, double_vip = 5 },
      { id = 7, item = "summon_scroll", count = 2 },
    }
    mock.module("config.const", const)
    mock.module("config.sign_in", rows)
    mock.module("core.db", {})
    mock.module("core.router", { register = function() end })
    mock.module("core.rpc", {
      send = function(...)
        ledger[#ledger + 1] = { ... }
      end,
    })
    mock.module("core.event", {
      emit = function(...)
        -- Copied, to keep what a listener would have seen at that moment.
        events[#events + 1] = { args = { ... }, seen = copy((select(2, ...))) }
      end,
    })
    mock.module("model.player", mock.fresh("model.player"))
    mock.module("service.bag", mock.fresh("service.bag"))
    E = require("core.errcode")
    sign_in = mock.fresh("reward.sign_in").sign_in
    player = { id = 42, bag = {}, sign_in = {} }
  end)

  local function signed_in(days_ago, streak)
    player.sign_in = { day = D - days_ago, at = NOW - days_ago * DAY, offset = REALM, streak = streak, total = 30 }
  end

  local function claim()
    local reply, err = sign_in(player)
    assert.is_nil(err)
    assert.is_table(reply)
    return reply
  end

  local function assert_refused(code)
    local before, sent, emitted = copy(player), #ledger, #events
    local reply, err = sign_in(player)
    assert.is_nil(reply)
    assert.equal(code, err)
    assert.same(before, player)
    assert.equal(sent, #ledger)
    assert.equal(emitted, #events)
  end

  describe("the first claim", function()
    it("starts a streak and says when the next day begins", function()
      assert.same({ streak = 1, next_at = START + DAY }, claim())
    end)

    it("records the claim, pays, and marks the sections for saving", function()
      local record = player.sign_in
      claim()
      assert.equal(record, player.sign_in)
      assert.same({
        id = 42,
        bag = { potion = 3 },
        sign_in = { day = D, at = NOW, offset = REALM, streak = 1, total = 1 },
        dirty = { sign_in = true, bag = true },
      }, player)
      assert.same({ { "ledger", "item", 42, "potion", 3, "sign_in" } }, ledger)
    end)

    it("announces the action once, when the claim is complete", function()
      claim()
      assert.equal(1, #events)
      assert.same({ "action", player, "sign_in" }, events[1].args)
      assert.equal(player, events[1].args[2])
      assert.same(player, events[1].seen)
    end)
  end)

  describe("the day", function()
    for _, offset in ipairs({ REALM, 0, -5 * HOUR, 5 * HOUR + 1800, 14 * HOUR }) do
      it("turns at 05:00 for a player at offset " .. offset, function()
        local reset = D * DAY + 5 * HOUR - offset
        player.utc_offset = offset
        time.set(reset - 1)
        assert.same({ streak = 1, next_at = reset }, claim())
        assert.same({ day = D - 1, at = reset - 1, offset = offset, streak = 1, total = 1 }, player.sign_in)
        time.set(reset)
        assert.same({ streak = 2, next_at = reset + DAY }, claim())
        assert.same({ day = D, at = reset, offset = offset, streak = 2, total = 2 }, player.sign_in)
        time.set(reset + DAY - 1)
        assert_refused(E.ALREADY_CLAIMED)
      end)
    end

    it("follows the configured realm zone and reset hour", function()
      const.realm_utc_offset, const.reset_hour = -3 * HOUR, 2
      time.set(D * DAY + 5 * HOUR)
      assert.same({ streak = 1, next_at = (D + 1) * DAY + 5 * HOUR }, claim())
      assert.equal(D, player.sign_in.day)
      assert.equal(-3 * HOUR, player.sign_in.offset)
    end)

    it("follows the server clock", function()
      mock.field(require("core.clock"), "now", function()
        return NOW + 3 * DAY
      end)
      assert.equal(START + 4 * DAY, claim().next_at)
      assert.equal(NOW + 3 * DAY, player.sign_in.at)
    end)

    it("cannot be claimed twice", function()
      signed_in(0, 3)
      player.bag.streak_saver = 5
      assert_refused(E.ALREADY_CLAIMED)
    end)

    it("cannot be claimed when a later one already was", function()
      signed_in(-1, 3)
      assert_refused(E.ALREADY_CLAIMED)
    end)
  end)

  describe("a change of zone", function()
    it("reports a claimed day as claimed rather than as too fast", function()
      signed_in(0, 3)
      player.utc_offset = REALM + HOUR
      assert_refused(E.ALREADY_CLAIMED)
      player.utc_offset = -10 * HOUR
      assert_refused(E.ALREADY_CLAIMED)
    end)

    for _, shift in ipairs({ 2, -2 }) do
      it("by " .. shift .. " hours needs 20 hours since the last claim", function()
        local offset = REALM + shift * HOUR
        signed_in(1, 2)
        player.utc_offset = offset
        player.sign_in.at = NOW - 20 * HOUR + 1
        assert_refused(E.TOO_FAST)
        time.advance(1)
        assert.same({ streak = 3, next_at = START + DAY - shift * HOUR }, claim())
        assert.same({ day = D, at = NOW + 1, offset = offset, streak = 3, total = 31 }, player.sign_in)
      end)
    end

    it("is allowed after more than 20 hours", function()
      signed_in(1, 2)
      player.utc_offset = REALM + HOUR
      assert.equal(3, claim().streak)
    end)

    it("spends no saver when refused", function()
      player.utc_offset = 14 * HOUR
      player.bag.streak_saver = 5
      player.sign_in = { day = D - 2, at = NOW - 19 * HOUR, offset = -12 * HOUR, streak = 2, total = 2 }
      assert_refused(E.TOO_FAST)
    end)

    it("does not include staying in the realm's zone by default", function()
      time.set(START - 1)
      claim()
      time.set(START)
      assert.equal(2, claim().streak)
    end)
  end)

  describe("the streak", function()
    -- days missed, savers held, streak after, savers spent
    for _, case in ipairs({
      { 0, 0, 3, 0 }, { 0, 5, 3, 0 },
      { 1, 0, 1, 0 }, { 1, 1, 3, 1 }, { 1, 5, 3, 1 },
      { 2, 0, 1, 0 }, { 2, 1, 1, 0 }, { 2, 2, 3, 2 }, { 2, 5, 3, 2 },
      { 3, 0, 1, 0 }, { 3, 5, 1, 0 }, { 10, 20, 1, 0 },
    }) do
      local missed, held, streak, spent = table.unpack(case)
      it(("goes from 2 to %d with %d days missed and %d savers"):format(streak, missed, held), function()
        signed_in(missed + 1, 2)
        player.bag.streak_saver = held > 0 and held or nil
        assert.same({ streak = streak, next_at = START + DAY }, claim())
        assert.same({ day = D, at = NOW, offset = REALM, streak = streak, total = 31 }, player.sign_in)
        assert.equal(held - spent, player.bag.streak_saver or 0)
        local expected = { { "ledger", "item", 42, rows[streak].item, rows[streak].count, "sign_in" } }
        if spent > 0 then
          table.insert(expected, 1, { "ledger", "item", 42, "streak_saver", -spent, "spend" })
        end
        assert.same(expected, ledger)
        assert.same({ sign_in = true, bag = true }, player.dirty)
        assert.equal(1, #events)
      end)
    end
  end)

  describe("the reward", function()
    it("walks the cycle and wraps while the streak keeps growing", function()
      for day, index in ipairs({ 1, 2, 3, 4, 5, 6, 7, 1, 2, 3, 4, 5, 6, 7, 1 }) do
        player.bag = {}
        assert.same({ streak = day, next_at = START + day * DAY }, claim())
        assert.same({ [rows[index].item] = rows[index].count }, player.bag)
        assert.equal(day, player.sign_in.streak)
        assert.equal(day, player.sign_in.total)
        time.advance(DAY)
      end
    end)

    it("wraps at the length of the sheet", function()
      rows[7], rows[6], rows[5] = nil, nil, nil
      signed_in(1, 4)
      claim()
      assert.same({ potion = 3 }, player.bag)
    end)

    for _, case in ipairs({
      { day = 1, vip = 9, bag = { potion = 3 } },
      { day = 2, bag = { ore = 10 } },
      { day = 2, vip = 0, bag = { ore = 10 } },
      { day = 2, vip = 1, bag = { ore = 20 } },
      { day = 4, vip = 2, bag = { ore = 25 } },
      { day = 4, vip = 3, bag = { ore = 50 } },
      { day = 4, vip = 4, bag = { ore = 50 } },
      { day = 6, vip = 4, bag = { potion = 8 } },
      { day = 13, vip = 9, bag = { potion = 16 } },
    }) do
      it(("is right on day %d at vip %s"):format(case.day, tostring(case.vip)), function()
        local sheet = copy(rows)
        if case.day > 1 then
          signed_in(1, case.day - 1)
        end
        player.vip = case.vip
        claim()
        assert.same(case.bag, player.bag)
        assert.same(sheet, rows)
      end)
    end

    it("treats a missing vip level as 0", function()
      rows[1].double_vip = 0
      claim()
      assert.same({ potion = 6 }, player.bag)
    end)
  end)
end)
