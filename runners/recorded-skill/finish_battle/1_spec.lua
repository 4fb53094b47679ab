local E = require("core.errcode")

local NOW, DAY = 1730000000, 86400
local NONE = function() end -- as an override: remove the field

local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

local function set(target, overrides)
  for k, v in pairs(overrides or {}) do
    if v == NONE then target[k] = nil else target[k] = copy(v) end
  end
  return target
end

-- Circumstances that must not change how a battle is settled.
local MODES = {
  { "plain", {} },
  { "vip", { player = { vip = 9 } } },
  { "vip 0", { player = { vip = 0 } } },
  { "active pass", { player = { pass_until = NOW + 90 * DAY } } },
  { "expired pass", { player = { pass_until = NOW - DAY } } },
  { "guild, chapter and zone", { player = { guild_id = 8, chapter = 4, utc_offset = -18000 } } },
  { "nothing to save yet", { player = { dirty = NONE } } },
  { "already marked", { player = { dirty = { stages = true, base = true } } } },
  { "elite", { row = { elite = true } } },
  { "daily limit", { row = { daily_limit = 3 } } },
  { "follow-up stage", { row = { after = 11, team_size = 3 } } },
  { "raid", { id = 91, row = { campaign = "night_raid" } } },
  { "solo team", { battle = { team = { 7 } } } },
  { "full team", { battle = { team = { 7, 3, 9, 4, 5 } } } },
  { "no replay", { request = { replay = NONE } } },
  { "client's own claims", { request = { won = true, fallen = 4, stars = 3, time = 1, gold = 9, replay = "r2" } } },
  { "old save", { player = { dirty = NONE, stats = NONE, tasks = NONE, logout_at = NONE, idle_carry = NONE } } },
  { "everything", {
    id = 13, now = NOW + 40 * DAY + 777,
    player = { id = 2002, vip = 12, pass_until = NOW + 90 * DAY, guild_id = 3, chapter = 9, utc_offset = 3600 },
    row = { elite = true, daily_limit = 1, after = 11, team_size = 3, campaign = "harvest" },
    request = { replay = string.rep(" Ré ", 2000) },
  } },
}

describe("battle.finish", function()
  local finish, const, time, rows, calls, hooks
  local player, request, row, record, verdict, id

  -- Records a call with its arguments and, if it can wait or run listeners, the player at that time.
  local function note(name, with_state, ...)
    local args = table.pack(...)
    for i = 1, args.n do
      args[i] = rawequal(args[i], player) and "<player>" or copy(args[i])
    end
    args.n = nil
    calls[#calls + 1] = { name, args, with_state and copy(player) or nil }
    local hook = hooks[name]
    hooks[name] = nil
    if hook then hook() end
  end

  before_each(function()
    time = mock.clock(NOW)
    const = copy(require("config.const"))
    mock.module("config.const", const)
    mock.module("core.clock", mock.fresh("core.clock"))
    mock.module("core.router", { register = function() end })
    mock.module("core.config", {
      get = function(sheet, key) return sheet == "stage" and rows[key] or nil end,
    })
    mock.module("core.rpc", {
      call = function(...) note("call", true, ...); return verdict end,
      send = function(...) note("send", false, ...) end,
    })
    mock.module("core.event", { emit = function(...) note("emit", true, ...) end })
    mock.module("model.player", {
      touch = function(who, section)
        note("touch", false, who, section)
        who.dirty = who.dirty or {}
        who.dirty[section] = true
      end,
      add_exp = function(who, amount)
        note("add_exp", true, who, amount)
        who.exp = who.exp + amount
      end,
    })
    finish = mock.fresh("campaign.battle").finish
  end)

  -- By default: a first clear, within par time, with nobody fallen.
  local function arrange(case, mode)
    case, mode = case or {}, mode or {}
    local function build(part, base) return set(set(base, mode[part]), case[part]) end
    local now = case.now or mode.now or NOW
    time.set(now)
    id = case.id or mode.id or 12
    calls, hooks = {}, {}
    row = build("row", { id = id, campaign = "story", stamina = 7, gold = 157, exp = 45,
      par_time = 120, first_gems = 33, min_level = 6 })
    rows = {
      [11] = { id = 11, campaign = "story", stamina = 4, gold = 60, exp = 9, par_time = 15, first_gems = 8 },
      [id] = row,
    }
    record = build("record", { stars = case.best or 0, tries = 4, day = 20023 })
    player = build("player", {
      id = 1001, level = case.level or 14, exp = 17, gold = 1300, gems = 71, stamina = 23,
      logout_at = NOW - DAY, idle_carry = 19, dirty = { bag = true },
      bag = { horn = 2 }, heroes = { [3] = { level = 2 }, [7] = { level = 5 }, [9] = { level = 8 } },
      stats = { stage_clear = 6 }, tasks = { [201] = { progress = 1 } },
      achievements = {}, chat = {}, codes = {}, sign_in = {},
      stages = { [11] = { stars = 2, tries = 9, day = 20001 } },
    })
    player.stages[id] = record
    player.battle = build("battle", { stage = id, team = { 7, 3, 9 }, started_at = now - (case.took or 50) })
    request = build("request", { stage = id, replay = { seed = 99, moves = { "a", "b" } } })
    verdict = build("verdict", { won = true, fallen = case.fallen or 0 })
  end

  local function read_only() return { rows, const, request, verdict } end

  local function verify_call()
    return { "call", copy({ "replay", "verify", player.battle, request.replay }), copy(player) }
  end

  local function check(returns, state, expected_calls)
    local before = copy(read_only())
    calls = {}
    assert.same(returns, { finish(player, request) })
    assert.same(state, player)
    assert.same(expected_calls, calls)
    assert.same(before, read_only())
  end

  local function wrong_state() check({ nil, E.WRONG_STATE }, copy(player), {}) end
  local function busy() check({ nil, E.BUSY }, copy(player), { verify_call() }) end

  -- `meanwhile` changes the player while the replay service is waited for.
  local function settled(meanwhile)
    local state = copy(player)
    if meanwhile then
      meanwhile(state)
      hooks.call = function() meanwhile(player) end
    end
    state.battle = nil
    state.dirty = set(state.dirty or {}, { stages = true })
    return state
  end

  local function loses(stamina, tries, meanwhile)
    local state = settled(meanwhile)
    state.stamina, state.stages[id].tries = stamina, tries
    check({ { stars = 0 } }, state, { verify_call(), { "touch", { "<player>", "stages" } } })
    assert.equal("integer", math.type(player.stamina))
  end

  local function wins(stars, gold, gems, extra)
    extra = extra or {}
    local paid = settled(extra.meanwhile)
    if stars > paid.stages[id].stars then paid.stages[id].stars = stars end
    paid.gold = extra.purse or paid.gold + gold
    paid.gems = paid.gems + gems
    local state = copy(paid)
    state.exp = state.exp + row.exp
    check({ { stars = stars, gold = gold, gems = gems } }, state, {
      verify_call(),
      { "touch", { "<player>", "stages" } },
      { "add_exp", { "<player>", row.exp }, paid },
      { "emit", { "action", "<player>", "stage_clear", row.id }, state },
    })
    assert.equal("integer", math.type(player.gold))
  end

  local function in_every_mode(name, case, body)
    it(name, function()
      for _, mode in ipairs(MODES) do
        arrange(case, mode[2])
        local ok, err = pcall(body)
        if not ok then
          error(mode[1] .. ": " .. tostring(type(err) == "table" and err.message or err), 0)
        end
      end
    end)
  end

  local HISTORIES = {
    { "new player", { level = 1 } },
    { "first clear", {} },
    { "repeat", { best = 1, took = 121, fallen = 2 } },
    { "mastered stage", { best = 3 } },
    { "farming", { best = 2, level = 60 } },
    { "abandoned battle", { best = 2, took = 3 * DAY } },
  }

  for _, history in ipairs(HISTORIES) do
    describe(history[1], function()
      local case = history[2]

      in_every_mode("refuses without a battle", case, function()
        player.battle = nil
        wrong_state()
        verdict, request.stage = nil, nil
        wrong_state()
      end)

      in_every_mode("refuses any other stage", case, function()
        for _, stage in ipairs({ 11, id + 1, id + 0.5, id * 10, 0, tostring(id), false }) do
          request.stage = stage
          wrong_state()
        end
        request.stage = nil
        wrong_state()
        verdict = nil
        wrong_state()
      end)

      in_every_mode("is busy without a verdict, and can be asked again", case, function()
        verdict = nil
        busy()
        verdict = false
        busy()
        verdict = { won = false }
        loses(29, 3)
      end)

      in_every_mode("gives back the try and all but one stamina on a loss, once", case, function()
        verdict.won = false
        loses(29, 3)
        wrong_state()
      end)

      in_every_mode("takes an empty verdict as a loss", case, function()
        verdict = {}
        loses(29, 3)
      end)
    end)
  end

  -- name, stamina before, cost, tries before, stamina after, tries after
  for _, c in ipairs({
    { "from no stamina and the only try", 0, 12, 1, 11, 0 },
    { "of a one-point stage", 5, 1, 2, 5, 1 },
    { "past the starting stamina", 58, 15, 3, 72, 2 },
    { "without a limit", 50000, 900, 500, 50899, 499 },
  }) do
    in_every_mode("refunds a loss " .. c[1], {
      player = { stamina = c[2] }, row = { stamina = c[3] }, record = { tries = c[4] },
      verdict = { won = false, fallen = 3 },
    }, function() loses(c[5], c[6]) end)
  end

  in_every_mode("leaves gold past the cap alone on a loss",
    { player = { gold = 2000500 }, verdict = { won = false } }, function() loses(29, 3) end)

  -- name, case, stars, gold, gems, and the purse afterwards if it is capped
  for _, c in ipairs({
    { "flawless first clear", {}, 3, 235, 48 },
    { "at once", { took = 0 }, 3, 235, 48 },
    { "start in the future", { took = -500 }, 3, 235, 48 },
    { "just under par", { took = 119 }, 3, 235, 48 },
    { "exactly par", { took = 120 }, 3, 235, 48 },
    { "just over par", { took = 121 }, 2, 196, 43 },
    { "past the battle timeout", { took = 901 }, 2, 196, 43 },
    { "a week later", { took = 7 * DAY }, 2, 196, 43 },
    { "at a long par", { took = 2000, row = { par_time = 2000 } }, 3, 235, 48 },
    { "over a short par", { took = 11, row = { par_time = 10 } }, 2, 196, 43 },
    { "over a par of 0", { took = 1, row = { par_time = 0 } }, 2, 196, 43 },
    { "fallen not reported", { verdict = { fallen = NONE } }, 3, 235, 48 },
    { "fallen is false", { verdict = { fallen = false } }, 3, 235, 48 },
    { "slow, fallen not reported", { took = 121, verdict = { fallen = NONE } }, 2, 196, 43 },
    { "one fallen", { fallen = 1 }, 2, 196, 43 },
    { "many fallen", { fallen = 5 }, 2, 196, 43 },
    { "slow with a fallen hero", { took = 121, fallen = 1 }, 1, 157, 38 },
    { "extra verdict fields", { verdict = { stars = 1, time = 999, stage = 11, gold = 1 } }, 3, 235, 48 },
    { "first try", { record = { tries = 1 } }, 3, 235, 48 },
    { "record of another day", { record = { day = 19000 } }, 3, 235, 48 },
    { "nothing owned", { level = 1, player = { gold = 0, gems = 0, stamina = 0, exp = 0 } }, 3, 235, 48 },
    { "no first gems", { row = { first_gems = NONE } }, 3, 235, 15 },
    { "0 first gems", { row = { first_gems = 0 } }, 3, 235, 15 },
    { "no first gems, high level", { level = 50, row = { first_gems = NONE } }, 3, 235, 15 },
    { "first clear far below one's level", { level = 60 }, 3, 235, 48 },
    { "poor first clear far below one's level", { level = 40, took = 121, fallen = 1 }, 1, 157, 38 },
    { "1 star after 1", { best = 1, took = 121, fallen = 1 }, 1, 157, 0 },
    { "2 stars after 1", { best = 1, fallen = 1 }, 2, 196, 5 },
    { "3 stars after 1", { best = 1 }, 3, 235, 10 },
    { "repeat on the day's first try", { best = 1, record = { tries = 1 } }, 3, 235, 10 },
    { "1 star after 2", { best = 2, took = 121, fallen = 1 }, 1, 157, 0 },
    { "2 stars after 2", { best = 2, took = 121 }, 2, 196, 0 },
    { "3 stars after 2", { best = 2, took = 120 }, 3, 235, 5 },
    { "1 star after 3", { best = 3, took = 121, fallen = 1 }, 1, 157, 0 },
    { "2 stars after 3", { best = 3, fallen = 2 }, 2, 196, 0 },
    { "3 stars after 3", { best = 3 }, 3, 235, 0 },
    { "19 levels above", { best = 3, level = 25 }, 3, 235, 0 },
    { "20 levels above", { best = 3, level = 26 }, 3, 235, 0 },
    { "21 levels above", { best = 3, level = 27 }, 3, 117, 0 },
    { "top level", { best = 3, level = 60 }, 3, 117, 0 },
    { "far below the stage", { best = 3, level = 5, row = { min_level = 40 } }, 3, 235, 0 },
    { "20 above a high stage", { best = 1, level = 60, row = { min_level = 40 } }, 3, 235, 10 },
    { "21 above a high stage", { best = 1, level = 60, row = { min_level = 39 } }, 3, 117, 10 },
    { "no minimum, level 21", { best = 2, level = 21, row = { min_level = NONE } }, 3, 235, 5 },
    { "no minimum, level 22", { best = 2, level = 22, row = { min_level = NONE } }, 3, 117, 5 },
    { "minimum 0, level 21", { best = 2, level = 21, row = { min_level = 0 } }, 3, 117, 5 },
    { "farming 1 star", { best = 1, level = 27, took = 121, fallen = 1 }, 1, 78, 0 },
    { "farming 2 stars", { best = 3, level = 27, fallen = 1 }, 2, 98, 0 },
    { "farming without first gems", { best = 1, level = 27, row = { first_gems = NONE } }, 3, 117, 10 },
    { "three quarters round down", { fallen = 1, row = { gold = 155 } }, 2, 193, 43 },
    { "halves after the star bonus", { best = 3, level = 27, row = { gold = 155 } }, 3, 116, 0 },
    { "halves one gold to none", { best = 3, level = 27, row = { gold = 1 } }, 3, 0, 0 },
    { "stage without gold or exp", { row = { gold = 0, exp = 0 } }, 3, 0, 48 },
    { "large rewards", { player = { gems = 9000000 }, row = { gold = 1000000, exp = 70000, first_gems = 50000 } },
      3, 1500000, 50015 },
    { "just under the gold cap", { player = { gold = 1999764 } }, 3, 235, 48, 1999999 },
    { "exactly to the gold cap", { player = { gold = 1999765 } }, 3, 235, 48, 2000000 },
    { "just over the gold cap", { player = { gold = 1999766 } }, 3, 235, 48, 2000000 },
    { "already at the gold cap", { player = { gold = 2000000 } }, 3, 235, 48, 2000000 },
    { "already past the gold cap", { player = { gold = 2000500 } }, 3, 235, 48, 2000000 },
    { "reward above the gold cap", { row = { gold = 2000000 } }, 3, 3000000, 48, 2000000 },
    { "repeat at the gold cap", { best = 3, fallen = 1, player = { gold = 1999900 } }, 2, 196, 0, 2000000 },
    { "farming at the gold cap", { best = 2, level = 27, player = { gold = 1999900 } }, 3, 117, 5, 2000000 },
  }) do
    in_every_mode("settles a win once: " .. c[1], c[2], function()
      wins(c[3], c[4], c[5], { purse = c[6] })
      wrong_state()
    end)
  end

  it("follows the configured gold cap", function()
    for _, c in ipairs({ { 0, 1300, 0 }, { 1400, 1300, 1400 }, { 5000000, 2500000, 2500235 } }) do
      arrange({ player = { gold = c[2] } })
      const.gold_cap = c[1]
      wins(3, 235, 48, { purse = c[3] })
    end
  end)

  it("times the battle by the server's clock", function()
    arrange({ took = 100 })
    require("core.clock").advance(21)
    wins(2, 196, 43)
  end)

  it("pays first gems once over several battles", function()
    arrange({ fallen = 1 })
    local battle = copy(player.battle)
    wins(2, 196, 43)
    player.battle, verdict = copy(battle), { won = true }
    wins(3, 235, 5)
    player.battle = copy(battle)
    wins(3, 235, 0)
  end)

  it("returns a new reply each time", function()
    for _, won in ipairs({ true, false }) do
      arrange({ verdict = { won = won } })
      local first = finish(player, request)
      arrange({ verdict = { won = won } })
      assert.is_false(rawequal(first, (finish(player, request))))
    end
  end)

  describe("during outside calls", function()
    it("pays a win on the state as it is after the wait", function()
      arrange()
      wins(3, 117, 10, { meanwhile = function(p)
        p.gold, p.gems, p.level, p.exp, p.stamina = 500, 9, 27, 3, 2
        p.stages = { [12] = { stars = 1, tries = 6, day = 20024 } }
      end })
    end)

    it("refunds a loss on the state as it is after the wait", function()
      arrange({ verdict = { won = false } })
      loses(46, 5, function(p)
        p.stamina = 40
        p.stages = { [12] = { stars = 1, tries = 6, day = 20024 } }
      end)
    end)

    it("uses the stage row as it is after the wait", function()
      arrange()
      hooks.call = function() rows[id] = set(copy(row), { gold = 400 }) end
      assert.same({ { stars = 3, gold = 600, gems = 48 } }, { finish(player, request) })
    end)

    it("does not bring back a battle given up during a wait that times out", function()
      arrange()
      verdict = nil
      hooks.call = function() player.battle = nil end
      check({ nil, E.BUSY }, set(copy(player), { battle = NONE }), { verify_call() })
    end)

    it("lets an rpc error through, changes nothing and recovers", function()
      arrange()
      local before, expected = copy(player), { verify_call() }
      hooks.call = function() error("link down", 0) end
      assert.has_error(function() finish(player, request) end, "link down")
      assert.same(before, player)
      assert.same(expected, calls)
      wins(3, 235, 48)
    end)

    it("does not count a level gained by this win as farming", function()
      arrange({ best = 3, level = 26 })
      hooks.add_exp = function() player.level = 27 end
      assert.same({ { stars = 3, gold = 235, gems = 0 } }, { finish(player, request) })
      assert.equal(1535, player.gold)
    end)

    for _, name in ipairs({ "touch", "add_exp", "emit" }) do
      it("lets an error in " .. name .. " through and does not settle again", function()
        arrange()
        hooks[name] = function() error("broken", 0) end
        assert.has_error(function() finish(player, request) end, "broken")
        wrong_state()
      end)
    end

    for _, name in ipairs({ "add_exp", "emit" }) do
      it("refuses a second request from, and keeps the writes of, listeners of " .. name, function()
        arrange()
        local second
        hooks[name] = function()
          second = { finish(player, request) }
          player.gold, player.gems = player.gold + 1000, player.gems + 100
          player.battle = { stage = 11 }
        end
        assert.same({ { stars = 3, gold = 235, gems = 48 } }, { finish(player, request) })
        assert.same({ nil, E.WRONG_STATE }, second)
        assert.same({ 2535, 219, { stage = 11 } }, { player.gold, player.gems, player.battle })
      end)
    end

    pending("a second finish during the replay wait should not settle the same battle twice")
    pending("a battle given up during the replay wait should not be paid, nor its successor be cleared")
    pending("the time that the replay service takes should not count against par time")
  end)
end)
