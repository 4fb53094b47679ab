-- `busted.fixtures`: files by their path from the file that asks for them.
local import = ...
local std = import("spec/std")
local outcome = import("spec/outcome")
local concat, find, gmatch, match, type = std.concat, std.find, std.gmatch, std.match, std.type

local function normalised(path)
  local parts = {}
  for part in gmatch(path, "[^/]+") do
    if part == ".." then
      parts[#parts] = nil
    elseif part ~= "." then
      parts[#parts + 1] = part
    end
  end
  return "/" .. concat(parts, "/")
end

local function joined(folder, path)
  return find(path, "^/") and path or folder .. "/" .. path
end

local function expect_path(name, path)
  if type(path) == "string" then return end
  outcome.misuse("bad argument to '" .. name .. "' expected a string (relative filename), got: " .. type(path))
end

local fixtures = {}

---@param path string? from the caller's folder
---@return string absolute
function fixtures.path(path)
  expect_path("path", path or "")
  local caller = joined(std.getenv("PWD"), match(outcome.place(), "^(.*):"))
  return normalised(joined(caller .. "/..", path or ""))
end

---@param path string
---@return string contents
function fixtures.read(path)
  expect_path("read", path)
  local absolute = fixtures.path(path)
  local file, problem = std.open(absolute, "rb")
  if not file then outcome.misuse("Error reading file '" .. absolute .. "': " .. problem) end
  local contents = file:read("*a")
  file:close()
  return contents
end

---Runs a Lua file.
---@param path string with or without `.lua`
---@return any ... what it returns
function fixtures.load(path)
  expect_path("load", path)
  if not find(path, "%.lua$") then path = path .. ".lua" end
  local chunk, problem = std.load(fixtures.read(path), path)
  if not chunk then outcome.misuse("Error loading code from '" .. path .. "': " .. problem) end
  return chunk()
end

return fixtures
