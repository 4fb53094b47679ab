local E = require("core.errcode")

local NOW, CAP = 1700000000, 50000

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

describe("battle.finish", function()
  local handlers, player, record, row, request, verdict, calls, events, time

  local function finish()
    return handlers.finish(player, request)
  end

  -- Sets up a win worth this many stars.
  local function earn(stars)
    player.battle = { stage = 12, team = { 1, 2 }, started_at = NOW - (stars >= 2 and 40 or 500) }
    verdict = { won = true, fallen = stars == 3 and 0 or 2 }
  end

  local function assert_refused(code)
    local before = copy(player)
    local reply, err = finish()
    assert.is_nil(reply)
    assert.equal(code, err)
    assert.same(before, player)
    assert.same({}, events)
  end

  before_each(function()
    time = mock.clock(NOW)
    calls, events = {}, {}
    row = { id = 12, stamina = 6, gold = 155, exp = 45, par_time = 120, first_gems = 30, min_level = 5 }
    record = { stars = 0, tries = 4, day = 19000 }
    player = {
      id = 7, level = 10, exp = 8, gold = 1000, gems = 17, stamina = 23,
      stages = { [11] = { stars = 2, tries = 9, day = 18999 }, [12] = record },
    }
    request = { stage = 12, replay = "replay-data" }
    earn(3)

    mock.module("config.const", { gold_cap = CAP, max_level = 60 })
    mock.module("config.stage", {
      { id = 11, stamina = 3, gold = 10, exp = 1, par_time = 5 },
      row,
    })
    mock.module("core.rpc", {
      call = function(...)
        calls[#calls + 1] = copy({ ... })
        return verdict
      end,
    })
    mock.module("core.event", {
      emit = function(name, ...)
        events[#events + 1] = { name = name, args = { ... }, seen = copy(player) }
      end,
    })
    for _, name in ipairs({ "core.clock", "core.config", "core.router", "model.player" }) do
      mock.module(name, mock.fresh(name))
    end
    handlers = mock.fresh("campaign.battle")
  end)

  describe("verification", function()
    it("refuses when no battle is running", function()
      player.battle = nil
      assert_refused(E.WRONG_STATE)
      assert.same({}, calls)
    end)

    for _, stage in ipairs({ 11, 13 }) do
      it("refuses a report for another stage, " .. stage, function()
        request.stage = stage
        assert_refused(E.WRONG_STATE)
        assert.same({}, calls)
      end)
    end

    it("refuses a report without a stage", function()
      request.stage = nil
      assert_refused(E.WRONG_STATE)
    end)

    it("sends the battle and the replay to the replay service once", function()
      local battle = copy(player.battle)
      finish()
      assert.same({ { "replay", "verify", battle, "replay-data" } }, calls)
    end)

    it("keeps the battle for a retry when the service does not answer", function()
      verdict = nil
      assert_refused(E.BUSY)
      verdict = { won = true }
      assert.same({ stars = 3, gold = 232, gems = 45 }, finish())
    end)

    it("does not settle a finished battle again", function()
      finish()
      events = {}
      assert_refused(E.WRONG_STATE)
    end)

    pending("suspected bug: the battle is not rechecked after the rpc wait, so overlapping reports both pay")
  end)

  describe("a loss", function()
    for _, best in ipairs({ 0, 2 }) do
      it("only refunds the try and all but one stamina, with a best of " .. best, function()
        record.stars = best
        verdict = { won = false, fallen = 0 }
        local expected = copy(player)
        expected.battle = nil
        expected.stamina = 28
        expected.stages[12].tries = 3
        local reply, err = finish()
        assert.same({ stars = 0 }, reply)
        assert.is_nil(err)
        assert.is_true(player.dirty.stages)
        expected.dirty = player.dirty
        assert.same(expected, player)
        assert.same({}, events)
      end)
    end

    it("is what a verdict without `won` means", function()
      verdict = {}
      row.stamina, player.stamina, record.tries = 15, 0, 1
      assert.same({ stars = 0 }, finish())
      assert.equal(14, player.stamina)
      assert.equal(0, record.tries)
    end)
  end)

  describe("stars", function()
    for _, case in ipairs({
      { took = 0, fallen = 0, stars = 3 },
      { took = 119, fallen = 0, stars = 3 },
      { took = 120, fallen = 0, stars = 3 },
      { took = 121, fallen = 0, stars = 2 },
      { took = 120, fallen = 1, stars = 2 },
      { took = 121, fallen = 1, stars = 1 },
      { took = 600, fallen = 4, stars = 1 },
      { took = 120, stars = 3 },
      { took = 121, stars = 2 },
    }) do
      it(("gives %d after %ds with %s fallen"):format(case.stars, case.took, tostring(case.fallen)), function()
        player.battle.started_at = NOW
        time.advance(case.took)
        verdict.fallen = case.fallen
        assert.equal(case.stars, finish().stars)
        assert.equal(case.stars, record.stars)
      end)
    end

    it("times the battle by the server's clock", function()
      require("core.clock").advance(100)
      assert.equal(2, finish().stars)
    end)

    pending("suspected bug: time spent waiting for the replay service counts against par time")
  end)

  describe("rewards", function()
    local GOLD = { 155, 193, 232 }
    -- By previous best, then by stars earned.
    local GEMS = { [0] = { 35, 40, 45 }, { 0, 5, 10 }, { 0, 0, 5 }, { 0, 0, 0 } }
    for best = 0, 3 do
      for stars = 1, 3 do
        it(("settles %d stars over a best of %d"):format(stars, best), function()
          record.stars = best
          earn(stars)
          local gold, gems = GOLD[stars], GEMS[best][stars]
          local expected, sheet = copy(player), copy(row)
          expected.battle = nil
          expected.gold, expected.gems, expected.exp = 1000 + gold, 17 + gems, 53
          expected.stages[12].stars = math.max(best, stars)
          expected.dirty = { stages = true, base = true }
          local reply, err = finish()
          assert.same({ stars = stars, gold = gold, gems = gems }, reply)
          assert.is_nil(err)
          assert.same(expected, player)
          assert.same(sheet, row)
        end)
      end
    end

    it("pays only star gems on a stage with no first-clear bonus", function()
      row.first_gems = nil
      assert.equal(15, finish().gems)
      assert.equal(32, player.gems)
    end)

    for _, case in ipairs({
      { level = 24, min_level = 5, best = 1, gold = 193, gems = 5 },
      { level = 25, min_level = 5, best = 1, gold = 193, gems = 5 },
      { level = 26, min_level = 5, best = 1, gold = 96, gems = 5 },
      { level = 60, min_level = 5, best = 3, gold = 96, gems = 0 },
      { level = 60, min_level = 5, best = 0, gold = 193, gems = 40 },
      { level = 21, best = 2, gold = 193, gems = 0 },
      { level = 22, best = 2, gold = 96, gems = 0 },
    }) do
      local name = "pays %d gold at level %d, with minimum level %s and a best of %d"
      it(name:format(case.gold, case.level, tostring(case.min_level), case.best), function()
        player.level, row.min_level, record.stars = case.level, case.min_level, case.best
        earn(2)
        assert.same({ stars = 2, gold = case.gold, gems = case.gems }, finish())
        assert.equal(1000 + case.gold, player.gold)
        assert.equal(17 + case.gems, player.gems)
      end)
    end

    it("halves an even amount exactly", function()
      player.level, record.stars = 40, 3
      assert.equal(116, finish().gold)
    end)

    it("judges farming by the level before this win's experience", function()
      player.level, player.exp, record.stars = 25, 2490, 3
      assert.equal(232, finish().gold)
      assert.equal(26, player.level)
      assert.equal(35, player.exp)
    end)

    for _, case in ipairs({ { 233, CAP - 1 }, { 232, CAP }, { 231, CAP }, { 0, CAP } }) do
      it("respects the gold cap with room for " .. case[1], function()
        player.gold = CAP - case[1]
        finish()
        assert.equal(case[2], player.gold)
        assert.equal(62, player.gems)
      end)
    end

    for _, best in ipairs({ 0, 3 }) do
      it("announces the clear once it is settled, with a best of " .. best, function()
        record.stars = best
        finish()
        assert.equal(1, #events)
        assert.equal("action", events[1].name)
        assert.same({ player, "stage_clear", 12 }, events[1].args)
        assert.equal(player, events[1].args[1])
        assert.same(player, events[1].seen)
      end)
    end
  end)
end)
