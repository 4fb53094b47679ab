describe("task migration on load", function()
  local migrate

  local function task(id, progress, state, deadline)
    return { id = id, progress = progress, state = state, deadline = deadline }
  end

  before_each(function()
    mock.field(require("core.event"), "on", function(name, listener)
      if name == "player_loaded" then migrate = listener end
    end)
    mock.fresh("task.migrate")
  end)

  it("converts version 1 quests, renumbering them and dropping unknown ones", function()
    local player = { id = 7, quests = {
      { id = "1", progress = 9, done = 1 }, { id = 2, progress = 20, done = 0 }, { id = 999 },
      { id = "50", progress = 2, deadline = 5000 }, { id = "203" }, { id = 204, progress = 3 },
    } }
    migrate(player)
    assert.same({ id = 7, dirty = { tasks = true }, tasks = { version = 3, chests = {}, list = {
      task(101, 5, "claimed"), task(102, 20, "done"), task(201, 2, "active"),
      task(203, 0, "active"), task(204, 1, "done"),
    } } }, player)
  end)

  it("converts version 2 states and deadlines, and puts a missing story task first", function()
    local player = { id = 7, quests = { { id = 2 } }, tasks = { version = 2, chests = { true }, list = {
      task(201, 3, 1, 0), task(202, 1, 2), task(301, 0, 0, 1728000000999), task(203, 60, 9, 1),
    } } }
    migrate(player)
    assert.same({ id = 7, dirty = { tasks = true }, tasks = { version = 3, chests = { true }, list = {
      task(101, 0, "active"), task(201, 3, "done"), task(202, 1, "claimed"),
      task(301, 0, "active", 1728000000), task(203, 50, "active", 0),
    } } }, player)
  end)

  it("starts a player with no saved tasks on the first one", function()
    local player = { id = 7 }
    migrate(player)
    assert.same({ version = 3, chests = {}, list = { task(101, 0, "active") } }, player.tasks)
  end)

  it("leaves a current save alone", function()
    local player = { id = 7, tasks = { version = 3, day = 5, list = { task(201, 1, "failed") } } }
    migrate(player)
    assert.same({ id = 7, tasks = { version = 3, day = 5, list = { task(201, 1, "failed") } } }, player)
  end)
end)
