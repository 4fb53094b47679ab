local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

-- Replaces a collaborator, and returns the list of the arguments of its calls.
local function record(module, name, answer)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = { ... }
    if answer then return answer(...) end
  end)
  return calls
end

local function sheet(name, rows)
  mock.module("config." .. name, rows)
  mock.module("core.config", mock.fresh("core.config"))
end

describe("payout.pay_season", function()
  local pay, ledger, banned, reads, saves, calls, mails

  local function reward(id, season, rank, gems, title)
    return { id, "season_reward", { { id = "gems", count = gems }, title }, { season = season, rank = rank } }
  end

  before_each(function()
    ledger, banned, saves = nil, {}, {}
    sheet("rank_reward", {
      { id = 1, last_rank = 1, gems = 1000, title = "champion" },
      { id = 2, last_rank = 3, gems = 505 },
      { id = 3, last_rank = 4, gems = 200 },
    })
    reads = record("core.db", "get", function() return ledger end)
    record("core.db", "set", function(...) saves[#saves + 1] = copy({ ... }) end)
    calls = record("core.rpc", "call", function() return banned end)
    mails = record("service.mail", "send")
    pay = mock.fresh("ranking.payout").pay_season
  end)

  it("ranks past bans and ties, and saves after every mail", function()
    banned = { x = true }
    assert.same({ 4, 2265 }, { pay(6, {
      { id = "x", score = 90000 }, { id = "a", score = 30000 }, { id = "b", score = 3499 },
      { id = "c", score = 3499 }, { id = "d", score = 1500 }, { id = "e", score = 100 },
    }) })
    assert.same({
      reward("a", 6, 1, 1040, { id = "title_champion", count = 1 }),
      reward("b", 6, 2, 511), reward("c", 6, 2, 511), reward("d", 6, 4, 203),
    }, mails)
    assert.same({
      { "payout", 6, { paid = { a = true }, gems = 1040 } },
      { "payout", 6, { paid = { a = true, b = true }, gems = 1551 } },
      { "payout", 6, { paid = { a = true, b = true, c = true }, gems = 2062 } },
      { "payout", 6, { paid = { a = true, b = true, c = true, d = true }, gems = 2265 } },
      { "payout", 6, { paid = { a = true, b = true, c = true, d = true }, gems = 2265, closed = true } },
    }, saves)
    assert.same({ { "payout", 6 } }, reads)
    assert.same({ { "account", "banned_ids" } }, calls)
  end)

  it("resumes a grand final without paying anyone twice", function()
    ledger = { paid = { a = true }, gems = 1560 }
    assert.same({ 1, 2320 }, { pay(8, { { id = "a", score = 30000 }, { id = "b", score = 1000 } }) })
    assert.same({ reward("b", 8, 2, 760) }, mails)
    assert.same({ "payout", 8, { paid = { a = true, b = true }, gems = 2320, closed = true } }, saves[2])
  end)

  it("does nothing for a closed season", function()
    ledger = { paid = {}, gems = 77, closed = true }
    assert.same({ 0, 77 }, { pay(6, { { id = "a", score = 500 } }) })
    assert.same({ {}, {}, {} }, { mails, saves, calls })
  end)

  it("puts the payout off without a ban list", function()
    banned = nil
    assert.same({}, { pay(6, { { id = "a", score = 500 } }) })
    assert.same({ {}, {} }, { mails, saves })
  end)
end)
