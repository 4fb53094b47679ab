-- step_season is local: it is reached as the listener of the "minute" event.
describe("ranking.season step_season", function()
  local HOUR, DAY = 3600, 86400
  local MONDAY = 1728248400 -- 2024-10-07 05:00 at UTC+8: the start of a game week
  local DUE = MONDAY + 2 * DAY + 4321
  local NONE = {} -- in a table of changes: the field is removed

  local function copy(value)
    if type(value) ~= "table" then return value end
    local result = {}
    for k, v in pairs(value) do result[k] = copy(v) end
    return result
  end

  local function with(base, changes)
    local result = copy(base)
    for k, v in pairs(changes or {}) do
      if v == NONE then result[k] = nil else result[k] = copy(v) end
    end
    return result
  end

  local function entries(count)
    local list = {}
    for i = 1, count do
      list[i] = { id = 1000 + i, score = 150 + 10 * (count - i), at = MONDAY - i }
    end
    return list
  end

  -- The world around the module under test; made anew by `boot`.
  local w

  local function snapshot()
    local board = w.boards[#w.boards]
    return copy({
      season = w.live,
      boards = #w.boards,
      board = {
        frozen = board.frozen or false, entries = board.entries, revision = board.revision,
        capacity = board.capacity, min_score = board.min_score, cumulative = board.cumulative,
      },
    })
  end

  -- Records the arguments and the state at the time of the call, then runs a one-shot hook.
  local function recorder(name)
    return function(...)
      table.insert(w.calls, { name = name, args = copy({ ... }), state = snapshot() })
      if name == "db.set" then w.saved = select(3, ...) end
      local hook = w.hooks[name]
      w.hooks[name] = nil
      if hook then hook() end
      if name == "pay" then return table.unpack(w.pay_result) end
    end
  end

  local function boot(stored, const)
    w = { live = copy(stored), boards = {}, calls = {}, hooks = {}, listeners = {}, pay_result = { 3, 1700 } }
    mock.clock(1500000000) -- the host's time is not the server's
    mock.module("config.const", with({ realm_utc_offset = 8 * HOUR, reset_hour = 5 }, const))
    mock.module("core.calendar", mock.fresh("core.calendar"))
    mock.module("core.clock", { now = function() return w.now end })
    mock.module("core.db", {
      get = function(collection, key)
        if collection == "season" and key == "arena" and #w.boards == 0 then return w.live end
      end,
      set = recorder("db.set"),
    })
    mock.module("core.event", {
      on = function(name, listener) w.listeners[name] = listener end,
      emit = recorder("event.emit"),
    })
    mock.module("core.rpc", { send = recorder("rpc.send"), call = recorder("rpc.call") })
    mock.module("service.push", { to_room = recorder("to_room"), to_player = recorder("to_player") })
    mock.module("ranking.payout", { pay_season = recorder("pay") })
    local Board = mock.fresh("ranking.board")
    mock.module("ranking.board", {
      new = function(...)
        table.insert(w.boards, Board.new(...))
        return w.boards[#w.boards]
      end,
    })
    w.module = mock.fresh("ranking.season")
    -- A used board.
    w.boards[1].revision = #w.boards[1].entries
  end

  local function tick(now)
    w.now, w.calls = now, {}
    assert.same({}, { w.listeners.minute() })
  end

  local function call(name, state, ...)
    return { name = name, args = { ... }, state = state }
  end

  local function save(state)
    return call("db.set", state, "season", "arena", state.season)
  end

  local function pay(state)
    return call("pay", state, state.season.id, state.board.entries)
  end

  local function changed(state, changes)
    return with(state, { season = with(state.season, changes) })
  end

  local function check(now, after, calls)
    tick(now)
    assert.same(calls, w.calls)
    assert.same(after, snapshot())
  end

  -- One helper for each outcome. Each checks the whole state and every outside call, in order.
  local function idles(now)
    check(now, snapshot(), {})
  end

  local function warns(now, left)
    local after = changed(snapshot(), { warned = true })
    check(now, after, {
      call("to_room", after, "world", "season_ending", { id = after.season.id, left = left }),
      save(after),
    })
  end

  local function freezes(now, due_at)
    local after = changed(snapshot(), { state = "frozen", due_at = due_at })
    after.board.frozen = true
    check(now, after, { save(after) })
  end

  local function rests(now, due_at, result)
    w.pay_result = result or { 3, 1700 }
    local before = snapshot()
    local after = changed(before, { state = "resting", due_at = due_at, failures = NONE })
    check(now, after, { pay(before), save(after) })
  end

  local function retries(now, failures, due_at, result)
    w.pay_result = result or {}
    local before = snapshot()
    local after = changed(before, { failures = failures, due_at = due_at })
    check(now, after, { pay(before), save(after) })
  end

  local function sticks(now, failures, result)
    w.pay_result = result or {}
    local before = snapshot()
    local after = changed(before, { state = "stuck", failures = failures })
    check(now, after, {
      pay(before),
      call("rpc.send", after, "ops", "alert", "season_payout", before.season.id),
      save(after),
    })
  end

  local function starts(now, id, due_at)
    local before, old_board = snapshot(), w.boards[#w.boards]
    local old_fields = copy(old_board)
    local after = {
      season = before.season, -- the old record is replaced, not written to
      boards = before.boards + 1,
      board = { frozen = false, entries = {}, revision = 0, capacity = 200, min_score = 100, cumulative = true },
    }
    check(now, after, {
      call("to_room", after, "world", "season_started", { id = id, ends_at = due_at }),
      call("db.set", after, "season", "arena", { id = id, state = "running", due_at = due_at, entries = {} }),
    })
    assert.same(old_fields, copy(old_board))
    assert.is_true(rawequal(w.saved.entries, w.boards[#w.boards].entries))
    w.live = w.saved
  end

  local function record(state, changes)
    return with({ id = 7, state = state, due_at = DUE, entries = entries(3) }, changes)
  end

  local function submit(id, score)
    return w.module.submit({ id = id }, score)
  end

  -- Fields that must make no difference, unless a case sets them itself.
  local BACKGROUNDS = {
    { "a plain season", {} },
    { "no entries", { id = 1, entries = NONE } },
    { "season zero, one entry", { id = 0, entries = entries(1), warned = false, failures = 0 } },
    { "a warned grand final", { id = 12, warned = true } },
    { "past failures", { id = 6, failures = 2 } },
    { "a warned empty season with failures", { id = 8, warned = true, failures = 3, entries = {} } },
    { "a full board and stale fields",
      { id = 100005, warned = true, failures = 9, entries = entries(200), note = "by ops" } },
  }

  for _, background in ipairs(BACKGROUNDS) do
    describe("with " .. background[1], function()
      local function given(state, changes)
        boot(with(record(state, background[2]), changes))
      end

      it("waits until the last hour to warn", function()
        for _, warned in ipairs({ NONE, false, true }) do
          given("running", { warned = warned })
          idles(DUE - 40 * DAY)
          idles(DUE - 2 * HOUR)
          idles(DUE - 3601)
        end
      end)

      it("warns with the time left, never below zero, and takes no other step", function()
        for _, case in ipairs({
          { -3600, 3600 }, { -3599, 3599 }, { -1234, 1234 }, { -1, 1 }, { 0, 0 }, { 1, 0 }, { 40 * DAY, 0 },
        }) do
          for _, warned in ipairs({ NONE, false }) do
            given("running", { warned = warned })
            warns(DUE + case[1], case[2])
          end
        end
      end)

      it("does not warn twice", function()
        given("running", { warned = true })
        for _, early in ipairs({ 3600, 1800, 60, 1 }) do idles(DUE - early) end
      end)

      it("freezes for half an hour from the scheduled end", function()
        for _, late in ipairs({ 0, 1, 777, 1800, 1801, 5000, 400 * DAY }) do
          given("running", { warned = true })
          freezes(DUE + late, DUE + 1800)
        end
      end)

      for _, state in ipairs({ "frozen", "resting", "stuck" }) do
        it("does nothing while " .. state .. " and not due", function()
          given(state)
          for _, early in ipairs({ 40 * DAY, 3601, 3600, 1800, 60, 1 }) do idles(DUE - early) end
        end)
      end

      it("stays stuck however late it is", function()
        given("stuck")
        for _, late in ipairs({ 0, 1, HOUR, DAY, 400 * DAY }) do idles(DUE + late) end
      end)

      it("pays, then rests until the Monday after the tick", function()
        for _, case in ipairs({ { 0, 7 }, { 1, 7 }, { 6 * DAY, 14 }, { 400 * DAY, 406 } }) do
          given("frozen")
          rests(DUE + case[1], MONDAY + case[2] * DAY)
        end
      end)

      it("counts a payout that sent nothing as done", function()
        for _, result in ipairs({ { 0, 0 }, { 0, 900 }, { 1 } }) do
          given("frozen")
          rests(DUE + 5, MONDAY + 7 * DAY, result)
        end
      end)

      it("backs off from the tick after each of the first three failures", function()
        for _, case in ipairs({ { NONE, 1, 60 }, { 0, 1, 60 }, { 1, 2, 120 }, { 2, 3, 180 } }) do
          for _, late in ipairs({ 0, 17, 40 * DAY }) do
            given("frozen", { failures = case[1] })
            retries(DUE + late, case[2], DUE + late + case[3])
          end
        end
        given("frozen", { failures = 1 })
        retries(DUE, 2, DUE + 120, { false })
      end)

      it("gets stuck and alerts from the fourth failure on", function()
        for _, case in ipairs({ { 3, 4 }, { 4, 5 }, { 250, 251 } }) do
          for _, late in ipairs({ 0, 17, 40 * DAY }) do
            given("frozen", { failures = case[1] })
            sticks(DUE + late, case[2])
          end
        end
        given("frozen", { failures = 3 })
        sticks(DUE, 4, { false })
      end)

      it("starts a clean season of thirteen game days from the tick", function()
        for _, case in ipairs({ { 0, 15 }, { 1, 15 }, { 3 * DAY, 18 }, { 400 * DAY, 415 } }) do
          given("resting")
          starts(DUE + case[1], w.live.id + 1, MONDAY + case[2] * DAY)
        end
      end)
    end)
  end

  describe("game days", function()
    for _, zone in ipairs({
      { "the shipped zone", {}, MONDAY },
      { "a western zone", { realm_utc_offset = -7 * HOUR, reset_hour = 3 }, MONDAY + 13 * HOUR },
    }) do
      local const, monday = zone[2], zone[3]
      for day = 0, 6 do
        it("sets deadlines from either end of weekday " .. day + 1 .. " in " .. zone[1], function()
          for _, second in ipairs({ 0, DAY // 2, DAY - 1 }) do
            local now = monday + day * DAY + second
            boot(record("frozen", { due_at = now - 90 }), const)
            rests(now, monday + 7 * DAY)
            boot(record("resting", { due_at = now - 90 }), const)
            starts(now, 8, monday + (day + 13) * DAY)
          end
        end)
      end
    end
  end)

  describe("over several ticks", function()
    it("runs whole seasons on a new realm", function()
      boot(nil)
      for id = 1, 5 do
        local start = MONDAY + (id - 1) * 14 * DAY
        local ends = start + 13 * DAY
        starts(start + 30, id, ends)
        idles(start + 30)
        assert.equal(1, submit(id, 300))
        warns(ends - 3570, 3570)
        idles(ends - 3510)
        assert.equal(1, submit(50, 400))
        freezes(ends + 30, ends + 1800)
        assert.is_nil(submit(51, 900))
        idles(ends + 1799)
        retries(ends + 1830, 1, ends + 1890)
        idles(ends + 1889)
        retries(ends + 1890, 2, ends + 2010)
        rests(ends + 2010, start + 14 * DAY)
        assert.is_nil(submit(52, 900))
        assert.same({
          { id = 50, score = 400, at = ends - 3510 }, { id = id, score = 300, at = start + 30 },
        }, w.saved.entries)
        idles(start + 14 * DAY - 1)
      end
    end)

    it("catches up one step a tick after an outage", function()
      boot(record("running"))
      local now = MONDAY + 30 * DAY
      warns(now, 0)
      freezes(now, DUE + 1800)
      rests(now, MONDAY + 35 * DAY)
      idles(now)
    end)

    it("alerts once, and resumes when an operator steps in", function()
      boot(record("frozen"))
      retries(DUE, 1, DUE + 60)
      retries(DUE + 60, 2, DUE + 180)
      retries(DUE + 180, 3, DUE + 360)
      sticks(DUE + 360, 4)
      idles(DUE + 420)
      w.live.state = "frozen"
      rests(DUE + 480, MONDAY + 7 * DAY)
    end)

    it("treats an unknown state as resting", function()
      boot(record("paused"))
      idles(DUE - 1)
      starts(DUE, 8, MONDAY + 15 * DAY)
    end)
  end)

  describe("during outside calls", function()
    it("dates the rest from the tick, however long the payout takes", function()
      boot(record("frozen"))
      w.hooks.pay = function() w.now = w.now + 500 end
      rests(MONDAY + 7 * DAY - 1, MONDAY + 7 * DAY)
    end)

    it("dates the retry from the tick, however long the payout takes", function()
      boot(record("frozen"))
      w.hooks.pay = function() w.now = w.now + 25 end
      retries(DUE + 10, 1, DUE + 70)
    end)

    it("counts a failure on top of one recorded while it waited", function()
      boot(record("frozen", { failures = 1 }))
      w.pay_result = {}
      w.hooks.pay = function() w.live.failures = 2 end
      tick(DUE)
      assert.same(record("frozen", { failures = 3, due_at = DUE + 180 }), w.saved)
    end)

    it("ends up resting when two overlapping ticks succeed", function()
      boot(record("frozen", { failures = 1 }))
      w.hooks.pay = w.listeners.minute
      tick(DUE)
      assert.same(record("resting", { due_at = MONDAY + 7 * DAY }), w.saved)
    end)

    pending("a payout that fails after an overlapping tick has paid should not overwrite the rest's due_at")

    for _, state in ipairs({ "running", "resting" }) do
      it("does not repeat an announcement for a tick made during it, when " .. state, function()
        boot(record(state))
        w.hooks.to_room = w.listeners.minute
        tick(state == "running" and DUE - 100 or DUE)
        assert.equal(2, #w.calls)
        assert.same({ "to_room", "db.set" }, { w.calls[1].name, w.calls[2].name })
      end)
    end

    for _, case in ipairs({
      { "the warning", "running", {}, { "to_room" }, { warned = true } },
      { "saving the warning", "running", {}, { "to_room", "db.set" }, { warned = true } },
      { "saving the freeze", "running", { warned = true }, { "db.set" }, { state = "frozen", due_at = DUE + 1800 } },
      { "the payout", "frozen", { failures = 2 }, { "pay" }, {} },
      { "saving the retry", "frozen", {}, { "pay", "db.set" }, { failures = 1, due_at = DUE + 60 } },
      { "the alert", "frozen", { failures = 3 }, { "pay", "rpc.send" }, { state = "stuck", failures = 4 } },
      { "the start notice", "resting", {}, { "to_room" }, {} },
      { "saving the start", "resting", {}, { "to_room", "db.set" }, {} },
    }) do
      it("lets an error in " .. case[1] .. " through, and calls nothing after it", function()
        local stored, expected = record(case[2], case[3]), case[4]
        boot(stored)
        w.pay_result = {}
        w.hooks[expected[#expected]] = function() error("down", 0) end
        w.now = DUE
        assert.same({ false, "down" }, { pcall(w.listeners.minute) })
        local names = {}
        for i, made in ipairs(w.calls) do names[i] = made.name end
        assert.same(expected, names)
        assert.same(with(stored, case[5]), w.live)
      end)
    end

    it("pays on the next tick after the payout raised", function()
      boot(record("frozen"))
      w.hooks.pay = function() error("down", 0) end
      assert.has_error(function() tick(DUE) end, "down")
      rests(DUE + 60, MONDAY + 7 * DAY)
    end)

    it("has the new season in place when it is announced", function()
      boot(record("resting"))
      local seen
      w.hooks.to_room = function()
        submit(9, 250)
        seen = copy(w.saved)
      end
      tick(DUE)
      local expected = {
        id = 8, state = "running", due_at = MONDAY + 15 * DAY, entries = { { id = 9, score = 250, at = DUE } },
      }
      assert.same(expected, seen)
      assert.same(expected, w.saved)
    end)
  end)
end)
