-- The `assert` of test files: callable like Lua's, the start of every chain, and the home of luassert's methods.
local import = ...
local std = import("spec/std")
local chain = import("spec/chain")
local outcome = import("spec/outcome")
local lower, next, pack, raw_getmetatable = std.lower, std.next, std.pack, std.raw_getmetatable
local rawget, rawset, setmetatable = std.rawget, std.rawset, std.setmetatable
local type, unpack = std.type, std.unpack

local registry = chain.registry

for name, assertion in next, import("spec/assertions") do
  registry.assertion[name] = assertion
end

-- The rarer built-in assertions, by the file that is loaded when one is first called.
for file, names in next, {
  ["spec/error_assertions"] = { "error", "errors", "error_matches", "error_match", "matches_error", "match_error" },
  ["spec/spy_assertions"] = { "called", "called_with", "returned_with", "called_at_least", "called_at_most",
    "called_more_than", "called_less_than" },
  ["spec/other_assertions"] = { "near", "matches", "match", "unique", "returned_arguments", "holes" },
} do
  for i = 1, #names do
    registry.assertion[names[i]] = file
  end
end

local function take_spy(state, arguments)
  if arguments.n == 0 then return end
  state.payload = arguments[1]
  if arguments[2] ~= nil then state.failure_message = arguments[2] end
end

registry.modifier.spy = { callback = take_spy }
registry.modifier.stub = { callback = take_spy }
registry.modifier.message = {
  callback = function(state, arguments)
    if arguments.n > 0 then state.failure_message = arguments[1] end
  end,
}
registry.modifier.array = {
  callback = function(state, arguments)
    if state.array ~= nil then outcome.fail("Array already set") end
    state.array = arguments[1]
  end,
}

---@return function? assertion `fun(state, ...)`, or nil for one that a user registered
local function built_in(plan)
  local entry = plan.entry
  if type(entry) == "string" then return import(entry)[plan.name] end
  return type(entry) == "function" and entry or nil
end

local function run(plan, state, ...)
  local assertion = built_in(plan)
  if assertion then return assertion(state, ...) end
  local entry, arguments = plan.entry, pack(...)
  local holds, results = entry.callback(state, arguments, 2)
  if (not holds) == (not not state.mod) then import("spec/explain").registered(state, entry, arguments) end
  if type(results) == "table" then return unpack(results, 1, results.n or #results) end
  return ...
end

-- Built-in assertions never change their state, so a passing call allocates nothing.
local function specialise(plan)
  local assertion = built_in(plan)
  if not assertion then return nil end
  local state = chain.state(plan)
  return function(_, ...)
    return assertion(state, ...)
  end
end

local start = chain.new("assertion", run, specialise)

local Level = {}

---@class luassert
---@overload fun(value: any, message: any?, ...): ...
local assert = { _VERSION = "Luassert 1.9.0" }

---Adds an assertion, a modifier or a matcher.
---@param namespace "assertion"|"modifier"|"matcher"
---@param name string
---@param callback fun(state: table, arguments: table, level: integer): any
---@param positive_message string? a key of `say`
---@param negative_message string? a key of `say`
function assert.register(_, namespace, name, callback, positive_message, negative_message)
  if type(namespace) ~= "string" or type(name) ~= "string" or callback == nil then
    outcome.misuse("assert:register takes a namespace, a name and a function")
  end
  registry[namespace] = registry[namespace] or {}
  -- The built-in matchers go first, or loading them later would undo this.
  if namespace == "matcher" then import("spec/match") end
  registry[namespace][lower(name)] = {
    name = lower(name), callback = callback, positive_message = positive_message, negative_message = negative_message,
  }
  chain.invalidate()
end

---@param namespace "assertion"|"modifier"|"matcher"
---@param name string
function assert.unregister(_, namespace, name)
  if namespace == "matcher" then import("spec/match") end
  if registry[namespace] then registry[namespace][lower(name)] = nil end
  chain.invalidate()
end

---Turns a list of values into their texts, in place.
---@param arguments table may have `n`, and per position `nofmt` and `fmtargs`
function assert.format(_, arguments)
  return import("spec/format").arguments(arguments)
end

---Wraps an error level, for the third argument of `assert(...)`.
---@param level integer
function assert.level(_, level)
  return setmetatable({ level = level }, Level)
end

---@return integer? level what `assert:level` wrapped
function assert.get_level(_, wrapped)
  if raw_getmetatable(wrapped) ~= Level then return nil end
  return rawget(wrapped, "level")
end

for _, name in next, { "snapshot", "add_formatter", "remove_formatter", "set_parameter", "get_parameter", "add_spy" } do
  assert[name] = function(_, ...)
    return import("spec/state")[name](...)
  end
end

local get_level = assert.get_level

return setmetatable(assert, {
  -- As luassert's does, it returns at least three values, which matters as the last argument of a call.
  __call = function(_, value, message, level, ...)
    if value then return value, message, level, ... end
    if message == nil then message = "assertion failed!" end
    outcome.fail(message, get_level(nil, level))
  end,
  __index = function(self, word)
    local link = start[word]
    if link then rawset(self, word, link) end
    return link
  end,
})
