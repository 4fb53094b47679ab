local E = require("core.errcode")

describe("gift_code.redeem", function()
  local NOW, ID, CODE = 1700000000, 4242, "ABCD1234EFGH"
  local gift_code, player, batch, centre, mails

  before_each(function()
    mails = {}
    player = { id = ID, level = 10, codes = {} }
    batch = { id = "spring", items = { { id = 101, count = 3 } } }
    centre = {
      lookup = function() return { batch = batch } end,
      consume = function() return true end,
    }
    mock.module("core.clock", { now = function() return NOW end })
    mock.module("core.router", { register = function() end })
    mock.module("core.rpc", { call = function(_, method, ...) return centre[method](...) end })
    mock.module("service.mail", { send = function(...) mails[#mails + 1] = { ... } end })
    gift_code = mock.fresh("reward.gift_code")
  end)

  local function refused(expected, text)
    local result, err = gift_code.redeem(player, text)
    assert.is_nil(result)
    assert.equal(expected, err)
  end

  it("leaves the state alone while locked", function()
    player.codes = { locked_until = NOW + 100, misses = 1 }
    refused(E.TOO_FAST, CODE)
    assert.same({ locked_until = NOW + 100, misses = 1 }, player.codes)
  end)

  it("checks the length after a lock has ended", function()
    player.codes.locked_until = NOW - 100
    refused(E.BAD_CODE, "ABC")
    refused(E.BAD_CODE, ("A"):rep(17))
  end)

  it("reports an unanswered lookup after a lock has ended", function()
    player.codes.locked_until = NOW - 100
    centre.lookup = function() return nil end
    refused(E.BUSY, CODE)
  end)

  it("checks expiry after a lock has ended", function()
    player.codes.locked_until = NOW - 100
    batch.expires_at = NOW - 1
    refused(E.EXPIRED, CODE)
  end)

  it("checks the level after a lock has ended", function()
    player.codes.locked_until = NOW - 100
    batch.min_level = 11
    refused(E.LEVEL_TOO_LOW, CODE)
  end)
end)
