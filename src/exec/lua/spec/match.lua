-- `match`: the matchers that stand for arguments in `called_with`, `returned_with` and `on_call_with`.
local import = ...
local std = import("spec/std")
local chain = import("spec/chain")
local compare = import("spec/compare")
local values = import("spec/values")
local next, pack, setmetatable, tonumber = std.next, std.pack, std.setmetatable, std.tonumber
local type, unpack = std.type, std.unpack

local function need(name, count, arguments)
  if arguments.n < count then import("spec/explain").too_few(name, count, unpack(arguments, 1, arguments.n)) end
end

local function check(holds, name, position, expected, arguments)
  return holds or import("spec/explain").bad_argument(name, position, expected, arguments[position])
end

-- Each takes the matcher's arguments and gives the test of a value.
local makers = {}

for _, name in next, { "nil", "boolean", "number", "string", "table", "function", "userdata", "thread" } do
  makers[name] = function()
    return function(value) return type(value) == name end
  end
end

for name, test in next, {
  ["true"] = function(value) return value == true end,
  ["false"] = function(value) return value == false end,
  truthy = function(value) return not not value end,
  falsy = function(value) return not value end,
} do
  makers[name] = function() return test end
end

function makers.equals(arguments)
  need("equals", 1, arguments)
  return function(value) return value == arguments[1] end
end

function makers.same(arguments)
  need("same", 1, arguments)
  return function(value) return compare.same(value, arguments[1]) end
end

function makers.ref(arguments)
  need("ref", 1, arguments)
  local kind = type(arguments[1])
  check(kind ~= "nil" and kind ~= "boolean" and kind ~= "number" and kind ~= "string", "ref", 1, "object", arguments)
  return function(value) return value == arguments[1] end
end

function makers.near(arguments)
  need("near", 2, arguments)
  local expected = check(tonumber(arguments[1]), "near", 1, "number", arguments)
  local tolerance = check(tonumber(arguments[2]), "near", 2, "number", arguments)
  return function(value)
    local actual = tonumber(value)
    return actual ~= nil and values.near(expected, actual, tolerance)
  end
end

function makers.matches(arguments)
  need("matches", 1, arguments)
  local pattern, init, plain = arguments[1], arguments[2], arguments[3]
  check(type(pattern) == "string", "matches", 1, "string", arguments)
  check(init == nil or tonumber(init), "matches", 2, "number", arguments)
  return function(value)
    local text = values.text(value)
    return text ~= nil and values.search(text, pattern, tonumber(init), plain) ~= nil
  end
end

function makers.unique(arguments)
  return function(value)
    check(type(value) == "table", "unique", 1, "table", { value })
    return compare.unique(value, arguments[1])
  end
end

makers.equal, makers.match = makers.equals, makers.matches

-- A composite's answer is `verdict` as soon as one of its matchers gives `decisive`.
local function composite(name, decisive, verdict)
  makers[name] = function(arguments)
    need(name, 1, arguments)
    for i = 1, arguments.n do
      check(values.is_matcher(arguments[i]), name, i, "matcher", arguments)
    end
    return function(value)
      for i = 1, arguments.n do
        if arguments[i](value) == decisive then return verdict end
      end
      return not verdict
    end
  end
end

composite("all_of", false, false)
composite("any_of", true, true)
composite("none_of", true, false)

for name, maker in next, makers do
  chain.registry.matcher[name] = { callback = function(_, arguments) return maker(arguments) end }
end

function values.Matcher.__call(self, value)
  return self.callback(value) == self.mod
end

local function new_matcher(name, mod, callback, arguments)
  return setmetatable({ name = name, mod = mod, callback = callback, arguments = arguments }, values.Matcher)
end

local start = chain.new("matcher", function(plan, state, ...)
  local arguments = pack(...)
  return new_matcher(plan.name, state.mod, plan.entry.callback(state, arguments, 2), arguments)
end)

local match = {
  ---Matches any value.
  _ = new_matcher("_", true, function() return true end),
}

---@return boolean
function match.is_matcher(value)
  return values.is_matcher(value)
end

---@return boolean
function match.is_ref_matcher(value)
  return values.is_matcher(value) and value.name == "ref"
end

return setmetatable(match, { __index = start })
