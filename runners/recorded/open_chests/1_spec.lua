-- Replaces a collaborator for the current test and returns the list of its calls.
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

local E = require("core.errcode")
local NOW = 1728000000

describe("open_chests", function()
  local open, room, asked, added

  local function player_with(points, chests, pass_until)
    local rows = { { activity = points - 5 }, { activity = 40 }, {}, { activity = 5 } }
    record("core.config", "get", function(sheet, id) return sheet == "task" and rows[id] or nil end)
    return { id = 7, pass_until = pass_until, tasks = { chests = chests, list = {
      { id = 1, state = "claimed" }, { id = 2, state = "done" },
      { id = 3, state = "claimed" }, { id = 4, state = "claimed" },
    } } }
  end

  before_each(function()
    mock.clock(NOW)
    mock.module("core.router", { register = function() end })
    room = true
    asked = record("service.bag", "has_room", function() return room end)
    added = record("service.bag", "add")
    open = mock.fresh("task.activity").open_chests
  end)

  it("merges items and skips the pass chest once the pass has run out", function()
    local player = player_with(100, {}, NOW)
    assert.same({ { opened = { 1, 2, 4 }, points = 100 } }, { open(player) })
    local items = { { id = "potion", count = 5 }, { id = "ore", count = 17 }, { id = "summon_scroll", count = 1 } }
    assert.same({ { player, items } }, asked)
    assert.same({ { player, items, "activity" } }, added)
    assert.same({ [1] = true, [2] = true, [4] = true }, player.tasks.chests)
    assert.same({ tasks = true }, player.dirty)
  end)

  it("gives pass holders a tenth more and their chest, and tells the gap to the next", function()
    mock.module("config.activity_chest", {
      { id = 1, points = 20, items = { { id = "potion", count = 2 } } },
      { id = 2, points = 115, pass_only = true, items = { { id = "crystal", count = 4 } } },
      { id = 3, points = 130, items = {} },
      { id = 4, points = 200, items = {} },
    })
    local player = player_with(109, { true }, NOW + 1)
    assert.same({ { opened = { 2 }, points = 119, to_next = 11 } }, { open(player) })
    assert.same({ { player, { { id = "crystal", count = 4 } }, "activity" } }, added)
    assert.same({ true, true }, player.tasks.chests)
  end)

  it("has nothing to claim one point short", function()
    local player = player_with(19, {})
    assert.same({ nil, E.NOTHING_TO_CLAIM }, { open(player) })
    assert.same({}, added)
    assert.is_nil(player.dirty)
  end)

  it("opens nothing when the bag is full", function()
    room = false
    local player = player_with(60, {})
    assert.same({ nil, E.BAG_FULL }, { open(player) })
    assert.same({}, player.tasks.chests)
    assert.same({}, added)
    assert.is_nil(player.dirty)
  end)
end)
