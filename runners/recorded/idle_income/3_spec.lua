describe("idle income at login", function()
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

  local NOW, HOUR = 1728000000, 3600
  local login
  before_each(function()
    local listeners = {}
    mock.clock(NOW)
    mock.module("core.event", { on = function(name, fn) listeners[name] = fn end })
    mock.module("model.player", { add_exp = record("exp") })
    mock.module("service.bag", { add = record("add") })
    mock.module("service.mail", { send = record("mail") })
    mock.module("service.push", { to_player = record("push") })
    mock.fresh("reward.idle")
    login = listeners.login
  end)

  it("pays from five minutes, with nothing for an expired pass", function()
    local player = { id = 7, gold = 1999950, logout_at = NOW - 300, pass_until = NOW - 9000 }
    login(player)
    assert.same({ id = 7, gold = 2000000, idle_carry = 0, pass_until = NOW - 9000 }, player)
    assert.same({ { 7, "idle_income", { minutes = 5, gold = 50, capped = false } } }, calls.push)
    assert.same({ { player, 7 } }, calls.exp)
    assert.same({}, calls.mail)
    assert.same({}, calls.add)
  end)

  it("caps the time by vip level and mails gold over the cap", function()
    local player = { id = 7, vip = 2, chapter = 3, gold = 1973751, logout_at = NOW - 12 * HOUR - 1,
      pass_until = NOW + HOUR }
    login(player)
    assert.equal(2000000, player.gold)
    assert.equal(0, player.idle_carry)
    assert.same({ { 7, "idle_overflow", { { id = "gold", count = 1 } } } }, calls.mail)
    assert.same({ { player, { { id = "crystal", count = 8 } }, "idle" } }, calls.add)
    assert.same({ { 7, "idle_income", { minutes = 720, gold = 26249, capped = true } } }, calls.push)
    assert.same({ { player, 3840 } }, calls.exp)
  end)

  it("carries odd seconds and boosts only the minutes the pass covered", function()
    local logout = NOW - 179 * 60 + 10
    local player = { id = 7, chapter = 2, gold = 5, logout_at = logout, idle_carry = 35,
      pass_until = logout + 100 * 60 + 30 }
    login(player)
    assert.equal(3404, player.gold)
    assert.equal(25, player.idle_carry)
    assert.same({ { player, { { id = "ore", count = 1 } }, "idle" } }, calls.add)
    assert.same({ { 7, "idle_income", { minutes = 179, gold = 3399, capped = false } } }, calls.push)
    assert.same({ { player, 596 } }, calls.exp)
  end)

  it("is not capped at exactly eight hours, and drops nothing in chapter one", function()
    login({ id = 7, gold = 0, logout_at = NOW - 8 * HOUR })
    assert.same({ { 7, "idle_income", { minutes = 480, gold = 4800, capped = false } } }, calls.push)
    assert.same({}, calls.add)
  end)
end)
