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

describe("legacy.import", function()
  local legacy, mails

  local function refund(count)
    return { { 7, "achievement_refund", { { id = "gems", count = count } } } }
  end

  before_each(function()
    mails = record("service.mail", "send")
    legacy = require("achievement.legacy")
  end)

  it("folds in a record of strings, lowers nothing and refunds the retired reward", function()
    local player = { id = 7, stats = { kills = 500 }, achievements = { hunter = 2 },
      ach = { mask = "23", got = "17", shop_points = "129",
        counters = { killNum = "40", pvpWin = "-1", onlineSec = "111599" } } }
    assert.equal(4, legacy.import(player))
    assert.same({ id = 7, dirty = { achievements = true },
      stats = { kills = 500, duels_won = 1, beta_days = 7, hours_played = 30 },
      achievements = { hunter = 2, founder = 1, veteran = 1 } }, player)
    assert.same(refund(102), mails)
  end)

  it("treats first-release rewards as already paid", function()
    local player = { id = 7, stats = {}, achievements = {}, ach = { mask = 5 } }
    assert.equal(2, legacy.import(player))
    assert.same({ id = 7, dirty = { achievements = true },
      stats = { kills = 10, beta_days = 7 }, achievements = { hunter = 1, founder = 1 } }, player)
    assert.same({}, mails)
  end)

  it("imports counters without a mask and caps the refund", function()
    local player = { id = 7, stats = { kills = 3 }, achievements = {},
      ach = { shop_points = 9000, counters = { killNum = 8, onlineSec = 7200 } } }
    assert.equal(0, legacy.import(player))
    assert.same({ kills = 8, hours_played = 2 }, player.stats)
    assert.same({}, player.achievements)
    assert.same(refund(500), mails)
  end)

  it("leaves a player without an old record alone", function()
    local player = { id = 7, stats = {}, achievements = {} }
    assert.equal(0, legacy.import(player))
    assert.same({ id = 7, stats = {}, achievements = {} }, player)
    assert.same({}, mails)
  end)
end)
