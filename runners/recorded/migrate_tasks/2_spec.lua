describe("migrate_tasks", function()
  local migrate, players, touches

  local function task(id, progress, state, deadline)
    return { id = id, progress = progress, state = state, deadline = deadline }
  end

  local function starter()
    return task(101, 0, "active")
  end

  local function from_v1(quests)
    local player = { id = 7, quests = quests }
    migrate(player)
    return player.tasks.list
  end

  local function from_v2(list)
    local player = { id = 7, tasks = { version = 2, list = list } }
    migrate(player)
    return player.tasks.list
  end

  before_each(function()
    mock.module("config.task", {
      { id = 101, goal = 5 },
      { id = 102, goal = 20 },
      { id = 103, goal = 30 },
      { id = 199, goal = 4 },
      { id = 200, goal = 4 },
      { id = 201, goal = 3 },
      { id = 202, goal = 1 },
      { id = 301, goal = 1, time_limit = 1800 },
    })
    mock.module("core.config", mock.fresh("core.config"))

    players = require("model.player")
    touches = 0
    local touch = players.touch
    mock.field(players, "touch", function(...)
      touches = touches + 1
      return touch(...)
    end)

    -- The listener is called directly, since event.emit would swallow its errors.
    local listeners = {}
    mock.module("core.event", {
      on = function(name, listener)
        listeners[name] = listener
      end,
    })
    mock.fresh("task.migrate")
    migrate = listeners.player_loaded
  end)

  describe("the save as a whole", function()
    it("leaves a current save untouched", function()
      local function current()
        return {
          id = 7,
          quests = { { id = 1 } },
          tasks = { version = 3, day = 12, chests = { true }, list = { task(301, 0, "failed", 5000) } },
        }
      end
      local player = current()
      local tasks = player.tasks
      migrate(player)
      assert.same(current(), player)
      assert.equal(tasks, player.tasks)
      assert.equal(0, touches)
    end)

    it("starts a new player on the first task", function()
      local player = { id = 7, gold = 9 }
      migrate(player)
      assert.same({
        id = 7,
        gold = 9,
        tasks = { version = 3, list = { starter() }, chests = {} },
        dirty = { tasks = true },
      }, player)
      assert.equal(1, touches)
    end)

    it("replaces version 1 quests with a task section", function()
      local player = { id = 7, quests = { { id = 2, progress = 6, done = 0 } } }
      migrate(player)
      assert.same({
        id = 7,
        tasks = { version = 3, list = { task(102, 6, "active") }, chests = {} },
        dirty = { tasks = true },
      }, player)
    end)

    it("prefers the version 2 list to leftover quests and keeps the chests", function()
      local player = {
        id = 7,
        quests = { { id = 3, progress = 1 } },
        tasks = { version = 2, list = { task(102, 6, 0) }, chests = { true, false, true } },
      }
      migrate(player)
      assert.same({
        id = 7,
        tasks = { version = 3, list = { task(102, 6, "active") }, chests = { true, false, true } },
        dirty = { tasks = true },
      }, player)
    end)

    it("reads quests when the task section is empty", function()
      local player = { id = 7, tasks = {}, quests = { { id = 2, progress = 6, done = 1 } } }
      migrate(player)
      assert.same({ version = 3, list = { task(102, 6, "claimed") }, chests = {} }, player.tasks)
    end)

    it("copes with a version 2 section that has no list", function()
      assert.same({ starter() }, from_v2(nil))
    end)

    it("migrates only once", function()
      local player = { id = 7, tasks = { version = 2, list = { task(102, 6, 0, 9000000) } } }
      migrate(player)
      migrate(player)
      assert.same({ task(102, 6, "active", 9000) }, player.tasks.list)
      assert.equal(1, touches)
    end)

    it("shares no tables between players", function()
      local a, b = { id = 1 }, { id = 2 }
      migrate(a)
      migrate(b)
      a.tasks.list[1].progress = 3
      a.tasks.chests[1] = true
      assert.same({ version = 3, list = { starter() }, chests = {} }, b.tasks)
    end)
  end)

  describe("ids", function()
    it("renumbers old ids, as numbers or strings, and keeps the order", function()
      local expected = { task(103, 0, "active"), task(201, 0, "active"), starter(), task(102, 0, "active") }
      assert.same(expected, from_v1({ { id = 3 }, { id = 50 }, { id = 1 }, { id = 2 } }))
      assert.same(expected, from_v1({ { id = "3" }, { id = "50" }, { id = "1" }, { id = "2" } }))
    end)

    it("turns a current id saved as a string into a number", function()
      assert.same({ task(102, 2, "active") }, from_v1({ { id = "102", progress = 2 } }))
    end)

    it("drops unknown tasks and carries on", function()
      assert.same(
        { task(102, 0, "active"), task(201, 0, "active") },
        from_v1({ { id = 999 }, { id = 2 }, { id = "junk" }, { id = 50 } })
      )
      assert.same({ task(103, 1, "active") }, from_v2({ task(999, 1, 0), task(103, 1, 0) }))
    end)
  end)

  describe("version 1", function()
    for _, case in ipairs({
      { "has no progress", {}, 0, "active" },
      { "is just short of the goal", { progress = 19, done = 0 }, 19, "active" },
      { "is at the goal", { progress = 20, done = 0 }, 20, "done" },
      { "is past the goal", { progress = 21 }, 20, "done" },
      { "was rewarded past the goal", { progress = 50, done = 1 }, 20, "claimed" },
      { "was rewarded short of the goal", { progress = 3, done = 1 }, 3, "claimed" },
      { "has a done flag other than 1", { progress = 3, done = 2 }, 3, "active" },
      { "has stray version 2 fields", { progress = 3, state = 2, deadline = 5000 }, 3, "active" },
    }) do
      it("converts a quest that " .. case[1], function()
        case[2].id = 2
        assert.same({ task(102, case[3], case[4]) }, from_v1({ case[2] }))
      end)
    end
  end)

  describe("version 2", function()
    it("names the numeric states", function()
      assert.same(
        { task(101, 5, "claimed"), task(102, 20, "done"), task(103, 7, "active") },
        from_v2({ task(101, 5, 2), task(102, 20, 1), task(103, 7, 0) })
      )
    end)

    it("treats an unknown or missing state as active", function()
      assert.same({ task(102, 1, "active"), task(103, 0, "active") }, from_v2({ task(102, 1, 9), { id = 103 } }))
    end)

    it("goes by the saved state, not by progress or the done flag", function()
      assert.same(
        { task(102, 1, "done"), task(103, 2, "active") },
        from_v2({ task(102, 1, 1), { id = 103, progress = 2, state = 0, done = 1 } })
      )
    end)

    it("caps progress at the goal", function()
      assert.same({ task(102, 20, "done") }, from_v2({ task(102, 99, 1) }))
    end)

    it("rounds deadlines down to whole seconds", function()
      for _, case in ipairs({ { 1700000000000, 1700000000 }, { 1700000000999, 1700000000 }, { 1, 0 } }) do
        local list = from_v2({ task(301, 0, 0, case[1]) })
        assert.same({ starter(), task(301, 0, "active", case[2]) }, list)
        assert.equal("integer", math.type(list[2].deadline))
      end
    end)

    it("treats a zero or negative deadline as none", function()
      for _, deadline in ipairs({ 0, -1, -5000 }) do
        assert.same({ task(102, 1, "active") }, from_v2({ task(102, 1, 0, deadline) }))
      end
    end)
  end)

  describe("the first story task", function()
    it("goes in front when there are only side tasks", function()
      assert.same(
        { starter(), task(201, 2, "active"), task(202, 1, "done") },
        from_v1({ { id = 50, progress = 2 }, { id = 202, progress = 1 } })
      )
    end)

    it("is added when the only story task was dropped", function()
      assert.same({ starter() }, from_v1({ { id = 150, progress = 2 } }))
    end)

    it("is not added when a story task is anywhere in the list", function()
      local story, side = task(102, 0, "active"), task(201, 0, "active")
      assert.same({ story, side }, from_v1({ { id = 102 }, { id = 201 } }))
      assert.same({ side, story }, from_v1({ { id = 201 }, { id = 102 } }))
      assert.same({ story }, from_v1({ { id = 102 }, { id = 999 } }))
    end)

    it("counts 199 as a story task, but not 200", function()
      assert.same({ task(199, 0, "active") }, from_v1({ { id = 199 } }))
      assert.same({ starter(), task(200, 0, "active") }, from_v1({ { id = 200 } }))
    end)
  end)
end)
