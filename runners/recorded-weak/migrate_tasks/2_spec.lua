-- Replaces a collaborator's function, and returns the list of its calls' arguments.
local function capture(module, name, answer)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = { ... }
    if answer then
      return answer(...)
    end
  end)
  return calls
end

local function copy(value)
  if type(value) ~= "table" then
    return value
  end
  local result = {}
  for key, item in pairs(value) do
    result[key] = copy(item)
  end
  return result
end

describe("task migration at load", function()
  local migrate

  local function task(id, progress, state, deadline)
    return { id = id, progress = progress, state = state, deadline = deadline }
  end

  before_each(function()
    local listeners = capture("core.event", "on")
    mock.fresh("task.migrate")
    migrate = listeners[#listeners][2]
  end)

  it("converts version 1 quests", function()
    local player = { id = 7, quests = {
      { id = "1", progress = 9, done = 1 }, { id = 999 }, { id = 2, progress = 20, done = 0 },
      { id = "103", progress = 29 }, { id = 50 },
    } }
    migrate(player)
    assert.same({ id = 7, dirty = { tasks = true }, tasks = { version = 3, chests = {}, list = {
      task(101, 5, "claimed"), task(102, 20, "done"), task(103, 29, "active"), task(201, 0, "active"),
    } } }, player)
  end)

  it("converts version 2 states and deadlines, and puts the first story task in front", function()
    local player = { id = 7, quests = { { id = 2 } }, tasks = { version = 2, chests = { true }, list = {
      { id = 201, progress = 3, state = 1, deadline = 0 },
      { id = 202, progress = 1, state = 2, deadline = 1 },
      { id = 203, progress = 7, state = 0, deadline = 1700000000999 },
      { id = 301, progress = 1, state = 9 },
    } } }
    migrate(player)
    assert.same({ id = 7, dirty = { tasks = true }, tasks = { version = 3, chests = { true }, list = {
      task(101, 0, "active"), task(201, 3, "done"), task(202, 1, "claimed", 0),
      task(203, 7, "active", 1700000000), task(301, 1, "active"),
    } } }, player)
  end)

  it("gives a new player the first task", function()
    local player = { id = 7 }
    migrate(player)
    assert.same({ version = 3, chests = {}, list = { task(101, 0, "active") } }, player.tasks)
  end)

  it("leaves a current save alone", function()
    local player = { id = 7, tasks = { version = 3, day = 5, list = { task(201, 1, "failed") } } }
    local before = copy(player)
    migrate(player)
    assert.same(before, player)
  end)
end)
