-- Replaces a collaborator for the current test and returns the list of its calls.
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

local HOUR, DAY = 3600, 86400
local RESET = 20000 * DAY - 3 * HOUR
local NOW = RESET + 6 * HOUR

local function report(by, age, weight)
  return { by = by, at = NOW - age, weight = weight }
end

describe("report", function()
  local moderation, pushed

  before_each(function()
    mock.clock(NOW)
    mock.module("core.router", { register = function() end })
    pushed = record("service.push", "to_player")
    moderation = mock.fresh("chat.moderation")
  end)

  it("files a report below the threshold and forgets lapsed ones", function()
    local target = { id = 9, chat = { muted_until = NOW,
      reports = { report(1, 600, 2), report(2, 599, 2), report(3, 5, 1) } } }
    assert.same({ { muted = false } }, { moderation:report({ id = 1, level = 29 }, target) })
    assert.same({ muted_until = NOW, reports = { report(2, 599, 2), report(3, 5, 1), report(1, 0, 1) } }, target.chat)
    assert.same({ chat = true }, target.dirty)
    assert.same({}, pushed)
  end)

  it("mutes a first offender for ten minutes, counting level 30 twice", function()
    local target = { id = 9, chat = { reports = { report(2, 9, 2), report(3, 5, 1) } } }
    assert.same({ { muted = true } }, { moderation:report({ id = 1, level = 30 }, target) })
    assert.same({ muted_until = NOW + 600, strikes = 1 }, target.chat)
    assert.same({ chat = true }, target.dirty)
    assert.same({ { 9, "muted", { ends_at = NOW + 600 } } }, pushed)
  end)

  it("forgives a strike for each full week and mutes for half an hour", function()
    local target = { id = 9, chat = { strikes = 3, muted_until = NOW - 14 * DAY,
      reports = { report(2, 9, 2), report(3, 5, 2) } } }
    assert.same({ { muted = true } }, { moderation:report({ id = 1, level = 5 }, target) })
    assert.same({ muted_until = NOW + 1800, strikes = 2 }, target.chat)
  end)

  it("mutes until the daily reset on the third strike", function()
    local target = { id = 9, chat = { strikes = 2, muted_until = NOW - 7 * DAY + 1,
      reports = { report(2, 9, 2), report(3, 5, 2) } } }
    assert.same({ { muted = true } }, { moderation:report({ id = 1, level = 40 }, target) })
    assert.same({ muted_until = RESET + DAY, strikes = 3 }, target.chat)
    assert.same({ { 9, "muted", { ends_at = RESET + DAY } } }, pushed)
  end)
end)
