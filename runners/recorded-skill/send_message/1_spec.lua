local E = require("core.errcode")

local HOUR, DAY = 3600, 86400
local RESET = 19700 * DAY - 3 * HOUR -- 05:00 in the realm's zone (UTC+8)
local NOW = RESET + 10 * HOUR + 17
local CHANNELS = { "world", "guild", "whisper", "trade" }
local NONE = {} -- stands for nil in tables of cases

local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

local function assign(target, fields)
  for k, v in pairs(fields) do
    if v == NONE then target[k] = nil else target[k] = copy(v) end
  end
  return target
end

local function new_player(id)
  return {
    id = id, level = 25, exp = 40, gold = 900, gems = 70, stamina = 33, guild_id = id + 300,
    bag = { horn = 3, potion = 8 }, stats = { chat = 6 }, dirty = { stats = true },
    chat = {
      blocked = { [999] = true },
      party = { at = NOW - 1, text = "hello", count = 50 },
    },
  }
end

describe("chat.send", function()
  local router, rows, const, online, player, target, request, room, now
  local calls, states, hooks, filter

  local function state()
    return copy({ player = player, online = online, rows = rows, const = const, request = request })
  end

  -- Whether an accepted message marks the chat section for saving is left to the pending test.
  local function without_chat_mark(snapshot)
    for _, p in ipairs({ snapshot.player, snapshot.online[player.id] }) do
      if p.dirty then
        p.dirty.chat = nil
        if next(p.dirty) == nil then p.dirty = nil end
      end
    end
    return snapshot
  end

  local function record(name, ...)
    calls[#calls + 1] = copy({ name, ... })
    states[name] = state()
    local hook = hooks[name]
    hooks[name] = nil
    if hook then hook() end
  end

  local function send()
    calls, states = {}, {}
    return router.dispatch("chat.send", player, request)
  end

  local function refused(code)
    local before = state()
    assert.same({ n = 2, [2] = code }, table.pack(send()))
    assert.same({}, calls)
    assert.same(before, state())
  end

  -- want: count (1), text (as requested), shown (as the default filter gives it), horn (one is spent)
  local function accepted(want)
    want = want or {}
    local text = want.text or request.text
    local shown = want.shown or "<" .. text .. ">"
    local after, expected = state(), {}
    local p = after.player
    after.online[p.id] = p
    if want.horn then
      p.bag.horn = p.bag.horn > 1 and p.bag.horn - 1 or nil
      p.dirty = assign(p.dirty or {}, { bag = true })
      expected[1] = { "ledger", "item", p.id, "horn", -1, "spend" }
    end
    p.chat[request.channel or "world"] = { at = now, text = text, count = want.count or 1 }
    expected[#expected + 1] = { "filter", "clean", text }
    expected[#expected + 1] = { "gate", "broadcast", room, "chat", { from = p.id, text = shown, at = now } }
    expected[#expected + 1] = { "event", "action", "the sender", "chat" }

    assert.same({ n = 1, { text = shown } }, table.pack(send()))
    assert.same(expected, calls)
    without_chat_mark(after)
    assert.same(after, without_chat_mark(state()))
    for _, name in ipairs({ "filter", "gate", "event" }) do
      assert.same(after, without_chat_mark(states[name]))
    end
  end

  local function reset(id)
    now, hooks = NOW, {}
    filter = function(text) return "<" .. text .. ">" end
    rows = {
      world = { id = "world", min_level = 12, cooldown = 15, max_chars = 60, free_per_day = 5 },
      guild = { id = "guild", min_level = 3, cooldown = 7, max_chars = 120 },
      whisper = { id = "whisper", min_level = 5, cooldown = 3, max_chars = 90 },
      trade = { id = "trade", min_level = 20, cooldown = 100, max_chars = 300, free_per_day = 9 },
    }
    player, target = new_player(41), new_player(72)
    online = { [41] = player, [72] = target, [83] = new_player(83) }
    request = { channel = id, text = "hello", to = 72 }
    room = ({ guild = "guild:341", whisper = "player:72" })[id] or id
  end

  local function history(age, count, text)
    player.chat[request.channel or "world"] = { at = now - age, count = count, text = text or "earlier" }
  end

  before_each(function()
    reset("world")
    mock.clock(NOW - 40 * DAY) -- the host's time is not the game's
    const = require("config.const")
    mock.module("core.clock", { now = function() return now end })
    mock.module("core.config", {
      get = function(sheet, id) return sheet == "chat_channel" and rows[id] or nil end,
    })
    mock.module("core.rpc", {
      send = record,
      call = function(service, method, ...)
        record(service, method, ...)
        return filter(...)
      end,
    })
    mock.module("core.event", {
      emit = function(name, who, ...)
        record("event", name, rawequal(who, player) and "the sender" or who, ...)
      end,
    })
    local players = mock.fresh("model.player")
    mock.field(players, "find", function(id) return online[id] end)
    mock.module("model.player", players)
    mock.module("service.bag", mock.fresh("service.bag"))
    mock.module("service.push", mock.fresh("service.push"))
    router = mock.fresh("core.router")
    mock.module("core.router", router)
    mock.fresh("chat.channel")
  end)

  pending("should mark the chat section for saving: it writes player.chat but never calls players.touch")

  -- Each rule holds on every channel and for every kind of player.
  local PROFILES = {
    { "an ordinary player", {}, {} },
    { "vip 0 with nothing to save", { vip = 0, dirty = NONE }, { blocked = NONE, party = NONE } },
    { "vip 1 below the level", { vip = 1, level = 1 }, {} },
    { "a veteran", { vip = 12, level = 60, pass_until = NOW + DAY, utc_offset = -5 * HOUR, chapter = 9 }, {} },
    { "a past offender", { level = 45, dirty = { chat = true } }, {
      muted_until = NOW - 30 * DAY, strikes = 3, reports = { { by = 72, at = NOW - 9, weight = 2 } },
    } },
  }

  for _, id in ipairs(CHANNELS) do
    for _, profile in ipairs(PROFILES) do
      describe("on " .. id .. " for " .. profile[1], function()
        local row
        before_each(function()
          reset(id)
          assign(player, profile[2])
          assign(player.chat, profile[3])
          row = rows[id]
        end)

        it("sends trimmed, filtered text and ignores other request fields", function()
          assign(request, { text = " \t Hi  There\n100%! \r\n", id = 83, from = 5, guild_id = 6, at = 7, room = "x" })
          accepted({ text = "Hi  There\n100%!" })
        end)

        it("refuses blank and non-string text", function()
          for _, text in ipairs({ NONE, "", " \t\n", 12, true, false, { "hi" } }) do
            assign(request, { text = text })
            refused(E.BAD_REQUEST)
          end
        end)

        it("limits the characters of the trimmed text", function()
          for i, char in ipairs({ "a", "é", "好", "😀" }) do
            for _, over in ipairs({ 1, 1000 }) do
              request.text = char:rep(row.max_chars + over)
              refused(E.TOO_LONG)
            end
            request.text = (" "):rep(700) .. char:rep(row.max_chars) .. "  "
            accepted({ text = char:rep(row.max_chars), count = i })
            now = now + row.cooldown
          end
        end)

        it("refuses until a mute ends", function()
          for _, left in ipairs({ 1, 600, 400 * DAY }) do
            player.chat.muted_until = now + left
            refused(E.MUTED)
          end
          player.chat.muted_until = now
          accepted()
        end)

        it("waits one cooldown for new text", function()
          for _, age in ipairs({ -2 * DAY, -1000, -1, 0, row.cooldown - 1 }) do
            history(age, 3)
            refused(E.TOO_FAST)
          end
          for _, age in ipairs({ row.cooldown, row.cooldown + 1, 5 * HOUR }) do
            history(age, 3)
            accepted({ count = 4 })
          end
        end)

        it("waits four cooldowns for the same text", function()
          request.text = " hello "
          for _, age in ipairs({ 0, row.cooldown, row.cooldown * 4 - 1 }) do
            history(age, 1, "hello")
            refused(E.TOO_FAST)
          end
          for _, age in ipairs({ row.cooldown * 4, row.cooldown * 4 + 1 }) do
            history(age, 1, "hello")
            accepted({ text = "hello", count = 2 })
          end
        end)

        it("does not take similar text for a repeat", function()
          for _, text in ipairs({ "Hello", "hell", "hello!", "jello", "hel lo", "<hello>" }) do
            history(row.cooldown, 2, text)
            accepted({ count = 3 })
          end
        end)

        it("keeps cooldowns across the daily reset", function()
          now = RESET
          history(1, 2)
          refused(E.TOO_FAST)
          history(row.cooldown * 4 - 1, 2, "hello")
          refused(E.TOO_FAST)
        end)

        it("charges one horn for each message past the free ones", function()
          row.free_per_day = row.free_per_day or 4
          local free = row.free_per_day
          history(HOUR, free - 1)
          accepted({ count = free })
          for _, count in ipairs({ free, free + 1, 5000 }) do
            history(HOUR, count, "hello")
            accepted({ count = count + 1, horn = true })
          end
          for _, count in ipairs({ free, free + 1, 5000 }) do
            history(HOUR, count)
            refused(E.LIMIT_REACHED)
          end
          history(HOUR, free - 1)
          accepted({ count = free })
        end)

        it("charges for the first message when none are free", function()
          row.free_per_day, player.bag.horn = 0, nil
          refused(E.LIMIT_REACHED)
          player.bag.horn = 500
          accepted({ horn = true })
          history(DAY, 7)
          accepted({ horn = true })
        end)

        it("counts but never charges without a daily limit", function()
          row.free_per_day = nil
          history(HOUR, 100000)
          accepted({ count = 100001 })
          player.bag = {}
          history(HOUR, 20)
          accepted({ count = 21 })
        end)

        it("counts by the realm's game day", function()
          row.free_per_day = 4
          for _, age in ipairs({ NOW - RESET + 1, DAY, 7 * DAY, 30 * DAY, 365 * DAY }) do
            history(age, 40)
            accepted()
          end
          now = RESET
          history(row.cooldown, 40)
          accepted()
          now = RESET + DAY - 1
          history(DAY - 1, 40)
          accepted({ count = 41, horn = true })
        end)

        it("sends the trimmed text when the filter is down, and recovers", function()
          local working = filter
          row.free_per_day, request.text = 2, " darn "
          filter = function() return nil end
          accepted({ text = "darn", shown = "darn" })
          now = now + 500
          filter = function() return false end
          accepted({ text = "darn", shown = "darn", count = 2 })
          now = now + 500
          accepted({ text = "darn", shown = "darn", count = 3, horn = true })
          now, filter = now + 500, working
          accepted({ text = "darn", count = 4, horn = true })
        end)
      end)
    end

    describe("on " .. id, function()
      before_each(function() reset(id) end)

      it("requires the level of players without vip", function()
        local min = rows[id].min_level
        player.pass_until = now + DAY
        for _, vip in ipairs({ NONE, 0, false, -1 }) do
          player.chat[id] = nil
          assign(player, { vip = vip, level = min - 1 })
          refused(E.LEVEL_TOO_LOW)
          history(HOUR, 2)
          refused(E.LEVEL_TOO_LOW)
          player.level = 1
          refused(E.LEVEL_TOO_LOW)
          for _, level in ipairs({ min, min + 1 }) do
            player.level = level
            history(HOUR, 2)
            accepted({ count = 3 })
          end
        end
      end)

      it("lifts any level requirement for any vip", function()
        rows[id].min_level = 99
        refused(E.LEVEL_TOO_LOW)
        for _, vip in ipairs({ 1, 2, 15 }) do
          player.vip, player.chat[id] = vip, nil
          accepted()
        end
      end)

      it("accepts with every guard only just met", function()
        local row = rows[id]
        row.free_per_day = 3
        request.text = ("z"):rep(row.max_chars)
        player.level, player.bag.horn, player.chat.muted_until = row.min_level, 1, now
        history(row.cooldown * 4, 3, request.text)
        accepted({ count = 4, horn = true })
      end)

      it("reports the earlier of two failing guards", function()
        local guards = {
          { E.BAD_REQUEST, function() request.text = "  " end },
          { E.TOO_LONG, function() request.text = ("x"):rep(301) end },
          { E.LEVEL_TOO_LOW, function() player.level = 2 end },
          { E.MUTED, function() player.chat.muted_until = now + 5 end },
          { E.TOO_FAST, function() history(1, 2) end },
        }
        if id == "guild" then
          guards[#guards + 1] = { E.NO_GUILD, function() player.guild_id = nil end }
        elseif id == "whisper" then
          guards[#guards + 1] = { E.OFFLINE, function() online[72] = nil end }
          guards[#guards + 1] = { E.BLOCKED, function() target.chat.blocked[41] = true end }
        end
        local costs_a_horn = function() rows[id].free_per_day = 0 end
        guards[#guards + 1] = { E.LIMIT_REACHED, function() costs_a_horn(); player.bag = {} end }
        for i, first in ipairs(guards) do
          for j = i, #guards do
            for _, profile in ipairs({ {}, { vip = 3 }, { level = 60 } }) do
              if not (profile.vip and first[1] == E.LEVEL_TOO_LOW) then
                reset(id)
                assign(player, profile)
                history(HOUR, 2)
                costs_a_horn()
                guards[j][2]()
                first[2]()
                refused(first[1])
              end
            end
          end
          reset(id)
          first[2]()
          refused(first[1])
        end
      end)

      it("keeps channels and players apart", function()
        for _, other in ipairs(CHANNELS) do
          if other ~= id then player.chat[other] = { at = now, text = "hello", count = 70 } end
        end
        accepted()
        refused(E.TOO_FAST)
        player = online[83]
        if id == "guild" then room = "guild:383" end
        accepted()
      end)

      it("needs only what the channel itself uses", function()
        player.dirty, player.chat, player.bag, target.chat = nil, {}, {}, {}
        if id ~= "guild" then player.guild_id = nil end
        if id ~= "whisper" then request.to = nil end
        request.text = "0"
        accepted()
      end)

      it("allows back-to-back messages with a cooldown of 0", function()
        rows[id].cooldown = 0
        accepted()
        accepted({ count = 2 })
      end)

      it("treats a record without a count as no messages", function()
        history(HOUR, nil)
        accepted()
      end)

      it("passes on whatever the filter answers", function()
        for _, shown in ipairs({ "", " h*llo ", "hello", ("*"):rep(900) }) do
          player.chat[id] = nil
          filter = function() return shown end
          accepted({ shown = shown })
        end
      end)

      it("keeps the time and room from before waiting for the filter", function()
        hooks.filter = function()
          now, player.guild_id, online[72], request.text = now + DAY, 5, nil, "changed"
          player.chat = { muted_until = now + 50 }
        end
        assert.same({ { text = "<hello>" } }, { send() })
        assert.same({
          { "filter", "clean", "hello" },
          { "gate", "broadcast", room, "chat", { from = 41, text = "<hello>", at = NOW } },
          { "event", "action", "the sender", "chat" },
        }, calls)
        assert.same({ muted_until = NOW + DAY + 50 }, player.chat)
      end)

      it("counts a second request made while waiting for the filter", function()
        local early, later
        hooks.filter = function()
          early = { router.dispatch("chat.send", player, { channel = id, text = "two", to = 72 }) }
          now = now + 200
          later = { router.dispatch("chat.send", player, { channel = id, text = "two", to = 72 }) }
        end
        assert.same({ { text = "<hello>" } }, { send() })
        assert.same({ nil, E.TOO_FAST }, early)
        assert.same({ { text = "<two>" } }, later)
        assert.same({ at = NOW + 200, text = "two", count = 2 }, player.chat[id])
        assert.same({ "gate", "broadcast", room, "chat", { from = 41, text = "<hello>", at = NOW } }, calls[5])
        assert.equal(6, #calls)
      end)

      for step, name in ipairs({ "ledger", "filter", "gate", "event" }) do
        it("stops at an error from " .. name, function()
          rows[id].free_per_day = 0
          hooks[name] = function() error("link lost", 0) end
          assert.has_error(send, "link lost")
          assert.equal(step, #calls)
          assert.equal(step == 1 and 3 or 2, player.bag.horn)
          assert.same(step > 1 and { at = NOW, text = "hello", count = 1 } or nil, player.chat[id])
          now = now + 500
          accepted({ horn = true, count = step == 1 and 1 or 2 })
        end)
      end
    end)
  end

  it("defaults to the world channel", function()
    request.channel = nil
    accepted()
    refused(E.TOO_FAST)
    request.channel, now = false, now + 60
    accepted({ count = 2 })
  end)

  it("refuses unknown channels", function()
    player.level, player.chat.muted_until = 1, now + 5
    for _, id in ipairs({ "party", "", "World", " world", "worl", "guild:341", 1, true }) do
      request.channel = id
      refused(E.BAD_REQUEST)
    end
  end)

  it("does not give lookalike channels special rooms", function()
    for _, id in ipairs({ "guild_war", "whispers" }) do
      rows[id] = { id = id, min_level = 1, cooldown = 1, max_chars = 10 }
      request.channel, room = id, id
      accepted()
    end
  end)

  it("ignores the recipient and blocks outside whispers", function()
    for _, id in ipairs({ "world", "guild", "trade" }) do
      reset(id)
      target.chat.blocked[41] = true
      accepted()
      request.to, now = 404, now + 500
      accepted({ count = 2 })
    end
  end)

  it("takes the guild from the player only", function()
    reset("guild")
    player.guild_id, request.guild_id = false, 9
    refused(E.NO_GUILD)
    player.guild_id, room = 0, "guild:0"
    accepted()
  end)

  describe("whispers", function()
    before_each(function() reset("whisper") end)

    it("need an online recipient", function()
      request.id = 72
      for _, to in ipairs({ NONE, 404, "72" }) do
        assign(request, { to = to })
        refused(E.OFFLINE)
      end
    end)

    it("go to the id of the player found", function()
      online.alias, request.to, room = new_player(55), "alias", "player:55"
      accepted()
    end)

    it("may go to oneself", function()
      request.to, room = 41, "player:41"
      accepted()
    end)

    it("share one cooldown and count between recipients", function()
      accepted()
      request.to, request.text, room = 83, "other", "player:83"
      refused(E.TOO_FAST)
      now = now + 3
      accepted({ count = 2 })
    end)

    it("are blocked for guild mates and mutual blocks too", function()
      target.guild_id, target.chat.blocked[41] = player.guild_id, true
      refused(E.BLOCKED)
      player.chat.blocked[72] = true
      refused(E.BLOCKED)
    end)

    it("depend only on the recipient's block of the sender", function()
      player.chat.blocked = { [72] = true, [41] = true }
      assign(target, { level = 1, guild_id = NONE })
      target.chat = {
        blocked = { [41] = false, ["41"] = true, [72] = true },
        muted_until = now + 99,
        whisper = { at = now, text = "hello", count = 8 },
      }
      accepted()
    end)
  end)
end)
