-- Answers `require` for busted, luassert and say with the harness's own, unless the project has a module of the name.
local import, host = ...
local std = import("spec/std")
local error, find, gmatch, gsub, insert = std.error, std.find, std.gmatch, std.gsub, std.insert
local loadfile, match = std.loadfile, std.match

local FAMILIES = { busted = true, luassert = true, say = true }

local FILES = {
  busted = "spec/busted",
  ["busted.fixtures"] = "spec/fixtures",
  say = "spec/say",
  luassert = "spec/assert",
  ["luassert.assert"] = "spec/assert",
  ["luassert.match"] = "spec/match",
  ["luassert.spy"] = "spec/spy",
  ["luassert.stub"] = "spec/stub",
  ["luassert.mock"] = "spec/mock",
  ["luassert.namespaces"] = "spec/namespaces",
  ["luassert.state"] = "spec/state",
  ["luassert.util"] = "spec/util",
  ["luassert.compatibility"] = "spec/util",
  ["luassert.formatters.binarystring"] = "spec/hex_dump",
}

-- In luassert these only register what is built in here.
local BUILT_IN = {
  ["luassert.array"] = true,
  ["luassert.assertions"] = true,
  ["luassert.formatters"] = true,
  ["luassert.languages.en"] = true,
  ["luassert.matchers"] = true,
  ["luassert.matchers.composite"] = true,
  ["luassert.matchers.core"] = true,
  ["luassert.modifiers"] = true,
}

-- Modules look for these in `package.loaded`, to learn that they are under test.
local PRELOADED = { "busted", "busted.runner", "luassert" }

local function do_nothing() end

local function load_ours(name)
  if FILES[name] then return import(FILES[name]) end
  if BUILT_IN[name] then return true end
  if name == "busted.runner" then return do_nothing end
  -- Falling through would load an installed copy, whose state this harness never reads.
  error("module '" .. name .. "' is not part of the built-in harness; the `command` harness runs real busted", 0)
end

local function find_file(name, templates, relative_only)
  local stem = gsub(gsub(name, "%.", "/"), "%%", "%%%%")
  for template in gmatch(templates, "[^;]+") do
    if not (relative_only and find(template, "^/")) then
      local path = gsub(template, "%?", stem)
      if host.list(path) then return path end
    end
  end
end

local modules = { find_file = find_file }

---@param project_path string the project's own templates
---@param system_path string the interpreter's, of which only the relative ones are in the project
function modules.install(project_path, system_path)
  local function find_own(name)
    return find_file(name, project_path) or find_file(name, system_path, true)
  end

  for i = 1, #PRELOADED do
    local name = PRELOADED[i]
    if std.loaded[name] == nil and not find_own(name) then std.loaded[name] = load_ours(name) end
  end
  -- After `package.preload`, where a test may put a fake of its own.
  insert(std.searchers, 2, function(name)
    local family = match(name, "^[^.]*")
    if not FAMILIES[family] or (family == "say" and name ~= "say") then return nil end
    local path = find_own(name)
    if not path then return load_ours end
    local chunk, problem = loadfile(path)
    return chunk or error(problem, 0), path
  end)
end

return modules
