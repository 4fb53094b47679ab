-- The entry of the `spec` harness: reads the settings, sets the search paths and runs the test files.
local import, host = ...
local std = import("spec/std")
local find, match, package = std.find, std.match, std.package

local function matches_any(name, patterns)
  for i = 1, #patterns do
    if find(name, patterns[i]) then return true end
  end
  return false
end

local function is_excluded(name, patterns)
  for i = 1, #patterns do
    if patterns[i] ~= "" and find(name, patterns[i]) then return true end
  end
  return false
end

local function is_test_file(path, root, settings)
  local name = match(path, "[^/]*$")
  if is_excluded(name, settings.exclude_pattern) then return false end
  if #settings.pattern > 0 and not matches_any(name, settings.pattern) then return false end
  if not settings.recursive and match(path, "^(.-)/*[^/]*$") ~= match(root, "^(.-)/*$") then return false end
  if find(name, "%.moon$") then
    host.refuse_suite(path .. ": MoonScript is not supported; compile it to Lua, or use the `command` harness")
  end
  return find(name, "%.lua$") ~= nil
end

local function find_test_files(settings)
  local files = {}
  for i = 1, #settings.roots do
    local root = settings.roots[i]
    local listed = host.list(root)
    if not listed then
      host.refuse_suite(root .. ": no such file or folder; name the tests, or set ROOT in .busted")
    end
    for j = 1, #listed do
      local path = listed[j]
      if path == root or is_test_file(path, root, settings) then files[#files + 1] = path end
    end
  end
  return files
end

local function survey(files, settings)
  local helper = settings.helper
  if helper then
    files[#files + 1] = find(helper, "%.lua$") and helper or import("spec/modules").find_file(helper, package.path)
  end
  host.end_survey(files, settings.lpath .. ";" .. settings.cpath)
end

---@class Config
---@field paths string[] files or folders; empty means `.busted`'s ROOT, or `spec`
---@field lpath string? `;`-joined templates, searched before all others
---@field config_file string? in the place of `.busted`
---@field task string? a task of `.busted`
---@field options table<string, any> keys of `.busted`, which overrule the file's
---@field interpreter string
---@field installed boolean whether the machine's own modules are in sight
---@field surveying boolean whether the suite is only to be described

---@param config Config
return function(config)
  import("spec/start")(config)
  local settings = import("spec/settings")(config)
  local files = find_test_files(settings)
  local system_path = package.path
  package.path = settings.lpath .. ";" .. package.path
  package.cpath = settings.cpath .. ";" .. package.cpath
  if config.surveying then survey(files, settings) end
  import("spec/modules").install(settings.lpath, system_path)
  import("spec/environment").sees_installed = config.installed
  import("spec/runner").run(files, settings)
end
