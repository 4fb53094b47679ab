local E = require("core.errcode")

describe("chat.send", function()
  local DAY = 86400
  local RESET = 19700 * DAY + 21 * 3600 -- 05:00 in the realm's zone
  local NOW = RESET + 7200
  local router, clock, server_clock, channels, player, target
  local filter, calls, broadcasts, ledger, events

  local function copy(value)
    if type(value) ~= "table" then return value end
    local result = {}
    for k, v in pairs(value) do result[k] = copy(v) end
    return result
  end

  local function send(request)
    return router.dispatch("chat.send", player, request)
  end

  -- The message goes out once, to this room.
  local function accepted(request, room, shown)
    shown = shown or request.text
    broadcasts, events = {}, {}
    local reply, err = send(request)
    assert.is_nil(err)
    assert.same({ text = shown }, reply)
    assert.same({
      { "gate", "broadcast", room or "world", "chat", { from = 7, text = shown, at = server_clock.now() } },
    }, broadcasts)
    assert.same({ { "action", player, "chat" } }, events)
    assert.equal(player, events[1][2])
  end

  -- The message is refused, and nothing else happens.
  local function refused(code, request)
    local before = copy({ player, target })
    calls, broadcasts, ledger, events = {}, {}, {}, {}
    local reply, err = send(request)
    assert.is_nil(reply)
    assert.is_number(err)
    assert.equal(code, err)
    assert.same(before, { player, target })
    assert.same({ {}, {}, {}, {} }, { calls, broadcasts, ledger, events })
  end

  local function world(text) return { channel = "world", text = text or "hi" } end
  local function guild(text) return { channel = "guild", text = text or "hi" } end
  local function whisper(text, to) return { channel = "whisper", text = text or "hi", to = to or 9 } end

  local function history(count, at)
    player.chat.world = { at = at or NOW - 100, text = "old", count = count }
  end

  before_each(function()
    clock = mock.clock(NOW)
    player = { id = 7, level = 20, guild_id = 33, chat = {}, bag = {} }
    target = { id = 9, level = 20, guild_id = 44, chat = {}, bag = {} }
    calls, broadcasts, ledger, events = {}, {}, {}, {}
    filter = function(text) return text end
    channels = {
      { id = "world", min_level = 12, cooldown = 15, max_chars = 60, free_per_day = 5 },
      { id = "guild", min_level = 1, cooldown = 2, max_chars = 120 },
      { id = "whisper", min_level = 5, cooldown = 1, max_chars = 120 },
      { id = "trade", min_level = 3, cooldown = 7, max_chars = 10, free_per_day = 1 },
    }
    mock.module("config.chat_channel", channels)
    mock.fresh("core.config")
    server_clock = mock.fresh("core.clock")

    local rpc = require("core.rpc")
    mock.field(rpc, "call", function(service, method, ...)
      calls[#calls + 1] = { service, method, ... }
      return filter(...)
    end)
    mock.field(rpc, "send", function(service, ...)
      table.insert(service == "ledger" and ledger or broadcasts, copy({ service, ... }))
    end)
    mock.field(require("core.event"), "emit", function(...)
      events[#events + 1] = { ... }
    end)
    mock.field(require("model.player"), "find", function(id)
      return ({ [7] = player, [9] = target })[id]
    end)
    router = mock.fresh("core.router")
    mock.fresh("chat.channel")
  end)

  describe("request", function()
    it("defaults to the world channel", function()
      accepted({ text = "hi" })
      assert.same({ world = { at = NOW, text = "hi", count = 1 } }, player.chat)
    end)

    it("refuses an unknown channel", function()
      refused(E.BAD_REQUEST, { channel = "nope", text = "hi" })
    end)

    it("refuses missing, blank and non-string text", function()
      refused(E.BAD_REQUEST, {})
      for _, text in ipairs({ "", " \t\n ", 42, true, false, { "hi" } }) do
        refused(E.BAD_REQUEST, { text = text })
      end
    end)

    it("accepts one character", function()
      accepted(world("x"))
    end)

    it("trims the ends only", function()
      accepted(world(" \tHi  There\n "), "world", "Hi  There")
      assert.equal("Hi  There", player.chat.world.text)
      assert.same({ { "filter", "clean", "Hi  There" } }, calls)
    end)

    it("limits the length by channel", function()
      refused(E.TOO_LONG, world(("a"):rep(61)))
      refused(E.TOO_LONG, world(("a"):rep(500)))
      accepted(world(("a"):rep(60)))
      refused(E.TOO_LONG, guild(("a"):rep(121)))
      accepted(guild(("a"):rep(120)), "guild:33")
    end)

    it("counts characters, not bytes", function()
      refused(E.TOO_LONG, world(("\u{4F60}"):rep(61)))
      accepted(world(("\u{4F60}"):rep(60)))
    end)

    it("does not count padding", function()
      accepted(world("  " .. ("a"):rep(60) .. "  "), "world", ("a"):rep(60))
    end)
  end)

  describe("level", function()
    it("must reach the channel's minimum", function()
      player.level = 11
      refused(E.LEVEL_TOO_LOW, world())
      player.level = 12
      accepted(world())
      player.level = 4
      refused(E.LEVEL_TOO_LOW, whisper())
      player.level = 5
      accepted(whisper(), "player:9")
    end)

    it("still applies at vip 0", function()
      player.level, player.vip = 1, 0
      refused(E.LEVEL_TOO_LOW, world())
    end)

    for _, vip in ipairs({ 1, 2, 10 }) do
      it("is lifted at vip " .. vip, function()
        player.level, player.vip = 1, vip
        accepted(world())
      end)
    end
  end)

  describe("mute", function()
    it("holds on every channel until the second it ends", function()
      player.chat.muted_until = NOW + 600
      refused(E.MUTED, world())
      refused(E.MUTED, guild())
      refused(E.MUTED, whisper())
      clock.advance(599)
      refused(E.MUTED, world())
      clock.advance(1)
      accepted(world())
    end)

    it("is ignored but kept on record once over", function()
      player.chat.muted_until = NOW - 100
      accepted(world())
      assert.equal(NOW - 100, player.chat.muted_until)
    end)
  end)

  describe("cooldown", function()
    for _, case in ipairs({ { world, "world", 15 }, { guild, "guild:33", 2 }, { whisper, "player:9", 1 } }) do
      local request, room, seconds = table.unpack(case)

      it("applies to a new text in " .. room, function()
        accepted(request("a"), room)
        refused(E.TOO_FAST, request("b"))
        clock.advance(seconds - 1)
        refused(E.TOO_FAST, request("b"))
        clock.advance(1)
        accepted(request("b"), room)
        assert.same({ [request().channel] = { at = NOW + seconds, text = "b", count = 2 } }, player.chat)
      end)

      it("is four times as long for a repeat in " .. room, function()
        accepted(request("a"), room)
        clock.advance(seconds * 4 - 1)
        refused(E.TOO_FAST, request("a"))
        refused(E.TOO_FAST, request(" a "))
        clock.advance(1)
        accepted(request("a"), room)
      end)
    end

    it("is kept per channel", function()
      accepted(world())
      accepted(guild(), "guild:33")
      accepted(whisper(), "player:9")
      local record = { at = NOW, text = "hi", count = 1 }
      assert.same({ world = record, guild = record, whisper = record }, player.chat)
    end)

    it("applies to the default channel", function()
      accepted(world())
      refused(E.TOO_FAST, { text = "other" })
    end)

    it("runs across the daily reset", function()
      history(1, RESET - 1)
      clock.set(RESET)
      refused(E.TOO_FAST, world())
    end)

    it("follows the server's clock", function()
      accepted(world("a"))
      server_clock.advance(15)
      accepted(world("b"))
      assert.equal(NOW + 15, player.chat.world.at)
    end)
  end)

  describe("rooms", function()
    it("needs a guild for guild chat only", function()
      player.guild_id = nil
      refused(E.NO_GUILD, guild())
      accepted(world())
      accepted(whisper(), "player:9")
    end)

    it("needs an online target for a whisper", function()
      refused(E.OFFLINE, whisper("hi", 404))
      refused(E.OFFLINE, { channel = "whisper", text = "hi" })
    end)

    it("refuses a whisper to someone who blocked the sender", function()
      target.chat.blocked = { [7] = true }
      refused(E.BLOCKED, whisper())
    end)

    it("ignores blocks of other players", function()
      target.chat.blocked = { [8] = true }
      accepted(whisper(), "player:9")
      assert.same({ blocked = { [8] = true } }, target.chat)
    end)

    it("ignores a target on other channels", function()
      target.chat.blocked = { [7] = true }
      accepted({ text = "hi", to = 9 })
      accepted({ channel = "guild", text = "hi", to = 9 }, "guild:33")
      accepted({ channel = "trade", text = "hi", to = 9 }, "trade")
    end)
  end)

  describe("daily allowance", function()
    it("gives five free messages", function()
      for i = 1, 5 do
        accepted(world("m" .. i))
        assert.equal(i, player.chat.world.count)
        clock.advance(15)
      end
      refused(E.LIMIT_REACHED, world())
    end)

    it("takes no horn for the last free message", function()
      history(4)
      player.bag.horn = 3
      accepted(world())
      assert.same({ horn = 3 }, player.bag)
      assert.same({}, ledger)
    end)

    it("takes one horn for each message after that", function()
      history(5)
      player.bag.horn = 2
      accepted(world("a"))
      assert.same({ horn = 1 }, player.bag)
      assert.same({ { "ledger", "item", 7, "horn", -1, "spend" } }, ledger)
      assert.same({ at = NOW, text = "a", count = 6 }, player.chat.world)
      clock.advance(15)
      accepted(world("b"))
      assert.same({}, player.bag)
      assert.equal(7, player.chat.world.count)
      clock.advance(15)
      refused(E.LIMIT_REACHED, world("c"))
    end)

    it("comes from the channel's settings", function()
      accepted({ channel = "trade", text = "a" }, "trade")
      clock.advance(7)
      refused(E.LIMIT_REACHED, { channel = "trade", text = "b" })
    end)

    it("starts again at the reset hour", function()
      history(5, RESET)
      clock.set(RESET + DAY - 1)
      refused(E.LIMIT_REACHED, world())
      clock.advance(1)
      player.bag.horn = 1
      accepted(world())
      assert.same({ at = RESET + DAY, text = "hi", count = 1 }, player.chat.world)
      assert.same({ horn = 1 }, player.bag)
    end)

    it("does not count a message from just before the reset", function()
      history(5, RESET - 1)
      accepted(world())
      assert.equal(1, player.chat.world.count)
    end)

    it("takes a record without a count as none sent", function()
      history(nil)
      accepted(world())
      assert.equal(1, player.chat.world.count)
    end)

    it("does not limit channels that have none", function()
      player.chat.guild = { at = NOW - 100, text = "old", count = 999 }
      player.bag.horn = 1
      accepted(guild(), "guild:33")
      assert.equal(1000, player.chat.guild.count)
      assert.same({ horn = 1 }, player.bag)
    end)
  end)

  describe("word filter", function()
    it("shows the cleaned text and remembers the original", function()
      filter = function() return "****" end
      accepted(world("darn"), "world", "****")
      assert.same({ { "filter", "clean", "darn" } }, calls)
      assert.equal("darn", player.chat.world.text)
      clock.advance(15)
      refused(E.TOO_FAST, world("darn"))
    end)

    it("sends the trimmed text when the filter is down", function()
      filter = function() return nil end
      accepted(world(" darn "), "world", "darn")
    end)

    it("has started the cooldown while it waits for the filter", function()
      local second
      filter = function(text)
        filter = function(other) return other end
        second = { send(world("b")) }
        return text
      end
      accepted(world("a"))
      assert.same({ nil, E.TOO_FAST }, second)
    end)

    it("keeps the time of sending when the filter is slow", function()
      filter = function(text)
        clock.advance(3)
        return text
      end
      send(world())
      assert.equal(NOW, player.chat.world.at)
      assert.equal(NOW, broadcasts[1][5].at)
    end)
  end)

  describe("refusals", function()
    it("reports the first that applies, and spends no horn", function()
      player.level, player.bag.horn = 1, 2
      player.chat.muted_until = NOW + 100
      history(5, NOW - 1)
      refused(E.BAD_REQUEST, world(""))
      refused(E.TOO_LONG, world(("a"):rep(61)))
      refused(E.LEVEL_TOO_LOW, world())
      player.level = 20
      refused(E.MUTED, world())
      player.chat.muted_until = nil
      refused(E.TOO_FAST, world())
    end)

    it("checks the room after the cooldown and before charging", function()
      channels[2].free_per_day, channels[3].free_per_day = 1, 1
      accepted(guild("a"), "guild:33")
      accepted(whisper("a"), "player:9")
      player.guild_id, player.bag.horn = nil, 2
      target.chat.blocked = { [7] = true }
      refused(E.TOO_FAST, guild())
      refused(E.TOO_FAST, whisper())
      clock.advance(10)
      refused(E.NO_GUILD, guild())
      refused(E.OFFLINE, whisper("hi", 404))
      refused(E.BLOCKED, whisper())
    end)

    it("apply to vips too", function()
      player.vip = 3
      history(5, NOW - 1)
      refused(E.TOO_LONG, world(("a"):rep(61)))
      refused(E.TOO_FAST, world())
      clock.advance(15)
      refused(E.LIMIT_REACHED, world())
      player.chat.muted_until = NOW + 100
      refused(E.MUTED, world())
    end)
  end)

  pending("should mark the chat section for saving: it changes player.chat without calling players.touch")
end)
