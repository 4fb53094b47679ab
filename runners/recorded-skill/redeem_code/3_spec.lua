local E = require("core.errcode")

local NIL = {} -- in a table of changes: remove this field
local DAY = 86400

local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

local function apply(target, changes)
  for k, v in pairs(changes or {}) do
    if v == NIL then target[k] = nil else target[k] = copy(v) end
  end
  return target
end

local function raise() error("link down", 0) end

-- Nothing in these profiles may change an outcome.
local PROFILES = {
  { name = "a regular player", now = 1700000000, id = 4711, code = "SPRING24GIFT", batch = 7, fields = {
    vip = 0, chapter = 3, utc_offset = -18000, pass_until = 1600000000, logout_at = 1699990000,
    dirty = { bag = true },
  } },
  { name = "a privileged player", now = 1811111111, id = 90210, code = "VIP0O1IL9Z", batch = "winter", fields = {
    level = 60, vip = 15, chapter = 40, utc_offset = 32400, pass_until = 1900000000, guild_id = 12,
    gold = 2000000, gems = 99999, idle_carry = 0.5, battle = { stage = 4 }, dirty = { stats = true, codes = true },
  } },
  { name = "a new player with no optional state", now = 1650000123, id = 33, code = "WELCOME99", batch = 1003,
    bare = true, fields = { level = 1, exp = 0, gold = 0, gems = 0, stamina = 60 } },
}

for _, profile in ipairs(PROFILES) do
  describe("gift_code.redeem for " .. profile.name, function()
    local NOW, CODE, ID = profile.now, profile.code, profile.batch
    local gift, router, time, player, batch, reply, calls, seen, hooks, const, const_before

    local function new_player()
      local p = { id = profile.id, level = 23, exp = 140, gold = 530, gems = 77, stamina = 41,
        bag = {}, heroes = {}, sign_in = {}, codes = {}, stages = {}, chat = {}, stats = {}, achievements = {} }
      if not profile.bare then
        p.codes = { misses = 3, locked_until = NOW - 5000, used = { other = 4, [55] = 1 } }
        p.bag, p.stats, p.sign_in = { [101] = 5 }, { logins = 9 }, { days = 6 }
        p.chat = { muted_until = NOW + 900 }
      end
      return apply(p, profile.fields)
    end

    -- Records a call and the player as it is at that moment.
    local function record(name, ...)
      calls[#calls + 1] = copy({ ... })
      seen[name] = copy(player)
    end

    -- A hook stands in for the next call of that name, once.
    local function answer(name, default)
      local hook = hooks[name]
      hooks[name] = nil
      if hook then return hook() end
      return default
    end

    before_each(function()
      time = mock.clock(NOW)
      calls, seen, hooks = {}, {}, {}
      player = new_player()
      batch = { id = ID, items = { { id = 101, count = profile.id }, { id = "gems", count = 50 } } }
      reply = { batch = batch }
      const = require("config.const")
      const_before = copy(const)
      mock.module("core.clock", mock.fresh("core.clock"))
      router = mock.fresh("core.router")
      mock.module("core.router", router)
      mock.module("core.rpc", {
        call = function(service, method, ...)
          record(method, "call", service, method, ...)
          return answer(method, method == "lookup" and reply or method == "consume")
        end,
        send = function(...) record("send", "send", ...) end,
      })
      mock.module("service.mail", {
        send = function(...)
          record("mail", "mail", ...)
          return answer("mail")
        end,
      })
      local players = require("model.player")
      local touch = players.touch
      mock.field(players, "touch", function(who, ...)
        record("touch", "touch", rawequal(who, player), ...)
        answer("touch")
        return touch(who, ...)
      end)
      gift = mock.fresh("reward.gift_code")
    end)

    -- The first n calls of a successful redemption.
    local function path(n, code)
      return { table.unpack({
        { "call", "code_centre", "lookup", code or CODE },
        { "call", "code_centre", "consume", code or CODE, player.id },
        { "touch", true, "codes" },
        { "mail", player.id, "gift_code", copy(batch.items) },
      }, 1, n) }
    end

    local function expect(codes)
      local want = copy(player)
      apply(want.codes, codes)
      return want
    end

    local function count(p, times, id)
      p.codes.used = p.codes.used or {}
      p.codes.used[id or batch.id] = times
      return p
    end

    local function touched(p)
      p.dirty = p.dirty or {}
      p.dirty.codes = true
      return p
    end

    local function check(text, result, want, want_calls)
      local reply_before, state = copy(reply), player.codes
      calls, seen = {}, {}
      assert.same(result, { gift.redeem(player, text) })
      assert.same(want, player)
      assert.same(want_calls, calls)
      assert.same(reply_before, reply)
      assert.same(const_before, const)
      assert.equal(state, player.codes)
    end

    local function succeeds(text, times, code)
      local before, cleared = copy(player), expect({ misses = NIL })
      local counted = count(copy(cleared), times or 1)
      local want = touched(copy(counted))
      check(text, { { batch = batch.id } }, want, path(4, code))
      assert.same({ lookup = before, consume = cleared, touch = counted, mail = want }, seen)
    end

    local function refuses(text, reason, n_calls, codes, code)
      local before = copy(player)
      check(text, { nil, reason }, expect(codes), path(n_calls, code))
      if n_calls > 0 then assert.same(before, seen.lookup) end
    end

    local function refuses_known(reason, n_calls)
      refuses(CODE, reason, n_calls or 1, { misses = NIL })
    end

    local function returns(value)
      return function() return value end
    end

    describe("input", function()
      it("refuses anything but a string, before looking at the lock", function()
        for _, lock in ipairs({ NIL, NOW - 1, NOW + 100 }) do
          apply(player.codes, { locked_until = lock })
          refuses(nil, E.BAD_REQUEST, 0)
          for _, text in ipairs({ 1234567890, 1.5, true, false, {}, { CODE }, raise }) do
            refuses(text, E.BAD_REQUEST, 0)
          end
        end
      end)

      it("refuses a bad request without needing the codes section", function()
        player.codes = nil
        check(nil, { nil, E.BAD_REQUEST }, copy(player), {})
      end)

      for i, case in ipairs({
        { "ABCD1234", "ABCD1234" },
        { "abcd12345", "ABCD12345" },
        { "ABCDEFGHIJKLMNO", "ABCDEFGHIJKLMNO" },
        { "ABCDEFGHIJKLMNOP", "ABCDEFGHIJKLMNOP" },
        { "abcd-EFGH-ijkl-MNOP", "ABCDEFGHIJKLMNOP" },
        { " \tab-Cd -- 12\r\n34 ", "ABCD1234" },
        { "0012345678", "0012345678" },
        { "ab_cd.1!", "AB_CD.1!" },
        { "礼包码", "礼包码" },
        { (" -"):rep(3000) .. "long-text-9", "LONGTEXT9" },
      }) do
        it("uses the cleaned code, case " .. i, function()
          succeeds(case[1], 1, case[2])
        end)
      end

      it("refuses a cleaned length outside 8 to 16 without counting a miss", function()
        for _, misses in ipairs({ NIL, 2, 4, 9 }) do
          apply(player.codes, { misses = misses })
          for _, text in ipairs({ "", "A", "ABCDEF", "ABCDEFG", "ABC-DEFG", " a b c d e f g ", "----------",
            ("A"):rep(17), ("A"):rep(18), "abcd-efgh-ijkl-mnop-q", ("Z"):rep(5000), "礼包码礼包码" }) do
            refuses(text, E.BAD_CODE, 0)
          end
        end
      end)

      it("is reached through the router", function()
        local want = touched(count(expect({ misses = NIL }), 1))
        assert.same({ { batch = ID } }, { router.dispatch("gift_code.redeem", player, { code = CODE:lower() }) })
        assert.same({ nil, E.BAD_REQUEST }, { router.dispatch("gift_code.redeem", player) })
        assert.same(want, player)
        assert.same(path(4), calls)
      end)
    end)

    describe("lock", function()
      it("refuses every string while it lasts", function()
        for _, left in ipairs({ 0.5, 1, 2, 599, 600, 601, DAY, 400 * DAY }) do
          for _, misses in ipairs({ NIL, 0, 4 }) do
            apply(player.codes, { locked_until = NOW + left, misses = misses })
            for _, text in ipairs({ CODE, "", "abc", ("A"):rep(17) }) do
              refuses(text, E.TOO_FAST, 0)
            end
          end
        end
      end)

      for _, ago in ipairs({ 0, 1, 600, DAY, NOW }) do
        it("is over when it ended " .. ago .. " seconds ago", function()
          player.codes.locked_until = NOW - ago
          succeeds(CODE)
        end)
      end

      it("follows the server clock", function()
        require("core.clock").advance(1000)
        player.codes.locked_until = NOW + 1000
        batch.expires_at = NOW + 999
        refuses_known(E.EXPIRED)
        reply, player.codes.misses = {}, 4
        refuses(CODE, E.BAD_CODE, 1, { misses = NIL, locked_until = NOW + 1600 })
      end)
    end)

    describe("unknown codes", function()
      for _, case in ipairs({ { NIL, 1 }, { false, 1 }, { 0, 1 }, { 1, 2 }, { 2, 3 }, { 3, 4 } }) do
        it("count as a miss, reaching " .. case[2], function()
          for _, unknown in ipairs({ {}, { batch = false }, { id = ID, items = batch.items } }) do
            reply = unknown
            apply(player.codes, { misses = case[1] })
            refuses(CODE:lower() .. "-", E.BAD_CODE, 1, { misses = case[2] })
          end
        end)
      end

      it("lock for ten minutes at or past the fifth", function()
        reply = {}
        for _, misses in ipairs({ 4, 5, 6, 50 }) do
          for _, lock in ipairs({ NIL, NOW, NOW - 1, NOW - DAY }) do
            apply(player.codes, { misses = misses, locked_until = lock })
            refuses(CODE, E.BAD_CODE, 1, { misses = NIL, locked_until = NOW + 600 })
          end
        end
      end)

      it("count from zero again after each lock", function()
        reply, player.codes.misses = {}, nil
        for round = 1, 2 do
          for n = 1, 4 do refuses(CODE, E.BAD_CODE, 1, { misses = n }) end
          refuses(CODE, E.BAD_CODE, 1, { misses = NIL, locked_until = NOW + 600 * round })
          time.advance(599)
          refuses(CODE, E.TOO_FAST, 0)
          time.advance(1)
        end
        reply = { batch = batch }
        succeeds(CODE)
      end)

      it("are not forgotten with time", function()
        reply, player.codes.misses = {}, 2
        refuses(CODE, E.BAD_CODE, 1, { misses = 3 })
        time.advance(30 * DAY)
        refuses(CODE, E.BAD_CODE, 1, { misses = 4 })
      end)

      for _, misses in ipairs({ 0, 1, 4, 5, 20 }) do
        it("are forgotten at a known code, from " .. misses, function()
          player.codes.misses = misses
          succeeds(CODE)
        end)
      end
    end)

    describe("batch rules", function()
      -- Every combination is tried; the first rule that fails gives the reason.
      local EXPIRY = { {}, { left = DAY }, { left = 1 }, { left = 0 },
        { left = -1, fails = E.EXPIRED }, { left = -90 * DAY, fails = E.EXPIRED }, { left = -NOW, fails = E.EXPIRED } }
      local LEVEL = { {}, { above = -1 }, { above = 0 },
        { above = 1, fails = E.LEVEL_TOO_LOW }, { above = 70, fails = E.LEVEL_TOO_LOW } }
      local LIMIT = {
        { after = 1 }, { times = 0, after = 1 }, { limit = 1, after = 1 }, { limit = 3, after = 1 },
        { limit = 3, times = 2, after = 3 }, { limit = 9, times = 4, after = 5 },
        { times = 1, fails = E.LIMIT_REACHED }, { times = 6, fails = E.LIMIT_REACHED },
        { limit = 0, fails = E.LIMIT_REACHED }, { limit = 1, times = 1, fails = E.LIMIT_REACHED },
        { limit = 3, times = 3, fails = E.LIMIT_REACHED }, { limit = 3, times = 4, fails = E.LIMIT_REACHED },
      }

      for _, expiry in ipairs(EXPIRY) do
        for _, level in ipairs(LEVEL) do
          it(("time left %s, levels short %s, under each limit"):format(expiry.left, level.above), function()
            for _, limit in ipairs(LIMIT) do
              player = new_player()
              batch.expires_at = expiry.left and NOW + expiry.left
              batch.min_level = level.above and player.level + level.above
              batch.per_player = limit.limit
              if limit.times then count(player, limit.times) end
              local reason = expiry.fails or level.fails or limit.fails
              if reason then
                player.codes.misses = not profile.bare and 4 or nil
                refuses_known(reason)
              else
                hooks.consume = returns(false)
                refuses_known(E.ALREADY_CLAIMED, 2)
                player.codes.misses = new_player().codes.misses
                succeeds(CODE, limit.after)
              end
            end
          end)
        end
      end

      it("treats false settings as missing", function()
        apply(batch, { expires_at = false, min_level = false, per_player = false })
        apply(player.codes, { used = false, locked_until = false })
        succeeds(CODE)
        refuses_known(E.LIMIT_REACHED)
      end)

      it("lets a player far above the level in", function()
        player.level, batch.min_level = 60, 0
        succeeds(CODE)
      end)

      it("honours a very large limit", function()
        batch.per_player = 100000
        count(player, 99999)
        succeeds(CODE, 100000)
        refuses_known(E.LIMIT_REACHED)
      end)

      it("does not confuse lookalike keys", function()
        player.codes.used = { ["5"] = 1, [50] = 2, [CODE] = 3, promo = 1 }
        for _, id in ipairs({ 5, "50", "PROMO", "pro", 0 }) do
          batch.id = id
          succeeds(CODE)
        end
      end)

      it("keeps a long history", function()
        for id = 2001, 2300 do count(player, 1, id) end
        succeeds(CODE)
      end)

      it("mails the items as they are", function()
        local many = {}
        for i = 1, 150 do many[i] = { id = i % 7, count = i * 100000 } end
        for i, items in ipairs({ {}, { gold = 5 }, many, NIL }) do
          apply(batch, { id = 600 + i, items = items })
          succeeds(CODE)
        end
      end)

      it("limits by batch and by player", function()
        batch.per_player = 3
        succeeds(CODE, 1)
        succeeds(CODE, 2)
        succeeds("second-code", 3, "SECONDCODE")
        refuses("third-code", E.LIMIT_REACHED, 1, nil, "THIRDCODE")
        time.advance(40 * DAY)
        refuses_known(E.LIMIT_REACHED)
        local first, first_before = player, copy(player)
        player = apply(new_player(), { id = 808 })
        succeeds(CODE, 1)
        assert.same(first_before, first)
      end)
    end)

    describe("failing dependencies", function()
      it("is busy when the lookup has no answer, and recovers", function()
        for _, misses in ipairs({ NIL, 2, 4 }) do
          apply(player.codes, { misses = misses })
          hooks.lookup = returns(nil)
          refuses(CODE, E.BUSY, 1)
          hooks.lookup = returns(false)
          refuses(CODE, E.BUSY, 1)
        end
        succeeds(CODE)
      end)

      it("grants nothing when consume has no answer, and recovers", function()
        local want = expect({ misses = NIL })
        hooks.consume = returns(nil)
        local result, reason = gift.redeem(player, CODE)
        assert.is_nil(result)
        assert.is_true(reason == E.BUSY or reason == E.ALREADY_CLAIMED) -- see the pending test
        assert.same(want, player)
        assert.same(path(2), calls)
        succeeds(CODE)
      end)

      it("accepts a table as the answer to consume", function()
        hooks.consume = returns({})
        succeeds(CODE)
      end)

      it("does not depend on what mail returns", function()
        hooks.mail = returns(false)
        succeeds(CODE)
      end)

      for n, name in ipairs({ "lookup", "consume", "touch", "mail" }) do
        it("lets an error in " .. name .. " through", function()
          local want = expect(n > 1 and { misses = NIL } or nil)
          if n > 2 then count(want, 1) end
          if n > 3 then touched(want) end
          hooks[name] = raise
          assert.has_error(function() gift.redeem(player, CODE) end, "link down")
          assert.same(want, player)
          assert.same(path(n), calls)
          if n > 2 then refuses_known(E.LIMIT_REACHED) else succeeds(CODE) end
        end)
      end
    end)

    describe("while waiting", function()
      local function during_lookup(fn)
        hooks.lookup = function()
          fn()
          return reply
        end
      end

      it("judges expiry by the time of the request", function()
        batch.expires_at = NOW
        during_lookup(function() time.advance(30) end)
        hooks.consume = function()
          time.advance(30)
          return true
        end
        succeeds(CODE)
      end)

      it("starts the lock at the time of the request", function()
        reply, player.codes.misses = {}, 4
        during_lookup(function() time.advance(30) end)
        refuses(CODE, E.BAD_CODE, 1, { misses = NIL, locked_until = NOW + 600 })
      end)

      it("sees a level gained during the lookup", function()
        batch.min_level = player.level + 1
        local want = touched(count(expect({ misses = NIL }), 1))
        want.level = batch.min_level
        during_lookup(function() player.level = batch.min_level end)
        check(CODE, { { batch = ID } }, want, path(4))
      end)

      it("sees a history replaced during the lookup", function()
        batch.per_player = 5
        local want = touched(expect({ misses = NIL, used = { [ID] = 4, late = 1 } }))
        during_lookup(function() player.codes.used = { [ID] = 3, late = 1 } end)
        check(CODE, { { batch = ID } }, want, path(4))
      end)

      it("counts both of two overlapping misses", function()
        reply, player.codes.misses = {}, 3
        local inner
        during_lookup(function() inner = { gift.redeem(player, "OTHERCODE") } end)
        check(CODE, { nil, E.BAD_CODE }, expect({ misses = NIL, locked_until = NOW + 600 }),
          { path(1)[1], path(1, "OTHERCODE")[1] })
        assert.same({ nil, E.BAD_CODE }, inner)
      end)

      it("grants once when a second request finishes during the lookup", function()
        local inner
        during_lookup(function() inner = { gift.redeem(player, "OTHERCODE") } end)
        check(CODE, { nil, E.LIMIT_REACHED }, touched(count(expect({ misses = NIL }), 1)),
          { path(1)[1], table.unpack(path(4, "OTHERCODE")) })
        assert.same({ { batch = ID } }, inner)
      end)

      it("finishes a request admitted before a lock, and keeps the lock", function()
        during_lookup(function() player.codes.locked_until = NOW + 600 end)
        check(CODE, { { batch = ID } },
          touched(count(expect({ misses = NIL, locked_until = NOW + 600 }), 1)), path(4))
      end)

      it("keeps what other requests wrote during consume", function()
        count(player, 1, "early")
        local want = touched(count(count(expect({ misses = 1 }), 1), 2, "late"))
        hooks.consume = function()
          count(player, 2, "late").codes.misses = 1
          return true
        end
        check(CODE, { { batch = ID } }, want, path(4))
      end)
    end)
  end)
end

describe("gift_code.redeem, suspected bugs", function()
  pending("a consume that times out (nil) should give BUSY like the lookup, not ALREADY_CLAIMED")
  pending("two codes of one batch that overlap in consume both pass per_player and are counted once")
  pending("a first redemption overwrites a `used` table that another request created during consume")
end)
