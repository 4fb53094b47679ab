local function copy(value)
  if type(value) ~= "table" then
    return value
  end
  local result = {}
  for key, item in pairs(value) do
    result[key] = copy(item)
  end
  return result
end

-- Replaces a function for one test; returns the list of its calls, with arguments as they were then.
local function record(module, name, behaviour)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = copy({ ... })
    if behaviour then
      return behaviour(...)
    end
  end)
  return calls
end

describe("idle income", function()
  local NOW, H, CAP = 1700000000, 3600, 2000000
  local login, player, pushes, mails, ledger
  local function given(away, fields)
    player = { id = 7, level = 60, exp = 0, gold = 50, bag = {}, logout_at = away and NOW - away }
    for key, value in pairs(fields or {}) do
      player[key] = value
    end
  end
  local function paid(minutes, gold, capped)
    local before = player.gold
    login(player)
    assert.same({ { 7, "idle_income", { minutes = minutes, gold = gold, capped = capped or false } } }, pushes)
    assert.equal(before + gold, player.gold)
    assert.is_nil(player.logout_at)
  end
  before_each(function()
    mock.clock(NOW)
    local listeners = {}
    record("core.event", "on", function(name, fn) listeners[name] = fn end)
    record("core.event", "emit")
    pushes, mails = record("service.push", "to_player"), record("service.mail", "send")
    ledger = record("core.rpc", "send")
    mock.fresh("reward.idle")
    login = listeners.login
  end)

  it("pays nothing without a logout or under five minutes", function()
    for _, case in ipairs({ {}, { 299 }, { 280, { idle_carry = 19 } } }) do
      given(case[1], case[2])
      local before = copy(player)
      login(player)
      assert.same(before, player)
    end
    assert.same({}, pushes)
  end)
  it("pays from five minutes", function()
    given(300)
    paid(5, 50)
    assert.same({ id = 7, level = 60, exp = 7, gold = 100, bag = {}, idle_carry = 0, dirty = { base = true } }, player)
    assert.same({}, mails)
  end)
  it("adds the carried seconds", function()
    given(280, { idle_carry = 25 })
    paid(5, 50)
    assert.equal(5, player.idle_carry)
  end)
  it("rounds down and carries odd seconds", function()
    given(7 * 60 + 59, { chapter = 2 })
    paid(7, 116)
    assert.equal(59, player.idle_carry)
    assert.equal(23, player.exp)
  end)
  it("is not capped at exactly eight hours", function()
    given(8 * H)
    paid(480, 4800)
    assert.equal(720, player.exp)
    assert.same({}, ledger)
  end)
  it("drops the carry past the cap", function()
    given(8 * H + 1)
    paid(480, 4800, true)
    assert.equal(0, player.idle_carry)
  end)
  it("adds two hours for each vip level", function()
    given(30 * H + 17, { vip = 3, chapter = 3 })
    paid(840, 24500, true)
    assert.equal(4480, player.exp)
    assert.same({ crystal = 9 }, player.bag)
  end)
  -- seconds away, seconds of pass after logout, minutes, gold
  for _, c in ipairs({ { H, 9 * H, 60, 2187 }, { H, 1859, 60, 1968 }, { H, 1800, 60, 1968 }, { H, 60, 60, 1757 },
    { H, 59, 60, 1750 }, { H, -H, 60, 1750 }, { 20 * H, 15 * H, 480, 17500, true } }) do
    it(("pays %d s away with %d s of pass"):format(c[1], c[2]), function()
      given(c[1], { chapter = 3, pass_until = NOW - c[1] + c[2] })
      paid(c[3], c[4], c[5])
      assert.equal(320 * c[3] // 60, player.exp)
    end)
  end
  it("fills up to the gold cap without mail", function()
    given(H, { gold = CAP - 600 })
    paid(60, 600)
    assert.same({}, mails)
  end)
  for _, over in ipairs({ 1, 250, 600 }) do
    it("mails an overflow of " .. over, function()
      given(H, { gold = CAP - 600 + over })
      paid(60, 600 - over)
      assert.same({ { 7, "idle_overflow", { { id = "gold", count = over } } } }, mails)
    end)
  end
  for _, c in ipairs({ { 89 }, { 90, 1 }, { 179, 1 }, { 180, 2 } }) do
    it("drops items for " .. c[1] .. " minutes", function()
      given(c[1] * 60, { chapter = 2 })
      login(player)
      assert.same({ ore = c[2] }, player.bag)
      assert.same(c[2] and { { "ledger", "item", 7, "ore", c[2], "idle" } } or {}, ledger)
    end)
  end
end)
