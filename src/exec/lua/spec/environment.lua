-- The globals that test files see: the harness's API, then bare globals kept per block or test, over the real `_G`.
local import = ...
local std = import("spec/std")
local globals, loadfile, setfenv, setmetatable = std.globals, std.loadfile, std.setfenv, std.setmetatable

local ON_DEMAND = { spy = "spec/spy", stub = "spec/stub", mock = "spec/mock", match = "spec/match" }

---A block or a test, as the owner of bare globals and declarative mocks.
---@class Scope
---@field parent Scope?
---@field variables table? bare globals assigned in it
---@field exports_to Scope? where an `expose` block's bare globals go instead
---@field mocked boolean? whether it has declarative mocks to undo

local environment = {
  ---@type Scope the scope whose code is running
  scope = nil,
  ---@type Scope? the test that the running code serves: in a `before_each` it is not the scope
  test = nil,
  ---@type table? while a test or hook runs, what it has assigned to the names of blocks and hooks
  reserved = nil,
  ---@type table? `spec/events`, once anything has subscribed
  events = nil,
  ---Whether the machine's own modules are in sight.
  sees_installed = false,
  ---The runner adds the blocks and hooks.
  api = { assert = import("spec/assert") },
}
local api = environment.api

---@return any value the part of the harness's API that has this name
function environment.provided(name)
  if ON_DEMAND[name] then return import(ON_DEMAND[name]) end
  return api[name]
end

---busted's start loads LuaFileSystem, which makes a global. Loading a C module rules out shortcuts, so it waits here.
local function real_global(name)
  if name == "lfs" and environment.sees_installed and globals.lfs == nil then
    local ok, lfs = std.pcall(std.require, "lfs")
    return ok and lfs or nil
  end
  return globals[name]
end

-- Most files assign no bare global, and then `assert` and `it` are found without calling a function.
local shared = setmetatable({}, {
  __index = function(self, name)
    local value = environment.provided(name)
    if value == nil then return real_global(name) end
    self[name] = value
    return value
  end,
})

---In a test or hook, busted hides an outer global such as `context` or `test` behind its own function of that name.
local function is_reserved(name)
  return environment.reserved and api[name] and name ~= "assert"
end

-- As in busted, a bare global that is `false` counts as unset.
local function look_up(_, name)
  if is_reserved(name) then return environment.reserved[name] or api[name] end
  local scope = environment.scope
  while scope do
    local variables = scope.variables
    if variables and variables[name] then return variables[name] end
    scope = scope.parent
  end
  return shared[name]
end

local Globals = { __index = shared }

function Globals.__newindex(_, name, value)
  Globals.__index = look_up
  if is_reserved(name) then
    environment.reserved[name] = value
    return
  end
  local scope = environment.scope.exports_to or environment.scope
  scope.variables = scope.variables or {}
  scope.variables[name] = value
end

---Compiles a test file.
---@return function? chunk
---@return string? problem
function environment.load(path)
  local file_globals = setmetatable({}, Globals)
  if not setfenv then return loadfile(path, "t", file_globals) end
  local chunk, problem = loadfile(path)
  return chunk and setfenv(chunk, file_globals), problem
end

return environment
