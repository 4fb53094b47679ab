-- The arena season: running -> frozen -> resting -> running, or frozen -> stuck until an operator
-- steps in. Each tick takes at most one step.
local log = require("log")
local calendar = require("core.calendar")
local clock = require("core.clock")
local db = require("core.db")
local event = require("core.event")
local rpc = require("core.rpc")
local Board = require("ranking.board")
local payout = require("ranking.payout")
local push = require("service.push")

local M = {}

local OPTIONS = { capacity = 200, min_score = 100, cumulative = true }

local season = db.get("season", "arena") or { id = 0, state = "resting", due_at = 0 }
local board = Board.new(OPTIONS, season.entries)
board.frozen = season.state ~= "running"
season.entries = board.entries

local function step_season()
  local now = clock.now()
  if season.state == "running" and not season.warned and now >= season.due_at - calendar.HOUR then
    season.warned = true
    push.to_room("world", "season_ending", { id = season.id, left = math.max(season.due_at - now, 0) })
  elseif season.state == "stuck" or now < season.due_at then
    return
  elseif season.state == "running" then
    -- Appeals are heard for half an hour from the scheduled end, however late this tick is.
    season.state = "frozen"
    season.due_at = season.due_at + 1800
    board.frozen = true
  elseif season.state == "frozen" then
    if payout.pay_season(season.id, board.entries) then
      local today = calendar.day_of(now)
      season.state = "resting"
      season.failures = nil
      season.due_at = calendar.start_of(today + 8 - calendar.weekday(today))
    else
      season.failures = (season.failures or 0) + 1
      if season.failures > 3 then
        season.state = "stuck"
        rpc.send("ops", "alert", "season_payout", season.id)
      else
        season.due_at = now + 60 * season.failures
      end
    end
  else
    board = Board.new(OPTIONS)
    season = {
      id = season.id + 1,
      state = "running",
      due_at = calendar.start_of(calendar.day_of(now) + 13),
      entries = board.entries,
    }
    push.to_room("world", "season_started", { id = season.id, ends_at = season.due_at })
  end
  db.set("season", "arena", season)
  log.info("arena season", season.id, season.state)
end

function M.submit(player, score)
  local rank, change = board:submit(player.id, score, clock.now())
  if change then
    db.set("season", "arena", season)
  end
  return rank
end

event.on("minute", step_season)
event.on("duel_won", M.submit)

return M
