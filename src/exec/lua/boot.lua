-- Sets up a new Lua state, runs the prelude, and hands over to the harness.
local host, config = ...
local pcall, tostring, type = pcall, tostring, type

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
  collectgarbage("step", -8192)
end

import("paths")(config)
local loaders = import("loaders")(config)
import("sandbox")(config)
import("introspection")(config, loaders)

local begin = host.begin
function host.begin(name)
  if begin(name) then
    loaders.swap()
  end
end

-- The harness takes its copies of the standard functions before the prelude can replace them.
local harness = import(config.script and "script" or "spec/main")

if config.prelude then
  host.begin("prelude")
  local ok, problem = pcall(dofile, config.prelude)
  if not ok then
    return host.report("error", "prelude", type(problem) == "string" and problem or tostring(type(problem)))
  end
end

harness(config)
