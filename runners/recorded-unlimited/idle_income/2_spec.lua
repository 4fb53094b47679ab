local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

-- Replaces a collaborator's function; returns the list of argument lists it is called with.
local function record(module, name, answer)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = copy({ ... })
    if answer then return answer(...) end
  end)
  return calls
end

-- Loads a module anew; also returns the routes and listeners that it registers.
local function boot(name)
  local hooks = {}
  mock.field(require("core.router"), "register", function(prefix, handlers)
    for key, handler in pairs(handlers) do hooks[prefix .. "." .. key] = handler end
  end)
  mock.field(require("core.event"), "on", function(key, listener) hooks[key] = listener end)
  return mock.fresh(name), hooks
end

describe("idle income", function()
  local NOW, H, CAP = 1728000000, 3600, 2000000
  local settle, player, pushes, mails, adds, exps
  before_each(function()
    mock.clock(NOW)
    pushes, mails = record("service.push", "to_player"), record("service.mail", "send")
    adds, exps = record("service.bag", "add"), record("model.player", "add_exp")
    settle = select(2, boot("reward.idle")).login
    player = { id = 7, gold = 50 }
  end)
  local function away(seconds)
    player.logout_at = NOW - seconds
    settle(player)
  end
  local function paid(minutes, gold, capped)
    assert.same({ { 7, "idle_income", { minutes = minutes, gold = gold, capped = capped } } }, pushes)
  end

  it("does nothing without a logout or under five minutes", function()
    settle(player)
    assert.same({ id = 7, gold = 50 }, player)
    away(299)
    assert.same({ id = 7, gold = 50, logout_at = NOW - 299 }, player)
    assert.same({ {}, {}, {}, {} }, { pushes, mails, adds, exps })
  end)
  it("pays from five minutes", function()
    away(300)
    paid(5, 50, false)
    assert.same({ id = 7, gold = 100, idle_carry = 0 }, player)
    assert.equal(1, #exps)
    assert.same({ 7, 7 }, { exps[1][1].id, exps[1][2] })
    assert.same({ {}, {} }, { mails, adds })
  end)
  it("counts and keeps odd seconds, and rounds down", function()
    player.idle_carry, player.chapter = 50, 2
    away(309)
    paid(5, 83, false)
    assert.equal(59, player.idle_carry)
    assert.equal(16, exps[1][2])
  end)
  it("lets the carry reach the minimum", function()
    player.idle_carry = 10
    away(290)
    paid(5, 50, false)
  end)
  it("is not capped at exactly eight hours", function()
    away(8 * H)
    paid(480, 4800, false)
    assert.equal(720, exps[1][2])
    assert.same({}, adds)
  end)
  it("caps past eight hours and drops the carry", function()
    player.idle_carry = 1
    away(8 * H)
    paid(480, 4800, true)
    assert.equal(0, player.idle_carry)
  end)
  it("adds two hours for each vip level", function()
    player.vip, player.chapter = 3, 3
    away(30 * H + 7)
    paid(840, 24500, true)
    assert.equal(4480, exps[1][2])
    assert.same({ { id = "crystal", count = 9 } }, adds[1][2])
  end)
  for _, c in ipairs({ { -H, 0 }, { 0, 0 }, { 59, 0 }, { 60, 7 }, { H + 59, 437 }, { 4 * H, 1750 }, { 9 * H, 1750 } }) do
    it("adds the bonus for a pass ending " .. c[1] .. "s after logout", function()
      player.chapter, player.pass_until = 3, NOW - 4 * H + c[1]
      away(4 * H)
      paid(240, 7000 + c[2], false)
      assert.equal(7050 + c[2], player.gold)
      assert.equal(1280, exps[1][2])
    end)
  end
  for _, over in ipairs({ 0, 1, 250, 600 }) do
    it("mails an overflow of " .. over, function()
      player.gold = CAP - 600 + over
      away(H)
      paid(60, 600 - over, false)
      assert.equal(CAP, player.gold)
      assert.same(over > 0 and { { 7, "idle_overflow", { { id = "gold", count = over } } } } or {}, mails)
    end)
  end
  it("drops nothing under ninety minutes", function()
    player.chapter = 2
    away(89 * 60)
    assert.same({}, adds)
  end)
  for _, c in ipairs({ { 90, 1 }, { 179, 1 }, { 180, 2 } }) do
    it("drops items after " .. c[1] .. " minutes", function()
      player.chapter = 2
      away(c[1] * 60)
      assert.equal(1, #adds)
      assert.same({ 7, { { id = "ore", count = c[2] } }, "idle" }, { adds[1][1].id, adds[1][2], adds[1][3] })
    end)
  end
end)
