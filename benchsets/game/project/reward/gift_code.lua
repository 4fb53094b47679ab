local log = require("log")
local clock = require("core.clock")
local E = require("core.errcode")
local router = require("core.router")
local rpc = require("core.rpc")
local players = require("model.player")
local mail = require("service.mail")

local M = {}

local LOCK_SECONDS = 600

-- Codes are printed in groups, and players type them any way they like.
local function normalize(text)
  return (text:gsub("[%s%-]", ""):upper())
end

--- Redeems a gift code. The code centre is shared by all realms and has the last word on whether
-- a code is still unused. Five unknown codes in a row lock the player out for a while.
M.redeem = function(player, text)
  if type(text) ~= "string" then
    return nil, E.BAD_REQUEST
  end
  local now = clock.now()
  local state = player.codes
  if state.locked_until and now < state.locked_until then
    return nil, E.TOO_FAST
  end
  local code = normalize(text)
  if #code < 8 or #code > 16 then
    return nil, E.BAD_CODE
  end

  local reply = rpc.call("code_centre", "lookup", code)
  if not reply then
    log.warn("code centre did not answer", player.id)
    return nil, E.BUSY
  end
  local batch = reply.batch
  if not batch then
    state.misses = (state.misses or 0) + 1
    if state.misses >= 5 then
      state.misses = nil
      state.locked_until = now + LOCK_SECONDS
    end
    return nil, E.BAD_CODE
  end
  state.misses = nil

  if batch.expires_at and now > batch.expires_at then
    return nil, E.EXPIRED
  end
  if batch.min_level and player.level < batch.min_level then
    return nil, E.LEVEL_TOO_LOW
  end
  local used = state.used or {}
  local times = used[batch.id] or 0
  if times >= (batch.per_player or 1) then
    return nil, E.LIMIT_REACHED
  end
  if not rpc.call("code_centre", "consume", code, player.id) then
    return nil, E.ALREADY_CLAIMED
  end

  used[batch.id] = times + 1
  state.used = used
  players.touch(player, "codes")
  mail.send(player.id, "gift_code", batch.items)
  return { batch = batch.id }
end

router.register("gift_code", {
  redeem = function(player, request)
    return M.redeem(player, request.code)
  end,
})

return M
