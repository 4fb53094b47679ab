-- Replaces a collaborator for the current test and returns the list of its calls.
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

local NOW = 1728000000
local ITEMS = { { id = "potion", count = 2 } }
local ROWS = {
  { trigger = "kill", subject = "wolf", goal = 5, items = ITEMS },
  { trigger = "kill", goal = 20, auto_claim = true, items = ITEMS, next = 3 },
  { trigger = "kill", goal = 50 },
  { trigger = "kill", subject = "bear", goal = 5 },
  { trigger = "chat", goal = 5 },
  { trigger = "kill", mode = "best", goal = 30 },
  { trigger = "kill", mode = "best", goal = 30 },
  { trigger = "kill", mode = "best", goal = 30 },
  { trigger = "kill", goal = 9 },
  { trigger = "chat", goal = 9 },
}

local function task(id, progress, state, deadline)
  return { id = id, progress = progress, state = state or "active", deadline = deadline }
end

local function player_with(list)
  return { id = 77, tasks = { list = list } }
end

describe("advance", function()
  local tracker, pushed, added

  before_each(function()
    mock.clock(NOW)
    mock.module("core.router", { register = function() end })
    record("core.event", "on")
    record("core.config", "get", function(sheet, id) return sheet == "task" and ROWS[id] or nil end)
    pushed, added = record("service.push", "to_player"), record("service.bag", "add")
    tracker = mock.fresh("task.tracker")
  end)

  it("advances, completes, pays and fails each task by its own rules", function()
    local player = player_with({
      task(1, 2, "active", NOW), task(2, 19), task(4, 1), task(5, 1), task(6, 2, "active", NOW + 9),
      task(7, 3), task(8, 10), task(9, 9, "done", NOW - 5), task(10, 4, "active", NOW - 1),
    })
    assert.equal(2, tracker.advance(player, "kill", "wolf", 3))
    assert.same({
      task(1, 5, "done"), task(2, 20, "claimed"), task(4, 1), task(5, 1), task(6, 3, "active", NOW + 9),
      task(7, 3), task(8, 10), task(9, 9, "done", NOW - 5), task(10, 0, "failed", NOW - 1), task(3, 0),
    }, player.tasks.list)
    assert.same({ { player, ITEMS, "task" } }, added)
    assert.same({ { 77, "tasks_changed", { 1, 2, 6, 10 } } }, pushed)
  end)

  it("counts one by default and reports a single change", function()
    local player = player_with({ task(1, 3) })
    assert.equal(0, tracker.advance(player, "kill", "wolf"))
    assert.same({ task(1, 4) }, player.tasks.list)
    assert.same({ tasks = true }, player.dirty)
    assert.same({ { 77, "tasks_changed", { 1 } } }, pushed)
  end)

  it("does nothing for an amount of zero", function()
    local player = player_with({ task(1, 3, "active", NOW - 1) })
    assert.equal(0, tracker.advance(player, "kill", "wolf", 0))
    assert.same(player_with({ task(1, 3, "active", NOW - 1) }), player)
    assert.same({}, pushed)
  end)

  it("stays quiet when nothing changes", function()
    local player = player_with({ task(5, 1), task(3, 0, "failed") })
    assert.equal(0, tracker.advance(player, "kill", "wolf", 2))
    assert.same(player_with({ task(5, 1), task(3, 0, "failed") }), player)
    assert.same({}, pushed)
  end)
end)
