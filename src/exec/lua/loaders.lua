-- Replaces `require`'s searchers, `loadfile`, `dofile` and `load`, so that they serve the mutant and refuse bytecode.
local _, host = ...
local error, pcall, select, tostring, type = error, pcall, select, tostring, type
local byte, gmatch, gsub, match, sub = string.byte, string.gmatch, string.gsub, string.match, string.sub
local concat, open, read, close = table.concat, io.open, io.stdin.read, io.stdin.close
local collectgarbage, getinfo, setupvalue = collectgarbage, debug.getinfo, debug.setupvalue
local real_load, real_loadstring, real_loadfile, setfenv = load, loadstring, loadfile, setfenv
local package, loadlib = package, package.loadlib
local plain_51 = _VERSION == "Lua 5.1" and not jit

-- Loads of the target that are kept alive for a swap. A suite that reloads it more often is forked before it does.
local MOST_KEPT = 16

---@param config table
---@return { swap: fun(), hidden_kb: fun(): number }
return function(config)
  local kept, hidden_kb = {}, 0

  ---@param ... table? the chunk's environment, where Lua takes one
  local function compile(text, name, mode, ...)
    if byte(text) == 27 and not config.internals then
      return nil, "the sandbox does not load bytecode (`--trusted`, or `allow: {internals: true}` in a benchset)"
    elseif plain_51 then
      return real_loadstring(text, name)
    end
    return real_load(text, name, config.internals and (mode or "bt") or "t", ...)
  end

  ---Drops a byte order mark and a first line that starts with `#`, as `loadfile` does.
  local function file_text(text)
    if sub(text, 1, 3) == "\239\187\191" then
      text = sub(text, 4)
    end
    return byte(text) == 35 and (match(text, "\n.*") or "") or text
  end

  ---The memory that this takes is hidden from `collectgarbage("count")`, which would tell one mutant from another.
  local function load_target(name, to_swap)
    local before = collectgarbage("count")
    local chunk, text, part = host.target(name, to_swap)
    local problem
    if not chunk then
      chunk, problem = compile(file_text(text), name)
    end
    local grown = collectgarbage("count") - before
    if chunk and #kept < MOST_KEPT then
      kept[#kept + 1] = { chunk = chunk, name = name, text = text }
      hidden_kb = hidden_kb + grown
    end
    return chunk, problem, part
  end

  local function loadfile(path, mode, ...)
    if type(path) ~= "string" then
      return compile("", "=stdin")
    elseif host.is_target(path) then
      local chunk, problem = load_target("@" .. path)
      if not config.swaps or #kept == MOST_KEPT then
        host.touch()
      end
      if chunk and select("#", ...) > 0 and not plain_51 then
        if setfenv then setfenv(chunk, ... or _G) else setupvalue(chunk, 1, (...)) end
      end
      return chunk, problem
    elseif not host.may(path, false) then
      return nil, "cannot open " .. path .. ": it is outside the sandbox (`--trusted`, or `allow: {read: [...]}`)"
    end
    local file, problem = open(path, "rb")
    local text = file and read(file, "*a")
    if file then close(file) end
    if not text then
      return nil, "cannot open " .. (problem or path)
    elseif byte(text) == 27 and config.internals then
      return real_loadfile(path, mode, ...)
    end
    return compile(file_text(text), "@" .. path, mode, ...)
  end

  local function load(source, name, mode, ...)
    if type(source) == "function" then
      local pieces = {}
      repeat
        local ok, piece = pcall(source)
        if not ok then
          return nil, piece
        elseif piece ~= nil and type(piece) ~= "string" then
          return nil, "reader function must return a string"
        end
        pieces[#pieces + 1] = piece
      until piece == nil or piece == ""
      source, name = concat(pieces), name or "=(load)"
    elseif type(source) == "number" then
      source = tostring(source)
    elseif type(source) ~= "string" then
      error("bad argument #1 to 'load' (function expected, got " .. type(source) .. ")", 2)
    end
    name = name or source
    -- A copy under the target's name must not count as its coverage. Messages spell both names alike.
    if type(name) == "string" and byte(name) == 64 and host.is_target(sub(name, 2)) then
      name = "=" .. sub(name, 2)
    end
    return compile(source, name, mode, ...)
  end

  local function search(module, templates)
    local tried, name = {}, gsub(module, "%.", "/")
    for template in gmatch(templates, "[^;]+") do
      local path = gsub(template, "%?", { ["?"] = name })
      local file, _, code = open(path, "rb")
      -- A file that the kernel's sandbox keeps from us is found all the same, so that the error says why.
      if file and close(file) or code == 13 and not host.may(path, false) then
        return path
      end
      tried[#tried + 1] = "no file '" .. path .. "'"
    end
    return nil, #tried > 0 and (_VERSION == "Lua 5.4" and "" or "\n\t") .. concat(tried, "\n\t") or nil
  end

  local function loader(module, path, chunk, problem)
    if not chunk then
      error("error loading module '" .. module .. "' from file '" .. path .. "':\n\t" .. problem, 0)
    end
    return chunk, path
  end

  local function find_lua(module)
    local path, tried = search(module, package.path)
    if not path then
      return tried
    end
    host.is_target(path, module)
    return loader(module, path, loadfile(path))
  end

  -- Lua's own library would hand out `io` and `debug` unguarded.
  local STANDARD = { base = 1, io = 1, os = 1, debug = 1, package = 1, string = 1, ffi = 1, jit = 1 }

  ---@param library string the name to look for: the module, or its first part for a library that holds several
  local function find_c(module, library)
    local path, tried = search(library, package.cpath)
    if not path then
      return tried
    end
    local entry = gsub(gsub(module, _VERSION == "Lua 5.1" and "^.-%-" or "%-.*", ""), "[.%z]", "_")
    if not config.internals and (STANDARD[entry] or not host.is_library(path)) then
      return loader(module, path, nil, "the sandbox does not load this C module (`--trusted`, or `allow`)")
    end
    host.touch()
    local chunk, problem, stage = loadlib(path, "luaopen_" .. entry)
    if stage == "init" and library ~= module then
      return nil
    end
    return loader(module, path, chunk, problem)
  end

  local searchers = package.searchers or package.loaders
  searchers[2] = find_lua
  searchers[3] = function(module) return find_c(module, module) end
  searchers[4] = function(module)
    local root = match(module, "^(.-)%.")
    return root and find_c(module, root)
  end
  _G.loadfile, _G.load, _G.loadstring = loadfile, load, real_loadstring and load
  function _G.dofile(path)
    local chunk, problem = loadfile(path)
    return (chunk or error(problem, 0))()
  end

  ---Turns every copy of the target that is loaded into this execution's mutant.
  local function swap()
    local count = #kept
    if count == 0 then
      return
    end
    local mutant, _, part = load_target(kept[1].name, true)
    local level, frame = 2, getinfo(2, "S")
    while frame do
      for index = 1, count do
        mutant = frame.source ~= kept[index].name and mutant or nil
      end
      level = level + 1
      frame = getinfo(level, "S")
    end
    for index = 1, count do
      host.swap(kept[index].chunk, mutant, part)
    end
  end

  return { swap = swap, hidden_kb = function() return hidden_kb end }
end
