local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

-- Replaces a collaborator's function; returns the list of argument lists it is called with.
local function record(module, name, answer)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = copy({ ... })
    if answer then return answer(...) end
  end)
  return calls
end

-- Loads a module anew; also returns the routes and listeners that it registers.
local function boot(name)
  local hooks = {}
  mock.field(require("core.router"), "register", function(prefix, handlers)
    for key, handler in pairs(handlers) do hooks[prefix .. "." .. key] = handler end
  end)
  mock.field(require("core.event"), "on", function(key, listener) hooks[key] = listener end)
  return mock.fresh(name), hooks
end

describe("redeem", function()
  local E = require("core.errcode")
  local NOW, CODE = 1728000000, "ABCD1234"
  local M, player, batch, replies, calls, mails
  before_each(function()
    mock.clock(NOW)
    batch = { id = "b1", items = { { id = "ore", count = 3 } } }
    replies = { lookup = { batch = batch }, consume = true }
    calls = record("core.rpc", "call", function(_, method) return replies[method] end)
    mails = record("service.mail", "send")
    M = boot("reward.gift_code")
    player = { id = 7, level = 10, codes = {} }
  end)
  local function refused(code, text, asked)
    local before, called, mailed = copy(player), #calls, #mails
    assert.same({ nil, code }, { M.redeem(player, text) })
    assert.same(before, player)
    assert.equal(asked, #calls - called)
    assert.equal(mailed, #mails)
  end
  local function redeems(text) assert.same({ { batch = "b1" } }, { M.redeem(player, text or CODE) }) end

  it("redeems a code however it is typed", function()
    player.codes.misses = 4
    redeems(" abcd-12 34")
    assert.same({ { "code_centre", "lookup", CODE }, { "code_centre", "consume", CODE, 7 } }, calls)
    assert.same({ { 7, "gift_code", { { id = "ore", count = 3 } } } }, mails)
    assert.same({ used = { b1 = 1 } }, player.codes)
    assert.same({ codes = true }, player.dirty)
  end)
  it("needs a string", function()
    refused(E.BAD_REQUEST, nil, 0)
    refused(E.BAD_REQUEST, 12345678, 0)
  end)
  it("needs 8 to 16 characters", function()
    refused(E.BAD_CODE, "ABCD-123", 0)
    refused(E.BAD_CODE, ("A"):rep(17), 0)
    redeems("AAAA-BBBB-CCCC-DDDD")
  end)
  it("honours a lock until it ends", function()
    player.codes.locked_until = NOW + 1
    refused(E.TOO_FAST, CODE, 0)
    refused(E.TOO_FAST, "x", 0)
    player.codes.locked_until = NOW
    redeems()
  end)
  it("is busy when the centre is silent", function()
    player.codes.misses, replies.lookup = 2, nil
    refused(E.BUSY, CODE, 1)
  end)
  it("locks on the fifth unknown code", function()
    replies.lookup = {}
    for misses = 1, 5 do
      assert.same({ nil, E.BAD_CODE }, { M.redeem(player, CODE) })
      assert.same(misses < 5 and { misses = misses } or { locked_until = NOW + 600 }, player.codes)
    end
    assert.equal(5, #calls)
    assert.same({}, mails)
  end)
  it("clears the misses on a known code, even an expired one", function()
    player.codes.misses, batch.expires_at = 3, NOW - 1
    assert.same({ nil, E.EXPIRED }, { M.redeem(player, CODE) })
    assert.same({}, player.codes)
  end)
  it("is valid up to its expiry", function()
    batch.expires_at = NOW - 1
    refused(E.EXPIRED, CODE, 1)
    batch.expires_at = NOW
    redeems()
  end)
  it("needs the level", function()
    batch.min_level = 11
    refused(E.LEVEL_TOO_LOW, CODE, 1)
    batch.min_level = 10
    redeems()
  end)
  it("allows one use by default", function()
    redeems()
    refused(E.LIMIT_REACHED, CODE, 1)
    player.codes.used.b1 = 4
    refused(E.LIMIT_REACHED, CODE, 1)
  end)
  it("counts uses by batch", function()
    batch.per_player, batch.min_level, batch.expires_at = 3, 2, NOW + 99
    player.codes.used = { other = 5, b1 = 1 }
    redeems()
    redeems()
    assert.same({ other = 5, b1 = 3 }, player.codes.used)
    refused(E.LIMIT_REACHED, CODE, 1)
  end)
  it("gives nothing for a spent code", function()
    replies.consume = false
    refused(E.ALREADY_CLAIMED, CODE, 2)
    player.codes.used = { other = 1 }
    refused(E.ALREADY_CLAIMED, CODE, 2)
  end)
  pending("misses and the lock change player.codes without marking it for saving")
  pending("a timeout on consume should probably be BUSY rather than ALREADY_CLAIMED")
end)
