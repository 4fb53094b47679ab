local M = {}

local skew = 0

--- Unix time in seconds, as this server sees it.
function M.now()
  return os.time() + skew
end

--- Staging servers are moved forward to try out campaigns before they open.
function M.advance(seconds)
  skew = skew + seconds
end

return M
