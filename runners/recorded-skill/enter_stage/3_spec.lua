local E = require("core.errcode")

local DAY = 86400
local TODAY = 20000
local RESET = TODAY * DAY - 3 * 3600 -- 05:00 at UTC+8, when game day TODAY begins
local NOW = RESET + 40007
local NONE = {} -- in an override: remove the field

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

local function merge(target, overrides)
  for k, v in pairs(overrides or {}) do
    if v == NONE then
      target[k] = nil
    else
      target[k] = copy(v)
    end
  end
  return target
end

local function heroes(count)
  local team = {}
  for i = 1, count do
    team[i] = 100 + i
  end
  return team
end

-- A scene is everything that one request depends on. By default it is allowed.
local function scene()
  local s = {
    id = 42, now = NOW, today = TODAY, phase = "open", team = { 103, 101, 102 },
    row = { campaign = "story", stamina = 7, gold = 155, exp = 45, par_time = 120, first_gems = 30 },
    player = {
      id = 9001, level = 17, exp = 230, gold = 880, gems = 64, stamina = 53,
      bag = { [5] = 9 }, stats = { stage_clear = 8 }, dirty = { bag = true },
      heroes = { [900] = { on_expedition = true } },
      stages = { [8] = { stars = 3, day = TODAY, tries = 9 }, [9] = { stars = 1, day = TODAY - 4, tries = 2 } },
    },
  }
  for i = 1, 8 do
    s.player.heroes[100 + i] = { level = i }
  end
  return s
end

local function record(s, fields)
  s.player.stages[s.id] = merge(s.player.stages[s.id] or { stars = 0 }, fields)
end

local function battle(s, age, stage_id)
  s.player.battle = { stage = stage_id or 8, team = { 101, 107 }, started_at = s.now - age }
end

local function after(s, stars)
  s.row.after = 30
  s.player.stages[30] = stars and { stars = stars, day = TODAY - 2, tries = 4 } or nil
end

-- Circumstances that refuse nothing by themselves, and excuse nothing either.
local MODES = {
  { "plain", function() end },
  { "elite", function(s) s.row.elite = true end },
  { "not elite", function(s) s.row.elite = false end },
  { "min_level", function(s) s.row.min_level = math.min(4, s.player.level) end },
  { "prerequisite", function(s) after(s, 3) end },
  { "team_size", function(s) s.row.team_size = 4 end },
  { "daily_limit", function(s) s.row.daily_limit = 20 end },
  { "event campaign", function(s) s.row.campaign = "night_raid"; s.row.first_gems = nil; s.id = 91 end },
  { "vip 0", function(s) s.player.vip = 0 end },
  { "vip 2", function(s) s.player.vip = 2 end },
  { "vip 15", function(s) s.player.vip = 15 end },
  { "pass, guild and zone", function(s)
    merge(s.player, { pass_until = NOW + 9 * DAY, guild_id = 6, utc_offset = -5 * 3600, chapter = 7,
      logout_at = NOW - 50, idle_carry = 11 })
  end },
  { "top level", function(s) s.player.level = 60; s.player.stamina = 900 end },
  { "new player", function(s)
    merge(s.player, { level = s.row.min_level or 1, exp = 0, gold = 0, gems = 0, bag = {}, stats = {}, dirty = NONE })
    s.player.stages = { [30] = s.player.stages[30] }
  end },
  { "already marked for saving", function(s) s.player.dirty = { stages = true, chat = true } end },
  { "abandoned battle elsewhere", function(s) battle(s, 1000) end },
  { "abandoned battle here", function(s) battle(s, 1000, s.id); record(s, { day = TODAY, tries = 1 }) end },
  { "cleared today", function(s) record(s, { stars = 1, day = TODAY, tries = 1 }) end },
  { "perfect yesterday", function(s) record(s, { stars = 3, day = TODAY - 1, tries = 6, best = 77 }) end },
  { "solo", function(s) s.team = { 105 } end },
  { "everything", function(s)
    merge(s.row, { elite = true, min_level = 4, team_size = 4, daily_limit = 20 })
    merge(s.player, { vip = 9, level = 55, pass_until = NOW + DAY, guild_id = 3, utc_offset = 3600, chapter = 2 })
    after(s, 3)
    battle(s, 2 * DAY)
    record(s, { stars = 3, day = TODAY, tries = 2 })
  end },
}

-- The guards, in order of precedence.
local GUARDS = {
  { "unknown stage", "BAD_REQUEST", function(s) s.unknown = true end },
  { "team is no table", "BAD_REQUEST", function(s) s.team = "101" end },
  { "battle running", "WRONG_STATE", function(s) battle(s, 899) end },
  { "campaign paused", "CLOSED", function(s) s.phase = "paused" end },
  { "level too low", "LEVEL_TOO_LOW", function(s) s.row.min_level = s.player.level + 1 end },
  { "prerequisite missing", "LOCKED", function(s) after(s, nil) end },
  { "prerequisite not won", "LOCKED", function(s) after(s, 0) end },
  { "empty team", "BAD_TEAM", function(s) s.team = {} end },
  { "team too big", "BAD_TEAM", function(s) s.team = heroes(6) end },
  { "unowned hero", "BAD_TEAM", function(s) s.team = { 101, 555 } end },
  { "hero away", "BAD_TEAM", function(s) s.team = { 101, 900 } end },
  { "hero twice", "BAD_TEAM", function(s) s.team = { 101, 102, 101 } end },
  { "tries used up", "LIMIT_REACHED", function(s)
    s.row.daily_limit = 3
    record(s, { day = TODAY, tries = 3 + (s.player.vip or 0) // 3 })
  end },
  { "short of stamina", "NO_STAMINA", function(s) s.player.stamina = 6 end },
}

describe("campaign.stage enter", function()
  local stage, router, clock, time, const, current, rows, calls, phase_of

  before_each(function()
    time = mock.clock(NOW)
    const = copy(require("config.const"))
    mock.module("config.const", const)
    mock.module("core.db", {})
    mock.module("service.realm", { id = 1, opened_at = RESET - 7 * DAY })
    mock.module("core.event", {
      on = function() end,
      emit = function(...) calls[#calls + 1] = { "emit", copy({ ... }) } end,
    })
    mock.module("core.config", {
      get = function(sheet, id) return sheet == "stage" and rows[id] or nil end,
    })
    phase_of = function(campaign, now)
      if campaign == current.row.campaign and now == current.now then
        return current.phase, now + 30, 2
      end
      return current.phase == "open" and "over" or "open"
    end
    mock.module("campaign.schedule", { phase = function(...) return phase_of(...) end })
    clock = mock.fresh("core.clock")
    mock.module("core.clock", clock)
    mock.module("core.calendar", mock.fresh("core.calendar"))
    router = mock.fresh("core.router")
    mock.module("core.router", router)
    local players = mock.fresh("model.player")
    local touch = players.touch
    mock.field(players, "touch", function(player, ...)
      calls[#calls + 1] = { "touch", player == current.player, ... }
      return touch(player, ...)
    end)
    mock.module("model.player", players)
    stage = mock.fresh("campaign.stage")
  end)

  local function run(s, reply, player, effects)
    current, calls = s, {}
    rows = {
      [8] = { id = 8, campaign = "other", stamina = 13 },
      [30] = { id = 30, campaign = "other", stamina = 11, min_level = 2, elite = not s.row.elite },
    }
    if not s.unknown then
      s.row.id = s.id
      rows[s.id] = s.row
    end
    time.set(s.now - (s.skew or 0))
    local expected = {
      reply = reply, player = player, calls = effects, rows = copy(rows), team = copy(s.team), const = copy(const),
    }
    local result
    if s.routed then
      result = { router.dispatch("stage.enter", s.player, { stage = s.id, team = s.team }) }
    else
      result = { stage.enter(s.player, s.id, s.team) }
    end
    assert.same(expected, {
      reply = result, player = s.player, calls = calls, rows = rows, team = s.team, const = const,
    })
  end

  local function refused(s, reason)
    run(s, { nil, assert(E[reason]) }, copy(s.player), {})
  end

  -- `tries` is the count expected afterwards, and `left` the stamina.
  local function entered(s, tries, left)
    local player = copy(s.player)
    player.stamina = left or player.stamina - s.row.stamina
    player.stages[s.id] = merge(player.stages[s.id] or { stars = 0 }, { day = s.today, tries = tries })
    player.battle = { stage = s.id, team = copy(s.team), started_at = s.now }
    player.dirty = merge(player.dirty or {}, { stages = true })
    run(s, { { stamina = player.stamina } }, player, { { "touch", true, "stages" } })
  end

  -- `outcome` is the name of an error, the tries expected afterwards, or true for one try more.
  local function expect(s, outcome)
    if type(outcome) == "string" then
      return refused(s, outcome)
    elseif outcome == true then
      local old = s.player.stages[s.id]
      outcome = old and old.day == s.today and old.tries + 1 or 1
    end
    entered(s, outcome)
  end

  local function in_every_mode(name, outcome, arrange)
    it(name .. " gives " .. (type(outcome) == "string" and outcome or "a battle"), function()
      for _, mode in ipairs(MODES) do
        local s = scene()
        mode[2](s)
        arrange(s)
        local ok, err = pcall(expect, s, outcome)
        if not ok then
          error(mode[1] .. ": " .. tostring(err), 0)
        end
      end
    end)
  end

  local function in_plain_mode(name, outcome, arrange)
    it(name .. " gives " .. (type(outcome) == "string" and outcome or "a battle"), function()
      local s = scene()
      arrange(s)
      expect(s, outcome)
    end)
  end

  describe("success", function()
    it("starts the battle, counts the try and takes the stamina", function()
      entered(scene(), 1, 46)
    end)

    for _, mode in ipairs(MODES) do
      in_every_mode(mode[1], true, mode[2])
    end

    it("passes with every guard only just met", function()
      local s = scene()
      merge(s.row, { min_level = 17, elite = true, team_size = 3, daily_limit = 4, stamina = 53 })
      s.player.vip = 6
      after(s, 3)
      battle(s, 900)
      record(s, { stars = 2, day = TODAY, tries = 5 })
      entered(s, 6, 0)
    end)

    it("is reached through the router", function()
      local s = merge(scene(), { routed = true, id = 77 })
      entered(s, 1, 46)
      refused(s, "WRONG_STATE")
    end)

    it("keeps nothing between calls, stages or players", function()
      local s = scene()
      s.row.daily_limit = 2
      entered(s, 1, 46)
      refused(s, "WRONG_STATE")
      local other = scene()
      other.player.id = 9002
      entered(other, 1, 46)
      s.now = NOW + 900
      entered(s, 2, 39)
      s.now = NOW + 1800
      refused(s, "LIMIT_REACHED")
      s.id = 43
      entered(s, 1, 32)
      merge(s, { id = 42, now = NOW + DAY, today = TODAY + 1 })
      entered(s, 1, 25)
      assert.same({ stars = 0, day = TODAY, tries = 1 }, other.player.stages[42])
      assert.same({ stage = 42, team = { 103, 101, 102 }, started_at = NOW }, other.player.battle)
    end)
  end)

  describe("guards", function()
    for i, first in ipairs(GUARDS) do
      in_every_mode(first[1], first[2], first[3])
      for j = i + 1, #GUARDS do
        local second = GUARDS[j]
        if second[2] ~= first[2] then
          it(first[1] .. " wins over " .. second[1], function()
            local s = scene()
            second[3](s)
            first[3](s)
            refused(s, first[2])
          end)
        end
      end

      it("recovers from " .. first[1], function()
        local s = scene()
        first[3](s)
        refused(s, first[2])
        entered(scene(), 1, 46)
      end)
    end
  end)

  describe("request", function()
    for _, team in ipairs({ NONE, false, true, 101, "" }) do
      in_every_mode("a team of " .. (team == NONE and "nil" or ("%q"):format(team)), "BAD_REQUEST", function(s)
        merge(s, { team = team })
      end)
    end

    it("matches the stage id exactly", function()
      for _, id in ipairs({ NONE, "8", 8.5, 0, -8, false }) do
        refused(merge(scene(), { unknown = true, id = id }), "BAD_REQUEST")
      end
      entered(merge(scene(), { id = "boss" }), 1)
      entered(merge(scene(), { id = 100042 }), 1)
    end)
  end)

  describe("running battle", function()
    for _, case in ipairs({
      { -2 * DAY, "WRONG_STATE" }, { -900, "WRONG_STATE" }, { -1, "WRONG_STATE" }, { 0, "WRONG_STATE" },
      { 1, "WRONG_STATE" }, { 450, "WRONG_STATE" }, { 899, "WRONG_STATE" },
      { 900, true }, { 901, true }, { DAY, true }, { 40 * DAY, true },
    }) do
      in_every_mode("one elsewhere aged " .. case[1], case[2], function(s) battle(s, case[1]) end)
      in_plain_mode("one here aged " .. case[1], case[2], function(s) battle(s, case[1], s.id) end)
    end

    in_every_mode("one still running here", "WRONG_STATE", function(s) battle(s, 899, s.id) end)

    in_every_mode("one from just before the reset", "WRONG_STATE", function(s)
      s.now = RESET + 10
      battle(s, 60)
    end)
  end)

  describe("campaign", function()
    for _, phase in ipairs({ "upcoming", "paused", "claim", "over" }) do
      in_every_mode("phase " .. phase, "CLOSED", function(s) s.phase = phase end)
    end

    it("changes nothing when the schedule has no answer or raises", function()
      local s = scene()
      s.phase = nil
      refused(s, "CLOSED")
      s.phase = "open"
      local before, working = copy(s.player), phase_of
      phase_of = function() error("schedule broke", 0) end
      assert.has_error(function() stage.enter(s.player, s.id, s.team) end, "schedule broke")
      assert.same(before, s.player)
      assert.same({}, calls)
      phase_of = working
      entered(s, 1, 46)
    end)
  end)

  describe("level", function()
    for _, case in ipairs({
      { 1, 20, "LEVEL_TOO_LOW" }, { 19, 20, "LEVEL_TOO_LOW" }, { 20, 20, true }, { 21, 20, true }, { 60, 5, true },
      { 1, 2, "LEVEL_TOO_LOW" }, { 1, 1, true }, { 1, 0, true }, { 0, NONE, true }, { 60, 75, "LEVEL_TOO_LOW" },
      { 75, 75, true },
    }) do
      in_every_mode(("level %d against %s"):format(case[1], case[2] == NONE and "none" or case[2]), case[3], function(s)
        s.player.level = case[1]
        merge(s.row, { min_level = case[2] })
      end)
    end
  end)

  describe("prerequisite", function()
    for _, case in ipairs({
      { NONE, 0, "LOCKED" }, { NONE, 1, true }, { NONE, 2, true }, { NONE, 3, true },
      { false, 0, "LOCKED" }, { false, 1, true },
      { true, 0, "LOCKED" }, { true, 1, "LOCKED" }, { true, 2, "LOCKED" }, { true, 3, true }, { true, 4, true },
    }) do
      local elite = case[1] == NONE and "unset" or tostring(case[1])
      in_every_mode(("%d stars with elite %s"):format(case[2], elite), case[3], function(s)
        merge(s.row, { elite = case[1] })
        after(s, case[2])
      end)
    end

    in_every_mode("stars on the neighbours only", "LOCKED", function(s)
      after(s, nil)
      merge(s.player.stages, { [s.id - 1] = { stars = 3 }, [31] = { stars = 3 }, ["30"] = { stars = 3 } })
    end)

    for _, previous in ipairs({ { stars = 3 }, { stars = 3, day = TODAY, tries = 50 } }) do
      in_every_mode("a prerequisite with tries " .. tostring(previous.tries), true, function(s)
        s.row.after = 30
        s.player.stages[30] = copy(previous)
      end)
    end
  end)

  describe("team", function()
    for _, case in ipairs({
      { NONE, 1, true }, { NONE, 4, true }, { NONE, 5, true }, { NONE, 6, "BAD_TEAM" }, { NONE, 8, "BAD_TEAM" },
      { 3, 2, true }, { 3, 3, true }, { 3, 4, "BAD_TEAM" }, { 1, 1, true }, { 1, 2, "BAD_TEAM" },
      { 0, 0, "BAD_TEAM" }, { 0, 1, "BAD_TEAM" }, { 7, 6, true }, { 7, 7, true }, { 7, 8, "BAD_TEAM" }, { 20, 8, true },
    }) do
      in_every_mode(("%d heroes in %s slots"):format(case[2], case[1] == NONE and "default" or case[1]), case[3],
        function(s)
          merge(s.row, { team_size = case[1] })
          s.team = heroes(case[2])
        end)
    end

    it("checks every position, also beyond the default size", function()
      for _, size in ipairs({ 1, 2, 5, 8 }) do
        for position = 1, size do
          local bad = { 555, 900, "101", 1 }
          for other = 1, size do
            if other ~= position then
              bad[#bad + 1] = 100 + other
            end
          end
          for _, hero_id in ipairs(bad) do
            local s = scene()
            s.row.team_size = 8
            s.team = heroes(size)
            s.team[position] = hero_id
            refused(s, "BAD_TEAM")
          end
        end
      end
    end)

    in_every_mode("a hero back from an expedition", true, function(s)
      s.player.heroes[101].on_expedition = false
      s.team = { 102, 101 }
    end)

    in_every_mode("a hero with an overdue expedition", "BAD_TEAM", function(s)
      s.player.heroes[101].on_expedition = NOW - DAY
      s.team = { 101, 102 }
    end)

    in_every_mode("heroes with lookalike ids", true, function(s)
      merge(s.player.heroes, { [1] = {}, [2] = {}, ["2"] = {} })
      s.team = { 2, 1, "2" }
    end)
  end)

  describe("daily limit", function()
    -- daily_limit, vip, tries allowed
    for _, case in ipairs({
      { 4, NONE, 4 }, { 4, 0, 4 }, { 4, 2, 4 }, { 4, 3, 5 }, { 4, 5, 5 }, { 4, 6, 6 },
      { 1, NONE, 1 }, { 1, 8, 3 }, { 7, 15, 12 }, { 150, 62, 170 }, { 0, 3, 1 },
    }) do
      local allowed = case[3]
      for _, try in ipairs({ { allowed - 1, allowed }, { allowed, "LIMIT_REACHED" },
        { allowed + 1, "LIMIT_REACHED" }, { allowed + 40, "LIMIT_REACHED" } }) do
        local name = ("%d tries with limit %d and vip %s"):format(try[1], case[1], case[2] == NONE and "none" or case[2])
        local check = (case[1] == 4 or case[1] == 1) and try[1] <= allowed and in_every_mode or in_plain_mode
        check(name, try[2], function(s)
          s.row.daily_limit = case[1]
          merge(s.player, { vip = case[2] })
          record(s, { day = TODAY, tries = try[1] })
        end)
      end
    end

    in_every_mode("a limit of 0", "LIMIT_REACHED", function(s)
      s.row.daily_limit, s.player.vip = 0, 2
    end)

    in_every_mode("no limit", 5001, function(s)
      s.row.daily_limit = nil
      record(s, { day = TODAY, tries = 5000 })
    end)

    for _, offset in ipairs({ -365, -30, -7, -1, 1 }) do
      in_every_mode("tries from day " .. offset, 1, function(s)
        s.row.daily_limit = 1
        record(s, { day = TODAY + offset, tries = 30 })
      end)
    end

    in_every_mode("tries without a day", 1, function(s) record(s, { day = NONE, tries = 30 }) end)
    in_every_mode("a day without tries", 1, function(s) record(s, { day = TODAY, tries = NONE }) end)
    in_every_mode("a try given back", 1, function(s) record(s, { day = TODAY, tries = 0 }) end)
  end)

  describe("time", function()
    for _, case in ipairs({
      { -1, TODAY - 1, 1 }, { 0, TODAY, 4 }, { 1, TODAY, 4 }, { DAY - 1, TODAY, 4 }, { DAY, TODAY + 1, 1 },
    }) do
      in_every_mode(case[1] .. " s after the reset", case[3], function(s)
        s.now, s.today = RESET + case[1], case[2]
        s.player.battle = nil
        record(s, { day = TODAY, tries = 3 })
      end)
    end

    it("uses the server's clock, not the host's", function()
      clock.advance(3 * DAY)
      local s = merge(scene(), { skew = 3 * DAY })
      battle(s, 900)
      record(s, { day = TODAY, tries = 3 })
      entered(s, 4)
    end)

    it("treats the request as one moment while the clock runs on", function()
      local ticks
      mock.field(clock, "now", function()
        ticks = ticks + 1
        return RESET - 2 + ticks
      end)
      local s = merge(scene(), { now = RESET - 1, today = TODAY - 1 })
      battle(s, 899)
      ticks = 0
      refused(s, "WRONG_STATE")
      battle(s, 900)
      ticks = 0
      entered(s, 1)
    end)
  end)

  describe("stamina", function()
    for _, case in ipairs({
      { 0, 12, "NO_STAMINA" }, { 11, 12, "NO_STAMINA" }, { 12, 12, true }, { 13, 12, true }, { 100000, 12, true },
      { 0, 0, true }, { 9, 0, true }, { 0, 1, "NO_STAMINA" }, { -20, 12, "NO_STAMINA" },
      { 499, 500, "NO_STAMINA" }, { 730, 500, true }, { 11.75, 12, "NO_STAMINA" }, { 12.75, 12.5, true },
    }) do
      in_every_mode(("%s against a cost of %s"):format(case[1], case[2]), case[3], function(s)
        s.player.stamina, s.row.stamina = case[1], case[2]
      end)
    end
  end)

  pending("a team with a hole, like { 101, nil, 555 }, should be BAD_TEAM: ipairs stops before the unowned hero")
end)
