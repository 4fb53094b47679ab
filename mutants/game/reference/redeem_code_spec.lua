local saved = {}

-- With no module given, the next `require` loads the real one afresh.
local function mock(name, module)
  saved[name] = saved[name] or { package.loaded[name] }
  package.loaded[name] = module
end

local function restore()
  for name, entry in pairs(saved) do
    package.loaded[name] = entry[1]
  end
  saved = {}
end

local calls

local function recorder(name)
  calls[name] = {}
  return function(...)
    table.insert(calls[name], { ... })
  end
end

describe("redeem", function()
  local E = require("core.errcode")
  local CODE = "ABCD1234"
  local now, p, replies, batch, redeem

  local function refused(code, text)
    assert.same({ nil, code }, { redeem(p, text or CODE) })
  end

  before_each(function()
    calls, now = {}, 5000
    p = { id = 7, level = 10, codes = {} }
    batch = { id = "spring", items = { { id = "ore", count = 2 } } }
    replies = { lookup = { batch = batch }, consume = true }
    local record = recorder("rpc")
    mock("core.clock", { now = function() return now end })
    mock("core.router", { register = function() end })
    mock("core.rpc", {
      call = function(service, method, ...)
        record(service, method, ...)
        return replies[method]
      end,
    })
    mock("service.mail", { send = recorder("mail") })
    mock("reward.gift_code")
    redeem = require("reward.gift_code").redeem
  end)
  after_each(restore)

  it("consumes the normalized code and mails its items", function()
    p.codes.misses = 3
    assert.same({ batch = "spring" }, redeem(p, " abcd-1234"))
    assert.same({ { "code_centre", "lookup", CODE }, { "code_centre", "consume", CODE, 7 } }, calls.rpc)
    assert.same({ { 7, "gift_code", batch.items } }, calls.mail)
    assert.same({ used = { spring = 1 } }, p.codes)
    assert.same({ codes = true }, p.dirty)
    refused(E.LIMIT_REACHED)
  end)

  it("takes strings of 8 to 16 characters", function()
    refused(E.BAD_REQUEST, 12345678)
    refused(E.BAD_CODE, "ABCD-123")
    refused(E.BAD_CODE, ("A"):rep(17))
    assert.same({}, calls.rpc)
    assert.truthy(redeem(p, ("A"):rep(16)))
  end)

  it("does not count a silent code centre as a miss", function()
    replies.lookup = nil
    refused(E.BUSY)
    assert.same({}, p.codes)
  end)

  it("locks for ten minutes on the fifth miss", function()
    replies.lookup = {}
    for misses = 1, 4 do
      refused(E.BAD_CODE)
      assert.same({ misses = misses }, p.codes)
    end
    refused(E.BAD_CODE)
    assert.same({ locked_until = 5600 }, p.codes)
    replies.lookup, now = { batch = batch }, 5599
    refused(E.TOO_FAST)
    now = 5600
    assert.truthy(redeem(p, CODE))
  end)

  it("honours the batch's expiry, level and limit", function()
    batch.expires_at, batch.min_level, batch.per_player = 4999, 11, 2
    p.codes.used = { spring = 1, winter = 1 }
    refused(E.EXPIRED)
    batch.expires_at = 5000
    refused(E.LEVEL_TOO_LOW)
    p.level = 11
    assert.truthy(redeem(p, CODE))
    refused(E.LIMIT_REACHED)
    assert.same({ spring = 2, winter = 1 }, p.codes.used)
  end)

  it("gives nothing for a code that is used up", function()
    replies.consume = false
    refused(E.ALREADY_CLAIMED)
    assert.same({}, p.codes)
    assert.same({}, calls.mail)
  end)

  it("ends a run of misses on a known code, even an expired one", function()
    p.codes.misses, batch.expires_at = 4, 4999
    refused(E.EXPIRED)
    assert.same({}, p.codes)
  end)

  it("does not count a used-up code against the player's limit", function()
    p.codes.used, replies.consume = { winter = 1 }, false
    refused(E.ALREADY_CLAIMED)
    assert.same({ winter = 1 }, p.codes.used)
  end)
end)
