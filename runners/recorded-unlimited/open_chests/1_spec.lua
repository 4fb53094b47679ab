local HOUR, DAY = 3600, 86400
local RESET = 1727989200 -- start of game day 20000: a Friday, 05:00 in the realm (UTC+8)
local NOW = RESET + 7 * HOUR
local clock, sent, emitted, listeners, routes

local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

-- Stops the clock and records what leaves the module under test.
local function isolate()
  clock = mock.clock(NOW)
  sent, emitted, listeners, routes = {}, {}, {}, {}
  mock.field(require("core.rpc"), "send", function(...) sent[#sent + 1] = copy({ ... }) end)
  mock.field(require("core.event"), "emit", function(...) emitted[#emitted + 1] = { ... } end)
  mock.field(require("core.event"), "on", function(name, fn) listeners[name] = fn end)
  mock.field(require("core.router"), "register", function(prefix, handlers) routes[prefix] = handlers end)
end

local function sheet(name, rows)
  mock.module("config." .. name, rows)
  mock.module("core.config", mock.fresh("core.config"))
end

local E = require("core.errcode")

describe("activity.open_chests", function()
  local open, player
  before_each(isolate)
  local function given(points, pass_until, chests)
    sheet("task", { { id = 1, activity = points - 4 }, { id = 2, activity = 4 }, { id = 3 }, { id = 4, activity = 50 } })
    open = mock.fresh("task.activity").open_chests
    player = { id = 7, bag = {}, pass_until = pass_until, tasks = { chests = chests or {}, list = {
      { id = 1, state = "claimed" }, { id = 4, state = "done" }, { id = 3, state = "claimed" },
      { id = 4, state = "active" }, { id = 2, state = "claimed" } } } }
  end
  local function refuses(code)
    local before = copy(player)
    assert.same({ nil, code }, { open(player) })
    assert.same(before, player)
    assert.same({}, sent)
  end
  local function gain(id, count) return { "ledger", "item", 7, id, count, "activity" } end
  it("has nothing below the first chest", function()
    given(19)
    refuses(E.NOTHING_TO_CLAIM)
  end)
  it("opens a chest at its points", function()
    given(20)
    assert.same({ opened = { 1 }, points = 20, to_next = 40 }, open(player))
    assert.same({ true }, player.tasks.chests)
    assert.same({ tasks = true, bag = true }, player.dirty)
    assert.same({ potion = 2 }, player.bag)
  end)
  it("merges items in order and skips the pass chest", function()
    given(100)
    assert.same({ opened = { 1, 2, 4 }, points = 100 }, open(player))
    assert.same({ true, true, [4] = true }, player.tasks.chests)
    assert.same({ gain("potion", 5), gain("ore", 17), gain("summon_scroll", 1) }, sent)
  end)
  it("opens no chest twice", function()
    given(60, nil, { true, true })
    refuses(E.NOTHING_TO_CLAIM)
    given(60, nil, { true })
    assert.same({ opened = { 2 }, points = 60, to_next = 40 }, open(player))
    assert.same({ gain("ore", 5), gain("potion", 3) }, sent)
  end)
  it("gives no bonus once the pass ends", function()
    given(85, NOW)
    assert.same({ opened = { 1, 2 }, points = 85, to_next = 15 }, open(player))
  end)
  it("adds a tenth, rounded down, with the pass", function()
    given(69, NOW + 1)
    assert.same({ opened = { 1, 2 }, points = 75, to_next = 5 }, open(player))
    given(73, NOW + 1)
    assert.same({ opened = { 1, 2, 3 }, points = 80, to_next = 20 }, open(player))
    given(100, NOW + 1)
    assert.same({ opened = { 1, 2, 3, 4 }, points = 110 }, open(player))
    assert.same({ potion = 5, ore = 17, crystal = 4, summon_scroll = 1 }, player.bag)
  end)
  it("opens all or nothing, by room in the bag", function()
    given(60)
    for i = 1, 119 do player.bag["junk" .. i] = 1 end
    refuses(E.BAG_FULL)
    player.bag.junk1 = nil
    assert.same({ 1, 2 }, open(player).opened)
  end)
  it("says there is nothing to claim even with an overfull bag", function()
    given(10)
    for i = 1, 121 do player.bag["junk" .. i] = 1 end
    refuses(E.NOTHING_TO_CLAIM)
  end)
end)
