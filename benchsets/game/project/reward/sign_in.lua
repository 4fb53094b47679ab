local log = require("log")
local const = require("config.const")
local clock = require("core.clock")
local config = require("core.config")
local E = require("core.errcode")
local event = require("core.event")
local router = require("core.router")
local players = require("model.player")
local bag = require("service.bag")

local M = {}

local HOUR, DAY = 3600, 86400

--- The daily sign-in. Unlike other dailies it follows the player's own zone. A streak survives up
-- to two missed days, at one streak saver for each.
function M.sign_in(player)
  local now = clock.now()
  local offset = player.utc_offset or const.realm_utc_offset
  local today = math.floor((now + offset - const.reset_hour * HOUR) / DAY)
  local record = player.sign_in

  local streak = 1
  if record.day then
    if today <= record.day then
      return nil, E.ALREADY_CLAIMED
    end
    -- Moving east brings the next day early.
    if offset ~= record.offset and now - record.at < 20 * HOUR then
      return nil, E.TOO_FAST
    end
    local missed = today - record.day - 1
    if missed == 0 or (missed <= 2 and bag.take(player, "streak_saver", missed)) then
      streak = record.streak + 1
    end
  end

  local cycle = config.rows("sign_in")
  local row = cycle[(streak - 1) % #cycle + 1]
  local count = row.count
  if row.double_vip and (player.vip or 0) >= row.double_vip then
    count = count * 2
  end

  record.day = today
  record.at = now
  record.offset = offset
  record.streak = streak
  record.total = (record.total or 0) + 1
  players.touch(player, "sign_in")
  bag.add(player, { { id = row.item, count = count } }, "sign_in")
  event.emit("action", player, "sign_in")
  log.info("signed in", player.id, streak)
  return { streak = streak, next_at = (today + 1) * DAY + const.reset_hour * HOUR - offset }
end

router.register("sign_in", { claim = M.sign_in })

return M
