-- Sets up a new Lua state, runs the prelude, and hands over to the harness.

---@type Host, table
local host, config = ...
local pcall, tostring, type = pcall, tostring, type
local default_input, default_output = io.input, io.output

local imported = {}

---Runs one of the tool's own Lua files, once, and gives its value.
---@param name string
---@return any
local function import(name)
  if imported[name] == nil then
    imported[name] = host.library(name)(import, host) or true
  end
  return imported[name]
end

if jit then
  -- Compiled code calls no hooks, so its steps would go uncounted.
  jit.off()
  jit.on = function() end
end
math.randomseed(config.seed)
if _VERSION == "Lua 5.4" then
  -- A collection writes to every page that a fork shares, so the first one waits for this many kilobytes.
  collectgarbage("step", -math.min(8192, config.memory_mb * 1024 / 8))
end

-- Tests of one name are told apart by how many of them came before in their file.
local occurrences = {}
local begin, begin_file = host.begin, host.begin_file

function host.begin(name)
  local occurrence = occurrences[name] or 0
  occurrences[name] = occurrence + 1
  return begin(name, occurrence)
end

function host.begin_file(path, roots)
  occurrences = {}
  -- LuaJIT keeps the default files where nothing else leads to them.
  begin_file(path, { roots, imported, default_input(), default_output() })
end

import("paths")(config)
import("loaders")(config)
import("sandbox")(config)
import("hazards")()
import("introspection")(config)
if config.observing then
  import("observing")()
end

-- The harness takes its copies of the standard functions before a watcher or the prelude can replace them.
local harness = import(config.script and "script" or "spec/main")

import("finalizers")()
if config.tracing then
  import("tracing")()
end

if config.prelude then
  host.begin("prelude")
  local ok, problem = pcall(dofile, config.prelude)
  if not ok then
    return host.report("error", "prelude", type(problem) == "string" and problem or tostring(type(problem)))
  end
end

harness(config)
