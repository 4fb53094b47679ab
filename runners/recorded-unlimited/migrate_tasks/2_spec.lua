local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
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

describe("task migration", function()
  local migrate
  before_each(function() migrate = select(2, boot("task.migrate")).player_loaded end)
  local function task(id, progress, state, deadline)
    return { id = id, progress = progress, state = state, deadline = deadline }
  end
  local FIRST = task(101, 0, "active")
  local function check(player, list, chests)
    player.id = 7
    migrate(player)
    assert.same({ id = 7, tasks = { version = 3, list = list, chests = chests or {} }, dirty = { tasks = true } },
      player)
  end
  local function v2(list) return { tasks = { version = 2, list = list } } end

  it("leaves a current save alone", function()
    local player = { id = 7, tasks = { version = 3, list = { task(201, 1, "failed") }, day = 4 }, quests = {} }
    local before = copy(player)
    migrate(player)
    assert.same(before, player)
  end)
  it("starts a new player on the first task", function() check({}, { FIRST }) end)
  it("renumbers, reads string ids and drops unknown ones", function()
    check({ quests = { { id = "1", progress = 4 }, { id = 999 }, { id = 2 }, { id = "junk" }, { id = 3, progress = 1 },
      { id = "50", progress = 2 }, { id = "203", progress = 9 } } },
      { task(101, 4, "active"), task(102, 0, "active"), task(103, 1, "active"), task(201, 2, "active"),
        task(203, 9, "active") })
  end)
  it("derives version 1 states", function()
    check({ quests = { { id = 1, progress = 5, done = 0 }, { id = 2, progress = 99 }, { id = 3, progress = 40, done = 1 },
      { id = 201, progress = 1, done = 1 }, { id = 203, progress = 49, done = 0, state = 2, deadline = 5000 } } },
      { task(101, 5, "done"), task(102, 20, "done"), task(103, 30, "claimed"), task(201, 1, "claimed"),
        task(203, 49, "active") })
  end)
  it("puts the first task in front when there is no story task", function()
    check({ quests = { { id = 50 }, { id = 301 }, { id = 150 } } },
      { FIRST, task(201, 0, "active"), task(301, 0, "active") })
  end)
  it("finds a story task anywhere", function()
    check({ quests = { { id = 201 }, { id = 103 }, { id = 203 } } },
      { task(201, 0, "active"), task(103, 0, "active"), task(203, 0, "active") })
  end)
  it("counts ids below 200 as story", function()
    sheet("task", { { id = 199, goal = 1 }, { id = 200, goal = 1 } })
    migrate = select(2, boot("task.migrate")).player_loaded
    check({ quests = { { id = 199 } } }, { task(199, 0, "active") })
    check({ quests = { { id = 200 } } }, { FIRST, task(200, 0, "active") })
  end)
  it("names version 2 states", function()
    check(v2({ task(101, 9, 0), task(102, 3, 1), task(103, 30, 2), task(201, 1, 7), { id = 203, done = 1 } }),
      { task(101, 5, "active"), task(102, 3, "done"), task(103, 30, "claimed"), task(201, 1, "active"),
        task(203, 0, "active") })
  end)
  it("converts deadlines to seconds", function()
    check(v2({ task(101, 0, 0, 1728000000999), task(102, 0, 0, 0), task(103, 0, 0, -1), task(201, 0, 0, 1) }),
      { task(101, 0, "active", 1728000000), task(102, 0, "active"), task(103, 0, "active"), task(201, 0, "active", 0) })
  end)
  it("prefers the list to old quests and keeps the chests", function()
    check({ tasks = { version = 2, list = { task(102, 1, 0) }, chests = { true } }, quests = { { id = 3 } } },
      { task(102, 1, "active") }, { true })
  end)
end)
