-- Entry points for the host process, which owns the sockets and the storage driver.
local log = require("log")
local clock = require("core.clock")
local db = require("core.db")
local event = require("core.event")
local router = require("core.router")
local rpc = require("core.rpc")
local players = require("model.player")

local M = {}

-- Listeners run in load order, so the save migrations come first.
local FEATURES = {
  "task.migrate", "achievement.legacy",
  "reward.sign_in", "reward.gift_code", "reward.idle",
  "task.tracker", "task.activity",
  "campaign.stage", "campaign.battle",
  "achievement.summary",
  "ranking.season",
  "chat.channel", "chat.moderation",
}

function M.start(host)
  log.set_sink(host.write_log)
  db.connect(host.storage)
  rpc.connect(host.transport)
  for _, name in ipairs(FEATURES) do
    require(name)
  end
end

function M.login(id)
  local player = players.load(id)
  event.emit("player_loaded", player)
  event.emit("login", player)
  return player
end

function M.logout(player)
  player.logout_at = clock.now()
  players.unload(player)
end

function M.tick()
  event.emit("minute")
end

M.request = router.dispatch

return M
