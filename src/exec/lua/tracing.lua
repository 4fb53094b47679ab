-- What only a traced execution needs.
local _, host = ...
local type = type

---The marks would fall silent with another metatable of booleans, so the trace then ends as one that is not whole.
local function guard_marks()
  local real = debug.setmetatable
  function debug.setmetatable(...)
    if type((...)) == "boolean" then host.exit() end
    return real(...)
  end
end

---Marks work through a metatable of booleans, which an untraced execution does not have.
local function hide_marks()
  for _, library in ipairs({ _G, debug }) do
    local real = library.getmetatable
    function library.getmetatable(...)
      if type((...)) == "boolean" then return nil end
      return real(...)
    end
  end
end

return function()
  guard_marks()
  hide_marks()
end
