local log = require("log")
local calendar = require("core.calendar")
local clock = require("core.clock")
local config = require("core.config")
local E = require("core.errcode")
local event = require("core.event")
local router = require("core.router")
local rpc = require("core.rpc")
local players = require("model.player")
local bag = require("service.bag")
local push = require("service.push")

local function trim(text)
  return text:match("^%s*(.-)%s*$")
end

-- Characters of UTF-8, not bytes.
local function length(text)
  return select(2, text:gsub("[^\128-\191]", ""))
end

-- Any vip level lifts a channel's level requirement. Once the day's free messages are used up,
-- each one costs a horn. If the word filter is down, messages go out as they are.
local function send_message(player, request)
  local channel = config.get("chat_channel", request.channel or "world")
  local text = type(request.text) == "string" and trim(request.text) or ""
  if not channel or text == "" then
    return nil, E.BAD_REQUEST
  end
  if length(text) > channel.max_chars then
    return nil, E.TOO_LONG
  end
  if player.level < channel.min_level and (player.vip or 0) < 1 then
    return nil, E.LEVEL_TOO_LOW
  end
  local now = clock.now()
  if player.chat.muted_until and now < player.chat.muted_until then
    return nil, E.MUTED
  end
  local last = player.chat[channel.id]
  if last and now - last.at < channel.cooldown * (text == last.text and 4 or 1) then
    return nil, E.TOO_FAST
  end

  local room = channel.id
  if channel.id == "guild" then
    if not player.guild_id then
      return nil, E.NO_GUILD
    end
    room = "guild:" .. player.guild_id
  elseif channel.id == "whisper" then
    local target = players.find(request.to)
    if not target then
      return nil, E.OFFLINE
    end
    if (target.chat.blocked or {})[player.id] then
      return nil, E.BLOCKED
    end
    room = "player:" .. target.id
  end

  local sent_today = last and calendar.day_of(last.at) == calendar.day_of(now) and last.count or 0
  if channel.free_per_day and sent_today >= channel.free_per_day and not bag.take(player, "horn", 1) then
    return nil, E.LIMIT_REACHED
  end

  player.chat[channel.id] = { at = now, text = text, count = sent_today + 1 }
  local shown = rpc.call("filter", "clean", text) or text
  push.to_room(room, "chat", { from = player.id, text = shown, at = now })
  event.emit("action", player, "chat")
  log.debug("chat", player.id, room)
  return { text = shown }
end

local function set_blocked(player, request)
  if not request.id then
    return nil, E.BAD_REQUEST
  end
  player.chat.blocked = player.chat.blocked or {}
  player.chat.blocked[request.id] = request.blocked and true or nil
  players.touch(player, "chat")
  return {}
end

router.register("chat", { send = send_message, block = set_blocked })
