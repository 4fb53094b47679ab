-- Merges busted's defaults, the project's `.busted` and the caller's options into the settings of one execution.
local import, host = ...
local std = import("spec/std")
local find, loadfile, next, pcall = std.find, std.loadfile, std.next, std.pcall

local PATTERN_LISTS = { "pattern", "exclude_pattern", "tags", "exclude_tags", "filter", "filter_out" }
local OVERRIDES = { paths = "roots", tags = "tags", exclude_tags = "exclude_tags", filter = "filter",
  filter_out = "filter_out" }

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
        host.refuse(PATTERN_LISTS[i] .. " '" .. patterns[j] .. "' is not a Lua pattern: " .. problem)
      end
    end
  end
end

---@param config Config
---@return Settings
return function(config)
  local settings = defaults()
  if host.list(".busted") then
    local chunk, problem = loadfile(".busted")
    if not chunk then host.refuse(".busted does not load: " .. problem) end
    import("spec/dot_busted")(chunk, config.task, settings)
  elseif config.task then
    host.refuse("there is no task '" .. config.task .. "': the project has no .busted file")
  end
  for option, setting in next, OVERRIDES do
    local list = config[option]
    if list and #list > 0 then settings[setting] = list end
  end
  if config.lpath and config.lpath ~= "" then settings.lpath = config.lpath .. ";" .. settings.lpath end
  check_patterns(settings)
  return settings
end
