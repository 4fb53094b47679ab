local NOTHING_TO_CLAIM, BAG_FULL = 21, 13
local DAY = 86400

local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

local function item(id, count) return { id = id, count = count } end
local function chest(id, points, items, pass_only)
  return { id = id, points = points, items = items, pass_only = pass_only }
end

describe("activity.open_chests", function()
  local activity, router, clock, time, sheets, const
  local calls, room_checks, room, during_add, during_touch, current
  local serial = 0

  before_each(function()
    time = mock.clock(1700000000)
    clock = mock.fresh("core.clock")
    mock.module("core.clock", clock)
    const = copy(require("config.const"))
    mock.module("config.const", const)
    sheets = {
      task = {},
      activity_chest = {
        chest(14, 20, { item("potion", 3) }),
        chest(12, 60, { item("ore", 5), item("potion", 4) }, false),
        chest(17, 80, { item("crystal", 6), item("ore", 7) }, true),
        chest(11, 100, { item("scroll", 1), item("ore", 12) }),
      },
    }
    mock.module("core.config", {
      rows = function(sheet) return sheets[sheet] end,
      get = function(sheet, id)
        for _, row in ipairs(sheets[sheet]) do
          if row.id == id then return row end
        end
      end,
    })
    calls, room_checks, room, during_add, during_touch = {}, {}, true, nil, nil
    mock.module("core.rpc", {
      send = function(...) calls[#calls + 1] = { "send", ... } end,
      call = function(...) calls[#calls + 1] = { "call", ... } end,
    })
    mock.module("core.event", {
      on = function() end,
      emit = function(name) calls[#calls + 1] = { "emit", name } end,
    })
    local players = mock.fresh("model.player")
    local touch = players.touch
    mock.field(players, "touch", function(player, ...)
      calls[#calls + 1] = { "touch", player == current, ... }
      if during_touch then during_touch() end
      return touch(player, ...)
    end)
    mock.module("model.player", players)
    mock.module("service.bag", {
      has_room = function(player, ...)
        room_checks[#room_checks + 1] = { player == current, copy(player), copy({ ... }) }
        if room == "raise" then error("bag down", 0) end
        return room
      end,
      add = function(player, ...)
        calls[#calls + 1] = { "add", player == current, copy(player), copy({ ... }) }
        if during_add then return during_add() end
      end,
    })
    router = mock.fresh("core.router")
    mock.module("core.router", router)
    activity = mock.fresh("task.activity")
  end)

  -- Gives the player a task with a config row of its own.
  local function add_task(player, points, state, row, task)
    row, task = copy(row or {}), copy(task or {})
    row.id, row.activity, row.goal, row.trigger = 200 + #sheets.task, points, 7, "kill"
    table.insert(sheets.task, 1, row)
    task.id, task.state, task.progress = row.id, state, task.progress or 7
    table.insert(player.tasks.list, task)
  end

  -- A well-used player whose claimed tasks are worth `points`.
  local function veteran(points, pass)
    serial = serial + 1
    local now = clock.now()
    local player = {
      id = 9000 + serial, level = 23, exp = 45, gold = 777, gems = 31, stamina = 18, vip = 4,
      chapter = 6, guild_id = 88, utc_offset = -5 * 3600, logout_at = now - 5000, idle_carry = 13,
      pass_until = pass and now + 3 * DAY or nil,
      bag = { potion = 9, relic = 2 }, heroes = { { id = 5 } }, sign_in = { day = 3 },
      codes = { GIFT = true }, stages = { [101] = { stars = 3 } }, chat = { blocked = {} },
      stats = { kills = 40 }, achievements = { [3] = true }, dirty = { chat = true },
      tasks = { version = 3, day = require("core.calendar").day_of(now), list = {}, chests = { [99] = true } },
    }
    if points then add_task(player, points, "claimed", { daily = true }) end
    return player
  end

  local function run(player)
    current, calls, room_checks = player, {}, {}
    local config_before, const_before = copy(sheets), copy(const)
    local result = { pcall(activity.open_chests, player) }
    assert.same(config_before, sheets)
    assert.same(const_before, const)
    return result
  end

  local function asked_for_room(before, items)
    assert.is_true(#room_checks > 0)
    for _, check in ipairs(room_checks) do
      assert.same({ true, before, { items } }, check)
    end
  end

  local function marked(player, ids)
    local result = copy(player)
    for _, id in ipairs(ids) do result.tasks.chests[id] = true end
    result.dirty = result.dirty or {}
    result.dirty.tasks = true
    return result
  end

  local function opens(player, ids, points, to_next, items)
    local before, after = copy(player), marked(player, ids)
    assert.same({ true, { opened = ids, points = points, to_next = to_next } }, run(player))
    assert.same(after, player)
    assert.same({ { "touch", true, "tasks" }, { "add", true, after, { items, "activity" } } }, calls)
    asked_for_room(before, items)
  end

  local function refuses(player, code, items)
    local before = copy(player)
    assert.same({ true, nil, code }, run(player))
    assert.same(before, player)
    assert.same({}, calls)
    if items then asked_for_room(before, items) end
  end

  local ONE = { item("potion", 3) }
  local TWO = { item("potion", 7), item("ore", 5) }
  local THREE = { item("potion", 7), item("ore", 12), item("crystal", 6) }
  local FREE = { item("potion", 7), item("ore", 17), item("scroll", 1) }
  local ALL = { item("potion", 7), item("ore", 24), item("crystal", 6), item("scroll", 1) }

  -- None of these may change an outcome.
  local profiles = {
    { "a veteran", function() end },
    { "a save without optional fields", function(p)
      local keep = { id = true, tasks = true, pass_until = true, bag = true }
      for key in pairs(copy(p)) do
        if not keep[key] then p[key] = nil end
      end
      p.level, p.exp, p.gold, p.gems, p.stamina, p.bag = 1, 0, 0, 0, 0, {}
      p.tasks.day, p.tasks.version, p.tasks.chests = nil, nil, {}
    end },
    { "vip 0", function(p) p.vip, p.utc_offset, p.dirty = 0, 0, {} end },
    { "a maxed player in battle", function(p)
      p.vip, p.level, p.gold, p.gems, p.utc_offset = 15, 60, 2000000, 99999, 9 * 3600
      p.battle, p.chat.muted_until = { started_at = clock.now() - 9 }, clock.now() + 99
    end },
    { "an unsaved task section from yesterday", function(p)
      p.dirty, p.tasks.day = { tasks = true, bag = true }, p.tasks.day - 1
    end },
  }

  for _, profile in ipairs(profiles) do
    describe("for " .. profile[1], function()
      local function make(points, pass)
        local player = veteran(points, pass)
        profile[2](player)
        return player
      end

      -- earned, pass, opened, points, to_next, items
      for _, c in ipairs({
        { 20, false, { 14 }, 20, 40, ONE },
        { 21, false, { 14 }, 21, 39, ONE },
        { 59, false, { 14 }, 59, 1, ONE },
        { 60, false, { 14, 12 }, 60, 40, TWO },
        { 80, false, { 14, 12 }, 80, 20, TWO },
        { 99, false, { 14, 12 }, 99, 1, TWO },
        { 100, false, { 14, 12, 11 }, 100, nil, FREE },
        { 1234567, false, { 14, 12, 11 }, 1234567, nil, FREE },
        { 19, true, { 14 }, 20, 40, ONE },
        { 54, true, { 14 }, 59, 1, ONE },
        { 55, true, { 14, 12 }, 60, 20, TWO },
        { 72, true, { 14, 12 }, 79, 1, TWO },
        { 73, true, { 14, 12, 17 }, 80, 20, THREE },
        { 90, true, { 14, 12, 17 }, 99, 1, THREE },
        { 91, true, { 14, 12, 17, 11 }, 100, nil, ALL },
        { 1234567, true, { 14, 12, 17, 11 }, 1358023, nil, ALL },
      }) do
        it(("opens what is due at %d points, pass %s, only if it fits"):format(c[1], c[2]), function()
          local player = make(c[1], c[2])
          room = false
          refuses(player, BAG_FULL, c[6])
          room = true
          opens(player, c[3], c[4], c[5], c[6])
          refuses(player, NOTHING_TO_CLAIM)
          room = false
          refuses(player, NOTHING_TO_CLAIM)
        end)
      end

      it("has nothing to claim below the first chest, whatever the bag holds", function()
        for _, fits in ipairs({ true, false }) do
          room = fits
          refuses(make(nil, false), NOTHING_TO_CLAIM)
          refuses(make(nil, true), NOTHING_TO_CLAIM)
          refuses(make(0, false), NOTHING_TO_CLAIM)
          refuses(make(19, false), NOTHING_TO_CLAIM)
          refuses(make(18, true), NOTHING_TO_CLAIM)
        end
      end)

      it("honours a pass until the second it ends", function()
        for _, left in ipairs({ -400 * DAY, -DAY, -60, -1, 0, 1, 60, DAY, 400 * DAY }) do
          time.advance(40001)
          local player = make(85)
          player.pass_until = clock.now() + left
          if left > 0 then
            opens(player, { 14, 12, 17 }, 93, 7, THREE)
          else
            opens(player, { 14, 12 }, 85, 15, TWO)
          end
        end
        local player = make(85)
        player.pass_until = 0
        opens(player, { 14, 12 }, 85, 15, TWO)
      end)

      it("passes over chests that are already open", function()
        local player = make(100)
        player.tasks.chests[12] = true
        local items = { item("potion", 3), item("scroll", 1), item("ore", 12) }
        room = false
        refuses(player, BAG_FULL, items)
        room = true
        opens(player, { 14, 11 }, 100, nil, items)

        player = make(100, true)
        player.tasks.chests[14], player.tasks.chests[17] = true, true
        opens(player, { 12, 11 }, 110, nil, { item("ore", 17), item("potion", 4), item("scroll", 1) })
      end)

      it("counts claimed tasks only, of any kind", function()
        local rows = {
          {}, { daily = true }, { daily = false }, { auto_claim = true }, { daily = true, auto_claim = true },
          { time_limit = 1800, subject = "wolf" }, { mode = "best", next = 200, items = { item("ore", 9) } },
        }
        local tasks = { {}, { progress = 0 }, { deadline = clock.now() - 5 }, { deadline = clock.now() + 5 } }
        for _, row in ipairs(rows) do
          for _, task in ipairs(tasks) do
            for _, pass in ipairs({ false, true }) do
              sheets.task = {}
              local player = make(nil, pass)
              for _, state in ipairs({ "active", "done", "failed", "unclaimed" }) do
                add_task(player, 50, state, row, task)
              end
              add_task(player, 17, "claimed", row, task)
              add_task(player, nil, "claimed", row, task)
              add_task(player, 0, "claimed", row, task)
              add_task(player, 50, nil, row, task)
              add_task(player, 19, "claimed", row, task)
              opens(player, { 14 }, pass and 39 or 36, pass and 21 or 24, ONE)
            end
          end
        end
      end)
    end)
  end

  describe("points", function()
    it("uses the server clock rather than the host's", function()
      local player = veteran(85)
      player.pass_until = clock.now() + 100
      clock.advance(100)
      opens(player, { 14, 12 }, 85, 15, TWO)
    end)

    it("counts each entry of a repeated task", function()
      local player = veteran(15)
      player.tasks.list[2] = copy(player.tasks.list[1])
      opens(player, { 14 }, 30, 30, ONE)
    end)

    it("keeps negative and fractional values", function()
      local player = veteran(-5)
      add_task(player, 40.5, "claimed")
      add_task(player, -3, "claimed")
      opens(player, { 14 }, 32.5, 27.5, ONE)
      player.tasks.chests, player.pass_until = {}, clock.now() + 9
      opens(player, { 14 }, 35.5, 24.5, ONE)
    end)

    it("gives no bonus below ten points, and opens a free chest with no tasks", function()
      sheets.activity_chest = { chest(0, 0, ONE), chest(5, 5000, TWO) }
      opens(veteran(), { 0 }, 0, 5000, ONE)
      opens(veteran(nil, true), { 0 }, 0, 5000, ONE)
      opens(veteran(9, true), { 0 }, 9, 4991, ONE)
      opens(veteran(10, true), { 0 }, 11, 4989, ONE)
    end)

    it("needs no row for a task that is not claimed", function()
      local player = veteran(25)
      table.insert(player.tasks.list, 1, { id = 999, state = "done", progress = 1 })
      opens(player, { 14 }, 25, 35, ONE)
    end)

    it("raises before any change when a claimed task has no row", function()
      local player = veteran(25)
      table.insert(player.tasks.list, { id = 999, state = "claimed", progress = 1 })
      local before = copy(player)
      assert.is_false(run(player)[1])
      assert.same(before, player)
      assert.same({}, calls)
    end)
  end)

  describe("chests", function()
    it("has nothing to claim from an empty sheet", function()
      sheets.activity_chest = {}
      refuses(veteran(100, true), NOTHING_TO_CLAIM)
    end)

    it("ignores pass chests at the start, middle and end without a pass", function()
      sheets.activity_chest = {
        chest(4, 10, TWO, true), chest(3, 20, TWO, true), chest(2, 30, ONE), chest(1, 50, TWO, true),
      }
      refuses(veteran(25), NOTHING_TO_CLAIM)
      opens(veteran(35), { 2 }, 35, nil, ONE)
      opens(veteran(10, true), { 4 }, 11, 9, TWO)
    end)

    it("opens the skipped chest once a pass is bought", function()
      local player = veteran(100)
      opens(player, { 14, 12, 11 }, 100, nil, FREE)
      player.pass_until = clock.now() + 1
      opens(player, { 17 }, 110, nil, { item("crystal", 6), item("ore", 7) })
    end)

    it("keeps but ignores an opened pass chest after the pass ends", function()
      local player = veteran(75)
      player.pass_until, player.tasks.chests[17] = clock.now() - 1, true
      opens(player, { 14, 12 }, 75, 25, TWO)
    end)

    it("measures to the next threshold even if that chest is on record", function()
      local player = veteran(25)
      player.tasks.chests[12] = true
      opens(player, { 14 }, 25, 35, ONE)
    end)

    it("is not misled by false, lookalike or positional marks", function()
      local player = veteran(60)
      player.tasks.chests = { true, true, [14] = false, ["12"] = true }
      opens(player, { 14, 12 }, 60, 40, TWO)
    end)

    it("opens all chests that share a threshold", function()
      sheets.activity_chest = { chest(8, 20, ONE), chest(6, 20, ONE), chest(7, 20, ONE, true) }
      opens(veteran(20), { 8, 6 }, 20, nil, { item("potion", 6) })
      opens(veteran(19, true), { 8, 6, 7 }, 20, nil, { item("potion", 9) })
    end)

    it("stops at the first chest out of reach", function()
      sheets.activity_chest = { chest(8, 20, ONE), chest(6, 70, TWO, true), chest(7, 90, TWO), chest(9, 30, TWO) }
      opens(veteran(40), { 8 }, 40, 50, ONE)
      opens(veteran(40, true), { 8 }, 44, 26, ONE)
    end)

    it("opens a chest without items", function()
      sheets.activity_chest = { chest(8, 20, {}), chest(6, 30, ONE) }
      opens(veteran(20), { 8 }, 20, 10, {})
      opens(veteran(30), { 8, 6 }, 30, nil, ONE)
      room = false
      refuses(veteran(20), BAG_FULL, {})
    end)

    it("merges items by exact id in order of first appearance", function()
      sheets.activity_chest = {
        chest(8, 20, { item("ore", 3), item(5, 0), item("ore", 4), item("Ore", 6), item("gold", 3000000) }),
        chest(6, 30, { item("5", 8), item("gold", 4000000), item("ore_x", 9), item("ore", 3) }),
      }
      opens(veteran(30), { 8, 6 }, 30, nil, {
        item("ore", 10), item(5, 0), item("Ore", 6), item("gold", 7000000), item("5", 8), item("ore_x", 9),
      })
    end)

    it("has no limit on tasks, chests or items", function()
      local player, ids, items, contents = veteran(), {}, {}, {}
      sheets.activity_chest = {}
      for i = 1, 150 do
        add_task(player, 3, "claimed")
        sheets.activity_chest[i] = chest(1000 - i, i * 3, { item("i" .. i, i) })
        ids[i], items[i], contents[i] = 1000 - i, item("i" .. i, 2 * i), item("i" .. i, i)
      end
      sheets.activity_chest[151], ids[151] = chest(5, 450, contents), 5
      opens(player, ids, 450, nil, items)
    end)
  end)

  describe("outside calls", function()
    it("takes nil from the room check as no room", function()
      room = nil
      refuses(veteran(60), BAG_FULL, TWO)
    end)

    it("changes nothing when the room check raises, and recovers", function()
      local player = veteran(60)
      local before = copy(player)
      room = "raise"
      assert.same({ false, "bag down" }, run(player))
      assert.same(before, player)
      assert.same({}, calls)
      room = true
      opens(player, { 14, 12 }, 60, 40, TWO)
    end)

    it("grants nothing when marking for saving raises", function()
      local player = veteran(60)
      local chests = marked(player, { 14, 12 }).tasks.chests
      during_touch = function() error("touch down", 0) end
      assert.same({ false, "touch down" }, run(player))
      assert.same({ { "touch", true, "tasks" } }, calls)
      assert.same(chests, player.tasks.chests)
    end)

    it("does not grant again after a grant that raised", function()
      local player = veteran(60)
      local after = marked(player, { 14, 12 })
      during_add = function() error("ledger down", 0) end
      assert.same({ false, "ledger down" }, run(player))
      assert.same(after, player)
      assert.same({ { "touch", true, "tasks" }, { "add", true, after, { TWO, "activity" } } }, calls)
      during_add = nil
      refuses(player, NOTHING_TO_CLAIM)
    end)

    it("ignores what the grant returns", function()
      during_add = function() return false end
      opens(veteran(60), { 14, 12 }, 60, 40, TWO)
    end)

    it("refuses a second request made during the grant", function()
      local player, second = veteran(60, true), nil
      during_add = function()
        during_add = nil
        time.advance(10 * DAY)
        second = { activity.open_chests(player) }
      end
      opens(player, { 14, 12 }, 66, 14, TWO)
      assert.same({ nil, NOTHING_TO_CLAIM }, second)
    end)

    it("carries nothing over between calls or players", function()
      local player = veteran(25)
      local chests = player.tasks.chests
      opens(player, { 14 }, 25, 35, ONE)
      add_task(player, 80, "claimed")
      opens(player, { 12, 11 }, 105, nil, { item("ore", 17), item("potion", 4), item("scroll", 1) })
      assert.equal(chests, player.tasks.chests)
      opens(veteran(60), { 14, 12 }, 60, 40, TWO)
    end)

    it("serves activity.open and ignores the request", function()
      assert.same({ { opened = { 14 }, points = 25, to_next = 35 } },
        { router.dispatch("activity.open", veteran(25), { id = 11, points = 500 }) })
    end)
  end)
end)
