local HOUR, DAY = 3600, 86400
local RESET = 1727989200 -- start of game day 20000: a Friday, 05:00 in the realm (UTC+8)
local NOW = RESET + 7 * HOUR
local clock, sent, emitted, listeners, routes

local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

-- Stops the clock and records what leaves the module under test.
local function isolate()
  clock = mock.clock(NOW)
  sent, emitted, listeners, routes = {}, {}, {}, {}
  mock.field(require("core.rpc"), "send", function(...) sent[#sent + 1] = copy({ ... }) end)
  mock.field(require("core.event"), "emit", function(...) emitted[#emitted + 1] = { ... } end)
  mock.field(require("core.event"), "on", function(name, fn) listeners[name] = fn end)
  mock.field(require("core.router"), "register", function(prefix, handlers) routes[prefix] = handlers end)
end

local E = require("core.errcode")

describe("chat.send", function()
  local player, other, filtered, calls
  before_each(function()
    isolate()
    filtered, calls = nil, {}
    player = { id = 7, level = 12, chat = {}, bag = {} }
    other = { id = 8, chat = {} }
    mock.field(require("core.rpc"), "call", function(...) calls[#calls + 1] = { ... } return filtered end)
    mock.field(require("model.player"), "find", function(id) return id == 8 and other or nil end)
    mock.fresh("chat.channel")
  end)
  local function refuses(code, request)
    local before = copy({ player, sent, emitted, calls })
    assert.same({ nil, code }, { routes.chat.send(player, request or { text = "hi" }) })
    assert.same(before, { player, sent, emitted, calls })
  end
  local function accepts(request, room)
    request = request or { text = "hi" }
    assert.same({ text = request.text }, routes.chat.send(player, request))
    assert.same({ "gate", "broadcast", room or "world", "chat", { from = 7, text = request.text, at = NOW } }, sent[#sent])
  end
  it("trims, filters and broadcasts", function()
    filtered = "*** it"
    assert.same({ text = "*** it" }, routes.chat.send(player, { text = "  darn it\n" }))
    assert.same({ { "filter", "clean", "darn it" } }, calls)
    assert.same({ world = { at = NOW, text = "darn it", count = 1 } }, player.chat)
    assert.same({ { "gate", "broadcast", "world", "chat", { from = 7, text = "*** it", at = NOW } } }, sent)
    assert.same({ { "action", player, "chat" } }, emitted)
  end)
  it("refuses bad requests", function()
    for _, request in ipairs({ {}, { text = 5 }, { text = "  " }, { text = "hi", channel = "nope" } }) do
      refuses(E.BAD_REQUEST, request)
    end
  end)
  it("limits characters, not bytes", function()
    refuses(E.TOO_LONG, { text = ("a"):rep(61) })
    accepts({ text = ("\u{4e2d}"):rep(60) })
  end)
  it("needs the level or any vip", function()
    player.level = 11
    refuses(E.LEVEL_TOO_LOW)
    player.vip = 0
    refuses(E.LEVEL_TOO_LOW)
    player.vip = 1
    accepts()
  end)
  it("is silent until the mute ends", function()
    player.chat.muted_until = NOW + 1
    refuses(E.MUTED)
    player.chat.muted_until = NOW
    accepts()
  end)
  for text, wait in pairs({ hi = 60, other = 15 }) do
    it(("waits %d s to say hi after %q"):format(wait, text), function()
      player.chat.world = { at = NOW - wait + 1, text = text, count = 2 }
      refuses(E.TOO_FAST, { text = " hi " })
      player.chat.world.at = NOW - wait
      accepts()
      assert.same({ at = NOW, text = "hi", count = 3 }, player.chat.world)
    end)
  end
  it("sends to the guild, with its own cooldown and no daily limit", function()
    refuses(E.NO_GUILD, { channel = "guild", text = "hi" })
    player.guild_id = 33
    player.chat = { world = { at = NOW, text = "hi", count = 1 }, guild = { at = NOW - 2, text = "x", count = 99 } }
    accepts({ channel = "guild", text = "hi" }, "guild:33")
    assert.same({ at = NOW, text = "hi", count = 100 }, player.chat.guild)
  end)
  it("whispers to a player who is online", function()
    refuses(E.OFFLINE, { channel = "whisper", text = "hi", to = 9 })
    accepts({ channel = "whisper", text = "hi", to = 8 }, "player:8")
    assert.same({ whisper = { at = NOW, text = "hi", count = 1 } }, player.chat)
  end)
  it("respects the target's block list", function()
    other.chat.blocked = { [7] = true }
    refuses(E.BLOCKED, { channel = "whisper", text = "hi", to = 8 })
    other.chat.blocked = { [9] = true }
    accepts({ channel = "whisper", text = "hi", to = 8 }, "player:8")
  end)
  it("takes no horn for the last free message", function()
    player.bag.horn = 3
    player.chat.world = { at = RESET, text = "x", count = 4 }
    accepts()
    assert.equal(3, player.bag.horn)
  end)
  for count = 5, 6 do
    it("takes a horn after " .. count .. " messages", function()
      player.chat.world = { at = RESET, text = "x", count = count }
      refuses(E.LIMIT_REACHED)
      player.bag.horn = 3
      accepts()
      assert.equal(2, player.bag.horn)
      assert.equal(count + 1, player.chat.world.count)
    end)
  end
  it("starts counting anew each game day", function()
    player.chat.world = { at = RESET - 1, text = "x", count = 9 }
    accepts()
    assert.equal(1, player.chat.world.count)
  end)
end)
