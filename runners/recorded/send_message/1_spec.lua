describe("chat.send", function()
  local DAY = 86400
  local RESET = 1699995600 -- 05:00 in the realm's zone: a game day begins
  local NOW = RESET + 7 * 3600
  local E = require("core.errcode")

  local router, time, player, target, filter, filtered, broadcasts, ledger, events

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

  local function send(request)
    filtered, broadcasts, ledger, events = {}, {}, {}, {}
    return router.dispatch("chat.send", player, request)
  end

  local function accepted(request, room, shown)
    shown = shown or request.text
    local reply, err = send(request)
    assert.is_nil(err)
    assert.same({ text = shown }, reply)
    assert.same({ { room, "chat", { from = 7, text = shown, at = os.time() } } }, broadcasts)
    assert.equal(1, #events)
    assert.same({ "action", player, "chat" }, events[1])
    assert.equal(player, events[1][2])
  end

  -- A refusal changes nothing and tells nobody.
  local function refused(request, code)
    local player_before, target_before = copy(player), copy(target)
    local reply, err = send(request)
    assert.is_nil(reply)
    assert.is_number(err)
    assert.equal(code, err)
    assert.same(player_before, player)
    assert.same(target_before, target)
    assert.same({}, filtered)
    assert.same({}, broadcasts)
    assert.same({}, ledger)
    assert.same({}, events)
  end

  local function sent_before(channel, at, count, text)
    player.chat[channel] = { at = at, text = text or "earlier", count = count }
  end

  before_each(function()
    time = mock.clock(NOW)
    player = { id = 7, level = 20, guild_id = 33, chat = {}, bag = {} }
    target = { id = 9, level = 20, guild_id = 44, chat = {}, bag = {} }
    filter = function(text) return text end

    local rpc = require("core.rpc")
    mock.field(rpc, "call", function(service, method, ...)
      filtered[#filtered + 1] = { service, method, ... }
      return filter(...)
    end)
    mock.field(rpc, "send", function(service, method, ...)
      if service == "gate" and method == "broadcast" then
        broadcasts[#broadcasts + 1] = { ... }
      elseif service == "ledger" and method == "item" then
        ledger[#ledger + 1] = { ... }
      else
        error("unexpected rpc " .. service .. "." .. method)
      end
    end)
    mock.field(require("core.event"), "emit", function(...)
      events[#events + 1] = { ... }
    end)
    mock.field(require("model.player"), "find", function(id)
      return id == target.id and target or nil
    end)
    router = mock.fresh("core.router")
    mock.module("core.router", router)
    mock.fresh("chat.channel")
  end)

  describe("request", function()
    it("goes to the world channel by default", function()
      accepted({ text = "hi" }, "world")
      assert.same({ world = { at = NOW, text = "hi", count = 1 } }, player.chat)
    end)

    it("refuses an unknown channel", function()
      refused({ channel = "trade", text = "hi" }, E.BAD_REQUEST)
    end)

    it("refuses missing, empty and blank text", function()
      refused({}, E.BAD_REQUEST)
      refused({ text = "" }, E.BAD_REQUEST)
      refused({ text = " \t\n " }, E.BAD_REQUEST)
    end)

    it("refuses text that is not a string", function()
      refused({ text = 12 }, E.BAD_REQUEST)
      refused({ text = true }, E.BAD_REQUEST)
      refused({ text = { "hi" } }, E.BAD_REQUEST)
    end)

    it("accepts a single character", function()
      accepted({ text = "k" }, "world")
    end)

    it("trims the text before filtering and recording it", function()
      accepted({ text = " \thi  there\n" }, "world", "hi  there")
      assert.same({ { "filter", "clean", "hi  there" } }, filtered)
      assert.equal("hi  there", player.chat.world.text)
    end)

    it("counts characters, not bytes", function()
      refused({ text = ("好"):rep(61) }, E.TOO_LONG)
      accepted({ text = ("好"):rep(60) }, "world")
    end)

    it("does not count surrounding whitespace", function()
      accepted({ text = "  " .. ("a"):rep(60) .. "  " }, "world", ("a"):rep(60))
    end)
  end)

  for _, c in ipairs({
    { id = "world", room = "world", max = 60, level = 12, cooldown = 15 },
    { id = "guild", room = "guild:33", max = 120, level = 1, cooldown = 2 },
    { id = "whisper", room = "player:9", max = 120, level = 5, cooldown = 1 },
  }) do
    describe(c.id .. " channel", function()
      local function say(text)
        return { channel = c.id, text = text, to = 9 }
      end

      it("delivers and records a message for free", function()
        player.bag.horn = 2
        accepted(say("hi"), c.room)
        assert.same({ [c.id] = { at = NOW, text = "hi", count = 1 } }, player.chat)
        assert.same({ horn = 2 }, player.bag)
        assert.same({}, target.chat)
      end)

      it("limits the length", function()
        refused(say(("a"):rep(c.max + 10)), E.TOO_LONG)
        refused(say(("a"):rep(c.max + 1)), E.TOO_LONG)
        accepted(say(("a"):rep(c.max)), c.room)
      end)

      it("requires its level", function()
        player.level = c.level - 1
        refused(say("hi"), E.LEVEL_TOO_LOW)
        player.level = c.level
        accepted(say("hi"), c.room)
      end)

      it("refuses a muted player until the mute ends", function()
        player.chat.muted_until = NOW + 600
        refused(say("hi"), E.MUTED)
        time.advance(599)
        refused(say("hi"), E.MUTED)
        time.advance(1)
        accepted(say("hi"), c.room)
      end)

      it("has a cooldown", function()
        accepted(say("one"), c.room)
        refused(say("two"), E.TOO_FAST)
        time.advance(c.cooldown - 1)
        refused(say("two"), E.TOO_FAST)
        time.advance(1)
        accepted(say("two"), c.room)
        assert.same({ at = NOW + c.cooldown, text = "two", count = 2 }, player.chat[c.id])
      end)

      it("has four times the cooldown for a repeat", function()
        accepted(say("one"), c.room)
        time.advance(c.cooldown * 4 - 1)
        refused(say("one"), E.TOO_FAST)
        refused(say(" one "), E.TOO_FAST)
        time.advance(1)
        accepted(say("one"), c.room)
      end)
    end)
  end

  describe("sender", function()
    it("gets no exemption from vip 0", function()
      player.level, player.vip = 1, 0
      refused({ text = "hi" }, E.LEVEL_TOO_LOW)
    end)

    for _, vip in ipairs({ 1, 2, 10 }) do
      it("needs no level at vip " .. vip, function()
        player.level, player.vip = 1, vip
        accepted({ text = "hi" }, "world")
      end)
    end

    it("may speak after an old mute, and keeps its record", function()
      player.chat.muted_until = NOW - 100
      accepted({ text = "hi" }, "world")
      assert.equal(NOW - 100, player.chat.muted_until)
    end)

    it("has a separate cooldown and count for each channel", function()
      sent_before("world", NOW, 5, "hi")
      accepted({ channel = "guild", text = "hi" }, "guild:33")
      assert.same({
        world = { at = NOW, text = "hi", count = 5 },
        guild = { at = NOW, text = "hi", count = 1 },
      }, player.chat)
    end)

    it("is timed by the server's clock", function()
      mock.field(require("core.clock"), "now", function() return NOW + 500 end)
      send({ text = "hi" })
      assert.equal(NOW + 500, player.chat.world.at)
      assert.equal(NOW + 500, broadcasts[1][3].at)
    end)

    it("needs a guild for the guild channel only", function()
      player.guild_id = nil
      refused({ channel = "guild", text = "hi" }, E.NO_GUILD)
      accepted({ text = "hi" }, "world")
      accepted({ channel = "whisper", text = "hi", to = 9 }, "player:9")
    end)
  end)

  describe("whisper target", function()
    it("must be online", function()
      refused({ channel = "whisper", text = "hi", to = 10 }, E.OFFLINE)
      refused({ channel = "whisper", text = "hi" }, E.OFFLINE)
    end)

    it("may have blocked the sender", function()
      target.chat.blocked = { [7] = true }
      refused({ channel = "whisper", text = "hi", to = 9 }, E.BLOCKED)
      accepted({ text = "hi", to = 9 }, "world")
    end)

    it("is reached when only others are blocked", function()
      target.chat.blocked = { [8] = true }
      accepted({ channel = "whisper", text = "hi", to = 9 }, "player:9")
    end)
  end)

  describe("daily limit", function()
    it("allows five free world messages", function()
      for i = 1, 5 do
        accepted({ text = "message " .. i }, "world")
        assert.equal(i, player.chat.world.count)
        time.advance(15)
      end
      refused({ text = "one more" }, E.LIMIT_REACHED)
    end)

    it("takes no horn for the last free message", function()
      player.bag.horn = 3
      sent_before("world", NOW - 100, 4)
      accepted({ text = "hi" }, "world")
      assert.same({ horn = 3 }, player.bag)
      assert.same({}, ledger)
    end)

    it("takes one horn for each further message", function()
      player.bag.horn = 2
      sent_before("world", NOW - 100, 5)
      accepted({ text = "one" }, "world")
      assert.same({ horn = 1 }, player.bag)
      assert.same({ { 7, "horn", -1, "spend" } }, ledger)
      assert.same({ at = NOW, text = "one", count = 6 }, player.chat.world)
      time.advance(15)
      accepted({ text = "two" }, "world")
      assert.same({}, player.bag)
      time.advance(15)
      refused({ text = "three" }, E.LIMIT_REACHED)
    end)

    it("lasts the whole game day and restarts at the reset", function()
      sent_before("world", RESET, 5)
      time.set(RESET + DAY - 1)
      refused({ text = "hi" }, E.LIMIT_REACHED)
      time.advance(1)
      accepted({ text = "hi" }, "world")
      assert.equal(1, player.chat.world.count)
    end)

    it("does not count the last second of yesterday", function()
      player.bag.horn = 1
      sent_before("world", RESET - 1, 9)
      accepted({ text = "hi" }, "world")
      assert.equal(1, player.chat.world.count)
      assert.same({ horn = 1 }, player.bag)
    end)

    it("keeps the cooldown across the reset", function()
      sent_before("world", RESET - 1, 1)
      time.set(RESET)
      refused({ text = "hi" }, E.TOO_FAST)
    end)

    it("counts a record without a count as none", function()
      sent_before("world", NOW - 100, nil)
      accepted({ text = "hi" }, "world")
      assert.equal(1, player.chat.world.count)
    end)

    it("does not apply to channels without one", function()
      player.bag.horn = 1
      sent_before("guild", NOW - 100, 500)
      accepted({ channel = "guild", text = "hi" }, "guild:33")
      assert.equal(501, player.chat.guild.count)
      assert.same({ horn = 1 }, player.bag)
    end)
  end)

  describe("word filter", function()
    it("shows the cleaned text but remembers the original", function()
      filter = function() return "**** it" end
      accepted({ text = "darn it" }, "world", "**** it")
      assert.same({ { "filter", "clean", "darn it" } }, filtered)
      assert.equal("darn it", player.chat.world.text)
      time.advance(15)
      refused({ text = "darn it" }, E.TOO_FAST)
    end)

    it("lets the text through when it is down", function()
      filter = function() return nil end
      accepted({ text = " darn it " }, "world", "darn it")
    end)

    it("is awaited with the cooldown already running", function()
      local reply, err
      filter = function(text)
        filter = function(other) return other end
        reply, err = router.dispatch("chat.send", player, { text = "two" })
        return text
      end
      accepted({ text = "one" }, "world")
      assert.is_nil(reply)
      assert.equal(E.TOO_FAST, err)
    end)
  end)

  it("reports the first of several reasons to refuse, and spends no horn", function()
    player.level, player.bag.horn = 1, 1
    player.chat.muted_until = NOW + 10
    sent_before("world", NOW, 5)
    refused({ text = "" }, E.BAD_REQUEST)
    refused({ text = ("a"):rep(61) }, E.TOO_LONG)
    refused({ text = "hi" }, E.LEVEL_TOO_LOW)
    player.level = 20
    refused({ text = "hi" }, E.MUTED)
    player.chat.muted_until = nil
    refused({ text = "hi" }, E.TOO_FAST)
  end)

  pending("should mark the chat section for saving: it writes player.chat without calling players.touch")
end)
