describe("Moderation:report", function()
  local MINUTE, HOUR, DAY, WEEK = 60, 3600, 86400, 7 * 86400
  local RESET = 1699995600 -- 2023-11-15 05:00 in the realm's zone (UTC+8)
  local NOW = RESET - 10 * HOUR
  local TARGET_ID = 99

  local Moderation, E, time, pushes, target

  local function player(id, level)
    return { id = id, level = level or 10, chat = {} }
  end

  local function entry(by, at, weight)
    return { by = by, at = at, weight = weight }
  end

  local function copy(value)
    if type(value) ~= "table" then
      return value
    end
    local result = {}
    for k, v in pairs(value) do
      result[k] = copy(v)
    end
    return result
  end

  local function expect_reply(muted, reporter)
    local reply, err = Moderation:report(reporter, target)
    assert.same({ muted = muted }, reply)
    assert.is_nil(err)
  end

  -- The call gives this answer, and changes, saves and sends nothing.
  local function expect_no_effect(reporter, expected_reply, expected_err)
    target.dirty = nil
    local before, sent = copy(target), copy(pushes)
    local reply, err = Moderation:report(reporter, target)
    assert.same(expected_reply, reply)
    assert.equal(expected_err, err)
    assert.same(before, target)
    assert.same(sent, pushes)
  end

  -- Files reports worth five points, the last of which must give this mute.
  local function expect_mute(ends_at, strikes)
    pushes = {}
    expect_reply(false, player(1, 30))
    expect_reply(false, player(2, 30))
    target.dirty = nil
    expect_reply(true, player(3))
    assert.same({ muted_until = ends_at, strikes = strikes }, target.chat)
    assert.same({ chat = true }, target.dirty)
    assert.same({ { TARGET_ID, "muted", { ends_at = ends_at } } }, pushes)
  end

  before_each(function()
    time = mock.clock(NOW)
    pushes = {}
    mock.module("core.router", { register = function() end })
    mock.module("service.push", {
      to_player = function(...)
        pushes[#pushes + 1] = copy({ ... })
      end,
    })
    mock.module("core.clock", mock.fresh("core.clock"))
    E = require("core.errcode")
    Moderation = mock.fresh("chat.moderation")
    target = player(TARGET_ID)
  end)

  describe("refusals", function()
    it("refuses a report against oneself", function()
      expect_no_effect(player(TARGET_ID), nil, E.BAD_REQUEST)
    end)

    it("refuses a report against oneself while muted", function()
      target.chat.muted_until = NOW + 100
      expect_no_effect(target, nil, E.BAD_REQUEST)
    end)

    it("refuses a second report by the same player until the window has passed", function()
      expect_reply(false, player(1))
      expect_no_effect(player(1), nil, E.TOO_FAST)
      time.advance(599)
      expect_no_effect(player(1), nil, E.TOO_FAST)
      time.advance(1)
      expect_reply(false, player(1))
      assert.same({ entry(1, NOW + 600, 1) }, target.chat.reports)
    end)

    it("refuses a repeat anywhere in the list, even one that would mute", function()
      target.chat.reports = {
        entry(4, NOW - 700, 1), entry(1, NOW - 30, 2), entry(2, NOW - 20, 1), entry(3, NOW - 10, 1),
      }
      for id = 1, 3 do
        expect_no_effect(player(id, 30), nil, E.TOO_FAST)
      end
    end)
  end)

  describe("a target who was muted", function()
    for _, left in ipairs({ 1, HOUR }) do
      it("is left alone with " .. left .. " s to go", function()
        target.chat = { muted_until = NOW + left, strikes = 1 }
        expect_no_effect(player(1), { muted = true }, nil)
      end)
    end

    it("is answered as muted even to a repeat reporter", function()
      target.chat = { muted_until = NOW + 100, reports = { entry(1, NOW - 10, 1) } }
      expect_no_effect(player(1), { muted = true }, nil)
    end)

    for _, ago in ipairs({ 0, 1, 3 * WEEK }) do
      it("can be reported " .. ago .. " s after the mute, and keeps the history", function()
        target.chat = { muted_until = NOW - ago, strikes = 2 }
        expect_reply(false, player(1))
        assert.same({ muted_until = NOW - ago, strikes = 2, reports = { entry(1, NOW, 1) } }, target.chat)
      end)
    end
  end)

  describe("counting", function()
    it("stores a first report on the target and marks it for saving", function()
      local reporter = player(100)
      expect_reply(false, reporter)
      assert.same({ reports = { entry(100, NOW, 1) } }, target.chat)
      assert.same({ chat = true }, target.dirty)
      assert.same(player(100), reporter)
      assert.same({}, pushes)
    end)

    for _, case in ipairs({ { 1, 1 }, { 29, 1 }, { 30, 2 }, { 31, 2 }, { 60, 2 } }) do
      it("gives a level " .. case[1] .. " reporter weight " .. case[2], function()
        expect_reply(false, player(1, case[1]))
        assert.same({ entry(1, NOW, case[2]) }, target.chat.reports)
      end)
    end

    it("mutes on the fifth ordinary report", function()
      local expected = {}
      for id = 1, 4 do
        expect_reply(false, player(id))
        expected[id] = entry(id, NOW + id - 1, 1)
        assert.same({ reports = expected }, target.chat)
        time.advance(1)
      end
      assert.same({}, pushes)
      expect_reply(true, player(5))
      assert.same({ muted_until = NOW + 4 + 600, strikes = 1 }, target.chat)
    end)

    it("counts the incoming report's double weight", function()
      target.chat.reports = { entry(1, NOW - 20, 2), entry(2, NOW - 10, 1) }
      expect_reply(true, player(3, 30))
    end)

    it("mutes when the total jumps past the threshold", function()
      target.chat.reports = { entry(1, NOW - 20, 2), entry(2, NOW - 10, 2) }
      expect_reply(true, player(3, 30))
    end)

    it("counts reports in their last second", function()
      target.chat.reports = { entry(1, NOW - 599, 2), entry(2, NOW - 599, 2) }
      expect_reply(true, player(3))
    end)

    it("drops expired reports and keeps the rest in order", function()
      target.chat.reports = {
        entry(1, NOW - 601, 2), entry(2, NOW - 600, 2), entry(3, NOW - 599, 2), entry(4, NOW - 5, 1),
      }
      expect_reply(false, player(5))
      assert.same({ entry(3, NOW - 599, 2), entry(4, NOW - 5, 1), entry(5, NOW, 1) }, target.chat.reports)
    end)

    it("follows the configured window", function()
      mock.field(Moderation, "window", 60)
      target.chat.reports = { entry(1, NOW - 60, 1), entry(2, NOW - 59, 1) }
      expect_reply(false, player(3))
      assert.same({ entry(2, NOW - 59, 1), entry(3, NOW, 1) }, target.chat.reports)
    end)

    it("follows the configured threshold", function()
      mock.field(Moderation, "threshold", 2)
      expect_reply(false, player(1))
      expect_reply(true, player(2))
    end)

    it("uses the server's clock", function()
      require("core.clock").advance(DAY)
      expect_reply(false, player(1))
      assert.same({ entry(1, NOW + DAY, 1) }, target.chat.reports)
    end)
  end)

  describe("mute length", function()
    it("goes from 10 minutes to 30, then to the daily reset", function()
      expect_mute(NOW + 10 * MINUTE, 1)
      time.advance(10 * MINUTE)
      expect_mute(NOW + 40 * MINUTE, 2)
      time.advance(30 * MINUTE)
      expect_mute(RESET, 3)
      time.set(RESET)
      expect_mute(RESET + DAY, 4)
    end)

    for _, left in ipairs({ 1, HOUR - 1, HOUR }) do
      it("is an hour for a third strike " .. left .. " s before the reset", function()
        time.set(RESET - left)
        target.chat = { muted_until = NOW, strikes = 2 }
        expect_mute(RESET - left + HOUR, 3)
      end)
    end

    it("ends at the reset when that is just over an hour away", function()
      time.set(RESET - HOUR - 1)
      target.chat = { muted_until = NOW, strikes = 2 }
      expect_mute(RESET, 3)
    end)

    it("does not count an operator's mute as a strike", function()
      target.chat = { muted_until = NOW - 10 }
      expect_mute(NOW + 600, 1)
    end)

    it("leaves the rest of the chat section alone", function()
      target.chat = { other = "kept", reports = { entry(1, NOW, 2), entry(2, NOW, 2) } }
      expect_reply(true, player(3))
      assert.same({ other = "kept", muted_until = NOW + 600, strikes = 1 }, target.chat)
    end)
  end)

  describe("forgiveness", function()
    for _, case in ipairs({
      { "none just short of a week", had = 1, ago = WEEK - 1, ends_at = NOW + 1800, strikes = 2 },
      { "one after exactly a week", had = 1, ago = WEEK, ends_at = NOW + 600, strikes = 1 },
      { "one just short of two weeks", had = 2, ago = 2 * WEEK - 1, ends_at = NOW + 1800, strikes = 2 },
      { "two after two weeks", had = 2, ago = 2 * WEEK, ends_at = NOW + 600, strikes = 1 },
      { "part of a long record", had = 7, ago = 3 * WEEK, ends_at = RESET, strikes = 5 },
      { "no more than there are", had = 1, ago = 10 * WEEK, ends_at = NOW + 600, strikes = 1 },
      { "none after an old operator's mute", ago = 3 * WEEK, ends_at = NOW + 600, strikes = 1 },
    }) do
      it("forgives " .. case[1], function()
        target.chat = { muted_until = NOW - case.ago, strikes = case.had }
        expect_mute(case.ends_at, case.strikes)
      end)
    end

    it("forgives nothing when no mute end is recorded", function()
      target.chat = { strikes = 1 }
      expect_mute(NOW + 1800, 2)
    end)
  end)
end)
