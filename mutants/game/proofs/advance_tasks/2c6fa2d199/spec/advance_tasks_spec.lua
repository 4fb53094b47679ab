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

describe("tracker.advance", function()
  local advance, player, list
  before_each(function()
    isolate()
    advance = mock.fresh("task.tracker").advance
  end)
  local function task(id, progress, state, deadline)
    return { id = id, progress = progress, state = state or "active", deadline = deadline }
  end
  local function given(...)
    list = { ... }
    player = { id = 7, bag = {}, tasks = { list = list } }
  end
  local function changed(...) return { "gate", "push", 7, "tasks_changed", { ... } } end
  local function ignores(...)
    local before = copy(player)
    assert.equal(0, advance(player, ...))
    assert.same(before, player)
    assert.same({}, sent)
  end
  it("adds one by default, saves and pushes", function()
    given(task(101, 3))
    assert.equal(0, advance(player, "kill", "wolf"))
    assert.same({ task(101, 4) }, list)
    assert.same({ tasks = true }, player.dirty)
    assert.same({ changed(101) }, sent)
  end)
  it("does nothing for amounts that are not positive", function()
    given(task(101, 3), task(301, 0, "active", NOW - 1))
    ignores("kill", "wolf", 0)
    ignores("kill", "wolf", -2)
  end)
  it("ignores other triggers and subjects", function()
    given(task(101, 3))
    ignores("chat", "wolf")
    ignores("kill", "bear")
    ignores("kill")
  end)
  it("ignores tasks that are not active", function()
    given(task(101, 5, "done"), task(102, 20, "claimed"), task(203, 2, "failed", NOW - 5))
    ignores("kill", "wolf", 3)
  end)
  it("completes exactly at the goal without paying", function()
    given(task(101, 2, "active", NOW + 9))
    assert.equal(1, advance(player, "kill", "wolf", 3))
    assert.same({ task(101, 5, "done") }, list)
    assert.same({ changed(101) }, sent)
  end)
  it("advances every match, capped at the goal", function()
    given(task(101, 2), task(201, 1), task(203, 45), task(102, 1, "active", NOW + 5))
    assert.equal(2, advance(player, "kill", "wolf", 10))
    assert.same({ task(101, 5, "done"), task(201, 1), task(203, 50, "done"), task(102, 11, "active", NOW + 5) }, list)
    assert.same({ changed(101, 203, 102) }, sent)
  end)
  it("keeps the best value in best mode", function()
    given(task(103, 20))
    ignores("combo", nil, 19)
    ignores("combo", nil, 20)
    assert.equal(0, advance(player, "combo", nil, 21))
    assert.same({ task(103, 21) }, list)
    assert.equal(1, advance(player, "combo", nil, 31))
    assert.same({ task(103, 30, "done") }, list)
    assert.same({}, player.bag)
  end)
  it("still counts at the deadline", function()
    given(task(301, 0, "active", NOW))
    assert.equal(1, advance(player, "kill", "bandit_chief"))
    assert.same({ task(301, 1, "done") }, list)
  end)
  for _, trigger in ipairs({ "kill", "chat" }) do
    it("fails overdue tasks on " .. trigger, function()
      given(task(101, 4, "active", NOW - 1), task(203, 9, "active", NOW - 50))
      assert.equal(0, advance(player, trigger, "wolf"))
      assert.same({ task(101, 0, "failed", NOW - 1), task(203, 0, "failed", NOW - 50) }, list)
      assert.same({ changed(101, 203) }, sent)
      assert.same({ tasks = true }, player.dirty)
    end)
  end
  it("auto-claims and starts the next task", function()
    given(task(102, 19))
    assert.equal(1, advance(player, "kill", "bear"))
    assert.same({ task(102, 20, "claimed"), task(103, 0) }, list)
    assert.same({ potion = 2 }, player.bag)
    assert.same({ { "ledger", "item", 7, "potion", 2, "task" }, changed(102) }, sent)
  end)
  it("does not count the action for a task it unlocks", function()
    mock.field(require("core.config").get("task", 102), "next", 203)
    given(task(102, 19))
    assert.equal(1, advance(player, "kill", "bear", 4))
    assert.same({ task(102, 20, "claimed"), task(203, 0) }, list)
  end)
end)
