-- Items are lists of { id =, count = }. Every change is reported to the ledger service.
local const = require("config.const")
local rpc = require("core.rpc")
local players = require("model.player")

local M = {}

function M.has_room(player, items)
  local slots = 0
  for _ in pairs(player.bag) do
    slots = slots + 1
  end
  for _, item in ipairs(items) do
    if not player.bag[item.id] then
      slots = slots + 1
    end
  end
  return slots <= const.bag_slots
end

--- Does not check for room: a bag may go over its size, and then only blocks claims.
function M.add(player, items, reason)
  for _, item in ipairs(items) do
    rpc.send("ledger", "item", player.id, item.id, item.count, reason)
    player.bag[item.id] = (player.bag[item.id] or 0) + item.count
  end
  players.touch(player, "bag")
end

--- Takes all of `count` and returns true, or takes nothing and returns false.
function M.take(player, id, count)
  local left = (player.bag[id] or 0) - count
  if left < 0 then
    return false
  end
  rpc.send("ledger", "item", player.id, id, -count, "spend")
  player.bag[id] = left > 0 and left or nil
  players.touch(player, "bag")
  return true
end

return M
