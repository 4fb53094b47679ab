local function row(id, goals, extra)
  local result = extra or {}
  result.id, result.stat, result.tiers = id, id .. "_stat", {}
  for i, goal in ipairs(goals) do
    result.tiers[i] = { goal = goal, points = 7 * i }
  end
  return result
end

local function summarize(rows, stats, claimed, group)
  mock.module("config.achievement", rows)
  mock.module("core.router", { register = function() end })
  return mock.fresh("achievement.summary").summarize({ stats = stats, achievements = claimed }, group)
end

describe("summarize", function()
  it("scores claimed tiers, and shows hidden and retired rows only once reached", function()
    local result = summarize({
      row("fresh", { 1 }, { group = "a" }),
      row("mid", { 10, 100, 1000, 2000 }, { group = "b" }),
      row("secret", { 3, 12 }, { hidden = true }),
      row("unseen", { 10 }, { hidden = true }),
      row("gone", { 10 }, { retired = true }),
      row("old", { 7 }, { retired = true }),
      row("full", { 2, 4 }),
    }, { mid_stat = 1678, secret_stat = 3, unseen_stat = 9, gone_stat = 9, old_stat = 8, full_stat = 4 },
      { mid = 1, full = 2, secret = 1 })
    assert.same({
      points = 35, possible = 126, percent = 27, completed = 2,
      claimable = { { id = "mid", tiers = 2 }, { id = "old", tiers = 1 } },
      closest = { id = "mid", percent = 67 },
    }, result)
  end)

  it("keeps to one group and gives a tie to the earlier row", function()
    local result = summarize({
      row("other", { 100 }, { group = "b" }),
      row("first", { 2, 5 }, { group = "a" }),
      row("second", { 3 }, { group = "a" }),
    }, { other_stat = 99, first_stat = 4, second_stat = 2 }, {}, "a")
    assert.same({
      points = 0, possible = 28, percent = 0, completed = 0,
      claimable = { { id = "first", tiers = 1 } }, closest = { id = "first", percent = 66 },
    }, result)
  end)

  it("measures a first tier from zero and reaches a hundred percent of the points", function()
    local result = summarize({ { id = "one", stat = "n", tiers = { { goal = 1, points = 1 } } },
      { id = "two", stat = "m", tiers = { { goal = 4, points = 0 } } } }, { n = 1, m = 3 }, { one = 1 })
    assert.same({
      points = 1, possible = 1, percent = 100, completed = 1,
      claimable = {}, closest = { id = "two", percent = 75 },
    }, result)
  end)

  it("is all zeros when nothing is visible", function()
    assert.same({ points = 0, possible = 0, percent = 0, completed = 0, claimable = {} },
      summarize({ row("secret", { 1 }, { hidden = true }) }, {}, {}))
  end)
end)
