local calendar = require("core.calendar")
local clock = require("core.clock")
local config = require("core.config")
local E = require("core.errcode")

local HOUR, DAY = 3600, 86400
local TODAY = 20000
local DAWN = calendar.start_of(TODAY)
local NOW = DAWN + 6 * HOUR
local STAGE, PREVIOUS = 72, 71

local function copy(value)
  if type(value) ~= "table" then
    return value
  end
  local result = {}
  for key, item in pairs(value) do
    result[key] = copy(item)
  end
  return result
end

describe("stage.enter", function()
  local stage, router, player, time

  -- The player gets in, pays `cost`, is on try number `tries`, and nothing else changes.
  local function enters(stage_id, team, cost, tries)
    local now = clock.now()
    local expected = copy(player)
    local stars = expected.stages[stage_id] and expected.stages[stage_id].stars or 0
    expected.stamina = expected.stamina - cost
    expected.stages[stage_id] = expected.stages[stage_id] or {}
    expected.stages[stage_id].stars = stars
    expected.stages[stage_id].day = calendar.day_of(now)
    expected.stages[stage_id].tries = tries
    expected.battle = { stage = stage_id, team = copy(team), started_at = now }
    expected.dirty = expected.dirty or {}
    expected.dirty.stages = true

    local reply, err = stage.enter(player, stage_id, team)
    assert.is_nil(err)
    assert.same({ stamina = expected.stamina }, reply)
    assert.same(expected, player)
  end

  -- The player is turned away with `code` and is left untouched.
  local function refused(code, stage_id, team)
    local before = copy(player)
    local reply, err = stage.enter(player, stage_id, team)
    assert.is_nil(reply)
    assert.equal(code, err)
    assert.same(before, player)
  end

  before_each(function()
    time = mock.clock(NOW)
    mock.module("service.realm", { id = 1, opened_at = DAWN - 7 * DAY })
    mock.fresh("campaign.schedule")
    router = mock.fresh("core.router")
    stage = mock.fresh("campaign.stage")
    player = { id = 501, level = 30, exp = 4, gold = 70, gems = 9, stamina = 50, stages = {}, heroes = {} }
    for id = 101, 108 do
      player.heroes[id] = { level = 2 }
    end
  end)

  describe("on a test sheet", function()
    local row, campaign

    local function ok(tries, team)
      local before = copy(row)
      enters(STAGE, team or { 101, 102 }, row.stamina, tries or 1)
      assert.same(before, row)
    end

    local function no(code, team)
      refused(code, STAGE, team or { 101, 102 })
    end

    local function tried(tries, day)
      player.battle = nil
      player.stages[STAGE] = { stars = 2, day = day or TODAY, tries = tries }
    end

    before_each(function()
      row = { id = STAGE, campaign = "trial", stamina = 7 }
      campaign = { id = "trial", start_at = NOW - 2 * DAY, days = 10, claim_days = 1 }
      local sheets = { stage = { [STAGE] = row }, campaign = { trial = campaign } }
      mock.field(config, "get", function(sheet, id)
        return sheets[sheet][id]
      end)
    end)

    describe("success", function()
      it("starts a first battle", function()
        assert.same({ stamina = 43 }, stage.enter(player, STAGE, { 103, 101 }))
        assert.equal(43, player.stamina)
        assert.same({ [STAGE] = { stars = 0, day = TODAY, tries = 1 } }, player.stages)
        assert.same({ stage = STAGE, team = { 103, 101 }, started_at = NOW }, player.battle)
        assert.same({ stages = true }, player.dirty)
      end)

      it("keeps stars, other records and other unsaved sections", function()
        player.stages[STAGE] = { stars = 2, day = TODAY, tries = 4, best_time = 33 }
        player.stages[PREVIOUS] = { stars = 3, day = TODAY, tries = 9 }
        player.dirty = { bag = true }
        ok(5)
      end)

      it("goes by the server clock", function()
        mock.field(clock, "now", function()
          return NOW + DAY
        end)
        ok()
        assert.equal(NOW + DAY, player.battle.started_at)
        assert.equal(TODAY + 1, player.stages[STAGE].day)
      end)
    end)

    describe("request", function()
      it("refuses an unknown or missing stage", function()
        refused(E.BAD_REQUEST, 999, { 101 })
        refused(E.BAD_REQUEST, nil, { 101 })
      end)

      it("refuses a team that is not a table", function()
        refused(E.BAD_REQUEST, STAGE, nil)
        refused(E.BAD_REQUEST, STAGE, "101")
        refused(E.BAD_REQUEST, STAGE, 101)
        refused(E.BAD_REQUEST, STAGE, true)
      end)
    end)

    describe("running battle", function()
      for _, age in ipairs({ 0, 1, 450, 899 }) do
        it("blocks after " .. age .. " seconds", function()
          player.battle = { stage = PREVIOUS, team = { 103 }, started_at = NOW - age }
          no(E.WRONG_STATE)
        end)
      end

      for _, age in ipairs({ 900, 901, DAY }) do
        it("is replaced after " .. age .. " seconds", function()
          player.battle = { stage = PREVIOUS, team = { 103 }, started_at = NOW - age }
          ok()
        end)
      end

      it("blocks the same stage too, until it times out", function()
        ok(1)
        no(E.WRONG_STATE)
        time.advance(900)
        ok(2)
      end)
    end)

    describe("schedule", function()
      it("opens at the campaign's start", function()
        time.set(campaign.start_at - 1)
        no(E.CLOSED)
        time.set(campaign.start_at)
        ok()
      end)

      it("is open in the last second", function()
        time.set(campaign.start_at + 10 * DAY - 1)
        ok()
      end)

      it("is closed while claiming and afterwards", function()
        time.set(campaign.start_at + 10 * DAY)
        no(E.CLOSED)
        time.advance(DAY)
        no(E.CLOSED)
      end)

      it("is closed outside the daily hours", function()
        campaign.hours = { from = 20, to = 22 }
        no(E.CLOSED)
      end)
    end)

    describe("level", function()
      for _, level in ipairs({ 1, 9 }) do
        it("refuses level " .. level .. " where 10 is needed", function()
          row.min_level, player.level = 10, level
          no(E.LEVEL_TOO_LOW)
        end)
      end

      for _, level in ipairs({ 10, 11, 60 }) do
        it("admits level " .. level .. " where 10 is needed", function()
          row.min_level, player.level = 10, level
          ok()
        end)
      end

      it("admits level 1 without a minimum", function()
        player.level = 1
        ok()
      end)
    end)

    describe("previous stage", function()
      it("must have been played", function()
        row.after = PREVIOUS
        player.stages[STAGE] = { stars = 3 }
        no(E.LOCKED)
        row.elite = true
        no(E.LOCKED)
      end)

      for stars = 0, 3 do
        it("with " .. stars .. " stars, before a normal stage", function()
          row.after = PREVIOUS
          player.stages[PREVIOUS] = { stars = stars }
          if stars == 0 then no(E.LOCKED) else ok() end
        end)

        it("with " .. stars .. " stars, before an elite stage", function()
          row.after, row.elite = PREVIOUS, true
          player.stages[PREVIOUS] = { stars = stars }
          if stars == 3 then ok() else no(E.LOCKED) end
        end)
      end

      it("is not needed by an elite stage that has none", function()
        row.elite = true
        ok()
      end)
    end)

    describe("team", function()
      it("may not be empty", function()
        no(E.BAD_TEAM, {})
      end)

      it("may be one hero", function()
        ok(1, { 104 })
      end)

      it("holds five by default", function()
        no(E.BAD_TEAM, { 101, 102, 103, 104, 105, 106, 107 })
        no(E.BAD_TEAM, { 101, 102, 103, 104, 105, 106 })
        ok(1, { 105, 101, 103, 102, 104 })
      end)

      it("obeys a smaller team size", function()
        row.team_size = 3
        no(E.BAD_TEAM, { 101, 102, 103, 104 })
        ok(1, { 101, 102, 103 })
      end)

      it("obeys a larger team size", function()
        row.team_size = 6
        no(E.BAD_TEAM, { 101, 102, 103, 104, 105, 106, 107 })
        ok(1, { 101, 102, 103, 104, 105, 106 })
      end)

      for slot = 1, 3 do
        it("refuses an unowned hero in slot " .. slot, function()
          local team = { 101, 102, 103 }
          team[slot] = 999
          no(E.BAD_TEAM, team)
        end)

        it("refuses a hero on expedition in slot " .. slot, function()
          player.heroes[100 + slot].on_expedition = true
          no(E.BAD_TEAM, { 101, 102, 103 })
        end)
      end

      it("ignores expeditions that are over or by other heroes", function()
        player.heroes[101].on_expedition = false
        player.heroes[108].on_expedition = true
        ok()
      end)

      it("refuses the same hero twice", function()
        no(E.BAD_TEAM, { 101, 101 })
        no(E.BAD_TEAM, { 101, 102, 101 })
        no(E.BAD_TEAM, { 101, 102, 102 })
      end)

      pending("a team with holes should be refused, but heroes after a nil are never checked")
    end)

    describe("daily limit", function()
      local cases = {
        { extra = 0 }, { vip = 0, extra = 0 }, { vip = 1, extra = 0 }, { vip = 2, extra = 0 },
        { vip = 3, extra = 1 }, { vip = 5, extra = 1 }, { vip = 6, extra = 2 }, { vip = 8, extra = 2 },
        { vip = 9, extra = 3 }, { vip = 15, extra = 5 },
      }
      for _, case in ipairs(cases) do
        local limit = 4 + case.extra
        it("gives vip " .. tostring(case.vip) .. " " .. limit .. " tries", function()
          row.daily_limit, player.vip = 4, case.vip
          tried(limit - 1)
          ok(limit)
          tried(limit)
          no(E.LIMIT_REACHED)
          tried(limit + 1)
          no(E.LIMIT_REACHED)
        end)
      end

      it("does not apply to a stage without one", function()
        tried(1000)
        ok(1001)
      end)

      it("forgets the tries of any other day", function()
        row.daily_limit = 1
        tried(5, TODAY - 1)
        ok(1)
        tried(5, TODAY + 1)
        ok(1)
      end)

      it("counts from zero for a record without tries", function()
        row.daily_limit = 1
        player.stages[STAGE] = { stars = 1 }
        ok(1)
        tried(nil)
        ok(1)
      end)

      it("turns over at the reset hour", function()
        row.daily_limit = 2
        tried(2)
        time.set(DAWN + DAY - 1)
        no(E.LIMIT_REACHED)
        time.advance(1)
        ok(1)
      end)
    end)

    describe("stamina", function()
      for _, stamina in ipairs({ 0, 6 }) do
        it("refuses with " .. stamina .. " of 7", function()
          player.stamina = stamina
          no(E.NO_STAMINA)
        end)
      end

      for _, stamina in ipairs({ 7, 8 }) do
        it("admits with " .. stamina .. " of 7", function()
          player.stamina = stamina
          ok()
        end)
      end

      it("leaves the record and a timed-out battle alone on refusal", function()
        player.stamina = 6
        tried(2)
        no(E.NO_STAMINA)
        tried(2, TODAY - 1)
        player.battle = { stage = PREVIOUS, team = { 103 }, started_at = NOW - DAY }
        no(E.NO_STAMINA)
      end)
    end)

    it("reports the first of several obstacles", function()
      row.min_level, row.after, row.daily_limit = 31, PREVIOUS, 1
      campaign.start_at = NOW + DAY
      tried(1)
      player.stamina = 0
      player.battle = { stage = PREVIOUS, team = { 103 }, started_at = NOW }
      no(E.BAD_REQUEST, "team")
      no(E.WRONG_STATE, {})
      player.battle = nil
      no(E.CLOSED, {})
      campaign.start_at = NOW - DAY
      no(E.LEVEL_TOO_LOW, {})
      player.level = 31
      no(E.LOCKED, {})
      player.stages[PREVIOUS] = { stars = 1 }
      no(E.BAD_TEAM, {})
      no(E.BAD_TEAM, { 999 })
      no(E.LIMIT_REACHED)
      tried(0)
      no(E.NO_STAMINA)
      player.stamina = 7
      ok(1)
    end)
  end)

  describe("on the real sheets", function()
    it("is reached through the router", function()
      assert.same({ stamina = 44 }, router.dispatch("stage.enter", player, { stage = 11, team = { 101 } }))
    end)

    it("enters the elite stage", function()
      player.stages[12] = { stars = 3 }
      enters(13, { 101, 102, 103 }, 12, 1)
    end)

    it("enters the night raid only at night", function()
      refused(E.CLOSED, 91, { 101 })
      time.set(DAWN + 17 * HOUR)
      enters(91, { 101 }, 15, 1)
    end)
  end)
end)
