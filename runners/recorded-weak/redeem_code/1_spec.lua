local E = require("core.errcode")
local T0 = 1727989200 -- game day 20000, a Friday, begins: 05:00 in the realm

-- Replaces a collaborator, and returns the list of the arguments of its calls.
local function record(module, name, answer)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = { ... }
    if answer then return answer(...) end
  end)
  return calls
end

describe("gift_code.redeem", function()
  local redeem, answers, calls, mails
  local items = { { id = "ore", count = 3 } }

  before_each(function()
    mock.clock(T0)
    calls = record("core.rpc", "call", function(_, method) return answers[method] end)
    mails = record("service.mail", "send")
    record("core.router", "register")
    redeem = mock.fresh("reward.gift_code").redeem
  end)

  it("redeems a code with every limit just met", function()
    answers = { consume = true,
      lookup = { batch = { id = "b", items = items, expires_at = T0, min_level = 10, per_player = 4 } } }
    local player = { id = 7, level = 10, codes = { locked_until = T0, misses = 3, used = { a = 1, b = 3 } } }
    assert.same({ { batch = "b" } }, { redeem(player, "abcd-efgh ijkl-mnop") })
    assert.same({ locked_until = T0, used = { a = 1, b = 4 } }, player.codes)
    assert.same({ codes = true }, player.dirty)
    assert.same({ { "code_centre", "lookup", "ABCDEFGHIJKLMNOP" },
      { "code_centre", "consume", "ABCDEFGHIJKLMNOP", 7 } }, calls)
    assert.same({ { 7, "gift_code", items } }, mails)
  end)

  it("redeems a player's first code, of eight characters", function()
    answers = { consume = true, lookup = { batch = { id = "b", items = items } } }
    local player = { id = 7, level = 1, codes = {} }
    assert.same({ { batch = "b" } }, { redeem(player, "abcd1234") })
    assert.same({ used = { b = 1 } }, player.codes)
    assert.same({ { 7, "gift_code", items } }, mails)
  end)

  it("locks the player out at the fifth unknown code", function()
    answers = { lookup = {} }
    local player = { id = 7, level = 1, codes = { misses = 4 } }
    assert.same({ nil, E.BAD_CODE }, { redeem(player, "abcd12345") })
    assert.same({ locked_until = T0 + 600 }, player.codes)
    assert.same({}, mails)
  end)

  it("allows one code of a batch by default", function()
    answers = { consume = true, lookup = { batch = { id = "b", items = items, expires_at = T0 + 9, min_level = 3 } } }
    local player = { id = 7, level = 9, codes = { misses = 2, used = { b = 1 } } }
    assert.same({ nil, E.LIMIT_REACHED }, { redeem(player, "abcd12345") })
    assert.same({ used = { b = 1 } }, player.codes)
    assert.same({ { "code_centre", "lookup", "ABCD12345" } }, calls)
    assert.same({}, mails)
  end)
end)
