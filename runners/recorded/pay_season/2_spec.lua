-- Replaces a collaborator for one test and returns the list of its calls' arguments.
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

describe("payout.pay_season", function()
  local payout, stored, banned, reads, calls, mails, saves

  local function mail(id, season, rank, gems, title)
    return { id, "season_reward", { { id = "gems", count = gems }, title }, { season = season, rank = rank } }
  end

  before_each(function()
    stored, banned, saves = nil, {}, {}
    reads = record("core.db", "get", function() return stored end)
    record("core.db", "set", function(collection, key, ledger)
      local paid = {}
      for id, value in pairs(ledger.paid) do paid[id] = value end
      saves[#saves + 1] = { collection, key, paid, ledger.gems, ledger.closed }
    end)
    calls = record("core.rpc", "call", function() return banned end)
    mails = record("service.mail", "send")
    payout = require("ranking.payout")
  end)

  it("skips banned players, shares tied ranks and saves after every mail", function()
    banned = { x = true }
    assert.same({ 4, 2255 }, { payout.pay_season(6, {
      { id = "x", score = 90000 }, { id = "a", score = 30000 },
      { id = "b", score = 1000 }, { id = "c", score = 1000 }, { id = "d", score = 999 },
    }) })
    assert.same({
      mail("a", 6, 1, 1040, { id = "title_champion", count = 1 }),
      mail("b", 6, 2, 507), mail("c", 6, 2, 507), mail("d", 6, 4, 201),
    }, mails)
    assert.same({
      { "payout", 6, { a = true }, 1040 },
      { "payout", 6, { a = true, b = true }, 1547 },
      { "payout", 6, { a = true, b = true, c = true }, 2054 },
      { "payout", 6, { a = true, b = true, c = true, d = true }, 2255 },
      { "payout", 6, { a = true, b = true, c = true, d = true }, 2255, true },
    }, saves)
    assert.same({ { "payout", 6 } }, reads)
    assert.same({ { "account", "banned_ids" } }, calls)
  end)

  it("resumes a grand final, paying only unpaid players within the brackets", function()
    stored = { paid = {}, gems = 5000 }
    local entries = {}
    for rank = 1, 51 do
      entries[rank] = { id = rank, score = 1100 - rank }
      stored.paid[rank] = rank ~= 2 and rank ~= 51 or nil
    end
    assert.same({ 1, 5760 }, { payout.pay_season(4, entries) })
    assert.same({ mail(2, 4, 2, 760) }, mails)
  end)

  it("only reports the total for a closed season", function()
    stored = { paid = {}, gems = 77, closed = true }
    assert.same({ 0, 77 }, { payout.pay_season(5, { { id = "a", score = 900 } }) })
    assert.same({}, mails)
    assert.same({}, saves)
  end)

  it("puts the payout off when the bans cannot be read", function()
    banned = nil
    assert.is_nil(payout.pay_season(5, { { id = "a", score = 900 } }))
    assert.same({}, mails)
    assert.same({}, saves)
  end)
end)
