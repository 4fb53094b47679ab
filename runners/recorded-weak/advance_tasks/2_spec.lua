local RESET = 1727989200 -- game day 20000, a Friday, begins: 05:00 at UTC+8
local NOW = RESET + 7 * 3600

-- Replaces a collaborator's function, and returns the list of its calls' arguments.
local function capture(module, name, answer)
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
  local tracker, pushes, added
  local ITEMS = { { id = "potion", count = 2 } }

  local function task(id, progress, state, deadline)
    return { id = id, progress = progress, state = state or "active", deadline = deadline }
  end

  before_each(function()
    mock.clock(NOW)
    capture("core.router", "register")
    capture("core.event", "on")
    pushes = capture("service.push", "to_player")
    added = capture("service.bag", "add")
    local rows = {
      { id = 1, trigger = "kill", subject = "wolf", goal = 10 },
      { id = 2, trigger = "kill", goal = 20, auto_claim = true, next = 3, items = ITEMS },
      { id = 3, trigger = "kill", goal = 50 },
      { id = 4, trigger = "kill", mode = "best", goal = 30 },
      { id = 5, trigger = "kill", subject = "bear", goal = 9 },
      { id = 6, trigger = "chat", goal = 9 },
      { id = 7, trigger = "kill", goal = 8 },
      { id = 8, trigger = "chat", goal = 9 },
    }
    capture("core.config", "get", function(sheet, id)
      return sheet == "task" and rows[id] or nil
    end)
    tracker = mock.fresh("task.tracker")
  end)

  it("advances, completes, pays and fails tasks in one action", function()
    local player = { id = 77, tasks = { list = {
      task(1, 6, "active", NOW), task(8, 3, "active", NOW - 1), task(4, 3), task(5, 3), task(6, 3),
      task(7, 8, "done", NOW - 5), task(2, 18),
    } } }
    assert.equal(2, tracker.advance(player, "kill", "wolf", 4))
    assert.same({
      task(1, 10, "done"), task(8, 0, "failed", NOW - 1), task(4, 4), task(5, 3), task(6, 3),
      task(7, 8, "done", NOW - 5), task(2, 20, "claimed"), task(3, 0),
    }, player.tasks.list)
    assert.same({ tasks = true }, player.dirty)
    assert.same({ { 77, "tasks_changed", { 1, 8, 4, 2 } } }, pushes)
    assert.same({ { player, ITEMS, "task" } }, added)
  end)

  it("counts one by default", function()
    local player = { id = 77, tasks = { list = { task(1, 8, "active", NOW + 1) } } }
    assert.equal(0, tracker.advance(player, "kill", "wolf"))
    assert.same({ task(1, 9, "active", NOW + 1) }, player.tasks.list)
    assert.same({ tasks = true }, player.dirty)
    assert.same({ { 77, "tasks_changed", { 1 } } }, pushes)
  end)

  it("ignores an amount of zero", function()
    local player = { id = 77, tasks = { list = { task(1, 3, "active", NOW - 1) } } }
    assert.equal(0, tracker.advance(player, "kill", "wolf", 0))
    assert.same({ id = 77, tasks = { list = { task(1, 3, "active", NOW - 1) } } }, player)
    assert.same({}, pushes)
  end)

  it("changes nothing when a best value is only equalled", function()
    local player = { id = 77, tasks = { list = { task(4, 12) } } }
    assert.equal(0, tracker.advance(player, "kill", "wolf", 12))
    assert.same({ id = 77, tasks = { list = { task(4, 12) } } }, player)
    assert.same({}, pushes)
  end)
end)
