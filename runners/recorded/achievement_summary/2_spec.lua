describe("achievement.summary.summarize", function()
  local summary, rows

  -- Adds a sheet row that tracks the stat "<id>_stat". Tiers are given as { goal, points }.
  local function add(id, tiers, extra)
    local row = { id = id, group = "combat", stat = id .. "_stat", tiers = {} }
    for index, tier in ipairs(tiers) do
      row.tiers[index] = { goal = tier[1], points = tier[2] }
    end
    for key, value in pairs(extra or {}) do
      row[key] = value
    end
    rows[#rows + 1] = row
  end

  local function summarize(values, claimed, group)
    local stats = {}
    for id, value in pairs(values or {}) do
      stats[id .. "_stat"] = value
    end
    return summary.summarize({ stats = stats, achievements = claimed or {} }, group)
  end

  local EMPTY = { points = 0, possible = 0, completed = 0, percent = 0, claimable = {} }
  local TIERS = { { 10, 5 }, { 110, 10 }, { 1110, 25 } }

  before_each(function()
    rows = {}
    mock.module("config.achievement", rows)
    mock.module("core.router", { register = function() end })
    summary = mock.fresh("achievement.summary")
  end)

  it("is all zeroes for an empty sheet", function()
    assert.same(EMPTY, summarize())
  end)

  describe("one achievement with three tiers", function()
    local cases = {
      { name = "no stat recorded", points = 0, percent = 0, closest = 0 },
      { name = "a stat of zero", value = 0, claimed = 0, points = 0, percent = 0, closest = 0 },
      { name = "one short of tier 1", value = 9, points = 0, percent = 0, closest = 90 },
      { name = "tier 1 just reached", value = 10, points = 0, percent = 0, closest = 0, waiting = 1 },
      { name = "tier 1 claimed", value = 11, claimed = 1, points = 5, percent = 12, closest = 1 },
      { name = "one short of tier 2", value = 109, claimed = 1, points = 5, percent = 12, closest = 99 },
      { name = "tier 2 just reached", value = 110, claimed = 1, points = 5, percent = 12, closest = 0, waiting = 1 },
      { name = "two tiers waiting", value = 363, points = 0, percent = 0, closest = 25, waiting = 2 },
      { name = "one short of tier 3", value = 1109, claimed = 2, points = 15, percent = 37, closest = 99 },
      { name = "finished, none claimed", value = 1110, points = 0, percent = 0, completed = 1, waiting = 3 },
      { name = "finished, one claimed", value = 1110, claimed = 1, points = 5, percent = 12, completed = 1, waiting = 2 },
      { name = "finished, all claimed", value = 5000, claimed = 3, points = 40, percent = 100, completed = 1 },
      { name = "more claimed than reached", value = 60, claimed = 3, points = 40, percent = 100, closest = 50 },
    }
    for _, case in ipairs(cases) do
      it(case.name, function()
        add("a", TIERS)
        assert.same({
          points = case.points,
          possible = 40,
          percent = case.percent,
          completed = case.completed or 0,
          claimable = case.waiting and { { id = "a", tiers = case.waiting } } or {},
          closest = case.closest and { id = "a", percent = case.closest },
        }, summarize({ a = case.value }, { a = case.claimed }))
      end)
    end
  end)

  describe("visibility", function()
    for _, flags in ipairs({ { "hidden" }, { "retired" }, { "hidden", "retired" } }) do
      describe(table.concat(flags, " and "), function()
        before_each(function()
          local extra = {}
          for _, flag in ipairs(flags) do
            extra[flag] = true
          end
          add("a", TIERS, extra)
        end)

        it("is left out before its first tier", function()
          assert.same(EMPTY, summarize())
          assert.same(EMPTY, summarize({ a = 9 }))
          assert.same(EMPTY, summarize({ a = 9 }, {}, "combat"))
        end)

        it("counts from its first tier on", function()
          for _, value in ipairs({ 10, 11 }) do
            local result = summarize({ a = value }, { a = 1 })
            assert.equal(40, result.possible)
            assert.equal(5, result.points)
          end
        end)

        it("still obeys the group filter", function()
          assert.same(EMPTY, summarize({ a = 10 }, { a = 1 }, "world"))
        end)

        it("does not hide later rows", function()
          add("b", { { 4, 7 } })
          assert.equal(7, summarize().possible)
        end)
      end)
    end

    it("offers a discovered hidden achievement for claiming", function()
      add("a", TIERS, { hidden = true })
      local result = summarize({ a = 30 })
      assert.same({ { id = "a", tiers = 1 } }, result.claimable)
      assert.same({ id = "a", percent = 20 }, result.closest)
    end)

    pending("retired achievements can no longer be claimed (see legacy.lua), yet are listed as claimable")
  end)

  describe("several achievements", function()
    local values = { a = 160, b = 8, c = 3, d = 20 }
    local claimed = { a = 1, b = 1, d = 1 }

    before_each(function()
      add("a", TIERS)
      add("b", { { 2, 3 }, { 8, 4 } }, { group = "world" })
      add("c", { { 4, 6 } }, { group = "world" })
      add("d", { { 20, 11 } })
    end)

    it("totals all groups and lists claimables in sheet order", function()
      assert.same({
        points = 19, possible = 64, percent = 29, completed = 2,
        claimable = { { id = "a", tiers = 1 }, { id = "b", tiers = 1 } },
        closest = { id = "c", percent = 75 },
      }, summarize(values, claimed))
    end)

    it("counts only the requested group", function()
      assert.same({
        points = 16, possible = 51, percent = 31, completed = 1,
        claimable = { { id = "a", tiers = 1 } }, closest = { id = "a", percent = 5 },
      }, summarize(values, claimed, "combat"))
      assert.same({
        points = 3, possible = 13, percent = 23, completed = 1,
        claimable = { { id = "b", tiers = 1 } }, closest = { id = "c", percent = 75 },
      }, summarize(values, claimed, "world"))
    end)

    it("is empty for an unknown group", function()
      assert.same(EMPTY, summarize(values, claimed, "nope"))
    end)

    it("leaves the player alone and keeps nothing between calls", function()
      local player = { stats = { a_stat = 160 }, achievements = { a = 1 } }
      summary.summarize(player)
      assert.same({ stats = { a_stat = 160 }, achievements = { a = 1 } }, player)
      assert.same(EMPTY, summary.summarize(player, "nope"))
    end)
  end)

  describe("closest", function()
    before_each(function()
      add("a", { { 100, 1 } })
      add("b", { { 1000, 1 } })
      add("c", { { 100, 1 } })
    end)

    it("is the furthest along, wherever it stands", function()
      assert.same({ id = "a", percent = 51 }, summarize({ a = 51, b = 400, c = 50 }).closest)
      assert.same({ id = "b", percent = 51 }, summarize({ a = 50, b = 510, c = 50 }).closest)
      assert.same({ id = "c", percent = 51 }, summarize({ a = 40, b = 500, c = 51 }).closest)
    end)

    it("gives a tie to the earlier row", function()
      assert.same({ id = "a", percent = 0 }, summarize().closest)
      assert.same({ id = "b", percent = 50 }, summarize({ a = 10, b = 500, c = 50 }).closest)
    end)

    it("skips finished achievements", function()
      assert.same({ id = "b", percent = 2 }, summarize({ a = 100, b = 20, c = 100 }).closest)
    end)
  end)

  describe("overall percent", function()
    it("is zero when the tiers are worth nothing", function()
      add("a", { { 1, 0 } })
      assert.equal(0, summarize({ a = 1 }, { a = 1 }).percent)
    end)

    it("is 100 when the only possible point is claimed", function()
      add("a", { { 1, 1 } })
      assert.equal(100, summarize({ a = 1 }, { a = 1 }).percent)
    end)

    it("rounds down", function()
      add("a", { { 1, 999 }, { 2, 1 } })
      assert.equal(99, summarize({ a = 1 }, { a = 1 }).percent)
    end)
  end)
end)
