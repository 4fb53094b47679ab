local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

local function merge(target, fields)
  for k, v in pairs(fields or {}) do target[k] = copy(v) end
  return target
end

local function tiers(goal, points)
  return { { goal = goal, points = points }, { goal = goal * 10, points = points + 11 } }
end

local function row(id, stat, bit, goal, points, extra)
  return merge({ id = id, group = "combat", stat = stat, legacy_bit = bit, tiers = tiers(goal, points) }, extra)
end

local function sheet()
  return {
    row("hunter", "kills", 0, 10, 5, { legacy_stat = "killNum" }),
    row("wanderer", "secrets", nil, 3, 15, { hidden = true, group = "world" }),
    row("founder", "beta_days", 2, 7, 30, { retired = true, group = "account", tiers = { { goal = 7, points = 30 } } }),
    row("duelist", "duels", 1, 1, 6, { legacy_stat = "pvpWin" }),
    row("veteran", "hours", 4, 24, 10, { legacy_stat = "onlineSec", legacy_unit = 3600, group = "account" }),
    row("racer", "laps", 5, 4, 7, { legacy_stat = "lapNum", retired = true }),
  }
end

describe("achievement.legacy.import", function()
  local legacy, rows, calls, current, on_mail, on_touch, listeners, clock, serial

  local function record(name, ...)
    calls[#calls + 1] = { name = name, args = copy({ ... }), state = copy(current) }
  end

  before_each(function()
    rows, calls, listeners, serial = sheet(), {}, {}, 0
    current, on_mail, on_touch = nil, nil, nil
    clock = mock.clock(1700000000)
    local function quiet() end
    mock.module("log", { debug = quiet, info = quiet, warn = quiet, error = quiet })
    mock.module("core.config", {
      rows = function(name)
        assert.equal("achievement", name)
        return rows
      end,
      get = function(name, id)
        assert.equal("achievement", name)
        for _, r in ipairs(rows) do
          if r.id == id then return r end
        end
      end,
    })
    mock.module("core.event", {
      on = function(name, listener) listeners[name] = listener end,
      emit = function(...) record("emit", ...) end,
    })
    mock.module("model.player", {
      touch = function(player, section, ...)
        assert.equal(current, player)
        -- Whether "stats" is marked is left to the pending test below.
        if section == "stats" then return end
        record("touch", section, ...)
        if on_touch then on_touch() end
        player.dirty = player.dirty or {}
        player.dirty[section] = true
      end,
    })
    mock.module("service.mail", {
      send = function(...)
        record("mail", ...)
        if on_mail then return on_mail() end
      end,
    })
    legacy = mock.fresh("achievement.legacy")
  end)

  local function used_player(old, stats, claimed)
    serial = serial + 1
    return {
      id = 7000 + serial, level = 23, exp = 140, gold = 910, gems = 37, stamina = 44,
      vip = 3, utc_offset = -18000, chapter = 4, pass_until = 1900000000,
      bag = { potion = 2 }, heroes = { { id = "knight" } }, sign_in = { days = 3 }, codes = { WELCOME = true },
      stages = { 3, 2 }, chat = { muted_until = 5 }, dirty = { bag = true },
      stats = merge({ other_stat = 13 }, stats), achievements = merge({ other = 2 }, claimed), ach = copy(old),
    }
  end

  local function new_player(old, stats, claimed)
    serial = serial + 1
    return {
      id = "p" .. serial, level = 1, exp = 0, gold = 0, gems = 0, stamina = 60,
      stats = merge({}, stats), achievements = merge({}, claimed), ach = copy(old),
    }
  end

  local function top_player(old, stats, claimed)
    return merge(used_player(old, stats, claimed), {
      level = 60, vip = 0, gems = 999999, gold = 2000000, pass_until = 5, dirty = { achievements = true },
    })
  end

  local function refund(player, count)
    return { name = "mail", state = copy(player),
      args = { player.id, "achievement_refund", { { id = "gems", count = count } } } }
  end

  -- Checks the result, the whole player, the read-only inputs, and each call with the state that it saw.
  local function imports(player, want)
    current, calls = player, {}
    local old, old_before, rows_before = player.ach, copy(player.ach), copy(rows)
    local stats, achievements = player.stats, player.achievements
    local state, expected = copy(player), {}
    merge(state.stats, want.stats)
    merge(state.achievements, want.claimed)
    if want.gems then expected[1] = refund(state, want.gems) end
    state.ach = nil
    expected[#expected + 1] = { name = "touch", args = { "achievements" }, state = copy(state) }
    state.dirty = merge(state.dirty or {}, { achievements = true })

    local result = table.pack(legacy.import(player))
    assert.same({ want.unlocked or 0, n = 1 }, result)
    assert.equal("integer", math.type(result[1]))
    assert.same(state, player)
    assert.same(expected, calls)
    assert.same(old_before, old)
    assert.same(rows_before, rows)
    assert.equal(stats, player.stats)
    assert.equal(achievements, player.achievements)
    for stat in pairs(want.stats or {}) do assert.equal("integer", math.type(player.stats[stat])) end
    if want.gems then assert.equal("integer", math.type(calls[1].args[3][1].count)) end
  end

  local function skips(player)
    current, calls = player, {}
    local before, rows_before = copy(player), copy(rows)
    assert.same({ 0, n = 1 }, table.pack(legacy.import(player)))
    assert.same(before, player)
    assert.same({}, calls)
    assert.same(rows_before, rows)
  end

  local function as_strings(value)
    if type(value) ~= "table" then return type(value) == "number" and tostring(value) or value end
    local result = {}
    for k, v in pairs(value) do result[k] = as_strings(v) end
    return result
  end

  -- Runs a case for every kind of player, with numbers and with the exporter's strings.
  local function check(old, want, stats, claimed)
    for _, make in ipairs({ used_player, new_player, top_player }) do
      for _, saved in ipairs({ old, as_strings(old) }) do
        local player = make(saved, stats, claimed)
        imports(player, want)
        skips(player)
        clock.advance(100000)
      end
    end
  end

  it("does nothing without an old record", function()
    skips(used_player(nil, { kills = 50 }, { hunter = 1 }))
    skips(new_player())
    skips(top_player())
    skips(used_player(false))
    skips({ id = 3 })
  end)

  it("listens to player_loaded", function()
    assert.equal(legacy.import, listeners.player_loaded)
  end)

  it("clears an empty or unreadable record", function()
    check({}, {})
    check({ mask = 0, got = 0, counters = {}, shop_points = 0 }, {})
    check({ mask = "", got = "x", counters = { killNum = "12x", pvpWin = false }, shop_points = "n/a" }, {})
    check({ mask = false, got = false, counters = false, shop_points = false }, {})
  end)

  it("imports a full record", function()
    check({ mask = 55, got = 17, shop_points = 129,
      counters = { killNum = 345, pvpWin = 0, onlineSec = 110000, lapNum = 9 } },
      { unlocked = 5, gems = 123, stats = { kills = 345, beta_days = 7, duels = 1, hours = 30, laps = 9 },
        claimed = { hunter = 1, founder = 1, veteran = 1, racer = 1 } })
  end)

  it("imports against the shipped sheet", function()
    rows = copy(require("config.achievement"))
    check({ mask = 23, got = 2, shop_points = 40, counters = { killNum = 150, pvpWin = 60 } },
      { unlocked = 4, gems = 94, stats = { kills = 150, duels_won = 60, beta_days = 7, hours_played = 24 },
        claimed = { duelist = 1, founder = 1 } })
  end)

  it("refunds the shop with an empty sheet", function()
    rows = {}
    check({ mask = 7, got = 1, shop_points = 70, counters = { killNum = 9 } }, { gems = 7 })
  end)

  describe("masks", function()
    it("reads each row's own bit", function()
      check({ mask = 1, got = 0 }, { unlocked = 1, stats = { kills = 10 } })
      check({ mask = 2, got = 1 }, { unlocked = 1, stats = { duels = 1 } })
      check({ mask = 16, got = 47 }, { unlocked = 1, stats = { hours = 24 } })
      check({ mask = 3, got = 18 }, { unlocked = 2, stats = { kills = 10, duels = 1 }, claimed = { duelist = 1 } })
    end)

    it("ignores bits without a row, and rewards without an unlock", function()
      check({ mask = 200 }, {})
      check({ mask = 0, got = 55 }, {})
      check({ got = 55 }, {})
      check({ mask = "bad", got = 55 }, {})
    end)

    it("takes every reward as paid without a readable got", function()
      local want = { unlocked = 3, stats = { kills = 10, beta_days = 7, hours = 24 },
        claimed = { hunter = 1, founder = 1, veteran = 1 } }
      check({ mask = 21 }, want)
      check({ mask = 21, got = "" }, want)
      check({ mask = 21, got = false }, want)
      check({ mask = 21, got = "none", counters = {}, shop_points = 3 }, want)
    end)

    it("reads padded and decimal strings", function()
      check({ mask = " 17 ", got = "16.0", shop_points = " 45.5 ", counters = { killNum = " 012 " } },
        { unlocked = 2, gems = 4, stats = { kills = 12, hours = 24 }, claimed = { veteran = 1 } })
      check({ mask = "17.0", got = " 1 " },
        { unlocked = 2, stats = { kills = 10, hours = 24 }, claimed = { hunter = 1 } })
    end)

    it("handles a long sheet and high bits", function()
      rows = {}
      local want = { unlocked = 50, stats = {}, claimed = {} }
      for i = 1, 120 do
        rows[i] = row("a" .. i, "s" .. i, i > 70 and i - 71 or nil, i + 2, 4)
        if i > 70 then want.stats["s" .. i] = i + 2 end
      end
      want.claimed = { a71 = 1, a111 = 1 }
      check({ mask = (1 << 50) - 1, got = (1 << 40) + 1 }, want)
    end)
  end)

  describe("one row, in every combination", function()
    -- The row has bit 3, a first goal of 8, and 13 points.
    local outcomes = {
      { name = "locked", mask = 0, got = 0 },
      { name = "locked, first release", mask = 23 },
      { name = "locked but rewarded", mask = 23, got = 8 },
      { name = "waiting", mask = 8, got = 0, unlocked = 1 },
      { name = "waiting among others", mask = 31, got = 23, unlocked = 1 },
      { name = "taken", mask = 8, got = 8, unlocked = 1, claim = true },
      { name = "taken, first release", mask = 8, unlocked = 1, claim = true },
      { name = "retired, locked", retired = true, mask = 23, got = 0 },
      { name = "retired, locked but rewarded", retired = true, mask = 0, got = 8 },
      { name = "retired, waiting", retired = true, mask = 8, got = 0, unlocked = 1, claim = true, gems = 39 },
      { name = "retired, waiting among others", retired = true, mask = 31, got = 23, unlocked = 1, claim = true,
        gems = 39 },
      { name = "retired, taken", retired = true, mask = 8, got = 12, unlocked = 1, claim = true },
      { name = "retired, first release", retired = true, mask = 8, unlocked = 1, claim = true },
      { name = "without a bit", no_bit = true, mask = 255, got = 255 },
      { name = "retired, without a bit", no_bit = true, retired = true, mask = 255, got = 0 },
    }
    local values = {
      { open = 8 },
      { counter = 5, locked = 5, open = 8 },
      { counter = 8, locked = 8, open = 8 },
      { counter = 9, locked = 9, open = 9 },
      { counter = 900, locked = 900, open = 900 },
      { counter = -1, stored = 0, locked = 0, open = 8 },
      { counter = 5, stored = 4, locked = 5, open = 8 },
      { counter = 5, stored = 7, locked = 7, open = 8 },
      { counter = 20, stored = 19, locked = 20, open = 20 },
      { counter = 20, stored = 20, locked = 20, open = 20 },
      { counter = 20, stored = 21, locked = 21, open = 21 },
      { stored = 500, locked = 500, open = 500 },
    }
    local features = { {}, { hidden = true }, { legacy_unit = 60 }, { hidden = true, legacy_unit = 7 } }

    for _, case in ipairs(outcomes) do
      it(case.name, function()
        for _, feature in ipairs(features) do
          rows = { row("it", "stat", not case.no_bit and 3 or nil, 8, 13, feature) }
          merge(rows[1], { legacy_stat = "old", retired = case.retired or false })
          for _, v in ipairs(values) do
            for _, prior in ipairs({ {}, { it = 1 }, { it = 2 } }) do
              local old = { mask = case.mask, got = case.got,
                counters = v.counter and { old = v.counter * (feature.legacy_unit or 1) } }
              imports(used_player(old, { stat = v.stored }, prior), {
                unlocked = case.unlocked, gems = case.gems,
                stats = { stat = case.unlocked and v.open or v.locked },
                claimed = { it = prior.it or (case.claim and 1 or nil) },
              })
            end
          end
        end
      end)
    end

    it("keeps a stored claim count", function()
      for _, count in ipairs({ 0, 9 }) do
        check({ mask = 1, got = 1 }, { unlocked = 1, stats = { kills = 10 } }, nil, { hunter = count })
      end
    end)
  end)

  describe("counters", function()
    it("rounds down after converting the unit", function()
      check({ counters = { onlineSec = 3599, killNum = 0.9 } }, {})
      check({ counters = { onlineSec = 3600, killNum = 1 } }, { stats = { hours = 1, kills = 1 } })
      check({ counters = { onlineSec = 3601, killNum = 4.3 } }, { stats = { hours = 1, kills = 4 } })
      check({ counters = { onlineSec = 14399, killNum = 4.7 } }, { stats = { hours = 3, kills = 4 } })
      check({ counters = { onlineSec = 14399 } }, {}, { hours = 3 })
      rows[5].legacy_unit = 0.5
      check({ counters = { onlineSec = 3.75 } }, { stats = { hours = 7 } })
    end)

    it("has no upper limit", function()
      check({ counters = { killNum = 5000000000000 } }, { stats = { kills = 5000000000000 } })
    end)

    it("ignores counters that were not tracked", function()
      check({ counters = { killNum = -1, onlineSec = -1, pvpWin = -40, lapNum = 2 } }, { stats = { laps = 2 } })
      check({ counters = { killNum = -1 } }, {}, { kills = 6 })
      check({ mask = 1, got = 0, counters = { killNum = -1 } }, { unlocked = 1, stats = { kills = 10 } })
    end)

    it("lifts a negative stat to the imported value", function()
      check({ counters = { killNum = 0 } }, { stats = { kills = 0 } }, { kills = -3 })
    end)

    it("does not read lookalike keys", function()
      check({ killNum = 60, counters = { kills = 50, hunter = 51, killnum = 52, secrets = 4, wanderer = 5 } }, {})
      check({ killNum = 60, gems = 80, points = 90 }, {}, { killNum = 70, pvpWin = 3 })
      check({ mask = 1, counters = { killNum = 12, kills = 99 } },
        { unlocked = 1, stats = { kills = 12 }, claimed = { hunter = 1 } }, { hunter = 80, killNum = 90 }, { kills = 3 })
    end)

    it("keeps the best of two rows with one stat, in either order", function()
      local a = row("a", "shared", 0, 40, 5, { legacy_stat = "x" })
      local b = row("b", "shared", 1, 6, 5, { legacy_stat = "y" })
      for _, order in ipairs({ { a, b }, { b, a } }) do
        rows = order
        check({ counters = { x = 9, y = 15 } }, { stats = { shared = 15 } })
        check({ mask = 3, got = 2, counters = { y = 15 } }, { unlocked = 2, stats = { shared = 40 }, claimed = { b = 1 } })
      end
    end)

    it("lets rows share a bit, a counter or an id", function()
      rows = {
        row("a", "first", 1, 3, 5, { legacy_stat = "x", legacy_unit = 10, retired = true }),
        row("b", "second", 1, 4, 7, { legacy_stat = "x" }),
        row("a", "third", 1, 6, 9, { retired = true }),
      }
      check({ mask = 2, got = 0, counters = { x = 55 } },
        { unlocked = 3, gems = 42, stats = { first = 5, second = 55, third = 6 }, claimed = { a = 1 } })
    end)
  end)

  describe("refund", function()
    for _, case in ipairs({ { -50 }, { -1 }, { 0 }, { 9 }, { 9.9 }, { 10, 1 }, { 11, 1 }, { 19, 1 }, { 20, 2 },
      { 1234, 123 }, { 4999, 499 }, { 5000, 500 }, { 5010, 500 }, { 9000000, 500 } }) do
      it("for " .. case[1] .. " shop points is " .. (case[2] or "nothing"), function()
        check({ shop_points = case[1] }, { gems = case[2] })
        check({ shop_points = case[1], mask = 1, got = 1 },
          { gems = case[2], unlocked = 1, stats = { kills = 10 }, claimed = { hunter = 1 } })
      end)
    end

    it("caps the sum of shop and retired rewards", function()
      for _, case in ipairs({ { 0, 111 }, { 9, 111 }, { 3880, 499 }, { 3890, 500 }, { 3900, 500 }, { 8000, 500 } }) do
        check({ mask = 36, got = 0, shop_points = case[1] },
          { unlocked = 2, gems = case[2], stats = { beta_days = 7, laps = 4 }, claimed = { founder = 1, racer = 1 } })
      end
    end)

    it("pays three gems a point for a retired reward alone, up to the cap", function()
      for _, case in ipairs({ { 0 }, { 1, 3 }, { 166, 498 }, { 167, 500 } }) do
        rows = { row("r", "s", 0, 5, case[1], { retired = true }) }
        check({ mask = 1, got = 0 }, { unlocked = 1, gems = case[2], stats = { s = 5 }, claimed = { r = 1 } })
      end
    end)

    it("pays only the retired rewards still waiting", function()
      local stats, claimed = { beta_days = 7, laps = 4 }, { founder = 1, racer = 1 }
      check({ mask = 36, got = 4 }, { unlocked = 2, gems = 21, stats = stats, claimed = claimed })
      check({ mask = 36, got = 32 }, { unlocked = 2, gems = 90, stats = stats, claimed = claimed })
    end)
  end)

  describe("failing dependencies", function()
    local old = { mask = 5, got = 1, shop_points = 50 }
    local want = { unlocked = 2, gems = 95, stats = { kills = 10, beta_days = 7 }, claimed = { hunter = 1, founder = 1 } }

    it("does not depend on what mail.send returns", function()
      for _, reply in ipairs({ false, true }) do
        on_mail = function() return reply end
        check(old, want)
      end
    end)

    it("keeps the old record when mail raises, and pays on the next try", function()
      current = used_player(old)
      local state = copy(current)
      merge(state.stats, want.stats)
      merge(state.achievements, want.claimed)
      on_mail = function() error("mail down", 0) end
      assert.has_error(function() legacy.import(current) end, "mail down")
      assert.same(state, current)
      assert.same({ refund(state, 95) }, calls)
      on_mail = nil
      imports(current, want)
      skips(current)
    end)

    it("does not pay twice when marking for saving raises", function()
      current = used_player(old)
      on_touch = function() error("touch failed", 0) end
      assert.has_error(function() legacy.import(current) end, "touch failed")
      assert.equal(2, #calls)
      on_touch = nil
      skips(current)
    end)

    it("changes nothing when the sheet cannot be read", function()
      current = used_player(old)
      local before = copy(current)
      mock.field(require("core.config"), "rows", function() error("no sheet", 0) end)
      assert.has_error(function() legacy.import(current) end, "no sheet")
      assert.same(before, current)
      assert.same({}, calls)
      skips(used_player())
    end)

    it("imports another save of the same player", function()
      for _ = 1, 2 do imports(merge(used_player(old), { id = 42 }), want) end
    end)
  end)

  pending("mask = -1 means 'not tracked', but reads as all bits set and unlocks everything")
  pending("got = -1 means 'not tracked', but reads as all bits set instead of falling back to the mask")
  pending("shop_points = -1 means 'not tracked', but takes one gem off the refund for retired rewards")
  pending("player.stats is changed, but the 'stats' section is never marked for saving")
end)
