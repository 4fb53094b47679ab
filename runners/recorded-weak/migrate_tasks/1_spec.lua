local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

-- Loads a module anew, and returns the listener that it registers for an event.
local function listener(module, name)
  local listeners = {}
  mock.field(require("core.event"), "on", function(key, fn) listeners[key] = fn end)
  local loaded = mock.fresh(module)
  return listeners[name], loaded
end

local function task(id, progress, state, deadline)
  return { id = id, progress = progress, state = state, deadline = deadline }
end

describe("task migration", function()
  local migrate

  before_each(function()
    migrate = listener("task.migrate", "player_loaded")
  end)

  it("converts version 1 quests", function()
    local player = { id = 7, quests = {
      { id = "1", progress = 9, done = 1 }, { id = 999 }, { id = 2, progress = 20, done = 0 },
      { id = "103", progress = 29 }, { id = 50, progress = 8 }, { id = 203 },
    } }
    migrate(player)
    assert.same({ id = 7, dirty = { tasks = true }, tasks = { version = 3, chests = {}, list = {
      task(101, 5, "claimed"), task(102, 20, "done"), task(103, 29, "active"), task(201, 3, "done"),
      task(203, 0, "active"),
    } } }, player)
  end)

  it("converts version 2 and puts the missing story task first", function()
    local player = { id = 7, quests = { { id = 3 } }, tasks = { version = 2, chests = { true }, list = {
      task(201, 2, 0, 1700000000999), task(202, 1, 1, 0), task(203, 70, 2, 1), task(204, 1, 9), task(301, 0, 0, -1),
    } } }
    migrate(player)
    assert.same({ id = 7, dirty = { tasks = true }, tasks = { version = 3, chests = { true }, list = {
      task(101, 0, "active"), task(201, 2, "active", 1700000000), task(202, 1, "done"),
      task(203, 50, "claimed", 0), task(204, 1, "active"), task(301, 0, "active"),
    } } }, player)
  end)

  it("gives a new player the first task", function()
    local player = { id = 7 }
    migrate(player)
    assert.same({ id = 7, dirty = { tasks = true },
      tasks = { version = 3, chests = {}, list = { task(101, 0, "active") } } }, player)
  end)

  it("leaves a current save alone", function()
    local player = { id = 7, tasks = { version = 3, day = 5, list = { task(201, 2, "failed") } } }
    local before = copy(player)
    migrate(player)
    assert.same(before, player)
  end)
end)
