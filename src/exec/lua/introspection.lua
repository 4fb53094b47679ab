-- Keeps `debug` and `string.dump` from showing the form of the code, or the tool's own functions.
-- Reaching a local function through its upvalue, and reading a caller's file and line, work as usual.
local error, select, type = error, select, type
local byte, sub, running = string.byte, string.sub, coroutine.running
local real = {}
for name, value in pairs(debug) do
  real[name] = value
end

local function nothing() end
local function pass(...) return ... end

---Whether a function or frame, as `getinfo` describes it, is C's or the tool's.
local function is_private(info)
  return info ~= nil and (info.what == "C" or sub(info.source, 1, 12) == "=[evalsuite]")
end

local function is_private_function(value)
  return type(value) == "function" and is_private(real.getinfo(value, "S"))
end

---Lets `wrapper(thread, where, ...)` stand for a function that takes an optional thread and then a level or function.
---The wrapper is called so that it is one level above its caller's caller, and `where` is moved to match.
local function with_thread(wrapper)
  local function shift(thread, where, ...)
    if type(where) == "string" then
      where = where + 0
    end
    local own = thread == nil or thread == running()
    return not own and thread or nil, own and type(where) == "number" and where >= 0 and where + 2 or where, ...
  end
  return function(...)
    if type((...)) == "thread" then
      return pass(wrapper(shift(...)))
    end
    return pass(wrapper(shift(nil, ...)))
  end
end

local function hide_frames()
  debug.getinfo = with_thread(function(thread, where, what)
    local info, origin
    if thread then
      info, origin = real.getinfo(thread, where, what), real.getinfo(thread, where, "S")
    else
      info, origin = real.getinfo(where, what), real.getinfo(where, "S")
    end
    if info and info.func and type(where) ~= "function" and is_private(origin) then
      info.func = nothing
    end
    if info and info.activelines then
      info.activelines = {}
      for line = origin.linedefined, origin.lastlinedefined do
        info.activelines[line] = true
      end
    end
    return info
  end)

  for _, name in ipairs({ "getlocal", "setlocal" }) do
    local access = real[name]
    debug[name] = with_thread(function(thread, where, index, ...)
      local origin, found, value
      if thread then
        origin, found, value = real.getinfo(thread, where, "S"), real.getlocal(thread, where, index)
      else
        origin, found, value = real.getinfo(where, "S"), real.getlocal(where, index)
      end
      -- Names in brackets are the VM's registers. A loop's own are hidden by value, so that later locals are reached.
      if not found or is_private(origin) or found == "(temporary)" or found == "(*temporary)" then
        return nil
      elseif byte(found) == 40 and index > 0 then
        return found
      elseif select("#", ...) == 0 then
        return found, value
      elseif thread then
        return (access(thread, where, index, ...))
      end
      return (access(where, index, ...))
    end)
  end
end

---Under `lua`, one C function is below a script. Scripts look there to tell whether they are run or required.
local function end_the_stack()
  for name, beyond in pairs({ getinfo = nothing, getlocal = function() error("level out of range", 0) end }) do
    local inner = debug[name]
    debug[name] = with_thread(function(thread, where, ...)
      if thread then return pass(inner(thread, where, ...)) end
      for level = 1, type(where) == "number" and where or 0 do
        local frame = real.getinfo(level, "S")
        if not frame or frame.source == "=[evalsuite]/script" then return beyond() end
      end
      return pass(inner(where, ...))
    end)
  end
end

local function hide_functions()
  for _, name in ipairs({ "getupvalue", "setupvalue", "upvalueid", "upvaluejoin", "getfenv", "setfenv" }) do
    local access = real[name]
    debug[name] = access and function(subject, ...)
      if is_private_function(subject) or name == "upvaluejoin" and is_private_function((select(2, ...))) then
        return nil
      end
      return access(subject, ...)
    end
  end
  local registry = { _LOADED = package.loaded, _PRELOAD = package.preload }
  function debug.getregistry() return registry end
  debug.debug = nothing

  function string.dump(subject)
    if type(subject) ~= "function" or real.getinfo(subject, "S").what == "C" then
      error("unable to dump given function", 2)
    end
    return "\27Lua"
  end
end

---Hooks are kept but never called: the one hook that a thread has counts its steps.
local function fake_hooks()
  local hooks, main = setmetatable({}, { __mode = "k" }), {}
  function debug.sethook(...)
    local own = type((...)) ~= "thread"
    hooks[own and (running() or main) or ...] = { select(own and 1 or 2, ...) }
  end
  function debug.gethook(thread)
    local hook = hooks[thread or running() or main] or {}
    return hook[1], hook[2] or "", hook[3] or 0
  end
end

---@param config table
return function(config)
  fake_hooks()
  if not config.internals then
    hide_frames()
    hide_functions()
  end
  if config.script then
    end_the_stack()
  end
end
