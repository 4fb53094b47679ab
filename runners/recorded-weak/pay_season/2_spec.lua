-- Replaces a collaborator's function, and returns the list of its calls' arguments.
local function capture(module, name, answer)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = { ... }
    if answer then
      return answer(...)
    end
  end)
  return calls
end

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

describe("payout.pay_season", function()
  local payout, ledger, banned, reads, saves, calls, mails

  local function letter(id, season, rank, gems, title)
    return { id, "season_reward", { { id = "gems", count = gems }, title and { id = title, count = 1 } },
      { season = season, rank = rank } }
  end

  before_each(function()
    ledger, banned, saves = nil, {}, {}
    reads = capture("core.db", "get", function()
      return ledger
    end)
    capture("core.db", "set", function(...)
      saves[#saves + 1] = copy({ ... })
    end)
    calls = capture("core.rpc", "call", function()
      return banned
    end)
    mails = capture("service.mail", "send")
    payout = mock.fresh("ranking.payout")
  end)

  it("ranks past bans and ties, and saves after every mail", function()
    banned = { x = true }
    assert.same({ 4, 2274 }, { payout.pay_season(6, {
      { id = "a", score = 30000 }, { id = "x", score = 9000 }, { id = "b", score = 5000 },
      { id = "c", score = 5000 }, { id = "d", score = 2499 },
    }) })
    assert.same({ letter("a", 6, 1, 1040, "title_champion"), letter("b", 6, 2, 515),
      letter("c", 6, 2, 515), letter("d", 6, 4, 204) }, mails)
    assert.same({ { "payout", 6 } }, reads)
    assert.same({ { "account", "banned_ids" } }, calls)
    assert.equal(5, #saves)
    assert.same({ "payout", 6, { paid = { a = true }, gems = 1040 } }, saves[1])
    assert.same({ "payout", 6, { paid = { a = true, b = true, c = true, d = true }, gems = 2274, closed = true } },
      saves[5])
  end)

  it("resumes a grand final, and pays nobody twice or below the last bracket", function()
    mock.module("config.rank_reward", { { last_rank = 2, gems = 505 } })
    ledger = { paid = { a = true }, gems = 1500 }
    assert.same({ 1, 2260 }, { payout.pay_season(8, {
      { id = "a", score = 3000 }, { id = "b", score = 1000 }, { id = "c", score = 900 },
    }) })
    assert.same({ letter("b", 8, 2, 760) }, mails)
  end)

  it("pays nothing for a closed season", function()
    ledger = { paid = {}, gems = 321, closed = true }
    assert.same({ 0, 321 }, { payout.pay_season(6, { { id = "a", score = 100 } }) })
    assert.same({ {}, {}, {} }, { mails, saves, calls })
  end)

  it("puts the payout off without a ban list", function()
    banned = nil
    assert.is_nil(payout.pay_season(6, { { id = "a", score = 100 } }))
    assert.same({ {}, {} }, { mails, saves })
  end)
end)
