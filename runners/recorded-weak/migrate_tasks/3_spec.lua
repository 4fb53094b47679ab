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

describe("task migration on load", function()
  local loaded
  local function task(id, progress, state, deadline)
    return { id = id, progress = progress, state = state, deadline = deadline }
  end

  before_each(function()
    calls = {}
    record("model.player", "touch")
    mock.field(require("core.event"), "on", function(name, fn) if name == "player_loaded" then loaded = fn end end)
    mock.fresh("task.migrate")
  end)

  it("converts version 1 quests", function()
    local player = { id = 7, quests = { { id = "1", progress = 9, done = 1 }, { id = 999 },
      { id = 2, progress = 20, done = 0 }, { id = 3, progress = 29, deadline = 5000 },
      { id = "203" }, { id = 50, progress = 8 } } }
    loaded(player)
    assert.same({ id = 7, tasks = { version = 3, chests = {}, list = { task(101, 5, "claimed"), task(102, 20, "done"),
      task(103, 29, "active"), task(203, 0, "active"), task(201, 3, "done") } } }, player)
    assert.same({ touch = { { player, "tasks" } } }, calls)
  end)

  it("converts version 2 and puts the first story task in front", function()
    local player = { id = 7, quests = { { id = 3 } }, tasks = { version = 2, chests = { true }, list = {
      task(201, 2, 0, NOW * 1000 + 999), task(202, 1, 1, 0), task(203, 70, 2, -1), task(204, 1, 9, 1),
      task(301, 0) } } }
    loaded(player)
    assert.same({ id = 7, tasks = { version = 3, chests = { true }, list = { task(101, 0, "active"),
      task(201, 2, "active", NOW), task(202, 1, "done"), task(203, 50, "claimed"), task(204, 1, "active", 0),
      task(301, 0, "active") } } }, player)
    assert.same({ touch = { { player, "tasks" } } }, calls)
  end)

  it("starts a new player on the first task", function()
    local player = { id = 7 }
    loaded(player)
    assert.same({ id = 7, tasks = { version = 3, chests = {}, list = { task(101, 0, "active") } } }, player)
  end)

  it("leaves a current save alone", function()
    local player = { id = 7, tasks = { version = 3, day = 5, list = { task(201, 1, "failed") } } }
    loaded(player)
    assert.same({ id = 7, tasks = { version = 3, day = 5, list = { task(201, 1, "failed") } } }, player)
    assert.same({}, calls)
  end)
end)
