-- Records the arguments or results of one call, and matches them against expected values and matchers.
local import = ...
local std = import("spec/std")
local compare = import("spec/compare")
local values = import("spec/values")
local copy, is_matcher, pack, type = values.copy, values.is_matcher, std.pack, std.type

local calls = {}

---@class Call
---@field vals table deep copies, as they were at the time, with `n`
---@field refs table the values themselves, with `n`

---@return Call
function calls.record(...)
  local vals = pack(...)
  for i = 1, vals.n do
    if type(vals[i]) == "table" then vals[i] = copy(vals[i]) end
  end
  return { vals = vals, refs = pack(...) }
end

---@param call Call
---@param expected table values or matchers, with `n`
function calls.matches(call, expected)
  local vals = call.vals
  if vals.n ~= (expected.n or #expected) then return false end
  for i = 1, vals.n do
    local wanted = expected[i]
    if is_matcher(wanted) then
      if not wanted((wanted.name == "ref" and call.refs or vals)[i]) then return false end
    elseif not compare.same(vals[i], wanted, true) then
      return false
    end
  end
  return true
end

---@param history Call[]
---@return boolean found
---@return table? values of the last matching call, or else of the last call
function calls.find(history, expected)
  for i = #history, 1, -1 do
    if calls.matches(history[i], expected) then return true, history[i].vals end
  end
  return false, history[#history] and history[#history].vals
end

return calls
