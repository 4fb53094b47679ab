local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

-- Replaces a collaborator's function; returns the list of argument lists it is called with.
local function record(module, name, answer)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = copy({ ... })
    if answer then return answer(...) end
  end)
  return calls
end

-- Loads a module anew; also returns the routes and listeners that it registers.
local function boot(name)
  local hooks = {}
  mock.field(require("core.router"), "register", function(prefix, handlers)
    for key, handler in pairs(handlers) do hooks[prefix .. "." .. key] = handler end
  end)
  mock.field(require("core.event"), "on", function(key, listener) hooks[key] = listener end)
  return mock.fresh(name), hooks
end

describe("chat send", function()
  local E = require("core.errcode")
  local T = 1727989200 -- a daily reset
  local NOW = T + 7200
  local send, player, online, cleaned, calls, pushes, events
  before_each(function()
    mock.clock(NOW)
    online, cleaned = {}, nil
    record("core.rpc", "send")
    record("model.player", "find", function(id) return online[id] end)
    calls = record("core.rpc", "call", function() return cleaned end)
    pushes, events = record("service.push", "to_room"), record("core.event", "emit")
    send = select(2, boot("chat.channel"))["chat.send"]
    player = { id = 7, level = 12, chat = {}, bag = {} }
  end)
  local function refused(code, request)
    local before, counts = copy(player), { #calls, #pushes, #events }
    assert.same({ nil, code }, { send(player, request or { text = "hi" }) })
    assert.same(before, player)
    assert.same(counts, { #calls, #pushes, #events })
  end
  local function sends(request, room)
    request = request or { text = "hi" }
    assert.same({ { text = request.text } }, { send(player, request) })
    assert.same({ room or "world", "chat", { from = 7, text = request.text, at = NOW } }, pushes[#pushes])
  end
  local function last(at, text, count) player.chat.world = { at = at, text = text, count = count } end

  it("trims, filters and broadcasts", function()
    cleaned = "oh ****"
    assert.same({ { text = "oh ****" } }, { send(player, { text = "  oh darn \n" }) })
    assert.same({ { "filter", "clean", "oh darn" } }, calls)
    assert.same({ { "world", "chat", { from = 7, text = "oh ****", at = NOW } } }, pushes)
    assert.same({ { "action", player, "chat" } }, events)
    assert.same({ world = { at = NOW, text = "oh darn", count = 1 } }, player.chat)
  end)
  it("refuses bad requests", function()
    for _, request in ipairs({ {}, { text = 5 }, { text = "" }, { text = "  " }, { text = "hi", channel = "x" } }) do
      refused(E.BAD_REQUEST, request)
    end
  end)
  it("limits characters, not bytes", function()
    refused(E.TOO_LONG, { text = ("a"):rep(61) })
    sends({ text = ("é"):rep(60) })
  end)
  it("needs the level or any vip", function()
    player.level = 11
    refused(E.LEVEL_TOO_LOW)
    player.vip = 0
    refused(E.LEVEL_TOO_LOW)
    player.vip = 1
    sends()
  end)
  it("honours a mute until it ends", function()
    player.chat.muted_until = NOW + 1
    refused(E.MUTED)
    player.chat.muted_until = NOW
    sends()
  end)
  it("has a cooldown", function()
    last(NOW - 14, "other", 1)
    refused(E.TOO_FAST)
    last(NOW - 15, "other", 1)
    sends()
    assert.same({ at = NOW, text = "hi", count = 2 }, player.chat.world)
  end)
  it("has four times the cooldown for a repeat", function()
    last(NOW - 59, "hi", 1)
    refused(E.TOO_FAST, { text = " hi " })
    last(NOW - 60, "hi", 1)
    sends()
  end)
  it("sends to the guild, free and on its own cooldown", function()
    local request = { channel = "guild", text = "hi" }
    refused(E.NO_GUILD, request)
    last(NOW, "hi", 1)
    player.guild_id, player.chat.guild = 33, { at = NOW - 2, text = "x", count = 50 }
    sends(request, "guild:33")
    assert.same({ at = NOW, text = "hi", count = 51 }, player.chat.guild)
    assert.equal(1, player.chat.world.count)
  end)
  it("whispers to a player who is online", function()
    local request = { channel = "whisper", text = "hi", to = 9 }
    refused(E.OFFLINE, request)
    online[9] = { id = 9, chat = {} }
    sends(request, "player:9")
  end)
  it("respects the target's block list", function()
    local request = { channel = "whisper", text = "hi", to = 9 }
    online[9] = { id = 9, chat = { blocked = { [7] = true } } }
    refused(E.BLOCKED, request)
    online[9].chat.blocked = { [8] = true }
    sends(request, "player:9")
  end)
  for _, c in ipairs({ { 4, 3 }, { 5, 2 }, { 8, 2 } }) do
    it("leaves " .. c[2] .. " of 3 horns after " .. c[1] .. " earlier messages", function()
      player.bag.horn = 3
      last(T, "x", c[1])
      sends()
      assert.equal(c[2], player.bag.horn)
      assert.equal(c[1] + 1, player.chat.world.count)
    end)
  end
  it("stops without a horn until the next day", function()
    last(T, "x", 5)
    refused(E.LIMIT_REACHED)
    last(T - 1, "x", 5)
    sends()
    assert.equal(1, player.chat.world.count)
  end)
  pending("the day's count changes player.chat without marking it for saving")
end)
