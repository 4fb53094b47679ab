local NOW = 1728000000 -- Friday 08:00 in the realm; game day 20000 began three hours ago
local calls

-- Replaces a collaborator's function, and notes its arguments under calls[name].
local function record(module, name, answer)
  mock.field(require(module), name, function(...)
    calls[name] = calls[name] or {}
    table.insert(calls[name], { ... })
    if answer then
      return answer(...)
    end
  end)
end

describe("Moderation:report", function()
  local WEEK = 7 * 86400
  local moderation

  before_each(function()
    calls = {}
    mock.clock(NOW)
    mock.module("core.router", { register = function() end })
    record("model.player", "touch")
    record("service.push", "to_player")
    moderation = mock.fresh("chat.moderation")
  end)

  local function report(by, age, weight) return { by = by, at = NOW - age, weight = weight } end
  local function assert_mute(target, ends_at, strikes)
    assert.same({ muted_until = ends_at, strikes = strikes }, target.chat)
    assert.same({ touch = { { target, "chat" } }, to_player = { { 9, "muted", { ends_at = ends_at } } } }, calls)
  end

  it("files a report below the threshold and drops stale ones", function()
    local target = { id = 9, chat = { muted_until = NOW,
      reports = { report(2, 599, 2), report(1, 600, 2), report(3, 5, 1) } } }
    assert.same({ { muted = false } }, { moderation:report({ id = 1, level = 29 }, target) })
    assert.same({ muted_until = NOW, reports = { report(2, 599, 2), report(3, 5, 1), report(1, 0, 1) } }, target.chat)
    assert.same({ touch = { { target, "chat" } } }, calls)
  end)

  it("mutes for ten minutes at the threshold when an old operator mute left no strike", function()
    local target = { id = 9, chat = { muted_until = NOW - 3 * WEEK, reports = { report(2, 9, 2), report(3, 5, 1) } } }
    assert.same({ { muted = true } }, { moderation:report({ id = 1, level = 30 }, target) })
    assert_mute(target, NOW + 600, 1)
  end)

  it("forgives a strike for each full week and mutes for thirty minutes", function()
    local target = { id = 9, chat = { strikes = 4, muted_until = NOW - 4 * WEEK + 1,
      reports = { report(2, 9, 2), report(3, 5, 2) } } }
    assert.same({ { muted = true } }, { moderation:report({ id = 1, level = 45 }, target) })
    assert_mute(target, NOW + 1800, 2)
  end)

  it("mutes until the daily reset on the third strike", function()
    local target = { id = 9, chat = { strikes = 3, muted_until = NOW - WEEK,
      reports = { report(2, 9, 2), report(3, 5, 2) } } }
    assert.same({ { muted = true } }, { moderation:report({ id = 1, level = 5 }, target) })
    assert_mute(target, NOW + 21 * 3600, 3)
  end)
end)
