-- Replaces a collaborator for the current test and returns the list of its calls.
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

local NOW, HOUR = 1728000000, 3600

describe("idle income at login", function()
  local login, mailed, added, pushed, exp

  before_each(function()
    mock.clock(NOW)
    mailed, added = record("service.mail", "send"), record("service.bag", "add")
    pushed, exp = record("service.push", "to_player"), record("model.player", "add_exp")
    local listeners = {}
    record("core.event", "on", function(name, listener) listeners[name] = listener end)
    mock.fresh("reward.idle")
    login = listeners.login
  end)

  it("pays from five minutes with the carry, and nothing extra for a lapsed pass", function()
    local player = { id = 7, gold = 1999917, chapter = 2, logout_at = NOW - 270, idle_carry = 30,
      pass_until = NOW - HOUR }
    login(player)
    assert.same({ id = 7, gold = 2000000, chapter = 2, idle_carry = 0, pass_until = NOW - HOUR }, player)
    assert.same({ { 7, "idle_income", { minutes = 5, gold = 83, capped = false } } }, pushed)
    assert.same({ { player, 16 } }, exp)
    assert.same({}, mailed)
    assert.same({}, added)
  end)

  it("pays a partly covering pass and a drop, and mails the gold above the cap", function()
    local left = NOW - (179 * 60 + 59)
    -- 5220 for 179 minutes and 736 for the 101 that the pass covered.
    local player = { id = 7, gold = 2000000 - 5955, chapter = 3, logout_at = left, pass_until = left + 101 * 60 + 30 }
    login(player)
    assert.same({ 2000000, 59 }, { player.gold, player.idle_carry })
    assert.same({ { 7, "idle_income", { minutes = 179, gold = 5955, capped = false } } }, pushed)
    assert.same({ { 7, "idle_overflow", { { id = "gold", count = 1 } } } }, mailed)
    assert.same({ { player, { { id = "crystal", count = 1 } }, "idle" } }, added)
    assert.same({ { player, 954 } }, exp)
  end)

  it("caps the time by vip level and drops the odd seconds", function()
    local player = { id = 7, gold = 5, vip = 2, chapter = 2, logout_at = NOW - 12 * HOUR - 1, pass_until = NOW + HOUR }
    login(player)
    assert.same({ 15005, 0 }, { player.gold, player.idle_carry })
    assert.same({ { 7, "idle_income", { minutes = 720, gold = 15000, capped = true } } }, pushed)
    assert.same({ { player, { { id = "ore", count = 8 } }, "idle" } }, added)
  end)

  it("pays an old save exactly eight hours at the first chapter's rate", function()
    local player = { id = 7, gold = 5, logout_at = NOW - 8 * HOUR }
    login(player)
    assert.same({ id = 7, gold = 4805, idle_carry = 0 }, player)
    assert.same({ { 7, "idle_income", { minutes = 480, gold = 4800, capped = false } } }, pushed)
    assert.same({ { player, 720 } }, exp)
    assert.same({}, added)
  end)
end)
