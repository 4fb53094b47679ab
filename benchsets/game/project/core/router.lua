-- Client requests. A handler takes (player, request) and returns a reply, or nil and an error code.
local E = require("core.errcode")

local M = {}

local routes = {}

function M.register(prefix, handlers)
  for name, handler in pairs(handlers) do
    local route = prefix .. "." .. name
    assert(not routes[route], "duplicate route " .. route)
    routes[route] = handler
  end
end

function M.dispatch(route, player, request)
  local handler = routes[route]
  if not handler then
    return nil, E.BAD_REQUEST
  end
  return handler(player, request or {})
end

return M
