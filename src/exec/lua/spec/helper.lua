-- Prepares what `.busted` asks to run before the tests: its `e` statements and its `helper`, both in the real `_G`.
local import, host = ...
local std = import("spec/std")
local error, find, load, loadfile = std.error, std.find, std.load, std.loadfile
local globals, rawget, rawset, require, unpack = std.globals, std.rawget, std.rawset, std.require, std.unpack

local function run(chunk, problem)
  if not chunk then error(problem, 0) end
  chunk()
end

local function helper_body(name, arguments)
  local is_file = find(name, "%.lua$")
  if is_file and not host.list(name) then host.refuse(".busted: the helper " .. name .. " does not exist") end
  return function()
    local outer = rawget(globals, "arg")
    rawset(globals, "arg", { [0] = name, unpack(arguments) })
    if is_file then run(loadfile(name)) else require(name) end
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
  if settings.helper then
    steps[#steps + 1] = { name = settings.helper, body = helper_body(settings.helper, settings.helper_arguments) }
  end
  return steps
end
