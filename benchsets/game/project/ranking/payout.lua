local log = require("log")
local config = require("core.config")
local db = require("core.db")
local rpc = require("core.rpc")
local mail = require("service.mail")

local M = {}

local function bracket_of(rank)
  for _, row in ipairs(config.rows("rank_reward")) do
    if rank <= row.last_rank then
      return row
    end
  end
  return nil
end

--- Mails a season's rewards. Banned players take no rank, and equal scores share one (1, 2, 2, 4).
-- Progress is saved after every mail, so a second call pays nobody twice. Returns the mails sent
-- by this call and the gems paid for the season in all, or nil if the bans cannot be read.
function M.pay_season(season_id, entries)
  local ledger = db.get("payout", season_id) or { paid = {}, gems = 0 }
  if ledger.closed then
    return 0, ledger.gems
  end
  local banned = rpc.call("account", "banned_ids")
  if not banned then
    log.error("payout put off: no ban list", season_id)
    return nil
  end

  local sent, place = 0, 0
  local rank, last_score
  for _, entry in ipairs(entries) do
    if not banned[entry.id] then
      place = place + 1
      if entry.score ~= last_score then
        rank = place
        last_score = entry.score
      end
      local bracket = bracket_of(rank)
      if bracket and not ledger.paid[entry.id] then
        local gems = bracket.gems + math.min(math.floor(entry.score / 500), 40)
        -- Every fourth season is a grand final.
        if season_id % 4 == 0 then
          gems = math.floor(gems * 3 / 2)
        end
        local items = { { id = "gems", count = gems } }
        if bracket.title then
          items[#items + 1] = { id = "title_" .. bracket.title, count = 1 }
        end
        mail.send(entry.id, "season_reward", items, { season = season_id, rank = rank })
        ledger.paid[entry.id] = true
        ledger.gems = ledger.gems + gems
        db.set("payout", season_id, ledger)
        sent = sent + 1
      end
    end
  end

  ledger.closed = true
  db.set("payout", season_id, ledger)
  return sent, ledger.gems
end

return M
