describe("achievement.legacy.import", function()
  local legacy, rows, sent, touched

  local function sheet()
    return {
      { id = "hunter", stat = "kills", legacy_bit = 0, legacy_stat = "killNum",
        tiers = { { goal = 10, points = 5 }, { goal = 100, points = 10 } } },
      { id = "duelist", stat = "duels_won", legacy_bit = 1, legacy_stat = "pvpWin",
        tiers = { { goal = 1, points = 5 }, { goal = 50, points = 20 } } },
      { id = "founder", stat = "beta_days", legacy_bit = 2, retired = true,
        tiers = { { goal = 7, points = 30 } } },
      { id = "wanderer", stat = "secrets", legacy_stat = "secretNum",
        tiers = { { goal = 3, points = 15 } } },
      { id = "veteran", stat = "hours", legacy_bit = 4, legacy_stat = "onlineSec", legacy_unit = 3600,
        tiers = { { goal = 24, points = 10 }, { goal = 500, points = 40 } } },
      { id = "pioneer", stat = "maps", legacy_bit = 5, legacy_stat = "mapNum", retired = true,
        tiers = { { goal = 4, points = 11 }, { goal = 40, points = 50 } } },
    }
  end

  -- Imports a player with this old record; returns the player and the function's result.
  local function import(ach, stats, achievements)
    local player = { id = 42, ach = ach, stats = stats or {}, achievements = achievements or {} }
    return player, legacy.import(player)
  end

  local function assert_refund(count)
    assert.same({ { 42, "achievement_refund", { { id = "gems", count = count } } } }, sent)
  end

  before_each(function()
    rows, sent, touched = sheet(), {}, {}
    mock.module("core.config", {
      rows = function(name)
        return ({ achievement = rows })[name]
      end,
    })
    mock.module("core.event", { on = function() end })
    mock.module("service.mail", {
      send = function(...)
        sent[#sent + 1] = { ... }
      end,
    })
    mock.module("model.player", {
      touch = function(player, section)
        touched[section] = player
      end,
    })
    legacy = mock.fresh("achievement.legacy")
  end)

  describe("the old record", function()
    it("changes nothing when there is none", function()
      local player, unlocked = import(nil, { kills = 3 }, { duelist = 2 })
      assert.equal(0, unlocked)
      assert.same({ id = 42, stats = { kills = 3 }, achievements = { duelist = 2 } }, player)
      assert.same({}, sent)
      assert.same({}, touched)
    end)

    it("is dropped and the player saved even when it is empty", function()
      local player, unlocked = import({})
      assert.equal(0, unlocked)
      assert.same({ id = 42, stats = {}, achievements = {} }, player)
      assert.same({}, sent)
      assert.equal(player, touched.achievements)
    end)

    it("is folded in whole, and only once", function()
      local player, unlocked = import({
        mask = 23, got = 17, shop_points = 125, counters = { killNum = 150, onlineSec = 7200 },
      })
      assert.equal(4, unlocked)
      assert.equal(player, touched.achievements)
      assert.equal(0, legacy.import(player))
      assert.same({
        id = 42,
        stats = { kills = 150, duels_won = 1, beta_days = 7, hours = 24 },
        achievements = { hunter = 1, founder = 1, veteran = 1 },
      }, player)
      assert_refund(102)
      assert.same(sheet(), rows)
    end)

    it("may hold its numbers as strings", function()
      local player, unlocked = import({
        mask = "19", got = "2", shop_points = "57", counters = { killNum = "33", onlineSec = "108000" },
      })
      assert.equal(3, unlocked)
      assert.same({ kills = 33, duels_won = 1, hours = 30 }, player.stats)
      assert.same({ duelist = 1 }, player.achievements)
      assert_refund(5)
    end)

    it("reads what is not a number as zero", function()
      local player, unlocked = import({ mask = "", shop_points = "n/a", counters = { killNum = "?" } })
      assert.equal(0, unlocked)
      assert.same({ id = 42, stats = {}, achievements = {} }, player)
      assert.same({}, sent)
    end)

    it("is kept when the refund cannot be sent", function()
      mock.field(require("service.mail"), "send", function()
        error("mail is down")
      end)
      local player = { id = 42, ach = { shop_points = 50 }, stats = {}, achievements = {} }
      assert.has_error(function()
        legacy.import(player)
      end)
      assert.same({ shop_points = 50 }, player.ach)
    end)

    pending("a mask of -1 means 'not tracked', but it unlocks every achievement")
    pending("a got of -1 means 'not tracked', but it is read as a mask with every bit set")
    pending("shop_points of -1 means 'not tracked', but it takes a gem off the retired refund")
    pending("the stats section is changed but never touched")
  end)

  describe("unlocked achievements", function()
    for _, case in ipairs({
      { mask = 1, id = "hunter", stats = { kills = 10 } },
      { mask = 2, id = "duelist", stats = { duels_won = 1 } },
      { mask = 4, id = "founder", stats = { beta_days = 7 } },
      { mask = 16, id = "veteran", stats = { hours = 24 } },
      { mask = 32, id = "pioneer", stats = { maps = 4 } },
    }) do
      it("imports a claimed " .. case.id .. " at its first tier", function()
        local player, unlocked = import({ mask = case.mask, got = case.mask })
        assert.equal(1, unlocked)
        assert.same(case.stats, player.stats)
        assert.same({ [case.id] = 1 }, player.achievements)
        assert.same({}, sent)
      end)
    end

    it("ignores bits that belong to no achievement", function()
      local player, unlocked = import({ mask = 8 + 64 })
      assert.equal(0, unlocked)
      assert.same({}, player.stats)
      assert.same({}, player.achievements)
    end)

    it("leaves a reward that was not taken claimable", function()
      local player, unlocked = import({ mask = 3, got = 0 })
      assert.equal(2, unlocked)
      assert.same({ kills = 10, duels_won = 1 }, player.stats)
      assert.same({}, player.achievements)
      assert.same({}, sent)
    end)

    it("ignores got bits of achievements that are locked", function()
      local player, unlocked = import({ mask = 0, got = 55 })
      assert.equal(0, unlocked)
      assert.same({}, player.stats)
      assert.same({}, player.achievements)
      assert.same({}, sent)
    end)

    it("takes every reward as paid without got", function()
      local player, unlocked = import({ mask = 22 })
      assert.equal(3, unlocked)
      assert.same({ duelist = 1, founder = 1, veteran = 1 }, player.achievements)
      assert.same({}, sent)
    end)

    it("takes every reward as paid when got is not a number", function()
      local player = import({ mask = 5, got = "" })
      assert.same({ hunter = 1, founder = 1 }, player.achievements)
      assert.same({}, sent)
    end)

    it("never lowers the tiers already claimed", function()
      local player, unlocked = import({ mask = 3, got = 1 }, {}, { hunter = 2, duelist = 2, veteran = 1 })
      assert.equal(2, unlocked)
      assert.same({ hunter = 2, duelist = 2, veteran = 1 }, player.achievements)
    end)
  end)

  describe("statistics", function()
    it("copies counters without unlocking anything", function()
      local player, unlocked = import({ counters = { killNum = 9, pvpWin = 1, secretNum = 5, other = 8 } })
      assert.equal(0, unlocked)
      assert.same({ kills = 9, duels_won = 1, secrets = 5 }, player.stats)
      assert.same({}, player.achievements)
    end)

    it("converts units, rounding down", function()
      assert.same({}, import({ counters = { onlineSec = 3599 } }).stats)
      assert.same({ hours = 1 }, import({ counters = { onlineSec = 3600 } }).stats)
      assert.same({ hours = 2 }, import({ counters = { onlineSec = 10799 } }).stats)
    end)

    it("ignores counters that are zero or not tracked", function()
      local player = import({ counters = { killNum = -1, onlineSec = "-1", pvpWin = 0 } })
      assert.same({}, player.stats)
    end)

    it("takes the larger of the counter and the first goal once unlocked", function()
      assert.same({ kills = 10 }, import({ mask = 1, counters = { killNum = -1 } }).stats)
      assert.same({ kills = 10 }, import({ mask = 1, counters = { killNum = 9 } }).stats)
      assert.same({ kills = 11 }, import({ mask = 1, counters = { killNum = 11 } }).stats)
    end)

    it("replaces a lower statistic", function()
      assert.same({ kills = 21 }, import({ counters = { killNum = 21 } }, { kills = 20 }).stats)
      assert.same({ kills = 10 }, import({ mask = 1 }, { kills = 4 }).stats)
    end)

    it("never lowers a statistic", function()
      local player = import({ mask = 1, counters = { killNum = 19, pvpWin = 5 } },
        { kills = 20, duels_won = 5, hours = 3, steps = 8 })
      assert.same({ kills = 20, duels_won = 5, hours = 3, steps = 8 }, player.stats)
    end)
  end)

  describe("the refund", function()
    it("pays three gems a first-tier point for a waiting retired reward, and closes it", function()
      local player, unlocked = import({ mask = 32, got = 0 })
      assert.equal(1, unlocked)
      assert.same({ pioneer = 1 }, player.achievements)
      assert.same({ maps = 4 }, player.stats)
      assert_refund(33)
    end)

    it("pays only the retired rewards that are waiting", function()
      import({ mask = 37, got = 32 })
      assert_refund(90)
    end)

    it("adds everything up in one mail", function()
      import({ mask = 36, got = 0, shop_points = 70 })
      assert_refund(130)
    end)

    it("sends nothing for fewer than ten shop points", function()
      for _, points in ipairs({ 0, 9, -1, "-1" }) do
        import({ shop_points = points })
      end
      assert.same({}, sent)
    end)

    for _, case in ipairs({
      { 10, 1 }, { 19, 1 }, { 20, 2 }, { 4999, 499 }, { 5000, 500 }, { 5010, 500 }, { 90000, 500 },
    }) do
      it("pays " .. case[2] .. " gems for " .. case[1] .. " shop points", function()
        local player, unlocked = import({ shop_points = case[1] })
        assert.equal(0, unlocked)
        assert.is_nil(player.ach)
        assert_refund(case[2])
      end)
    end

    it("caps the sum of shop points and retired rewards", function()
      import({ mask = 4, got = 0, shop_points = 4500 })
      assert_refund(500)
    end)
  end)
end)
