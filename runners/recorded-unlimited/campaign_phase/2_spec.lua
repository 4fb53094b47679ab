local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

-- Serves a design sheet from these rows.
local function sheet(name, rows)
  mock.module("config." .. name, rows)
  mock.module("core.config", mock.fresh("core.config"))
end

describe("phase", function()
  local H, D = 3600, 86400
  local T = 1727989200 -- 05:00 on the realm's clock, the start of its opening day
  local M
  before_each(function()
    mock.module("service.realm", { id = 1, opened_at = T + 7 * H })
    local rows = {
      { id = "plain", realm_day = 1, days = 3 },
      { id = "rush", realm_day = 3, days = 5, claim_days = 2 },
      { id = "weekly", start_at = T + 100, days = 2, every_days = 7, claim_days = 1 },
      { id = "night", realm_day = 8, days = 2, every_days = 7, hours = { from = 22, to = 2 } },
      { id = "noon", start_at = T + 10 * H, days = 2, hours = { from = 12, to = 20 } },
    }
    sheet("campaign", copy(rows))
    M = mock.fresh("campaign.schedule")
  end)
  -- Times are relative to T.
  local function check(id, at, phase, ends, round)
    assert.same({ phase, ends and T + ends, round }, { M.phase(id, T + at) })
  end

  it("calls an unknown campaign over", function() check("none", 0, "over") end)
  it("runs once without a claim period", function()
    check("plain", -1, "upcoming", 0, 1)
    check("plain", 0, "open", 3 * D, 1)
    check("plain", 3 * D - 1, "open", 3 * D, 1)
    check("plain", 3 * D, "over")
  end)
  it("starts on a realm day and has a claim period", function()
    check("rush", 2 * D - 1, "upcoming", 2 * D, 1)
    check("rush", 2 * D, "open", 7 * D, 1)
    check("rush", 7 * D, "claim", 9 * D, 1)
    check("rush", 9 * D - 1, "claim", 9 * D, 1)
    check("rush", 9 * D, "over")
  end)
  it("repeats from a fixed time", function()
    check("weekly", -20 * D, "upcoming", 100, 1)
    for round = 1, 4 do
      local start = 100 + (round - 1) * 7 * D
      check("weekly", start - 1, "upcoming", start, round)
      check("weekly", start, "open", start + 2 * D, round)
      check("weekly", start + 2 * D, "claim", start + 3 * D, round)
      check("weekly", start + 3 * D, "upcoming", start + 7 * D, round + 1)
    end
  end)
  it("keeps hours that span midnight", function()
    for round = 1, 2 do
      local start = round * 7 * D
      check("night", start, "paused", start + 17 * H, round)
      check("night", start + 17 * H - 1, "paused", start + 17 * H, round)
      check("night", start + 17 * H, "open", start + 21 * H, round)
      check("night", start + 21 * H - 1, "open", start + 21 * H, round)
      check("night", start + 21 * H, "paused", start + D + 17 * H, round)
      check("night", start + D + 21 * H, "paused", start + 2 * D, round)
      check("night", start + 2 * D, "upcoming", start + 7 * D, round + 1)
    end
  end)
  it("keeps daytime hours and cuts the last window short", function()
    check("noon", 10 * H, "open", 15 * H, 1)
    check("noon", 15 * H, "paused", D + 7 * H, 1)
    check("noon", D + 7 * H, "open", D + 15 * H, 1)
    check("noon", 2 * D + 8 * H, "open", 2 * D + 10 * H, 1)
    check("noon", 2 * D + 10 * H, "over")
  end)
end)
