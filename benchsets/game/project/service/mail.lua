local const = require("config.const")
local calendar = require("core.calendar")
local clock = require("core.clock")
local rpc = require("core.rpc")

local M = {}

--- Reaches players who are offline too. `params` fill the gaps in the template's text.
function M.send(player_id, template, items, params)
  rpc.send("mail", "deliver", player_id, {
    template = template,
    items = items,
    params = params,
    expires_at = clock.now() + const.mail_keep_days * calendar.DAY,
  })
end

return M
