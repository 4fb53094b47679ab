-- What only an observed execution needs: the observer, and a clock that gives the same values on every day.
local _, host = ...
local observe = host.observe

local NOW = 1700000000

return function()
  function string.evalsuite_observe(target, index, value)
    observe(target, index, value)
    return value
  end

  local time, date = os.time, os.date
  local readings = 0
  function os.time(fields)
    return fields == nil and NOW or time(fields)
  end
  function os.date(format, at)
    return date(format, at or NOW)
  end
  function os.clock()
    readings = readings + 1
    return readings / 1000
  end
end
