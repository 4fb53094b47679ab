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

-- Replaces a function for one test; returns the list of its calls, with arguments as they were then.
local function record(module, name, behaviour)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = copy({ ... })
    if behaviour then
      return behaviour(...)
    end
  end)
  return calls
end

describe("Moderation:report", function()
  local E = require("core.errcode")
  local H, D = 3600, 86400
  local WEEK, RESET = 7 * D, 20000 * D - 3 * H
  local NOW = RESET - 10 * H
  local moderation, target, pushes, time
  local function filed(by, age, weight)
    return { by = by, at = NOW - age, weight = weight }
  end
  local function report(level, id)
    return moderation:report({ id = id or 1, level = level or 10 }, target)
  end
  local function unchanged(expected, id)
    local before = copy(target)
    assert.same(expected, { report(10, id) })
    assert.same(before, target)
    assert.same({}, pushes)
  end
  local function muted(ends_at, strikes, level)
    assert.same({ { muted = true } }, { report(level) })
    assert.same({ id = 9, chat = { muted_until = ends_at, strikes = strikes }, dirty = { chat = true } }, target)
    assert.same({ { 9, "muted", { ends_at = ends_at } } }, pushes)
  end
  before_each(function()
    time = mock.clock(NOW)
    mock.module("core.router", { register = function() end })
    pushes = record("service.push", "to_player")
    moderation = mock.fresh("chat.moderation")
    target = { id = 9, chat = {} }
  end)

  it("rejects reporting oneself", function()
    unchanged({ nil, E.BAD_REQUEST }, 9)
  end)
  it("files nothing until a mute ends", function()
    target.chat.muted_until = NOW + 1
    unchanged({ { muted = true } })
    time.advance(1)
    assert.same({ muted = false }, report())
  end)
  for level, weight in pairs({ [29] = 1, [30] = 2, [31] = 2 }) do
    it("weighs a report from level " .. level, function()
      assert.same({ { muted = false } }, { report(level) })
      assert.same({ id = 9, chat = { reports = { filed(1, 0, weight) } }, dirty = { chat = true } }, target)
      assert.same({}, pushes)
    end)
  end
  it("refuses a repeat within the window", function()
    target.chat.reports = { filed(2, 700, 1), filed(3, 5, 1), filed(1, 599, 1) }
    unchanged({ nil, E.TOO_FAST })
  end)
  it("drops old reports and stays under the threshold", function()
    target.chat.reports = { filed(4, 900, 2), filed(1, 600, 2), filed(2, 599, 2), filed(3, 5, 1) }
    assert.same({ muted = false }, report())
    assert.same({ reports = { filed(2, 599, 2), filed(3, 5, 1), filed(1, 0, 1) } }, target.chat)
  end)
  it("counts a double report towards the threshold", function()
    target.chat.reports = { filed(2, 9, 2), filed(3, 5, 1) }
    muted(NOW + 600, 1, 30)
  end)
  it("mutes past the threshold", function()
    target.chat.reports = { filed(2, 9, 2), filed(3, 5, 2) }
    muted(NOW + 600, 1, 30)
  end)
  it("uses its own window and threshold", function()
    moderation.window, moderation.threshold = 50, 2
    target.chat.reports = { filed(1, 50, 1), filed(3, 49, 1) }
    muted(NOW + 600, 1)
  end)
  for _, c in ipairs({
    -- name, strikes, time since the last mute, new end, new strikes
    { "a first strike", nil, nil, NOW + 600, 1 },
    { "an earlier operator mute", nil, 5, NOW + 600, 1 },
    { "a strike with no mute on record", 1, nil, NOW + 1800, 2 },
    { "a second strike", 1, 0, NOW + 1800, 2 },
    { "a third strike", 2, 5, RESET, 3 },
    { "a sixth strike", 5, 5, RESET, 6 },
    { "just under a week", 2, WEEK - 1, RESET, 3 },
    { "a full week", 2, WEEK, NOW + 1800, 2 },
    { "two weeks", 3, 2 * WEEK, NOW + 1800, 2 },
    { "more weeks than strikes", 1, 9 * WEEK, NOW + 600, 1 },
  }) do
    it("mutes for " .. c[1], function()
      target.chat = { strikes = c[2], muted_until = c[3] and NOW - c[3], reports = { filed(2, 9, 2), filed(3, 5, 2) } }
      muted(c[4], c[5])
    end)
  end
  it("mutes for at least an hour near the reset", function()
    time.set(RESET - 60)
    target.chat = { strikes = 2, reports = { { by = 2, at = RESET - 70, weight = 4 } } }
    muted(RESET - 60 + H, 3)
  end)
end)
