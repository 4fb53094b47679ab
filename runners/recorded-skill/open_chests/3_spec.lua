local NOW = 1700000000
local DAY = 86400
local BAG_FULL, NOTHING_TO_CLAIM = 13, 21

local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

-- items("ore", 5, "potion", 3) is a list of { id =, count = }.
local function items(...)
  local args, list = { ... }, {}
  for i = 1, #args, 2 do list[#list + 1] = { id = args[i], count = args[i + 1] } end
  return list
end

describe("activity.open_chests", function()
  local activity, router, game_clock, time, sheets, player
  local calls, seen, has_room, on_add, on_touch

  local function record(name, who, ...)
    calls[#calls + 1] = { name, rawequal(who, player), table.unpack(copy({ ... })) }
    seen[#seen + 1] = copy(who)
  end

  local function add_task(state, points, row)
    row = row or {}
    row.id, row.activity, row.goal, row.trigger = 200 + #sheets.task, points, 7, "kill"
    table.insert(sheets.task, 1, row)
    local task = { id = row.id, state = state, progress = 7 }
    table.insert(player.tasks.list, task)
    return task
  end

  before_each(function()
    time = mock.clock(NOW)
    sheets = {
      task = {},
      activity_chest = {
        { id = 14, points = 20, items = items("potion", 3) },
        { id = 12, points = 60, pass_only = false, items = items("ore", 5, "potion", 4) },
        { id = 17, points = 80, pass_only = true, items = items("crystal", 6) },
        { id = 11, points = 100, items = items("scroll", 1, "ore", 12) },
      },
    }
    player = {
      id = 4711, level = 23, exp = 45, gold = 900, gems = 31, stamina = 17, vip = 0, chapter = 3,
      utc_offset = -18000, guild_id = 8, logout_at = NOW - 5000, idle_carry = 13,
      bag = { potion = 9, sword = 1 }, heroes = { { id = 5 } }, sign_in = { count = 3 }, codes = { A = true },
      stages = { [3] = { stars = 2 } }, chat = { blocked = {} }, stats = { kills = 6 }, achievements = { 4 },
      dirty = { chat = true },
      tasks = { version = 3, day = 19675, list = {}, chests = { [99] = true } },
    }
    has_room, on_add, on_touch = function() return true end, function() end, function() end

    mock.module("core.config", {
      rows = function(sheet) return sheets[sheet] end,
      get = function(sheet, id)
        for _, row in ipairs(sheets[sheet]) do
          if row.id == id then return row end
        end
      end,
    })
    mock.module("service.bag", {
      has_room = function(...) record("has_room", ...); return has_room() end,
      add = function(...) record("add", ...); return on_add() end,
    })
    mock.module("model.player", {
      touch = function(...) record("touch", ...); return on_touch() end,
    })
    game_clock = mock.fresh("core.clock")
    mock.module("core.clock", game_clock)
    router = mock.fresh("core.router")
    mock.module("core.router", router)
    calls, seen = {}, {}
    activity = mock.fresh("task.activity")
  end)

  local function marked(opened)
    local state = copy(player)
    for _, id in ipairs(opened) do state.tasks.chests[id] = true end
    return state
  end

  local function opens(opened, points, to_next, granted)
    calls, seen = {}, {}
    local before, after, config = copy(player), marked(opened), copy(sheets)
    local result = table.pack(activity.open_chests(player))
    assert.same({ { opened = opened, points = points, to_next = to_next } }, { result[1], result[2], result[3] })
    assert.equal("integer", math.type(result[1].points))
    assert.same({
      { "has_room", true, granted },
      { "touch", true, "tasks" },
      { "add", true, granted, "activity" },
    }, calls)
    assert.same({ before, after, after }, seen)
    assert.same(after, player)
    assert.same(config, sheets)
  end

  -- `offered` is what the bag is asked about, if it is asked at all.
  local function refuses(reason, offered)
    calls, seen = {}, {}
    local before, config = copy(player), copy(sheets)
    assert.same({ nil, reason }, { activity.open_chests(player) })
    assert.same(offered and { { "has_room", true, offered } } or {}, calls)
    assert.same(offered and { before } or {}, seen)
    assert.same(before, player)
    assert.same(config, sheets)
  end

  local function fill_bag() has_room = function() return false end end

  local FIRST = items("potion", 3)
  local TWO = items("potion", 7, "ore", 5)
  local THREE = items("potion", 7, "ore", 5, "crystal", 6)
  local ALL_FREE = items("potion", 7, "ore", 17, "scroll", 1)
  local ALL = items("potion", 7, "ore", 17, "crystal", 6, "scroll", 1)

  -- None of these may affect the outcome.
  local profiles = {
    { "a regular player", function() end },
    { "a new player without optional fields", function()
      player = { id = 2, level = 1, exp = 0, gold = 0, gems = 0, stamina = 60, bag = {},
        tasks = { list = {}, chests = {} } }
    end },
    { "a top vip", function()
      player.id, player.vip, player.level, player.chapter = 90001, 15, 60, 20
      player.gold, player.gems, player.utc_offset = 2000000, 99999, 32400
    end },
    { "a busy player with unsaved changes", function()
      player.vip, player.stamina, player.guild_id, player.tasks.day = 1, 0, nil, 19676
      player.battle, player.chat.muted_until = { started_at = NOW - 5 }, NOW + DAY
      player.dirty = { tasks = true, bag = true }
      player.bag = { ore = 9999, crystal = 2, scroll = 4 }
    end },
  }

  -- { earned, points, opened, to_next, items }
  local free_cases = {
    { 0 }, { 19 },
    { 20, 20, { 14 }, 40, FIRST },
    { 21, 21, { 14 }, 39, FIRST },
    { 59, 59, { 14 }, 1, FIRST },
    { 60, 60, { 14, 12 }, 40, TWO },
    { 80, 80, { 14, 12 }, 20, TWO },
    { 99, 99, { 14, 12 }, 1, TWO },
    { 100, 100, { 14, 12, 11 }, nil, ALL_FREE },
    { 1234567, 1234567, { 14, 12, 11 }, nil, ALL_FREE },
  }
  local pass_cases = {
    { 0 }, { 18 },
    { 19, 20, { 14 }, 40, FIRST },
    { 20, 22, { 14 }, 38, FIRST },
    { 54, 59, { 14 }, 1, FIRST },
    { 55, 60, { 14, 12 }, 20, TWO },
    { 72, 79, { 14, 12 }, 1, TWO },
    { 73, 80, { 14, 12, 17 }, 20, THREE },
    { 90, 99, { 14, 12, 17 }, 1, THREE },
    { 91, 100, { 14, 12, 17, 11 }, nil, ALL },
    { 1234567, 1358023, { 14, 12, 17, 11 }, nil, ALL },
  }

  for _, profile in ipairs(profiles) do
    for _, mode in ipairs({
      { "no pass", free_cases }, { "an expired pass", free_cases, NOW - 50 }, { "a pass", pass_cases, NOW + 50 },
    }) do
      it("opens what is due, all or nothing and once, for " .. profile[1] .. " with " .. mode[1], function()
        profile[2]()
        player.pass_until = mode[3]
        local fresh = copy(player)
        for _, case in ipairs(mode[2]) do
          player = copy(fresh)
          add_task("done", 33)
          add_task("claimed", case[1])
          if case[2] then
            fill_bag()
            refuses(BAG_FULL, case[5])
            has_room = function() return true end
            opens(case[3], case[2], case[4], case[5])
          end
          refuses(NOTHING_TO_CLAIM)
          fill_bag()
          refuses(NOTHING_TO_CLAIM)
        end
      end)
    end
  end

  describe("points", function()
    it("has nothing to claim without tasks", function()
      refuses(NOTHING_TO_CLAIM)
    end)

    it("opens a zero-point chest without tasks", function()
      table.insert(sheets.activity_chest, 1, { id = 5, points = 0, items = items("bread", 2) })
      opens({ 5 }, 0, 20, items("bread", 2))
    end)

    for _, pass in ipairs({ false, true }) do
      it("sums claimed tasks only, of any kind, " .. (pass and "with" or "without") .. " a pass", function()
        player.pass_until = pass and NOW + DAY or nil
        add_task("claimed", 7, { daily = true })
        for _, state in ipairs({ "active", "done", "failed", "Claimed", "unclaimed", 2 }) do
          add_task(state, 100)
          add_task(state, 200, { daily = true, auto_claim = true })
        end
        add_task(nil, 300)
        add_task("claimed", nil, { items = items("ore", 15), next = 200 })
        add_task("claimed", nil, { daily = true })
        add_task("claimed", 0)
        add_task("claimed", 9, { time_limit = 1800, subject = "wolf" }).deadline = NOW - 10
        add_task("claimed", 8, { daily = true, auto_claim = true }).progress = 0
        add_task("claimed", 5, { mode = "best", next = 201, items = items("ore", 2) }).deadline = NOW + 10
        -- The bonus is a tenth of the total, not of each task.
        opens({ 14 }, pass and 31 or 29, pass and 29 or 31, FIRST)
      end)
    end

    it("ignores unclaimed tasks that have no row", function()
      player.tasks.list = { { id = 998, state = "active" }, { id = 999, state = "done" } }
      add_task("claimed", 25)
      opens({ 14 }, 25, 35, FIRST)
    end)

    it("counts each claimed entry of a repeated task", function()
      table.insert(player.tasks.list, copy(add_task("claimed", 13)))
      opens({ 14 }, 26, 34, FIRST)
    end)

    it("subtracts negative activity", function()
      add_task("claimed", -7)
      add_task("claimed", 30)
      opens({ 14 }, 23, 37, FIRST)
    end)

    it("gives no bonus below ten points", function()
      player.pass_until = NOW + DAY
      sheets.activity_chest[1].points = 5
      add_task("claimed", 9)
      opens({ 14 }, 9, 51, FIRST)
    end)

    pending("a claimed task whose row was removed from the sheet should be worth 0, but raises an error")
  end)

  describe("the pass", function()
    before_each(function() add_task("claimed", 75) end)

    for _, stamp in ipairs({ 0, NOW - 30 * DAY, NOW - 1, NOW }) do
      it("is over when it ends at " .. stamp, function()
        player.pass_until = stamp
        opens({ 14, 12 }, 75, 25, TWO)
      end)
    end

    for _, left in ipairs({ 1, DAY, 4000 * DAY }) do
      it("holds with " .. left .. " seconds left", function()
        player.pass_until = NOW + left
        opens({ 14, 12, 17 }, 82, 18, THREE)
      end)
    end

    it("goes by the server's clock", function()
      player.pass_until = NOW + 100
      game_clock.advance(100)
      opens({ 14, 12 }, 75, 25, TWO)
    end)

    it("is judged anew on each call", function()
      player.pass_until = NOW + 100
      opens({ 14, 12, 17 }, 82, 18, THREE)
      time.advance(100)
      add_task("claimed", 30)
      opens({ 11 }, 105, nil, items("scroll", 1, "ore", 12))
    end)

    it("opens a skipped chest once it is bought", function()
      add_task("claimed", 30)
      opens({ 14, 12, 11 }, 105, nil, ALL_FREE)
      player.pass_until = NOW + DAY
      opens({ 17 }, 115, nil, items("crystal", 6))
    end)

    it("is needed for a last chest to count as the next one", function()
      sheets.activity_chest[4] = nil
      opens({ 14, 12 }, 75, nil, TWO)
    end)

    it("is needed even if its chest was opened earlier", function()
      player.tasks.chests[17] = true
      opens({ 14, 12 }, 75, 25, TWO)
    end)
  end)

  describe("chests", function()
    it("has nothing to claim from an empty sheet", function()
      sheets.activity_chest = {}
      add_task("claimed", 500)
      refuses(NOTHING_TO_CLAIM)
    end)

    it("skips opened chests and goes on", function()
      player.tasks.chests[12] = true
      add_task("claimed", 100)
      opens({ 14, 11 }, 100, nil, items("potion", 3, "scroll", 1, "ore", 12))
    end)

    it("can refuse for room after an earlier success", function()
      add_task("claimed", 25)
      opens({ 14 }, 25, 35, FIRST)
      add_task("claimed", 40)
      fill_bag()
      refuses(BAG_FULL, items("ore", 5, "potion", 4))
      has_room = function() return true end
      opens({ 12 }, 65, 35, items("ore", 5, "potion", 4))
    end)

    it("is not misled by false or lookalike marks", function()
      player.tasks.chests = { true, true, [14] = false, ["12"] = true, [20] = true }
      add_task("claimed", 60)
      opens({ 14, 12 }, 60, 40, TWO)
    end)

    it("measures to the next threshold, whatever is on record for it", function()
      player.tasks.chests[12] = true
      add_task("claimed", 25)
      opens({ 14 }, 25, 35, FIRST)
    end)

    it("stops at the first chest out of reach", function()
      sheets.activity_chest[4].points = 10
      add_task("claimed", 25)
      opens({ 14 }, 25, 35, FIRST)
    end)

    it("opens chests with the same threshold, and reports a distant next one", function()
      sheets.activity_chest[2].points = 20
      sheets.activity_chest[4].points = 500000
      add_task("claimed", 20)
      opens({ 14, 12 }, 20, 499980, TWO)
    end)

    it("opens an empty chest, subject to room", function()
      sheets.activity_chest[1].items = {}
      add_task("claimed", 25)
      fill_bag()
      refuses(BAG_FULL, {})
      has_room = function() return true end
      opens({ 14 }, 25, 35, {})
    end)

    it("merges like items in order of first appearance", function()
      sheets.activity_chest[1].items = items("ore", 3, 5, 4, "ore", 3, "dust", 0, "gold", 3000000)
      sheets.activity_chest[2].items = items("5", 6, "gold", 7, "Ore", 8, 5, 9, "ore", 11)
      add_task("claimed", 60)
      opens({ 14, 12 }, 60, 40, items("ore", 17, 5, 13, "dust", 0, "gold", 3000007, "5", 6, "Ore", 8))
    end)

    it("has no limit on tasks, chests or items", function()
      local opened, granted = {}, {}
      sheets.activity_chest = {}
      for i = 1, 150 do
        add_task("claimed", 3)
        sheets.activity_chest[i] = { id = 1000 - i, points = 3 * i, items = items("item" .. i, i) }
        opened[i], granted[i] = 1000 - i, { id = "item" .. i, count = i }
      end
      opens(opened, 450, nil, granted)
    end)
  end)

  describe("outside calls", function()
    local function boom() error("boom", 0) end

    local function raises(state, names)
      assert.same({ false, "boom" }, { pcall(activity.open_chests, player) })
      assert.same(state, player)
      local made = {}
      for i, call in ipairs(calls) do made[i] = call[1] end
      assert.same(names, made)
    end

    before_each(function() add_task("claimed", 65) end)

    it("takes a nil answer from the bag as no room", function()
      has_room = function() return nil end
      refuses(BAG_FULL, TWO)
    end)

    it("ignores what touch and add return", function()
      on_add = function() return false end
      on_touch = on_add
      opens({ 14, 12 }, 65, 35, TWO)
    end)

    it("writes nothing if the room check raises, and recovers", function()
      has_room = boom
      raises(copy(player), { "has_room" })
      has_room = function() return true end
      opens({ 14, 12 }, 65, 35, TWO)
    end)

    it("grants nothing if marking for saving raises", function()
      on_touch = boom
      raises(marked({ 14, 12 }), { "has_room", "touch" })
    end)

    it("does not grant again after the grant raises", function()
      on_add = boom
      raises(marked({ 14, 12 }), { "has_room", "touch", "add" })
      refuses(NOTHING_TO_CLAIM)
    end)

    it("refuses a second request made during the grant", function()
      local second
      on_add = function()
        on_add = function() end
        second = { activity.open_chests(player) }
      end
      opens({ 14, 12 }, 65, 35, TWO)
      assert.same({ nil, NOTHING_TO_CLAIM }, second)
    end)

    it("keeps its reply if the day resets during the grant", function()
      on_add = function()
        time.advance(DAY)
        player.tasks = { list = {}, chests = {} }
      end
      assert.same({ { opened = { 14, 12 }, points = 65, to_next = 35 } }, { activity.open_chests(player) })
      assert.same({ list = {}, chests = {} }, player.tasks)
    end)

    it("serves the route activity.open", function()
      assert.same({ { opened = { 14, 12 }, points = 65, to_next = 35 } },
        { router.dispatch("activity.open", player, { id = 11, points = 999 }) })
    end)
  end)
end)
