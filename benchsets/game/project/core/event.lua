local log = require("log")

local M = {}

local listeners = {}

function M.on(name, listener)
  listeners[name] = listeners[name] or {}
  table.insert(listeners[name], listener)
end

--- A listener that raises is logged and does not stop the ones after it.
function M.emit(name, ...)
  for _, listener in ipairs(listeners[name] or {}) do
    local ok, err = pcall(listener, ...)
    if not ok then
      log.error("listener failed", name, err)
    end
  end
end

return M
