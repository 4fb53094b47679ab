local E = require("core.errcode")

local HOUR, DAY = 3600, 86400
local TODAY = 20010
local RESET = TODAY * DAY - 3 * HOUR -- 05:00 at UTC+8, when game day TODAY begins
local NOW = RESET + 10 * HOUR + 17
local NONE = {} -- in an override, removes the field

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

local function equal(a, b)
  if type(a) ~= "table" or type(b) ~= "table" then
    return a == b
  end
  for k, v in pairs(a) do
    if not equal(v, b[k]) then
      return false
    end
  end
  for k in pairs(b) do
    if a[k] == nil then
      return false
    end
  end
  return true
end

-- assert.same is slow over this many cases, so it is only called to report a difference.
local function same(expected, actual)
  if not equal(expected, actual) then
    assert.same(expected, actual)
  end
end

local function set(target, fields)
  for k, v in pairs(fields or {}) do
    if v == NONE then
      target[k] = nil
    else
      target[k] = copy(v)
    end
  end
  return target
end

local function team_of(size)
  local team = {}
  for i = 1, size do
    team[i] = 100 + i
  end
  return team
end

local function new_player()
  local heroes = { [200] = { level = 9, on_expedition = true }, [201] = { on_expedition = false } }
  for i = 1, 12 do
    heroes[100 + i] = { level = i }
  end
  return {
    id = 7001, level = 25, exp = 340, gold = 900, gems = 75, stamina = 53,
    heroes = heroes,
    stages = { [41] = { stars = 3, day = TODAY, tries = 9 }, [5] = { stars = 2, day = TODAY - 4, tries = 6 } },
    bag = { [3] = 4 }, stats = { stage_clear = 8 }, dirty = { bag = true },
  }
end

local function old_battle(age, stage_id)
  return { stage = stage_id or 5, team = { 103, 109 }, started_at = NOW - age }
end

local function tried(tries, day, stars)
  return { stars = stars or 1, day = day or TODAY, tries = tries }
end

describe("campaign.stage enter", function()
  -- `w` is the world of one case: player, row, id, team, now, today and phase.
  local stage, clock, routes, calls, const, w

  local function reset()
    local row = { id = 42, campaign = "story", stamina = 7, gold = 100, exp = 30, par_time = 90 }
    w = {
      player = new_player(), row = row, id = 42, team = { 103, 101 },
      now = NOW, today = TODAY, phase = "open",
      rows = {
        [42] = row,
        [41] = { id = 41, campaign = "other", stamina = 4 },
        [30] = { id = 30, campaign = "other", stamina = 5 },
      },
    }
  end

  before_each(function()
    reset()
    calls, routes = {}, {}
    clock = mock.clock(NOW)
    const = mock.fresh("config.const")
    mock.module("config.const", const)
    mock.module("core.calendar", mock.fresh("core.calendar"))
    mock.module("core.clock", mock.fresh("core.clock"))
    mock.module("core.db", {})
    mock.module("core.event", {
      emit = function(...) calls[#calls + 1] = copy({ "emit", ... }) end,
    })
    mock.module("core.router", {
      register = function(prefix, handlers) routes[prefix] = handlers end,
    })
    mock.module("core.config", {
      get = function(sheet, id) return sheet == "stage" and w.rows[id] or nil end,
    })
    mock.module("campaign.schedule", {
      phase = function(campaign, now)
        same(w.row.campaign, campaign)
        same(w.now, now)
        return w.phase, now + 1, 2
      end,
    })
    local players = mock.fresh("model.player")
    local touch = players.touch
    mock.field(players, "touch", function(...)
      calls[#calls + 1] = copy({ "touch", ... })
      return touch(...)
    end)
    mock.module("model.player", players)
    stage = mock.fresh("campaign.stage")
  end)

  local function call(reply, player, effects)
    local rows, team, settings = copy(w.rows), copy(w.team), copy(const)
    calls = {}
    clock.set(w.now - (w.skew or 0))
    assert.same(reply, table.pack(stage.enter(w.player, w.id, w.team)))
    same(player, w.player)
    same(effects, calls)
    same(rows, w.rows)
    same(team, w.team)
    same(settings, const)
  end

  local function refused(reason)
    call({ n = 2, [2] = assert(E[reason]) }, copy(w.player), {})
  end

  local function entered(tries, stamina)
    local after = copy(w.player)
    after.stamina = stamina or after.stamina - w.row.stamina
    after.stages[w.id] = set(after.stages[w.id] or { stars = 0 }, { day = w.today, tries = tries })
    after.battle = { stage = w.id, team = copy(w.team), started_at = w.now }
    local effects = { { "touch", copy(after), "stages" } }
    after.dirty = set(after.dirty or {}, { stages = true })
    call({ { stamina = after.stamina }, n = 1 }, after, effects)
  end

  local function apply(change)
    set(w.row, change.row)
    set(w.player, change.player)
    set(w.player.stages, change.stages)
    set(w, change.world)
  end

  -- Circumstances that must not change any outcome. A case is laid over each of them.
  local settings = {
    { "plain" },
    { "vip", player = { vip = 15 } },
    { "vip 0", player = { vip = 0 } },
    { "top level", player = { level = 60, gems = 90000, gold = 2000000, stamina = 5000 } },
    { "newcomer", player = { level = 1, exp = 0, gold = 0, gems = 0, dirty = NONE,
      stages = {}, bag = NONE, stats = NONE } },
    { "late fields", player = { id = 88, pass_until = NOW + 90 * DAY, utc_offset = -7 * HOUR, chapter = 9,
      guild_id = 4, logout_at = NOW - 50, idle_carry = 12, dirty = { stages = true, base = true } } },
    { "elite", row = { elite = true } },
    { "min level", row = { min_level = 1 } },
    { "chained", row = { after = 30 }, stages = { [30] = tried(4, TODAY - 2, 3) } },
    { "limited", row = { daily_limit = 5000 } },
    { "team size", row = { team_size = 8 } },
    { "event", row = { campaign = "night_raid", first_gems = 50, stamina = 15 } },
    { "cleared", stages = { [42] = tried(8, TODAY - 1, 3) } },
    { "lost before", stages = { [42] = tried(0, TODAY, 0) } },
    { "abandoned elsewhere", player = { battle = old_battle(9 * DAY) } },
    { "abandoned here", player = { battle = old_battle(9 * DAY, 42) } },
    { "solo", world = { team = { 107 } } },
  }
  local everything = { "everything",
    player = { vip = 15, level = 60, pass_until = NOW + DAY, battle = old_battle(9 * DAY, 42) },
    row = { elite = true, min_level = 1, after = 30, daily_limit = 5000, team_size = 8, first_gems = 20 },
    stages = { [30] = tried(2, TODAY, 3), [42] = tried(8, TODAY - 1, 3) },
  }
  settings[#settings + 1] = everything

  -- `outcome` is the name of the error, or the tries on record after a successful entry.
  local function case(name, outcome, change)
    it(name .. " -> " .. (type(outcome) == "string" and outcome or "enters"), function()
      for _, setting in ipairs(settings) do
        reset()
        apply(setting)
        apply(change)
        local ok, err = pcall(type(outcome) == "string" and refused or entered, outcome, change.left)
        if not ok then
          error(setting[1] .. ": " .. tostring(type(err) == "table" and err.message or err), 0)
        end
      end
    end)
  end

  describe("request", function()
    case("ordinary request", 1, {})
    for _, id in ipairs({ 99, "42", 0, 42.5 }) do
      case("unknown stage " .. id, "BAD_REQUEST", { world = { id = id } })
    end
    case("no stage", "BAD_REQUEST", { world = { id = NONE } })
    case("removed stage with a record", "BAD_REQUEST", { world = { id = 5 } })
    case("no team", "BAD_REQUEST", { world = { team = NONE } })
    for _, team in ipairs({ "101", "", 101, true, false }) do
      case("team is " .. type(team) .. " " .. tostring(team), "BAD_REQUEST", { world = { team = team } })
    end
  end)

  describe("running battle", function()
    for _, id in ipairs({ 5, 42 }) do
      for _, age in ipairs({ -DAY, -900, -1, 0, 1, 91, 450, 899 }) do
        case(age .. "s old on stage " .. id, "WRONG_STATE", { player = { battle = old_battle(age, id) } })
      end
      for _, age in ipairs({ 900, 901, 5000, DAY, 400 * DAY }) do
        case(age .. "s old on stage " .. id, 1, { player = { battle = old_battle(age, id) } })
      end
    end
    case("begun just before the reset", "WRONG_STATE",
      { world = { now = RESET + 5 }, player = { battle = old_battle(NOW - RESET + 5) } })
    case("abandoned try still counts", 3,
      { player = { battle = old_battle(900, 42) }, stages = { [42] = tried(2) } })
  end)

  describe("schedule", function()
    for _, phase in ipairs({ "upcoming", "paused", "claim", "over" }) do
      case(phase, "CLOSED", { world = { phase = phase } })
    end
    case("no phase", "CLOSED", { world = { phase = NONE } })
    case("closed since today's tries", "CLOSED", { world = { phase = "paused" }, stages = { [42] = tried(2) } })
  end)

  describe("level", function()
    for _, c in ipairs({
      { 1, 10, "LEVEL_TOO_LOW" }, { 9, 10, "LEVEL_TOO_LOW" }, { 10, 10, 1 }, { 11, 10, 1 }, { 60, 10, 1 },
      { 1, 2, "LEVEL_TOO_LOW" }, { 59, 60, "LEVEL_TOO_LOW" }, { 60, 61, "LEVEL_TOO_LOW" }, { 60, 60, 1 }, { 1, 0, 1 },
    }) do
      case(c[1] .. " of " .. c[2], c[3], { player = { level = c[1] }, row = { min_level = c[2] } })
    end
    case("level 0 without a minimum", 1, { player = { level = 0 }, row = { min_level = NONE } })
  end)

  describe("previous stage", function()
    for name, c in pairs({
      normal = { NONE, { "LOCKED", 1, 1, 1, 1 } },
      ["elite = false"] = { false, { "LOCKED", 1, 1, 1, 1 } },
      elite = { true, { "LOCKED", "LOCKED", "LOCKED", 1, 1 } },
    }) do
      local row = { after = 30, elite = c[1] }
      case(name .. ", never played", "LOCKED", { row = row, stages = { [30] = NONE, ["30"] = { stars = 3 } } })
      for stars = 0, 4 do
        case(name .. ", stars " .. stars, c[2][stars + 1], { row = row, stages = { [30] = { stars = stars } } })
        case(name .. ", played today, stars " .. stars, c[2][stars + 1],
          { row = row, stages = { [30] = tried(5, TODAY, stars) } })
      end
    end
    case("another prerequisite, missing", "LOCKED", { row = { after = 77 } })
    case("another prerequisite, cleared", 1, { row = { after = 77 }, stages = { [77] = { stars = 3 } } })

    it("goes by this stage's elite flag, not the previous one's", function()
      w.rows[30].elite = true
      apply({ row = { after = 30 }, stages = { [30] = { stars = 1 } } })
      entered(1, 46)
    end)
  end)

  describe("team", function()
    for _, c in ipairs({
      { 0, NONE, "BAD_TEAM" }, { 1, NONE, 1 }, { 4, NONE, 1 }, { 5, NONE, 1 }, { 6, NONE, "BAD_TEAM" },
      { 12, NONE, "BAD_TEAM" }, { 0, 3, "BAD_TEAM" }, { 2, 3, 1 }, { 3, 3, 1 }, { 4, 3, "BAD_TEAM" },
      { 1, 1, 1 }, { 2, 1, "BAD_TEAM" }, { 1, 0, "BAD_TEAM" }, { 0, 0, "BAD_TEAM" },
      { 8, 8, 1 }, { 9, 8, "BAD_TEAM" }, { 12, 12, 1 },
    }) do
      case(c[1] .. " heroes, size " .. (c[2] == NONE and "default" or c[2]), c[3],
        { world = { team = team_of(c[1]) }, row = { team_size = c[2] } })
    end
    for _, bad in ipairs({ { "unowned", 999 }, { "away", 200 }, { "string id", "110" }, { "duplicate", 104 } }) do
      for _, position in ipairs({ 1, 2, 3, 5, 6, 8 }) do
        local team = team_of(8)
        team[position] = bad[2]
        case(bad[1] .. " hero at " .. position, "BAD_TEAM", { world = { team = team }, row = { team_size = 8 } })
      end
    end
    case("lone unowned hero", "BAD_TEAM", { world = { team = { 1 } } })
    case("lone hero away", "BAD_TEAM", { world = { team = { 200 } } })
    case("same hero twice", "BAD_TEAM", { world = { team = { 101, 101 } } })
    case("first hero again last", "BAD_TEAM", { world = { team = { 101, 102, 101 } } })
    case("map instead of list", "BAD_TEAM", { world = { team = { leader = 101 } } })
    case("no heroes owned", "BAD_TEAM", { player = { heroes = {} } })
    case("hero back from an expedition", 1, { world = { team = { 105, 201, 102 } } })
    case("ids that are also positions", 1,
      { world = { team = { 3, 1, 2 } }, player = { heroes = { {}, {}, {} } } })

    pending("suspected bug: entries after a hole in `team` are not checked, yet are stored in the battle")
  end)

  describe("daily limit", function()
    -- vip, daily_limit, tries allowed
    for _, c in ipairs({
      { NONE, 3, 3 }, { 0, 3, 3 }, { 1, 3, 3 }, { 2, 3, 3 }, { 3, 3, 4 }, { 4, 3, 4 }, { 5, 3, 4 }, { 6, 3, 5 },
      { 8, 4, 6 }, { 9, 4, 7 }, { 15, 7, 12 }, { 100, 20, 53 }, { NONE, 1, 1 }, { 3, 1, 2 }, { 3, 0, 1 },
    }) do
      local name = "vip " .. (c[1] == NONE and "missing" or c[1]) .. ", limit " .. c[2]
      for _, t in ipairs({ { c[3] - 1, c[3] }, { c[3], "LIMIT_REACHED" }, { c[3] + 1, "LIMIT_REACHED" },
        { c[3] + 50, "LIMIT_REACHED" } }) do
        for _, stars in ipairs({ 0, 3 }) do
          case(name .. ", tries " .. t[1] .. ", stars " .. stars, t[2],
            { player = { vip = c[1] }, row = { daily_limit = c[2] }, stages = { [42] = tried(t[1], TODAY, stars) } })
        end
      end
    end
    case("limit of 0", "LIMIT_REACHED", { player = { vip = 2 }, row = { daily_limit = 0 } })
    case("no limit", 100001, { row = { daily_limit = NONE }, stages = { [42] = tried(100000) } })
    for _, days in ipairs({ -365, -30, -7, -1, 1 }) do
      for _, limit in ipairs({ 1, NONE }) do
        case("tries from day " .. days .. (limit == NONE and ", unlimited" or ", limited"), 1,
          { row = { daily_limit = limit }, stages = { [42] = tried(40, TODAY + days, 2) } })
      end
    end
    case("record without a day", 1, { row = { daily_limit = 1 }, stages = { [42] = { stars = 2, tries = 40 } } })
    case("record without tries", 1, { row = { daily_limit = 1 }, stages = { [42] = { stars = 2, day = TODAY } } })
    case("record with other fields", 5, { stages = { [42] = { stars = 2, day = TODAY, tries = 4, best = 61 } } })
    case("negative tries after refunds", 0, { stages = { [42] = tried(-1) } })
    for _, c in ipairs({
      { -1, TODAY - 1, 1 }, { 0, TODAY, "LIMIT_REACHED" }, { 20 * HOUR, TODAY, "LIMIT_REACHED" },
      { DAY - 1, TODAY, "LIMIT_REACHED" }, { DAY, TODAY + 1, 1 },
    }) do
      case(c[1] .. "s after the reset", c[3], { world = { now = RESET + c[1], today = c[2] },
        player = { vip = NONE }, row = { daily_limit = 3 }, stages = { [42] = tried(3) } })
    end
  end)

  describe("stamina", function()
    -- held, cost, left
    for _, c in ipairs({ { 7, 7, 0 }, { 8, 7, 1 }, { 53, 12, 41 }, { 100000, 450, 99550 }, { 0, 0, 0 },
      { 9, 0, 9 }, { 7.5, 7, 0.5 } }) do
      case(c[1] .. " pays " .. c[2], 1, { player = { stamina = c[1] }, row = { stamina = c[2] }, left = c[3] })
    end
    for _, c in ipairs({ { 6, 7 }, { 0, 7 }, { 0, 1 }, { -9, 7 }, { 449, 450 }, { 6.5, 7 } }) do
      case(c[1] .. " cannot pay " .. c[2], "NO_STAMINA", { player = { stamina = c[1] }, row = { stamina = c[2] } })
    end
    case("short on a repeat", "NO_STAMINA", { player = { stamina = 6 }, stages = { [42] = tried(2) } })
  end)

  describe("order of refusals", function()
    local guards = {
      { "stage", "BAD_REQUEST", world = { id = 99 } },
      { "team type", "BAD_REQUEST", world = { team = "101" } },
      { "battle", "WRONG_STATE", player = { battle = old_battle(10) } },
      { "phase", "CLOSED", world = { phase = "over" } },
      { "level", "LEVEL_TOO_LOW", row = { min_level = 61 } },
      { "previous", "LOCKED", row = { after = 77 } },
      { "stars", "LOCKED", row = { after = 78 }, stages = { [78] = { stars = 0 } } },
      { "empty team", "BAD_TEAM", world = { team = {} } },
      { "large team", "BAD_TEAM", world = { team = team_of(9) } },
      { "unowned hero", "BAD_TEAM", world = { team = { 101, 999 } } },
      { "hero away", "BAD_TEAM", world = { team = { 101, 200 } } },
      { "duplicate", "BAD_TEAM", world = { team = { 101, 101 } } },
      { "limit", "LIMIT_REACHED", row = { daily_limit = 2 }, stages = { [42] = tried(30) } },
      { "stamina", "NO_STAMINA", player = { stamina = 3 } },
    }
    for i, first in ipairs(guards) do
      for j = i + 1, #guards do
        it(first[1] .. " before " .. guards[j][1], function()
          for _, setting in ipairs({ {}, everything }) do
            reset()
            apply(setting)
            apply(guards[j])
            apply(first)
            refused(first[2])
          end
        end)
      end
    end

    case("every guard only just met", 4, {
      player = { battle = old_battle(900), level = 10, vip = 3, stamina = 12 },
      row = { min_level = 10, after = 30, elite = true, team_size = 3, daily_limit = 3, stamina = 12 },
      stages = { [30] = { stars = 3 }, [42] = tried(3) },
      world = { team = { 109, 102, 105 } },
      left = 0,
    })
  end)

  describe("over several calls", function()
    it("counts tries up to the limit, and starts again the next day", function()
      w.row.daily_limit = 2
      entered(1, 46)
      refused("WRONG_STATE")
      w.now = NOW + 899
      refused("WRONG_STATE")
      w.now = NOW + 900
      entered(2, 39)
      w.now = NOW + 1800
      refused("LIMIT_REACHED")
      w.now, w.today = NOW + DAY, TODAY + 1
      entered(1, 32)
    end)

    it("keeps stages and players apart", function()
      entered(1, 46)
      local first = w.player
      first.battle = nil
      w.id, w.row, w.team = 30, w.rows[30], { 101, 110 }
      entered(1, 41)
      local before = copy(first)
      w.player = set(new_player(), { id = 7002 })
      w.now, w.today = NOW + DAY, TODAY + 1
      entered(1, 48)
      assert.same(before, first)
    end)

    it("updates the existing tables in place", function()
      local stages, record = w.player.stages, tried(2)
      stages[42] = record
      entered(3, 46)
      assert.equal(stages, w.player.stages)
      assert.equal(record, stages[42])
    end)

    it("follows the server's clock, not the host's", function()
      w.skew = 3 * DAY
      require("core.clock").advance(w.skew)
      w.player.battle = old_battle(900)
      entered(1, 46)
    end)

    it("uses one moment for the whole request", function()
      local time = NOW - DAY
      mock.field(require("core.clock"), "now", function()
        time = time + DAY
        return time
      end)
      w.player.battle = old_battle(900)
      entered(1, 46)
      time = NOW - DAY
      refused("WRONG_STATE")
    end)

    it("changes nothing when the schedule fails, and works once it recovers", function()
      local schedule = require("campaign.schedule")
      local phase, before = schedule.phase, copy(w.player)
      mock.field(schedule, "phase", function() error("no schedule", 0) end)
      assert.has_error(function() stage.enter(w.player, w.id, w.team) end, "no schedule")
      assert.same(before, w.player)
      mock.field(schedule, "phase", phase)
      entered(1, 46)
    end)

    it("is reached through its route", function()
      assert.same({ { stamina = 46 } }, { routes.stage.enter(w.player, { stage = 42, team = { 102 } }) })
      assert.same({ stage = 42, team = { 102 }, started_at = NOW }, w.player.battle)
    end)
  end)
end)
