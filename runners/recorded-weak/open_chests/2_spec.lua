local E = require("core.errcode")

local RESET = 1727989200 -- game day 20000, a Friday, begins: 05:00 at UTC+8
local NOW = RESET + 7 * 3600

-- Replaces a collaborator's function, and returns the list of its calls' arguments.
local function capture(module, name, answer)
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
  local activity, added, checks, room

  -- Each task is worth as many points as its id. Task 0 has no activity.
  local function earner(points, chests, pass_until)
    return { id = 7, pass_until = pass_until, tasks = { chests = chests, list = {
      { id = 5, state = "claimed" }, { id = 40, state = "done" }, { id = 0, state = "claimed" },
      { id = points - 5, state = "claimed" },
    } } }
  end

  before_each(function()
    mock.clock(NOW)
    room = true
    capture("core.router", "register")
    capture("core.config", "get", function(sheet, id)
      return sheet == "task" and { activity = id > 0 and id or nil } or nil
    end)
    added = capture("service.bag", "add")
    checks = capture("service.bag", "has_room", function()
      return room
    end)
    activity = mock.fresh("task.activity")
  end)

  it("opens all due chests for a pass holder, and merges like items", function()
    local player = earner(91, {}, NOW + 1)
    assert.same({ { opened = { 1, 2, 3, 4 }, points = 100 } }, { activity.open_chests(player) })
    local items = { { id = "potion", count = 5 }, { id = "ore", count = 17 },
      { id = "crystal", count = 4 }, { id = "summon_scroll", count = 1 } }
    assert.same({ { player, items } }, checks)
    assert.same({ { player, items, "activity" } }, added)
    assert.same({ true, true, true, true }, player.tasks.chests)
    assert.same({ tasks = true }, player.dirty)
  end)

  it("skips opened chests, and pass chests once the pass has ended", function()
    local player = earner(85, { true }, NOW)
    assert.same({ { opened = { 2 }, points = 85, to_next = 15 } }, { activity.open_chests(player) })
    assert.same({ true, true }, player.tasks.chests)
  end)

  it("refuses when no chest is due", function()
    local player = earner(19, {})
    assert.same({ nil, E.NOTHING_TO_CLAIM }, { activity.open_chests(player) })
    assert.same(earner(19, {}), player)
    assert.same({}, added)
  end)

  it("opens nothing when the bag is full", function()
    room = false
    local player = earner(20, {})
    assert.same({ nil, E.BAG_FULL }, { activity.open_chests(player) })
    assert.same(earner(20, {}), player)
    assert.same({}, added)
  end)
end)
