local NOW = 1728000000 -- Friday 08:00 in the realm; game day 20000 began three hours ago
local calls

-- Replaces a collaborator's function, and notes its arguments under calls[name].
local function record(module, name, answer)
  mock.field(require(module), name, function(...)
    calls[name] = calls[name] or {}
    table.insert(calls[name], { ... })
    if answer then
      return answer(...)
    end
  end)
end

describe("chat.send", function()
  local E = require("core.errcode")
  local send, filtered

  before_each(function()
    calls, filtered = {}, nil
    mock.clock(NOW)
    mock.module("core.router", { register = function(_, handlers) send = handlers.send end })
    record("core.rpc", "call", function() return filtered end)
    record("service.bag", "take", function() return true end)
    record("service.push", "to_room")
    record("core.event", "emit")
    mock.field(require("model.player"), "find", function(id) return id == 9 and { id = 9, chat = {} } or nil end)
    mock.fresh("chat.channel")
  end)

  local function effects(player, room, text, shown, take)
    return { call = { { "filter", "clean", text } }, emit = { { "action", player, "chat" } }, take = take,
      to_room = { { room, "chat", { from = 7, text = shown, at = NOW } } } }
  end

  it("sends a filtered world message for a horn with every limit just met", function()
    filtered = "***"
    local text = ("é"):rep(60)
    local player = { id = 7, level = 12,
      chat = { muted_until = NOW, world = { at = NOW - 15, text = "old", count = 5 } } }
    assert.same({ { text = "***" } }, { send(player, { text = "  " .. text .. " " }) })
    assert.same({ muted_until = NOW, world = { at = NOW, text = text, count = 6 } }, player.chat)
    assert.same(effects(player, "world", text, "***", { { player, "horn", 1 } }), calls)
  end)

  it("lets a low-level vip whisper, unfiltered when the filter is down", function()
    local player = { id = 7, level = 2, vip = 1, chat = { whisper = { at = NOW - 4, text = "hi", count = 8 } } }
    assert.same({ { text = "hi" } }, { send(player, { channel = "whisper", to = 9, text = "hi" }) })
    assert.same({ whisper = { at = NOW, text = "hi", count = 9 } }, player.chat)
    assert.same(effects(player, "player:9", "hi", "hi"), calls)
  end)

  it("sends to the guild's room and counts afresh on a new day", function()
    local player = { id = 7, level = 20, guild_id = 33,
      chat = { guild = { at = NOW - 86400, text = "old", count = 8 } } }
    assert.same({ { text = "hi" } }, { send(player, { channel = "guild", text = "hi" }) })
    assert.same({ guild = { at = NOW, text = "hi", count = 1 } }, player.chat)
    assert.same(effects(player, "guild:33", "hi", "hi"), calls)
  end)

  it("refuses a repeat within four cooldowns", function()
    local player = { id = 7, level = 20, chat = { world = { at = NOW - 59, text = "hi", count = 2 } } }
    assert.same({ nil, E.TOO_FAST }, { send(player, { text = "hi" }) })
    assert.same({ world = { at = NOW - 59, text = "hi", count = 2 } }, player.chat)
    assert.same({}, calls)
  end)
end)
