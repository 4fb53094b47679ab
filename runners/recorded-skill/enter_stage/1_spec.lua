local E = require("core.errcode")

local NIL = {} -- in a patch: remove this field
local HOUR, DAY = 3600, 86400
local TODAY = 20000
local RESET = TODAY * DAY - 3 * HOUR -- 05:00 at UTC+8, when game day TODAY begins
local NOW = RESET + 7 * HOUR + 123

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

local function patch(target, changes)
  for k, v in pairs(changes or {}) do
    if v == NIL then
      target[k] = nil
    else
      target[k] = copy(v)
    end
  end
  return target
end

local function squad(size)
  local team = {}
  for i = 1, size do
    team[i] = 100 + i
  end
  return team
end

local function running(age, stage_id)
  return { stage = stage_id or 35, team = { 103, 109 }, started_at = NOW - age }
end

local function tried(tries, day, stars)
  return { stars = stars or 2, day = day or TODAY, tries = tries, best_time = 77 }
end

describe("stage.enter", function()
  local stage, router, clock, time, sheets, phases, touches, asked, on_touch

  before_each(function()
    time = mock.clock(NOW)
    mock.module("service.realm", { id = 1, opened_at = RESET - 30 * DAY })
    mock.module("core.config", {
      get = function(sheet, id)
        return sheets[sheet][id]
      end,
    })
    mock.module("campaign.schedule", {
      phase = function(campaign, now)
        asked = { campaign, now }
        return phases[campaign], NOW + 40, 4
      end,
    })
    local players = mock.fresh("model.player")
    local touch = players.touch
    on_touch = nil
    mock.field(players, "touch", function(...)
      touches[#touches + 1] = copy({ ... })
      if on_touch then
        on_touch()
      end
      return touch(...)
    end)
    mock.module("model.player", players)
    clock = mock.fresh("core.clock")
    mock.module("core.clock", clock)
    router = mock.fresh("core.router")
    mock.module("core.router", router)
    stage = mock.fresh("campaign.stage")
  end)

  -- Builds a request that would succeed, then applies each layer of changes in turn.
  -- Unless a layer says otherwise the stage is 27, costs 7, and follows nothing.
  local function world(...)
    local w = { id = 27, now = NOW, day = TODAY, phase = "open", team = { 102, 101 } }
    w.row = { campaign = "story", stamina = 7, gold = 155, exp = 45, par_time = 120, first_gems = 30 }
    w.player = {
      id = 9001, level = 17, exp = 230, gold = 810, gems = 44, stamina = 53,
      bag = { [4] = 6 }, stats = { stage_clear = 8 }, codes = { old = true }, chat = {}, sign_in = {},
      achievements = {}, dirty = { bag = true }, heroes = { [200] = { on_expedition = true } },
      stages = { [21] = tried(8, TODAY, 3), [26] = tried(9, TODAY - 3, 0), [35] = tried(6, TODAY, 1) },
    }
    for _, id in ipairs(squad(12)) do
      w.player.heroes[id] = { level = id - 100 }
    end
    for _, layer in ipairs({ ... }) do
      patch(w.row, layer.row)
      patch(w.player, layer.player)
      patch(w.player.stages, layer.stages)
      patch(w.player.heroes, layer.heroes)
      patch(w, { id = layer.id, now = layer.now, day = layer.day, phase = layer.phase, team = layer.team,
        record = layer.record, unlisted = layer.unlisted })
    end
    if w.id then
      w.row.id = w.id
      w.player.stages[w.id] = w.record
    end
    return w
  end

  -- Calls the function, and checks that the config and the team are only read.
  local function enter(w)
    sheets = {
      stage = { [21] = { id = 21, campaign = "other", stamina = 19, min_level = 99, elite = true } },
      campaign = { harvest = { id = "harvest", start_at = RESET, days = 1, claim_days = 1 } },
    }
    if w.id and not w.unlisted then
      sheets.stage[w.id] = w.row
    end
    phases = { other = w.phase == "open" and "over" or "open", [w.row.campaign] = w.phase }
    touches, asked = {}, nil
    time.set(w.now - (w.skew or 0))
    local config_before, team_before = copy(sheets), copy(w.team)
    local results
    if w.routed then
      results = table.pack(router.dispatch("stage.enter", w.player, { stage = w.id, team = w.team }))
    else
      results = table.pack(stage.enter(w.player, w.id, w.team))
    end
    assert.same(config_before, sheets)
    assert.same(team_before, w.team)
    if asked then
      assert.same({ w.row.campaign, w.now }, asked)
    end
    return results
  end

  local function refuses(w, reason)
    local before = copy(w.player)
    assert.same({ nil, E[reason], n = 2 }, enter(w))
    assert.same(before, w.player)
    assert.same({}, touches)
  end

  local function starts(w, tries, stamina)
    local expected = copy(w.player)
    expected.stamina = stamina or w.player.stamina - w.row.stamina
    expected.stages[w.id] = patch(expected.stages[w.id] or { stars = 0 }, { day = w.day, tries = tries })
    expected.battle = { stage = w.id, team = copy(w.team), started_at = w.now }
    local old_battle, old_copy = w.player.battle, copy(w.player.battle)
    assert.same({ { stamina = expected.stamina }, n = 1 }, enter(w))
    assert.same({ { expected, "stages" } }, touches)
    expected.dirty = patch(expected.dirty or {}, { stages = true })
    assert.same(expected, w.player)
    assert.same(old_copy, old_battle) -- battle.finish may still be holding it
  end

  -- A case ends in a refusal (`fails`), or in a battle that leaves `tries` and `left` stamina.
  local cases = {}
  local function case(name, fails, spec)
    spec.name, spec.fails = name, fails
    cases[#cases + 1] = spec
  end
  local function unless(ok, reason)
    return not ok and reason or nil
  end

  case("first attempt", nil, { record = NIL, tries = 1 })
  case("repeat attempt", nil, { record = tried(3), tries = 4 })
  case("unknown stage", "BAD_REQUEST", { unlisted = true })
  case("no stage id", "BAD_REQUEST", { id = NIL })
  for name, team in pairs({ missing = NIL, string = "101", number = 101, ["true"] = true, ["false"] = false }) do
    case("team is " .. name, "BAD_REQUEST", { team = team })
  end

  for _, c in ipairs({ { -DAY, false }, { -5, false }, { 0, false }, { 300, false }, { 899, false },
    { 900, true }, { 901, true }, { 7 * DAY, true } }) do
    for _, id in ipairs({ 27, 35 }) do
      case(("battle on %d begun %ds ago"):format(id, c[1]), unless(c[2], "WRONG_STATE"),
        { player = { battle = running(c[1], id) } })
    end
  end

  for _, phase in ipairs({ "upcoming", "paused", "claim", "over" }) do
    case("campaign is " .. phase, "CLOSED", { phase = phase })
  end
  case("campaign has no phase", "CLOSED", { phase = NIL })

  for _, c in ipairs({ { 1, 12, false }, { 11, 12, false }, { 12, 12, true }, { 13, 12, true }, { 60, 12, true },
    { 1, 2, false }, { 1, 1, true }, { 59, 60, false }, { 60, 60, true }, { 60, 75, false }, { 1, 0, true },
    { 0, 1, false }, { 0, false, true }, { 1, false, true } }) do
    case(("level %d, minimum %s"):format(c[1], tostring(c[2])), unless(c[3], "LEVEL_TOO_LOW"),
      { player = { level = c[1] }, row = { min_level = c[2] or NIL } })
  end

  for _, c in ipairs({ { false, false, false }, { 0, false, false }, { 1, true, false }, { 2, true, false },
    { 3, true, true }, { 4, true, true } }) do
    local stages = { [14] = c[1] and { stars = c[1] } or NIL }
    local name = ("previous stage has %s stars, "):format(c[1] or "no")
    case(name .. "normal", unless(c[2], "LOCKED"), { row = { after = 14, elite = NIL }, stages = stages })
    case(name .. "not elite", unless(c[2], "LOCKED"), { row = { after = 14, elite = false }, stages = stages })
    case(name .. "elite", unless(c[3], "LOCKED"), { row = { after = 14, elite = true }, stages = stages })
  end
  case("previous stage tried, never won", "LOCKED", { row = { after = 26 } })
  case("previous stage under a lookalike key", "LOCKED", { row = { after = 14 }, stages = { ["14"] = tried(1, TODAY, 3) } })
  case("previous stage won long ago", nil, { row = { after = 14 }, stages = { [14] = tried(0, TODAY - 9, 3) } })

  for _, c in ipairs({ { 0, false, false }, { 1, false, true }, { 4, false, true }, { 5, false, true },
    { 6, false, false }, { 12, false, false }, { 0, 3, false }, { 2, 3, true }, { 3, 3, true }, { 4, 3, false },
    { 7, 8, true }, { 8, 8, true }, { 9, 8, false }, { 12, 40, true }, { 1, 1, true }, { 2, 1, false },
    { 1, 0, false }, { 0, 0, false } }) do
    case(("%d heroes, team size %s"):format(c[1], tostring(c[2])), unless(c[3], "BAD_TEAM"),
      { team = squad(c[1]), row = { team_size = c[2] or NIL } })
  end
  for _, team in ipairs({ { 999 }, { 999, 101 }, { 101, 999, 102 }, { 101, 102, 999 }, { 200 }, { 200, 101 },
    { 101, 200, 102 }, { 101, 102, 200 }, { 101, 101 }, { 101, 102, 101 }, { 101, 102, 102 }, { "101" }, { 1 } }) do
    case("team " .. table.concat(team, ",") .. " of " .. type(team[1]) .. "s", "BAD_TEAM", { team = team })
  end
  for name, id in pairs({ unowned = 999, away = 200, repeated = 101 }) do
    case("eighth hero is " .. name, "BAD_TEAM", { team = patch(squad(8), { [8] = id }), row = { team_size = 8 } })
  end
  case("team is a map", "BAD_TEAM", { team = { leader = 101 } })
  case("team holds false", "BAD_TEAM", { team = { 101, false, 102 } })
  case("hero is back from expedition", nil, { heroes = { [101] = { on_expedition = false } } })
  case("heroes look alike", nil, { team = { "5", 5, 1 }, heroes = { ["5"] = {}, [5] = {}, [1] = {} } })

  -- { daily limit, vip, tries allowed }
  for _, c in ipairs({ { 4, false, 4 }, { 4, 0, 4 }, { 4, 1, 4 }, { 4, 2, 4 }, { 4, 3, 5 }, { 4, 5, 5 }, { 4, 6, 6 },
    { 4, 8, 6 }, { 4, 9, 7 }, { 5, 14, 9 }, { 1, false, 1 }, { 0, 3, 1 }, { 150, 100, 183 } }) do
    local name = ("limit %d, vip %s: "):format(c[1], tostring(c[2]))
    local row, player = { daily_limit = c[1] }, { vip = c[2] or NIL }
    case(name .. "last try", nil, { row = row, player = player, record = tried(c[3] - 1), tries = c[3] })
    case(name .. "used up", "LIMIT_REACHED", { row = row, player = player, record = tried(c[3]) })
  end
  for stars = 0, 3 do
    case("past the limit with stars " .. stars, "LIMIT_REACHED",
      { row = { daily_limit = 2 }, record = tried(30, TODAY, stars) })
    case("keeps stars " .. stars, nil, { record = tried(3, TODAY - 1, stars), tries = 1 })
  end
  case("limit 0, no record", "LIMIT_REACHED", { row = { daily_limit = 0 }, player = { vip = NIL }, record = NIL })
  case("limit 0, old record", "LIMIT_REACHED",
    { row = { daily_limit = 0 }, player = { vip = 2 }, record = tried(5, TODAY - 1) })
  case("no limit", nil, { row = { daily_limit = NIL }, record = tried(5000), tries = 5001 })
  for _, offset in ipairs({ -365, -30, -7, -1, 1 }) do
    case("tries from day " .. offset, nil, { row = { daily_limit = 1 }, record = tried(50, TODAY + offset), tries = 1 })
  end
  case("record without a day", nil, { row = { daily_limit = 1 }, record = { stars = 1, tries = 50 }, tries = 1 })
  case("record without tries", nil, { row = { daily_limit = 1 }, record = { stars = 1, day = TODAY }, tries = 1 })
  case("try given back after a loss", nil, { row = { daily_limit = 1 }, record = tried(0), tries = 1 })
  case("negative tries", nil, { record = tried(-3), tries = -2 })

  -- { stamina, cost, left }
  for _, c in ipairs({ { 0, 7 }, { 6, 7 }, { 7, 7, 0 }, { 8, 7, 1 }, { 14, 15 }, { 60, 15, 45 }, { 0, 1 },
    { 0, 0, 0 }, { 9, 0, 9 }, { 100000, 13, 99987 }, { 2000, 1500, 500 }, { 1499, 1500 }, { 6.5, 7 },
    { 7.5, 7, 0.5 }, { -1, 0 } }) do
    case(("stamina %s, cost %s"):format(c[1], c[2]), unless(c[3], "NO_STAMINA"),
      { player = { stamina = c[1] }, row = { stamina = c[2] }, left = c[3] })
  end
  case("no stamina on a new day", "NO_STAMINA",
    { row = { stamina = 7 }, player = { stamina = 3 }, record = tried(4, TODAY - 1) })

  -- Circumstances that must not change the outcome of a case. The case's own fields win.
  local backgrounds = {
    { name = "plain" },
    { name = "elite", row = { elite = true } },
    { name = "prerequisite met", row = { after = 21 } },
    { name = "minimum level", row = { min_level = 1 } },
    { name = "daily limit", row = { daily_limit = 20 } },
    { name = "team size", row = { team_size = 3 } },
    { name = "event stage", id = 91, row = { campaign = "night_raid", stamina = 15, first_gems = NIL } },
    { name = "free stage", row = { stamina = 0 } },
    { name = "vip", player = { vip = 12 } },
    { name = "veteran", player = { id = 4, level = 60, chapter = 9, pass_until = NOW + DAY, guild_id = 3,
      utc_offset = -9 * HOUR, logout_at = NOW - 9 * DAY, idle_carry = 5 } },
    { name = "newcomer", player = { level = 1, exp = 0, gold = 0, gems = 0, vip = 0, dirty = NIL } },
    { name = "abandoned battle here", player = { battle = running(1000, 27), dirty = { stages = true } } },
    { name = "abandoned battle elsewhere", player = { battle = running(1000) } },
    { name = "cleared today", record = tried(2, TODAY, 3), tries = 3 },
    { name = "failed yesterday", record = tried(6, TODAY - 1, 0) },
    { name = "single hero", team = { 107 } },
  }
  local everything = {
    name = "everything on", record = tried(2, TODAY, 3), tries = 3,
    row = { campaign = "harvest", elite = true, after = 21, min_level = 1, daily_limit = 20, team_size = 3 },
    player = { vip = 12, level = 60, pass_until = NOW + DAY, utc_offset = -9 * HOUR, battle = running(1000, 27) },
  }
  backgrounds[#backgrounds + 1] = everything

  for _, background in ipairs(backgrounds) do
    it("decides every case: " .. background.name, function()
      for _, c in ipairs(cases) do
        local w = world(background, c)
        local ok, err
        if c.fails then
          ok, err = pcall(refuses, w, c.fails)
        else
          ok, err = pcall(starts, w, c.tries or background.tries or 1, c.left)
        end
        if not ok then
          error(c.name .. ": " .. tostring(type(err) == "table" and err.message or err), 0)
        end
      end
    end)
  end

  local guards = {
    { "BAD_REQUEST", unlisted = true },
    { "BAD_REQUEST", team = "101" },
    { "WRONG_STATE", player = { battle = running(10) } },
    { "CLOSED", phase = "paused" },
    { "LEVEL_TOO_LOW", row = { min_level = 70 } },
    { "LOCKED", row = { after = 14 } },
    { "LOCKED", row = { after = 26 } },
    { "BAD_TEAM", team = {} },
    { "BAD_TEAM", team = squad(6) },
    { "BAD_TEAM", team = { 101, 999 } },
    { "BAD_TEAM", team = { 101, 200 } },
    { "BAD_TEAM", team = { 101, 101 } },
    { "LIMIT_REACHED", row = { daily_limit = 2 }, record = tried(9) },
    { "NO_STAMINA", player = { stamina = 2 } },
  }
  for i = 1, #guards - 1 do
    it(("guard %d (%s) wins over the later ones"):format(i, guards[i][1]), function()
      for j = i + 1, #guards do
        refuses(world(guards[j], guards[i]), guards[i][1])
        refuses(world(everything, guards[j], guards[i]), guards[i][1])
      end
    end)
  end

  it("starts with every guard only just met", function()
    starts(world({
      row = { min_level = 17, after = 21, elite = true, team_size = 2, daily_limit = 3 },
      player = { vip = 3, stamina = 7, battle = running(900) }, record = tried(3),
    }), 4, 0)
  end)

  it("starts for a player with no optional state", function()
    local w = world({ team = { 1 } })
    w.player = { id = 2, level = 1, stamina = 60, stages = {}, heroes = { {} } }
    starts(w, 1, 53)
  end)

  it("does not take a lookalike id for a stage or its record", function()
    refuses(world({ id = "21", unlisted = true }), "BAD_REQUEST")
    starts(world({ row = { daily_limit = 1 }, stages = { ["27"] = tried(9) } }), 1, 46)
  end)

  it("turns the day over at the realm's reset, whatever the player's zone", function()
    for _, zone in ipairs({ NIL, 0, -5 * HOUR, 10 * HOUR }) do
      local used = { row = { daily_limit = 3 }, record = tried(3), player = { utc_offset = zone } }
      starts(world(used, { now = RESET - 1, day = TODAY - 1 }), 1)
      refuses(world(used, { now = RESET }), "LIMIT_REACHED")
      refuses(world(used, { now = RESET + DAY - 1 }), "LIMIT_REACHED")
      starts(world(used, { now = RESET + DAY, day = TODAY + 1 }), 1)
    end
  end)

  it("keeps a battle running across the reset", function()
    local battle = { stage = 27, team = { 101 }, started_at = RESET - 100 }
    refuses(world({ now = RESET + 799, player = { battle = battle } }), "WRONG_STATE")
    starts(world({ now = RESET + 800, player = { battle = battle } }), 1)
  end)

  it("goes by the server clock, not the host's", function()
    clock.advance(2 * DAY)
    local w = world({ row = { daily_limit = 1 }, record = tried(1, TODAY - 2), player = { battle = running(900) } })
    w.skew = 2 * DAY
    starts(w, 1, 46)
  end)

  it("counts repeated entries, and keeps players and stages apart", function()
    local w = world({ row = { daily_limit = 2 } })
    starts(w, 1, 46)
    refuses(w, "WRONG_STATE")
    w.now = NOW + 900
    starts(w, 2, 39)
    w.now = NOW + 1800
    refuses(w, "LIMIT_REACHED")
    local before = copy(w.player)
    starts(world({ row = { daily_limit = 2 }, player = { id = 5 } }), 1, 46)
    starts(world({ id = 28, now = NOW + DAY, day = TODAY + 1 }), 1, 46)
    assert.same(before, w.player)
    w.now, w.day = NOW + DAY, TODAY + 1
    starts(w, 1, 32)
  end)

  it("lets a marking failure through, without a retry", function()
    local w = world()
    on_touch = function()
      error("cannot mark", 0)
    end
    assert.has_error(function()
      enter(w)
    end, "cannot mark")
    assert.same({ { w.player, "stages" } }, touches)
    on_touch = nil
    refuses(w, "WRONG_STATE")
  end)

  it("lets a schedule failure through, changing nothing", function()
    mock.module("campaign.schedule", {
      phase = function()
        error("no schedule", 0)
      end,
    })
    mock.field(router, "register", function() end)
    stage = mock.fresh("campaign.stage")
    local w = world({ player = { battle = running(1000) } })
    local before = copy(w.player)
    assert.has_error(function()
      enter(w)
    end, "no schedule")
    assert.same(before, w.player)
  end)

  it("follows the real schedule", function()
    mock.module("campaign.schedule", mock.fresh("campaign.schedule"))
    mock.field(router, "register", function() end)
    stage = mock.fresh("campaign.stage")
    local harvest = { row = { campaign = "harvest" } }
    refuses(world(harvest, { now = RESET - 1 }), "CLOSED")
    starts(world(harvest, { now = RESET }), 1)
    starts(world(harvest, { now = RESET + DAY - 1 }), 1)
    refuses(world(harvest, { now = RESET + DAY }), "CLOSED")
    refuses(world({ row = { campaign = "unknown" } }), "CLOSED")
  end)

  it("serves the stage.enter route", function()
    local w = world()
    w.routed = true
    starts(w, 1, 46)
    refuses(w, "WRONG_STATE")
  end)

  pending("suspected bug: team entries after a hole or under other keys are stored in the battle unchecked")
end)
