local E = require("core.errcode")
local T0 = 1727989200 -- game day 20000, a Friday, begins: 05:00 in the realm

local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

-- Replaces a collaborator, and returns the list of the arguments of its calls.
local function record(module, name, answer)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = { ... }
    if answer then return answer(...) end
  end)
  return calls
end

describe("chat.send", function()
  local send, cleaned, calls, pushes, events, finds
  local now = T0 + 1

  before_each(function()
    mock.clock(now + 100)
    cleaned = nil
    calls = record("core.rpc", "call", function() return cleaned end)
    record("core.rpc", "send")
    pushes = record("service.push", "to_room")
    events = record("core.event", "emit")
    finds = record("model.player", "find", function() return { id = 9, chat = { blocked = { [8] = true } } } end)
    local routes = record("core.router", "register")
    mock.fresh("chat.channel")
    send = routes[1][2].send
  end)

  it("spends a horn on a filtered world message with every limit just met", function()
    local at, text = now + 100, ("é"):rep(60)
    cleaned = "***"
    local player = { id = 7, level = 12, bag = { horn = 3 },
      chat = { muted_until = at, world = { at = at - 15, text = "old", count = 5 } } }
    assert.same({ { text = "***" } }, { send(player, { text = " " .. text .. " " }) })
    assert.same({ muted_until = at, world = { at = at, text = text, count = 6 } }, player.chat)
    assert.same({ horn = 2 }, player.bag)
    assert.same({ { "filter", "clean", text } }, calls)
    assert.same({ { "world", "chat", { from = 7, text = "***", at = at } } }, pushes)
    assert.same({ { "action", player, "chat" } }, events)
  end)

  it("lets a low-level vip repeat a whisper after four cooldowns, on a new day", function()
    mock.clock(now)
    local player = { id = 7, level = 1, vip = 1, bag = {},
      chat = { whisper = { at = now - 4, text = "hi", count = 8 } } }
    assert.same({ { text = "hi" } }, { send(player, { channel = "whisper", to = 9, text = "hi" }) })
    assert.same({ whisper = { at = now, text = "hi", count = 1 } }, player.chat)
    assert.same({ { 9 } }, finds)
    assert.same({ { "player:9", "chat", { from = 7, text = "hi", at = now } } }, pushes)
  end)

  it("sends a first guild message to the guild's room", function()
    local player = { id = 7, level = 3, guild_id = 42, bag = {}, chat = {} }
    assert.same({ { text = "hi" } }, { send(player, { channel = "guild", text = "hi" }) })
    assert.same({ guild = { at = now + 100, text = "hi", count = 1 } }, player.chat)
    assert.same({ { "guild:42", "chat", { from = 7, text = "hi", at = now + 100 } } }, pushes)
  end)

  it("refuses a repeat one second short of four cooldowns", function()
    local player = { id = 7, level = 20, bag = {}, chat = { world = { at = now + 41, text = "hi", count = 1 } } }
    local before = copy(player)
    assert.same({ nil, E.TOO_FAST }, { send(player, { text = "hi" }) })
    assert.same(before, player)
    assert.same({ {}, {} }, { pushes, events })
  end)
end)
