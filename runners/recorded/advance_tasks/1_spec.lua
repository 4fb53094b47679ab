local NOW = 1700000000
local PLAYER_ID = 77
local KILL, WOLF, BEST, AUTO, MANUAL, TIMED, CHAT, INSTANT = 11, 12, 13, 14, 15, 16, 17, 18

local function sheet()
  return {
    { id = KILL, trigger = "kill", goal = 10 },
    { id = WOLF, trigger = "kill", subject = "wolf", goal = 5 },
    { id = BEST, trigger = "combo", mode = "best", goal = 30 },
    { id = AUTO, trigger = "kill", goal = 3, auto_claim = true, next = TIMED, items = { { id = "potion", count = 2 } } },
    { id = MANUAL, trigger = "kill", goal = 4, next = KILL, items = { { id = "ore", count = 15 } } },
    { id = TIMED, trigger = "kill", goal = 8, time_limit = 600 },
    { id = CHAT, trigger = "chat", goal = 6 },
    { id = INSTANT, trigger = "kill", goal = 1, auto_claim = true },
  }
end

local function task(id, progress, state, deadline)
  return { id = id, progress = progress, state = state or "active", deadline = deadline }
end

describe("tracker.advance", function()
  local advance, player, rows, time, pushes, ledger

  local function give(...)
    player.tasks.list = { ... }
  end

  local function assert_tasks(...)
    assert.same({ ... }, player.tasks.list)
  end

  -- The tasks are marked for saving, and the client hears once of exactly these ids.
  local function assert_reported(...)
    assert.is_true(player.dirty.tasks)
    assert.same({ { "gate", "push", PLAYER_ID, "tasks_changed", { ... } } }, pushes)
  end

  local function assert_silent()
    assert.is_nil(player.dirty)
    assert.same({}, pushes)
    assert.same({}, ledger)
  end

  before_each(function()
    rows, pushes, ledger = sheet(), {}, {}
    time = mock.clock(NOW)
    mock.module("config.task", rows)
    mock.module("core.rpc", {
      send = function(service, ...)
        table.insert(service == "ledger" and ledger or pushes, { service, ... })
      end,
    })
    for _, name in ipairs({ "core.clock", "core.config", "core.event", "core.router", "service.bag", "service.push" }) do
      mock.module(name, mock.fresh(name))
    end
    advance = mock.fresh("task.tracker").advance
    player = { id = PLAYER_ID, bag = {}, tasks = { list = {} } }
  end)

  describe("amount", function()
    it("defaults to one", function()
      give(task(KILL, 0))
      assert.equal(0, advance(player, "kill"))
      assert_tasks(task(KILL, 1))
      assert_reported(KILL)
      assert.same({ tasks = true }, player.dirty)
    end)

    for _, amount in ipairs({ 0.5, 1, 3 }) do
      it("adds " .. amount .. " to the progress", function()
        give(task(KILL, 4))
        assert.equal(0, advance(player, "kill", "wolf", amount))
        assert_tasks(task(KILL, 4 + amount))
        assert_reported(KILL)
      end)
    end

    for _, amount in ipairs({ 0, -1, -5 }) do
      it("of " .. amount .. " does nothing, not even expire tasks", function()
        give(task(KILL, 4), task(TIMED, 2, "active", NOW - 10))
        assert.equal(0, advance(player, "kill", "wolf", amount))
        assert_tasks(task(KILL, 4), task(TIMED, 2, "active", NOW - 10))
        assert_silent()
      end)
    end
  end)

  describe("matching", function()
    it("does nothing without tasks", function()
      assert.equal(0, advance(player, "kill", "wolf", 1))
      assert_tasks()
      assert_silent()
    end)

    it("ignores another trigger, even with the right subject", function()
      give(task(KILL, 1), task(WOLF, 2))
      assert.equal(0, advance(player, "chat", "wolf", 20))
      assert_tasks(task(KILL, 1), task(WOLF, 2))
      assert_silent()
    end)

    it("counts the task's subject", function()
      give(task(WOLF, 2))
      assert.equal(0, advance(player, "kill", "wolf", 1))
      assert_tasks(task(WOLF, 3))
      assert_reported(WOLF)
    end)

    it("ignores another or a missing subject", function()
      give(task(WOLF, 2))
      assert.equal(0, advance(player, "kill", "boar", 20))
      assert.equal(0, advance(player, "kill", nil, 20))
      assert_tasks(task(WOLF, 2))
      assert_silent()
    end)

    for _, state in ipairs({ "done", "claimed", "failed" }) do
      it("leaves " .. state .. " tasks alone", function()
        give(task(AUTO, 1, state), task(TIMED, 2, state, NOW - 10))
        assert.equal(0, advance(player, "kill", "wolf", 20))
        assert_tasks(task(AUTO, 1, state), task(TIMED, 2, state, NOW - 10))
        assert_silent()
      end)
    end
  end)

  describe("best mode", function()
    for _, amount in ipairs({ 13, 20, 29 }) do
      it("replaces the record with a higher " .. amount, function()
        give(task(BEST, 12))
        assert.equal(0, advance(player, "combo", nil, amount))
        assert_tasks(task(BEST, amount))
        assert_reported(BEST)
      end)
    end

    for _, amount in ipairs({ 1, 19, 20 }) do
      it("keeps a record of 20 against " .. amount, function()
        give(task(BEST, 20))
        assert.equal(0, advance(player, "combo", nil, amount))
        assert_tasks(task(BEST, 20))
        assert_silent()
      end)
    end

    for _, amount in ipairs({ 30, 45 }) do
      it("completes at the goal with " .. amount, function()
        give(task(BEST, 12))
        assert.equal(1, advance(player, "combo", nil, amount))
        assert_tasks(task(BEST, 30, "done"))
        assert_reported(BEST)
      end)
    end
  end)

  describe("completion", function()
    it("does not happen one short of the goal", function()
      give(task(AUTO, 1))
      assert.equal(0, advance(player, "kill"))
      assert_tasks(task(AUTO, 2))
      assert.same({}, player.bag)
    end)

    for _, amount in ipairs({ 2, 3, 100 }) do
      it("caps progress at the goal when adding " .. amount, function()
        give(task(KILL, 8))
        assert.equal(1, advance(player, "kill", "wolf", amount))
        assert_tasks(task(KILL, 10, "done"))
        assert_reported(KILL)
      end)
    end

    it("completes an active task that was already at its goal", function()
      give(task(BEST, 30))
      assert.equal(1, advance(player, "combo", nil, 30))
      assert_tasks(task(BEST, 30, "done"))
    end)

    pending("a best-mode task already at its goal should be saved and pushed when an equal value completes it")

    it("does not pay or unlock without auto_claim", function()
      give(task(MANUAL, 3))
      assert.equal(1, advance(player, "kill"))
      assert_tasks(task(MANUAL, 4, "done"))
      assert.same({}, player.bag)
      assert.same({}, ledger)
    end)

    it("pays an auto_claim task and unlocks the next without counting the action again", function()
      give(task(AUTO, 2))
      assert.equal(1, advance(player, "kill", "wolf", 20))
      assert_tasks(task(AUTO, 3, "claimed"), task(TIMED, 0, "active", NOW + 600))
      assert.same({ potion = 2 }, player.bag)
      assert.same({ { "ledger", "item", PLAYER_ID, "potion", 2, "task" } }, ledger)
      assert.same({ tasks = true, bag = true }, player.dirty)
      assert_reported(AUTO)
    end)

    it("counts later actions for the unlocked task, and pays only once", function()
      give(task(AUTO, 2))
      advance(player, "kill")
      pushes = {}
      assert.equal(0, advance(player, "kill", "wolf", 2))
      assert_tasks(task(AUTO, 3, "claimed"), task(TIMED, 2, "active", NOW + 600))
      assert.same({ potion = 2 }, player.bag)
      assert_reported(TIMED)
    end)

    it("claims an auto_claim task that has no reward", function()
      give(task(INSTANT, 0, "active", NOW + 5))
      assert.equal(1, advance(player, "kill"))
      assert_tasks(task(INSTANT, 1, "claimed"))
      assert.same({}, ledger)
      assert_reported(INSTANT)
    end)
  end)

  describe("deadlines", function()
    for _, left in ipairs({ 0, 1, 600 }) do
      it("count progress with " .. left .. " seconds left", function()
        give(task(TIMED, 2, "active", NOW + left))
        assert.equal(0, advance(player, "kill"))
        assert_tasks(task(TIMED, 3, "active", NOW + left))
        assert_reported(TIMED)
      end)
    end

    it("are cleared on completion", function()
      give(task(TIMED, 7, "active", NOW))
      assert.equal(1, advance(player, "kill"))
      assert_tasks(task(TIMED, 8, "done"))
    end)

    it("fail a task one second late, even if the action would complete it", function()
      give(task(AUTO, 2, "active", NOW - 1))
      assert.equal(0, advance(player, "kill", "wolf", 20))
      assert_tasks(task(AUTO, 0, "failed", NOW - 1))
      assert.same({}, player.bag)
      assert_reported(AUTO)
    end)

    it("are checked against the current time on any action", function()
      give(task(TIMED, 2, "active", NOW + 10))
      assert.equal(0, advance(player, "chat"))
      assert_silent()
      time.advance(100)
      assert.equal(0, advance(player, "chat"))
      assert_tasks(task(TIMED, 0, "failed", NOW + 10))
      assert_reported(TIMED)
    end)

    it("follow the server clock when it is moved forward", function()
      give(task(TIMED, 2, "active", NOW + 10))
      require("core.clock").advance(11)
      assert.equal(0, advance(player, "kill"))
      assert_tasks(task(TIMED, 0, "failed", NOW + 10))
    end)
  end)

  it("handles every task and reports the changes once, in list order", function()
    give(
      task(INSTANT, 1, "claimed"),
      task(WOLF, 4),
      task(CHAT, 1),
      task(BEST, 9, "active", NOW - 5),
      task(AUTO, 1),
      task(KILL, 3),
      task(MANUAL, 2)
    )
    assert.equal(3, advance(player, "kill", "wolf", 2))
    assert_tasks(
      task(INSTANT, 1, "claimed"),
      task(WOLF, 5, "done"),
      task(CHAT, 1),
      task(BEST, 0, "failed", NOW - 5),
      task(AUTO, 3, "claimed"),
      task(KILL, 5),
      task(MANUAL, 4, "done"),
      task(TIMED, 0, "active", NOW + 600)
    )
    assert_reported(WOLF, BEST, AUTO, KILL, MANUAL)
    assert.same(sheet(), rows)
  end)
end)
