local saved = {}

-- With no module given, the next `require` loads the real one afresh.
local function mock(name, module)
  saved[name] = saved[name] or { package.loaded[name] }
  package.loaded[name] = module
end

local function restore()
  for name, entry in pairs(saved) do
    package.loaded[name] = entry[1]
  end
  saved = {}
end

local calls

local function recorder(name)
  calls[name] = {}
  return function(...)
    table.insert(calls[name], { ... })
  end
end

local function with(base, fields)
  for name, value in pairs(fields or {}) do
    base[name] = value
  end
  return base
end

describe("sign_in", function()
  local E = require("core.errcode")
  local HOUR, DAY = 3600, 86400
  local START = 20000 * DAY - 3 * HOUR -- day 20000 begins: 05:00 at UTC+8
  local now, savers, taken, sign_in

  local function player(days_ago, streak, fields)
    local record = { day = 20000 - days_ago, at = now - days_ago * DAY, offset = 8 * HOUR, streak = streak, total = 40 }
    return with({ id = 7, sign_in = record }, fields)
  end

  before_each(function()
    calls, now, savers, taken = {}, START, true, nil
    mock("core.clock", { now = function() return now end })
    mock("core.router", { register = function() end })
    mock("core.event", { emit = recorder("emit") })
    mock("service.bag", {
      add = recorder("add"),
      take = function(_, id, count)
        taken = { id, count }
        return savers
      end,
    })
    mock("reward.sign_in")
    sign_in = require("reward.sign_in").sign_in
  end)
  after_each(restore)

  it("records and pays the first sign-in", function()
    local p = { id = 7, sign_in = {} }
    assert.same({ streak = 1, next_at = START + DAY }, sign_in(p))
    assert.same({ day = 20000, at = START, offset = 8 * HOUR, streak = 1, total = 1 }, p.sign_in)
    assert.same({ sign_in = true }, p.dirty)
    assert.same({ { p, { { id = "potion", count = 3 } }, "sign_in" } }, calls.add)
    assert.same({ { "action", p, "sign_in" } }, calls.emit)
  end)

  it("opens the next day at the reset, however soon that is", function()
    local p = { id = 7, sign_in = {} }
    now = START - 1
    sign_in(p)
    assert.same({ nil, E.ALREADY_CLAIMED }, { sign_in(p) })
    now = START
    assert.equal(2, sign_in(p).streak)
    assert.equal(2, p.sign_in.total)
    assert.is_nil(taken)
    assert.same({ nil, E.ALREADY_CLAIMED }, { sign_in(player(-1, 1)) })
  end)

  it("wants twenty hours after a change of zone", function()
    local p = player(1, 1, { utc_offset = 12 * HOUR })
    p.sign_in.at = now - 20 * HOUR + 1
    assert.same({ nil, E.TOO_FAST }, { sign_in(p) })
    now = now + 1
    assert.same({ streak = 2, next_at = START + 20 * HOUR }, sign_in(p))
    assert.equal(12 * HOUR, p.sign_in.offset)
  end)

  it("bridges up to two missed days with savers", function()
    assert.equal(1, sign_in(player(4, 4)).streak)
    assert.is_nil(taken)
    for missed = 1, 2 do
      assert.equal(5, sign_in(player(missed + 1, 4)).streak)
      assert.same({ "streak_saver", missed }, taken)
    end
    savers = false
    assert.equal(1, sign_in(player(2, 4)).streak)
  end)

  it("walks the cycle and doubles from the row's vip level", function()
    for i, case in ipairs({
      { 1, "ore", 10 }, { 1, "ore", 20, vip = 1 }, { 3, "ore", 25, vip = 2 }, { 3, "ore", 50, vip = 9 },
      { 6, "summon_scroll", 2, vip = 9 }, { 7, "potion", 3 },
    }) do
      sign_in(player(1, case[1], { vip = case.vip }))
      assert.same({ { id = case[2], count = case[3] } }, calls.add[i][2])
    end
  end)

  it("does not hold back a player who stays in another zone", function()
    local p = player(1, 1, { utc_offset = 9 * HOUR })
    p.sign_in.offset, p.sign_in.at = 9 * HOUR, now - 2 * HOUR
    assert.same({ streak = 2, next_at = START + 23 * HOUR }, sign_in(p))
  end)

  it("doubles for the vip alone", function()
    sign_in(player(1, 5, { vip = 5 }))
    sign_in(player(1, 5))
    assert.same({ { id = "potion", count = 16 } }, calls.add[1][2])
    assert.same({ { id = "potion", count = 8 } }, calls.add[2][2])
  end)
end)
