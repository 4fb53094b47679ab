local config = require("core.config")
local router = require("core.router")

local M = {}

--- The overview page, for one group or for all. `player.achievements[id]` is the number of tiers
-- claimed, and only those score. Hidden and retired achievements are left out until their first
-- tier is reached. `closest` is the unfinished one that is furthest into its current tier; the
-- earlier row wins a tie.
function M.summarize(player, group)
  local result = { points = 0, possible = 0, completed = 0, claimable = {} }
  for _, row in ipairs(config.rows("achievement")) do
    local value = player.stats[row.stat] or 0
    local visible = value >= row.tiers[1].goal or not (row.hidden or row.retired)
    if visible and (not group or row.group == group) then
      local claimed = player.achievements[row.id] or 0
      local reached = 0
      for index, tier in ipairs(row.tiers) do
        result.possible = result.possible + tier.points
        if index <= claimed then
          result.points = result.points + tier.points
        end
        if value >= tier.goal then
          reached = index
        end
      end
      if reached > claimed then
        table.insert(result.claimable, { id = row.id, tiers = reached - claimed })
      end

      if reached == #row.tiers then
        result.completed = result.completed + 1
      else
        local base = reached > 0 and row.tiers[reached].goal or 0
        local percent = math.floor((value - base) * 100 / (row.tiers[reached + 1].goal - base))
        if not result.closest or percent > result.closest.percent then
          result.closest = { id = row.id, percent = percent }
        end
      end
    end
  end
  result.percent = result.possible > 0 and math.floor(result.points * 100 / result.possible) or 0
  return result
end

router.register("achievement", {
  summary = function(player, request)
    return M.summarize(player, request.group)
  end,
})

return M
