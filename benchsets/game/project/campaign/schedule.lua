local const = require("config.const")
local calendar = require("core.calendar")
local config = require("core.config")
local realm = require("service.realm")

local M = {}

local HOUR, DAY = calendar.HOUR, calendar.DAY

--- Where a campaign stands at `now`: "upcoming", "open", "paused" (outside its daily hours),
-- "claim" or "over". Then when that phase ends, if it does, and which round it is.
function M.phase(campaign_id, now)
  local row = config.get("campaign", campaign_id)
  if not row then
    return "over"
  end
  local start = row.start_at or calendar.start_of(calendar.day_of(realm.opened_at) + row.realm_day - 1)
  if now < start then
    return "upcoming", start, 1
  end

  local round = 1
  local period = row.every_days and row.every_days * DAY
  if period then
    local passed = math.floor((now - start) / period)
    start = start + passed * period
    round = round + passed
  end

  local finish = start + row.days * DAY
  if now >= finish then
    local claim_end = finish + (row.claim_days or 0) * DAY
    if now < claim_end then
      return "claim", claim_end, round
    elseif period then
      return "upcoming", start + period, round + 1
    end
    return "over"
  end
  if not row.hours then
    return "open", finish, round
  end

  local since_opening = (now + const.realm_utc_offset - row.hours.from * HOUR) % DAY
  local length = (row.hours.to - row.hours.from) % 24 * HOUR
  if since_opening < length then
    return "open", math.min(now - since_opening + length, finish), round
  end
  return "paused", math.min(now - since_opening + DAY, finish), round
end

return M
