-- `mock.clock`: a time that moves only when the test moves it.
local import = ...
local std = import("spec/std")
local layers = import("spec/layers")
local outcome = import("spec/outcome")
local floor, next, os, rawequal, type = std.floor, std.next, std.os, std.rawequal, std.type
local real_clock, real_date, real_time = std.clock, std.date, std.time

-- One set of fakes serves every clock, so a module that keeps `local time = os.time` follows the next test's clock too.
local running = { clock = nil }
local fakes = {}

function fakes.time(date)
  if date ~= nil or not running.clock then return real_time(date) end
  return floor(running.clock.now)
end

function fakes.date(format, time)
  return real_date(format or "%c", time or fakes.time())
end

function fakes.clock()
  return running.clock and running.clock.elapsed or real_clock()
end

local function seconds_of(time, usage)
  if type(time) == "table" then return real_time(time) end
  if type(time) ~= "number" then outcome.misuse("usage: " .. usage .. ", with epoch seconds or a date table") end
  return time
end

---@class Clock
---@field advance fun(seconds: number) moves `os.time`, `os.date` and `os.clock` on
---@field set fun(time: number|table) moves `os.time` and `os.date`; `os.clock` never jumps

---@return Clock
return function(time)
  local state = { now = seconds_of(time, "mock.clock(time)"), elapsed = 0.0 }
  local clock = {}

  -- Both `clock.advance(1)` and `clock:advance(1)` work.
  local function argument(first, second)
    if rawequal(first, clock) then return second end
    return first
  end

  function clock.advance(...)
    local seconds = argument(...)
    if type(seconds) ~= "number" then outcome.misuse("usage: clock.advance(seconds)") end
    state.now, state.elapsed = state.now + seconds, state.elapsed + seconds
  end

  function clock.set(...)
    state.now = seconds_of(argument(...), "clock.set(time)")
  end

  layers.set(running, "clock", state)
  for name, fake in next, fakes do
    layers.set(os, name, fake)
  end
  return clock
end
