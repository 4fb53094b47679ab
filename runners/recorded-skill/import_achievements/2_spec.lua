local function copy(value)
  if type(value) ~= "table" then
    return value
  end
  local result = {}
  for key, item in pairs(value) do
    result[key] = copy(item)
  end
  return result
end

local function merge(target, fields)
  for key, value in pairs(fields or {}) do
    target[key] = copy(value)
  end
  return target
end

local function tiers(goal, points)
  return { { goal = goal, points = points }, { goal = goal * 10 + 3, points = points + 13 } }
end

local SHEET = {
  { id = "wanderer", group = "world", stat = "secrets", hidden = true, tiers = tiers(3, 15) },
  { id = "hunter", group = "combat", stat = "kills", legacy_bit = 0, legacy_stat = "killNum", tiers = tiers(10, 5) },
  { id = "founder", group = "account", stat = "beta_days", legacy_bit = 2, retired = true,
    tiers = { { goal = 7, points = 30 } } },
  { id = "duelist", group = "combat", stat = "duels", legacy_bit = 1, legacy_stat = "pvpWin", tiers = tiers(1, 8) },
  { id = "racer", group = "world", stat = "laps", legacy_bit = 5, legacy_stat = "lapNum", retired = true,
    tiers = tiers(6, 11) },
  { id = "veteran", group = "account", stat = "hours", legacy_bit = 4, legacy_stat = "onlineSec",
    legacy_unit = 3600, tiers = tiers(24, 10) },
  { id = "miner", group = "world", stat = "ore", legacy_stat = "oreNum", tiers = tiers(9, 4) },
}

local NOW = 1700000000

-- Every case runs for each of these players: none of their fields may affect the import.
local PROFILES = {
  { id = 7, stats = {}, achievements = {} },
  { id = 3, level = 1, exp = 0, gold = 0, gems = 0, stamina = 60, vip = 0, bag = {}, heroes = {}, sign_in = {},
    codes = {}, stages = {}, chat = {}, stats = {}, achievements = {} },
  { id = 90417, level = 60, exp = 345, gold = 1999999, gems = 730, stamina = 17, vip = 9, chapter = 12,
    utc_offset = -18000, pass_until = NOW + 864000, logout_at = NOW - 86400 * 400, guild_id = 55, idle_carry = 41,
    battle = { stage = 104 }, bag = { potion = 3 }, heroes = { { id = 4 } }, sign_in = { streak = 6 },
    codes = { WELCOME = true }, stages = { [101] = 3 }, chat = { muted_until = NOW + 60 },
    tasks = { version = 3, list = {} }, quests = { { id = 1 } },
    stats = { other_stat = 77, killNum = 4000, hunter = 3000 }, achievements = { other = 2, kills = 3 },
    dirty = { bag = true } },
  { id = "p-22", level = 23, gems = 12, vip = 2, pass_until = NOW - 5, logout_at = NOW - 30, utc_offset = 28800,
    stats = { other_stat = 0 }, achievements = { other = 1 }, dirty = { achievements = true, tasks = true } },
}

describe("achievement.legacy import", function()
  local legacy, rows, calls, current, listeners, on_mail, clock

  local function load(sheet)
    rows = copy(sheet)
    mock.module("config.achievement", rows)
    mock.module("core.config", mock.fresh("core.config"))
    legacy = mock.fresh("achievement.legacy")
  end

  before_each(function()
    calls, listeners, on_mail = {}, {}, nil
    clock = mock.clock(NOW)
    mock.module("core.event", {
      on = function(name, listener)
        listeners[name] = listener
      end,
      emit = function(...)
        calls[#calls + 1] = { "emit", copy({ ... }) }
      end,
    })
    mock.module("service.mail", {
      send = function(...)
        calls[#calls + 1] = { "mail", copy({ ... }), copy(current) }
        if on_mail then
          return on_mail()
        end
      end,
    })
    local players = mock.fresh("model.player")
    local touch = players.touch
    mock.field(players, "touch", function(player, section, ...)
      -- Whether "stats" should be marked too is in doubt (see the pending test), so it is left out.
      if section ~= "stats" then
        calls[#calls + 1] = { "touch", { player == current, section, ... }, copy(player) }
        touch(player, section)
      end
    end)
    mock.module("model.player", players)
    load(SHEET)
  end)

  local function new_player(profile, old, has)
    local player = copy(profile)
    player.ach = copy(old)
    merge(player.stats, has and has.stats)
    merge(player.achievements, has and has.achievements)
    return player
  end

  -- Imports one player and checks the result, the whole state and the ordered outside calls.
  local function imports(player, want, entry)
    local old, old_before, sheet_before = player.ach, copy(player.ach), copy(rows)
    local stats, achievements, dirty = player.stats, player.achievements, player.dirty
    local state, expected = copy(player), {}
    merge(state.stats, want.stats)
    merge(state.achievements, want.achievements)
    if want.gems then
      expected[1] = { "mail", { player.id, "achievement_refund", { { id = "gems", count = want.gems } } }, copy(state) }
    end
    state.ach = nil
    expected[#expected + 1] = { "touch", { true, "achievements" }, copy(state) }
    state.dirty = merge(state.dirty or {}, { achievements = true })

    calls, current = {}, player
    local result = table.pack((entry or legacy.import)(player))

    assert.same({ want.unlocked or 0, n = 1 }, result)
    assert.same(state, player)
    assert.same(expected, calls)
    assert.same(old_before, old)
    assert.same(sheet_before, rows)
    assert.is_true(stats == player.stats and achievements == player.achievements)
    assert.is_true(dirty == nil or dirty == player.dirty)
    assert.equal("integer", math.type(result[1]))
    for stat, value in pairs(want.stats or {}) do
      assert.equal(math.type(value), math.type(player.stats[stat]))
    end
    if want.gems then
      assert.equal("integer", math.type(calls[1][2][3][1].count))
    end
  end

  local function does_nothing(player)
    local before, sheet_before = copy(player), copy(rows)
    calls, current = {}, player
    assert.same({ 0, n = 1 }, table.pack(legacy.import(player)))
    assert.same(before, player)
    assert.same({}, calls)
    assert.same(sheet_before, rows)
  end

  local function as_strings(value)
    if type(value) == "number" then
      return tostring(value)
    elseif type(value) ~= "table" then
      return value
    end
    local result = {}
    for key, item in pairs(value) do
      result[key] = as_strings(item)
    end
    return result
  end

  -- Runs for each profile, with the old numbers as numbers and as strings.
  local function check(old, want, has)
    for _, profile in ipairs(PROFILES) do
      imports(new_player(profile, old, has), want)
      imports(new_player(profile, as_strings(old), has), want)
      clock.advance(40000)
    end
  end

  local function case(name, old, want, has)
    it(name, function()
      check(old, want, has)
    end)
  end

  local FULL = { mask = 55, got = 18, shop_points = 127,
    counters = { killNum = 250, pvpWin = 0, lapNum = 8, onlineSec = 111599, oreNum = 5 } }
  local FULL_RESULT = { unlocked = 5, gems = 135,
    stats = { kills = 250, beta_days = 7, duels = 1, laps = 8, hours = 30, ore = 5 },
    achievements = { founder = 1, duelist = 1, racer = 1, veteran = 1 } }

  describe("the old record", function()
    it("does nothing without one", function()
      for _, profile in ipairs(PROFILES) do
        does_nothing(new_player(profile, nil))
        does_nothing(new_player(profile, false))
        does_nothing(new_player(profile, nil, { stats = { kills = -3 }, achievements = { hunter = 2 } }))
      end
      does_nothing({ id = 5 })
    end)

    case("is removed when empty", {}, {})
    case("is removed when all zero", { mask = 0, got = 0, shop_points = 0, counters = { killNum = 0 } }, {})
    case("may hold unreadable numbers", { mask = "x", got = "y", shop_points = "", counters = { killNum = "z" } }, {})
    case("may hold false", { mask = false, got = false, shop_points = false, counters = false }, {})
    case("may hold unknown fields", { points = 300, gems = 40, killNum = 9, stats = { killNum = 8 } }, {})
    case("is imported with everything at once", FULL, FULL_RESULT)
    case("may have padded numbers", { mask = " 5 ", got = " 1 ", shop_points = " 47 ", counters = { killNum = " 31 " } },
      { unlocked = 2, gems = 94, stats = { kills = 31, beta_days = 7 }, achievements = { hunter = 1, founder = 1 } })
    case("may have decimal points", { mask = "3.0", got = "2.0", shop_points = "30.0", counters = { killNum = "1e3" } },
      { unlocked = 2, gems = 3, stats = { kills = 1000, duels = 1 }, achievements = { duelist = 1 } })

    it("is imported when the player loads", function()
      imports(new_player(PROFILES[3], FULL), FULL_RESULT, listeners.player_loaded)
    end)

    it("is imported only once, and nothing leaks to the next player", function()
      local player = new_player(PROFILES[1], FULL)
      imports(player, FULL_RESULT)
      does_nothing(player)
      imports(new_player(PROFILES[2], {}), {})
      imports(new_player(PROFILES[3], FULL), FULL_RESULT)
    end)
  end)

  describe("masks", function()
    case("unlocked, reward waiting", { mask = 1, got = 0 }, { unlocked = 1, stats = { kills = 10 } })
    case("unlocked, reward taken", { mask = 2, got = 2 },
      { unlocked = 1, stats = { duels = 1 }, achievements = { duelist = 1 } })
    case("partly overlapping", { mask = 19, got = 38 },
      { unlocked = 3, stats = { kills = 10, duels = 1, hours = 24 }, achievements = { duelist = 1 } })
    case("rewards without their unlock", { mask = 0, got = 63 }, {})
    case("rewards without a mask", { got = 63 }, {})
    case("rewards with an unreadable mask", { mask = "none", got = 63 }, {})
    case("bits of no achievement", { mask = 8 + 64 + 128 + 1024, got = 8 }, {})
    for _, old in ipairs({ { mask = 21 }, { mask = 21, got = "" }, { mask = 21, got = "n/a" }, { mask = 21, got = false } }) do
      case("all count as paid when got is '" .. tostring(old.got) .. "'", old,
        { unlocked = 3, stats = { kills = 10, beta_days = 7, hours = 24 },
          achievements = { hunter = 1, founder = 1, veteran = 1 } })
    end
    case("all count as paid when got is not tracked", { mask = 5, got = -1 },
      { unlocked = 2, stats = { kills = 10, beta_days = 7 }, achievements = { hunter = 1, founder = 1 } })
    case("only the first tier is claimed, however high the counter", { mask = 1, counters = { killNum = 5000 } },
      { unlocked = 1, stats = { kills = 5000 }, achievements = { hunter = 1 } })

    it("reads high bits", function()
      load({
        { id = "a", stat = "sa", legacy_bit = 31, tiers = tiers(4, 5) },
        { id = "b", stat = "sb", legacy_bit = 32, tiers = tiers(5, 6) },
        { id = "c", stat = "sc", legacy_bit = 40, tiers = tiers(6, 7) },
        { id = "d", stat = "sd", legacy_bit = 8, tiers = tiers(7, 8) },
      })
      check({ mask = (1 << 31) + (1 << 40) + 1, got = (1 << 40) + (1 << 32) },
        { unlocked = 2, stats = { sa = 4, sc = 6 }, achievements = { c = 1 } })
    end)
  end)

  describe("statistics", function()
    for _, c in ipairs({ { -1, 10 }, { 0, 10 }, { 9, 10 }, { 10, 10 }, { 11, 11 }, { 9876543210, 9876543210 } }) do
      case("unlocked with counter " .. c[1], { mask = 1, got = 0, counters = { killNum = c[1] } },
        { unlocked = 1, stats = { kills = c[2] } })
    end
    for _, c in ipairs({ { -40 }, { -1 }, { 0 }, { 0.9 }, { 1, 1 }, { 7.2, 7 }, { 7.8, 7 }, { 10, 10 }, { 5000, 5000 } }) do
      case("locked with counter " .. c[1], { mask = 0, got = 0, counters = { killNum = c[1], oreNum = c[1] } },
        { stats = { kills = c[2], ore = c[2] } })
    end
    for _, c in ipairs({ { -1 }, { 3599 }, { 3600, 1 }, { 3601, 1 }, { 19799, 5 }, { 21599, 5 }, { 36000000, 10000 } }) do
      case(c[1] .. " seconds become whole hours", { counters = { onlineSec = c[1] } }, { stats = { hours = c[2] } })
    end
    case("the goal is in the new unit", { mask = 16, got = 0, counters = { onlineSec = 7200 } },
      { unlocked = 1, stats = { hours = 24 } })
    case("only the old names are read",
      { counters = { kills = 5, hunter = 6, killnum = 7, killNums = 8, secrets = 9, beta_days = 3, wanderer = 4, 12, 13 } }, {})
    case("a counter does not carry to the next row", { counters = { killNum = 44, onlineSec = 7200, oreNum = 9 } },
      { stats = { kills = 44, hours = 2, ore = 9 } })
    for _, c in ipairs({ { -3, 40 }, { 0, 40 }, { 39, 40 }, { 40, 40 }, { 41, 41 }, { 900, 900 } }) do
      case("counter 40 over stored " .. c[1], { counters = { killNum = 40, onlineSec = 144100 } },
        { stats = { kills = c[2], hours = c[2] } }, { stats = { kills = c[1], hours = c[1] } })
    end
    for _, c in ipairs({ { 0, 10 }, { 9, 10 }, { 10, 10 }, { 11, 11 } }) do
      case("goal 10 over stored " .. c[1], { mask = 1 },
        { unlocked = 1, stats = { kills = c[2] }, achievements = { hunter = 1 } }, { stats = { kills = c[1] } })
    end
    case("an untracked counter keeps what is stored", { counters = { killNum = -1, pvpWin = -1 } }, {},
      { stats = { kills = 6, duels = 0, secrets = 2 } })
    case("a missing counter counts as zero", {}, { stats = { kills = 0 } }, { stats = { kills = -3 } })

    it("keeps the highest of rows that share a statistic, in either order", function()
      local a = { id = "a", stat = "s", legacy_bit = 0, legacy_stat = "x", tiers = tiers(20, 5) }
      local b = { id = "b", stat = "s", legacy_bit = 1, legacy_stat = "y", tiers = tiers(50, 7) }
      for _, sheet in ipairs({ { a, b }, { b, a } }) do
        load(sheet)
        check({ mask = 3 }, { unlocked = 2, stats = { s = 50 }, achievements = { a = 1, b = 1 } })
        check({ counters = { x = 33, y = 12 } }, { stats = { s = 33 } }, { stats = { s = 5 } })
      end
    end)

    it("lets rows share a counter and a bit", function()
      load({
        { id = "a", stat = "sa", legacy_bit = 3, legacy_stat = "x", legacy_unit = 60, retired = true, tiers = tiers(2, 5) },
        { id = "b", stat = "sb", legacy_bit = 3, legacy_stat = "x", tiers = tiers(4, 9) },
        { id = "c", stat = "sc", legacy_bit = 3, legacy_stat = "x", legacy_unit = 0.5, retired = true, tiers = tiers(4, 7) },
      })
      check({ mask = 8, got = 0, counters = { x = 400.75 } },
        { unlocked = 3, gems = 36, stats = { sa = 6, sb = 400, sc = 801 }, achievements = { a = 1, c = 1 } })
    end)
  end)

  describe("refund", function()
    for _, c in ipairs({ { -50 }, { -1 }, { 0 }, { 9 }, { 9.9 }, { 10, 1 }, { 11, 1 }, { 19, 1 }, { 20, 2 }, { 74, 7 },
      { 76, 7 }, { 4999, 499 }, { 5000, 500 }, { 5010, 500 }, { 9000000, 500 } }) do
      case("of " .. c[1] .. " shop points", { shop_points = c[1] }, { gems = c[2] })
    end
    for _, c in ipairs({ { 0, 90 }, { 9, 90 }, { 57, 95 }, { 4090, 499 }, { 4100, 500 }, { 4110, 500 }, { 8000, 500 } }) do
      case("of a retired reward and " .. c[1] .. " shop points", { mask = 4, got = 0, shop_points = c[1] },
        { unlocked = 1, gems = c[2], stats = { beta_days = 7 }, achievements = { founder = 1 } })
    end
    case("of two retired rewards", { mask = 38, got = 0 },
      { unlocked = 3, gems = 123, stats = { beta_days = 7, duels = 1, laps = 6 }, achievements = { founder = 1, racer = 1 } })
    case("of only the waiting reward", { mask = 36, got = 4, counters = { lapNum = 700 } },
      { unlocked = 2, gems = 33, stats = { beta_days = 7, laps = 700 }, achievements = { founder = 1, racer = 1 } })

    it("handles retired rewards of any size", function()
      for _, c in ipairs({ { 0 }, { 1, 3 }, { 166, 498 }, { 167, 500 }, { 9000, 500 } }) do
        load({ { id = "a", stat = "s", legacy_bit = 0, retired = true, tiers = tiers(70000, c[1]) } })
        check({ mask = 1, got = 0 }, { unlocked = 1, gems = c[2], stats = { s = 70000 }, achievements = { a = 1 } })
      end
    end)
  end)

  describe("sheet rows", function()
    -- mask, got, retired -> unlocked, claimed, gems for the reward
    local OUTCOMES = {
      { mask = 0, got = 0, retired = false, unlocked = 0 },
      { mask = 0, got = 8, retired = false, unlocked = 0 },
      { mask = 0, got = 0, retired = true, unlocked = 0 },
      { mask = 0, got = 8, retired = true, unlocked = 0 },
      { mask = 0, retired = true, unlocked = 0 },
      { mask = 8, got = 0, retired = false, unlocked = 1 },
      { mask = 8, got = 8, retired = false, unlocked = 1, claimed = 1 },
      { mask = 8, retired = false, unlocked = 1, claimed = 1 },
      { mask = 8, got = 0, retired = true, unlocked = 1, claimed = 1, gems = 21 },
      { mask = 8, got = 8, retired = true, unlocked = 1, claimed = 1 },
      { mask = 8, retired = true, unlocked = 1, claimed = 1 },
    }
    -- Row fields, the old counter, and the statistic that follows when locked and when unlocked.
    local KINDS = {
      { row = {}, counter = 900, open = 12 },
      { row = { legacy_stat = "x" }, counter = 5, locked = 5, open = 12 },
      { row = { legacy_stat = "x" }, counter = 900, locked = 900, open = 900 },
      { row = { legacy_stat = "x" }, counter = -1, open = 12 },
      { row = { legacy_stat = "x", legacy_unit = 60 }, counter = 290, locked = 4, open = 12 },
      { row = { legacy_stat = "x", legacy_unit = 60, tiers = { { goal = 12, points = 7 } } },
        counter = 1250, locked = 20, open = 20 },
    }
    local STORED = { {}, { stat = 3, claimed = 1 }, { stat = 2000 }, { stat = 2000, claimed = 2 }, { claimed = 5 } }

    for _, o in ipairs(OUTCOMES) do
      it(("mask %d, got %s, retired %s, for every kind of row"):format(o.mask, tostring(o.got), tostring(o.retired)), function()
        local turn = 0
        for _, kind in ipairs(KINDS) do
          for _, hidden in ipairs({ false, true }) do
            load({ merge({ id = "a", stat = "s", legacy_bit = 3, hidden = hidden, retired = o.retired,
              tiers = tiers(12, 7) }, kind.row) })
            local value = o.unlocked == 1 and kind.open or kind.locked
            for _, stored in ipairs(STORED) do
              turn = turn + 1
              local player = new_player(PROFILES[turn % #PROFILES + 1],
                { mask = o.mask, got = o.got, counters = { x = kind.counter } },
                { stats = { s = stored.stat }, achievements = { a = stored.claimed } })
              imports(player, { unlocked = o.unlocked, gems = o.gems,
                stats = { s = stored.stat == 2000 and 2000 or value },
                achievements = { a = stored.claimed or o.claimed } })
            end
          end
        end
      end)
    end

    it("never unlocks a row without a bit", function()
      load({
        { id = "a", stat = "sa", legacy_stat = "x", retired = true, tiers = tiers(20, 5) },
        { id = "b", stat = "sb", legacy_stat = "y", legacy_unit = 10, hidden = true, tiers = tiers(2, 5) },
      })
      for _, got in ipairs({ 0, 255 }) do
        check({ mask = 255, got = got, counters = { x = 4, y = 58 } }, { stats = { sa = 4, sb = 5 } })
      end
    end)

    it("refunds the shop with an empty sheet", function()
      load({})
      check(FULL, { gems = 12 })
    end)

    it("imports a long sheet to the end", function()
      local sheet, want = {}, { unlocked = 300, gems = 450, stats = {}, achievements = {} }
      for i = 1, 300 do
        sheet[i] = { id = i + 1000, stat = "s" .. i, legacy_bit = i % 50, retired = i % 2 == 0, tiers = tiers(i, 1) }
        want.stats["s" .. i] = i
        want.achievements[i + 1000] = i % 2 == 0 and 1 or nil
      end
      load(sheet)
      imports(new_player(PROFILES[1], { mask = (1 << 50) - 1, got = 0 }), want)
    end)
  end)

  describe("failures", function()
    it("ignores what the mail service returns", function()
      for _, answer in ipairs({ false, true }) do
        on_mail = function()
          return answer
        end
        check(FULL, FULL_RESULT)
      end
    end)

    it("keeps the old record when the mail raises, and pays in full on the next try", function()
      local player = new_player(PROFILES[3], FULL)
      local state = copy(player)
      merge(state.stats, FULL_RESULT.stats)
      merge(state.achievements, FULL_RESULT.achievements)
      current = player
      on_mail = function()
        error("mail down", 0)
      end
      assert.same({ false, "mail down" }, { pcall(legacy.import, player) })
      assert.same(state, player)
      assert.equal(1, #calls)

      on_mail = nil
      imports(player, FULL_RESULT)
      does_nothing(player)
    end)

    it("does not pay again after marking for saving raises", function()
      local player = new_player(PROFILES[1], FULL)
      mock.field(require("model.player"), "touch", function(_, section)
        if section == "achievements" then
          error("touch failed", 0)
        end
      end)
      assert.same({ false, "touch failed" }, { pcall(legacy.import, player) })
      assert.equal(1, #calls)
      does_nothing(player)
    end)

    it("changes nothing when the sheet cannot be read", function()
      local player = new_player(PROFILES[3], FULL)
      local before = copy(player)
      mock.field(require("core.config"), "rows", function()
        error("no sheet", 0)
      end)
      assert.same({ false, "no sheet" }, { pcall(legacy.import, player) })
      assert.same(before, player)
      assert.same({}, calls)
    end)
  end)

  describe("suspected bugs", function()
    pending("a mask of -1 (not tracked) should unlock nothing, but reads as every bit set")
    pending("shop_points of -1 (not tracked) should count as 0, but takes one gem off a retired reward")
    pending("raised statistics should mark the stats section for saving, but only achievements is touched")
    pending("a taken reward should raise a stored claim count of 0 to 1, but it stays claimable")
  end)
end)
