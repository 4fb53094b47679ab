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

local function is_test_file(path, root, settings)
  local name = match(path, "[^/]*$")
  if not matches_any(name, settings.pattern) or matches_any(name, settings.exclude_pattern) then return false end
  if not settings.recursive and match(path, "^(.-)/*[^/]*$") ~= match(root, "^(.-)/*$") then return false end
  if find(name, "%.moon$") then
    host.refuse(path .. ": MoonScript is not supported; compile it to Lua, or use the `command` harness")
  end
  return find(name, "%.lua$") ~= nil
end

local function find_test_files(settings)
  local files = {}
  for i = 1, #settings.roots do
    local root = settings.roots[i]
    local listed = host.list(root)
    if not listed then
      host.refuse(root .. ": no such file or folder; name the tests, or set ROOT in .busted")
    end
    for j = 1, #listed do
      local path = listed[j]
      if path == root or is_test_file(path, root, settings) then files[#files + 1] = path end
    end
  end
  return files
end

---@class Config
---@field paths string[] files or folders; empty means `.busted`'s ROOT, or `spec`
---@field lpath string? `;`-joined templates, searched before all others
---@field task string? a task of `.busted`
---@field tags string[]
---@field exclude_tags string[]
---@field filter string[]
---@field filter_out string[]

---@param config Config
return function(config)
  local settings = import("spec/settings")(config)
  local files = find_test_files(settings)
  import("spec/modules").install(settings.lpath, package.path)
  package.path = settings.lpath .. ";" .. package.path
  package.cpath = settings.cpath .. ";" .. package.cpath
  if std.rawget(std.globals, "arg") == nil then std.rawset(std.globals, "arg", { [0] = "busted" }) end
  import("spec/runner").run(files, settings)
end
