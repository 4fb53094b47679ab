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

describe("payout.pay_season", function()
  local payout, store, bans, calls, mails, writes, steps, rows, failing_id

  local function entry(id, score)
    return { id = id, score = score }
  end

  local function reward(id, season, rank, gems, title)
    local items = { { id = "gems", count = gems } }
    if title then
      items[2] = { id = title, count = 1 }
    end
    return { to = id, template = "season_reward", items = items, params = { season = season, rank = rank } }
  end

  -- Players 1001, 1002, ... with falling scores, all too low for a bonus.
  local function field(size)
    local entries = {}
    for i = 1, size do
      entries[i] = entry(1000 + i, 400 - i)
    end
    return entries
  end

  local function ranks()
    local result = {}
    for i, sent in ipairs(mails) do
      result[i] = { sent.to, sent.params.rank }
    end
    return result
  end

  before_each(function()
    store, bans, failing_id = { payout = {} }, {}, nil
    calls, mails, writes, steps = {}, {}, {}, {}
    rows = {
      { id = 1, last_rank = 1, gems = 1000, title = "champion" },
      { id = 2, last_rank = 3, gems = 505 },
      { id = 3, last_rank = 10, gems = 200 },
      { id = 4, last_rank = 50, gems = 60 },
    }
    mock.module("config.rank_reward", rows)
    -- Values are copied in and out, so only what is saved lasts.
    mock.module("core.db", {
      get = function(collection, key)
        return copy(store[collection][key])
      end,
      set = function(collection, key, value)
        store[collection][key] = copy(value)
        writes[#writes + 1] = copy(value)
        steps[#steps + 1] = "save"
      end,
    })
    mock.module("core.rpc", {
      call = function(...)
        calls[#calls + 1] = { ... }
        return copy(bans)
      end,
    })
    mock.module("service.mail", {
      send = function(id, template, items, params)
        if id == failing_id then
          error("mail is down")
        end
        mails[#mails + 1] = { to = id, template = template, items = copy(items), params = copy(params) }
        steps[#steps + 1] = "mail"
      end,
    })
    payout = mock.fresh("ranking.payout")
  end)

  describe("rewards", function()
    it("mails each player's reward and returns the totals", function()
      local entries = { entry("a", 5200), entry("b", 2600), entry("c", 1100), entry("d", 300) }
      assert.same({ 4, 2227 }, { payout.pay_season(7, entries) })
      assert.same({
        reward("a", 7, 1, 1010, "title_champion"),
        reward("b", 7, 2, 510),
        reward("c", 7, 3, 507),
        reward("d", 7, 4, 200),
      }, mails)
    end)

    it("pays by bracket, and nothing past the last one", function()
      assert.same({ 50, 5810 }, { payout.pay_season(1, field(53)) })
      local expected, paid = { reward(1001, 1, 1, 1000, "title_champion") }, { [1001] = true }
      for rank = 2, 50 do
        expected[rank] = reward(1000 + rank, 1, rank, rank <= 3 and 505 or rank <= 10 and 200 or 60)
        paid[1000 + rank] = true
      end
      assert.same(expected, mails)
      assert.same({ [1] = { paid = paid, gems = 5810, closed = true } }, store.payout)
    end)

    it("takes the title from the player's bracket", function()
      rows[1].title, rows[2].title = nil, "elite"
      payout.pay_season(1, field(2))
      assert.same({ reward(1001, 1, 1, 1000), reward(1002, 1, 2, 505, "title_elite") }, mails)
    end)

    for _, case in ipairs({
      { 0, 0 }, { 1, 0 }, { 499, 0 }, { 500, 1 }, { 999, 1 }, { 1000, 2 },
      { 19999, 39 }, { 20000, 40 }, { 20500, 40 }, { 1000000, 40 },
    }) do
      local score, bonus = case[1], case[2]
      it("adds " .. bonus .. " gems for a score of " .. score, function()
        assert.same({ 1, 1000 + bonus }, { payout.pay_season(1, { entry("a", score) }) })
        assert.same({ reward("a", 1, 1, 1000 + bonus, "title_champion") }, mails)
      end)
    end

    for _, season in ipairs({ 1, 2, 3, 5, 6, 7, 9, 10 }) do
      it("pays the plain amount in season " .. season, function()
        assert.same({ 1, 1000 }, { payout.pay_season(season, field(1)) })
      end)
    end

    for _, season in ipairs({ 4, 8, 12, 20 }) do
      it("pays half as much again, rounded down, in season " .. season, function()
        local entries = { entry("a", 30000), entry("b", 500), entry("c", 200) }
        assert.same({ 3, 3076 }, { payout.pay_season(season, entries) })
        assert.same({
          reward("a", season, 1, 1560, "title_champion"),
          reward("b", season, 2, 759),
          reward("c", season, 3, 757),
        }, mails)
        assert.equal(3076, store.payout[season].gems)
      end)
    end

    it("counts gems in integers", function()
      payout.pay_season(3, { entry("a", 700) })
      payout.pay_season(4, { entry("a", 700) })
      assert.equal("integer", math.type(mails[1].items[1].count))
      assert.equal("integer", math.type(mails[2].items[1].count))
    end)

    it("leaves the entries and the reward sheet as they were", function()
      local entries = { entry("a", 900), entry("b", 600) }
      local before = copy({ entries, rows })
      payout.pay_season(4, entries)
      assert.same(before, { entries, rows })
    end)
  end)

  describe("ties", function()
    it("ranks equal scores 1, 2, 2, 4", function()
      payout.pay_season(1, { entry("a", 400), entry("b", 300), entry("c", 300), entry("d", 200) })
      assert.same({ { "a", 1 }, { "b", 2 }, { "c", 2 }, { "d", 4 } }, ranks())
    end)

    it("gives everyone tied for first the top reward", function()
      payout.pay_season(1, { entry("a", 400), entry("b", 400), entry("c", 400), entry("d", 399) })
      assert.same({
        reward("a", 1, 1, 1000, "title_champion"),
        reward("b", 1, 1, 1000, "title_champion"),
        reward("c", 1, 1, 1000, "title_champion"),
        reward("d", 1, 4, 200),
      }, mails)
    end)

    it("pays everyone tied for the last paid rank", function()
      local entries = field(52)
      entries[51].score = entries[50].score
      assert.same({ 51, 5870 }, { payout.pay_season(1, entries) })
      assert.same(reward(1051, 1, 50, 60), mails[51])
    end)
  end)

  describe("bans", function()
    it("asks the account service once", function()
      payout.pay_season(1, field(3))
      assert.same({ { "account", "banned_ids" } }, calls)
    end)

    it("gives banned players neither rank nor reward", function()
      bans = { [1001] = true, [1003] = true }
      assert.same({ 2, 1505 }, { payout.pay_season(1, field(4)) })
      assert.same({ reward(1002, 1, 1, 1000, "title_champion"), reward(1004, 1, 2, 505) }, mails)
      assert.same({ [1002] = true, [1004] = true }, store.payout[1].paid)
    end)

    it("ignores banned players in ties", function()
      bans = { x = true, y = true }
      payout.pay_season(1, {
        entry("a", 400), entry("x", 300), entry("b", 300), entry("y", 300), entry("c", 300), entry("d", 200),
      })
      assert.same({ { "a", 1 }, { "b", 2 }, { "c", 2 }, { "d", 4 } }, ranks())
    end)

    it("puts the payout off until the list can be read", function()
      bans = nil
      local sent, gems = payout.pay_season(1, field(2))
      assert.is_nil(sent)
      assert.is_nil(gems)
      assert.same({}, steps)
      bans = {}
      assert.same({ 2, 1505 }, { payout.pay_season(1, field(2)) })
    end)
  end)

  describe("ledger", function()
    it("is saved after every mail and closed at the end", function()
      payout.pay_season(7, { entry("a", 400), entry("b", 300) })
      assert.same({ "mail", "save", "mail", "save", "save" }, steps)
      assert.same({
        { paid = { a = true }, gems = 1000 },
        { paid = { a = true, b = true }, gems = 1505 },
        { paid = { a = true, b = true }, gems = 1505, closed = true },
      }, writes)
      assert.same({ payout = { [7] = writes[3] } }, store)
    end)

    it("is closed when there is nobody to pay", function()
      assert.same({ 0, 0 }, { payout.pay_season(7, {}) })
      assert.same({}, mails)
      assert.same({ [7] = { paid = {}, gems = 0, closed = true } }, store.payout)
    end)

    it("only reports the total once closed", function()
      store.payout[7] = { paid = { a = true }, gems = 1234, closed = true }
      assert.same({ 0, 1234 }, { payout.pay_season(7, field(2)) })
      assert.same({}, steps)
      assert.same({}, calls)
    end)

    it("pays nobody twice on a second call", function()
      payout.pay_season(7, field(2))
      assert.same({ 0, 1505 }, { payout.pay_season(7, field(3)) })
      assert.equal(2, #mails)
    end)

    it("is kept for each season apart", function()
      payout.pay_season(1, field(2))
      assert.same({ 1, 1000 }, { payout.pay_season(2, field(1)) })
      assert.equal(1505, store.payout[1].gems)
    end)

    it("keeps the ranks of players already paid", function()
      store.payout[7] = { paid = { a = true, b = true }, gems = 1505 }
      local entries = { entry("a", 400), entry("b", 300), entry("c", 300), entry("d", 200) }
      assert.same({ 2, 2210 }, { payout.pay_season(7, entries) })
      assert.same({ reward("c", 7, 2, 505), reward("d", 7, 4, 200) }, mails)
    end)

    it("lets a payout resume after a mail fails", function()
      failing_id = 1002
      assert.has_error(function()
        payout.pay_season(7, field(3))
      end)
      assert.same({ [7] = { paid = { [1001] = true }, gems = 1000 } }, store.payout)
      failing_id = nil
      assert.same({ 2, 2010 }, { payout.pay_season(7, field(3)) })
      assert.same({ { 1001, 1 }, { 1002, 2 }, { 1003, 3 } }, ranks())
      assert.is_true(store.payout[7].closed)
    end)
  end)
end)
