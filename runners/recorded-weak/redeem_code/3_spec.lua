local NOW = 1728000000 -- Friday 08:00 in the realm; game day 20000 began three hours ago
local calls

-- Replaces a collaborator's function, and notes its arguments under calls[name].
local function record(module, name, answer)
  mock.field(require(module), name, function(...)
    calls[name] = calls[name] or {}
    table.insert(calls[name], { ... })
    if answer then
      return answer(...)
    end
  end)
end

describe("gift_code.redeem", function()
  local E = require("core.errcode")
  local ITEMS = { { id = "ore", count = 5 } }
  local redeem, batch

  before_each(function()
    calls, batch = {}, nil
    mock.clock(NOW)
    mock.module("core.router", { register = function() end })
    record("core.rpc", "call", function(_, method) return method == "consume" or { batch = batch } end)
    record("model.player", "touch")
    record("service.mail", "send")
    redeem = mock.fresh("reward.gift_code").redeem
  end)

  it("redeems a code with every limit just met", function()
    batch = { id = "b", items = ITEMS, expires_at = NOW, min_level = 10, per_player = 4 }
    local player = { id = 7, level = 10, codes = { locked_until = NOW, misses = 3, used = { b = 3, z = 1 } } }
    assert.same({ { batch = "b" } }, { redeem(player, " abcd-ef12 ") })
    assert.same({ locked_until = NOW, used = { b = 4, z = 1 } }, player.codes)
    assert.same({ call = { { "code_centre", "lookup", "ABCDEF12" }, { "code_centre", "consume", "ABCDEF12", 7 } },
      touch = { { player, "codes" } }, send = { { 7, "gift_code", ITEMS } } }, calls)
  end)

  it("records a first use of a sixteen-character code", function()
    batch = { id = "b", items = ITEMS }
    local player = { id = 7, level = 1, codes = {} }
    assert.same({ { batch = "b" } }, { redeem(player, "AAAA-BBBB-CCCC-DDDD") })
    assert.same({ used = { b = 1 } }, player.codes)
  end)

  it("locks the player out at the fifth unknown code", function()
    local player = { id = 7, level = 1, codes = { misses = 4 } }
    assert.same({ nil, E.BAD_CODE }, { redeem(player, "ABCDEFGH12") })
    assert.same({ locked_until = NOW + 600 }, player.codes)
    assert.same({ { "code_centre", "lookup", "ABCDEFGH12" } }, calls.call)
    assert.is_nil(calls.send)
  end)

  it("allows one use of a batch by default", function()
    batch = { id = "b", items = ITEMS, expires_at = NOW + 50, min_level = 3 }
    local player = { id = 7, level = 9, codes = { misses = 2, used = { b = 1 } } }
    assert.same({ nil, E.LIMIT_REACHED }, { redeem(player, "ABCDEFGH12") })
    assert.same({ used = { b = 1 } }, player.codes)
    assert.same({ { "code_centre", "lookup", "ABCDEFGH12" } }, calls.call)
    assert.is_nil(calls.send)
  end)
end)
