local NOW = 1728000000 -- Friday 08:00 in the realm; game day 20000 began three hours ago
local calls

-- Replaces a collaborator's function, and notes its arguments under calls[name].
local function record(module, name, answer)
  mock.field(require(module), name, function(...)
    calls[name] = calls[name] or {}
    table.insert(calls[name], { ... })
    if answer then
      return answer(...)
    end
  end)
end

describe("payout.pay_season", function()
  local payout, ledger, banned, saves

  local function copy(value)
    if type(value) ~= "table" then return value end
    local result = {}
    for k, v in pairs(value) do result[k] = copy(v) end
    return result
  end
  local function letter(id, season, rank, gems, title)
    return { id, "season_reward", { { id = "gems", count = gems }, title and { id = title, count = 1 } },
      { season = season, rank = rank } }
  end

  before_each(function()
    calls, saves, ledger, banned = {}, {}, nil, {}
    record("core.db", "get", function() return ledger end)
    record("core.rpc", "call", function() return banned end)
    record("service.mail", "send")
    mock.field(require("core.db"), "set", function(...) saves[#saves + 1] = copy({ ... }) end)
    payout = mock.fresh("ranking.payout")
  end)

  it("skips the banned, shares ranks and saves after every mail", function()
    banned = { x = true }
    assert.same({ 4, 2274 }, { payout.pay_season(6, { { id = "a", score = 30000 }, { id = "x", score = 9000 },
      { id = "b", score = 5000 }, { id = "c", score = 5000 }, { id = "d", score = 2499 } }) })
    assert.same({ get = { { "payout", 6 } }, call = { { "account", "banned_ids" } },
      send = { letter("a", 6, 1, 1040, "title_champion"), letter("b", 6, 2, 515), letter("c", 6, 2, 515),
        letter("d", 6, 4, 204) } }, calls)
    local all = { a = true, b = true, c = true, d = true }
    assert.same({
      { "payout", 6, { paid = { a = true }, gems = 1040 } },
      { "payout", 6, { paid = { a = true, b = true }, gems = 1555 } },
      { "payout", 6, { paid = { a = true, b = true, c = true }, gems = 2070 } },
      { "payout", 6, { paid = all, gems = 2274 } },
      { "payout", 6, { paid = all, gems = 2274, closed = true } },
    }, saves)
  end)

  it("resumes a grand final, paying nobody twice or beyond the last bracket", function()
    mock.module("config.rank_reward", { { id = 1, last_rank = 2, gems = 505 } })
    ledger = { paid = { a = true }, gems = 300 }
    assert.same({ 1, 1063 }, { payout.pay_season(8,
      { { id = "a", score = 9000 }, { id = "b", score = 2000 }, { id = "c", score = 700 } }) })
    assert.same({ letter("b", 8, 2, 763) }, calls.send)
    assert.same({ "payout", 8, { paid = { a = true, b = true }, gems = 1063, closed = true } }, saves[2])
  end)

  it("only reports the total of a closed season", function()
    ledger = { paid = {}, gems = 77, closed = true }
    assert.same({ 0, 77 }, { payout.pay_season(6, { { id = "a", score = 900 } }) })
    assert.same({ get = { { "payout", 6 } } }, calls)
    assert.same({}, saves)
  end)

  it("puts the payout off without a ban list", function()
    banned = nil
    assert.same({}, { payout.pay_season(6, { { id = "a", score = 900 } }) })
    assert.is_nil(calls.send)
    assert.same({}, saves)
  end)
end)
