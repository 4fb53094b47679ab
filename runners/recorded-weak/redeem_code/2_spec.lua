local E = require("core.errcode")

local RESET = 1727989200 -- game day 20000, a Friday, begins: 05:00 at UTC+8
local NOW = RESET + 7 * 3600

-- Replaces a collaborator's function, and returns the list of its calls' arguments.
local function capture(module, name, answer)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = { ... }
    if answer then
      return answer(...)
    end
  end)
  return calls
end

describe("gift_code.redeem", function()
  local gift_code, reply, calls, mails
  local ITEMS = { { id = "ore", count = 3 } }

  before_each(function()
    mock.clock(NOW)
    capture("core.router", "register")
    mails = capture("service.mail", "send")
    calls = capture("core.rpc", "call", function(_, method)
      return method == "consume" or reply
    end)
    gift_code = mock.fresh("reward.gift_code")
  end)

  it("redeems a first code with every limit just met", function()
    reply = { batch = { id = "b", items = ITEMS, expires_at = NOW, min_level = 10 } }
    local player = { id = 7, level = 10, codes = { locked_until = NOW, misses = 3 } }
    assert.same({ { batch = "b" } }, { gift_code.redeem(player, " abcd-1234") })
    assert.same({ locked_until = NOW, used = { b = 1 } }, player.codes)
    assert.same({ codes = true }, player.dirty)
    assert.same({ { "code_centre", "lookup", "ABCD1234" }, { "code_centre", "consume", "ABCD1234", 7 } }, calls)
    assert.same({ { 7, "gift_code", ITEMS } }, mails)
  end)

  it("locks the player out at the fifth unknown code", function()
    reply = {}
    local player = { id = 7, level = 10, codes = { misses = 4 } }
    assert.same({ nil, E.BAD_CODE }, { gift_code.redeem(player, "ABCD-EFGH-1234-5678") })
    assert.same({ locked_until = NOW + 600 }, player.codes)
    assert.same({}, mails)
  end)

  it("counts a first unknown code", function()
    reply = {}
    local player = { id = 7, level = 10, codes = {} }
    assert.same({ nil, E.BAD_CODE }, { gift_code.redeem(player, "ABCD12345") })
    assert.same({ misses = 1 }, player.codes)
  end)

  it("allows one code of a batch by default", function()
    reply = { batch = { id = "b", items = ITEMS } }
    local player = { id = 7, level = 10, codes = { misses = 2, used = { b = 1 } } }
    assert.same({ nil, E.LIMIT_REACHED }, { gift_code.redeem(player, "ABCD12345") })
    assert.same({ id = 7, level = 10, codes = { used = { b = 1 } } }, player)
    assert.same({ { "code_centre", "lookup", "ABCD12345" } }, calls)
    assert.same({}, mails)
  end)
end)
