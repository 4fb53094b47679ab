local E = require("core.errcode")

local HOUR, DAY, WEEK = 3600, 86400, 604800
local NOW = 1704067217 -- 2024-01-01 08:00:17 in the realm (UTC+8)
local RESET = 1704142800 -- 2024-01-02 05:00:00 in the realm
local REPORTER, TARGET = 101, 202

local function copy(value)
  if type(value) ~= "table" then
    return value
  end
  local result = {}
  for key, item in pairs(value) do
    result[key] = copy(item)
  end
  return result
end

local function entry(by, at, weight)
  return { by = by, at = at, weight = weight }
end

describe("Moderation:report", function()
  local Moderation, time, pushed, target

  before_each(function()
    time = mock.clock(NOW)
    pushed = {}
    mock.module("core.router", { register = function() end })
    mock.module("service.push", {
      to_player = function(...)
        pushed[#pushed + 1] = copy({ ... })
      end,
    })
    Moderation = mock.fresh("chat.moderation")
    target = { id = TARGET, level = 10, chat = {} }
  end)

  -- Returns all the results in a list. The reporter's own record must never change.
  local function report(id, level)
    local reporter = { id = id or REPORTER, level = level or 1, chat = {} }
    local before = copy(reporter)
    local results = { Moderation:report(reporter, target) }
    assert.same(before, reporter)
    return results
  end

  local function expect_ignored(results, id, level)
    local before, pushes = copy(target), copy(pushed)
    assert.same(results, report(id, level))
    assert.same(before, target)
    assert.same(pushes, pushed)
  end

  local function expect_recorded(reports, level)
    local expected = copy(target)
    expected.chat.reports = reports
    expected.dirty = { chat = true }
    assert.same({ { muted = false } }, report(REPORTER, level))
    assert.same(expected, target)
    assert.same({}, pushed)
  end

  local function expect_muted(ends_at, strikes, level)
    local expected = copy(target)
    expected.chat.reports = nil
    expected.chat.muted_until = ends_at
    expected.chat.strikes = strikes
    expected.dirty = { chat = true }
    assert.same({ { muted = true } }, report(REPORTER, level))
    assert.same(expected, target)
    assert.same({ { TARGET, "muted", { ends_at = ends_at } } }, pushed)
  end

  local function one_short(now)
    return { entry(1, now - 30, 2), entry(2, now - 20, 1), entry(3, now - 10, 1) }
  end

  describe("reporting oneself", function()
    it("is refused", function()
      target.chat.reports = one_short(NOW)
      expect_ignored({ nil, E.BAD_REQUEST }, TARGET)
    end)

    it("is refused even while muted", function()
      target.chat.muted_until = NOW + 100
      expect_ignored({ nil, E.BAD_REQUEST }, TARGET)
    end)

    it("does not apply to a reporter with a higher id", function()
      assert.same({ { muted = false } }, report(TARGET + 1))
    end)
  end)

  describe("an existing mute", function()
    for _, left in ipairs({ 1, 600, WEEK }) do
      it("is left alone with " .. left .. "s to go", function()
        target.chat = { muted_until = NOW + left, strikes = 1, reports = one_short(NOW) }
        expect_ignored({ { muted = true } })
      end)
    end

    it("takes precedence over a repeated report", function()
      target.chat = { muted_until = NOW + 100, reports = { entry(REPORTER, NOW - 5, 1) } }
      expect_ignored({ { muted = true } })
    end)

    for _, ago in ipairs({ 0, 1, 3 * WEEK }) do
      it("no longer holds " .. ago .. "s after its end", function()
        target.chat = { muted_until = NOW - ago, strikes = 2 }
        expect_recorded({ entry(REPORTER, NOW, 1) })
      end)
    end
  end)

  describe("counting", function()
    for _, case in ipairs({ { 1, 1 }, { 29, 1 }, { 30, 2 }, { 31, 2 }, { 60, 2 } }) do
      it("gives level " .. case[1] .. " a weight of " .. case[2], function()
        expect_recorded({ entry(REPORTER, NOW, case[2]) }, case[1])
      end)
    end

    it("ignores the target's level", function()
      target.level = 60
      expect_recorded({ entry(REPORTER, NOW, 1) })
    end)

    it("appends in order and does not mute at a total of four", function()
      target.chat = { blocked = { [7] = true }, reports = { entry(1, NOW - 9, 2), entry(500, NOW, 1) } }
      expect_recorded({ entry(1, NOW - 9, 2), entry(500, NOW, 1), entry(REPORTER, NOW, 1) })
    end)

    it("does not mute on two double reports", function()
      target.chat.reports = { entry(1, NOW - 9, 2) }
      expect_recorded({ entry(1, NOW - 9, 2), entry(REPORTER, NOW, 2) }, 30)
    end)

    it("mutes when a double report makes five", function()
      target.chat.reports = { entry(1, NOW - 9, 1), entry(2, NOW - 5, 2) }
      expect_muted(NOW + 600, 1, 30)
    end)

    it("mutes when a double report makes six", function()
      target.chat.reports = one_short(NOW)
      expect_muted(NOW + 600, 1, 30)
    end)

    it("counts a report that is 599s old", function()
      target.chat.reports = { entry(1, NOW - 599, 2), entry(2, NOW - 5, 2) }
      expect_muted(NOW + 600, 1)
    end)

    it("drops reports from 600s old", function()
      target.chat.reports = {
        entry(1, NOW - DAY, 2), entry(2, NOW - 601, 2), entry(3, NOW - 600, 2),
        entry(4, NOW - 599, 2), entry(5, NOW - 1, 1),
      }
      expect_recorded({ entry(4, NOW - 599, 2), entry(5, NOW - 1, 1), entry(REPORTER, NOW, 1) })
    end)

    it("follows the configured window", function()
      mock.field(Moderation, "window", 60)
      target.chat.reports = { entry(1, NOW - 60, 1), entry(2, NOW - 59, 1) }
      expect_recorded({ entry(2, NOW - 59, 1), entry(REPORTER, NOW, 1) })
    end)

    it("follows the configured threshold, with a mute independent of the window", function()
      mock.field(Moderation, "threshold", 2)
      mock.field(Moderation, "window", 60)
      expect_muted(NOW + 600, 1, 30)
    end)

    it("uses the server's clock", function()
      mock.field(require("core.clock"), "now", function() return NOW + DAY end)
      expect_recorded({ entry(REPORTER, NOW + DAY, 1) })
    end)
  end)

  describe("a repeated report", function()
    for _, age in ipairs({ 0, 599 }) do
      it("is refused after " .. age .. "s", function()
        target.chat.reports = { entry(REPORTER, NOW - age, 1) }
        expect_ignored({ nil, E.TOO_FAST })
      end)
    end

    it("is refused among others, even if it would mute", function()
      target.chat.reports = {
        entry(1, NOW - 700, 1), entry(2, NOW - 30, 2), entry(REPORTER, NOW - 20, 1), entry(3, NOW - 10, 1),
      }
      expect_ignored({ nil, E.TOO_FAST }, REPORTER, 30)
    end)

    it("is accepted once the first has expired", function()
      target.chat.reports = { entry(REPORTER, NOW - 600, 2) }
      expect_recorded({ entry(REPORTER, NOW, 1) })
    end)
  end)

  describe("mute length", function()
    for _, case in ipairs({
      { name = "first mute", ends = NOW + 600, after = 1 },
      { name = "no strikes", strikes = 0, ago = 100, ends = NOW + 600, after = 1 },
      { name = "second mute", strikes = 1, ago = 0, ends = NOW + 1800, after = 2 },
      { name = "third mute", strikes = 2, ago = 100, ends = RESET, after = 3 },
      { name = "sixth mute", strikes = 5, ago = 100, ends = RESET, after = 6 },
      { name = "a strike without a mute on record", strikes = 1, ends = NOW + 1800, after = 2 },
      { name = "after an operator's mute", ago = 100, ends = NOW + 600, after = 1 },
      { name = "long after an operator's mute", ago = 3 * WEEK, ends = NOW + 600, after = 1 },
      { name = "just under a week forgives none", strikes = 2, ago = WEEK - 1, ends = RESET, after = 3 },
      { name = "a week forgives one", strikes = 2, ago = WEEK, ends = NOW + 1800, after = 2 },
      { name = "just under two weeks forgives one", strikes = 2, ago = 2 * WEEK - 1, ends = NOW + 1800, after = 2 },
      { name = "two weeks forgive two", strikes = 2, ago = 2 * WEEK, ends = NOW + 600, after = 1 },
      { name = "three weeks forgive three", strikes = 6, ago = 3 * WEEK, ends = RESET, after = 4 },
      { name = "forgiveness stops at zero", strikes = 1, ago = 10 * WEEK, ends = NOW + 600, after = 1 },
    }) do
      it(case.name, function()
        target.chat = {
          strikes = case.strikes,
          muted_until = case.ago and NOW - case.ago,
          reports = one_short(NOW),
          blocked = { [7] = true },
        }
        expect_muted(case.ends, case.after)
      end)
    end

    for _, case in ipairs({
      { "lasts to the reset from just over an hour before", RESET - HOUR - 1, RESET },
      { "lasts to the reset from an hour before", RESET - HOUR, RESET },
      { "lasts an hour from just under an hour before the reset", RESET - HOUR + 1, RESET + 1 },
      { "lasts an hour from just before the reset", RESET - 1, RESET - 1 + HOUR },
      { "lasts a whole day from the reset", RESET, RESET + DAY },
    }) do
      it("a third mute " .. case[1], function()
        local now = case[2]
        time.set(now)
        target.chat = { strikes = 2, muted_until = now - 100, reports = one_short(now) }
        expect_muted(case[3], 3)
      end)
    end
  end)

  it("escalates over rounds of five reports", function()
    local now = NOW
    for round, ends_at in ipairs({ NOW + 600, NOW + 2400, RESET }) do
      time.set(now)
      for id = 1, 4 do
        assert.same({ { muted = false } }, report(id))
      end
      assert.same({ { muted = true } }, report(5))
      assert.same({ muted_until = ends_at, strikes = round }, target.chat)
      assert.equal(round, #pushed)
      expect_ignored({ { muted = true } }, 6)
      now = ends_at
    end
  end)
end)
