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

local HOUR, DAY = 3600, 86400
local RESET = 1727989200 -- 05:00 on the realm's clock

describe("schedule.phase", function()
  local function load_with(row)
    mock.module("service.realm", { id = 1, opened_at = RESET + 5 * HOUR })
    capture("core.config", "get", function(sheet, id)
      return sheet == "campaign" and id == "c" and row or nil
    end)
    return mock.fresh("campaign.schedule")
  end

  it("pauses at the closing hour of a later round, until the next opening", function()
    local schedule = load_with({ realm_day = 8, days = 3, every_days = 7, hours = { from = 22, to = 2 } })
    local start = RESET + (7 + 21) * DAY
    assert.same({ "paused", start + DAY + 17 * HOUR, 4 }, { schedule.phase("c", start + 21 * HOUR) })
  end)

  it("is open from its first second until the closing hour", function()
    local start = RESET + 18 * HOUR + 7
    local schedule = load_with({ start_at = start, days = 3, hours = { from = 22, to = 2 } })
    assert.same({ "open", RESET + 21 * HOUR, 1 }, { schedule.phase("c", start) })
  end)

  it("turns to claiming the moment it finishes", function()
    local schedule = load_with({ realm_day = 3, days = 5, claim_days = 3 })
    assert.same({ "claim", RESET + 10 * DAY, 1 }, { schedule.phase("c", RESET + 7 * DAY) })
  end)

  it("awaits the next round when it finishes without claim days", function()
    local schedule = load_with({ start_at = RESET, days = 5, every_days = 7 })
    assert.same({ "upcoming", RESET + 28 * DAY, 5 }, { schedule.phase("c", RESET + 26 * DAY) })
  end)
end)
