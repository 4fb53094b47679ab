local calendar = require("core.calendar")
local config = require("core.config")
local E = require("core.errcode")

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
  local DAY, TODAY = 86400, 20000
  local DAY_START = calendar.start_of(TODAY)
  local NOW = DAY_START + 7 * 3600
  local STAGE, PREVIOUS = 72, 71
  local stage, schedule, player, row, campaign, time

  local function enter(team)
    return stage.enter(player, STAGE, team or { 101, 102 })
  end

  -- A refusal returns nil and the code, and changes nothing.
  local function refuses_args(code, stage_id, team)
    local player_before, row_before = copy(player), copy(row)
    local reply, err = stage.enter(player, stage_id, team)
    assert.is_nil(reply)
    assert.equal(code, err)
    assert.same(player_before, player)
    assert.same(row_before, row)
  end

  local function refuses(code, team)
    refuses_args(code, STAGE, team or { 101, 102 })
  end

  local function accepts(team)
    team = team or { 101, 102 }
    local left, team_before, row_before = player.stamina - row.stamina, copy(team), copy(row)
    local reply, err = enter(team)
    assert.is_nil(err)
    assert.same({ stamina = left }, reply)
    assert.equal(left, player.stamina)
    assert.same({ stage = STAGE, team = team_before, started_at = os.time() }, player.battle)
    assert.same({ stages = true }, player.dirty)
    assert.same(row_before, row)
  end

  local function tried(tries, day)
    player.stages[STAGE] = { stars = 2, day = day or TODAY, tries = tries }
  end

  before_each(function()
    -- The realm reads the database on load, and the router refuses a route registered twice.
    mock.module("service.realm", { opened_at = NOW - 100 * DAY })
    mock.module("core.router", { register = function() end })
    schedule = mock.fresh("campaign.schedule")
    mock.module("campaign.schedule", schedule)
    stage = mock.fresh("campaign.stage")

    time = mock.clock(NOW)
    row = { id = STAGE, campaign = "event", stamina = 7 }
    campaign = { id = "event", start_at = NOW - 10 * DAY, days = 20 }
    local sheets = { stage = { [STAGE] = row }, campaign = { event = campaign } }
    mock.field(config, "get", function(sheet, id)
      return sheets[sheet][id]
    end)
    player = { id = 9, level = 12, stamina = 60, gold = 40, stages = {}, heroes = {} }
    for id = 101, 108 do
      player.heroes[id] = { level = 1 }
    end
  end)

  describe("on success", function()
    it("takes stamina, counts the try, starts the battle and changes nothing else", function()
      player.stages[PREVIOUS] = { stars = 3, day = TODAY, tries = 4 }
      local expected = copy(player)
      expected.stamina = 53
      expected.stages[STAGE] = { stars = 0, day = TODAY, tries = 1 }
      expected.battle = { stage = STAGE, team = { 103, 101 }, started_at = NOW }
      expected.dirty = { stages = true }
      assert.same({ stamina = 53 }, (enter({ 103, 101 })))
      assert.same(expected, player)
    end)

    it("keeps the stars and adds to today's tries", function()
      tried(40)
      accepts()
      assert.same({ stars = 2, day = TODAY, tries = 41 }, player.stages[STAGE])
    end)

    it("counts from zero on a record that has no tries", function()
      player.stages[STAGE] = { stars = 1 }
      accepts()
      assert.same({ stars = 1, day = TODAY, tries = 1 }, player.stages[STAGE])
    end)

    it("uses the server's clock rather than the host's", function()
      mock.field(require("core.clock"), "now", function()
        return NOW + DAY
      end)
      assert.same({ stamina = 53 }, (enter()))
      assert.equal(NOW + DAY, player.battle.started_at)
      assert.equal(TODAY + 1, player.stages[STAGE].day)
    end)
  end)

  describe("request", function()
    it("refuses an unknown or missing stage", function()
      refuses_args(E.BAD_REQUEST, 999, { 101 })
      refuses_args(E.BAD_REQUEST, nil, { 101 })
    end)

    it("refuses a team that is not a table", function()
      refuses_args(E.BAD_REQUEST, STAGE, nil)
      refuses_args(E.BAD_REQUEST, STAGE, "101")
      refuses_args(E.BAD_REQUEST, STAGE, 101)
      refuses_args(E.BAD_REQUEST, STAGE, true)
    end)
  end)

  describe("running battle", function()
    for _, age in ipairs({ 0, 1, 899 }) do
      it("blocks when " .. age .. " seconds old", function()
        player.battle = { stage = PREVIOUS, team = { 105 }, started_at = NOW - age }
        refuses(E.WRONG_STATE)
      end)
    end

    for _, age in ipairs({ 900, 901, DAY }) do
      it("is replaced when " .. age .. " seconds old", function()
        player.battle = { stage = PREVIOUS, team = { 105 }, started_at = NOW - age }
        accepts()
      end)
    end

    it("blocks entering the same stage twice", function()
      accepts()
      refuses(E.WRONG_STATE)
    end)
  end)

  describe("campaign", function()
    for _, phase in ipairs({ "upcoming", "paused", "claim", "over" }) do
      it("is closed when " .. phase, function()
        mock.field(schedule, "phase", function()
          return phase
        end)
        refuses(E.CLOSED)
      end)
    end

    it("opens on its first second", function()
      campaign.start_at = NOW + 1
      refuses(E.CLOSED)
      time.advance(1)
      accepts()
    end)

    it("is open up to its last second", function()
      time.set(NOW + 10 * DAY)
      refuses(E.CLOSED)
      time.set(NOW + 10 * DAY - 1)
      accepts()
    end)
  end)

  describe("level", function()
    it("refuses one level below the minimum", function()
      row.min_level = 13
      refuses(E.LEVEL_TOO_LOW)
    end)

    for _, min_level in ipairs({ 12, 11, 1 }) do
      it("accepts level 12 for a minimum of " .. min_level, function()
        row.min_level = min_level
        accepts()
      end)
    end

    it("accepts level 1 without a minimum", function()
      player.level = 1
      accepts()
    end)
  end)

  describe("previous stage", function()
    for _, elite in ipairs({ false, true }) do
      local kind = elite and "an elite stage" or "a normal stage"

      it("locks " .. kind .. " when never played", function()
        row.after, row.elite = PREVIOUS, elite or nil
        player.stages[STAGE] = { stars = 3 }
        refuses(E.LOCKED)
      end)

      for stars, open in pairs(elite and { [0] = false, false, false, true } or { [0] = false, true, true, true }) do
        it((open and "unlocks " or "locks ") .. kind .. " with " .. stars .. " stars", function()
          row.after, row.elite = PREVIOUS, elite or nil
          player.stages[PREVIOUS] = { stars = stars }
          if open then
            accepts()
          else
            refuses(E.LOCKED)
          end
          assert.same({ stars = stars }, player.stages[PREVIOUS])
        end)
      end
    end

    it("is not needed by an elite stage that follows none", function()
      row.elite = true
      accepts()
    end)
  end)

  describe("team", function()
    it("needs at least one hero", function()
      refuses(E.BAD_TEAM, {})
      accepts({ 101 })
    end)

    it("holds five by default", function()
      refuses(E.BAD_TEAM, { 101, 102, 103, 104, 105, 106, 107 })
      refuses(E.BAD_TEAM, { 101, 102, 103, 104, 105, 106 })
      accepts({ 101, 102, 103, 104, 105 })
    end)

    it("obeys a smaller size", function()
      row.team_size = 3
      refuses(E.BAD_TEAM, { 101, 102, 103, 104 })
      accepts({ 101, 102, 103 })
    end)

    it("obeys a larger size", function()
      row.team_size = 6
      refuses(E.BAD_TEAM, { 101, 102, 103, 104, 105, 106, 107 })
      accepts({ 101, 102, 103, 104, 105, 106 })
    end)

    for slot = 1, 3 do
      it("refuses an unowned hero in slot " .. slot, function()
        player.heroes[100 + slot] = nil
        refuses(E.BAD_TEAM, { 101, 102, 103 })
      end)

      it("refuses a hero on expedition in slot " .. slot, function()
        player.heroes[100 + slot].on_expedition = true
        refuses(E.BAD_TEAM, { 101, 102, 103 })
      end)
    end

    it("accepts a hero back from expedition while another is away", function()
      player.heroes[101].on_expedition = false
      player.heroes[108].on_expedition = true
      accepts()
    end)

    it("refuses the same hero twice", function()
      refuses(E.BAD_TEAM, { 101, 101 })
      refuses(E.BAD_TEAM, { 101, 102, 101 })
      refuses(E.BAD_TEAM, { 101, 102, 103, 103 })
    end)

    pending("should refuse a team with a hole, like { 101, nil, 999 }: heroes after the hole go unchecked")
  end)

  describe("daily limit", function()
    for _, case in ipairs({
      { limit = 1, allowed = 1 },
      { limit = 3, allowed = 3 },
      { limit = 3, vip = 0, allowed = 3 },
      { limit = 3, vip = 1, allowed = 3 },
      { limit = 3, vip = 2, allowed = 3 },
      { limit = 3, vip = 3, allowed = 4 },
      { limit = 3, vip = 5, allowed = 4 },
      { limit = 3, vip = 6, allowed = 5 },
      { limit = 2, vip = 15, allowed = 7 },
    }) do
      it(("of %d allows %d tries at vip %s"):format(case.limit, case.allowed, tostring(case.vip)), function()
        row.daily_limit, player.vip = case.limit, case.vip
        for try = 1, case.allowed do
          accepts()
          assert.same({ stars = 0, day = TODAY, tries = try }, player.stages[STAGE])
          player.battle, player.dirty = nil, nil
        end
        refuses(E.LIMIT_REACHED)
      end)
    end

    it("refuses when already past the limit", function()
      row.daily_limit = 3
      tried(5)
      refuses(E.LIMIT_REACHED)
    end)

    it("starts over at the reset hour", function()
      row.daily_limit = 3
      tried(3)
      time.set(DAY_START + DAY - 1)
      refuses(E.LIMIT_REACHED)
      time.advance(1)
      accepts()
      assert.same({ stars = 2, day = TODAY + 1, tries = 1 }, player.stages[STAGE])
    end)

    it("counts only tries dated today", function()
      row.daily_limit = 3
      tried(3, TODAY + 1)
      accepts()
      assert.same({ stars = 2, day = TODAY, tries = 1 }, player.stages[STAGE])
    end)
  end)

  describe("stamina", function()
    it("refuses one point short", function()
      player.stamina = 6
      refuses(E.NO_STAMINA)
    end)

    it("leaves an existing record alone when refusing", function()
      player.stamina = 0
      tried(2, TODAY - 1)
      refuses(E.NO_STAMINA)
    end)

    it("can be spent to the last point", function()
      row.stamina, player.stamina = 15, 15
      accepts()
      assert.equal(0, player.stamina)
    end)
  end)

  it("reports the first of several obstacles", function()
    player.battle = { stage = PREVIOUS, team = { 101 }, started_at = NOW }
    campaign.start_at = NOW + DAY
    row.min_level, row.after, row.daily_limit = 13, PREVIOUS, 1
    tried(1)
    player.stamina = 0

    refuses(E.BAD_REQUEST, "team")
    refuses(E.WRONG_STATE, {})
    player.battle.started_at = NOW - 900
    refuses(E.CLOSED, {})
    campaign.start_at = NOW - DAY
    refuses(E.LEVEL_TOO_LOW, {})
    player.level = 13
    refuses(E.LOCKED, {})
    player.stages[PREVIOUS] = { stars = 1 }
    refuses(E.BAD_TEAM, {})
    refuses(E.BAD_TEAM, { 999 })
    refuses(E.LIMIT_REACHED)
    tried(0)
    refuses(E.NO_STAMINA)
    player.stamina = 8
    accepts()
  end)
end)
