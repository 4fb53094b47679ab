-- The host installs a sink at start-up. Until then lines are dropped.
local log = {}

local sink

function log.set_sink(fn)
  sink = fn
end

for _, level in ipairs({ "debug", "info", "warn", "error" }) do
  log[level] = function(...)
    if not sink then
      return
    end
    local parts = {}
    for i = 1, select("#", ...) do
      parts[i] = tostring((select(i, ...)))
    end
    sink(level, table.concat(parts, " "))
  end
end

return log
