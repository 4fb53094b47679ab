local E = require("core.errcode")

describe("gift_code.redeem", function()
  local NOW, CODE, ID = 1700000000, "ABCD1234EFGH", 42
  local gift, player, now, batch, replies, calls, mails

  local function copy(value)
    if type(value) ~= "table" then return value end
    local result = {}
    for k, v in pairs(value) do result[k] = copy(v) end
    return result
  end

  local function lookup(code) return { "code_centre", "lookup", code or CODE } end
  local function consume(code) return { "code_centre", "consume", code or CODE, ID } end

  local function accepted(text)
    local sent = #mails
    local result, err = gift.redeem(player, text)
    assert.is_nil(err)
    assert.same({ batch = batch.id }, result)
    assert.equal(sent + 1, #mails)
  end

  -- A refusal never rewards the player or counts as a use.
  local function refused(expected, text)
    local sent, used = #mails, copy(player.codes.used)
    local result, err = gift.redeem(player, text)
    assert.is_nil(result)
    assert.equal(expected, err)
    assert.equal(sent, #mails)
    assert.same(used, player.codes.used)
  end

  before_each(function()
    now, calls, mails = NOW, {}, {}
    player = { id = ID, level = 10, codes = {} }
    batch = { id = "spring", items = { { id = 101, count = 3 }, { id = 202, count = 1 } } }
    replies = { lookup = { batch = batch }, consume = true }
    mock.module("core.clock", { now = function() return now end })
    mock.module("core.router", { register = function() end })
    mock.module("core.rpc", {
      call = function(service, method, ...)
        calls[#calls + 1] = { service, method, ... }
        return replies[method]
      end,
    })
    mock.module("service.mail", {
      send = function(...) mails[#mails + 1] = copy({ ... }) end,
    })
    gift = mock.fresh("reward.gift_code")
  end)

  describe("a valid code", function()
    it("is consumed, recorded, saved and mailed", function()
      accepted(CODE)
      assert.same({ lookup(), consume() }, calls)
      assert.same({ { ID, "gift_code", { { id = 101, count = 3 }, { id = 202, count = 1 } } } }, mails)
      assert.same({ id = ID, level = 10, codes = { used = { spring = 1 } }, dirty = { codes = true } }, player)
    end)

    it("keeps the record of other batches", function()
      player.codes.used = { winter = 4 }
      accepted(CODE)
      assert.same({ winter = 4, spring = 1 }, player.codes.used)
    end)

    it("does not count against other players", function()
      accepted(CODE)
      player = { id = 43, level = 1, codes = {} }
      accepted(CODE)
      assert.same({ "code_centre", "consume", CODE, 43 }, calls[4])
      assert.equal(43, mails[2][1])
    end)
  end)

  describe("input", function()
    it("must be a string", function()
      refused(E.BAD_REQUEST, nil)
      for _, value in ipairs({ 123456789, true, false, { CODE } }) do
        refused(E.BAD_REQUEST, value)
      end
      assert.same({}, calls)
      assert.same({ id = ID, level = 10, codes = {} }, player)
    end)

    it("ignores case, white space and dashes", function()
      accepted("  abcd-1234 \t- eFgH \n")
      assert.same({ lookup(), consume() }, calls)
    end)

    for _, length in ipairs({ 8, 9, 15, 16 }) do
      it("may have " .. length .. " characters", function()
        local code = ("A"):rep(length)
        accepted(code)
        assert.same({ lookup(code), consume(code) }, calls)
      end)
    end

    for _, length in ipairs({ 0, 1, 7, 17, 40 }) do
      it("is refused with " .. length .. " characters, without counting a miss", function()
        player.codes.misses = 2
        refused(E.BAD_CODE, ("A"):rep(length))
        assert.same({}, calls)
        assert.same({ misses = 2 }, player.codes)
      end)
    end

    it("cannot be padded to length with separators", function()
      refused(E.BAD_CODE, "ABC-DEF G")
      assert.same({}, calls)
    end)
  end)

  describe("lockout", function()
    it("starts at the fifth unknown code and lasts ten minutes", function()
      replies.lookup = {}
      for i = 1, 4 do
        refused(E.BAD_CODE, CODE)
        assert.same({ misses = i }, player.codes)
      end
      refused(E.BAD_CODE, CODE)
      assert.same({ locked_until = NOW + 600 }, player.codes)

      replies.lookup = { batch = batch }
      refused(E.TOO_FAST, CODE)
      now = NOW + 599
      refused(E.TOO_FAST, CODE)
      assert.same({ locked_until = NOW + 600 }, player.codes)
      assert.same({ lookup(), lookup(), lookup(), lookup(), lookup() }, calls)
      now = NOW + 600
      accepted(CODE)
    end)

    it("starts when the count is already past five, replacing an old lock", function()
      player.codes = { misses = 7, locked_until = NOW - 50, used = { winter = 1 } }
      replies.lookup = {}
      refused(E.BAD_CODE, CODE)
      assert.same({ locked_until = NOW + 600, used = { winter = 1 } }, player.codes)
    end)

    it("has no effect once it is over", function()
      player.codes.locked_until = NOW - 1
      accepted(CODE)
    end)

    it("is checked after the type and before the length", function()
      player.codes.locked_until = NOW + 100
      refused(E.BAD_REQUEST, nil)
      refused(E.TOO_FAST, "A")
    end)

    it("forgets the misses after a valid code", function()
      player.codes.misses = 4
      accepted(CODE)
      assert.same({ used = { spring = 1 } }, player.codes)
    end)

    pending("misses and locked_until change without players.touch, so they are not marked for saving")
  end)

  describe("batch rules", function()
    for _, offset in ipairs({ 0, 1, 5000 }) do
      it("accepts a code expiring in " .. offset .. " seconds", function()
        batch.expires_at = NOW + offset
        accepted(CODE)
      end)
    end

    for _, level in ipairs({ 1, 9, 10 }) do
      it("accepts a level 10 player for minimum level " .. level, function()
        batch.min_level = level
        accepted(CODE)
      end)
    end

    for _, case in ipairs({
      { "just expired", "expires_at", NOW - 1, E.EXPIRED },
      { "long expired", "expires_at", NOW - 5000, E.EXPIRED },
      { "one level too high", "min_level", 11, E.LEVEL_TOO_LOW },
      { "many levels too high", "min_level", 50, E.LEVEL_TOO_LOW },
      { "allowed no uses", "per_player", 0, E.LIMIT_REACHED },
    }) do
      it("leaves unconsumed a code that is " .. case[1] .. ", and ends the run of misses", function()
        batch[case[2]] = case[3]
        player.codes.misses = 4
        refused(case[4], CODE)
        assert.same({ lookup() }, calls)
        assert.same({}, player.codes)
      end)
    end

    it("allows one use by default", function()
      accepted(CODE)
      player.dirty = nil
      refused(E.LIMIT_REACHED, "OTHERCODE")
      assert.same({ lookup(), consume(), lookup("OTHERCODE") }, calls)
      assert.is_nil(player.dirty)
    end)

    it("allows per_player uses", function()
      batch.per_player = 3
      for i = 1, 3 do
        player.dirty = nil
        accepted(CODE .. i)
        assert.same({ spring = i }, player.codes.used)
        assert.same({ codes = true }, player.dirty)
      end
      refused(E.LIMIT_REACHED, CODE)
    end)

    it("refuses a player already over the limit", function()
      batch.per_player = 2
      player.codes.used = { spring = 5 }
      refused(E.LIMIT_REACHED, CODE)
    end)

    it("reports expiry, then level, then the limit", function()
      batch.expires_at, batch.min_level = NOW - 1, 11
      player.codes.used = { spring = 1 }
      refused(E.EXPIRED, CODE)
      batch.expires_at = NOW + 1
      refused(E.LEVEL_TOO_LOW, CODE)
      batch.min_level = 10
      refused(E.LIMIT_REACHED, CODE)
    end)
  end)

  describe("the code centre", function()
    it("is busy when the lookup goes unanswered, which is not a miss", function()
      replies.lookup = nil
      player.codes.misses = 4
      refused(E.BUSY, CODE)
      assert.same({ lookup() }, calls)
      assert.same({ id = ID, level = 10, codes = { misses = 4 } }, player)
    end)

    it("has the last word on whether a code is unused", function()
      replies.consume = false
      player.codes = { misses = 3, used = { winter = 1 } }
      refused(E.ALREADY_CLAIMED, CODE)
      assert.same({ lookup(), consume() }, calls)
      assert.same({ used = { winter = 1 } }, player.codes)
    end)

    it("changes nothing in the player when it refuses", function()
      replies.consume = false
      refused(E.ALREADY_CLAIMED, CODE)
      assert.same({ id = ID, level = 10, codes = {} }, player)
    end)

    it("must confirm before anything is granted", function()
      replies.consume = nil
      local result, err = gift.redeem(player, CODE)
      assert.is_nil(result)
      assert.is_not_nil(err)
      assert.same({}, mails)
      assert.same({}, player.codes)
    end)

    pending("a consume call that times out (nil) is reported as ALREADY_CLAIMED rather than BUSY")
  end)
end)
