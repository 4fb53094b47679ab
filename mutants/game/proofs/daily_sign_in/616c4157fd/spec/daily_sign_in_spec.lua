describe("sign_in.sign_in", function()
  local calls

  -- A fake that records its arguments under calls[name] and returns the given result.
  local function record(name, result)
    calls[name] = {}
    return function(...)
      table.insert(calls[name], { ... })
      return result
    end
  end

  before_each(function()
    calls = {}
  end)

  local HOUR, DAY = 3600, 86400
  local NOW = 1727989200 -- the first second of realm day 20000
  local E = require("core.errcode")
  local M
  before_each(function()
    mock.clock(NOW)
    mock.module("core.router", { register = function() end })
    mock.module("core.event", { emit = record("emit") })
    mock.module("service.bag", { add = record("add"), take = record("take", true) })
    M = mock.fresh("reward.sign_in")
  end)

  it("starts a streak on the first sign-in", function()
    local player = { id = 7, sign_in = {} }
    assert.same({ streak = 1, next_at = NOW + DAY }, M.sign_in(player))
    assert.same({ day = 20000, at = NOW, offset = 8 * HOUR, streak = 1, total = 1 }, player.sign_in)
    assert.same({ sign_in = true }, player.dirty)
    assert.same({ { player, { { id = "potion", count = 3 } }, "sign_in" } }, calls.add)
    assert.same({ { "action", player, "sign_in" } }, calls.emit)
  end)

  it("bridges two missed days with savers and doubles the reward at the vip level", function()
    local player = { id = 7, vip = 3,
      sign_in = { day = 19997, at = NOW - 3 * DAY, offset = 8 * HOUR, streak = 10, total = 20 } }
    assert.same({ streak = 11, next_at = NOW + DAY }, M.sign_in(player))
    assert.same({ day = 20000, at = NOW, offset = 8 * HOUR, streak = 11, total = 21 }, player.sign_in)
    assert.same({ { player, "streak_saver", 2 } }, calls.take)
    assert.same({ { player, { { id = "ore", count = 50 } }, "sign_in" } }, calls.add)
  end)

  it("continues the streak exactly 20 hours after a change of zone", function()
    local player = { id = 7, utc_offset = 7 * HOUR,
      sign_in = { day = 19998, at = NOW - 20 * HOUR, offset = 0, streak = 1, total = 1 } }
    assert.same({ streak = 2, next_at = NOW + HOUR }, M.sign_in(player))
    assert.same({ day = 19999, at = NOW, offset = 7 * HOUR, streak = 2, total = 2 }, player.sign_in)
    assert.same({}, calls.take)
    assert.same({ { player, { { id = "ore", count = 10 } }, "sign_in" } }, calls.add)
  end)

  it("refuses a day brought early by moving east", function()
    local player = { id = 7, sign_in = { day = 19999, at = NOW - 20 * HOUR + 1, offset = 0, streak = 1 } }
    assert.same({ nil, E.TOO_FAST }, { M.sign_in(player) })
    assert.equal(19999, player.sign_in.day)
    assert.same({}, calls.add)
  end)
end)
