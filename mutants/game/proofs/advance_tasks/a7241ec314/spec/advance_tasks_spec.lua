-- Replaces a collaborator for one test and returns the list of its calls' arguments.
local function record(module, name, answer)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = { ... }
    if answer then
      return answer(...)
    end
  end)
  return calls
end

describe("tracker.advance", function()
  local NOW = 1728000000
  local tracker, pushes, added

  local function task(id, progress, state, deadline)
    return { id = id, progress = progress, state = state or "active", deadline = deadline }
  end

  before_each(function()
    mock.clock(NOW)
    pushes = record("service.push", "to_player")
    added = record("service.bag", "add")
    tracker = require("task.tracker")
  end)

  it("counts one by default, completing, paying and expiring tasks", function()
    local player = { id = 7, tasks = { list = {
      task(101, 4, "active", NOW), task(102, 19), task(203, 3, "active", NOW + 5),
      task(301, 0), task(201, 2, "active", NOW - 1), task(202, 0), task(204, 1, "done", NOW - 1),
    } } }
    assert.equal(2, tracker.advance(player, "kill", "wolf"))
    assert.same({
      task(101, 5, "done"), task(102, 20, "claimed"), task(203, 4, "active", NOW + 5),
      task(301, 0), task(201, 0, "failed", NOW - 1), task(202, 0), task(204, 1, "done", NOW - 1),
      task(103, 0),
    }, player.tasks.list)
    assert.same({ { player, { { id = "potion", count = 2 } }, "task" } }, added)
    assert.same({ { 7, "tasks_changed", { 101, 102, 203, 201 } } }, pushes)
    assert.same({ tasks = true }, player.dirty)
  end)

  it("caps a best value at the goal and does not count it for the task it unlocks", function()
    local rows = {
      { id = 1, trigger = "combo", mode = "best", goal = 10, auto_claim = true, next = 2 },
      { id = 2, trigger = "combo", goal = 50 },
    }
    record("core.config", "get", function(_, id) return rows[id] end)
    local player = { id = 7, tasks = { list = { task(1, 4) } } }
    assert.equal(1, tracker.advance(player, "combo", nil, 12))
    assert.same({ task(1, 10, "claimed"), task(2, 0) }, player.tasks.list)
    assert.same({ { 7, "tasks_changed", { 1 } } }, pushes)
    assert.same({ tasks = true }, player.dirty)
  end)

  it("stays quiet when a best value is only matched", function()
    local player = { id = 7, tasks = { list = { task(103, 29) } } }
    assert.equal(0, tracker.advance(player, "combo", nil, 29))
    assert.same({ id = 7, tasks = { list = { task(103, 29) } } }, player)
    assert.same({}, pushes)
  end)

  it("does nothing at all for an amount of zero", function()
    local player = { id = 7, tasks = { list = { task(101, 2, "active", NOW - 1) } } }
    assert.equal(0, tracker.advance(player, "kill", "wolf", 0))
    assert.same({ id = 7, tasks = { list = { task(101, 2, "active", NOW - 1) } } }, player)
    assert.same({}, pushes)
  end)
end)
