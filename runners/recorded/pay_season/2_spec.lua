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
  local payout, brackets, store, banned, mails, calls, steps, failing_id

  before_each(function()
    brackets = {
      { id = 1, last_rank = 1, gems = 1000, title = "champion" },
      { id = 2, last_rank = 3, gems = 505 },
      { id = 3, last_rank = 10, gems = 200 },
      { id = 4, last_rank = 50, gems = 60 },
    }
    store, banned, mails, calls, steps, failing_id = { payout = {} }, {}, {}, {}, {}, nil
    mock.module("config.rank_reward", brackets)
    -- Copies both ways, as real storage does: only what is saved lasts.
    mock.module("core.db", {
      get = function(collection, key)
        return copy(store[collection][key])
      end,
      set = function(collection, key, value)
        store[collection][key] = copy(value)
        steps[#steps + 1] = { saved = copy(value) }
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
        if id == failing_id then
          error("mail is down")
        end
        mails[#mails + 1] = copy({ to = id, template = template, items = items, params = params })
        steps[#steps + 1] = { mailed = id }
      end,
    })
    payout = mock.fresh("ranking.payout")
  end)

  local function pay(season, entries)
    return { payout.pay_season(season, entries) }
  end

  local function ranks()
    local result = {}
    for _, sent in ipairs(mails) do
      result[sent.to] = sent.params.rank
    end
    return result
  end

  describe("rewards", function()
    it("mails each player and closes the season", function()
      assert.same({ 4, 2221 }, pay(5, board(3000, 1700, 1000, 100)))
      assert.same({
        reward("p1", 5, 1, 1006, "title_champion"),
        reward("p2", 5, 2, 508),
        reward("p3", 5, 3, 507),
        reward("p4", 5, 4, 200),
      }, mails)
      assert.same({
        [5] = { paid = { p1 = true, p2 = true, p3 = true, p4 = true }, gems = 2221, closed = true },
      }, store.payout)
    end)

    it("closes an empty season", function()
      assert.same({ 0, 0 }, pay(5, {}))
      assert.same({}, mails)
      assert.same({ paid = {}, gems = 0, closed = true }, store.payout[5])
    end)

    it("pays every bracket and nobody past the last", function()
      local entries, expected, paid = {}, {}, {}
      for i = 1, 52 do
        entries[i] = { id = i + 100, score = 400 - i }
      end
      for i = 1, 50 do
        local gems = i == 1 and 1000 or i <= 3 and 505 or i <= 10 and 200 or 60
        expected[i] = reward(i + 100, 5, i, gems, i == 1 and "title_champion" or nil)
        paid[i + 100] = true
      end
      assert.same({ 50, 5810 }, pay(5, entries))
      assert.same(expected, mails)
      assert.same({ paid = paid, gems = 5810, closed = true }, store.payout[5])
    end)

    it("gives the title of any bracket that has one", function()
      brackets[2].title = "finalist"
      pay(5, board(300, 200))
      assert.same(reward("p2", 5, 2, 505, "title_finalist"), mails[2])
    end)

    for _, case in ipairs({
      { 0, 0 }, { 1, 0 }, { 499, 0 }, { 500, 1 }, { 999, 1 }, { 1000, 2 },
      { 19999, 39 }, { 20000, 40 }, { 20500, 40 }, { 1000000, 40 },
    }) do
      local score, bonus = case[1], case[2]
      it("adds " .. bonus .. " gems for a score of " .. score, function()
        assert.same({ 1, 1000 + bonus }, pay(5, board(score)))
        assert.same({ reward("p1", 5, 1, 1000 + bonus, "title_champion") }, mails)
      end)
    end

    for _, season in ipairs({ 4, 8, 12 }) do
      it("pays half as much again, rounded down, in grand final " .. season, function()
        assert.same({ 3, 3076 }, pay(season, board(30000, 500, 100)))
        assert.same({
          reward("p1", season, 1, 1560, "title_champion"),
          reward("p2", season, 2, 759),
          reward("p3", season, 3, 757),
        }, mails)
      end)
    end

    for _, season in ipairs({ 1, 2, 3, 6, 7, 9, 10 }) do
      it("pays the plain amount in season " .. season, function()
        assert.same({ 1, 1000 }, pay(season, board(100)))
      end)
    end

    it("leaves the entries and the sheet as they were", function()
      local entries, sheet = board(900, 900, 600), copy(brackets)
      banned = { p2 = true }
      pay(4, entries)
      assert.same(board(900, 900, 600), entries)
      assert.same(sheet, brackets)
    end)
  end)

  describe("ties", function()
    it("share a rank and skip the following ones", function()
      pay(5, board(400, 300, 300, 200, 200, 200, 100))
      assert.same({ p1 = 1, p2 = 2, p3 = 2, p4 = 4, p5 = 4, p6 = 4, p7 = 7 }, ranks())
    end)

    it("share the title", function()
      pay(5, board(400, 400, 300))
      assert.same({
        reward("p1", 5, 1, 1000, "title_champion"),
        reward("p2", 5, 1, 1000, "title_champion"),
        reward("p3", 5, 3, 505),
      }, mails)
    end)

    it("are all paid on the last rewarded rank", function()
      local entries = {}
      for i = 1, 51 do
        entries[i] = { id = "p" .. i, score = 400 - math.min(i, 50) }
      end
      entries[52] = { id = "p52", score = 100 }
      assert.same({ 51, 5870 }, pay(5, entries))
      assert.same(reward("p51", 5, 50, 60), mails[51])
    end)
  end)

  describe("bans", function()
    it("are asked of the account service once", function()
      pay(5, board(300, 200))
      assert.same({ { "account", "banned_ids" } }, calls)
    end)

    it("take away both rank and reward", function()
      banned = { p1 = true, p3 = true }
      assert.same({ 2, 1505 }, pay(5, board(400, 300, 200, 200)))
      assert.same({ reward("p2", 5, 1, 1000, "title_champion"), reward("p4", 5, 2, 505) }, mails)
      assert.same({ paid = { p2 = true, p4 = true }, gems = 1505, closed = true }, store.payout[5])
    end)

    it("do not break a tie", function()
      banned = { p2 = true }
      pay(5, board(300, 300, 300, 200))
      assert.same({ p1 = 1, p3 = 1, p4 = 3 }, ranks())
    end)

    it("put the payout off until they can be read", function()
      banned = nil
      assert.same({}, pay(5, board(300)))
      assert.same({}, steps)
      banned = {}
      assert.same({ 1, 1000 }, pay(5, board(300)))
    end)
  end)

  describe("ledger", function()
    it("reports a closed season's total and does nothing else", function()
      store.payout[5] = { paid = { old = true }, gems = 777, closed = true }
      banned = nil
      assert.same({ 0, 777 }, pay(5, board(300)))
      assert.same({}, steps)
      assert.same({}, calls)
    end)

    it("is kept per season", function()
      assert.same({ 1, 1000 }, pay(5, board(300)))
      assert.same({ 1, 1001 }, pay(6, board(500)))
      assert.same({ 0, 1000 }, pay(5, board(300, 200)))
      assert.equal(2, #mails)
    end)

    it("is saved after every mail and closed last", function()
      pay(5, board(300, 200))
      assert.same({
        { mailed = "p1" },
        { saved = { paid = { p1 = true }, gems = 1000 } },
        { mailed = "p2" },
        { saved = { paid = { p1 = true, p2 = true }, gems = 1505 } },
        { saved = { paid = { p1 = true, p2 = true }, gems = 1505, closed = true } },
      }, steps)
    end)

    it("lets an interrupted payout resume with the same ranks and nobody paid twice", function()
      local entries = board(400, 300, 300, 200)
      failing_id = "p3"
      assert.has_error(function()
        pay(5, entries)
      end)
      assert.same({ [5] = { paid = { p1 = true, p2 = true }, gems = 1505 } }, store.payout)

      failing_id, mails = nil, {}
      assert.same({ 2, 2210 }, pay(5, entries))
      assert.same({ reward("p3", 5, 2, 505), reward("p4", 5, 4, 200) }, mails)
      assert.same(
        { paid = { p1 = true, p2 = true, p3 = true, p4 = true }, gems = 2210, closed = true },
        store.payout[5]
      )
    end)

    it("is closed when everyone was already paid", function()
      store.payout[5] = { paid = { p1 = true }, gems = 1000 }
      assert.same({ 0, 1000 }, pay(5, board(300)))
      assert.same({ { saved = { paid = { p1 = true }, gems = 1000, closed = true } } }, steps)
    end)
  end)
end)
