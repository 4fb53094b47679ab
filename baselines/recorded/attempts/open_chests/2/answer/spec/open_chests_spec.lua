-- Replaces a collaborator for one test and returns the list of its calls' arguments.
local function record(module, name, answer)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = { ... }
    if answer then
      return answer(...)
    end
  end)
  return calls
end

describe("activity.open_chests", function()
  local NOW = 1728000000
  local E = require("core.errcode")
  local activity, added, room, room_checks

  local function claimed(ids, chests, pass_until)
    local list = {}
    for i, id in ipairs(ids) do
      list[i] = { id = id, state = "claimed" }
    end
    return { id = 7, pass_until = pass_until, tasks = { list = list, chests = chests } }
  end

  before_each(function()
    mock.clock(NOW)
    room = true
    room_checks = record("service.bag", "has_room", function() return room end)
    added = record("service.bag", "add")
    activity = require("task.activity")
  end)

  it("gives pass holders a tenth more points and the pass chest, merging like items", function()
    local player = claimed({ 101, 201, 203, 301 }, {}, NOW + 1)
    table.insert(player.tasks.list, { id = 204, state = "done" })
    assert.same({ { opened = { 1, 2, 3 }, points = 82, to_next = 18 } }, { activity.open_chests(player) })
    local items = { { id = "potion", count = 5 }, { id = "ore", count = 5 }, { id = "crystal", count = 4 } }
    assert.same({ { player, items } }, room_checks)
    assert.same({ { player, items, "activity" } }, added)
    assert.same({ true, true, true }, player.tasks.chests)
    assert.same({ tasks = true }, player.dirty)
  end)

  it("skips opened chests, and the pass chest once the pass has run out", function()
    local player = claimed({ 201, 202, 203, 204 }, { true }, NOW)
    assert.same({ { opened = { 2, 4 }, points = 100 } }, { activity.open_chests(player) })
    assert.same({ [1] = true, [2] = true, [4] = true }, player.tasks.chests)
    assert.same({ { player, {
      { id = "ore", count = 17 }, { id = "potion", count = 3 }, { id = "summon_scroll", count = 1 },
    }, "activity" } }, added)
  end)

  it("opens nothing when the bag is full", function()
    room = false
    local player = claimed({ 201 }, {})
    assert.same({ nil, E.BAG_FULL }, { activity.open_chests(player) })
    assert.same(claimed({ 201 }, {}), player)
    assert.same({}, added)
  end)

  it("has nothing to claim below the first chest", function()
    local player = claimed({ 202 }, {})
    assert.same({ nil, E.NOTHING_TO_CLAIM }, { activity.open_chests(player) })
    assert.same(claimed({ 202 }, {}), player)
    assert.same({}, added)
  end)
end)
