describe("tracker.advance", function()
  local NOW = 1700000000
  local tracker, time, player, pushes, touches, grants

  local function task(id, progress, state, deadline)
    return { id = id, progress = progress, state = state or "active", deadline = deadline }
  end

  local function give(...)
    player.tasks.list = { ... }
  end

  local function advance(...)
    return tracker.advance(player, ...)
  end

  local function expect_tasks(...)
    assert.same({ ... }, player.tasks.list)
  end

  local function expect_changed(...)
    assert.same({ { 77, "tasks_changed", { ... } } }, pushes)
    assert.same({ "tasks" }, touches)
  end

  local function expect_silence()
    assert.same({}, pushes)
    assert.same({}, touches)
    assert.same({}, grants)
  end

  before_each(function()
    pushes, touches, grants = {}, {}, {}
    player = { id = 77, tasks = { list = {} } }
    time = mock.clock(NOW)
    mock.module("config.task", {
      { id = 11, trigger = "kill", goal = 10 },
      { id = 12, trigger = "kill", subject = "wolf", goal = 5, next = 11, items = { { id = "pelt", count = 1 } } },
      { id = 13, trigger = "combo", mode = "best", goal = 30 },
      { id = 14, trigger = "kill", goal = 3, auto_claim = true, next = 15, items = { { id = "potion", count = 2 } } },
      { id = 15, trigger = "kill", goal = 4, time_limit = 600 },
      { id = 16, trigger = "chat", goal = 1, auto_claim = true },
      { id = 17, trigger = "kill", mode = "sum", goal = 20 },
    })
    mock.module("core.config", mock.fresh("core.config"))
    mock.module("core.clock", mock.fresh("core.clock"))
    mock.module("core.event", { on = function() end })
    mock.module("core.router", { register = function() end })
    mock.module("model.player", {
      touch = function(who, section)
        assert.equal(player, who)
        touches[#touches + 1] = section
      end,
    })
    mock.module("service.bag", {
      add = function(who, items, reason)
        assert.equal(player, who)
        grants[#grants + 1] = { items, reason }
      end,
    })
    mock.module("service.push", {
      to_player = function(id, message, body)
        pushes[#pushes + 1] = { id, message, { table.unpack(body) } }
      end,
    })
    tracker = mock.fresh("task.tracker")
  end)

  describe("amount", function()
    it("defaults to one", function()
      give(task(11, 2))
      assert.equal(0, advance("kill"))
      expect_tasks(task(11, 3))
      expect_changed(11)
    end)

    for _, amount in ipairs({ 0, -1, -5 }) do
      it("of " .. amount .. " does nothing, not even expire tasks", function()
        give(task(11, 2), task(15, 2, "active", NOW - 10))
        assert.equal(0, advance("kill", "wolf", amount))
        expect_tasks(task(11, 2), task(15, 2, "active", NOW - 10))
        expect_silence()
      end)
    end

    for _, amount in ipairs({ 0.5, 1, 4 }) do
      it("of " .. amount .. " is added to the progress", function()
        give(task(11, 3), task(17, 7))
        assert.equal(0, advance("kill", "wolf", amount))
        expect_tasks(task(11, 3 + amount), task(17, 7 + amount))
        expect_changed(11, 17)
      end)
    end
  end)

  describe("matching", function()
    it("does nothing without tasks", function()
      assert.equal(0, advance("kill", "wolf", 1))
      expect_tasks()
      expect_silence()
    end)

    it("ignores other triggers, even with the right subject", function()
      give(task(11, 2), task(12, 2))
      assert.equal(0, advance("tame", "wolf", 50))
      assert.equal(0, advance("chat", "wolf", 50))
      expect_tasks(task(11, 2), task(12, 2))
      expect_silence()
    end)

    it("counts the required subject", function()
      give(task(12, 0))
      assert.equal(0, advance("kill", "wolf", 2))
      expect_tasks(task(12, 2))
      expect_changed(12)
    end)

    it("ignores a different or missing subject", function()
      give(task(12, 2))
      assert.equal(0, advance("kill", "bear", 50))
      assert.equal(0, advance("kill", "zombie", 50))
      assert.equal(0, advance("kill", nil, 50))
      expect_tasks(task(12, 2))
      expect_silence()
    end)

    for _, state in ipairs({ "done", "claimed", "failed" }) do
      it("leaves " .. state .. " tasks alone", function()
        give(task(14, 1, state), task(15, 2, state, NOW - 10))
        assert.equal(0, advance("kill", "wolf", 50))
        expect_tasks(task(14, 1, state), task(15, 2, state, NOW - 10))
        expect_silence()
      end)
    end
  end)

  describe("completion", function()
    it("does not happen one short of the goal", function()
      give(task(14, 1))
      assert.equal(0, advance("kill", "wolf", 1))
      expect_tasks(task(14, 2))
      expect_changed(14)
      assert.same({}, grants)
    end)

    for _, amount in ipairs({ 2, 3, 50 }) do
      it("caps the progress and awaits a claim after adding " .. amount, function()
        give(task(12, 3))
        assert.equal(1, advance("kill", "wolf", amount))
        expect_tasks(task(12, 5, "done"))
        expect_changed(12)
        assert.same({}, grants)
      end)
    end

    it("finishes a migrated task that is still active at its goal", function()
      give(task(11, 10))
      assert.equal(1, advance("kill"))
      expect_tasks(task(11, 10, "done"))
      expect_changed(11)
    end)

    it("pays an auto-claim task and does not count the action for its successor", function()
      give(task(14, 1, "active", NOW + 5))
      assert.equal(1, advance("kill", "wolf", 9))
      expect_tasks(task(14, 3, "claimed"), task(15, 0, "active", NOW + 600))
      expect_changed(14)
      assert.same({ { { { id = "potion", count = 2 } }, "task" } }, grants)
    end)

    it("counts later actions for the successor and pays only once", function()
      give(task(14, 2))
      assert.equal(1, advance("kill"))
      assert.equal(0, advance("kill"))
      expect_tasks(task(14, 3, "claimed"), task(15, 1, "active", NOW + 600))
      assert.same({ { 77, "tasks_changed", { 14 } }, { 77, "tasks_changed", { 15 } } }, pushes)
      assert.equal(1, #grants)
    end)

    it("auto-claims a task that has no reward", function()
      give(task(16, 0))
      assert.equal(1, advance("chat"))
      expect_tasks(task(16, 1, "claimed"))
      expect_changed(16)
      assert.same({}, grants)
    end)
  end)

  describe("best mode", function()
    for _, amount in ipairs({ 21, 29 }) do
      it("keeps a new best of " .. amount, function()
        give(task(13, 20))
        assert.equal(0, advance("combo", nil, amount))
        expect_tasks(task(13, amount))
        expect_changed(13)
      end)
    end

    for _, amount in ipairs({ 1, 19, 20 }) do
      it("ignores " .. amount .. " when the best is 20", function()
        give(task(13, 20))
        assert.equal(0, advance("combo", nil, amount))
        expect_tasks(task(13, 20))
        expect_silence()
      end)
    end

    for _, amount in ipairs({ 30, 45 }) do
      it("completes with a single value of " .. amount, function()
        give(task(13, 20))
        assert.equal(1, advance("combo", nil, amount))
        expect_tasks(task(13, 30, "done"))
        expect_changed(13)
      end)
    end

    it("does not complete a task at its goal on a lower value", function()
      give(task(13, 30))
      assert.equal(0, advance("combo", nil, 5))
      expect_tasks(task(13, 30))
      expect_silence()
    end)

    pending("a best-mode task migrated as active at its goal completes on an equal value, but is not saved or pushed")
  end)

  describe("deadlines", function()
    for _, left in ipairs({ 100, 1, 0 }) do
      it("counts the action with " .. left .. " seconds left", function()
        give(task(15, 1, "active", NOW + left))
        assert.equal(0, advance("kill"))
        expect_tasks(task(15, 2, "active", NOW + left))
        expect_changed(15)
      end)
    end

    it("clears the deadline on completion", function()
      give(task(15, 3, "active", NOW))
      assert.equal(1, advance("kill"))
      expect_tasks(task(15, 4, "done"))
      expect_changed(15)
    end)

    it("fails a task one second late, even if the action would have completed it", function()
      give(task(14, 2, "active", NOW))
      time.advance(1)
      assert.equal(0, advance("kill", "wolf", 50))
      expect_tasks(task(14, 0, "failed", NOW))
      expect_changed(14)
      assert.same({}, grants)
    end)

    it("fails overdue tasks on an unrelated action", function()
      give(task(15, 3, "active", NOW - 100), task(12, 0, "active", NOW - 1))
      assert.equal(0, advance("chat"))
      expect_tasks(task(15, 0, "failed", NOW - 100), task(12, 0, "failed", NOW - 1))
      expect_changed(15, 12)
    end)

    it("goes by the server clock", function()
      give(task(15, 3, "active", NOW + 10))
      require("core.clock").advance(11)
      assert.equal(0, advance("kill"))
      expect_tasks(task(15, 0, "failed", NOW + 10))
    end)
  end)

  it("handles every task and reports the changes once, in list order", function()
    give(task(16, 1, "claimed"), task(14, 2), task(13, 4), task(15, 2, "active", NOW - 1),
      task(12, 4), task(17, 1), task(11, 8))
    assert.equal(3, advance("kill", "wolf", 2))
    expect_tasks(task(16, 1, "claimed"), task(14, 3, "claimed"), task(13, 4), task(15, 0, "failed", NOW - 1),
      task(12, 5, "done"), task(17, 3), task(11, 10, "done"), task(15, 0, "active", NOW + 600))
    expect_changed(14, 15, 12, 17, 11)
    assert.equal(1, #grants)
  end)
end)
