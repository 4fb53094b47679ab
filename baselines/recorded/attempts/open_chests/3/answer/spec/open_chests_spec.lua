local NOW = 1700000000

describe("activity.open_chests", function()
  local activity, E, bag, const, sheets, ledger, time

  local function copy(value)
    if type(value) ~= "table" then return value end
    local result = {}
    for k, v in pairs(value) do result[k] = copy(v) end
    return result
  end

  local function item(id, count)
    return { id = id, count = count }
  end

  local function give_task(player, state, points)
    local id = 500 + #sheets.task
    table.insert(sheets.task, { id = id, goal = 3, activity = points })
    table.insert(player.tasks.list, { id = id, state = state })
  end

  local function new_player(points, pass_until)
    local player = { id = 7, bag = {}, pass_until = pass_until, tasks = { list = {}, chests = {} } }
    if points then give_task(player, "claimed", points) end
    return player
  end

  local function assert_refused(player, code)
    local before = copy(player)
    ledger = {}
    local reply, err = activity.open_chests(player)
    assert.is_nil(reply)
    assert.equal(code, err)
    assert.same(before, player)
    assert.same({}, ledger)
  end

  before_each(function()
    time = mock.clock(NOW)
    ledger = {}
    sheets = {
      task = {},
      activity_chest = {
        { id = 11, points = 20, items = { item("potion", 2) } },
        { id = 12, points = 60, items = { item("ore", 5), item("potion", 3) } },
        { id = 13, points = 80, pass_only = true, items = { item("crystal", 4) } },
        { id = 14, points = 100, items = { item("scroll", 1), item("ore", 12) } },
      },
    }
    local config = require("core.config")
    mock.field(config, "rows", function(sheet) return sheets[sheet] end)
    mock.field(config, "get", function(sheet, id)
      for _, row in ipairs(sheets[sheet]) do
        if row.id == id then return row end
      end
    end)
    mock.field(require("core.rpc"), "send", function(_, _, player_id, id, count, reason)
      ledger[#ledger + 1] = { player_id, id, count, reason }
    end)
    mock.module("core.router", { register = function() end })
    E = require("core.errcode")
    const = require("config.const")
    bag = require("service.bag")
    activity = mock.fresh("task.activity")
  end)

  describe("points", function()
    it("adds up claimed tasks only", function()
      local player = new_player()
      give_task(player, "active", 100)
      give_task(player, "claimed", 13)
      give_task(player, "done", 200)
      give_task(player, "claimed", 24)
      give_task(player, "failed", 400)
      assert.same({ opened = { 11 }, points = 37, to_next = 23 }, activity.open_chests(player))
    end)

    it("counts a task without activity as zero", function()
      local player = new_player(15)
      give_task(player, "claimed", nil)
      give_task(player, "claimed", 10)
      assert.same({ opened = { 11 }, points = 25, to_next = 35 }, activity.open_chests(player))
    end)

    it("is zero without tasks", function()
      sheets.activity_chest[1].points = 0
      assert.same({ opened = { 11 }, points = 0, to_next = 60 }, activity.open_chests(new_player()))
    end)

    for _, case in ipairs({ { 19, 20 }, { 20, 22 }, { 25, 27 }, { 29, 31 }, { 100, 110 }, { 999, 1098 } }) do
      it(("raises %d to %d with a pass"):format(case[1], case[2]), function()
        local reply = activity.open_chests(new_player(case[1], NOW + 3600))
        assert.equal(case[2], reply.points)
        assert.equal("integer", math.type(reply.points))
      end)
    end

    it("takes the pass bonus on the total, not per task", function()
      local player = new_player(15, NOW + 3600)
      give_task(player, "claimed", 15)
      assert.equal(33, activity.open_chests(player).points)
    end)

    it("gives no bonus under ten points", function()
      sheets.activity_chest[1].points = 5
      assert.equal(9, activity.open_chests(new_player(9, NOW + 3600)).points)
    end)
  end)

  describe("the pass", function()
    it("holds in its last second", function()
      assert.same({ opened = { 11, 12, 13 }, points = 88, to_next = 12 },
        activity.open_chests(new_player(80, NOW + 1)))
    end)

    for _, ends in ipairs({ NOW, NOW - 1, 0 }) do
      it("is over if it ended at " .. ends, function()
        assert.same({ opened = { 11, 12 }, points = 80, to_next = 20 }, activity.open_chests(new_player(80, ends)))
      end)
    end

    it("runs out as time passes", function()
      assert.equal(33, activity.open_chests(new_player(30, NOW + 10)).points)
      time.advance(10)
      assert.equal(30, activity.open_chests(new_player(30, NOW + 10)).points)
    end)

    it("goes by the server's clock", function()
      mock.field(require("core.clock"), "now", function() return NOW + 100 end)
      assert.equal(30, activity.open_chests(new_player(30, NOW + 50)).points)
    end)

    it("opens a skipped pass chest once bought", function()
      local player = new_player(100)
      activity.open_chests(player)
      player.pass_until = NOW + 60
      assert.same({ opened = { 13 }, points = 110 }, activity.open_chests(player))
      assert.same({ potion = 5, ore = 17, scroll = 1, crystal = 4 }, player.bag)
    end)
  end)

  describe("chests", function()
    for _, case in ipairs({
      { 20, nil, { opened = { 11 }, points = 20, to_next = 40 } },
      { 59, nil, { opened = { 11 }, points = 59, to_next = 1 } },
      { 60, nil, { opened = { 11, 12 }, points = 60, to_next = 40 } },
      { 99, nil, { opened = { 11, 12 }, points = 99, to_next = 1 } },
      { 100, nil, { opened = { 11, 12, 14 }, points = 100 } },
      { 150, nil, { opened = { 11, 12, 14 }, points = 150 } },
      { 72, NOW + 60, { opened = { 11, 12 }, points = 79, to_next = 1 } },
      { 73, NOW + 60, { opened = { 11, 12, 13 }, points = 80, to_next = 20 } },
      { 91, NOW + 60, { opened = { 11, 12, 13, 14 }, points = 100 } },
    }) do
      it(("opens those due at %d points %s a pass"):format(case[1], case[2] and "with" or "without"), function()
        local player = new_player(case[1], case[2])
        local reply, err = activity.open_chests(player)
        assert.same(case[3], reply)
        assert.is_nil(err)
        local marked = {}
        for _, id in ipairs(case[3].opened) do marked[id] = true end
        assert.same(marked, player.tasks.chests)
      end)
    end

    it("skips those already open and keeps their marks", function()
      local player = new_player(100)
      player.tasks.chests[12] = true
      assert.same({ opened = { 11, 14 }, points = 100 }, activity.open_chests(player))
      assert.same({ [11] = true, [12] = true, [14] = true }, player.tasks.chests)
      assert.same({ potion = 2, scroll = 1, ore = 12 }, player.bag)
    end)

    it("opens a chest with no items", function()
      sheets.activity_chest[1].items = {}
      local player = new_player(20)
      assert.same({ 11 }, activity.open_chests(player).opened)
      assert.same({}, player.bag)
    end)
  end)

  describe("rewards", function()
    it("merges like items in order of first appearance", function()
      local player = new_player(100, NOW + 60)
      activity.open_chests(player)
      assert.same({
        { 7, "potion", 5, "activity" },
        { 7, "ore", 17, "activity" },
        { 7, "crystal", 4, "activity" },
        { 7, "scroll", 1, "activity" },
      }, ledger)
    end)

    it("changes only the bag and the chests, and marks both for saving", function()
      local player = new_player(60, NOW + 60)
      player.bag = { potion = 10, gem = 1 }
      local expected = copy(player)
      expected.bag = { potion = 15, gem = 1, ore = 5 }
      expected.tasks.chests = { [11] = true, [12] = true }
      expected.dirty = { tasks = true, bag = true }
      activity.open_chests(player)
      assert.same(expected, player)
    end)

    it("leaves the shared sheets alone and carries nothing between players", function()
      local first, second = new_player(100), new_player(100)
      local before = copy(sheets)
      activity.open_chests(first)
      activity.open_chests(second)
      assert.same(before, sheets)
      assert.same({ potion = 5, ore = 17, scroll = 1 }, first.bag)
      assert.same(first.bag, second.bag)
    end)

    it("records the claim before paying, so a failed payout cannot be repeated", function()
      local player = new_player(60)
      mock.field(bag, "add", function() error("ledger down") end)
      pcall(activity.open_chests, player)
      assert.same({ [11] = true, [12] = true }, player.tasks.chests)
      assert.same({ tasks = true }, player.dirty)
    end)
  end)

  describe("refusals", function()
    local function fill_bag(player, free)
      for i = 1, const.bag_slots - free do player.bag["junk" .. i] = 1 end
      return player
    end

    it("has nothing to claim without tasks", function()
      assert_refused(new_player(), E.NOTHING_TO_CLAIM)
    end)

    it("has nothing to claim one point short", function()
      assert_refused(new_player(19), E.NOTHING_TO_CLAIM)
    end)

    it("has nothing to claim the second time", function()
      local player = new_player(100)
      activity.open_chests(player)
      player.dirty = nil
      assert_refused(player, E.NOTHING_TO_CLAIM)
    end)

    it("reports nothing to claim ahead of an overfull bag", function()
      assert_refused(fill_bag(new_player(19), -1), E.NOTHING_TO_CLAIM)
    end)

    it("opens nothing if only a part fits", function()
      assert_refused(fill_bag(new_player(60), 1), E.BAG_FULL)
    end)

    it("opens nothing if a single chest does not fit", function()
      assert_refused(fill_bag(new_player(20), 0), E.BAG_FULL)
    end)

    it("accepts merged items that fit exactly", function()
      assert.same({ 11, 12 }, activity.open_chests(fill_bag(new_player(60), 2)).opened)
    end)
  end)
end)
