local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

-- Replaces a collaborator's function; returns the list of argument lists it is called with.
local function record(module, name, answer)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = copy({ ... })
    if answer then return answer(...) end
  end)
  return calls
end

-- Serves a design sheet from these rows.
local function sheet(name, rows)
  mock.module("config." .. name, rows)
  mock.module("core.config", mock.fresh("core.config"))
end

-- Loads a module anew; also returns the routes and listeners that it registers.
local function boot(name)
  local hooks = {}
  mock.field(require("core.router"), "register", function(prefix, handlers)
    for key, handler in pairs(handlers) do hooks[prefix .. "." .. key] = handler end
  end)
  mock.field(require("core.event"), "on", function(key, listener) hooks[key] = listener end)
  return mock.fresh(name), hooks
end

describe("advance", function()
  local NOW = 1728000000
  local M, player, pushes, adds
  before_each(function()
    mock.clock(NOW)
    pushes, adds = record("service.push", "to_player"), record("service.bag", "add")
    M = boot("task.tracker")
  end)
  local function task(id, progress, state, deadline)
    return { id = id, progress = progress, state = state or "active", deadline = deadline }
  end
  local function give(...) player = { id = 7, tasks = { list = { ... } } } end
  local function expect(list, changed)
    assert.same({ id = 7, tasks = { list = list }, dirty = { tasks = true } }, player)
    assert.same({ { 7, "tasks_changed", changed } }, pushes)
  end
  local function ignored(...)
    local before = copy(player)
    assert.equal(0, M.advance(player, ...))
    assert.same(before, player)
    assert.same({}, pushes)
    assert.same({}, adds)
  end

  it("counts one by default", function()
    give(task(101, 3, "active", NOW + 5))
    assert.equal(0, M.advance(player, "kill", "wolf"))
    expect({ task(101, 4, "active", NOW + 5) }, { 101 })
  end)
  it("ignores amounts that are not positive", function()
    give(task(101, 3), task(301, 0, "active", NOW - 1))
    ignored("kill", "wolf", 0)
    ignored("kill", "wolf", -1)
  end)
  it("ignores other triggers and subjects", function()
    give(task(101, 3), task(201, 0))
    ignored("chat", "wolf")
    ignored("kill", "bear")
    ignored("kill")
  end)
  it("ignores tasks that are not active", function()
    give(task(101, 5, "done"), task(102, 20, "claimed", NOW - 1), task(203, 0, "failed"))
    ignored("kill", "wolf")
  end)
  it("advances every match, any subject if the row has none", function()
    give(task(101, 0), task(201, 1), task(203, 10))
    assert.equal(0, M.advance(player, "kill", "wolf", 3))
    expect({ task(101, 3), task(201, 1), task(203, 13) }, { 101, 203 })
  end)
  it("completes at the goal, clamps past it and does not pay", function()
    give(task(101, 2), task(203, 49))
    assert.equal(2, M.advance(player, "kill", "wolf", 3))
    expect({ task(101, 5, "done"), task(203, 50, "done") }, { 101, 203 })
    assert.same({}, adds)
  end)
  it("still counts at the deadline, and clears it", function()
    give(task(301, 0, "active", NOW))
    assert.equal(1, M.advance(player, "kill", "bandit_chief"))
    expect({ task(301, 1, "done") }, { 301 })
  end)
  it("fails overdue tasks whatever the trigger", function()
    give(task(203, 1), task(101, 4, "active", NOW - 1), task(201, 2, "active", NOW - 99))
    assert.equal(0, M.advance(player, "kill", "wolf"))
    expect({ task(203, 2), task(101, 0, "failed", NOW - 1), task(201, 0, "failed", NOW - 99) }, { 203, 101, 201 })
  end)
  it("keeps the best single value", function()
    give(task(103, 20))
    ignored("combo", nil, 19)
    ignored("combo", nil, 20)
    assert.equal(0, M.advance(player, "combo", nil, 21))
    expect({ task(103, 21) }, { 103 })
  end)
  it("completes a best task", function()
    give(task(103, 20))
    assert.equal(1, M.advance(player, "combo", nil, 45))
    expect({ task(103, 30, "done") }, { 103 })
    assert.same({}, adds)
  end)
  it("pays an auto-claim task and starts the next", function()
    give(task(102, 19))
    assert.equal(1, M.advance(player, "kill", "bear"))
    expect({ task(102, 20, "claimed"), task(103, 0) }, { 102 })
    assert.equal(1, #adds)
    assert.equal(7, adds[1][1].id)
    assert.same({ { { id = "potion", count = 2 } }, "task" }, { adds[1][2], adds[1][3] })
  end)
  it("does not pay an unfinished auto-claim task", function()
    give(task(102, 18))
    assert.equal(0, M.advance(player, "kill"))
    expect({ task(102, 19) }, { 102 })
    assert.same({}, adds)
  end)
  it("does not count the action for a task it unlocks", function()
    sheet("task", { { id = 1, trigger = "kill", goal = 1, auto_claim = true, next = 2 },
      { id = 2, trigger = "kill", goal = 5 } })
    M = boot("task.tracker")
    give(task(1, 0))
    assert.equal(1, M.advance(player, "kill"))
    expect({ task(1, 1, "claimed"), task(2, 0) }, { 1 })
  end)
end)
