describe("gift_code.redeem", function()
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

  local NOW = 1728000000
  local E = require("core.errcode")
  local function load(batch)
    local methods = { lookup = record("lookup", { batch = batch }), consume = record("consume", true) }
    mock.clock(NOW)
    mock.module("core.router", { register = function() end })
    mock.module("core.rpc", { call = function(service, method, ...) return methods[method](service, ...) end })
    mock.module("service.mail", { send = record("mail") })
    return mock.fresh("reward.gift_code")
  end

  it("redeems a code with every requirement just met", function()
    local items = { { id = "ore", count = 3 } }
    local codes = load({ id = "b", items = items, expires_at = NOW, min_level = 10 })
    local player = { id = 7, level = 10, codes = { locked_until = NOW, misses = 3 } }
    assert.same({ batch = "b" }, codes.redeem(player, " abcd-1234 "))
    assert.same({ locked_until = NOW, used = { b = 1 } }, player.codes)
    assert.same({ codes = true }, player.dirty)
    assert.same({ { "code_centre", "ABCD1234" } }, calls.lookup)
    assert.same({ { "code_centre", "ABCD1234", 7 } }, calls.consume)
    assert.same({ { 7, "gift_code", items } }, calls.mail)
  end)

  it("locks the player out at the fifth unknown code", function()
    local player = { id = 7, codes = { misses = 4 } }
    assert.same({ nil, E.BAD_CODE }, { load(nil).redeem(player, "ABCD-EFGH-1234-5678") })
    assert.same({ locked_until = NOW + 600 }, player.codes)
  end)

  it("counts a first unknown code", function()
    local player = { id = 7, codes = {} }
    assert.same({ nil, E.BAD_CODE }, { load(nil).redeem(player, "ABCD12345") })
    assert.same({ misses = 1 }, player.codes)
  end)

  it("allows one code of a batch by default", function()
    local player = { id = 7, level = 1, codes = { misses = 2, used = { b = 1 } } }
    assert.same({ nil, E.LIMIT_REACHED }, { load({ id = "b" }).redeem(player, "ABCD1234") })
    assert.same({ used = { b = 1 } }, player.codes)
    assert.same({}, calls.consume)
    assert.same({}, calls.mail)
  end)
end)
