-- Brings the task section of a save up to date as the player loads.
--   version 1 (no number): player.quests, a list of { id, progress, done }. Ids may be strings,
--     `done` is 1 once the reward is taken, and progress kept counting past the goal.
--   version 2: player.tasks.list, with numeric states and deadlines in milliseconds.
--   version 3: named states, deadlines in seconds.
local log = require("log")
local config = require("core.config")
local event = require("core.event")
local players = require("model.player")

local VERSION = 3
local FIRST_TASK = 101
local V2_STATES = { [0] = "active", [1] = "done", [2] = "claimed" }
local RENUMBERED = { [1] = 101, [2] = 102, [3] = 103, [50] = 201 }

local function migrate_tasks(player)
  local saved = player.tasks or {}
  if saved.version == VERSION then
    return
  end

  local list = {}
  local has_story = false
  for _, old in ipairs(saved.list or player.quests or {}) do
    local id = tonumber(old.id)
    local row = config.get("task", RENUMBERED[id] or id)
    if row then
      local task = { id = row.id, progress = math.min(old.progress or 0, row.goal) }
      if saved.version == 2 then
        task.state = V2_STATES[old.state] or "active"
        if old.deadline and old.deadline > 0 then
          task.deadline = math.floor(old.deadline / 1000)
        end
      elseif old.done == 1 then
        task.state = "claimed"
      else
        task.state = task.progress >= row.goal and "done" or "active"
      end
      list[#list + 1] = task
      has_story = has_story or row.id < 200
    else
      log.warn("dropping unknown task", player.id, old.id)
    end
  end
  if not has_story then
    table.insert(list, 1, { id = FIRST_TASK, progress = 0, state = "active" })
  end

  player.tasks = { version = VERSION, list = list, chests = saved.chests or {} }
  player.quests = nil
  players.touch(player, "tasks")
end

event.on("player_loaded", migrate_tasks)
