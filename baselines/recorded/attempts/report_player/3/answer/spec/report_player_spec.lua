describe("Moderation:report", function()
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

  local RESET, DAY = 1727989200, 86400
  local NOW = RESET + 7200
  local Moderation, time
  local function report(by, age, weight)
    return { by = by, at = NOW - age, weight = weight }
  end
  before_each(function()
    time = mock.clock(NOW)
    mock.module("core.router", { register = function() end })
    mock.module("service.push", { to_player = record("push") })
    Moderation = mock.fresh("chat.moderation")
  end)

  it("files a report under the threshold and drops stale ones", function()
    local target = { id = 9, chat = { muted_until = NOW,
      reports = { report(1, 600, 2), report(2, 599, 2), report(3, 5, 1) } } }
    assert.same({ muted = false }, Moderation:report({ id = 1, level = 29 }, target))
    assert.same({ muted_until = NOW, reports = { report(2, 599, 2), report(3, 5, 1), report(1, 0, 1) } }, target.chat)
    assert.same({ chat = true }, target.dirty)
    assert.same({}, calls.push)
  end)

  it("mutes for ten minutes at first, counting level 30 twice", function()
    local target = { id = 9, chat = { reports = { report(2, 9, 2), report(3, 5, 1) } } }
    assert.same({ muted = true }, Moderation:report({ id = 1, level = 30 }, target))
    assert.same({ muted_until = NOW + 600, strikes = 1 }, target.chat)
    assert.same({ chat = true }, target.dirty)
    assert.same({ { 9, "muted", { ends_at = NOW + 600 } } }, calls.push)
  end)

  it("forgives a strike for each full week", function()
    local target = { id = 9, chat = { strikes = 3, muted_until = NOW - 14 * DAY, reports = { report(2, 9, 4) } } }
    assert.same({ muted = true }, Moderation:report({ id = 1, level = 1 }, target))
    assert.same({ muted_until = NOW + 1800, strikes = 2 }, target.chat)
  end)

  it("mutes until the daily reset on the third strike", function()
    time.set(NOW + 1)
    local target = { id = 9, chat = { strikes = 2, muted_until = NOW - 7 * DAY + 2, reports = { report(2, 9, 4) } } }
    assert.same({ muted = true }, Moderation:report({ id = 1, level = 1 }, target))
    assert.same({ muted_until = RESET + DAY, strikes = 3 }, target.chat)
  end)
end)
