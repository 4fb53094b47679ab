local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

local function with(base, extra)
  local result = copy(base)
  for k, v in pairs(extra or {}) do result[k] = copy(v) end
  return result
end

local function task(id, progress, state, deadline)
  return { id = id, progress = progress, state = state or "active", deadline = deadline }
end

local function kill(id, goal, extra)
  return with({ id = id, trigger = "kill", goal = goal }, extra)
end

local POTIONS = { { id = "potion", count = 3 }, { id = "gem", count = 7 } }
local ORE = { { id = "ore", count = 15 } }
local NOW = 1700000000
local DAY = 86400

-- Every subset of the given row features, merged into one table each.
local function combinations(features)
  local result = { {} }
  for _, feature in ipairs(features) do
    for i = 1, #result do result[#result + 1] = with(result[i], feature) end
  end
  return result
end

local PROFILES = {
  { id = 7001, level = 1 },
  {
    id = 42, level = 60, exp = 35, gold = 900, gems = 12, stamina = 0, vip = 5, chapter = 4,
    utc_offset = -18000, pass_until = NOW + 400 * DAY, bag = { potion = 4 }, stats = { kill = 8 },
    achievements = { [3] = true }, dirty = { bag = true },
    tasks = { version = 3, day = 19000, chests = { true } },
  },
  {
    id = 913, level = 17, vip = 0, utc_offset = 3600, pass_until = NOW - DAY, bag = {},
    dirty = { tasks = true }, tasks = { version = 3, day = 19675, chests = {} },
  },
}

describe("tracker.advance", function()
  local tracker, time, rows, player, calls, seen, hooks

  local function record(name, ...)
    calls[#calls + 1] = copy({ name, ... })
    seen[#seen + 1] = copy(player)
    local hook = hooks[name]
    hooks[name] = nil
    if hook then return hook() end
  end

  local function who(p)
    return rawequal(p, player) and "player" or "someone else"
  end

  before_each(function()
    time = mock.clock(NOW)
    mock.module("core.config", {
      get = function(sheet, id)
        for _, row in ipairs(sheet == "task" and rows or {}) do
          if row.id == id then return row end
        end
      end,
      rows = function(sheet) return sheet == "task" and rows or {} end,
    })
    mock.module("core.event", { on = function() end, emit = function(...) record("emit", ...) end })
    mock.module("core.router", { register = function() end })
    mock.module("model.player", { touch = function(p, ...) return record("touch", who(p), ...) end })
    mock.module("service.bag", {
      add = function(p, ...) return record("add", who(p), ...) end,
      has_room = function() return false end,
    })
    mock.module("service.push", { to_player = function(...) return record("push", ...) end })
    mock.fresh("core.clock")
    tracker = mock.fresh("task.tracker")
  end)

  local function given(sheet, list, profile)
    rows, calls, seen, hooks = copy(sheet), {}, {}, {}
    player = copy(profile or PROFILES[2])
    player.tasks = with(player.tasks or {}, { list = list })
  end

  local function player_with(list)
    local result = copy(player)
    result.tasks.list = copy(list)
    return result
  end

  -- Runs one action and checks the result, the whole player, the config and every outside call.
  local function expect(action, completed, list, changed, paid)
    local want, sheet, want_calls = player_with(list), copy(rows), {}
    local stored, first = player.tasks.list, player.tasks.list[1]
    for i, items in ipairs(paid or {}) do want_calls[i] = { "add", "player", items, "task" } end
    if changed then
      want_calls[#want_calls + 1] = { "touch", "player", "tasks" }
      want_calls[#want_calls + 1] = { "push", player.id, "tasks_changed", changed }
    end
    calls, seen = {}, {}
    assert.same({ completed }, { tracker.advance(player, action[1], action[2], action[3]) })
    assert.same(want, player)
    assert.same(want_calls, calls)
    assert.same(sheet, rows)
    assert.is_true(rawequal(stored, player.tasks.list) and rawequal(first, stored[1]))
    if changed then
      assert.same(want, seen[#seen - 1])
      assert.same(want, seen[#seen])
    end
  end

  local function expect_nothing(action)
    expect(action, 0, player.tasks.list)
  end

  describe("under every combination of row features", function()
    local ROWS = combinations({
      { mode = "best" }, { subject = "wolf" }, { auto_claim = true }, { items = POTIONS },
      { next = 12 }, { daily = true }, { activity = 20 }, { time_limit = 600 },
    })

    local function each(body)
      for n, features in ipairs(ROWS) do
        local row = kill(11, 20, features)
        local profile, now = PROFILES[n % #PROFILES + 1], NOW + n * 7
        time.set(now)
        local function start(progress, state, deadline)
          given({ row, kill(12, 3, { time_limit = 90 }) }, { task(11, progress, state, deadline) }, profile)
        end
        body(row, start, now)
      end
    end

    for _, timed in ipairs({ false, true }) do
      local label = timed and " with a deadline" or " without a deadline"

      it("advances a task" .. label, function()
        each(function(row, start, now)
          local deadline = timed and now or nil
          start(4, "active", deadline)
          expect({ "kill", "wolf", 7 }, 0, { task(11, row.mode and 7 or 11, "active", deadline) }, { 11 })
        end)
      end)

      for _, excess in ipairs({ 0, 45 }) do
        it("completes a task " .. excess .. " past its goal" .. label, function()
          each(function(row, start, now)
            start(4, "active", timed and now + excess or nil)
            local list = { task(11, 20, row.auto_claim and "claimed" or "done") }
            if row.auto_claim and row.next then list[2] = task(12, 0, "active", now + 90) end
            local amount = (row.mode and 20 or 16) + excess
            expect({ "kill", "wolf", amount }, 1, list, { 11 }, { row.auto_claim and row.items or nil })
          end)
        end)
      end
    end

    it("fails an overdue task whether or not the action matches", function()
      each(function(_, start, now)
        for _, action in ipairs({ { "kill", "wolf", 50 }, { "chat" } }) do
          start(4, "active", now - 1)
          expect(action, 0, { task(11, 0, "failed", now - 1) }, { 11 })
        end
      end)
    end)

    it("ignores other triggers, other subjects, lower bests and empty amounts", function()
      each(function(row, start, now)
        start(4, "active", now + 5)
        expect_nothing({ "chat", "wolf", 50 })
        expect_nothing({ "kill", "wolf", 0 })
        if row.subject then
          expect_nothing({ "kill", "bear", 50 })
          expect_nothing({ "kill", nil, 50 })
        end
        if row.mode then
          expect_nothing({ "kill", "wolf", 4 })
          expect_nothing({ "kill", "wolf", 3 })
        end
      end)
    end)

    it("leaves tasks that are not active alone", function()
      each(function(row, _, now)
        given({ row, kill(12, 3) }, {
          task(11, 20, "done"), task(11, 20, "claimed"), task(11, 0, "failed", now - 9),
          task(11, 4, "done", now - 9), task(11, 4, "claimed", now - 9), task(11, 4, "failed", now + 9),
          task(11, 4, "failed"), task(11, 4, "locked"), { id = 11, progress = 4 },
        })
        expect_nothing({ "kill", "wolf", 50 })
      end)
    end)
  end)

  describe("amount", function()
    it("defaults to one", function()
      given({ kill(1, 6), kill(2, 9, { mode = "best" }) }, { task(1, 4), task(2, 0) })
      expect({ "kill" }, 0, { task(1, 5), task(2, 1) }, { 1, 2 })
      expect({ "kill", "wolf", false }, 1, { task(1, 6, "done"), task(2, 1) }, { 1 })
    end)

    it("does nothing at all, not even expiry, when zero or negative", function()
      for _, profile in ipairs(PROFILES) do
        for _, amount in ipairs({ 0, -0.5, -1, -1000 }) do
          given({ kill(1, 9), kill(2, 9), kill(3, 9, { mode = "best" }) },
            { task(1, 4), task(2, 4, "active", NOW - 5), task(3, 9) }, profile)
          expect_nothing({ "kill", "wolf", amount })
          expect_nothing({ "chat", nil, amount })
        end
      end
    end)

    it("does not need a task section when zero", function()
      given({}, {})
      player.tasks = nil
      assert.same({ 0 }, { tracker.advance(player, "kill", "wolf", 0) })
      assert.is_nil(player.tasks)
      assert.same({}, calls)
    end)
  end)

  describe("progress", function()
    -- mode, goal, stored, amount, resulting progress, done
    for _, c in ipairs({
      { "sum", 20, 0, 3, 3 }, { "sum", 20, 8, 3, 11 }, { "sum", 20, 8, 8, 16 }, { "sum", 20, 4, 15, 19 },
      { "sum", 20, 4, 17, 20, true }, { "sum", 20, 19, 1, 20, true }, { "sum", 1, 0, 1, 1, true },
      { "sum", 20, 0, 0.25, 0.25 }, { "sum", 20, 19.25, 0.5, 19.75 }, { "sum", 20, 19.5, 0.75, 20, true },
      { "sum", 20, 20, 3, 20, true }, { "sum", 20, 35, 3, 20, true }, { "sum", 0, 0, 3, 0, true },
      { "sum", 9000000000000, 5, 4000000000000, 4000000000005 }, { "sum", 20, 5, 4000000000000, 20, true },
      { "Best", 20, 8, 3, 11 }, { "best_of", 20, 8, 3, 11 },
      { "best", 20, 0, 3, 3 }, { "best", 20, 8, 9, 9 }, { "best", 20, 8, 8.25, 8.25 },
      { "best", 20, 8, 19, 19 }, { "best", 20, 8, 19.75, 19.75 }, { "best", 20, 19, 21, 20, true },
      { "best", 20, 0, 20, 20, true }, { "best", 20, 25, 26, 20, true },
      { "best", 9000000000000, 5, 4000000000000, 4000000000000 },
    }) do
      it(("%s to %s: %s with %s gives %s"):format(table.unpack(c, 1, 5)), function()
        given({ kill(57, c[2], { mode = c[1], auto_claim = false }) }, { task(57, c[3]) })
        expect({ "kill", "bear", c[4] }, c[6] and 1 or 0, { task(57, c[5], c[6] and "done") }, { 57 })
      end)
    end

    it("does not add lower bests up to the goal", function()
      given({ kill(1, 20, { mode = "best" }) }, { task(1, 19) })
      for _, amount in ipairs({ 0.5, 1, 18, 19 }) do expect_nothing({ "kill", nil, amount }) end
    end)

    it("does not complete a best task on a value below the goal, whatever is stored", function()
      given({ kill(1, 20, { mode = "best" }) }, { task(1, 20), task(1, 25) })
      expect_nothing({ "kill", nil, 19 })
    end)

    it("completes a best task on a value that meets the goal without beating the record", function()
      for _, c in ipairs({ { 20, 20 }, { 25, 22 } }) do
        given({ kill(1, 20, { mode = "best" }) }, { task(1, c[1], "active", NOW + 5) })
        assert.same({ 1 }, { tracker.advance(player, "kill", nil, c[2]) })
        assert.same({ task(1, c[1], "done") }, player.tasks.list)
        given({ kill(1, 20, { mode = "best", auto_claim = true, items = ORE }) }, { task(1, c[1]) })
        assert.same({ 1 }, { tracker.advance(player, "kill", nil, c[2]) })
        assert.same({ task(1, c[1], "claimed") }, player.tasks.list)
        assert.same({ "add", "player", ORE, "task" }, calls[1])
      end
    end)

    pending("suspected bug: a best task that completes without its progress rising is neither saved nor pushed")
  end)

  describe("matching", function()
    it("needs the exact trigger and subject", function()
      given({ kill(1, 9, { subject = "wolf" }), { id = 2, trigger = "stage_clear", subject = 5, goal = 9 } },
        { task(1, 2), task(2, 3) })
      for _, other in ipairs({ "kil", "kills", "Kill", " kill", "", "wolf" }) do
        expect_nothing({ other, "wolf", 3 })
      end
      for _, other in ipairs({ "wol", "wolf_king", "Wolf", " wolf", "", "kill", false }) do
        expect_nothing({ "kill", other, 3 })
      end
      for _, other in ipairs({ "5", 4, 6, 55 }) do expect_nothing({ "stage_clear", other, 3 }) end
      expect_nothing({ nil, "wolf", 3 })
      expect({ "stage_clear", 5, 4 }, 0, { task(1, 2), task(2, 7) }, { 2 })
    end)

    it("takes any subject when the row names none", function()
      given({ { id = 1, trigger = "chat", goal = 9 }, { id = 2, trigger = "chat", goal = 9, subject = false } },
        { task(1, 0), task(2, 1) })
      expect({ "chat" }, 0, { task(1, 1), task(2, 2) }, { 1, 2 })
      expect({ "chat", "world" }, 0, { task(1, 2), task(2, 3) }, { 1, 2 })
      expect({ "chat", 8 }, 0, { task(1, 3), task(2, 4) }, { 1, 2 })
    end)

    it("treats an empty or zero subject as a subject", function()
      given({ kill(1, 9, { subject = "" }), kill(2, 9, { subject = 0 }) }, { task(1, 0), task(2, 0) })
      expect_nothing({ "kill", "wolf" })
      expect({ "kill", 0 }, 0, { task(1, 0), task(2, 1) }, { 2 })
    end)

    it("does not complete a full task on an unrelated action", function()
      given({ kill(1, 9, { subject = "wolf" }) }, { task(1, 9), task(1, 14) })
      expect_nothing({ "chat", "wolf", 30 })
      expect_nothing({ "kill", "bear", 30 })
    end)
  end)

  describe("deadlines", function()
    it("fails tasks however overdue and however far along", function()
      for _, deadline in ipairs({ NOW - 0.5, NOW - 1, NOW - DAY, NOW - 400 * DAY, 0 }) do
        for _, progress in ipairs({ 0, 8, 9, 14 }) do
          given({ kill(1, 9, { subject = "wolf" }) }, { task(1, progress, "active", deadline) })
          expect({ "kill", "bear" }, 0, { task(1, 0, "failed", deadline) }, { 1 })
          expect_nothing({ "kill", "wolf" })
        end
      end
    end)

    it("counts up to and including the last second", function()
      given({ kill(1, 9) }, { task(1, 0, "active", NOW + 1), task(1, 0, "active", NOW * 1000) })
      for n = 1, 2 do
        expect({ "kill" }, 0, { task(1, n, "active", NOW + 1), task(1, n, "active", NOW * 1000) }, { 1, 1 })
        time.advance(1)
      end
      expect({ "kill" }, 0, { task(1, 0, "failed", NOW + 1), task(1, 3, "active", NOW * 1000) }, { 1, 1 })
    end)

    it("follows the server clock", function()
      require("core.clock").advance(100)
      given({ kill(1, 9) }, { task(1, 3, "active", NOW + 99) })
      expect({ "kill" }, 0, { task(1, 0, "failed", NOW + 99) }, { 1 })
    end)
  end)

  describe("lists", function()
    it("does nothing for an empty list", function()
      given({ kill(1, 9) }, {})
      expect_nothing({ "kill", "wolf", 3 })
    end)

    it("needs no row for tasks that are finished or overdue", function()
      given({ kill(1, 9) }, { task(90, 3, "claimed"), task(91, 3, "active", NOW - 1), task(1, 3) })
      expect({ "kill" }, 0, { task(90, 3, "claimed"), task(91, 0, "failed", NOW - 1), task(1, 4) }, { 91, 1 })
    end)

    it("handles each kind of task independently of its neighbour", function()
      local kinds = {
        { row = kill(80, 50), from = task(80, 4), to = task(80, 11) },
        { row = kill(70, 5), from = task(70, 2), to = task(70, 5, "done"), done = 1 },
        { row = kill(60, 50, { mode = "best" }), from = task(60, 3), to = task(60, 7) },
        { row = kill(65, 6, { mode = "best" }), from = task(65, 3), to = task(65, 6, "done"), done = 1 },
        { row = kill(50, 50, { mode = "best" }), from = task(50, 30) },
        { row = kill(40, 5), from = task(40, 2, "active", NOW - 1), to = task(40, 0, "failed", NOW - 1) },
        { row = kill(45, 50, { subject = "wolf" }), from = task(45, 2, "active", NOW),
          to = task(45, 9, "active", NOW) },
        { row = kill(30, 5, { subject = "bear" }), from = task(30, 2) },
        { row = kill(35, 5, { trigger = "chat" }), from = task(35, 2) },
        { row = kill(20, 5), from = task(20, 5, "done") },
        { row = kill(21, 5), from = task(21, 5, "claimed") },
        { row = kill(22, 5), from = task(22, 0, "failed") },
        { row = kill(10, 8, { auto_claim = true, items = ORE }), from = task(10, 1),
          to = task(10, 8, "claimed"), done = 1 },
      }
      for _, a in ipairs(kinds) do
        for _, b in ipairs(kinds) do
          local changed, paid = {}, {}
          for _, kind in ipairs({ a, b }) do
            if kind.to then changed[#changed + 1] = kind.row.id end
            paid[#paid + 1] = kind.row.items
          end
          given({ a.row, b.row }, { a.from, b.from })
          expect({ "kill", "wolf", 7 }, (a.done or 0) + (b.done or 0), { a.to or a.from, b.to or b.from },
            changed[1] and changed, paid)
        end
      end
    end)

    it("has no limit on the number of tasks", function()
      local sheet, from, to, ids, paid = {}, {}, {}, {}, {}
      for i = 1, 300 do
        local id = 5000 - i
        paid[i] = i <= 30 and ORE or nil
        sheet[i] = kill(id, 3, { auto_claim = true, items = paid[i] })
        from[i], to[i], ids[i] = task(id, 1), task(id, 3, "claimed"), id
      end
      given(sheet, from)
      expect({ "kill", nil, 5 }, 300, to, ids, paid)
    end)

    it("counts only later actions towards an unlocked task", function()
      given({
        kill(1, 3, { auto_claim = true, items = POTIONS, next = 2 }),
        kill(2, 4, { auto_claim = true, items = ORE }), kill(3, 50),
      }, { task(1, 0), task(3, 1) })
      expect({ "kill", nil, 9 }, 1, { task(1, 3, "claimed"), task(3, 10), task(2, 0) }, { 1, 3 }, { POTIONS })
      expect({ "kill", nil, 5 }, 1, { task(1, 3, "claimed"), task(3, 15), task(2, 4, "claimed") }, { 3, 2 }, { ORE })
      expect({ "kill" }, 0, { task(1, 3, "claimed"), task(3, 16), task(2, 4, "claimed") }, { 3 })
    end)

    it("restarts a task that unlocks itself, keeping other fields of the old one", function()
      given({ kill(1, 3, { auto_claim = true, next = 1 }) }, { with(task(1, 0), { pinned = true }) })
      expect({ "kill", nil, 9 }, 1, { with(task(1, 3, "claimed"), { pinned = true }), task(1, 0) }, { 1 })
    end)
  end)

  describe("outside calls", function()
    local PAID = { task(1, 5, "claimed"), task(3, 4, "active", NOW + 10) }
    local FINAL = { task(1, 5, "claimed"), task(3, 7, "active", NOW + 10), task(2, 0) }
    local ADD, TOUCH = { "add", "player", ORE, "task" }, { "touch", "player", "tasks" }
    local PUSH = { "push", 42, "tasks_changed", { 1, 3 } }

    local function prepare()
      given({ kill(1, 5, { auto_claim = true, items = ORE, next = 2 }), kill(2, 40), kill(3, 50) },
        { task(1, 3, "active", NOW + 10), task(3, 4, "active", NOW + 10) })
    end

    before_each(prepare)

    it("settles a task before paying it, and later tasks afterwards", function()
      expect({ "kill", nil, 3 }, 1, FINAL, { 1, 3 }, { ORE })
      assert.same(player_with(PAID), seen[1])
    end)

    it("judges every deadline by the time of the action", function()
      hooks.add = function() time.advance(500) end
      expect({ "kill", nil, 3 }, 1, FINAL, { 1, 3 }, { ORE })
    end)

    it("sees what happened to a later task during a payment", function()
      hooks.add = function() player.tasks.list[2] = task(3, 20) end
      expect({ "kill", nil, 3 }, 1, { task(1, 5, "claimed"), task(3, 23), task(2, 0) }, { 1, 3 }, { ORE })
    end)

    it("does not count the action towards a list that replaced the old one during a payment", function()
      hooks.add = function() player.tasks.list = { task(2, 1), task(3, 0) } end
      assert.same({ 1 }, { tracker.advance(player, "kill", nil, 3) })
      assert.same({ task(2, 1), task(3, 0), task(2, 0) }, player.tasks.list)
    end)

    it("pays once when a second action arrives during the payment", function()
      local inner
      hooks.add = function() inner = tracker.advance(player, "kill", nil, 6) end
      assert.same({ 1 }, { tracker.advance(player, "kill", nil, 3) })
      assert.equal(0, inner)
      assert.same({ task(1, 5, "claimed"), task(3, 13, "active", NOW + 10), task(2, 0) }, player.tasks.list)
      assert.same({ ADD, TOUCH, { "push", 42, "tasks_changed", { 3 } }, TOUCH, PUSH }, calls)
    end)

    for n, name in ipairs({ "add", "touch", "push" }) do
      it("ignores what " .. name .. " returns", function()
        for _, result in ipairs({ false, true }) do
          prepare()
          hooks[name] = function() return result end
          expect({ "kill", nil, 3 }, 1, FINAL, { 1, 3 }, { ORE })
        end
      end)

      it("lets an error from " .. name .. " through, and does not pay again", function()
        hooks[name] = function() error("down", 0) end
        local want = player_with(n == 1 and PAID or FINAL)
        assert.same({ false, "down" }, { pcall(tracker.advance, player, "kill", nil, 3) })
        assert.same(want, player)
        assert.same({ table.unpack({ ADD, TOUCH, PUSH }, 1, n) }, calls)
        local list = want.tasks.list
        list[2].progress = n == 1 and 5 or 8
        if n > 1 then list[3].progress = 1 end
        expect({ "kill" }, 0, list, n == 1 and { 3 } or { 3, 2 })
      end)
    end
  end)
end)
