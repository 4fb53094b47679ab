local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

-- Serves a design sheet from these rows.
local function sheet(name, rows)
  mock.module("config." .. name, rows)
  mock.module("core.config", mock.fresh("core.config"))
end

-- Loads a module anew; also returns the routes and listeners that it registers.
local function boot(name)
  local hooks = {}
  mock.field(require("core.router"), "register", function(prefix, handlers)
    for key, handler in pairs(handlers) do hooks[prefix .. "." .. key] = handler end
  end)
  mock.field(require("core.event"), "on", function(key, listener) hooks[key] = listener end)
  return mock.fresh(name), hooks
end

describe("summarize", function()
  local M
  before_each(function()
    sheet("achievement", {
      { id = "a", group = "x", stat = "sa",
        tiers = { { goal = 10, points = 5 }, { goal = 100, points = 10 }, { goal = 1000, points = 25 } } },
      { id = "b", group = "y", stat = "sb", tiers = { { goal = 1, points = 1 }, { goal = 51, points = 20 } } },
      { id = "old", group = "old", stat = "so", retired = true, tiers = { { goal = 7, points = 1 } } },
      { id = "hid", group = "hid", stat = "sh", hidden = true,
        tiers = { { goal = 3, points = 15 }, { goal = 12, points = 35 } } },
    })
    M = boot("achievement.summary")
  end)
  local function run(stats, claimed, group)
    local player = { stats = stats, achievements = claimed or {} }
    local before = copy(player)
    local result = M.summarize(player, group)
    assert.same(before, player)
    return result
  end
  local EMPTY = { points = 0, possible = 0, completed = 0, claimable = {}, percent = 0 }

  it("summarizes a new player", function()
    assert.same({ points = 0, possible = 61, completed = 0, claimable = {}, percent = 0,
      closest = { id = "a", percent = 0 } }, run({}))
  end)
  it("is empty for an unknown group", function() assert.same(EMPTY, run({ sa = 50 }, {}, "none")) end)
  it("leaves out hidden and retired rows below their first tier", function()
    assert.same(EMPTY, run({ sh = 2 }, {}, "hid"))
    assert.same(EMPTY, run({ so = 6 }, {}, "old"))
  end)
  it("shows hidden and retired rows from their first tier", function()
    assert.same({ points = 0, possible = 50, completed = 0, claimable = { { id = "hid", tiers = 1 } }, percent = 0,
      closest = { id = "hid", percent = 0 } }, run({ sh = 3 }, {}, "hid"))
    assert.same({ points = 1, possible = 1, completed = 1, claimable = {}, percent = 100 },
      run({ so = 7 }, { old = 1 }, "old"))
  end)
  it("scores claimed tiers only and lists the rest in order", function()
    assert.same({ points = 5, possible = 62, completed = 3, percent = 8,
      claimable = { { id = "a", tiers = 2 }, { id = "b", tiers = 2 }, { id = "old", tiers = 1 } } },
      run({ sa = 1000, sb = 99, so = 8 }, { a = 1 }))
  end)
  it("rounds percentages down", function()
    assert.same({ points = 15, possible = 40, completed = 0, claimable = {}, percent = 37,
      closest = { id = "a", percent = 99 } }, run({ sa = 999 }, { a = 2 }, "x"))
  end)
  it("has nothing to claim when more is claimed than reached", function()
    local result = run({ sa = 10 }, { a = 2 }, "x")
    assert.same({}, result.claimable)
    assert.equal(15, result.points)
  end)
  it("measures progress within the current tier", function()
    for value, percent in pairs({ [1] = 10, [9] = 90, [10] = 0, [55] = 50, [99] = 98, [100] = 0, [550] = 50 }) do
      assert.same({ id = "a", percent = percent }, run({ sa = value }, {}, "x").closest)
    end
  end)
  it("picks the furthest, the earlier on a tie", function()
    assert.same({ id = "a", percent = 50 }, run({ sa = 5, sb = 26 }).closest)
    assert.same({ id = "b", percent = 52 }, run({ sa = 56, sb = 27 }).closest)
    assert.same({ id = "a", percent = 60 }, run({ sa = 6, sb = 26 }).closest)
    assert.same({ id = "b", percent = 0 }, run({ sa = 1000 }).closest)
  end)
end)
