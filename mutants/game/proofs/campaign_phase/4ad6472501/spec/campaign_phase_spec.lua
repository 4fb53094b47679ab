describe("campaign phase", function()
  local H, D = 3600, 86400
  local MIDNIGHT = 20000 * D - 8 * H -- on the realm's wall clock
  local S = MIDNIGHT + 5 * H -- the start of the realm's opening day
  local ROWS = {
    first = { realm_day = 1, days = 2 },
    third = { realm_day = 3, days = 5, claim_days = 2 },
    fixed = { start_at = S + 123, realm_day = 9, days = 1 },
    weekly = { start_at = S, days = 2, every_days = 7, claim_days = 1 },
    endless = { start_at = S, days = 3, every_days = 3 },
    noon = { start_at = S, days = 2, claim_days = 1, hours = { from = 12, to = 20 } },
    night = { start_at = S, days = 2, every_days = 7, hours = { from = 22, to = 2 } },
    cut = { start_at = MIDNIGHT + 15 * H, days = 1, hours = { from = 12, to = 20 } },
  }
  local schedule
  local function check(id, now, ...)
    assert.same({ ... }, { schedule.phase(id, now) })
  end
  before_each(function()
    mock.module("service.realm", { id = 1, opened_at = S + 21 * H })
    mock.module("core.config", { get = function(sheet, id) return sheet == "campaign" and ROWS[id] or nil end })
    schedule = mock.fresh("campaign.schedule")
  end)

  it("treats an unknown campaign as over", function()
    check("none", S, "over")
  end)
  it("starts on the opening day and ends without a claim phase", function()
    check("first", S - 1, "upcoming", S, 1)
    check("first", S, "open", S + 2 * D, 1)
    check("first", S + 2 * D - 1, "open", S + 2 * D, 1)
    check("first", S + 2 * D, "over")
  end)
  it("starts on a later realm day and has a claim phase", function()
    check("third", S, "upcoming", S + 2 * D, 1)
    check("third", S + 2 * D, "open", S + 7 * D, 1)
    check("third", S + 7 * D, "claim", S + 9 * D, 1)
    check("third", S + 9 * D - 1, "claim", S + 9 * D, 1)
    check("third", S + 9 * D, "over")
    check("third", S + 90 * D, "over")
  end)
  it("prefers a fixed start", function()
    check("fixed", S + 122, "upcoming", S + 123, 1)
    check("fixed", S + 123, "open", S + 123 + D, 1)
  end)
  it("repeats in rounds", function()
    check("weekly", S - 20 * D, "upcoming", S, 1)
    for round = 1, 4 do
      local start = S + (round - 1) * 7 * D
      check("weekly", start, "open", start + 2 * D, round)
      check("weekly", start + 2 * D - 1, "open", start + 2 * D, round)
      check("weekly", start + 2 * D, "claim", start + 3 * D, round)
      check("weekly", start + 3 * D, "upcoming", start + 7 * D, round + 1)
      check("weekly", start + 7 * D - 1, "upcoming", start + 7 * D, round + 1)
    end
  end)
  it("runs rounds back to back", function()
    check("endless", S + 3 * D - 1, "open", S + 3 * D, 1)
    check("endless", S + 3 * D, "open", S + 6 * D, 2)
  end)
  it("keeps daily hours", function()
    check("noon", S, "paused", MIDNIGHT + 12 * H, 1)
    check("noon", MIDNIGHT + 12 * H - 1, "paused", MIDNIGHT + 12 * H, 1)
    check("noon", MIDNIGHT + 12 * H, "open", MIDNIGHT + 20 * H, 1)
    check("noon", MIDNIGHT + 20 * H - 1, "open", MIDNIGHT + 20 * H, 1)
    check("noon", MIDNIGHT + 20 * H, "paused", MIDNIGHT + 36 * H, 1)
    check("noon", S + 2 * D, "claim", S + 3 * D, 1)
  end)
  it("keeps hours that span midnight, in any round", function()
    for round = 1, 3 do
      local base = MIDNIGHT + (round - 1) * 7 * D
      check("night", base + 22 * H - 1, "paused", base + 22 * H, round)
      check("night", base + 22 * H, "open", base + 26 * H, round)
      check("night", base + 26 * H - 1, "open", base + 26 * H, round)
      check("night", base + 26 * H, "paused", base + 46 * H, round)
      check("night", base + 53 * H, "upcoming", base + 7 * D + 5 * H, round + 1)
    end
  end)
  it("ends an open or paused phase at the finish", function()
    check("cut", MIDNIGHT + 37 * H, "open", MIDNIGHT + 39 * H, 1)
    check("noon", MIDNIGHT + 45 * H, "paused", S + 2 * D, 1)
  end)
end)
