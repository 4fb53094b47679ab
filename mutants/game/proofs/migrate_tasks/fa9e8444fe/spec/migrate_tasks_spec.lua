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

  it("leaves an unpaid auto-claim task claimable", function()
    assert.same({ task(102, 20, "done") }, from_v1({ { id = 2, progress = 20, done = 0 } }))
  end)
end)
