describe("tracker.advance", function()
  local calls

  -- A fake that records its arguments under calls[name] and returns the given result.
  local function record(name, result)
    calls[name] = {}
    return function(...)
      table.insert(calls[name], { ... })
      return result
    end
  end

  before_each(function()
    calls = {}
  end)

  local NOW = 1728000000
  local tracker
  local function task(id, progress, state, deadline)
    return { id = id, progress = progress, state = state or "active", deadline = deadline }
  end
  before_each(function()
    mock.clock(NOW)
    mock.module("core.router", { register = function() end })
    mock.module("core.event", { on = function() end })
    mock.module("service.bag", { add = record("add") })
    mock.module("service.push", { to_player = record("push") })
    tracker = mock.fresh("task.tracker")
  end)

  it("advances, completes, pays and fails tasks in one action", function()
    local player = { id = 7, tasks = { list = {
      task(101, 4, "active", NOW), task(102, 19), task(203, 10), task(301, 0), task(201, 2, "active", NOW - 1),
      task(202, 0), task(203, 50, "done", NOW - 1),
    } } }
    assert.equal(2, tracker.advance(player, "kill", "wolf"))
    assert.same({
      task(101, 5, "done"), task(102, 20, "claimed"), task(203, 11), task(301, 0), task(201, 0, "failed", NOW - 1),
      task(202, 0), task(203, 50, "done", NOW - 1), task(103, 0),
    }, player.tasks.list)
    assert.same({ { player, { { id = "potion", count = 2 } }, "task" } }, calls.add)
    assert.same({ { 7, "tasks_changed", { 101, 102, 203, 201 } } }, calls.push)
    assert.same({ tasks = true }, player.dirty)
  end)

  it("caps progress and does not count the action for a task it unlocks", function()
    local rows = {
      { id = 1, trigger = "kill", goal = 5, auto_claim = true, next = 2 },
      { id = 2, trigger = "kill", goal = 20 },
    }
    mock.field(require("core.config"), "get", function(_, id) return rows[id] end)
    local player = { id = 7, tasks = { list = { task(1, 2) } } }
    assert.equal(1, tracker.advance(player, "kill", "wolf", 9))
    assert.same({ task(1, 5, "claimed"), task(2, 0) }, player.tasks.list)
    assert.same({ { 7, "tasks_changed", { 1 } } }, calls.push)
  end)

  it("stays quiet when a best value is only matched", function()
    local player = { id = 7, tasks = { list = { task(103, 20), task(103, 25) } } }
    assert.equal(0, tracker.advance(player, "combo", nil, 20))
    assert.same({ id = 7, tasks = { list = { task(103, 20), task(103, 25) } } }, player)
    assert.same({}, calls.push)
  end)

  it("ignores an amount of zero", function()
    local player = { id = 7, tasks = { list = { task(203, 3, "active", NOW - 1) } } }
    assert.equal(0, tracker.advance(player, "kill", "wolf", 0))
    assert.same({ id = 7, tasks = { list = { task(203, 3, "active", NOW - 1) } } }, player)
    assert.same({}, calls.push)
  end)
end)
