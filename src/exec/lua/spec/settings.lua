-- Merges busted's defaults, the project's `.busted` and the caller's options into the settings of one execution.
local import, host = ...
local std = import("spec/std")
local find, loadfile, next, pcall = std.find, std.loadfile, std.next, std.pcall

local PATTERN_LISTS = { "pattern", "exclude_pattern", "tags", "exclude_tags", "filter", "filter_out" }

---@class Settings
local function defaults()
  return {
    roots = { "spec" },
    pattern = { "_spec" },
    exclude_pattern = {},
    lpath = "./src/?.lua;./src/?/?.lua;./src/?/init.lua",
    cpath = "./csrc/?.so;./csrc/?/?.so",
    tags = {},
    exclude_tags = {},
    filter = {},
    filter_out = {},
    names = {},
    statements = {},
    helper = nil,
    helper_arguments = {},
    lazy = false,
    sort_tests = false,
    recursive = true,
    auto_insulate = true,
    keep_going = true,
    rounds = 1,
  }
end

local function check_patterns(settings)
  for i = 1, #PATTERN_LISTS do
    local patterns = settings[PATTERN_LISTS[i]]
    for j = 1, #patterns do
      -- Lua finds a fault only on reaching it; a pattern's own text is the subject likeliest to get there.
      local ok, problem = pcall(find, patterns[j], patterns[j])
      if not ok then
        host.refuse_suite(PATTERN_LISTS[i] .. " '" .. patterns[j] .. "' is not a Lua pattern: " .. problem)
      end
    end
  end
end

---@param config Config
---@return Settings
return function(config)
  local settings = defaults()
  local file = config.config_file or ".busted"
  if host.list(file) then
    local chunk, problem = loadfile(file)
    if not chunk then host.refuse_suite(file .. " does not load: " .. problem) end
    import("spec/dot_busted").read(chunk, config.task, settings)
  elseif config.config_file then
    host.refuse_suite(file .. ": no such file")
  elseif config.task then
    host.refuse_suite("there is no task '" .. config.task .. "': the project has no .busted file")
  end
  if next(config.options) then import("spec/dot_busted").apply("options", config.options, settings) end
  if #config.paths > 0 then settings.roots = config.paths end
  if config.lpath and config.lpath ~= "" then settings.lpath = config.lpath .. ";" .. settings.lpath end
  check_patterns(settings)
  return settings
end
