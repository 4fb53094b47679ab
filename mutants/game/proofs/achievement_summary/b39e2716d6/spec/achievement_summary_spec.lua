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

describe("achievement summarize", function()
  local summary, rows
  local function run(stats, claimed, group)
    return summary.summarize({ stats = stats, achievements = claimed or {} }, group)
  end
  before_each(function()
    rows = {
      { id = "a", group = "combat", stat = "a",
        tiers = { { goal = 10, points = 5 }, { goal = 110, points = 10 }, { goal = 1110, points = 25 } } },
      { id = "b", group = "combat", stat = "b", tiers = { { goal = 1, points = 7 }, { goal = 51, points = 20 } } },
      { id = "c", group = "world", stat = "c", tiers = { { goal = 300, points = 3 } } },
      { id = "old", group = "past", stat = "old", retired = true, tiers = { { goal = 7, points = 30 } } },
      { id = "hid", group = "secret", stat = "hid", hidden = true,
        tiers = { { goal = 3, points = 15 }, { goal = 12, points = 35 } } },
    }
    mock.module("core.router", { register = function() end })
    mock.module("core.config", { rows = function(sheet) return ({ achievement = rows })[sheet] end })
    summary = mock.fresh("achievement.summary")
  end)
  local EMPTY = { points = 0, possible = 0, completed = 0, claimable = {}, percent = 0 }

  it("summarizes a new player", function()
    assert.same({ points = 0, possible = 70, completed = 0, claimable = {}, percent = 0,
      closest = { id = "a", percent = 0 } }, run({}))
  end)
  it("is empty for an unknown group", function()
    assert.same(EMPTY, run({ a = 50 }, { a = 1 }, "none"))
  end)
  it("filters by group", function()
    assert.same({ points = 3, possible = 3, completed = 1, claimable = {}, percent = 100 },
      run({ a = 50, c = 300 }, { c = 1 }, "world"))
  end)
  it("scores only claimed tiers and lists the rest", function()
    assert.same({ points = 15, possible = 70, completed = 2, percent = 21,
      claimable = { { id = "a", tiers = 1 }, { id = "b", tiers = 2 } }, closest = { id = "c", percent = 66 } },
      run({ a = 1110, b = 99, c = 200 }, { a = 2 }))
  end)
  it("rounds the overall percent down", function()
    assert.equal(38, run({ b = 51 }, { b = 2 }).percent)
  end)
  it("works out the percent when one point is possible", function()
    rows[3].tiers[1].points = 1
    assert.equal(100, run({ c = 300 }, { c = 1 }, "world").percent)
  end)
  it("keeps claimed points when the stat is lower", function()
    local result = run({ a = 10 }, { a = 2 })
    assert.equal(15, result.points)
    assert.same({}, result.claimable)
  end)
  it("reaches a tier exactly at its goal", function()
    assert.same({}, run({ a = 9 }).claimable)
    assert.same({ { id = "a", tiers = 1 } }, run({ a = 10 }).claimable)
    assert.equal(0, run({ a = 1109 }).completed)
  end)
  it("leaves out hidden and retired ones until their first tier", function()
    assert.same(EMPTY, run({ hid = 2 }, {}, "secret"))
    assert.same(EMPTY, run({ old = 6 }, {}, "past"))
    assert.same({ points = 0, possible = 50, completed = 0, percent = 0, claimable = { { id = "hid", tiers = 1 } },
      closest = { id = "hid", percent = 0 } }, run({ hid = 3 }, {}, "secret"))
    assert.same({ points = 30, possible = 30, completed = 1, percent = 100, claimable = {} },
      run({ old = 7 }, { old = 1 }, "past"))
    assert.equal(150, run({ old = 8, hid = 4 }, { old = 1 }).possible)
  end)
  it("measures closeness within the current tier", function()
    for value, percent in pairs({ [1] = 10, [9] = 90, [10] = 0, [60] = 50, [109] = 99, [609] = 49, [1109] = 99 }) do
      assert.same({ id = "a", percent = percent }, run({ a = value }).closest)
    end
  end)
  it("picks the furthest, and the earlier on a tie", function()
    assert.same({ id = "a", percent = 50 }, run({ a = 5, b = 26, c = 152 }).closest)
    assert.same({ id = "c", percent = 51 }, run({ a = 5, b = 26, c = 153 }).closest)
    assert.same({ id = "b", percent = 52 }, run({ a = 5, b = 27, c = 3 }).closest)
  end)
  it("changes neither the player nor the sheet", function()
    local player = { stats = { a = 200 }, achievements = { a = 1 } }
    local before = copy({ player, rows })
    summary.summarize(player)
    assert.same(before, { player, rows })
  end)
  pending("retired achievements can no longer be claimed (see legacy.lua), yet are listed as claimable")
end)
