local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

-- Entries p1, p2, ... with the given scores.
local function board(...)
  local entries = {}
  for i, score in ipairs({ ... }) do entries[i] = { id = "p" .. i, score = score } end
  return entries
end

local function reward(id, season, rank, gems, title)
  local items = { { id = "gems", count = gems } }
  if title then items[2] = { id = title, count = 1 } end
  return { to = id, template = "season_reward", items = items, params = { season = season, rank = rank } }
end

describe("payout.pay_season", function()
  local pay, store, writes, mails, calls, banned, failing_mail

  before_each(function()
    store, writes, mails, calls, banned, failing_mail = { payout = {} }, {}, {}, {}, {}, nil
    -- Like real storage, this keeps copies: what is not saved is lost.
    mock.module("core.db", {
      get = function(collection, key) return copy(store[collection][key]) end,
      set = function(collection, key, value)
        store[collection][key] = copy(value)
        writes[#writes + 1] = { mailed = #mails, ledger = copy(value) }
      end,
    })
    mock.module("core.rpc", {
      call = function(...)
        calls[#calls + 1] = { ... }
        return copy(banned)
      end,
    })
    mock.module("service.mail", {
      send = function(id, template, items, params)
        if id == failing_mail then error("mail is down") end
        mails[#mails + 1] = copy({ to = id, template = template, items = items, params = params })
      end,
    })
    pay = mock.fresh("ranking.payout").pay_season
  end)

  describe("ranks", function()
    it("mails each winner, with a title for the champion only", function()
      assert.same({ 4, 2222 }, { pay(7, board(3000, 2000, 1000, 100)) })
      assert.same({
        reward("p1", 7, 1, 1006, "title_champion"),
        reward("p2", 7, 2, 509),
        reward("p3", 7, 3, 507),
        reward("p4", 7, 4, 200),
      }, mails)
    end)

    it("pays every bracket and nobody beyond the last", function()
      local entries, expected, paid = {}, {}, {}
      for i = 1, 53 do entries[i] = { id = i + 100, score = 400 - i } end
      for i = 1, 50 do
        local gems = i == 1 and 1000 or i <= 3 and 505 or i <= 10 and 200 or 60
        expected[i] = reward(i + 100, 7, i, gems, i == 1 and "title_champion")
        paid[i + 100] = true
      end
      assert.same({ 50, 5810 }, { pay(7, entries) })
      assert.same(expected, mails)
      assert.same({ paid = paid, gems = 5810, closed = true }, store.payout[7])
    end)

    it("shares a rank between equal scores and skips the next", function()
      pay(7, board(400, 300, 300, 200, 200, 200, 100))
      assert.same({
        reward("p1", 7, 1, 1000, "title_champion"),
        reward("p2", 7, 2, 505),
        reward("p3", 7, 2, 505),
        reward("p4", 7, 4, 200),
        reward("p5", 7, 4, 200),
        reward("p6", 7, 4, 200),
        reward("p7", 7, 7, 200),
      }, mails)
    end)

    it("crowns joint champions", function()
      pay(7, board(400, 400, 100))
      assert.same({
        reward("p1", 7, 1, 1000, "title_champion"),
        reward("p2", 7, 1, 1000, "title_champion"),
        reward("p3", 7, 3, 505),
      }, mails)
    end)

    it("pays everyone tied on the last paid rank", function()
      local entries = {}
      for i = 1, 52 do entries[i] = { id = "p" .. i, score = 400 - i } end
      entries[51].score = entries[50].score
      assert.same({ 51, 5870 }, { pay(7, entries) })
      assert.same(reward("p51", 7, 50, 60), mails[51])
    end)

    it("gives banned players no rank and no reward", function()
      banned = { p1 = true, p3 = true }
      assert.same({ 3, 2010 }, { pay(7, board(450, 400, 300, 300, 200)) })
      assert.same({
        reward("p2", 7, 1, 1000, "title_champion"),
        reward("p4", 7, 2, 505),
        reward("p5", 7, 3, 505),
      }, mails)
      assert.same({ p2 = true, p4 = true, p5 = true }, store.payout[7].paid)
    end)

    it("leaves the entries as they were", function()
      local entries = board(3000, 2000, 2000)
      pay(8, entries)
      assert.same(board(3000, 2000, 2000), entries)
    end)
  end)

  describe("gems", function()
    for _, case in ipairs({
      { 0, 0 }, { 1, 0 }, { 499, 0 }, { 500, 1 }, { 999, 1 }, { 1000, 2 },
      { 19999, 39 }, { 20000, 40 }, { 20500, 40 }, { 1000000, 40 },
    }) do
      local score, bonus = case[1], case[2]
      it("adds " .. bonus .. " for a score of " .. score, function()
        assert.same({ 1, 1000 + bonus }, { pay(7, board(score)) })
        assert.same({ reward("p1", 7, 1, 1000 + bonus, "title_champion") }, mails)
      end)
    end

    for _, season in ipairs({ 1, 2, 3, 5, 6, 9, 10 }) do
      it("pays the plain amount in season " .. season, function()
        assert.same({ 1, 1000 }, { pay(season, board(100)) })
      end)
    end

    for _, season in ipairs({ 4, 8, 12 }) do
      it("pays half as much again, rounded down, in season " .. season, function()
        assert.same({ 3, 3076 }, { pay(season, board(30000, 500, 100)) })
        assert.same({
          reward("p1", season, 1, 1560, "title_champion"),
          reward("p2", season, 2, 759),
          reward("p3", season, 3, 757),
        }, mails)
      end)
    end
  end)

  describe("ban list", function()
    it("is asked of the account service once", function()
      pay(7, board(300, 200))
      assert.same({ { "account", "banned_ids" } }, calls)
    end)

    it("puts the payout off until it can be read", function()
      banned = nil
      local sent, gems = pay(7, board(300))
      assert.is_nil(sent)
      assert.is_nil(gems)
      assert.same({}, mails)
      assert.same({}, writes)
      banned = {}
      assert.same({ 1, 1000 }, { pay(7, board(300)) })
    end)
  end)

  describe("ledger", function()
    it("is saved after every mail and closed at the end", function()
      pay(7, board(300, 200))
      assert.same({
        { mailed = 1, ledger = { paid = { p1 = true }, gems = 1000 } },
        { mailed = 2, ledger = { paid = { p1 = true, p2 = true }, gems = 1505 } },
        { mailed = 2, ledger = { paid = { p1 = true, p2 = true }, gems = 1505, closed = true } },
      }, writes)
    end)

    it("is closed for an empty board", function()
      assert.same({ 0, 0 }, { pay(7, {}) })
      assert.same({}, mails)
      assert.same({ payout = { [7] = { paid = {}, gems = 0, closed = true } } }, store)
    end)

    it("does nothing once closed", function()
      store.payout[7] = { paid = { other = true }, gems = 1234, closed = true }
      assert.same({ 0, 1234 }, { pay(7, board(300)) })
      assert.same({}, mails)
      assert.same({}, writes)
      assert.same({}, calls)
    end)

    it("is kept per season", function()
      assert.same({ 1, 1000 }, { pay(6, board(300)) })
      assert.same({ 2, 1505 }, { pay(7, board(300, 200)) })
      assert.same({ 0, 1000 }, { pay(6, board(300)) })
      assert.equal(3, #mails)
    end)

    it("resumes after a failed mail, keeping ranks and paying nobody twice", function()
      local entries = board(400, 300, 300, 200)
      failing_mail = "p3"
      assert.has_error(function() pay(7, entries) end)
      assert.same({ paid = { p1 = true, p2 = true }, gems = 1505 }, store.payout[7])
      failing_mail, mails = nil, {}
      assert.same({ 2, 2210 }, { pay(7, entries) })
      assert.same({ reward("p3", 7, 2, 505), reward("p4", 7, 4, 200) }, mails)
      assert.same({
        paid = { p1 = true, p2 = true, p3 = true, p4 = true }, gems = 2210, closed = true,
      }, store.payout[7])
    end)

    it("is left alone when a resumed payout cannot read the bans", function()
      store.payout[7] = { paid = { p1 = true }, gems = 1000 }
      banned = nil
      assert.is_nil((pay(7, board(300, 200))))
      assert.same({ paid = { p1 = true }, gems = 1000 }, store.payout[7])
      assert.same({}, mails)
    end)
  end)
end)
