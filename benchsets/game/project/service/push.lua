local rpc = require("core.rpc")

local M = {}

function M.to_player(player_id, message, body)
  rpc.send("gate", "push", player_id, message, body)
end

function M.to_room(room, message, body)
  rpc.send("gate", "broadcast", room, message, body)
end

return M
