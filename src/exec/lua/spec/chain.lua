-- Reads chains such as `is_not.same` or `was.called.at_least`, in any spelling, for both `assert` and `match`.
local import = ...
local std = import("spec/std")
local concat, error, gmatch, insert, lower = std.concat, std.error, std.gmatch, std.insert, std.lower
local next, pack, rawset, setmetatable, type = std.next, std.pack, std.rawset, std.setmetatable, std.type
local raw_getmetatable, unpack = std.raw_getmetatable, std.unpack

local function keep() end

local function negate(state)
  state.mod = not state.mod
end

local chain = {}

---What has been registered, by namespace and name. An entry is `{ callback = ... }`, but a built-in
---assertion is a function, or the name of the file that has it.
chain.registry = {
  assertion = {},
  matcher = {},
  modifier = {
    is = { callback = keep }, are = { callback = keep }, was = { callback = keep },
    has = { callback = keep }, does = { callback = keep },
    ["not"] = { callback = negate }, no = { callback = negate },
  },
}
local modifiers = chain.registry.modifier

---What a chain's words mean.
---@class Plan
---@field tokens string[]
---@field name string? the assertion or matcher; a chain of modifiers alone has none
---@field entry any its registration
---@field modifiers table[]
---@field plain boolean whether the modifiers do nothing but negate, so that one state serves every call

-- Names may hold underscores and modifiers (`has_property`), so the longest name is taken, from the right.
local function plan_for(tokens, namespace)
  local entries = chain.registry[namespace]
  local plan = { tokens = tokens, modifiers = {}, plain = true }
  local last = #tokens
  while last > 0 do
    local first, name = 0
    repeat
      first = first + 1
      if first > last then error("luassert: unknown modifier/" .. namespace .. ": '" .. concat(tokens, "_", 1, last)
        .. "'", 0) end
      name = concat(tokens, "_", first, last)
    until modifiers[name] or entries[name]
    if not entries[name] then
      local callback = modifiers[name].callback
      insert(plan.modifiers, 1, modifiers[name])
      plan.plain = plan.plain and (callback == keep or callback == negate)
    elseif not plan.name then
      plan.name, plan.entry = name, entries[name]
    end
    last = first - 1
  end
  return plan
end

---Runs a chain's modifiers.
---@param inherited table? the state left by an earlier call in the chain, as in `assert.spy(s).was.called()`
---@return table state with `mod`, false when negated
function chain.state(plan, inherited, ...)
  local state = { mod = true }
  if inherited then
    for key, value in next, inherited do
      state[key] = value
    end
  end
  state.tokens = plan.tokens
  for i = 1, #plan.modifiers do
    local callback = plan.modifiers[i].callback
    if callback ~= keep then callback(state, pack(...), 2) end
  end
  return state
end

local resets = {}

---Forgets what chains mean, after a change to the registry.
function chain.invalidate()
  for i = 1, #resets do
    resets[i]()
  end
end

---Makes the empty chain. Every longer one is made once and kept, so using it again costs one table look-up a word.
---@param namespace "assertion"|"matcher"
---@param run fun(plan: Plan, state: table, ...): ... calls a chain's assertion or matcher
---@param specialise (fun(plan: Plan): function?)? may give a faster `__call` for a plain chain
function chain.new(namespace, run, specialise)
  local empty

  -- A chain continued after a call is `{ chain, state }`.
  local Continued = {}

  local function call(plan, inherited, ...)
    if plan.name then return run(plan, chain.state(plan, inherited), ...) end
    return setmetatable({ empty, chain.state(plan, inherited, ...) }, Continued)
  end

  function Continued.__index(self, word)
    if type(word) ~= "string" then return nil end
    return setmetatable({ self[1][word], self[2] }, Continued)
  end

  function Continued.__call(self, ...)
    return call(raw_getmetatable(self[1]).planner(), self[2], ...)
  end

  local function new_link(tokens)
    local Link, plan = {}, nil

    local function planner()
      plan = plan or plan_for(tokens, namespace)
      return plan
    end

    local function call_planned(_, ...)
      return call(plan, nil, ...)
    end

    local function first_call(_, ...)
      planner()
      Link.__call = specialise and plan.plain and specialise(plan) or call_planned
      return Link.__call(nil, ...)
    end

    function Link.__index(self, word)
      if type(word) ~= "string" then return nil end
      local longer = { unpack(tokens) }
      for token in gmatch(lower(word), "[^_]+") do
        longer[#longer + 1] = token
      end
      local link = new_link(longer)
      rawset(self, word, link)
      return link
    end

    Link.__call = first_call
    resets[#resets + 1] = function()
      plan, Link.__call = nil, first_call
    end
    Link.planner = planner
    return setmetatable({}, Link)
  end

  empty = new_link({})
  return empty
end

return chain
