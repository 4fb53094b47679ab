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

  it("renumbers old ids in a version 2 save", function()
    assert.same({ task(102, 4, "active"), task(201, 3, "done") }, from_v2({ task(2, 4, 0), task(50, 3, 1) }))
  end)
end)
