local saved = {}

-- With no module given, the next `require` loads the real one afresh.
local function mock(name, module)
  saved[name] = saved[name] or { package.loaded[name] }
  package.loaded[name] = module
end

local function restore()
  for name, entry in pairs(saved) do
    package.loaded[name] = entry[1]
  end
  saved = {}
end

local calls

local function recorder(name)
  calls[name] = {}
  return function(...)
    table.insert(calls[name], { ... })
  end
end

describe("advance", function()
  local now, advance = 1000, nil

  local function task(id, progress, state, deadline)
    return { id = id, progress = progress, state = state or "active", deadline = deadline }
  end

  local function player(...)
    return { id = 7, tasks = { list = { ... } } }
  end

  before_each(function()
    calls = {}
    mock("core.clock", { now = function() return now end })
    mock("core.router", { register = function() end })
    mock("core.event", { on = function() end })
    mock("service.bag", { add = recorder("add") })
    mock("service.push", { to_player = recorder("push") })
    mock("task.tracker")
    advance = require("task.tracker").advance
  end)
  after_each(restore)

  it("ignores amounts that are not positive", function()
    local p = player(task(101, 1), task(301, 0, "active", 1))
    assert.equal(0, advance(p, "kill", "wolf", 0))
    assert.equal(0, advance(p, "kill", "wolf", -1))
    assert.same(player(task(101, 1), task(301, 0, "active", 1)), p)
  end)

  it("adds one to the active tasks that match", function()
    local p = player(task(101, 3), task(301, 0), task(201, 0), task(102, 2, "failed"), task(203, 8))
    assert.equal(0, advance(p, "kill", "wolf"))
    assert.same({ task(101, 4), task(301, 0), task(201, 0), task(102, 2, "failed"), task(203, 9) }, p.tasks.list)
    assert.same({ { 7, "tasks_changed", { 101, 203 } } }, calls.push)
    assert.same({ tasks = true }, p.dirty)
  end)

  it("completes at the goal, up to the deadline's last second", function()
    local p = player(task(101, 2, "active", now), task(203, 49))
    assert.equal(2, advance(p, "kill", "wolf", 3))
    assert.same({ task(101, 5, "done"), task(203, 50, "done") }, p.tasks.list)
    assert.same({}, calls.add)
  end)

  it("fails overdue tasks on any action", function()
    local p = player(task(101, 4, "active", now - 1), task(301, 0, "active", 5))
    assert.equal(0, advance(p, "chat"))
    assert.same({ task(101, 0, "failed", now - 1), task(301, 0, "failed", 5) }, p.tasks.list)
    assert.same({ { 7, "tasks_changed", { 101, 301 } } }, calls.push)
  end)

  it("keeps only a better value in best mode", function()
    local p = player(task(103, 20))
    advance(p, "combo", nil, 20)
    advance(p, "combo", nil, 15)
    assert.same(player(task(103, 20)), p)
    assert.same({}, calls.push)
    advance(p, "combo", nil, 21)
    assert.same({ task(103, 21) }, p.tasks.list)
    assert.same({ { 7, "tasks_changed", { 103 } } }, calls.push)
  end)

  it("pays an automatic task and starts the next", function()
    local p = player(task(102, 19))
    assert.equal(1, advance(p, "kill", "boar"))
    assert.same({ task(102, 20, "claimed"), task(103, 0) }, p.tasks.list)
    assert.same({ { p, { { id = "potion", count = 2 } }, "task" } }, calls.add)
  end)

  it("does not count an action without a subject for a task that has one", function()
    local p = player(task(101, 1), task(203, 1))
    advance(p, "kill")
    assert.same({ task(101, 1), task(203, 2) }, p.tasks.list)
  end)

  it("keeps the deadline until the goal is reached", function()
    local p = player(task(101, 1, "active", now + 60))
    advance(p, "kill", "wolf")
    assert.same({ task(101, 2, "active", now + 60) }, p.tasks.list)
  end)
end)
