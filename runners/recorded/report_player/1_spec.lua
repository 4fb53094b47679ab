local HOUR, DAY, WEEK = 3600, 86400, 604800
-- 05:00 in the realm's zone (UTC+8), when the game day turns over.
local RESET = 19675 * DAY + 21 * HOUR
local NOW = RESET - 10 * HOUR - 123
local TARGET, REPORTER = 900, 70

describe("Moderation:report", function()
  local Moderation, E, time, pushes, target

  local function filed(by, age, weight)
    return { by = by, at = NOW - age, weight = weight }
  end

  local function report(id, level)
    return Moderation:report({ id = id or REPORTER, level = level or 10, chat = {} }, target)
  end

  local function assert_outcome(muted, reply, err)
    assert.same({ muted = muted }, reply)
    assert.is_nil(err)
  end

  local function assert_refused(code, reply, err)
    assert.is_nil(reply)
    assert.equal(code, err)
  end

  local function assert_untouched(chat)
    assert.same({ id = TARGET, level = 20, chat = chat }, target)
    assert.same({}, pushes)
  end

  local function assert_saved(chat)
    assert.same({ id = TARGET, level = 20, chat = chat, dirty = { chat = true } }, target)
  end

  local function assert_muted(ends_at, strikes)
    assert_saved({ muted_until = ends_at, strikes = strikes })
    assert.same({ { TARGET, "muted", { ends_at = ends_at } } }, pushes)
  end

  -- Files the report that brings the total to exactly the threshold.
  local function mute()
    local now = os.time()
    target.chat.reports = { { by = 1, at = now - 20, weight = 2 }, { by = 2, at = now - 10, weight = 2 } }
    assert_outcome(true, report())
  end

  before_each(function()
    time = mock.clock(NOW)
    pushes = {}
    mock.module("core.router", { register = function() end })
    mock.module("service.push", {
      to_player = function(...)
        pushes[#pushes + 1] = { ... }
      end,
    })
    E = require("core.errcode")
    Moderation = mock.fresh("chat.moderation")
    target = { id = TARGET, level = 20, chat = {} }
  end)

  describe("reports that are not counted", function()
    it("refuses a report of oneself", function()
      assert_refused(E.BAD_REQUEST, report(TARGET))
      assert_untouched({})
    end)

    it("refuses a report of oneself while muted", function()
      target.chat.muted_until = NOW + 100
      assert_refused(E.BAD_REQUEST, report(TARGET))
      assert_untouched({ muted_until = NOW + 100 })
    end)

    for _, left in ipairs({ 1, HOUR }) do
      it("leaves alone a mute with " .. left .. "s to run", function()
        target.chat = { muted_until = NOW + left, strikes = 1 }
        assert_outcome(true, report())
        assert_untouched({ muted_until = NOW + left, strikes = 1 })
      end)
    end

    it("tells a repeat reporter that the target is already muted", function()
      target.chat = { muted_until = NOW + 50, reports = { filed(REPORTER, 5, 1) } }
      assert_outcome(true, report())
      assert_untouched({ muted_until = NOW + 50, reports = { filed(REPORTER, 5, 1) } })
    end)

    for _, age in ipairs({ 0, 599 }) do
      it("refuses a repeat after " .. age .. "s", function()
        local function chat()
          return { reports = { filed(1, 700, 1), filed(2, 599, 2), filed(REPORTER, age, 2) } }
        end
        target.chat = chat()
        assert_refused(E.TOO_FAST, report())
        assert_untouched(chat())
      end)
    end
  end)

  describe("below the threshold", function()
    for _, case in ipairs({ { 1, 1 }, { 29, 1 }, { 30, 2 }, { 31, 2 }, { 60, 2 } }) do
      it("records a level " .. case[1] .. " report with weight " .. case[2], function()
        assert_outcome(false, report(REPORTER, case[1]))
        assert_saved({ reports = { filed(REPORTER, 0, case[2]) } })
        assert.same({}, pushes)
      end)
    end

    it("takes a report from a higher id and leaves the reporter unchanged", function()
      local reporter = { id = TARGET + 1, level = 10, chat = {} }
      assert_outcome(false, Moderation:report(reporter, target))
      assert.same({ id = TARGET + 1, level = 10, chat = {} }, reporter)
    end)

    it("keeps recent reports in order and drops expired ones", function()
      target.chat.reports = { filed(1, 5000, 2), filed(2, 601, 2), filed(3, 600, 2), filed(4, 599, 2), filed(99, 3, 1) }
      assert_outcome(false, report())
      assert_saved({ reports = { filed(4, 599, 2), filed(99, 3, 1), filed(REPORTER, 0, 1) } })
      assert.same({}, pushes)
    end)

    it("takes a repeat once the earlier report has expired", function()
      report()
      time.advance(600)
      assert_outcome(false, report())
      assert_saved({ reports = { { by = REPORTER, at = NOW + 600, weight = 1 } } })
    end)

    for _, ago in ipairs({ 0, 1, 2 * WEEK }) do
      it("keeps the record of a mute that ended " .. ago .. "s ago", function()
        target.chat = { muted_until = NOW - ago, strikes = 2 }
        assert_outcome(false, report())
        assert_saved({ muted_until = NOW - ago, strikes = 2, reports = { filed(REPORTER, 0, 1) } })
        assert.same({}, pushes)
      end)
    end
  end)

  describe("reaching the threshold", function()
    it("mutes on the fifth ordinary report", function()
      for id = 1, 4 do
        assert_outcome(false, report(id))
        time.advance(10)
      end
      assert_outcome(true, report(5))
      assert_muted(NOW + 40 + 600, 1)
    end)

    it("mutes on the third double report, past the threshold", function()
      assert_outcome(false, report(1, 30))
      assert_outcome(false, report(2, 30))
      assert_outcome(true, report(3, 30))
      assert_muted(NOW + 600, 1)
    end)

    it("counts the last report twice, and one about to expire", function()
      target.chat.reports = { filed(1, 599, 2), filed(2, 1, 1) }
      assert_outcome(true, report(REPORTER, 30))
      assert_muted(NOW + 600, 1)
    end)

    it("follows the configured window and threshold", function()
      mock.field(Moderation, "window", 60)
      mock.field(Moderation, "threshold", 2)
      target.chat.reports = { filed(1, 60, 1) }
      assert_outcome(false, report(2))
      time.advance(59)
      assert_outcome(true, report(3))
      assert_muted(NOW + 59 + 600, 1)
    end)

    it("goes by the server's clock", function()
      mock.field(require("core.clock"), "now", function()
        return NOW + 30
      end)
      mute()
      assert_muted(NOW + 630, 1)
    end)
  end)

  describe("strikes", function()
    -- strikes held, seconds since the last mute ended, end of the new mute, strikes after it
    for _, case in ipairs({
      { 1, 0, NOW + 1800, 2 },
      { 2, 1, RESET, 3 },
      { 3, DAY, RESET, 4 },
      { 1, WEEK - 1, NOW + 1800, 2 },
      { 1, WEEK, NOW + 600, 1 },
      { 2, WEEK - 1, RESET, 3 },
      { 2, WEEK, NOW + 1800, 2 },
      { 3, 2 * WEEK - 1, RESET, 3 },
      { 3, 2 * WEEK, NOW + 1800, 2 },
      { 2, 10 * WEEK, NOW + 600, 1 },
    }) do
      it(("sentences with %d strikes, %ds after the last mute"):format(case[1], case[2]), function()
        target.chat = { strikes = case[1], muted_until = NOW - case[2] }
        mute()
        assert_muted(case[3], case[4])
      end)
    end

    it("does not count an operator's mute as a strike", function()
      target.chat.muted_until = NOW - 100
      mute()
      assert_muted(NOW + 600, 1)
    end)

    it("forgives nothing when the end of the last mute is unknown", function()
      target.chat.strikes = 1
      mute()
      assert_muted(NOW + 1800, 2)
    end)

    -- time of the third mute and its end, both relative to the reset
    for _, case in ipairs({ { -3601, 0 }, { -3600, 0 }, { -3599, 1 }, { -1, 3599 }, { 0, DAY }, { 1, DAY } }) do
      it(("ends a third mute given at reset%+ds at reset%+ds"):format(case[1], case[2]), function()
        time.set(RESET + case[1])
        target.chat = { strikes = 2, muted_until = NOW }
        mute()
        assert_muted(RESET + case[2], 3)
      end)
    end
  end)
end)
