describe("activity.open_chests", function()
  local calls

  -- A fake that records its arguments under calls[name] and returns the given result.
  local function record(name, result)
    calls[name] = {}
    return function(...)
      table.insert(calls[name], { ... })
      return result
    end
  end

  before_each(function()
    calls = {}
  end)

  local NOW = 1728000000
  local E = require("core.errcode")
  local function load(room)
    mock.clock(NOW)
    mock.module("core.router", { register = function() end })
    mock.module("service.bag", { has_room = record("room", room), add = record("add") })
    return mock.fresh("task.activity")
  end
  local function claimed(...)
    local list = { { id = 203, state = "done" } }
    for _, id in ipairs({ ... }) do list[#list + 1] = { id = id, state = "claimed" } end
    return { id = 7, tasks = { list = list, chests = {} } }
  end

  it("gives a pass holder bonus points and the pass chest, merging items", function()
    local player = claimed(101, 201, 203, 301)
    player.pass_until = NOW + 1
    assert.same({ opened = { 1, 2, 3 }, points = 82, to_next = 18 }, load(true).open_chests(player))
    local items = { { id = "potion", count = 5 }, { id = "ore", count = 5 }, { id = "crystal", count = 4 } }
    assert.same({ { player, items } }, calls.room)
    assert.same({ { player, items, "activity" } }, calls.add)
    assert.same({ true, true, true }, player.tasks.chests)
    assert.same({ tasks = true }, player.dirty)
  end)

  it("skips opened chests, and the pass chest once the pass ends", function()
    local player = claimed(201, 202, 203, 204)
    player.pass_until, player.tasks.chests[1] = NOW, true
    assert.same({ opened = { 2, 4 }, points = 100 }, load(true).open_chests(player))
    assert.same({ [1] = true, [2] = true, [4] = true }, player.tasks.chests)
  end)

  it("opens nothing when the bag is full", function()
    local player = claimed(201)
    assert.same({ nil, E.BAG_FULL }, { load(false).open_chests(player) })
    assert.same(claimed(201), player)
    assert.same({}, calls.add)
  end)

  it("counts the missing points to the nearest chest", function()
    local player = claimed(201, 203)
    player.pass_until = NOW + 1
    assert.same({ opened = { 1 }, points = 55, to_next = 5 }, load(true).open_chests(player))
  end)
end)
