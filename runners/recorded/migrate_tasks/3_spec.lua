describe("task migration", function()
  local loaded
  local function task(id, progress, state, deadline)
    return { id = id, progress = progress, state = state, deadline = deadline }
  end
  before_each(function()
    local listeners = {}
    mock.module("core.event", { on = function(name, fn) listeners[name] = fn end })
    mock.fresh("task.migrate")
    loaded = listeners.player_loaded
  end)

  it("converts version 1 quests", function()
    local player = { id = 7, quests = {
      { id = "1", progress = 9, done = 1 }, { id = 2, progress = 25, done = 0 }, { id = 999 },
      { id = 3, progress = 29 }, { id = "50" },
    } }
    loaded(player)
    assert.same({ id = 7, dirty = { tasks = true }, tasks = { version = 3, chests = {}, list = {
      task(101, 5, "claimed"), task(102, 20, "done"), task(103, 29, "active"), task(201, 0, "active"),
    } } }, player)
  end)

  it("converts version 2 and puts the missing story task first", function()
    local player = { id = 7, tasks = { version = 2, chests = { true }, list = {
      task(201, 1, 0, 0), task(202, 1, 1), task(203, 50, 2, 1), task(301, 0, 9, 1728000000999),
    } } }
    loaded(player)
    assert.same({ version = 3, chests = { true }, list = {
      task(101, 0, "active"), task(201, 1, "active"), task(202, 1, "done"), task(203, 50, "claimed", 0),
      task(301, 0, "active", 1728000000),
    } }, player.tasks)
  end)

  it("starts a new player on the first task", function()
    local player = { id = 7 }
    loaded(player)
    assert.same({ version = 3, chests = {}, list = { task(101, 0, "active") } }, player.tasks)
  end)

  it("leaves a current save alone", function()
    local player = { id = 7, tasks = { version = 3, list = { task(201, 1, "failed") } } }
    loaded(player)
    assert.same({ id = 7, tasks = { version = 3, list = { task(201, 1, "failed") } } }, player)
  end)
end)
