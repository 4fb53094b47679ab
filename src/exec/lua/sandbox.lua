-- Guards files, programs and native code. The kernel enforces the same; this gives clear errors.
local import, host = ...
local error, select, tostring, type, find = error, select, tostring, type, string.find
local refusal = import("refusal")

local PERMISSION_DENIED = 13

---@return any path the one to use; what is not a path is left for Lua's own error
---@return string? why not, if it may not be used
local function admit(path, writes)
  if type(path) ~= "string" and type(path) ~= "number" then
    return path
  end
  local admitted = host.use_file(tostring(path), writes)
  if admitted then
    return admitted
  elseif writes then
    return nil, path .. ": " .. refusal("write outside os.tmpname()'s folder", "write: [...]")
  end
  return nil, path .. ": " .. refusal("read outside the project", "read: [...]")
end

local function guard_files()
  local open, remove, rename = io.open, os.remove, os.rename
  function io.open(path, mode)
    local admitted, why = admit(path, type(mode) == "string" and find(mode, "[wa+]") ~= nil)
    if why then return nil, why, PERMISSION_DENIED end
    return open(admitted, mode)
  end
  function os.remove(path)
    local admitted, why = admit(path, true)
    if why then return nil, why, PERMISSION_DENIED end
    return remove(admitted)
  end
  function os.rename(from, to)
    local admitted_from, why_not_from = admit(from, true)
    local admitted_to, why_not_to = admit(to, true)
    if why_not_from or why_not_to then return nil, why_not_from or why_not_to, PERMISSION_DENIED end
    return rename(admitted_from, admitted_to)
  end
  for name, writes in pairs({ lines = false, input = false, output = true }) do
    local real = io[name]
    io[name] = function(...)
      if select("#", ...) == 0 then return real() end
      local admitted, why = admit((...), writes)
      if why then error(why, 2) end
      return real(admitted, select(2, ...))
    end
  end

  local made, close = 0, io.stdin.close
  local function tmpname()
    made = made + 1
    local path = admit(host.scratch .. "/lua_" .. made, true)
    close(open(path, "w") or error("unable to generate a unique filename", 2))
    return path
  end
  os.tmpname = tmpname
  function io.tmpfile()
    return open(tmpname(), "w+")
  end
end

---Replaces `library[name]`, which runs code outside Lua, by a function that needs a grant.
local function guard_foreign_code(library, name, is_granted, what, grant)
  local real = library[name]
  library[name] = function(...)
    if not is_granted then error(refusal(what, grant), 2) end
    host.note_foreign_code()
    return real(...)
  end
end

---@param config table
return function(config)
  guard_files()
  guard_foreign_code(os, "execute", config.programs, "start programs", "programs: true")
  guard_foreign_code(io, "popen", config.programs, "start programs", "programs: true")
  guard_foreign_code(package, "loadlib", config.internals, "call package.loadlib", "internals: true")
  for _, name in ipairs(jit and { "ffi", "jit.util", "jit.profile", "string.buffer" } or {}) do
    guard_foreign_code(package.preload, name, config.internals, "use " .. name, "internals: true")
  end
  if jit and not config.internals then
    jit.attach = function() end
  end
  os.exit = function() host.exit() end
end
