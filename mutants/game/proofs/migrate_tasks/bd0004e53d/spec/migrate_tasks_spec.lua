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

  it("keeps a deadline to its own task", function()
    assert.same({ task(301, 0, "active", 1700000000), task(102, 4, "active") }, from_v2({ task(301, 0, 0, 1700000000000), task(102, 4, 0) }))
  end)
end)
