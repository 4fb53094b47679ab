describe("summary.summarize", function()
  local function load(rows)
    mock.module("core.router", { register = function() end })
    mock.module("core.config", { rows = function(sheet) return ({ achievement = rows })[sheet] end })
    return mock.fresh("achievement.summary")
  end
  local function row(id, goals, extra)
    local result = extra or {}
    result.id, result.stat, result.tiers = id, id .. "_stat", {}
    for i, goal in ipairs(goals) do result.tiers[i] = { goal = goal, points = i * 5 } end
    return result
  end

  it("totals the visible achievements of every group", function()
    local summary = load({
      row("low", { 10 }, { group = "a" }),
      row("mid", { 10, 100, 1000 }),
      row("found", { 3, 12 }, { hidden = true }),
      row("secret", { 1 }, { hidden = true }),
      row("gone", { 7 }, { retired = true }),
      row("old", { 7 }, { retired = true }),
      row("full", { 1, 2, 3 }),
    })
    assert.same({
      points = 20, possible = 85, percent = 23, completed = 2,
      claimable = { { id = "mid", tiers = 1 }, { id = "found", tiers = 1 }, { id = "old", tiers = 1 },
        { id = "full", tiers = 1 } },
      closest = { id = "mid", percent = 66 },
    }, summary.summarize({
      stats = { low_stat = 1, mid_stat = 700, found_stat = 3, gone_stat = 6, old_stat = 7, full_stat = 9 },
      achievements = { mid = 1, full = 2 },
    }))
  end)

  it("filters by group and lets the earlier row win a tie", function()
    local summary = load({
      row("other", { 1 }, { group = "b" }),
      row("first", { 100 }, { group = "a" }),
      row("second", { 100 }, { group = "a" }),
    })
    assert.same({ points = 0, possible = 10, percent = 0, completed = 0, claimable = {},
      closest = { id = "first", percent = 99 } },
      summary.summarize({ stats = { other_stat = 1, first_stat = 99, second_stat = 99 }, achievements = {} }, "a"))
  end)

  it("measures progress from the first tier once it is reached", function()
    local summary = load({ row("a", { 10, 20 }), row("b", { 1 }) })
    assert.same({ points = 10, possible = 20, percent = 50, completed = 1, claimable = {},
      closest = { id = "a", percent = 50 } },
      summary.summarize({ stats = { a_stat = 15, b_stat = 1 }, achievements = { a = 1, b = 1 } }))
  end)

  it("gives zeroes when nothing is visible", function()
    local summary = load({ row("secret", { 1 }, { hidden = true }) })
    assert.same({ points = 0, possible = 0, percent = 0, completed = 0, claimable = {} },
      summary.summarize({ stats = {}, achievements = {} }))
  end)
end)
