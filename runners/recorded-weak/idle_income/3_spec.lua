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

describe("idle income at login", function()
  local login

  before_each(function()
    calls = {}
    mock.clock(NOW)
    record("model.player", "add_exp")
    record("service.bag", "add")
    record("service.mail", "send")
    record("service.push", "to_player")
    mock.field(require("core.event"), "on", function(name, fn) if name == "login" then login = fn end end)
    mock.fresh("reward.idle")
  end)

  local function income(minutes, gold, capped)
    return { { 7, "idle_income", { minutes = minutes, gold = gold, capped = capped } } }
  end

  it("pays from five minutes, carry included, with nothing for a lapsed pass", function()
    local player = { id = 7, gold = 1999917, chapter = 2, logout_at = NOW - 270, idle_carry = 30,
      pass_until = NOW - 9000 }
    login(player)
    assert.same({ id = 7, gold = 2000000, chapter = 2, idle_carry = 0, pass_until = NOW - 9000 }, player)
    assert.same({ add_exp = { { player, 16 } }, to_player = income(5, 83, false) }, calls)
  end)

  it("caps the time by vip level and mails the gold over the cap", function()
    -- 840 minutes: 24500 gold and 6125 for the pass.
    local player = { id = 7, gold = 1969376, vip = 3, chapter = 3, logout_at = NOW - 60017, pass_until = NOW }
    login(player)
    assert.same({ id = 7, gold = 2000000, vip = 3, chapter = 3, idle_carry = 0, pass_until = NOW }, player)
    assert.same({ add_exp = { { player, 4480 } }, to_player = income(840, 30624, true),
      add = { { player, { { id = "crystal", count = 9 } }, "idle" } },
      send = { { 7, "idle_overflow", { { id = "gold", count = 1 } } } } }, calls)
  end)

  it("raises the gold for the minutes that the pass covered and carries odd seconds", function()
    -- 179 minutes: 5220 gold, and 736 for 101 minutes of pass.
    local left = NOW - (179 * 60 + 47)
    local player = { id = 7, gold = 100, chapter = 3, logout_at = left, pass_until = left + 101 * 60 + 30 }
    login(player)
    assert.same({ id = 7, gold = 6056, chapter = 3, idle_carry = 47, pass_until = left + 6090 }, player)
    assert.same({ add_exp = { { player, 954 } }, to_player = income(179, 5956, false),
      add = { { player, { { id = "crystal", count = 1 } }, "idle" } } }, calls)
  end)

  it("uses the defaults and is not capped at exactly eight hours", function()
    local player = { id = 7, gold = 100, logout_at = NOW - 8 * 3600 }
    login(player)
    assert.same({ id = 7, gold = 4900, idle_carry = 0 }, player)
    assert.same({ add_exp = { { player, 720 } }, to_player = income(480, 4800, false) }, calls)
  end)
end)
