describe("achievement.legacy.import", function()
  local HUNTER, DUELIST, FOUNDER, VETERAN = 1, 2, 4, 16
  local legacy, sent

  local function new_player(ach, stats, achievements)
    return { id = 42, gems = 8, ach = ach, stats = stats or {}, achievements = achievements or {} }
  end

  local function import(ach, stats, achievements)
    local player = new_player(ach, stats, achievements)
    local unlocked = legacy.import(player)
    return player, unlocked
  end

  local function assert_refund(count)
    assert.same({
      { to = 42, template = "achievement_refund", items = { { id = "gems", count = count } } },
    }, sent)
  end

  local function use_rows(rows)
    mock.field(require("core.config"), "rows", function(sheet)
      assert.equal("achievement", sheet)
      return rows
    end)
  end

  before_each(function()
    sent = {}
    mock.module("core.event", { on = function() end, emit = function() end })
    mock.module("service.mail", {
      send = function(to, template, items, params)
        table.insert(sent, { to = to, template = template, items = items, params = params })
      end,
    })
    legacy = mock.fresh("achievement.legacy")
  end)

  describe("the old record", function()
    it("leaves a player without one alone", function()
      local player, unlocked = import(nil, { kills = 3 }, { duelist = 2 })
      assert.equal(0, unlocked)
      assert.same(new_player(nil, { kills = 3 }, { duelist = 2 }), player)
      assert.same({}, sent)
    end)

    it("is removed even when empty, and gives nothing", function()
      local player, unlocked = import({})
      assert.equal(0, unlocked)
      assert.is_nil(player.ach)
      assert.same({}, player.stats)
      assert.same({}, player.achievements)
      assert.same({}, sent)
      assert.is_true(player.dirty.achievements)
    end)

    it("is imported only once", function()
      local player, unlocked = import({ mask = HUNTER, shop_points = 50 })
      assert.equal(1, unlocked)
      assert.is_nil(player.ach)
      assert.is_true(player.dirty.achievements)
      assert.equal(0, legacy.import(player))
      assert_refund(5)
    end)

    it("may hold its numbers as strings", function()
      local player, unlocked = import({
        mask = "23", got = "17", shop_points = "125",
        counters = { killNum = "250", pvpWin = "9", onlineSec = "360000" },
      })
      assert.equal(4, unlocked)
      assert.same({ kills = 250, duels_won = 9, beta_days = 7, hours_played = 100 }, player.stats)
      assert.same({ hunter = 1, founder = 1, veteran = 1 }, player.achievements)
      assert_refund(102)
    end)

    it("may hold unreadable numbers, which count as missing", function()
      local player, unlocked = import({ mask = "", got = "", shop_points = "n/a", counters = { killNum = "?" } })
      assert.equal(0, unlocked)
      assert.same({}, player.stats)
      assert.same({}, player.achievements)
      assert.same({}, sent)
    end)
  end)

  describe("unlocked achievements", function()
    for _, case in ipairs({
      { id = "hunter", mask = HUNTER, stats = { kills = 10 } },
      { id = "duelist", mask = DUELIST, stats = { duels_won = 1 } },
      { id = "founder", mask = FOUNDER, stats = { beta_days = 7 } },
      { id = "veteran", mask = VETERAN, stats = { hours_played = 24 } },
    }) do
      it("reaches and claims the first tier of " .. case.id, function()
        local player, unlocked = import({ mask = case.mask, got = case.mask })
        assert.equal(1, unlocked)
        assert.same(case.stats, player.stats)
        assert.same({ [case.id] = 1 }, player.achievements)
        assert.same({}, sent)
      end)
    end

    it("ignores bits that belong to no achievement", function()
      local player, unlocked = import({ mask = 8 + 32 })
      assert.equal(0, unlocked)
      assert.same({}, player.stats)
      assert.same({}, player.achievements)
    end)

    it("leaves a waiting reward claimable", function()
      local player, unlocked = import({ mask = HUNTER + DUELIST + VETERAN, got = DUELIST })
      assert.equal(3, unlocked)
      assert.same({ kills = 10, duels_won = 1, hours_played = 24 }, player.stats)
      assert.same({ duelist = 1 }, player.achievements)
      assert.same({}, sent)
    end)

    it("treats all rewards as taken when there is no `got`", function()
      local player, unlocked = import({ mask = HUNTER + FOUNDER })
      assert.equal(2, unlocked)
      assert.same({ hunter = 1, founder = 1 }, player.achievements)
      assert.same({}, sent)
    end)

    it("treats an unreadable `got` as missing", function()
      local player = import({ mask = HUNTER + FOUNDER, got = "" })
      assert.same({ hunter = 1, founder = 1 }, player.achievements)
      assert.same({}, sent)
    end)

    it("ignores `got` bits of locked achievements", function()
      local player, unlocked = import({ mask = 0, got = HUNTER + FOUNDER })
      assert.equal(0, unlocked)
      assert.same({}, player.achievements)
      assert.same({}, player.stats)
      assert.same({}, sent)
    end)

    it("never lowers the tiers already claimed", function()
      local player, unlocked = import({ mask = HUNTER + DUELIST, got = HUNTER }, {},
        { hunter = 3, duelist = 2, wanderer = 1 })
      assert.equal(2, unlocked)
      assert.same({ hunter = 3, duelist = 2, wanderer = 1 }, player.achievements)
    end)

    it("goes on past a row without a legacy bit", function()
      use_rows({
        { id = "a", stat = "x", legacy_stat = "oldX", tiers = { { goal = 9, points = 1 } } },
        { id = "b", stat = "y", legacy_bit = 0, tiers = { { goal = 5, points = 1 } } },
      })
      local player, unlocked = import({ mask = 1, counters = { oldX = 4 } })
      assert.equal(1, unlocked)
      assert.same({ x = 4, y = 5 }, player.stats)
      assert.same({ b = 1 }, player.achievements)
    end)
  end)

  describe("statistics", function()
    it("renames counters without unlocking anything", function()
      local player, unlocked = import({ counters = { killNum = 7, pvpWin = 1, other = 5 } })
      assert.equal(0, unlocked)
      assert.same({ kills = 7, duels_won = 1 }, player.stats)
      assert.same({}, player.achievements)
    end)

    it("converts seconds to whole hours, rounding down", function()
      assert.same({}, import({ counters = { onlineSec = 3599 } }).stats)
      assert.same({ hours_played = 1 }, import({ counters = { onlineSec = 3600 } }).stats)
      assert.same({ hours_played = 2 }, import({ counters = { onlineSec = 10799 } }).stats)
    end)

    it("takes the larger of counter and first goal when unlocked", function()
      local player = import({ mask = HUNTER + DUELIST, counters = { killNum = 9, pvpWin = 60 } })
      assert.same({ kills = 10, duels_won = 60 }, player.stats)
      assert.same({ hunter = 1, duelist = 1 }, player.achievements)
    end)

    it("raises lower statistics and keeps the rest", function()
      local player = import({ mask = VETERAN, counters = { killNum = 6, pvpWin = 3 } },
        { kills = 5, duels_won = 4, hours_played = 30, secrets_found = 2 })
      assert.same({ kills = 6, duels_won = 4, hours_played = 30, secrets_found = 2 }, player.stats)
    end)

    it("skips counters that were not tracked", function()
      local player = import({ mask = VETERAN, counters = { killNum = "-1", pvpWin = -1, onlineSec = "-1" } },
        { duels_won = 2 })
      assert.same({ duels_won = 2, hours_played = 24 }, player.stats)
    end)
  end)

  describe("the refund", function()
    for _, case in ipairs({ { 10, 1 }, { 19, 1 }, { 20, 2 }, { 4999, 499 }, { 5000, 500 }, { 5010, 500 } }) do
      it("is " .. case[2] .. " gems for " .. case[1] .. " shop points", function()
        local player = import({ shop_points = case[1] })
        assert_refund(case[2])
        assert.equal(8, player.gems)
      end)
    end

    it("is not sent for less than ten points, or untracked ones", function()
      import({ shop_points = 0 })
      import({ shop_points = 9 })
      import({ shop_points = "-1" })
      assert.same({}, sent)
    end)

    it("pays a waiting retired reward and marks it claimed", function()
      local player, unlocked = import({ mask = FOUNDER, got = 0 })
      assert.equal(1, unlocked)
      assert.same({ founder = 1 }, player.achievements)
      assert.same({ beta_days = 7 }, player.stats)
      assert_refund(90)
    end)

    it("adds up the first tiers of several retired achievements", function()
      use_rows({
        { id = "a", stat = "x", legacy_bit = 0, retired = true,
          tiers = { { goal = 2, points = 7 }, { goal = 9, points = 50 } } },
        { id = "b", stat = "y", legacy_bit = 1, retired = true, tiers = { { goal = 5, points = 11 } } },
      })
      local player = import({ mask = 3, got = 0, shop_points = 40 })
      assert.same({ a = 1, b = 1 }, player.achievements)
      assert_refund(58)
    end)

    it("is capped as a whole", function()
      import({ mask = FOUNDER, got = 0, shop_points = 4500 })
      assert_refund(500)
    end)
  end)

  describe("suspected bugs", function()
    pending("a mask of -1 means not tracked, but unlocks every achievement")
    pending("a `got` of -1 means not tracked, but is read as a mask with every bit set")
    pending("shop_points of -1 means not tracked, but takes one gem off a retired reward (89 for 90)")
    pending("player.stats is changed, but the stats section is not touched")
  end)
end)
