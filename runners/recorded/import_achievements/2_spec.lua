describe("achievement.legacy import", function()
  local HUNTER, DUELIST, FOUNDER, VETERAN = 1, 2, 4, 16
  local legacy, sheets, sent

  local function new_player(ach, stats, achievements)
    return { id = 42, gems = 7, ach = ach, stats = stats or {}, achievements = achievements or {} }
  end

  local function import(ach, stats, achievements)
    local player = new_player(ach, stats, achievements)
    return player, legacy.import(player)
  end

  local function assert_refund(count)
    assert.same({
      { to = 42, template = "achievement_refund", items = { { id = "gems", count = count } } },
    }, sent)
  end

  local function retired(id, bit, points)
    return { id = id, stat = id .. "_stat", legacy_bit = bit, retired = true,
      tiers = { { goal = 2, points = points }, { goal = 9, points = 77 } } }
  end

  before_each(function()
    sent = {}
    sheets = { achievement = {
      { id = "hunter", stat = "kills", legacy_bit = 0, legacy_stat = "killNum",
        tiers = { { goal = 10, points = 5 }, { goal = 100, points = 10 } } },
      { id = "duelist", stat = "duels_won", legacy_bit = 1, legacy_stat = "pvpWin",
        tiers = { { goal = 1, points = 5 }, { goal = 50, points = 20 } } },
      { id = "founder", stat = "beta_days", legacy_bit = 2, retired = true,
        tiers = { { goal = 7, points = 30 } } },
      { id = "wanderer", stat = "secrets_found", hidden = true,
        tiers = { { goal = 3, points = 15 } } },
      { id = "veteran", stat = "hours_played", legacy_bit = 4, legacy_stat = "onlineSec", legacy_unit = 3600,
        tiers = { { goal = 24, points = 10 }, { goal = 500, points = 40 } } },
    } }
    mock.module("core.config", { rows = function(name) return sheets[name] end })
    mock.module("core.event", { on = function() end })
    mock.module("core.db", {})
    mock.module("model.player", mock.fresh("model.player"))
    mock.module("service.mail", {
      send = function(to, template, items, params)
        table.insert(sent, { to = to, template = template, items = items, params = params })
      end,
    })
    legacy = mock.fresh("achievement.legacy")
  end)

  describe("the old record", function()
    it("does nothing when there is none", function()
      local player, unlocked = import(nil, { kills = 3 }, { hunter = 2 })
      assert.equal(0, unlocked)
      assert.same(new_player(nil, { kills = 3 }, { hunter = 2 }), player)
      assert.same({}, sent)
    end)

    it("is removed and saved even when empty", function()
      local player, unlocked = import({})
      assert.equal(0, unlocked)
      assert.is_nil(player.ach)
      assert.is_true(player.dirty.achievements)
      assert.same({}, player.stats)
      assert.same({}, player.achievements)
      assert.same({}, sent)
    end)

    it("is imported only once", function()
      local player, unlocked = import({ mask = HUNTER + FOUNDER, got = HUNTER, shop_points = 50 })
      assert.equal(2, unlocked)
      assert.is_nil(player.ach)
      assert.is_true(player.dirty.achievements)
      assert.equal(0, legacy.import(player))
      assert_refund(95)
      assert.equal(7, player.gems)
    end)

    it("may have its numbers written as strings", function()
      local player, unlocked = import({ mask = "23", got = "17", shop_points = "125",
        counters = { killNum = "250", pvpWin = "-1", onlineSec = "108000" } })
      assert.equal(4, unlocked)
      assert.same({ kills = 250, duels_won = 1, beta_days = 7, hours_played = 30 }, player.stats)
      assert.same({ hunter = 1, founder = 1, veteran = 1 }, player.achievements)
      assert_refund(102)
    end)

    it("treats unreadable numbers as missing", function()
      local player, unlocked = import({ mask = "x", got = "x", shop_points = "x", counters = { killNum = "x" } })
      assert.equal(0, unlocked)
      assert.same({}, player.stats)
      assert.same({}, player.achievements)
      assert.same({}, sent)
    end)
  end)

  describe("unlocks", function()
    for _, case in ipairs({
      { HUNTER, "hunter", "kills", 10 },
      { DUELIST, "duelist", "duels_won", 1 },
      { FOUNDER, "founder", "beta_days", 7 },
      { VETERAN, "veteran", "hours_played", 24 },
    }) do
      it("gives a claimed " .. case[2] .. " its first tier", function()
        local player, unlocked = import({ mask = case[1], got = case[1] })
        assert.equal(1, unlocked)
        assert.same({ [case[2]] = 1 }, player.achievements)
        assert.same({ [case[3]] = case[4] }, player.stats)
        assert.same({}, sent)
      end)
    end

    it("leaves a waiting reward claimable", function()
      local player, unlocked = import({ mask = HUNTER + DUELIST + VETERAN, got = DUELIST })
      assert.equal(3, unlocked)
      assert.same({ duelist = 1 }, player.achievements)
      assert.same({ kills = 10, duels_won = 1, hours_played = 24 }, player.stats)
      assert.same({}, sent)
    end)

    it("counts all rewards as taken when there is no got", function()
      local player, unlocked = import({ mask = HUNTER + FOUNDER })
      assert.equal(2, unlocked)
      assert.same({ hunter = 1, founder = 1 }, player.achievements)
      assert.same({}, sent)
    end)

    it("counts all rewards as taken when got is unreadable", function()
      local player = import({ mask = HUNTER + FOUNDER, got = "" })
      assert.same({ hunter = 1, founder = 1 }, player.achievements)
      assert.same({}, sent)
    end)

    it("ignores unknown bits and got bits that were never unlocked", function()
      local player, unlocked = import({ mask = 8 + 32, got = HUNTER + FOUNDER })
      assert.equal(0, unlocked)
      assert.same({}, player.achievements)
      assert.same({}, player.stats)
      assert.same({}, sent)
    end)

    it("never lowers claimed tiers", function()
      local player, unlocked = import({ mask = HUNTER + DUELIST, got = HUNTER }, {},
        { hunter = 2, duelist = 2, wanderer = 1 })
      assert.equal(2, unlocked)
      assert.same({ hunter = 2, duelist = 2, wanderer = 1 }, player.achievements)
    end)
  end)

  describe("statistics", function()
    it("carries counters over without unlocking anything", function()
      local player, unlocked = import({ counters = { killNum = 150, pvpWin = 1, other = 9 } })
      assert.equal(0, unlocked)
      assert.same({ kills = 150, duels_won = 1 }, player.stats)
      assert.same({}, player.achievements)
    end)

    it("carries over the counter of a row with no legacy bit", function()
      sheets.achievement[4].legacy_stat = "secretNum"
      assert.same({ secrets_found = 2 }, import({ counters = { secretNum = 2 } }).stats)
    end)

    it("converts units, rounding down", function()
      assert.same({}, import({ counters = { onlineSec = 3599 } }).stats)
      assert.same({ hours_played = 1 }, import({ counters = { onlineSec = 7199 } }).stats)
      assert.same({ hours_played = 2 }, import({ counters = { onlineSec = 7200 } }).stats)
    end)

    it("skips zero and untracked counters", function()
      assert.same({}, import({ counters = { killNum = -1, pvpWin = 0, onlineSec = "-1" } }).stats)
    end)

    it("takes the greater of the counter and the first goal when unlocked", function()
      assert.same({ kills = 10 }, import({ mask = HUNTER, counters = { killNum = 9 } }).stats)
      assert.same({ kills = 11 }, import({ mask = HUNTER, counters = { killNum = 11 } }).stats)
    end)

    it("raises current statistics but never lowers them", function()
      local player = import({ mask = VETERAN, counters = { killNum = 20, pvpWin = 6 } },
        { kills = 21, duels_won = 5, hours_played = 99, secrets_found = 2 })
      assert.same({ kills = 21, duels_won = 6, hours_played = 99, secrets_found = 2 }, player.stats)
    end)
  end)

  describe("refund", function()
    it("pays a waiting retired reward and marks it claimed", function()
      local player, unlocked = import({ mask = FOUNDER, got = 0 })
      assert.equal(1, unlocked)
      assert.same({ founder = 1 }, player.achievements)
      assert.same({ beta_days = 7 }, player.stats)
      assert_refund(90)
    end)

    it("adds the first tiers of retired rewards and the shop into one mail", function()
      sheets.achievement = { retired("a", 0, 4), retired("b", 1, 7), retired("c", 2, 50), retired("d", 3, 60) }
      local player, unlocked = import({ mask = 7, got = 4, shop_points = 29 })
      assert.equal(3, unlocked)
      assert.same({ a = 1, b = 1, c = 1 }, player.achievements)
      assert_refund(35)
    end)

    for _, points in ipairs({ 0, 9, -1 }) do
      it("sends nothing for " .. points .. " shop points", function()
        import({ shop_points = points })
        assert.same({}, sent)
      end)
    end

    for _, case in ipairs({ { 10, 1 }, { 19, 1 }, { 20, 2 }, { 4999, 499 }, { 5000, 500 }, { 5010, 500 } }) do
      it("pays " .. case[2] .. " gems for " .. case[1] .. " shop points", function()
        import({ shop_points = case[1] })
        assert_refund(case[2])
      end)
    end

    it("caps the combined refund", function()
      import({ mask = FOUNDER, got = 0, shop_points = 4500 })
      assert_refund(500)
    end)
  end)

  describe("suspected bugs", function()
    pending("a mask of -1 (not tracked) should unlock nothing, but reads as every bit set")
    pending("shop_points of -1 (not tracked) should count as 0, but takes a gem off a retired reward")
    pending("changed statistics should be saved, but the stats section is never touched")
  end)
end)
