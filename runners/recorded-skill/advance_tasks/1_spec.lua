local NOW = 1700000000
local SKEW = 5000 -- the server's clock is ahead of os.time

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

local function with(base, extra)
  local result = copy(base)
  for k, v in pairs(extra or {}) do
    result[k] = copy(v)
  end
  return result
end

local function task(id, progress, state, deadline)
  return { id = id, progress = progress, state = state or "active", deadline = deadline }
end

local function items()
  return { { id = "potion", count = 3 }, { id = "ore", count = 15 } }
end

local function veteran(list)
  return {
    id = 77, level = 60, exp = 45, gold = 900, gems = 12, stamina = 31,
    vip = 4, utc_offset = -18000, chapter = 6, pass_until = NOW + 900000,
    bag = { potion = 4, gem = 9 }, heroes = { 3 }, stats = { kill = 8 }, achievements = { first = true },
    sign_in = { day = 5 }, codes = { HELLO = true }, stages = { [4] = 3 }, chat = { sent = 2 },
    dirty = { chat = true },
    tasks = { version = 3, day = 19000, chests = { [2] = true }, list = list },
  }
end

local function newcomer(list)
  return { id = 9001, level = 1, exp = 0, gold = 0, gems = 0, stamina = 60, bag = {}, tasks = { list = list } }
end

local function unsaved(list)
  local result = with(veteran(list), { id = "p12", level = 17, vip = 0, pass_until = NOW - 50 })
  result.dirty = { tasks = true, bag = true }
  return result
end

describe("task.tracker advance", function()
  local tracker, time, rows, player, calls, seen, hooks, listeners

  local function record(name, ...)
    calls[#calls + 1] = copy({ name, ... })
    seen[#seen + 1] = copy(player)
    if hooks[name] then
      return hooks[name]()
    end
  end

  local function who(p)
    return rawequal(p, player) and "player" or "someone else"
  end

  before_each(function()
    rows, calls, seen, hooks, listeners = {}, {}, {}, {}, {}
    time = mock.clock(NOW - SKEW)
    mock.module("core.clock", { now = function() return os.time() + SKEW end })
    mock.module("core.config", {
      get = function(sheet, id) return sheet == "task" and rows[id] or nil end,
    })
    mock.module("core.event", {
      on = function(name, fn) listeners[name] = fn end,
      emit = function(name) record("emit", name) end,
    })
    mock.module("core.router", { register = function() end })
    mock.module("model.player", {
      touch = function(p, ...) return record("touch", who(p), ...) end,
    })
    mock.module("service.bag", {
      add = function(p, ...) return record("add", who(p), ...) end,
      has_room = function() return false end, -- a full bag does not hold back a reward
    })
    mock.module("service.push", {
      to_player = function(...) return record("push", ...) end,
      to_room = function(...) return record("broadcast", ...) end,
    })
    tracker = mock.fresh("task.tracker")
  end)

  -- Unless it says otherwise, a row asks for ten kills of anything.
  local function define(id, fields)
    rows[id] = with({ id = id, trigger = "kill", goal = 10 }, fields)
  end

  -- Runs one action and checks the result, the whole player, the config and every outside call.
  -- `want` has: list (default unchanged), completed (0), paid (item lists), changed (pushed ids).
  local function check(want, trigger, subject, amount)
    calls, seen = {}, {}
    local expected, sheet = copy(player), copy(rows)
    local list, first = player.tasks.list, player.tasks.list[1]
    expected.tasks.list = copy(want.list or list)
    local expected_calls = {}
    for i, paid in ipairs(want.paid or {}) do
      expected_calls[i] = { "add", "player", copy(paid), "task" }
    end
    if want.changed then
      table.insert(expected_calls, { "touch", "player", "tasks" })
      table.insert(expected_calls, { "push", player.id, "tasks_changed", want.changed })
    end

    assert.same({ want.completed or 0 }, { tracker.advance(player, trigger, subject, amount) })

    assert.same(expected, player)
    assert.same(sheet, rows)
    assert.same(expected_calls, calls)
    assert.is_true(rawequal(list, player.tasks.list))
    assert.is_true(rawequal(first, list[1]))
    if want.changed then
      assert.same(expected, seen[#seen - 1])
      assert.same(expected, seen[#seen])
    end
  end

  describe("under combinations of row options", function()
    local OPTIONS = {
      { subject = "wolf" }, { auto_claim = true }, { items = items() }, { next = 900 },
      { time_limit = 1800 }, { daily = true }, { activity = 25 },
    }

    -- Calls body(row) for task 41 with no option, each one, each pair, all but one, and all.
    local function each_row(mode, body)
      for mask = 0, (1 << #OPTIONS) - 1 do
        local fields, count = { mode = mode }, 0
        for bit, option in ipairs(OPTIONS) do
          if mask & (1 << (bit - 1)) ~= 0 then
            fields, count = with(fields, option), count + 1
          end
        end
        if count <= 2 or count >= #OPTIONS - 1 then
          define(41, fields)
          define(900, { goal = 1, time_limit = 600, auto_claim = true })
          body(rows[41])
        end
      end
    end

    local function completion(row)
      local want = { completed = 1, changed = { 41 }, list = { task(41, 10, "done") } }
      if row.auto_claim then
        want.list = { task(41, 10, "claimed"), row.next and task(900, 0, "active", NOW + 600) }
        want.paid = { row.items }
      end
      return want
    end

    for _, kind in ipairs({ { "veteran", veteran }, { "newcomer", newcomer } }) do
      for _, rule in ipairs({
        { name = "adding", short = 6, exact = 7 },
        { name = "best", mode = "best", short = 9, exact = 10 },
      }) do
        local make, label = kind[2], " (" .. kind[1] .. ", " .. rule.name .. ")"

        for _, limit in ipairs({ { "no deadline" }, { "a deadline of this second", NOW } }) do
          local deadline = limit[2]

          it("stops one short of the goal with " .. limit[1] .. label, function()
            each_row(rule.mode, function()
              player = make({ task(41, 3, "active", deadline) })
              check({ list = { task(41, 9, "active", deadline) }, changed = { 41 } }, "kill", "wolf", rule.short)
            end)
          end)

          it("completes at and past the goal with " .. limit[1] .. label, function()
            each_row(rule.mode, function(row)
              for _, amount in ipairs({ rule.exact, rule.exact + 1 }) do
                player = make({ task(41, 3, "active", deadline) })
                check(completion(row), "kill", "wolf", amount)
              end
            end)
          end)

          it("ignores other actions with " .. limit[1] .. label, function()
            each_row(rule.mode, function(row)
              player = make({ task(41, 3, "active", deadline) })
              check({}, "chat", "wolf", 50)
              if row.subject then
                check({}, "kill", "bear", 50)
                check({}, "kill", nil, 50)
              end
            end)
          end)
        end

        it("fails an overdue task whatever the action" .. label, function()
          each_row(rule.mode, function()
            for _, action in ipairs({ { "kill", "wolf", 50 }, { "chat" } }) do
              player = make({ task(41, 3, "active", NOW - 1) })
              check({ list = { task(41, 0, "failed", NOW - 1) }, changed = { 41 } }, action[1], action[2], action[3])
            end
          end)
        end)

        it("leaves tasks that are not active alone" .. label, function()
          each_row(rule.mode, function()
            local list = {}
            for _, state in ipairs({ "done", "claimed", "failed", "locked" }) do
              list[#list + 1] = task(41, 3, state)
              list[#list + 1] = task(41, 10, state, NOW - 1)
              list[#list + 1] = task(41, 0, state, NOW + 60)
            end
            player = make(list)
            check({}, "kill", "wolf", 50)
          end)
        end)
      end
    end

    it("keeps a best value that is not beaten", function()
      each_row("best", function()
        player = veteran({ task(41, 6), task(41, 7, "active", NOW + 30), task(41, 9) })
        check({}, "kill", "wolf", 6)
      end)
    end)
  end)

  describe("amount", function()
    it("defaults to one", function()
      define(1)
      define(2, { mode = "best" })
      define(3, { mode = "best" })
      define(4, { goal = 1 })
      player = veteran({ task(1, 4), task(2, 0), task(3, 5), task(4, 0) })
      check({
        list = { task(1, 5), task(2, 1), task(3, 5), task(4, 1, "done") }, changed = { 1, 2, 4 }, completed = 1,
      }, "kill")
    end)

    for _, amount in ipairs({ 0, -0.5, -1, -400 }) do
      it("of " .. amount .. " does nothing, not even fail an overdue task", function()
        define(1)
        define(2, { mode = "best", auto_claim = true, items = items() })
        for _, make in ipairs({ veteran, newcomer, unsaved }) do
          player = make({ task(1, 4), task(1, 10), task(2, 3), task(2, 3, "active", NOW - 9) })
          check({}, "kill", "wolf", amount)
          check({}, "kill", nil, amount)
          check({}, "chat", nil, amount)
        end
      end)
    end

    it("of zero does not need a task section", function()
      player = { id = 5 }
      assert.same({ 0 }, { tracker.advance(player, "kill", "wolf", 0) })
      assert.same({ id = 5 }, player)
      assert.same({}, calls)
    end)

    for _, case in ipairs({
      -- mode, goal, progress, amount, new progress, new state
      { nil, 10, 3, 0.25, 3.25, "active" },
      { nil, 10, 3, 6.75, 9.75, "active" },
      { nil, 10, 8.5, 1.5, 10, "done" },
      { nil, 10, 7, 2, 9, "active" },
      { nil, 10, 4, 4, 8, "active" },
      { nil, 10, 0, 10, 10, "done" },
      { nil, 10, 3, 1000000000, 10, "done" },
      { nil, 10, 14, 1, 10, "done" },
      { nil, 0, 0, 3, 0, "done" },
      { nil, 9000000000, 1000000007, 3000000000, 4000000007, "active" },
      { "sum", 25, 3, 5, 8, "active" },
      { "Best", 25, 3, 5, 8, "active" },
      { "best_of", 25, 3, 5, 8, "active" },
      { "best", 10, 6, 7, 7, "active" },
      { "best", 10, 6, 6.25, 6.25, "active" },
      { "best", 10, 0, 0.5, 0.5, "active" },
      { "best", 10, 0, 10, 10, "done" },
      { "best", 10, 9, 1000000000, 10, "done" },
      { "best", 10, 14, 15, 10, "done" },
      { "best", 9000000000, 7, 3000000000, 3000000000, "active" },
    }) do
      local mode, goal, progress, amount = case[1], case[2], case[3], case[4]
      it(("%s on %s of %s in mode %s gives %s"):format(amount, progress, goal, tostring(mode), case[5]), function()
        define(8, { mode = mode, goal = goal })
        player = unsaved({ task(8, progress) })
        check({
          list = { task(8, case[5], case[6]) }, changed = { 8 }, completed = case[6] == "done" and 1 or 0,
        }, "kill", "boar", amount)
      end)
    end
  end)

  describe("an active task stored at its goal", function()
    it("completes on the next matching action only", function()
      define(8)
      player = veteran({ task(8, 10) })
      check({}, "chat")
      check({ list = { task(8, 10, "done") }, changed = { 8 }, completed = 1 }, "kill")
    end)

    it("is not completed by a best value below the goal", function()
      define(8, { mode = "best" })
      player = veteran({ task(8, 10), task(8, 14) })
      check({}, "kill", nil, 9)
    end)

    it("is completed by a best value that reaches the goal", function()
      define(8, { mode = "best" })
      player = veteran({ task(8, 10, "active", NOW + 5) })
      assert.same({ 1 }, { tracker.advance(player, "kill", nil, 10) })
      assert.same(veteran({ task(8, 10, "done") }), player)
    end)

    pending("should be saved and pushed when a best value completes it without raising its progress")
  end)

  describe("matching", function()
    it("needs the exact trigger and subject", function()
      define(1, { subject = "wolf" })
      define(2, { trigger = "stage_clear", subject = 5 })
      define(3, { trigger = "stage_clear", subject = "6" })
      player = veteran({ task(1, 3), task(2, 4), task(3, 5) })
      for _, trigger in ipairs({ "Kill", "kil", "kills", "skill", " kill", "", "wolf" }) do
        check({}, trigger, "wolf", 3)
      end
      check({}, nil, "wolf", 3)
      for _, subject in ipairs({ "Wolf", "wol", "wolf_king", "werewolf", "wolf ", "", "kill", false, 5 }) do
        check({}, "kill", subject, 3)
      end
      for _, subject in ipairs({ "5", 6, 0, 55 }) do
        check({}, "stage_clear", subject, 3)
      end
      check({ list = { task(1, 3), task(2, 7), task(3, 5) }, changed = { 2 } }, "stage_clear", 5, 3)
    end)

    it("takes any subject, but only its own trigger, when the row has none", function()
      define(1, { trigger = "chat" })
      define(2, { trigger = "chat", subject = false })
      for _, subject in ipairs({ { "world" }, { 5 }, { "" }, {} }) do
        player = newcomer({ task(1, 3), task(2, 4) })
        check({}, "kill", subject[1], 3)
        check({ list = { task(1, 6), task(2, 7) }, changed = { 1, 2 } }, "chat", subject[1], 3)
      end
    end)
  end)

  describe("deadlines", function()
    it("fails any overdue task, whatever its progress", function()
      define(1, { subject = "wolf" })
      for _, deadline in ipairs({ NOW - 0.5, NOW - 1, NOW - 86400, NOW - 30 * 86400, 0 }) do
        for _, progress in ipairs({ 0, 9, 10, 14 }) do
          for _, subject in ipairs({ "wolf", "bear" }) do
            player = unsaved({ task(1, progress, "active", deadline) })
            check({ list = { task(1, 0, "failed", deadline) }, changed = { 1 } }, "kill", subject, 4)
          end
        end
      end
    end)

    it("keeps a future deadline until completion", function()
      define(1, { time_limit = 60 })
      for _, deadline in ipairs({ NOW + 1, NOW + 86400, NOW * 1000 }) do
        player = veteran({ task(1, 3, "active", deadline) })
        check({ list = { task(1, 7, "active", deadline) }, changed = { 1 } }, "kill", nil, 4)
        check({ list = { task(1, 10, "done") }, changed = { 1 }, completed = 1 }, "kill", nil, 4)
      end
    end)

    it("reads the clock on each call and reports a failure once", function()
      define(1)
      player = veteran({ task(1, 3, "active", NOW + 40) })
      check({}, "chat")
      time.advance(40)
      check({ list = { task(1, 4, "active", NOW + 40) }, changed = { 1 } }, "kill")
      time.advance(1)
      check({ list = { task(1, 0, "failed", NOW + 40) }, changed = { 1 } }, "kill")
      check({}, "kill")
    end)

    it("judges all tasks by the time of the action", function()
      define(1, { auto_claim = true, items = items() })
      define(2)
      hooks.add = function() time.advance(100) end
      player = veteran({ task(1, 9), task(2, 3, "active", NOW + 5) })
      check({
        list = { task(1, 10, "claimed"), task(2, 4, "active", NOW + 5) },
        changed = { 1, 2 }, completed = 1, paid = { items() },
      }, "kill")
    end)
  end)

  describe("lists", function()
    it("does nothing for an empty list", function()
      player = newcomer({})
      check({}, "kill", "wolf", 3)
    end)

    local KINDS = {
      { row = {}, from = { 3 }, to = { 8 } },
      { row = { subject = "wolf" }, from = { 1, "active", NOW + 9 }, to = { 6, "active", NOW + 9 } },
      { row = { goal = 2 }, from = { 1 }, to = { 2, "done" }, completed = 1 },
      { row = { goal = 7, auto_claim = false, items = items() }, from = { 4 }, to = { 7, "done" }, completed = 1 },
      { row = { auto_claim = true, items = items() }, from = { 6 }, to = { 10, "claimed" }, completed = 1, paid = true },
      { row = { mode = "best" }, from = { 4 }, to = { 5 } },
      { row = { mode = "best" }, from = { 8 } },
      { row = {}, from = { 6, "active", NOW - 3 }, to = { 0, "failed", NOW - 3 } },
      { row = { trigger = "chat" }, from = { 2 } },
      { row = { subject = "bear" }, from = { 2 } },
      { row = {}, from = { 10, "done" } },
      { row = {}, from = { 10, "claimed" } },
      { row = {}, from = { 0, "failed", NOW - 3 } },
      { from = { 10, "claimed" } }, -- its row has been removed
    }

    it("treats every kind of task the same after every other kind", function()
      for _, a in ipairs(KINDS) do
        for _, b in ipairs(KINDS) do
          local list, want = {}, { list = {}, completed = 0, paid = {} }
          rows = {}
          for i, kind in ipairs({ a, b }) do
            local id = 500 - 7 * i
            if kind.row then
              define(id, kind.row)
            end
            list[i] = task(id, table.unpack(kind.from))
            want.list[i] = task(id, table.unpack(kind.to or kind.from))
            want.completed = want.completed + (kind.completed or 0)
            if kind.to then
              want.changed = want.changed or {}
              table.insert(want.changed, id)
            end
            if kind.paid then
              table.insert(want.paid, items())
            end
          end
          player = veteran(list)
          check(want, "kill", "wolf", 5)
        end
      end
    end)

    it("fails an overdue task whose row has been removed", function()
      player = veteran({ task(404, 3, "active", NOW - 1) })
      check({ list = { task(404, 0, "failed", NOW - 1) }, changed = { 404 } }, "kill")
    end)

    pending("an active task whose row has been removed raises, leaving earlier changes unsaved; it should be skipped")

    it("handles entries with the same id separately", function()
      define(6)
      player = veteran({
        task(6, 10, "claimed"), task(6, 8), task(6, 1), task(6, 9), task(6, 2, "active", NOW - 1),
      })
      check({
        list = {
          task(6, 10, "claimed"), task(6, 10, "done"), task(6, 4), task(6, 10, "done"), task(6, 0, "failed", NOW - 1),
        },
        changed = { 6, 6, 6, 6 }, completed = 2,
      }, "kill", nil, 3)
    end)

    it("has no limit on the number of tasks", function()
      local list, want = {}, { list = {}, changed = {}, completed = 1200 }
      for i = 1, 1200 do
        local id = 5000 - i
        define(id, { auto_claim = true })
        list[i], want.list[i], want.changed[i] = task(id, 9), task(id, 10, "claimed"), id
      end
      player = veteran(list)
      check(want, "kill")
    end)

    it("keeps calls and players apart", function()
      define(1, { auto_claim = true, items = items() })
      for _, make in ipairs({ veteran, newcomer, unsaved }) do
        player = make({ task(1, 3) })
        check({ list = { task(1, 7) }, changed = { 1 } }, "kill", "wolf", 4)
        check({ list = { task(1, 10, "claimed") }, changed = { 1 }, completed = 1, paid = { items() } }, "kill", "wolf", 4)
        check({}, "kill", "wolf", 4)
      end
    end)

    it("listens to the action event", function()
      define(1)
      player = veteran({ task(1, 3) })
      listeners.action(player, "kill", "wolf", 4)
      assert.same(veteran({ task(1, 7) }), player)
    end)
  end)

  describe("automatic claims", function()
    local GEMS = { { id = "gem", count = 7 } }

    before_each(function()
      define(1, { auto_claim = true, items = items(), next = 3 })
      define(2, { auto_claim = true, items = GEMS, next = 4, goal = 6 })
      define(3, { goal = 4 })
      define(4, { time_limit = 90 })
    end)

    it("pays each task in turn, and counts unlocked tasks from the next action only", function()
      player = veteran({ task(1, 8, "active", NOW + 7), task(2, 3) })
      check({
        list = { task(1, 10, "claimed"), task(2, 6, "claimed"), task(3, 0), task(4, 0, "active", NOW + 90) },
        changed = { 1, 2 }, completed = 2, paid = { items(), GEMS },
      }, "kill", "wolf", 5)
      assert.same(veteran({ task(1, 10, "claimed"), task(2, 3) }), seen[1])
      assert.same(veteran({ task(1, 10, "claimed"), task(2, 6, "claimed"), task(3, 0) }), seen[2])
      check({
        list = { task(1, 10, "claimed"), task(2, 6, "claimed"), task(3, 4, "done"), task(4, 5, "active", NOW + 90) },
        changed = { 3, 4 }, completed = 1,
      }, "kill", "wolf", 5)
    end)

    for _, name in ipairs({ "add", "touch", "push" }) do
      it("does not depend on what " .. name .. " returns", function()
        for _, result in ipairs({ true, false }) do
          hooks[name] = function() return result end
          player = veteran({ task(1, 9) })
          check({
            list = { task(1, 10, "claimed"), task(3, 0) }, changed = { 1 }, completed = 1, paid = { items() },
          }, "kill")
        end
      end)
    end

    for position, name in ipairs({ "add", "touch", "push" }) do
      it("lets an error from " .. name .. " through without a retry", function()
        hooks[name] = function() error("service down", 0) end
        player = veteran({ task(1, 9) })
        assert.has_error(function() tracker.advance(player, "kill") end, "service down")
        assert.equal(position, #calls)
        assert.equal(name, calls[position][1])
        if name ~= "add" then
          assert.same(veteran({ task(1, 10, "claimed"), task(3, 0) }), player)
        end

        hooks[name] = nil
        player = newcomer({ task(4, 2) })
        check({ list = { task(4, 3) }, changed = { 4 } }, "kill")
      end)
    end
  end)
end)
