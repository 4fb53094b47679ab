describe("tracker.advance", function()
  local NOW, ID = 1700000000, 77
  local tracker, time, player, pushes, touches, grants

  local function sheet()
    return {
      { id = 11, trigger = "kill", goal = 10 },
      { id = 12, trigger = "kill", subject = "wolf", goal = 5, next = 11, items = { { id = "pelt", count = 3 } } },
      { id = 13, trigger = "combo", mode = "best", goal = 30 },
      { id = 14, trigger = "kill", goal = 4, auto_claim = true, next = 15, items = { { id = "potion", count = 2 } } },
      { id = 15, trigger = "kill", goal = 20, time_limit = 600 },
      { id = 16, trigger = "chat", goal = 1, auto_claim = true },
      { id = 17, trigger = "kill", mode = "sum", goal = 10, auto_claim = false },
    }
  end

  local function task(id, progress, state, deadline)
    return { id = id, progress = progress, state = state or "active", deadline = deadline }
  end

  local function given(...)
    player = { id = ID, tasks = { list = { ... } } }
  end

  local function advance(trigger, subject, amount)
    return tracker.advance(player, trigger, subject, amount)
  end

  -- The player's tasks, and the ids in the single push (nil: nothing is saved or pushed).
  local function expect(list, changed, paid)
    assert.same({ id = ID, tasks = { list = list } }, player)
    assert.same(changed and { { ID, "tasks_changed", changed } } or {}, pushes)
    assert.same(changed and { { player, "tasks" } } or {}, touches)
    assert.same(paid and { { player, paid, "task" } } or {}, grants)
    if changed then
      assert.equal(player, touches[1][1])
    end
  end

  local function recorder(calls)
    return function(...)
      calls[#calls + 1] = { ... }
    end
  end

  before_each(function()
    pushes, touches, grants = {}, {}, {}
    time = mock.clock(NOW)
    mock.module("config.task", sheet())
    mock.module("core.config", mock.fresh("core.config"))
    mock.module("core.event", { on = function() end })
    mock.module("core.router", { register = function() end })
    mock.module("model.player", { touch = recorder(touches) })
    mock.module("service.bag", { add = recorder(grants) })
    mock.module("service.push", {
      to_player = function(id, message, body)
        pushes[#pushes + 1] = { id, message, { table.unpack(body) } }
      end,
    })
    tracker = mock.fresh("task.tracker")
  end)

  describe("amount", function()
    it("defaults to one", function()
      given(task(11, 3))
      assert.equal(0, advance("kill"))
      expect({ task(11, 4) }, { 11 })
    end)

    for _, amount in ipairs({ 0.5, 1, 2, 6 }) do
      it("adds " .. amount .. " to the progress", function()
        given(task(11, 3))
        assert.equal(0, advance("kill", nil, amount))
        expect({ task(11, 3 + amount) }, { 11 })
      end)
    end

    for _, amount in ipairs({ 0, -1, -5 }) do
      it("does nothing at all for " .. amount, function()
        given(task(11, 3), task(15, 2, "active", NOW - 10))
        assert.equal(0, advance("kill", nil, amount))
        expect({ task(11, 3), task(15, 2, "active", NOW - 10) })
      end)
    end
  end)

  describe("matching", function()
    it("does nothing without tasks", function()
      given()
      assert.equal(0, advance("kill"))
      expect({})
    end)

    it("ignores another trigger, even with the right subject", function()
      given(task(11, 3), task(12, 1))
      assert.equal(0, advance("tame", "wolf", 50))
      expect({ task(11, 3), task(12, 1) })
    end)

    it("counts the task's subject", function()
      given(task(12, 0))
      assert.equal(0, advance("kill", "wolf"))
      expect({ task(12, 1) }, { 12 })
    end)

    it("counts another subject only for tasks that name none", function()
      given(task(12, 1), task(11, 3))
      assert.equal(0, advance("kill", "boar", 2))
      expect({ task(12, 1), task(11, 5) }, { 11 })
    end)

    it("does not count a missing subject for a task that names one", function()
      given(task(12, 1))
      assert.equal(0, advance("kill", nil, 50))
      expect({ task(12, 1) })
    end)

    for _, state in ipairs({ "done", "claimed", "failed" }) do
      it("leaves " .. state .. " tasks alone", function()
        given(task(14, 4, state), task(11, 0, state), task(15, 2, state, NOW - 10))
        assert.equal(0, advance("kill", nil, 2))
        expect({ task(14, 4, state), task(11, 0, state), task(15, 2, state, NOW - 10) })
      end)
    end
  end)

  describe("completion", function()
    for _, amount in ipairs({ 2, 3, 50 }) do
      it("stops at the goal and waits for a claim, with amount " .. amount, function()
        given(task(12, 3))
        assert.equal(1, advance("kill", "wolf", amount))
        expect({ task(12, 5, "done") }, { 12 })
      end)
    end

    it("adds up in any mode other than best, and honours auto_claim = false", function()
      given(task(17, 6))
      assert.equal(1, advance("kill", nil, 4))
      expect({ task(17, 10, "done") }, { 17 })
    end)

    it("carries nothing over to the next call", function()
      given(task(11, 9))
      assert.equal(1, advance("kill"))
      assert.equal(0, advance("kill"))
      expect({ task(11, 10, "done") }, { 11 })
    end)

    it("completes an active task already at its goal", function()
      given(task(11, 10))
      assert.equal(1, advance("kill"))
      expect({ task(11, 10, "done") }, { 11 })
    end)
  end)

  describe("best mode", function()
    for _, amount in ipairs({ 13, 29 }) do
      it("takes the better value " .. amount, function()
        given(task(13, 12))
        assert.equal(0, advance("combo", nil, amount))
        expect({ task(13, amount) }, { 13 })
      end)
    end

    for _, amount in ipairs({ 1, 19, 20 }) do
      it("keeps a best of 20 against " .. amount, function()
        given(task(13, 20))
        assert.equal(0, advance("combo", nil, amount))
        expect({ task(13, 20) })
      end)
    end

    for _, amount in ipairs({ 30, 45 }) do
      it("completes with " .. amount, function()
        given(task(13, 12))
        assert.equal(1, advance("combo", nil, amount))
        expect({ task(13, 30, "done") }, { 13 })
      end)
    end

    pending("an active best task already at its goal (v2 save) completes on an equal value but is not saved or pushed")
  end)

  describe("deadlines", function()
    for _, left in ipairs({ 0, 1, 600 }) do
      it("still counts with " .. left .. " seconds left", function()
        given(task(15, 2, "active", NOW + left))
        assert.equal(0, advance("kill"))
        expect({ task(15, 3, "active", NOW + left) }, { 15 })
      end)
    end

    it("fails a second late, even if the action would have completed the task", function()
      given(task(14, 3, "active", NOW + 60))
      time.advance(61)
      assert.equal(0, advance("kill", nil, 50))
      expect({ task(14, 0, "failed", NOW + 60) }, { 14 })
    end)

    it("fails overdue tasks on an unrelated action", function()
      given(task(15, 7, "active", NOW - 500), task(12, 0, "active", NOW - 1))
      assert.equal(0, advance("chat"))
      expect({ task(15, 0, "failed", NOW - 500), task(12, 0, "failed", NOW - 1) }, { 15, 12 })
    end)

    it("goes by the server's clock", function()
      mock.field(require("core.clock"), "now", function()
        return NOW + 100
      end)
      given(task(15, 7, "active", NOW + 50))
      assert.equal(0, advance("kill"))
      expect({ task(15, 0, "failed", NOW + 50) }, { 15 })
    end)

    it("drops the deadline on completion", function()
      given(task(15, 19, "active", NOW + 5))
      assert.equal(1, advance("kill"))
      expect({ task(15, 20, "done") }, { 15 })
    end)
  end)

  describe("auto claim", function()
    it("does not pay before the goal", function()
      given(task(14, 2))
      assert.equal(0, advance("kill"))
      expect({ task(14, 3) }, { 14 })
    end)

    it("pays, and starts the next task without counting the action again", function()
      given(task(14, 3, "active", NOW + 5))
      assert.equal(1, advance("kill", nil, 3))
      expect({ task(14, 4, "claimed"), task(15, 0, "active", NOW + 600) }, { 14 }, { { id = "potion", count = 2 } })
    end)

    it("claims a task with no items or successor", function()
      given(task(16, 0))
      assert.equal(1, advance("chat"))
      expect({ task(16, 1, "claimed") }, { 16 })
    end)
  end)

  it("handles every task and reports the changes once, in list order", function()
    given(task(16, 1, "claimed"), task(14, 3), task(17, 4, "active", NOW - 1), task(13, 5), task(12, 4), task(11, 1))
    assert.equal(2, advance("kill", "wolf", 2))
    expect({
      task(16, 1, "claimed"),
      task(14, 4, "claimed"),
      task(17, 0, "failed", NOW - 1),
      task(13, 5),
      task(12, 5, "done"),
      task(11, 3),
      task(15, 0, "active", NOW + 600),
    }, { 14, 17, 12, 11 }, { { id = "potion", count = 2 } })
    assert.same(sheet(), require("config.task"))
  end)
end)
