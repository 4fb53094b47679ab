local NOW = 1700000000

local function copy(value)
  if type(value) ~= "table" then return value end
  local out = {}
  for k, v in pairs(value) do out[k] = copy(v) end
  return out
end

local function equal(a, b)
  if type(a) ~= "table" or type(b) ~= "table" then return a == b end
  for k, v in pairs(a) do
    if not equal(v, b[k]) then return false end
  end
  for k in pairs(b) do
    if a[k] == nil then return false end
  end
  return true
end

-- assert.same, with a quick path for the large case tables.
local function expect(expected, actual)
  if not equal(expected, actual) then assert.same(expected, actual) end
end

local function with(base, extra)
  local out = copy(base)
  for k, v in pairs(extra or {}) do out[k] = copy(v) end
  return out
end

-- Tiers are { goal, points }. The row `id` counts the statistic `id_stat`.
local function row(id, tiers, extra)
  local out = { id = id, stat = id .. "_stat", group = "combat", tiers = {} }
  for i, tier in ipairs(tiers) do out.tiers[i] = { goal = tier[1], points = tier[2] } end
  return with(out, extra)
end

local function page(points, possible, percent, completed, claimable, closest)
  local out = { points = points, possible = possible, percent = percent, completed = completed, claimable = {} }
  for i, entry in ipairs(claimable or {}) do out.claimable[i] = { id = entry[1], tiers = entry[2] } end
  out.closest = closest and { id = closest[1], percent = closest[2] }
  return out
end

local EMPTY = page(0, 0, 0, 0)
local THREE = { { 10, 5 }, { 110, 11 }, { 1110, 27 } }
local ONE = { { 100, 7 } }
local FLAGS = {
  {}, { hidden = false, retired = false }, { hidden = true }, { retired = true },
  { hidden = true, retired = true },
}

-- None of these fields may have any bearing on the page.
local PROFILES = {
  {},
  { id = 7, level = 1, exp = 0, gold = 0, gems = 0, stamina = 60, vip = 0, pass_until = NOW - 5, dirty = {} },
  { id = 9001, level = 60, exp = 345, gold = 2000000, gems = 870, stamina = 0, vip = 12, chapter = 9,
    utc_offset = -18000, pass_until = NOW + 86400, dirty = { bag = true, stats = true },
    bag = { potion = 3 }, heroes = { { id = 4 } }, sign_in = { days = 3 }, codes = { X = true },
    stages = { [101] = 3 }, chat = { muted_until = NOW + 60 },
    ach = { mask = 255, got = 255, shop_points = 90, counters = { killNum = 5000 } } },
}
local LEGACY = { legacy_bit = 1, legacy_stat = "killNum", legacy_unit = 3600 }

describe("achievement.summary.summarize", function()
  local summary, router, sheet, effects

  before_each(function()
    mock.clock(NOW)
    sheet, effects = {}, {}
    mock.module("config.achievement", sheet)
    mock.module("core.config", mock.fresh("core.config"))
    router = mock.fresh("core.router")
    mock.module("core.router", router)
    mock.field(require("model.player"), "touch", function() effects[#effects + 1] = "touch" end)
    mock.field(require("core.event"), "emit", function() effects[#effects + 1] = "emit" end)
    summary = mock.fresh("achievement.summary")
  end)

  local function use(rows, extra)
    for i = #sheet, 1, -1 do sheet[i] = nil end
    for i, r in ipairs(rows) do sheet[i] = with(r, extra) end
  end

  -- Checks the whole reply, and that nothing was written, for every profile, on rows with and without
  -- legacy fields. `in_doubt` names a row whose claimable entry is not judged (see the pending test).
  local function check(rows, stats, claimed, group, expected, in_doubt)
    for i, profile in ipairs(PROFILES) do
      use(rows, i == #PROFILES and LEGACY or nil)
      local player = with(profile, { stats = stats, achievements = claimed })
      if i == #PROFILES then
        player.stats.killNum, player.achievements.removed = 777, 4
      end
      local player_before, sheet_before = copy(player), copy(sheet)
      local returned = table.pack(summary.summarize(player, group))
      if in_doubt then
        local list = returned[1].claimable
        for j = #list, 1, -1 do
          if list[j].id == in_doubt then table.remove(list, j) end
        end
      end
      expect({ expected, n = 1 }, returned)
      expect(player_before, player)
      expect(sheet_before, sheet)
      assert.equal(0, #effects)
    end
  end

  it("gives an empty page for an empty sheet", function()
    check({}, {}, {}, nil, EMPTY)
    check({}, { a_stat = 50 }, { a = 1 }, "combat", EMPTY)
  end)

  describe("one achievement", function()
    -- statistic, tiers reached, percent into the current tier
    local progress = {
      { nil, 0, 0 }, { 0, 0, 0 }, { -1, 0, -10 }, { -0.25, 0, -3 }, { 1, 0, 10 }, { 9, 0, 90 }, { 9.75, 0, 97 },
      { 10, 1, 0 }, { 11, 1, 1 }, { 39, 1, 29 }, { 67, 1, 57 }, { 109, 1, 99 }, { 109.5, 1, 99 },
      { 110, 2, 0 }, { 111, 2, 0 }, { 443, 2, 33 }, { 777, 2, 66 }, { 1109, 2, 99 },
      { 1110, 3 }, { 1111, 3 }, { 5000000000, 3 },
    }
    -- tiers claimed, points, percent of the 43 possible
    local claims = {
      { nil, 0, 0 }, { 0, 0, 0 }, { 1, 5, 11 }, { 2, 16, 37 }, { 3, 43, 100 }, { 5, 43, 100 },
    }
    for _, p in ipairs(progress) do
      for _, flags in ipairs(FLAGS) do
        local name = ("at %s, hidden %s, retired %s"):format(tostring(p[1]), tostring(flags.hidden),
          tostring(flags.retired))
        it(name, function()
          for _, c in ipairs(claims) do
            local waiting = p[2] - (c[1] or 0)
            local in_doubt = flags.retired and p[2] > 0 and waiting > 0 and "a" or nil
            local expected = page(c[2], 43, c[3], p[3] and 0 or 1,
              waiting > 0 and not in_doubt and { { "a", waiting } } or {}, p[3] and { "a", p[3] })
            if p[2] == 0 and (flags.hidden or flags.retired) then expected = EMPTY end
            local rows, stats, claimed = { row("a", THREE, flags) }, { a_stat = p[1] }, { a = c[1] }
            check(rows, stats, claimed, nil, expected, in_doubt)
            check(rows, stats, claimed, "combat", expected, in_doubt)
            check(rows, stats, claimed, "world", EMPTY)
          end
        end)
      end
    end

    pending("a retired achievement is listed as claimable, though achievement/legacy.lua says it cannot be claimed")

    it("handles a single tier", function()
      local rows = { row("b", { { 1, 30 } }) }
      check(rows, {}, {}, nil, page(0, 30, 0, 0, {}, { "b", 0 }))
      check(rows, { b_stat = 1 }, {}, nil, page(0, 30, 0, 1, { { "b", 1 } }))
      check(rows, { b_stat = 1 }, { b = 1 }, nil, page(30, 30, 100, 1))
      check({ row("b", { { 1, 30 } }, { hidden = true }) }, {}, {}, nil, EMPTY)
      check({ row("b", { { 1, 30 } }, { hidden = true }) }, { b_stat = 1 }, {}, nil, page(0, 30, 0, 1, { { "b", 1 } }))
      check({ row("b", { { 7, 30 } }, { retired = true }) }, { b_stat = 7 }, { b = 1 }, nil, page(30, 30, 100, 1))
    end)

    it("reaches a goal of zero without a statistic", function()
      check({ row("b", { { 0, 3 }, { 8, 4 } }, { hidden = true }) }, {}, {}, nil,
        page(0, 7, 0, 0, { { "b", 1 } }, { "b", 0 }))
    end)

    it("reaches tiers with the same goal together", function()
      check({ row("b", { { 5, 3 }, { 5, 3 }, { 12, 4 } }) }, { b_stat = 9 }, {}, nil,
        page(0, 10, 0, 0, { { "b", 2 } }, { "b", 57 }))
    end)

    it("reads progress by statistic and claims by id", function()
      local rows = { row("b", THREE) }
      local stats, claimed = { 700, b = 500, B_STAT = 600, combat = 800 }, { 3, b_stat = 2, B = 3, combat = 2 }
      check(rows, stats, claimed, nil, page(0, 43, 0, 0, {}, { "b", 0 }))
      check(rows, with(stats, { b_stat = 35 }), with(claimed, { b = 1 }), nil, page(5, 43, 11, 0, {}, { "b", 25 }))
      check({ row(5, THREE) }, { ["5_stat"] = 35 }, { ["5"] = 2 }, nil, page(0, 43, 0, 0, { { 5, 1 } }, { 5, 25 }))
    end)

    it("has no limit on tiers, goals or points", function()
      local tiers = {}
      for i = 1, 150 do tiers[i] = { i * 100000000, 1000000 } end
      check({ row("b", tiers) }, { b_stat = 14025000000 }, { b = 20 }, nil,
        page(20000000, 150000000, 13, 0, { { "b", 120 } }, { "b", 25 }))
      check({ row("b", tiers) }, { b_stat = 15000000000 }, { b = 149 }, nil,
        page(149000000, 150000000, 99, 1, { { "b", 1 } }))
    end)
  end)

  describe("overall percent", function()
    for _, c in ipairs({
      { 0, 0, 0, 0 }, { 1, 0, 1, 100 }, { 0, 1, 1, 0 }, { 1, 2, 3, 33 }, { 2, 1, 3, 66 }, { 29, 71, 100, 29 },
      { 57, 43, 100, 57 }, { 1, 999, 1000, 0 }, { 999, 1, 1000, 99 }, { 1.5, 2.75, 4.25, 35 },
    }) do
      it(("is %d for %s of %s points"):format(c[4], c[1], c[3]), function()
        local rows = { row("a", { { 3, c[1] }, { 7, c[2] } }) }
        check(rows, { a_stat = 7 }, { a = 1 }, nil, page(c[1], c[3], c[4], 1, { { "a", 1 } }))
        check(rows, { a_stat = 4 }, { a = 1 }, nil, page(c[1], c[3], c[4], 0, {}, { "a", 25 }))
      end)
    end
  end)

  describe("closest", function()
    -- three percents, and the place of the winner
    for _, c in ipairs({
      { 50, 49, 10, 1 }, { 50, 51, 10, 2 }, { 10, 50, 51, 3 }, { 80, 10, 50, 1 }, { 50, 10, 80, 3 },
      { 50, 50, 50, 1 }, { 10, 50, 50, 2 }, { 0, 0, 0, 1 }, { 0, 0, 1, 3 }, { 97, 98, 99, 3 }, { 99, 99, 5, 1 },
    }) do
      it(("is row %d among %d, %d and %d percent"):format(c[4], c[1], c[2], c[3]), function()
        for _, ids in ipairs({ { "a", "b", "c" }, { "c", "b", "a" } }) do
          local rows, stats = {}, {}
          for i, id in ipairs(ids) do
            rows[i], stats[id .. "_stat"] = row(id, ONE), c[i]
          end
          local expected = page(0, 21, 0, 0, {}, { ids[c[4]], c[c[4]] })
          check(rows, stats, {}, nil, expected)
          check(rows, stats, {}, "combat", expected)
        end
      end)
    end

    it("keeps the earlier row when the rounded percents tie", function()
      local a, b = row("a", { { 1000, 3 } }), row("b", { { 10000, 40 } })
      local stats = { a_stat = 501, b_stat = 5099 }
      check({ a, b }, stats, {}, nil, page(0, 43, 0, 0, {}, { "a", 50 }))
      check({ b, a }, stats, {}, nil, page(0, 43, 0, 0, {}, { "b", 50 }))
    end)

    it("goes by progress in the current tier only, whatever the flags, group and claims", function()
      for _, flags in ipairs(FLAGS) do
        for claimed = 0, 1 do
          local a, b = row("a", ONE, { group = "world" }), row("b", THREE, flags)
          local in_doubt = flags.retired and claimed == 0 and "b" or nil
          local claimable = claimed == 0 and not in_doubt and { { "b", 1 } } or {}
          -- b's statistic, the winner with a first, the winner with b first
          for _, c in ipairs({
            { 49, { "a", 40 }, { "a", 40 } }, { 50, { "a", 40 }, { "b", 40 } }, { 51, { "b", 41 }, { "b", 41 } },
          }) do
            local stats = { a_stat = 40, b_stat = c[1] }
            check({ a, b }, stats, { b = claimed }, nil,
              page(5 * claimed, 50, 10 * claimed, 0, claimable, c[2]), in_doubt)
            check({ b, a }, stats, { b = claimed }, nil,
              page(5 * claimed, 50, 10 * claimed, 0, claimable, c[3]), in_doubt)
          end
        end
      end
    end)

    it("passes over finished and unseen rows", function()
      local done, open, secret = row("a", ONE), row("b", ONE), row("c", ONE, { hidden = true })
      local stats, expected = { a_stat = 100, b_stat = 3, c_stat = 99 }, page(0, 14, 0, 1, { { "a", 1 } }, { "b", 3 })
      check({ secret, done, open }, stats, {}, nil, expected)
      check({ open, done, secret }, stats, {}, nil, expected)
    end)
  end)

  describe("many achievements", function()
    local rows = {
      row("secret", THREE, { hidden = true }),
      row("zeta", THREE),
      row("old", ONE, { retired = true, group = "account" }),
      row("founder", { { 7, 30 } }, { retired = true, group = "account" }),
      row("alpha", THREE, { hidden = true, group = "world" }),
      row("fresh", ONE, { group = "world" }),
      row("mid", { { 4, 2 }, { 200, 9 } }, { stat = "zeta_stat" }),
      row("veteran", { { 24, 10 }, { 500, 40 } }, { group = "account" }),
    }
    local stats = { secret_stat = 9, zeta_stat = 150, old_stat = 99, founder_stat = 8, alpha_stat = 2000,
      veteran_stat = 500 }
    local claimed = { secret = 1, zeta = 1, founder = 1, veteran = 2 }
    local all = page(85, 184, 46, 3, { { "zeta", 1 }, { "alpha", 3 }, { "mid", 1 } }, { "mid", 74 })
    local world = page(0, 50, 0, 1, { { "alpha", 3 } }, { "fresh", 0 })

    it("adds up every group, in sheet order", function()
      check(rows, stats, claimed, nil, all)
      check(rows, stats, claimed, false, all)
    end)

    it("adds up one group", function()
      check(rows, stats, claimed, "combat", page(5, 54, 9, 0, { { "zeta", 1 }, { "mid", 1 } }, { "mid", 74 }))
      check(rows, stats, claimed, "account", page(80, 80, 100, 2))
      check(rows, stats, claimed, "world", world)
    end)

    it("matches the group exactly", function()
      for _, group in ipairs({ "", "all", "comb", "combat2", "Combat", " combat", "zeta", "zeta_stat", ".*", 0, true }) do
        check(rows, stats, claimed, group, EMPTY)
      end
      check({ row("a", ONE, { group = 5 }) }, {}, {}, "5", EMPTY)
      check({ row("a", ONE, { group = 5 }) }, {}, {}, 5, page(0, 7, 0, 0, {}, { "a", 0 }))
    end)

    it("shows a row without a group only on the full page", function()
      local loose = row("a", ONE)
      loose.group = nil
      check({ loose }, {}, {}, "combat", EMPTY)
      check({ loose }, {}, {}, nil, page(0, 7, 0, 0, {}, { "a", 0 }))
    end)

    it("counts each of two rows with one id", function()
      check({ row("a", THREE), row("a", ONE) }, { a_stat = 110 }, {}, nil,
        page(0, 50, 0, 1, { { "a", 2 }, { "a", 1 } }, { "a", 0 }))
    end)

    it("has no limit on rows", function()
      local long, values, taken, claimable = {}, { last_stat = 42 }, {}, {}
      for i = 1, 300 do
        local id = "r" .. i
        long[i], values[id .. "_stat"], taken[id], claimable[i] = row(id, THREE), 1110, 1, { id, 2 }
      end
      long[301] = row("last", ONE)
      check(long, values, taken, nil, page(1500, 12907, 11, 300, claimable, { "last", 42 }))
    end)

    it("carries nothing over between calls or players", function()
      use(rows)
      local player = { id = 1, stats = copy(stats), achievements = copy(claimed) }
      local first = summary.summarize(player)
      assert.same(all, summary.summarize(player))
      assert.same(world, summary.summarize(player, "world"))
      assert.same(page(0, 111, 0, 0, {}, { "zeta", 0 }), summary.summarize({ id = 2, stats = {}, achievements = {} }))
      player.achievements.alpha, player.stats.fresh_stat = 2, 80
      assert.same(page(101, 184, 54, 3, { { "zeta", 1 }, { "alpha", 1 }, { "mid", 1 } }, { "fresh", 80 }),
        summary.summarize(player))
      assert.same(all, first)
    end)

    it("lets a config error through, and then recovers", function()
      use(rows)
      local config = require("core.config")
      local real, broken = config.rows, true
      mock.field(config, "rows", function(name)
        if broken then error("no sheet", 0) end
        return real(name)
      end)
      local player = { id = 1, stats = copy(stats), achievements = copy(claimed) }
      assert.has_error(function() summary.summarize(player) end, "no sheet")
      broken = false
      assert.same(all, summary.summarize(player))
    end)

    it("answers the achievement.summary route", function()
      use(rows)
      local player = { id = 1, stats = copy(stats), achievements = copy(claimed) }
      assert.same({ all }, { router.dispatch("achievement.summary", player) })
      assert.same({ world }, { router.dispatch("achievement.summary", player, { group = "world" }) })
    end)
  end)
end)
