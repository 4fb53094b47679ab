local NIL = {} -- in overrides: remove the field
local NOW = 1727800000
local DAY = 86400

local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

local function merge(target, changes)
  for k, v in pairs(changes or {}) do
    if v == NIL then target[k] = nil else target[k] = copy(v) end
  end
  return target
end

describe("battle.finish", function()
  local E = require("core.errcode")
  local handlers, const, time, skew, calls, rows, on_verify, on_event
  local player, request, verdict, row, record

  local function note(...)
    calls[#calls + 1] = copy({ ... })
  end

  -- Builds a well-used player in a battle. By default a three-star win on a stage that had one star.
  -- Each argument is a set of overrides; later ones win.
  local function arrange(...)
    local id = 12
    for _, o in ipairs({ ... }) do id = o.id or id end
    time.set(NOW)
    row = { id = id, campaign = "story", stamina = 7, gold = 157, exp = 45, par_time = 120,
      first_gems = 33, min_level = 5, after = 11 }
    rows = { { id = 11, campaign = "story", stamina = 4, gold = 90, exp = 8, par_time = 30, first_gems = 9 }, row }
    record = { stars = 1, tries = 4, day = 19997 }
    player = {
      id = 7000 + id, level = 14, exp = 17, gold = 1003, gems = 41, stamina = 23,
      vip = 0, chapter = 2, utc_offset = 3600, idle_carry = 9, logout_at = NOW - DAY,
      bag = { [301] = 4 }, heroes = { [3] = { level = 6 }, [8] = { level = 9 }, [4] = { level = 1 } },
      sign_in = { day = 19996 }, codes = { HELLO = true }, chat = { last = 5 }, stats = { stage_clear = 6 },
      achievements = { [2] = 1 }, tasks = { [1] = { progress = 2 } }, dirty = { bag = true },
      stages = { [11] = { stars = 3, tries = 9, day = 19990 }, [id] = record },
      battle = { stage = id, team = { 3, 8, 4 } },
    }
    request = { stage = id, replay = "replay-" .. id }
    verdict = { won = true, fallen = 0 }
    local battle, elapsed = player.battle, 50
    for _, o in ipairs({ ... }) do
      merge(row, o.row)
      merge(record, o.record)
      merge(battle, o.battle)
      merge(player, o.player)
      merge(request, o.request)
      merge(verdict, o.verdict)
      elapsed = o.elapsed or elapsed
    end
    battle.started_at = NOW + skew - elapsed
    on_verify = function() return verdict end
    on_event = function() end
  end

  -- Calls finish and checks its results, the player, the outside calls and all that is only read.
  local function check(results, state, expected_calls)
    local read_only = copy({ request, verdict, rows, const })
    calls = {}
    assert.same(results, { handlers.finish(player, request) })
    assert.same(state, player)
    assert.same(expected_calls, calls)
    assert.same(read_only, { request, verdict, rows, const })
  end

  local function verify_call()
    return copy({ "call", player, "replay", "verify", player.battle, request.replay })
  end

  -- The state once the battle is closed. `meanwhile` happens while the verdict is awaited.
  local function closed(meanwhile)
    local state = copy(player)
    if meanwhile then
      meanwhile(state)
      on_verify = function()
        meanwhile(player)
        return verdict
      end
    end
    state.battle = nil
    state.dirty = merge(state.dirty or {}, { stages = true })
    return state
  end

  local function refuses()
    check({ nil, E.WRONG_STATE }, copy(player), {})
  end

  local function busy(answer)
    on_verify = function() return answer end
    check({ nil, E.BUSY }, copy(player), { verify_call() })
    on_verify = function() return verdict end
  end

  local function loses(stamina, tries, meanwhile)
    local state = closed(meanwhile)
    state.stamina = stamina
    state.stages[row.id].tries = tries
    check({ { stars = 0 } }, state, { verify_call(), { "touch", player.id, "stages" } })
  end

  -- `opts`: purse (gold held afterwards, if capped), levels (gained), meanwhile.
  local function wins(stars, gold, gems, opts)
    opts = opts or {}
    local state = closed(opts.meanwhile)
    if stars > state.stages[row.id].stars then state.stages[row.id].stars = stars end
    state.gold = opts.purse or state.gold + gold
    state.gems = state.gems + gems
    local expected = { verify_call(), { "touch", player.id, "stages" }, { "add_exp", copy(state), row.exp } }
    state.exp = state.exp + row.exp
    for _ = 1, opts.levels or 0 do
      state.exp = state.exp - state.level * 100
      state.level = state.level + 1
      expected[#expected + 1] = { "emit", "level_up", copy(state) }
    end
    state.dirty.base = true
    expected[#expected + 1] = { "touch", player.id, "base" }
    expected[#expected + 1] = { "emit", "action", copy(state), "stage_clear", row.id }
    check({ { stars = stars, gold = gold, gems = gems } }, state, expected)
  end

  before_each(function()
    time, skew, calls = mock.clock(NOW), 0, {}
    const = require("config.const")
    local players, rpc = require("model.player"), require("core.rpc")
    local touch, add_exp = players.touch, players.add_exp
    mock.field(require("core.clock"), "now", function() return os.time() + skew end)
    mock.field(require("core.router"), "register", function() end)
    mock.field(require("core.config"), "get", function(sheet, id)
      for _, candidate in ipairs(sheet == "stage" and rows or {}) do
        if candidate.id == id then return candidate end
      end
    end)
    mock.field(rpc, "call", function(...)
      note("call", player, ...)
      return on_verify()
    end)
    mock.field(rpc, "send", function(...) note("send", ...) end)
    mock.field(require("core.event"), "emit", function(...)
      note("emit", ...)
      on_event(...)
    end)
    mock.field(players, "touch", function(who, ...)
      note("touch", who.id, ...)
      return touch(who, ...)
    end)
    mock.field(players, "add_exp", function(...)
      note("add_exp", ...)
      return add_exp(...)
    end)
    handlers = mock.fresh("campaign.battle")
  end)

  local LOST = { verdict = { won = false, fallen = 3 } }
  local FIRST = { record = { stars = 0 } }
  local FARMING = { player = { level = 40 } }
  local SLOW = { elapsed = 300 }
  local FELL = { verdict = { fallen = 1 } }

  -- None of these may change any outcome.
  local modes = {
    { "an ordinary player", {} },
    { "an old save", { player = { vip = NIL, chapter = NIL, utc_offset = NIL, dirty = NIL, tasks = NIL,
      idle_carry = NIL, logout_at = NIL }, row = { after = NIL }, record = { day = NIL } } },
    { "a low vip", { player = { vip = 1 } } },
    { "a high vip", { player = { vip = 15 } } },
    { "a pass holder", { player = { pass_until = NOW + 30 * DAY } } },
    { "an expired pass", { player = { pass_until = NOW - DAY } } },
    { "a guild member", { player = { guild_id = 77, chapter = 9, utc_offset = -18000 } } },
    { "pending saves", { player = { dirty = { stages = true, base = true, chat = true } } } },
    { "an empty purse", { player = { gold = 0, gems = 0, exp = 0 } } },
    { "an elite stage", { id = 13, row = { elite = true } } },
    { "a daily limit", { row = { daily_limit = 3 } } },
    { "a solo team", { row = { team_size = 1 }, battle = { team = { 8 } } } },
    { "an event stage", { id = 91, row = { campaign = "night_raid", after = NIL } } },
    { "no replay", { request = { replay = NIL } } },
    { "an empty replay", { request = { replay = "" } } },
    { "a long replay", { request = { replay = string.rep(" Mové ", 20000) } } },
    { "claims by the client", { request = { won = true, stars = 3, fallen = 2, gold = 999, replay = { 4, 5 } } } },
    { "everything at once", { id = 93, player = { vip = 9, pass_until = NOW + DAY, guild_id = 5 },
      row = { elite = true, daily_limit = 9, team_size = 3, campaign = "harvest" } } },
  }

  -- { name, overrides, stars, gold, gems }
  local victories = {
    { "three stars", {}, 3, 235, 10 },
    { "just inside par", { { elapsed = 119 } }, 3, 235, 10 },
    { "exactly par", { { elapsed = 120 } }, 3, 235, 10 },
    { "just past par", { { elapsed = 121 } }, 2, 196, 5 },
    { "a hero fell", { FELL }, 2, 196, 5 },
    { "many fell", { { verdict = { fallen = 4 } } }, 2, 196, 5 },
    { "no count of the fallen", { { verdict = { fallen = NIL } } }, 3, 235, 10 },
    { "slow, no count of the fallen", { SLOW, { verdict = { fallen = NIL } } }, 2, 196, 5 },
    { "one star", { SLOW, FELL }, 1, 157, 0 },
    { "first clear, three stars", { FIRST }, 3, 235, 48 },
    { "first clear, slow", { FIRST, SLOW }, 2, 196, 43 },
    { "first clear, a hero fell", { FIRST, FELL }, 2, 196, 43 },
    { "first clear, one star", { FIRST, SLOW, FELL }, 1, 157, 38 },
    { "first clear, first try", { FIRST, { record = { tries = 1 } } }, 3, 235, 48 },
    { "first clear, no bonus", { FIRST, { row = { first_gems = NIL } } }, 3, 235, 15 },
    { "first clear far below one's level", { FIRST, FARMING }, 3, 235, 48 },
    { "first clear far below one's level, no bonus", { FIRST, FARMING, { row = { first_gems = NIL } } }, 3, 235, 15 },
    { "repeat on the day's first try", { { record = { tries = 1 } } }, 3, 235, 10 },
    { "better than two stars", { { record = { stars = 2 } } }, 3, 235, 5 },
    { "equal to two stars", { SLOW, { record = { stars = 2 } } }, 2, 196, 0 },
    { "worse than two stars", { SLOW, FELL, { record = { stars = 2 } } }, 1, 157, 0 },
    { "equal to three stars", { { record = { stars = 3 } } }, 3, 235, 0 },
    { "worse than three stars", { SLOW, FELL, { record = { stars = 3 } } }, 1, 157, 0 },
    { "19 levels above", { { player = { level = 24 } } }, 3, 235, 10 },
    { "20 levels above", { { player = { level = 25 } } }, 3, 235, 10 },
    { "21 levels above", { { player = { level = 26 } } }, 3, 117, 10 },
    { "20 above the default level", { { player = { level = 21 }, row = { min_level = NIL } } }, 3, 235, 10 },
    { "21 above the default level", { { player = { level = 22 }, row = { min_level = NIL } } }, 3, 117, 10 },
    { "21 above level zero", { { player = { level = 21 }, row = { min_level = 0 } } }, 3, 117, 10 },
    { "far under the stage's level", { { player = { level = 1 }, row = { min_level = 45 } } }, 3, 235, 10 },
    { "top level, high stage", { { player = { level = 60 }, row = { min_level = 40 } } }, 3, 235, 10 },
    { "farming at top level", { { player = { level = 60 } } }, 3, 117, 10 },
    { "farming, two stars", { FARMING, SLOW, { record = { stars = 2 } } }, 2, 98, 0 },
    { "farming, one star", { FARMING, SLOW, FELL }, 1, 78, 0 },
    { "farming a mastered stage", { FARMING, { record = { stars = 3 } } }, 3, 117, 0 },
    { "farming, no bonus", { FARMING, { row = { first_gems = NIL } } }, 3, 117, 10 },
    { "gold rounds down from .75", { SLOW, { row = { gold = 155 } } }, 2, 193, 5 },
    { "no rewards on the row", { FIRST, { row = { gold = 0, exp = 0, first_gems = 0 } } }, 3, 0, 15 },
    { "farming halves one gold to none", { FARMING, { row = { gold = 1 } } }, 3, 0, 10 },
    { "huge rewards", { FIRST, { row = { gold = 1000001, first_gems = 5000000, exp = 1300 } } }, 3, 1500001, 5000015 },
    { "no time passed", { { elapsed = 0 } }, 3, 235, 10 },
    { "a start in the future", { { elapsed = -500 } }, 3, 235, 10 },
    { "days later", { { elapsed = 7 * DAY + 5 } }, 2, 196, 5 },
    { "a long par met", { { elapsed = 2000, row = { par_time = 2000 } } }, 3, 235, 10 },
    { "a par of zero missed", { { elapsed = 1, row = { par_time = 0 } } }, 2, 196, 5 },
    { "no stamina or tries left", { { player = { stamina = 0 }, record = { tries = 0 } } }, 3, 235, 10 },
  }

  -- { name, overrides, stamina, tries }
  local defeats = {
    { "ordinary", {}, 29, 3 },
    { "an empty verdict", { verdict = { won = NIL, fallen = NIL } }, 29, 3 },
    { "nobody fell", { verdict = { fallen = 0 } }, 29, 3 },
    { "slow", SLOW, 29, 3 },
    { "days later", { elapsed = 2 * DAY }, 29, 3 },
    { "first ever try", { record = { stars = 0, tries = 1 }, player = { level = 1, stamina = 0 } }, 6, 0 },
    { "a mastered stage", { record = { stars = 3, tries = 50 }, player = { level = 60 } }, 29, 49 },
    { "much stamina", { player = { stamina = 5000 }, row = { stamina = 150 } }, 5149, 3 },
    { "a one-point stage", { row = { stamina = 1 } }, 23, 3 },
  }

  for _, entry in ipairs(modes) do
    local mode = entry[2]

    describe("with " .. entry[1], function()
      it("refuses when no battle is running", function()
        for _, stage in ipairs({ 12, 11, NIL }) do
          arrange(mode, { player = { battle = NIL }, request = { stage = stage } })
          refuses()
        end
      end)

      it("refuses another stage's report", function()
        for _, extra in ipairs({ {}, FIRST, FARMING, LOST, { elapsed = DAY } }) do
          for _, stage in ipairs({ 11, 120, 0, "12", NIL }) do
            arrange(mode, extra, { request = { stage = stage } })
            refuses()
          end
        end
      end)

      it("keeps the battle while the replay service is silent", function()
        for _, extra in ipairs({ {}, FIRST, FARMING, { record = { stars = 3 } }, { elapsed = DAY } }) do
          arrange(mode, extra)
          busy(nil)
          busy(false)
        end
      end)

      it("refunds losses", function()
        for _, case in ipairs(defeats) do
          arrange(mode, LOST, case[2])
          loses(case[3], case[4])
        end
      end)

      it("pays wins", function()
        for _, case in ipairs(victories) do
          arrange(mode, table.unpack(case[2]))
          local ok, err = pcall(wins, case[3], case[4], case[5])
          if not ok then error(case[1] .. ": " .. tostring(err)) end
        end
      end)

      it("caps the gold held", function()
        for _, case in ipairs({ { 1999764, 1999999 }, { 1999765, 2000000 }, { 1999766, 2000000 },
          { 2000000, 2000000 }, { 2500000, 2000000 } }) do
          local rich = { player = { gold = case[1], gems = 3000000 } }
          arrange(mode, rich)
          wins(3, 235, 10, { purse = case[2] })
          arrange(mode, rich, FIRST)
          wins(3, 235, 48, { purse = case[2] })
          arrange(mode, rich, LOST)
          loses(29, 3)
        end
        arrange(mode, FARMING, { player = { gold = 1999900 } })
        wins(3, 117, 10, { purse = 2000000 })
      end)
    end)
  end

  it("follows the configured gold cap", function()
    for _, case in ipairs({ { 0, 1003, 0 }, { 1100, 1003, 1100 }, { 9000000, 3000000, 3000235 } }) do
      mock.field(const, "gold_cap", case[1])
      arrange({ player = { gold = case[2] } })
      wins(3, 235, 10, { purse = case[3] })
    end
  end)

  it("times the battle by the server's clock", function()
    skew = 5000
    arrange({ elapsed = 121 })
    wins(2, 196, 5)
    skew = -5000
    arrange({ elapsed = 120 })
    wins(3, 235, 10)
  end)

  it("judges farming by the level before the battle's experience", function()
    arrange({ player = { level = 25, exp = 2490 } })
    wins(3, 235, 10, { levels = 1 })
  end)

  it("grants large experience in full", function()
    arrange({ player = { level = 58 }, row = { exp = 500000 } })
    wins(3, 117, 10, { levels = 2 })
  end)

  it("hands listeners the live player and keeps what they write", function()
    arrange({ player = { exp = 1390 } })
    local next_battle = { stage = 11, team = { 3 }, started_at = NOW }
    on_event = function(_, who)
      who.gold, who.gems, who.battle = who.gold + 1000, who.gems + 100, next_battle
    end
    assert.same({ { stars = 3, gold = 235, gems = 10 } }, { handlers.finish(player, request) })
    assert.same({ 3238, 251, next_battle }, { player.gold, player.gems, player.battle })
  end)

  it("updates the stage's record in place", function()
    arrange()
    wins(3, 235, 10)
    assert.equal(record, player.stages[12])
  end)

  it("settles a battle only once, and each player's on its own", function()
    arrange(FIRST)
    wins(3, 235, 48)
    refuses()
    player.battle = { stage = 12, team = { 3 }, started_at = NOW - 200 }
    wins(2, 196, 0)
    arrange(LOST, { id = 13 })
    loses(29, 3)
    refuses()
  end)

  it("can be retried after the replay service was silent", function()
    arrange()
    busy(nil)
    wins(3, 235, 10)
  end)

  it("lets an rpc error through, changes nothing and can be retried", function()
    arrange()
    local before = copy(player)
    on_verify = function() error("link down", 0) end
    assert.has_error(function() handlers.finish(player, request) end, "link down")
    assert.same(before, player)
    assert.same({ verify_call() }, calls)
    on_verify = function() return verdict end
    wins(3, 235, 10)
  end)

  it("lets an error from add_exp through without announcing the clear", function()
    arrange()
    local expected = { verify_call(), { "touch", player.id, "stages" } }
    mock.field(require("model.player"), "add_exp", function() error("no exp", 0) end)
    assert.has_error(function() handlers.finish(player, request) end, "no exp")
    assert.same(expected, calls)
    assert.is_nil(player.battle)
  end)

  it("does not look at the row or record before it has a verdict", function()
    arrange({ player = { stages = {} } })
    rows = {}
    busy(nil)
    request.stage = 11
    refuses()
  end)

  describe("when things change while the verdict is awaited", function()
    local function progress(state)
      state.stages = { [11] = { stars = 2, tries = 1 }, [12] = { stars = 2, tries = 8, day = 19997 } }
      merge(state, { level = 30, exp = 5, gold = 50, gems = 7, stamina = 90, dirty = NIL })
    end

    it("pays on top of the latest state", function()
      arrange(FIRST)
      wins(3, 117, 5, { meanwhile = progress })
    end)

    it("refunds on top of the latest state", function()
      arrange(LOST)
      loses(96, 7, progress)
    end)

    it("uses the latest stage row", function()
      arrange()
      on_verify = function()
        rows[2] = merge(copy(row), { gold = 400 })
        return verdict
      end
      assert.same({ { stars = 3, gold = 600, gems = 10 } }, { handlers.finish(player, request) })
    end)

    it("reads the clock at settlement", function()
      arrange({ elapsed = 100 })
      wins(2, 196, 5, { meanwhile = function() time.set(NOW + 21) end })
    end)

    it("settles although an overlapping request got no verdict", function()
      arrange()
      local inner
      on_verify = function()
        on_verify = function() return nil end
        inner = { handlers.finish(player, request) }
        return verdict
      end
      assert.same({ { stars = 3, gold = 235, gems = 10 } }, { handlers.finish(player, request) })
      assert.same({ nil, E.BUSY }, inner)
      assert.equal(1238, player.gold)
    end)

    pending("player.battle is not re-checked after rpc.call, so two overlapping requests both pay or refund")
    pending("a battle given up during rpc.call is still settled, and a newly entered one is wiped")
  end)
end)
