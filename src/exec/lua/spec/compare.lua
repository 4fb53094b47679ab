-- Compares values deeply, whatever their size, depth or cycles, and finds where they first differ.
local import = ...
local std = import("spec/std")
local next, raw_getmetatable, rawequal = std.next, std.raw_getmetatable, std.rawequal
local rawget, type = std.rawget, std.type

-- Entries that the recursive walk may visit. It keeps no record, so only this stops it on a cycle.
local QUICK_BUDGET = 2000

local function has_eq(value)
  local metatable = raw_getmetatable(value)
  return metatable ~= nil and rawget(metatable, "__eq") ~= nil
end

local function share_eq(a, b)
  return has_eq(a) and rawequal(raw_getmetatable(a), raw_getmetatable(b))
end

-- As in luassert, keys are listed raw, but the other side is read through its `__index`.
---@return integer|false|nil budget what is left if they are the same, false if they differ, nil if it ran out
local function quick(a, b, use_eq, budget)
  if rawequal(a, b) then return budget end
  if use_eq and share_eq(a, b) then return a == b and budget end
  if budget <= 0 then return nil end
  for key, left in next, a do
    local right = b[key]
    budget = budget - 1
    if type(left) == "table" and type(right) == "table" then
      budget = quick(left, right, true, budget)
      if not budget then return budget end
    elseif left ~= right then
      return false
    end
  end
  for key in next, b do
    if a[key] == nil then return false end
  end
  return budget
end

local compare = {}

---@class Difference
---@field left any
---@field right any
---@field key any where both are in their parents
---@field parent Difference? nil at the top

---Walks two tables breadth first, each pair once, so the difference found is one of the shallowest.
---@param use_eq boolean? whether `__eq` decides for the two; for tables within them it always does
---@return Difference?
function compare.difference(a, b, use_eq)
  local queue, first, last, seen = { { left = a, right = b } }, 1, 1, { [a] = { [b] = true } }
  while first <= last do
    local pair = queue[first]
    queue[first], first = nil, first + 1
    a, b = pair.left, pair.right
    if (use_eq or pair.parent) and share_eq(a, b) then
      if a ~= b then return pair end
    else
      for key, left in next, a do
        local right = b[key]
        if type(left) ~= "table" or type(right) ~= "table" then
          if left ~= right then return { left = left, right = right, key = key, parent = pair } end
        elseif not rawequal(left, right) and not (seen[left] and seen[left][right]) then
          seen[left] = seen[left] or {}
          seen[left][right] = true
          last = last + 1
          queue[last] = { left = left, right = right, key = key, parent = pair }
        end
      end
      for key, right in next, b do
        if a[key] == nil then return { right = right, key = key, parent = pair } end
      end
    end
  end
  return nil
end

---@param use_eq boolean? whether `__eq` decides for the two; for tables within them it always does
---@return boolean
function compare.same(a, b, use_eq)
  if type(a) ~= "table" or type(b) ~= "table" then return a == b end
  local left = quick(a, b, use_eq, QUICK_BUDGET)
  if left == nil then return compare.difference(a, b, use_eq) == nil end
  return left ~= false
end

---@param deep any whether items are compared deeply
---@return boolean unique whether no two values of the table are alike
function compare.unique(list, deep)
  local seen, objects = {}, {}
  for _, item in next, list do
    local kind = type(item)
    if kind == "table" and (deep or has_eq(item)) or kind == "userdata" or kind == "cdata" then
      for i = 1, #objects do
        if deep and compare.same(objects[i], item, true) or not deep and objects[i] == item then return false end
      end
      objects[#objects + 1] = item
    elseif item == item then -- NaN is like nothing, and cannot be a key.
      if seen[item] then return false end
      seen[item] = true
    end
  end
  return true
end

return compare
