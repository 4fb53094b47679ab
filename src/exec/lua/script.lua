-- The `script` harness: a file passes when it ends without an error or exits with 0.
local _, host = ...
local loadfile, pcall, tostring, type, xpcall, traceback = loadfile, pcall, tostring, type, xpcall, debug.traceback
local gsub, os, tonumber = string.gsub, os, tonumber

---An error's text, with the part of the stack that is the script's.
local function describe(problem)
  local ok, text = pcall(tostring, problem)
  text = traceback(ok and type(text) == "string" and text or "an error that is a " .. type(problem), 2)
  return (gsub(text, "\n%s*%[C%]: in function 'xpcall'.*", ""))
end

-- The script's result so far. As under `lua`, a finalizer that exits can still change it.
local result = {}

local function finish()
  host.report(result.status, result.path, result.message)
  host.end_script()
end

-- Finalizers run in the reverse of their order of creation, so this one runs after all of the script's.
if newproxy then
  result.last_finalizer = newproxy(true)
  getmetatable(result.last_finalizer).__gc = finish
else
  result.last_finalizer = setmetatable({}, { __gc = finish })
end

local function close_state()
  if result.is_closing then finish() end
  result.is_closing = true
  host.close_state()
end

local CAN_CLOSE_ON_EXIT = _VERSION ~= "Lua 5.1" or jit ~= nil

-- Any code but 0 fails, also 256, which a shell would take for 0.
local function exit(code, closes)
  if code == nil or code == true or tonumber(code) == 0 then
    result.status, result.message = "success", nil
  else
    result.status, result.message = "failure", "exited with " .. tostring(code)
  end
  if closes and CAN_CLOSE_ON_EXIT then close_state() end
  finish()
end

---@param config table
return function(config)
  local path = config.script
  result.path = path
  os.exit = exit
  host.begin(path)
  _G.arg = { [-1] = config.interpreter, [0] = path }
  local ok, problem = loadfile(path)
  if ok then
    ok, problem = xpcall(ok, describe)
  end
  result.status, result.message = ok and "success" or "error", not ok and tostring(problem) or nil
  close_state()
end
