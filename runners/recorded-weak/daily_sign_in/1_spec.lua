local E = require("core.errcode")
local T0 = 1727989200 -- game day 20000, a Friday, begins: 05:00 in the realm
local HOUR = 3600
local DAY = 86400

local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

-- Replaces a collaborator, and returns the list of the arguments of its calls.
local function record(module, name, answer)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = { ... }
    if answer then return answer(...) end
  end)
  return calls
end

describe("sign_in.sign_in", function()
  local sign_in, added, events

  before_each(function()
    record("core.router", "register")
    record("core.rpc", "send")
    added = record("service.bag", "add")
    events = record("core.event", "emit")
    sign_in = mock.fresh("reward.sign_in").sign_in
  end)

  it("bridges two missed days with savers and doubles at the vip level", function()
    local now = T0 + DAY - 1
    mock.clock(now)
    local player = { id = 7, vip = 3, bag = { streak_saver = 5 },
      sign_in = { day = 19997, at = T0 - 3 * DAY, offset = 8 * HOUR, streak = 10, total = 40 } }
    assert.same({ { streak = 11, next_at = T0 + DAY } }, { sign_in(player) })
    assert.same({ day = 20000, at = now, offset = 8 * HOUR, streak = 11, total = 41 }, player.sign_in)
    assert.same({ streak_saver = 3 }, player.bag)
    assert.same({ bag = true, sign_in = true }, player.dirty)
    assert.same({ { player, { { id = "ore", count = 50 } }, "sign_in" } }, added)
    assert.same({ { "action", player, "sign_in" } }, events)
  end)

  it("continues a streak exactly twenty hours after a change of zone", function()
    local now = T0 - 3 * HOUR
    mock.clock(now)
    local player = { id = 7, utc_offset = 11 * HOUR, bag = {},
      sign_in = { day = 19999, at = now - 20 * HOUR, offset = 8 * HOUR, streak = 1 } }
    assert.same({ { streak = 2, next_at = now + DAY } }, { sign_in(player) })
    assert.same({ day = 20000, at = now, offset = 11 * HOUR, streak = 2, total = 1 }, player.sign_in)
    assert.same({ sign_in = true }, player.dirty)
    assert.same({ { player, { { id = "ore", count = 10 } }, "sign_in" } }, added)
  end)

  it("starts over after three missed days and keeps the savers", function()
    mock.clock(T0)
    local player = { id = 7, vip = 9, bag = { streak_saver = 5 },
      sign_in = { day = 19996, at = T0 - 4 * DAY, offset = 8 * HOUR, streak = 4, total = 9 } }
    assert.same({ { streak = 1, next_at = T0 + DAY } }, { sign_in(player) })
    assert.same({ day = 20000, at = T0, offset = 8 * HOUR, streak = 1, total = 10 }, player.sign_in)
    assert.same({ streak_saver = 5 }, player.bag)
    assert.same({ { player, { { id = "potion", count = 3 } }, "sign_in" } }, added)
  end)

  it("refuses a day brought early by moving east", function()
    mock.clock(T0)
    local player = { id = 7, bag = {},
      sign_in = { day = 19999, at = T0 - 20 * HOUR + 1, offset = 5 * HOUR, streak = 4, total = 9 } }
    local before = copy(player)
    assert.same({ nil, E.TOO_FAST }, { sign_in(player) })
    assert.same(before, player)
    assert.same({}, added)
    assert.same({}, events)
  end)
end)
