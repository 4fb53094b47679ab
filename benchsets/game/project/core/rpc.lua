-- Calls to the other services of the cluster. Every call raises until the host has connected.
local M = {}

local transport

local function connected()
  return transport or error("rpc: not connected", 3)
end

function M.connect(link)
  transport = link
end

--- Waits for the reply. Returns nil if the service does not answer in time.
function M.call(service, method, ...)
  return connected():call(service, method, ...)
end

--- Does not wait.
function M.send(service, method, ...)
  connected():send(service, method, ...)
end

return M
