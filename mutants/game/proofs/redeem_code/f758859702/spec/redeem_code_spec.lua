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

  it("counts unknown codes whose lookups overlap", function()
    player.codes.misses = 3
    centre.lookup = function(code)
      if code == CODE then
        refused(E.BAD_CODE, "WXYZ5678WXYZ")
      end
      return {}
    end
    refused(E.BAD_CODE, CODE)
    assert.equal(NOW + 600, player.codes.locked_until)
  end)
end)
