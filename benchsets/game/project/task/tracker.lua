-- A task goes active -> done -> claimed, or active -> failed when its deadline has passed.
local log = require("log")
local calendar = require("core.calendar")
local clock = require("core.clock")
local config = require("core.config")
local E = require("core.errcode")
local event = require("core.event")
local router = require("core.router")
local players = require("model.player")
local bag = require("service.bag")
local push = require("service.push")

local M = {}

local function start(player, id)
  local row = config.get("task", id)
  local deadline = row.time_limit and clock.now() + row.time_limit
  table.insert(player.tasks.list, { id = id, progress = 0, state = "active", deadline = deadline })
end

local function pay(player, task, row)
  task.state = "claimed"
  if row.items then
    bag.add(player, row.items, "task")
  end
  if row.next then
    start(player, row.next)
  end
end

--- Applies one action to the player's tasks and returns how many of them it completed.
function M.advance(player, trigger, subject, amount)
  amount = amount or 1
  if amount <= 0 then
    return 0
  end
  local now = clock.now()
  local list = player.tasks.list
  local changed, completed = {}, 0
  -- The bound is fixed up front: a task that this action unlocks must not count it again.
  for i = 1, #list do
    local task = list[i]
    local row = config.get("task", task.id)
    if task.state == "active" then
      if task.deadline and now > task.deadline then
        task.state = "failed"
        task.progress = 0
        changed[#changed + 1] = task.id
      elseif row.trigger == trigger and (not row.subject or row.subject == subject) then
        local value = row.mode == "best" and amount or task.progress + amount
        if value > task.progress then
          task.progress = math.min(value, row.goal)
          changed[#changed + 1] = task.id
        end
        if value >= row.goal then
          task.state = "done"
          task.deadline = nil
          completed = completed + 1
          if row.auto_claim then
            pay(player, task, row)
          end
          log.debug("task done", player.id, task.id)
        end
      end
    end
  end
  if #changed > 0 then
    players.touch(player, "tasks")
    push.to_player(player.id, "tasks_changed", changed)
  end
  return completed
end

function M.claim(player, request)
  for _, task in ipairs(player.tasks.list) do
    if task.id == request.id and task.state == "done" then
      pay(player, task, config.get("task", task.id))
      players.touch(player, "tasks")
      return { id = task.id }
    end
  end
  return nil, E.NOTHING_TO_CLAIM
end

function M.reset_dailies(player)
  local today = calendar.day_of(clock.now())
  if player.tasks.day == today then
    return
  end
  local kept = {}
  for _, task in ipairs(player.tasks.list) do
    if not config.get("task", task.id).activity then
      kept[#kept + 1] = task
    end
  end
  player.tasks.list, player.tasks.chests, player.tasks.day = kept, {}, today
  for _, row in ipairs(config.rows("task")) do
    if row.daily then
      start(player, row.id)
    end
  end
  players.touch(player, "tasks")
end

event.on("action", M.advance)
event.on("login", M.reset_dailies)
router.register("task", { claim = M.claim })

return M
