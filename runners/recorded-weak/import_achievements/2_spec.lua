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

describe("legacy.import", function()
  local legacy, mails

  local function refund(count)
    return { { 7, "achievement_refund", { { id = "gems", count = count } } } }
  end

  before_each(function()
    capture("core.event", "on")
    mails = capture("service.mail", "send")
    legacy = mock.fresh("achievement.legacy")
  end)

  it("folds in a record of strings, lowers nothing and refunds a retired reward", function()
    local player = { id = 7, stats = { duels_won = 60 }, achievements = { duelist = 2 }, ach = {
      mask = "23", got = "3", shop_points = "259",
      counters = { killNum = "-1", pvpWin = "55", onlineSec = "109000" },
    } }
    assert.equal(4, legacy.import(player))
    assert.same({ id = 7, dirty = { achievements = true },
      stats = { kills = 10, duels_won = 60, beta_days = 7, hours_played = 30 },
      achievements = { hunter = 1, duelist = 2, founder = 1 } }, player)
    assert.same(refund(115), mails)
  end)

  it("takes the rewards of a first-release save as paid", function()
    local player = { id = 7, stats = {}, achievements = {}, ach = { mask = 5 } }
    assert.equal(2, legacy.import(player))
    assert.same({ id = 7, dirty = { achievements = true },
      stats = { kills = 10, beta_days = 7 }, achievements = { hunter = 1, founder = 1 } }, player)
    assert.same({}, mails)
  end)

  it("imports counters without a mask, and caps the refund", function()
    local player = { id = 7, stats = {}, achievements = {},
      ach = { shop_points = 9000, counters = { killNum = 7, pvpWin = 1 } } }
    assert.equal(0, legacy.import(player))
    assert.same({ id = 7, dirty = { achievements = true },
      stats = { kills = 7, duels_won = 1 }, achievements = {} }, player)
    assert.same(refund(500), mails)
  end)

  it("leaves a player without an old record alone", function()
    local player = { id = 7, stats = {}, achievements = {} }
    assert.equal(0, legacy.import(player))
    assert.same({ id = 7, stats = {}, achievements = {} }, player)
    assert.same({}, mails)
  end)
end)
