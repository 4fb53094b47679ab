local HOUR, DAY = 3600, 86400
local RESET = 1727989200 -- 05:00 in the realm (UTC+8), on its opening day
local MIDNIGHT = RESET - 5 * HOUR

describe("schedule.phase", function()
  local phase
  before_each(function()
    mock.module("service.realm", { id = 1, opened_at = RESET + 9 * HOUR })
    mock.module("config.campaign", {
      { id = "plain", realm_day = 1, days = 2 },
      { id = "rush", realm_day = 3, days = 5, claim_days = 2 },
      { id = "weekly", start_at = RESET + 17, realm_day = 9, days = 2, claim_days = 1, every_days = 7 },
      { id = "night", realm_day = 1, days = 2, every_days = 7, hours = { from = 22, to = 2 } },
      { id = "noon", start_at = MIDNIGHT + 15 * HOUR, days = 2, hours = { from = 12, to = 20 } },
    })
    mock.module("core.config", mock.fresh("core.config"))
    phase = mock.fresh("campaign.schedule").phase
  end)
  local W = RESET + 17
  local function at(day, hour) return MIDNIGHT + day * DAY + hour * HOUR end
  for _, case in ipairs({
    { "unknown", RESET, { "over" } },
    { "plain", RESET - 1, { "upcoming", RESET, 1 } },
    { "plain", RESET, { "open", at(2, 5), 1 } },
    { "plain", at(2, 5) - 1, { "open", at(2, 5), 1 } },
    { "plain", at(2, 5), { "over" } },
    { "rush", at(2, 5) - 1, { "upcoming", at(2, 5), 1 } },
    { "rush", at(2, 5), { "open", at(7, 5), 1 } },
    { "rush", at(7, 5), { "claim", at(9, 5), 1 } },
    { "rush", at(9, 5) - 1, { "claim", at(9, 5), 1 } },
    { "rush", at(9, 5), { "over" } },
    { "weekly", W - 20 * DAY, { "upcoming", W, 1 } },
    { "weekly", W, { "open", W + 2 * DAY, 1 } },
    { "weekly", W + 2 * DAY, { "claim", W + 3 * DAY, 1 } },
    { "weekly", W + 3 * DAY, { "upcoming", W + 7 * DAY, 2 } },
    { "weekly", W + 7 * DAY - 1, { "upcoming", W + 7 * DAY, 2 } },
    { "weekly", W + 7 * DAY, { "open", W + 9 * DAY, 2 } },
    { "weekly", W + 23 * DAY + 5, { "claim", W + 24 * DAY, 4 } },
    { "weekly", W + 26 * DAY, { "upcoming", W + 28 * DAY, 5 } },
    { "night", RESET, { "paused", at(0, 22), 1 } },
    { "night", at(0, 22) - 1, { "paused", at(0, 22), 1 } },
    { "night", at(0, 22), { "open", at(1, 2), 1 } },
    { "night", at(1, 2) - 1, { "open", at(1, 2), 1 } },
    { "night", at(1, 2), { "paused", at(1, 22), 1 } },
    { "night", at(2, 3), { "paused", at(2, 5), 1 } },
    { "night", at(2, 5), { "upcoming", at(7, 5), 2 } },
    { "night", at(14, 12), { "paused", at(14, 22), 3 } },
    { "night", at(14, 23), { "open", at(15, 2), 3 } },
    { "noon", at(0, 13), { "upcoming", at(0, 15), 1 } },
    { "noon", at(0, 15), { "open", at(0, 20), 1 } },
    { "noon", at(0, 20), { "paused", at(1, 12), 1 } },
    { "noon", at(2, 13), { "open", at(2, 15), 1 } },
    { "noon", at(2, 15), { "over" } },
  }) do
    it(("%s is %s at %+d s from the opening day's reset"):format(case[1], case[3][1], case[2] - RESET), function()
      assert.same(case[3], { phase(case[1], case[2]) })
    end)
  end
end)
