describe("payout.pay_season", function()
  local calls

  -- A fake that records its arguments under calls[name] and returns the given result.
  local function record(name, result)
    calls[name] = {}
    return function(...)
      table.insert(calls[name], { ... })
      return result
    end
  end

  before_each(function()
    calls = {}
  end)

  local saves
  local function load(ledger, banned)
    saves = {}
    mock.module("core.db", {
      get = record("get", ledger),
      set = function(collection, key, value)
        local paid = {}
        for id, flag in pairs(value.paid) do paid[id] = flag end
        saves[#saves + 1] = { collection, key, { paid = paid, gems = value.gems, closed = value.closed } }
      end,
    })
    mock.module("core.rpc", { call = record("rpc", banned) })
    mock.module("service.mail", { send = record("mail") })
    return mock.fresh("ranking.payout")
  end
  local function letter(id, season, rank, gems, title)
    return { id, "season_reward", { { id = "gems", count = gems }, title }, { season = season, rank = rank } }
  end

  it("ranks around bans and ties, saving after each mail", function()
    local payout = load(nil, { x = true })
    assert.same({ 4, 2254 }, { payout.pay_season(5, {
      { id = "x", score = 99999 }, { id = "a", score = 30000 }, { id = "b", score = 1000 },
      { id = "c", score = 1000 }, { id = "d", score = 499 },
    }) })
    assert.same({ letter("a", 5, 1, 1040, { id = "title_champion", count = 1 }), letter("b", 5, 2, 507),
      letter("c", 5, 2, 507), letter("d", 5, 4, 200) }, calls.mail)
    assert.same({ { "payout", 5 } }, calls.get)
    assert.same({ { "account", "banned_ids" } }, calls.rpc)
    assert.equal(5, #saves)
    assert.same({ "payout", 5, { paid = { a = true }, gems = 1040 } }, saves[1])
    assert.same({ "payout", 5, { paid = { a = true, b = true, c = true, d = true }, gems = 2254, closed = true } },
      saves[5])
  end)

  it("resumes a grand final without paying twice or past the last bracket", function()
    mock.field(require("core.config"), "rows", function()
      return { { last_rank = 1, gems = 1000 }, { last_rank = 2, gems = 505 } }
    end)
    local payout = load({ paid = { a = true }, gems = 1500 }, {})
    assert.same({ 1, 2257 }, { payout.pay_season(4, {
      { id = "a", score = 400 }, { id = "b", score = 300 }, { id = "c", score = 200 },
    }) })
    assert.same({ letter("b", 4, 2, 757) }, calls.mail)
  end)

  it("does nothing for a closed season", function()
    local payout = load({ paid = {}, gems = 77, closed = true }, {})
    assert.same({ 0, 77 }, { payout.pay_season(5, { { id = "a", score = 400 } }) })
    assert.same({}, calls.mail)
    assert.same({}, saves)
  end)

  it("puts the payout off without a ban list", function()
    assert.is_nil((load(nil, nil).pay_season(5, { { id = "a", score = 400 } })))
    assert.same({}, calls.mail)
    assert.same({}, saves)
  end)
end)
