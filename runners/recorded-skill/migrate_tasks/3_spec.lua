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

local function equal(a, b)
  if type(a) ~= "table" or type(b) ~= "table" then
    return a == b
  end
  for k, v in pairs(a) do
    if v ~= b[k] and not equal(v, b[k]) then
      return false
    end
  end
  for k in pairs(b) do
    if a[k] == nil then
      return false
    end
  end
  return true
end

-- assert.same is slow over this many cases, so it is only asked to report a difference.
local function same(expected, actual)
  if not equal(expected, actual) then
    assert.same(expected, actual)
  end
end

local function task(id, progress, state, deadline)
  return { id = id, progress = progress, state = state, deadline = deadline }
end

local function first()
  return task(101, 0, "active")
end

-- One row for each optional feature, and one with all of them. Every goal is 10.
local FEATURES = {
  {},
  { daily = true },
  { daily = false },
  { activity = 20 },
  { auto_claim = true },
  { mode = "best" },
  { time_limit = 1800 },
  { next = 102 },
  { subject = "wolf" },
  { items = { { id = "ore", count = 3 } } },
  { daily = true, activity = 20, auto_claim = true, mode = "best", time_limit = 1800, next = 102,
    subject = "wolf", items = { { id = "ore", count = 3 } } },
}

local function make_rows()
  local rows = {
    { id = 101, trigger = "kill", subject = "wolf", goal = 5, next = 102 },
    { id = 102, trigger = "kill", goal = 20, next = 103, auto_claim = true, items = { { id = "potion", count = 2 } } },
    { id = 103, trigger = "combo", mode = "best", goal = 30 },
    { id = 201, trigger = "stage_clear", goal = 3, daily = true, activity = 20 },
    { id = 202, trigger = "chat", goal = 1, daily = true, activity = 10, auto_claim = true },
    { id = 203, trigger = "kill", goal = 50, daily = true, activity = 30 },
    { id = 301, trigger = "kill", goal = 8, time_limit = 1800, activity = 25 },
    { id = 2, trigger = "kill", goal = 77 }, -- shares its id with a renumbered task
    { id = 7, trigger = "kill", goal = 9 },
    { id = 199, trigger = "kill", goal = 9 },
    { id = 200, trigger = "kill", goal = 9 },
    { id = 400, trigger = "kill", goal = 0 },
    { id = 90000, trigger = "kill", goal = 5000000000 },
  }
  for i, features in ipairs(FEATURES) do
    for _, base in ipairs({ 150, 500 }) do
      local row = copy(features)
      row.id, row.trigger, row.goal = base + i, "kill", 10
      rows[#rows + 1] = row
    end
  end
  return rows
end

describe("migrate_tasks", function()
  local migrate, sheet, rows, calls, config, clock, touch_error, serial

  before_each(function()
    rows, calls, touch_error, serial = make_rows(), {}, nil, 0
    sheet = copy(rows)
    clock = mock.clock(NOW)
    mock.module("config.task", rows)
    config = mock.fresh("core.config")
    mock.module("core.config", config)

    local function quiet() end
    mock.module("log", { debug = quiet, info = quiet, warn = quiet, error = quiet })

    local function recorder(name)
      return function(...)
        calls[#calls + 1] = { name, copy({ ... }) }
      end
    end
    local listeners = {}
    mock.module("core.event", {
      on = function(name, listener)
        listeners[name] = listener
      end,
      emit = recorder("emit"),
    })
    mock.module("core.db", { get = quiet, set = recorder("db.set") })

    local players = mock.fresh("model.player")
    local touch = players.touch
    mock.field(players, "touch", function(...)
      recorder("touch")(...)
      if touch_error then
        error(touch_error, 0)
      end
      return touch(...)
    end)
    mock.module("model.player", players)

    mock.fresh("task.migrate")
    migrate = listeners.player_loaded
  end)

  after_each(function()
    assert.same(sheet, rows)
  end)

  -- The same save, as held by a bare, a new and a well-used player.
  local function owners(save)
    local result = {
      {},
      { level = 1, exp = 0, gold = 0, gems = 0, stamina = 60, vip = 0, dirty = { tasks = true } },
      {
        level = 60, exp = 340, gold = 9000, gems = 45, stamina = 12, vip = 7, chapter = 9,
        utc_offset = -18000, pass_until = NOW + 10 ^ 8, version = 3, chests = { [4] = true },
        bag = { ore = 4 }, heroes = { { id = 3 } }, sign_in = { count = 4 }, codes = { X = true },
        stages = { [11] = 3 }, chat = { muted_until = 5 }, stats = { kills = 80 },
        achievements = { [5] = true }, dirty = { bag = true },
      },
    }
    for _, player in ipairs(result) do
      serial = serial + 1
      player.id, player.tasks, player.quests = 7000 + serial, copy(save.tasks), copy(save.quests)
    end
    return result
  end

  local function assert_untouched(player)
    local expected = copy(player)
    calls = {}
    same({}, { migrate(player) })
    same(expected, player)
    same({}, calls)
  end

  local function assert_migrated(player, list, chests)
    local expected = copy(player)
    local old_list = player.tasks and player.tasks.list or player.quests
    local old_list_before = copy(old_list)
    expected.tasks, expected.quests = { version = 3, list = list, chests = chests or {} }, nil
    local at_touch = copy(expected)
    expected.dirty = expected.dirty or {}
    expected.dirty.tasks = true

    calls = {}
    same({}, { migrate(player) })
    same(expected, player)
    same({ { "touch", { at_touch, "tasks" } } }, calls)
    same(old_list_before, old_list)
  end

  local function migrates(save, list, chests)
    for _, player in ipairs(owners(save)) do
      assert_migrated(player, list, chests)
      clock.advance(3601)
    end
  end

  local function v1(list)
    return { quests = list }
  end

  local function v2(list)
    return { tasks = { version = 2, list = list } }
  end

  local OLD_RULES = {
    { "quests", v1 },
    { "quests beside an empty section", function(list) return { tasks = {}, quests = list } end },
    { "an unnumbered list", function(list) return { tasks = { list = list } } end },
    { "a list numbered 1", function(list) return { tasks = { version = 1, list = list } } end },
  }
  local V2_RULES = {
    { "a version 2 list", v2 },
    { "quests beside a version 2 section", function(list) return { tasks = { version = 2 }, quests = list } end },
    { "a version 2 list beside stale quests", function(list)
      return { tasks = { version = 2, list = list }, quests = { { id = 103, progress = 9, done = 1 } } }
    end },
  }

  -- Runs { old fields, progress, state, deadline } cases on plain and featured rows, story or not.
  local function on_rows(save, cases)
    for _, case in ipairs(cases) do
      local old, expected = {}, {}
      for _, id in ipairs({ 501, 151, 502, 504, 155, 506, 507, 158, 511, 161 }) do
        local entry = copy(case[1])
        entry.id = id
        old[#old + 1] = entry
        expected[#expected + 1] = task(id, case[2], case[3], case[4])
      end
      migrates(save(old), expected)
    end
  end

  it("leaves a current save alone", function()
    for _, save in ipairs({
      { tasks = { version = 3 } },
      { tasks = { version = 3, list = {}, chests = {} } },
      { tasks = { version = 3 }, quests = { { id = 1, progress = 2 } } },
      {
        tasks = { version = 3, day = 19000, chests = { true }, list = { task(301, 99, "failed", NOW), { id = 999 } } },
        quests = { { id = 1, progress = 2 } },
      },
    }) do
      for _, player in ipairs(owners(save)) do
        local section = player.tasks
        assert_untouched(player)
        assert.equal(section, player.tasks)
      end
    end
  end)

  it("starts a player without tasks on the first one", function()
    migrates({}, { first() })
    migrates({ tasks = {} }, { first() })
    migrates({ tasks = { version = 2 } }, { first() })
  end)

  it("prefers the saved list to quests, even when it is empty", function()
    local quests = { { id = 3, progress = 4, done = 1 }, { id = 203, progress = 6 } }
    for _, number in ipairs({ {}, { 1 }, { 2 } }) do
      migrates({ tasks = { version = number[1], list = {} }, quests = quests }, { first() })
      migrates({ tasks = { version = number[1], list = { { id = 102, progress = 7 } } }, quests = quests },
        { task(102, 7, "active") })
    end
  end)

  it("keeps opened chests", function()
    for _, number in ipairs({ {}, { 1 }, { 2 } }) do
      for _, chests in ipairs({ {}, { [1] = true, [3] = true }, { [2] = true, [99] = true } }) do
        local version = number[1]
        migrates({ tasks = { version = version, chests = chests } }, { first() }, chests)
        migrates({ tasks = { version = version, chests = chests, list = { { id = 102 } } } },
          { task(102, 0, "active") }, chests)
        migrates({ tasks = { version = version, chests = chests }, quests = { { id = 203 } } },
          { first(), task(203, 0, "active") }, chests)
      end
    end
  end)

  it("does not carry over fields of the old formats", function()
    migrates({ tasks = { version = 2, junk = 1, list = { { id = 102, progress = 4, goal = 2, junk = 1 } } } },
      { task(102, 4, "active") })
    migrates(v1({ { id = 102, progress = 4, goal = 2, junk = 1 } }), { task(102, 4, "active") })
  end)

  for _, source in ipairs(OLD_RULES) do
    local save = source[2]
    describe("from " .. source[1], function()
      it("derives the state from progress unless the reward was taken", function()
        on_rows(save, {
          { {}, 0, "active" },
          { { progress = 0, done = 0 }, 0, "active" },
          { { progress = -3 }, -3, "active" },
          { { progress = 9 }, 9, "active" },
          { { progress = 9.75, done = 0 }, 9.75, "active" },
          { { progress = 10 }, 10, "done" },
          { { progress = 10, done = 0 }, 10, "done" },
          { { progress = 11 }, 10, "done" },
          { { progress = 99999, done = 0 }, 10, "done" },
          { { done = 1 }, 0, "claimed" },
          { { progress = 4, done = 1 }, 4, "claimed" },
          { { progress = 10, done = 1 }, 10, "claimed" },
          { { progress = 45, done = 1 }, 10, "claimed" },
        })
        migrates(save({ { id = 400 }, { id = 202, progress = 1 } }),
          { first(), task(400, 0, "done"), task(202, 1, "done") })
      end)

      it("takes only done == 1 as claimed", function()
        for _, done in ipairs({ 2, -1, true, false, "1" }) do
          on_rows(save, {
            { { progress = 4, done = done }, 4, "active" },
            { { progress = 10, done = done }, 10, "done" },
          })
        end
      end)

      it("ignores version 2 fields", function()
        on_rows(save, {
          { { progress = 4, state = 2, deadline = 5000 }, 4, "active" },
          { { progress = 4, state = 1 }, 4, "active" },
          { { progress = 10, state = 0, deadline = 5000 }, 10, "done" },
          { { progress = 4, done = 1, state = 0, deadline = 5000 }, 4, "claimed" },
        })
      end)
    end)
  end

  for _, source in ipairs(V2_RULES) do
    local save = source[2]
    describe("from " .. source[1], function()
      it("names the state, whatever the progress and done flag", function()
        for _, state in ipairs({
          { 0, "active" }, { 1, "done" }, { 2, "claimed" }, { 3, "active" }, { -1, "active" },
          { nil, "active" }, { "1", "active" }, { "claimed", "active" },
        }) do
          local old, new = state[1], state[2]
          on_rows(save, {
            { { state = old }, 0, new },
            { { state = old, progress = 4, done = 1 }, 4, new },
            { { state = old, progress = 10, done = 0 }, 10, new },
            { { state = old, progress = 11, done = 1, deadline = 7600 }, 10, new, 7 },
            { { state = old, progress = 3, deadline = 1900000000400 }, 3, new, 1900000000 },
          })
        end
      end)

      it("rounds deadlines down to seconds and drops those that are not positive", function()
        for _, deadline in ipairs({
          { 0 }, { -1 }, { -5000 }, { false }, { 0.5, 0 }, { 1, 0 }, { 999, 0 }, { 1000, 1 }, { 1999, 1 },
          { 1600000000999, 1600000000 }, { 1700000000000, 1700000000 }, { 9000000000501, 9000000000 },
        }) do
          on_rows(save, { { { state = 0, progress = 2, deadline = deadline[1] }, 2, "active", deadline[2] } })
        end
      end)

      it("gives each task its own state and deadline", function()
        migrates(save({
          { id = 301, state = 2, progress = 6, deadline = 4500 }, { id = 102 },
          { id = 203, state = 1, deadline = 9100 }, { id = 201, state = 9, deadline = 0 },
        }), {
          task(301, 6, "claimed", 4), task(102, 0, "active"), task(203, 0, "done", 9), task(201, 0, "active"),
        })
      end)
    end)
  end

  for _, group in ipairs({ OLD_RULES, V2_RULES }) do
    for _, source in ipairs(group) do
      local save = source[2]
      describe("the list made from " .. source[1], function()
        it("holds the first task when there was none", function()
          migrates(save({}), { first() })
        end)

        it("has numeric, renumbered ids", function()
          for _, ids in ipairs({ { 1, 101 }, { 2, 102 }, { 3, 103 }, { 7, 7 }, { 101, 101 }, { 103, 103 } }) do
            for _, id in ipairs({ ids[1], tostring(ids[1]), " 0" .. ids[1] .. " ", ids[1] .. ".0" }) do
              migrates(save({ { id = id, progress = 2 } }), { task(ids[2], 2, "active") })
            end
          end
          for _, id in ipairs({ 50, "50", 201, "201" }) do
            migrates(save({ { id = id, progress = 2 } }), { first(), task(201, 2, "active") })
          end
        end)

        it("stores integer ids and progress", function()
          local player = owners(save({ { id = "103.0", progress = 4 } }))[1]
          assert_migrated(player, { task(103, 4, "active") })
          assert.equal("integer", math.type(player.tasks.list[1].id))
          assert.equal("integer", math.type(player.tasks.list[1].progress))
        end)

        it("drops unknown tasks and goes on", function()
          for _, old in ipairs({
            { id = 0 }, { id = 4 }, { id = 49 }, { id = 51 }, { id = 104 }, { id = -1 }, { id = 1.5 }, { id = "1x" },
            { id = "" }, {}, { id = 999, progress = 5, done = 1, state = 2, deadline = 5000 },
          }) do
            migrates(save({ old }), { first() })
            migrates(save({ old, { id = 203, progress = 6 }, old, { id = 103 }, old }),
              { task(203, 6, "active"), task(103, 0, "active") })
          end
        end)

        it("drops a renumbered task whose new row is gone", function()
          table.remove(rows, 2)
          table.remove(sheet, 2)
          migrates(save({ { id = 2, progress = 3 } }), { first() })
        end)

        it("begins with the first task only when no id is below 200", function()
          migrates(save({ { id = 199 } }), { task(199, 0, "active") })
          migrates(save({ { id = 200 } }), { first(), task(200, 0, "active") })
          migrates(save({ { id = 301 }, { id = 201 }, { id = 203 } }),
            { first(), task(301, 0, "active"), task(201, 0, "active"), task(203, 0, "active") })
          for i = 1, #FEATURES do
            migrates(save({ { id = 150 + i } }), { task(150 + i, 0, "active") })
            migrates(save({ { id = 500 + i } }), { first(), task(500 + i, 0, "active") })
          end
        end)

        it("counts a story task in any place and state", function()
          migrates(save({ { id = 103 }, { id = 201 } }), { task(103, 0, "active"), task(201, 0, "active") })
          migrates(save({ { id = 201 }, { id = 103 } }), { task(201, 0, "active"), task(103, 0, "active") })
          migrates(save({ { id = 103, progress = 30, state = 1 } }), { task(103, 30, "done") })
          migrates(save({ { id = 101, progress = 5, state = 2, done = 1 } }), { task(101, 5, "claimed") })
          migrates(save({ { id = 201, progress = 3, state = 2, done = 1 } }), { first(), task(201, 3, "claimed") })
        end)

        it("caps each task at its own goal", function()
          migrates(save({
            { id = 50, progress = 19, state = 1 }, { id = 2, progress = 19 }, { id = 2, progress = 60, state = 1 },
            { id = 90000, progress = 4999999999 }, { id = 400, progress = 4, state = 1 }, { id = 203, progress = -2 },
            { id = 103, progress = 2.5 },
          }), {
            task(201, 3, "done"), task(102, 19, "active"), task(102, 20, "done"),
            task(90000, 4999999999, "active"), task(400, 0, "done"), task(203, -2, "active"),
            task(103, 2.5, "active"),
          })
        end)

        it("keeps every entry of a long list in order", function()
          local old, expected = {}, {}
          for i = 1, 300 do
            old[i], expected[i] = { id = 90000, progress = 2000 - i }, task(90000, 2000 - i, "active")
          end
          old[301], expected[301] = { id = 3 }, task(103, 0, "active")
          migrates(save(old), expected)
        end)
      end)
    end
  end

  it("stores deadlines as integers", function()
    local player = owners(v2({ { id = 101, deadline = 7500.5 } }))[1]
    assert_migrated(player, { task(101, 0, "active", 7) })
    assert.equal("integer", math.type(player.tasks.list[1].deadline))
  end)

  it("migrates only once", function()
    for _, save in ipairs({ v1, v2 }) do
      for _, player in ipairs(owners(save({ { id = 50, progress = 1, done = 1, state = 2 } }))) do
        assert_migrated(player, { first(), task(201, 1, "claimed") })
        assert_untouched(player)
      end
    end
  end)

  it("shares no tables between players", function()
    for _, player in ipairs(owners({})) do
      assert_migrated(player, { first() })
      player.tasks.list[1].progress = 4
      player.tasks.list[2] = task(201, 1, "active")
      player.tasks.chests[1] = true
    end
  end)

  it("leaves the save whole when a lookup fails, and migrates on the next try", function()
    local get, broken = config.get, true
    mock.field(config, "get", function(sheet, id)
      if broken and id == 203 then
        error("sheet unavailable", 0)
      end
      return get(sheet, id)
    end)
    for _, save in ipairs({ v1, v2 }) do
      local player = owners(save({ { id = "2", progress = 4 }, { id = 203 } }))[3]
      local before = copy(player)
      broken, calls = true, {}
      assert.has_error(function() migrate(player) end, "sheet unavailable")
      assert.same(before, player)
      assert.same({}, calls)
      broken = false
      assert_migrated(player, { task(102, 4, "active"), task(203, 0, "active") })
    end
  end)

  it("lets a failure to mark the save through", function()
    local player = { id = 5, quests = { { id = 2, progress = 4 } } }
    local expected = { id = 5, tasks = { version = 3, list = { task(102, 4, "active") }, chests = {} } }
    touch_error = "cannot mark"
    assert.has_error(function() migrate(player) end, "cannot mark")
    assert.same(expected, player)
    assert.same({ { "touch", { expected, "tasks" } } }, calls)
  end)

  pending("a save newer than version 3 is read by version 1 rules, so its claimed tasks can be claimed again")
  pending("tasks.day is dropped, so a version 2 save that has one gets its dailies and chests reset twice in a day")
end)
