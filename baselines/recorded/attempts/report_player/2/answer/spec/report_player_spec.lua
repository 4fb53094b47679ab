local E = require("core.errcode")

local HOUR, DAY = 3600, 86400
local WEEK = 7 * DAY
local RESET = 1700082000 -- 05:00 in the realm's zone, UTC+8
local NOW = RESET - 10 * HOUR - 123
local TARGET, REPORTER = 77, 42

describe("Moderation:report", function()
  local Moderation, time, pushed, target

  local function player(id, level)
    return { id = id, level = level or 10, chat = {} }
  end

  local function entry(by, age, weight)
    return { by = by, at = NOW - age, weight = weight }
  end

  local function report(id, level)
    return Moderation:report(player(id or REPORTER, level), target)
  end

  local function assert_unsaved(chat)
    assert.same(chat, target.chat)
    assert.is_nil(target.dirty)
    assert.same({}, pushed)
  end

  local function assert_recorded(reports, reply, err)
    assert.same({ muted = false }, reply)
    assert.is_nil(err)
    assert.same({ reports = reports }, target.chat)
    assert.same({ chat = true }, target.dirty)
    assert.same({}, pushed)
  end

  local function assert_muted(ends_at, strikes, reply, err)
    assert.same({ muted = true }, reply)
    assert.is_nil(err)
    assert.same({ muted_until = ends_at, strikes = strikes }, target.chat)
    assert.same({ chat = true }, target.dirty)
    assert.same({ { TARGET, "muted", { ends_at = ends_at } } }, pushed)
  end

  -- Brings the target to one report short of a mute, and files that report.
  local function deciding_report(now)
    time.set(now)
    target.chat.reports = { { by = 1, at = now - 20, weight = 2 }, { by = 2, at = now - 10, weight = 2 } }
    return report()
  end

  before_each(function()
    time = mock.clock(NOW)
    pushed = {}
    mock.module("core.router", { register = function() end })
    mock.module("service.push", {
      to_player = function(...)
        pushed[#pushed + 1] = { ... }
      end,
    })
    Moderation = mock.fresh("chat.moderation")
    target = player(TARGET)
  end)

  describe("refusals", function()
    it("rejects reporting oneself", function()
      assert.same({ nil, E.BAD_REQUEST }, { report(TARGET) })
      assert_unsaved({})
    end)

    it("rejects reporting oneself while muted", function()
      target.chat.muted_until = NOW + 100
      assert.same({ nil, E.BAD_REQUEST }, { report(TARGET) })
      assert_unsaved({ muted_until = NOW + 100 })
    end)

    for _, age in ipairs({ 0, 1, 599 }) do
      it("rejects a repeat after " .. age .. "s", function()
        target.chat.reports = { entry(REPORTER, age, 1) }
        assert.same({ nil, E.TOO_FAST }, { report() })
        assert_unsaved({ reports = { entry(REPORTER, age, 1) } })
      end)
    end

    it("rejects a repeat that would mute, wherever it is in the list", function()
      local function reports()
        return { entry(1, 900, 1), entry(2, 50, 2), entry(REPORTER, 40, 1), entry(3, 30, 1) }
      end
      target.chat.reports = reports()
      assert.same({ nil, E.TOO_FAST }, { report(REPORTER, 30) })
      assert_unsaved({ reports = reports() })
    end)

    for _, left in ipairs({ 1, 500 }) do
      it("ignores a report with " .. left .. "s of a mute left", function()
        target.chat = { muted_until = NOW + left, strikes = 1 }
        assert.same({ { muted = true } }, { report() })
        assert_unsaved({ muted_until = NOW + left, strikes = 1 })
      end)
    end

    it("answers muted to a repeat about a muted target", function()
      target.chat = { muted_until = NOW + 50, reports = { entry(REPORTER, 5, 1) } }
      assert.same({ { muted = true } }, { report() })
      assert_unsaved({ muted_until = NOW + 50, reports = { entry(REPORTER, 5, 1) } })
    end)
  end)

  describe("counting", function()
    for _, case in ipairs({ { 1, 1 }, { 29, 1 }, { 30, 2 }, { 31, 2 }, { 60, 2 } }) do
      it("gives level " .. case[1] .. " weight " .. case[2], function()
        assert_recorded({ entry(REPORTER, 0, case[2]) }, report(REPORTER, case[1]))
      end)
    end

    it("ignores the target's level and leaves the reporter alone", function()
      target.level = 60
      local reporter = player(100)
      assert_recorded({ entry(100, 0, 1) }, Moderation:report(reporter, target))
      assert.same(player(100), reporter)
    end)

    it("mutes on the fifth ordinary report", function()
      local reports = {}
      for i, id in ipairs({ 3, 1, 4, 2 }) do
        reports[i] = { by = id, at = NOW + (i - 1) * 10, weight = 1 }
        assert_recorded(reports, report(id))
        time.advance(10)
      end
      target.dirty = nil
      assert_muted(NOW + 640, 1, report())
    end)

    it("does not mute at a total of four", function()
      target.chat.reports = { entry(1, 5, 2) }
      assert_recorded({ entry(1, 5, 2), entry(REPORTER, 0, 2) }, report(REPORTER, 30))
    end)

    it("counts the new report twice from level 30", function()
      target.chat.reports = { entry(1, 5, 2), entry(2, 4, 1) }
      assert_muted(NOW + 600, 1, report(REPORTER, 30))
    end)

    it("mutes when the total jumps past the threshold", function()
      target.chat.reports = { entry(1, 5, 2), entry(2, 4, 2) }
      assert_muted(NOW + 600, 1, report(REPORTER, 30))
    end)

    it("counts a report in the last second of its window", function()
      target.chat.reports = { entry(1, 599, 2), entry(2, 4, 2) }
      assert_muted(NOW + 600, 1, report())
    end)

    it("drops expired reports and keeps the rest in order", function()
      target.chat.reports = { entry(1, 601, 2), entry(2, 600, 2), entry(3, 599, 2), entry(4, 1, 1) }
      assert_recorded({ entry(3, 599, 2), entry(4, 1, 1), entry(REPORTER, 0, 1) }, report())
    end)

    it("lets a player report again once the window has passed", function()
      target.chat.reports = { entry(REPORTER, 600, 2) }
      assert_recorded({ entry(REPORTER, 0, 1) }, report())
    end)

    it("records a report the moment a mute ends", function()
      target.chat = { muted_until = NOW, strikes = 2 }
      assert.same({ muted = false }, report())
      assert.same({ muted_until = NOW, strikes = 2, reports = { entry(REPORTER, 0, 1) } }, target.chat)
    end)

    it("keeps the mute history when only recording", function()
      target.chat = { muted_until = NOW - WEEK, strikes = 2 }
      assert.same({ muted = false }, report())
      assert.same({ muted_until = NOW - WEEK, strikes = 2, reports = { entry(REPORTER, 0, 1) } }, target.chat)
    end)

    it("follows the configured window", function()
      mock.field(Moderation, "window", 60)
      target.chat.reports = { entry(1, 60, 2), entry(2, 59, 2) }
      assert_recorded({ entry(2, 59, 2), entry(REPORTER, 0, 1) }, report())
    end)

    it("follows the configured threshold, with a mute independent of the window", function()
      mock.field(Moderation, "window", 60)
      mock.field(Moderation, "threshold", 2)
      assert_muted(NOW + 600, 1, report(REPORTER, 30))
    end)
  end)

  describe("muting", function()
    -- name, strikes before, seconds since the last mute ended, new end, strikes after
    for _, case in ipairs({
      { "gives 10 minutes the first time", nil, nil, NOW + 600, 1 },
      { "gives 30 minutes the second time", 1, 0, NOW + 1800, 2 },
      { "lasts until the reset the third time", 2, 1, RESET, 3 },
      { "lasts until the reset after that", 5, HOUR, RESET, 6 },
      { "keeps strikes when no earlier mute is on record", 1, nil, NOW + 1800, 2 },
      { "counts no strike for an operator's mute", nil, HOUR, NOW + 600, 1 },
      { "counts no strike for an old operator's mute", nil, 3 * WEEK, NOW + 600, 1 },
      { "forgives nothing just short of a week", 2, WEEK - 1, RESET, 3 },
      { "forgives one strike after a week", 2, WEEK, NOW + 1800, 2 },
      { "forgives one strike just short of two weeks", 2, 2 * WEEK - 1, NOW + 1800, 2 },
      { "forgives two strikes after two weeks", 2, 2 * WEEK, NOW + 600, 1 },
      { "forgives only part of a long record", 6, 3 * WEEK, RESET, 4 },
      { "never forgives below zero", 1, 10 * WEEK, NOW + 600, 1 },
    }) do
      it(case[1], function()
        target.chat = { strikes = case[2], muted_until = case[3] and NOW - case[3] }
        assert_muted(case[4], case[5], deciding_report(NOW))
      end)
    end

    for _, case in ipairs({
      { -HOUR - 1, 0 },
      { -HOUR, 0 },
      { -HOUR + 1, 1 },
      { -1, HOUR - 1 },
      { 0, DAY },
      { 1, DAY },
    }) do
      it("lasts until the next reset but at least an hour, " .. case[1] .. "s from a reset", function()
        target.chat = { strikes = 2, muted_until = NOW }
        assert_muted(RESET + case[2], 3, deciding_report(RESET + case[1]))
      end)
    end

    it("follows the server's clock rather than the host's", function()
      mock.field(require("core.clock"), "now", function()
        return NOW + DAY
      end)
      assert_recorded({ entry(REPORTER, -DAY, 1) }, report())
    end)

    it("keeps the rest of the chat section", function()
      target.chat.blocked = { [9] = true }
      deciding_report(NOW)
      assert.same({ blocked = { [9] = true }, muted_until = NOW + 600, strikes = 1 }, target.chat)
    end)
  end)
end)
