local HOUR, DAY = 3600, 86400
local RESET = 1727989200 -- start of game day 20000: a Friday, 05:00 in the realm (UTC+8)
local NOW = RESET + 7 * HOUR
local clock, sent, emitted, listeners, routes

local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

-- Stops the clock and records what leaves the module under test.
local function isolate()
  clock = mock.clock(NOW)
  sent, emitted, listeners, routes = {}, {}, {}, {}
  mock.field(require("core.rpc"), "send", function(...) sent[#sent + 1] = copy({ ... }) end)
  mock.field(require("core.event"), "emit", function(...) emitted[#emitted + 1] = { ... } end)
  mock.field(require("core.event"), "on", function(name, fn) listeners[name] = fn end)
  mock.field(require("core.router"), "register", function(prefix, handlers) routes[prefix] = handlers end)
end

describe("payout.pay_season", function()
  local pay, stored, saves, banned, calls
  before_each(function()
    isolate()
    stored, saves, banned, calls = {}, {}, {}, {}
    mock.field(require("core.rpc"), "call", function(...) calls[#calls + 1] = { ... } return banned end)
    mock.field(require("core.db"), "get", function(collection, key) return copy(stored[collection .. key]) end)
    mock.field(require("core.db"), "set", function(collection, key, value)
      stored[collection .. key] = copy(value)
      saves[#saves + 1] = { collection, key, copy(value), mails = #sent }
    end)
    pay = mock.fresh("ranking.payout").pay_season
  end)
  local function entries(...)
    local list = {}
    for i, score in ipairs({ ... }) do list[i] = { id = "p" .. i, score = score } end
    return list
  end
  local function mailed()
    local list = {}
    for i, m in ipairs(sent) do list[i] = { m[3], m[4].params.rank, m[4].items[1].count } end
    return list
  end
  it("mails rewards and saves after each", function()
    assert.same({ 2, 1505 }, { pay(5, entries(400, 300)) })
    assert.same({ { "account", "banned_ids" } }, calls)
    assert.same({
      { "mail", "deliver", "p1", { template = "season_reward", params = { season = 5, rank = 1 }, expires_at = NOW + 30 * DAY,
        items = { { id = "gems", count = 1000 }, { id = "title_champion", count = 1 } } } },
      { "mail", "deliver", "p2", { template = "season_reward", params = { season = 5, rank = 2 }, expires_at = NOW + 30 * DAY,
        items = { { id = "gems", count = 505 } } } },
    }, sent)
    assert.same({
      { "payout", 5, { paid = { p1 = true }, gems = 1000 }, mails = 1 },
      { "payout", 5, { paid = { p1 = true, p2 = true }, gems = 1505 }, mails = 2 },
      { "payout", 5, { paid = { p1 = true, p2 = true }, gems = 1505, closed = true }, mails = 2 },
    }, saves)
  end)
  it("closes an empty season", function()
    assert.same({ 0, 0 }, { pay(5, {}) })
    assert.same({ paid = {}, gems = 0, closed = true }, stored.payout5)
  end)
  it("leaves a closed season alone", function()
    stored.payout5 = { paid = {}, gems = 77, closed = true }
    assert.same({ 0, 77 }, { pay(5, entries(400)) })
    assert.same({ {}, {}, {} }, { sent, saves, calls })
  end)
  it("waits for the ban list", function()
    banned = nil
    assert.is_nil((pay(5, entries(400))))
    assert.same({ {}, {} }, { sent, saves })
  end)
  it("shares ranks between equal scores", function()
    pay(5, entries(400, 300, 300, 200))
    assert.same({ { "p1", 1, 1000 }, { "p2", 2, 505 }, { "p3", 2, 505 }, { "p4", 4, 200 } }, mailed())
  end)
  it("gives banned players no rank", function()
    banned = { p1 = true, p3 = true }
    assert.same({ 2, 1505 }, { pay(5, entries(400, 300, 200, 200)) })
    assert.same({ { "p2", 1, 1000 }, { "p4", 2, 505 } }, mailed())
  end)
  it("resumes without paying twice", function()
    stored.payout5 = { paid = { p1 = true }, gems = 1000 }
    assert.same({ 1, 1505 }, { pay(5, entries(400, 300)) })
    assert.same({ { "p2", 2, 505 } }, mailed())
  end)
  it("adds a gem per 500 points, up to 40", function()
    pay(5, entries(20500, 19999, 1000, 500, 499))
    assert.same({ { "p1", 1, 1040 }, { "p2", 2, 544 }, { "p3", 3, 507 }, { "p4", 4, 201 }, { "p5", 5, 200 } }, mailed())
  end)
  for season, want in ipairs({ 1507, 1507, 1507, 2260, 1507, 1507, 1507, 2260 }) do
    it("pays half as much again only in finals: season " .. season, function()
      assert.same({ 2, want }, { pay(season, entries(1000, 300)) })
      assert.equal(season % 4 == 0 and 757 or 505, mailed()[2][3])
    end)
  end
  it("pays nobody past the last bracket", function()
    local scores = {}
    for i = 1, 52 do scores[i] = 400 - i end
    assert.same({ 50, 5810 }, { pay(5, entries(table.unpack(scores))) })
    assert.is_nil(stored.payout5.paid.p51)
  end)
end)
