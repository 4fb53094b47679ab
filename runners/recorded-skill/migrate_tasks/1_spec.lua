local NOW = 1700000000

local function copy(value)
  if type(value) ~= "table" then
    return value
  end
  local result = {}
  for k, v in pairs(value) do
    result[k] = copy(v)
  end
  return result
end

local function sheet()
  return {
    { id = 101, trigger = "kill", subject = "wolf", goal = 5, next = 102 },
    { id = 102, trigger = "kill", goal = 20, next = 103, auto_claim = true, items = { { id = "potion", count = 2 } } },
    { id = 103, trigger = "combo", mode = "best", goal = 30, items = { { id = "ore", count = 15 } } },
    { id = 201, trigger = "stage_clear", goal = 3, daily = true, activity = 20 },
    { id = 202, trigger = "chat", goal = 1, daily = true, activity = 10, auto_claim = true },
    { id = 203, trigger = "kill", goal = 50, daily = true, activity = 30 },
    { id = 301, trigger = "kill", subject = "bandit_chief", goal = 8, time_limit = 1800, activity = 25 },
    { id = 7, goal = 9 },
    { id = 50, goal = 99 }, -- shadowed by the renumbering
    { id = 150, goal = 12, daily = true, activity = 5, time_limit = 60 },
    { id = 199, goal = 10 },
    { id = 200, goal = 10 },
    { id = 400, goal = 0 },
    { id = 90000, goal = 5000000000 },
  }
end

local function task(id, progress, state, deadline)
  return { id = id, progress = progress, state = state, deadline = deadline }
end

local function first()
  return task(101, 0, "active")
end

-- The fields of a profile may not influence the migration. The kinds of row are shared out among
-- the profiles, each as: saved id, new id, goal, and whether the first task is added.
local PROFILES = {
  {
    name = "a bare player",
    kinds = { { 101, 101, 5 }, { 202, 202, 1, true }, { 90000, 90000, 5000000000, true } },
    fields = { id = 17 },
  },
  {
    name = "a new player",
    kinds = { { 103, 103, 30 }, { 150, 150, 12 } },
    fields = { id = 1, level = 1, exp = 0, gold = 0, gems = 0, stamina = 60, vip = 0, dirty = { tasks = true } },
  },
  {
    name = "a veteran",
    kinds = { { "2", 102, 20 }, { 50, 201, 3, true }, { "301", 301, 8, true } },
    fields = {
      id = 90210, level = 60, exp = 345, gold = 9000, gems = 77, stamina = 13, vip = 5, chapter = 9,
      utc_offset = 28800, pass_until = NOW + 86400, version = 3,
      bag = { potion = 4 }, heroes = { { id = 3 } }, sign_in = { streak = 6 }, codes = { HELLO = true },
      stages = { [11] = 3 }, chat = { muted_until = NOW - 5 }, stats = { kills = 44 },
      achievements = { [4] = true }, chests = { [9] = true }, dirty = { bag = true, base = true },
    },
  },
}

for _, profile in ipairs(PROFILES) do
  describe("migrate_tasks for " .. profile.name, function()
    local migrate, rows, config, calls, after_touch, clock

    before_each(function()
      clock = mock.clock(NOW)
      rows, calls, after_touch = sheet(), {}, nil
      mock.module("config.task", rows)
      config = mock.fresh("core.config")
      mock.module("core.config", config)

      -- The listener is called directly, as event.emit would swallow its errors.
      local listeners = {}
      mock.module("core.event", {
        on = function(name, listener)
          listeners[name] = listener
        end,
        emit = function(...)
          calls[#calls + 1] = { "emit", copy({ ... }) }
        end,
      })
      local players = mock.fresh("model.player")
      local touch = players.touch
      mock.field(players, "touch", function(player, ...)
        calls[#calls + 1] = { "touch", copy(player), ... }
        touch(player, ...)
        if after_touch then
          after_touch(player)
        end
      end)
      mock.module("model.player", players)
      mock.fresh("task.migrate")
      migrate = listeners.player_loaded
    end)

    after_each(function()
      assert.same(sheet(), rows)
    end)

    local function new_player(tasks, quests)
      local player = copy(profile.fields)
      player.tasks, player.quests = copy(tasks), copy(quests)
      return player
    end

    local function migrates(player, list, chests)
      local tasks, quests = player.tasks, player.quests
      local sources = copy({ tasks = tasks, quests = quests })
      local expected = copy(player)
      expected.tasks = { version = 3, list = list, chests = chests or {} }
      expected.quests = nil
      local at_touch = copy(expected)
      expected.dirty = expected.dirty or {}
      expected.dirty.tasks = true
      calls = {}

      assert.same({}, { migrate(player) })

      assert.same(expected, player)
      assert.same({ { "touch", at_touch, "tasks" } }, calls)
      assert.same(sources, { tasks = tasks, quests = quests })
      return player
    end

    local function leaves_alone(player)
      local expected, tasks = copy(player), player.tasks
      calls = {}

      assert.same({}, { migrate(player) })

      assert.same(expected, player)
      assert.equal(tasks, player.tasks)
      assert.same({}, calls)
    end

    local function v1(entries, list)
      return migrates(new_player(nil, entries), list)
    end

    local function v2(entries, list)
      return migrates(new_player({ version = 2, list = entries }), list)
    end

    -- Each place that old entries can come from.
    local function from_list(version)
      return function(entries, list)
        migrates(new_player({ version = version, list = entries }), list)
        migrates(
          new_player({ version = version, list = entries, chests = { true, [3] = true } }, { { id = 199, done = 1 } }),
          list, { true, [3] = true })
      end
    end

    local function from_quests(version)
      return function(entries, list)
        migrates(new_player({ version = version, chests = { [2] = true } }, entries), list, { [2] = true })
      end
    end

    local V1_SOURCES = { v1, from_list(nil), from_quests(nil), from_list(1), from_quests(1) }
    local V2_SOURCES = { from_list(2), from_quests(2) }

    local function every(sources, entries, list)
      for _, check in ipairs(sources) do
        check(entries, list)
      end
    end

    local function both(entries, v1_list, v2_list)
      every(V1_SOURCES, entries, v1_list)
      every(V2_SOURCES, entries, v2_list or v1_list)
    end

    describe("a current save", function()
      it("is left alone, whatever it holds", function()
        leaves_alone(new_player({ version = 3 }))
        leaves_alone(new_player({ version = 3, list = {}, chests = {} }))
        leaves_alone(new_player({
          version = 3, day = 19675, chests = { true },
          list = { task(203, 70, "failed", NOW - 5), task(999, 1, "done") },
        }))
      end)

      it("is left alone beside stale quests", function()
        leaves_alone(new_player({ version = 3 }, { { id = 2, progress = 4 } }))
        leaves_alone(new_player({ version = 3, list = { first() }, chests = {} }, { { id = 2, done = 1 } }))
      end)
    end)

    describe("any old save", function()
      it("gets the first task when it has no tasks", function()
        migrates(new_player(), { first() })
        migrates(new_player({}), { first() })
        migrates(new_player(false, false), { first() })
        migrates(new_player({ version = 2 }), { first() })
        migrates(new_player({ version = 2, list = false, chests = false }), { first() })
        migrates(new_player({ version = 2, chests = { true } }), { first() }, { true })
        both({}, { first() })
      end)

      it("keeps its chests but not stray fields", function()
        migrates(
          new_player({ version = 2, stray = 4, chests = { true, false, [40] = true },
            list = { { id = 102, progress = 4, state = 0, note = "x", goal = 2 } } }),
          { task(102, 4, "active") }, { true, false, [40] = true })
        both({ { id = 102, progress = 4, note = "x", goal = 2 } }, { task(102, 4, "active") })
      end)

      it("has its ids renumbered and made numeric", function()
        for _, case in ipairs({
          { 1, 101 }, { 2, 102 }, { 3, 103 }, { "1", 101 }, { "2", 102 }, { "3", 103 }, { "03", 103 },
          { 101, 101 }, { "102", 102 }, { " 103 ", 103 }, { "000000000102", 102 }, { "102.0", 102 }, { "7", 7 },
        }) do
          both({ { id = case[1], progress = 4 } }, { task(case[2], 4, "active") })
        end
        both({ { id = 50, progress = 2 } }, { first(), task(201, 2, "active") })
        both({ { id = "50", progress = 2 } }, { first(), task(201, 2, "active") })
      end)

      it("stores the integer id of the row", function()
        local player = v1({ { id = "102.0" } }, { task(102, 0, "active") })
        assert.equal("integer", math.type(player.tasks.list[1].id))
      end)

      it("loses unknown tasks and keeps those around them", function()
        for _, id in ipairs({ 0, -1, 4, 49, 51, 100, 999, 101.5, "4", "", "wolf", "101x", false }) do
          local unknown = { id = id, progress = 3, done = 1, state = 2, deadline = 5000 }
          both({ unknown }, { first() })
          both({ unknown, { id = 203, progress = 7 }, { id = id }, { id = 102 }, unknown, { id = 201 } },
            { task(203, 7, "active"), task(102, 0, "active"), task(201, 0, "active") })
          both({ { id = 103 }, unknown }, { task(103, 0, "active") })
        end
        both({ {}, { id = 103 } }, { task(103, 0, "active") })
      end)

      it("loses a task whose renumbered row is gone", function()
        local get = config.get
        mock.field(config, "get", function(name, id)
          return id ~= 201 and get(name, id) or nil
        end)
        both({ { id = 50, progress = 2 }, { id = 103 } }, { task(103, 0, "active") })
      end)

      it("gets no first task when it has a story task", function()
        for _, id in ipairs({ 7, 101, 102, 103, 150, 199 }) do
          local story, kept = { id = id, progress = 3 }, task(id, 3, "active")
          both({ story }, { kept })
          both({ story, { id = 203 } }, { kept, task(203, 0, "active") })
          both({ { id = 301 }, story }, { task(301, 0, "active"), kept })
        end
      end)

      it("gets the first task in front when it has only other tasks", function()
        for _, id in ipairs({ 200, 201, 202, 301, 90000 }) do
          both({ { id = id } }, { first(), task(id, 0, "active") })
        end
        both({ { id = 301, progress = 4 }, { id = 201, progress = 2, done = 1, state = 2 }, { id = 203 } },
          { first(), task(301, 4, "active"), task(201, 2, "claimed"), task(203, 0, "active") })
      end)

      it("keeps duplicates, in order", function()
        both({ { id = 2, progress = 9 }, { id = 102, progress = 4 }, { id = 102, progress = 11 }, { id = 1 } },
          { task(102, 9, "active"), task(102, 4, "active"), task(102, 11, "active"), first() })
      end)

      it("keeps a long list whole", function()
        local entries, list = {}, {}
        for i = 1, 1100 do
          entries[i], list[i] = { id = 90000, progress = i }, task(90000, i, "active")
        end
        entries[1101], list[1101] = { id = 3 }, task(103, 0, "active")
        v1(entries, list)
        v2(entries, list)
      end)

      it("carries nothing over from one entry to the next", function()
        both({
          { id = 50, progress = 9, done = 1, state = 2, deadline = 7500 },
          { id = 203, progress = 40 },
          { id = 1, progress = 6, state = 1, deadline = 3200 },
          { id = 103 },
        }, {
          task(201, 3, "claimed"), task(203, 40, "active"), task(101, 5, "done"), task(103, 0, "active"),
        }, {
          task(201, 3, "claimed", 7), task(203, 40, "active"), task(101, 5, "done", 3), task(103, 0, "active"),
        })
      end)
    end)

    for _, kind in ipairs(profile.kinds) do
      local old_id, id, goal, adds_first = table.unpack(kind)
      -- Saved progress, migrated progress, and the version 1 state if not claimed.
      local amounts = {
        { nil, 0, "active" }, { false, 0, "active" }, { 0, 0, "active" }, { -3, -3, "active" },
        { goal - 1, goal - 1, "active" }, { goal - 0.25, goal - 0.25, "active" },
        { goal, goal, "done" }, { goal + 1, goal, "done" }, { goal * 100, goal, "done" },
      }
      local function only(migrated)
        return adds_first and { first(), migrated } or { migrated }
      end

      describe("task " .. id, function()
        it("takes its version 1 state from the capped progress unless done is 1", function()
          for _, amount in ipairs(amounts) do
            local expected = only(task(id, amount[2], amount[3]))
            every(V1_SOURCES, { { id = old_id, progress = amount[1] } }, expected)
            every(V1_SOURCES, { { id = old_id, progress = amount[1], state = 2, deadline = 9000 } }, expected)
            for _, done in ipairs({ 0, 2, -1, "1", true, false }) do
              v1({ { id = old_id, progress = amount[1], done = done } }, expected)
            end
          end
        end)

        it("is claimed in version 1 when done is 1", function()
          for _, amount in ipairs(amounts) do
            local expected = only(task(id, amount[2], "claimed"))
            every(V1_SOURCES, { { id = old_id, progress = amount[1], done = 1 } }, expected)
            v1({ { id = old_id, progress = amount[1], done = 1, state = 0, deadline = 9000 } }, expected)
          end
        end)

        it("takes its version 2 state from the state number alone", function()
          for _, amount in ipairs(amounts) do
            for _, state in ipairs({
              { 0, "active" }, { 1, "done" }, { 2, "claimed" }, { 3, "active" }, { -1, "active" },
              { nil, "active" }, { "1", "active" }, { "claimed", "active" },
            }) do
              every(V2_SOURCES, { { id = old_id, progress = amount[1], state = state[1] } },
                only(task(id, amount[2], state[2])))
              v2({ { id = old_id, progress = amount[1], state = state[1], done = 1, deadline = 45678 } },
                only(task(id, amount[2], state[2], 45)))
            end
          end
        end)

        it("has a positive version 2 deadline rounded down to seconds", function()
          for _, case in ipairs({
            { false }, { 0 }, { -1 }, { -5000 }, { 0.5, 0 }, { 1, 0 }, { 999, 0 }, { 1000, 1 }, { 1999, 1 },
            { 1600000000400, 1600000000 }, { 1700000000000, 1700000000 }, { 1700000600999, 1700000600 },
            { 4900000000500, 4900000000 },
          }) do
            every(V2_SOURCES, { { id = old_id, state = 0, deadline = case[1] } }, only(task(id, 0, "active", case[2])))
            v2({ { id = old_id, progress = goal, state = 1, deadline = case[1] } },
              only(task(id, goal, "done", case[2])))
          end
        end)
      end)
    end

    it("treats a goal of 0 as met", function()
      both({ { id = 400 }, { id = 400, progress = 4 } },
        { first(), task(400, 0, "done"), task(400, 0, "done") },
        { first(), task(400, 0, "active"), task(400, 0, "active") })
    end)

    it("stores integer deadlines, whatever the time", function()
      clock.advance(400 * 86400)
      local player = v2({ { id = 102, deadline = 1700000600500.0 } }, { task(102, 0, "active", 1700000600) })
      assert.equal("integer", math.type(player.tasks.list[1].deadline))
    end)

    describe("repeated calls", function()
      it("migrate a save only once", function()
        local player = v2({ { id = 301, progress = 2, state = 1, deadline = 8000000 } },
          { first(), task(301, 2, "done", 8000) })
        player.dirty = nil
        leaves_alone(player)
      end)

      it("share no tables between players", function()
        local earlier = v1(nil, { first() })
        earlier.tasks.list[1].progress = 4
        earlier.tasks.list[2] = task(201, 1, "active")
        earlier.tasks.chests[1] = true
        local expected = copy(earlier)
        local later = new_player()
        later.id = 555
        migrates(later, { first() })
        assert.same(expected, earlier)
      end)

      it("find the save current while it is being marked", function()
        after_touch = function(player)
          after_touch = nil
          migrate(player)
        end
        v1({ { id = 2, done = 1 } }, { task(102, 0, "claimed") })
      end)
    end)

    describe("failures", function()
      it("leave the save whole when a lookup raises, so that it can be migrated later", function()
        local get, broken = config.get, true
        mock.field(config, "get", function(name, id)
          if broken and id == 203 then
            broken = false
            error("sheet unavailable", 0)
          end
          return get(name, id)
        end)
        local entries = { { id = 2, progress = 25, state = 1 }, { id = 203 } }
        for _, player in ipairs({ new_player(nil, entries), new_player({ version = 2, list = entries }, {}) }) do
          local before = copy(player)
          broken, calls = true, {}
          assert.has_error(function() migrate(player) end, "sheet unavailable")
          assert.same(before, player)
          assert.same({}, calls)
          migrates(player, { task(102, 20, "done"), task(203, 0, "active") })
        end
      end)

      it("let an error from marking through, with the save already migrated", function()
        after_touch = function()
          error("cannot mark", 0)
        end
        local player = new_player(nil, { { id = 3, progress = 6 } })
        assert.has_error(function() migrate(player) end, "cannot mark")
        assert.equal(1, #calls)
        assert.same({ version = 3, list = { task(103, 6, "active") }, chests = {} }, player.tasks)
        assert.is_nil(player.quests)
      end)
    end)
  end)
end

describe("migrate_tasks, suspected bugs", function()
  pending("a save newer than version 3 should not be read as version 1, which makes claimed tasks claimable again")
  pending("tasks.day should be kept if an old save has it: without it the next login resets the day's chests")
end)
