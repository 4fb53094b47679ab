-- Income earned while logged out, paid at the next login.
local log = require("log")
local const = require("config.const")
local clock = require("core.clock")
local config = require("core.config")
local event = require("core.event")
local players = require("model.player")
local bag = require("service.bag")
local mail = require("service.mail")
local push = require("service.push")

-- Time is paid in whole minutes, and the odd seconds are carried to the next absence unless the
-- cap was hit. The pass raises the gold only for the minutes that it covered.
local function settle_idle(player)
  if not player.logout_at then
    return
  end
  local away = clock.now() - player.logout_at + (player.idle_carry or 0)
  if away < 300 then
    return
  end
  local cap = (8 + (player.vip or 0) * 2) * 3600
  local seconds = math.min(away, cap)
  local minutes = math.floor(seconds / 60)
  local rate = config.get("idle", player.chapter or 1)

  local gold = math.floor(rate.gold * minutes / 60)
  if player.pass_until then
    local covered = math.floor((player.pass_until - player.logout_at) / 60)
    gold = gold + math.floor(rate.gold * math.max(0, math.min(covered, minutes)) / 240)
  end
  local overflow = player.gold + gold - const.gold_cap
  if overflow > 0 then
    gold = gold - overflow
    mail.send(player.id, "idle_overflow", { { id = "gold", count = overflow } })
  end

  local drops = math.floor(minutes / 90)
  if rate.drop and drops > 0 then
    bag.add(player, { { id = rate.drop, count = drops } }, "idle")
  end

  player.gold = player.gold + gold
  player.idle_carry = seconds % 60
  player.logout_at = nil
  players.add_exp(player, math.floor(rate.exp * minutes / 60))
  push.to_player(player.id, "idle_income", { minutes = minutes, gold = gold, capped = away > cap })
  log.info("idle income", player.id, minutes, gold)
end

event.on("login", settle_idle)
