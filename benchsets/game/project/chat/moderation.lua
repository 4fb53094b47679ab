local log = require("log")
local calendar = require("core.calendar")
local clock = require("core.clock")
local E = require("core.errcode")
local router = require("core.router")
local players = require("model.player")
local push = require("service.push")

local Moderation = { window = 600, threshold = 5 }

--- Files a report. Reports count for `window` seconds, those from level 30 up twice, and enough
-- of them mute the target: for 10 minutes, then 30, then until the daily reset but at least an
-- hour. One strike is forgiven for each full week since the last mute ended.
function Moderation:report(reporter, target)
  if reporter.id == target.id then
    return nil, E.BAD_REQUEST
  end
  local now = clock.now()
  local chat = target.chat
  if chat.muted_until and now < chat.muted_until then
    return { muted = true }
  end

  local weight = reporter.level >= 30 and 2 or 1
  local recent, total = {}, weight
  for _, report in ipairs(chat.reports or {}) do
    if now - report.at < self.window then
      if report.by == reporter.id then
        return nil, E.TOO_FAST
      end
      recent[#recent + 1] = report
      total = total + report.weight
    end
  end
  players.touch(target, "chat")
  if total < self.threshold then
    recent[#recent + 1] = { by = reporter.id, at = now, weight = weight }
    chat.reports = recent
    return { muted = false }
  end

  -- Mutes given by an operator leave no strike.
  local strikes = chat.strikes or 0
  if chat.muted_until then
    strikes = math.max(strikes - math.floor((now - chat.muted_until) / (7 * calendar.DAY)), 0)
  end
  if strikes < 2 then
    chat.muted_until = now + 600 + strikes * 1200
  else
    chat.muted_until = math.max(calendar.start_of(calendar.day_of(now) + 1), now + calendar.HOUR)
  end
  chat.strikes = strikes + 1
  chat.reports = nil
  push.to_player(target.id, "muted", { ends_at = chat.muted_until })
  log.warn("muted by reports", target.id, chat.strikes)
  return { muted = true }
end

router.register("moderation", {
  report = function(player, request)
    local target = players.find(request.id)
    if not target then
      return nil, E.OFFLINE
    end
    return Moderation:report(player, target)
  end,
})

return Moderation
