local E = require("core.errcode")

describe("gift_code.redeem", function()
  local NOW = 1700000000
  local ID = 4242
  local CODE = "ABCD1234EFGH"
  local LOOKUP = { "code_centre", "lookup", CODE }
  local CONSUME = { "code_centre", "consume", CODE, ID }

  local gift_code, player, batch, replies, calls, mails, now

  before_each(function()
    now = NOW
    calls, mails = {}, {}
    player = { id = ID, level = 10, codes = {} }
    batch = { id = "spring", items = { { id = "gems", count = 50 } } }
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
      send = function(...) mails[#mails + 1] = { ... } end,
    })
    mock.fresh("model.player")
    gift_code = mock.fresh("reward.gift_code")
  end)

  local function accepted(text)
    local before = #mails
    local result, err = gift_code.redeem(player, text)
    assert.is_nil(err)
    assert.same({ batch = batch.id }, result)
    assert.equal(before + 1, #mails)
  end

  local function refused(expected, text)
    local before = #mails
    local result, err = gift_code.redeem(player, text)
    assert.is_nil(result)
    assert.equal(expected, err)
    assert.equal(before, #mails)
  end

  describe("a good code", function()
    it("is looked up, then consumed for the player", function()
      accepted(CODE)
      assert.same({ LOOKUP, CONSUME }, calls)
    end)

    it("mails the batch's items", function()
      accepted(CODE)
      assert.same({ { ID, "gift_code", { { id = "gems", count = 50 } } } }, mails)
    end)

    it("is recorded and marked for saving", function()
      accepted(CODE)
      assert.same({
        id = ID,
        level = 10,
        codes = { used = { spring = 1 } },
        dirty = { codes = true },
      }, player)
    end)

    it("stays recorded if mailing fails", function()
      mock.field(require("service.mail"), "send", function() error("mail is down") end)
      pcall(gift_code.redeem, player, CODE)
      assert.same({ used = { spring = 1 } }, player.codes)
      assert.same({ codes = true }, player.dirty)
    end)
  end)

  describe("input", function()
    it("must be a string", function()
      player.codes.misses = 2
      refused(E.BAD_REQUEST, nil)
      for _, value in ipairs({ 12345678, true, false, { CODE } }) do
        refused(E.BAD_REQUEST, value)
      end
      assert.same({}, calls)
      assert.same({ misses = 2 }, player.codes)
    end)

    it("ignores case, dashes and white space", function()
      accepted("  abCd-1234 -\tefgh\n")
      assert.same({ LOOKUP, CONSUME }, calls)
    end)

    for _, length in ipairs({ 8, 9, 15, 16 }) do
      it("accepts " .. length .. " characters", function()
        local code = ("A"):rep(length)
        accepted(code)
        assert.same({ "code_centre", "lookup", code }, calls[1])
      end)
    end

    for _, length in ipairs({ 0, 1, 7, 17, 40 }) do
      it("refuses " .. length .. " characters without a lookup or a miss", function()
        player.codes.misses = 2
        refused(E.BAD_CODE, ("A"):rep(length))
        assert.same({}, calls)
        assert.same({ misses = 2 }, player.codes)
      end)
    end

    it("does not count separators towards the length", function()
      refused(E.BAD_CODE, "ABC-DEF-G ")
      accepted("AAAA-BBBB-CCCC-DDDD")
    end)
  end)

  describe("lock-out", function()
    it("refuses until the last second of the lock, without extending it", function()
      player.codes.locked_until = NOW + 1
      refused(E.TOO_FAST, CODE)
      assert.same({}, calls)
      assert.same({ locked_until = NOW + 1 }, player.codes)
    end)

    it("is over at the moment it ends", function()
      player.codes.locked_until = NOW
      accepted(CODE)
    end)

    it("is over after it ends", function()
      player.codes.locked_until = NOW - 100
      accepted(CODE)
    end)

    it("is checked after the type and before the length", function()
      player.codes.locked_until = NOW + 100
      refused(E.BAD_REQUEST, 5)
      refused(E.TOO_FAST, "ABC")
    end)

    it("counts unknown codes and locks for ten minutes on the fifth", function()
      replies.lookup = {}
      for i = 1, 4 do
        refused(E.BAD_CODE, CODE)
        assert.same({ misses = i }, player.codes)
      end
      refused(E.BAD_CODE, CODE)
      assert.same({ locked_until = NOW + 600 }, player.codes)
      assert.same({ LOOKUP, LOOKUP, LOOKUP, LOOKUP, LOOKUP }, calls)

      now = NOW + 599
      refused(E.TOO_FAST, CODE)
      now = NOW + 600
      refused(E.BAD_CODE, CODE)
      assert.equal(1, player.codes.misses)
    end)

    it("locks when the count is already past the threshold", function()
      replies.lookup = {}
      player.codes.misses = 7
      refused(E.BAD_CODE, CODE)
      assert.same({ locked_until = NOW + 600 }, player.codes)
    end)

    it("starts a second lock from now and keeps past redemptions", function()
      replies.lookup = {}
      player.codes = { misses = 4, locked_until = NOW - 5000, used = { winter = 1 } }
      refused(E.BAD_CODE, CODE)
      assert.same({ locked_until = NOW + 600, used = { winter = 1 } }, player.codes)
    end)

    it("forgets misses after a good code", function()
      player.codes.misses = 4
      accepted(CODE)
      assert.same({ used = { spring = 1 } }, player.codes)
    end)

    pending("misses and locked_until change without players.touch, so they are not marked for saving")
  end)

  describe("the code centre", function()
    it("gives BUSY and leaves misses alone when the lookup is not answered", function()
      replies.lookup = nil
      player.codes.misses = 4
      refused(E.BUSY, CODE)
      assert.same({ LOOKUP }, calls)
      assert.same({ misses = 4 }, player.codes)
    end)

    it("has the last word on whether a code is unused", function()
      replies.consume = false
      player.codes.misses = 3
      refused(E.ALREADY_CLAIMED, CODE)
      assert.same({ LOOKUP, CONSUME }, calls)
      assert.same({}, player.codes)
    end)

    it("does not use up the player's allowance when it refuses", function()
      replies.consume = false
      batch.per_player = 3
      player.codes.used = { spring = 1 }
      refused(E.ALREADY_CLAIMED, CODE)
      assert.same({ used = { spring = 1 } }, player.codes)
      assert.is_nil(player.dirty)
    end)

    it("grants nothing when consume is not answered", function()
      replies.consume = nil
      local result, err = gift_code.redeem(player, CODE)
      assert.is_nil(result)
      assert.is_not_nil(err)
      assert.same({}, mails)
      assert.same({}, player.codes)
    end)

    pending("a consume call that times out is reported as ALREADY_CLAIMED; it should probably be BUSY")
  end)

  describe("batch conditions", function()
    for _, ago in ipairs({ 1, 86400 }) do
      it("refuses a code that expired " .. ago .. "s ago, and forgets misses", function()
        batch.expires_at = NOW - ago
        player.codes.misses = 3
        refused(E.EXPIRED, CODE)
        assert.same({ LOOKUP }, calls)
        assert.same({}, player.codes)
      end)
    end

    for _, left in ipairs({ 0, 1, 86400 }) do
      it("accepts a code with " .. left .. "s left", function()
        batch.expires_at = NOW + left
        accepted(CODE)
      end)
    end

    for _, level in ipairs({ 11, 50 }) do
      it("refuses a level 10 player when level " .. level .. " is needed", function()
        batch.min_level = level
        player.codes.misses = 3
        refused(E.LEVEL_TOO_LOW, CODE)
        assert.same({ LOOKUP }, calls)
        assert.same({}, player.codes)
      end)
    end

    for _, level in ipairs({ 1, 9, 10 }) do
      it("accepts a level 10 player when level " .. level .. " is needed", function()
        batch.min_level = level
        accepted(CODE)
      end)
    end

    it("accepts a new player when no level is needed", function()
      player.level = 1
      accepted(CODE)
    end)

    it("reports expiry first, then level, then the limit", function()
      batch.expires_at, batch.min_level = NOW - 1, 11
      player.codes.used = { spring = 1 }
      refused(E.EXPIRED, CODE)
      batch.expires_at = NOW + 1
      refused(E.LEVEL_TOO_LOW, CODE)
      batch.min_level = 10
      refused(E.LIMIT_REACHED, CODE)
    end)
  end)

  describe("the limit per player", function()
    it("is one code per batch by default", function()
      accepted(CODE)
      calls = {}
      player.codes.misses = 3
      refused(E.LIMIT_REACHED, "ANOTHERCODE")
      assert.same({ { "code_centre", "lookup", "ANOTHERCODE" } }, calls)
      assert.same({ used = { spring = 1 } }, player.codes)
    end)

    it("follows per_player", function()
      batch.per_player = 3
      for i = 1, 3 do
        player.dirty = nil
        accepted(CODE)
        assert.same({ spring = i }, player.codes.used)
        assert.same({ codes = true }, player.dirty)
      end
      refused(E.LIMIT_REACHED, CODE)
      assert.same({ spring = 3 }, player.codes.used)
    end)

    it("refuses a player already past it", function()
      batch.per_player = 2
      player.codes.used = { spring = 5 }
      refused(E.LIMIT_REACHED, CODE)
    end)

    it("refuses everyone when it is zero", function()
      batch.per_player = 0
      refused(E.LIMIT_REACHED, CODE)
      assert.same({}, player.codes)
    end)

    it("is counted for each batch separately", function()
      batch.id = "summer"
      player.codes.used = { spring = 2 }
      accepted(CODE)
      assert.same({ spring = 2, summer = 1 }, player.codes.used)
    end)
  end)
end)
