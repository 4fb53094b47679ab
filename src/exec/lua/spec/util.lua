-- `luassert.util`: the parts of it that custom assertions use.
local import = ...
local std = import("spec/std")
local compare = import("spec/compare")
local values = import("spec/values")
local error, next, pack, select = std.error, std.next, std.pack, std.select
local same, type, unpack = compare.same, std.type, std.unpack

local util = { pack = pack, callable = values.callable, hastostring = values.has_tostring, deepcopy = values.copy }

function util.unpack(list, first, last)
  return unpack(list, first or 1, last or list.n or #list)
end

---@param ignore_eq boolean? whether to compare contents even where there is an `__eq`
function util.deepcompare(a, b, ignore_eq)
  return same(a, b, not ignore_eq)
end

-- luassert compares tables through this table, so a helper that replaces `deepcompare` changes what `same` means.
function compare.same(a, b, use_eq)
  if type(a) ~= "table" or type(b) ~= "table" then return a == b end
  return not not util.deepcompare(a, b, not use_eq)
end

function util.shallowcopy(original)
  if type(original) ~= "table" then return original end
  local copy = {}
  for key, value in next, original do
    copy[key] = value
  end
  return copy
end

function util.make_arglist(...)
  return values.as_list(pack(...))
end

function util.is_arglist(value)
  return values.lists[value] == true
end

---`table.insert` for a list that may hold nils and keeps its length in `n`.
function util.tinsert(list, ...)
  local length = list.n or #list
  local position, value = ...
  if select("#", ...) < 2 then position, value = length + 1, position end
  for i = length, position, -1 do
    list[i + 1] = list[i]
  end
  list[position], list.n = value, position > length and position or length + 1
end

---`table.remove` for such a list.
function util.tremove(list, position)
  local length = list.n or #list
  position = position or length
  if position < 1 or position > length then return nil end
  local removed = list[position]
  for i = position, length do
    list[i] = list[i + 1]
  end
  list.n = length - 1
  return removed
end

---Failures here always name the user's line, so no level needs adjusting.
function util.errorlevel(level)
  return level or 1
end

for _, name in next, { "cleararglist", "copyargs", "extract_keys", "matchargs", "matchoncalls" } do
  util[name] = function()
    error("luassert.util." .. name .. " is not supported by the built-in harness", 2)
  end
end

return util
