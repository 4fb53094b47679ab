-- Declares blocks, tests and hooks: `describe`, `it`, `before_each` and their kin, which only record what is to run.
local import = ...
local std = import("spec/std")
local environment = import("spec/environment")
local outcome = import("spec/outcome")
local find, next, tostring, type = std.find, std.next, std.tostring, std.type

-- busted hands the reason back from `__tostring`, where only Lua 5.1 and LuaJIT take `nil`.
local PENDING_NEEDS_REASON = _VERSION ~= "Lua 5.1"

---@class Element: Scope
---@field kind "root"|"file"|"describe"|"insulate"|"expose"|"test"|"pending"
---@field title string its own name
---@field name string the titles of its blocks and its own; empty for a file
---@field body function?
---@field children Element[]? only a block has them
---@field hooks table<string, function[]>? a block's, by kind
---@field finally function? a test's
---@field view table? what subscribers see of it

local blocks = {
  ---@type Element? the block whose body is running
  open = nil,
  ---@type Element? the test whose body is running
  test = nil,
}

local settings

local function matches_any(name, patterns, prefix)
  for i = 1, #patterns do
    if find(name, prefix .. patterns[i]) then return true end
  end
  return false
end

---A block is named when one of its tests is.
local function is_named(name)
  for i = 1, #settings.names do
    if find(settings.names[i], name, 1, true) then return true end
  end
  return #settings.names == 0
end

local function is_selected(name, is_block)
  if not is_named(name) then return false end
  if matches_any(name, settings.exclude_tags, "#") or matches_any(name, settings.filter_out, "") then return false end
  -- A block that is not asked for may hold a test that is.
  if is_block then return true end
  return (#settings.tags == 0 or matches_any(name, settings.tags, "#"))
    and (#settings.filter == 0 or matches_any(name, settings.filter, ""))
end

local filtering = false

local function open_block(word)
  return blocks.open or outcome.misuse("'" .. word .. "' not supported inside current context block")
end

local function declare(word, kind, title, body)
  local parent = open_block(word)
  if body == nil and type(title) == "function" then title, body = nil, title end
  if body == nil and kind ~= "pending" then return nil end
  if type(title) ~= "string" then title = title == nil and word or tostring(title) end
  local name = parent.name == "" and title or parent.name .. " " .. title
  if filtering and not is_selected(name, kind ~= "test" and kind ~= "pending") then return nil end
  local element = { kind = kind, title = title, name = name, body = body, parent = parent }
  parent.children[#parent.children + 1] = element
  return element
end

local api = environment.api

for word, kind in next, {
  describe = "describe", context = "describe", insulate = "insulate", expose = "expose",
  it = "test", spec = "test", test = "test",
} do
  ---@param title string
  ---@param body function
  ---@return function? declare takes the body, if there is none yet
  api[word] = function(title, body)
    declare(word, kind, title, body)
    if body == nil then return function(late_body) declare(word, kind, title, late_body) end end
  end
end

local function hook_declarer(word, kind)
  ---@param body function
  ---@overload fun(title: string, body: function)
  return function(body, titled_body)
    local hooks = open_block(word).hooks
    body = titled_body or body
    if body == nil then return end
    hooks[kind] = hooks[kind] or {}
    hooks[kind][#hooks[kind] + 1] = body
  end
end

---In a block, declares a test that is not run. In a test, ends it as pending.
---@param title string? the test's name, or the reason
---@param body function?
function api.pending(title, body)
  if blocks.test and title == nil and PENDING_NEEDS_REASON then
    outcome.misuse("'pending' in a test needs a reason, as in pending('why')")
  end
  if blocks.test then outcome.pend(title or "") end
  local element = declare("pending", "pending", title, body)
  if element then element.place = outcome.place() end
end

---Runs `body` when the test ends, however it ends. A later call replaces an earlier one.
---@param body function
function api.finally(body)
  local test = blocks.test or outcome.misuse("'finally' not supported inside current context block")
  test.finally = body
end

---Does nothing: verdicts must repeat, and the written order is one of the random ones.
function api.randomize() end

---@param chosen Settings
function blocks.configure(chosen)
  settings = chosen
  filtering = #chosen.tags + #chosen.exclude_tags + #chosen.filter + #chosen.filter_out + #chosen.names > 0
  for word, kind in next, {
    before_each = "before_each", after_each = "after_each",
    lazy_setup = "lazy_setup", lazy_teardown = "lazy_teardown",
    strict_setup = "setup", strict_teardown = "teardown",
    setup = chosen.lazy and "lazy_setup" or "setup", teardown = chosen.lazy and "lazy_teardown" or "teardown",
  } do
    api[word] = hook_declarer(word, kind)
  end
end

return blocks
