local E = require("core.errcode")
local calendar = require("core.calendar")

local TODAY = 20000
local NOW = calendar.start_of(TODAY) + 7 * 3600
local STAGE, PREVIOUS = 12, 11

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

describe("stage.enter", function()
  local stage, time, player, row, campaign

  before_each(function()
    time = mock.clock(NOW)
    row = { id = STAGE, campaign = "event", stamina = 6 }
    campaign = { id = "event", start_at = NOW - 10 * 86400, days = 30 }
    local sheets = { stage = { [STAGE] = row }, campaign = { event = campaign } }
    mock.field(require("core.config"), "get", function(sheet, id)
      return sheets[sheet][id]
    end)
    mock.module("core.router", { register = function() end })
    mock.module("service.realm", { opened_at = NOW - 100 * 86400 })
    stage = mock.fresh("campaign.stage")
    player = { id = 7, level = 10, stamina = 50, gold = 9, gems = 4, stages = {}, heroes = {} }
    for id = 101, 107 do
      player.heroes[id] = { level = 1 }
    end
  end)

  -- A refusal gives the code and changes nothing.
  local function refused_with(code, stage_id, team)
    local player_before, row_before = copy(player), copy(row)
    local reply, err = stage.enter(player, stage_id, team)
    assert.is_nil(reply)
    assert.equal(code, err)
    assert.same(player_before, player)
    assert.same(row_before, row)
  end

  local function refused(code, team)
    refused_with(code, STAGE, team or { 101 })
  end

  -- An entry takes the stamina and starts the battle.
  local function enters(team)
    team = team or { 101 }
    local left, row_before, team_before = player.stamina - row.stamina, copy(row), copy(team)
    local reply, err = stage.enter(player, STAGE, team)
    assert.is_nil(err)
    assert.same({ stamina = left }, reply)
    assert.equal(left, player.stamina)
    assert.same({ stage = STAGE, team = team_before, started_at = os.time() }, player.battle)
    assert.is_true(player.dirty.stages)
    assert.same(row_before, row)
  end

  describe("a successful entry", function()
    it("changes only stamina, the battle, the record and the dirty mark", function()
      player.stages[PREVIOUS] = { stars = 2, day = TODAY, tries = 4 }
      local expected = copy(player)
      expected.stamina = 44
      expected.battle = { stage = STAGE, team = { 103, 101 }, started_at = NOW }
      expected.stages[STAGE] = { stars = 0, day = TODAY, tries = 1 }
      expected.dirty = { stages = true }
      enters({ 103, 101 })
      assert.same(expected, player)
    end)

    it("keeps the stars and counts today's tries", function()
      player.stages[STAGE] = { stars = 2, day = TODAY, tries = 4 }
      enters()
      assert.same({ stars = 2, day = TODAY, tries = 5 }, player.stages[STAGE])
    end)

    it("counts from a refunded try", function()
      player.stages[STAGE] = { stars = 0, day = TODAY, tries = 0 }
      enters()
      assert.same({ stars = 0, day = TODAY, tries = 1 }, player.stages[STAGE])
    end)

    for name, record in pairs({
      ["an earlier day"] = { stars = 3, day = TODAY - 1, tries = 9 },
      ["a later day"] = { stars = 3, day = TODAY + 1, tries = 9 },
      ["no day"] = { stars = 3 },
      ["today without tries"] = { stars = 3, day = TODAY },
    }) do
      it("starts the count anew on a record of " .. name, function()
        row.daily_limit = 1
        player.stages[STAGE] = copy(record)
        enters()
        assert.same({ stars = 3, day = TODAY, tries = 1 }, player.stages[STAGE])
      end)
    end

    it("goes by the server clock, not the host's", function()
      mock.field(require("core.clock"), "now", function() return NOW + 86400 end)
      campaign.start_at = NOW + 86400
      player.battle = { stage = PREVIOUS, started_at = NOW }
      assert.same({ stamina = 44 }, (stage.enter(player, STAGE, { 101 })))
      assert.equal(NOW + 86400, player.battle.started_at)
      assert.equal(TODAY + 1, player.stages[STAGE].day)
    end)
  end)

  describe("the request", function()
    it("needs a known stage", function()
      refused_with(E.BAD_REQUEST, 999, { 101 })
      refused_with(E.BAD_REQUEST, nil, { 101 })
    end)

    it("needs a table for the team", function()
      refused_with(E.BAD_REQUEST, STAGE, nil)
      refused_with(E.BAD_REQUEST, STAGE, "101")
      refused_with(E.BAD_REQUEST, STAGE, 101)
      refused_with(E.BAD_REQUEST, STAGE, true)
    end)
  end)

  describe("a running battle", function()
    for _, age in ipairs({ 0, 1, 899 }) do
      it("blocks entry after " .. age .. " seconds", function()
        player.battle = { stage = PREVIOUS, team = { 102 }, started_at = NOW - age }
        refused(E.WRONG_STATE)
      end)
    end

    for _, age in ipairs({ 900, 901, 86400 }) do
      it("is given up after " .. age .. " seconds", function()
        player.battle = { stage = PREVIOUS, team = { 102 }, started_at = NOW - age }
        enters()
      end)
    end

    it("blocks the same stage until it times out", function()
      enters()
      refused(E.WRONG_STATE)
      time.advance(900)
      enters()
      assert.equal(2, player.stages[STAGE].tries)
    end)
  end)

  describe("the campaign", function()
    it("opens at its start", function()
      campaign.start_at = NOW + 1
      refused(E.CLOSED)
      time.advance(1)
      enters()
    end)

    it("is open in its last second", function()
      campaign.start_at, campaign.days = NOW - 86399, 1
      enters()
    end)

    it("is closed when over", function()
      campaign.days = 10
      refused(E.CLOSED)
    end)

    it("is closed during the claim days", function()
      campaign.days, campaign.claim_days = 10, 2
      refused(E.CLOSED)
    end)

    it("is closed outside its hours", function()
      campaign.hours = { from = 22, to = 2 }
      refused(E.CLOSED)
    end)
  end)

  describe("the level", function()
    it("is refused below the minimum", function()
      row.min_level = 11
      refused(E.LEVEL_TOO_LOW)
      row.min_level = 40
      refused(E.LEVEL_TOO_LOW)
    end)

    it("is enough at the minimum", function()
      row.min_level = 10
      enters()
    end)

    it("is enough above the minimum", function()
      row.min_level = 5
      enters()
    end)

    it("does not matter without a minimum", function()
      player.level = 1
      enters()
    end)
  end)

  describe("the previous stage", function()
    for _, kind in ipairs({ { name = "normal", needs = 1 }, { name = "elite", elite = true, needs = 3 } }) do
      it("locks a " .. kind.name .. " stage if never played", function()
        row.after, row.elite = PREVIOUS, kind.elite
        player.stages[STAGE] = { stars = 3 }
        refused(E.LOCKED)
      end)

      for stars = 0, 3 do
        local locked = stars < kind.needs
        it((locked and "locks" or "unlocks") .. " a " .. kind.name .. " stage at " .. stars .. " stars", function()
          row.after, row.elite = PREVIOUS, kind.elite
          player.stages[PREVIOUS] = { stars = stars }
          if locked then
            refused(E.LOCKED)
          else
            enters()
            assert.same({
              [PREVIOUS] = { stars = stars },
              [STAGE] = { stars = 0, day = TODAY, tries = 1 },
            }, player.stages)
          end
        end)
      end
    end

    it("is not needed by an elite stage that names none", function()
      row.elite = true
      enters()
    end)
  end)

  describe("the team", function()
    it("cannot be empty", function()
      refused(E.BAD_TEAM, {})
    end)

    it("holds five by default", function()
      refused(E.BAD_TEAM, { 101, 102, 103, 104, 105, 106, 107 })
      refused(E.BAD_TEAM, { 101, 102, 103, 104, 105, 106 })
      enters({ 101, 102, 103, 104, 105 })
    end)

    it("can be limited by the stage", function()
      row.team_size = 3
      refused(E.BAD_TEAM, { 101, 102, 103, 104 })
      enters({ 101, 102, 103 })
    end)

    it("can be widened by the stage", function()
      row.team_size = 6
      enters({ 101, 102, 103, 104, 105, 106 })
    end)

    for position = 1, 3 do
      it("refuses an unowned hero in place " .. position, function()
        local team = { 101, 102, 103 }
        team[position] = 999
        refused(E.BAD_TEAM, team)
      end)

      it("refuses a hero on expedition in place " .. position, function()
        player.heroes[100 + position].on_expedition = true
        refused(E.BAD_TEAM, { 101, 102, 103 })
      end)
    end

    it("ignores other heroes' expeditions and finished ones", function()
      player.heroes[101].on_expedition = false
      player.heroes[102].on_expedition = true
      enters({ 101, 103 })
    end)

    it("refuses the same hero twice", function()
      refused(E.BAD_TEAM, { 101, 101 })
      refused(E.BAD_TEAM, { 101, 102, 101 })
      refused(E.BAD_TEAM, { 101, 102, 102 })
    end)
  end)

  describe("the daily limit", function()
    for _, case in ipairs({
      { limit = 2 }, { vip = 0, limit = 2 }, { vip = 1, limit = 2 }, { vip = 2, limit = 2 },
      { vip = 3, limit = 3 }, { vip = 5, limit = 3 }, { vip = 6, limit = 4 }, { vip = 15, limit = 7 },
    }) do
      it("allows " .. case.limit .. " tries at vip " .. tostring(case.vip), function()
        row.daily_limit, player.vip = 2, case.vip
        player.stages[STAGE] = { stars = 1, day = TODAY, tries = case.limit - 1 }
        enters()
        assert.equal(case.limit, player.stages[STAGE].tries)
        player.battle, player.dirty = nil, nil
        refused(E.LIMIT_REACHED)
      end)
    end

    it("refuses tries beyond the limit", function()
      row.daily_limit = 2
      player.stages[STAGE] = { stars = 1, day = TODAY, tries = 5 }
      refused(E.LIMIT_REACHED)
    end)

    it("does not apply to a stage without one", function()
      player.stages[STAGE] = { stars = 1, day = TODAY, tries = 1000 }
      enters()
    end)

    it("resets when the game day turns over", function()
      row.daily_limit = 1
      enters()
      time.set(calendar.start_of(TODAY + 1) - 1)
      refused(E.LIMIT_REACHED)
      time.advance(1)
      enters()
      assert.same({ stars = 0, day = TODAY + 1, tries = 1 }, player.stages[STAGE])
    end)
  end)

  describe("stamina", function()
    it("is refused when short", function()
      player.stamina = 5
      refused(E.NO_STAMINA)
      player.stamina = 0
      refused(E.NO_STAMINA)
    end)

    it("leaves an existing record alone when short", function()
      player.stamina = 5
      player.stages[STAGE] = { stars = 1, day = TODAY - 1, tries = 2 }
      refused(E.NO_STAMINA)
    end)

    it("can be spent to the last point", function()
      row.stamina, player.stamina = 15, 15
      enters()
      assert.equal(0, player.stamina)
    end)
  end)

  it("reports the first of several obstacles", function()
    player.battle = { stage = PREVIOUS, started_at = NOW }
    campaign.days = 1
    row.min_level, row.after, row.daily_limit = 11, PREVIOUS, 1
    player.stages[STAGE] = { stars = 0, day = TODAY, tries = 1 }
    player.stamina = 0

    refused(E.BAD_REQUEST, "team")
    refused(E.WRONG_STATE, {})
    player.battle.started_at = NOW - 900
    refused(E.CLOSED, {})
    campaign.days = 30
    refused(E.LEVEL_TOO_LOW, {})
    player.level = 11
    refused(E.LOCKED, {})
    player.stages[PREVIOUS] = { stars = 1 }
    refused(E.BAD_TEAM, {})
    refused(E.BAD_TEAM, { 999 })
    refused(E.LIMIT_REACHED)
    row.daily_limit = 2
    refused(E.NO_STAMINA)
    player.stamina = 6
    enters()
  end)
end)
