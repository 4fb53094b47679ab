local NOW = 1728000000 -- Friday 08:00 in the realm; game day 20000 began three hours ago
local calls

-- Replaces a collaborator's function, and notes its arguments under calls[name].
local function record(module, name, answer)
  mock.field(require(module), name, function(...)
    calls[name] = calls[name] or {}
    table.insert(calls[name], { ... })
    if answer then
      return answer(...)
    end
  end)
end

describe("tracker.advance", function()
  local tracker
  local ITEMS = { { id = "potion", count = 2 } }
  local ROWS = {
    { trigger = "kill", subject = "wolf", goal = 10 },
    { trigger = "kill", subject = "bear", goal = 10 },
    { trigger = "kill", goal = 20, auto_claim = true, items = ITEMS, next = 4 },
    { trigger = "kill", goal = 50 },
    { trigger = "chat", goal = 10 },
    { trigger = "kill", mode = "best", goal = 30 },
  }
  local function task(id, progress, state, deadline)
    return { id = id, progress = progress, state = state or "active", deadline = deadline }
  end
  local function owner(list) return { id = 7, tasks = { list = list } } end

  before_each(function()
    calls = {}
    mock.clock(NOW)
    mock.module("core.router", { register = function() end })
    mock.module("core.event", { on = function() end })
    mock.field(require("core.config"), "get", function(sheet, id) return sheet == "task" and ROWS[id] or nil end)
    record("model.player", "touch")
    record("service.bag", "add")
    record("service.push", "to_player")
    tracker = mock.fresh("task.tracker")
  end)

  it("advances, completes, pays and fails the right tasks", function()
    local player = owner({ task(1, 6, "active", NOW), task(2, 3), task(5, 3, "active", NOW - 1), task(5, 3),
      task(1, 10, "done", NOW - 5), task(6, 3), task(4, 45, "active", NOW + 1), task(3, 19) })
    assert.equal(2, tracker.advance(player, "kill", "wolf", 4))
    assert.same(owner({ task(1, 10, "done"), task(2, 3), task(5, 0, "failed", NOW - 1), task(5, 3),
      task(1, 10, "done", NOW - 5), task(6, 4), task(4, 49, "active", NOW + 1), task(3, 20, "claimed"),
      task(4, 0) }), player)
    assert.same({ add = { { player, ITEMS, "task" } }, touch = { { player, "tasks" } },
      to_player = { { 7, "tasks_changed", { 1, 5, 6, 4, 3 } } } }, calls)
  end)

  it("counts one by default", function()
    local player = owner({ task(4, 5) })
    assert.equal(0, tracker.advance(player, "kill"))
    assert.same(owner({ task(4, 6) }), player)
    assert.same({ touch = { { player, "tasks" } }, to_player = { { 7, "tasks_changed", { 4 } } } }, calls)
  end)

  it("is silent when a best value is not beaten", function()
    local player = owner({ task(6, 8), task(6, 12) })
    assert.equal(0, tracker.advance(player, "kill", "wolf", 8))
    assert.same(owner({ task(6, 8), task(6, 12) }), player)
    assert.same({}, calls)
  end)

  it("ignores an amount of zero", function()
    local player = owner({ task(4, 5, "active", NOW - 1) })
    assert.equal(0, tracker.advance(player, "kill", "wolf", 0))
    assert.same(owner({ task(4, 5, "active", NOW - 1) }), player)
    assert.same({}, calls)
  end)
end)
