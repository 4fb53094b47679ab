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

local function task(id, progress, state, deadline)
  return { id = id, progress = progress, state = state, deadline = deadline }
end

local function starter()
  return task(101, 0, "active")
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
    -- Combinations that the shipped sheet lacks.
    { id = 1, goal = 77 }, -- a lookalike: old id 1 means 101
    { id = 7, goal = 9 },
    { id = 100, goal = 9 },
    { id = 150, goal = 9, daily = true, activity = 5, time_limit = 60, auto_claim = true, mode = "best", next = 199 },
    { id = 199, goal = 9 },
    { id = 200, goal = 9 },
    { id = 400, goal = 0 },
    { id = 9000, goal = 5000000000, next = 400 },
  }
end

-- Everything on a player that the migration must neither depend on nor change.
local PROFILES = {
  { id = 11 },
  { id = 12, level = 1, exp = 0, gold = 0, gems = 0, stamina = 60, vip = 0, dirty = {} },
  {
    id = 90210, level = 60, exp = 345, gold = 7000, gems = 81, stamina = 13, vip = 9, chapter = 7,
    utc_offset = -18000, pass_until = NOW + 86400, bag = { ore = 4 }, heroes = { { id = 3 } },
    sign_in = { count = 6 }, codes = { GIFT = true }, stages = { [101] = 3 }, chat = { muted_until = NOW + 50 },
    stats = { kills = 40 }, achievements = { [5] = true }, dirty = { bag = true, base = true },
  },
  { id = 14, level = 25, vip = 2, pass_until = NOW - 5, dirty = { tasks = true } },
}

describe("migrate_tasks", function()
  local migrate, rows, calls, config, players, clock

  local function load(task_rows)
    rows, calls = task_rows, {}
    local listeners = {}
    mock.module("config.task", rows)
    config = mock.fresh("core.config")
    mock.module("core.config", config)
    mock.module("core.db", {
      get = function() end,
      set = function(...) calls[#calls + 1] = copy({ "db.set", ... }) end,
    })
    mock.module("core.event", {
      on = function(name, listener) listeners[name] = listener end,
      emit = function(...) calls[#calls + 1] = copy({ "emit", ... }) end,
    })
    players = mock.fresh("model.player")
    local touch = players.touch
    mock.field(players, "touch", function(...)
      calls[#calls + 1] = copy({ "touch", ... })
      return touch(...)
    end)
    mock.module("model.player", players)
    mock.fresh("task.migrate")
    migrate = listeners.player_loaded
  end

  before_each(function()
    clock = mock.clock(NOW)
    load(sheet())
  end)

  local function player_with(profile, save)
    local player = copy(profile)
    player.tasks, player.quests = copy(save.tasks), copy(save.quests)
    return player
  end

  local function leaves_alone(player)
    local before, rows_before, section = copy(player), copy(rows), player.tasks
    calls = {}
    assert.same({}, { migrate(player) })
    assert.same(before, player)
    assert.equal(section, player.tasks)
    assert.same({}, calls)
    assert.same(rows_before, rows)
  end

  local function migrates(save, list, chests, profiles)
    local rows_before = copy(rows)
    for _, profile in ipairs(profiles or PROFILES) do
      local player = player_with(profile, save)
      local old = { tasks = player.tasks, quests = player.quests }
      local expected = copy(profile)
      expected.tasks = { version = 3, list = list, chests = chests or {} }
      calls = {}

      assert.same({}, { migrate(player) })

      assert.same({ { "touch", expected, "tasks" } }, calls)
      expected.dirty = expected.dirty or {}
      expected.dirty.tasks = true
      assert.same(expected, player)
      assert.same(save, old)
    end
    assert.same(rows_before, rows)
  end

  local function v1(list)
    return { quests = list }
  end

  local function v2(list)
    return { tasks = { version = 2, list = list } }
  end

  -- Ways to store a list: name, builder, whether version 2 rules apply, and the chests to expect.
  local LAYOUTS = {
    { "version 1", v1, false },
    { "version 1 beside a section with chests", function(list)
      return { quests = list, tasks = { chests = { [2] = true } } }
    end, false, { [2] = true } },
    { "an unnumbered list", function(list) return { tasks = { list = list } } end, false },
    { "a list numbered 1 beside stale quests", function(list)
      return { tasks = { version = 1, list = list }, quests = { { id = 3, progress = 9 } } }
    end, false },
    { "version 2", v2, true },
    { "version 2 with chests and stale quests", function(list)
      return {
        tasks = { version = 2, list = list, chests = { true, false, [9] = true } },
        quests = { { id = 2, progress = 7, done = 1 } },
      }
    end, true, { true, false, [9] = true } },
    { "version 2 with only quests", function(list) return { tasks = { version = 2 }, quests = list } end, true },
  }

  describe("on a current save", function()
    for name, save in pairs({
      ["with tasks in progress"] = { tasks = {
        version = 3, day = 19675, chests = { true },
        list = { task(102, 99, "done"), task(999, 1, "active"), task(301, 0, "active", NOW + 9) },
      } },
      ["with stale quests"] = { tasks = { version = 3, list = { starter() }, chests = {} }, quests = { { id = 2 } } },
      ["without a story task"] = { tasks = { version = 3, list = { task(201, 1, "active") }, chests = {} } },
      ["with an empty list"] = { tasks = { version = 3, list = {} } },
      ["with only a version"] = { tasks = { version = 3 } },
    }) do
      it("changes nothing " .. name, function()
        for _, profile in ipairs(PROFILES) do
          leaves_alone(player_with(profile, save))
        end
      end)
    end
  end)

  it("starts a player who has no list on the first task", function()
    migrates({}, { starter() })
    migrates({ tasks = {} }, { starter() })
    migrates({ tasks = false, quests = false }, { starter() })
    migrates({ tasks = { version = 2 } }, { starter() })
    migrates({ tasks = { version = 2, list = false, chests = false } }, { starter() })
    migrates({ tasks = { version = 2, chests = { [3] = true } } }, { starter() }, { [3] = true })
  end)

  for _, layout in ipairs(LAYOUTS) do
    local name, build, is_v2, chests = layout[1], layout[2], layout[3], layout[4]
    local profiles = (build == v1 or build == v2) and { PROFILES[1], PROFILES[3] } or { PROFILES[chests and 4 or 2] }

    local function check(old, new)
      migrates(build(old), new, chests, profiles)
    end

    -- One entry, alone: anything that is not a story task gets the first task in front.
    local function check_one(old, new, story)
      check({ old }, story and { new } or { starter(), new })
    end

    -- Runs `fn(id, goal, is_story)` for each kind of config row.
    local function each_kind(fn)
      fn(101, 5, true)
      fn(102, 20, true)
      fn(103, 30, true)
      fn(150, 9, true)
      fn(201, 3, false)
      fn(301, 8, false)
      fn(9000, 5000000000, false)
    end

    describe("from " .. name, function()
      it("gives an empty list the first task", function()
        check({}, { starter() })
      end)

      it("migrates every kind of player, and only once", function()
        local save = build({ { id = 50, progress = 9, done = 1, state = 2 } })
        migrates(save, { starter(), task(201, 3, "claimed") }, chests)
        local player = player_with(PROFILES[3], save)
        migrate(player)
        player.dirty = nil
        leaves_alone(player)
      end)

      it("renumbers old ids, given as numbers or strings", function()
        for old, new in pairs({ [1] = 101, [2] = 102, [3] = 103, [50] = 201 }) do
          check_one({ id = old, progress = 2 }, task(new, 2, "active"), old ~= 50)
          check_one({ id = tostring(old), progress = 1 }, task(new, 1, "active"), old ~= 50)
        end
      end)

      it("turns other ids into integers", function()
        for _, id in ipairs({ "103", " 103 ", "0103", "103.0", 103.0 }) do
          check({ { id = id, progress = 4 } }, { task(103, 4, "active") })
          local player = player_with(PROFILES[1], build({ { id = id } }))
          migrate(player)
          assert.equal("integer", math.type(player.tasks.list[1].id))
        end
      end)

      it("drops unknown tasks and goes on with the rest", function()
        for _, id in ipairs({ 0, 4, 49, 51, 104, 999, -1, 101.5, "999", "wolf", "101x", "", false }) do
          local unknown = { id = id or nil, progress = 3, done = 1, state = 2, deadline = 5000 }
          check({ unknown }, { starter() })
          check({ unknown, { id = 102, progress = 6 }, unknown, { id = 203, progress = 8 }, unknown },
            { task(102, 6, "active"), task(203, 8, "active") })
        end
      end)

      it("drops a renumbered task whose new row is gone", function()
        load({ { id = 101, goal = 5 }, { id = 2, goal = 9 }, { id = 203, goal = 50 } })
        check({ { id = 2, progress = 4 }, { id = 203, progress = 6 } }, { starter(), task(203, 6, "active") })
      end)

      it("counts only ids below 200 as story", function()
        for id, story in pairs({ [7] = true, [100] = true, [199] = true, [200] = false, [201] = false }) do
          check_one({ id = id, progress = 2 }, task(id, 2, "active"), story)
        end
      end)

      it("keeps the order, and finds a story task at any position", function()
        local a, b, s = { id = 301, progress = 4 }, { id = 50, progress = 2 }, { id = 3, progress = 7 }
        local A, B, S = task(301, 4, "active"), task(201, 2, "active"), task(103, 7, "active")
        check({ s, a, b }, { S, A, B })
        check({ a, s, b }, { A, S, B })
        check({ b, a, s }, { B, A, S })
        check({ a, b }, { starter(), A, B })
      end)

      it("keeps duplicates", function()
        check({ { id = 1, progress = 4 }, { id = 101, progress = 2 }, { id = 101, progress = 3 }, { id = 1 } },
          { task(101, 4, "active"), task(101, 2, "active"), task(101, 3, "active"), task(101, 0, "active") })
      end)

      it("keeps a long list whole", function()
        local old, new = {}, {}
        for i = 1, 260 do
          old[i], new[i] = { id = 9000, progress = i }, task(9000, i, "active")
        end
        old[261], new[261] = { id = 2, progress = 3 }, task(102, 3, "active")
        check(old, new)
      end)

      it("carries nothing from one entry to the next", function()
        check({
          { id = 202, progress = 9, done = 1, state = 2, deadline = 7000 },
          { id = 203, progress = 12 },
          { id = 201, progress = 3, state = 1 },
          { id = 102 },
        }, {
          task(202, 1, "claimed", is_v2 and 7 or nil),
          task(203, 12, "active"),
          task(201, 3, "done"),
          task(102, 0, "active"),
        })
      end)

      it("copies no other fields", function()
        check({ { id = 102, progress = 4, goal = 2, note = "x", claimed = true } }, { task(102, 4, "active") })
      end)

      it("keeps progress below the goal, and takes missing progress as 0", function()
        each_kind(function(id, goal, story)
          for _, progress in ipairs({ 0, 1, -4, goal - 1, goal - 0.25 }) do
            check_one({ id = id, progress = progress }, task(id, progress, "active"), story)
          end
          check_one({ id = id }, task(id, 0, "active"), story)
          check_one({ id = id, progress = false }, task(id, 0, "active"), story)
        end)
      end)

      it("caps progress at the goal", function()
        local state = is_v2 and "active" or "done"
        each_kind(function(id, goal, story)
          for _, progress in ipairs({ goal, goal + 1, goal * 1000 }) do
            check_one({ id = id, progress = progress }, task(id, goal, state), story)
            check_one({ id = id, progress = progress, done = 0, state = 0 }, task(id, goal, state), story)
          end
        end)
        check_one({ id = 400 }, task(400, 0, state), false)
        check_one({ id = 400, progress = 6 }, task(400, 0, state), false)
      end)

      if is_v2 then
        it("names the stored state, whatever the progress, done flag and deadline", function()
          each_kind(function(id, goal, story)
            for code, state in pairs({ [0] = "active", [1] = "done", [2] = "claimed", [3] = "active" }) do
              check_one({ id = id, state = code }, task(id, 0, state), story)
              check_one({ id = id, state = code, progress = goal }, task(id, goal, state), story)
              check_one({ id = id, state = code, progress = 2, done = 1 }, task(id, 2, state), story)
              check_one({ id = id, state = code, progress = goal + 4, done = 1, deadline = 9500 },
                task(id, goal, state, 9), story)
              check_one({ id = id, state = code, progress = 1, done = 0, deadline = (NOW + 60) * 1000 },
                task(id, 1, state, NOW + 60), story)
            end
          end)
        end)

        it("takes an unknown state as active", function()
          for _, state in ipairs({ -1, 4, 99, "1", "2", "claimed", true, false }) do
            check({ { id = 102, progress = 20, state = state, done = 1 } }, { task(102, 20, "active") })
          end
        end)

        it("rounds deadlines down to seconds", function()
          for ms, seconds in pairs({
            [1] = 0, [999] = 0, [1000] = 1, [1001] = 1, [7499] = 7, [7999] = 7,
            [1699999999999] = 1699999999, [1700000000000] = 1700000000, [4102444800750] = 4102444800,
          }) do
            check_one({ id = 301, state = 0, deadline = ms }, task(301, 0, "active", seconds), false)
            check_one({ id = "2", deadline = ms }, task(102, 0, "active", seconds), true)
            clock.advance(4000)
          end
        end)

        it("sets no deadline unless the stored one is positive", function()
          for _, deadline in ipairs({ 0, -1, -5000, false }) do
            check_one({ id = 301, state = 0, deadline = deadline }, task(301, 0, "active"), false)
            check_one({ id = 102, state = 1, deadline = deadline }, task(102, 0, "done"), true)
          end
        end)
      else
        it("marks a taken reward as claimed, whatever the progress", function()
          each_kind(function(id, goal, story)
            check_one({ id = id, done = 1 }, task(id, 0, "claimed"), story)
            check_one({ id = id, done = 1, progress = 2 }, task(id, 2, "claimed"), story)
            check_one({ id = id, done = 1, progress = goal }, task(id, goal, "claimed"), story)
            check_one({ id = tostring(id), done = 1, progress = goal + 7 }, task(id, goal, "claimed"), story)
          end)
          check_one({ id = 50, done = 1, progress = 1 }, task(201, 1, "claimed"), false)
        end)

        it("takes only done == 1 as claimed", function()
          for _, done in ipairs({ 0, 2, -1, "1", true, false }) do
            check({ { id = 2, progress = 19, done = done }, { id = 3, progress = 30, done = done } },
              { task(102, 19, "active"), task(103, 30, "done") })
          end
        end)

        it("ignores version 2 states and deadlines", function()
          for state = 0, 2 do
            check({
              { id = 301, progress = 2, state = state, deadline = 9000 },
              { id = 102, progress = 20, state = state, deadline = (NOW + 60) * 1000 },
              { id = 103, progress = 4, done = 1, state = state, deadline = 9000 },
            }, { task(301, 2, "active"), task(102, 20, "done"), task(103, 4, "claimed") })
          end
        end)
      end
    end)
  end

  it("shares no tables between players", function()
    local first, second = { id = 1 }, { id = 2 }
    migrate(first)
    first.tasks.list[1].progress, first.tasks.list[2], first.tasks.chests[1] = 4, task(201, 1, "active"), true
    migrate(second)
    assert.same({ version = 3, list = { starter() }, chests = {} }, second.tasks)
    assert.same({ version = 3, list = { task(101, 4, "active"), task(201, 1, "active") }, chests = { true } },
      first.tasks)
  end)

  it("leaves the save intact when a lookup fails, and migrates it on the next load", function()
    for _, layout in ipairs(LAYOUTS) do
      local player = player_with(PROFILES[3], layout[2]({ { id = 2, progress = 4 }, { id = 203, progress = 6 } }))
      local before, get = copy(player), config.get
      calls = {}
      mock.field(config, "get", function(name, id)
        if id == 203 then
          error("sheet unavailable", 0)
        end
        return get(name, id)
      end)
      assert.has_error(function() migrate(player) end, "sheet unavailable")
      assert.same(before, player)
      assert.same({}, calls)

      mock.field(config, "get", get)
      migrate(player)
      assert.same({ task(102, 4, "active"), task(203, 6, "active") }, player.tasks.list)
    end
  end)

  it("lets an error from marking the save come through, without a retry", function()
    local player, seen = { id = 5, quests = { { id = 2, progress = 4 } } }, {}
    mock.field(players, "touch", function(target)
      seen[#seen + 1] = target
      error("cannot mark", 0)
    end)
    assert.has_error(function() migrate(player) end, "cannot mark")
    assert.equal(1, #seen)
    assert.equal(player, seen[1])
    assert.same({ id = 5, tasks = { version = 3, list = { task(102, 4, "active") }, chests = {} } }, player)
  end)

  pending("a save newer than version 3 should be left alone, but is read as version 1 and loses its claimed states")
  pending("tasks.day is not carried over, so the next login resets the dailies and the chests that were just kept")
end)
