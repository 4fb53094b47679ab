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

describe("task migration", function()
  local migrate
  local function task(id, progress, state, deadline)
    return { id = id, progress = progress, state = state, deadline = deadline }
  end
  local FIRST = task(101, 0, "active")
  local function check(player, list, chests)
    player.id = 7
    migrate(player)
    assert.same({ id = 7, dirty = { tasks = true }, tasks = { version = 3, list = list, chests = chests or {} } },
      player)
  end
  local function v2(list)
    return { tasks = { version = 2, list = list } }
  end
  before_each(function()
    local listeners = {}
    record("core.event", "on", function(name, fn) listeners[name] = fn end)
    mock.fresh("task.migrate")
    migrate = listeners.player_loaded
  end)

  it("leaves a current save alone", function()
    local player = { id = 7, quests = {}, tasks = { version = 3, day = 4, list = { task(201, 1, "failed") } } }
    local before = copy(player)
    migrate(player)
    assert.same(before, player)
  end)
  it("gives a new player the first task", function()
    check({}, { FIRST })
  end)
  it("renumbers ids, which may be strings", function()
    check({ quests = { { id = "1", progress = 2 }, { id = 2 }, { id = 3 }, { id = "50" }, { id = "203" } } },
      { task(101, 2, "active"), task(102, 0, "active"), task(103, 0, "active"), task(201, 0, "active"),
        task(203, 0, "active") })
  end)
  it("derives version 1 states and caps progress", function()
    check({ quests = {
      { id = 101, progress = 5, done = 0 }, { id = 102, progress = 19, done = 0 }, { id = 103, progress = 99 },
      { id = 201, progress = 8, done = 1 }, { id = 203, progress = 2, done = 1 }, { id = 204, done = 2 },
    } }, { task(101, 5, "done"), task(102, 19, "active"), task(103, 30, "done"), task(201, 3, "claimed"),
      task(203, 2, "claimed"), task(204, 0, "active") })
  end)
  it("ignores version 2 fields in version 1", function()
    check({ quests = { { id = 101, state = 2, deadline = 5000 } } }, { FIRST })
  end)
  it("drops unknown tasks and goes on", function()
    check({ quests = { { id = 99 }, { id = "junk" }, { id = 201 } } }, { FIRST, task(201, 0, "active") })
  end)
  it("puts the first task in front when there is no story task", function()
    check({ quests = { { id = 50 }, { id = 301 } } }, { FIRST, task(201, 0, "active"), task(301, 0, "active") })
  end)
  it("finds a story task anywhere in the list", function()
    check({ quests = { { id = 201 }, { id = 103 }, { id = 203 } } },
      { task(201, 0, "active"), task(103, 0, "active"), task(203, 0, "active") })
  end)
  it("counts ids below 200 as story", function()
    record("core.config", "get", function(_, id) return { id = id, goal = 5 } end)
    check({ quests = { { id = 199 } } }, { task(199, 0, "active") })
    check({ quests = { { id = 200 } } }, { FIRST, task(200, 0, "active") })
  end)
  it("names version 2 states", function()
    check(v2({ task(101, 9, 0), task(102, 3, 1), task(103, 4, 2), task(201, 3, 9), { id = 203, done = 1 } }),
      { task(101, 5, "active"), task(102, 3, "done"), task(103, 4, "claimed"), task(201, 3, "active"),
        task(203, 0, "active") })
  end)
  it("converts deadlines to seconds", function()
    check(v2({ task(101, 0, 0, 1700000000999), task(102, 0, 0, 0), task(103, 0, 0, -1), task(201, 0, 0, 1) }),
      { task(101, 0, "active", 1700000000), task(102, 0, "active"), task(103, 0, "active"),
        task(201, 0, "active", 0) })
  end)
  it("keeps chests and prefers the newer list", function()
    check({ quests = { { id = 103 } }, tasks = { version = 2, list = { task(102, 1, 0) }, chests = { [2] = true } } },
      { task(102, 1, "active") }, { [2] = true })
  end)
end)
