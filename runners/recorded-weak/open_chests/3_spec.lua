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

describe("activity.open_chests", function()
  local E = require("core.errcode")
  local activity, room

  before_each(function()
    calls, room = {}, true
    mock.clock(NOW)
    mock.module("core.router", { register = function() end })
    record("model.player", "touch")
    record("service.bag", "add")
    record("service.bag", "has_room", function() return room end)
    activity = mock.fresh("task.activity")
  end)

  local function owner(ids, chests, pass_until)
    local list = { { id = 203, state = "done" } }
    for _, id in ipairs(ids) do list[#list + 1] = { id = id, state = "claimed" } end
    return { id = 7, pass_until = pass_until, tasks = { list = list, chests = chests } }
  end
  local function effects(player, items)
    return { has_room = { { player, items } }, touch = { { player, "tasks" } },
      add = { { player, items, "activity" } } }
  end

  it("gives a pass holder a tenth more and the pass chest, merging like items", function()
    local rows = { table.unpack((require("config.activity_chest"))) }
    rows[5] = { id = 5, points = 150, items = {} }
    mock.module("config.activity_chest", rows)
    local player = owner({ 201, 101, 203, 301 }, {}, NOW + 1)
    assert.same({ { opened = { 1, 2, 3 }, points = 82, to_next = 18 } }, { activity.open_chests(player) })
    assert.same({ true, true, true }, player.tasks.chests)
    assert.same(effects(player, { { id = "potion", count = 5 }, { id = "ore", count = 5 },
      { id = "crystal", count = 4 } }), calls)
  end)

  it("skips opened chests, and the pass chest once the pass ends", function()
    local player = owner({ 201, 202, 203, 204 }, { true }, NOW)
    assert.same({ { opened = { 2, 4 }, points = 100 } }, { activity.open_chests(player) })
    assert.same({ true, true, [4] = true }, player.tasks.chests)
    assert.same(effects(player, { { id = "ore", count = 17 }, { id = "potion", count = 3 },
      { id = "summon_scroll", count = 1 } }), calls)
  end)

  it("opens nothing when the bag is full", function()
    room = false
    local player = owner({ 201 }, {})
    assert.same({ nil, E.BAG_FULL }, { activity.open_chests(player) })
    assert.same({}, player.tasks.chests)
    assert.same({ has_room = { { player, { { id = "potion", count = 2 } } } } }, calls)
  end)

  it("refuses when no chest is due", function()
    local player = owner({ 202 }, {})
    assert.same({ nil, E.NOTHING_TO_CLAIM }, { activity.open_chests(player) })
    assert.same({}, player.tasks.chests)
    assert.same({}, calls)
  end)
end)
