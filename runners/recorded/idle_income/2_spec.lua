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

describe("idle income at login", function()
  local NOW = 1728000000
  local settle, pushes, mails, added, exp

  before_each(function()
    mock.clock(NOW)
    pushes = record("service.push", "to_player")
    mails = record("service.mail", "send")
    added = record("service.bag", "add")
    exp = record("model.player", "add_exp")
    record("core.event", "on", function(name, listener)
      if name == "login" then settle = listener end
    end)
    mock.fresh("reward.idle")
  end)

  it("caps the time by vip level, adds the covered pass bonus and mails the overflow", function()
    local logout = NOW - 50000
    local player = { id = 7, vip = 2, chapter = 3, gold = 1978272, logout_at = logout, pass_until = logout + 6059 }
    settle(player)
    -- 720 minutes pay 21000, and the 100 that the pass covered 729 more: one over the cap.
    assert.same({ { 7, "idle_income", { minutes = 720, gold = 21728, capped = true } } }, pushes)
    assert.same({ { 7, "idle_overflow", { { id = "gold", count = 1 } } } }, mails)
    assert.same({ { player, { { id = "crystal", count = 8 } }, "idle" } }, added)
    assert.same({ { player, 3840 } }, exp)
    assert.equal(2000000, player.gold)
    assert.equal(0, player.idle_carry)
    assert.is_nil(player.logout_at)
  end)

  it("counts carried seconds, rounds down and carries the rest", function()
    local player = { id = 7, chapter = 2, gold = 1996271, logout_at = NOW - 10735, idle_carry = 50,
      pass_until = NOW + 9999 }
    settle(player)
    -- 179 minutes pay 2983 and the pass 745 more: one short of the cap.
    assert.same({ { 7, "idle_income", { minutes = 179, gold = 3728, capped = false } } }, pushes)
    assert.same({ { player, { { id = "ore", count = 1 } }, "idle" } }, added)
    assert.same({ { player, 596 } }, exp)
    assert.same({}, mails)
    assert.equal(1999999, player.gold)
    assert.equal(45, player.idle_carry)
  end)

  it("pays an old save for exactly eight hours, up to exactly the gold cap", function()
    local player = { id = 7, gold = 1995200, logout_at = NOW - 28800 }
    settle(player)
    assert.same({ { 7, "idle_income", { minutes = 480, gold = 4800, capped = false } } }, pushes)
    assert.same({ id = 7, gold = 2000000, idle_carry = 0 }, player)
    assert.same({}, added)
    assert.same({}, mails)
  end)

  it("pays from five minutes, with no drop and nothing for a lapsed pass", function()
    local player = { id = 7, chapter = 2, gold = 10, logout_at = NOW - 300, pass_until = NOW - 9000 }
    settle(player)
    assert.same({ { 7, "idle_income", { minutes = 5, gold = 83, capped = false } } }, pushes)
    assert.equal(93, player.gold)
    assert.same({}, added)
  end)
end)
