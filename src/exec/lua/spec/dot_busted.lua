-- Reads a project's `.busted` file into the settings, refusing by name whatever the harness cannot honour.
local import, host = ...
local std = import("spec/std")
local concat, gmatch, next, pcall, sort = std.concat, std.gmatch, std.next, std.pcall, std.sort
local tonumber, tostring, type = std.tonumber, std.tostring, std.type

local function refuse(key, problem)
  host.refuse_suite(".busted: '" .. tostring(key) .. "' " .. problem)
end

local function text(key, value)
  if type(value) ~= "string" then refuse(key, "must be a string, not a " .. type(value)) end
  return value
end

local function flag(key, value)
  if type(value) ~= "boolean" then refuse(key, "must be true or false, not a " .. type(value)) end
  return value
end

local function count(key, value)
  local number = tonumber(value)
  if not number or number < 1 then refuse(key, "must be a number, 1 or more") end
  return number
end

local function list(key, value)
  if type(value) == "string" then return { value } end
  if type(value) ~= "table" then refuse(key, "must be a string or a list of strings, not a " .. type(value)) end
  for _, item in next, value do
    if type(item) ~= "string" then refuse(key, "must hold only strings, not a " .. type(item)) end
  end
  return value
end

local function comma_list(key, value)
  local items = {}
  for item in gmatch(concat(list(key, value), ","), "[^,]+") do
    items[#items + 1] = item
  end
  return items
end

local function search_path(key, value)
  return concat(list(key, value), ";")
end

-- Each key's setting, and the reader of its value.
local KEYS = {
  ROOT = { "roots", list },
  pattern = { "pattern", list },
  ["exclude-pattern"] = { "exclude_pattern", list },
  lpath = { "lpath", search_path },
  cpath = { "cpath", search_path },
  tags = { "tags", comma_list },
  ["exclude-tags"] = { "exclude_tags", comma_list },
  filter = { "filter", list },
  ["filter-out"] = { "filter_out", list },
  name = { "names", list },
  e = { "statements", list },
  helper = { "helper", text },
  Xhelper = { "helper_arguments", comma_list },
  lazy = { "lazy", flag },
  sort = { "sort_tests", flag },
  ["sort-tests"] = { "sort_tests", flag },
  recursive = { "recursive", flag },
  ["auto-insulate"] = { "auto_insulate", flag },
  ["keep-going"] = { "keep_going", flag },
  ["repeat"] = { "rounds", count },
}

-- These choose how results are shown, an interpreter, or an order of which the written one is a case.
-- busted itself takes the `no-` forms only on its command line.
local IGNORED = {}
for key in gmatch([[
  coverage coverage-config-file output Xoutput verbose lang enable-sound suppress-pending defer-print log-success
  lua ignore-lua loaders seed shuffle shuffle-files shuffle-tests sort-files
  no-coverage no-verbose no-enable-sound no-suppress-pending no-defer-print no-lazy no-auto-insulate no-keep-going
  no-recursive no-shuffle no-shuffle-files no-shuffle-tests no-sort no-sort-files no-sort-tests
]], "%S+") do
  IGNORED[key] = true
end

local function sorted_names(map)
  local names = {}
  for name in next, map do
    names[#names + 1] = tostring(name)
  end
  sort(names)
  return names
end

local dot_busted = {}

---@param name string
---@param task table? keys of `.busted` with their values
---@param settings Settings changed in place
function dot_busted.apply(name, task, settings)
  if task == nil then return end
  if type(task) ~= "table" then refuse(name, "must be a table of options, not a " .. type(task)) end
  local keys = sorted_names(task)
  for i = 1, #keys do
    local key = keys[i]
    local known, value = KEYS[key], task[key]
    if known then
      settings[known[1]] = known[2](key, value)
    elseif not IGNORED[key] and not (key == "directory" and (value == "." or value == "./")) then
      refuse(key, "is not supported; remove it, or use the `command` harness. The keys that take effect are "
        .. concat(sorted_names(KEYS), ", "))
    end
  end
end

---@param chunk function the compiled `.busted`
---@param task string?
---@param settings Settings changed in place
function dot_busted.read(chunk, task, settings)
  host.begin(".busted")
  local ok, tasks = pcall(chunk)
  if not ok then host.refuse_suite(".busted does not run: " .. import("spec/outcome").message(tasks)) end
  if type(tasks) ~= "table" then host.refuse_suite(".busted must return a table of tasks, such as { default = {} }") end
  if task and tasks[task] == nil then
    host.refuse_suite(".busted has no task '" .. task .. "'; it has: " .. concat(sorted_names(tasks), ", "))
  end
  dot_busted.apply("_all", tasks._all, settings)
  dot_busted.apply(task or "default", tasks[task or "default"], settings)
end

return dot_busted
