-- Small questions about values, and deep copies, shared by assertions, spies and matchers.
local import = ...
local std = import("spec/std")
local find, match, next, raw_getmetatable = std.find, std.match, std.next, std.raw_getmetatable
local rawget, setmetatable, sub, tostring, type = std.rawget, std.setmetatable, std.sub, std.tostring, std.type
local rawequal, tonumber = std.rawequal, std.tonumber

local values = {
  ---The metatables by which spies and matchers are known, as in luassert, so that a copy of one is one too.
  Spy = {},
  Matcher = {},
  ---Nothing lists this set, so its dead members are no part of the state that a digest compares.
  lists = setmetatable({}, { __mode = "k", __unlisted = true }),
}

function values.is_spy(value)
  return rawequal(raw_getmetatable(value), values.Spy)
end

function values.is_matcher(value)
  return rawequal(raw_getmetatable(value), values.Matcher)
end

local function metamethod(value, name)
  local metatable = raw_getmetatable(value)
  return type(metatable) == "table" and rawget(metatable, name) or nil
end

function values.callable(value)
  return type(value) == "function" or metamethod(value, "__call") ~= nil
end

function values.has_tostring(value)
  return type(value) == "string" or metamethod(value, "__tostring") ~= nil
end

---@return string? text for a string, a number or an object with `__tostring`
function values.text(value)
  if type(value) == "string" then return value end
  if type(value) == "number" or values.has_tostring(value) then return tostring(value) end
  return nil
end

---Sorts out the last arguments of `matches` and `error_matches`, where the message may come first, second or third.
---@return integer? init
---@return any plain
---@return any message
function values.search_options(name, init, plain, message)
  if init ~= nil and not tonumber(init) then
    if type(init) == "boolean" or plain ~= nil and not tonumber(plain) then
      import("spec/explain").bad_argument(name, 3, "number", init)
    end
    return tonumber(plain), message, init
  end
  if type(plain) == "string" and message == nil then return tonumber(init), nil, plain end
  return tonumber(init), plain, message
end

---@return table? found the captures, or else the matched text
function values.search(text, pattern, init, plain)
  if plain then
    local first, last = find(text, pattern, init or 1, true)
    return first and { sub(text, first, last) }
  end
  local captures = { match(text, pattern, init or 1) }
  return captures[1] and captures
end

function values.near(expected, actual, tolerance)
  return actual >= expected - tolerance and actual <= expected + tolerance
end

local function is_copied(value)
  return type(value) == "table" and not values.is_spy(value) and not values.is_matcher(value)
end

---Copies tables deeply, without recursion. Keys, metatables, spies and matchers are shared with the original.
function values.copy(original)
  if not is_copied(original) then return original end
  local copies, waiting, count = { [original] = {} }, { original }, 1
  while count > 0 do
    local source = waiting[count]
    local copy = copies[source]
    count = count - 1
    for key, value in next, source do
      if is_copied(value) then
        if not copies[value] then
          count = count + 1
          copies[value], waiting[count] = {}, value
        end
        value = copies[value]
      end
      copy[key] = value
    end
    setmetatable(copy, raw_getmetatable(source))
  end
  return copies[original]
end

---Marks a packed list, so that a message shows it as arguments and not as a table.
function values.as_list(list)
  values.lists[list] = true
  return list
end

return values
