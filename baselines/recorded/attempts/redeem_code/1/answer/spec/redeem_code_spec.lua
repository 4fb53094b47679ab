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

local E = require("core.errcode")
local NOW = 1728000000
local ITEMS = { { id = "ore", count = 3 } }

describe("redeem", function()
  local redeem, replies, calls, mailed

  before_each(function()
    mock.clock(NOW)
    mock.module("core.router", { register = function() end })
    replies = { lookup = {}, consume = true }
    calls = record("core.rpc", "call", function(_, method) return replies[method] end)
    mailed = record("service.mail", "send")
    redeem = mock.fresh("reward.gift_code").redeem
  end)

  it("redeems a loosely typed code at the very edge of lock, expiry and level", function()
    replies.lookup.batch = { id = "b", items = ITEMS, expires_at = NOW, min_level = 10 }
    local player = { id = 7, level = 10, codes = { locked_until = NOW, misses = 3 } }
    assert.same({ { batch = "b" } }, { redeem(player, " ab-cd 1234") })
    assert.same({ { "code_centre", "lookup", "ABCD1234" }, { "code_centre", "consume", "ABCD1234", 7 } }, calls)
    assert.same({ locked_until = NOW, used = { b = 1 } }, player.codes)
    assert.same({ codes = true }, player.dirty)
    assert.same({ { 7, "gift_code", ITEMS } }, mailed)
  end)

  it("locks the player out at the fifth unknown code", function()
    local player = { id = 7, level = 10, codes = { misses = 4 } }
    assert.same({ nil, E.BAD_CODE }, { redeem(player, "ABCD-EFGH-1234-5678") })
    assert.same({ locked_until = NOW + 600 }, player.codes)
    assert.same({}, mailed)
  end)

  it("counts a first unknown code", function()
    local player = { id = 7, level = 10, codes = {} }
    assert.same({ nil, E.BAD_CODE }, { redeem(player, "ABCDE12345") })
    assert.same({ misses = 1 }, player.codes)
  end)

  it("allows one code of a batch by default and does not consume another", function()
    replies.lookup.batch = { id = "b", items = ITEMS }
    local player = { id = 7, level = 10, codes = { misses = 2, used = { b = 1 } } }
    assert.same({ nil, E.LIMIT_REACHED }, { redeem(player, "ABCDE12345") })
    assert.same({ used = { b = 1 } }, player.codes)
    assert.equal(1, #calls)
    assert.same({}, mailed)
  end)
end)
