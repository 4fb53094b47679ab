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

describe("task migration", function()
  local listeners = {}

  local function loaded(p)
    listeners.player_loaded(p)
    return p
  end

  local function task(id, progress, state, deadline)
    return { id = id, progress = progress, state = state, deadline = deadline }
  end

  before_each(function()
    local rows = { [199] = { id = 199, goal = 5 }, [200] = { id = 200, goal = 5 } }
    for _, row in ipairs(require("config.task")) do
      rows[row.id] = row
    end
    mock("core.config", { get = function(sheet, id) return sheet == "task" and rows[id] or nil end })
    mock("core.event", { on = function(name, listener) listeners[name] = listener end })
    mock("task.migrate")
    require("task.migrate")
  end)
  after_each(restore)

  it("leaves a current save alone", function()
    assert.same({ tasks = { version = 3, list = {} } }, loaded({ tasks = { version = 3, list = {} } }))
  end)

  it("starts a new player on the first task", function()
    assert.same({
      tasks = { version = 3, list = { task(101, 0, "active") }, chests = {} },
      dirty = { tasks = true },
    }, loaded({}))
  end)

  it("converts version 1", function()
    local p = loaded({ quests = {
      { id = "1", progress = 9, done = 1 }, { id = 999 }, { id = 2, progress = 20, done = 0 },
      { id = "103", progress = 29 }, { id = 203, progress = 70 }, { id = 50, deadline = 5000 },
    } })
    assert.same({
      task(101, 5, "claimed"), task(102, 20, "done"), task(103, 29, "active"),
      task(203, 50, "done"), task(201, 0, "active"),
    }, p.tasks.list)
    assert.is_nil(p.quests)
  end)

  it("converts version 2, ignoring leftover quests", function()
    local p = loaded({ quests = { { id = 1 } }, tasks = { version = 2, chests = { true }, list = {
      { id = 102, progress = 3, state = 2, deadline = 0 }, { id = 201, state = 1, deadline = 1 },
      { id = 301, state = 9, deadline = 1700000000999 }, { id = 202, state = 0 },
    } } })
    assert.same({ version = 3, chests = { true }, list = {
      task(102, 3, "claimed"), task(201, 0, "done", 0), task(301, 0, "active", 1700000000), task(202, 0, "active"),
    } }, p.tasks)
  end)

  it("puts the first task in front when no id is under 200", function()
    assert.same({ task(199, 0, "active") }, loaded({ quests = { { id = 199 } } }).tasks.list)
    assert.same({ task(101, 0, "active"), task(200, 0, "active") }, loaded({ quests = { { id = 200 } } }).tasks.list)
  end)

  it("tells a story task by its new id", function()
    assert.same({ task(101, 0, "active"), task(201, 0, "active") }, loaded({ quests = { { id = 50 } } }).tasks.list)
  end)

  it("keeps a taken reward claimed, though short of today's goal", function()
    assert.same({ task(101, 3, "claimed") }, loaded({ quests = { { id = 1, progress = 3, done = 1 } } }).tasks.list)
  end)
end)
