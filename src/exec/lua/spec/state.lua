-- luassert's snapshots: nested levels of formatters, parameters and spies, each of which can be reverted.
local import = ...
local std = import("spec/std")
local insert, rawequal, remove = std.insert, std.rawequal, std.remove

-- Stands for a parameter set to nil, which hides the levels below.
local UNSET = {}

local state = {}

---@class Snapshot
---@field revert fun(self: Snapshot)
local base = {
  formatters = {},
  spies = {},
  parameters = { TableFormatLevel = 3, TableFormatShowRecursion = false, TableErrorHighlightCharacter = "*",
    TableErrorHighlightColor = "none" },
}
local current = base

local function is_open(snapshot)
  local level = current
  while level and not rawequal(level, snapshot) do
    level = level.previous
  end
  return level ~= nil
end

---Undoes a snapshot and all later ones.
---@param snapshot Snapshot? by default the latest
function state.revert(snapshot)
  snapshot = snapshot or current
  while is_open(snapshot) and not rawequal(current, base) do
    for i = #current.spies, 1, -1 do
      current.spies[i]:revert()
    end
    current = current.previous
    current.next = nil
  end
end

---@return Snapshot
function state.snapshot()
  current.next = { formatters = {}, spies = {}, parameters = {}, previous = current, revert = state.revert }
  current = current.next
  return current
end

function state.add_spy(spy)
  -- The base is never reverted, and would only keep every spy's calls alive.
  if not rawequal(current, base) then current.spies[#current.spies + 1] = spy end
end

---@param formatter fun(value: any, options: table?): string?
function state.add_formatter(formatter)
  insert(current.formatters, 1, formatter)
end

function state.remove_formatter(formatter)
  local level = current
  while level do
    for i = 1, #level.formatters do
      if rawequal(level.formatters[i], formatter) then
        remove(level.formatters, i)
        return
      end
    end
    level = level.previous
  end
end

function state.set_parameter(name, value)
  if value == nil then value = UNSET end
  current.parameters[name] = value
end

function state.get_parameter(name)
  local level = current
  while level do
    local value = level.parameters[name]
    if rawequal(value, UNSET) then return nil end
    if value ~= nil then return value end
    level = level.previous
  end
  return nil
end

---Shows a value with the latest formatter that takes it, or else in the built-in way.
---@return string
function state.format_argument(value, _, options)
  local level = current
  while level do
    for i = 1, #level.formatters do
      local text = level.formatters[i](value, options)
      if text ~= nil then return text end
    end
    level = level.previous
  end
  return import("spec/format").value(value, options)
end

return state
