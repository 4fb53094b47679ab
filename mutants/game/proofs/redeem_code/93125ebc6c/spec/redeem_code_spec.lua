-- Replaces a collaborator for one test and returns the list of its calls' arguments.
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

describe("gift_code.redeem", function()
  local NOW = 1728000000
  local E = require("core.errcode")
  local gift_code, answers, calls, mails

  before_each(function()
    mock.clock(NOW)
    calls = record("core.rpc", "call", function(_, method) return answers[method] end)
    mails = record("service.mail", "send")
    gift_code = require("reward.gift_code")
  end)

  it("redeems a loosely typed code with every requirement only just met", function()
    local items = { { id = "ore", count = 3 } }
    answers = { consume = true, lookup = { batch = { id = "b", items = items, expires_at = NOW, min_level = 10 } } }
    local player = { id = 7, level = 10, codes = { misses = 3, locked_until = NOW } }
    assert.same({ { batch = "b" } }, { gift_code.redeem(player, " abcd-1234 ") })
    assert.same({ { "code_centre", "lookup", "ABCD1234" }, { "code_centre", "consume", "ABCD1234", 7 } }, calls)
    assert.same({ used = { b = 1 }, locked_until = NOW }, player.codes)
    assert.same({ codes = true }, player.dirty)
    assert.same({ { 7, "gift_code", items } }, mails)
  end)

  it("locks the player out on the fifth unknown code", function()
    answers = { lookup = {} }
    local player = { id = 7, level = 10, codes = { misses = 4 } }
    assert.same({ nil, E.BAD_CODE }, { gift_code.redeem(player, "ABCD-EFGH-1234-5678") })
    assert.same({ locked_until = NOW + 600 }, player.codes)
    assert.same({}, mails)
  end)

  it("allows a batch once per player by default", function()
    answers = { consume = true, lookup = { batch = { id = "b" } } }
    local player = { id = 7, level = 10, codes = { misses = 2, used = { b = 1 } } }
    assert.same({ nil, E.LIMIT_REACHED }, { gift_code.redeem(player, "ABCD12345") })
    assert.same({ used = { b = 1 } }, player.codes)
    assert.equal(1, #calls)
    assert.same({}, mails)
  end)

  it("pays nothing when the centre says that the code is spent", function()
    answers = { consume = false, lookup = { batch = { id = "b", per_player = 2, expires_at = NOW + 9, min_level = 2 } } }
    local player = { id = 7, level = 10, codes = { used = { b = 1 } } }
    assert.same({ nil, E.ALREADY_CLAIMED }, { gift_code.redeem(player, "ABCD12345") })
    assert.same({ used = { b = 1 } }, player.codes)
    assert.same({}, mails)
  end)
end)
