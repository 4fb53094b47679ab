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

describe("phase", function()
  local HOUR, DAY = 3600, 86400
  local T = 20000 * DAY - 8 * HOUR -- midnight in the realm
  local row, phase

  local function at(time)
    return { phase("x", time) }
  end

  before_each(function()
    mock("core.config", { get = function() return row end })
    mock("service.realm", { opened_at = T + 10 * HOUR })
    mock("campaign.schedule")
    phase = require("campaign.schedule").phase
  end)
  after_each(restore)

  it("calls an unknown campaign over", function()
    row = nil
    assert.same({ "over" }, at(T))
  end)

  it("counts realm days from the opening day's reset", function()
    row = { realm_day = 3, days = 5 }
    local start = T + 2 * DAY + 5 * HOUR
    assert.same({ "upcoming", start, 1 }, at(start - 1))
    assert.same({ "open", start + 5 * DAY, 1 }, at(start))
    assert.same({ "open", start + 5 * DAY, 1 }, at(start + 5 * DAY - 1))
    assert.same({ "over" }, at(start + 5 * DAY))
  end)

  it("repeats, with a claim period after each round", function()
    row = { start_at = T, days = 2, claim_days = 3, every_days = 7 }
    assert.same({ "claim", T + 5 * DAY, 1 }, at(T + 2 * DAY))
    assert.same({ "upcoming", T + 7 * DAY, 2 }, at(T + 5 * DAY))
    assert.same({ "open", T + 16 * DAY, 3 }, at(T + 14 * DAY))
    assert.same({ "claim", T + 19 * DAY, 3 }, at(T + 19 * DAY - 1))
    assert.same({ "upcoming", T + 21 * DAY, 4 }, at(T + 21 * DAY - 1))
  end)

  it("pauses outside the daily hours", function()
    row = { start_at = T, days = 2, hours = { from = 12, to = 20 } }
    assert.same({ "paused", T + 12 * HOUR, 1 }, at(T + 12 * HOUR - 1))
    assert.same({ "open", T + 20 * HOUR, 1 }, at(T + 12 * HOUR))
    assert.same({ "open", T + 20 * HOUR, 1 }, at(T + 20 * HOUR - 1))
    assert.same({ "paused", T + 36 * HOUR, 1 }, at(T + 20 * HOUR))
    assert.same({ "paused", T + 2 * DAY, 1 }, at(T + 45 * HOUR))
  end)

  it("lets hours span midnight, but not the end", function()
    row = { start_at = T, days = 2, hours = { from = 22, to = 2 } }
    assert.same({ "open", T + 26 * HOUR, 1 }, at(T + 25 * HOUR))
    assert.same({ "open", T + 2 * DAY, 1 }, at(T + 47 * HOUR))
  end)

  it("puts a realm that opened before the reset in the previous game day", function()
    require("service.realm").opened_at = T + 2 * HOUR
    row = { realm_day = 2, days = 1 }
    assert.same({ "upcoming", T + 5 * HOUR, 1 }, at(T + 3 * HOUR))
  end)
end)
