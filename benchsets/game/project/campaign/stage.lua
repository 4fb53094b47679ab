local log = require("log")
local schedule = require("campaign.schedule")
local calendar = require("core.calendar")
local clock = require("core.clock")
local config = require("core.config")
local E = require("core.errcode")
local router = require("core.router")
local players = require("model.player")

local M = {}

local BATTLE_TIMEOUT = 900

--- Starts a battle and takes its stamina. `team` is a list of hero ids. A battle that the client
-- never reported is given up after BATTLE_TIMEOUT.
function M.enter(player, stage_id, team)
  local row = config.get("stage", stage_id)
  if not row or type(team) ~= "table" then
    return nil, E.BAD_REQUEST
  end
  local now = clock.now()
  if player.battle and now - player.battle.started_at < BATTLE_TIMEOUT then
    return nil, E.WRONG_STATE
  end
  if schedule.phase(row.campaign, now) ~= "open" then
    return nil, E.CLOSED
  end
  if row.min_level and player.level < row.min_level then
    return nil, E.LEVEL_TOO_LOW
  end
  if row.after then
    local previous = player.stages[row.after]
    if not previous or previous.stars < (row.elite and 3 or 1) then
      return nil, E.LOCKED
    end
  end

  if #team == 0 or #team > (row.team_size or 5) then
    return nil, E.BAD_TEAM
  end
  local seen = {}
  for _, hero_id in ipairs(team) do
    local hero = player.heroes[hero_id]
    if not hero or hero.on_expedition or seen[hero_id] then
      return nil, E.BAD_TEAM
    end
    seen[hero_id] = true
  end

  local today = calendar.day_of(now)
  local record = player.stages[stage_id] or { stars = 0 }
  local tries = record.day == today and record.tries or 0
  if row.daily_limit and tries >= row.daily_limit + math.floor((player.vip or 0) / 3) then
    return nil, E.LIMIT_REACHED
  end
  if player.stamina < row.stamina then
    return nil, E.NO_STAMINA
  end

  record.day = today
  record.tries = tries + 1
  player.stages[stage_id] = record
  player.stamina = player.stamina - row.stamina
  player.battle = { stage = stage_id, team = team, started_at = now }
  players.touch(player, "stages")
  log.info("battle started", player.id, stage_id)
  return { stamina = player.stamina }
end

router.register("stage", {
  enter = function(player, request)
    return M.enter(player, request.stage, request.team)
  end,
})

return M
