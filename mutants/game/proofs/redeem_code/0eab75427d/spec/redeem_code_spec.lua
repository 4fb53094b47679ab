local function copy(value)
  if type(value) ~= "table" then
    return value
  end
  local result = {}
  for key, item in pairs(value) do
    result[key] = copy(item)
  end
  return result
end

-- Replaces a function for one test; returns the list of its calls, with arguments as they were then.
local function record(module, name, behaviour)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = copy({ ... })
    if behaviour then
      return behaviour(...)
    end
  end)
  return calls
end

describe("gift code redeem", function()
  local E = require("core.errcode")
  local NOW, CODE = 1700000000, "ABCD1234"
  local gift, player, batch, replies, calls, mails
  local function refused(code, text)
    local sent, used = #mails, copy(player.codes.used)
    assert.same({ nil, code }, { gift.redeem(player, text or CODE) })
    assert.equal(sent, #mails)
    assert.same(used, player.codes.used)
  end
  local function accepted(text)
    assert.same({ { batch = "b1" } }, { gift.redeem(player, text or CODE) })
  end
  local LOOKUP = { "code_centre", "lookup", CODE }
  before_each(function()
    mock.clock(NOW)
    mock.module("core.router", { register = function() end })
    batch = { id = "b1", items = { { id = "ore", count = 3 } } }
    replies = { lookup = { batch = batch }, consume = true }
    calls = record("core.rpc", "call", function(_, method) return replies[method] end)
    mails = record("service.mail", "send")
    gift = mock.fresh("reward.gift_code")
    player = { id = 7, level = 10, codes = {} }
  end)

  it("redeems a code however it is typed", function()
    player.codes.misses = 3
    accepted(" abcd - 12 34 ")
    assert.same({ LOOKUP, { "code_centre", "consume", CODE, 7 } }, calls)
    assert.same({ { 7, "gift_code", { { id = "ore", count = 3 } } } }, mails)
    assert.same({ id = 7, level = 10, codes = { used = { b1 = 1 } }, dirty = { codes = true } }, player)
  end)
  it("needs a string", function()
    refused(E.BAD_REQUEST, 12345678)
    assert.same({ nil, E.BAD_REQUEST }, { gift.redeem(player) })
    assert.same({}, calls)
  end)
  it("takes 8 to 16 characters after normalizing", function()
    refused(E.BAD_CODE, "ABCD-123")
    refused(E.BAD_CODE, ("A"):rep(17))
    assert.same({}, calls)
    assert.same({}, player.codes)
    accepted("AAAA-BBBB-CCCC-DDDD")
  end)
  it("refuses until the lock ends", function()
    player.codes.locked_until = NOW + 1
    refused(E.TOO_FAST)
    refused(E.TOO_FAST, "x")
    assert.same({}, calls)
    player.codes.locked_until = NOW
    accepted()
  end)
  it("ignores an old lock", function()
    player.codes.locked_until = NOW - 50
    accepted()
  end)
  it("is busy when the centre does not answer", function()
    replies.lookup, player.codes.misses = nil, 2
    refused(E.BUSY)
    assert.same({ misses = 2 }, player.codes)
  end)
  it("locks after five unknown codes", function()
    replies.lookup = {}
    for misses = 1, 4 do
      refused(E.BAD_CODE)
      assert.same({ misses = misses }, player.codes)
    end
    refused(E.BAD_CODE)
    assert.same({ locked_until = NOW + 600 }, player.codes)
  end)
  it("locks when already past five misses", function()
    replies.lookup, player.codes.misses = {}, 7
    refused(E.BAD_CODE)
    assert.same({ locked_until = NOW + 600 }, player.codes)
  end)
  it("refuses an expired code, which still clears the misses", function()
    batch.expires_at, player.codes.misses = NOW - 1, 4
    refused(E.EXPIRED)
    assert.same({}, player.codes)
    assert.same({ LOOKUP }, calls)
    batch.expires_at = NOW
    accepted()
  end)
  it("needs the level", function()
    batch.min_level = 11
    refused(E.LEVEL_TOO_LOW)
    assert.same({ LOOKUP }, calls)
    batch.min_level = 10
    accepted()
  end)
  it("allows one code of a batch by default", function()
    player.codes.used = { b1 = 1 }
    refused(E.LIMIT_REACHED)
    player.codes.used = { b1 = 2 }
    refused(E.LIMIT_REACHED)
    assert.same({ LOOKUP, LOOKUP }, calls)
  end)
  it("counts each batch against its own limit", function()
    batch.per_player, batch.min_level, batch.expires_at = 3, 2, NOW + 99
    player.codes.used = { other = 5 }
    for times = 1, 3 do
      accepted()
      assert.same({ other = 5, b1 = times }, player.codes.used)
    end
    refused(E.LIMIT_REACHED)
  end)
  it("gives the centre the last word", function()
    replies.consume = false
    refused(E.ALREADY_CLAIMED)
    player.codes.used = { other = 1 }
    refused(E.ALREADY_CLAIMED)
    assert.is_nil(player.dirty)
  end)
  pending("a consume call that times out should be BUSY, not ALREADY_CLAIMED")
  pending("misses and the lock change the codes section without touching it")
end)
