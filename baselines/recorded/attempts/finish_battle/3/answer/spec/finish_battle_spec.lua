describe("battle.finish", function()
  local NOW, STAGE, GOLD_CAP = 1700000000, 12, 50000
  local E = require("core.errcode")
  local finish, time, row, player, record, request, verdict, calls, events, during_verify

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

  -- Wins with this many stars: par time is missed below 3, and a hero falls below 2.
  local function win(stars)
    player.battle.started_at = NOW - (stars == 3 and 30 or 500)
    verdict = { won = true, fallen = stars == 1 and 2 or 0 }
    return finish(player, request)
  end

  local function assert_refused(code)
    local before = copy(player)
    local reply, err = finish(player, request)
    assert.is_nil(reply)
    assert.equal(code, err)
    assert.same(before, player)
    assert.same({}, events)
  end

  before_each(function()
    time = mock.clock(NOW)
    row = { id = STAGE, stamina = 6, gold = 400, exp = 45, par_time = 120, first_gems = 32, min_level = 5 }
    record = { stars = 0, tries = 3, day = 77 }
    player = {
      id = 7, level = 8, exp = 10, gold = 1000, gems = 9, stamina = 40,
      stages = { [11] = { stars = 3, tries = 1, day = 76 }, [STAGE] = record },
      battle = { stage = STAGE, team = { 1, 2 }, started_at = NOW - 30 },
    }
    request = { stage = STAGE, replay = "replay-data" }
    verdict = { won = true, fallen = 0 }
    calls, events, during_verify = {}, {}, nil

    mock.module("config.stage", {
      { id = 11, stamina = 2, gold = 1, exp = 1, par_time = 1 },
      row,
    })
    mock.module("config.const", { gold_cap = GOLD_CAP, max_level = 60 })
    mock.module("core.router", { register = function() end })
    mock.module("core.rpc", {
      call = function(...)
        calls[#calls + 1] = copy({ ... })
        if during_verify then
          during_verify()
        end
        return verdict
      end,
    })
    mock.module("core.event", {
      emit = function(...)
        events[#events + 1] = { args = { ... }, seen = copy(player) }
      end,
    })
    mock.module("core.config", mock.fresh("core.config"))
    mock.module("model.player", mock.fresh("model.player"))
    finish = mock.fresh("campaign.battle").finish
  end)

  describe("validation", function()
    it("refuses when no battle is running", function()
      player.battle = nil
      assert_refused(E.WRONG_STATE)
      assert.same({}, calls)
    end)

    for _, stage in ipairs({ STAGE - 1, STAGE + 1, false }) do
      it("refuses a request for stage " .. (stage or "nil"), function()
        request.stage = stage or nil
        assert_refused(E.WRONG_STATE)
        assert.same({}, calls)
      end)
    end

    it("has the replay service verify the battle once", function()
      local battle = copy(player.battle)
      finish(player, request)
      assert.same({ { "replay", "verify", battle, "replay-data" } }, calls)
    end)

    it("keeps the battle for a retry when the service does not answer", function()
      verdict = nil
      assert_refused(E.BUSY)
      assert.same({ stars = 3, gold = 600, gems = 47 }, win(3))
    end)

    it("does not settle a finished battle again", function()
      finish(player, request)
      events = {}
      assert_refused(E.WRONG_STATE)
    end)
  end)

  describe("a loss", function()
    for _, case in ipairs({ { 6, 45, 0 }, { 15, 54, 2 }, { 1, 40, 3 } }) do
      it("refunds the try and all but one of " .. case[1] .. " stamina, and nothing else", function()
        row.stamina, record.stars = case[1], case[3]
        verdict = { won = false, fallen = 0 }
        local expected = copy(player)
        expected.battle = nil
        expected.stamina = case[2]
        expected.stages[STAGE].tries = 2
        local reply, err = finish(player, request)
        assert.same({ stars = 0 }, reply)
        assert.is_nil(err)
        assert.is_true(player.dirty.stages)
        player.dirty = nil
        assert.same(expected, player)
        assert.same({}, events)
      end)
    end

    it("is any verdict without a win, and can refund the only try", function()
      verdict, record.tries = {}, 1
      assert.same({ stars = 0 }, (finish(player, request)))
      assert.equal(0, record.tries)
    end)
  end)

  describe("a win", function()
    it("pays out, records the stars and ends the battle", function()
      local expected, sheet = copy(player), copy(row)
      expected.battle = nil
      expected.gold, expected.gems, expected.exp = 1600, 56, 55
      expected.stages[STAGE].stars = 3
      expected.dirty = { stages = true, base = true }
      local reply, err = finish(player, request)
      assert.same({ stars = 3, gold = 600, gems = 47 }, reply)
      assert.is_nil(err)
      assert.same(expected, player)
      assert.same(sheet, row)
    end)

    for _, best in ipairs({ 0, 3 }) do
      it("announces the settled clear when the best was " .. best, function()
        record.stars = best
        win(2)
        assert.equal(1, #events)
        assert.same({ "action", player, "stage_clear", STAGE }, events[1].args)
        assert.equal(player, events[1].args[2])
        assert.same(player, events[1].seen)
      end)
    end

    it("levels the player up", function()
      player.exp = 790
      win(1)
      assert.equal(9, player.level)
      assert.equal(35, player.exp)
    end)
  end)

  describe("stars", function()
    for _, case in ipairs({
      { took = 0, fallen = 0, stars = 3 },
      { took = 119, fallen = 0, stars = 3 },
      { took = 120, fallen = 0, stars = 3 },
      { took = 121, fallen = 0, stars = 2 },
      { took = 120, fallen = 1, stars = 2 },
      { took = 120, fallen = 2, stars = 2 },
      { took = 121, fallen = 1, stars = 1 },
      { took = 120, stars = 3 },
      { took = 121, stars = 2 },
    }) do
      it(("are %d after %d s with %s fallen"):format(case.stars, case.took, tostring(case.fallen)), function()
        player.battle.started_at = NOW
        time.advance(case.took)
        verdict.fallen = case.fallen
        assert.equal(case.stars, finish(player, request).stars)
        assert.equal(case.stars, record.stars)
      end)
    end

    it("follow the server clock", function()
      mock.field(require("core.clock"), "now", function()
        return NOW + 1000
      end)
      assert.equal(2, finish(player, request).stars)
    end)
  end)

  describe("rewards", function()
    local GOLD = { 400, 500, 600 }
    local GEMS = { [0] = { 37, 42, 47 }, { 0, 5, 10 }, { 0, 0, 5 }, { 0, 0, 0 } }
    for best = 0, 3 do
      for stars = 1, 3 do
        it(("for %d stars over a best of %d"):format(stars, best), function()
          record.stars = best
          assert.same({ stars = stars, gold = GOLD[stars], gems = GEMS[best][stars] }, win(stars))
          assert.equal(1000 + GOLD[stars], player.gold)
          assert.equal(9 + GEMS[best][stars], player.gems)
          assert.equal(55, player.exp)
          assert.equal(math.max(best, stars), record.stars)
        end)
      end
    end

    it("have no first-clear bonus when the stage has none", function()
      row.first_gems = nil
      assert.equal(15, win(3).gems)
      assert.equal(24, player.gems)
    end)

    for _, case in ipairs({ { 2, 193 }, { 3, 232 } }) do
      it("round gold down at " .. case[1] .. " stars", function()
        row.gold = 155
        assert.equal(case[2], win(case[1]).gold)
        assert.equal(1000 + case[2], player.gold)
      end)
    end

    for _, case in ipairs({ { 601, 1 }, { 600, 0 }, { 599, 0 }, { 0, 0 } }) do
      it("respect the gold cap from " .. case[1] .. " below it", function()
        player.gold = GOLD_CAP - case[1]
        win(3)
        assert.equal(GOLD_CAP - case[2], player.gold)
        assert.equal(56, player.gems)
      end)
    end
  end)

  describe("farming", function()
    for _, case in ipairs({
      { level = 24, min = 5, best = 1, gold = 600, gems = 10 },
      { level = 25, min = 5, best = 1, gold = 600, gems = 10 },
      { level = 26, min = 5, best = 1, gold = 300, gems = 10 },
      { level = 60, min = 5, best = 3, gold = 300, gems = 0 },
      { level = 60, min = 5, best = 0, gold = 600, gems = 47 },
      { level = 21, best = 2, gold = 600, gems = 5 },
      { level = 22, best = 2, gold = 300, gems = 5 },
    }) do
      it(("pays %d at level %d, minimum %s, best %d"):format(case.gold, case.level, tostring(case.min), case.best), function()
        player.level, row.min_level, record.stars = case.level, case.min, case.best
        assert.same({ stars = 3, gold = case.gold, gems = case.gems }, win(3))
        assert.equal(1000 + case.gold, player.gold)
        assert.equal(55, player.exp)
      end)
    end

    it("rounds the half down", function()
      player.level, row.gold, record.stars = 40, 155, 1
      assert.equal(77, win(1).gold)
    end)

    it("goes by the level before the battle's experience", function()
      player.level, player.exp, record.stars = 25, 2490, 1
      assert.equal(600, win(3).gold)
      assert.equal(26, player.level)
    end)
  end)

  pending("the wait for the replay service counts against par time, as the clock is read after the call", function()
    player.battle.started_at = NOW - 120
    during_verify = function()
      time.advance(5)
    end
    assert.equal(3, finish(player, request).stars)
  end)

  pending("a second finish arriving during verification pays twice, as the battle is not checked again", function()
    during_verify = function()
      during_verify = nil
      finish(player, request)
    end
    finish(player, request)
    assert.equal(1600, player.gold)
  end)
end)
