-- Replaces a collaborator for the current test and returns the list of its calls.
local function record(module, name, answer)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = { ... }
    if answer then
      return answer(...)
    end
  end)
  return calls
end

local E = require("core.errcode")
local HOUR, DAY = 3600, 86400
local TODAY = 20000
local NOW = TODAY * DAY - 3 * HOUR -- the realm's daily reset

describe("sign_in", function()
  local sign_in, clock, added, taken, emitted

  before_each(function()
    clock = mock.clock(NOW)
    mock.module("core.router", { register = function() end })
    added, emitted = record("service.bag", "add"), record("core.event", "emit")
    taken = record("service.bag", "take", function() return true end)
    sign_in = mock.fresh("reward.sign_in").sign_in
  end)

  it("starts a streak in the realm's zone, with no doubling for a player without vip", function()
    mock.module("config.sign_in", { { item = "ore", count = 3, double_vip = 1 }, { item = "potion", count = 9 } })
    clock.set(NOW + DAY - 1)
    local player = { id = 7, sign_in = {} }
    assert.same({ { streak = 1, next_at = NOW + DAY } }, { sign_in(player) })
    assert.same({ day = TODAY, at = NOW + DAY - 1, offset = 8 * HOUR, streak = 1, total = 1 }, player.sign_in)
    assert.same({ sign_in = true }, player.dirty)
    assert.same({ { player, { { id = "ore", count = 3 } }, "sign_in" } }, added)
    assert.same({ { "action", player, "sign_in" } }, emitted)
  end)

  it("bridges two missed days with savers, wraps the cycle and doubles for vip", function()
    local player = { id = 7, vip = 3,
      sign_in = { day = TODAY - 3, at = NOW - 3 * DAY, offset = 8 * HOUR, streak = 10, total = 30 } }
    assert.same({ { streak = 11, next_at = NOW + DAY } }, { sign_in(player) })
    assert.same({ day = TODAY, at = NOW, offset = 8 * HOUR, streak = 11, total = 31 }, player.sign_in)
    assert.same({ { player, "streak_saver", 2 } }, taken)
    assert.same({ { player, { { id = "ore", count = 50 } }, "sign_in" } }, added)
  end)

  it("continues for free in a new zone after exactly twenty hours", function()
    local player = { id = 7, utc_offset = 10 * HOUR,
      sign_in = { day = TODAY - 1, at = NOW - 20 * HOUR, offset = 8 * HOUR, streak = 6, total = 6 } }
    assert.same({ { streak = 7, next_at = NOW + 22 * HOUR } }, { sign_in(player) })
    assert.same({ day = TODAY, at = NOW, offset = 10 * HOUR, streak = 7, total = 7 }, player.sign_in)
    assert.same({}, taken)
    assert.same({ { player, { { id = "summon_scroll", count = 2 } }, "sign_in" } }, added)
  end)

  it("refuses a second claim on the same day", function()
    local player = { id = 7, sign_in = { day = TODAY, at = NOW, offset = 8 * HOUR, streak = 2, total = 2 } }
    assert.same({ nil, E.ALREADY_CLAIMED }, { sign_in(player) })
    assert.equal(2, player.sign_in.total)
    assert.same({}, added)
  end)
end)
