-- Replaces a collaborator for one test and returns the list of its calls' arguments.
local function record(module, name, answer)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = { ... }
    if answer then
      return answer(...)
    end
  end)
  return calls
end

describe("chat.send", function()
  local NOW = 1728000000
  local send, filtered, calls, pushes, events, taken

  before_each(function()
    mock.clock(NOW)
    filtered = nil
    calls = record("core.rpc", "call", function() return filtered end)
    pushes = record("service.push", "to_room")
    events = record("core.event", "emit")
    taken = record("service.bag", "take", function() return true end)
    record("core.router", "register", function(_, handlers) send = handlers.send end)
    mock.fresh("chat.channel")
  end)

  it("sends a trimmed, filtered world message for a horn with every limit only just met", function()
    filtered = "***"
    local text = string.rep("\u{e9}", 60)
    local player = { id = 7, level = 12,
      chat = { muted_until = NOW, world = { at = NOW - 15, text = "old", count = 5 } } }
    assert.same({ { text = "***" } }, { send(player, { text = " " .. text .. " " }) })
    assert.same({ at = NOW, text = text, count = 6 }, player.chat.world)
    assert.same({ { player, "horn", 1 } }, taken)
    assert.same({ { "filter", "clean", text } }, calls)
    assert.same({ { "world", "chat", { from = 7, text = "***", at = NOW } } }, pushes)
    assert.same({ { "action", player, "chat" } }, events)
  end)

  it("lets a low-level vip whisper on a new day, unfiltered when the filter is down", function()
    record("model.player", "find", function(id) return id == 9 and { id = 9, chat = {} } or nil end)
    local player = { id = 7, level = 1, vip = 1, chat = { whisper = { at = NOW - 86400, text = "hi", count = 8 } } }
    assert.same({ { text = "hi" } }, { send(player, { channel = "whisper", to = 9, text = "hi" }) })
    assert.same({ at = NOW, text = "hi", count = 1 }, player.chat.whisper)
    assert.same({ { "player:9", "chat", { from = 7, text = "hi", at = NOW } } }, pushes)
    assert.same({}, taken)
  end)

  it("repeats a message to the guild's room after four cooldowns", function()
    local player = { id = 7, level = 3, guild_id = 42, chat = { guild = { at = NOW - 8, text = "hi", count = 2 } } }
    assert.same({ { text = "hi" } }, { send(player, { channel = "guild", text = "hi" }) })
    assert.same({ at = NOW, text = "hi", count = 3 }, player.chat.guild)
    assert.same({ { "guild:42", "chat", { from = 7, text = "hi", at = NOW } } }, pushes)
  end)

  it("refuses a repeat any sooner than four cooldowns", function()
    local player = { id = 7, level = 20, chat = { world = { at = NOW - 59, text = "hi", count = 1 } } }
    assert.same({ nil, require("core.errcode").TOO_FAST }, { send(player, { text = "hi" }) })
    assert.same({ at = NOW - 59, text = "hi", count = 1 }, player.chat.world)
    assert.same({}, pushes)
    assert.same({}, events)
  end)
end)
