local E = require("core.errcode")

describe("gift_code.redeem", function()
  local NOW = 1700000000
  local CODE = "ABCD1234EFGH"
  local LOOKUP = { "code_centre", "lookup", CODE }
  local CONSUME = { "code_centre", "consume", CODE, 42 }
  local gift_code, player, batch, now, replies, calls, mails, touches

  before_each(function()
    now = NOW
    player = { id = 42, level = 10, codes = {} }
    batch = { id = "spring", items = { { id = 1001, count = 3 } } }
    replies = { lookup = { batch = batch }, consume = true }
    calls, mails, touches = {}, {}, {}
    mock.module("core.clock", { now = function() return now end })
    mock.module("core.router", { register = function() end })
    mock.module("core.rpc", {
      call = function(service, method, ...)
        calls[#calls + 1] = { service, method, ... }
        return replies[method]
      end,
    })
    mock.module("model.player", { touch = function(...) touches[#touches + 1] = { ... } end })
    mock.module("service.mail", { send = function(...) mails[#mails + 1] = { ... } end })
    gift_code = mock.fresh("reward.gift_code")
  end)

  local function attempt(text)
    calls, mails, touches = {}, {}, {}
    return gift_code.redeem(player, text)
  end

  local function refused(expected, text, expected_calls)
    local result, err = attempt(text)
    assert.is_nil(result)
    assert.is_not_nil(err)
    assert.equal(expected, err)
    assert.same(expected_calls, calls)
    assert.same({}, mails)
  end

  local function granted(text, code)
    code = code or text
    local result, err = attempt(text)
    assert.is_nil(err)
    assert.same({ batch = batch.id }, result)
    assert.same({ { "code_centre", "lookup", code }, { "code_centre", "consume", code, 42 } }, calls)
    assert.same({ { 42, "gift_code", { { id = 1001, count = 3 } } } }, mails)
    assert.equal(1, #touches)
    assert.equal(player, touches[1][1])
    assert.equal("codes", touches[1][2])
  end

  describe("a good code", function()
    it("is consumed, recorded and mailed", function()
      granted(CODE)
      assert.same({ id = 42, level = 10, codes = { used = { spring = 1 } } }, player)
    end)

    it("keeps the record of other batches", function()
      player.codes.used = { winter = 4 }
      granted(CODE)
      assert.same({ used = { winter = 4, spring = 1 } }, player.codes)
    end)
  end)

  describe("input", function()
    it("must be a string", function()
      refused(E.BAD_REQUEST, nil, {})
      for _, text in ipairs({ 123456789012, true, false, { CODE } }) do
        refused(E.BAD_REQUEST, text, {})
      end
      assert.same({}, player.codes)
      assert.same({}, touches)
    end)

    it("ignores case, whitespace and dashes", function()
      granted("  abcd-1234 -\teFgH\n", CODE)
    end)

    for _, length in ipairs({ 8, 9, 15, 16 }) do
      it("may be " .. length .. " characters long", function()
        granted(("A"):rep(length))
      end)
    end

    for _, length in ipairs({ 0, 1, 7, 17, 40 }) do
      it("may not be " .. length .. " characters long, which is not a miss", function()
        player.codes.misses = 4
        refused(E.BAD_CODE, ("A"):rep(length), {})
        assert.same({ misses = 4 }, player.codes)
        assert.same({}, touches)
      end)
    end

    it("is measured without separators", function()
      refused(E.BAD_CODE, "ABC-DEF-G", {})
      granted("AAAA-BBBB-CCCC-DDDD", "AAAABBBBCCCCDDDD")
    end)
  end)

  describe("lockout", function()
    it("refuses until the last second without changing state", function()
      player.codes = { locked_until = NOW + 1, misses = 2 }
      refused(E.TOO_FAST, CODE, {})
      assert.same({ locked_until = NOW + 1, misses = 2 }, player.codes)
      assert.same({}, touches)
    end)

    it("is over at locked_until", function()
      player.codes.locked_until = NOW
      granted(CODE)
    end)

    it("is over after locked_until", function()
      player.codes.locked_until = NOW - 100
      granted(CODE)
    end)

    it("is checked after the type and before the length", function()
      player.codes.locked_until = NOW + 100
      refused(E.BAD_REQUEST, 5, {})
      refused(E.TOO_FAST, "A", {})
    end)

    it("starts at the fifth unknown code and lasts ten minutes", function()
      replies.lookup = {}
      for misses = 1, 4 do
        refused(E.BAD_CODE, CODE, { LOOKUP })
        assert.same({ misses = misses }, player.codes)
      end
      refused(E.BAD_CODE, CODE, { LOOKUP })
      assert.same({ locked_until = NOW + 600 }, player.codes)

      replies.lookup = { batch = batch }
      now = NOW + 599
      refused(E.TOO_FAST, CODE, {})
      now = NOW + 600
      granted(CODE)
    end)

    it("starts when the count is already past the threshold", function()
      replies.lookup = {}
      player.codes = { misses = 7, used = { winter = 1 } }
      refused(E.BAD_CODE, CODE, { LOOKUP })
      assert.same({ locked_until = NOW + 600, used = { winter = 1 } }, player.codes)
    end)

    it("starts anew after five more unknown codes", function()
      replies.lookup = {}
      player.codes.locked_until = NOW - 50
      for _ = 1, 5 do
        refused(E.BAD_CODE, CODE, { LOOKUP })
      end
      assert.same({ locked_until = NOW + 600 }, player.codes)
    end)

    it("forgets the misses after a good code", function()
      player.codes.misses = 4
      granted(CODE)
      assert.same({ used = { spring = 1 } }, player.codes)
    end)

    pending("suspected bug: misses and locked_until change without players.touch, so are not marked for saving")
  end)

  describe("code centre", function()
    it("not answering the lookup is BUSY and leaves the misses alone", function()
      replies.lookup = nil
      player.codes.misses = 4
      refused(E.BUSY, CODE, { LOOKUP })
      assert.same({ misses = 4 }, player.codes)
      assert.same({}, touches)
    end)

    it("refusing to consume is ALREADY_CLAIMED and records nothing", function()
      replies.consume = false
      refused(E.ALREADY_CLAIMED, CODE, { LOOKUP, CONSUME })
      assert.same({}, player.codes)
      assert.same({}, touches)
    end)

    it("refusing to consume keeps the count of uses and clears the misses", function()
      replies.consume = false
      batch.per_player = 3
      player.codes = { misses = 3, used = { spring = 1 } }
      refused(E.ALREADY_CLAIMED, CODE, { LOOKUP, CONSUME })
      assert.same({ used = { spring = 1 } }, player.codes)
    end)

    it("not answering the consume gives no reward", function()
      replies.consume = nil
      assert.is_nil((attempt(CODE)))
      assert.same({}, mails)
      assert.same({}, player.codes)
    end)

    pending("suspected bug: a consume that times out (nil) is reported as ALREADY_CLAIMED rather than BUSY")
  end)

  describe("batch rules", function()
    for _, left in ipairs({ 0, 1, 1000 }) do
      it("accept a code with " .. left .. " seconds left", function()
        batch.expires_at = NOW + left
        granted(CODE)
      end)
    end

    for _, late in ipairs({ 1, 1000 }) do
      it("refuse a code " .. late .. " seconds late, clearing the misses", function()
        batch.expires_at = NOW - late
        player.codes.misses = 3
        refused(E.EXPIRED, CODE, { LOOKUP })
        assert.same({}, player.codes)
      end)
    end

    for _, level in ipairs({ 1, 9, 10 }) do
      it("accept a level 10 player when min_level is " .. level, function()
        batch.min_level = level
        granted(CODE)
      end)
    end

    for _, level in ipairs({ 11, 50 }) do
      it("refuse a level 10 player when min_level is " .. level .. ", clearing the misses", function()
        batch.min_level = level
        player.codes.misses = 3
        refused(E.LEVEL_TOO_LOW, CODE, { LOOKUP })
        assert.same({}, player.codes)
      end)
    end

    it("allow one use by default", function()
      granted(CODE)
      player.codes.misses = 3
      refused(E.LIMIT_REACHED, CODE, { LOOKUP })
      assert.same({ used = { spring = 1 } }, player.codes)
    end)

    it("allow per_player uses", function()
      batch.per_player = 3
      for times = 1, 3 do
        granted(CODE)
        assert.same({ used = { spring = times } }, player.codes)
      end
      refused(E.LIMIT_REACHED, CODE, { LOOKUP })
      assert.same({ used = { spring = 3 } }, player.codes)
    end)

    it("refuse a player already past the limit", function()
      batch.per_player = 2
      player.codes.used = { spring = 5 }
      refused(E.LIMIT_REACHED, CODE, { LOOKUP })
    end)

    it("refuse everyone when per_player is zero", function()
      batch.per_player = 0
      refused(E.LIMIT_REACHED, CODE, { LOOKUP })
      assert.same({}, player.codes)
    end)

    it("report expiry, then level, then the limit", function()
      batch.expires_at, batch.min_level = NOW - 1, 11
      player.codes.used = { spring = 1 }
      refused(E.EXPIRED, CODE, { LOOKUP })
      batch.expires_at = NOW + 1
      refused(E.LEVEL_TOO_LOW, CODE, { LOOKUP })
      player.level = 11
      refused(E.LIMIT_REACHED, CODE, { LOOKUP })
    end)
  end)
end)
