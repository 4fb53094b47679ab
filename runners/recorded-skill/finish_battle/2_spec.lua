local BUSY, WRONG_STATE = 2, 40
local NOW, DAY = 1730000000, 86400
local TODAY = 20023 -- the game day of NOW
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

local function merge(target, changes)
  for k, v in pairs(changes or {}) do
    if v == NONE then
      target[k] = nil
    else
      target[k] = copy(v)
    end
  end
  return target
end

-- Circumstances that no result may depend on. Cases marked `all_modes` are run under each of them,
-- the rest under the first and the last.
local MODES = {
  { name = "plain" },
  { name = "vip 0", player = { vip = 0 } },
  { name = "vip 1", player = { vip = 1 } },
  { name = "vip 15", player = { vip = 15 } },
  { name = "pass", player = { pass_until = NOW + 90 * DAY } },
  { name = "expired pass", player = { pass_until = NOW - 90 * DAY } },
  { name = "guild, chapter and zone", player = { guild_id = 8, chapter = 4, utc_offset = -18000 } },
  { name = "already marked", player = { dirty = { stages = true } } },
  { name = "elite", row = { elite = true } },
  { name = "daily limit", row = { daily_limit = 3 } },
  { name = "follow-up stage", row = { after = 11, team_size = 3 } },
  { name = "event campaign", row = { campaign = "night_raid" } },
  { name = "tries of yesterday", record = { day = TODAY - 1 } },
  { name = "lone hero", battle = { team = { 102 } } },
  { name = "full team", battle = { team = { 105, 104, 103, 102, 101 } } },
  { name = "other ids and time", stage = 91, now = NOW + 8 * DAY + 777, player = { id = 90210 },
    request = { replay = { frames = { 4, 9 }, seed = 17 } } },
  { name = "just after the daily reset", now = 1730062801 },
  { name = "client claims a win", request = { won = true, stars = 3, fallen = 0, time = 1, gold = 999 } },
  { name = "client claims a loss", request = { won = false, stars = 0, fallen = 4, time = 9999 } },
  { name = "no replay", request = { replay = NONE } },
  { name = "empty replay", request = { replay = "" } },
  { name = "long replay", request = { replay = string.rep("Ab ", 30000) } },
  { name = "chatty verdict", verdict = { stars = 2, time = 5, duration = 5, stage = 11 } },
  { name = "old save", record = { day = NONE },
    player = { dirty = NONE, logout_at = NONE, idle_carry = NONE, tasks = NONE, stats = {}, bag = {} } },
  { name = "everything on", stage = 13,
    player = { vip = 9, pass_until = NOW + DAY, guild_id = 3, chapter = 7, utc_offset = 3600 },
    row = { elite = true, daily_limit = 1, after = 11, team_size = 3, campaign = "harvest" } },
}

describe("battle.finish", function()
  local finish, routes, const, wall
  local player, request, verdict, rows, stage, now, calls, hooks

  local function run_hook(name)
    local hook = hooks[name]
    hooks[name] = nil
    if hook then
      hook()
    end
  end

  before_each(function()
    wall = mock.clock(NOW)
    const = { realm_utc_offset = 28800, reset_hour = 5, max_level = 60, bag_slots = 120,
      gold_cap = 2000000, mail_keep_days = 30 }
    routes = {}
    mock.module("config.const", const)
    mock.module("core.router", { register = function(prefix, handlers) routes[prefix] = handlers end })
    mock.module("core.clock", { now = function() return now end })
    mock.module("core.config", {
      get = function(sheet, id) return sheet == "stage" and rows[id] or nil end,
    })
    mock.module("core.rpc", {
      call = function(...)
        calls[#calls + 1] = { "call", copy({ ... }), state = copy(player) }
        run_hook("call")
        return verdict
      end,
      send = function(...) calls[#calls + 1] = { "send", copy({ ... }) } end,
    })
    mock.module("core.event", {
      emit = function(name, who, ...)
        calls[#calls + 1] = { "emit", name, who == player, copy({ ... }), state = copy(player) }
        run_hook("emit")
      end,
    })
    mock.module("model.player", {
      touch = function(who, ...) calls[#calls + 1] = { "touch", who == player, ... } end,
      add_exp = function(who, ...)
        calls[#calls + 1] = { "add_exp", who == player, { ... }, state = copy(player) }
        run_hook("add_exp")
      end,
    })
    finish = mock.fresh("campaign.battle").finish
  end)

  -- By default: a first clear, within par time, with nobody fallen.
  local function arrange(case, mode)
    mode = mode or {}
    local function fill(part, base)
      return merge(merge(base, mode[part]), case[part])
    end
    stage, now = mode.stage or 12, mode.now or NOW
    wall.set(now - 5000) -- the server's clock is ahead of the host's
    const.gold_cap = case.cap or 2000000
    calls, hooks = {}, {}
    rows = {
      [11] = { id = 11, campaign = "story", stamina = 4, gold = 9, exp = 3, par_time = 7, first_gems = 1 },
      [stage] = fill("row", { id = stage, campaign = "story", stamina = 7, gold = 157, exp = 45,
        par_time = 120, first_gems = 33, min_level = 6 }),
    }
    player = fill("player", {
      id = 501, level = 14, exp = 61, gold = 1003, gems = 73, stamina = 23,
      logout_at = NOW - DAY, idle_carry = 3, dirty = { bag = true },
      bag = { ore = 4 }, stats = { kills = 9 }, tasks = { [201] = { progress = 1 } },
      sign_in = { day = 3 }, codes = { HELLO = true }, chat = {}, achievements = { [1] = true },
      heroes = { [101] = { level = 3 }, [102] = { level = 8 }, [103] = { level = 5 },
        [104] = { level = 2 }, [105] = { level = 1, on_expedition = true } },
      stages = {
        [11] = { stars = 3, tries = 9, day = TODAY - 4 },
        [tostring(stage)] = { stars = 2, tries = 6, day = TODAY },
        [stage] = fill("record", { stars = case.best or 0, tries = 4, day = TODAY }),
      },
      battle = fill("battle", { stage = stage, team = { 103, 101, 102 }, started_at = now - (case.took or 50) }),
    })
    request = fill("request", { stage = stage, replay = "replay-1" })
    verdict = fill("verdict", { won = true, fallen = case.fallen or 0 })
  end

  local function verify_call()
    return { "call", { "replay", "verify", copy(player.battle), copy(request.replay) }, state = copy(player) }
  end

  local function check(returns, state, effects)
    local read_only = copy({ rows, const, request, verdict })
    calls = {}
    assert.same(returns, { finish(player, request) })
    assert.same(state, player)
    assert.same(effects, calls)
    assert.same(read_only, { rows, const, request, verdict })
  end

  local function expect_refusal(code)
    check({ nil, code }, copy(player), code == BUSY and { verify_call() } or {})
  end

  -- `meanwhile` makes on the expected state the changes that the test makes during the wait.
  local function expect_loss(stamina, tries, meanwhile)
    local state = copy(player)
    if meanwhile then
      meanwhile(state)
    end
    state.battle, state.stamina, state.stages[stage].tries = nil, stamina, tries
    check({ { stars = 0 } }, state, { verify_call(), { "touch", true, "stages" } })
  end

  -- want = { stars, gold, gems, best = stars on record, purse = gold owned }
  local function after_win(want, meanwhile)
    local state = copy(player)
    if meanwhile then
      meanwhile(state)
    end
    state.battle = nil
    state.stages[stage].stars = want.best or want[1]
    state.gold = want.purse or state.gold + want[2]
    state.gems = state.gems + want[3]
    return state
  end

  local function expect_win(want, meanwhile)
    local state = after_win(want, meanwhile)
    check({ { stars = want[1], gold = want[2], gems = want[3] } }, state, {
      verify_call(),
      { "touch", true, "stages" },
      { "add_exp", true, { rows[stage].exp }, state = state },
      { "emit", "action", true, { "stage_clear", stage }, state = state },
    })
  end

  local function in_modes(name, case, body)
    it(name, function()
      for _, mode in ipairs(case.all_modes and MODES or { MODES[1], MODES[#MODES] }) do
        arrange(case, mode)
        local ok, err = pcall(body)
        if not ok then
          error(mode.name .. ": " .. tostring(type(err) == "table" and err.message or err), 0)
        end
      end
    end)
  end

  local function wins(name, case, want)
    in_modes(name, case, function() expect_win(want) end)
  end

  it("is routed as battle.finish", function()
    assert.equal(finish, routes.battle.finish)
  end)

  describe("refusals", function()
    for _, case in ipairs({
      { "a new player", player = { level = 1, gold = 0, gems = 0, stamina = 0 } },
      { "a veteran", all_modes = true, best = 3, player = { level = 60 } },
      { "an overdue battle", best = 1, took = 5000 },
    }) do
      in_modes("no battle, for " .. case[1], case, function()
        player.battle = nil
        expect_refusal(WRONG_STATE)
        request.stage = nil
        expect_refusal(WRONG_STATE)
      end)

      in_modes("another stage, for " .. case[1], case, function()
        for _, other in ipairs({ 11, stage + 1, stage * 10, stage + 0.5, 0, tostring(stage), false }) do
          request.stage = other
          expect_refusal(WRONG_STATE)
        end
        request.stage, verdict = nil, nil
        expect_refusal(WRONG_STATE)
      end)

      in_modes("no verdict, for " .. case[1], case, function()
        verdict = nil
        expect_refusal(BUSY)
        verdict = false
        expect_refusal(BUSY)
        rows[stage], player.stages[stage] = nil, nil
        expect_refusal(BUSY)
      end)
    end
  end)

  describe("a loss", function()
    for _, case in ipairs({
      { "on a new stage", 29, 3, all_modes = true },
      { "with one star on record", 29, 3, best = 1, fallen = 3 },
      { "with three stars on record", 29, 3, best = 3, fallen = 1 },
      { "past par time", 29, 3, took = 121 },
      { "at once", 29, 3, took = 0 },
      { "days later", 29, 3, took = 3 * DAY, fallen = 5 },
      { "far below one's level", 29, 3, best = 2, player = { level = 60 } },
      { "at level 1", 29, 3, player = { level = 1 }, row = { min_level = NONE, first_gems = NONE } },
      { "with an empty verdict", 29, 3, verdict = { won = NONE, fallen = NONE } },
      { "on the only try", 29, 0, record = { tries = 1 } },
      { "with no try on record", 29, -1, record = { tries = 0 } },
      { "after many tries", 29, 499, record = { tries = 500 } },
      { "with no stamina left", 6, 3, player = { stamina = 0 } },
      { "with nearly full stamina", 65, 3, player = { stamina = 59 } },
      { "with hoarded stamina", 100006, 3, player = { stamina = 100000 } },
      { "on a stage that costs 1", 23, 3, row = { stamina = 1 } },
      { "on a costly stage", 272, 3, row = { stamina = 250 } },
      { "with gold past the cap", 29, 3, cap = 500 },
    }) do
      case.verdict = case.verdict or { won = false }
      in_modes("refunds the try and all but one stamina " .. case[1], case, function()
        expect_loss(case[2], case[3])
      end)
    end
  end)

  describe("stars", function()
    for _, took in ipairs({ -500, 0, 1, 119, 120 }) do
      wins("gives 3 after " .. took .. "s", { took = took }, { 3, 235, 48 })
      wins("gives 2 after " .. took .. "s with one fallen", { took = took, fallen = 1 }, { 2, 196, 43 })
    end
    for _, took in ipairs({ 120.25, 121, 899, 900, 901, DAY, 7 * DAY + 10 }) do
      wins("gives 2 after " .. took .. "s", { took = took }, { 2, 196, 43 })
      wins("gives 1 after " .. took .. "s with two fallen", { took = took, fallen = 2 }, { 1, 157, 38 })
    end
    wins("counts no report as nobody fallen", { verdict = { fallen = NONE } }, { 3, 235, 48 })
    wins("counts false as nobody fallen", { took = 121, verdict = { fallen = false } }, { 2, 196, 43 })
    wins("still wins if the whole team fell", { fallen = 5 }, { 2, 196, 43 })
    wins("needs exactly zero fallen", { fallen = -1 }, { 2, 196, 43 })
    wins("meets a long par time", { took = 4000, row = { par_time = 4000 } }, { 3, 235, 48 })
    wins("misses a short par time", { took = 11, row = { par_time = 10 } }, { 2, 196, 43 })
    wins("misses a par time of 0", { took = 1, row = { par_time = 0 } }, { 2, 196, 43 })
  end)

  describe("rewards", function()
    local runs = { { took = 200, fallen = 1 }, { took = 120, fallen = 2 }, { took = 50, fallen = 0 } }
    local full, half = { 157, 196, 235 }, { 78, 98, 117 }
    local gems = { [0] = { 38, 43, 48 }, { 0, 5, 10 }, { 0, 0, 5 }, { 0, 0, 0 } }
    local kept = { [0] = { 1, 2, 3 }, { 1, 2, 3 }, { 2, 2, 3 }, { 3, 3, 3 } }
    for best = 0, 3 do
      for stars, run in ipairs(runs) do
        -- The stage's min_level is 6.
        for _, level in ipairs({ { 6, full }, { 26, full }, { 27, half }, { 60, half } }) do
          local gold = best == 0 and full or level[2]
          wins(("%d stars with %d on record at level %d"):format(stars, best, level[1]),
            { best = best, took = run.took, fallen = run.fallen, player = { level = level[1] } },
            { stars, gold[stars], gems[best][stars], best = kept[best][stars] })
        end
      end
    end

    for _, case in ipairs({
      { 25, 6, 235 }, { 1, 40, 235 }, { 60, 40, 235 }, { 60, 39, 117 },
      { 20, NONE, 235 }, { 21, NONE, 235 }, { 22, NONE, 117 }, { 21, false, 235 }, { 22, false, 117 },
      { 20, 0, 235 }, { 21, 0, 117 }, { 95, 70, 117 },
    }) do
      local min_level = case[2] == NONE and "missing" or tostring(case[2])
      wins(("repeat gold at level %d with min_level %s"):format(case[1], min_level),
        { best = 2, player = { level = case[1] }, row = { min_level = case[2] } }, { 3, case[3], 5 })
    end

    wins("slow repeat with nobody fallen", { best = 3, took = 121 }, { 2, 196, 0, best = 3 })
    wins("no first gems", { row = { first_gems = NONE } }, { 3, 235, 15 })
    wins("false first gems", { row = { first_gems = false } }, { 3, 235, 15 })
    wins("zero first gems", { row = { first_gems = 0 } }, { 3, 235, 15 })
    wins("an easy first clear without first gems pays in full",
      { player = { level = 50 }, row = { first_gems = NONE, min_level = NONE } }, { 3, 235, 15 })
    wins("an easy repeat without first gems pays half",
      { best = 1, player = { level = 50 }, row = { first_gems = NONE } }, { 3, 117, 10 })
    wins("first try", { record = { tries = 1 } }, { 3, 235, 48 })
    wins("first try of the day, farming", { best = 3, record = { tries = 1 }, player = { level = 40 } }, { 3, 117, 0 })
    wins("no try on record", { record = { tries = 0 } }, { 3, 235, 48 })
    wins("more than three stars on record", { best = 5 }, { 3, 235, 0, best = 5 })
    wins("a player with nothing",
      { player = { level = 1, exp = 0, gold = 0, gems = 0, stamina = 0 } }, { 3, 235, 48 })
    wins("a player in debt", { player = { gold = -900, gems = -200 } }, { 3, 235, 48 })
    wins("rounds three quarters down", { fallen = 1, row = { gold = 155, exp = 7 } }, { 2, 193, 43 })
    wins("a stage without gold or exp", { row = { gold = 0, exp = 0 } }, { 3, 0, 48 })
    wins("nothing at all to earn", { best = 3, row = { gold = 0 } }, { 3, 0, 0 })
    wins("halves one gold to nothing", { best = 3, player = { level = 40 }, row = { gold = 1 } }, { 3, 0, 0 })
    wins("only gold has a cap",
      { player = { gems = 5000000, stamina = 900 }, row = { gold = 1000001, exp = 3000000, first_gems = 2500000 } },
      { 3, 1500001, 2500015 })
  end)

  describe("in every mode", function()
    wins("a perfect first clear", { all_modes = true, took = 120 }, { 3, 235, 48 })
    wins("a poor first clear, far below one's level",
      { all_modes = true, took = 121, fallen = 1, player = { level = 27 } }, { 1, 157, 38 })
    wins("a better repeat, not yet farming",
      { all_modes = true, best = 1, player = { level = 26 } }, { 3, 235, 10 })
    wins("a worse repeat, farming up to the gold cap",
      { all_modes = true, best = 3, fallen = 1, cap = 1100, player = { level = 27 } },
      { 2, 98, 0, best = 3, purse = 1100 })
  end)

  describe("the gold cap", function()
    wins("one below", { player = { gold = 1999764 } }, { 3, 235, 48, purse = 1999999 })
    wins("just reached", { player = { gold = 1999765 } }, { 3, 235, 48, purse = 2000000 })
    wins("one past", { player = { gold = 1999766 } }, { 3, 235, 48, purse = 2000000 })
    wins("already reached", { player = { gold = 2000000 } }, { 3, 235, 48, purse = 2000000 })
    wins("already past", { player = { gold = 2000500 } }, { 3, 235, 48, purse = 2000000 })
    wins("a higher setting", { cap = 9000000, player = { gold = 3000000 } }, { 3, 235, 48, purse = 3000235 })
    wins("a setting of 0", { cap = 0 }, { 3, 235, 48, purse = 0 })
    wins("on a repeat", { cap = 1100, best = 3, fallen = 1 }, { 2, 196, 0, best = 3, purse = 1100 })
    wins("when farming", { cap = 1100, best = 1, player = { level = 40 } }, { 3, 117, 10, purse = 1100 })
  end)

  describe("while the replay is verified", function()
    local function during_wait(change)
      hooks.call = function()
        now = now + 10
        change(player)
      end
      return change
    end

    it("a win sees the new level, balances and record", function()
      arrange({})
      expect_win({ 3, 117, 5 }, during_wait(function(p)
        p.level, p.gold, p.gems, p.stamina = 27, 40, 11, 5
        p.stages = { [stage] = { stars = 2, tries = 7, day = TODAY + 1 } }
      end))
    end)

    it("a loss sees the new stamina and record", function()
      arrange({ verdict = { won = false } })
      expect_loss(47, 7, during_wait(function(p)
        p.stamina = 41
        p.stages = { [stage] = { stars = 2, tries = 8, day = TODAY } }
      end))
    end)

    it("a timeout undoes nothing that happened meanwhile", function()
      arrange({})
      verdict = nil
      local state = copy(player)
      during_wait(function(p) p.battle, p.gold = nil, 5 end)(state)
      check({ nil, BUSY }, state, { verify_call() })
    end)

    it("a timeout does not revive a battle that a second request settled", function()
      arrange({})
      local state, second = after_win({ 3, 235, 48 }), nil
      hooks.call = function()
        second = { finish(player, request) }
        verdict = nil
      end
      assert.same({ nil, BUSY }, { finish(player, request) })
      assert.same({ { stars = 3, gold = 235, gems = 48 } }, second)
      assert.same(state, player)
    end)

    it("a reloaded stage row is used", function()
      arrange({})
      hooks.call = function()
        rows[stage] = merge(copy(rows[stage]), { gold = 200, first_gems = 4 })
      end
      assert.same({ { stars = 3, gold = 300, gems = 19 } }, { finish(player, request) })
    end)

    it("the verified stage is settled even if the request is changed", function()
      arrange({})
      local state = after_win({ 3, 235, 48 })
      hooks.call = function() request.stage = 11 end
      assert.same({ { stars = 3, gold = 235, gems = 48 } }, { finish(player, request) })
      assert.same(state, player)
      assert.same({ "stage_clear", 12 }, calls[4][4])
    end)

    pending("a second finish during the wait should not pay or refund twice: player.battle is not checked again")
    pending("a retreat and new battle during the wait should survive: the old one is paid and the new one erased")
    pending("the wait should not cost the par time star: the clock is read after the replay service answers")
  end)

  describe("failures and listeners", function()
    local function fail()
      error("down", 0)
    end

    it("keeps the battle for a retry when the replay service raises or times out", function()
      arrange({})
      local state, effects = copy(player), { verify_call() }
      hooks.call = fail
      assert.has_error(function() finish(player, request) end, "down")
      assert.same(state, player)
      assert.same(effects, calls)
      verdict = nil
      expect_refusal(BUSY)
      verdict = { won = true }
      expect_win({ 3, 235, 48 })
    end)

    for _, step in ipairs({ { "add_exp", 3 }, { "emit", 4 } }) do
      it("is already settled when " .. step[1] .. " raises", function()
        arrange({})
        local state = after_win({ 3, 235, 48 })
        hooks[step[1]] = fail
        assert.has_error(function() finish(player, request) end, "down")
        assert.same(state, player)
        assert.equal(step[2], #calls)
        expect_refusal(WRONG_STATE)
      end)

      it("refuses a finish from within " .. step[1], function()
        arrange({})
        local second
        hooks[step[1]] = function() second = { finish(player, request) } end
        expect_win({ 3, 235, 48 })
        assert.same({ nil, WRONG_STATE }, second)
      end)

      it("keeps what listeners do during " .. step[1], function()
        arrange({ best = 1, player = { level = 26 } })
        local changes = { level = 27, gold = 7, gems = 9, battle = { stage = 11, team = { 101 }, started_at = NOW } }
        local state = merge(after_win({ 3, 235, 10 }), changes)
        hooks[step[1]] = function() merge(player, changes) end
        assert.same({ { stars = 3, gold = 235, gems = 10 } }, { finish(player, request) })
        assert.same(state, player)
        assert.equal(4, #calls)
      end)
    end
  end)

  describe("repeats", function()
    it("settles each battle once and pays each star once", function()
      arrange({ fallen = 1 })
      local battle, record = copy(player.battle), player.stages[stage]
      expect_win({ 2, 196, 43 })
      expect_refusal(WRONG_STATE)
      player.battle, verdict = copy(battle), { won = false }
      expect_loss(29, 3)
      expect_refusal(WRONG_STATE)
      player.battle, verdict = copy(battle), { won = true }
      expect_win({ 3, 235, 5 })
      player.battle = copy(battle)
      expect_win({ 3, 235, 0 })
      assert.equal(record, player.stages[stage])
    end)

    it("shares no reply between players", function()
      for _, won in ipairs({ true, false }) do
        arrange({ verdict = { won = won } })
        local first = finish(player, request)
        arrange({ verdict = { won = won }, player = { id = 502 } })
        assert.is_false(rawequal(first, (finish(player, request))))
      end
    end)
  end)
end)
