-- Stands in for the host. It runs before every execution, and the generator can read it.
-- `evalsuite bench stubs` drafted it with just enough for each question's file to load. Give real behaviour to whatever
-- your functions rely on, or load the project's own file instead of a fake.

local function nothing()
  return 0
end

---Makes an inert value that can be indexed, written to and called. Its fields and its results are fakes too.
---Calls with the same first string give the same fake, as a registry of modules or classes would.
---@param name string
---@return table
local function fake(name) -- luacheck: ignore 211
  local results = {}
  local behaviour = { __add = nothing, __sub = nothing, __mul = nothing, __div = nothing, __unm = nothing }

  function behaviour.__index(self, key)
    -- A fake is an empty list, so that `ipairs` ends.
    if type(key) == "string" then
      self[key] = fake(name .. "." .. key)
    end
    return rawget(self, key)
  end

  function behaviour.__call(_, ...)
    local first, second = ...
    -- A `for` calls its iterator with two nils, and must end.
    if select("#", ...) == 2 and first == nil and second == nil then
      return nil
    end
    local key = type(first) == "string" and first or type(second) == "string" and second or ""
    results[key] = results[key] or fake(name .. "(" .. key .. ")")
    return results[key]
  end

  function behaviour.__concat(left, right)
    return tostring(left) .. tostring(right)
  end

  function behaviour.__tostring()
    return name
  end

  return setmetatable({}, behaviour)
end
