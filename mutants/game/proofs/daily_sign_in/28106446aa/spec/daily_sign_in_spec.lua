-- Replaces a collaborator for one test and returns the list of its calls' arguments.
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

describe("sign_in.sign_in", function()
  local HOUR, DAY = 3600, 86400
  local NOW = 1727989200 -- the first second of day 20000 at UTC+8
  local sign_in, clock, added, events

  before_each(function()
    clock = mock.clock(NOW)
    record("core.rpc", "send")
    added = record("service.bag", "add")
    events = record("core.event", "emit")
    sign_in = require("reward.sign_in").sign_in
  end)

  it("bridges two missed days with savers and wraps round the cycle", function()
    local player = { id = 7, bag = { streak_saver = 3 },
      sign_in = { day = 19997, at = NOW - 3 * DAY, offset = 8 * HOUR, streak = 8, total = 20 } }
    assert.same({ { streak = 9, next_at = NOW + DAY } }, { sign_in(player) })
    assert.same({ day = 20000, at = NOW, offset = 8 * HOUR, streak = 9, total = 21 }, player.sign_in)
    assert.same({ streak_saver = 1 }, player.bag)
    assert.is_true(player.dirty.sign_in)
    assert.same({ { player, { { id = "ore", count = 10 } }, "sign_in" } }, added)
    assert.same({ { "action", player, "sign_in" } }, events)
  end)

  it("continues the streak 20 hours after a zone change and doubles for vip", function()
    local player = { id = 7, vip = 3, utc_offset = 9 * HOUR, bag = {},
      sign_in = { day = 19999, at = NOW - 20 * HOUR, offset = 8 * HOUR, streak = 3 } }
    assert.same({ { streak = 4, next_at = NOW + 23 * HOUR } }, { sign_in(player) })
    assert.same({ day = 20000, at = NOW, offset = 9 * HOUR, streak = 4, total = 1 }, player.sign_in)
    assert.same({ sign_in = true }, player.dirty)
    assert.same({ { player, { { id = "ore", count = 50 } }, "sign_in" } }, added)
  end)

  it("restarts the streak after three missed days and keeps the savers", function()
    local player = { id = 7, bag = { streak_saver = 5 },
      sign_in = { day = 19996, at = NOW - 4 * DAY, offset = 8 * HOUR, streak = 4, total = 4 } }
    assert.same({ { streak = 1, next_at = NOW + DAY } }, { sign_in(player) })
    assert.same({ streak_saver = 5 }, player.bag)
    assert.same({ { player, { { id = "potion", count = 3 } }, "sign_in" } }, added)
  end)

  it("refuses a second claim in the last second of the day", function()
    clock.set(NOW + DAY - 1)
    local player = { id = 7, bag = {}, sign_in = { day = 20000, at = NOW, offset = 8 * HOUR, streak = 2, total = 2 } }
    assert.same({ nil, require("core.errcode").ALREADY_CLAIMED }, { sign_in(player) })
    assert.same({ day = 20000, at = NOW, offset = 8 * HOUR, streak = 2, total = 2 }, player.sign_in)
    assert.same({}, added)
    assert.same({}, events)
  end)
end)
