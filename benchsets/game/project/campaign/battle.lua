local log = require("log")
local const = require("config.const")
local clock = require("core.clock")
local config = require("core.config")
local E = require("core.errcode")
local event = require("core.event")
local router = require("core.router")
local rpc = require("core.rpc")
local players = require("model.player")

local handlers = {
  --- Settles the running battle from the replay service's verdict. A loss gives back all but one
  -- point of the stamina, and the try. A win earns a star, one more for par time and one more if
  -- nobody fell.
  finish = function(player, request)
    local battle = player.battle
    if not battle or battle.stage ~= request.stage then
      return nil, E.WRONG_STATE
    end
    local verdict = rpc.call("replay", "verify", battle, request.replay)
    if not verdict then
      return nil, E.BUSY
    end
    local row = config.get("stage", battle.stage)
    local record = player.stages[battle.stage]
    player.battle = nil
    players.touch(player, "stages")

    if not verdict.won then
      player.stamina = player.stamina + row.stamina - 1
      record.tries = record.tries - 1
      return { stars = 0 }
    end

    local stars = 1
    if clock.now() - battle.started_at <= row.par_time then
      stars = stars + 1
    end
    if (verdict.fallen or 0) == 0 then
      stars = stars + 1
    end

    local gold = math.floor(row.gold * (stars + 3) / 4)
    local gems = math.max(stars - record.stars, 0) * 5
    if record.stars == 0 then
      gems = gems + (row.first_gems or 0)
    elseif player.level - (row.min_level or 1) > 20 then
      -- Farming stages far below one's level pays half.
      gold = math.floor(gold / 2)
    end

    record.stars = math.max(record.stars, stars)
    player.gold = math.min(player.gold + gold, const.gold_cap)
    player.gems = player.gems + gems
    players.add_exp(player, row.exp)
    event.emit("action", player, "stage_clear", row.id)
    log.info("battle won", player.id, row.id, stars)
    return { stars = stars, gold = gold, gems = gems }
  end,

  retreat = function(player)
    if not player.battle then
      return nil, E.WRONG_STATE
    end
    player.battle = nil
    players.touch(player, "stages")
    return {}
  end,
}

router.register("battle", handlers)

return handlers
