-- Leaves in the Lua state what busted's start leaves there, since suites come to rely on it.
local import = ...
local std = import("spec/std")
local concat, gmatch, gsub, open = std.concat, std.gmatch, std.gsub, std.open
local globals, next, package, rawget, rawset = std.globals, std.next, std.package, std.rawget, std.rawset

local function searchpath(name, templates, separator, replacement)
  if separator ~= "" then
    name = gsub(name, gsub(separator or ".", "%p", "%%%0"), function() return replacement or "/" end)
  end
  local tried = {}
  for template in gmatch(templates, "[^;]+") do
    local path = gsub(template, "%?", { ["?"] = name })
    local file = open(path)
    if file then
      file:close()
      return path
    end
    tried[#tried + 1] = "\tno file '" .. path .. "'"
  end
  return nil, concat(tried, "\n")
end

---Insulation has modules load again, and LuaJIT refuses a second declaration of a C type.
local function remember_declarations(open_ffi)
  return function(...)
    local ffi = open_ffi(...)
    for _, name in next, { "cdef", "metatype" } do
      local declare, results = ffi[name], {}
      ffi[name] = function(subject, ...)
        results[subject] = results[subject] or { declare(subject, ...) }
        return results[subject][1]
      end
    end
    return ffi
  end
end

local function provide(library, name, value)
  if rawget(library, name) == nil then rawset(library, name, value) end
end

---@param config Config
return function(config)
  provide(globals, "arg", { [-1] = config.interpreter, [0] = "busted" })
  -- busted loads Penlight, which adds these where Lua lacks them.
  provide(std.loaded.table, "pack", std.pack)
  provide(std.loaded.table, "unpack", std.unpack)
  provide(package, "searchpath", searchpath)
  provide(globals, "warn", function() end)
  if std.loaded.jit and package.preload.ffi then package.preload.ffi = remember_declarations(package.preload.ffi) end
end
