-- Replaces a collaborator for one test and returns the list of its calls' arguments.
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

describe("Moderation:report", function()
  local NOW, RESET, WEEK = 1728000000, 1728075600, 7 * 86400
  local moderation, pushes

  local function four_points()
    return { { by = 2, at = NOW - 599, weight = 2 }, { by = 3, at = NOW - 1, weight = 2 } }
  end

  before_each(function()
    mock.clock(NOW)
    pushes = record("service.push", "to_player")
    moderation = require("chat.moderation")
  end)

  it("files a double report below the threshold and forgets stale ones", function()
    local target = { id = 9, chat = { muted_until = NOW, reports = {
      { by = 1, at = NOW - 600, weight = 2 }, { by = 2, at = NOW - 599, weight = 2 },
    } } }
    assert.same({ { muted = false } }, { moderation:report({ id = 1, level = 30 }, target) })
    assert.same({ muted_until = NOW, reports = {
      { by = 2, at = NOW - 599, weight = 2 }, { by = 1, at = NOW, weight = 2 },
    } }, target.chat)
    assert.same({ chat = true }, target.dirty)
    assert.same({}, pushes)
  end)

  it("mutes for ten minutes at the threshold after an old operator mute", function()
    local target = { id = 9, chat = { muted_until = NOW - 3 * WEEK, reports = four_points() } }
    assert.same({ { muted = true } }, { moderation:report({ id = 1, level = 29 }, target) })
    assert.same({ muted_until = NOW + 600, strikes = 1 }, target.chat)
    assert.same({ chat = true }, target.dirty)
    assert.same({ { 9, "muted", { ends_at = NOW + 600 } } }, pushes)
  end)

  it("forgives a strike after a full week and mutes for thirty minutes", function()
    local target = { id = 9, chat = { strikes = 2, muted_until = NOW - WEEK, reports = four_points() } }
    assert.same({ { muted = true } }, { moderation:report({ id = 1, level = 40 }, target) })
    assert.same({ muted_until = NOW + 1800, strikes = 2 }, target.chat)
  end)

  it("mutes until the daily reset on the third strike", function()
    local target = { id = 9, chat = { strikes = 2, muted_until = NOW - WEEK + 1, reports = four_points() } }
    assert.same({ { muted = true } }, { moderation:report({ id = 1, level = 5 }, target) })
    assert.same({ muted_until = RESET, strikes = 3 }, target.chat)
    assert.same({ { 9, "muted", { ends_at = RESET } } }, pushes)
  end)
end)
