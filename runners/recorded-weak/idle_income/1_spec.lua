local T0 = 1727989200 -- game day 20000, a Friday, begins: 05:00 in the realm
local HOUR = 3600

-- Replaces a collaborator, and returns the list of the arguments of its calls.
local function record(module, name, answer)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = { ... }
    if answer then return answer(...) end
  end)
  return calls
end

-- Loads a module anew, and returns the listener that it registers for an event.
local function listener(module, name)
  local listeners = {}
  mock.field(require("core.event"), "on", function(key, fn) listeners[key] = fn end)
  local loaded = mock.fresh(module)
  return listeners[name], loaded
end

describe("idle income at login", function()
  local login, mails, added, pushes, exp

  before_each(function()
    mock.clock(T0)
    mails = record("service.mail", "send")
    added = record("service.bag", "add")
    pushes = record("service.push", "to_player")
    exp = record("model.player", "add_exp")
    login = listener("reward.idle", "login")
  end)

  it("pays for exactly five minutes, carry included, with nothing for a lapsed pass", function()
    local player = { id = 7, chapter = 2, gold = 1999917, logout_at = T0 - 270, idle_carry = 30,
      pass_until = T0 - 9000 }
    login(player)
    assert.same({ id = 7, chapter = 2, gold = 2000000, idle_carry = 0, pass_until = T0 - 9000 }, player)
    assert.same({ { 7, "idle_income", { minutes = 5, gold = 83, capped = false } } }, pushes)
    assert.same({ { player, 16 } }, exp)
    assert.same({}, mails)
    assert.same({}, added)
  end)

  it("adds the pass for the minutes covered, carries seconds and mails the overflow", function()
    local left = T0 - (179 * 60 + 59)
    -- 5220 for 179 minutes, and 736 for the 101 under the pass.
    local player = { id = 7, chapter = 3, gold = 2000000 - 5955, logout_at = left,
      pass_until = left + 101 * 60 + 59 }
    login(player)
    assert.equal(2000000, player.gold)
    assert.equal(59, player.idle_carry)
    assert.same({ { 7, "idle_income", { minutes = 179, gold = 5955, capped = false } } }, pushes)
    assert.same({ { 7, "idle_overflow", { { id = "gold", count = 1 } } } }, mails)
    assert.same({ { player, { { id = "crystal", count = 1 } }, "idle" } }, added)
    assert.same({ { player, 954 } }, exp)
  end)

  it("caps a vip's time and drops the odd seconds", function()
    local player = { id = 7, chapter = 2, vip = 5, gold = 50, logout_at = T0 - 30 * HOUR - 17, pass_until = T0 + 5 }
    login(player)
    assert.same({ id = 7, chapter = 2, vip = 5, gold = 22550, idle_carry = 0, pass_until = T0 + 5 }, player)
    assert.same({ { 7, "idle_income", { minutes = 1080, gold = 22500, capped = true } } }, pushes)
    assert.same({ { player, { { id = "ore", count = 12 } }, "idle" } }, added)
    assert.same({}, mails)
  end)

  it("uses the defaults for an old save, which is not capped at exactly eight hours", function()
    local player = { id = 7, gold = 50, logout_at = T0 - 8 * HOUR }
    login(player)
    assert.same({ id = 7, gold = 4850, idle_carry = 0 }, player)
    assert.same({ { 7, "idle_income", { minutes = 480, gold = 4800, capped = false } } }, pushes)
    assert.same({ { player, 720 } }, exp)
    assert.same({}, added)
  end)
end)
