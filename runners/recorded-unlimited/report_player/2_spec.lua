local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

-- Replaces a collaborator's function; returns the list of argument lists it is called with.
local function record(module, name, answer)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = copy({ ... })
    if answer then return answer(...) end
  end)
  return calls
end

-- Loads a module anew; also returns the routes and listeners that it registers.
local function boot(name)
  local hooks = {}
  mock.field(require("core.router"), "register", function(prefix, handlers)
    for key, handler in pairs(handlers) do hooks[prefix .. "." .. key] = handler end
  end)
  mock.field(require("core.event"), "on", function(key, listener) hooks[key] = listener end)
  return mock.fresh(name), hooks
end

describe("report", function()
  local E = require("core.errcode")
  local H, D = 3600, 86400
  local T = 1727989200 -- a daily reset
  local NOW, WEEK = T + 2 * H, 7 * D
  local M, clock, target, pushes
  before_each(function()
    clock = mock.clock(NOW)
    pushes = record("service.push", "to_player")
    M = boot("chat.moderation")
    target = { id = 9, level = 50, chat = {} }
  end)
  local function report(level) return M:report({ id = 1, level = level or 29 }, target) end
  local function filed(by, age, weight) return { by = by, at = NOW - age, weight = weight } end
  local function unchanged(result, reporter)
    local before = copy(target)
    assert.same(result, { M:report({ id = reporter, level = 30 }, target) })
    assert.same(before, target)
    assert.same({}, pushes)
  end
  local function muted(ends, strikes)
    assert.same({ muted_until = ends, strikes = strikes }, target.chat)
    assert.same({ chat = true }, target.dirty)
    assert.same({ { 9, "muted", { ends_at = ends } } }, pushes)
  end

  it("refuses a report on oneself", function() unchanged({ nil, E.BAD_REQUEST }, 9) end)
  it("files nothing during a mute", function()
    target.chat.muted_until = NOW + 1
    unchanged({ { muted = true } }, 1)
    target.chat.muted_until = NOW
    assert.same({ muted = false }, report())
  end)
  for level, weight in pairs({ [29] = 1, [30] = 2, [31] = 2 }) do
    it("weighs a report from level " .. level, function()
      assert.same({ { muted = false } }, { report(level) })
      assert.same({ reports = { filed(1, 0, weight) } }, target.chat)
      assert.same({ chat = true }, target.dirty)
      assert.same({}, pushes)
    end)
  end
  it("refuses a second report in the window", function()
    target.chat.reports = { filed(3, 700, 1), filed(2, 5, 1), filed(1, 599, 1) }
    unchanged({ nil, E.TOO_FAST }, 1)
  end)
  it("drops old reports and stays below the threshold", function()
    target.chat.reports = { filed(1, 600, 2), filed(2, 599, 2), filed(4, 900, 2), filed(3, 5, 1) }
    assert.same({ muted = false }, report())
    assert.same({ reports = { filed(2, 599, 2), filed(3, 5, 1), filed(1, 0, 1) } }, target.chat)
  end)
  it("mutes at the threshold", function()
    target.chat.reports = { filed(2, 599, 2), filed(3, 5, 1) }
    assert.same({ { muted = true } }, { report(30) })
    muted(NOW + 600, 1)
  end)
  it("uses its own window and threshold", function()
    M.window, M.threshold = 10, 2
    target.chat.reports = { filed(1, 10, 2), filed(2, 9, 2) }
    assert.same({ muted = true }, report())
    muted(NOW + 600, 1)
  end)
  for i, c in ipairs({
    { strikes = 1, ends = NOW + 1800, after = 2 },
    { strikes = 1, ago = WEEK - 1, ends = NOW + 1800, after = 2 },
    { strikes = 1, ago = WEEK, ends = NOW + 600, after = 1 },
    { strikes = 1, ago = 5 * WEEK, ends = NOW + 600, after = 1 },
    { strikes = 2, ago = 0, ends = T + D, after = 3 },
    { strikes = 3, ago = 2 * WEEK, ends = NOW + 1800, after = 2 },
    { strikes = 5, ago = WEEK, ends = T + D, after = 5 },
    { ago = 10, ends = NOW + 600, after = 1 },
  }) do
    it("sets the mute by the strikes not yet forgiven, case " .. i, function()
      target.chat = { strikes = c.strikes, muted_until = c.ago and NOW - c.ago, reports = { filed(2, 1, 4) } }
      assert.same({ muted = true }, report())
      muted(c.ends, c.after)
    end)
  end
  it("mutes for at least an hour just before the reset", function()
    clock.set(T + D - 60)
    target.chat = { strikes = 2, reports = { { by = 2, at = T + D - 61, weight = 4 } } }
    report()
    muted(T + D - 60 + H, 3)
  end)
end)
