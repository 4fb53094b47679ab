local function task(id, progress, state, deadline)
  return { id = id, progress = progress, state = state, deadline = deadline }
end

describe("task migration", function()
  local loaded

  before_each(function()
    local listeners = {}
    mock.module("core.event", { on = function(name, listener) listeners[name] = listener end })
    mock.module("config.task", { { id = 101, goal = 5 }, { id = 102, goal = 20 }, { id = 103, goal = 30 },
      { id = 199, goal = 2 }, { id = 200, goal = 4 }, { id = 201, goal = 3 }, { id = 203, goal = 50 },
      { id = 204, goal = 1 }, { id = 301, goal = 1 } })
    mock.module("core.config", mock.fresh("core.config"))
    mock.fresh("task.migrate")
    loaded = listeners.player_loaded
  end)

  it("renumbers version 1 quests, derives their states and drops unknown ones", function()
    local player = { id = 7, quests = {
      { id = "1", progress = 9, done = 1 }, { id = 2, progress = 20, done = 0 }, { id = 999 },
      { id = 3, progress = 29 }, { id = 50, progress = 8 }, { id = "203" },
    } }
    loaded(player)
    assert.same({ id = 7, dirty = { tasks = true }, tasks = { version = 3, chests = {}, list = {
      task(101, 5, "claimed"), task(102, 20, "done"), task(103, 29, "active"), task(201, 3, "done"),
      task(203, 0, "active"),
    } } }, player)
  end)

  it("converts version 2 states and deadlines and puts a missing story task first", function()
    local player = { id = 7, quests = { { id = 2 } }, tasks = { version = 2, chests = { true }, list = {
      task(200, 4, 0, 0), task(201, 3, 1, 1), task(203, 60, 2), task(204, 0, 9, -1), task(301, 0, 0, 1728000000999),
    } } }
    loaded(player)
    assert.same({ id = 7, dirty = { tasks = true }, tasks = { version = 3, chests = { true }, list = {
      task(101, 0, "active"), task(200, 4, "active"), task(201, 3, "done", 0), task(203, 50, "claimed"),
      task(204, 0, "active"), task(301, 0, "active", 1728000000),
    } } }, player)
  end)

  it("gives a new player the first task", function()
    local player = { id = 7 }
    loaded(player)
    assert.same({ version = 3, chests = {}, list = { task(101, 0, "active") } }, player.tasks)
  end)

  it("leaves a current save alone", function()
    local player = { id = 7, tasks = { version = 3, day = 5, list = { task(201, 3, "claimed") } } }
    loaded(player)
    assert.same({ id = 7, tasks = { version = 3, day = 5, list = { task(201, 3, "claimed") } } }, player)
  end)
end)
