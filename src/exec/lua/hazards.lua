-- Tells the worker when a test uses what lies outside the Lua state, since a shortcut may then be unsound.
local _, host = ...
local floor, tostring = math.floor, tostring

local function watch_clocks()
  local clock, time, date = os.clock, os.time, os.date
  function os.clock()
    host.note_clock()
    return clock() + host.inherited_cpu_s()
  end
  function os.time(fields)
    if fields == nil then host.note_clock() end
    return time(fields)
  end
  function os.date(format, at)
    if at == nil then host.note_clock() end
    return date(format, at)
  end
end

local function watch_locale()
  local setlocale = os.setlocale
  function os.setlocale(locale, ...)
    if locale ~= nil then host.note_lasting() end
    return setlocale(locale, ...)
  end
end

---The count leaves out the code under test, whose size would tell one mutant from another.
local function watch_collector()
  local collect = collectgarbage
  local LEAVES_SETTINGS = { collect = true, step = true, isrunning = true }
  function _G.collectgarbage(option, ...)
    if option == "count" then return host.count_memory_kb() end
    if option ~= nil and not LEAVES_SETTINGS[option] then host.note_lasting() end
    return collect(option, ...)
  end
  _G.gcinfo = gcinfo and function() return floor(host.count_memory_kb()) end
end

---Lua 5.1 and 5.3 draw from the C library. Its seed and the count of draws bring that state into Lua's own.
local function mirror_random_state()
  local random, randomseed = math.random, math.randomseed
  local state = { draws = 0 }
  function math.random(...)
    state.draws = state.draws + 1
    return random(...)
  end
  function math.randomseed(...)
    state = { seed = tostring((...)), draws = 0 }
    return randomseed(...)
  end
end

return function()
  watch_clocks()
  watch_locale()
  watch_collector()
  if _VERSION < "Lua 5.4" and not jit then mirror_random_state() end
end
