local function copy(value)
  if type(value) ~= "table" then
    return value
  end
  local result = {}
  for key, item in pairs(value) do
    result[key] = copy(item)
  end
  return result
end

-- Replaces a function for one test; returns the list of its calls, with arguments as they were then.
local function record(module, name, behaviour)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = copy({ ... })
    if behaviour then
      return behaviour(...)
    end
  end)
  return calls
end

describe("open_chests", function()
  local E = require("core.errcode")
  local NOW = 1700000000
  local activity, player, ledger
  -- In these tests a task earns as many points as its id, and "plain" has no activity at all.
  local function given(points, pass_until, chests)
    player = { id = 7, bag = {}, pass_until = pass_until,
      tasks = { list = { { id = points, state = "claimed" } }, chests = chests or {} } }
  end
  local function opens(opened, points, to_next)
    assert.same({ { opened = opened, points = points, to_next = to_next } }, { activity.open_chests(player) })
  end
  local function refused(code)
    local before = copy(player)
    assert.same({ nil, code }, { activity.open_chests(player) })
    assert.same(before, player)
  end
  before_each(function()
    mock.clock(NOW)
    mock.module("core.router", { register = function() end })
    record("core.config", "get", function(sheet, id)
      return sheet == "task" and { id = id, activity = tonumber(id) } or nil
    end)
    ledger = record("core.rpc", "send")
    activity = mock.fresh("task.activity")
  end)

  it("has nothing below the first chest", function()
    given(19)
    refused(E.NOTHING_TO_CLAIM)
  end)
  it("opens a chest at exactly its points, once", function()
    given(20)
    opens({ 1 }, 20, 40)
    assert.same({ true }, player.tasks.chests)
    assert.same({ potion = 2 }, player.bag)
    assert.same({ tasks = true, bag = true }, player.dirty)
    refused(E.NOTHING_TO_CLAIM)
  end)
  it("adds up claimed tasks only", function()
    given(12)
    for id, state in pairs({ [13] = "claimed", plain = "claimed", [30] = "done", [40] = "active", [50] = "failed" }) do
      table.insert(player.tasks.list, { id = id, state = state })
    end
    opens({ 1 }, 25, 35)
  end)
  it("merges like items in order, leaving the sheet alone", function()
    local sheet = copy(require("config.activity_chest"))
    given(100)
    opens({ 1, 2, 4 }, 100)
    assert.same({ [1] = true, [2] = true, [4] = true }, player.tasks.chests)
    assert.same({
      { "ledger", "item", 7, "potion", 5, "activity" },
      { "ledger", "item", 7, "ore", 17, "activity" },
      { "ledger", "item", 7, "summon_scroll", 1, "activity" },
    }, ledger)
    assert.same(sheet, require("config.activity_chest"))
  end)
  it("skips chests already opened", function()
    given(60, nil, { true })
    opens({ 2 }, 60, 40)
    assert.same({ true, true }, player.tasks.chests)
    assert.same({ ore = 5, potion = 3 }, player.bag)
  end)
  it("gives pass holders a tenth more, rounded down", function()
    given(69, NOW + 1)
    opens({ 1, 2 }, 75, 5)
    given(70, NOW + 1)
    opens({ 1, 2 }, 77, 3)
  end)
  it("opens the pass chest for pass holders", function()
    given(73, NOW + 1)
    opens({ 1, 2, 3 }, 80, 20)
    assert.same({ ore = 5, potion = 5, crystal = 4 }, player.bag)
  end)
  it("ignores a pass that has run out", function()
    for _, ends in ipairs({ NOW, NOW - 1 }) do
      given(90, ends)
      opens({ 1, 2 }, 90, 10)
    end
  end)
  it("opens nothing unless it all fits", function()
    given(60)
    for i = 1, 119 do
      player.bag["junk" .. i] = 1
    end
    refused(E.BAG_FULL)
    assert.same({}, ledger)
    player.bag.junk1 = nil
    opens({ 1, 2 }, 60, 40)
  end)
  it("says nothing is due rather than that the bag is full", function()
    record("service.bag", "has_room", function() return false end)
    given(0)
    refused(E.NOTHING_TO_CLAIM)
  end)
end)
