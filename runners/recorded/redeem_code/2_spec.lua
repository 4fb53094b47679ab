local E = require("core.errcode")

describe("gift_code.redeem", function()
  local NOW, CODE, ID = 1700000000, "ABCD1234EF", 42
  local gift, now, player, batch, reply, consumed, calls, mails, touches

  before_each(function()
    now = NOW
    player = { id = ID, level = 10, codes = {} }
    batch = { id = "spring", items = { { id = 101, count = 3 } } }
    reply, consumed = { batch = batch }, true
    calls, mails, touches = {}, {}, {}
    mock.module("core.clock", { now = function() return now end })
    mock.module("core.router", { register = function() end })
    mock.module("core.rpc", {
      call = function(service, method, ...)
        calls[#calls + 1] = { service, method, ... }
        if method == "lookup" then
          return reply
        end
        return consumed
      end,
    })
    mock.module("model.player", {
      touch = function(who, section)
        assert.equal(player, who)
        touches[#touches + 1] = { section }
      end,
    })
    mock.module("service.mail", { send = function(...) mails[#mails + 1] = { ... } end })
    gift = mock.fresh("reward.gift_code")
  end)

  local function redeem(text)
    calls, mails, touches = {}, {}, {}
    return gift.redeem(player, text)
  end

  local function granted(text, code)
    code = code or text
    local result, err = redeem(text)
    assert.same({ batch = batch.id }, result)
    assert.is_nil(err)
    assert.same({ { "code_centre", "lookup", code }, { "code_centre", "consume", code, ID } }, calls)
    assert.same({ { ID, "gift_code", { { id = 101, count = 3 } } } }, mails)
    assert.same({ { "codes" } }, touches)
  end

  local function refused(text, expected)
    local result, err = redeem(text)
    assert.is_nil(result)
    assert.equal(expected, err)
    assert.same({}, mails)
  end

  local function refused_locally(text, expected)
    refused(text, expected)
    assert.same({}, calls)
    assert.same({}, touches)
  end

  local function refused_after_lookup(expected)
    refused(CODE, expected)
    assert.same({ { "code_centre", "lookup", CODE } }, calls)
  end

  describe("input", function()
    it("must be a string", function()
      refused_locally(nil, E.BAD_REQUEST)
      for _, value in ipairs({ 1234567890, true, false, { CODE } }) do
        refused_locally(value, E.BAD_REQUEST)
      end
      assert.same({}, player.codes)
    end)

    it("ignores case, whitespace and dashes", function()
      granted(" abcd-1234\teF\n", CODE)
    end)

    for _, length in ipairs({ 8, 9, 15, 16 }) do
      it("accepts " .. length .. " characters", function()
        granted(("A"):rep(length))
      end)
    end

    for _, length in ipairs({ 0, 1, 7, 17, 40 }) do
      it("refuses " .. length .. " characters without counting a miss", function()
        player.codes.misses = 2
        refused_locally(("A"):rep(length), E.BAD_CODE)
        assert.same({ misses = 2 }, player.codes)
      end)
    end

    it("is measured without separators", function()
      refused_locally("ABCD-123", E.BAD_CODE)
      granted("AAAA-BBBB-CCCC-DDDD", "AAAABBBBCCCCDDDD")
    end)
  end)

  describe("lockout", function()
    it("holds until the last second", function()
      for _, left in ipairs({ 600, 1 }) do
        player.codes = { locked_until = NOW + left }
        refused_locally(CODE, E.TOO_FAST)
        assert.same({ locked_until = NOW + left }, player.codes)
      end
    end)

    it("is over after its deadline", function()
      player.codes.locked_until = NOW - 1
      granted(CODE)
    end)

    it("is checked after the type and before the length", function()
      player.codes.locked_until = NOW + 1
      refused_locally(5, E.BAD_REQUEST)
      refused_locally("A", E.TOO_FAST)
    end)

    it("starts at the fifth unknown code and lasts ten minutes", function()
      reply = {}
      for count = 1, 4 do
        refused_after_lookup(E.BAD_CODE)
        assert.same({ misses = count }, player.codes)
      end
      refused_after_lookup(E.BAD_CODE)
      assert.same({ locked_until = NOW + 600 }, player.codes)
      reply = { batch = batch }
      now = NOW + 599
      refused_locally(CODE, E.TOO_FAST)
      now = NOW + 600
      granted(CODE)
    end)

    it("replaces an old lock, even when the count is past five", function()
      reply = {}
      player.codes = { misses = 7, locked_until = NOW - 50, used = { old = 1 } }
      refused_after_lookup(E.BAD_CODE)
      assert.same({ locked_until = NOW + 600, used = { old = 1 } }, player.codes)
    end)

    it("leaves the count alone when the lookup is not answered", function()
      reply = nil
      player.codes.misses = 4
      refused_after_lookup(E.BUSY)
      assert.same({ misses = 4 }, player.codes)
      assert.same({}, touches)
    end)

    it("forgets misses after a redemption", function()
      player.codes.misses = 4
      granted(CODE)
      assert.same({ used = { spring = 1 } }, player.codes)
    end)

    pending("misses and locked_until change without players.touch, so the section is not marked for saving")
  end)

  describe("batch rules", function()
    it("refuses an expired code, which still ends a run of misses", function()
      player.codes.misses = 4
      batch.expires_at = NOW - 1
      refused_after_lookup(E.EXPIRED)
      assert.same({}, player.codes)
    end)

    for _, left in ipairs({ 0, 1, 86400 }) do
      it("accepts a code " .. left .. " seconds before expiry", function()
        batch.expires_at = NOW + left
        granted(CODE)
      end)
    end

    it("refuses a player below the level", function()
      player.codes.misses = 4
      batch.min_level = 11
      refused_after_lookup(E.LEVEL_TOO_LOW)
      assert.same({}, player.codes)
    end)

    for _, level in ipairs({ 1, 9, 10 }) do
      it("accepts level 10 where " .. level .. " is needed", function()
        batch.min_level = level
        granted(CODE)
      end)
    end

    it("reports expiry, then level, then limit", function()
      batch.expires_at, batch.min_level = NOW - 100, 50
      player.codes.used = { spring = 1 }
      refused_after_lookup(E.EXPIRED)
      batch.expires_at = nil
      refused_after_lookup(E.LEVEL_TOO_LOW)
      batch.min_level = nil
      refused_after_lookup(E.LIMIT_REACHED)
    end)

    it("allows one code per batch by default", function()
      granted(CODE)
      refused_after_lookup(E.LIMIT_REACHED)
      assert.same({ id = ID, level = 10, codes = { used = { spring = 1 } } }, player)
      assert.same({}, touches)
    end)

    it("allows as many as the batch says", function()
      batch.per_player = 3
      for count = 1, 3 do
        granted(CODE)
        assert.same({ used = { spring = count } }, player.codes)
      end
      refused_after_lookup(E.LIMIT_REACHED)
    end)

    it("refuses a player already over the limit", function()
      batch.per_player = 2
      player.codes = { misses = 3, used = { spring = 5 } }
      refused_after_lookup(E.LIMIT_REACHED)
      assert.same({ used = { spring = 5 } }, player.codes)
    end)

    it("counts batches separately", function()
      player.codes.used = { winter = 2 }
      batch.id = 7
      granted(CODE)
      assert.same({ used = { winter = 2, [7] = 1 } }, player.codes)
    end)
  end)

  describe("consuming", function()
    it("grants nothing when the centre refuses", function()
      consumed = false
      refused(CODE, E.ALREADY_CLAIMED)
      assert.same({ { "code_centre", "lookup", CODE }, { "code_centre", "consume", CODE, ID } }, calls)
      assert.same({}, player.codes)
      assert.same({}, touches)
    end)

    it("keeps earlier counts when the centre refuses", function()
      consumed, batch.per_player = false, 2
      player.codes = { misses = 2, used = { spring = 1 } }
      refused(CODE, E.ALREADY_CLAIMED)
      assert.same({ used = { spring = 1 } }, player.codes)
    end)

    it("grants nothing when the centre does not answer", function()
      consumed = nil
      local result, err = redeem(CODE)
      assert.is_nil(result)
      assert.is_not_nil(err)
      assert.same({}, mails)
      assert.same({}, player.codes)
    end)

    pending("a consume call that times out is reported as ALREADY_CLAIMED; it should probably be BUSY")
  end)
end)
