local E = require("core.errcode")
local calendar = require("core.calendar")

local DAY = calendar.DAY
local RESET = calendar.start_of(20000)
local NOW = RESET + 7 * calendar.HOUR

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

describe("chat.send", function()
  local router, clock, player, target, online, filter, seen

  before_each(function()
    clock = mock.clock(NOW)
    player = { id = 7, level = 20, guild_id = 42, chat = {}, bag = {} }
    target = { id = 9, level = 20, guild_id = 43, chat = {}, bag = {} }
    online = { [7] = player, [9] = target }
    seen = { calls = {}, gate = {}, ledger = {}, events = {} }
    filter = function(text)
      return text
    end

    mock.module("config.chat_channel", {
      { id = "world", min_level = 12, cooldown = 15, max_chars = 60, free_per_day = 5 },
      { id = "guild", min_level = 1, cooldown = 2, max_chars = 120 },
      { id = "whisper", min_level = 5, cooldown = 1, max_chars = 120 },
      { id = "trade", min_level = 1, cooldown = 10, max_chars = 20, free_per_day = 1 },
      { id = "horn_only", min_level = 1, cooldown = 0, max_chars = 20, free_per_day = 0 },
    })
    mock.module("core.config", mock.fresh("core.config"))

    local rpc = require("core.rpc")
    mock.field(rpc, "call", function(service, method, ...)
      table.insert(seen.calls, { service, method, ... })
      return filter(...)
    end)
    mock.field(rpc, "send", function(service, ...)
      table.insert(seen[service], copy({ ... }))
    end)
    mock.field(require("core.event"), "emit", function(...)
      table.insert(seen.events, { ... })
    end)
    mock.field(require("model.player"), "find", function(id)
      return online[id]
    end)

    router = mock.fresh("core.router")
    mock.module("core.router", router)
    mock.fresh("chat.channel")
  end)

  local function send(request)
    return router.dispatch("chat.send", player, request)
  end

  local function say(channel, text)
    return { channel = channel, text = text or "hello", to = channel == "whisper" and 9 or nil }
  end

  -- The message is answered, broadcast once to the room, and counted as an action.
  local function accepted(request, room, shown)
    shown = shown or request.text
    seen.gate, seen.events = {}, {}
    local reply, err = send(request)
    assert.is_nil(err)
    assert.same({ text = shown }, reply)
    assert.same({ { "broadcast", room, "chat", { from = 7, text = shown, at = os.time() } } }, seen.gate)
    assert.same({ { "action", player, "chat" } }, seen.events)
    assert.equal(player, seen.events[1][2])
  end

  -- The message is refused and has no effect at all.
  local function refused(request, code)
    local before = copy({ player, target, seen })
    local reply, err = send(request)
    assert.is_nil(reply)
    assert.equal(code, err)
    assert.same(before, { player, target, seen })
  end

  local function history(channel, at, count, text)
    player.chat[channel] = { at = at, count = count, text = text or "earlier" }
  end

  describe("request", function()
    it("defaults to the world channel", function()
      accepted({ text = "hello" }, "world")
      assert.same({ world = { at = NOW, text = "hello", count = 1 } }, player.chat)
    end)

    it("refuses an unknown channel", function()
      refused(say("nowhere"), E.BAD_REQUEST)
    end)

    it("refuses missing, blank and non-string text", function()
      refused({}, E.BAD_REQUEST)
      for _, text in ipairs({ "", " \t\n ", 12, true, false, { "hello" } }) do
        refused({ text = text }, E.BAD_REQUEST)
      end
    end)

    it("trims the ends only", function()
      accepted(say("world", " \tHi  there\n"), "world", "Hi  there")
      assert.equal("Hi  there", player.chat.world.text)
      assert.same({ { "filter", "clean", "Hi  there" } }, seen.calls)
    end)

    it("accepts one character", function()
      accepted(say("world", "x"), "world")
    end)

    it("counts characters, not bytes", function()
      refused(say("world", ("好"):rep(61)), E.TOO_LONG)
      accepted(say("world", ("好"):rep(60)), "world")
    end)

    it("measures the text after trimming", function()
      accepted(say("world", "  " .. ("a"):rep(60) .. "  "), "world", ("a"):rep(60))
    end)
  end)

  for _, c in ipairs({
    { id = "world", room = "world", level = 12, cooldown = 15, chars = 60 },
    { id = "guild", room = "guild:42", level = 1, cooldown = 2, chars = 120 },
    { id = "whisper", room = "player:9", level = 5, cooldown = 1, chars = 120 },
  }) do
    describe("limits of " .. c.id, function()
      it("delivers and records under the channel's id", function()
        accepted(say(c.id), c.room)
        assert.same({ [c.id] = { at = NOW, text = "hello", count = 1 } }, player.chat)
        assert.same({}, target.chat)
        assert.same({}, seen.ledger)
      end)

      it("limits the length", function()
        refused(say(c.id, ("a"):rep(c.chars + 1)), E.TOO_LONG)
        refused(say(c.id, ("a"):rep(c.chars * 2)), E.TOO_LONG)
        accepted(say(c.id, ("a"):rep(c.chars)), c.room)
      end)

      it("requires the level", function()
        player.level = c.level - 1
        refused(say(c.id), E.LEVEL_TOO_LOW)
        player.vip = 0
        refused(say(c.id), E.LEVEL_TOO_LOW)
        player.level = c.level
        accepted(say(c.id), c.room)
      end)

      it("holds a muted player until the mute ends", function()
        player.chat.muted_until = NOW + 600
        refused(say(c.id), E.MUTED)
        clock.advance(599)
        refused(say(c.id), E.MUTED)
        clock.advance(1)
        accepted(say(c.id), c.room)
      end)

      it("has a cooldown", function()
        accepted(say(c.id, "one"), c.room)
        refused(say(c.id, "two"), E.TOO_FAST)
        clock.advance(c.cooldown - 1)
        refused(say(c.id, "two"), E.TOO_FAST)
        clock.advance(1)
        accepted(say(c.id, "two"), c.room)
        assert.same({ at = NOW + c.cooldown, text = "two", count = 2 }, player.chat[c.id])
      end)

      it("makes a repeat wait four times as long", function()
        accepted(say(c.id), c.room)
        clock.advance(c.cooldown * 4 - 1)
        refused(say(c.id), E.TOO_FAST)
        refused(say(c.id, " hello "), E.TOO_FAST)
        clock.advance(1)
        accepted(say(c.id), c.room)
      end)
    end)
  end

  describe("sender", function()
    for _, vip in ipairs({ 1, 2, 10 }) do
      it("needs no level with vip " .. vip, function()
        player.level, player.vip = 1, vip
        accepted(say("world"), "world")
      end)
    end

    it("is held to the other limits as a vip", function()
      player.vip = 3
      refused(say("world", ("a"):rep(61)), E.TOO_LONG)
      history("world", NOW - 14, 5)
      refused(say("world"), E.TOO_FAST)
      clock.advance(1)
      refused(say("world"), E.LIMIT_REACHED)
      player.chat.muted_until = NOW + 100
      refused(say("world"), E.MUTED)
    end)

    it("keeps an old mute and the rest of the chat section", function()
      player.chat = { muted_until = NOW - 100, strikes = 2, blocked = { [3] = true } }
      accepted(say("world"), "world")
      assert.same({
        muted_until = NOW - 100,
        strikes = 2,
        blocked = { [3] = true },
        world = { at = NOW, text = "hello", count = 1 },
      }, player.chat)
    end)

    it("has a separate cooldown and count in each channel", function()
      history("world", NOW, 5, "hello")
      accepted(say("guild"), "guild:42")
      accepted(say("whisper"), "player:9")
      assert.equal(5, player.chat.world.count)
      assert.equal(1, player.chat.guild.count)
      assert.equal(1, player.chat.whisper.count)
    end)

    it("goes by the server's clock", function()
      mock.field(require("core.clock"), "now", function()
        return NOW + 500
      end)
      player.chat.muted_until = NOW + 100
      assert.same({ text = "hello" }, (send(say("world"))))
      assert.equal(NOW + 500, player.chat.world.at)
      assert.equal(NOW + 500, seen.gate[1][4].at)
    end)

    it("is told of the first rule broken", function()
      player.level, player.guild_id = 0, nil
      player.chat.muted_until = NOW + 100
      history("guild", NOW, 1)
      refused(say("guild", ""), E.BAD_REQUEST)
      refused(say("guild", ("a"):rep(121)), E.TOO_LONG)
      refused(say("guild"), E.LEVEL_TOO_LOW)
      player.level = 20
      refused(say("guild"), E.MUTED)
      player.chat.muted_until = nil
      refused(say("guild"), E.TOO_FAST)
      clock.advance(2)
      refused(say("guild"), E.NO_GUILD)
    end)
  end)

  describe("rooms", function()
    it("needs a guild only for guild chat", function()
      player.guild_id = nil
      refused(say("guild"), E.NO_GUILD)
      accepted(say("world"), "world")
      accepted(say("whisper"), "player:9")
    end)

    it("refuses a whisper to nobody or to someone offline", function()
      refused({ channel = "whisper", text = "hello" }, E.OFFLINE)
      refused({ channel = "whisper", text = "hello", to = 11 }, E.OFFLINE)
    end)

    it("refuses a whisper to someone who blocked the sender", function()
      target.chat.blocked = { [7] = true }
      refused(say("whisper"), E.BLOCKED)
    end)

    it("ignores other blocks, and the target's mute", function()
      target.chat = { blocked = { [8] = true }, muted_until = NOW + 100 }
      player.chat.blocked = { [9] = true }
      accepted(say("whisper"), "player:9")
    end)

    it("ignores the recipient outside whispers", function()
      target.chat.blocked = { [7] = true }
      accepted({ channel = "world", text = "hello", to = 9 }, "world")
      accepted({ channel = "guild", text = "hello", to = 9 }, "guild:42")
    end)
  end)

  describe("daily allowance", function()
    it("gives five free messages, then charges a horn for each", function()
      player.bag.horn = 2
      for i, horns in ipairs({ 2, 2, 2, 2, 2, 1, 0 }) do
        accepted(say("world", "message " .. i), "world")
        assert.equal(horns, player.bag.horn or 0)
        assert.equal(i, player.chat.world.count)
        clock.advance(15)
      end
      local spend = { "item", 7, "horn", -1, "spend" }
      assert.same({ spend, spend }, seen.ledger)
      refused(say("world"), E.LIMIT_REACHED)
    end)

    it("needs no horn for the last free message", function()
      history("world", NOW - 100, 4)
      accepted(say("world", "fifth"), "world")
      clock.advance(15)
      refused(say("world", "sixth"), E.LIMIT_REACHED)
    end)

    it("takes no horn for a refused message", function()
      player.bag.horn = 3
      history("world", NOW - 1, 5)
      refused(say("world"), E.TOO_FAST)
    end)

    it("starts again at the daily reset", function()
      history("world", RESET - 100, 5)
      clock.set(RESET - 1)
      refused(say("world"), E.LIMIT_REACHED)
      clock.set(RESET)
      player.bag.horn = 1
      accepted(say("world"), "world")
      assert.same({ at = RESET, text = "hello", count = 1 }, player.chat.world)
      assert.equal(1, player.bag.horn)
    end)

    it("lasts the whole game day", function()
      history("world", RESET, 5)
      clock.set(RESET + DAY - 1)
      refused(say("world"), E.LIMIT_REACHED)
    end)

    it("keeps the cooldown across the reset", function()
      history("world", RESET - 1, 5)
      clock.set(RESET)
      refused(say("world"), E.TOO_FAST)
    end)

    it("counts from zero if the record has no count", function()
      history("world", NOW - 100, nil)
      accepted(say("world"), "world")
      assert.equal(1, player.chat.world.count)
    end)

    it("does not limit channels without an allowance", function()
      player.bag.horn = 1
      history("guild", NOW - 100, 1000)
      accepted(say("guild"), "guild:42")
      assert.equal(1001, player.chat.guild.count)
      assert.equal(1, player.bag.horn)
    end)

    it("uses the channel's own allowance", function()
      accepted(say("trade", "one"), "trade")
      clock.advance(10)
      refused(say("trade", "two"), E.LIMIT_REACHED)
      refused(say("horn_only"), E.LIMIT_REACHED)
      player.bag.horn = 1
      accepted(say("horn_only"), "horn_only")
      assert.is_nil(player.bag.horn)
    end)
  end)

  describe("word filter", function()
    it("shows the cleaned text and remembers the original", function()
      filter = function()
        return "**** it"
      end
      accepted(say("world", "darn it"), "world", "**** it")
      assert.same({ { "filter", "clean", "darn it" } }, seen.calls)
      assert.equal("darn it", player.chat.world.text)
      clock.advance(15)
      refused(say("world", "darn it"), E.TOO_FAST)
    end)

    it("sends the text as it is when the filter does not answer", function()
      filter = function()
        return nil
      end
      accepted(say("world", " darn it "), "world", "darn it")
    end)

    it("starts the cooldown before waiting for the filter", function()
      local second
      filter = function(text)
        if text == "one" then
          second = { send(say("world", "two")) }
        end
        return text
      end
      accepted(say("world", "one"), "world")
      assert.same({ nil, E.TOO_FAST }, second)
    end)

    it("stamps the message with the time it was received", function()
      filter = function(text)
        clock.advance(3)
        return text
      end
      send(say("world"))
      assert.equal(NOW, seen.gate[1][4].at)
      assert.equal(NOW, player.chat.world.at)
    end)
  end)

  pending("marks the chat section for saving: send_message changes player.chat without players.touch")
end)
