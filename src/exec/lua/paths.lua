-- Sets where modules are looked for. A benchset sees only what it names, so that it grades alike on every machine.

---Leaves out empty templates, as `;;` would mean the system's to an interpreter that a test hands the path to.
local function joined(lists)
  return (table.concat(lists, ";"):gsub(";+", ";"):gsub("^;", ""):gsub(";$", ""))
end

---@param config table
return function(config)
  local version = _VERSION:match("%d%.%d")
  local path, cpath = { config.lpath }, { config.cpath }

  ---Adds the system's templates, or the environment's with `;;` standing for the system's.
  local function add_installed(list, variable, system)
    local set = os.getenv(variable .. "_" .. version:gsub("%.", "_")) or os.getenv(variable) or ";;"
    local first, last = set:find(";;", 1, true)
    list[#list + 1] = first and set:sub(1, first) .. system:gsub("%$", version) .. set:sub(last) or set
  end

  if config.installed then
    -- Lua 5.1 and LuaJIT look in the working folder before they look for an installed module.
    local first = version == "5.1" and "./?.lua;" or ""
    add_installed(path, "LUA_PATH", first .. "/usr/local/share/lua/$/?.lua;/usr/local/share/lua/$/?/init.lua;"
      .. "/usr/local/lib/lua/$/?.lua;/usr/local/lib/lua/$/?/init.lua;"
      .. "/usr/share/lua/$/?.lua;/usr/share/lua/$/?/init.lua;./?.lua;./?/init.lua")
    add_installed(cpath, "LUA_CPATH", "/usr/local/lib/lua/$/?.so;/usr/lib/" .. config.machine
      .. "-linux-gnu/lua/$/?.so;/usr/lib/lua/$/?.so;/usr/lib64/lua/$/?.so;./?.so")
  else
    path[#path + 1] = "./?.lua;./?/init.lua"
  end
  package.path, package.cpath = joined(path), joined(cpath)
end
