-- Prepares what `.busted` asks to run before the tests: its `e` statements and its `helper`, both in the real `_G`.
local import, host = ...
local std = import("spec/std")
local error, find, load, loadfile = std.error, std.find, std.load, std.loadfile
local globals, rawget, rawset, require, unpack = std.globals, std.rawget, std.rawset, std.require, std.unpack

local function run(chunk, problem)
  if not chunk then error(problem, 0) end
  return chunk()
end

---A helper may return a function, which busted calls with its own inner table.
local function call_returned(returned, name, arguments)
  local options = { arguments = arguments, language = "en", verbose = false }
  local ok, problem = returned(import("spec/busted_core"), name, options)
  if not ok then error(problem or "the function that the helper returns must return true", 0) end
end

local function helper_body(name, listed)
  local is_file = find(name, "%.lua$")
  if is_file and not host.list(name) then host.refuse_suite(".busted: the helper " .. name .. " does not exist") end
  return function()
    local outer = rawget(globals, "arg")
    local arguments = { [-1] = outer[-1], [0] = outer[0], unpack(listed) }
    rawset(globals, "arg", arguments)
    local returned
    if is_file then
      returned = run(loadfile(name))
    else
      returned = require(name)
    end
    if std.type(returned) == "function" then call_returned(returned, name, arguments) end
    rawset(globals, "arg", outer)
  end
end

---@param settings Settings
---@return { name: string, body: function }[]
return function(settings)
  local steps = {}
  for i = 1, #settings.statements do
    steps[i] = { name = ".busted e", body = function() run(load(settings.statements[i])) end }
  end
  if settings.helper and settings.helper ~= "" then
    steps[#steps + 1] = { name = settings.helper, body = helper_body(settings.helper, settings.helper_arguments) }
  end
  return steps
end
