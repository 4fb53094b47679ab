local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

-- Replaces a collaborator's function; returns the list of argument lists it is called with.
local function record(module, name, answer)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = copy({ ... })
    if answer then return answer(...) end
  end)
  return calls
end

describe("pay_season", function()
  local M, stored, banned, gets, sets, calls, mails, fail_for
  before_each(function()
    stored, banned, fail_for = nil, {}, nil
    gets = record("core.db", "get", function() return copy(stored) end)
    sets = record("core.db", "set", function(_, _, value) stored = copy(value) end)
    calls = record("core.rpc", "call", function() return banned end)
    mails = record("service.mail", "send", function(id) if id == fail_for then error("mail down") end end)
    M = mock.fresh("ranking.payout")
  end)
  local function board(...)
    local entries = {}
    for i, score in ipairs({ ... }) do entries[i] = { id = "p" .. i, score = score } end
    return entries
  end
  local function paid()
    local list = {}
    for i, m in ipairs(mails) do list[i] = { m[1], m[4].rank, m[3][1].count } end
    return list
  end

  it("mails rewards and saves after each", function()
    assert.same({ 2, 1508 }, { M.pay_season(5, board(1000, 999)) })
    assert.same({
      { "p1", "season_reward", { { id = "gems", count = 1002 }, { id = "title_champion", count = 1 } },
        { season = 5, rank = 1 } },
      { "p2", "season_reward", { { id = "gems", count = 506 } }, { season = 5, rank = 2 } },
    }, mails)
    assert.same({
      { "payout", 5, { paid = { p1 = true }, gems = 1002 } },
      { "payout", 5, { paid = { p1 = true, p2 = true }, gems = 1508 } },
      { "payout", 5, { paid = { p1 = true, p2 = true }, gems = 1508, closed = true } },
    }, sets)
    assert.same({ { "payout", 5 } }, gets)
    assert.same({ { "account", "banned_ids" } }, calls)
  end)
  it("closes an empty season", function()
    assert.same({ 0, 0 }, { M.pay_season(5, {}) })
    assert.same({ paid = {}, gems = 0, closed = true }, stored)
  end)
  it("does nothing for a closed season", function()
    stored = { paid = {}, gems = 77, closed = true }
    assert.same({ 0, 77 }, { M.pay_season(5, board(100)) })
    assert.same({ {}, {}, {} }, { mails, sets, calls })
  end)
  it("puts off the payout without a ban list", function()
    banned = nil
    assert.same({}, { M.pay_season(5, board(100)) })
    assert.same({ {}, {} }, { mails, sets })
  end)
  it("shares ranks between equal scores", function()
    M.pay_season(5, board(400, 300, 300, 200, 200))
    assert.same({ { "p1", 1, 1000 }, { "p2", 2, 505 }, { "p3", 2, 505 }, { "p4", 4, 200 }, { "p5", 4, 200 } }, paid())
  end)
  it("gives banned players no rank", function()
    banned = { p1 = true, p3 = true }
    assert.same({ 2, 1505 }, { M.pay_season(5, board(400, 300, 200, 200)) })
    assert.same({ { "p2", 1, 1000 }, { "p4", 2, 505 } }, paid())
  end)
  it("resumes without paying twice", function()
    stored = { paid = { p1 = true }, gems = 1000 }
    assert.same({ 1, 1505 }, { M.pay_season(5, board(400, 300)) })
    assert.same({ { "p2", 2, 505 } }, paid())
  end)
  it("does not record a mail that failed", function()
    fail_for = "p2"
    assert.has_error(function() M.pay_season(5, board(400, 300)) end)
    assert.same({ paid = { p1 = true }, gems = 1000 }, stored)
  end)
  it("pays nobody past the last bracket", function()
    local entries = {}
    for i = 1, 52 do entries[i] = { id = i, score = 400 - i } end
    assert.same({ 50, 5810 }, { M.pay_season(5, entries) })
    assert.is_nil(stored.paid[51])
  end)
  it("caps the score bonus", function()
    M.pay_season(5, board(90000, 20000, 19999))
    assert.same({ { "p1", 1, 1040 }, { "p2", 2, 545 }, { "p3", 3, 544 } }, paid())
  end)
  for id = 1, 9 do
    it("pays half as much again only in a grand final: season " .. id, function()
      local final = id == 4 or id == 8
      assert.same({ 2, final and 2260 or 1507 }, { M.pay_season(id, board(1000, 100)) })
      assert.same({ { "p1", 1, final and 1503 or 1002 }, { "p2", 2, final and 757 or 505 } }, paid())
    end)
  end
end)
