local function copy(value)
  if type(value) ~= "table" then
    return value
  end
  local result = {}
  for key, item in pairs(value) do
    result[key] = copy(item)
  end
  return result
end

-- Replaces a function for one test; returns the list of its calls, with arguments as they were then.
local function record(module, name, behaviour)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = copy({ ... })
    if behaviour then
      return behaviour(...)
    end
  end)
  return calls
end

describe("chat send", function()
  local E = require("core.errcode")
  local RESET = 20000 * 86400 - 3 * 3600
  local NOW = RESET + 7200
  local send, player, target, cleaned, calls, pushes, events
  local function refused(code, request)
    local before = copy({ player, calls, pushes, events })
    assert.same({ nil, code }, { send(player, request or { text = "hi" }) })
    assert.same(before, { player, calls, pushes, events })
  end
  local function accepted(request, room)
    request = request or { text = "hi" }
    local count = #pushes
    assert.same({ { text = request.text } }, { send(player, request) })
    assert.equal(count + 1, #pushes)
    assert.same({ room or "world", "chat", { from = 7, text = request.text, at = NOW } }, pushes[#pushes])
  end
  before_each(function()
    mock.clock(NOW)
    local routes = {}
    mock.module("core.router", { register = function(prefix, handlers) routes[prefix] = handlers end })
    player = { id = 7, level = 12, chat = {}, bag = {} }
    target, cleaned = { id = 8, chat = {} }, nil
    record("model.player", "find", function(id) return id == 8 and target or nil end)
    record("core.rpc", "send")
    calls = record("core.rpc", "call", function() return cleaned end)
    pushes, events = record("service.push", "to_room"), record("core.event", "emit")
    mock.fresh("chat.channel")
    send = routes.chat.send
  end)

  it("trims, filters and broadcasts to the world by default", function()
    cleaned = "oh ****"
    assert.same({ text = "oh ****" }, send(player, { text = "  oh darn \n" }))
    assert.same({ { "filter", "clean", "oh darn" } }, calls)
    assert.same({ { "world", "chat", { from = 7, text = "oh ****", at = NOW } } }, pushes)
    assert.same({ world = { at = NOW, text = "oh darn", count = 1 } }, player.chat)
    assert.same({ { "action", player, "chat" } }, events)
  end)
  it("sends the trimmed text when the filter is down", function()
    assert.same({ text = "hi" }, send(player, { text = " hi " }))
  end)
  it("rejects bad requests", function()
    for _, request in ipairs({ {}, { text = 5 }, { text = "" }, { text = " \t" }, { text = "hi", channel = "x" } }) do
      refused(E.BAD_REQUEST, request)
    end
  end)
  it("limits the length in characters", function()
    refused(E.TOO_LONG, { text = ("a"):rep(61) })
    accepted({ text = ("\u{4F60}"):rep(60) })
  end)
  it("needs the level or any vip", function()
    player.level = 11
    refused(E.LEVEL_TOO_LOW)
    player.vip = 0
    refused(E.LEVEL_TOO_LOW)
    for vip = 1, 2 do
      player.vip, player.chat = vip, {}
      accepted()
    end
  end)
  it("refuses until a mute ends", function()
    player.chat.muted_until = NOW + 1
    refused(E.MUTED)
    player.chat.muted_until = NOW
    accepted()
    player.chat = { muted_until = NOW - 9 }
    accepted()
  end)
  for text, wait in pairs({ other = 15, hi = 60 }) do
    it(("waits %d s to say hi after %s"):format(wait, text), function()
      player.chat.world = { at = NOW - wait + 1, text = text, count = 2 }
      refused(E.TOO_FAST, { text = " hi " })
      player.chat.world.at = NOW - wait
      accepted()
      assert.same({ at = NOW, text = "hi", count = 3 }, player.chat.world)
    end)
  end
  it("sends to the guild, with its own cooldown and no daily limit", function()
    local request = { channel = "guild", text = ("a"):rep(120) }
    refused(E.NO_GUILD, request)
    player.guild_id = 33
    player.chat = { world = { at = NOW, text = "x", count = 1 }, guild = { at = NOW - 2, text = "x", count = 99 } }
    accepted(request, "guild:33")
    assert.same({ world = { at = NOW, text = "x", count = 1 }, guild = { at = NOW, text = request.text, count = 100 } },
      player.chat)
  end)
  it("whispers to a player who is online", function()
    refused(E.OFFLINE, { channel = "whisper", text = "hi", to = 9 })
    accepted({ channel = "whisper", text = "hi", to = 8 }, "player:8")
    assert.same({ whisper = { at = NOW, text = "hi", count = 1 } }, player.chat)
  end)
  it("respects the target's block list", function()
    local request = { channel = "whisper", text = "hi", to = 8 }
    target.chat.blocked = { [7] = true }
    refused(E.BLOCKED, request)
    target.chat.blocked = { [6] = true }
    accepted(request, "player:8")
  end)
  it("keeps the horns while messages are free", function()
    player.bag.horn = 3
    player.chat.world = { at = RESET, text = "x", count = 4 }
    accepted()
    assert.equal(3, player.bag.horn)
  end)
  for count = 5, 6 do
    it("costs a horn after " .. count .. " messages", function()
      player.chat.world = { at = RESET, text = "x", count = count }
      refused(E.LIMIT_REACHED)
      player.bag.horn = 3
      accepted()
      assert.equal(2, player.bag.horn)
      assert.equal(count + 1, player.chat.world.count)
    end)
  end
  it("starts counting again at the daily reset", function()
    player.chat.world = { at = RESET - 1, text = "x", count = 9 }
    accepted()
    assert.equal(1, player.chat.world.count)
  end)
  pending("sending changes the chat section without touching it")
end)
