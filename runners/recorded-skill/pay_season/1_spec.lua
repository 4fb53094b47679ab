local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

-- Builds entries from id, score, id, score, ...
local function board(...)
  local flat, entries = { ... }, {}
  for i = 1, #flat, 2 do
    entries[#entries + 1] = { id = flat[i], score = flat[i + 1], at = 1690000000 + (i * 37) % 11 }
  end
  return entries
end

local ASK_BANS = { "rpc.call", "account", "banned_ids" }

describe("payout.pay_season", function()
  local payout, store, rows, bans, calls, hooks, clock

  -- Records a call, then runs the test's hook for it. A hook that raises fails the call.
  local function record(name, ...)
    calls[#calls + 1] = copy({ name, ... })
    if hooks[name] then return hooks[name](...) end
  end

  local function fail_on(name, nth)
    local count = 0
    hooks[name] = function()
      count = count + 1
      if count == nth then error(name .. " is down", 0) end
    end
  end

  local function use_rows(new)
    for i = #rows, 1, -1 do rows[i] = nil end
    for i, row in ipairs(new) do
      row.id = 100 - i
      rows[i] = row
    end
  end

  before_each(function()
    clock = mock.clock(1700000000)
    calls, hooks, bans = {}, {}, {}
    store = {
      payout = {
        [900] = { paid = { [11] = true }, gems = 77, closed = true },
        [901] = { paid = { [12] = true }, gems = 88 },
      },
      season = { arena = { id = 901, state = "frozen", due_at = 1699999000 } },
    }
    rows = {
      { id = 1, last_rank = 1, gems = 1000, title = "champion" },
      { id = 2, last_rank = 3, gems = 505 },
      { id = 3, last_rank = 4, gems = 201, title = "veteran" },
      { id = 4, last_rank = 6, gems = 60 },
    }
    mock.module("config.rank_reward", rows)
    mock.module("core.config", mock.fresh("core.config"))
    mock.module("core.db", {
      get = function(collection, key)
        if hooks["db.get"] then hooks["db.get"]() end
        return copy((store[collection] or {})[key])
      end,
      set = function(collection, key, value)
        local result = record("db.set", collection, key, value)
        store[collection] = store[collection] or {}
        store[collection][key] = copy(value)
        return result
      end,
    })
    mock.module("core.rpc", {
      call = function(...)
        record("rpc.call", ...)
        return bans
      end,
      send = function(...) record("rpc.send", ...) end,
    })
    mock.module("service.mail", {
      send = function(...) return record("mail.send", ...) end,
    })
    payout = mock.fresh("ranking.payout")
  end)

  -- Calls the function and checks its outcome, its calls, the store and all that is only read.
  local function check(season, entries, outcome, want_calls, want_ledger)
    local want_store, read_only = copy(store), copy({ entries, rows, bans })
    want_store.payout[season] = copy(want_ledger)
    calls = {}
    if outcome.raises then
      assert.has_error(function() payout.pay_season(season, entries) end, outcome.raises)
    else
      assert.same(outcome, { payout.pay_season(season, entries) })
    end
    assert.same(want_calls, calls)
    assert.same(want_store, store)
    assert.same(read_only, { entries, rows, bans })
  end

  -- The calls of a complete payout and its last ledger. A mail is { id, rank, gems, title item }.
  local function script(season, mails)
    local ledger = copy(store.payout[season]) or { paid = {}, gems = 0 }
    local want = { ASK_BANS }
    for _, m in ipairs(mails) do
      local items = { { id = "gems", count = m[3] }, m[4] and { id = m[4], count = 1 } }
      want[#want + 1] = { "mail.send", m[1], "season_reward", items, { season = season, rank = m[2] } }
      ledger.paid[m[1]] = true
      ledger.gems = ledger.gems + m[3]
      want[#want + 1] = { "db.set", "payout", season, copy(ledger) }
    end
    ledger.closed = true
    want[#want + 1] = { "db.set", "payout", season, copy(ledger) }
    return want, ledger
  end

  local function pays(season, entries, mails)
    local want, ledger = script(season, mails)
    check(season, entries, { #mails, ledger.gems }, want, ledger)
  end

  local function refuses(season, entries, outcome, want_calls)
    check(season, entries, outcome, want_calls, store.payout[season])
  end

  for _, season in ipairs({ 7, 8 }) do
    local function gems(normal, final) return season == 8 and final or normal end

    describe(season == 8 and "in a grand final" or "in a normal season", function()
      local function three() return board(31, 2600, 12, 1700, 23, 600) end
      local first = { 31, 1, gems(1005, 1507), "title_champion" }
      local second = { 12, 2, gems(508, 762) }
      local third = { 23, 3, gems(506, 759) }

      it("mails and saves each reward in turn, then closes the ledger", function()
        pays(season, three(), { first, second, third })
        assert.equal(gems(2019, 3028), store.payout[season].gems)
      end)

      it("pays each bracket up to its last rank and nobody beyond", function()
        pays(season, board(31, 2600, 12, 1700, 23, 600, 4, 500, 95, 400, 6, 300, 77, 200, 8, 100), {
          first, second, third, { 4, 4, gems(202, 303), "title_veteran" },
          { 95, 5, gems(60, 90) }, { 6, 6, gems(60, 90) },
        })
      end)

      it("closes an empty season", function()
        pays(season, {}, {})
        refuses(season, three(), { 0, 0 }, {})
      end)

      it("closes a resumed season with an empty board", function()
        store.payout[season] = { paid = { [5] = true }, gems = 333 }
        pays(season, {}, {})
      end)

      it("closes a season without brackets", function()
        use_rows({})
        pays(season, three(), {})
      end)

      it("closes a season in which everyone is banned", function()
        bans = { [31] = true, [12] = true, [23] = true }
        pays(season, three(), {})
      end)

      it("closes a season in which everyone is already paid", function()
        store.payout[season] = { paid = { [31] = true, [12] = true, [23] = true }, gems = 4321 }
        pays(season, three(), {})
      end)

      it("does nothing for a closed ledger, whether or not the bans can be read", function()
        for _, ledger in ipairs({
          { paid = {}, gems = 0, closed = true },
          { paid = {}, gems = 55, closed = true },
          { paid = { [31] = true }, gems = 0, closed = true },
          { paid = { [31] = true, [99] = true }, gems = 7654321, closed = true, note = "kept" },
        }) do
          store.payout[season] = ledger
          for _, reply in ipairs({ { {} }, { { [31] = true } }, {} }) do
            bans = reply[1]
            refuses(season, three(), { 0, ledger.gems }, {})
            refuses(season, {}, { 0, ledger.gems }, {})
          end
        end
      end)

      it("puts the payout off without a ban list, then recovers", function()
        for _, reply in ipairs({ {}, { false } }) do
          for _, stored in ipairs({ {}, { { paid = {}, gems = 0 } }, { { paid = { [31] = true }, gems = 900 } } }) do
            bans, store.payout[season] = reply[1], stored[1]
            refuses(season, three(), {}, { ASK_BANS })
            refuses(season, {}, {}, { ASK_BANS })
            refuses(season, board(31, 2600), {}, { ASK_BANS })
          end
        end
        bans = {}
        pays(season, three(), { second, third })
      end)

      it("shares ranks between equal scores", function()
        pays(season, board(31, 2600, 12, 1700, 9, 1700, 4, 500, 5, 100), {
          first, second, { 9, 2, gems(508, 762) },
          { 4, 4, gems(202, 303), "title_veteran" }, { 5, 5, gems(60, 90) },
        })
      end)

      it("gives every joint winner the title", function()
        pays(season, board(31, 2600, 2, 2600, 50, 2600, 4, 500, 3, 500, 6, 100), {
          first, { 2, 1, first[3], "title_champion" }, { 50, 1, first[3], "title_champion" },
          { 4, 4, gems(202, 303), "title_veteran" }, { 3, 4, gems(202, 303), "title_veteran" },
          { 6, 6, gems(60, 90) },
        })
      end)

      it("pays a tie that runs past the last bracket", function()
        use_rows({ { last_rank = 2, gems = 71 } })
        pays(season, board(1, 400, 2, 300, 3, 300, 4, 300, 5, 299, 6, 299), {
          { 1, 1, gems(71, 106) }, { 2, 2, gems(71, 106) }, { 3, 2, gems(71, 106) }, { 4, 2, gems(71, 106) },
        })
      end)

      it("tells close scores apart, also past the bonus cap", function()
        pays(season, board(1, 30001, 2, 30000, 3, 100.75, 4, 100.5, 5, 0, 6, 0), {
          { 1, 1, gems(1040, 1560), "title_champion" }, { 2, 2, gems(545, 817) }, { 3, 3, gems(505, 757) },
          { 4, 4, gems(201, 301), "title_veteran" }, { 5, 5, gems(60, 90) }, { 6, 5, gems(60, 90) },
        })
      end)

      it("ranks in the order of the board", function()
        pays(season, board(1, 100, 2, 600, 3, 100), {
          { 1, 1, gems(1000, 1500), "title_champion" }, { 2, 2, gems(506, 759) }, { 3, 3, gems(505, 757) },
        })
      end)

      it("gives banned players no rank", function()
        bans = { [70] = true, [71] = "cheating", [72] = 0, [73] = true, [74] = true }
        pays(season, board(70, 90000, 71, 8000, 31, 2600, 72, 2000, 12, 1700, 23, 600, 73, 550), {
          first, second, third,
        })
      end)

      it("lets a banned player neither start nor break a tie", function()
        bans = { [70] = true, [71] = true, [72] = true }
        pays(season, board(31, 2600, 70, 1700, 12, 1700, 71, 1700, 72, 1650, 9, 1700, 4, 500), {
          first, second, { 9, 2, gems(508, 762) }, { 4, 4, gems(202, 303), "title_veteran" },
        })
      end)

      it("ignores false marks and lookalike ids", function()
        bans = { [31] = false, ["12"] = true, [1] = 23, [230] = true }
        store.payout[season] = { paid = { [12] = false, ["23"] = true, [2] = true }, gems = 19, closed = false }
        store.payout[tostring(season)] = { paid = {}, gems = 3, closed = true }
        pays(season, three(), { first, second, third })
      end)

      it("takes string ids as they are", function()
        bans = { ann = true }
        pays(season, board("Ann", 2600, "ann", 2000, "5", 1700, 5, 600), {
          { "Ann", 1, first[3], "title_champion" }, { "5", 2, second[3] }, { 5, 3, third[3] },
        })
      end)

      it("keeps the rank of players paid earlier, and the rest of the ledger", function()
        store.payout[season] = { paid = { [31] = true, [23] = true, [99] = true }, gems = 5000001, note = "kept" }
        pays(season, board(31, 2600, 12, 1700, 23, 600, 4, 600, 5, 100), {
          second, { 4, 3, third[3] }, { 5, 5, gems(60, 90) },
        })
      end)

      it("trusts the paid marks when no gems are on record", function()
        store.payout[season] = { paid = { [12] = true }, gems = 0 }
        pays(season, three(), { first, third })
      end)

      it("keeps the gems on record when there are no paid marks", function()
        store.payout[season] = { paid = {}, gems = 45 }
        pays(season, three(), { first, second, third })
      end)

      it("gives no rank to a player who was paid and then banned", function()
        store.payout[season] = { paid = { [70] = true }, gems = 1018 }
        bans = { [70] = true }
        pays(season, board(70, 9000, 31, 2600, 12, 1700), { first, second })
      end)

      it("pays a repeated id once", function()
        pays(season, board(31, 2600, 12, 1700, 31, 600), { first, second })
      end)

      for _, case in ipairs({
        { -501, 99, 148 }, { -1, 100, 150 }, { 0, 101, 151 }, { 1, 101, 151 }, { 499, 101, 151 },
        { 499.9, 101, 151 }, { 500, 102, 153 }, { 501, 102, 153 }, { 999, 102, 153 }, { 1000, 103, 154 },
        { 3800, 108, 162 }, { 19499, 139, 208 }, { 19500, 140, 210 }, { 19999, 140, 210 },
        { 20000, 141, 211 }, { 20499, 141, 211 }, { 20500, 141, 211 }, { 9000000000, 141, 211 },
      }) do
        it("adds the bonus for a score of " .. case[1], function()
          local count = gems(case[2], case[3])
          for _, title in ipairs({ { "Hero", "title_Hero" }, { "", "title_" }, { false }, {} }) do
            store.payout[season] = nil
            use_rows({ { last_rank = 5, gems = 101, title = title[1] } })
            pays(season, board(41, case[1], 42, case[1]), { { 41, 1, count, title[2] }, { 42, 1, count, title[2] } })
          end
        end)
      end

      it("pays very large and empty brackets", function()
        use_rows({
          { last_rank = 1, gems = 30000001 },
          { last_rank = 3, gems = 0 },
          { last_rank = 4, gems = 0, title = "entrant" },
        })
        pays(season, board(1, 2000, 2, 1500, 3, 20, 4, 10), {
          { 1, 1, gems(30000005, 45000007) }, { 2, 2, gems(3, 4) }, { 3, 3, 0 }, { 4, 4, 0, "title_entrant" },
        })
      end)

      it("pays a long board in full", function()
        use_rows({ { last_rank = 260, gems = 11 } })
        local entries, mails = {}, {}
        for i = 1, 262 do
          entries[i] = { id = 5000 - i, score = 400 - i }
          if i <= 260 then mails[i] = { 5000 - i, i, gems(11, 16) } end
        end
        pays(season, entries, mails)
      end)

      it("pays nobody twice, and leaks nothing into another season", function()
        pays(season, three(), { first, second, third })
        clock.advance(400 * 86400)
        refuses(season, board(66, 9000), { 0, gems(2019, 3028) }, {})
        bans = nil
        refuses(season + 4, three(), {}, { ASK_BANS })
        bans = { [12] = true }
        pays(season + 4, three(), { first, { 23, 2, third[3] } })
        bans = {}
        pays(season + 8, board(12, 600), { { 12, 1, gems(1001, 1501), "title_champion" } })
      end)

      it("pays the board and brackets as they stand once the bans arrive", function()
        local entries = board(31, 100)
        hooks["rpc.call"] = function()
          clock.advance(3600)
          entries[1] = { id = 31, score = 2600 }
          entries[2] = { id = 12, score = 1700 }
          rows[2] = { id = 2, last_rank = 3, gems = 301 }
        end
        local want, ledger = script(season, { first, { 12, 2, gems(304, 456) } })
        assert.same({ 2, ledger.gems }, { payout.pay_season(season, entries) })
        assert.same(want, calls)
      end)

      it("does not depend on what mailing or saving returns", function()
        for _, result in ipairs({ false, true }) do
          store.payout[season] = nil
          hooks["mail.send"] = function() return result end
          hooks["db.set"] = hooks["mail.send"]
          pays(season, three(), { first, second, third })
        end
      end)

      it("lets a failed ledger read through", function()
        fail_on("db.get", 1)
        refuses(season, three(), { raises = "db.get is down" }, {})
        pays(season, three(), { first, second, third })
      end)

      it("lets a failed ban request through", function()
        fail_on("rpc.call", 1)
        refuses(season, three(), { raises = "rpc.call is down" }, { ASK_BANS })
        pays(season, three(), { first, second, third })
      end)

      it("resumes after a failed mail", function()
        local want = script(season, { first, second })
        fail_on("mail.send", 2)
        check(season, three(), { raises = "mail.send is down" }, { table.unpack(want, 1, 4) },
          { paid = { [31] = true }, gems = first[3] })
        pays(season, three(), { second, third })
      end)

      it("stops at a failed save", function()
        local want = script(season, { first })
        fail_on("db.set", 1)
        refuses(season, three(), { raises = "db.set is down" }, { table.unpack(want, 1, 3) })
      end)

      it("only closes the ledger after a failed closing save", function()
        local want, ledger = script(season, { first, second, third })
        ledger.closed = nil
        fail_on("db.set", 4)
        check(season, three(), { raises = "db.set is down" }, want, ledger)
        pays(season, three(), {})
      end)

      describe("with a store that hands out its own tables", function()
        local ledger

        before_each(function()
          ledger = { paid = { [99] = true }, gems = 17 }
          mock.field(require("core.db"), "get", function() return ledger end)
        end)

        it("marks a reward only after its mail is sent", function()
          local seen = {}
          hooks["rpc.call"] = function() seen[#seen + 1] = copy(ledger) end
          hooks["mail.send"] = hooks["rpc.call"]
          assert.same({ 2, gems(1530, 2286) }, { payout.pay_season(season, board(31, 2600, 12, 1700)) })
          assert.same({
            { paid = { [99] = true }, gems = 17 },
            { paid = { [99] = true }, gems = 17 },
            { paid = { [99] = true, [31] = true }, gems = 17 + first[3] },
          }, seen)
        end)

        it("leaves the ledger alone when it exits early", function()
          bans = nil
          refuses(season, three(), {}, { ASK_BANS })
          assert.same({ paid = { [99] = true }, gems = 17 }, ledger)
          ledger.closed = true
          refuses(season, three(), { 0, 17 }, {})
          assert.same({ paid = { [99] = true }, gems = 17, closed = true }, ledger)
        end)

        it("pays nobody twice when a second call overtakes the first", function()
          local inner, mailed = nil, {}
          hooks["mail.send"] = function(id) mailed[#mailed + 1] = id end
          hooks["rpc.call"] = function()
            hooks["rpc.call"] = nil
            inner = { payout.pay_season(season, three()) }
          end
          assert.same({ 0, gems(2036, 3045) }, { payout.pay_season(season, three()) })
          assert.same({ 3, gems(2036, 3045) }, inner)
          assert.same({ 31, 12, 23 }, mailed)
        end)
      end)
    end)
  end

  for count, seasons in pairs({
    [1003] = { 1, 2, 3, 5, 6, 9, 10, 14, 15, 101, 1002 },
    [1504] = { 0, 4, 12, 16, 20, 100, 1004 },
  }) do
    for _, season in ipairs(seasons) do
      it("pays the winner of season " .. season .. " " .. count .. " gems", function()
        pays(season, board(11, 1500), { { 11, 1, count, "title_champion" } })
      end)
    end
  end

  pending("overlapping calls should pay nobody twice, but the ledger is read before waiting for the bans "
    .. "and not again, so a new or copied ledger misses what the other call paid")
end)
