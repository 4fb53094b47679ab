local HOUR, DAY = 3600, 86400
local RESET = 1727989200 -- start of game day 20000: a Friday, 05:00 in the realm (UTC+8)
local NOW = RESET + 7 * HOUR
local clock, sent, emitted, listeners, routes

local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

-- Stops the clock and records what leaves the module under test.
local function isolate()
  clock = mock.clock(NOW)
  sent, emitted, listeners, routes = {}, {}, {}, {}
  mock.field(require("core.rpc"), "send", function(...) sent[#sent + 1] = copy({ ... }) end)
  mock.field(require("core.event"), "emit", function(...) emitted[#emitted + 1] = { ... } end)
  mock.field(require("core.event"), "on", function(name, fn) listeners[name] = fn end)
  mock.field(require("core.router"), "register", function(prefix, handlers) routes[prefix] = handlers end)
end

describe("task migration", function()
  before_each(function()
    isolate()
    mock.fresh("task.migrate")
  end)
  local function migrate(player)
    player.id = 7
    listeners.player_loaded(player)
    return player
  end
  local function task(id, progress, state, deadline)
    return { id = id, progress = progress, state = state, deadline = deadline }
  end
  local function v1(quests) return migrate({ quests = quests }).tasks.list end
  local function v2(list) return migrate({ tasks = { version = 2, list = list } }).tasks.list end
  local FIRST = task(101, 0, "active")
  it("leaves a current save alone", function()
    local player = { id = 7, tasks = { version = 3, day = 5, list = { task(201, 3, "done") } }, quests = {} }
    assert.same(player, migrate(copy(player)))
  end)
  it("gives a new player the first task", function()
    assert.same({ id = 7, tasks = { version = 3, list = { FIRST }, chests = {} }, dirty = { tasks = true } }, migrate({}))
  end)
  it("converts version 1", function()
    local player = migrate({ quests = { { id = "1", progress = 9, done = 1 }, { id = 2, progress = 25, done = 0 },
      { id = 3, progress = 29, state = 2, deadline = 5000 }, { id = "50", progress = 3 }, { id = "203" } } })
    assert.same({ id = 7, dirty = { tasks = true }, tasks = { version = 3, chests = {}, list = {
      task(101, 5, "claimed"), task(102, 20, "done"), task(103, 29, "active"), task(201, 3, "done"),
      task(203, 0, "active") } } }, player)
  end)
  it("keeps a taken reward claimed below the goal", function()
    assert.same({ task(102, 1, "claimed") }, v1({ { id = 2, progress = 1, done = 1 } }))
  end)
  it("drops unknown tasks and goes on", function()
    assert.same({ task(102, 0, "active") }, v1({ { id = 999 }, { id = "junk" }, { id = 2 } }))
    assert.same({ FIRST }, v1({ { id = 4 } }))
  end)
  it("puts the first task ahead when there is no story task", function()
    assert.same({ FIRST, task(201, 1, "active"), task(301, 0, "active") }, v1({ { id = 50, progress = 1 }, { id = 301 } }))
  end)
  it("counts ids below 200 as story", function()
    mock.module("core.config", { get = function(_, id) return { id = id, goal = 5 } end })
    mock.fresh("task.migrate")
    assert.same({ task(199, 0, "active") }, v1({ { id = 199 } }))
    assert.same({ FIRST, task(200, 0, "active") }, v1({ { id = 200 } }))
  end)
  it("names version 2 states", function()
    assert.same({ task(101, 5, "active"), task(102, 2, "done"), task(103, 0, "claimed"), task(201, 0, "active"),
      task(202, 0, "active") }, v2({ { id = 101, progress = 8, state = 0 }, { id = 102, progress = 2, state = 1 },
      { id = 103, state = 2 }, { id = 201, state = 9 }, { id = 202, done = 1 } }))
  end)
  it("turns positive deadlines into seconds", function()
    for _, c in ipairs({ { 1728000000999, 1728000000 }, { 1, 0 }, { 0 }, { -1 } }) do
      assert.same({ task(101, 0, "active", c[2]) }, v2({ { id = 101, state = 0, deadline = c[1] } }))
    end
  end)
  it("keeps chests and prefers the list to leftover quests", function()
    local player = migrate({ quests = { { id = 3 } },
      tasks = { version = 2, chests = { [2] = true }, list = { { id = 102, state = 0 } } } })
    assert.same({ version = 3, chests = { [2] = true }, list = { task(102, 0, "active") } }, player.tasks)
    assert.is_nil(player.quests)
  end)
end)
