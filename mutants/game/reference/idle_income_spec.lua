local saved = {}

-- With no module given, the next `require` loads the real one afresh.
local function mock(name, module)
  saved[name] = saved[name] or { package.loaded[name] }
  package.loaded[name] = module
end

local function restore()
  for name, entry in pairs(saved) do
    package.loaded[name] = entry[1]
  end
  saved = {}
end

local calls

local function recorder(name)
  calls[name] = {}
  return function(...)
    table.insert(calls[name], { ... })
  end
end

local function with(base, fields)
  for name, value in pairs(fields or {}) do
    base[name] = value
  end
  return base
end

describe("idle income", function()
  local HOUR = 3600
  local now, listeners = 1000000, {}

  local function login(away, fields)
    local p = with({ id = 7, gold = 50, logout_at = away and now - away }, fields)
    listeners.login(p)
    local pushed = calls.push[#calls.push]
    return p, pushed and pushed[3]
  end

  before_each(function()
    calls = {}
    mock("core.clock", { now = function() return now end })
    mock("core.event", { on = function(name, listener) listeners[name] = listener end })
    mock("model.player", { add_exp = recorder("exp") })
    mock("service.bag", { add = recorder("add") })
    mock("service.mail", { send = recorder("mail") })
    mock("service.push", { to_player = recorder("push") })
    mock("reward.idle")
    require("reward.idle")
  end)
  after_each(restore)

  it("pays from five minutes, counting the carry", function()
    assert.same({ id = 7, gold = 50 }, (login(nil)))
    assert.same({ id = 7, gold = 50, logout_at = now - 299 }, (login(299)))
    assert.same({}, calls.push)
    assert.same({ id = 7, gold = 100, idle_carry = 0 }, (login(280, { idle_carry = 20 })))
  end)

  it("pays whole minutes and carries the rest", function()
    local p = login(2 * HOUR + 119)
    assert.same({ id = 7, gold = 1260, idle_carry = 59 }, p)
    assert.same({ { p, 181 } }, calls.exp)
    assert.same({ { 7, "idle_income", { minutes = 121, gold = 1210, capped = false } } }, calls.push)
    assert.same({}, calls.add)
    assert.same({}, calls.mail)
  end)

  it("caps at eight hours and two more for each vip level", function()
    assert.same({ minutes = 480, gold = 4800, capped = false }, select(2, login(8 * HOUR)))
    local p, income = login(8 * HOUR + 1)
    assert.same({ minutes = 480, gold = 4800, capped = true }, income)
    assert.equal(0, p.idle_carry)
    assert.same({ minutes = 840, gold = 8400, capped = true }, select(2, login(99 * HOUR, { vip = 3 })))
  end)

  it("adds a quarter for the minutes that the pass covered", function()
    for _, case in ipairs({ { -HOUR, 0 }, { 59, 0 }, { 200 * 60, 1458 }, { 99 * HOUR, 2187 } }) do
      local p = login(5 * HOUR, { chapter = 3, pass_until = now - 5 * HOUR + case[1] })
      assert.equal(50 + 8750 + case[2], p.gold)
    end
  end)

  it("mails what goes over the gold cap", function()
    assert.equal(2000000, login(HOUR, { gold = 1999400 }).gold)
    assert.same({}, calls.mail)
    local p, income = login(HOUR, { gold = 1999401 })
    assert.same({ 2000000, 599 }, { p.gold, income.gold })
    assert.same({ { 7, "idle_overflow", { { id = "gold", count = 1 } } } }, calls.mail)
  end)

  it("drops an item for every ninety minutes", function()
    login(89 * 60, { chapter = 2 })
    local one, two = login(90 * 60, { chapter = 2 }), login(269 * 60, { chapter = 3 })
    assert.same({
      { one, { { id = "ore", count = 1 } }, "idle" },
      { two, { { id = "crystal", count = 2 } }, "idle" },
    }, calls.add)
  end)

  it("gives no pass bonus for time beyond the cap", function()
    assert.equal(50 + 4800 + 1200, login(20 * HOUR, { pass_until = now + HOUR }).gold)
  end)

  it("counts the pass bonus towards the gold cap", function()
    assert.equal(2000000, login(HOUR, { gold = 1999300, pass_until = now + HOUR }).gold)
    assert.same({ { 7, "idle_overflow", { { id = "gold", count = 50 } } } }, calls.mail)
  end)
end)
