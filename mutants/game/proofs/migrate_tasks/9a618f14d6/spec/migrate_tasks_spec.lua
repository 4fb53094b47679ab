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

  it("drops an unknown timed task", function()
    assert.same({ task(102, 1, "active") }, from_v2({ task(999, 1, 0, 1700000000000), task(102, 1, 0) }))
  end)

  it("drops an unknown claimed quest", function()
    assert.same({ task(102, 1, "active") }, from_v1({ { id = 999, progress = 3, done = 1 }, { id = 2, progress = 1 } }))
  end)

  it("converts a deadline despite a leftover done flag", function()
    assert.same({ task(101, 5, "claimed", 1700000000) }, from_v2({ { id = 101, progress = 5, state = 2, done = 1, deadline = 1700000000000 } }))
  end)

  it("keeps a quest with a deadline claimed", function()
    assert.same({ task(101, 5, "claimed") }, from_v1({ { id = 1, progress = 5, done = 1, deadline = 1700000000000 } }))
  end)
end)
