describe("migrate_tasks", function()
  local listener

  local function migrate(player)
    listener(player)
    return player
  end

  local function task(id, progress, state, deadline)
    return { id = id, progress = progress, state = state, deadline = deadline }
  end

  local function from_v1(quests)
    return migrate({ id = 7, quests = quests }).tasks.list
  end

  local function from_v2(list)
    return migrate({ id = 7, tasks = { version = 2, list = list } }).tasks.list
  end

  before_each(function()
    mock.module("core.event", {
      on = function(name, fn)
        if name == "player_loaded" then
          listener = fn
        end
      end,
    })
    mock.module("core.db", {})
    mock.fresh("task.migrate")
  end)

  it("falls back to quests when a version 2 section has no list", function()
    local player = migrate({ id = 7, tasks = { version = 2 }, quests = { { id = 2, progress = 4, done = 0 } } })
    assert.same({ task(102, 4, "active") }, player.tasks.list)
  end)
end)
