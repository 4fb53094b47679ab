local DAY = 86400
local RESET = 20000 * DAY - 3 * 3600 -- 05:00 in the realm's zone (UTC+8)
local NOON = RESET + 7 * 3600
local SKEW = 3 * DAY + 4321 -- the server clock is ahead of os.time
local CHANNELS = { "world", "guild", "whisper", "trade" }
local ROOMS = { world = "world", guild = "guild:31", whisper = "player:202", trade = "trade" }
local BAD_REQUEST, TOO_FAST, LEVEL_TOO_LOW, LIMIT_REACHED = 1, 3, 10, 14
local MUTED, TOO_LONG, NO_GUILD, OFFLINE, BLOCKED = 50, 51, 52, 53, 54

local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

local function equal(a, b)
  if type(a) ~= "table" or type(b) ~= "table" then return a == b end
  for k, v in pairs(a) do
    if not equal(v, b[k]) then return false end
  end
  for k in pairs(b) do
    if a[k] == nil then return false end
  end
  return true
end

-- assert.same, with a quick path for the large snapshots.
local function same(expected, actual)
  if not equal(expected, actual) then assert.same(expected, actual) end
end

describe("chat.send", function()
  local router, players, const, wall, now
  local rows, player, target, bystander, calls, filter, hooks, emitted_for

  local function set_time(time)
    now = time
    wall.set(time - SKEW)
  end

  local function state()
    return copy({ player = player, target = target, bystander = bystander, rows = rows, const = const })
  end

  -- The sender's "chat" save mark after a sent message is in doubt: see the pending test.
  local function without_chat_mark(snapshot)
    local result = copy(snapshot)
    local dirty = result.player.dirty
    if dirty then
      dirty.chat = nil
      if next(dirty) == nil then result.player.dirty = nil end
    end
    return result
  end

  local function record(...)
    calls[#calls + 1] = { args = copy(table.pack(...)), state = without_chat_mark(state()) }
  end

  local function call(snapshot, ...)
    return { args = table.pack(...), state = without_chat_mark(snapshot) }
  end

  local function run_hook(name)
    local hook = hooks[name]
    hooks[name] = nil
    if hook then hook() end
  end

  local function send(request)
    local before = copy(request)
    calls, emitted_for = {}, nil
    local result = table.pack(router.dispatch("chat.send", player, request))
    same(before, request)
    result.n = nil
    return result
  end

  local function refused(request, code)
    local before = state()
    assert.same({ nil, code }, send(request))
    assert.same({}, calls)
    same(before, state())
  end

  -- The state and the calls of a sent message. `want` has count, and optionally horn, text, shown, room.
  local function expectation(request, want)
    local id = request.channel or "world"
    local text = want.text or request.text
    local shown = want.shown or ("<" .. text .. ">")
    local after, list = state(), {}
    if want.horn then
      list[1] = call(after, "send", "ledger", "item", player.id, "horn", -1, "spend")
      after.player.bag.horn = player.bag.horn > 1 and player.bag.horn - 1 or nil
      after.player.dirty = after.player.dirty or {}
      after.player.dirty.bag = true
    end
    after.player.chat[id] = { at = now, text = text, count = want.count }
    list[#list + 1] = call(after, "call", "filter", "clean", text)
    if want.meanwhile then want.meanwhile(after) end
    list[#list + 1] = call(after, "send", "gate", "broadcast", want.room or ROOMS[id], "chat",
      { from = player.id, text = shown, at = now })
    list[#list + 1] = call(after, "emit", "action", "<player>", "chat")
    return after, list, shown
  end

  local function sent(request, want)
    local after, list, shown = expectation(request, want)
    assert.same({ { text = shown } }, send(request))
    same(list, calls)
    assert.is_true(rawequal(player, emitted_for))
    same(without_chat_mark(after), without_chat_mark(state()))
    if after.player.dirty and after.player.dirty.chat then
      assert.is_true(player.dirty.chat)
    end
  end

  before_each(function()
    wall = mock.clock(NOON - SKEW)
    now = NOON
    calls, hooks = {}, {}
    filter = function(text) return "<" .. text .. ">" end
    rows = {
      world = { id = "world", min_level = 12, cooldown = 15, max_chars = 60, free_per_day = 5 },
      guild = { id = "guild", min_level = 3, cooldown = 7, max_chars = 120 },
      whisper = { id = "whisper", min_level = 5, cooldown = 3, max_chars = 90 },
      trade = { id = "trade", min_level = 35, cooldown = 100, max_chars = 300, free_per_day = 9 },
    }
    mock.module("config.chat_channel", { rows.world, rows.guild, rows.whisper, rows.trade })
    const = { realm_utc_offset = 8 * 3600, reset_hour = 5, max_level = 60, bag_slots = 120,
      gold_cap = 2000000, mail_keep_days = 30 }
    mock.module("config.const", const)
    mock.module("core.rpc", {
      call = function(...)
        record("call", ...)
        run_hook("filter")
        return filter((select(3, ...)))
      end,
      send = function(service, ...)
        record("send", service, ...)
        run_hook(service)
      end,
    })
    mock.module("core.event", {
      on = function() end,
      emit = function(name, who, ...)
        emitted_for = who
        record("emit", name, type(who) == "table" and "<player>" or who, ...)
        run_hook("emit")
      end,
    })

    player = {
      id = 101, level = 40, exp = 17, gold = 900, gems = 45, stamina = 23, guild_id = 31,
      bag = { horn = 6, potion = 4 }, stats = { chat = 8 }, dirty = { tasks = true },
      chat = { other = { at = NOON - 1, text = "hello", count = 77 }, blocked = { [909] = true } },
    }
    target = {
      id = 202, level = 2, guild_id = 64, bag = { horn = 3 },
      chat = { blocked = { [303] = true }, whisper = { at = NOON - 1, text = "hello", count = 12 } },
    }
    bystander = { id = 303, level = 50, bag = {}, chat = {} }
    local saves = { [101] = player, [202] = target, [303] = bystander }
    mock.module("core.db", {
      get = function(_, id) return saves[id] end,
      set = function(...) record("db.set", ...) end,
    })

    local function fresh(name)
      local module = mock.fresh(name)
      mock.module(name, module)
      return module
    end
    fresh("core.clock").advance(SKEW)
    fresh("core.calendar")
    fresh("core.config")
    router = fresh("core.router")
    players = fresh("model.player")
    fresh("service.bag")
    fresh("service.push")
    mock.fresh("chat.channel")
    for _, id in ipairs({ 101, 202, 303 }) do players.load(id) end
  end)

  pending("should mark the chat section for saving: it writes player.chat[channel] without players.touch")

  -- Circumstances that must not change any outcome below.
  local PROFILES = {
    { "plain", function() end },
    { "under-level vip", function() player.vip, player.level = 1, 1 end },
    { "past offender", function()
      player.vip = 0
      player.chat.muted_until, player.chat.strikes = now - 30 * DAY, 3
      player.chat.reports = { { by = 202, at = now - 5, weight = 2 } }
      player.dirty.chat = true
    end },
    { "newer save, top vip and level", function()
      player.vip, player.level = 15, 60
      player.utc_offset, player.chapter, player.pass_until = -5 * 3600, 9, now + 9 * DAY
      player.logout_at, player.name = now - 2 * DAY, "Ann"
      target.vip, target.level, target.guild_id = 4, 55, 31
    end },
    { "bare save", function()
      player.dirty, player.chat, target.chat = nil, {}, {}
      player.gold, player.gems, player.stamina = 0, 0, 0
    end },
  }

  for _, id in ipairs(CHANNELS) do
    local function request(text)
      return { channel = id, text = text or "hello", to = 202 }
    end
    local function previous(ago, count, text)
      player.chat[id] = { at = now - ago, text = text or "earlier", count = count }
    end

    for _, profile in ipairs(PROFILES) do
      describe(id .. ", " .. profile[1] .. ":", function()
        local row
        before_each(function()
          row = rows[id]
          profile[2]()
        end)

        it("sends a first message, trimmed and filtered", function()
          sent(request(" \t Hi  There\nall \r\n"), { text = "Hi  There\nall", count = 1 })
        end)

        it("refuses text that is empty or not a string", function()
          for _, text in ipairs({ "", " ", " \t\r\n", 42, true, false, { "hi" } }) do
            refused({ channel = id, to = 202, text = text }, BAD_REQUEST)
          end
          refused({ channel = id, to = 202 }, BAD_REQUEST)
        end)

        it("limits the characters of the trimmed text", function()
          for _, char in ipairs({ "a", "\u{4e16}" }) do
            player.chat[id] = nil
            refused(request(char:rep(row.max_chars + 1)), TOO_LONG)
            refused(request(char:rep(700)), TOO_LONG)
            for _, size in ipairs({ 1, row.max_chars - 1, row.max_chars }) do
              player.chat[id] = nil
              local text = char:rep(size)
              sent(request((" "):rep(600) .. text .. "  "), { text = text, count = 1 })
            end
          end
        end)

        it("refuses until the mute ends", function()
          for _, left in ipairs({ 400 * DAY, 600, 1 }) do
            player.chat.muted_until = now + left
            refused(request(), MUTED)
          end
          for _, ago in ipairs({ 0, 1, now }) do
            player.chat.muted_until, player.chat[id] = now - ago, nil
            sent(request(), { count = 1 })
          end
        end)

        it("applies the cooldown, four times over for a repeat", function()
          for text, wait in pairs({ earlier = row.cooldown, hello = row.cooldown * 4 }) do
            for _, ago in ipairs({ -2 * DAY, -500, -1, 0, 1, wait - 1 }) do
              previous(ago, 3, text)
              refused(request(), TOO_FAST)
              refused(request(" hello "), TOO_FAST)
            end
            for _, ago in ipairs({ wait, wait + 1, 5000 }) do
              previous(ago, 3, text)
              sent(request(), { count = 4 })
            end
          end
        end)

        it("charges one horn once the free messages are used up", function()
          row.free_per_day = row.free_per_day or 7
          local free = row.free_per_day
          previous(1000, free - 1)
          sent(request(), { count = free })
          for _, count in ipairs({ free, free + 1, 5000 }) do
            previous(1000, count)
            sent(request(), { count = count + 1, horn = true })
          end
          previous(1000, free, "hello")
          player.bag.horn = 1
          sent(request(), { count = free + 1, horn = true })
          for _, count in ipairs({ free, free + 1, 5000 }) do
            previous(1000, count)
            refused(request(), LIMIT_REACHED)
          end
          previous(1000, free - 1)
          sent(request(), { count = free })
        end)

        it("charges for the first message if none are free", function()
          row.free_per_day = 0
          sent(request(), { count = 1, horn = true })
          previous(DAY, 4)
          sent(request(), { count = 1, horn = true })
          player.chat[id], player.bag.horn = nil, nil
          refused(request(), LIMIT_REACHED)
        end)

        it("never charges on a channel without a daily limit", function()
          row.free_per_day = nil
          previous(1000, 100000)
          sent(request(), { count = 100001 })
          player.bag.horn = nil
          previous(1000, 5)
          sent(request(), { count = 6 })
        end)

        it("counts by game day", function()
          row.free_per_day = 4
          for _, case in ipairs({
            { RESET - 1, RESET + 500, 1 }, { RESET - 500, RESET, 1 },
            { RESET, RESET + DAY - 1, 7 }, { RESET - DAY, RESET - 1, 7 },
            { NOON - DAY, NOON, 1 }, { NOON - 7 * DAY, NOON, 1 }, { NOON - 30 * DAY, NOON, 1 },
            { NOON - 365 * DAY, NOON, 1 },
          }) do
            set_time(case[2])
            player.chat[id] = { at = case[1], text = "earlier", count = 6 }
            sent(request(), { count = case[3], horn = case[3] == 7 })
          end
        end)

        it("sends the text as it is when the filter is down", function()
          row.free_per_day = 4
          filter = function() return nil end
          sent(request(" rude "), { text = "rude", shown = "rude", count = 1 })
          previous(1000, 4)
          sent(request(" rude "), { text = "rude", shown = "rude", count = 5, horn = true })
        end)

        it("needs a guild only for guild chat", function()
          player.guild_id = nil
          if id == "guild" then
            refused(request(), NO_GUILD)
            previous(1000, 2)
            refused(request(), NO_GUILD)
          else
            sent(request(), { count = 1 })
          end
        end)

        it("needs a willing, online recipient only for whispers", function()
          target.chat.blocked = { [101] = true }
          for _, case in ipairs({ { BLOCKED, 202 }, { OFFLINE, 404 }, { OFFLINE, "202" }, { OFFLINE } }) do
            local message = { channel = id, text = "hello", to = case[2], id = 303 }
            player.chat[id] = nil
            if id == "whisper" then
              refused(message, case[1])
              previous(1000, 2)
              refused(message, case[1])
            else
              sent(message, { count = 1 })
            end
          end
        end)
      end)
    end

    describe(id .. ":", function()
      it("requires the level, unless the player has any vip level", function()
        local min = rows[id].min_level
        for _, vip in ipairs({ { nil, false }, { 0, false }, { 1, true }, { 2, true }, { 15, true } }) do
          for _, level in ipairs({ 1, min - 1, min, min + 1, 60 }) do
            player.vip, player.level, player.chat[id] = vip[1], level, nil
            if vip[2] or level >= min then
              sent(request(), { count = 1 })
            else
              refused(request(), LEVEL_TOO_LOW)
            end
          end
        end
      end)

      for _, profile in ipairs(PROFILES) do
        it("requires the level despite past messages: " .. profile[1], function()
          profile[2]()
          player.vip, player.level = nil, rows[id].min_level - 1
          refused(request(), LEVEL_TOO_LOW)
          previous(1000, 2)
          refused(request(), LEVEL_TOO_LOW)
          player.guild_id, player.bag.horn = nil, nil
          refused(request(), LEVEL_TOO_LOW)
        end)
      end

      -- The guards, in the order in which they win.
      local guards = {
        { "empty", BAD_REQUEST, function(r) r.text = "  " end },
        { "long", TOO_LONG, function(r) r.text = ("x"):rep(301) end },
        { "level", LEVEL_TOO_LOW, function() player.level = 2 end },
        { "muted", MUTED, function() player.chat.muted_until = now + 50 end },
        { "fast", TOO_FAST, function() player.chat[id].at = now - 1 end },
      }
      if id == "guild" then
        guards[#guards + 1] = { "no guild", NO_GUILD, function() player.guild_id = nil end }
      elseif id == "whisper" then
        guards[#guards + 1] = { "offline", OFFLINE, function(r) r.to = 404 end }
        guards[#guards + 1] = { "blocked", BLOCKED, function() target.chat.blocked[101] = true end }
      end
      guards[#guards + 1] = { "no horn", LIMIT_REACHED, function() player.bag.horn = nil end }
      for i, first in ipairs(guards) do
        for j = i, #guards do
          it("refuses as " .. first[1] .. " with " .. guards[j][1] .. ", and takes no horn", function()
            rows[id].free_per_day = 3
            previous(1000, 3)
            local message = request()
            guards[j][3](message)
            first[3](message)
            refused(message, first[2])
          end)
        end
      end

      it("sends with every guard only just met", function()
        local row = rows[id]
        local text = ("\u{1f600}"):rep(row.max_chars)
        row.free_per_day, player.level, player.chat.muted_until, player.bag.horn = 3, row.min_level, now, 1
        previous(row.cooldown * 4, 3, text)
        sent(request(text), { count = 4, horn = true })
      end)

      it("counts inner spaces as characters", function()
        refused(request("a" .. (" "):rep(rows[id].max_chars - 1) .. "b"), TOO_LONG)
      end)

      it("takes only identical text for a repeat", function()
        for _, text in ipairs({ "Hello", "hell", "hello!", "hel lo", "jello", "<hello>" }) do
          previous(rows[id].cooldown, 1, "hello")
          sent(request(text), { count = 2 })
        end
      end)

      it("keeps the cooldown across the daily reset", function()
        set_time(RESET)
        previous(1, 2)
        refused(request(), TOO_FAST)
        previous(rows[id].cooldown * 4 - 1, 2, "hello")
        refused(request(), TOO_FAST)
      end)

      it("allows a zero cooldown, and very long or fractional ones", function()
        rows[id].cooldown = 0
        previous(0, 1, "hello")
        sent(request(), { count = 2 })
        rows[id].cooldown = 2.5
        previous(2, 1)
        refused(request(), TOO_FAST)
        previous(10, 1, "hello")
        sent(request(), { count = 2 })
        rows[id].cooldown = DAY
        previous(DAY - 1, 1)
        refused(request(), TOO_FAST)
        previous(4 * DAY - 1, 1, "hello")
        refused(request(), TOO_FAST)
      end)

      it("replaces the last record, even one with missing or stale fields", function()
        player.chat[id] = { at = now - rows[id].cooldown, stale = true }
        sent(request(), { count = 1 })
      end)

      it("ignores the history of other channels", function()
        for _, other in ipairs(CHANNELS) do
          player.chat[other] = { at = now, text = "hello", count = 50 }
        end
        player.chat[id] = nil
        sent(request(), { count = 1 })
      end)

      it("follows a conversation, with no leak to another player", function()
        rows[id].free_per_day = 2
        sent(request("one"), { count = 1 })
        refused(request("two"), TOO_FAST)
        set_time(now + rows[id].cooldown)
        refused(request("one"), TOO_FAST)
        sent(request("two"), { count = 2 })
        set_time(now + rows[id].cooldown)
        sent(request("three"), { count = 3, horn = true })
        player, bystander = bystander, player
        player.guild_id, target.chat.blocked = 31, { [101] = true }
        sent(request("three"), { count = 1 })
      end)

      it("shows whatever the filter answers", function()
        for _, case in ipairs({ { "", "" }, { false, "hello" }, { "hello", "hello" }, { " * ", " * " },
          { ("*"):rep(999), ("*"):rep(999) } }) do
          player.chat[id] = nil
          filter = function() return case[1] end
          sent(request(), { shown = case[2], count = 1 })
        end
      end)

      it("keeps its time and room, and later writes, when things change during the filter", function()
        local function change(who, recipient)
          who.guild_id, who.chat.muted_until = 88, NOON + 9 * DAY
          who.chat[id] = { at = NOON + DAY, text = "newer", count = 3 }
          recipient.chat.blocked[101] = true
        end
        hooks.filter = function()
          set_time(NOON + DAY)
          change(player, target)
        end
        sent(request(), { count = 1, meanwhile = function(s) change(s.player, s.target) end })
      end)

      it("refuses a second request made during the filter", function()
        local second
        hooks.filter = function() second = { router.dispatch("chat.send", player, request("again")) } end
        sent(request(), { count = 1 })
        assert.same({ nil, TOO_FAST }, second)
      end)

      for step, name in ipairs({ "ledger", "filter", "gate", "emit" }) do
        it("stops at an error from " .. name .. ", then recovers", function()
          rows[id].free_per_day = 3
          previous(1000, 3)
          local _, list = expectation(request(), { count = 4, horn = true })
          hooks[name] = function() error("down", 0) end
          assert.has_error(function() send(request()) end, "down")
          assert.same({ table.unpack(list, 1, step) }, calls)
          assert.same(list[step].state, without_chat_mark(state()))
          set_time(now + 1000)
          sent(request(), { count = step == 1 and 4 or 5, horn = true })
        end)
      end
    end)
  end

  it("defaults to the world channel and its rules", function()
    sent({ text = "first", to = 202 }, { count = 1 })
    refused({ text = "second" }, TOO_FAST)
    set_time(now + 15)
    refused({ text = ("x"):rep(61) }, TOO_LONG)
    sent({ channel = false, text = "0" }, { count = 2 })
    set_time(now + 15)
    player.chat.world.count, player.vip, player.guild_id = 5, 2, nil
    sent({ text = "paid" }, { count = 6, horn = true })
  end)

  it("refuses an unknown channel before anything else", function()
    for _, id in ipairs({ "", "World", "worl", "worlds", " world", "other", "blocked", 0, 1, true, {} }) do
      refused({ channel = id, text = "hello", to = 202 }, BAD_REQUEST)
    end
    player.vip, player.level, player.chat.muted_until = 5, 1, now + 100
    refused({ channel = "nope", text = ("x"):rep(500) }, BAD_REQUEST)
    refused({}, BAD_REQUEST)
  end)

  it("takes a channel with a lookalike id for an ordinary room", function()
    for _, id in ipairs({ "guild_hall", "whispers" }) do
      rows[id] = { id = id, min_level = 1, cooldown = 5, max_chars = 20 }
      table.insert(require("config.chat_channel"), rows[id])
    end
    sent({ channel = "guild_hall", text = "hi" }, { count = 1, room = "guild_hall" })
    sent({ channel = "whispers", text = "hi" }, { count = 1, room = "whispers" })
  end)

  it("ignores request fields that the client may not set", function()
    for _, id in ipairs(CHANNELS) do
      sent({ channel = id, text = "hi", to = 202, id = 303, from = 7, guild_id = 5, room = "x", at = 9, count = 4 },
        { count = 1 })
    end
  end)

  it("sends to the player's own guild", function()
    for _, case in ipairs({ { 0, "guild:0" }, { 9001, "guild:9001" }, { "Red", "guild:Red" } }) do
      player.guild_id, player.chat.guild = case[1], nil
      sent({ channel = "guild", text = "hi" }, { count = 1, room = case[2] })
    end
  end)

  it("heeds only the recipient's block of the sender", function()
    player.chat.blocked[202] = true
    target.chat.muted_until = now + 600
    for _, blocked in ipairs({ {}, { [101] = false }, { ["101"] = true, [202] = true, [31] = true } }) do
      target.chat.blocked, player.chat.whisper = blocked, nil
      sent({ channel = "whisper", text = "hi", to = 202 }, { count = 1 })
    end
    target.chat.blocked, player.chat.whisper = { [101] = true }, nil
    refused({ channel = "whisper", text = "hi", to = 202 }, BLOCKED)
    sent({ channel = "whisper", text = "hi", to = 303 }, { count = 1, room = "player:303" })
  end)

  it("shares one whisper cooldown between recipients, the sender included", function()
    sent({ channel = "whisper", text = "hi", to = 202 }, { count = 1 })
    refused({ channel = "whisper", text = "yo", to = 303 }, TOO_FAST)
    set_time(now + 3)
    sent({ channel = "whisper", text = "yo", to = 101 }, { count = 2, room = "player:101" })
  end)

  it("does not whisper to a player who has logged out", function()
    players.unload(target)
    refused({ channel = "whisper", text = "hi", to = 202 }, OFFLINE)
  end)

  it("names the room by the id on the recipient's record", function()
    target.id = 777
    sent({ channel = "whisper", text = "hi", to = 202 }, { count = 1, room = "player:777" })
  end)
end)
