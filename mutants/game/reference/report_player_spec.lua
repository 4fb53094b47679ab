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

describe("report", function()
  local E = require("core.errcode")
  local WEEK = 7 * 86400
  local RESET = 20000 * 86400 - 3 * 3600
  local now, moderation

  local function report(chat, level)
    local target = { id = 9, chat = chat }
    local result, code = moderation:report({ id = 7, level = level or 29 }, target)
    return result or code, target
  end

  local function earlier(by, age, weight)
    return { by = by, at = now - age, weight = weight }
  end

  -- Files the report that tips the scale. Returns the mute's length and the strikes.
  local function mute(chat)
    chat.reports = { earlier(1, 5, 2), earlier(2, 5, 2) }
    assert.same({ muted = true }, (report(chat)))
    return { chat.muted_until - now, chat.strikes }
  end

  before_each(function()
    calls, now = {}, RESET - 9000
    mock("core.clock", { now = function() return now end })
    mock("core.router", { register = function() end })
    mock("service.push", { to_player = recorder("push") })
    mock("chat.moderation")
    moderation = require("chat.moderation")
  end)
  after_each(restore)

  it("refuses reports on oneself and repeats within the window", function()
    local p = { id = 7, level = 1, chat = {} }
    assert.same({ nil, E.BAD_REQUEST }, { moderation:report(p, p) })
    assert.equal(E.TOO_FAST, (report({ reports = { earlier(1, 5, 1), earlier(7, 599, 1) } })))
  end)

  it("files nothing against a muted player", function()
    local result, target = report({ muted_until = now + 1 })
    assert.same({ muted = true }, result)
    assert.same({ id = 9, chat = { muted_until = now + 1 } }, target)
    assert.same({ muted = false }, (report({ muted_until = now })))
  end)

  it("weighs reports by level and forgets old ones", function()
    local result, target = report({ reports = { earlier(7, 600, 2), earlier(1, 599, 1), earlier(2, 3, 1) } }, 30)
    assert.same({ muted = false }, result)
    assert.same({ reports = { earlier(1, 599, 1), earlier(2, 3, 1), earlier(7, 0, 2) } }, target.chat)
    assert.same({ chat = true }, target.dirty)
    assert.same({ earlier(7, 0, 1) }, select(2, report({})).chat.reports)
  end)

  it("mutes at the threshold and clears the reports", function()
    local chat = {}
    mute(chat)
    assert.same({ muted_until = now + 600, strikes = 1 }, chat)
    assert.same({ { 9, "muted", { ends_at = now + 600 } } }, calls.push)
  end)

  it("mutes for longer with each strike", function()
    assert.same({ 1800, 2 }, mute({ strikes = 1, muted_until = now }))
    assert.same({ 9000, 3 }, mute({ strikes = 2, muted_until = now }))
    now = RESET - 10
    assert.same({ 3600, 4 }, mute({ strikes = 3, muted_until = now }))
  end)

  it("forgives a strike for each full week", function()
    assert.same({ 9000, 3 }, mute({ strikes = 2, muted_until = now - WEEK + 1 }))
    assert.same({ 1800, 2 }, mute({ strikes = 2, muted_until = now - WEEK }))
    assert.same({ 600, 1 }, mute({ strikes = 2, muted_until = now - 5 * WEEK }))
  end)

  it("mutes when a double report jumps over the threshold", function()
    assert.same({ muted = true }, (report({ reports = { earlier(1, 5, 2), earlier(2, 5, 2) } }, 30)))
  end)

  it("refuses a repeat that would tip the scale", function()
    assert.equal(E.TOO_FAST, (report({ reports = { earlier(1, 5, 2), earlier(7, 5, 2) } }, 30)))
    assert.same({}, calls.push)
  end)
end)
