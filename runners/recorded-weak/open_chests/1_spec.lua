local E = require("core.errcode")
local T0 = 1727989200 -- game day 20000, a Friday, begins: 05:00 in the realm

local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

-- Replaces a collaborator, and returns the list of the arguments of its calls.
local function record(module, name, answer)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = { ... }
    if answer then return answer(...) end
  end)
  return calls
end

local function sheet(name, rows)
  mock.module("config." .. name, rows)
  mock.module("core.config", mock.fresh("core.config"))
end

describe("activity.open_chests", function()
  local open, added, rooms, has_room

  local function claimed(id) return { id = id, state = "claimed" } end

  before_each(function()
    mock.clock(T0)
    sheet("task", { { id = 1, activity = 60 }, { id = 2, activity = 39 }, { id = 3 }, { id = 4, activity = 20 } })
    has_room = true
    rooms = record("service.bag", "has_room", function() return has_room end)
    added = record("service.bag", "add")
    record("core.router", "register")
    open = mock.fresh("task.activity").open_chests
  end)

  it("opens all chests for a pass holder and merges like items", function()
    local player = { pass_until = T0 + 1,
      tasks = { chests = {}, list = { claimed(1), claimed(3), { id = 4, state = "done" }, claimed(2) } } }
    local items = { { id = "potion", count = 5 }, { id = "ore", count = 17 }, { id = "crystal", count = 4 },
      { id = "summon_scroll", count = 1 } }
    assert.same({ { opened = { 1, 2, 3, 4 }, points = 108 } }, { open(player) })
    assert.same({ true, true, true, true }, player.tasks.chests)
    assert.same({ tasks = true }, player.dirty)
    assert.same({ { player, items } }, rooms)
    assert.same({ { player, items, "activity" } }, added)
  end)

  it("skips opened and pass-only chests once the pass has ended", function()
    local player = { pass_until = T0, tasks = { chests = { true }, list = { claimed(1) } } }
    assert.same({ { opened = { 2 }, points = 60, to_next = 40 } }, { open(player) })
    assert.same({ true, true }, player.tasks.chests)
    assert.same({ { player, { { id = "ore", count = 5 }, { id = "potion", count = 3 } }, "activity" } }, added)
  end)

  it("counts the points missing to the nearest chest", function()
    local player = { pass_until = T0 + 500, tasks = { chests = {}, list = { claimed(4) } } }
    assert.same({ { opened = { 1 }, points = 22, to_next = 38 } }, { open(player) })
    assert.same({ true }, player.tasks.chests)
  end)

  it("opens nothing when the bag is full", function()
    has_room = false
    local player = { tasks = { chests = {}, list = { claimed(1) } } }
    local before = copy(player)
    assert.same({ nil, E.BAG_FULL }, { open(player) })
    assert.same(before, player)
    assert.same({}, added)
  end)
end)
