local E = require("core.errcode")

local RESET = 1727989200 -- game day 20000, a Friday, begins: 05:00 at UTC+8
local NOW = RESET + 7 * 3600

-- Replaces a collaborator's function, and returns the list of its calls' arguments.
local function capture(module, name, answer)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = { ... }
    if answer then
      return answer(...)
    end
  end)
  return calls
end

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

describe("chat.send", function()
  local send, cleaned, calls, pushes, events

  before_each(function()
    mock.clock(NOW)
    cleaned = nil
    local routes = capture("core.router", "register")
    capture("core.rpc", "send")
    calls = capture("core.rpc", "call", function()
      return cleaned
    end)
    pushes = capture("service.push", "to_room")
    events = capture("core.event", "emit")
    capture("model.player", "find", function(id)
      return id == 9 and { id = 9, chat = {} } or nil
    end)
    mock.fresh("chat.channel")
    send = routes[#routes][2].send
  end)

  it("sends to the world with every limit just met, at the cost of a horn", function()
    cleaned = "***"
    local text = ("é"):rep(60)
    local player = { id = 7, level = 12, bag = { horn = 3 },
      chat = { muted_until = NOW, world = { at = NOW - 15, text = "old", count = 5 } } }
    assert.same({ { text = "***" } }, { send(player, { text = " " .. text .. " " }) })
    assert.same({ at = NOW, text = text, count = 6 }, player.chat.world)
    assert.same({ horn = 2 }, player.bag)
    assert.same({ { "filter", "clean", text } }, calls)
    assert.same({ { "world", "chat", { from = 7, text = "***", at = NOW } } }, pushes)
    assert.same({ { "action", player, "chat" } }, events)
  end)

  it("lets a low-level vip whisper, unfiltered when the filter is down", function()
    local player = { id = 7, level = 1, vip = 1, bag = {}, chat = {} }
    assert.same({ { text = "hi" } }, { send(player, { channel = "whisper", to = 9, text = "hi" }) })
    assert.same({ whisper = { at = NOW, text = "hi", count = 1 } }, player.chat)
    assert.same({ { "player:9", "chat", { from = 7, text = "hi", at = NOW } } }, pushes)
  end)

  it("repeats a guild message after four cooldowns, and counts anew after the reset", function()
    mock.clock(RESET)
    local player = { id = 7, level = 3, guild_id = 42, bag = {},
      chat = { guild = { at = RESET - 8, text = "hi", count = 9 } } }
    assert.same({ { text = "hi" } }, { send(player, { channel = "guild", text = "hi" }) })
    assert.same({ guild = { at = RESET, text = "hi", count = 1 } }, player.chat)
    assert.same({ { "guild:42", "chat", { from = 7, text = "hi", at = RESET } } }, pushes)
  end)

  it("refuses a repeat within four cooldowns", function()
    local player = { id = 7, level = 20, bag = {}, chat = { world = { at = NOW - 59, text = "hi", count = 1 } } }
    local before = copy(player)
    assert.same({ nil, E.TOO_FAST }, { send(player, { text = "hi" }) })
    assert.same(before, player)
    assert.same({ {}, {} }, { pushes, events })
  end)
end)
