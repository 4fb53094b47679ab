local E = require("core.errcode")

local NOW = 1700000000

local function item(id, count)
  return { id = id, count = count }
end

local function copy(value)
  if type(value) ~= "table" then
    return value
  end
  local result = {}
  for k, v in pairs(value) do
    result[k] = copy(v)
  end
  return result
end

describe("activity.open_chests", function()
  local open, sheets, time, ledger, bag, players

  -- A player with one claimed task for each amount of points given.
  local function player_with(...)
    local list = {}
    for _, points in ipairs({ ... }) do
      local id = 500 + #sheets.task
      table.insert(sheets.task, { id = id, activity = points })
      table.insert(list, { id = id, state = "claimed" })
    end
    return { id = 7, bag = {}, tasks = { list = list, chests = {} } }
  end

  local function pass_holder_with(...)
    local player = player_with(...)
    player.pass_until = NOW + 3600
    return player
  end

  local function assert_opens(expected, player)
    local reply, err = open(player)
    assert.is_nil(err)
    assert.same(expected, reply)
  end

  local function assert_refused(code, player)
    local before, entries = copy(player), #ledger
    local reply, err = open(player)
    assert.is_nil(reply)
    assert.equal(code, err)
    assert.same(before, player)
    assert.equal(entries, #ledger)
  end

  before_each(function()
    time = mock.clock(NOW)
    ledger = {}
    sheets = {
      task = { { id = 101 } },
      activity_chest = {
        { id = 11, points = 20, items = { item("potion", 2) } },
        { id = 12, points = 60, items = { item("ore", 5), item("potion", 3) } },
        { id = 13, points = 80, pass_only = true, items = { item("crystal", 4) } },
        { id = 14, points = 100, items = { item("scroll", 1), item("ore", 12) } },
      },
    }
    mock.module("config.task", sheets.task)
    mock.module("config.activity_chest", sheets.activity_chest)
    mock.module("core.config", mock.fresh("core.config"))
    mock.module("core.router", mock.fresh("core.router"))
    mock.field(require("config.const"), "bag_slots", 4)
    mock.field(require("core.rpc"), "send", function(...)
      table.insert(ledger, { ... })
    end)
    bag = require("service.bag")
    players = require("model.player")
    open = mock.fresh("task.activity").open_chests
  end)

  describe("points", function()
    it("adds up every claimed task", function()
      assert_opens({ opened = { 11 }, points = 37, to_next = 23 }, player_with(5, 11, 21))
    end)

    it("skips unclaimed tasks and counts those after them", function()
      local player = player_with(7, 21, 13, 4)
      player.tasks.list[1].state = "active"
      player.tasks.list[3].state = "done"
      assert_opens({ opened = { 11 }, points = 25, to_next = 35 }, player)
    end)

    it("gives nothing for a task without activity", function()
      local player = player_with(10, 15)
      table.insert(player.tasks.list, 2, { id = 101, state = "claimed" })
      assert_opens({ opened = { 11 }, points = 25, to_next = 35 }, player)
    end)
  end)

  describe("pass", function()
    for _, case in ipairs({ { 19, 20 }, { 20, 22 }, { 25, 27 }, { 29, 31 }, { 50, 55 } }) do
      it("raises " .. case[1] .. " points to " .. case[2], function()
        assert_opens({ opened = { 11 }, points = case[2], to_next = 60 - case[2] }, pass_holder_with(case[1]))
      end)
    end

    it("takes the bonus from the total, as an integer", function()
      local reply = open(pass_holder_with(9, 9, 9))
      assert.equal(29, reply.points)
      assert.equal("integer", math.type(reply.points))
    end)

    it("holds in its last second", function()
      local player = player_with(80)
      player.pass_until = NOW + 1
      assert_opens({ opened = { 11, 12, 13 }, points = 88, to_next = 12 }, player)
    end)

    for _, ends in ipairs({ NOW, NOW - 1, 0 }) do
      it("has run out if it ended at " .. ends, function()
        local player = player_with(80)
        player.pass_until = ends
        assert_opens({ opened = { 11, 12 }, points = 80, to_next = 20 }, player)
        assert.equal(ends, player.pass_until)
      end)
    end

    it("runs out as time passes", function()
      local player = pass_holder_with(30)
      time.advance(3600)
      assert_opens({ opened = { 11 }, points = 30, to_next = 30 }, player)
    end)

    it("goes by the server's clock", function()
      mock.field(require("core.clock"), "now", function()
        return NOW + 7200
      end)
      assert_opens({ opened = { 11 }, points = 30, to_next = 30 }, pass_holder_with(30))
    end)

    it("makes the pass chest the next goal of holders only", function()
      assert_opens({ opened = { 11, 12 }, points = 66, to_next = 14 }, pass_holder_with(60))
    end)

    it("opens the pass chest later for someone who buys the pass", function()
      local player = player_with(100)
      assert_opens({ opened = { 11, 12, 14 }, points = 100 }, player)
      player.pass_until = NOW + 60
      assert_opens({ opened = { 13 }, points = 110 }, player)
      assert.same({ potion = 5, ore = 17, scroll = 1, crystal = 4 }, player.bag)
    end)
  end)

  describe("chests", function()
    for _, expected in ipairs({
      { points = 20, opened = { 11 }, to_next = 40 },
      { points = 59, opened = { 11 }, to_next = 1 },
      { points = 60, opened = { 11, 12 }, to_next = 40 },
      { points = 99, opened = { 11, 12 }, to_next = 1 },
      { points = 100, opened = { 11, 12, 14 } },
      { points = 250, opened = { 11, 12, 14 } },
    }) do
      it("opens those due at " .. expected.points .. " points without a pass", function()
        assert_opens(expected, player_with(expected.points))
      end)
    end

    it("skips those already opened", function()
      local player = player_with(100)
      player.tasks.chests[12] = true
      assert_opens({ opened = { 11, 14 }, points = 100 }, player)
      assert.same({ [11] = true, [12] = true, [14] = true }, player.tasks.chests)
      assert.same({ potion = 2, scroll = 1, ore = 12 }, player.bag)
    end)

    it("opens one that has no items", function()
      sheets.activity_chest[1].items = {}
      local player = player_with(20)
      assert_opens({ opened = { 11 }, points = 20, to_next = 40 }, player)
      assert.same({ [11] = true }, player.tasks.chests)
    end)

    it("refuses a player without tasks", function()
      assert_refused(E.NOTHING_TO_CLAIM, player_with())
    end)

    it("refuses one point short of the first", function()
      assert_refused(E.NOTHING_TO_CLAIM, player_with(19))
    end)

    it("refuses a second claim", function()
      local player = player_with(60)
      assert.is_table((open(player)))
      player.dirty = nil
      assert_refused(E.NOTHING_TO_CLAIM, player)
    end)
  end)

  describe("rewards", function()
    it("changes only the bag and the chests, and marks both for saving", function()
      local player = player_with(60)
      player.bag.potion = 10
      local expected = copy(player)
      expected.bag = { potion = 15, ore = 5 }
      expected.tasks.chests = { [11] = true, [12] = true }
      expected.dirty = { tasks = true, bag = true }
      open(player)
      assert.same(expected, player)
    end)

    it("merges like items in order of first appearance", function()
      open(pass_holder_with(100))
      assert.same({
        { "ledger", "item", 7, "potion", 5, "activity" },
        { "ledger", "item", 7, "ore", 17, "activity" },
        { "ledger", "item", 7, "crystal", 4, "activity" },
        { "ledger", "item", 7, "scroll", 1, "activity" },
      }, ledger)
    end)

    it("leaves the sheets alone and shares nothing between players", function()
      local first, second = player_with(100), player_with(100)
      local before = copy(sheets)
      open(first)
      open(second)
      assert.same(before, sheets)
      assert.same({ potion = 5, ore = 17, scroll = 1 }, second.bag)
    end)

    it("records the claim before paying, so a failed payout cannot be repeated", function()
      mock.field(bag, "add", function()
        error("ledger down")
      end)
      local player = player_with(60)
      assert.has_error(function()
        open(player)
      end)
      assert.same({ [11] = true, [12] = true }, player.tasks.chests)
      assert.same({ tasks = true }, player.dirty)
    end)

    it("marks the tasks section once", function()
      local touch, count = players.touch, 0
      mock.field(players, "touch", function(player, section)
        count = count + (section == "tasks" and 1 or 0)
        touch(player, section)
      end)
      open(player_with(100))
      assert.equal(1, count)
    end)
  end)

  describe("bag room", function()
    it("opens nothing unless everything fits, and can be retried", function()
      local player = player_with(100)
      player.bag = { stick = 1, stone = 1 }
      assert_refused(E.BAG_FULL, player)
      player.bag.stone = nil
      assert_opens({ opened = { 11, 12, 14 }, points = 100 }, player)
      assert.same({ stick = 1, potion = 5, ore = 17, scroll = 1 }, player.bag)
    end)

    it("reports nothing to claim ahead of an overfull bag", function()
      local player = player_with(19)
      player.bag = { a = 1, b = 1, c = 1, d = 1, e = 1 }
      assert_refused(E.NOTHING_TO_CLAIM, player)
    end)
  end)
end)
