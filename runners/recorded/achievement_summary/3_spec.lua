describe("achievement.summary.summarize", function()
  local summary, rows

  -- Adds a row that tracks the stat "<id>_stat". Tiers are { goal, points } pairs.
  local function add(id, tiers, fields)
    local row = fields or {}
    row.id, row.stat, row.group, row.tiers = id, id .. "_stat", row.group or "combat", {}
    for index, tier in ipairs(tiers) do
      row.tiers[index] = { goal = tier[1], points = tier[2] }
    end
    table.insert(rows, row)
  end

  local function summarize(stats, claimed, group)
    return summary.summarize({ stats = stats or {}, achievements = claimed or {} }, group)
  end

  local EMPTY = { points = 0, possible = 0, completed = 0, percent = 0, claimable = {} }

  before_each(function()
    rows = {}
    mock.module("core.config", {
      rows = function(sheet)
        return sheet == "achievement" and rows or nil
      end,
    })
    mock.module("core.router", { register = function() end })
    summary = mock.fresh("achievement.summary")
  end)

  it("is empty without achievements", function()
    assert.same(EMPTY, summarize())
  end)

  describe("with one three-tier achievement", function()
    before_each(function()
      add("a", { { 10, 5 }, { 110, 11 }, { 1110, 25 } })
    end)

    local cases = {
      { "has no record at all", points = 0, percent = 0, progress = 0 },
      { "is just short of the first goal", value = 9, points = 0, percent = 0, progress = 90 },
      { "is exactly at the first goal", value = 10, points = 0, percent = 0, progress = 0, waiting = 1 },
      { "is just past the first goal", value = 11, points = 0, percent = 0, progress = 1, waiting = 1 },
      { "claimed the first tier", value = 60, claimed = 1, points = 5, percent = 12, progress = 50 },
      { "is just short of the second goal", value = 109, claimed = 1, points = 5, percent = 12, progress = 99 },
      { "reached two tiers unclaimed", value = 110, points = 0, percent = 0, progress = 0, waiting = 2 },
      { "claimed one of two tiers", value = 367, claimed = 1, points = 5, percent = 12, progress = 25, waiting = 1 },
      { "is just short of the last goal", value = 1109, claimed = 2, points = 16, percent = 39, progress = 99 },
      { "finished without claiming", value = 1110, points = 0, percent = 0, completed = 1, waiting = 3 },
      { "finished and claimed one", value = 1110, claimed = 1, points = 5, percent = 12, completed = 1, waiting = 2 },
      { "is past the end and claimed all", value = 5000, claimed = 3, points = 41, percent = 100, completed = 1 },
      { "claimed more than is now reached", value = 30, claimed = 2, points = 16, percent = 39, progress = 20 },
    }
    for _, case in ipairs(cases) do
      it("summarizes a player who " .. case[1], function()
        assert.same({
          points = case.points,
          possible = 41,
          percent = case.percent,
          completed = case.completed or 0,
          claimable = case.waiting and { { id = "a", tiers = case.waiting } } or {},
          closest = case.progress and { id = "a", percent = case.progress },
        }, summarize({ a_stat = case.value }, { a = case.claimed }))
      end)
    end
  end)

  for _, flags in ipairs({ { "hidden" }, { "retired" }, { "hidden", "retired" } }) do
    describe("a " .. table.concat(flags, " and ") .. " achievement", function()
      before_each(function()
        local fields = {}
        for _, flag in ipairs(flags) do
          fields[flag] = true
        end
        add("a", { { 3, 15 }, { 13, 35 } }, fields)
      end)

      it("is left out before its first tier", function()
        assert.same(EMPTY, summarize())
        assert.same(EMPTY, summarize({ a_stat = 2 }))
        assert.same(EMPTY, summarize({ a_stat = 2 }, {}, "combat"))
      end)

      it("counts from its first tier on", function()
        for value = 3, 4 do
          local result = summarize({ a_stat = value }, { a = 1 })
          assert.equal(15, result.points)
          assert.equal(50, result.possible)
          assert.equal(30, result.percent)
        end
      end)

      it("can be completed", function()
        assert.same({ points = 50, possible = 50, completed = 1, percent = 100, claimable = {} },
          summarize({ a_stat = 13 }, { a = 2 }))
      end)

      it("is left out of other groups", function()
        assert.same(EMPTY, summarize({ a_stat = 3 }, { a = 1 }, "world"))
      end)

      it("does not hide later rows", function()
        add("b", { { 10, 7 } })
        assert.equal(7, summarize().possible)
      end)
    end)
  end

  it("offers a discovered hidden achievement", function()
    add("a", { { 3, 15 }, { 13, 35 } }, { hidden = true })
    local result = summarize({ a_stat = 4 })
    assert.same({ { id = "a", tiers = 1 } }, result.claimable)
    assert.same({ id = "a", percent = 10 }, result.closest)
  end)

  pending("retired achievements are listed as claimable, but legacy.lua says they can no longer be claimed")

  describe("with several achievements", function()
    local stats, claimed

    before_each(function()
      add("a", { { 10, 5 }, { 20, 10 } })
      add("b", { { 1, 3 }, { 5, 20 } }, { group = "world" })
      add("c", { { 2, 7 } })
      add("d", { { 4, 2 }, { 8, 4 }, { 11, 8 } })
      stats = { a_stat = 20, b_stat = 4, c_stat = 2, d_stat = 10 }
      claimed = { b = 1, c = 1, d = 1 }
    end)

    local ALL = {
      points = 12, possible = 59, completed = 2, percent = 20,
      claimable = { { id = "a", tiers = 2 }, { id = "d", tiers = 1 } },
      closest = { id = "b", percent = 75 },
    }

    it("totals every group, listing claims in row order", function()
      assert.same(ALL, summarize(stats, claimed))
    end)

    it("totals only the requested group", function()
      assert.same({
        points = 9, possible = 36, completed = 2, percent = 25,
        claimable = { { id = "a", tiers = 2 }, { id = "d", tiers = 1 } },
        closest = { id = "d", percent = 66 },
      }, summarize(stats, claimed, "combat"))
      assert.same({
        points = 3, possible = 23, completed = 0, percent = 13, claimable = {},
        closest = { id = "b", percent = 75 },
      }, summarize(stats, claimed, "world"))
    end)

    it("is empty for an unknown group", function()
      assert.same(EMPTY, summarize(stats, claimed, "nope"))
    end)

    it("keeps nothing between calls", function()
      summarize(stats, claimed)
      assert.same(ALL, summarize(stats, claimed))
    end)

    it("does not change the player", function()
      local player = { stats = { a_stat = 20 }, achievements = { a = 1 } }
      summary.summarize(player)
      assert.same({ stats = { a_stat = 20 }, achievements = { a = 1 } }, player)
    end)
  end)

  describe("closest", function()
    before_each(function()
      add("a", { { 100, 1 } })
      add("b", { { 1000, 1 } })
      add("c", { { 10, 1 }, { 110, 1 } })
    end)

    it("is the row furthest into its current tier", function()
      assert.same({ id = "a", percent = 51 }, summarize({ a_stat = 51, b_stat = 200, c_stat = 60 }).closest)
      assert.same({ id = "b", percent = 51 }, summarize({ a_stat = 50, b_stat = 510, c_stat = 60 }).closest)
      assert.same({ id = "c", percent = 51 }, summarize({ a_stat = 50, b_stat = 200, c_stat = 61 }).closest)
    end)

    it("is the earlier row on a tie", function()
      assert.same({ id = "a", percent = 0 }, summarize().closest)
      assert.same({ id = "b", percent = 50 }, summarize({ b_stat = 500, c_stat = 60 }).closest)
    end)

    it("skips finished rows", function()
      assert.same({ id = "b", percent = 29 }, summarize({ a_stat = 100, b_stat = 290, c_stat = 110 }).closest)
    end)
  end)

  describe("overall percent", function()
    it("rounds down", function()
      add("a", { { 1, 999 }, { 2, 1 } })
      assert.equal(99, summarize({ a_stat = 1 }, { a = 1 }).percent)
    end)

    it("is 100 when the only possible point is scored", function()
      add("a", { { 1, 1 } })
      assert.equal(100, summarize({ a_stat = 1 }, { a = 1 }).percent)
    end)

    it("is 0 when nothing is worth points", function()
      add("a", { { 1, 0 } })
      assert.equal(0, summarize({ a_stat = 1 }, { a = 1 }).percent)
    end)
  end)
end)
