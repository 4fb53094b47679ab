local HOUR, DAY = 3600, 86400
local D = 20000 -- a day number
local MIDNIGHT = D * DAY -- 00:00 UTC on that day
local REALM = 8 * HOUR
local RESET = MIDNIGHT - 3 * HOUR -- 05:00 on day D in the realm's zone
local NOON = RESET + 7 * HOUR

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

describe("reward.sign_in sign_in", function()
  local sign_in, E, const, time, ledger, events

  before_each(function()
    ledger, events = {}, {}
    time = mock.clock(NOON)
    E = require("core.errcode")
    const = require("config.const")
    mock.field(require("core.rpc"), "send", function(...)
      ledger[#ledger + 1] = { ... }
    end)
    mock.field(require("core.event"), "emit", function(...)
      events[#events + 1] = { args = { ... }, seen = copy((select(2, ...))) }
    end)
    mock.module("core.router", { register = function() end })
    sign_in = mock.fresh("reward.sign_in").sign_in
  end)

  local function newcomer(fields)
    local player = { id = 42, bag = {}, sign_in = {} }
    for k, v in pairs(fields or {}) do
      player[k] = v
    end
    return player
  end

  -- A player who last signed in at noon, realm time, `ago` days before day D.
  local function regular(ago, streak, fields)
    local player = newcomer(fields)
    player.sign_in = { day = D - ago, at = NOON - ago * DAY, offset = REALM, streak = streak, total = 30 }
    return player
  end

  local function claim(player)
    local reply, err = sign_in(player)
    assert.is_nil(err)
    assert.is_table(reply)
    return reply
  end

  -- A refusal gives the code and changes nothing.
  local function refused(player, code)
    local before = copy(player)
    ledger, events = {}, {}
    local reply, err = sign_in(player)
    assert.is_nil(reply)
    assert.is_number(err)
    assert.equal(code, err)
    assert.same(before, player)
    assert.same({}, ledger)
    assert.same({}, events)
  end

  describe("a successful claim", function()
    it("starts a streak the first time", function()
      local player = newcomer()
      assert.same({ streak = 1, next_at = RESET + DAY }, claim(player))
      assert.same({
        id = 42,
        bag = { potion = 3 },
        sign_in = { day = D, at = NOON, offset = REALM, streak = 1, total = 1 },
        dirty = { sign_in = true, bag = true },
      }, player)
    end)

    it("continues the streak the next day, keeping the savers", function()
      local player = regular(1, 3, { bag = { streak_saver = 2, ore = 6 } })
      assert.same({ streak = 4, next_at = RESET + DAY }, claim(player))
      assert.same({ day = D, at = NOON, offset = REALM, streak = 4, total = 31 }, player.sign_in)
      assert.same({ streak_saver = 2, ore = 31 }, player.bag)
      assert.same({ sign_in = true, bag = true }, player.dirty)
      assert.same({ { "ledger", "item", 42, "ore", 25, "sign_in" } }, ledger)
    end)

    it("starts the total on a record that has none", function()
      local player = regular(1, 3)
      player.sign_in.total = nil
      claim(player)
      assert.equal(1, player.sign_in.total)
    end)

    it("announces the action once, with the claim already applied", function()
      local player = newcomer()
      claim(player)
      assert.equal(1, #events)
      assert.same({ "action", player, "sign_in" }, events[1].args)
      assert.equal(player, events[1].args[2])
      assert.same(player, events[1].seen)
    end)

    it("goes by the server's clock", function()
      mock.field(require("core.clock"), "now", function()
        return NOON + 3 * DAY
      end)
      local player = newcomer()
      assert.equal(RESET + 4 * DAY, claim(player).next_at)
      assert.equal(NOON + 3 * DAY, player.sign_in.at)
    end)
  end)

  describe("the day", function()
    for _, hours in ipairs({ -11, -5, 0, 5.5, 8, 14 }) do
      it("turns at 05:00 local time at UTC offset " .. hours, function()
        local offset = math.floor(hours * HOUR)
        local reset = MIDNIGHT + 5 * HOUR - offset
        local player = newcomer({ utc_offset = offset })

        time.set(reset - 1)
        assert.same({ streak = 1, next_at = reset }, claim(player))
        assert.same({ day = D - 1, at = reset - 1, offset = offset, streak = 1, total = 1 }, player.sign_in)

        time.set(reset)
        assert.same({ streak = 2, next_at = reset + DAY }, claim(player))
        assert.same({ day = D, at = reset, offset = offset, streak = 2, total = 2 }, player.sign_in)

        time.set(reset + DAY - 1)
        refused(player, E.ALREADY_CLAIMED)
      end)
    end

    it("follows the configured realm zone and reset hour", function()
      mock.field(const, "realm_utc_offset", 2 * HOUR)
      mock.field(const, "reset_hour", 9)
      local player = newcomer()
      time.set(MIDNIGHT + 7 * HOUR - 1)
      assert.same({ streak = 1, next_at = MIDNIGHT + 7 * HOUR }, claim(player))
      time.advance(1)
      assert.same({ streak = 2, next_at = MIDNIGHT + 7 * HOUR + DAY }, claim(player))
      assert.equal(2 * HOUR, player.sign_in.offset)
    end)

    it("cannot be claimed twice", function()
      refused(regular(0, 3, { bag = { streak_saver = 2 } }), E.ALREADY_CLAIMED)
    end)

    it("cannot be claimed when it lies before the last claim", function()
      refused(regular(-1, 3), E.ALREADY_CLAIMED)
    end)
  end)

  describe("after a change of zone", function()
    local EAST = 14 * HOUR

    it("refuses the next day until 20 hours have passed", function()
      local player = regular(0, 3, { utc_offset = EAST })
      time.set(NOON + 11 * HOUR)
      refused(player, E.TOO_FAST)
      time.set(NOON + 20 * HOUR - 1)
      refused(player, E.TOO_FAST)
    end)

    for _, wait in ipairs({ 20 * HOUR, 20 * HOUR + 1, 30 * HOUR }) do
      it("accepts the next day after " .. wait .. " seconds", function()
        local player = regular(0, 3, { utc_offset = EAST })
        time.set(NOON + wait)
        assert.same({ streak = 4, next_at = MIDNIGHT + 2 * DAY - 9 * HOUR }, claim(player))
        assert.same({ day = D + 1, at = NOON + wait, offset = EAST, streak = 4, total = 31 }, player.sign_in)
      end)
    end

    it("reports the same day as claimed rather than too fast", function()
      time.advance(HOUR)
      refused(regular(0, 3, { utc_offset = EAST }), E.ALREADY_CLAIMED)
    end)

    it("reports a move west into yesterday as claimed", function()
      time.advance(HOUR)
      refused(regular(0, 3, { utc_offset = -8 * HOUR }), E.ALREADY_CLAIMED)
    end)

    it("accepts the next day in the west", function()
      time.advance(DAY)
      local player = regular(0, 3, { utc_offset = 6 * HOUR })
      assert.same({ streak = 4, next_at = MIDNIGHT + 2 * DAY - HOUR }, claim(player))
    end)

    it("spends no saver on a claim that is too fast", function()
      local player = newcomer({ utc_offset = -11 * HOUR, bag = { streak_saver = 2 } })
      claim(player)
      player.utc_offset = EAST
      time.advance(12 * HOUR) -- two day numbers on
      refused(player, E.TOO_FAST)
    end)

    it("does not count choosing the realm's own zone as a change", function()
      time.set(RESET + DAY)
      assert.equal(4, claim(regular(0, 3, { utc_offset = REALM })).streak)
    end)

    pending("a move west never brings the day early, yet it too gets TOO_FAST for 20 hours")
  end)

  describe("after missed days", function()
    for _, case in ipairs({
      { missed = 1, savers = 1, streak = 3, spent = 1 },
      { missed = 1, savers = 5, streak = 3, spent = 1, left = 4 },
      { missed = 2, savers = 2, streak = 3, spent = 2 },
      { missed = 2, savers = 5, streak = 3, spent = 2, left = 3 },
      { missed = 1, streak = 1 },
      { missed = 2, streak = 1 },
      { missed = 2, savers = 1, streak = 1, left = 1 },
      { missed = 3, savers = 5, streak = 1, left = 5 },
      { missed = 10, savers = 50, streak = 1, left = 50 },
    }) do
      it(("%d missed with %d savers gives streak %d"):format(case.missed, case.savers or 0, case.streak), function()
        local player = regular(case.missed + 1, 2, { bag = { streak_saver = case.savers } })
        assert.same({ streak = case.streak, next_at = RESET + DAY }, claim(player))
        assert.same({ day = D, at = NOON, offset = REALM, streak = case.streak, total = 31 }, player.sign_in)
        if case.spent then
          assert.same({ streak_saver = case.left, sweep_ticket = 4 }, player.bag)
          assert.same({
            { "ledger", "item", 42, "streak_saver", -case.spent, "spend" },
            { "ledger", "item", 42, "sweep_ticket", 4, "sign_in" },
          }, ledger)
        else
          assert.same({ streak_saver = case.left, potion = 3 }, player.bag)
          assert.same({ { "ledger", "item", 42, "potion", 3, "sign_in" } }, ledger)
        end
      end)
    end
  end)

  describe("the reward", function()
    it("walks through the cycle and wraps while the streak keeps growing", function()
      local week = {
        { potion = 3 }, { ore = 10 }, { sweep_ticket = 4 }, { ore = 25 },
        { streak_saver = 1 }, { potion = 8 }, { summon_scroll = 2 },
      }
      local player, day = newcomer(), 0
      for _ = 1, 3 do
        for _, reward in ipairs(week) do
          day = day + 1
          player.bag = {}
          assert.same({ streak = day, next_at = RESET + day * DAY }, claim(player))
          assert.same(reward, player.bag)
          assert.equal(day, player.sign_in.total)
          time.advance(DAY)
        end
      end
    end)

    for _, case in ipairs({
      { streak = 2, vip = 0, bag = { ore = 10 } },
      { streak = 2, vip = 1, bag = { ore = 20 } },
      { streak = 4, vip = 2, bag = { ore = 25 } },
      { streak = 4, vip = 3, bag = { ore = 50 } },
      { streak = 4, vip = 4, bag = { ore = 50 } },
      { streak = 6, vip = 4, bag = { potion = 8 } },
      { streak = 6, vip = 5, bag = { potion = 16 } },
      { streak = 3, vip = 15, bag = { sweep_ticket = 4 } },
    }) do
      it(("is right on day %d at vip %d"):format(case.streak, case.vip), function()
        local player = regular(1, case.streak - 1, { vip = case.vip })
        claim(player)
        assert.same(case.bag, player.bag)
      end)
    end

    it("follows a sheet of another length and leaves its rows alone", function()
      local sheet = {
        { id = 1, item = "ruby", count = 7, double_vip = 0 },
        { id = 2, item = "pearl", count = 5 },
      }
      local before = copy(sheet)
      mock.module("config.sign_in", sheet)
      local player = regular(1, 2) -- no vip field counts as vip 0
      claim(player)
      assert.same({ ruby = 14 }, player.bag)
      assert.same(before, sheet)
    end)
  end)
end)
