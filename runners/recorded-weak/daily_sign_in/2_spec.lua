local E = require("core.errcode")

-- Replaces a collaborator's function, and returns the list of its calls' arguments.
local function capture(module, name, answer)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = { ... }
    if answer then
      return answer(...)
    end
  end)
  return calls
end

local function copy(value)
  if type(value) ~= "table" then
    return value
  end
  local result = {}
  for key, item in pairs(value) do
    result[key] = copy(item)
  end
  return result
end

local HOUR, DAY = 3600, 86400
local RESET = 1727989200 -- game day 20000 begins: 05:00 at UTC+8

describe("sign_in", function()
  local module, sent, events

  before_each(function()
    capture("core.router", "register")
    sent = capture("core.rpc", "send")
    events = capture("core.event", "emit")
    module = mock.fresh("reward.sign_in")
  end)

  it("starts a streak on the first sign-in, in the realm's zone", function()
    local now = RESET + DAY - 1
    mock.clock(now)
    mock.module("config.sign_in", { { item = "ore", count = 3, double_vip = 1 }, { item = "potion", count = 9 } })
    local player = { id = 7, bag = {}, sign_in = {} }
    assert.same({ { streak = 1, next_at = RESET + DAY } }, { module.sign_in(player) })
    assert.same({
      id = 7, bag = { ore = 3 }, dirty = { sign_in = true, bag = true },
      sign_in = { day = 20000, at = now, offset = 8 * HOUR, streak = 1, total = 1 },
    }, player)
    assert.same({ { "ledger", "item", 7, "ore", 3, "sign_in" } }, sent)
    assert.same({ { "action", player, "sign_in" } }, events)
  end)

  it("bridges two missed days with savers, wraps the cycle and doubles for vip", function()
    mock.clock(RESET)
    local player = { id = 7, vip = 3, bag = { streak_saver = 5 },
      sign_in = { day = 19997, at = RESET - 3 * DAY, offset = 8 * HOUR, streak = 10, total = 30 } }
    assert.same({ { streak = 11, next_at = RESET + DAY } }, { module.sign_in(player) })
    assert.same({ streak_saver = 3, ore = 50 }, player.bag)
    assert.same({ day = 20000, at = RESET, offset = 8 * HOUR, streak = 11, total = 31 }, player.sign_in)
  end)

  it("continues the streak in a new zone after exactly twenty hours", function()
    mock.clock(RESET)
    local player = { id = 7, utc_offset = 10 * HOUR, bag = {},
      sign_in = { day = 19999, at = RESET - 20 * HOUR, offset = 8 * HOUR, streak = 6, total = 6 } }
    assert.same({ { streak = 7, next_at = RESET + 22 * HOUR } }, { module.sign_in(player) })
    assert.same({ day = 20000, at = RESET, offset = 10 * HOUR, streak = 7, total = 7 }, player.sign_in)
    assert.same({ { "ledger", "item", 7, "summon_scroll", 2, "sign_in" } }, sent)
  end)

  it("refuses a second sign-in on one day", function()
    mock.clock(RESET + HOUR)
    local player = { id = 7, bag = {}, sign_in = { day = 20000, at = RESET, offset = 8 * HOUR, streak = 3 } }
    local before = copy(player)
    assert.same({ nil, E.ALREADY_CLAIMED }, { module.sign_in(player) })
    assert.same(before, player)
    assert.same({}, events)
  end)
end)
