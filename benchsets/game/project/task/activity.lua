-- Claimed tasks earn activity points, and the points open the day's chests.
local clock = require("core.clock")
local config = require("core.config")
local E = require("core.errcode")
local router = require("core.router")
local players = require("model.player")
local bag = require("service.bag")

local M = {}

--- Opens every chest that is due, or none of them if the bag cannot take it all. Like items are
-- merged, in the order in which they first appear. Pass holders earn a tenth more points.
function M.open_chests(player)
  local points = 0
  for _, task in ipairs(player.tasks.list) do
    if task.state == "claimed" then
      points = points + (config.get("task", task.id).activity or 0)
    end
  end
  local has_pass = player.pass_until ~= nil and player.pass_until > clock.now()
  if has_pass then
    points = points + math.floor(points / 10)
  end

  local opened, items, by_id = {}, {}, {}
  local missing
  for _, chest in ipairs(config.rows("activity_chest")) do
    if has_pass or not chest.pass_only then
      if points < chest.points then
        missing = chest.points - points
        break
      end
      if not player.tasks.chests[chest.id] then
        opened[#opened + 1] = chest.id
        for _, item in ipairs(chest.items) do
          if not by_id[item.id] then
            by_id[item.id] = { id = item.id, count = 0 }
            items[#items + 1] = by_id[item.id]
          end
          by_id[item.id].count = by_id[item.id].count + item.count
        end
      end
    end
  end

  if #opened == 0 then
    return nil, E.NOTHING_TO_CLAIM
  end
  if not bag.has_room(player, items) then
    return nil, E.BAG_FULL
  end
  for _, id in ipairs(opened) do
    player.tasks.chests[id] = true
  end
  players.touch(player, "tasks")
  bag.add(player, items, "activity")
  return { opened = opened, points = points, to_next = missing }
end

router.register("activity", { open = M.open_chests })

return M
