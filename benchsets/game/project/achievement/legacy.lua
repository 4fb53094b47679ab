-- Before achievements had tiers they were saved as player.ach: `mask` has a bit for each one
-- unlocked, `got` a bit for each reward taken, and `counters` holds the statistics under their old
-- names. One exporter wrote all of these numbers as strings, and -1 for "not tracked".
local log = require("log")
local config = require("core.config")
local event = require("core.event")
local players = require("model.player")
local mail = require("service.mail")

local M = {}

local function has_bit(mask, bit)
  return math.floor(mask / 2 ^ bit) % 2 == 1
end

--- Folds the old record into the current one, never lowering anything, and returns the number of
-- achievements that it had unlocked. Retired ones can no longer be claimed, so a reward still
-- waiting there is paid in gems. The old points shop is gone too: it refunds one gem for ten.
function M.import(player)
  local old = player.ach
  if not old then
    return 0
  end
  local mask = tonumber(old.mask) or 0
  -- The first release paid rewards at once and had no `got`.
  local got = tonumber(old.got) or mask
  local counters = old.counters or {}
  local gems = math.floor((tonumber(old.shop_points) or 0) / 10)
  local unlocked = 0

  for _, row in ipairs(config.rows("achievement")) do
    local value = math.floor((tonumber(counters[row.legacy_stat]) or 0) / (row.legacy_unit or 1))
    if row.legacy_bit and has_bit(mask, row.legacy_bit) then
      unlocked = unlocked + 1
      value = math.max(value, row.tiers[1].goal)
      local taken = has_bit(got, row.legacy_bit)
      if row.retired and not taken then
        gems = gems + row.tiers[1].points * 3
        taken = true
      end
      if taken then
        player.achievements[row.id] = player.achievements[row.id] or 1
      end
    end
    if value > (player.stats[row.stat] or 0) then
      player.stats[row.stat] = value
    end
  end

  if gems > 0 then
    mail.send(player.id, "achievement_refund", { { id = "gems", count = math.min(gems, 500) } })
  end
  player.ach = nil
  players.touch(player, "achievements")
  log.info("imported achievements", player.id, unlocked)
  return unlocked
end

event.on("player_loaded", M.import)

return M
