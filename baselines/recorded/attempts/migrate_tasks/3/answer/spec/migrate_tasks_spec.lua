describe("migrate_tasks", function()
  local migrate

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
      { id = 200, goal = 6 },
      { id = 201, goal = 3 },
      { id = 202, goal = 1 },
      { id = 301, goal = 1, time_limit = 1800 },
    })
    mock.module("core.config", mock.fresh("core.config"))
    -- Call the listener directly, since event.emit would swallow its errors.
    local listeners = {}
    mock.module("core.event", {
      on = function(name, listener)
        listeners[name] = listener
      end,
      emit = function() end,
    })
    mock.fresh("task.migrate")
    migrate = listeners.player_loaded
  end)

  describe("the player record", function()
    it("is untouched when already at version 3", function()
      local function save()
        return {
          id = 7,
          quests = { { id = 1 } },
          tasks = { version = 3, day = 9, list = { task(301, 0, "failed", 1700000000) }, chests = { 20 } },
        }
      end
      local player = save()
      migrate(player)
      assert.same(save(), player)
    end)

    it("gets the first task when new", function()
      local player = { id = 7 }
      migrate(player)
      assert.same({
        id = 7,
        tasks = { version = 3, list = { starter() }, chests = {} },
        dirty = { tasks = true },
      }, player)
    end)

    it("has its version 1 quests replaced by tasks", function()
      local player = { id = 7, gold = 12, dirty = { bag = true }, quests = { { id = 2, progress = 4, done = 0 } } }
      migrate(player)
      assert.same({
        id = 7,
        gold = 12,
        tasks = { version = 3, list = { task(102, 4, "active") }, chests = {} },
        dirty = { bag = true, tasks = true },
      }, player)
    end)

    it("keeps version 2 chests and prefers the list to leftover quests", function()
      local player = {
        id = 7,
        quests = { { id = 3, progress = 1 } },
        tasks = { version = 2, list = { task(102, 4, 0) }, chests = { [20] = true } },
      }
      migrate(player)
      assert.same({
        id = 7,
        tasks = { version = 3, list = { task(102, 4, "active") }, chests = { [20] = true } },
        dirty = { tasks = true },
      }, player)
    end)

    it("copes with a version 2 section that has no list or chests", function()
      local player = { id = 7, tasks = { version = 2 } }
      migrate(player)
      assert.same({ version = 3, list = { starter() }, chests = {} }, player.tasks)
    end)

    it("reads quests when the tasks section is empty", function()
      local player = { id = 7, tasks = {}, quests = { { id = 2, progress = 20, done = 1 } } }
      migrate(player)
      assert.same({ task(102, 20, "claimed") }, player.tasks.list)
    end)

    it("is complete by the time it is touched", function()
      local seen = {}
      mock.field(require("model.player"), "touch", function(player, section)
        seen[#seen + 1] = { player.id, section, player.tasks.version }
      end)
      from_v1({ { id = 1 }, { id = 2 } })
      assert.same({ { 7, "tasks", 3 } }, seen)
    end)

    it("is migrated only once", function()
      local player = { id = 7, tasks = { version = 2, list = { task(102, 20, 2, 5000000) } } }
      migrate(player)
      player.dirty = nil
      migrate(player)
      assert.same({ task(102, 20, "claimed", 5000) }, player.tasks.list)
      assert.is_nil(player.dirty)
    end)

    it("shares no tables with other players", function()
      local a, b = { id = 1 }, { id = 2 }
      migrate(a)
      migrate(b)
      a.tasks.list[1].progress = 3
      a.tasks.chests[20] = true
      assert.same({ version = 3, list = { starter() }, chests = {} }, b.tasks)
    end)
  end)

  describe("version 1", function()
    it("renumbers old ids, keeping order and defaulting progress to 0", function()
      assert.same(
        { task(103, 0, "active"), task(201, 0, "active"), task(101, 0, "active"), task(102, 0, "active") },
        from_v1({ { id = 3 }, { id = 50 }, { id = 1 }, { id = 2 } })
      )
    end)

    it("accepts string ids, old and current", function()
      assert.same(
        { task(101, 2, "active"), task(103, 7, "active") },
        from_v1({ { id = "1", progress = 2 }, { id = "103", progress = 7 } })
      )
    end)

    it("drops unknown and malformed ids and carries on", function()
      assert.same(
        { task(102, 1, "active"), task(201, 2, "active") },
        from_v1({ { id = 999 }, { id = 2, progress = 1 }, { id = "abc" }, {}, { id = 50, progress = 2 } })
      )
    end)

    for _, case in ipairs({
      { "is active just below the goal", { progress = 19, done = 0 }, 19, "active" },
      { "is done at the goal", { progress = 20, done = 0 }, 20, "done" },
      { "is done and capped past the goal", { progress = 21 }, 20, "done" },
      { "is claimed once the reward is taken", { progress = 99, done = 1 }, 20, "claimed" },
      { "is claimed even below the goal", { progress = 3, done = 1 }, 3, "claimed" },
      { "is claimed only when done is 1", { progress = 3, done = 2 }, 3, "active" },
      { "ignores version 2 fields", { progress = 3, state = 2, deadline = 5000 }, 3, "active" },
    }) do
      it(case[1], function()
        case[2].id = 2
        assert.same({ task(102, case[3], case[4]) }, from_v1({ case[2] }))
      end)
    end
  end)

  describe("version 2", function()
    it("names numeric states", function()
      assert.same(
        { task(101, 5, "claimed"), task(102, 20, "done"), task(103, 6, "active") },
        from_v2({ task(101, 5, 2), task(102, 20, 1), task(103, 6, 0) })
      )
    end)

    it("defaults unknown and missing states to active", function()
      assert.same({ task(102, 1, "active"), task(103, 0, "active") }, from_v2({ task(102, 1, 9), { id = 103 } }))
    end)

    it("takes the state from the save rather than from progress or done", function()
      assert.same(
        { task(102, 1, "done"), task(103, 2, "active") },
        from_v2({ task(102, 1, 1), { id = 103, progress = 2, state = 0, done = 1 } })
      )
    end)

    it("caps progress, renumbers ids and drops unknown tasks", function()
      assert.same({ task(102, 20, "done") }, from_v2({ task(999, 1, 0), task("2", 25, 1) }))
    end)

    for _, case in ipairs({ { 1700000000000, 1700000000 }, { 1700000000999, 1700000000 }, { 1000, 1 }, { 1, 0 } }) do
      it("rounds a deadline of " .. case[1] .. " ms down to seconds", function()
        local list = from_v2({ task(102, 1, 0, case[1]) })
        assert.same({ task(102, 1, "active", case[2]) }, list)
        assert.equal("integer", math.type(list[1].deadline))
      end)
    end

    it("treats zero and negative deadlines as none", function()
      assert.same(
        { task(102, 1, "active"), task(103, 1, "active") },
        from_v2({ task(102, 1, 0, 0), task(103, 1, 0, -1) })
      )
    end)
  end)

  describe("the first story task", function()
    it("goes in front when no story task is saved", function()
      assert.same(
        { starter(), task(201, 2, "active"), task(202, 1, "done") },
        from_v1({ { id = 50, progress = 2 }, { id = 202, progress = 1 } })
      )
    end)

    it("is added when the only story task was dropped", function()
      assert.same({ starter() }, from_v1({ { id = 150, progress = 2 } }))
    end)

    it("is not added for id 199, the last story id", function()
      assert.same({ task(199, 1, "active") }, from_v2({ task(199, 1, 0) }))
    end)

    it("is added for id 200, which is not a story id", function()
      assert.same({ starter(), task(200, 1, "active") }, from_v2({ task(200, 1, 0) }))
    end)

    it("is not added when a claimed story task sits among dailies", function()
      assert.same(
        { task(201, 1, "active"), task(103, 30, "claimed"), task(202, 0, "active") },
        from_v2({ task(201, 1, 0), task(103, 30, 2), task(202, 0, 0) })
      )
    end)
  end)
end)
