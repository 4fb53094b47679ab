local T0 = 1727989200 -- game day 20000, a Friday, begins: 05:00 in the realm

local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

-- Replaces a collaborator, and returns the list of the arguments of its calls.
local function record(module, name, answer)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = { ... }
    if answer then return answer(...) end
  end)
  return calls
end

local function sheet(name, rows)
  mock.module("config." .. name, rows)
  mock.module("core.config", mock.fresh("core.config"))
end

local function task(id, progress, state, deadline)
  return { id = id, progress = progress, state = state or "active", deadline = deadline }
end

describe("tracker.advance", function()
  local tracker, pushes, added

  before_each(function()
    mock.clock(T0)
    sheet("task", {
      { id = 1, trigger = "kill", subject = "wolf", goal = 10, auto_claim = true, next = 2,
        items = { { id = "ore", count = 3 } } },
      { id = 2, trigger = "kill", goal = 20 },
      { id = 3, trigger = "kill", goal = 8 },
      { id = 4, trigger = "kill", subject = "bear", goal = 9 },
      { id = 5, trigger = "chat", goal = 9 },
      { id = 6, trigger = "kill", mode = "best", goal = 30 },
      { id = 7, trigger = "kill", mode = "best", goal = 30 },
      { id = 8, trigger = "kill", goal = 11 },
      { id = 9, trigger = "kill", goal = 11 },
      { id = 10, trigger = "kill", goal = 11 },
    })
    pushes = record("service.push", "to_player")
    added = record("service.bag", "add")
    record("core.router", "register")
    record("core.event", "on")
    tracker = mock.fresh("task.tracker")
  end)

  it("advances, completes, pays and fails each task by its own row", function()
    local player = { id = 7, tasks = { list = {
      task(1, 6), task(3, 7, "active", T0), task(4, 3), task(5, 3), task(6, 3), task(7, 4),
      task(9, 3, "active", T0 - 1), task(10, 11, "done", T0 - 1), task(8, 6, "active", T0 + 1),
    } } }
    assert.equal(2, tracker.advance(player, "kill", "wolf", 4))
    assert.same({
      task(1, 10, "claimed"), task(3, 8, "done"), task(4, 3), task(5, 3), task(6, 4), task(7, 4),
      task(9, 0, "failed", T0 - 1), task(10, 11, "done", T0 - 1), task(8, 10, "active", T0 + 1), task(2, 0),
    }, player.tasks.list)
    assert.same({ tasks = true }, player.dirty)
    assert.same({ { 7, "tasks_changed", { 1, 3, 6, 9, 8 } } }, pushes)
    assert.same({ { player, { { id = "ore", count = 3 } }, "task" } }, added)
  end)

  it("counts one when no amount is given", function()
    local player = { id = 7, tasks = { list = { task(2, 5) } } }
    assert.equal(0, tracker.advance(player, "kill"))
    assert.same({ id = 7, tasks = { list = { task(2, 6) } }, dirty = { tasks = true } }, player)
    assert.same({ { 7, "tasks_changed", { 2 } } }, pushes)
  end)

  it("ignores an amount of zero altogether", function()
    local player = { id = 7, tasks = { list = { task(2, 5, "active", T0 - 1) } } }
    local before = copy(player)
    assert.equal(0, tracker.advance(player, "kill", "wolf", 0))
    assert.same(before, player)
    assert.same({}, pushes)
  end)

  it("saves and sends nothing when no task changes", function()
    local player = { id = 7, tasks = { list = { task(6, 9), task(5, 3) } } }
    local before = copy(player)
    assert.equal(0, tracker.advance(player, "kill", "wolf", 4))
    assert.same(before, player)
    assert.same({}, pushes)
  end)
end)
