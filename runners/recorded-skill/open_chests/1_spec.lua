local E = require("core.errcode")

local NOW = 1700000000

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

local function item(id, count)
  return { id = id, count = count }
end

local function chest(id, points, items, pass_only)
  return { id = id, points = points, items = items, pass_only = pass_only }
end

-- Fields that must make no difference. Every case is run with each of these.
local PROFILES = {
  { "an old save without optional fields", {} },
  { "a new player", { id = 12, level = 1, vip = 0, gold = 0, gems = 0, stamina = 0, dirty = {}, stats = {} }, day = 19675 },
  { "a low vip", { id = 13, level = 9, vip = 1, utc_offset = -18000, dirty = { tasks = true } }, day = 19674 },
  { "a veteran", {
    id = 9004, level = 60, exp = 77, vip = 12, gold = 2000000, gems = 950, stamina = 131, chapter = 7,
    guild_id = 31, utc_offset = 32400, logout_at = NOW - 90000, idle_carry = 0.5,
    battle = { stage = 3, team = { 1 }, started_at = NOW - 5 }, heroes = { { id = 1 } },
    chat = { muted_until = NOW + 500, blocked = {} }, sign_in = { day = 19675 }, codes = { HELLO = true },
    stages = { [3] = { stars = 2 } }, stats = { kills = 40 }, achievements = { [11] = true },
    dirty = { base = true, chat = true },
  }, day = 19676 },
}

for _, profile in ipairs(PROFILES) do
  describe("open_chests for " .. profile[1], function()
    local activity, router, clock, time, sheets, calls, hooks, player

    -- A player whose one claimed task is worth `points`.
    local function new_player(points, pass_until)
      local id = 500 + #sheets.task
      table.insert(sheets.task, { id = id, goal = 3, daily = true, activity = points })
      local p = copy(profile[2])
      p.id = p.id or 7
      p.pass_until = pass_until
      p.bag = { ore = 9, relic = 1 }
      p.tasks = {
        version = 3, day = profile.day, chests = profile.day and { [9999] = true } or {},
        list = { { id = id, progress = 3, state = "claimed" } },
      }
      return p
    end

    local function given(points, pass_until, rows)
      player = new_player(points, pass_until)
      sheets.activity_chest = rows or sheets.activity_chest
    end

    local function fill_bag(slots)
      player.bag = { ore = 9 }
      for i = 2, slots do
        player.bag["junk" .. i] = i
      end
    end

    -- Records a call, with its arguments as they are at that moment, and lets it through.
    local function watch(module, name)
      local real = module[name]
      mock.field(module, name, function(...)
        calls[#calls + 1] = { name, copy({ ... }) }
        if name ~= "emit" then
          assert.equal(player, (...))
        end
        return (hooks[name] or real)(...)
      end)
    end

    before_each(function()
      time = mock.clock(NOW)
      calls, hooks = {}, {}
      sheets = {
        task = {
          { id = 101, goal = 5, next = 102, items = { item("potion", 2) } },
          { id = 201, goal = 3, daily = true, activity = 17 },
          { id = 202, goal = 1, daily = true, activity = 8, auto_claim = true },
          { id = 203, goal = 50, daily = true, activity = 0 },
          { id = 204, goal = 30, mode = "best", activity = 39, next = 201, items = { item("ore", 3) } },
          { id = 301, goal = 1, subject = "chief", time_limit = 1800, activity = 25 },
        },
        activity_chest = {
          chest(14, 20, { item("potion", 2) }),
          chest(12, 60, { item("ore", 5), item("potion", 3) }, false),
          chest(13, 80, { item("crystal", 4) }, true),
          chest(11, 100, { item("scroll", 1), item("ore", 12) }),
        },
      }
      mock.module("core.config", {
        rows = function(sheet)
          return sheets[sheet]
        end,
        get = function(sheet, id)
          for _, row in ipairs(sheets[sheet]) do
            if row.id == id then
              return row
            end
          end
        end,
      })
      clock = mock.fresh("core.clock")
      mock.module("core.clock", clock)
      router = mock.fresh("core.router")
      mock.module("core.router", router)

      local players = { touch = require("model.player").touch }
      local real_bag = require("service.bag")
      local bag = { has_room = real_bag.has_room, add = real_bag.add, take = real_bag.take }
      mock.field(require("core.rpc"), "send", function(...)
        calls[#calls + 1] = { "send", copy({ ... }) }
      end)
      watch(players, "touch")
      watch(bag, "has_room")
      watch(bag, "add")
      watch(bag, "take")
      watch(require("core.event"), "emit")
      mock.module("model.player", players)
      mock.module("service.bag", bag)
      activity = mock.fresh("task.activity")
    end)

    -- The calls up to and including bag.add, and the state in which bag.add finds the player.
    local function up_to_payment(opened, items)
      local state = copy(player)
      local expected = { { "has_room", { copy(state), items } } }
      for _, id in ipairs(opened) do
        state.tasks.chests[id] = true
      end
      expected[2] = { "touch", { copy(state), "tasks" } }
      state.dirty = state.dirty or {}
      state.dirty.tasks = true
      expected[3] = { "add", { copy(state), items, "activity" } }
      return expected, state
    end

    -- Checks all effects of a successful call and returns its results in a list.
    local function pays(opened, items)
      local expected, state = up_to_payment(opened, items)
      for _, entry in ipairs(items) do
        expected[#expected + 1] = { "send", { "ledger", "item", player.id, entry.id, entry.count, "activity" } }
        state.bag[entry.id] = (state.bag[entry.id] or 0) + entry.count
      end
      state.dirty.bag = true
      local config_before = copy(sheets)
      calls = {}
      local results = table.pack(activity.open_chests(player))
      assert.same(expected, calls)
      assert.same(state, player)
      assert.same(config_before, sheets)
      return results
    end

    local function opens(opened, points, to_next, items)
      local results = pays(opened, items)
      assert.same({ { opened = opened, points = points, to_next = to_next }, n = 1 }, results)
      assert.equal("integer", math.type(results[1].points))
    end

    local function refuses(code, items)
      local state, config_before = copy(player), copy(sheets)
      calls = {}
      assert.same({ nil, code, n = 2 }, table.pack(activity.open_chests(player)))
      assert.same(items and { { "has_room", { state, items } } } or {}, calls)
      assert.same(state, player)
      assert.same(config_before, sheets)
    end

    local PASS = NOW + 86400
    local FIRST = { item("potion", 2) }
    local TWO = { item("potion", 5), item("ore", 5) }
    local THREE = { item("potion", 5), item("ore", 5), item("crystal", 4) }
    local ALL_FREE = { item("potion", 5), item("ore", 17), item("scroll", 1) }
    local ALL = { item("potion", 5), item("ore", 17), item("crystal", 4), item("scroll", 1) }

    describe("thresholds", function()
      -- earned, opened, points, to_next, items
      local without_pass = {
        { 0 }, { 19 },
        { 20, { 14 }, 20, 40, FIRST },
        { 21, { 14 }, 21, 39, FIRST },
        { 59, { 14 }, 59, 1, FIRST },
        { 60, { 14, 12 }, 60, 40, TWO },
        { 79, { 14, 12 }, 79, 21, TWO },
        { 80, { 14, 12 }, 80, 20, TWO },
        { 99, { 14, 12 }, 99, 1, TWO },
        { 100, { 14, 12, 11 }, 100, nil, ALL_FREE },
        { 101, { 14, 12, 11 }, 101, nil, ALL_FREE },
        { 12345678, { 14, 12, 11 }, 12345678, nil, ALL_FREE },
      }
      local with_pass = {
        { 0 }, { 18 },
        { 19, { 14 }, 20, 40, FIRST },
        { 20, { 14 }, 22, 38, FIRST },
        { 54, { 14 }, 59, 1, FIRST },
        { 55, { 14, 12 }, 60, 20, TWO },
        { 72, { 14, 12 }, 79, 1, TWO },
        { 73, { 14, 12, 13 }, 80, 20, THREE },
        { 90, { 14, 12, 13 }, 99, 1, THREE },
        { 91, { 14, 12, 13, 11 }, 100, nil, ALL },
        { 12345678, { 14, 12, 13, 11 }, 13580245, nil, ALL },
      }
      for _, mode in ipairs({
        { "no pass", without_pass },
        { "a pass stamp of 0", without_pass, 0 },
        { "a pass that ended a second ago", without_pass, NOW - 1 },
        { "a pass that ends now", without_pass, NOW },
        { "a pass with a second left", with_pass, NOW + 1 },
        { "a pass with years left", with_pass, NOW + 1000 * 86400 },
      }) do
        for _, case in ipairs(mode[2]) do
          it(case[1] .. " points with " .. mode[1], function()
            given(case[1], mode[3])
            if case[2] then
              opens(case[2], case[3], case[4], case[5])
            else
              refuses(E.NOTHING_TO_CLAIM)
            end
          end)
        end
      end
    end)

    describe("the pass", function()
      it("runs out as time passes", function()
        given(85, NOW + 10)
        opens({ 14, 12, 13 }, 93, 7, THREE)
        time.advance(10)
        given(85, NOW + 10)
        opens({ 14, 12 }, 85, 15, TWO)
      end)

      it("is judged by the server clock", function()
        given(85, NOW + 10)
        clock.advance(10)
        opens({ 14, 12 }, 85, 15, TWO)
      end)

      it("adds nothing below ten points", function()
        given(9, PASS, { chest(5, 9, FIRST), chest(6, 10, TWO) })
        opens({ 5 }, 9, 1, FIRST)
      end)

      it("adds one at ten points", function()
        given(10, PASS, { chest(5, 11, FIRST), chest(6, 5000, TWO) })
        opens({ 5 }, 11, 4989, FIRST)
      end)

      it("opens only the pass chest when bought later", function()
        given(100)
        opens({ 14, 12, 11 }, 100, nil, ALL_FREE)
        player.pass_until = PASS
        opens({ 13 }, 110, nil, { item("crystal", 4) })
      end)

      it("is needed when the only due chest is a pass chest", function()
        given(50, nil, { chest(5, 10, FIRST, true), chest(6, 90, TWO) })
        refuses(E.NOTHING_TO_CLAIM)
      end)

      it("leaves no next chest when only pass chests remain", function()
        given(50, nil, { chest(4, 5, TWO, true), chest(5, 10, FIRST), chest(6, 90, TWO, true) })
        opens({ 5 }, 50, nil, FIRST)
      end)

      it("skips a chest that was opened under an earlier pass", function()
        given(65, NOW - 5)
        player.tasks.chests[13] = true
        opens({ 14, 12 }, 65, 35, TWO)
      end)
    end)

    for _, pass in ipairs({ false, true }) do
      describe(pass and "with a pass" or "without a pass", function()
        local pass_until = pass and PASS or nil

        it("sums the claimed tasks only, then rounds the bonus once", function()
          given(0, pass_until)
          player.tasks.list = {
            { id = 301, state = "active", progress = 1, deadline = NOW + 9 },
            { id = 201, state = "claimed", progress = 3 },
            { id = 204, state = "done", progress = 30 },
            { id = 101, state = "claimed", progress = 5 },
            { id = 202, state = "claimed", progress = 0 },
            { id = 301, state = "failed", progress = 0 },
            { id = 203, state = "claimed", progress = 50 },
            { id = 777, state = "active", progress = 0 },
            { id = 204, state = "claimed" },
            { id = 301, state = "claimed", progress = 1, deadline = NOW - 9 },
          }
          if pass then
            opens({ 14, 12, 13 }, 97, 3, THREE)
          else
            opens({ 14, 12 }, 89, 11, TWO)
          end
        end)

        it("does not count unclaimed tasks of any kind", function()
          given(30, pass_until)
          for _, state in ipairs({ "active", "done", "failed", "unclaimed", "Claimed" }) do
            for _, id in ipairs({ 201, 202, 204, 301, 777 }) do
              table.insert(player.tasks.list, 1, { id = id, state = state, progress = 50 })
            end
          end
          table.insert(player.tasks.list, { id = 201, progress = 3 })
          opens({ 14 }, pass and 33 or 30, pass and 27 or 30, FIRST)
        end)

        it("counts every entry of a long list with repeated ids", function()
          given(0, pass_until)
          for i = 1, 300 do
            player.tasks.list[i] = { id = 202, state = "claimed", progress = 1 }
          end
          if pass then
            opens({ 14, 12, 13, 11 }, 2640, nil, ALL)
          else
            opens({ 14, 12, 11 }, 2400, nil, ALL_FREE)
          end
        end)

        it("refuses without tasks", function()
          given(0, pass_until)
          player.tasks.list = {}
          refuses(E.NOTHING_TO_CLAIM)
        end)

        it("opens a free chest without tasks", function()
          given(0, pass_until, { chest(5, 0, FIRST), chest(6, 7, TWO) })
          player.tasks.list = {}
          opens({ 5 }, 0, 7, FIRST)
        end)

        it("refuses without chests", function()
          given(200, pass_until, {})
          refuses(E.NOTHING_TO_CLAIM)
        end)

        it("grants nothing twice, and keeps players apart", function()
          given(65, pass_until)
          opens({ 14, 12 }, pass and 71 or 65, pass and 9 or 35, TWO)
          refuses(E.NOTHING_TO_CLAIM)
          given(65, pass_until)
          player.id = 555
          opens({ 14, 12 }, pass and 71 or 65, pass and 9 or 35, TWO)
          table.insert(player.tasks.list, { id = 204, state = "claimed", progress = 30 })
          if pass then
            opens({ 13, 11 }, 114, nil, { item("crystal", 4), item("scroll", 1), item("ore", 12) })
          else
            opens({ 11 }, 104, nil, { item("scroll", 1), item("ore", 12) })
          end
          refuses(E.NOTHING_TO_CLAIM)
        end)

        it("opens the chests around those already opened", function()
          given(100, pass_until)
          player.tasks.chests = { [12] = true, [13] = true, [14] = false, ["11"] = true, [1] = true, [4] = true }
          opens({ 14, 11 }, pass and 110 or 100, nil, { item("potion", 2), item("scroll", 1), item("ore", 12) })
        end)

        it("opens chests with equal thresholds and stops at the first out of reach", function()
          given(30, pass_until, {
            chest(8, 30, FIRST), chest(3, 30, FIRST), chest(9, 50, TWO), chest(2, 10, TWO), chest(1, 70, TWO),
          })
          opens({ 8, 3 }, pass and 33 or 30, pass and 17 or 20, { item("potion", 4) })
        end)

        it("merges like items in order of first appearance", function()
          given(9, pass_until, {
            chest(3, 1, { item("zinc", 7), item(5, 3), item("zinc", 4), item("dust", 0) }),
            chest(1, 2, {}),
            chest(2, 3, { item("5", 6), item("Zinc", 1), item(5, 3), item("gold", 3000000), item("zinc", 9999) }),
          })
          opens({ 3, 1, 2 }, 9, nil, {
            item("zinc", 10010), item(5, 6), item("dust", 0), item("5", 6), item("Zinc", 1), item("gold", 3000000),
          })
        end)

        it("opens a chest that holds nothing", function()
          given(9, pass_until, { chest(3, 1, {}) })
          opens({ 3 }, 9, nil, {})
        end)

        it("opens any number of chests", function()
          local rows, ids, items = {}, {}, {}
          for i = 1, 110 do
            ids[i], items[i] = 1000 - i, item("gem" .. i, i)
            rows[i] = chest(ids[i], i, { item("gem" .. i, i) })
          end
          given(200, pass_until, rows)
          opens(ids, pass and 220 or 200, nil, items)
        end)

        it("opens none if the bag is one slot short, and all once they just fit", function()
          given(100, pass_until)
          fill_bag(pass and 118 or 119)
          refuses(E.BAG_FULL, pass and ALL or ALL_FREE)
          player.bag.junk2 = nil
          opens(pass and { 14, 12, 13, 11 } or { 14, 12, 11 }, pass and 110 or 100, nil, pass and ALL or ALL_FREE)
        end)

        it("refuses a single chest when the bag is full", function()
          given(20, pass_until)
          fill_bag(120)
          refuses(E.BAG_FULL, FIRST)
        end)

        it("refuses an overfull bag after an earlier claim, even for items it holds", function()
          given(60, pass_until)
          player.tasks.chests[14] = true
          fill_bag(120)
          player.bag.potion = 2
          refuses(E.BAG_FULL, { item("ore", 5), item("potion", 3) })
        end)

        it("refuses an empty chest when the bag is overfull", function()
          given(9, pass_until, { chest(3, 1, {}) })
          fill_bag(121)
          refuses(E.BAG_FULL, {})
        end)

        it("reports nothing to claim before a full bag", function()
          given(5, pass_until)
          fill_bag(130)
          refuses(E.NOTHING_TO_CLAIM)
        end)

        it("takes nil from the room check as no room", function()
          given(20, pass_until)
          hooks.has_room = function() end
          refuses(E.BAG_FULL, FIRST)
        end)

        for count, name in ipairs({ "has_room", "touch", "add" }) do
          it("lets an error in " .. name .. " through without retrying", function()
            given(60, pass_until)
            local expected = up_to_payment({ 14, 12 }, TWO)
            hooks[name] = function()
              error("down", 0)
            end
            assert.has_error(function()
              activity.open_chests(player)
            end, "down")
            assert.same({ table.unpack(expected, 1, count) }, calls)
            assert.same(expected[count][2][1], player)
          end)
        end

        it("refuses a second request made during payment", function()
          given(60, pass_until)
          local second
          hooks.add = function()
            hooks.add = nil
            second = { activity.open_chests(player) }
          end
          assert.same(
            { { opened = { 14, 12 }, points = pass and 66 or 60, to_next = pass and 14 or 40 } },
            { activity.open_chests(player) }
          )
          assert.same({ nil, E.NOTHING_TO_CLAIM }, second)
        end)

        it("pays the due chests when one out of reach is already on record", function()
          given(20, pass_until)
          player.tasks.chests[12] = true
          local reply = pays({ 14 }, FIRST)[1]
          assert.same({ 14 }, reply.opened)
          assert.equal(pass and 22 or 20, reply.points)
        end)
      end)
    end

    it("serves the route activity.open", function()
      given(25)
      assert.same(
        { { opened = { 14 }, points = 25, to_next = 35 } },
        { router.dispatch("activity.open", player, { id = 12, points = 500 }) }
      )
    end)
  end)
end

describe("open_chests", function()
  pending("to_next should skip a chest that is already opened, but counts towards it when points have dropped")
end)
