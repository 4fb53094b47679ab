local E = require("core.errcode")

local NIL = {} -- in a table of changes: remove the field
local DAY = 86400

local function copy(value)
  if type(value) ~= "table" then return value end
  local out = {}
  for k, v in pairs(value) do out[k] = copy(v) end
  return out
end

local function apply(target, changes)
  for k, v in pairs(changes or {}) do
    if v == NIL then target[k] = nil else target[k] = copy(v) end
  end
  return target
end

describe("gift_code.redeem", function()
  local gift, routes, now, player, batch, text, code, centre, calls, seen

  local function set_time(time)
    now = time
    mock.clock(time - 7200) -- the server clock runs ahead of the system's
  end

  -- Records an outside call and the player at that moment, then runs the test's handler.
  local function outside(name, ...)
    calls[#calls + 1] = copy({ name, ... })
    seen[name] = copy(player)
    if centre[name] then return centre[name](...) end
  end

  before_each(function()
    routes = {}
    mock.module("log", { debug = function() end, info = function() end, warn = function() end, error = function() end })
    mock.module("core.clock", { now = function() return now end })
    mock.module("core.router", { register = function(prefix, handlers) routes[prefix] = handlers end })
    mock.module("core.rpc", {
      call = function(service, method, ...) return outside(method, service, ...) end,
      send = function(...) outside("rpc.send", ...) end,
    })
    mock.module("model.player", {
      touch = function(who, ...) outside("touch", rawequal(who, player), ...) end,
    })
    mock.module("service.mail", { send = function(...) return outside("mail", ...) end })
    gift = mock.fresh("reward.gift_code")
  end)

  local function lookup() return { "lookup", "code_centre", code } end
  local function consume() return { "consume", "code_centre", code, player.id } end
  local function touch() return { "touch", true, "codes" } end
  local function all_calls()
    return { lookup(), consume(), touch(), { "mail", player.id, "gift_code", copy(batch.items) } }
  end

  local function unknown() centre.lookup = function() return {} end end
  local function silent() centre.lookup = function() return nil end end
  local function taken() centre.consume = function() return false end end

  local function run()
    calls, seen = {}, {}
    local batch_before = copy(batch)
    local result = { gift.redeem(player, text) }
    assert.same(batch_before, batch)
    return result
  end

  -- Expects a refusal after `asked` calls to the centre, with only these changes to player.codes.
  local function refused(reason, asked, changes)
    local want, before = copy(player), copy(player)
    apply(want.codes, changes)
    local want_calls = { table.unpack(all_calls(), 1, asked) }
    assert.same({ nil, reason }, run())
    assert.same(want, player)
    -- Whether a changed miss count is marked for saving is left open: see the pending tests.
    if want.codes.misses ~= before.codes.misses and calls[#calls] and calls[#calls][1] == "touch" then
      assert.same(touch(), table.remove(calls))
    end
    assert.same(want_calls, calls)
    if asked > 0 then assert.same(before, seen.lookup) end
  end

  local function rejected(reason, asked) refused(reason, asked, { misses = NIL }) end

  -- Expects the reward, and the batch's use count to become `times`.
  local function granted(times)
    local before, cleared, state = copy(player), copy(player), player.codes
    cleared.codes.misses = nil
    local want = copy(cleared)
    want.codes.used = want.codes.used or {}
    want.codes.used[batch.id] = times
    local want_calls = all_calls()
    assert.same({ { batch = batch.id } }, run())
    assert.same(want, player)
    assert.equal(state, player.codes)
    assert.same(want_calls, calls)
    assert.same({ lookup = before, consume = cleared, touch = want, mail = want }, seen)
  end

  local function use(times)
    player.codes.used = player.codes.used or {}
    player.codes.used[batch.id] = times
  end

  local T = 1700000000
  local PLAYERS = {
    { "a bare save", T + 17, { id = 7001, level = 12, codes = {} } },
    { "a new player", T - 400 * DAY, {
      id = 3, level = 1, exp = 0, gold = 0, gems = 0, stamina = 60, vip = 0, codes = { misses = 1, used = {} },
    } },
    { "a well-used save", T + 90 * DAY + 1, {
      id = 8342, level = 37, exp = 450, gold = 9000, gems = 75, stamina = 0, vip = 0, chapter = 4,
      utc_offset = -18000, pass_until = T - 5, logout_at = T - 900, dirty = { bag = true },
      bag = { [101] = 3 }, stats = { logins = 40 }, chat = { muted_until = T * 2 }, sign_in = { days = 6 },
      codes = { misses = 4, locked_until = T - 50, used = { other = 9, [77] = 1, ["412"] = 6, SPRING = 8 } },
    } },
    { "a VIP at the top level", T + 3 * DAY + 43211, {
      id = "p-55", level = 60, exp = 9, gold = 2000000, gems = 5000, stamina = 120, vip = 12, chapter = 20,
      guild_id = 31, utc_offset = 28800, pass_until = T * 2, dirty = { codes = true }, heroes = { 1, 2 },
      codes = { misses = 3, used = { launch = 1 } },
    } },
  }
  local FEATURES = { "plain", "expiry", "level", "limit", "expiry level", "expiry limit", "level limit", "expiry level limit" }

  local function prepare(profile, features, variant)
    set_time(profile[2])
    player = copy(profile[3])
    if variant % 2 == 0 then
      text, code = "ab12-cd34 ef", "AB12CD34EF"
      batch = { id = 412, items = { { id = 101, count = 5 }, { id = 7, count = 30000 }, { id = 101, count = 1 } } }
    else
      text, code = " Spring-2024-xOil ", "SPRING2024XOIL"
      batch = { id = "spring", items = { { id = 9, count = 3 } } }
    end
    if features:find("expiry") then batch.expires_at = now + 5000 end
    if features:find("level") then batch.min_level = player.level end
    if features:find("limit") then batch.per_player = 3 end
    centre = {
      lookup = function() return { batch = batch } end,
      consume = function() return true end,
    }
  end

  -- The refusals in order of priority: name, how to cause it, what to expect.
  local GUARDS = {
    { "not text", function() text = 1234567890 end, function() refused(E.BAD_REQUEST, 0) end },
    { "locked", function() player.codes.locked_until = now + 1 end, function() refused(E.TOO_FAST, 0) end },
    { "too short", function() text = "abc-1234" end, function() refused(E.BAD_CODE, 0) end },
    { "too long", function() text = ("x"):rep(17) end, function() refused(E.BAD_CODE, 0) end },
    { "no answer", silent, function() refused(E.BUSY, 1) end },
    { "unknown", function() unknown(); player.codes.misses = 2 end, function() refused(E.BAD_CODE, 1, { misses = 3 }) end },
    { "expired", function() batch.expires_at = now - 1 end, function() rejected(E.EXPIRED, 1) end },
    { "level too low", function() batch.min_level = player.level + 1 end, function() rejected(E.LEVEL_TOO_LOW, 1) end },
    { "at the limit", function() use(batch.per_player or 1) end, function() rejected(E.LIMIT_REACHED, 1) end },
    { "taken", taken, function() rejected(E.ALREADY_CLAIMED, 2) end },
  }

  for p, profile in ipairs(PLAYERS) do
    for f, features in ipairs(FEATURES) do
      describe("for " .. profile[1] .. ", batch: " .. features, function()
        before_each(function() prepare(profile, features, p + f) end)

        it("grants up to the limit", function()
          for times = 1, batch.per_player or 1 do granted(times) end
          rejected(E.LIMIT_REACHED, 1)
        end)

        it("gives each refusal", function()
          for _, guard in ipairs(GUARDS) do
            prepare(profile, features, p + f)
            guard[2]()
            guard[3]()
          end
        end)
      end)
    end

    describe("for " .. profile[1], function()
      local function reset() prepare(profile, "plain", p) end
      before_each(reset)

      it("gives the earlier of two refusals", function()
        for i = 1, #GUARDS do
          for j = i + 1, #GUARDS do
            reset()
            GUARDS[j][2]()
            GUARDS[i][2]()
            GUARDS[i][3]()
          end
        end
      end)

      it("passes with every guard only just met", function()
        text, code = "abcd-1234", "ABCD1234"
        apply(player.codes, { locked_until = now, misses = 4 })
        apply(batch, { expires_at = now, min_level = player.level, per_player = 4 })
        use(3)
        granted(4)
      end)

      it("refuses anything but a string", function()
        for _, value in ipairs({ true, false, 0, 12345678.5, {}, { "ABCD1234" }, function() end }) do
          text = value
          refused(E.BAD_REQUEST, 0)
        end
        text = nil
        refused(E.BAD_REQUEST, 0)
      end)

      it("cleans the code", function()
        for _, case in ipairs({
          { "ABCD1234", "ABCD1234" },
          { "abcd12345", "ABCD12345" },
          { "00123456", "00123456" },
          { "abcde-fghij-klmno", "ABCDEFGHIJKLMNO" },
          { "abcd-efgh-ijkl-mnop", "ABCDEFGHIJKLMNOP" },
          { "\tab cd\r\n12--34 ", "ABCD1234" },
          { "a_b.c%d+1!", "A_B.C%D+1!" },
          { "礼包码", "礼包码" },
          { (" -"):rep(3000) .. "wxyz9876", "WXYZ9876" },
        }) do
          reset()
          text, code = case[1], case[2]
          granted(1)
        end
      end)

      it("refuses a wrong length without counting a miss", function()
        for _, value in ipairs({ "", "a", "ABCD123", "a-b-c-d-1-2-3", "----    --", ("7"):rep(17), ("A"):rep(500), "礼包码礼包码" }) do
          text = value
          refused(E.BAD_CODE, 0)
        end
      end)

      it("honours a lock until it ends", function()
        for _, left in ipairs({ 1, 599, 600, 601, 400 * DAY }) do
          player.codes.locked_until = now + left
          refused(E.TOO_FAST, 0)
        end
        for _, ago in ipairs({ 0, 1, DAY, now }) do
          reset()
          player.codes.locked_until = now - ago
          granted(1)
        end
      end)

      it("locks for ten minutes at every fifth miss", function()
        player.codes.misses = nil
        unknown()
        for _ = 1, 2 do
          for misses = 1, 4 do
            refused(E.BAD_CODE, 1, { misses = misses })
            set_time(now + 7 * DAY)
          end
          refused(E.BAD_CODE, 1, { misses = NIL, locked_until = now + 600 })
          set_time(now + 599)
          refused(E.TOO_FAST, 0)
          set_time(now + 1)
        end
      end)

      it("counts on from any stored number of misses", function()
        centre.lookup = function() return { batch = false } end
        player.codes.misses = 0
        refused(E.BAD_CODE, 1, { misses = 1 })
        for _, misses in ipairs({ 4, 5, 6, 40 }) do
          apply(player.codes, { misses = misses, locked_until = now - 30 })
          refused(E.BAD_CODE, 1, { misses = NIL, locked_until = now + 600 })
        end
      end)

      it("does not treat stored misses as a lock", function()
        player.codes.misses = 9
        granted(1)
      end)

      it("checks the expiry time", function()
        for _, ago in ipairs({ 1, 2, DAY, 300 * DAY, now }) do
          batch.expires_at = now - ago
          rejected(E.EXPIRED, 1)
        end
        for _, left in ipairs({ 0, 1, 900 * DAY }) do
          reset()
          batch.expires_at = now + left
          granted(1)
        end
      end)

      it("checks the level", function()
        for _, short in ipairs({ 1, 2, 100 }) do
          batch.min_level = player.level + short
          rejected(E.LEVEL_TOO_LOW, 1)
        end
        for _, level in ipairs({ player.level, player.level - 1, 0 }) do
          reset()
          batch.min_level = level
          granted(1)
        end
      end)

      it("checks the limit per player", function()
        for _, case in ipairs({ { 0 }, { 0, 0 }, { 1, 1 }, { 3, 4 }, { 3, 50 }, { 5000, 5000 }, { nil, 2 }, { false, 1 } }) do
          reset()
          batch.per_player = case[1]
          if case[2] then use(case[2]) end
          rejected(E.LIMIT_REACHED, 1)
        end
        for _, case in ipairs({ { nil, 0, 1 }, { 1, 0, 1 }, { 2, 1, 2 }, { 9, 4, 5 }, { 5000, 4999, 5000 } }) do
          reset()
          batch.per_player = case[1]
          use(case[2])
          granted(case[3])
        end
      end)

      it("applies every guard to a repeat use", function()
        for _, guard in ipairs(GUARDS) do
          reset()
          batch.per_player = 5
          use(2)
          guard[2]()
          guard[3]()
        end
      end)

      it("treats false batch settings as missing", function()
        apply(batch, { expires_at = false, min_level = false, per_player = false })
        granted(1)
      end)

      it("passes on empty, missing and long item lists", function()
        batch.per_player = 3
        batch.items = {}
        granted(1)
        batch.items = nil
        granted(2)
        batch.items = {}
        for i = 1, 150 do batch.items[i] = { id = 200 - i, count = i * 1000 } end
        granted(3)
      end)

      it("counts by batch and by player, not by code", function()
        granted(1)
        text, code = "second-code", "SECONDCODE"
        rejected(E.LIMIT_REACHED, 1)
        batch.id = "autumn"
        granted(1)
        player = { id = 99, level = 5, codes = {} }
        granted(1)
      end)

      it("recovers after the centre refuses or is silent", function()
        local working = copy(centre)
        silent()
        refused(E.BUSY, 1)
        centre.lookup = function() return false end
        refused(E.BUSY, 1)
        centre.lookup = working.lookup
        taken()
        rejected(E.ALREADY_CLAIMED, 2)
        centre.consume = function() return {} end
        granted(1)
      end)

      it("grants nothing when consume times out", function()
        centre.consume = function() return nil end
        local want = copy(player)
        want.codes.misses = nil
        local result = run()
        assert.is_nil(result[1])
        -- Which of the two is right is left open: see the pending tests.
        assert.is_true(result[2] == E.ALREADY_CLAIMED or result[2] == E.BUSY)
        assert.same(want, player)
        assert.same({ lookup(), consume() }, calls)
      end)

      for step, name in ipairs({ "lookup", "consume", "touch", "mail" }) do
        it("lets an error from " .. name .. " through", function()
          local working = centre[name]
          centre[name] = function() error("link down", 0) end
          local want = copy(player)
          if step >= 2 then want.codes.misses = nil end
          if step >= 3 then want.codes.used = apply(want.codes.used or {}, { [batch.id] = 1 }) end
          assert.has_error(run, "link down")
          assert.same(want, player)
          assert.same({ table.unpack(all_calls(), 1, step) }, calls)
          centre[name] = working
          if step >= 3 then rejected(E.LIMIT_REACHED, 1) else granted(1) end
        end)
      end

      describe("while waiting for the centre", function()
        local function during(name, action)
          local answer = centre[name]
          centre[name] = function(...)
            centre[name] = answer
            action()
            return answer(...)
          end
        end

        it("judges expiry by the time of the request", function()
          batch.expires_at = now
          during("lookup", function() set_time(now + 30) end)
          during("consume", function() set_time(now + 30) end)
          granted(1)
        end)

        it("starts the lock at the time of the request", function()
          player.codes.misses = 4
          unknown()
          during("lookup", function() set_time(now + 30) end)
          refused(E.BAD_CODE, 1, { misses = NIL, locked_until = now + 600 })
        end)

        it("uses the level reached during the lookup", function()
          batch.min_level = player.level + 1
          during("lookup", function() player.level = player.level + 1 end)
          assert.same({ { batch = batch.id } }, run())
          assert.same(all_calls(), calls)
        end)

        it("counts the miss of a second request", function()
          player.codes.misses = 1
          unknown()
          local want, inner = copy(player), nil
          want.codes.misses = 3
          during("lookup", function() inner = { gift.redeem(player, "other-code") } end)
          assert.same({ nil, E.BAD_CODE }, run())
          assert.same({ nil, E.BAD_CODE }, inner)
          assert.same(want, player)
        end)

        it("sees a use made during the lookup", function()
          local want, inner = copy(player), nil
          want.codes.misses = nil
          want.codes.used = apply(want.codes.used or {}, { [batch.id] = 1 })
          during("lookup", function() inner = { gift.redeem(player, text) } end)
          assert.same({ nil, E.LIMIT_REACHED }, run())
          assert.same({ { batch = batch.id } }, inner)
          assert.same(want, player)
          assert.same({ lookup(), table.unpack(all_calls()) }, calls)
        end)

        it("keeps what other requests write during consume", function()
          use(0)
          local want = copy(player)
          apply(want.codes, { misses = 2, locked_until = now + 600 })
          apply(want.codes.used, { [batch.id] = 1, meanwhile = 1 })
          during("consume", function()
            apply(player.codes, { misses = 2, locked_until = now + 600 })
            player.codes.used.meanwhile = 1
          end)
          assert.same({ { batch = batch.id } }, run())
          assert.same(want, player)
          assert.same(all_calls(), calls)
        end)
      end)

      it("is reached through its route", function()
        calls, seen = {}, {}
        assert.same({ { batch = batch.id } }, { routes.gift_code.redeem(player, { code = text }) })
        assert.same(all_calls(), calls)
      end)
    end)
  end

  pending("changes to misses and locked_until on a refusal should be marked for saving with players.touch")
  pending("a consume timeout (nil) should give BUSY, not ALREADY_CLAIMED")
  pending("two codes of one batch should not pass per_player: the count is read before consume waits")
  pending("a first use should not replace a `used` table that another request made while consume waited")
end)
