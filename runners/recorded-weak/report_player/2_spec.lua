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

describe("Moderation:report", function()
  local moderation, pushes
  local WEEK = 7 * 86400

  local function report(by, age, weight)
    return { by = by, at = NOW - age, weight = weight }
  end

  before_each(function()
    mock.clock(NOW)
    capture("core.router", "register")
    pushes = capture("service.push", "to_player")
    moderation = mock.fresh("chat.moderation")
  end)

  it("files a report just under the threshold, and drops stale ones", function()
    local target = { id = 9, chat = { muted_until = NOW,
      reports = { report(2, 599, 2), report(1, 600, 2), report(3, 5, 1) } } }
    assert.same({ { muted = false } }, { moderation:report({ id = 1, level = 29 }, target) })
    assert.same({ id = 9, dirty = { chat = true }, chat = { muted_until = NOW,
      reports = { report(2, 599, 2), report(3, 5, 1), report(1, 0, 1) } } }, target)
    assert.same({}, pushes)
  end)

  it("mutes for ten minutes at the threshold, after an operator's old mute", function()
    local target = { id = 9, chat = { reports = { report(2, 9, 2), report(3, 5, 1) }, muted_until = NOW - 3600 } }
    assert.same({ { muted = true } }, { moderation:report({ id = 1, level = 30 }, target) })
    assert.same({ id = 9, dirty = { chat = true }, chat = { muted_until = NOW + 600, strikes = 1 } }, target)
    assert.same({ { 9, "muted", { ends_at = NOW + 600 } } }, pushes)
  end)

  it("forgives a strike for each full week, and mutes for thirty minutes", function()
    local target = { id = 9, chat = { strikes = 4, muted_until = NOW - 3 * WEEK,
      reports = { report(2, 9, 2), report(3, 5, 2) } } }
    assert.same({ { muted = true } }, { moderation:report({ id = 1, level = 40 }, target) })
    assert.same({ muted_until = NOW + 1800, strikes = 2 }, target.chat)
  end)

  it("mutes until the daily reset on the third strike", function()
    local target = { id = 9, chat = { strikes = 2, muted_until = NOW - WEEK + 1,
      reports = { report(2, 9, 2), report(3, 5, 2) } } }
    assert.same({ { muted = true } }, { moderation:report({ id = 1, level = 5 }, target) })
    assert.same({ muted_until = RESET + 86400, strikes = 3 }, target.chat)
  end)
end)
