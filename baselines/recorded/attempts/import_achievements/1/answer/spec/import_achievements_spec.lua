describe("achievement.legacy import", function()
  local legacy, rows, sent

  local function tiers(goal, points)
    return { { goal = goal, points = points }, { goal = goal * 10, points = points + 100 } }
  end

  local function sheet()
    return {
      { id = "hunter", stat = "kills", legacy_bit = 0, legacy_stat = "killNum", tiers = tiers(10, 5) },
      { id = "duelist", stat = "duels", legacy_bit = 1, legacy_stat = "pvpWin", tiers = tiers(1, 6) },
      { id = "founder", stat = "beta_days", legacy_bit = 2, retired = true, tiers = tiers(7, 30) },
      { id = "wanderer", stat = "secrets", tiers = tiers(3, 15) },
      { id = "veteran", stat = "hours", legacy_bit = 4, legacy_stat = "onlineSec", legacy_unit = 3600,
        tiers = tiers(24, 10) },
      { id = "walker", stat = "steps", legacy_stat = "stepNum", tiers = tiers(50, 8) },
      { id = "racer", stat = "races", legacy_bit = 5, legacy_stat = "raceNum", retired = true,
        tiers = tiers(4, 7) },
    }
  end

  local function import(old, stats, achievements)
    local player = { id = 42, gems = 3, ach = old, stats = stats or {}, achievements = achievements or {} }
    return player, legacy.import(player)
  end

  local function assert_refund(count)
    assert.same({ { 42, "achievement_refund", { { id = "gems", count = count } } } }, sent)
  end

  before_each(function()
    rows, sent = sheet(), {}
    mock.module("config.achievement", rows)
    mock.module("service.mail", {
      send = function(...)
        sent[#sent + 1] = { ... }
      end,
    })
    mock.module("core.event", { on = function() end, emit = function() end })
    legacy = mock.fresh("achievement.legacy")
  end)

  describe("the old record", function()
    it("leaves a player without one alone", function()
      local player, count = import(nil, { kills = 4 }, { hunter = 2 })
      assert.equal(0, count)
      assert.same({ id = 42, gems = 3, stats = { kills = 4 }, achievements = { hunter = 2 } }, player)
      assert.same({}, sent)
    end)

    it("grants nothing when empty, but is removed and saved", function()
      local player, count = import({})
      assert.equal(0, count)
      assert.same({}, player.stats)
      assert.same({}, player.achievements)
      assert.same({}, sent)
      assert.is_nil(player.ach)
      assert.is_true(player.dirty.achievements)
    end)

    it("is imported only once", function()
      local player, count = import({ mask = 5, got = 1, shop_points = 20 })
      assert.equal(2, count)
      assert.is_nil(player.ach)
      assert.is_true(player.dirty.achievements)
      assert.equal(0, legacy.import(player))
      assert_refund(92)
    end)

    it("may hold its numbers as strings", function()
      local player, count = import({
        mask = "23", got = "17", shop_points = "125", counters = { killNum = "150", onlineSec = "108000" },
      })
      assert.equal(4, count)
      assert.same({ kills = 150, duels = 1, beta_days = 7, hours = 30 }, player.stats)
      assert.same({ hunter = 1, founder = 1, veteran = 1 }, player.achievements)
      assert_refund(102)
    end)

    it("has unreadable numbers treated as missing", function()
      local player, count = import({ mask = "", got = "x", shop_points = "n/a", counters = { killNum = "?" } })
      assert.equal(0, count)
      assert.same({}, player.stats)
      assert.same({}, player.achievements)
      assert.same({}, sent)
    end)

    it("does not change the shared sheet", function()
      import({ mask = 55, got = 1, counters = { killNum = 20 } })
      assert.same(sheet(), rows)
    end)
  end)

  describe("unlocks", function()
    for _, case in ipairs({
      { 1, "hunter", "kills", 10 },
      { 2, "duelist", "duels", 1 },
      { 4, "founder", "beta_days", 7 },
      { 16, "veteran", "hours", 24 },
      { 32, "racer", "races", 4 },
    }) do
      local bit, id, stat, goal = table.unpack(case)
      it("imports a claimed " .. id .. " at its first tier", function()
        local player, count = import({ mask = bit, got = bit })
        assert.equal(1, count)
        assert.same({ [stat] = goal }, player.stats)
        assert.same({ [id] = 1 }, player.achievements)
        assert.same({}, sent)
      end)
    end

    it("ignores bits that belong to no achievement", function()
      local player, count = import({ mask = 8 + 64, got = 8 + 64 })
      assert.equal(0, count)
      assert.same({}, player.stats)
      assert.same({}, player.achievements)
    end)

    it("leaves a waiting reward claimable", function()
      local player, count = import({ mask = 3, got = 2 })
      assert.equal(2, count)
      assert.same({ kills = 10, duels = 1 }, player.stats)
      assert.same({ duelist = 1 }, player.achievements)
      assert.same({}, sent)
    end)

    it("ignores taken bits of locked achievements", function()
      local player, count = import({ mask = 0, got = 55 })
      assert.equal(0, count)
      assert.same({}, player.stats)
      assert.same({}, player.achievements)
      assert.same({}, sent)
    end)

    it("counts every reward as taken when there is no got", function()
      local player, count = import({ mask = 55 })
      assert.equal(5, count)
      assert.same({ hunter = 1, duelist = 1, founder = 1, veteran = 1, racer = 1 }, player.achievements)
      assert.same({}, sent)
    end)

    it("counts every reward as taken when got is unreadable", function()
      local player = import({ mask = 5, got = "" })
      assert.same({ hunter = 1, founder = 1 }, player.achievements)
      assert.same({}, sent)
    end)

    it("never lowers claimed tiers", function()
      local player, count = import({ mask = 3, got = 1 }, {}, { hunter = 2, duelist = 2, wanderer = 1 })
      assert.equal(2, count)
      assert.same({ hunter = 2, duelist = 2, wanderer = 1 }, player.achievements)
    end)
  end)

  describe("statistics", function()
    it("copies counters without unlocking anything", function()
      local player, count = import({ counters = { killNum = 250, pvpWin = 1, stepNum = 9, other = 5 } })
      assert.equal(0, count)
      assert.same({ kills = 250, duels = 1, steps = 9 }, player.stats)
      assert.same({}, player.achievements)
    end)

    it("converts units, rounding down", function()
      assert.same({}, import({ counters = { onlineSec = 3599 } }).stats)
      assert.same({ hours = 1 }, import({ counters = { onlineSec = 7199 } }).stats)
      assert.same({ hours = 2 }, import({ counters = { onlineSec = 7200 } }).stats)
    end)

    it("gives an unlocked achievement the greater of counter and first goal", function()
      assert.same({ kills = 10 }, import({ mask = 1, counters = { killNum = 9 } }).stats)
      assert.same({ kills = 11 }, import({ mask = 1, counters = { killNum = 11 } }).stats)
    end)

    it("raises lower statistics and keeps higher ones", function()
      local player = import(
        { mask = 16, counters = { killNum = 21, pvpWin = 5, stepNum = 8 } },
        { kills = 20, duels = 6, steps = 8, hours = 25, secrets = 2 }
      )
      assert.same({ kills = 21, duels = 6, steps = 8, hours = 25, secrets = 2 }, player.stats)
    end)

    it("skips counters that were not tracked", function()
      local player = import({ mask = 2, counters = { killNum = "-1", pvpWin = "-1", onlineSec = -1 } })
      assert.same({ duels = 1 }, player.stats)
    end)
  end)

  describe("refund", function()
    it("pays three gems a point for a waiting retired reward, and marks it claimed", function()
      local player, count = import({ mask = 4, got = 0 })
      assert.equal(1, count)
      assert.same({ founder = 1 }, player.achievements)
      assert.same({ beta_days = 7 }, player.stats)
      assert.equal(3, player.gems)
      assert_refund(90)
    end)

    it("adds retired rewards and shop points into one mail", function()
      import({ mask = 36, got = 0, shop_points = 57 })
      assert_refund(90 + 21 + 5)
    end)

    it("pays only the retired rewards not yet taken", function()
      import({ mask = 36, got = 4 })
      assert_refund(21)
    end)

    it("sends nothing for fewer than ten shop points", function()
      for _, points in ipairs({ 0, 9, "-1" }) do
        import({ shop_points = points })
      end
      assert.same({}, sent)
    end)

    for _, case in ipairs({ { 10, 1 }, { 19, 1 }, { 20, 2 }, { 4999, 499 }, { 5000, 500 }, { 5010, 500 } }) do
      it(("pays %d gems for %d shop points"):format(case[2], case[1]), function()
        import({ shop_points = case[1] })
        assert_refund(case[2])
      end)
    end

    it("caps the combined total", function()
      import({ mask = 4, got = 0, shop_points = 4500 })
      assert_refund(500)
    end)
  end)

  describe("suspected bugs", function()
    pending("a mask of -1 (not tracked) should unlock nothing, but reads as every bit set")
    pending("a got of -1 (not tracked) should fall back like a missing one, but reads as every bit set")
    pending("shop_points of -1 (not tracked) should not take a gem off the refund for retired rewards")
    pending("the stats section should be touched when statistics are raised")
  end)
end)
