-- The player record. It is plain data, saved as it stands; features keep their state in its
-- sections and call `touch` so that the section is written out. Fields added after launch
-- (vip, utc_offset, chapter, pass_until, ...) are missing from older saves.
local const = require("config.const")
local db = require("core.db")
local event = require("core.event")

local M = {}

local SECTIONS = { "bag", "heroes", "sign_in", "codes", "stages", "chat", "stats", "achievements" }

local online = {}

function M.new(id)
  return { id = id, level = 1, exp = 0, gold = 0, gems = 0, stamina = 60 }
end

function M.load(id)
  local player = db.get("player", id) or M.new(id)
  for _, section in ipairs(SECTIONS) do
    player[section] = player[section] or {}
  end
  online[id] = player
  return player
end

function M.unload(player)
  player.dirty = nil
  db.set("player", player.id, player)
  online[player.id] = nil
end

--- The player with this id, if logged in.
function M.find(id)
  return online[id]
end

function M.touch(player, section)
  player.dirty = player.dirty or {}
  player.dirty[section] = true
end

function M.add_exp(player, amount)
  player.exp = player.exp + amount
  while player.level < const.max_level and player.exp >= player.level * 100 do
    player.exp = player.exp - player.level * 100
    player.level = player.level + 1
    event.emit("level_up", player)
  end
  M.touch(player, "base")
end

return M
