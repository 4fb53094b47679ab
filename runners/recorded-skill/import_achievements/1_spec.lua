local NOW = 1700000000

local function copy(value)
  if type(value) ~= "table" then
    return value
  end
  local result = {}
  for k, v in pairs(value) do
    result[k] = copy(v)
  end
  return result
end

local function merge(target, changes)
  for k, v in pairs(changes or {}) do
    target[k] = copy(v)
  end
  return target
end

-- A row whose statistic is "<id>_stat" and whose old counter is "<id>Num".
local function row(id, bit, goal, points, extra)
  return merge({
    id = id, group = "combat", stat = id .. "_stat", legacy_bit = bit, legacy_stat = id .. "Num",
    tiers = { { goal = goal, points = points }, { goal = goal * 9 + 4, points = points + 13 } },
  }, extra)
end

local PROFILES = {
  { id = 7 },
  { id = 4102, level = 1, exp = 0, gold = 0, gems = 0, stamina = 60, vip = 0 },
  { id = "p-93", level = 60, exp = 345, gold = 2000000, gems = 98765, stamina = 11, vip = 9, chapter = 14,
    guild_id = 31, utc_offset = -18000, pass_until = NOW + 86400, logout_at = NOW - 400 * 86400, idle_carry = 8,
    bag = { potion = 4 }, heroes = { { id = "knight" } }, sign_in = { days = 3 }, codes = { HELLO = true },
    stages = { [101] = 3 }, chat = { muted_until = NOW + 50 }, tasks = { daily = {} }, quests = { mask = 3 },
    battle = { stage = 101 }, dirty = { bag = true },
    stats = { other_stat = 41 }, achievements = { other = 2 } },
}

local function new_player(old, fields, profile)
  local player = merge({ stats = {}, achievements = {} }, profile or PROFILES[3])
  merge(player.stats, fields and fields.stats)
  merge(player.achievements, fields and fields.achievements)
  player.ach = copy(old)
  return player
end

describe("achievement.legacy import", function()
  local legacy, rows, calls, current, on_mail, listeners

  -- Whether changed statistics get a mark of their own is in doubt (see the pending test), so
  -- that one mark is left out of the comparisons.
  local function snapshot(player)
    local result = copy(player)
    if result.dirty then
      result.dirty.stats = nil
      result.dirty = next(result.dirty) and result.dirty or nil
    end
    return result
  end

  before_each(function()
    mock.clock(NOW)
    calls, listeners, on_mail = {}, {}, nil
    rows = {
      row("hunter", 0, 10, 5),
      row("founder", 2, 7, 30, { retired = true }),
      row("wanderer", nil, 3, 15, { hidden = true }),
      row("veteran", 4, 24, 11, { legacy_unit = 3600 }),
      row("pioneer", 5, 6, 7, { retired = true }),
      row("duelist", 1, 4, 8),
    }
    mock.module("config.achievement", rows)
    mock.module("core.config", mock.fresh("core.config"))
    mock.module("core.event", {
      on = function(name, listener) listeners[name] = listener end,
      emit = function(name) table.insert(calls, { "emit", name }) end,
    })
    local players = mock.fresh("model.player")
    local touch = players.touch
    mock.field(players, "touch", function(player, section, ...)
      if section ~= "stats" then
        table.insert(calls, { "touch", rawequal(player, current), { section, ... }, snapshot(player) })
      end
      return touch(player, section, ...)
    end)
    mock.module("model.player", players)
    mock.module("service.mail", {
      send = function(...)
        table.insert(calls, { "mail", copy({ ... }), snapshot(current) })
        if on_mail then
          return on_mail()
        end
      end,
    })
    legacy = mock.fresh("achievement.legacy")
  end)

  local function use_rows(list)
    for i = 1, math.max(#rows, #list) do
      rows[i] = list[i]
    end
  end

  -- Checks the result, the whole player, the config, and each effect with the state at that time.
  local function imports(player, want)
    local old, old_before, rows_before = player.ach, copy(player.ach), copy(rows)
    local stats, achievements = player.stats, player.achievements
    local expected, expected_calls = snapshot(player), {}
    merge(expected.stats, want.stats)
    merge(expected.achievements, want.claimed)
    if want.gems then
      local args = { player.id, "achievement_refund", { { id = "gems", count = want.gems } } }
      table.insert(expected_calls, { "mail", args, copy(expected) })
    end
    expected.ach = nil
    table.insert(expected_calls, { "touch", true, { "achievements" }, copy(expected) })
    expected.dirty = merge(expected.dirty or {}, { achievements = true })

    calls, current = {}, player
    local results = { legacy.import(player) }
    assert.same({ want.unlocked or 0 }, results)
    assert.equal("integer", math.type(results[1]))
    assert.same(expected, snapshot(player))
    assert.same(expected_calls, calls)
    assert.same(rows_before, rows)
    assert.same(old_before, old)
    assert.is_true(rawequal(stats, player.stats))
    assert.is_true(rawequal(achievements, player.achievements))
    for stat in pairs(want.stats or {}) do
      assert.equal("integer", math.type(player.stats[stat]))
    end
    if want.gems then
      assert.equal("integer", math.type(calls[1][2][3][1].count))
    end
  end

  local function does_nothing(player)
    local before, rows_before = copy(player), copy(rows)
    calls, current = {}, player
    assert.same({ 0 }, { legacy.import(player) })
    assert.same(before, player)
    assert.same({}, calls)
    assert.same(rows_before, rows)
  end

  -- Imports `old` for every kind of player, and makes sure that a second call does nothing.
  local function check(old, want, fields)
    for _, profile in ipairs(PROFILES) do
      local player = new_player(old, fields, profile)
      imports(player, want)
      does_nothing(player)
    end
  end

  local function case(name, old, want, fields)
    it(name, function() check(old, want, fields) end)
  end

  describe("record", function()
    it("does nothing without an old record", function()
      for _, profile in ipairs(PROFILES) do
        does_nothing(new_player(nil, nil, profile))
        does_nothing(new_player(false, nil, profile))
      end
      does_nothing({ id = 5 })
    end)

    case("clears an empty record", {}, {})
    case("treats false fields as missing", { mask = false, got = false, counters = false, shop_points = false }, {})
    case("treats unreadable numbers as zero",
      { mask = "x", got = "", shop_points = "lots", counters = { hunterNum = "n/a", duelistNum = {} } }, {})

    it("runs when a player is loaded", function()
      current = new_player({ mask = 1 })
      listeners.player_loaded(current)
      assert.is_nil(current.ach)
      assert.same({ other = 2, hunter = 1 }, current.achievements)
    end)

    it("still refunds and clears when the sheet is empty", function()
      use_rows({})
      check({ mask = 7, shop_points = 70, counters = { hunterNum = 8 } }, { gems = 7 })
    end)

    it("imports again when the old record is restored, with nothing left over", function()
      local player = new_player({ mask = 4, got = 0, shop_points = 39 })
      imports(player, { unlocked = 1, gems = 93, stats = { founder_stat = 7 }, claimed = { founder = 1 } })
      player.ach = { mask = 3, got = 2, shop_points = 28 }
      imports(player, { unlocked = 2, gems = 2, stats = { hunter_stat = 10, duelist_stat = 4 },
        claimed = { duelist = 1 } })
    end)

    for name, convert in pairs({ numbers = tonumber, strings = tostring }) do
      case("imports a full record of " .. name, {
        mask = convert(55), got = convert(33), shop_points = convert(257),
        counters = { hunterNum = convert(150), veteranNum = convert(111599), wandererNum = convert(5),
          duelistNum = convert(2), unknownNum = convert(99) },
      }, {
        unlocked = 5, gems = 115, claimed = { hunter = 1, founder = 1, pioneer = 1 },
        stats = { hunter_stat = 150, founder_stat = 7, wanderer_stat = 5, veteran_stat = 30, pioneer_stat = 6,
          duelist_stat = 4 },
      })
    end

    case("reads padded and zero-led strings as decimal",
      { mask = " 017 ", got = " 016 ", shop_points = " 0120 ", counters = { hunterNum = " 033 " } },
      { unlocked = 2, gems = 12, stats = { hunter_stat = 33, veteran_stat = 24 }, claimed = { veteran = 1 } })
  end)

  describe("masks", function()
    case("ignores bits that have no row", { mask = 8 + 64 + 1024 }, {})
    case("ignores rewards taken without a mask", { got = 55 }, {})
    case("ignores rewards taken without their unlock", { mask = 1, got = 54 },
      { unlocked = 1, stats = { hunter_stat = 10 } })
    case("reads each bit of partly overlapping masks", { mask = 19, got = 6 },
      { unlocked = 3, stats = { hunter_stat = 10, duelist_stat = 4, veteran_stat = 24 }, claimed = { duelist = 1 } })
    case('takes got = "0" as nothing taken', { mask = "3", got = "0" },
      { unlocked = 2, stats = { hunter_stat = 10, duelist_stat = 4 } })

    for name, old in pairs({ missing = { mask = 38 }, ["missing beside a string mask"] = { mask = "38" },
      empty = { mask = 38, got = "" }, unreadable = { mask = 38, got = "x" }, ["false"] = { mask = 38, got = false } }) do
      case("counts every reward as paid when got is " .. name, old, {
        unlocked = 3, stats = { duelist_stat = 4, founder_stat = 7, pioneer_stat = 6 },
        claimed = { duelist = 1, founder = 1, pioneer = 1 },
      })
    end

    it("reads a long sheet with high bits", function()
      local list, stats, claimed = {}, {}, {}
      for bit = 0, 49 do
        local id = "a" .. bit
        list[bit + 1], stats[id .. "_stat"] = row(id, bit, bit + 3, 5), bit + 3
        claimed[id] = (bit == 3 or bit == 33 or bit == 49) and 1 or nil
      end
      use_rows(list)
      check({ mask = tostring((1 << 50) - 1), got = (1 << 3) + (1 << 33) + (1 << 49) },
        { unlocked = 50, stats = stats, claimed = claimed })
    end)

    it("needs no tiers for rows that are not unlocked", function()
      use_rows({ { id = "a", stat = "s" }, { id = "b", stat = "t", legacy_bit = 3, legacy_stat = "tNum" } })
      check({ mask = 7, counters = { tNum = 4 } }, { stats = { t = 4 } })
    end)
  end)

  describe("one row, in every combination", function()
    -- The row has bit 3, goal 20 and 7 points. `live` and `retired` give the outcome for each kind.
    local STATES = {
      { name = "locked", mask = 0, got = 0, live = {}, retired = {} },
      { name = "locked among unlocked", mask = 23, live = {}, retired = {} },
      { name = "locked but taken", mask = 23, got = 8, live = {}, retired = {} },
      { name = "waiting", mask = 8, got = 0, unlocked = 1, live = {}, retired = { claim = true, gems = 21 } },
      { name = "waiting among taken", mask = 31, got = 23, unlocked = 1, live = {},
        retired = { claim = true, gems = 21 } },
      { name = "taken", mask = 8, got = 8, unlocked = 1, live = { claim = true }, retired = { claim = true } },
      { name = "paid at once", mask = 8, unlocked = 1, live = { claim = true }, retired = { claim = true } },
    }
    -- The counter and the stored statistic, then the resulting statistic if locked and if unlocked.
    local VALUES = {
      { open = 20 },
      { counter = 0, open = 20 },
      { counter = -1, open = 20 },
      { counter = 1, locked = 1, open = 20 },
      { counter = 19, locked = 19, open = 20 },
      { counter = 20, locked = 20, open = 20 },
      { counter = 21, locked = 21, open = 21 },
      { counter = 5000000000, locked = 5000000000, open = 5000000000 },
      { stored = 0, locked = 0, open = 20 },
      { stored = 19, locked = 19, open = 20 },
      { stored = 20, locked = 20, open = 20 },
      { stored = 21, locked = 21, open = 21 },
      { counter = -1, stored = 5, locked = 5, open = 20 },
      { counter = 8, stored = 13, locked = 13, open = 20 },
      { counter = 44, stored = 45, locked = 45, open = 45 },
      { counter = 45, stored = 45, locked = 45, open = 45 },
      { counter = 46, stored = 45, locked = 46, open = 46 },
      { counter = 300, stored = 9000, locked = 9000, open = 9000 },
    }
    local FLAGS = { {}, { hidden = true }, { legacy_unit = 60, group = "account" },
      { hidden = true, legacy_unit = 7, group = "world", tiers = { { goal = 20, points = 7 } } } }

    for _, state in ipairs(STATES) do
      for _, kind in ipairs({ "live", "retired" }) do
        it(kind .. " and " .. state.name, function()
          local outcome = state[kind]
          for f, flags in ipairs(FLAGS) do
            use_rows({ merge(row("a", 3, 20, 7, flags), { retired = kind == "retired" }) })
            for v, value in ipairs(VALUES) do
              -- Tiers already claimed: none or some. The refund for an already claimed one is tested below.
              for _, tiers in ipairs(outcome.gems and { false } or { false, 2 }) do
                local counters = value.counter and { aNum = value.counter * (flags.legacy_unit or 1) }
                imports(new_player({ mask = state.mask, got = state.got, counters = counters },
                  { stats = { a_stat = value.stored }, achievements = { a = tiers or nil } },
                  PROFILES[(f + v) % 3 + 1]), {
                  unlocked = state.unlocked, gems = outcome.gems,
                  stats = { a_stat = state.unlocked and value.open or value.locked },
                  claimed = { a = tiers or outcome.claim and 1 or nil },
                })
              end
            end
          end
        end)
      end
    end
  end)

  describe("claimed tiers", function()
    for _, tiers in ipairs({ 1, 2, 5 }) do
      case("keeps " .. tiers .. " claimed tiers", { mask = 7, got = 1 },
        { unlocked = 3, gems = 90, stats = { hunter_stat = 10, duelist_stat = 4, founder_stat = 7 } },
        { achievements = { hunter = tiers, duelist = tiers, founder = tiers, veteran = tiers } })
    end
    case("keeps a stored zero while the reward waits", { mask = 1, got = 0 },
      { unlocked = 1, stats = { hunter_stat = 10 } }, { achievements = { hunter = 0 } })
  end)

  describe("counters", function()
    for _, c in ipairs({ { 3599 }, { 3600, 1 }, { 7199, 1 }, { 7200, 2 }, { 18001, 5 }, { "46799", 12 } }) do
      case("rounds " .. c[1] .. " seconds down to hours", { counters = { veteranNum = c[1] } },
        { stats = { veteran_stat = c[2] } })
    end
    case("rounds fractions down without a unit", { counters = { hunterNum = "8.9", duelistNum = 3.2, founderNum = 0.9 } },
      { stats = { hunter_stat = 8, duelist_stat = 3 } })
    case("skips untracked counters", { counters = { hunterNum = "-1", veteranNum = -1, duelistNum = "6" } },
      { stats = { duelist_stat = 6 } })
    case("reads counters only under their old names",
      { hunterNum = 4, counters = { hunter = 5, hunter_stat = 6, hunternum = 7, [0] = 8, 9 } }, {})
    case("keeps a statistic that is equal once rounded", { counters = { veteranNum = 21599 } }, {},
      { stats = { veteran_stat = 5 } })
    case("raises a negative statistic", { counters = { hunterNum = 0 } },
      { stats = { hunter_stat = 0, duelist_stat = 0 } }, { stats = { hunter_stat = -4, duelist_stat = -1 } })
    case("compares with the statistic, not with lookalike keys", { counters = { hunterNum = 8 } },
      { stats = { hunter_stat = 8 } }, { stats = { hunter = 70, hunterNum = 80 }, achievements = { hunter_stat = 90 } })
    case("never unlocks a row without a bit", { mask = 8 + 64, counters = { wandererNum = 2 } },
      { stats = { wanderer_stat = 2 } })

    it("unlocks a row that had no counter", function()
      rows[2].legacy_stat = nil
      check({ mask = 4, got = 0, counters = { founder_stat = 50, founder = 60, hunterNum = 70 } },
        { unlocked = 1, gems = 90, stats = { founder_stat = 7, hunter_stat = 70 }, claimed = { founder = 1 } })
    end)

    it("keeps the best of rows that share a statistic, in either order", function()
      local a, b = row("a", 0, 10, 5, { stat = "s" }), row("b", 1, 40, 5, { stat = "s" })
      for _, list in ipairs({ { a, b }, { b, a } }) do
        use_rows(list)
        check({ mask = 3 }, { unlocked = 2, stats = { s = 40 }, claimed = { a = 1, b = 1 } })
        check({ counters = { aNum = 17, bNum = 6 } }, { stats = { s = 17 } })
      end
    end)

    it("serves rows that share a counter and a bit", function()
      use_rows({ row("a", 2, 3, 5, { legacy_unit = 60, retired = true }), row("b", 2, 4, 6, { legacy_stat = "aNum" }) })
      check({ mask = 4, got = 0, counters = { aNum = 500 } },
        { unlocked = 2, gems = 15, stats = { a_stat = 8, b_stat = 500 }, claimed = { a = 1 } })
    end)
  end)

  describe("refund", function()
    for _, c in ipairs({ { 0 }, { "-1" }, { -250 }, { 9 }, { 9.9 }, { 10, 1 }, { 11, 1 }, { 19, 1 }, { 20, 2 },
      { "374", 37 }, { "55.5", 5 }, { 4999, 499 }, { 5000, 500 }, { 5010, 500 }, { 9000000, 500 } }) do
      case("for " .. c[1] .. " shop points", { shop_points = c[1] }, { gems = c[2] })
    end

    for _, c in ipairs({ { nil, 111 }, { "x", 111 }, { 9, 111 }, { 47, 115 }, { 3880, 499 }, { 3890, 500 },
      { 3900, 500 }, { 70000, 500 } }) do
      case("adds retired rewards to " .. tostring(c[1]) .. " shop points in one mail",
        { mask = 38, got = 0, shop_points = c[1] },
        { unlocked = 3, gems = c[2], stats = { founder_stat = 7, pioneer_stat = 6, duelist_stat = 4 },
          claimed = { founder = 1, pioneer = 1 } })
    end

    case("pays only the retired reward that waits", { mask = 36, got = 4 },
      { unlocked = 2, gems = 21, stats = { founder_stat = 7, pioneer_stat = 6 }, claimed = { founder = 1, pioneer = 1 } })
    case("refunds the shop of a first-release save", { mask = 4, shop_points = 130 },
      { unlocked = 1, gems = 13, stats = { founder_stat = 7 }, claimed = { founder = 1 } })

    for _, c in ipairs({ { 0 }, { 1, 3 }, { 166, 498 }, { 167, 500 } }) do
      it("for a retired reward of " .. c[1] .. " points", function()
        use_rows({ row("a", 0, 1, c[1], { retired = true }) })
        check({ mask = 1, got = 0 }, { unlocked = 1, gems = c[2], stats = { a_stat = 1 }, claimed = { a = 1 } })
      end)
    end

    it("does not depend on what the mail service returns", function()
      for _, result in ipairs({ false, true }) do
        on_mail = function() return result end
        check({ shop_points = 80 }, { gems = 8 })
      end
    end)

    it("keeps the old record when the mail fails, and pays on the next try", function()
      local player = new_player({ mask = 5, got = 1, shop_points = 40 })
      local expected = copy(player)
      merge(expected.stats, { hunter_stat = 10, founder_stat = 7 })
      merge(expected.achievements, { hunter = 1, founder = 1 })
      current, on_mail = player, function() error("mail is down", 0) end
      assert.has_error(function() legacy.import(player) end, "mail is down")
      assert.same(expected, snapshot(player))
      assert.same({ { "mail", { "p-93", "achievement_refund", { { id = "gems", count = 94 } } }, expected } }, calls)

      on_mail = nil
      imports(player, { unlocked = 2, gems = 94 })
    end)
  end)

  describe("suspected bugs", function()
    pending("shop_points = -1 (not tracked) floors to -1 gem and is taken off the retired rewards: 89 instead of 90")
    pending("mask = -1 (not tracked) reads as every bit set and unlocks everything")
    pending("got = -1 (not tracked) reads as every bit set instead of being treated as missing")
    pending("player.stats is written but the stats section is never touched")
  end)
end)
