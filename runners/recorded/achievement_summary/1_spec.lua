describe("achievement.summary.summarize", function()
  local summary, rows

  -- Adds a row to the sheet. Its statistic is `<id>_stat`; tiers are { goal, points } pairs.
  local function add(id, tiers, fields)
    local row = { id = id, stat = id .. "_stat", group = "combat", tiers = {} }
    for index, tier in ipairs(tiers) do
      row.tiers[index] = { goal = tier[1], points = tier[2] }
    end
    for key, value in pairs(fields or {}) do
      row[key] = value
    end
    table.insert(rows, row)
  end

  local function summarize(stats, claimed, group)
    return summary.summarize({ stats = stats or {}, achievements = claimed or {} }, group)
  end

  local function empty()
    return { points = 0, possible = 0, completed = 0, percent = 0, claimable = {} }
  end

  before_each(function()
    rows = {}
    mock.module("config.achievement", rows)
    mock.module("core.router", { register = function() end })
    mock.fresh("core.config")
    summary = mock.fresh("achievement.summary")
  end)

  it("gives zeros for an empty sheet", function()
    assert.same(empty(), summarize())
  end)

  describe("tiers", function()
    -- value, tiers claimed, then the expected points, percent, tiers claimable and progress
    local cases = {
      { 0, 0, 0, 0, 0, 0 },
      { 1, 0, 0, 0, 0, 10 },
      { 9, 0, 0, 0, 0, 90 },
      { 10, 0, 0, 0, 1, 0 },
      { 11, 0, 0, 0, 1, 1 },
      { 55, 1, 5, 12, 0, 50 },
      { 99, 1, 5, 12, 0, 98 },
      { 100, 0, 0, 0, 2, 0 },
      { 100, 1, 5, 12, 1, 0 },
      { 400, 2, 15, 37, 0, 33 },
      { 999, 2, 15, 37, 0, 99 },
      { 1000, 0, 0, 0, 3 },
      { 1000, 1, 5, 12, 2 },
      { 1000, 2, 15, 37, 1 },
      { 1000, 3, 40, 100, 0 },
      { 5000, 3, 40, 100, 0 },
      { 55, 2, 15, 37, 0, 50 },
      { 1000, 4, 40, 100, 0 },
    }
    for _, case in ipairs(cases) do
      local value, claimed, points, percent, claimable, progress = table.unpack(case)
      it(("summarizes value %d with %d tiers claimed"):format(value, claimed), function()
        add("a", { { 10, 5 }, { 100, 10 }, { 1000, 25 } })
        assert.same({
          points = points,
          possible = 40,
          percent = percent,
          completed = progress and 0 or 1,
          claimable = claimable > 0 and { { id = "a", tiers = claimable } } or {},
          closest = progress and { id = "a", percent = progress } or nil,
        }, summarize({ a_stat = value }, { a = claimed }))
      end)
    end

    it("treats a missing statistic and missing claims as zero", function()
      add("a", { { 1, 5 }, { 50, 20 } })
      assert.same({
        points = 0, possible = 25, completed = 0, percent = 0, claimable = {},
        closest = { id = "a", percent = 0 },
      }, summarize())
    end)

    it("offers a reached tier when nothing was ever claimed", function()
      add("a", { { 1, 5 } })
      assert.same({
        points = 0, possible = 5, completed = 1, percent = 0, claimable = { { id = "a", tiers = 1 } },
      }, summarize({ a_stat = 1 }))
    end)
  end)

  describe("overall percent", function()
    it("is 100 when the only possible point is claimed", function()
      add("a", { { 1, 1 } })
      assert.equal(100, summarize({ a_stat = 1 }, { a = 1 }).percent)
    end)

    it("is 0 when no points are possible", function()
      add("a", { { 1, 0 } })
      assert.equal(0, summarize({ a_stat = 1 }, { a = 1 }).percent)
    end)

    it("rounds down", function()
      add("a", { { 1, 999 }, { 2, 1 } })
      assert.equal(99, summarize({ a_stat = 1 }, { a = 1 }).percent)
    end)

    it("loses nothing to floating point on exact percentages", function()
      add("a", { { 1, 29 }, { 101, 71 } })
      local result = summarize({ a_stat = 30 }, { a = 1 })
      assert.equal(29, result.percent)
      assert.equal(29, result.closest.percent)
    end)
  end)

  for name, flags in pairs({
    hidden = { hidden = true },
    retired = { retired = true },
    ["hidden and retired"] = { hidden = true, retired = true },
  }) do
    describe("a " .. name .. " achievement", function()
      it("is left out below its first tier", function()
        add("a", { { 3, 15 }, { 12, 35 } }, flags)
        assert.same(empty(), summarize())
        assert.same(empty(), summarize({ a_stat = 2 }))
        assert.same(empty(), summarize({ a_stat = 2 }, {}, "combat"))
      end)

      it("counts from its first tier on", function()
        add("a", { { 3, 15 } }, flags)
        local expected = { points = 15, possible = 15, completed = 1, percent = 100, claimable = {} }
        assert.same(expected, summarize({ a_stat = 3 }, { a = 1 }))
        assert.same(expected, summarize({ a_stat = 4 }, { a = 1 }))
      end)

      it("scores before its last tier is reached", function()
        add("a", { { 3, 15 }, { 12, 35 } }, flags)
        assert.equal(15, summarize({ a_stat = 3 }, { a = 1 }).points)
      end)

      it("stays out of other groups once reached", function()
        add("a", { { 3, 15 } }, flags)
        assert.same(empty(), summarize({ a_stat = 3 }, { a = 1 }, "world"))
      end)
    end)
  end

  it("treats a revealed hidden achievement like any other", function()
    add("a", { { 3, 15 }, { 12, 35 } }, { hidden = true })
    assert.same({
      points = 0, possible = 50, completed = 0, percent = 0,
      claimable = { { id = "a", tiers = 1 } }, closest = { id = "a", percent = 33 },
    }, summarize({ a_stat = 6 }))
  end)

  pending("retired achievements are listed as claimable, but legacy.lua says they can no longer be claimed")

  describe("closest", function()
    before_each(function()
      add("b", { { 1000, 1 } })
      add("a", { { 1000, 1 } })
      add("c", { { 1000, 1 }, { 2000, 1 } })
    end)

    it("is the furthest one wherever it is in the sheet", function()
      assert.same({ id = "b", percent = 51 }, summarize({ b_stat = 510, a_stat = 200, c_stat = 500 }).closest)
      assert.same({ id = "a", percent = 51 }, summarize({ b_stat = 500, a_stat = 510, c_stat = 500 }).closest)
      assert.same({ id = "c", percent = 51 }, summarize({ b_stat = 500, a_stat = 200, c_stat = 510 }).closest)
    end)

    it("is the earlier row on a tie", function()
      assert.same({ id = "b", percent = 0 }, summarize().closest)
      assert.same({ id = "a", percent = 50 }, summarize({ b_stat = 100, a_stat = 500, c_stat = 1500 }).closest)
    end)

    it("measures progress within the current tier", function()
      assert.same({ id = "a", percent = 30 }, summarize({ a_stat = 300, c_stat = 1200 }).closest)
    end)

    it("skips finished achievements", function()
      assert.same({ id = "a", percent = 10 }, summarize({ b_stat = 1000, a_stat = 100, c_stat = 2000 }).closest)
    end)
  end)

  describe("several achievements", function()
    local stats, claimed

    before_each(function()
      add("secret", { { 5, 100 } }, { hidden = true })
      add("c", { { 10, 5 }, { 100, 10 }, { 1000, 25 } })
      add("a", { { 4, 7 }, { 24, 11 } }, { group = "world" })
      add("d", { { 2, 3 } }, { group = "world" })
      add("b", { { 1, 2 }, { 51, 13 } })
      stats = { secret_stat = 4, c_stat = 1000, a_stat = 19, d_stat = 2, b_stat = 11 }
      claimed = { c = 1, d = 1, b = 1 }
    end)

    it("adds up every group and lists claims in sheet order", function()
      assert.same({
        points = 10, possible = 76, completed = 2, percent = 13,
        claimable = { { id = "c", tiers = 2 }, { id = "a", tiers = 1 } },
        closest = { id = "a", percent = 75 },
      }, summarize(stats, claimed))
    end)

    it("counts only the requested group", function()
      assert.same({
        points = 7, possible = 55, completed = 1, percent = 12,
        claimable = { { id = "c", tiers = 2 } }, closest = { id = "b", percent = 20 },
      }, summarize(stats, claimed, "combat"))
      assert.same({
        points = 3, possible = 21, completed = 1, percent = 14,
        claimable = { { id = "a", tiers = 1 } }, closest = { id = "a", percent = 75 },
      }, summarize(stats, claimed, "world"))
    end)

    it("gives zeros for an unknown group, whatever was asked before", function()
      summarize(stats, claimed)
      assert.same(empty(), summarize(stats, claimed, "nowhere"))
    end)
  end)

  it("changes neither the player nor the sheet", function()
    add("a", { { 1, 5 } })
    add("b", { { 2, 7 } })
    local player = { stats = { a_stat = 1 }, achievements = {} }
    summary.summarize(player)
    assert.same({ stats = { a_stat = 1 }, achievements = {} }, player)
    assert.same({
      { id = "a", stat = "a_stat", group = "combat", tiers = { { goal = 1, points = 5 } } },
      { id = "b", stat = "b_stat", group = "combat", tiers = { { goal = 2, points = 7 } } },
    }, rows)
  end)
end)
