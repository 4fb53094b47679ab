describe("migrate_tasks", function()
  local migrate, touches

  before_each(function()
    mock.module("config.task", {
      { id = 101, goal = 5 },
      { id = 102, goal = 20 },
      { id = 103, goal = 30 },
      { id = 199, goal = 7 },
      { id = 200, goal = 8 },
      { id = 201, goal = 3 },
      { id = 202, goal = 1 },
      { id = 301, goal = 4 },
    })
    mock.module("core.config", mock.fresh("core.config"))

    touches = {}
    mock.module("model.player", {
      touch = function(player, section)
        touches[#touches + 1] = { player = player, section = section }
      end,
    })

    -- The listener is called directly, because event.emit would swallow its errors.
    local listeners = {}
    mock.module("core.event", {
      on = function(name, listener)
        listeners[name] = listener
      end,
    })
    mock.fresh("task.migrate")
    migrate = listeners.player_loaded
  end)

  local function task(id, progress, state, deadline)
    return { id = id, progress = progress, state = state, deadline = deadline }
  end

  local function first_task()
    return task(101, 0, "active")
  end

  local function migrated(player)
    migrate(player)
    return player.tasks
  end

  local function from_v1(quests)
    return migrated({ id = 7, quests = quests }).list
  end

  local function from_v2(list)
    return migrated({ id = 7, tasks = { version = 2, list = list } }).list
  end

  local function assert_touched_once(player)
    assert.equal(1, #touches)
    assert.is_true(rawequal(player, touches[1].player))
    assert.equal("tasks", touches[1].section)
  end

  describe("the save as a whole", function()
    it("leaves a current save alone", function()
      local function save()
        return {
          id = 7,
          quests = { { id = 1 } },
          tasks = { version = 3, day = 12, list = { task(301, 2, "failed", 5000) }, chests = { true } },
        }
      end
      local player = save()
      migrate(player)
      assert.same(save(), player)
      assert.equal(0, #touches)
    end)

    it("starts a new player on the first task", function()
      local player = { id = 7, gold = 10 }
      migrate(player)
      assert.same({ id = 7, gold = 10, tasks = { version = 3, list = { first_task() }, chests = {} } }, player)
      assert_touched_once(player)
    end)

    it("replaces version 1 quests with tasks", function()
      local player = { id = 7, quests = { { id = 2, progress = 4, done = 0 } } }
      migrate(player)
      assert.same({ id = 7, tasks = { version = 3, list = { task(102, 4, "active") }, chests = {} } }, player)
      assert_touched_once(player)
    end)

    it("prefers a version 2 list to leftover quests, and keeps opened chests", function()
      local player = {
        id = 7,
        quests = { { id = 3, progress = 9 } },
        tasks = { version = 2, list = { { id = 102, progress = 4, state = 0 } }, chests = { [2] = true } },
      }
      migrate(player)
      assert.same({
        id = 7,
        tasks = { version = 3, list = { task(102, 4, "active") }, chests = { [2] = true } },
      }, player)
      assert_touched_once(player)
    end)

    it("copes with a version 2 save without list or chests", function()
      assert.same(
        { version = 3, list = { first_task() }, chests = {} },
        migrated({ id = 7, tasks = { version = 2 } })
      )
    end)

    it("reads quests when the task section is empty", function()
      local tasks = migrated({ id = 7, tasks = {}, quests = { { id = 2, progress = 20, done = 1 } } })
      assert.same({ task(102, 20, "claimed") }, tasks.list)
    end)

    it("migrates only once", function()
      local player = { id = 7, tasks = { version = 2, list = { { id = 102, state = 2, deadline = 9000000 } } } }
      migrate(player)
      migrate(player)
      assert.same({ task(102, 0, "claimed", 9000) }, player.tasks.list)
      assert_touched_once(player)
    end)
  end)

  describe("ids", function()
    it("renumbers old ids and keeps their order", function()
      assert.same(
        { task(103, 4, "active"), task(201, 2, "active"), task(101, 1, "active"), task(102, 3, "active") },
        from_v1({
          { id = 3, progress = 4 },
          { id = 50, progress = 2 },
          { id = 1, progress = 1 },
          { id = 2, progress = 3 },
        })
      )
    end)

    it("turns string ids into numbers", function()
      assert.same(
        { task(102, 3, "active"), task(301, 1, "active") },
        from_v1({ { id = "2", progress = 3 }, { id = "301", progress = 1 } })
      )
    end)

    it("drops unknown tasks and carries on", function()
      assert.same(
        { task(102, 3, "active"), task(201, 1, "active") },
        from_v1({ { id = 999 }, { id = 102, progress = 3 }, { id = "junk" }, { id = 201, progress = 1 } })
      )
    end)
  end)

  describe("version 1", function()
    for _, case in ipairs({
      { "missing progress counts as zero", {}, 0, "active" },
      { "just under the goal is active", { progress = 19, done = 0 }, 19, "active" },
      { "at the goal is done", { progress = 20, done = 0 }, 20, "done" },
      { "past the goal is capped and done", { progress = 21 }, 20, "done" },
      { "a taken reward is claimed", { progress = 45, done = 1 }, 20, "claimed" },
      { "a taken reward is claimed even under the goal", { progress = 3, done = 1 }, 3, "claimed" },
      { "only done = 1 means claimed", { progress = 3, done = 2 }, 3, "active" },
      { "version 2 fields are ignored", { progress = 3, state = 2, deadline = 5000 }, 3, "active" },
    }) do
      it(case[1], function()
        local old = case[2]
        old.id = 102
        assert.same({ task(102, case[3], case[4]) }, from_v1({ old }))
      end)
    end
  end)

  describe("version 2", function()
    for _, case in ipairs({
      { "state 0 is active", { progress = 3, state = 0 }, 3, "active" },
      { "state 1 is done", { progress = 20, state = 1 }, 20, "done" },
      { "state 2 is claimed", { progress = 20, state = 2 }, 20, "claimed" },
      { "an unknown state is active", { progress = 3, state = 9 }, 3, "active" },
      { "missing state and progress get defaults", {}, 0, "active" },
      { "progress is capped", { progress = 99, state = 1 }, 20, "done" },
      { "the saved state wins over progress", { progress = 3, state = 1 }, 3, "done" },
      { "the version 1 flag is ignored", { progress = 3, state = 0, done = 1 }, 3, "active" },
    }) do
      it(case[1], function()
        local old = case[2]
        old.id = 102
        assert.same({ task(102, case[3], case[4]) }, from_v2({ old }))
      end)
    end

    for _, case in ipairs({
      { 1700000000000, 1700000000 },
      { 1700000000999, 1700000000 },
      { 1, 0 },
      { 0 },
      { -1 },
      { -5000 },
    }) do
      it("turns a deadline of " .. case[1] .. " ms into " .. tostring(case[2]), function()
        assert.same(
          { task(102, 1, "active", case[2]) },
          from_v2({ { id = 102, progress = 1, state = 0, deadline = case[1] } })
        )
      end)
    end
  end)

  describe("the first story task", function()
    it("goes in front when there are only other tasks", function()
      assert.same(
        { first_task(), task(201, 2, "active"), task(202, 1, "done") },
        from_v1({ { id = 201, progress = 2 }, { id = 202, progress = 1 } })
      )
    end)

    it("is not added beside task 199", function()
      assert.same({ task(199, 0, "active") }, from_v1({ { id = 199 } }))
    end)

    it("is added beside task 200", function()
      assert.same({ first_task(), task(200, 0, "active") }, from_v1({ { id = 200 } }))
    end)

    it("goes by the new id, not the old one", function()
      assert.same({ first_task(), task(201, 0, "active") }, from_v1({ { id = 50 } }))
    end)

    it("is added when the only story task was dropped", function()
      assert.same({ first_task() }, from_v1({ { id = 150, progress = 2 } }))
    end)

    it("is not added when a story task sits among others", function()
      assert.same(
        { task(201, 0, "active"), task(103, 30, "claimed"), task(301, 0, "active") },
        from_v2({ { id = 201 }, { id = 103, progress = 30, state = 2 }, { id = 301 } })
      )
    end)

    it("is not added when a dropped task follows a story task", function()
      assert.same({ task(103, 0, "active") }, from_v1({ { id = 103 }, { id = 999 } }))
    end)
  end)
end)
