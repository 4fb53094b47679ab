describe("battle.finish", function()
  local NOW = 1700000000
  local STAGE = 7
  local CAP = 50000

  local E, clock, router, handlers
  local row, player, record, verdict, calls, events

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

  local function finish()
    return handlers.finish(player, { stage = STAGE, replay = "replay-data" })
  end

  local function win(seconds, fallen)
    player.battle = { stage = STAGE, team = { 1, 2 }, started_at = NOW - seconds }
    verdict = { won = true, fallen = fallen }
    local reply, err = finish()
    assert.is_nil(err)
    return reply
  end

  local function assert_refused(code, request)
    local before = copy(player)
    local reply, err = handlers.finish(player, request)
    assert.is_nil(reply)
    assert.equal(code, err)
    assert.same(before, player)
    assert.same({}, events)
  end

  before_each(function()
    mock.clock(NOW)
    row = { id = STAGE, stamina = 8, gold = 1000, exp = 37, par_time = 90, first_gems = 23, min_level = 10 }
    record = { stars = 0, tries = 3, day = 19000 }
    player = {
      id = 501, level = 12, exp = 11, gold = 300, gems = 9, stamina = 41,
      stages = { [STAGE] = record, [6] = { stars = 2, tries = 5, day = 19000 } },
      battle = { stage = STAGE, team = { 1, 2 }, started_at = NOW - 30 },
    }
    verdict = { won = true, fallen = 0 }
    calls, events = {}, {}

    mock.module("config.const", { gold_cap = CAP, max_level = 60 })
    mock.module("config.stage", {
      { id = 6, stamina = 3, gold = 10, exp = 1, par_time = 5 },
      row,
    })
    mock.module("core.event", {
      emit = function(...)
        events[#events + 1] = { args = { ... }, player = copy(player) }
      end,
    })
    mock.module("core.rpc", {
      call = function(...)
        calls[#calls + 1] = { ... }
        return verdict
      end,
    })
    E = require("core.errcode")
    clock = mock.fresh("core.clock")
    router = mock.fresh("core.router")
    mock.fresh("core.config")
    mock.fresh("model.player")
    handlers = mock.fresh("campaign.battle")
  end)

  describe("before settling", function()
    it("refuses when no battle is running", function()
      player.battle = nil
      assert_refused(E.WRONG_STATE, { stage = STAGE, replay = "r" })
      assert.same({}, calls)
    end)

    it("refuses any stage but the running one", function()
      assert_refused(E.WRONG_STATE, { stage = STAGE - 1, replay = "r" })
      assert_refused(E.WRONG_STATE, { stage = STAGE + 1, replay = "r" })
      assert_refused(E.WRONG_STATE, { replay = "r" })
      assert.same({}, calls)
    end)

    it("has the replay verified once", function()
      local battle = copy(player.battle)
      finish()
      assert.same({ { "replay", "verify", battle, "replay-data" } }, calls)
    end)

    it("keeps the battle for a retry when the replay service does not answer", function()
      verdict = nil
      assert_refused(E.BUSY, { stage = STAGE, replay = "r" })
      verdict = { won = true }
      assert.same({ stars = 3, gold = 1500, gems = 38 }, (finish()))
    end)

    it("does not settle a finished battle again", function()
      finish()
      events = {}
      assert_refused(E.WRONG_STATE, { stage = STAGE, replay = "r" })
    end)

    it("is served as battle.finish", function()
      local reply = router.dispatch("battle.finish", player, { stage = STAGE, replay = "r" })
      assert.same({ stars = 3, gold = 1500, gems = 38 }, reply)
    end)
  end)

  describe("a loss", function()
    for _, best in ipairs({ 0, 2 }) do
      it("only refunds the try and all but one stamina, with a best of " .. best, function()
        record.stars = best
        verdict = { won = false, fallen = 2 }
        local expected = copy(player)
        expected.battle = nil
        expected.stamina = 48
        expected.stages[STAGE].tries = 2

        local reply, err = finish()

        assert.same({ stars = 0 }, reply)
        assert.is_nil(err)
        assert.is_true(player.dirty.stages)
        expected.dirty = player.dirty
        assert.same(expected, player)
        assert.same({}, events)
      end)
    end

    it("is assumed when the verdict does not say won", function()
      verdict = {}
      row.stamina = 1
      record.tries = 1
      assert.same({ stars = 0 }, (finish()))
      assert.equal(41, player.stamina)
      assert.equal(0, record.tries)
    end)
  end)

  describe("a win", function()
    it("ends the battle, records the stars and pays out", function()
      local expected, original_row = copy(player), copy(row)
      expected.battle = nil
      expected.gold = 1800
      expected.gems = 47
      expected.exp = 48
      expected.stages[STAGE].stars = 3
      expected.dirty = { stages = true, base = true }

      assert.same({ stars = 3, gold = 1500, gems = 38 }, win(30, 0))
      assert.same(expected, player)
      assert.same(original_row, row)
    end)

    it("announces the clear once, after paying", function()
      win(30, 0)
      assert.equal(1, #events)
      assert.same({ "action", player, "stage_clear", STAGE }, events[1].args)
      assert.equal(player, events[1].args[2])
      assert.same(player, events[1].player)
    end)

    it("gives exp and announces a repeat clear too", function()
      record.stars = 3
      player.level = 40
      win(200, 1)
      assert.equal(48, player.exp)
      assert.equal(1, #events)
      assert.same({ "action", player, "stage_clear", STAGE }, events[1].args)
    end)

    it("levels up, but pays gold by the level the battle was fought at", function()
      record.stars = 3
      player.level, player.exp = 30, 2990
      assert.equal(1500, win(30, 0).gold)
      assert.equal(31, player.level)
      assert.equal(27, player.exp)
    end)
  end)

  describe("stars", function()
    for _, case in ipairs({
      { seconds = 0, fallen = 0, stars = 3, gold = 1500, gems = 38 },
      { seconds = 89, fallen = 0, stars = 3, gold = 1500, gems = 38 },
      { seconds = 90, fallen = 0, stars = 3, gold = 1500, gems = 38 },
      { seconds = 91, fallen = 0, stars = 2, gold = 1250, gems = 33 },
      { seconds = 30, stars = 3, gold = 1500, gems = 38 },
      { seconds = 30, fallen = 1, stars = 2, gold = 1250, gems = 33 },
      { seconds = 30, fallen = 4, stars = 2, gold = 1250, gems = 33 },
      { seconds = 91, fallen = 1, stars = 1, gold = 1000, gems = 28 },
    }) do
      it(("are %d after %d s with %s fallen"):format(case.stars, case.seconds, tostring(case.fallen)), function()
        assert.same({ stars = case.stars, gold = case.gold, gems = case.gems }, win(case.seconds, case.fallen))
        assert.equal(case.stars, record.stars)
        assert.equal(300 + case.gold, player.gold)
        assert.equal(9 + case.gems, player.gems)
      end)
    end

    it("are timed by the server clock", function()
      clock.advance(61)
      assert.equal(2, win(30, 0).stars)
    end)
  end)

  describe("gems", function()
    for _, case in ipairs({
      { best = 1, seconds = 30, fallen = 0, stars = 3, gems = 10, kept = 3 },
      { best = 2, seconds = 30, fallen = 0, stars = 3, gems = 5, kept = 3 },
      { best = 1, seconds = 30, fallen = 1, stars = 2, gems = 5, kept = 2 },
      { best = 2, seconds = 30, fallen = 1, stars = 2, gems = 0, kept = 2 },
      { best = 3, seconds = 30, fallen = 1, stars = 2, gems = 0, kept = 3 },
      { best = 3, seconds = 99, fallen = 1, stars = 1, gems = 0, kept = 3 },
    }) do
      it(("are %d for %d stars over a best of %d"):format(case.gems, case.stars, case.best), function()
        record.stars = case.best
        local reply = win(case.seconds, case.fallen)
        assert.equal(case.stars, reply.stars)
        assert.equal(case.gems, reply.gems)
        assert.equal(9 + case.gems, player.gems)
        assert.equal(case.kept, record.stars)
      end)
    end

    it("have no first-clear bonus on a stage without one", function()
      row.first_gems = nil
      assert.equal(15, win(30, 0).gems)
    end)
  end)

  describe("gold", function()
    it("is rounded down to a whole number", function()
      row.gold = 155
      assert.equal(193, win(30, 1).gold)
      assert.equal(232, win(30, 0).gold)
      row.gold = 153
      assert.equal(191, win(30, 1).gold)
      assert.equal("integer", math.type(player.gold))
    end)

    for _, case in ipairs({
      { min_level = 10, level = 29, gold = 1500 },
      { min_level = 10, level = 30, gold = 1500 },
      { min_level = 10, level = 31, gold = 750 },
      { min_level = 10, level = 60, gold = 750 },
      { level = 21, gold = 1500 },
      { level = 22, gold = 750 },
    }) do
      it(("is %d on a repeat at level %d, min_level %s"):format(case.gold, case.level, tostring(case.min_level)), function()
        row.min_level, player.level, record.stars = case.min_level, case.level, 1
        assert.same({ stars = 3, gold = case.gold, gems = 10 }, win(30, 0))
        assert.equal(300 + case.gold, player.gold)
      end)
    end

    it("is rounded down when halved", function()
      row.gold, player.level, record.stars = 155, 40, 3
      assert.equal(96, win(30, 1).gold)
      assert.equal(77, win(99, 1).gold)
    end)

    it("is not halved on a first clear", function()
      player.level = 50
      assert.same({ stars = 3, gold = 1500, gems = 38 }, win(30, 0))
    end)

    for _, case in ipairs({ { 1501, CAP - 1 }, { 1500, CAP }, { 1499, CAP }, { 0, CAP } }) do
      it(("never passes the cap, starting %d below it"):format(case[1]), function()
        player.gold = CAP - case[1]
        win(30, 0)
        assert.equal(case[2], player.gold)
        assert.equal(47, player.gems)
      end)
    end
  end)

  pending("time spent waiting for the replay service should not count against par time")
  pending("a second finish arriving while the first waits for its verdict should not be paid as well")
end)
