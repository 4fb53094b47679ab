-- Game days turn over at the reset hour, not at midnight. Never use os.date for this: the hosts
-- are not all in the zone of the realm they serve.
local const = require("config.const")

local M = { HOUR = 3600, DAY = 86400 }

--- The number of the game day that contains `time`, in the realm's zone.
function M.day_of(time)
  return math.floor((time + const.realm_utc_offset - const.reset_hour * M.HOUR) / M.DAY)
end

--- The moment at which a game day begins, in the realm's zone.
function M.start_of(day)
  return day * M.DAY - const.realm_utc_offset + const.reset_hour * M.HOUR
end

--- 1 for Monday to 7 for Sunday.
function M.weekday(day)
  return (day + 3) % 7 + 1
end

return M
