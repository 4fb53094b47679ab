local E = require("core.errcode")

local NOW = 1700000000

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

local function item(id, count)
  return { id = id, count = count }
end

describe("activity.open_chests", function()
  local open_chests, sheets, room, checks, adds, touches, now

  -- Gives the player a task worth this many points.
  local function give_task(player, activity, state)
    local id = 200 + #sheets.task
    table.insert(sheets.task, { id = id, activity = activity })
    table.insert(player.tasks.list, { id = id, state = state })
  end

  local function new_player(points, pass_until)
    local player = { id = 7, pass_until = pass_until, tasks = { list = {}, chests = {} } }
    if points then
      give_task(player, points, "claimed")
    end
    return player
  end

  local function assert_opens(player, expected)
    local reply, err = open_chests(player)
    assert.same(expected, reply)
    assert.is_nil(err)
  end

  local function assert_refused(player, code)
    local before, add_count, touch_count = copy(player), #adds, #touches
    local reply, err = open_chests(player)
    assert.is_nil(reply)
    assert.equal(code, err)
    assert.same(before, player)
    assert.equal(add_count, #adds)
    assert.equal(touch_count, #touches)
  end

  before_each(function()
    room, checks, adds, touches, now = true, {}, {}, {}, NOW
    sheets = {
      task = {},
      activity_chest = {
        { id = 11, points = 20, items = { item("potion", 2) } },
        { id = 25, points = 60, items = { item("ore", 5), item("potion", 3) } },
        { id = 13, points = 80, pass_only = true, items = { item("crystal", 4) } },
        { id = 14, points = 100, items = { item("scroll", 1), item("ore", 12) } },
      },
    }
    -- Server time is not the machine's time.
    mock.clock(NOW - 5000)
    mock.module("core.clock", { now = function() return now end })
    mock.module("core.router", { register = function() end })
    mock.module("core.config", {
      rows = function(sheet) return sheets[sheet] end,
      get = function(sheet, id)
        for _, row in ipairs(sheets[sheet]) do
          if row.id == id then
            return row
          end
        end
      end,
    })
    mock.module("model.player", {
      touch = function(player, section)
        touches[#touches + 1] = { player = player, section = section }
      end,
    })
    mock.module("service.bag", {
      has_room = function(player, items)
        checks[#checks + 1] = { player = player, items = copy(items) }
        return room
      end,
      add = function(player, items, reason)
        adds[#adds + 1] = { player = player, items = copy(items), reason = reason }
        if room == "broken" then
          error("ledger down")
        end
      end,
    })
    open_chests = mock.fresh("task.activity").open_chests
  end)

  describe("points", function()
    it("sums claimed tasks only", function()
      local player = new_player(7)
      give_task(player, 100, "active")
      give_task(player, 11, "claimed")
      give_task(player, 200, "done")
      give_task(player, 400, nil)
      give_task(player, 13, "claimed")
      assert_opens(player, { opened = { 11 }, points = 31, to_next = 29 })
    end)

    it("counts a task without activity as zero", function()
      local player = new_player(10)
      give_task(player, nil, "claimed")
      give_task(player, 15, "claimed")
      assert_opens(player, { opened = { 11 }, points = 25, to_next = 35 })
    end)

    it("starts from zero", function()
      sheets.activity_chest[1].points = 0
      assert_opens(new_player(), { opened = { 11 }, points = 0, to_next = 60 })
    end)
  end)

  describe("pass", function()
    for _, case in ipairs({ { 20, 22 }, { 29, 31 }, { 30, 33 }, { 45, 49 } }) do
      it("adds a tenth, rounded down, to " .. case[1], function()
        assert_opens(new_player(case[1], NOW + 1), { opened = { 11 }, points = case[2], to_next = 60 - case[2] })
      end)
    end

    it("gives no bonus below ten points", function()
      sheets.activity_chest[1].points = 5
      assert_opens(new_player(9, NOW + 1), { opened = { 11 }, points = 9, to_next = 51 })
    end)

    it("takes the bonus on the total, and counts it towards chests", function()
      local player = new_player(28, NOW + 86400)
      give_task(player, 27, "claimed")
      assert_opens(player, { opened = { 11, 25 }, points = 60, to_next = 20 })
    end)

    for _, offset in ipairs({ 0, -1, -86400 }) do
      it("has lapsed when it ends at now + " .. offset, function()
        assert_opens(new_player(90, NOW + offset), { opened = { 11, 25 }, points = 90, to_next = 10 })
      end)
    end

    it("reads the clock at the time of the call", function()
      now = NOW + 100
      assert_opens(new_player(90, NOW + 50), { opened = { 11, 25 }, points = 90, to_next = 10 })
    end)

    it("opens pass-only chests for a holder", function()
      assert_opens(new_player(73, NOW + 1), { opened = { 11, 25, 13 }, points = 80, to_next = 20 })
    end)

    it("does not count a pass-only chest as next without a pass", function()
      assert_opens(new_player(60), { opened = { 11, 25 }, points = 60, to_next = 40 })
    end)

    it("goes on past a pass-only chest without a pass", function()
      local player = new_player(100)
      assert_opens(player, { opened = { 11, 25, 14 }, points = 100 })
      assert.same({ [11] = true, [25] = true, [14] = true }, player.tasks.chests)
      assert.same({ item("potion", 5), item("ore", 17), item("scroll", 1) }, adds[1].items)
    end)
  end)

  describe("chests", function()
    it("opens a chest at exactly its points", function()
      assert_opens(new_player(20), { opened = { 11 }, points = 20, to_next = 40 })
    end)

    it("leaves a chest shut one point short", function()
      local player = new_player(59)
      assert_opens(player, { opened = { 11 }, points = 59, to_next = 1 })
      assert.same({ [11] = true }, player.tasks.chests)
      assert.same({ item("potion", 2) }, adds[1].items)
    end)

    it("skips chests opened before", function()
      local player = new_player(100)
      player.tasks.chests[25] = true
      assert_opens(player, { opened = { 11, 14 }, points = 100 })
      assert.same({ [11] = true, [25] = true, [14] = true }, player.tasks.chests)
      assert.same({ item("potion", 2), item("scroll", 1), item("ore", 12) }, adds[1].items)
    end)

    it("opens only the new chest after more points are earned", function()
      local player = new_player(20)
      open_chests(player)
      give_task(player, 45, "claimed")
      assert_opens(player, { opened = { 25 }, points = 65, to_next = 35 })
      assert.same({ item("ore", 5), item("potion", 3) }, adds[2].items)
    end)
  end)

  describe("rewards", function()
    it("checks and grants the merged items in order of first appearance", function()
      local player = new_player(200, NOW + 1)
      assert_opens(player, { opened = { 11, 25, 13, 14 }, points = 220 })
      local items = { item("potion", 5), item("ore", 17), item("crystal", 4), item("scroll", 1) }
      assert.equal(1, #checks)
      assert.equal(player, checks[1].player)
      assert.same(items, checks[1].items)
      assert.equal(1, #adds)
      assert.equal(player, adds[1].player)
      assert.same(items, adds[1].items)
      assert.equal("activity", adds[1].reason)
    end)

    it("changes only the chests, and marks the tasks for saving", function()
      local player = new_player(60, NOW + 1)
      local expected = copy(player)
      expected.tasks.chests = { [11] = true, [25] = true }
      open_chests(player)
      assert.same(expected, player)
      assert.equal(1, #touches)
      assert.equal(player, touches[1].player)
      assert.equal("tasks", touches[1].section)
    end)

    it("does not write to the shared sheets", function()
      local player = new_player(100, NOW + 1)
      local before = copy(sheets)
      open_chests(player)
      assert.same(before, sheets)
    end)

    it("opens a chest that has no items", function()
      sheets.activity_chest[1].items = {}
      local player = new_player(20)
      assert_opens(player, { opened = { 11 }, points = 20, to_next = 40 })
      assert.same({ [11] = true }, player.tasks.chests)
    end)

    it("cannot be claimed twice if granting fails part way", function()
      room = "broken"
      local player = new_player(20)
      assert.has_error(function() open_chests(player) end)
      assert.same({ [11] = true }, player.tasks.chests)
      assert.equal(1, #touches)
    end)
  end)

  describe("refusals", function()
    it("has nothing to claim without tasks", function()
      assert_refused(new_player(), E.NOTHING_TO_CLAIM)
    end)

    it("has nothing to claim below the first chest", function()
      assert_refused(new_player(19), E.NOTHING_TO_CLAIM)
    end)

    it("has nothing to claim a second time", function()
      local player = new_player(100)
      open_chests(player)
      assert_refused(player, E.NOTHING_TO_CLAIM)
    end)

    it("reports nothing to claim ahead of a full bag", function()
      room = false
      assert_refused(new_player(19), E.NOTHING_TO_CLAIM)
    end)

    it("opens nothing while the bag is full, and everything once there is room", function()
      room = false
      local player = new_player(60)
      assert_refused(player, E.BAG_FULL)
      room = true
      assert_opens(player, { opened = { 11, 25 }, points = 60, to_next = 40 })
      assert.same({ item("potion", 5), item("ore", 5) }, adds[1].items)
    end)
  end)
end)
