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

-- Replaces a function for one test; returns the list of its calls, with arguments as they were then.
local function record(module, name, behaviour)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = copy({ ... })
    if behaviour then
      return behaviour(...)
    end
  end)
  return calls
end

describe("pay_season", function()
  local payout, store, banned, calls, mails, saves, failing
  local function entries(...)
    local list = {}
    for i, score in ipairs({ ... }) do
      list[i] = { id = "p" .. i, score = score }
    end
    return list
  end
  local function letter(id, gems, rank, season)
    local items = { { id = "gems", count = gems }, rank == 1 and { id = "title_champion", count = 1 } or nil }
    return { id, "season_reward", items, { season = season or 5, rank = rank } }
  end
  before_each(function()
    store, banned, failing = {}, {}, nil
    record("core.db", "get", function(collection, key) return collection == "payout" and copy(store[key]) or nil end)
    saves = record("core.db", "set", function(_, key, value) store[key] = copy(value) end)
    calls = record("core.rpc", "call", function() return banned end)
    mails = record("service.mail", "send", function(id)
      if id == failing then
        error("mail is down")
      end
    end)
    payout = mock.fresh("ranking.payout")
  end)

  it("mails rewards, saves after each and closes", function()
    assert.same({ 2, 1505 }, { payout.pay_season(5, entries(400, 300)) })
    assert.same({ letter("p1", 1000, 1), letter("p2", 505, 2) }, mails)
    assert.same({ { "account", "banned_ids" } }, calls)
    assert.same({
      { "payout", 5, { paid = { p1 = true }, gems = 1000 } },
      { "payout", 5, { paid = { p1 = true, p2 = true }, gems = 1505 } },
      { "payout", 5, { paid = { p1 = true, p2 = true }, gems = 1505, closed = true } },
    }, saves)
  end)
  it("closes an empty season", function()
    assert.same({ 0, 0 }, { payout.pay_season(5, {}) })
    assert.same({ paid = {}, gems = 0, closed = true }, store[5])
  end)
  it("does nothing for a closed season", function()
    store[5] = { paid = {}, gems = 77, closed = true }
    assert.same({ 0, 77 }, { payout.pay_season(5, entries(400)) })
    assert.same({ {}, {}, {} }, { calls, mails, saves })
  end)
  it("puts the payout off without a ban list", function()
    banned = nil
    assert.same({}, { payout.pay_season(5, entries(400)) })
    assert.same({ {}, {} }, { mails, saves })
  end)
  it("shares ranks between equal scores", function()
    assert.same({ 4, 2210 }, { payout.pay_season(5, entries(400, 300, 300, 200)) })
    assert.same({ letter("p1", 1000, 1), letter("p2", 505, 2), letter("p3", 505, 2), letter("p4", 200, 4) }, mails)
  end)
  it("gives banned players no rank", function()
    banned = { p1 = true, p3 = true }
    assert.same({ 2, 1505 }, { payout.pay_season(5, entries(400, 300, 200, 200)) })
    assert.same({ letter("p2", 1000, 1), letter("p4", 505, 2) }, mails)
  end)
  it("resumes without paying twice", function()
    store[5] = { paid = { p1 = true }, gems = 1000 }
    assert.same({ 1, 1505 }, { payout.pay_season(5, entries(400, 300)) })
    assert.same({ letter("p2", 505, 2) }, mails)
  end)
  it("does not record a mail that failed", function()
    failing = "p2"
    assert.has_error(function() payout.pay_season(5, entries(400, 300)) end)
    assert.same({ paid = { p1 = true }, gems = 1000 }, store[5])
  end)
  it("pays nobody past the last bracket", function()
    local list = {}
    for i = 1, 52 do
      list[i] = { id = "p" .. i, score = 400 - i }
    end
    assert.same({ 50, 5810 }, { payout.pay_season(5, list) })
    assert.same(letter("p50", 60, 50), mails[#mails])
    assert.is_nil(store[5].paid.p51)
  end)
  for _, c in ipairs({ { 499, 0 }, { 500, 1 }, { 19999, 39 }, { 20000, 40 }, { 90000, 40 } }) do
    it("adds a bonus for a score of " .. c[1], function()
      assert.same({ 1, 1000 + c[2] }, { payout.pay_season(5, entries(c[1])) })
      assert.same({ letter("p1", 1000 + c[2], 1) }, mails)
    end)
  end
  for season, gems in ipairs({ 1003, 1003, 1003, 1504, 1003, 1003, 1003, 1504 }) do
    it("pays half as much again only in grand finals: season " .. season, function()
      assert.same({ 1, gems }, { payout.pay_season(season, entries(1500)) })
      assert.same({ letter("p1", gems, 1, season) }, mails)
    end)
  end
end)
