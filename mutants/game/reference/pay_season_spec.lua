local saved = {}

-- With no module given, the next `require` loads the real one afresh.
local function mock(name, module)
  saved[name] = saved[name] or { package.loaded[name] }
  package.loaded[name] = module
end

local function restore()
  for name, entry in pairs(saved) do
    package.loaded[name] = entry[1]
  end
  saved = {}
end

local calls

local function recorder(name)
  calls[name] = {}
  return function(...)
    table.insert(calls[name], { ... })
  end
end

describe("pay_season", function()
  local stored, banned, writes, pay

  local function entries(...)
    local list = {}
    for id, score in ipairs({ ... }) do
      list[id] = { id = id, score = score }
    end
    return list
  end

  local function letter(id, rank, gems)
    local items = { { id = "gems", count = gems }, rank == 1 and { id = "title_champion", count = 1 } or nil }
    return { id, "season_reward", items, { season = 5, rank = rank } }
  end

  before_each(function()
    calls, stored, banned, writes = {}, nil, {}, {}
    mock("core.db", {
      get = function() return stored end,
      set = function(collection, key, ledger)
        stored = ledger
        table.insert(writes, { collection, key, ledger.gems, ledger.closed })
      end,
    })
    mock("core.rpc", { call = function() return banned end })
    mock("service.mail", { send = recorder("mail") })
    mock("ranking.payout")
    pay = require("ranking.payout").pay_season
  end)
  after_each(restore)

  it("shares ranks on ties and gives banned players none", function()
    banned = { [2] = true }
    assert.same({ 4, 2263 }, { pay(5, entries(25000, 9000, 3000, 3000, 999)) })
    assert.same({ letter(1, 1, 1040), letter(3, 2, 511), letter(4, 2, 511), letter(5, 4, 201) }, calls.mail)
    assert.same({ closed = true, gems = 2263, paid = { true, [3] = true, [4] = true, [5] = true } }, stored)
  end)

  it("saves after each mail and on closing", function()
    pay(5, entries(20, 10))
    assert.same({ { "payout", 5, 1000 }, { "payout", 5, 1505 }, { "payout", 5, 1505, true } }, writes)
  end)

  it("resumes a payout, and never reopens one", function()
    stored = { paid = { true }, gems = 1000 }
    assert.same({ 1, 1505 }, { pay(5, entries(20, 10)) })
    assert.same({ 0, 1505 }, { pay(5, entries(20, 10, 5)) })
    assert.same({ letter(2, 2, 505) }, calls.mail)
  end)

  it("waits for the ban list", function()
    banned = nil
    assert.is_nil(pay(5, entries(20)))
    assert.same({}, writes)
    assert.same({}, calls.mail)
  end)

  it("pays half as much again in a grand final", function()
    assert.same({ 2, 1500 + 757 }, { pay(8, entries(20, 10)) })
  end)

  it("pays nothing below the last bracket", function()
    local list = {}
    for id = 1, 52 do
      list[id] = { id = id, score = 100 - id }
    end
    assert.equal(50, (pay(5, list)))
  end)

  it("does not record a mail that failed as paid", function()
    require("service.mail").send = function() error("mail is down") end
    assert.is_false((pcall(pay, 5, entries(20))))
    assert.same({}, writes)
  end)

  it("sees no tie with a banned player", function()
    banned = { [2] = true }
    pay(5, entries(30, 20, 20))
    assert.same({ letter(1, 1, 1000), letter(3, 2, 505) }, calls.mail)
  end)
end)
