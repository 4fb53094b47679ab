-- Replaces a collaborator for the current test and returns the list of its calls.
local function record(module, name, answer)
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

local function letter(id, season, rank, gems, title)
  return { id, "season_reward", { { id = "gems", count = gems }, title and { id = title, count = 1 } },
    { season = season, rank = rank } }
end

describe("pay_season", function()
  local pay, ledger, banned, reads, calls, saves, mailed

  before_each(function()
    ledger, banned, saves = nil, {}, {}
    reads = record("core.db", "get", function() return ledger end)
    record("core.db", "set", function(...) saves[#saves + 1] = copy({ ... }) end)
    calls = record("core.rpc", "call", function() return banned end)
    mailed = record("service.mail", "send")
    pay = mock.fresh("ranking.payout").pay_season
  end)

  it("ranks around bans and ties and saves after every mail", function()
    mock.module("config.rank_reward",
      { { last_rank = 1, gems = 1000, title = "champion" }, { last_rank = 2, gems = 505 }, { last_rank = 4, gems = 200 } })
    banned = { x = true }
    assert.same({ 4, 2259 }, { pay(6, {
      { id = "x", score = 90000 }, { id = "a", score = 30000 }, { id = "b", score = 2000 },
      { id = "c", score = 2000 }, { id = "d", score = 999 }, { id = "e", score = 10 },
    }) })
    assert.same({ letter("a", 6, 1, 1040, "title_champion"), letter("b", 6, 2, 509), letter("c", 6, 2, 509),
      letter("d", 6, 4, 201) }, mailed)
    assert.same({ { "payout", 6 } }, reads)
    assert.same({ { "account", "banned_ids" } }, calls)
    assert.equal(5, #saves)
    assert.same({ "payout", 6, { paid = { a = true }, gems = 1040 } }, saves[1])
    assert.same({ "payout", 6, { paid = { a = true, b = true, c = true, d = true }, gems = 2259, closed = true } },
      saves[5])
  end)

  it("resumes a grand final without paying anyone twice", function()
    ledger = { paid = { a = true }, gems = 1500 }
    assert.same({ 1, 2260 }, { pay(4, { { id = "a", score = 5000 }, { id = "b", score = 1000 } }) })
    assert.same({ letter("b", 4, 2, 760) }, mailed)
  end)

  it("only reports the total of a closed season", function()
    ledger = { paid = {}, gems = 321, closed = true }
    assert.same({ 0, 321 }, { pay(5, { { id = "a", score = 500 } }) })
    assert.same({ {}, {}, {} }, { mailed, saves, calls })
  end)

  it("puts the payout off without a ban list", function()
    banned = nil
    assert.same({}, { pay(5, { { id = "a", score = 500 } }) })
    assert.same({ {}, {} }, { mailed, saves })
  end)
end)
