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

describe("idle income at login", function()
  local settle, mails, added, pushes, exp

  before_each(function()
    mock.clock(NOW)
    local listeners = capture("core.event", "on")
    mails = capture("service.mail", "send")
    added = capture("service.bag", "add")
    pushes = capture("service.push", "to_player")
    exp = capture("model.player", "add_exp")
    mock.fresh("reward.idle")
    settle = listeners[#listeners][2]
  end)

  it("caps the time, adds the pass's minutes and mails gold over the limit", function()
    local left = NOW - 60000
    -- 14 hours: 24500 gold, and 736 for the 101 minutes of the pass.
    local player = { id = 7, vip = 3, chapter = 3, gold = 2000001 - 25236, idle_carry = 17,
      logout_at = left, pass_until = left + 101 * 60 + 30 }
    settle(player)
    assert.same({ id = 7, vip = 3, chapter = 3, gold = 2000000, idle_carry = 0, pass_until = left + 6090 }, player)
    assert.same({ { 7, "idle_overflow", { { id = "gold", count = 1 } } } }, mails)
    assert.same({ { player, { { id = "crystal", count = 9 } }, "idle" } }, added)
    assert.same({ { player, 4480 } }, exp)
    assert.same({ { 7, "idle_income", { minutes = 840, gold = 25235, capped = true } } }, pushes)
  end)

  it("pays exactly five minutes with the carry, and nothing for a lapsed pass", function()
    local player = { id = 7, chapter = 2, gold = 2000000 - 83, idle_carry = 40,
      logout_at = NOW - 260, pass_until = NOW - 9000 }
    settle(player)
    assert.same({ id = 7, chapter = 2, gold = 2000000, idle_carry = 0, pass_until = NOW - 9000 }, player)
    assert.same({}, mails)
    assert.same({}, added)
    assert.same({ { player, 16 } }, exp)
    assert.same({ { 7, "idle_income", { minutes = 5, gold = 83, capped = false } } }, pushes)
  end)

  it("pays an old save eight hours at the first chapter's rate", function()
    local player = { id = 7, gold = 50, logout_at = NOW - 8 * 3600 }
    settle(player)
    assert.same({ id = 7, gold = 4850, idle_carry = 0 }, player)
    assert.same({}, added)
    assert.same({ { 7, "idle_income", { minutes = 480, gold = 4800, capped = false } } }, pushes)
  end)

  it("carries odd seconds and drops one item at ninety minutes, under a running pass", function()
    local player = { id = 7, chapter = 2, gold = 50, logout_at = NOW - 5447, pass_until = NOW + 9000 }
    settle(player)
    assert.same({ id = 7, chapter = 2, gold = 1925, idle_carry = 47, pass_until = NOW + 9000 }, player)
    assert.same({ { player, { { id = "ore", count = 1 } }, "idle" } }, added)
    assert.same({ { 7, "idle_income", { minutes = 90, gold = 1875, capped = false } } }, pushes)
  end)
end)
