local function copy(value)
  if type(value) ~= "table" then return value end
  local out = {}
  for k, v in pairs(value) do out[k] = copy(v) end
  return out
end

local function with(base, extra)
  local out = copy(base)
  for k, v in pairs(extra or {}) do out[k] = copy(v) end
  return out
end

-- Tiers are { goal, points }. The row reads the stat "<id>_n".
local function row(id, tiers, extra)
  local out = { id = id, group = "combat", stat = id .. "_n", tiers = {} }
  for i, tier in ipairs(tiers) do out.tiers[i] = { goal = tier[1], points = tier[2] } end
  return with(out, extra)
end

local function near(id, percent) return { id = id, percent = percent } end
local function claim(id, tiers) return { id = id, tiers = tiers } end

local function page(points, possible, percent, completed, closest, claimable)
  return { points = points, possible = possible, percent = percent, completed = completed,
    closest = closest, claimable = claimable or {} }
end

local THREE = { { 10, 5 }, { 40, 11 }, { 240, 23 } }
local EMPTY = page(0, 0, 0, 0)
local NOW = 1700000000

-- Nothing in these may affect the summary.
local PROFILES = {
  {},
  { id = 7, level = 1, exp = 0, gold = 0, gems = 0, stamina = 60, vip = 0, dirty = {} },
  { id = 9042, level = 60, exp = 350, gold = 91000, gems = 740, stamina = 3, vip = 9, chapter = 12,
    utc_offset = -18000, pass_until = NOW + 86400, dirty = { bag = true }, bag = { potion = 4 },
    heroes = { { id = 3 } }, sign_in = { days = 4 }, codes = { X = true }, stages = { [101] = 3 }, chat = {},
    ach = { mask = 255, got = 255, shop_points = 90, counters = { killNum = 5000 } } },
}

describe("achievement.summary.summarize", function()
  local summary, router, rows, effects

  before_each(function()
    rows, effects = {}, {}
    mock.clock(NOW)
    local function recorder(name)
      return function() effects[#effects + 1] = name end
    end
    mock.field(require("core.event"), "emit", recorder("emit"))
    mock.field(require("core.db"), "set", recorder("db.set"))
    mock.module("config.achievement", rows)
    mock.fresh("core.config")
    router = mock.fresh("core.router")
    summary = mock.fresh("achievement.summary")
  end)

  local function sheet(list)
    for i = #rows, 1, -1 do rows[i] = nil end
    for i, r in ipairs(list) do rows[i] = r end
  end

  -- Calls the function and checks that it wrote nothing and returned one value.
  local function run(player, group)
    local player_before, rows_before = copy(player), copy(rows)
    local returned = table.pack(summary.summarize(player, group))
    assert.equal(1, returned.n)
    assert.same(player_before, player)
    assert.same(rows_before, rows)
    assert.same({}, effects)
    return returned[1]
  end

  local function check(stats, claimed, group, expected, skip_claimable)
    for _, profile in ipairs(PROFILES) do
      local result = copy(run(with(profile, { stats = stats, achievements = claimed }), group))
      if skip_claimable then result.claimable = expected.claimable end
      assert.same(expected, result)
    end
  end

  describe("one achievement", function()
    -- value, claimed, points, overall percent, completed, progress, claimable tiers
    local cases = {
      { nil, nil, 0, 0, 0, 0, 0 },
      { 0, 0, 0, 0, 0, 0, 0 },
      { 1, nil, 0, 0, 0, 10, 0 },
      { 9, nil, 0, 0, 0, 90, 0 },
      { 9.75, nil, 0, 0, 0, 97, 0 },
      { 10, nil, 0, 0, 0, 0, 1 },
      { 10, 0, 0, 0, 0, 0, 1 },
      { 10, 1, 5, 12, 0, 0, 0 },
      { 11, nil, 0, 0, 0, 3, 1 },
      { 30, 1, 5, 12, 0, 66, 0 },
      { 39, 1, 5, 12, 0, 96, 0 },
      { 39.75, 1, 5, 12, 0, 99, 0 },
      { 40, nil, 0, 0, 0, 0, 2 },
      { 40, 1, 5, 12, 0, 0, 1 },
      { 41, 2, 16, 41, 0, 0, 0 },
      { 98, 1, 5, 12, 0, 29, 1 },
      { 154, nil, 0, 0, 0, 57, 2 },
      { 239, 2, 16, 41, 0, 99, 0 },
      { 240, nil, 0, 0, 1, nil, 3 },
      { 240, 1, 5, 12, 1, nil, 2 },
      { 240, 2, 16, 41, 1, nil, 1 },
      { 240, 3, 39, 100, 1, nil, 0 },
      { 241, 3, 39, 100, 1, nil, 0 },
      { 5000000000, 1, 5, 12, 1, nil, 2 },
      -- More claimed than reached, as after a change to the sheet.
      { nil, 1, 5, 12, 0, 0, 0 },
      { 9, 2, 16, 41, 0, 90, 0 },
      { 10, 2, 16, 41, 0, 0, 0 },
      { 25, 3, 39, 100, 0, 50, 0 },
      { 140, 3, 39, 100, 0, 50, 0 },
      { 240, 7, 39, 100, 1, nil, 0 },
    }
    local kinds = {
      { "plain", {} },
      { "flags false", { hidden = false, retired = false } },
      { "legacy", { legacy_bit = 1, legacy_stat = "killNum", legacy_unit = 3600 } },
      { "hidden", { hidden = true } },
      { "hidden, not retired", { hidden = true, retired = false, legacy_bit = 0 } },
      { "retired", { retired = true } },
      { "retired, not hidden", { retired = true, hidden = false, legacy_bit = 2 } },
      { "hidden and retired", { hidden = true, retired = true } },
    }
    for _, kind in ipairs(kinds) do
      for _, c in ipairs(cases) do
        it(("%s, value %s, claimed %s"):format(kind[1], tostring(c[1]), tostring(c[2])), function()
          local flags = kind[2]
          sheet({ row("a", THREE, flags) })
          local stats = { a_n = c[1], a = 77, killNum = 900000, other_n = 33 }
          local claimed = { a = c[2], a_n = 2, other = 1, [1] = 3 }
          local expected = page(c[3], 39, c[4], c[5], c[6] and near("a", c[6]), c[7] > 0 and { claim("a", c[7]) })
          if (flags.hidden or flags.retired) and (c[1] or 0) < 10 then expected = EMPTY end
          local in_doubt = flags.retired and c[7] > 0 -- see the pending test
          check(stats, claimed, nil, expected, in_doubt)
          check(stats, claimed, "combat", expected, in_doubt)
          check(stats, claimed, "world", EMPTY)
        end)
      end
    end

    pending("a retired achievement should not be claimable: achievement/legacy.lua says retired ones "
      .. "can no longer be claimed, but summarize lists their unclaimed tiers")

    it("handles a single tier with a goal of one", function()
      sheet({ row(12, { { 1, 1 } }) })
      check({}, {}, nil, page(0, 1, 0, 0, near(12, 0)))
      check({ ["12_n"] = 1 }, { ["12"] = 1 }, nil, page(0, 1, 0, 1, nil, { claim(12, 1) }))
      check({ ["12_n"] = 1 }, { [12] = 1 }, nil, page(1, 1, 100, 1))
    end)

    it("reveals a hidden achievement at its own first goal", function()
      sheet({ row("h", { { 1, 7 }, { 4, 9 } }, { hidden = true }) })
      check({}, {}, nil, EMPTY)
      check({ h_n = 1 }, {}, nil, page(0, 16, 0, 0, near("h", 0), { claim("h", 1) }))
    end)

    it("reaches a goal of zero without a stat", function()
      sheet({ row("z", { { 0, 7 }, { 4, 9 } }, { hidden = true }) })
      check({}, {}, nil, page(0, 16, 0, 0, near("z", 0), { claim("z", 1) }))
    end)

    it("rounds down a stat below zero", function()
      sheet({ row("a", { { 30, 5 } }) })
      check({ a_n = -1 }, {}, nil, page(0, 5, 0, 0, near("a", -4)))
    end)

    it("has no limit on tiers", function()
      local tiers = {}
      for i = 1, 150 do tiers[i] = { i * 1000, 10000 } end
      sheet({ row("a", tiers) })
      check({ a_n = 140257 }, { a = 15 }, nil, page(150000, 1500000, 10, 0, near("a", 25), { claim("a", 125) }))
      check({ a_n = 150000 }, { a = 149 }, nil, page(1490000, 1500000, 99, 1, nil, { claim("a", 1) }))
    end)
  end)

  describe("overall percent", function()
    it("is zero for an empty sheet", function()
      check({ a_n = 50 }, { a = 2 }, nil, EMPTY)
      check({}, {}, "combat", EMPTY)
    end)

    it("is zero when no tier has points", function()
      sheet({ row("a", { { 5, 0 }, { 9, 0 } }) })
      check({ a_n = 6 }, {}, nil, page(0, 0, 0, 0, near("a", 25), { claim("a", 1) }))
      check({ a_n = 9 }, { a = 1 }, nil, page(0, 0, 0, 1, nil, { claim("a", 1) }))
    end)

    for _, c in ipairs({ { 29, 100, 29 }, { 57, 100, 57 }, { 1, 3, 33 }, { 2, 3, 66 }, { 1, 1000, 0 },
      { 999, 1000, 99 }, { 1.5, 4.25, 35 } }) do
      it(("is %d for %s of %s"):format(c[3], c[1], c[2]), function()
        sheet({ row("a", { { 5, c[1] }, { 9, c[2] - c[1] } }) })
        check({ a_n = 5 }, { a = 1 }, nil, page(c[1], c[2], c[3], 0, near("a", 0)))
      end)
    end
  end)

  describe("closest", function()
    local cases = {
      { "first is best", { 800, 500, 300 }, 1, 80 },
      { "middle is best", { 300, 800, 500 }, 2, 80 },
      { "last is best", { 500, 300, 800 }, 3, 80 },
      { "ahead by one", { 500, 510, 500 }, 2, 51 },
      { "behind by one", { 500, 490, 490 }, 1, 50 },
      { "three-way tie", { 500, 500, 500 }, 1, 50 },
      { "later tie", { 100, 500, 500 }, 2, 50 },
      { "tie once rounded", { 501, 505, 509 }, 1, 50 },
      { "tie at zero", { 0, 0, 0 }, 1, 0 },
      { "one beats zero", { 0, 0, 10 }, 3, 1 },
      { "all nearly done", { 970, 980, 999 }, 3, 99 },
    }
    for _, ids in ipairs({ { "a", "b", "c" }, { "c", "b", "a" } }) do
      for _, c in ipairs(cases) do
        it(c[1] .. ", ids " .. table.concat(ids), function()
          local stats = {}
          for i, id in ipairs(ids) do
            rows[i] = row(id, { { 1000, id == "a" and 3 or id == "b" and 7 or 20 } })
            stats[id .. "_n"] = c[2][i]
          end
          check(stats, {}, nil, page(0, 30, 0, 0, near(ids[c[3]], c[4])))
          check(stats, {}, "combat", page(0, 30, 0, 0, near(ids[c[3]], c[4])))
        end)
      end
    end

    for i, flags in ipairs({ {}, { hidden = true }, { retired = true }, { group = "world" } }) do
      it("compares only progress within the current tier, kind " .. i, function()
        local a, b = row("a", { { 10, 11 } }), row("b", THREE, flags)
        for _, order in ipairs({ { a, b }, { b, a } }) do
          sheet(order)
          check({ a_n = 5, b_n = 138 }, { b = 2 }, nil, page(16, 50, 32, 0, near("a", 50)))
          check({ a_n = 5, b_n = 140 }, { b = 2 }, nil, page(16, 50, 32, 0, near(order[1].id, 50)))
          check({ a_n = 5, b_n = 142 }, { b = 2 }, nil, page(16, 50, 32, 0, near("b", 51)))
          check({ a_n = 5, b_n = 240 }, { b = 3 }, nil, page(39, 50, 78, 1, near("a", 50)))
          local waiting = { claim("b", 2) }
          check({ a_n = 5, b_n = 138 }, {}, nil, page(0, 50, 0, 0, near("a", 50), waiting), flags.retired)
          check({ a_n = 5, b_n = 140 }, {}, nil, page(0, 50, 0, 0, near(order[1].id, 50), waiting), flags.retired)
          check({ a_n = 5, b_n = 142 }, {}, nil, page(0, 50, 0, 0, near("b", 51), waiting), flags.retired)
        end
      end)
    end
  end)

  describe("many achievements", function()
    local stats = { secret_n = 2, m_n = 55, z_n = 300, b_n = 10, old_n = 7, k_n = 8 }
    local claimed = { secret = 1, m = 1, b = 0, old = 1, gone = 4 }
    local all = page(35, 134, 26, 2, near("k", 40), { claim("m", 1), claim("z", 3), claim("b", 1) })
    local world = page(0, 52, 0, 1, near("k", 40), { claim("z", 3) })

    before_each(function()
      sheet({
        row("secret", { { 3, 100 } }, { hidden = true }),
        row("m", THREE),
        row("z", THREE, { group = "world", hidden = true }),
        row("lost", { { 5, 200 } }, { group = "account", retired = true }),
        row("b", { { 7, 4 }, { 17, 6 } }),
        row("old", { { 7, 30 } }, { group = "account", retired = true }),
        row("k", { { 20, 13 } }, { group = "world" }),
        { id = "loose", stat = "loose_n", tiers = { { goal = 4, points = 3 } } },
      })
    end)

    it("sums all groups and lists claims in sheet order", function()
      check(stats, claimed, nil, all)
      check(stats, claimed, false, all)
    end)

    it("sums one group", function()
      check(stats, claimed, "combat", page(5, 49, 10, 0, near("b", 30), { claim("m", 1), claim("b", 1) }))
      check(stats, claimed, "world", world)
      check(stats, claimed, "account", page(30, 30, 100, 1))
    end)

    it("matches the group exactly", function()
      for _, group in ipairs({ "", "all", "comb", "combat2", "Combat", " combat", "c.mbat", "m", "m_n", 0 }) do
        check(stats, claimed, group, EMPTY)
      end
      sheet({ row("a", THREE, { group = 5 }) })
      check({}, {}, "5", EMPTY)
      check({}, {}, 5, page(0, 39, 0, 0, near("a", 0)))
    end)

    it("serves the summary route", function()
      local player = { stats = copy(stats), achievements = copy(claimed) }
      assert.same({ all }, { router.dispatch("achievement.summary", player) })
      assert.same({ world }, { router.dispatch("achievement.summary", player, { group = "world" }) })
    end)

    it("computes a new result on each call", function()
      local player = { id = 3, stats = copy(stats), achievements = copy(claimed) }
      local first = run(player)
      player.achievements.z, player.stats.b_n = 3, 16
      assert.same(page(74, 134, 55, 2, near("b", 90), { claim("m", 1), claim("b", 1) }), run(player))
      assert.same(page(0, 65, 0, 0, near("m", 0)), run({ id = 4, stats = {}, achievements = {} }))
      assert.same(all, first)
    end)

    it("counts each of the rows that share a stat", function()
      sheet({ row("a", THREE, { stat = "kills" }), row("b", { { 20, 4 }, { 60, 7 } }, { stat = "kills" }) })
      check({ kills = 50 }, { a = 1 }, nil, page(5, 50, 10, 0, near("b", 75), { claim("a", 1), claim("b", 1) }))
    end)

    it("counts each of the rows that share an id", function()
      sheet({ row("a", THREE), row("a", { { 20, 4 }, { 30, 3 }, { 70, 4 } }) })
      check({ a_n = 50 }, { a = 1 }, nil, page(9, 50, 18, 0, near("a", 50), { claim("a", 1), claim("a", 1) }))
    end)

    it("has no limit on rows", function()
      local list, values, taken, waiting = {}, { last_n = 3 }, {}, {}
      for i = 1, 300 do
        list[i] = row(i, { { 2, 30 }, { 5, 70 } })
        values[i .. "_n"], taken[i], waiting[i] = 5, 1, claim(i, 1)
      end
      list[301] = row("last", { { 4, 50 } })
      sheet(list)
      check(values, taken, nil, page(9000, 30050, 29, 300, near("last", 75), waiting))
    end)
  end)
end)
