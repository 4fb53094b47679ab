local calendar = require("core.calendar")
local clock = require("core.clock")
local config = require("core.config")
local E = require("core.errcode")

local DAY = 86400
local TODAY = 20000
local NOW = calendar.start_of(TODAY) + 7 * 3600
local ID, PREVIOUS = 42, 17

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
  local stage, player, row, campaign, time

  before_each(function()
    time = mock.clock(NOW)
    mock.module("service.realm", { opened_at = NOW - 30 * DAY })
    mock.module("core.router", { register = function() end })
    stage = mock.fresh("campaign.stage")
    row = { id = ID, campaign = "saga", stamina = 6 }
    campaign = { id = "saga", start_at = NOW - 10 * DAY, days = 100 }
    local sheets = { stage = { [ID] = row }, campaign = { saga = campaign } }
    mock.field(config, "get", function(sheet, id)
      return sheets[sheet][id]
    end)
    player = { id = 7, level = 10, exp = 4, gold = 30, gems = 9, stamina = 50, stages = {}, heroes = {} }
    for id = 101, 108 do
      player.heroes[id] = { level = 1 }
    end
  end)

  -- A refusal gives nil and the code, and changes nothing.
  local function refuses_request(code, stage_id, team)
    local before, row_before = copy(player), copy(row)
    local reply, err = stage.enter(player, stage_id, team)
    assert.is_nil(reply)
    assert.equal(code, err)
    assert.same(before, player)
    assert.same(row_before, row)
  end

  local function refuses(code, team)
    refuses_request(code, ID, team or { 101 })
  end

  -- An entry takes the stamina, counts the try, starts the battle and leaves the rest alone.
  local function enters(team)
    team = team or { 101 }
    local expected, row_before, team_before = copy(player), copy(row), copy(team)
    local reply, err = stage.enter(player, ID, team)
    assert.is_nil(err)
    expected.stamina = expected.stamina - row_before.stamina
    expected.battle = { stage = ID, team = team_before, started_at = clock.now() }
    assert.same({ stamina = expected.stamina }, reply)
    assert.is_true(player.dirty.stages)
    assert.is_table(player.stages[ID])
    local actual = copy(player)
    actual.dirty, expected.dirty = nil, nil
    actual.stages[ID], expected.stages[ID] = nil, nil
    assert.same(expected, actual)
    assert.same(row_before, row)
    assert.same(team_before, team)
  end

  local function tried(tries, day)
    player.battle = nil
    player.stages[ID] = { stars = 2, day = day or TODAY, tries = tries }
  end

  describe("entering", function()
    it("starts the battle and creates the record", function()
      enters({ 103, 101, 102 })
      assert.equal(44, player.stamina)
      assert.same({ stage = ID, team = { 103, 101, 102 }, started_at = NOW }, player.battle)
      assert.same({ stars = 0, day = TODAY, tries = 1 }, player.stages[ID])
    end)

    it("adds to today's tries and keeps the stars", function()
      tried(4)
      enters()
      assert.same({ stars = 2, day = TODAY, tries = 5 }, player.stages[ID])
    end)

    it("counts from a refunded try", function()
      tried(0)
      enters()
      assert.equal(1, player.stages[ID].tries)
    end)

    it("restarts the count of any other day", function()
      for _, day in ipairs({ TODAY - 1, TODAY + 1 }) do
        tried(4, day)
        enters()
        assert.same({ stars = 2, day = TODAY, tries = 1 }, player.stages[ID])
      end
    end)

    it("takes a record that has no count yet", function()
      player.stages[ID] = { stars = 3 }
      enters()
      assert.same({ stars = 3, day = TODAY, tries = 1 }, player.stages[ID])
    end)

    it("follows the server clock when it is skewed", function()
      mock.field(clock, "now", function()
        return NOW + DAY
      end)
      enters()
      assert.equal(NOW + DAY, player.battle.started_at)
      assert.equal(TODAY + 1, player.stages[ID].day)
    end)
  end)

  describe("the request", function()
    it("needs a known stage", function()
      refuses_request(E.BAD_REQUEST, 999, { 101 })
      refuses_request(E.BAD_REQUEST, nil, { 101 })
    end)

    it("needs a table for the team", function()
      refuses_request(E.BAD_REQUEST, ID, nil)
      for _, team in ipairs({ "101", 101, true, false }) do
        refuses_request(E.BAD_REQUEST, ID, team)
      end
    end)
  end)

  describe("a running battle", function()
    for _, age in ipairs({ 0, 1, 899 }) do
      it("blocks entry after " .. age .. " seconds", function()
        player.battle = { stage = PREVIOUS, team = { 102 }, started_at = NOW - age }
        refuses(E.WRONG_STATE)
      end)
    end

    for _, age in ipairs({ 900, 901, DAY }) do
      it("is replaced after " .. age .. " seconds", function()
        player.battle = { stage = PREVIOUS, team = { 102 }, started_at = NOW - age }
        enters()
      end)
    end

    it("blocks entering the same stage twice", function()
      enters()
      refuses(E.WRONG_STATE)
    end)
  end)

  describe("the campaign", function()
    it("is closed until it starts", function()
      campaign.start_at = NOW + 1
      refuses(E.CLOSED)
      time.advance(1)
      enters()
    end)

    it("is open in its last second", function()
      campaign.days = 10
      time.set(NOW - 1)
      enters()
    end)

    it("is closed when over", function()
      campaign.days = 10
      refuses(E.CLOSED)
    end)

    it("is closed while rewards are claimed", function()
      campaign.days, campaign.claim_days = 10, 2
      refuses(E.CLOSED)
    end)

    it("is closed outside its hours", function()
      campaign.hours = { from = 22, to = 2 }
      refuses(E.CLOSED)
    end)
  end)

  describe("the level", function()
    it("may not be below the minimum", function()
      row.min_level = 11
      refuses(E.LEVEL_TOO_LOW)
      row.min_level = 40
      refuses(E.LEVEL_TOO_LOW)
    end)

    it("may be the minimum", function()
      row.min_level = 10
      enters()
    end)

    it("may be above the minimum", function()
      row.min_level = 9
      enters()
    end)

    it("does not matter without a minimum", function()
      player.level = 1
      enters()
    end)
  end)

  describe("the previous stage", function()
    before_each(function()
      row.after = PREVIOUS
    end)

    it("must have been played", function()
      player.stages[ID - 1] = { stars = 3 }
      player.stages[ID] = { stars = 3 }
      refuses(E.LOCKED)
      row.elite = true
      refuses(E.LOCKED)
    end)

    it("locks a normal stage with no stars", function()
      player.stages[PREVIOUS] = { stars = 0, day = TODAY, tries = 2 }
      refuses(E.LOCKED)
    end)

    for stars = 1, 3 do
      it("unlocks a normal stage with " .. stars .. " stars", function()
        player.stages[PREVIOUS] = { stars = stars, day = TODAY, tries = 2 }
        enters()
        assert.same({ stars = 0, day = TODAY, tries = 1 }, player.stages[ID])
      end)
    end

    for stars = 0, 2 do
      it("locks an elite stage with " .. stars .. " stars", function()
        row.elite = true
        player.stages[PREVIOUS] = { stars = stars }
        refuses(E.LOCKED)
      end)
    end

    it("unlocks an elite stage with 3 stars", function()
      row.elite = true
      player.stages[PREVIOUS] = { stars = 3 }
      enters()
    end)

    it("is not needed by an elite stage that names none", function()
      row.elite, row.after = true, nil
      enters()
    end)
  end)

  describe("the team", function()
    it("may not be empty", function()
      refuses(E.BAD_TEAM, {})
    end)

    it("holds up to five by default", function()
      refuses(E.BAD_TEAM, { 101, 102, 103, 104, 105, 106, 107 })
      refuses(E.BAD_TEAM, { 101, 102, 103, 104, 105, 106 })
      enters({ 101, 102, 103, 104, 105 })
    end)

    it("follows a smaller team size", function()
      row.team_size = 3
      refuses(E.BAD_TEAM, { 101, 102, 103, 104 })
      enters({ 101, 102, 103 })
    end)

    it("follows a larger team size", function()
      row.team_size = 6
      refuses(E.BAD_TEAM, { 101, 102, 103, 104, 105, 106, 107 })
      enters({ 101, 102, 103, 104, 105, 106 })
    end)

    for slot = 1, 3 do
      it("may not have an unowned hero in slot " .. slot, function()
        local team = { 101, 102, 103 }
        team[slot] = 999
        refuses(E.BAD_TEAM, team)
      end)

      it("may not have a hero on expedition in slot " .. slot, function()
        player.heroes[100 + slot].on_expedition = true
        refuses(E.BAD_TEAM, { 101, 102, 103 })
      end)
    end

    it("may not repeat a hero", function()
      refuses(E.BAD_TEAM, { 101, 101 })
      refuses(E.BAD_TEAM, { 101, 102, 101 })
      refuses(E.BAD_TEAM, { 101, 102, 102 })
    end)

    it("may have a returned hero while others are away", function()
      player.heroes[101].on_expedition = false
      player.heroes[102].on_expedition = true
      enters({ 101 })
    end)

    pending("a team with a hole should be refused, but ipairs leaves the heroes after it unchecked")
  end)

  describe("the daily limit", function()
    before_each(function()
      row.daily_limit = 3
    end)

    local cases = {
      { limit = 3 },
      { vip = 0, limit = 3 },
      { vip = 1, limit = 3 },
      { vip = 2, limit = 3 },
      { vip = 3, limit = 4 },
      { vip = 5, limit = 4 },
      { vip = 6, limit = 5 },
      { vip = 14, limit = 7 },
    }
    for _, case in ipairs(cases) do
      it("is " .. case.limit .. " at vip " .. tostring(case.vip), function()
        player.vip = case.vip
        tried(case.limit - 1)
        enters()
        assert.equal(case.limit, player.stages[ID].tries)
        player.battle = nil
        refuses(E.LIMIT_REACHED)
        tried(case.limit + 1)
        refuses(E.LIMIT_REACHED)
      end)
    end

    it("can be a single try", function()
      row.daily_limit = 1
      enters()
      time.advance(900)
      refuses(E.LIMIT_REACHED)
    end)

    it("lifts at the reset hour", function()
      tried(3)
      time.set(calendar.start_of(TODAY + 1) - 1)
      refuses(E.LIMIT_REACHED)
      time.advance(1)
      enters()
      assert.same({ stars = 2, day = TODAY + 1, tries = 1 }, player.stages[ID])
    end)

    it("does not apply to stages without one", function()
      row.daily_limit = nil
      tried(1000)
      enters()
      assert.equal(1001, player.stages[ID].tries)
    end)
  end)

  describe("stamina", function()
    it("must cover the cost", function()
      player.stamina = 5
      refuses(E.NO_STAMINA)
      player.stamina = 0
      refuses(E.NO_STAMINA)
    end)

    it("uses no try when it falls short", function()
      player.stamina = 5
      tried(1)
      refuses(E.NO_STAMINA)
      tried(1, TODAY - 1)
      refuses(E.NO_STAMINA)
    end)

    it("may be spent to the last point", function()
      row.stamina, player.stamina = 15, 15
      enters()
      assert.equal(0, player.stamina)
    end)
  end)

  it("reports the first of several obstacles", function()
    player.battle = { stage = PREVIOUS, team = { 102 }, started_at = NOW }
    campaign.days = 1
    row.min_level, row.after, row.daily_limit = 11, PREVIOUS, 1
    player.stages[ID] = { stars = 0, day = TODAY, tries = 1 }
    player.stamina = 0

    refuses(E.BAD_REQUEST, "team")
    refuses(E.WRONG_STATE, {})
    player.battle.started_at = NOW - 900
    refuses(E.CLOSED, {})
    campaign.days = 100
    refuses(E.LEVEL_TOO_LOW, {})
    player.level = 11
    refuses(E.LOCKED, {})
    player.stages[PREVIOUS] = { stars = 1 }
    refuses(E.BAD_TEAM, {})
    refuses(E.BAD_TEAM, { 999 })
    refuses(E.LIMIT_REACHED)
    player.vip = 3
    refuses(E.NO_STAMINA)
    player.stamina = 7
    enters()
  end)
end)
