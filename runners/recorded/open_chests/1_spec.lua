local E = require("core.errcode")

describe("activity.open_chests", function()
  local NOW = 1700000000
  local activity, time, tasks, chests, room, room_checks, grants, touches

  local function copy(value)
    if type(value) ~= "table" then return value end
    local result = {}
    for k, v in pairs(value) do result[k] = copy(v) end
    return result
  end

  local function item(id, count)
    return { id = id, count = count }
  end

  local function give_task(player, points, state)
    local id = 501 + #tasks
    tasks[#tasks + 1] = { id = id, activity = points }
    table.insert(player.tasks.list, { id = id, state = state })
  end

  local function new_player(points, pass_until, opened)
    local player = { id = 7, pass_until = pass_until, tasks = { list = {}, chests = opened or {} } }
    if points then give_task(player, points, "claimed") end
    return player
  end

  local function assert_refused(player, code)
    local before = copy(player)
    local reply, err = activity.open_chests(player)
    assert.is_nil(reply)
    assert.equal(code, err)
    assert.same(before, player)
    assert.same({}, grants)
    assert.same({}, touches)
  end

  before_each(function()
    time = mock.clock(NOW)
    tasks, room, room_checks, grants, touches = {}, true, {}, {}, {}
    chests = {
      { id = 11, points = 20, items = { item("potion", 2) } },
      { id = 12, points = 60, items = { item("ore", 5), item("potion", 3) } },
      { id = 13, points = 80, pass_only = true, items = { item("crystal", 4) } },
      { id = 14, points = 100, items = { item("scroll", 1), item("ore", 12) } },
    }
    mock.module("config.task", tasks)
    mock.module("config.activity_chest", chests)
    mock.module("core.config", mock.fresh("core.config"))
    mock.module("core.clock", mock.fresh("core.clock"))
    mock.module("core.router", { register = function() end })
    mock.module("model.player", {
      touch = function(player, section)
        touches[#touches + 1] = { player = player, section = section }
      end,
    })
    mock.module("service.bag", {
      has_room = function(player, items)
        room_checks[#room_checks + 1] = { player = player, items = copy(items) }
        return room
      end,
      add = function(player, items, reason)
        grants[#grants + 1] = { player = player, items = copy(items), reason = reason }
      end,
    })
    activity = mock.fresh("task.activity")
  end)

  describe("points", function()
    it("adds up claimed tasks only, and those without activity as zero", function()
      local player = new_player(13)
      give_task(player, 100, "active")
      give_task(player, nil, "claimed")
      give_task(player, 200, "done")
      give_task(player, 400, nil)
      give_task(player, 24, "claimed")
      assert.same({ opened = { 11 }, points = 37, to_next = 23 }, activity.open_chests(player))
    end)

    for _, case in ipairs({ { 19, 20 }, { 20, 22 }, { 29, 31 }, { 99, 108 }, { 100, 110 }, { 1005, 1105 } }) do
      it(("rounds the pass bonus down: %d becomes %d"):format(case[1], case[2]), function()
        local points = activity.open_chests(new_player(case[1], NOW + 3600)).points
        assert.equal(case[2], points)
        assert.equal("integer", math.type(points))
      end)
    end

    it("takes the bonus on the total, not per task", function()
      local player = new_player(15, NOW + 3600)
      give_task(player, 17, "claimed")
      assert.equal(35, activity.open_chests(player).points)
    end)

    it("gives no bonus below ten points", function()
      chests[1].points = 1
      assert.equal(9, activity.open_chests(new_player(9, NOW + 3600)).points)
    end)
  end)

  describe("the pass", function()
    local without_pass = { opened = { 11, 12 }, points = 90, to_next = 10 }

    it("holds in its last second", function()
      assert.same({ opened = { 11, 12, 13 }, points = 99, to_next = 1 }, activity.open_chests(new_player(90, NOW + 1)))
    end)

    it("ends at pass_until", function()
      assert.same(without_pass, activity.open_chests(new_player(90, NOW)))
    end)

    it("stays ended afterwards", function()
      time.advance(2)
      assert.same(without_pass, activity.open_chests(new_player(90, NOW + 1)))
    end)

    it("may be missing from the save", function()
      assert.same(without_pass, activity.open_chests(new_player(90)))
    end)

    it("follows the server clock", function()
      require("core.clock").advance(100)
      assert.same(without_pass, activity.open_chests(new_player(90, NOW + 50)))
    end)

    it("makes a pass-only chest the next goal", function()
      assert.same({ opened = { 11, 12 }, points = 66, to_next = 14 }, activity.open_chests(new_player(60, NOW + 1)))
    end)
  end)

  describe("thresholds", function()
    for _, case in ipairs({
      { opened = { 11 }, points = 20, to_next = 40 },
      { opened = { 11 }, points = 21, to_next = 39 },
      { opened = { 11 }, points = 59, to_next = 1 },
      { opened = { 11, 12 }, points = 60, to_next = 40 },
      { opened = { 11, 12 }, points = 99, to_next = 1 },
      { opened = { 11, 12, 14 }, points = 100 },
      { opened = { 11, 12, 14 }, points = 150 },
    }) do
      it(("opens what is due at %d points without a pass"):format(case.points), function()
        local reply, err = activity.open_chests(new_player(case.points))
        assert.same(case, reply)
        assert.is_nil(err)
      end)
    end

    it("keeps a chest open that was reached under a pass that has lapsed", function()
      local player = new_player(55, NOW - 1, { [12] = true })
      assert.same({ 11 }, activity.open_chests(player).opened)
      assert.same({ [11] = true, [12] = true }, player.tasks.chests)
    end)
  end)

  describe("rewards", function()
    it("checks room for and grants merged items in order of first appearance", function()
      local player = new_player(100, NOW + 1)
      assert.same({ opened = { 11, 12, 13, 14 }, points = 110 }, activity.open_chests(player))
      local items = { item("potion", 5), item("ore", 17), item("crystal", 4), item("scroll", 1) }
      assert.same({ { player = player, items = items } }, room_checks)
      assert.same({ { player = player, items = items, reason = "activity" } }, grants)
      assert.equal(player, room_checks[1].player)
      assert.equal(player, grants[1].player)
    end)

    it("marks only the opened chests and saves the tasks section", function()
      local player = new_player(90)
      local expected = copy(player)
      expected.tasks.chests = { [11] = true, [12] = true }
      activity.open_chests(player)
      assert.same(expected, player)
      assert.same({ { player = player, section = "tasks" } }, touches)
      assert.equal(player, touches[1].player)
      assert.same({ item("potion", 5), item("ore", 5) }, grants[1].items)
    end)

    it("skips chests that are already open", function()
      local player = new_player(100, nil, { [12] = true })
      assert.same({ opened = { 11, 14 }, points = 100 }, activity.open_chests(player))
      assert.same({ item("potion", 2), item("scroll", 1), item("ore", 12) }, grants[1].items)
      assert.same({ [11] = true, [12] = true, [14] = true }, player.tasks.chests)
    end)

    it("pays each chest once over several calls", function()
      local player = new_player(20)
      give_task(player, 40, "done")
      activity.open_chests(player)
      player.tasks.list[2].state = "claimed"
      assert.same({ opened = { 12 }, points = 60, to_next = 40 }, activity.open_chests(player))
      assert.equal(2, #grants)
      assert.same({ item("ore", 5), item("potion", 3) }, grants[2].items)
    end)

    it("opens a chest with no items", function()
      chests[1].items = {}
      assert.same({ 11 }, activity.open_chests(new_player(20)).opened)
    end)

    it("leaves the shared config rows alone", function()
      local player = new_player(100, NOW + 1)
      local before = copy({ tasks, chests })
      activity.open_chests(player)
      assert.same(before, { tasks, chests })
    end)

    it("records the claim before paying, so a failed payout cannot be repeated", function()
      local player = new_player(20)
      mock.field(require("service.bag"), "add", function() error("ledger down") end)
      assert.has_error(function() activity.open_chests(player) end)
      assert.same({ [11] = true }, player.tasks.chests)
      assert.equal(1, #touches)
    end)
  end)

  describe("refusals change nothing", function()
    it("with no tasks", function()
      assert_refused(new_player(), E.NOTHING_TO_CLAIM)
    end)

    it("one point short of the first chest", function()
      assert_refused(new_player(19), E.NOTHING_TO_CLAIM)
    end)

    it("when every due chest is open", function()
      assert_refused(new_player(90, nil, { [11] = true, [12] = true }), E.NOTHING_TO_CLAIM)
    end)

    it("with nothing due and a full bag", function()
      room = false
      assert_refused(new_player(19), E.NOTHING_TO_CLAIM)
    end)

    it("when the bag is full, and the claim can be retried", function()
      local player = new_player(60)
      room = false
      assert_refused(player, E.BAG_FULL)
      room = true
      assert.same({ 11, 12 }, activity.open_chests(player).opened)
      assert.same({ item("potion", 5), item("ore", 5) }, grants[1].items)
    end)
  end)
end)
