local HOUR, DAY = 3600, 86400
local RESET = 1727989200 -- start of game day 20000: a Friday, 05:00 in the realm (UTC+8)
local NOW = RESET + 7 * HOUR
local clock, sent, emitted, listeners, routes

local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

-- Stops the clock and records what leaves the module under test.
local function isolate()
  clock = mock.clock(NOW)
  sent, emitted, listeners, routes = {}, {}, {}, {}
  mock.field(require("core.rpc"), "send", function(...) sent[#sent + 1] = copy({ ... }) end)
  mock.field(require("core.event"), "emit", function(...) emitted[#emitted + 1] = { ... } end)
  mock.field(require("core.event"), "on", function(name, fn) listeners[name] = fn end)
  mock.field(require("core.router"), "register", function(prefix, handlers) routes[prefix] = handlers end)
end

describe("idle income at login", function()
  before_each(function()
    isolate()
    mock.fresh("reward.idle")
  end)
  local function login(away, fields)
    local player = { id = 7, level = 60, exp = 0, gold = 50, bag = {}, logout_at = away and NOW - away }
    for k, v in pairs(fields or {}) do player[k] = v end
    for i = #sent, 1, -1 do sent[i] = nil end
    listeners.login(player)
    return player
  end
  local function income(minutes, gold, capped)
    return { "gate", "push", 7, "idle_income", { minutes = minutes, gold = gold, capped = capped or false } }
  end
  it("does nothing without a logout", function()
    assert.same({ id = 7, level = 60, exp = 0, gold = 50, bag = {} }, login(nil))
    assert.same({}, sent)
  end)
  it("does nothing under five minutes", function()
    assert.same({ id = 7, level = 60, exp = 0, gold = 50, bag = {}, logout_at = NOW - 299 }, login(299))
    assert.same({}, sent)
  end)
  it("pays from five minutes", function()
    assert.same({ id = 7, level = 60, exp = 7, gold = 100, bag = {}, idle_carry = 0, dirty = { base = true } }, login(300))
    assert.same({ income(5, 50) }, sent)
  end)
  it("counts the carry", function()
    assert.equal(5, login(270, { idle_carry = 35 }).idle_carry)
    assert.same({ income(5, 50) }, sent)
  end)
  it("rounds down at the chapter's rates", function()
    local player = login(7 * 60 + 59, { chapter = 2 })
    assert.same({ 166, 23, 59 }, { player.gold, player.exp, player.idle_carry })
    assert.same({ income(7, 116) }, sent)
  end)
  it("caps at eight hours and drops the carry", function()
    login(8 * HOUR)
    assert.same({ income(480, 4800) }, sent)
    local player = login(8 * HOUR + 1)
    assert.same({ income(480, 4800, true) }, sent)
    assert.same({ 0, 720, {} }, { player.idle_carry, player.exp, player.bag })
  end)
  it("adds two hours for each vip level", function()
    login(DAY, { vip = 3 })
    assert.same({ income(840, 8400, true) }, sent)
  end)
  for _, c in ipairs({ { -HOUR, 0 }, { 0, 0 }, { 59, 0 }, { 60, 7 }, { 1859, 218 }, { HOUR, 437 }, { DAY, 437 } }) do
    it(("raises gold for a pass that ends %d s after logout"):format(c[1]), function()
      local player = login(HOUR, { chapter = 3, pass_until = NOW - HOUR + c[1] })
      assert.same({ income(60, 1750 + c[2]) }, sent)
      assert.same({ 1800 + c[2], 320 }, { player.gold, player.exp })
    end)
  end
  it("limits the pass to the capped minutes", function()
    login(DAY, { pass_until = NOW })
    assert.same({ income(480, 6000, true) }, sent)
  end)
  it("sends no mail exactly at the gold cap", function()
    assert.equal(2000000, login(HOUR, { gold = 1999400 }).gold)
    assert.same({ income(60, 600) }, sent)
  end)
  it("mails gold over the cap", function()
    for _, over in ipairs({ 1, 250 }) do
      assert.equal(2000000, login(HOUR, { gold = 1999400 + over }).gold)
      assert.same({ { "mail", "deliver", 7, { template = "idle_overflow", items = { { id = "gold", count = over } },
        expires_at = NOW + 30 * DAY } }, income(60, 600 - over) }, sent)
    end
  end)
  it("drops an item every 90 minutes", function()
    assert.same({}, login(89 * 60, { chapter = 2 }).bag)
    assert.same({ ore = 1 }, login(90 * 60, { chapter = 2 }).bag)
    assert.same({ crystal = 2 }, login(269 * 60, { chapter = 3 }).bag)
    assert.same({ "ledger", "item", 7, "crystal", 2, "idle" }, sent[1])
  end)
  it("levels the player up", function()
    local player = login(2 * HOUR, { level = 1 })
    assert.same({ 2, 80 }, { player.level, player.exp })
  end)
end)
