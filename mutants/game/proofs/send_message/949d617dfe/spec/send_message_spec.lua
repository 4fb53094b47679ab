local E = require("core.errcode")

describe("chat.send", function()
  local DAY = 86400
  local RESET = 19700 * DAY + 21 * 3600 -- 05:00 at UTC+8
  local NOW = RESET + 7 * 3600

  local router, now, player, target, filter, filtered, pushes, ledger, events

  local function copy(value)
    if type(value) ~= "table" then return value end
    local result = {}
    for k, v in pairs(value) do result[k] = copy(v) end
    return result
  end

  local function send(request)
    pushes, ledger, events, filtered = {}, {}, {}, {}
    return router.dispatch("chat.send", player, request)
  end

  -- A refusal gives the code and has no effect at all.
  local function refused(code, request)
    local before, target_before = copy(player), copy(target)
    local reply, err = send(request)
    assert.is_nil(reply)
    assert.equal(code, err)
    assert.same(before, player)
    assert.same(target_before, target)
    assert.same({}, pushes)
    assert.same({}, ledger)
    assert.same({}, events)
    assert.same({}, filtered)
  end

  -- An accepted message is answered, broadcast once and reported once.
  local function accepted(request, room, shown)
    shown = shown or request.text
    local reply, err = send(request)
    assert.is_nil(err)
    assert.same({ text = shown }, reply)
    assert.same({ { "gate", "broadcast", room or "world", "chat", { from = 7, text = shown, at = now } } }, pushes)
    assert.same({ { "action", player, "chat" } }, events)
    assert.equal(player, events[1][2])
  end

  local function world(text) return { channel = "world", text = text or "hi" } end
  local function guild(text) return { channel = "guild", text = text or "hi" } end
  local function whisper(text) return { channel = "whisper", to = 9, text = text or "hi" } end

  local function sent_before(count, at)
    player.chat.world = { at = at or NOW - 100, text = "old", count = count }
  end

  before_each(function()
    now = NOW
    player = { id = 7, level = 20, guild_id = 33, chat = {}, bag = {} }
    target = { id = 9, level = 20, guild_id = 44, chat = {}, bag = {} }
    filter = function(text) return text end

    mock.field(require("core.clock"), "now", function() return now end)
    mock.field(require("model.player"), "find", function(id)
      if id == target.id then return target end
      return nil
    end)
    mock.field(require("core.event"), "emit", function(...) table.insert(events, { ... }) end)
    local rpc = require("core.rpc")
    mock.field(rpc, "call", function(service, method, ...)
      table.insert(filtered, { service, method, ... })
      return filter(...)
    end)
    mock.field(rpc, "send", function(service, ...)
      table.insert(service == "ledger" and ledger or pushes, copy({ service, ... }))
    end)
    router = mock.fresh("core.router")
    mock.module("core.router", router)
    mock.fresh("chat.channel")
  end)

  describe("request", function()
    it("goes to world by default", function()
      accepted({ text = "hi" })
      assert.same({ world = { at = NOW, text = "hi", count = 1 } }, player.chat)
    end)

    it("refuses an unknown channel", function()
      refused(E.BAD_REQUEST, { channel = "trade", text = "hi" })
    end)

    it("refuses missing, blank and non-string text", function()
      refused(E.BAD_REQUEST, {})
      for _, text in ipairs({ "", " \t\n ", 12, true, {} }) do
        refused(E.BAD_REQUEST, { text = text })
      end
    end)

    it("accepts a single character", function()
      accepted(world("x"))
    end)

    it("trims the text", function()
      accepted(world("  Hi  there\n"), "world", "Hi  there")
      assert.equal("Hi  there", player.chat.world.text)
      assert.same({ { "filter", "clean", "Hi  there" } }, filtered)
    end)

    it("measures the trimmed text", function()
      accepted(world(" " .. ("a"):rep(60) .. " "), "world", ("a"):rep(60))
    end)

    it("counts characters, not bytes", function()
      refused(E.TOO_LONG, world(("好"):rep(61)))
      accepted(world(("好"):rep(60)))
    end)
  end)

  for _, c in ipairs({
    { id = "world", request = world, room = "world", chars = 60, level = 12, cooldown = 15 },
    { id = "guild", request = guild, room = "guild:33", chars = 120, level = 1, cooldown = 2 },
    { id = "whisper", request = whisper, room = "player:9", chars = 120, level = 5, cooldown = 1 },
  }) do
    describe("on " .. c.id, function()
      it("sends to the room and records the message", function()
        accepted(c.request(), c.room)
        assert.same({ [c.id] = { at = NOW, text = "hi", count = 1 } }, player.chat)
        assert.same({}, target.chat)
        assert.same({ { "filter", "clean", "hi" } }, filtered)
      end)

      it("limits the length", function()
        refused(E.TOO_LONG, c.request(("a"):rep(500)))
        refused(E.TOO_LONG, c.request(("a"):rep(c.chars + 1)))
        accepted(c.request(("a"):rep(c.chars)), c.room)
      end)

      it("requires the level", function()
        player.level = c.level - 1
        refused(E.LEVEL_TOO_LOW, c.request())
        player.vip = 0
        refused(E.LEVEL_TOO_LOW, c.request())
        player.level = c.level
        accepted(c.request(), c.room)
      end)

      it("refuses a muted player until the mute ends", function()
        player.chat.muted_until = NOW + 600
        refused(E.MUTED, c.request())
        now = NOW + 599
        refused(E.MUTED, c.request())
        now = NOW + 600
        accepted(c.request(), c.room)
      end)

      it("waits out the cooldown", function()
        accepted(c.request("one"), c.room)
        refused(E.TOO_FAST, c.request("two"))
        now = NOW + c.cooldown - 1
        refused(E.TOO_FAST, c.request("two"))
        now = NOW + c.cooldown
        accepted(c.request("two"), c.room)
        assert.same({ at = now, text = "two", count = 2 }, player.chat[c.id])
      end)

      it("waits four times as long for a repeat", function()
        accepted(c.request(), c.room)
        now = NOW + 4 * c.cooldown - 1
        refused(E.TOO_FAST, c.request())
        refused(E.TOO_FAST, c.request(" hi "))
        now = NOW + 4 * c.cooldown
        accepted(c.request(), c.room)
      end)
    end)
  end

  describe("sender", function()
    for _, vip in ipairs({ 1, 2, 10 }) do
      it("needs no level at vip " .. vip, function()
        player.level, player.vip = 1, vip
        accepted(world())
      end)
    end

    it("is held to the other rules as a vip", function()
      player.vip = 3
      refused(E.TOO_LONG, world(("a"):rep(61)))
      sent_before(5)
      refused(E.LIMIT_REACHED, world())
      sent_before(1, NOW - 1)
      refused(E.TOO_FAST, world())
      player.chat.muted_until = NOW + 1
      refused(E.MUTED, world())
    end)

    it("keeps the rest of the chat section after an old mute", function()
      player.chat = { muted_until = NOW - 100, strikes = 1 }
      accepted(world())
      assert.same({ muted_until = NOW - 100, strikes = 1, world = { at = NOW, text = "hi", count = 1 } }, player.chat)
    end)

    it("has a cooldown and a count for each channel", function()
      accepted(world())
      accepted(guild(), "guild:33")
      accepted(whisper(), "player:9")
      local record = { at = NOW, text = "hi", count = 1 }
      assert.same({ world = record, guild = record, whisper = record }, player.chat)
    end)

    it("needs a guild only for guild chat", function()
      player.guild_id = nil
      refused(E.NO_GUILD, guild())
      accepted(world())
      accepted(whisper(), "player:9")
    end)

    it("is told of the first rule that is broken", function()
      player.level, player.guild_id = 1, nil
      player.chat.muted_until = NOW + 10
      sent_before(5, NOW)
      player.chat.guild = { at = NOW, text = "old", count = 1 }
      player.chat.whisper = { at = NOW, text = "old", count = 1 }
      target.chat.blocked = { [7] = true }
      refused(E.BAD_REQUEST, world(""))
      refused(E.TOO_LONG, world(("a"):rep(61)))
      refused(E.LEVEL_TOO_LOW, world())
      player.level = 20
      refused(E.MUTED, world())
      player.chat.muted_until = nil
      refused(E.TOO_FAST, world())
      refused(E.TOO_FAST, guild())
      refused(E.TOO_FAST, whisper())
    end)

    pending("suspected bug: player.chat changes without players.touch(player, 'chat'), so it is not marked for saving")
  end)

  describe("whisper target", function()
    it("must be online", function()
      refused(E.OFFLINE, { channel = "whisper", to = 10, text = "hi" })
      refused(E.OFFLINE, { channel = "whisper", text = "hi" })
    end)

    it("must not have blocked the sender", function()
      target.chat.blocked = { [7] = true }
      refused(E.BLOCKED, whisper())
    end)

    it("may have blocked someone else", function()
      target.chat.blocked = { [8] = true }
      accepted(whisper(), "player:9")
    end)

    it("is ignored on other channels", function()
      target.chat.blocked = { [7] = true }
      accepted({ channel = "world", to = 9, text = "hi" })
      accepted({ channel = "guild", to = 9, text = "hi" }, "guild:33")
    end)
  end)

  describe("daily allowance", function()
    it("gives five free messages, then takes a horn for each", function()
      player.bag.horn = 2
      for i, horns in ipairs({ 2, 2, 2, 2, 2, 1, 0 }) do
        accepted(world("message " .. i))
        assert.equal(i, player.chat.world.count)
        assert.equal(horns, player.bag.horn or 0)
        assert.same(i > 5 and { { "ledger", "item", 7, "horn", -1, "spend" } } or {}, ledger)
        now = now + 20
      end
      refused(E.LIMIT_REACHED, world())
    end)

    it("needs no horn for the last free message", function()
      sent_before(4)
      accepted(world())
      now = NOW + 100
      refused(E.LIMIT_REACHED, world("more"))
    end)

    it("takes no horn for a refused message", function()
      player.bag.horn = 3
      sent_before(5, NOW - 1)
      refused(E.TOO_FAST, world())
    end)

    it("lasts the whole game day and starts again at the reset", function()
      sent_before(5, RESET)
      now = RESET + DAY - 1
      refused(E.LIMIT_REACHED, world())
      now = RESET + DAY
      player.bag.horn = 1
      accepted(world())
      assert.same({ at = now, text = "hi", count = 1 }, player.chat.world)
      assert.same({ horn = 1 }, player.bag)
    end)

    it("resets the count but not the cooldown", function()
      sent_before(9, RESET - 1)
      now = RESET
      refused(E.TOO_FAST, world())
      now = RESET + 14
      accepted(world())
      assert.equal(1, player.chat.world.count)
    end)

    it("treats a record without a count as none sent", function()
      sent_before(nil)
      accepted(world())
      assert.equal(1, player.chat.world.count)
    end)

    it("does not apply to guild chat or whispers", function()
      player.bag.horn = 1
      player.chat.guild = { at = NOW - 100, text = "old", count = 500 }
      player.chat.whisper = { at = NOW - 100, text = "old", count = 500 }
      accepted(guild(), "guild:33")
      accepted(whisper(), "player:9")
      assert.equal(501, player.chat.guild.count)
      assert.same({ horn = 1 }, player.bag)
    end)
  end)

  describe("word filter", function()
    it("shows the cleaned text and remembers the original", function()
      filter = function() return "****" end
      accepted(world("darn"), "world", "****")
      assert.equal("darn", player.chat.world.text)
      now = NOW + 15
      refused(E.TOO_FAST, world("darn"))
    end)

    it("lets the trimmed text through when it is down", function()
      filter = function() return nil end
      accepted(world(" darn "), "world", "darn")
    end)

    it("starts the cooldown before waiting for the filter", function()
      local during
      filter = function(text)
        during = copy(player.chat.world)
        return text
      end
      accepted(world())
      assert.same({ at = NOW, text = "hi", count = 1 }, during)
    end)

    it("keeps the time of sending when the filter is slow", function()
      filter = function(text)
        now = now + 3
        return text
      end
      send(world())
      assert.equal(NOW, pushes[1][5].at)
      assert.equal(NOW, player.chat.world.at)
    end)
  end)
end)
