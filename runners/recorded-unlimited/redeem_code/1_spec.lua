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

local E = require("core.errcode")

describe("gift_code.redeem", function()
  local CODE = "ABCD1234"
  local redeem, player, batch, replies, calls
  before_each(function()
    isolate()
    batch = { id = "b", items = { { id = "ore", count = 3 } } }
    replies, calls = { lookup = { batch = batch }, consume = true }, {}
    mock.field(require("core.rpc"), "call", function(service, method, ...)
      calls[#calls + 1] = { service, method, ... }
      return replies[method]
    end)
    redeem = mock.fresh("reward.gift_code").redeem
    player = { id = 7, level = 10, codes = {} }
  end)
  local function refuses(code, text, call_count, state)
    local want = state or copy(player.codes)
    calls = {}
    local mails = #sent
    assert.same({ nil, code }, { redeem(player, text) })
    assert.same(want, player.codes)
    assert.equal(call_count, #calls)
    assert.equal(mails, #sent)
  end
  local function accepts(text) assert.same({ batch = "b" }, redeem(player, text or CODE)) end
  it("redeems a normalized code", function()
    player.codes.misses = 3
    accepts(" abcd-12 34 ")
    assert.same({ { "code_centre", "lookup", CODE }, { "code_centre", "consume", CODE, 7 } }, calls)
    assert.same({ used = { b = 1 } }, player.codes)
    assert.same({ codes = true }, player.dirty)
    assert.same({ { "mail", "deliver", 7, { template = "gift_code", items = { { id = "ore", count = 3 } },
      expires_at = NOW + 30 * DAY } } }, sent)
  end)
  it("needs a string", function()
    refuses(E.BAD_REQUEST, nil, 0)
    refuses(E.BAD_REQUEST, 12345678, 0)
  end)
  it("needs 8 to 16 characters", function()
    refuses(E.BAD_CODE, "ABCD-123", 0)
    refuses(E.BAD_CODE, ("A"):rep(17), 0)
    accepts("AAAA-BBBB-CCCC-DDDD")
  end)
  it("is locked until the lock ends", function()
    player.codes.locked_until = NOW + 1
    refuses(E.TOO_FAST, CODE, 0)
    refuses(E.TOO_FAST, "x", 0)
    clock.advance(1)
    accepts()
  end)
  it("counts no miss when the centre is silent", function()
    replies.lookup, player.codes.misses = nil, 2
    refuses(E.BUSY, CODE, 1)
  end)
  it("locks on the fifth unknown code", function()
    replies.lookup = {}
    for i = 1, 4 do refuses(E.BAD_CODE, CODE, 1, { misses = i }) end
    refuses(E.BAD_CODE, CODE, 1, { locked_until = NOW + 600 })
  end)
  it("refuses an expired code, but forgets the misses", function()
    batch.expires_at, player.codes.misses = NOW - 1, 4
    refuses(E.EXPIRED, CODE, 1, {})
    batch.expires_at = NOW
    accepts()
  end)
  it("needs the level", function()
    batch.min_level = 11
    refuses(E.LEVEL_TOO_LOW, CODE, 1)
    batch.min_level = 10
    accepts()
  end)
  it("allows one code of a batch by default", function()
    accepts()
    refuses(E.LIMIT_REACHED, CODE, 1)
    player.codes.used.b = 2
    refuses(E.LIMIT_REACHED, CODE, 1)
  end)
  it("follows the batch's own limit", function()
    batch.per_player, batch.min_level, batch.expires_at = 3, 2, NOW + DAY
    player.codes.used = { other = 5, b = 1 }
    accepts()
    accepts()
    assert.same({ other = 5, b = 3 }, player.codes.used)
    refuses(E.LIMIT_REACHED, CODE, 1)
  end)
  it("gives nothing for a code already used", function()
    replies.consume = false
    refuses(E.ALREADY_CLAIMED, CODE, 2)
    player.codes.used = { other = 1 }
    refuses(E.ALREADY_CLAIMED, CODE, 2)
  end)
  pending("a consume call that times out is reported as ALREADY_CLAIMED rather than BUSY")
end)
