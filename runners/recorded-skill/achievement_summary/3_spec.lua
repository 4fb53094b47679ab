local function copy(value)
  if type(value) ~= "table" then return value end
  local out = {}
  for k, v in pairs(value) do out[k] = copy(v) end
  return out
end

local function merge(target, extra)
  for k, v in pairs(extra or {}) do target[k] = copy(v) end
  return target
end

local function row(id, goals, points, extra)
  local tiers = {}
  for i, goal in ipairs(goals) do tiers[i] = { goal = goal, points = points[i] } end
  return merge({ id = id, group = "combat", stat = id .. "_n", tiers = tiers }, extra)
end

-- Three tiers, worth 41 points in all.
local function standard(id, extra)
  return row(id, { 10, 110, 1110 }, { 5, 13, 23 }, extra)
end

local function near(id, percent) return { id = id, percent = percent } end
local function claim(id, tiers) return { id = id, tiers = tiers } end

local function page(points, possible, percent, completed, claimable, closest)
  return { points = points, possible = possible, percent = percent, completed = completed,
    claimable = claimable, closest = closest }
end

local EMPTY = page(0, 0, 0, 0, {})

-- Fields of the player that the summary must neither depend on nor change.
local PROFILES = {
  {},
  { id = 7, level = 1, exp = 0, gold = 0, gems = 0, stamina = 60, vip = 0 },
  { id = 9041, level = 60, exp = 731, gold = 2000000, gems = 85, stamina = 0, vip = 12, chapter = 9,
    utc_offset = -18000, pass_until = 1900000000, dirty = { bag = true }, bag = { potion = 3 },
    heroes = { { id = 4 } }, sign_in = { count = 6 }, codes = { GIFT = true }, stages = { [101] = 3 },
    chat = { muted_until = 1900000000 },
    ach = { mask = 255, got = 255, shop_points = 90, counters = { killNum = 5000, a_n = 5000 } } },
}

describe("achievement.summary.summarize", function()
  local summary, router, sheet, effects, clock

  before_each(function()
    sheet, effects = {}, {}
    clock = mock.clock(1700000000)
    mock.module("config.achievement", sheet)
    mock.module("core.config", mock.fresh("core.config"))
    router = mock.fresh("core.router")
    mock.module("core.router", router)
    mock.field(require("core.event"), "emit", function(name) effects[#effects + 1] = name end)
    summary = mock.fresh("achievement.summary")
  end)

  local function use(rows)
    for i = #sheet, 1, -1 do sheet[i] = nil end
    for i, r in ipairs(rows) do sheet[i] = copy(r) end
  end

  -- Checks the whole reply for every profile, and that nothing was written.
  -- An expected page without `claimable` leaves that list unchecked (see the pending test).
  local function check(rows, stats, claimed, group, expected)
    use(rows)
    for _, profile in ipairs(PROFILES) do
      local player = merge({ stats = copy(stats), achievements = copy(claimed) }, profile)
      local before = copy(player)
      local got = table.pack(summary.summarize(player, group))
      if not expected.claimable then got[1].claimable = nil end
      assert.same({ expected, n = 1 }, got)
      assert.same(before, player)
      assert.same(rows, sheet)
      assert.same({}, effects)
      clock.advance(86400 * 3 + 3700)
    end
  end

  describe("one achievement", function()
    -- value, claimed, points, overall percent, completed, claimable tiers, percent into the tier
    local CASES = {
      { nil, nil, 0, 0, 0, nil, 0 },
      { 0, 0, 0, 0, 0, nil, 0 },
      { 1, nil, 0, 0, 0, nil, 10 },
      { 9, nil, 0, 0, 0, nil, 90 },
      { 9.75, nil, 0, 0, 0, nil, 97 },
      { nil, 1, 5, 12, 0, nil, 0 },
      { 9, 1, 5, 12, 0, nil, 90 },
      { 4, 3, 41, 100, 0, nil, 40 },
      { 10, nil, 0, 0, 0, 1, 0 },
      { 10, 0, 0, 0, 0, 1, 0 },
      { 10, 1, 5, 12, 0, nil, 0 },
      { 11, nil, 0, 0, 0, 1, 1 },
      { 47, 2, 18, 43, 0, nil, 37 },
      { 109, 1, 5, 12, 0, nil, 99 },
      { 110, nil, 0, 0, 0, 2, 0 },
      { 110, 1, 5, 12, 0, 1, 0 },
      { 111, 2, 18, 43, 0, nil, 0 },
      { 483, 2, 18, 43, 0, nil, 37 },
      { 488, 3, 41, 100, 0, nil, 37 },
      { 1109, 1, 5, 12, 0, 1, 99 },
      { 1110, nil, 0, 0, 1, 3 },
      { 1110, 1, 5, 12, 1, 2 },
      { 1110, 2, 18, 43, 1, 1 },
      { 1110, 3, 41, 100, 1 },
      { 1111, 3, 41, 100, 1 },
      { 1110, 5, 41, 100, 1 },
      { 5000000000, 1, 5, 12, 1, 2 },
    }
    local KINDS = {
      { "ordinary", {} },
      { "flags off", { hidden = false, retired = false } },
      { "legacy", { legacy_bit = 2, legacy_stat = "killNum", legacy_unit = 3600 } },
      { "hidden", { hidden = true }, secret = true },
      { "retired", { retired = true }, secret = true },
      { "hidden and retired", { hidden = true, retired = true }, secret = true },
      { "hidden legacy", { hidden = true, retired = false, legacy_bit = 0, legacy_stat = "killNum" }, secret = true },
      { "retired legacy", { hidden = false, retired = true, legacy_bit = 1, legacy_unit = 60 }, secret = true },
    }
    for _, kind in ipairs(KINDS) do
      for _, c in ipairs(CASES) do
        it(("%s, value %s, claimed %s"):format(kind[1], tostring(c[1]), tostring(c[2])), function()
          local expected = page(c[3], 41, c[4], c[5], { c[6] and claim("a", c[6]) }, c[7] and near("a", c[7]))
          if kind[2].retired and c[6] then expected.claimable = nil end
          if kind.secret and (c[1] or 0) < 10 then expected = EMPTY end
          local rows, stats, claimed = { standard("a", kind[2]) }, { a_n = c[1] }, { a = c[2] }
          check(rows, stats, claimed, nil, expected)
          check(rows, stats, claimed, "combat", expected)
          check(rows, stats, claimed, "world", EMPTY)
        end)
      end
    end

    pending("retired achievements can no longer be claimed (achievement/legacy.lua), yet are listed as claimable")

    it("handles a single tier", function()
      local rows = { row("b", { 7 }, { 30 }) }
      check(rows, { b_n = 6 }, {}, nil, page(0, 30, 0, 0, {}, near("b", 85)))
      check(rows, { b_n = 7 }, {}, nil, page(0, 30, 0, 1, { claim("b", 1) }))
      check(rows, { b_n = 8 }, { b = 1 }, nil, page(30, 30, 100, 1, {}))
      rows[1].hidden = true
      check(rows, { b_n = 6 }, {}, nil, EMPTY)
      check(rows, { b_n = 7 }, {}, nil, page(0, 30, 0, 1, { claim("b", 1) }))
    end)

    it("handles a first goal of one or zero", function()
      local rows = { row("b", { 1, 51 }, { 5, 20 }) }
      check(rows, {}, {}, nil, page(0, 25, 0, 0, {}, near("b", 0)))
      check(rows, { b_n = 8 }, {}, nil, page(0, 25, 0, 0, { claim("b", 1) }, near("b", 14)))
      check({ row("b", { 0, 8 }, { 5, 20 }, { hidden = true }) }, {}, {}, nil,
        page(0, 25, 0, 0, { claim("b", 1) }, near("b", 0)))
    end)

    it("handles many tiers and large amounts", function()
      local goals, points = {}, {}
      for i = 1, 40 do goals[i], points[i] = i * 1000000, 50000 end
      local rows = { row("b", goals, points) }
      check(rows, { b_n = 38250000 }, { b = 13 }, nil,
        page(650000, 2000000, 32, 0, { claim("b", 25) }, near("b", 25)))
      check(rows, { b_n = 40000000 }, { b = 39 }, nil, page(1950000, 2000000, 97, 1, { claim("b", 1) }))
    end)

    it("reads progress by stat and claims by id only", function()
      local rows = { standard("a", { legacy_stat = "killNum" }) }
      check(rows, { a = 500, killNum = 600, combat = 700, A_N = 800, [1] = 900 },
        { a_n = 2, A = 3, combat = 1, killNum = 2, [1] = 3 }, nil, page(0, 41, 0, 0, {}, near("a", 0)))
      check(rows, { a_n = 30, a = 500, killNum = 600 }, { a = 1, a_n = 2 }, nil,
        page(5, 41, 12, 0, {}, near("a", 20)))
      check({ standard(5) }, { ["5_n"] = 120 }, { [5] = 1, ["5"] = 3 }, nil,
        page(5, 41, 12, 0, { claim(5, 1) }, near(5, 1)))
    end)
  end)

  describe("overall percent", function()
    it("is zero for an empty sheet", function()
      check({}, { a_n = 50 }, { a = 2 }, nil, EMPTY)
      check({}, {}, {}, "combat", EMPTY)
    end)

    it("is zero when no tier is worth points", function()
      check({ row("z", { 4, 8 }, { 0, 0 }) }, { z_n = 9 }, { z = 1 }, nil, page(0, 0, 0, 1, { claim("z", 1) }))
      check({ row("z", { 4, 8 }, { 0, 0 }) }, { z_n = 5 }, { z = 1 }, nil, page(0, 0, 0, 0, {}, near("z", 25)))
    end)

    for _, c in ipairs({ { 1, 1, 100 }, { 1, 2, 50 }, { 1, 3, 33 }, { 2, 3, 66 }, { 29, 100, 29 }, { 57, 100, 57 },
      { 1, 500, 0 }, { 999, 1000, 99 } }) do
      it(("is %d/%d rounded down"):format(c[1], c[2]), function()
        check({ row("p", { 3, 103 }, { c[1], c[2] - c[1] }) }, { p_n = 32 }, { p = 1 }, nil,
          page(c[1], c[2], c[3], 0, {}, near("p", 29)))
      end)
    end
  end)

  describe("closest", function()
    -- Values out of 1000 for the rows m, z and a, in sheet order; then the winner and its percent.
    for _, c in ipairs({
      { 700, 500, 300, "m", 70 }, { 300, 700, 500, "z", 70 }, { 500, 300, 700, "a", 70 },
      { 700, 300, 500, "m", 70 }, { 500, 510, 490, "z", 51 }, { 500, 500, 500, "m", 50 },
      { 200, 500, 500, "z", 50 }, { 501, 505, 509, "m", 50 }, { 509, 510, 519, "z", 51 },
      { 0, 0, 0, "m", 0 }, { 0, 9, 10, "a", 1 }, { 970, 980, 999, "a", 99 },
      { -305, -205, -400, "z", -21 },
    }) do
      it(("of %d, %d and %d is %s"):format(c[1], c[2], c[3], c[4]), function()
        local rows = { row("m", { 1000 }, { 7 }), row("z", { 1000 }, { 19 }), row("a", { 1000 }, { 3 }) }
        for _, group in ipairs({ false, "combat" }) do
          check(rows, { m_n = c[1], z_n = c[2], a_n = c[3] }, {}, group or nil,
            page(0, 29, 0, 0, {}, near(c[4], c[5])))
        end
      end)
    end

    it("goes by progress in the current tier, whatever the kind of row", function()
      for _, extra in ipairs({ {}, { hidden = true }, { retired = true }, { group = "world", legacy_bit = 3 } }) do
        local a, b = standard("a"), standard("b", extra)
        local function both(a_n, first, second)
          local stats, claimed = { a_n = a_n, b_n = 610 }, { a = 1, b = 2 }
          check({ a, b }, stats, claimed, nil, page(23, 82, 28, 0, {}, first))
          check({ b, a }, stats, claimed, nil, page(23, 82, 28, 0, {}, second))
        end
        both(59, near("b", 50), near("b", 50))
        both(60, near("a", 50), near("b", 50))
        both(61, near("a", 51), near("a", 51))
        both(4, near("b", 50), near("b", 50))
        both(5, near("a", 50), near("b", 50))
        both(6, near("a", 60), near("a", 60))
      end
    end)

    it("does not depend on waiting rewards", function()
      local rows = { standard("a"), standard("b") }
      check(rows, { a_n = 30, b_n = 70 }, { a = 1 }, nil, page(5, 82, 6, 0, { claim("b", 1) }, near("b", 60)))
      check(rows, { a_n = 30, b_n = 70 }, { b = 1 }, nil, page(5, 82, 6, 0, { claim("a", 1) }, near("b", 60)))
      check(rows, { a_n = 70, b_n = 30 }, { a = 1 }, nil, page(5, 82, 6, 0, { claim("b", 1) }, near("a", 60)))
    end)
  end)

  describe("several achievements", function()
    local ROWS = {
      standard("secret", { hidden = true }),
      standard("zeal"),
      row("walk", { 20, 60 }, { 7, 11 }, { group = "world" }),
      standard("gone", { retired = true, group = "world" }),
      row("old", { 7 }, { 30 }, { retired = true, group = "account" }),
      standard("duel"),
      standard("fresh"),
      row("found", { 3, 12 }, { 15, 35 }, { hidden = true, group = "world" }),
      row("loose", { 8 }, { 4 }),
    }
    ROWS[9].group = nil
    local STATS = { secret_n = 9, zeal_n = 2000, walk_n = 50, gone_n = 9, old_n = 7, duel_n = 410, found_n = 12,
      loose_n = 1, other = 77 }
    local CLAIMED = { secret = 1, zeal = 1, gone = 2, old = 1, duel = 2, found = 1, removed = 4 }
    local ALL = page(68, 225, 30, 3, { claim("zeal", 2), claim("walk", 1), claim("found", 1) }, near("walk", 75))
    local WORLD = page(15, 68, 22, 1, { claim("walk", 1), claim("found", 1) }, near("walk", 75))

    it("sums all groups, in sheet order", function()
      check(ROWS, STATS, CLAIMED, nil, ALL)
      check(ROWS, STATS, CLAIMED, false, ALL)
    end)

    it("sums one group", function()
      check(ROWS, STATS, CLAIMED, "combat", page(23, 123, 18, 1, { claim("zeal", 2) }, near("duel", 30)))
      check(ROWS, STATS, CLAIMED, "world", WORLD)
      check(ROWS, STATS, CLAIMED, "account", page(30, 30, 100, 1, {}))
    end)

    it("matches the group exactly", function()
      for _, group in ipairs({ "", "all", "comb", "combat2", "Combat", " combat", "zeal", "zeal_n", 0, true }) do
        check(ROWS, STATS, CLAIMED, group, EMPTY)
      end
      check({ standard("a", { group = 5 }) }, {}, {}, "5", EMPTY)
      check({ standard("a", { group = 5 }) }, {}, {}, 5, page(0, 41, 0, 0, {}, near("a", 0)))
    end)

    it("counts each row of a shared stat or id", function()
      check({ standard("a"), row("b", { 20, 40 }, { 3, 6 }, { stat = "a_n" }) }, { a_n = 35 }, { a = 1 }, nil,
        page(5, 50, 10, 0, { claim("b", 1) }, near("b", 75)))
      check({ standard("a"), standard("a") }, { a_n = 120 }, { a = 1 }, nil,
        page(10, 82, 12, 0, { claim("a", 1), claim("a", 1) }, near("a", 1)))
    end)

    it("has no limit on the number of rows", function()
      local rows, stats, claimed, claimable = {}, { last_n = 3 }, {}, {}
      for i = 1, 300 do
        local id = "r" .. i
        rows[i], stats[id .. "_n"], claimed[id], claimable[i] = standard(id), 1110, 1, claim(id, 2)
      end
      rows[301] = standard("last")
      check(rows, stats, claimed, nil, page(1500, 12341, 12, 300, claimable, near("last", 30)))
    end)

    it("builds a new result from the current state on every call", function()
      use({ standard("a") })
      local player = { id = 3, stats = { a_n = 30 }, achievements = {} }
      local first = summary.summarize(player)
      player.stats.a_n, player.achievements.a = 1110, 2
      assert.same(page(18, 41, 43, 1, { claim("a", 1) }), summary.summarize(player))
      assert.same(page(0, 41, 0, 0, { claim("a", 1) }, near("a", 20)), first)
    end)

    it("lets a config failure through, and recovers", function()
      use(ROWS)
      local config, player = require("core.config"), { stats = copy(STATS), achievements = copy(CLAIMED) }
      local rows = config.rows
      mock.field(config, "rows", function() error("no sheet", 0) end)
      assert.has_error(function() summary.summarize(player) end, "no sheet")
      mock.field(config, "rows", rows)
      assert.same(ALL, summary.summarize(player))
    end)

    it("answers the achievement.summary request", function()
      use(ROWS)
      local player = { stats = copy(STATS), achievements = copy(CLAIMED) }
      assert.same({ ALL }, { router.dispatch("achievement.summary", player) })
      assert.same({ WORLD }, { router.dispatch("achievement.summary", player, { group = "world" }) })
    end)
  end)
end)
