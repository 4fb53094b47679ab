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

describe("import", function()
  local import, mailed

  local function refund(count)
    return { { 7, "achievement_refund", { { id = "gems", count = count } } } }
  end

  before_each(function()
    record("core.event", "on")
    mailed = record("service.mail", "send")
    import = mock.fresh("achievement.legacy").import
  end)

  it("folds in a record written as strings and refunds what can no longer be claimed", function()
    local player = { id = 7, stats = { kills = 4 }, achievements = {}, ach = {
      mask = "7", got = "1", shop_points = "209", counters = { killNum = "57", pvpWin = "-1", onlineSec = "19900" } } }
    assert.equal(3, import(player))
    assert.same({ id = 7, stats = { kills = 57, duels_won = 1, beta_days = 7, hours_played = 5 },
      achievements = { hunter = 1, founder = 1 }, dirty = { achievements = true } }, player)
    assert.same(refund(110), mailed)
  end)

  it("treats first-release rewards as taken and lowers nothing", function()
    local player = { id = 7, stats = { kills = 300 }, achievements = { hunter = 2 }, ach = { mask = 21 } }
    assert.equal(3, import(player))
    assert.same({ kills = 300, beta_days = 7, hours_played = 24 }, player.stats)
    assert.same({ hunter = 2, founder = 1, veteran = 1 }, player.achievements)
    assert.same({}, mailed)
  end)

  it("caps the refund, and unlocks nothing without a mask", function()
    local player = { id = 7, stats = {}, achievements = {}, ach = { shop_points = 9000 } }
    assert.equal(0, import(player))
    assert.same({ id = 7, stats = {}, achievements = {}, dirty = { achievements = true } }, player)
    assert.same(refund(500), mailed)
  end)

  it("leaves a player without an old record alone", function()
    local player = { id = 7, stats = {}, achievements = {} }
    assert.equal(0, import(player))
    assert.same({ id = 7, stats = {}, achievements = {} }, player)
    assert.same({}, mailed)
  end)
end)
