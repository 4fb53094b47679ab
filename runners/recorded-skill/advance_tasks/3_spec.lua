local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

local function merge(base, extra)
  local result = copy(base)
  for k, v in pairs(extra or {}) do result[k] = copy(v) end
  return result
end

local function task(id, progress, state, deadline)
  return { id = id, progress = progress, state = state or "active", deadline = deadline }
end

local NOW = 1700000000
local ITEMS = { { id = "potion", count = 3 }, { id = "ore", count = 7 } }
local GEMS = { { id = "gem", count = 11 } }

local USED = {
  id = 9001, level = 23, exp = 140, gold = 530, gems = 17, stamina = 41, vip = 4, chapter = 6,
  utc_offset = -18000, pass_until = NOW + 900000, guild_id = 88, logout_at = NOW - 7000, idle_carry = 0.5,
  bag = { potion = 6, wood = 9 }, heroes = { { id = 4 } }, stats = { kill = 77 }, achievements = { [3] = true },
  stages = { [12] = 3 }, codes = { HELLO = true }, chat = {}, sign_in = { day = 19000 },
  dirty = { chat = true }, tasks = { version = 3, day = 19000, chests = { [2] = true } },
}
local BARE = { id = 42, level = 1, exp = 0, gold = 0, gems = 0, stamina = 60, bag = {}, tasks = {} }
local VETERAN = merge(USED, {
  id = 777, level = 60, vip = 0, stamina = 0, gold = 2000000, utc_offset = 32400, pass_until = NOW - 900000,
  battle = { stage = 12 }, dirty = { tasks = true, bag = true },
  tasks = { version = 3, day = 19675, chests = {} },
})
for i = 1, 130 do VETERAN.bag["junk" .. i] = i end
local PROFILES = { USED, BARE, VETERAN }

describe("tracker.advance", function()
  local tracker, time, rows, calls, seen, hooks, player

  local function record(name, ...)
    calls[#calls + 1] = copy({ name, ... })
    seen[#seen + 1] = copy(player)
    if hooks[name] then return hooks[name]() end
  end

  local function who(p)
    return rawequal(p, player) and "player" or "someone else"
  end

  before_each(function()
    time = mock.clock(NOW)
    rows, calls, seen, hooks = {}, {}, {}, {}
    mock.module("core.config", {
      get = function(sheet, id) return sheet == "task" and rows[id] or nil end,
      rows = function()
        local all = {}
        for _, row in pairs(rows) do all[#all + 1] = row end
        table.sort(all, function(a, b) return a.id < b.id end)
        return all
      end,
    })
    mock.module("core.event", { on = function() end, emit = function(name) record("emit", name) end })
    mock.module("core.router", { register = function() end })
    mock.module("core.db", {})
    mock.module("core.clock", mock.fresh("core.clock"))
    local players = mock.fresh("model.player")
    mock.field(players, "touch", function(p, ...) return record("touch", who(p), ...) end)
    mock.module("model.player", players)
    local bag = mock.fresh("service.bag")
    mock.field(bag, "add", function(p, ...) return record("add", who(p), ...) end)
    mock.module("service.bag", bag)
    mock.module("service.push", {
      to_player = function(...) return record("push", ...) end,
      to_room = function(...) return record("broadcast", ...) end,
    })
    tracker = mock.fresh("task.tracker")
  end)

  -- Rows default to "kill anything ten times".
  local function sheet(list)
    rows = {}
    for _, row in ipairs(list) do rows[row.id] = merge({ trigger = "kill", goal = 10 }, row) end
  end

  local function given(list, profile)
    player = copy(profile or USED)
    player.tasks.list = copy(list)
  end

  -- One call, checking the result, the whole player, the config and every outside call.
  local function act(args, want)
    calls, seen = {}, {}
    local state, config = copy(player), copy(rows)
    local list = player.tasks.list
    local entries = { table.unpack(list) }
    state.tasks.list = copy(want.list or list)
    local expected = {}
    for i, items in ipairs(want.paid or {}) do expected[i] = { "add", "player", items, "task" } end
    if want.changed then
      expected[#expected + 1] = { "touch", "player", "tasks" }
      expected[#expected + 1] = { "push", player.id, "tasks_changed", want.changed }
    end

    assert.same({ want.done or 0 }, { tracker.advance(player, args[1], args[2], args[3]) })
    assert.same(state, player)
    assert.same(config, rows)
    assert.same(expected, calls)
    assert.equal(list, player.tasks.list)
    for i, entry in ipairs(entries) do assert.equal(entry, list[i]) end
    if want.changed then
      assert.same(state, seen[#seen - 1])
      assert.same(state, seen[#seen])
    end
  end

  local function check(list, args, want)
    for _, profile in ipairs(PROFILES) do
      given(list, profile)
      act(args, want)
    end
  end

  -- Runs `body(row)` for every combination of the optional features of a task.
  local function variants(body)
    local options = {
      { mode = "best" }, { subject = "wolf" }, { auto_claim = true }, { items = ITEMS }, { next = 90 },
      { daily = true }, { activity = 20 }, { time_limit = 1800 },
    }
    for mask = 0, (1 << #options) - 1 do
      local row = { id = 31 }
      for i, option in ipairs(options) do
        if mask & (1 << (i - 1)) ~= 0 then row = merge(row, option) end
      end
      sheet({ row, { id = 90, goal = 4 } })
      body(row)
    end
  end

  -- Like `check`, but takes the player profiles in turn, to keep the big loops quick.
  local turn
  before_each(function() turn = 0 end)
  local function sample(list, args, want)
    turn = turn + 1
    given(list, PROFILES[(turn + turn // 3) % 3 + 1])
    act(args, want)
  end

  describe("with every combination of row options", function()
    for _, timed in ipairs({ false, true }) do
      local deadline = timed and NOW or nil
      local label = timed and " (at the deadline)" or " (no deadline)"

      it("makes progress" .. label, function()
        variants(function(row)
          sample({ task(31, 3, "active", deadline) }, { "kill", "wolf", 6 }, {
            list = { task(31, row.mode and 6 or 9, "active", deadline) }, changed = { 31 },
          })
        end)
      end)

      for _, over in ipairs({ 0, 15 }) do
        it("completes " .. over .. " past the goal" .. label, function()
          variants(function(row)
            local list = { task(31, 10, row.auto_claim and "claimed" or "done") }
            if row.auto_claim and row.next then list[2] = task(90, 0) end
            sample({ task(31, 3, "active", deadline) }, { "kill", "wolf", (row.mode and 10 or 7) + over }, {
              list = list, changed = { 31 }, done = 1, paid = row.auto_claim and row.items and { ITEMS },
            })
          end)
        end)
      end

      it("ignores other triggers and subjects" .. label, function()
        variants(function(row)
          sample({ task(31, 3, "active", deadline) }, { "chat", "wolf", 50 }, {})
          if row.subject then
            sample({ task(31, 3, "active", deadline) }, { "kill", "bear", 50 }, {})
            sample({ task(31, 3, "active", deadline) }, { "kill", nil, 50 }, {})
          end
        end)
      end)

      it("keeps a best value that is not beaten" .. label, function()
        variants(function(row)
          if row.mode then
            sample({ task(31, 5, "active", deadline) }, { "kill", "wolf", 4 }, {})
            sample({ task(31, 5, "active", deadline) }, { "kill", "wolf", 5 }, {})
          end
        end)
      end)
    end

    it("fails an overdue task, whatever the action", function()
      variants(function()
        for _, args in ipairs({ { "kill", "wolf", 50 }, { "kill", "bear", 2 }, { "chat" } }) do
          sample({ task(31, 3, "active", NOW - 1) }, args, {
            list = { task(31, 0, "failed", NOW - 1) }, changed = { 31 },
          })
        end
      end)
    end)

    for _, state in ipairs({ "done", "claimed", "failed", "unknown" }) do
      it("leaves " .. state .. " tasks alone", function()
        variants(function()
          sample({ task(31, 3, state), task(31, 10, state, NOW - 5), task(31, 0, state, NOW + 5) },
            { "kill", "wolf", 50 }, {})
        end)
      end)
    end

    it("counts a missing amount as one and zero as nothing", function()
      variants(function()
        sample({ task(31, 0) }, { "kill", "wolf" }, { list = { task(31, 1) }, changed = { 31 } })
        sample({ task(31, 10), task(31, 3, "active", NOW - 1) }, { "kill", "wolf", 0 }, {})
      end)
    end)
  end)

  describe("amount", function()
    for _, amount in ipairs({ 0, -0.5, -1, -1000 }) do
      it("does nothing at all for " .. amount, function()
        sheet({ { id = 31 }, { id = 32, mode = "best" }, { id = 33 }, { id = 34 } })
        local list = { task(31, 4), task(32, 4), task(33, 4, "active", NOW - 9), task(34, 12) }
        check(list, { "kill", "wolf", amount }, {})
        check(list, { "chat", nil, amount }, {})
      end)
    end

    it("does not need the task section when there is nothing to count", function()
      player = { id = 5 }
      assert.same({ 0 }, { tracker.advance(player, "kill", "wolf", 0) })
      assert.same({ id = 5 }, player)
      assert.same({}, calls)
    end)

    it("defaults to one", function()
      sheet({ { id = 31 } })
      check({ task(31, 4) }, { "kill" }, { list = { task(31, 5) }, changed = { 31 } })
      check({ task(31, 4) }, { "kill", 7, false }, { list = { task(31, 5) }, changed = { 31 } })
    end)

    -- mode, goal, progress, amount, resulting progress, resulting state (none: unchanged)
    for _, c in ipairs({
      { "sum", 10, 0, 1, 1, "active" }, { "sum", 10, 3, 0.25, 3.25, "active" },
      { "sum", 10, 2.75, 2.5, 5.25, "active" }, { "sum", 10, 9, 0.75, 9.75, "active" },
      { "sum", 10, 9.5, 0.5, 10, "done" }, { "sum", 10, 9, 2, 10, "done" }, { "sum", 1, 0, 1, 1, "done" },
      { "sum", 10, 10, 1, 10, "done" }, { "sum", 10, 14, 3, 10, "done" }, { "sum", 0, 0, 3, 0, "done" },
      { "sum", 7.5, 3, 5, 7.5, "done" }, { "sum", 9e12, 5, 3e12, 3000000000005, "active" },
      { "sum", 50000, 7, 1e12, 50000, "done" }, { "Best", 10, 3, 4, 7, "active" },
      { "best_of", 10, 3, 4, 7, "active" },
      { "best", 30, 20, 21, 21, "active" }, { "best", 30, 20, 20.25, 20.25, "active" },
      { "best", 30, 20, 29, 29, "active" }, { "best", 30, 29, 29.75, 29.75, "active" },
      { "best", 30, 29, 30, 30, "done" }, { "best", 30, 0, 31, 30, "done" }, { "best", 30, 35, 40, 30, "done" },
      { "best", 30, 30, 31, 30, "done" }, { "best", 9e12, 5, 3e12, 3e12, "active" },
      { "best", 30, 20, 20 }, { "best", 30, 20, 19 }, { "best", 30, 20, 1 }, { "best", 30, 35, 29 },
      { "best", 30, 30, 4 },
    }) do
      it(("%s, goal %s: %s then %s"):format(c[1], c[2], c[3], c[4]), function()
        sheet({ { id = 207, mode = c[1], trigger = "combo", goal = c[2] } })
        check({ task(207, c[3]) }, { "combo", nil, c[4] }, c[6] and {
          list = { task(207, c[5], c[6]) }, changed = { 207 }, done = c[6] == "done" and 1 or 0,
        } or {})
      end)
    end
  end)

  describe("matching", function()
    it("needs the exact trigger", function()
      sheet({ { id = 31 }, { id = 32, subject = "wolf" } })
      for _, trigger in ipairs({ "kil", "kills", "KILL", " kill", "", "wolf" }) do
        check({ task(31, 2), task(32, 12) }, { trigger, "wolf", 3 }, {})
      end
      check({ task(31, 2), task(32, 2) }, { nil, "wolf", 3 }, {})
    end)

    it("needs the exact subject", function()
      sheet({ { id = 31, subject = "wolf" }, { id = 32, subject = 5 }, { id = 33, subject = "5" } })
      local list = { task(31, 2), task(32, 2), task(33, 2) }
      for _, subject in ipairs({ "wol", "wolf_king", "Wolf", "wolf ", "", false, 0, 6, 31, "kill" }) do
        check(list, { "kill", subject, 3 }, {})
      end
      check(list, { "kill", 5, 3 }, { list = { task(31, 2), task(32, 5), task(33, 2) }, changed = { 32 } })
      check(list, { "kill", "5", 3 }, { list = { task(31, 2), task(32, 2), task(33, 5) }, changed = { 33 } })
    end)

    it("takes any subject when the row names none", function()
      for _, trigger in ipairs({ "kill", "chat", "sign_in", "stage_clear" }) do
        sheet({ { id = 31, trigger = trigger }, { id = 32, trigger = trigger, subject = false } })
        for _, args in ipairs({ { trigger }, { trigger, "bear" }, { trigger, 12 } }) do
          check({ task(31, 2), task(32, 6) }, args, { list = { task(31, 3), task(32, 7) }, changed = { 31, 32 } })
        end
      end
    end)

    it("treats 0 and the empty string as real subjects", function()
      sheet({ { id = 31, subject = 0 }, { id = 32, subject = "" } })
      local list = { task(31, 2), task(32, 2) }
      check(list, { "kill", "wolf" }, {})
      check(list, { "kill" }, {})
      check(list, { "kill", 0 }, { list = { task(31, 3), task(32, 2) }, changed = { 31 } })
      check(list, { "kill", "" }, { list = { task(31, 2), task(32, 3) }, changed = { 32 } })
    end)
  end)

  describe("deadlines", function()
    before_each(function() sheet({ { id = 31 } }) end)

    it("fails past the deadline, whatever the progress", function()
      for _, deadline in ipairs({ NOW - 0.5, NOW - 1, NOW - 86400, NOW - 40 * 86400, 0 }) do
        for _, progress in ipairs({ 0, 9, 10, 14 }) do
          check({ task(31, progress, "active", deadline) }, { "kill" }, {
            list = { task(31, 0, "failed", deadline) }, changed = { 31 },
          })
        end
      end
    end)

    it("counts up to and at the deadline", function()
      for _, deadline in ipairs({ NOW, NOW + 1, NOW + 86400, NOW * 1000 }) do
        check({ task(31, 4, "active", deadline) }, { "kill" }, {
          list = { task(31, 5, "active", deadline) }, changed = { 31 },
        })
        check({ task(31, 9, "active", deadline) }, { "kill" }, {
          list = { task(31, 10, "done") }, changed = { 31 }, done = 1,
        })
      end
    end)

    it("reads the server clock on each call", function()
      given({ task(31, 4, "active", NOW + 60) })
      time.advance(60)
      act({ "kill" }, { list = { task(31, 5, "active", NOW + 60) }, changed = { 31 } })
      require("core.clock").advance(1)
      act({ "kill" }, { list = { task(31, 0, "failed", NOW + 60) }, changed = { 31 } })
      act({ "kill" }, {})
    end)

    it("judges all tasks at the moment of the action", function()
      sheet({ { id = 31, auto_claim = true, items = ITEMS }, { id = 32 } })
      given({ task(31, 9), task(32, 2, "active", NOW + 5) })
      hooks.add = function() time.advance(100) end
      act({ "kill" }, {
        list = { task(31, 10, "claimed"), task(32, 3, "active", NOW + 5) },
        changed = { 31, 32 }, done = 1, paid = { ITEMS },
      })
    end)
  end)

  describe("lists", function()
    it("does nothing without tasks", function()
      check({}, { "kill", "wolf", 3 }, {})
    end)

    it("treats each task on its own, in list order", function()
      sheet({
        { id = 1 }, { id = 2, trigger = "chat" }, { id = 3, subject = "bear" }, { id = 4, mode = "best" },
        { id = 5, goal = 2 }, { id = 6, goal = 99 }, { id = 7, auto_claim = true, items = ITEMS },
        { id = 8, auto_claim = false, items = GEMS, next = 1 }, { id = 9, mode = "best" }, { id = 10 },
      })
      -- before, after (none: unchanged), completed, paid
      local kinds = {
        { task(1, 10, "done") }, { task(1, 10, "claimed") }, { task(1, 0, "failed", 5) },
        { task(2, 1) }, { task(3, 1) }, { task(4, 8) }, { task(404, 3, "claimed") },
        { task(10, 6, "active", NOW - 3), task(10, 0, "failed", NOW - 3) },
        { task(405, 6, "active", NOW - 3), task(405, 0, "failed", NOW - 3) },
        { task(5, 1), task(5, 2, "done"), 1 },
        { task(6, 20, "active", NOW + 9), task(6, 25, "active", NOW + 9) },
        { task(7, 6), task(7, 10, "claimed"), 1, ITEMS },
        { task(8, 7), task(8, 10, "done"), 1 },
        { task(9, 2), task(9, 5) },
      }
      local function run(picked)
        local list, want = {}, { list = {}, paid = {}, done = 0 }
        for i, kind in ipairs(picked) do
          list[i], want.list[i] = kind[1], kind[2] or kind[1]
          if kind[2] then
            want.changed = want.changed or {}
            table.insert(want.changed, kind[1].id)
          end
          want.done = want.done + (kind[3] or 0)
          want.paid[#want.paid + 1] = kind[4]
        end
        sample(list, { "kill", "wolf", 5 }, want)
      end
      for _, first in ipairs(kinds) do
        for _, second in ipairs(kinds) do run({ first, second }) end
      end
      run(kinds)
    end)

    it("has no limit on the number of tasks", function()
      local all, list, want = {}, {}, { list = {}, changed = {}, done = 300 }
      for i = 1, 300 do
        local id = 1000 - i
        all[i], list[i], want.list[i], want.changed[i] = { id = id }, task(id, 8), task(id, 10, "done"), id
      end
      sheet(all)
      check(list, { "kill", "wolf", 3 }, want)
    end)

    it("leaks nothing between calls or players", function()
      sheet({ { id = 31, auto_claim = true, items = ITEMS }, { id = 32, trigger = "chat" } })
      for _, profile in ipairs(PROFILES) do
        given({ task(31, 0), task(32, 0) }, profile)
        act({ "kill", "wolf", 5 }, { list = { task(31, 5), task(32, 0) }, changed = { 31 } })
        act({ "kill", "wolf", 5 }, {
          list = { task(31, 10, "claimed"), task(32, 0) }, changed = { 31 }, done = 1, paid = { ITEMS },
        })
        act({ "kill", "wolf", 5 }, {})
        act({ "chat" }, { list = { task(31, 10, "claimed"), task(32, 1) }, changed = { 32 } })
      end
    end)
  end)

  describe("automatic claims", function()
    local START = { task(31, 8, "active", NOW + 50), task(32, 9) }
    local FINAL = {
      task(31, 10, "claimed"), task(32, 10, "claimed"), task(90, 0, "active", NOW + 600), task(91, 0),
    }
    local WANT = { list = FINAL, changed = { 31, 32 }, done = 2, paid = { ITEMS, GEMS } }

    before_each(function()
      sheet({
        { id = 31, auto_claim = true, items = ITEMS, next = 90 },
        { id = 32, auto_claim = true, items = GEMS, next = 91 },
        { id = 90, goal = 1, time_limit = 600 }, { id = 91, goal = 7 },
      })
    end)

    it("counts unlocked tasks only from the next action", function()
      check(START, { "kill", "wolf", 4 }, WANT)
      act({ "kill", "wolf", 4 }, {
        list = { FINAL[1], FINAL[2], task(90, 1, "done"), task(91, 4) }, changed = { 90, 91 }, done = 1,
      })
    end)

    it("settles each task before handing out its items", function()
      given(START)
      act({ "kill", "wolf", 4 }, WANT)
      local state = copy(USED)
      state.tasks.list = { FINAL[1], START[2] }
      assert.same(state, seen[1])
      state.tasks.list = { FINAL[1], FINAL[2], FINAL[3] }
      assert.same(state, seen[2])
    end)

    it("does not depend on what the services return", function()
      for _, reply in ipairs({ false, true }) do
        local function answer() return reply end
        hooks = { add = answer, touch = answer, push = answer }
        check(START, { "kill", "wolf", 4 }, WANT)
      end
    end)

    it("does not pay twice when another action arrives during the push", function()
      given(START)
      local inner
      hooks.push = function()
        hooks.push = nil
        inner = tracker.advance(player, "kill", "wolf", 2)
      end
      assert.equal(2, tracker.advance(player, "kill", "wolf", 4))
      assert.equal(1, inner)
      assert.same({ FINAL[1], FINAL[2], task(90, 1, "done"), task(91, 2) }, player.tasks.list)
      assert.same({
        { "add", "player", ITEMS, "task" }, { "add", "player", GEMS, "task" },
        { "touch", "player", "tasks" }, { "push", 9001, "tasks_changed", { 31, 32 } },
        { "touch", "player", "tasks" }, { "push", 9001, "tasks_changed", { 90, 91 } },
      }, calls)
    end)

    for _, case in ipairs({ { "add", 1 }, { "touch", 3 }, { "push", 4 } }) do
      local name, count = case[1], case[2]
      it("lets an error from " .. name .. " through without retrying", function()
        given(START)
        hooks[name] = function() error("down", 0) end
        assert.has_error(function() tracker.advance(player, "kill", "wolf", 4) end, "down")
        assert.equal(count, #calls)
        assert.equal(name, calls[count][1])
        if name ~= "add" then
          assert.same(FINAL, player.tasks.list)
          hooks = {}
          act({ "chat" }, {})
        end
      end)
    end
  end)

  describe("a best value that is stored at or past the goal", function()
    it("completes on a value that reaches the goal without beating the best", function()
      sheet({ { id = 31, mode = "best" }, { id = 32, mode = "best", auto_claim = true, items = ITEMS } })
      given({ task(31, 10, "active", NOW + 5), task(32, 10) })
      assert.same({ 2 }, { tracker.advance(player, "kill", "wolf", 10) })
      assert.same({ task(31, 10, "done"), task(32, 10, "claimed") }, player.tasks.list)
      assert.same({ "add", "player", ITEMS, "task" }, calls[1])

      given({ task(31, 15) })
      assert.same({ 1 }, { tracker.advance(player, "kill", "wolf", 12) })
      assert.equal("done", player.tasks.list[1].state)
    end)

    pending("that completion should be saved and pushed, but the task is never added to `changed`")
  end)
end)
