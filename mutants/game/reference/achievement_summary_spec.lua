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

describe("summarize", function()
  local rows, summarize

  local function summary(stats, claimed, group)
    return summarize({ stats = stats, achievements = claimed or {} }, group)
  end

  before_each(function()
    rows = require("config.achievement")
    mock("core.router", { register = function() end })
    mock("core.config", { rows = function() return rows end })
    mock("achievement.summary")
    summarize = require("achievement.summary").summarize
  end)
  after_each(restore)

  it("shows a new player the ordinary rows, the first as closest", function()
    assert.same({
      points = 0, possible = 115, percent = 0, completed = 0, claimable = {}, closest = { id = "hunter", percent = 0 },
    }, summary({}))
  end)

  it("shows hidden and retired rows from their first goal", function()
    assert.equal(115, summary({ beta_days = 6, secrets_found = 2 }).possible)
    assert.equal(145, summary({ beta_days = 7 }).possible)
    assert.equal(165, summary({ secrets_found = 3 }).possible)
  end)

  it("scores claimed tiers and lists those waiting", function()
    assert.same({
      points = 20, possible = 145, percent = 13, completed = 2,
      claimable = { { id = "duelist", tiers = 1 }, { id = "founder", tiers = 1 } },
      closest = { id = "hunter", percent = 99 },
    }, summary({ kills = 999, duels_won = 50, beta_days = 9 }, { hunter = 2, duelist = 1 }))
    assert.same({ { id = "hunter", tiers = 2 } }, summary({ kills = 1000 }, { hunter = 1 }).claimable)
  end)

  it("measures progress within the current tier", function()
    assert.same({ id = "hunter", percent = 50 }, summary({ kills = 55, hours_played = 12 }).closest)
    assert.same({ id = "veteran", percent = 54 }, summary({ kills = 55, hours_played = 13 }).closest)
  end)

  it("keeps to a group, which may be empty", function()
    assert.equal(65, summary({ secrets_found = 3 }, {}, "combat").possible)
    assert.same({ points = 0, possible = 0, percent = 0, completed = 0, claimable = {} }, summary({}, {}, "world"))
  end)

  it("reaches 100% of a single point", function()
    rows = { { id = "a", stat = "n", tiers = { { goal = 1, points = 1 } } } }
    assert.same({ points = 1, possible = 1, percent = 100, completed = 1, claimable = {} },
      summary({ n = 1 }, { a = 1 }))
  end)

  it("gives a tie in whole percents to the earlier row", function()
    assert.same({ id = "hunter", percent = 20 }, summary({ kills = 2, hours_played = 5 }).closest)
  end)

  it("offers nothing when more tiers are claimed than reached", function()
    assert.same({}, summary({ kills = 50 }, { hunter = 2 }).claimable)
  end)
end)
