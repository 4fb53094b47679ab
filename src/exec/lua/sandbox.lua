-- Guards `io` and `os`. The kernel enforces the same; this gives clear errors, and says what rules out a fork.
local _, host = ...
local error, tostring, type, find = error, tostring, type, string.find
local may, touch = host.may, host.touch

local function refusal(what, grant)
  return "the sandbox does not let tests " .. what .. " (`--trusted`, or `allow: {" .. grant .. "}` in a benchset)"
end

---Gives the reason why `path` may not be used, or nil.
local function denied(path, write)
  if type(path) ~= "string" and type(path) ~= "number" then
    return nil
  end
  touch()
  if may(tostring(path), write) then
    return nil
  end
  return path .. ": " .. (write and refusal("write outside os.tmpname()'s folder", "write: [...]")
    or refusal("read outside the project", "read: [...]"))
end

local function guard_files()
  local open, remove, rename = io.open, os.remove, os.rename
  function io.open(path, mode)
    local why = denied(path, type(mode) == "string" and find(mode, "[wa+]") ~= nil)
    if why then return nil, why, 13 end
    return open(path, mode)
  end
  function os.remove(path)
    local why = denied(path, true)
    if why then return nil, why, 13 end
    return remove(path)
  end
  function os.rename(from, to)
    local why = denied(from, true) or denied(to, true)
    if why then return nil, why, 13 end
    return rename(from, to)
  end
  for name, write in pairs({ lines = false, input = false, output = true }) do
    local real = io[name]
    io[name] = function(...)
      local why = denied(..., write)
      if why then error(why, 2) end
      return real(...)
    end
  end

  local made, close = 0, io.stdin.close
  local function tmpname()
    touch()
    made = made + 1
    local path = host.scratch .. "/lua_" .. made
    close(open(path, "w") or error("unable to generate a unique filename", 2))
    return path
  end
  os.tmpname = tmpname
  function io.tmpfile()
    return open(tmpname(), "w+")
  end
end

local function guard_programs(allowed)
  for library, name in pairs({ [os] = "execute", [io] = "popen" }) do
    local real = library[name]
    library[name] = function(...)
      if not allowed then error(refusal("start programs", "programs: true"), 2) end
      touch()
      return real(...)
    end
  end
end

---A fork waits its turn and starts with no CPU time, so a clock read before it would not fit one read after.
local function watch_clocks()
  local clock, time, date = os.clock, os.time, os.date
  function os.clock()
    touch()
    return clock()
  end
  function os.time(fields)
    if fields == nil then touch() end
    return time(fields)
  end
  function os.date(format, at)
    if at == nil then touch() end
    return date(format, at)
  end
end

---Each state has its own random numbers.
local function watch_chance()
  local random, drawn = math.random, false
  function math.random(...)
    if not drawn then
      drawn = true
      host.chance()
    end
    return random(...)
  end
end

---A trace has to know when code may start to run where no hook sees it.
local function watch_finalizers()
  local rawget = rawget
  for _, library in ipairs({ _G, debug }) do
    local real = library.setmetatable
    function library.setmetatable(...)
      local _, metatable = ...
      if type(metatable) == "table" and rawget(metatable, "__gc") ~= nil then host.finalizer() end
      return real(...)
    end
  end
  local newproxy = newproxy
  _G.newproxy = newproxy and function(...)
    host.finalizer()
    return newproxy(...)
  end
end

---@param config table
return function(config)
  guard_files()
  guard_programs(config.programs)
  watch_clocks()
  watch_chance()
  if config.tracing then watch_finalizers() end
  os.exit = function() host.exit() end

  local loadlib = package.loadlib
  function package.loadlib(...)
    if not config.internals then error(refusal("call package.loadlib", "internals: true"), 2) end
    touch()
    return loadlib(...)
  end
  for _, name in ipairs(jit and { "ffi", "jit.util", "jit.profile", "string.buffer" } or {}) do
    local real = package.preload[name]
    package.preload[name] = function(...)
      if not config.internals then error(refusal("use " .. name, "internals: true"), 2) end
      touch()
      return real(...)
    end
  end
  if jit and not config.internals then
    jit.attach = function() end
  end
end
