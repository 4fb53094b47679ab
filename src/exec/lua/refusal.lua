-- Words a refusal by the sandbox, and tells the worker of it, so that it never passes for a test's own failure.
local _, host = ...

---@param what string what the test tried to do
---@param grant string the setting of `allow` that permits it
---@return string message
return function(what, grant)
  local message = "the sandbox does not let tests " .. what .. " (`--trusted`, or `allow: {" .. grant
    .. "}` in a benchset)"
  host.refused(grant, message)
  return message
end
