local function copy(value)
  if type(value) ~= "table" then
    return value
  end
  local result = {}
  for key, item in pairs(value) do
    result[key] = copy(item)
  end
  return result
end

-- Replaces a function for one test; returns the list of its calls, with arguments as they were then.
local function record(module, name, behaviour)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = copy({ ... })
    if behaviour then
      return behaviour(...)
    end
  end)
  return calls
end

describe("task advance", function()
  local NOW = 1700000000
  local tracker, player, pushes, adds
  local function task(id, progress, state, deadline)
    return { id = id, progress = progress, state = state or "active", deadline = deadline }
  end
  local function given(...)
    player = { id = 7, tasks = { list = { ... } } }
  end
  local function expect(list, changed)
    assert.same({ id = 7, tasks = { list = list }, dirty = changed and { tasks = true } }, player)
    assert.same(changed and { { 7, "tasks_changed", changed } } or {}, pushes)
  end
  before_each(function()
    mock.clock(NOW)
    mock.module("core.router", { register = function() end })
    mock.module("core.event", { on = function() end, emit = function() end })
    pushes, adds = record("service.push", "to_player"), record("service.bag", "add")
    tracker = mock.fresh("task.tracker")
  end)

  it("counts one by default", function()
    given(task(101, 2))
    assert.equal(0, tracker.advance(player, "kill", "wolf"))
    expect({ task(101, 3) }, { 101 })
  end)
  it("does nothing at all for amounts that are not positive", function()
    given(task(101, 2), task(301, 0, "active", NOW - 1))
    assert.equal(0, tracker.advance(player, "kill", "wolf", 0))
    assert.equal(0, tracker.advance(player, "kill", "wolf", -2))
    expect({ task(101, 2), task(301, 0, "active", NOW - 1) })
  end)
  it("ignores other triggers and subjects", function()
    given(task(101, 2), task(201, 1))
    assert.equal(0, tracker.advance(player, "kill", "bear"))
    assert.equal(0, tracker.advance(player, "kill"))
    assert.equal(0, tracker.advance(player, "jump", "wolf"))
    expect({ task(101, 2), task(201, 1) })
  end)
  it("advances every match, keeping deadlines", function()
    given(task(101, 1, "active", NOW + 5), task(201, 0), task(203, 10))
    assert.equal(0, tracker.advance(player, "kill", "wolf", 3))
    expect({ task(101, 4, "active", NOW + 5), task(201, 0), task(203, 13) }, { 101, 203 })
  end)
  it("leaves inactive tasks alone", function()
    given(task(101, 5, "done", NOW - 1), task(102, 20, "claimed"), task(203, 0, "failed"))
    assert.equal(0, tracker.advance(player, "kill", "wolf"))
    expect({ task(101, 5, "done", NOW - 1), task(102, 20, "claimed"), task(203, 0, "failed") })
  end)
  it("completes at the goal, even in the last second", function()
    given(task(101, 4, "active", NOW))
    assert.equal(1, tracker.advance(player, "kill", "wolf"))
    expect({ task(101, 5, "done") }, { 101 })
  end)
  it("caps progress and counts every completion", function()
    given(task(101, 4), task(203, 45))
    assert.equal(2, tracker.advance(player, "kill", "wolf", 9))
    expect({ task(101, 5, "done"), task(203, 50, "done") }, { 101, 203 })
  end)
  it("fails overdue tasks, whatever the action", function()
    given(task(101, 4, "active", NOW - 1), task(203, 1), task(201, 2, "active", NOW - 99))
    assert.equal(0, tracker.advance(player, "kill", "wolf"))
    expect({ task(101, 0, "failed", NOW - 1), task(203, 2), task(201, 0, "failed", NOW - 99) }, { 101, 203, 201 })
  end)
  it("ignores a value that is no new best", function()
    given(task(103, 20))
    assert.equal(0, tracker.advance(player, "combo", nil, 20))
    assert.equal(0, tracker.advance(player, "combo", nil, 15))
    expect({ task(103, 20) })
  end)
  it("keeps a new best", function()
    given(task(103, 20))
    assert.equal(0, tracker.advance(player, "combo", nil, 21))
    expect({ task(103, 21) }, { 103 })
  end)
  it("does not pay a task that must be claimed", function()
    given(task(103, 20))
    assert.equal(1, tracker.advance(player, "combo", nil, 31))
    expect({ task(103, 30, "done") }, { 103 })
    assert.same({}, adds)
  end)
  it("pays an auto-claimed task and starts the next", function()
    given(task(102, 19))
    assert.equal(1, tracker.advance(player, "kill", "bear"))
    expect({ task(102, 20, "claimed"), task(103, 0) }, { 102 })
    assert.equal(1, #adds)
    assert.equal(7, adds[1][1].id)
    assert.same({ { id = "potion", count = 2 } }, adds[1][2])
  end)
  it("does not pay an unfinished auto-claimed task", function()
    given(task(102, 18))
    assert.equal(0, tracker.advance(player, "kill"))
    expect({ task(102, 19) }, { 102 })
    assert.same({}, adds)
  end)
  it("does not count the action for a task that it unlocks", function()
    local rows = {
      { id = 1, trigger = "kill", goal = 1, auto_claim = true, next = 2 },
      { id = 2, trigger = "kill", goal = 3 },
    }
    record("core.config", "get", function(_, id) return rows[id] end)
    given(task(1, 0))
    assert.equal(1, tracker.advance(player, "kill"))
    expect({ task(1, 1, "claimed"), task(2, 0) }, { 1 })
  end)
  it("copes with an empty list", function()
    given()
    assert.equal(0, tracker.advance(player, "kill"))
    expect({})
  end)
end)
