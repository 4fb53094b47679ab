local E = require("core.errcode")

local NONE = "<none>" -- in an override table: remove this field
local DAY = 86400

local function copy(value)
  if type(value) ~= "table" then return value end
  local out = {}
  for k, v in pairs(value) do out[k] = copy(v) end
  return out
end

local function apply(target, changes)
  for k, v in pairs(changes or {}) do
    if v == NONE then target[k] = nil else target[k] = copy(v) end
  end
  return target
end

-- None of these differences between players may change the outcome.
local PROFILES = {
  { name = "an old save", id = 7001, now = 1700000000, fields = {} },
  { name = "a paying veteran", id = 42, now = 1811111111, skew = 3 * DAY + 7, fields = {
    vip = 12, utc_offset = -18000, chapter = 9, pass_until = 1900000000, guild_id = 77, gold = 2000000,
    gems = 9000, exp = 350, logout_at = 1811000000, dirty = { bag = true }, bag = { [301] = 4 },
    stats = { logins = 90 }, chat = { muted_until = 1900000000 }, battle = { stage = 3 },
  } },
  { name = "a lapsed player", id = "P9", now = 1650003333, fields = {
    vip = 0, utc_offset = 28800, chapter = 1, pass_until = 1600000000, stamina = 0,
    logout_at = 1600000000, dirty = { codes = true, base = true },
  } },
}

for p, profile in ipairs(PROFILES) do
  describe("gift_code.redeem for " .. profile.name, function()
    local NOW = profile.now
    local TEXT, CODE = " gift-" .. profile.id .. " abcd", "GIFT" .. profile.id .. "ABCD"
    local gift, time, player, batch, reply, consumed, calls, seen, hooks

    local function record(name, ...)
      calls[#calls + 1] = copy({ ... })
      table.insert(calls[#calls], 1, name)
    end

    -- Notes the state that an outside call can see, then runs its hook once.
    local function during(name)
      seen[name] = copy(player)
      local hook = hooks[name]
      hooks[name] = nil
      if hook then hook() end
    end

    local function new_player()
      return apply({
        id = profile.id, level = 20, exp = 0, gold = 15, gems = 3, stamina = 60, bag = {}, heroes = {},
        sign_in = {}, stages = {}, chat = {}, stats = {}, achievements = {}, codes = {},
      }, profile.fields)
    end

    local function new_batch(changes)
      batch = apply({ id = 55, items = { { id = 301, count = 3 }, { id = "gems", count = 250 } } }, changes)
      reply = { batch = batch }
    end

    before_each(function()
      calls, seen, hooks, consumed = {}, {}, {}, true
      player = new_player()
      new_batch()
      time = mock.clock(NOW - (profile.skew or 0))
      local clock = mock.fresh("core.clock")
      clock.advance(profile.skew or 0)
      mock.module("core.clock", clock)
      mock.module("core.router", { register = function() end })
      mock.module("core.rpc", {
        call = function(service, method, ...)
          record("call", service, method, ...)
          local answer = consumed
          if method == "lookup" then answer = reply end
          during(method)
          return answer
        end,
        send = function(...) record("send", ...) end,
      })
      mock.field(require("core.event"), "emit", function(name) record("emit", name) end)
      mock.field(require("model.player"), "touch", function(who, ...)
        record("touch", rawequal(who, player), ...)
        during("touch")
      end)
      mock.module("service.mail", {
        send = function(...)
          record("mail", ...)
          during("mail")
        end,
      })
      gift = mock.fresh("reward.gift_code")
    end)

    local function lookup(code) return { "call", "code_centre", "lookup", code or CODE } end
    local function consume(code) return { "call", "code_centre", "consume", code or CODE, player.id } end
    local function full_path(code)
      return { lookup(code), consume(code), { "touch", true, "codes" },
        { "mail", player.id, "gift_code", copy(batch.items) } }
    end

    local function refused(text, reason, expected_calls, changes)
      local expected, reply_before, state = copy(player), copy(reply), player.codes
      apply(expected.codes, changes)
      local changed = changes and (changes.locked_until or (changes.misses and changes.misses ~= NONE)
        or state.misses)
      calls = {}
      assert.same({ nil, reason }, { gift.redeem(player, text) })
      -- Whether a changed miss count is marked for saving is left open: see the pending test.
      if changed then
        for i = #calls, 1, -1 do
          if calls[i][1] == "touch" and calls[i][3] == "codes" then
            table.remove(calls, i)
            break
          end
        end
      end
      assert.same(expected_calls, calls)
      assert.same(expected, player)
      assert.same(reply_before, reply)
      assert.is_true(rawequal(state, player.codes))
    end

    local function granted(times, text, code)
      local before, reply_before, expected_calls = copy(player), copy(reply), full_path(code)
      local cleared = copy(before)
      cleared.codes.misses = nil
      local after = copy(cleared)
      after.codes.used = after.codes.used or {}
      after.codes.used[batch.id] = times
      calls, seen = {}, {}
      assert.same({ { batch = reply_before.batch.id } }, { gift.redeem(player, text or TEXT) })
      assert.same(expected_calls, calls)
      assert.same(after, player)
      assert.same({ lookup = before, consume = cleared, touch = after, mail = after }, seen)
      assert.same(reply_before, reply)
    end

    local STATES = {
      { "no history", {} },
      { "misses", { misses = 4 } },
      { "past success", { used = { [54] = 3, ["55"] = 9, [1] = 1 } } },
      { "an old lock", { locked_until = NOW - 50 } },
      { "a long history", { misses = 3, locked_until = NOW - DAY, used = { [56] = 2 }, note = "kept" } },
    }

    for s, state in ipairs(STATES) do
      describe("with " .. state[1], function()
        before_each(function() player.codes = copy(state[2]) end)

        it("refuses anything but a string, locked or not", function()
          for _ = 1, 2 do
            refused(nil, E.BAD_REQUEST, {})
            for _, text in ipairs({ 1234567890, 1.5, true, false, {}, { code = CODE }, print }) do
              refused(text, E.BAD_REQUEST, {})
            end
            player.codes.locked_until = NOW + 100
          end
        end)

        it("refuses every string while locked", function()
          for _, left in ipairs({ 1, 2, 599, 600, 601, 400 * DAY }) do
            player.codes.locked_until = NOW + left
            for _, text in ipairs({ TEXT, "", "abc", ("A"):rep(17) }) do
              refused(text, E.TOO_FAST, {})
            end
          end
        end)

        it("lets the player in once the lock has ended", function()
          for i, ends in ipairs({ NOW, NOW - 1, 0 }) do
            player.codes.locked_until = ends
            new_batch({ id = 100 + i })
            granted(1)
          end
        end)

        it("refuses a cleaned code of the wrong length without counting a miss", function()
          for _, text in ipairs({ "", "a", "ABCDEF", "ABCDEFG", "abc-def g", "--------", (" "):rep(10),
            ("A"):rep(17), ("A"):rep(18), ("ab-"):rep(200), ("é"):rep(9) }) do
            refused(text, E.BAD_CODE, {})
          end
        end)

        it("sends the cleaned code to the centre", function()
          for i, case in ipairs({
            { "ABCD1234", "ABCD1234" }, { "abcd12345", "ABCD12345" }, { "00123456", "00123456" },
            { "abcdefghijklmno", "ABCDEFGHIJKLMNO" }, { "ABCDEFGH12345678", "ABCDEFGH12345678" },
            { "abcd-EFGH-1234-5678", "ABCDEFGH12345678" }, { "\t wx--yz\r\n09 87 ", "WXYZ0987" },
            { (" -"):rep(600) .. "longtext", "LONGTEXT" }, { "a_b.c+d%1", "A_B.C+D%1" }, { "礼包码", "礼包码" },
          }) do
            new_batch({ id = 200 + i })
            granted(1, case[1], case[2])
          end
        end)

        it("is busy when the lookup gets no answer, then recovers", function()
          reply = nil
          refused(TEXT, E.BUSY, { lookup() })
          reply = false
          refused(TEXT, E.BUSY, { lookup() })
          new_batch()
          granted(1)
        end)

        it("counts unknown codes", function()
          for _, answer in ipairs({ {}, { batch = false } }) do
            reply = answer
            for _, case in ipairs({ { NONE, 1 }, { 0, 1 }, { 1, 2 }, { 2, 3 }, { 3, 4 } }) do
              apply(player.codes, { misses = case[1] })
              refused(TEXT, E.BAD_CODE, { lookup() }, { misses = case[2] })
            end
          end
        end)

        it("locks for ten minutes from the fifth miss on", function()
          reply = {}
          for _, misses in ipairs({ 4, 5, 6, 40 }) do
            player.codes = apply(copy(state[2]), { misses = misses })
            refused(TEXT, E.BAD_CODE, { lookup() }, { misses = NONE, locked_until = NOW + 600 })
          end
        end)

        -- Every combination of the batch's rules, dealt out over the profiles and states to keep the run
        -- short. The first rule that fails gives the reason.
        local EXPIRY = { { NONE }, { NOW }, { NOW + 1 }, { NOW + 400 * DAY },
          { NOW - 1, E.EXPIRED }, { NOW - 7 * DAY, E.EXPIRED }, { 0, E.EXPIRED } }
        local LEVEL = { { NONE }, { 0 }, { 19 }, { 20 }, { 21, E.LEVEL_TOO_LOW }, { 99, E.LEVEL_TOO_LOW } }
        local LIMIT = {
          { after = 1 }, { times = 0, after = 1 }, { times = 1 }, { times = 4 }, { limit = 0 },
          { limit = 1, after = 1 }, { limit = 1, times = 1 }, { limit = 3, after = 1 },
          { limit = 3, times = 2, after = 3 }, { limit = 3, times = 3 }, { limit = 3, times = 4 },
          { limit = 5000, times = 4999, after = 5000 },
        }
        it("applies expiry, level, limit and the centre's word, in that order", function()
          for e, expiry in ipairs(EXPIRY) do
            for l, level in ipairs(LEVEL) do
              for n, limit in ipairs(LIMIT) do
                local reason = expiry[2] or level[2] or (not limit.after and E.LIMIT_REACHED)
                local function arrange(answer)
                  consumed = answer
                  player.codes = copy(state[2])
                  if limit.times then player.codes.used = apply(player.codes.used or {}, { [55] = limit.times }) end
                  new_batch({ expires_at = expiry[1], min_level = level[1], per_player = limit.limit })
                end
                if (e * 4 + l * 7 + n) % 15 ~= (p - 1) * 5 + s - 1 then goto next_case end
                if reason then
                  arrange(true)
                  refused(TEXT, reason, { lookup() }, { misses = NONE })
                else
                  arrange(false)
                  refused(TEXT, E.ALREADY_CLAIMED, { lookup(), consume() }, { misses = NONE })
                  arrange(true)
                  granted(limit.after)
                end
                ::next_case::
              end
            end
          end
        end)

        it("applies each rule on its own", function()
          for _, case in ipairs({
            { { expires_at = NOW - 1 }, E.EXPIRED }, { { min_level = 21 }, E.LEVEL_TOO_LOW },
            { { per_player = 0 }, E.LIMIT_REACHED },
          }) do
            player.codes = copy(state[2])
            new_batch(case[1])
            refused(TEXT, case[2], { lookup() }, { misses = NONE })
          end
          player.codes, consumed = copy(state[2]), false
          new_batch({ expires_at = NOW, min_level = 20 })
          refused(TEXT, E.ALREADY_CLAIMED, { lookup(), consume() }, { misses = NONE })
          player.codes, consumed = copy(state[2]), true
          granted(1)
          refused(TEXT, E.LIMIT_REACHED, { lookup() })
        end)

        it("grants nothing when consume gets no answer, then recovers", function()
          consumed = nil
          local expected = copy(player)
          expected.codes.misses = nil
          local result, reason = gift.redeem(player, TEXT)
          assert.is_nil(result)
          assert.is_true(reason == E.BUSY or reason == E.ALREADY_CLAIMED) -- see the pending test
          assert.same({ lookup(), consume() }, calls)
          assert.same(expected, player)
          consumed = {}
          granted(1)
        end)

        for count, step in ipairs({ "lookup", "consume", "touch", "mail" }) do
          it("lets an error in " .. step .. " through without a retry", function()
            hooks[step] = function() error("link down", 0) end
            assert.has_error(function() gift.redeem(player, TEXT) end, "link down")
            assert.same({ table.unpack(full_path(), 1, count) }, calls)
            assert.same(seen[step], player)
            new_batch({ id = 90 })
            granted(1)
          end)
        end
      end)
    end

    it("checks the level of the newest and the highest players", function()
      for _, level in ipairs({ 1, 59, 60, 75 }) do
        player.level = level
        new_batch({ id = level, min_level = level + 1 })
        refused(TEXT, E.LEVEL_TOO_LOW, { lookup() })
        batch.min_level = level
        granted(1)
        refused(TEXT, E.LIMIT_REACHED, { lookup() })
        new_batch({ id = level + 100 })
        granted(1)
        reply = {}
        player.codes.misses = 4
        refused(TEXT, E.BAD_CODE, { lookup() }, { misses = NONE, locked_until = NOW + 600 })
        refused(TEXT, E.TOO_FAST, {})
        player.codes.locked_until = nil
      end
    end)

    it("mails whatever the batch holds", function()
      local many = {}
      for i = 1, 150 do many[i] = { id = i % 7, count = i * 100000 } end
      for i, items in ipairs({ {}, NONE, { gold = 5000000 }, many }) do
        new_batch({ id = "Spring-" .. i, items = items })
        granted(1)
      end
    end)

    it("redeems despite a stored miss count past the limit", function()
      player.codes.misses = 9
      granted(1)
    end)

    it("keeps counts per batch and per player", function()
      new_batch({ per_player = 3 })
      for times = 1, 3 do granted(times) end
      time.advance(40 * DAY)
      refused("other-code", E.LIMIT_REACHED, { lookup("OTHERCODE") })
      new_batch({ id = 0 })
      granted(1)
      player = apply(new_player(), { id = 31337 })
      granted(1)
    end)

    it("goes through two whole lockouts", function()
      reply = {}
      for round = 1, 2 do
        for misses = 1, 4 do refused(TEXT, E.BAD_CODE, { lookup() }, { misses = misses }) end
        refused(TEXT, E.BAD_CODE, { lookup() }, { misses = NONE, locked_until = NOW + 600 * round })
        time.advance(599)
        refused(TEXT, E.TOO_FAST, {})
        time.advance(1)
      end
      new_batch()
      granted(1)
    end)

    describe("while waiting for the centre", function()
      it("judges expiry by when the request came in", function()
        new_batch({ expires_at = NOW })
        hooks.lookup = function() time.advance(30) end
        hooks.consume = function() time.advance(30) end
        granted(1)
      end)

      it("times the lock from when the request came in", function()
        reply, player.codes.misses = {}, 4
        hooks.lookup = function() time.advance(30) end
        refused(TEXT, E.BAD_CODE, { lookup() }, { misses = NONE, locked_until = NOW + 600 })
      end)

      it("sees a level gained during the lookup", function()
        new_batch({ min_level = 21 })
        hooks.lookup = function() player.level = 21 end
        assert.same({ { batch = 55 } }, { gift.redeem(player, TEXT) })
        assert.same(full_path(), calls)
      end)

      it("counts a miss made during the lookup", function()
        reply, player.codes.misses = {}, 3
        local inner
        hooks.lookup = function() inner = { gift.redeem(player, "other-code") } end
        assert.same({ nil, E.BAD_CODE }, { gift.redeem(player, TEXT) })
        assert.same({ nil, E.BAD_CODE }, inner)
        assert.same({ locked_until = NOW + 600 }, player.codes)
      end)

      it("sees a redemption made during the lookup", function()
        local inner
        hooks.lookup = function() inner = { gift.redeem(player, "other-code") } end
        assert.same({ nil, E.LIMIT_REACHED }, { gift.redeem(player, TEXT) })
        assert.same({ { batch = 55 } }, inner)
        assert.same({ lookup(), table.unpack(full_path("OTHERCODE")) }, calls)
        assert.same({ used = { [55] = 1 } }, player.codes)
      end)

      it("keeps what other requests wrote during consume", function()
        player.codes = { misses = 2, used = { [54] = 1 } }
        hooks.consume = function()
          player.codes.used[56] = 1
          player.codes.misses = 1
        end
        assert.same({ { batch = 55 } }, { gift.redeem(player, TEXT) })
        assert.same({ misses = 1, used = { [54] = 1, [55] = 1, [56] = 1 } }, player.codes)
      end)
    end)
  end)
end

describe("gift_code.redeem, suspected bugs", function()
  pending("changes to misses and locked_until should be marked for saving with players.touch")
  pending("a consume call that times out (nil) should give BUSY, not ALREADY_CLAIMED")
  pending("a second code of the same batch redeemed during consume should not get past per_player")
  pending("another batch redeemed during a player's first consume should stay in state.used")
end)
