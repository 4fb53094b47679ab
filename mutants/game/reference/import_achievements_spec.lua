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

describe("import", function()
  local import

  local function imported(old, stats, achievements)
    local p = { id = 7, ach = old, stats = stats or {}, achievements = achievements or {} }
    return p, import(p)
  end

  local function refund(count)
    return { 7, "achievement_refund", { { id = "gems", count = count } } }
  end

  before_each(function()
    calls = {}
    mock("core.event", { on = function() end })
    mock("service.mail", { send = recorder("mail") })
    mock("achievement.legacy")
    import = require("achievement.legacy").import
  end)
  after_each(restore)

  it("does nothing without an old record, and clears an empty one", function()
    assert.same({ { id = 7, stats = {}, achievements = {} }, 0 }, { imported(nil) })
    assert.same({ { id = 7, stats = {}, achievements = {}, dirty = { achievements = true } }, 0 }, { imported({}) })
    assert.same({}, calls.mail)
  end)

  it("takes every unlocked reward as paid when there is no `got`", function()
    local p, unlocked = imported({ mask = "21" }, nil, { veteran = 2 })
    assert.equal(3, unlocked)
    assert.same({ hunter = 1, founder = 1, veteran = 2 }, p.achievements)
    assert.same({ kills = 10, beta_days = 7, hours_played = 24 }, p.stats)
    assert.same({}, calls.mail)
  end)

  it("leaves waiting rewards to be claimed, but pays retired ones", function()
    local p = imported({ mask = 7, got = "2", shop_points = 20, counters = { killNum = 55 } })
    assert.same({ duelist = 1, founder = 1 }, p.achievements)
    assert.same({ kills = 55, duels_won = 1, beta_days = 7 }, p.stats)
    imported({ mask = 4, got = 0 })
    assert.same({ refund(92), refund(90) }, calls.mail)
  end)

  it("converts counters and lowers no statistic", function()
    local p = imported({ counters = { killNum = "1", pvpWin = -1, onlineSec = 10799 } })
    assert.same({ kills = 1, hours_played = 2 }, p.stats)
    assert.same({ kills = 9 }, imported({ counters = { killNum = 8 } }, { kills = 9 }).stats)
  end)

  it("refunds a gem for ten shop points, up to 500", function()
    for _, points in ipairs({ 9, "10", 9000 }) do
      imported({ shop_points = points })
    end
    assert.same({ refund(1), refund(500) }, calls.mail)
  end)

  it("raises a short counter to the goal of what it unlocked", function()
    assert.same({ kills = 10 }, imported({ mask = 1, counters = { killNum = 4 } }).stats)
  end)

  it("caps shop points and retired rewards together", function()
    imported({ mask = 4, got = 0, shop_points = 4500 })
    assert.same({ refund(500) }, calls.mail)
  end)
end)
