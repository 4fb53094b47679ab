local saved = {}

-- With no module given, the next `require` loads the real one afresh.
local function mock(name, module)
  saved[name] = saved[name] or { package.loaded[name] }
  package.loaded[name] = module
end

local function restore()
  for name, entry in pairs(saved) do
    package.loaded[name] = entry[1]
  end
  saved = {}
end

local calls

local function recorder(name)
  calls[name] = {}
  return function(...)
    table.insert(calls[name], { ... })
  end
end

local function with(base, fields)
  for name, value in pairs(fields or {}) do
    base[name] = value
  end
  return base
end

describe("chat.send", function()
  local E = require("core.errcode")
  local now = 20000 * 86400 - 3 * 3600 + 100 -- 100 seconds into a game day
  local p, online, horns, filtered, send

  local function refused(code, request)
    assert.same({ nil, code }, { send(p, with({ text = "hi" }, request)) })
  end

  local function accepted(request)
    assert.truthy(send(p, with({ text = "hi" }, request)))
  end

  before_each(function()
    calls, online, horns, filtered = {}, {}, false, nil
    p = { id = 7, level = 12, chat = {} }
    local take = recorder("take")
    mock("core.clock", { now = function() return now end })
    mock("core.event", { emit = recorder("emit") })
    mock("core.router", { register = function(_, handlers) send = handlers.send end })
    mock("core.rpc", { call = function() return filtered end })
    mock("model.player", { find = function(id) return online[id] end })
    mock("service.bag", {
      take = function(_, ...)
        take(...)
        return horns
      end,
    })
    mock("service.push", { to_room = recorder("push") })
    mock("chat.channel")
    require("chat.channel")
  end)
  after_each(restore)

  it("sends trimmed, filtered text to the world", function()
    filtered = "h*"
    assert.same({ text = "h*" }, send(p, { text = " hi " }))
    assert.same({ world = { at = now, text = "hi", count = 1 } }, p.chat)
    assert.same({ { "world", "chat", { from = 7, text = "h*", at = now } } }, calls.push)
    assert.same({ { "action", p, "chat" } }, calls.emit)
    assert.same({}, calls.take)
  end)

  it("checks the channel and the text, in characters", function()
    refused(E.BAD_REQUEST, { channel = "trade" })
    refused(E.BAD_REQUEST, { text = "  " })
    refused(E.BAD_REQUEST, { text = 5 })
    refused(E.TOO_LONG, { text = ("a"):rep(61) })
    local text = ("\195\169"):rep(60)
    assert.same({ text = text }, send(p, { text = text }))
  end)

  it("wants the level or any vip level", function()
    p.level = 11
    refused(E.LEVEL_TOO_LOW)
    p.vip = 1
    accepted()
  end)

  it("ends a mute on time", function()
    p.chat.muted_until = now + 1
    refused(E.MUTED)
    p.chat.muted_until = now
    accepted()
  end)

  it("cools down four times as long for a repeat", function()
    for text, wait in pairs({ other = 15, hi = 60 }) do
      p.chat.world = { at = now - wait + 1, text = text, count = 1 }
      refused(E.TOO_FAST)
      p.chat.world.at = now - wait
      accepted()
    end
  end)

  it("routes guild chat", function()
    refused(E.NO_GUILD, { channel = "guild" })
    p.guild_id = 3
    accepted({ channel = "guild" })
    assert.equal("guild:3", calls.push[1][1])
  end)

  it("whispers to those online who have not blocked the sender", function()
    local request = { channel = "whisper", to = 9 }
    refused(E.OFFLINE, request)
    online[9] = { id = 9, chat = { blocked = { [7] = true } } }
    refused(E.BLOCKED, request)
    online[9].chat.blocked = nil
    accepted(request)
    assert.equal("player:9", calls.push[1][1])
  end)

  it("charges a horn after the day's five free messages", function()
    for _, case in ipairs({ { 101, 5, 1 }, { 100, 4, 5 } }) do
      p.chat.world = { at = now - case[1], count = case[2] }
      accepted()
      assert.equal(case[3], p.chat.world.count)
    end
    p.chat.world.at = now - 100
    refused(E.LIMIT_REACHED)
    horns = true
    accepted()
    assert.same({ { "horn", 1 }, { "horn", 1 } }, calls.take)
  end)

  it("sees a repeat through added spaces", function()
    p.chat.world = { at = now - 30, text = "hi", count = 1 }
    refused(E.TOO_FAST, { text = "hi " })
  end)

  it("takes no horn for a message that comes too fast", function()
    p.chat.world, horns = { at = now - 1, text = "other", count = 5 }, true
    refused(E.TOO_FAST)
    assert.same({}, calls.take)
  end)
end)
