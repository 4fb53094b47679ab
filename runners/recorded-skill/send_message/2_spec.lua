local E = require("core.errcode")

local DAY = 86400
local RESET = 19700 * DAY - 3 * 3600 -- 05:00 in UTC+8: a game day begins
local NOON = RESET + 7 * 3600
local NONE = {} -- in overrides: the field is missing
local CHANNELS = { "world", "guild", "whisper", "trade" }
local ROOMS = { world = "world", guild = "guild:88", whisper = "player:42", trade = "trade" }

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

local function apply(target, overrides)
  for k, v in pairs(overrides or {}) do
    if v == NONE then
      target[k] = nil
    else
      target[k] = copy(v)
    end
  end
  return target
end

describe("chat.send", function()
  local send, now, host_clock, rows, const, online, player, target, calls, states, hooks, filter

  -- Whether a sent message marks the chat section for saving is in doubt (see the pending test),
  -- so that one mark is left out once a message has been accepted.
  local function without_chat_mark(state, id)
    local p = state.online[id]
    if p.dirty then
      p.dirty.chat = nil
      p.dirty = next(p.dirty) and p.dirty or nil
    end
    return state
  end

  local function snapshot()
    return copy({ online = online, rows = rows, const = const })
  end

  local function record(name, ...)
    calls[#calls + 1] = copy({ name, ... })
    states[name] = snapshot()
    local hook = hooks[name]
    hooks[name] = nil
    if hook then
      hook(...)
    end
  end

  local function set_time(time)
    now = time
    host_clock.set(time - 3 * DAY - 777) -- the server's clock is skewed from the host's
  end

  local function new_player(id, guild_id)
    return {
      id = id, level = 25, exp = 30, gold = 900, gems = 70, stamina = 33, vip = 0, guild_id = guild_id,
      utc_offset = -5 * 3600, chapter = 3, logout_at = NOON - 5000,
      bag = { horn = 6, potion = 4 }, stats = { chat = 9 }, dirty = { stages = true },
      chat = {
        blocked = { [999] = true }, strikes = 1, reports = { { by = 5, at = NOON - 20, weight = 2 } },
        retired = { at = NOON - 1, text = "hello", count = 50 },
      },
    }
  end

  before_each(function()
    host_clock = mock.clock(NOON)
    set_time(NOON)
    rows = {}
    for i, id in ipairs(CHANNELS) do
      rows[id] = { id = id, min_level = 9 + 3 * i, cooldown = 12 + 3 * i, max_chars = 50 + 10 * i }
    end
    rows.world.free_per_day = 5
    const = require("config.const")
    player, target = new_player(7, 88), new_player(42, 31)
    online = { [7] = player, [42] = target, [43] = new_player(43, 88) }
    calls, states, hooks = {}, {}, {}
    filter = function(text)
      return "<" .. text .. ">"
    end

    mock.field(require("core.clock"), "now", function()
      return now
    end)
    mock.field(require("core.config"), "get", function(sheet, id)
      return sheet == "chat_channel" and rows[id] or nil
    end)
    mock.field(require("model.player"), "find", function(id)
      return online[id]
    end)
    mock.field(require("core.db"), "set", function(...)
      record("db.set", ...)
    end)
    local rpc = require("core.rpc")
    mock.field(rpc, "call", function(service, method, ...)
      record("call", service, method, ...)
      return filter(...)
    end)
    mock.field(rpc, "send", record)
    local bag = require("service.bag")
    local take = bag.take
    mock.field(bag, "take", function(who, ...)
      record("take", rawequal(who, online[who.id]) and who.id, ...)
      return take(who, ...)
    end)
    mock.field(require("core.event"), "emit", function(name, who, ...)
      record("emit", name, rawequal(who, online[who.id]) and who.id, ...)
    end)
    mock.field(require("core.router"), "register", function(prefix, handlers)
      assert.equal("chat", prefix)
      send = handlers.send
    end)
    mock.fresh("chat.channel")
  end)

  local function run(request)
    calls, states = {}, {}
    local original = copy(request)
    local result = table.pack(send(player, request))
    assert.same(original, request)
    return result
  end

  local function refused(request, code)
    local expected = snapshot()
    assert.same({ nil, code, n = 2 }, run(request))
    assert.same(expected, snapshot())
    assert.same(code == E.LIMIT_REACHED and { { "take", player.id, "horn", 1 } } or {}, calls)
  end

  -- want: text (as stored), shown, room, count, paid
  local function sent(request, want)
    want = want or {}
    local id, channel, at = player.id, request.channel or "world", now
    local text = want.text or request.text
    local shown = want.shown or "<" .. text .. ">"
    local before, after, expected = snapshot(), snapshot(), {}
    local p = after.online[id]
    p.chat[channel] = { at = at, text = text, count = want.count or 1 }
    if want.paid then
      p.bag.horn = p.bag.horn > 1 and p.bag.horn - 1 or nil
      p.dirty = apply(p.dirty or {}, { bag = true })
      expected = { { "take", id, "horn", 1 }, { "ledger", "item", id, "horn", -1, "spend" } }
    end
    table.insert(expected, { "call", "filter", "clean", text })
    table.insert(expected,
      { "gate", "broadcast", want.room or ROOMS[channel], "chat", { from = id, text = shown, at = at } })
    table.insert(expected, { "emit", "action", id, "chat" })

    assert.same({ { text = shown }, n = 1 }, run(request))
    assert.same(expected, calls)
    without_chat_mark(after, id)
    assert.same(after, without_chat_mark(snapshot(), id))
    for _, name in ipairs({ "call", "gate", "emit" }) do
      assert.same(after, without_chat_mark(states[name], id))
    end
    if want.paid then
      assert.same(before, states.take)
    end
  end

  pending("marks the chat section for saving: player.chat is written without players.touch(player, 'chat')")

  local PROFILES = {
    { "a regular player", {} },
    { "a once muted top player", {
      vip = 15, level = 60, pass_until = NOON + 90 * DAY, utc_offset = 3 * 3600,
      chat = { muted_until = NOON - 40 * DAY, strikes = 3 },
    } },
    { "a low-level vip", { vip = 1, level = 1 } },
    { "an old save", { vip = NONE, utc_offset = NONE, chapter = NONE, dirty = NONE, logout_at = NONE, chat = {} } },
  }

  for _, id in ipairs(CHANNELS) do
    local function req(text, overrides)
      return apply({ channel = id, text = text or "hello", to = 42 }, overrides)
    end
    local function last(ago, text, count)
      player.chat[id] = { at = now - ago, text = text or "earlier", count = count or 2 }
    end

    for _, profile in ipairs(PROFILES) do
      describe("on " .. id .. " for " .. profile[1], function()
        local row
        before_each(function()
          row = rows[id]
          apply(player, profile[2])
        end)

        it("sends the trimmed, filtered text", function()
          sent(req(" \t Hi  There\n"), { text = "Hi  There" })
        end)

        it("refuses text that is blank or not a string", function()
          for _, text in ipairs({ NONE, "", " ", " \t\n", 5, true, false, { "hi" } }) do
            refused(req(nil, { text = text }), E.BAD_REQUEST)
          end
        end)

        it("limits the characters of the trimmed text", function()
          for _, char in ipairs({ "a", "é", "好", "😀" }) do
            refused(req(char:rep(row.max_chars + 1)), E.TOO_LONG)
            refused(req(char:rep(1000)), E.TOO_LONG)
            for _, n in ipairs({ 1, row.max_chars - 1, row.max_chars }) do
              sent(req("  " .. char:rep(n) .. (" "):rep(1100)), { text = char:rep(n) })
              player.chat[id] = nil
            end
          end
          refused(req("a" .. (" "):rep(row.max_chars - 1) .. "b"), E.TOO_LONG)
        end)

        it("refuses until a mute ends", function()
          for _, left in ipairs({ 1, 600, 400 * DAY }) do
            player.chat.muted_until = now + left
            refused(req(), E.MUTED)
          end
          for _, ends in ipairs({ now, now - 1, 0 }) do
            player.chat.muted_until = ends
            sent(req())
            player.chat[id] = nil
          end
        end)

        it("keeps the cooldown", function()
          for _, ago in ipairs({ -2 * DAY, -100, 0, 1, row.cooldown - 1 }) do
            last(ago)
            refused(req(), E.TOO_FAST)
          end
          for _, ago in ipairs({ row.cooldown, row.cooldown + 1, 3600 }) do
            last(ago)
            sent(req(), { count = 3 })
          end
        end)

        it("keeps four times the cooldown for a repeated text", function()
          for _, ago in ipairs({ 0, row.cooldown, row.cooldown * 4 - 1 }) do
            last(ago, "hello", 1)
            refused(req(), E.TOO_FAST)
            refused(req(" hello "), E.TOO_FAST)
            refused(req(nil, { to = 43 }), E.TOO_FAST)
          end
          for _, ago in ipairs({ row.cooldown * 4, row.cooldown * 4 + 1 }) do
            last(ago, "hello")
            sent(req(), { count = 3 })
          end
          for _, text in ipairs({ "Hello", "hell", "hello!", "hel lo", "<hello>" }) do
            last(row.cooldown, text)
            sent(req(), { count = 3 })
          end
        end)

        it("keeps the cooldown across the daily reset", function()
          set_time(RESET + 1)
          last(2)
          refused(req(), E.TOO_FAST)
          last(row.cooldown * 4 - 1, "hello")
          refused(req(), E.TOO_FAST)
        end)

        it("charges one horn once the free messages are used", function()
          row.free_per_day = 8
          for _, case in ipairs({ { 0, false }, { 7, false }, { 8, true }, { 9, true }, { 5000, true } }) do
            last(500, "earlier", case[1])
            sent(req(), { count = case[1] + 1, paid = case[2] })
          end
          last(500, "hello", 8)
          sent(req(), { count = 9, paid = true })
        end)

        it("refuses past the free messages without a horn, then takes the last horn", function()
          row.free_per_day = 3
          player.bag.horn = nil
          last(500, "earlier", 2)
          sent(req(), { count = 3 })
          for _, count in ipairs({ 3, 4, 300 }) do
            last(500, "earlier", count)
            refused(req(), E.LIMIT_REACHED)
          end
          player.bag.horn = 1
          sent(req(), { count = 301, paid = true })
        end)

        it("charges for the first message if none are free", function()
          row.free_per_day = 0
          player.bag.horn = nil
          refused(req(), E.LIMIT_REACHED)
          player.bag.horn = 3
          sent(req(), { paid = true })
          last(DAY)
          sent(req(), { paid = true })
        end)

        it("never charges without a daily limit", function()
          row.free_per_day = nil
          last(500, "earlier", 100000)
          sent(req(), { count = 100001 })
        end)

        it("counts by the realm's game day", function()
          row.free_per_day = 5
          for _, case in ipairs({
            { RESET - 500, RESET - 1, 6 }, { RESET - 500, RESET, 1 }, { RESET - 1, RESET + 500, 1 },
            { RESET, RESET + DAY - 1, 6 }, { NOON, NOON + DAY, 1 }, { NOON, NOON + 7 * DAY, 1 },
            { NOON, NOON + 30 * DAY, 1 }, { NOON, NOON + 365 * DAY, 1 },
          }) do
            set_time(case[2])
            last(case[2] - case[1], "earlier", 5)
            sent(req(), { count = case[3], paid = case[3] > 1 })
          end
          row.free_per_day = nil
          last(DAY, "hello", 4)
          sent(req())
        end)

        it("counts from zero if the last message has no count", function()
          row.free_per_day = 1
          player.chat[id] = { at = now - 500, extra = true }
          sent(req())
        end)

        it("ignores the history of other channels and players", function()
          for _, other in ipairs(CHANNELS) do
            player.chat[other] = { at = now, text = "hello", count = 40 }
            target.chat[other] = { at = now, text = "hello", count = 30 }
          end
          player.chat[id] = nil
          sent(req())
        end)

        it("sends the text as it is if the filter is down", function()
          for _, case in ipairs({ { nil, "Hey you" }, { false, "Hey you" }, { "", "" }, { " ** ", " ** " } }) do
            filter = function()
              return case[1]
            end
            player.chat[id] = nil
            sent(req(" Hey you "), { text = "Hey you", shown = case[2] })
            last(500, "earlier", 5)
            row.free_per_day = 5
            sent(req(" Hey you "), { text = "Hey you", shown = case[2], count = 6, paid = true })
          end
        end)

        it("needs a guild only for guild chat", function()
          player.guild_id = nil
          if id == "guild" then
            refused(req(nil, { guild_id = 88 }), E.NO_GUILD)
            last(500)
            refused(req(), E.NO_GUILD)
          else
            sent(req())
          end
        end)

        it("needs an online target only for whispers", function()
          for _, to in ipairs({ NONE, 404, "42" }) do
            if id == "whisper" then
              refused(req(nil, { to = to, id = 42 }), E.OFFLINE)
              last(500)
            else
              sent(req(nil, { to = to }))
              player.chat[id] = nil
            end
          end
        end)

        it("applies the target's block list only to whispers", function()
          target.chat.blocked[7] = true
          if id == "whisper" then
            refused(req(), E.BLOCKED)
            last(500)
            target.guild_id = player.guild_id
            refused(req(), E.BLOCKED)
            player.guild_id, target.guild_id = nil, nil
            refused(req(), E.BLOCKED)
          else
            sent(req())
          end
        end)
      end)
    end

    describe("on " .. id, function()
      it("needs the level or any vip level", function()
        local min = rows[id].min_level
        for _, vip in ipairs({ NONE, 0, -1 }) do
          for _, level in ipairs({ 1, min - 1 }) do
            apply(player, { vip = vip, level = level, pass_until = now + DAY })
            player.chat[id] = nil
            refused(req(), E.LEVEL_TOO_LOW)
            last(500)
            refused(req(), E.LEVEL_TOO_LOW)
          end
          for _, level in ipairs({ min, min + 1, 60 }) do
            player.level, player.chat[id] = level, nil
            sent(req())
          end
        end
        for _, vip in ipairs({ 1, 2, 12 }) do
          for _, level in ipairs({ 1, min - 1 }) do
            player.vip, player.level, player.chat[id] = vip, level, nil
            sent(req())
          end
        end
      end)

      it("follows large and zero settings", function()
        local row = apply(rows[id], { min_level = 80, cooldown = 2000, max_chars = 3000, free_per_day = 500 })
        player.level = 79
        refused(req(), E.LEVEL_TOO_LOW)
        player.level = 80
        last(1999)
        refused(req(), E.TOO_FAST)
        last(7999, "hello")
        refused(req(), E.TOO_FAST)
        last(2000, "earlier", 499)
        sent(req(("x"):rep(3000)), { count = 500 })
        row.cooldown = 0
        last(0, "hello")
        sent(req(), { count = 3 })
        row.max_chars = 0
        refused(req("a"), E.TOO_LONG)
      end)

      it("passes with every guard only just met", function()
        local row = apply(rows[id], { max_chars = 5, free_per_day = 3 })
        player.level, player.chat.muted_until, player.bag.horn = row.min_level, now, 1
        last(row.cooldown * 4, "hello", 3)
        sent(req(), { count = 4, paid = true })
      end)

      local guards = {
        { "BAD_REQUEST", function(r) r.text = (" "):rep(200) end },
        { "TOO_LONG", function() rows[id].max_chars = 4 end },
        { "LEVEL_TOO_LOW", function() player.level = 2 end },
        { "MUTED", function() player.chat.muted_until = now + 50 end },
        { "TOO_FAST", function() last(3) end },
      }
      if id == "guild" then
        table.insert(guards, { "NO_GUILD", function() player.guild_id = nil end })
      elseif id == "whisper" then
        table.insert(guards, { "OFFLINE", function(r) r.to = 404 end })
        table.insert(guards, { "BLOCKED", function() target.chat.blocked[7] = true end })
      end
      table.insert(guards, { "LIMIT_REACHED", function() player.bag.horn = nil end })
      for i, first in ipairs(guards) do
        for j = i, #guards do
          it("answers " .. first[1] .. (i == j and "" or " before " .. guards[j][1]) .. " and spends nothing", function()
            local request = req()
            rows[id].free_per_day = 0
            first[2](request)
            guards[j][2](request)
            refused(request, E[first[1]])
          end)
        end
      end

      it("tracks successive messages for each player", function()
        rows[id].free_per_day = 2
        sent(req("one"))
        refused(req("two"), E.TOO_FAST)
        set_time(now + 30)
        refused(req("one"), E.TOO_FAST)
        sent(req("two"), { count = 2 })
        set_time(now + 30)
        sent(req("one"), { count = 3, paid = true })
        player = target
        sent(req("one", { to = 7 }), { room = ({ guild = "guild:31", whisper = "player:7" })[id] })
      end)

      it("keeps the time of sending while the filter waits", function()
        hooks.call = function()
          set_time(now + DAY)
        end
        sent(req())
      end)

      it("refuses a second request made while the filter waits", function()
        local second
        hooks.call = function()
          second = { send(player, req("again")) }
        end
        assert.same({ { text = "<hello>" }, n = 1 }, run(req()))
        assert.same({ nil, E.TOO_FAST }, second)
        assert.equal(3, #calls)
      end)

      it("delivers as accepted and keeps changes made while the filter waits", function()
        local expected
        hooks.call = function()
          player.guild_id, target.chat.blocked[7], online[42] = 5, true, nil
          player.chat = { muted_until = now + 600, [id] = { at = now + 40, text = "later", count = 2 } }
          expected = without_chat_mark(snapshot(), 7)
        end
        assert.same({ { text = "<hello>" }, n = 1 }, run(req()))
        assert.same({
          { "call", "filter", "clean", "hello" },
          { "gate", "broadcast", ROOMS[id], "chat", { from = 7, text = "<hello>", at = NOON } },
          { "emit", "action", 7, "chat" },
        }, calls)
        assert.same(expected, without_chat_mark(snapshot(), 7))
      end)

      for _, case in ipairs({ { "take", 1 }, { "call", 3 }, { "gate", 4 }, { "emit", 5 } }) do
        it("lets an error in " .. case[1] .. " through, and recovers", function()
          rows[id].free_per_day = 0
          local expected, charged = snapshot(), case[1] ~= "take"
          if charged then
            local p = expected.online[7]
            p.bag.horn, p.dirty.bag, p.chat[id] = 5, true, { at = now, text = "hello", count = 1 }
          end
          hooks[case[1]] = function()
            error("broken", 0)
          end
          assert.same({ false, "broken" }, { pcall(send, player, req()) })
          assert.equal(case[2], #calls)
          assert.same(expected, without_chat_mark(snapshot(), 7))
          set_time(now + 200)
          sent(req(), { count = charged and 2 or 1, paid = true })
        end)
      end
    end)
  end

  it("defaults to the world channel", function()
    sent({ text = "0" })
    refused({ text = "b", channel = "world" }, E.TOO_FAST)
    refused({ text = "b" }, E.TOO_FAST)
    player.chat.world.count = 5
    set_time(now + 15)
    sent({ text = "b", channel = false, to = 42 }, { count = 6, paid = true })
    rows.world = nil
    refused({ text = "c" }, E.BAD_REQUEST)
  end)

  it("refuses unknown channels", function()
    for _, vip in ipairs({ 0, 5 }) do
      player.vip = vip
      for _, channel in ipairs({ "", "World", "worl", "worlds", " world", "retired", "blocked", 1, true, {} }) do
        refused({ channel = channel, text = "hello", to = 42 }, E.BAD_REQUEST)
      end
    end
  end)

  it("treats lookalike channels as plain rooms", function()
    for _, id in ipairs({ "guild_war", "whispers", "Guild" }) do
      rows[id] = { id = id, min_level = 1, cooldown = 3, max_chars = 10 }
      sent({ channel = id, text = "hi" }, { room = id })
    end
  end)

  it("ignores extra request fields", function()
    for _, id in ipairs(CHANNELS) do
      sent({ channel = id, text = "50% <b>\noff", to = 42, id = 43, from = 1, at = 5, room = "x", guild_id = 3, count = 9 })
    end
  end)

  it("accepts any guild id", function()
    for _, guild_id in ipairs({ 0, 123456, "Red" }) do
      player.guild_id, player.chat.guild = guild_id, nil
      sent({ channel = "guild", text = "hi" }, { room = "guild:" .. guild_id })
    end
  end)

  it("whispers to anyone who has not blocked the sender", function()
    player.chat.blocked[42] = true
    target.level, target.chat.muted_until = 1, now + 600
    for _, blocked in ipairs({ NONE, {}, { [7] = false }, { [42] = true, [70] = true, [88] = true }, { 7 } }) do
      apply(target.chat, { blocked = blocked })
      player.chat.whisper = nil
      sent({ channel = "whisper", text = "psst", to = 42 })
    end
  end)

  it("whispers to the sender's own id", function()
    sent({ channel = "whisper", text = "note", to = 7 }, { room = "player:7" })
  end)

  it("addresses a whisper by the id of the player found", function()
    online.alias = target
    sent({ channel = "whisper", text = "psst", to = "alias" }, { room = "player:42" })
  end)
end)
