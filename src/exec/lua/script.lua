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

---@param config table
return function(config)
  local path = config.script

  local function finish(status, message)
    host.report(status, path, message)
    host.next_script()
  end

  -- Any code but 0 fails, also 256, which a shell would take for 0.
  function os.exit(code)
    if code == nil or code == true or tonumber(code) == 0 then
      finish("success")
    end
    finish("failure", "exited with " .. tostring(code))
  end

  host.file(path)
  host.begin(path)
  _G.arg = { [-1] = "lua", [0] = path }
  local ok, problem = loadfile(path)
  if ok then
    ok, problem = xpcall(ok, describe)
  end
  finish(ok and "success" or "error", not ok and tostring(problem) or nil)
end
