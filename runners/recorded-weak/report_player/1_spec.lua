local T0 = 1727989200 -- game day 20000, a Friday, begins: 05:00 in the realm
local HOUR = 3600
local DAY = 86400

-- Replaces a collaborator, and returns the list of the arguments of its calls.
local function record(module, name, answer)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = { ... }
    if answer then return answer(...) end
  end)
  return calls
end

describe("Moderation:report", function()
  local moderation, pushes
  local now = T0 + 5 * HOUR

  local function report(by, age, weight) return { by = by, at = now - age, weight = weight } end

  before_each(function()
    mock.clock(now)
    pushes = record("service.push", "to_player")
    record("core.router", "register")
    moderation = mock.fresh("chat.moderation")
  end)

  it("files a report below the threshold and forgets expired ones", function()
    local target = { id = 9, chat = { muted_until = now,
      reports = { report(2, 599, 2), report(1, 600, 2), report(3, 5, 1) } } }
    assert.same({ { muted = false } }, { moderation:report({ id = 1, level = 29 }, target) })
    assert.same({ id = 9, dirty = { chat = true }, chat = { muted_until = now,
      reports = { report(2, 599, 2), report(3, 5, 1), report(1, 0, 1) } } }, target)
    assert.same({}, pushes)
  end)

  it("mutes for ten minutes at the threshold, counting level 30 twice", function()
    local target = { id = 9, chat = { reports = { report(2, 50, 2), report(3, 5, 1) } } }
    assert.same({ { muted = true } }, { moderation:report({ id = 1, level = 30 }, target) })
    assert.same({ id = 9, dirty = { chat = true }, chat = { muted_until = now + 600, strikes = 1 } }, target)
    assert.same({ { 9, "muted", { ends_at = now + 600 } } }, pushes)
  end)

  it("forgives a strike for each full week and mutes for thirty minutes", function()
    local target = { id = 9, chat = { strikes = 4, muted_until = now - 21 * DAY,
      reports = { report(2, 50, 2), report(3, 5, 2) } } }
    assert.same({ { muted = true } }, { moderation:report({ id = 1, level = 5 }, target) })
    assert.same({ muted_until = now + 1800, strikes = 2 }, target.chat)
  end)

  it("mutes until the daily reset when two strikes remain", function()
    local target = { id = 9, chat = { strikes = 3, muted_until = now - 14 * DAY + 1,
      reports = { report(2, 50, 2), report(3, 5, 2) } } }
    assert.same({ { muted = true } }, { moderation:report({ id = 1, level = 40 }, target) })
    assert.same({ muted_until = T0 + DAY, strikes = 3 }, target.chat)
    assert.same({ { 9, "muted", { ends_at = T0 + DAY } } }, pushes)
  end)
end)
