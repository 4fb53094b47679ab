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

-- Players p1, p2, ... with these scores.
local function board(...)
  local entries = {}
  for i, score in ipairs({ ... }) do
    entries[i] = { id = "p" .. i, score = score }
  end
  return entries
end

local function reward(id, season, rank, gems, title)
  return {
    to = id,
    template = "season_reward",
    items = { { id = "gems", count = gems }, title and { id = title, count = 1 } or nil },
    params = { season = season, rank = rank },
  }
end

describe("payout.pay_season", function()
  local pay, store, writes, mails, calls, banned, rows, failing_player

  before_each(function()
    store, writes, mails, calls, banned = { payout = {} }, {}, {}, {}, {}
    failing_player = nil
    rows = {
      { id = 1, last_rank = 1, gems = 1000, title = "champion" },
      { id = 2, last_rank = 3, gems = 505 },
      { id = 3, last_rank = 10, gems = 200 },
      { id = 4, last_rank = 50, gems = 60 },
    }
    mock.module("config.rank_reward", rows)
    -- Values are copied in and out, so only what was saved survives.
    mock.module("core.db", {
      get = function(collection, key)
        return copy(store[collection][key])
      end,
      set = function(collection, key, value)
        store[collection][key] = copy(value)
        writes[#writes + 1] = { mails = #mails, ledger = copy(value) }
      end,
    })
    mock.module("core.rpc", {
      call = function(...)
        calls[#calls + 1] = { ... }
        return copy(banned)
      end,
    })
    mock.module("service.mail", {
      send = function(to, template, items, params)
        if to == failing_player then
          error("mail is down")
        end
        mails[#mails + 1] = copy({ to = to, template = template, items = items, params = params })
      end,
    })
    pay = mock.fresh("ranking.payout").pay_season
  end)

  local function ranks()
    local result = {}
    for _, mail in ipairs(mails) do
      result[mail.to] = mail.params.rank
    end
    return result
  end

  describe("rewards", function()
    it("mails gems, adding a title only where the bracket has one", function()
      assert.same({ 4, 2216 }, { pay(7, board(1500, 1000, 500, 100)) })
      assert.same({
        reward("p1", 7, 1, 1003, "title_champion"),
        reward("p2", 7, 2, 507),
        reward("p3", 7, 3, 506),
        reward("p4", 7, 4, 200),
      }, mails)
    end)

    it("takes the title from the bracket", function()
      rows[2].title = "finalist"
      pay(7, board(300, 200))
      assert.same(reward("p2", 7, 2, 505, "title_finalist"), mails[2])
    end)

    it("pays every bracket up to its last rank and nobody beyond", function()
      local entries, expected, paid = {}, {}, {}
      for i = 1, 53 do
        entries[i] = { id = i + 100, score = 400 - i }
      end
      for _, span in ipairs({ { 1, 1, 1000, "title_champion" }, { 2, 3, 505 }, { 4, 10, 200 }, { 11, 50, 60 } }) do
        for rank = span[1], span[2] do
          expected[rank] = reward(rank + 100, 7, rank, span[3], span[4])
          paid[rank + 100] = true
        end
      end
      assert.same({ 50, 5810 }, { pay(7, entries) })
      assert.same(expected, mails)
      assert.same({ paid = paid, gems = 5810, closed = true }, store.payout[7])
    end)

    for _, case in ipairs({
      { 0, 0 }, { 1, 0 }, { 499, 0 }, { 500, 1 }, { 999, 1 }, { 1000, 2 },
      { 19999, 39 }, { 20000, 40 }, { 20500, 40 }, { 1000000, 40 },
    }) do
      local score, bonus = case[1], case[2]
      it("adds " .. bonus .. " bonus gems for a score of " .. score, function()
        assert.same({ 1, 1000 + bonus }, { pay(1, board(score)) })
        assert.same({ reward("p1", 1, 1, 1000 + bonus, "title_champion") }, mails)
      end)
    end

    for _, season in ipairs({ 4, 8, 12 }) do
      it("pays half as much again, bonus included and rounded down, in season " .. season, function()
        assert.same({ 4, 3376 }, { pay(season, board(30000, 500, 400, 100)) })
        assert.same({
          reward("p1", season, 1, 1560, "title_champion"),
          reward("p2", season, 2, 759),
          reward("p3", season, 3, 757),
          reward("p4", season, 4, 300),
        }, mails)
        assert.equal("integer", math.type(mails[3].items[1].count))
      end)
    end

    it("pays the plain amount in the other seasons", function()
      for _, season in ipairs({ 1, 2, 3, 5, 6, 7, 9, 10 }) do
        assert.same({ 1, 1000 }, { pay(season, board(100)) })
      end
    end)

    it("leaves the entries and the reward sheet alone", function()
      local entries, sheet = board(900, 600), copy(rows)
      pay(4, entries)
      assert.same(board(900, 600), entries)
      assert.same(sheet, rows)
    end)
  end)

  describe("ranks", function()
    it("gives equal scores one rank and skips the ranks after it", function()
      assert.same({ 7, 2810 }, { pay(7, board(400, 300, 300, 200, 200, 200, 100)) })
      assert.same({ p1 = 1, p2 = 2, p3 = 2, p4 = 4, p5 = 4, p6 = 4, p7 = 7 }, ranks())
    end)

    it("crowns everybody tied for first", function()
      pay(7, board(300, 300, 200))
      assert.same({
        reward("p1", 7, 1, 1000, "title_champion"),
        reward("p2", 7, 1, 1000, "title_champion"),
        reward("p3", 7, 3, 505),
      }, mails)
    end)

    it("pays everybody tied for the last rewarded rank", function()
      local entries = {}
      for i = 1, 52 do
        entries[i] = { id = "p" .. i, score = 400 - i }
      end
      entries[51].score = entries[50].score
      assert.same({ 51, 5870 }, { pay(7, entries) })
      assert.same(reward("p51", 7, 50, 60), mails[51])
    end)

    it("gives banned players no rank and no reward", function()
      banned = { p1 = true, p3 = true }
      assert.same({ 3, 2010 }, { pay(7, board(450, 400, 300, 300, 200)) })
      assert.same({ p2 = 1, p4 = 2, p5 = 3 }, ranks())
      assert.same({ p2 = true, p4 = true, p5 = true }, store.payout[7].paid)
    end)

    it("keeps a tie across a banned player", function()
      banned = { p2 = true }
      pay(7, board(300, 300, 300, 200))
      assert.same({ p1 = 1, p3 = 1, p4 = 3 }, ranks())
    end)
  end)

  describe("ban list", function()
    it("is read once from the account service", function()
      pay(7, board(300, 200))
      assert.same({ { "account", "banned_ids" } }, calls)
    end)

    it("puts the payout off while it cannot be read", function()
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
        { mails = 1, ledger = { paid = { p1 = true }, gems = 1000 } },
        { mails = 2, ledger = { paid = { p1 = true, p2 = true }, gems = 1505 } },
        { mails = 2, ledger = { paid = { p1 = true, p2 = true }, gems = 1505, closed = true } },
      }, writes)
    end)

    it("is closed for an empty board", function()
      assert.same({ 0, 0 }, { pay(7, {}) })
      assert.same({}, mails)
      assert.same({ payout = { [7] = { paid = {}, gems = 0, closed = true } } }, store)
    end)

    it("only reports the total once closed", function()
      store.payout[7] = { paid = { other = true }, gems = 1234, closed = true }
      assert.same({ 0, 1234 }, { pay(7, board(300)) })
      assert.same({}, mails)
      assert.same({}, writes)
      assert.same({}, calls)
    end)

    it("pays nobody on a second call", function()
      pay(7, board(300))
      assert.same({ 0, 1000 }, { pay(7, board(300, 200)) })
      assert.equal(1, #mails)
    end)

    it("skips players already paid, who keep their ranks", function()
      store.payout[7] = { paid = { p1 = true, p2 = true }, gems = 1505 }
      assert.same({ 2, 2210 }, { pay(7, board(400, 300, 300, 200)) })
      assert.same({ reward("p3", 7, 2, 505), reward("p4", 7, 4, 200) }, mails)
      assert.same({
        paid = { p1 = true, p2 = true, p3 = true, p4 = true },
        gems = 2210,
        closed = true,
      }, store.payout[7])
    end)

    it("resumes after a mail failure without paying twice", function()
      failing_player = "p2"
      assert.has_error(function()
        pay(7, board(400, 300, 200))
      end)
      assert.same({ paid = { p1 = true }, gems = 1000 }, store.payout[7])
      failing_player = nil
      assert.same({ 2, 2010 }, { pay(7, board(400, 300, 200)) })
      assert.same({
        reward("p1", 7, 1, 1000, "title_champion"),
        reward("p2", 7, 2, 505),
        reward("p3", 7, 3, 505),
      }, mails)
    end)
  end)
end)
