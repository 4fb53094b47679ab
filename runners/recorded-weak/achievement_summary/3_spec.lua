describe("summary.summarize", function()
  local function row(id, extra)
    local r = { id = id, stat = id .. "_stat", group = "combat",
      tiers = { { goal = 10, points = 5 }, { goal = 40, points = 11 }, { goal = 340, points = 27 } } }
    for k, v in pairs(extra or {}) do r[k] = v end
    return r
  end
  local function summarize(rows, stats, claimed, group)
    mock.module("config.achievement", rows)
    mock.module("core.router", { register = function() end })
    return mock.fresh("achievement.summary").summarize({ stats = stats, achievements = claimed }, group)
  end

  it("scores claimed tiers and lists claimable ones across all groups", function()
    local result = summarize(
      { row("a"), row("b", { hidden = true }), row("c", { retired = true }), row("d", { hidden = true }),
        row("e", { group = "world" }), row("f", { retired = true }), row("g"), row("h") },
      { a_stat = 340, b_stat = 9, c_stat = 9, d_stat = 10, e_stat = 339, f_stat = 400, g_stat = 39 },
      { a = 1, e = 2, f = 3 })
    assert.same({ points = 64, possible = 258, percent = 24, completed = 2,
      claimable = { { id = "a", tiers = 2 }, { id = "d", tiers = 1 }, { id = "g", tiers = 1 } },
      closest = { id = "e", percent = 99 } }, result)
  end)

  it("keeps to one group and gives a tie to the earlier row", function()
    local result = summarize({ row("a", { group = "world" }), row("b"), row("c"), row("d") },
      { a_stat = 340, b_stat = 3, c_stat = 30, d_stat = 240 }, { a = 3, c = 2, d = 3 }, "combat")
    assert.same({ points = 59, possible = 129, percent = 45, completed = 0, claimable = {},
      closest = { id = "c", percent = 66 } }, result)
  end)

  it("counts a missing statistic as zero", function()
    local result = summarize({ row("a", { tiers = { { goal = 3, points = 1 } } }) }, {}, { a = 1 })
    assert.same({ points = 1, possible = 1, percent = 100, completed = 0, claimable = {},
      closest = { id = "a", percent = 0 } }, result)
  end)

  it("is empty when nothing is visible", function()
    assert.same({ points = 0, possible = 0, percent = 0, completed = 0, claimable = {} },
      summarize({ row("a", { hidden = true }) }, {}, {}))
  end)
end)
