local E = require("core.errcode")

describe("chat.send", function()
  local DAY = 86400
  local RESET = 19700 * DAY - 3 * 3600 -- 05:00 in the realm's zone
  local NOW = RESET + 7 * 3600

  local router, clock, time, player, friend, channels
  local filter, filtered, pushes, ledger, events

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

  before_each(function()
    time = mock.clock(NOW)
    filtered, pushes, ledger, events = {}, {}, {}, {}
    filter = function(text) return text end
    channels = {
      { id = "world", min_level = 12, cooldown = 15, max_chars = 60, free_per_day = 5 },
      { id = "guild", min_level = 1, cooldown = 2, max_chars = 120 },
      { id = "whisper", min_level = 5, cooldown = 1, max_chars = 120 },
      { id = "trade", min_level = 3, cooldown = 7, max_chars = 10, free_per_day = 1 },
      { id = "paid", min_level = 1, cooldown = 0, max_chars = 10, free_per_day = 0 },
    }
    mock.module("config.chat_channel", channels)
    mock.fresh("core.config")
    clock = mock.fresh("core.clock")
    router = mock.fresh("core.router")
    mock.fresh("core.db").connect({ get = function() end, set = function() end })
    mock.fresh("core.rpc").connect({
      call = function(_, service, method, ...)
        table.insert(filtered, { service, method, ... })
        return filter(...)
      end,
      send = function(_, service, ...)
        table.insert(service == "ledger" and ledger or pushes, copy({ service, ... }))
      end,
    })
    mock.field(mock.fresh("core.event"), "emit", function(...)
      table.insert(events, { ... })
    end)
    local players = mock.fresh("model.player")
    mock.fresh("service.bag")
    mock.fresh("service.push")
    mock.fresh("chat.channel")
    player, friend = players.load(7), players.load(9)
    player.level, player.guild_id = 20, 42
  end)

  local function send(request)
    return router.dispatch("chat.send", player, request)
  end

  local function world_state()
    return copy({ player, friend, channels, filtered, pushes, ledger, #events })
  end

  -- The request fails with this code and has no effect at all.
  local function refused(code, request)
    local before = world_state()
    local reply, err = send(request or { text = "hi" })
    assert.is_nil(reply)
    assert.equal(code, err)
    assert.same(before, world_state())
  end

  -- The request succeeds, with one broadcast to the room and one action event.
  local function delivered(request, room, shown)
    request = request or { text = "hi" }
    shown = shown or request.text
    pushes, events = {}, {}
    local reply, err = send(request)
    assert.is_nil(err)
    assert.same({ text = shown }, reply)
    assert.same({
      { "gate", "broadcast", room or "world", "chat", { from = 7, text = shown, at = clock.now() } },
    }, pushes)
    assert.same({ { "action", player, "chat" } }, events)
    assert.equal(player, events[1][2])
  end

  local function earlier(channel, at, count, text)
    player.chat[channel] = { at = at, count = count, text = text or "before" }
  end

  local function on(channel, text)
    return { channel = channel, text = text or "hi", to = 9 }
  end

  local CHANNELS = {
    { id = "world", room = "world", level = 12, cooldown = 15, chars = 60 },
    { id = "guild", room = "guild:42", level = 1, cooldown = 2, chars = 120 },
    { id = "whisper", room = "player:9", level = 5, cooldown = 1, chars = 120 },
  }

  for _, c in ipairs(CHANNELS) do
    describe("on " .. c.id, function()
      it("delivers and records a message, and changes nothing else", function()
        player.bag.horn = 2
        local expected, other, rows = copy(player), copy(friend), copy(channels)
        expected.chat[c.id] = { at = NOW, text = "hi", count = 1 }
        delivered(on(c.id), c.room)
        local actual = copy(player)
        actual.dirty = nil -- see the pending test
        assert.same(expected, actual)
        assert.same(other, friend)
        assert.same(rows, channels)
        assert.same({ { "filter", "clean", "hi" } }, filtered)
        assert.same({}, ledger)
      end)

      it("limits the length", function()
        refused(E.TOO_LONG, on(c.id, ("a"):rep(c.chars + 1)))
        refused(E.TOO_LONG, on(c.id, ("a"):rep(c.chars * 2)))
        delivered(on(c.id, ("a"):rep(c.chars)), c.room)
      end)

      it("requires the level", function()
        player.level = c.level - 1
        refused(E.LEVEL_TOO_LOW, on(c.id))
        player.level = c.level
        delivered(on(c.id), c.room)
      end)

      it("refuses a muted player", function()
        player.chat.muted_until = NOW + 600
        refused(E.MUTED, on(c.id))
      end)

      it("enforces the cooldown", function()
        delivered(on(c.id, "one"), c.room)
        refused(E.TOO_FAST, on(c.id, "two"))
        time.advance(c.cooldown - 1)
        refused(E.TOO_FAST, on(c.id, "two"))
        time.advance(1)
        delivered(on(c.id, "two"), c.room)
        assert.same({ at = NOW + c.cooldown, text = "two", count = 2 }, player.chat[c.id])
      end)

      it("quadruples the cooldown for a repeat", function()
        delivered(on(c.id), c.room)
        time.advance(c.cooldown * 4 - 1)
        refused(E.TOO_FAST, on(c.id))
        refused(E.TOO_FAST, on(c.id, "  hi "))
        time.advance(1)
        delivered(on(c.id), c.room)
      end)
    end)
  end

  describe("the request", function()
    it("defaults to the world channel", function()
      delivered({ text = "x" })
      assert.same({ world = { at = NOW, text = "x", count = 1 } }, player.chat)
    end)

    it("needs a known channel", function()
      refused(E.BAD_REQUEST, on("nowhere"))
      refused(E.BAD_REQUEST, on(""))
    end)

    it("needs a string that is not blank", function()
      refused(E.BAD_REQUEST, {})
      for _, text in ipairs({ "", " ", " \t\r\n ", 12, true, false, { "hi" } }) do
        refused(E.BAD_REQUEST, { text = text })
      end
    end)

    it("is trimmed at the ends only", function()
      delivered({ text = " \t Hi  there\n " }, "world", "Hi  there")
      assert.equal("Hi  there", player.chat.world.text)
      assert.same({ { "filter", "clean", "Hi  there" } }, filtered)
    end)

    it("is measured after trimming", function()
      delivered({ text = "  " .. ("a"):rep(60) .. "  " }, "world", ("a"):rep(60))
    end)

    it("is measured in characters, not bytes", function()
      refused(E.TOO_LONG, { text = ("\u{4E16}"):rep(61) })
      delivered({ text = ("\u{4E16}"):rep(60) })
    end)
  end)

  describe("vip", function()
    it("of 0 does not lift the level requirement", function()
      player.level, player.vip = 1, 0
      refused(E.LEVEL_TOO_LOW)
      player.level = 12
      delivered()
    end)

    for _, vip in ipairs({ 1, 2, 10 }) do
      it("of " .. vip .. " lifts the level requirement", function()
        player.level, player.vip = 1, vip
        delivered()
      end)
    end

    it("lifts no other limit", function()
      player.vip = 5
      refused(E.TOO_LONG, { text = ("a"):rep(61) })
      earlier("world", NOW - 14, 1)
      refused(E.TOO_FAST)
      earlier("world", NOW - 100, 5)
      refused(E.LIMIT_REACHED)
      player.chat.muted_until = NOW + 1
      refused(E.MUTED)
    end)
  end)

  describe("a mute", function()
    it("ends exactly on time", function()
      player.chat.muted_until = NOW + 1
      refused(E.MUTED)
      time.advance(1)
      delivered()
    end)

    it("that has ended stays on record for moderation", function()
      player.chat.muted_until = NOW - 100
      delivered()
      assert.equal(NOW - 100, player.chat.muted_until)
    end)
  end)

  describe("rooms", function()
    it("need a guild for guild chat only", function()
      player.guild_id = nil
      refused(E.NO_GUILD, on("guild"))
      delivered()
      delivered(on("whisper"), "player:9")
    end)

    it("need an online target for a whisper", function()
      refused(E.OFFLINE, { channel = "whisper", text = "hi", to = 1000 })
      refused(E.OFFLINE, { channel = "whisper", text = "hi" })
    end)

    it("respect the target's block, for whispers only", function()
      friend.chat.blocked = { [7] = true }
      refused(E.BLOCKED, on("whisper"))
      delivered(on("world"))
      delivered(on("guild"), "guild:42")
    end)

    it("ignore blocks of others, and the sender's own", function()
      friend.chat.blocked = { [8] = true, [9] = true }
      player.chat.blocked = { [7] = true, [9] = true }
      delivered(on("whisper"), "player:9")
    end)

    it("keep separate cooldowns and counts", function()
      earlier("world", NOW, 5, "hi")
      delivered(on("guild"), "guild:42")
      delivered(on("whisper"), "player:9")
      delivered(on("trade"), "trade")
      local first = { at = NOW, text = "hi", count = 1 }
      assert.same({
        world = { at = NOW, text = "hi", count = 5 }, guild = first, whisper = first, trade = first,
      }, player.chat)
    end)
  end)

  describe("the daily allowance", function()
    it("gives five free messages", function()
      for i = 1, 5 do
        delivered({ text = "message " .. i })
        assert.equal(i, player.chat.world.count)
        time.advance(15)
      end
      refused(E.LIMIT_REACHED)
    end)

    it("costs one horn for each further message", function()
      player.bag = { horn = 2, potion = 3 }
      earlier("world", NOW - 100, 4)
      delivered({ text = "fifth" })
      assert.same({ horn = 2, potion = 3 }, player.bag)
      assert.same({}, ledger)
      time.advance(15)
      delivered({ text = "sixth" })
      assert.same({ horn = 1, potion = 3 }, player.bag)
      assert.same({ { "ledger", "item", 7, "horn", -1, "spend" } }, ledger)
      time.advance(15)
      delivered({ text = "seventh" })
      assert.same({ potion = 3 }, player.bag)
      assert.same({ at = NOW + 30, text = "seventh", count = 7 }, player.chat.world)
      time.advance(15)
      refused(E.LIMIT_REACHED)
    end)

    it("lasts the whole game day and renews at the reset", function()
      earlier("world", RESET, 5)
      time.set(RESET + DAY - 1)
      refused(E.LIMIT_REACHED)
      time.advance(1)
      delivered()
      assert.same({ at = RESET + DAY, text = "hi", count = 1 }, player.chat.world)
    end)

    it("renews for a message just before the reset, though the cooldown does not", function()
      player.bag.horn = 1
      earlier("world", RESET - 1, 9)
      time.set(RESET)
      refused(E.TOO_FAST)
      time.advance(14)
      delivered()
      assert.equal(1, player.chat.world.count)
      assert.equal(1, player.bag.horn)
    end)

    it("counts a record without a count as none sent", function()
      earlier("world", NOW - 100, nil)
      delivered()
      assert.equal(1, player.chat.world.count)
    end)

    it("does not apply to channels without one", function()
      player.bag.horn = 1
      earlier("guild", NOW - 100, 1000)
      delivered(on("guild"), "guild:42")
      assert.equal(1001, player.chat.guild.count)
      assert.equal(1, player.bag.horn)
    end)

    it("comes from the channel's row", function()
      earlier("trade", NOW - 100, 1)
      refused(E.LIMIT_REACHED, on("trade"))
      refused(E.LIMIT_REACHED, on("paid"))
      player.bag.horn = 1
      delivered(on("paid"), "paid")
      assert.same({}, player.bag)
    end)

    it("takes no horn for a refused message", function()
      player.bag.horn = 3
      earlier("world", NOW - 1, 5)
      refused(E.TOO_FAST)
      channels[2].free_per_day, channels[3].free_per_day = 0, 0
      player.guild_id = nil
      refused(E.NO_GUILD, on("guild"))
      friend.chat.blocked = { [7] = true }
      refused(E.BLOCKED, on("whisper"))
    end)
  end)

  describe("the word filter", function()
    it("changes what is shown, but repeats are judged on the original", function()
      filter = function() return "****" end
      delivered({ text = "darn" }, "world", "****")
      assert.same({ at = NOW, text = "darn", count = 1 }, player.chat.world)
      time.advance(15)
      refused(E.TOO_FAST, { text = "darn" })
      delivered({ text = "heck" }, "world", "****")
    end)

    it("is skipped when it is down", function()
      filter = function() return nil end
      delivered({ text = " darn " }, "world", "darn")
    end)

    it("cannot be waited on to get round the cooldown", function()
      local second
      filter = function(text)
        filter = function(other) return other end
        second = { send({ text = "again" }) }
        return text
      end
      delivered()
      assert.same({ nil, E.TOO_FAST }, second)
    end)

    it("does not move the timestamp when it is slow", function()
      filter = function(text)
        time.advance(3)
        return text
      end
      send({ text = "hi" })
      assert.equal(NOW, pushes[1][5].at)
      assert.equal(NOW, player.chat.world.at)
    end)
  end)

  it("uses the server's clock", function()
    clock.advance(500)
    delivered()
    assert.equal(NOW + 500, player.chat.world.at)
  end)

  it("reports the first of several problems", function()
    player.level, player.guild_id = 0, nil
    player.chat.muted_until = NOW + 10
    earlier("guild", NOW, 1)
    refused(E.BAD_REQUEST, on("guild", " "))
    refused(E.TOO_LONG, on("guild", ("a"):rep(121)))
    refused(E.LEVEL_TOO_LOW, on("guild"))
    player.level = 20
    refused(E.MUTED, on("guild"))
    player.chat.muted_until = nil
    refused(E.TOO_FAST, on("guild"))
    time.advance(2)
    refused(E.NO_GUILD, on("guild"))
  end)

  pending("should mark the chat section dirty: player.chat is written without players.touch")
end)
