-- Replaces `require`'s searchers, `loadfile`, `dofile` and `load`, so that they serve the mutant and refuse bytecode.
local import, host = ...
local error, pcall, select, tostring, type = error, pcall, select, tostring, type
local byte, gmatch, gsub, match, sub = string.byte, string.gmatch, string.gsub, string.match, string.sub
local concat, open, read, close = table.concat, io.open, io.stdin.read, io.stdin.close
local setupvalue = debug.setupvalue
local real_load, real_loadstring, real_loadfile, setfenv = load, loadstring, loadfile, setfenv
local package, loadlib = package, package.loadlib
local plain_51 = _VERSION == "Lua 5.1" and not jit
local refusal = import("refusal")

local ESCAPE, PERMISSION_DENIED = 27, 13

---@param config table
return function(config)
  ---@param ... table? the chunk's environment, where Lua takes one
  local function compile(text, name, mode, ...)
    if byte(text) == ESCAPE and not config.internals then
      return nil, refusal("load bytecode", "internals: true")
    elseif plain_51 then
      return real_loadstring(text, name)
    end
    return real_load(text, name, config.internals and (mode or "bt") or "t", ...)
  end

  ---Compiles text that a test has made. If it has read the file under test, this may be that file's code.
  local function compile_made(text, name, mode, ...)
    if type(name) == "string" and host.has_read_target() then
      return host.compile_as_target(compile, text, name, mode, ...)
    end
    return compile(text, name, mode, ...)
  end

  ---Drops a byte order mark and a first line that starts with `#`, as `loadfile` does.
  local function file_text(text)
    if sub(text, 1, 3) == "\239\187\191" then
      text = sub(text, 4)
    end
    return byte(text) == 35 and (match(text, "\n.*") or "") or text
  end

  local function loadfile(path, mode, ...)
    if type(path) ~= "string" then
      return compile("", "=stdin")
    end
    local actual, name = host.redirect(path), "@" .. path
    local target = host.load_target(actual, name)
    if target then
      if select("#", ...) > 0 and not plain_51 then
        if setfenv then setfenv(target, ... or _G) else setupvalue(target, 1, (...)) end
      end
      return target
    elseif not host.may_read(actual) then
      return nil, "cannot open " .. path .. ": " .. refusal("read outside the project", "read: [...]")
    end
    local file, problem = open(actual, "rb")
    local text = file and read(file, "*a")
    if file then close(file) end
    if not text then
      return nil, "cannot open " .. (problem or path)
    elseif byte(text) == ESCAPE and config.internals then
      return real_loadfile(actual, mode, ...)
    elseif sub(path, 1, #host.scratch) == host.scratch then
      return compile_made(file_text(text), name, mode, ...)
    end
    return compile(file_text(text), name, mode, ...)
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
    return compile_made(source, name or source, mode, ...)
  end

  local function search(module, templates)
    local tried, name = {}, gsub(module, "%.", "/")
    for template in gmatch(templates, "[^;]+") do
      local path = gsub(template, "%?", { ["?"] = name })
      local actual = sub(path, 1, 1) == "/" and host.redirect(path) or path
      local file, _, code = open(actual, "rb")
      -- A file that the kernel's sandbox keeps from us is found all the same, so that the error says why.
      if file and close(file) or code == PERMISSION_DENIED and not host.may_read(actual) then
        return path
      end
      tried[#tried + 1] = "no file '" .. path .. "'"
    end
    return nil, #tried > 0 and (_VERSION >= "Lua 5.4" and "" or "\n\t") .. concat(tried, "\n\t") or nil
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
    if config.tracing then host.note_module(module, path) end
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
    local actual = host.redirect(path)
    if not config.internals and (STANDARD[entry] or not host.is_library(actual)) then
      return loader(module, path, nil, refusal("load this C module", "internals: true"))
    end
    host.note_foreign_code()
    local chunk, problem, stage = loadlib(actual, "luaopen_" .. entry)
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
end
