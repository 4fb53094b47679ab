local NOW = 1728000000 -- Friday 08:00 in the realm; game day 20000 began three hours ago
local calls

-- Replaces a collaborator's function, and notes its arguments under calls[name].
local function record(module, name, answer)
  mock.field(require(module), name, function(...)
    calls[name] = calls[name] or {}
    table.insert(calls[name], { ... })
    if answer then
      return answer(...)
    end
  end)
end

describe("sign_in.sign_in", function()
  local HOUR, DAY = 3600, 86400
  local RESET = NOW - 3 * HOUR
  local sign_in

  before_each(function()
    calls = {}
    mock.module("core.router", { register = function() end })
    record("model.player", "touch")
    record("service.bag", "add")
    record("service.bag", "take", function() return true end)
    record("core.event", "emit")
    sign_in = mock.fresh("reward.sign_in").sign_in
  end)

  local function effects(player, item, count, take)
    return { touch = { { player, "sign_in" } }, add = { { player, { { id = item, count = count } }, "sign_in" } },
      emit = { { "action", player, "sign_in" } }, take = take }
  end

  it("starts a streak in the last second of the realm's day", function()
    mock.clock(RESET + DAY - 1)
    local player = { id = 7, vip = 9, sign_in = {} }
    assert.same({ { streak = 1, next_at = RESET + DAY } }, { sign_in(player) })
    assert.same({ day = 20000, at = RESET + DAY - 1, offset = 8 * HOUR, streak = 1, total = 1 }, player.sign_in)
    assert.same(effects(player, "potion", 3), calls)
  end)

  it("bridges two missed days with savers and doubles at the vip level", function()
    mock.clock(RESET)
    local player = { id = 7, vip = 3,
      sign_in = { day = 19997, at = RESET - 3 * DAY, offset = 8 * HOUR, streak = 10, total = 30 } }
    assert.same({ { streak = 11, next_at = RESET + DAY } }, { sign_in(player) })
    assert.same({ day = 20000, at = RESET, offset = 8 * HOUR, streak = 11, total = 31 }, player.sign_in)
    assert.same(effects(player, "ore", 50, { { player, "streak_saver", 2 } }), calls)
  end)

  it("continues the streak in a new zone after exactly twenty hours", function()
    mock.clock(NOW)
    local player = { id = 7, utc_offset = 9 * HOUR,
      sign_in = { day = 19999, at = NOW - 20 * HOUR, offset = 8 * HOUR, streak = 8, total = 12 } }
    assert.same({ { streak = 9, next_at = RESET + DAY - HOUR } }, { sign_in(player) })
    assert.same({ day = 20000, at = NOW, offset = 9 * HOUR, streak = 9, total = 13 }, player.sign_in)
    assert.same(effects(player, "ore", 10), calls)
  end)

  it("refuses a second sign-in on the same day", function()
    mock.clock(NOW)
    local player = { id = 7, sign_in = { day = 20000, at = RESET, offset = 8 * HOUR, streak = 4, total = 6 } }
    assert.same({ nil, require("core.errcode").ALREADY_CLAIMED }, { sign_in(player) })
    assert.same({ day = 20000, at = RESET, offset = 8 * HOUR, streak = 4, total = 6 }, player.sign_in)
    assert.same({}, calls)
  end)
end)
