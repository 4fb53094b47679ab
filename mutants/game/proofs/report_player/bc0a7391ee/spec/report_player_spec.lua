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

describe("Moderation:report", function()
  local moderation, target
  before_each(function()
    isolate()
    moderation = mock.fresh("chat.moderation")
    target = { id = 7, level = 50, chat = {} }
  end)
  local function report(id, level) return moderation:report({ id = id, level = level or 1 }, target) end
  local function filed(by, age, weight) return { by = by, at = NOW - age, weight = weight } end
  local function changes_nothing(want, id)
    local before = copy(target)
    assert.same(want, { report(id) })
    assert.same(before, target)
    assert.same({}, sent)
  end
  local function mutes(now, ends_at, strikes)
    clock.set(now)
    target.chat.reports = { { by = 2, at = now, weight = 2 }, { by = 3, at = now, weight = 2 } }
    assert.same({ muted = true }, report(1))
    assert.same({ muted_until = ends_at, strikes = strikes }, target.chat)
    assert.same({ chat = true }, target.dirty)
    assert.same({ { "gate", "push", 7, "muted", { ends_at = ends_at } } }, sent)
  end
  it("refuses a report of oneself", function() changes_nothing({ nil, E.BAD_REQUEST }, 7) end)
  it("files nothing against a muted player", function()
    target.chat.muted_until = NOW + 1
    changes_nothing({ { muted = true } }, 1)
    clock.advance(1)
    assert.same({ muted = false }, report(1))
  end)
  it("weighs reports by level", function()
    assert.same({ muted = false }, report(1, 29))
    assert.same({ muted = false }, report(2, 30))
    assert.same({ muted = false }, report(3, 1))
    assert.same({ reports = { filed(1, 0, 1), filed(2, 0, 2), filed(3, 0, 1) } }, target.chat)
    assert.same({ chat = true }, target.dirty)
    assert.same({}, sent)
    assert.same({ muted = true }, report(4, 45))
  end)
  it("refuses a repeat within the window", function()
    target.chat.reports = { filed(2, 700, 1), filed(3, 5, 1), filed(1, 599, 1) }
    changes_nothing({ nil, E.TOO_FAST }, 1)
  end)
  it("forgets old reports", function()
    target.chat.reports = { filed(1, 600, 2), filed(2, 900, 2), filed(3, 599, 2) }
    assert.same({ muted = false }, report(1))
    assert.same({ filed(3, 599, 2), filed(1, 0, 1) }, target.chat.reports)
  end)
  it("uses its own window and threshold", function()
    moderation.window, moderation.threshold = 10, 2
    target.chat.reports = { filed(1, 10, 1) }
    assert.same({ muted = false }, report(1))
    assert.same({ muted = true }, report(2))
  end)
  it("mutes for ten minutes at first", function() mutes(NOW, NOW + 600, 1) end)
  it("mutes for at least an hour on the third strike", function()
    target.chat.strikes = 2
    mutes(RESET + DAY - 60, RESET + DAY + 3540, 3)
  end)
  local WEEK = 7 * DAY
  for _, c in ipairs({
    { since = 0, ends = NOW + 600, after = 1 },
    { strikes = 1, since = 0, ends = NOW + 1800, after = 2 },
    { strikes = 2, since = WEEK - 1, ends = RESET + DAY, after = 3 },
    { strikes = 2, since = WEEK, ends = NOW + 1800, after = 2 },
    { strikes = 5, since = 2 * WEEK, ends = RESET + DAY, after = 4 },
    { strikes = 1, since = 5 * WEEK, ends = NOW + 600, after = 1 },
  }) do
    it(("mutes with %s strikes, %d s after the last mute"):format(c.strikes, c.since), function()
      target.chat = { strikes = c.strikes, muted_until = NOW - c.since }
      mutes(NOW, c.ends, c.after)
    end)
  end
end)
