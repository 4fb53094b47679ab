-- Replaces a collaborator, and returns the list of the arguments of its calls.
local function record(module, name, answer)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = { ... }
    if answer then return answer(...) end
  end)
  return calls
end

describe("legacy.import", function()
  local import, mails

  before_each(function()
    record("core.event", "on")
    mails = record("service.mail", "send")
    import = mock.fresh("achievement.legacy").import
  end)

  it("folds in a record of strings, lowers nothing and pays a retired reward", function()
    local player = { id = 7, stats = { duels_won = 40 }, achievements = { duelist = 2 },
      ach = { mask = "23", got = "18", shop_points = "259",
        counters = { killNum = "-1", pvpWin = "12", onlineSec = "111599" } } }
    assert.equal(4, import(player))
    assert.same({ id = 7, stats = { kills = 10, duels_won = 40, beta_days = 7, hours_played = 30 },
      achievements = { duelist = 2, founder = 1, veteran = 1 }, dirty = { achievements = true } }, player)
    assert.same({ { 7, "achievement_refund", { { id = "gems", count = 115 } } } }, mails)
  end)

  it("takes the rewards of the first release as already paid", function()
    local player = { id = 7, stats = {}, achievements = {}, ach = { mask = 5, counters = { killNum = 37, pvpWin = 1 } } }
    assert.equal(2, import(player))
    assert.same({ id = 7, stats = { kills = 37, duels_won = 1, beta_days = 7 },
      achievements = { hunter = 1, founder = 1 }, dirty = { achievements = true } }, player)
    assert.same({}, mails)
  end)

  it("caps the refund of a record that has only shop points", function()
    local player = { id = 7, stats = {}, achievements = {}, ach = { shop_points = 9000 } }
    assert.equal(0, import(player))
    assert.same({ id = 7, stats = {}, achievements = {}, dirty = { achievements = true } }, player)
    assert.same({ { 7, "achievement_refund", { { id = "gems", count = 500 } } } }, mails)
  end)

  it("leaves a player without an old record alone", function()
    local player = { id = 7, stats = {}, achievements = {} }
    assert.equal(0, import(player))
    assert.same({ id = 7, stats = {}, achievements = {} }, player)
    assert.same({}, mails)
  end)
end)
