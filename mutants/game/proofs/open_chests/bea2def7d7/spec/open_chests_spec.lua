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

describe("open_chests", function()
  local E = require("core.errcode")
  local NOW = 1728000000
  local M, player, room, rooms, adds
  before_each(function()
    mock.clock(NOW)
    room = true
    rooms, adds = record("service.bag", "has_room", function() return room end), record("service.bag", "add")
    -- A task's id is the points it is worth; task 0 has none.
    local rows = { { id = 0 } }
    for points = 1, 200 do rows[#rows + 1] = { id = points, activity = points } end
    sheet("task", rows)
    M = boot("task.activity")
    player = { id = 7, tasks = { list = {}, chests = {} } }
  end)
  local function earn(points, state) table.insert(player.tasks.list, { id = points, state = state or "claimed" }) end
  local function refused(code)
    local before = copy(player)
    assert.same({ nil, code }, { M.open_chests(player) })
    assert.same(before, player)
    assert.same({}, adds)
  end
  local function item(id, count) return { id = id, count = count } end

  it("has nothing below the first chest", function()
    refused(E.NOTHING_TO_CLAIM)
    earn(19)
    room = false
    refused(E.NOTHING_TO_CLAIM)
  end)
  it("counts claimed tasks only", function()
    earn(15) earn(0) earn(50, "done") earn(50, "active") earn(50, "failed") earn(5)
    assert.same({ { opened = { 1 }, points = 20, to_next = 40 } }, { M.open_chests(player) })
    assert.same({ true }, player.tasks.chests)
    assert.same({ tasks = true }, player.dirty)
    assert.same({ { player, { item("potion", 2) }, "activity" } }, adds)
  end)
  it("merges items and skips the pass chest", function()
    earn(100)
    assert.same({ opened = { 1, 2, 4 }, points = 100 }, M.open_chests(player))
    local items = { item("potion", 5), item("ore", 17), item("summon_scroll", 1) }
    assert.same(items, adds[1][2])
    assert.same({ 7, items }, { rooms[1][1].id, rooms[1][2] })
    assert.same({ [1] = true, [2] = true, [4] = true }, player.tasks.chests)
    assert.equal(2, require("config.activity_chest")[1].items[1].count)
  end)
  it("skips opened chests", function()
    earn(60)
    player.tasks.chests[1] = true
    assert.same({ opened = { 2 }, points = 60, to_next = 40 }, M.open_chests(player))
    assert.same({ item("ore", 5), item("potion", 3) }, adds[1][2])
  end)
  it("has nothing when all due are opened", function()
    earn(60)
    player.tasks.chests = { true, true }
    refused(E.NOTHING_TO_CLAIM)
  end)
  it("opens none when the bag is full", function()
    earn(100)
    room = false
    refused(E.BAG_FULL)
  end)
  for _, c in ipairs({
    { 1, 73, { opened = { 1, 2, 3 }, points = 80, to_next = 20 } },
    { 1, 69, { opened = { 1, 2 }, points = 75, to_next = 5 } },
    { 99, 100, { opened = { 1, 2, 3, 4 }, points = 110 } },
    { 0, 85, { opened = { 1, 2 }, points = 85, to_next = 15 } },
    { -1, 85, { opened = { 1, 2 }, points = 85, to_next = 15 } },
  }) do
    it(("with %ds of pass left and %d points"):format(c[1], c[2]), function()
      player.pass_until = NOW + c[1]
      earn(c[2])
      assert.same(c[3], M.open_chests(player))
    end)
  end
end)
