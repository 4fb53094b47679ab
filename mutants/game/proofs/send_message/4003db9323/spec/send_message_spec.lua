describe("chat.send", function()
  local calls

  -- A fake that records its arguments under calls[name] and returns the given result.
  local function record(name, result)
    calls[name] = {}
    return function(...)
      table.insert(calls[name], { ... })
      return result
    end
  end

  before_each(function()
    calls = {}
  end)

  local NOW = 1728000000
  local E = require("core.errcode")
  local function load(filtered)
    local send
    mock.clock(NOW)
    mock.module("core.router", { register = function(_, handlers) send = handlers.send end })
    mock.module("core.event", { emit = record("emit") })
    mock.module("core.rpc", { call = record("rpc", filtered) })
    mock.module("model.player", { find = record("find", { id = 9, chat = {} }), touch = function() end })
    mock.module("service.bag", { take = record("take", true) })
    mock.module("service.push", { to_room = record("push") })
    mock.fresh("chat.channel")
    return send
  end

  it("sends a filtered world message for a horn, with every limit just met", function()
    local text = ("é"):rep(60)
    local player = { id = 7, level = 12,
      chat = { muted_until = NOW, world = { at = NOW - 15, text = "old", count = 5 } } }
    assert.same({ text = "***" }, load("***")(player, { text = "  " .. text .. " " }))
    assert.same({ at = NOW, text = text, count = 6 }, player.chat.world)
    assert.same({ { player, "horn", 1 } }, calls.take)
    assert.same({ { "filter", "clean", text } }, calls.rpc)
    assert.same({ { "world", "chat", { from = 7, text = "***", at = NOW } } }, calls.push)
    assert.same({ { "action", player, "chat" } }, calls.emit)
  end)

  it("lets a low-level vip whisper on a new day while the filter is down", function()
    local player = { id = 7, level = 1, vip = 1, chat = { whisper = { at = NOW - 86400, text = "x", count = 9 } } }
    assert.same({ text = "hi" }, load(nil)(player, { channel = "whisper", to = 9, text = "hi" }))
    assert.same({ at = NOW, text = "hi", count = 1 }, player.chat.whisper)
    assert.same({ { 9 } }, calls.find)
    assert.same({ { "player:9", "chat", { from = 7, text = "hi", at = NOW } } }, calls.push)
    assert.same({}, calls.take)
  end)

  it("repeats a guild message after four cooldowns", function()
    local player = { id = 7, level = 1, guild_id = 3, chat = { guild = { at = NOW - 8, text = "hi", count = 1 } } }
    assert.same({ text = "hi" }, load("hi")(player, { channel = "guild", text = "hi" }))
    assert.same({ { "guild:3", "chat", { from = 7, text = "hi", at = NOW } } }, calls.push)
  end)

  it("refuses a repeat within four cooldowns", function()
    local player = { id = 7, level = 12, chat = { world = { at = NOW - 59, text = "hi", count = 1 } } }
    assert.same({ nil, E.TOO_FAST }, { load("hi")(player, { text = "hi" }) })
    assert.same({}, calls.push)
  end)
end)
