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

-- board(id, score, id, score, ...)
local function board(...)
  local args, entries = { ... }, {}
  for i = 1, #args, 2 do
    entries[#entries + 1] = { id = args[i], score = args[i + 1], at = 1600000000 + (i * 37) % 11 }
  end
  return entries
end

describe("payout.pay_season", function()
  local BANS = { "rpc.call", "account", "banned_ids" }
  local payout, clock, store, rows, banned, calls, hooks, by_reference

  local function record(name, ...)
    calls[#calls + 1] = copy({ name, ... })
    if hooks[name] then
      return hooks[name](...)
    end
  end

  local function set_rows(new_rows)
    for i = 1, math.max(#rows, #new_rows) do
      rows[i] = new_rows[i]
    end
  end

  before_each(function()
    clock = mock.clock(1700000000)
    calls, hooks, by_reference = {}, {}, false
    banned = { outsider = true }
    store = {
      payout = {
        [900] = { paid = { a = true, z = true }, gems = 77, closed = true },
        [901] = { paid = { b = true }, gems = 33 },
        ["7"] = { paid = { a = true }, gems = 11, closed = true },
      },
      season = { arena = { id = 901, state = "frozen", due_at = 1699999000 } },
      realm = { self = { id = 3, opened_at = 1500000000 } },
    }
    rows = {
      { id = 1, last_rank = 1, gems = 1000, title = "champion" },
      { id = 2, last_rank = 3, gems = 505 },
      { id = 3, last_rank = 5, gems = 203, title = "elite" },
      { id = 4, last_rank = 7, gems = 60 },
    }
    mock.module("config.rank_reward", rows)
    mock.module("core.config", mock.fresh("core.config"))
    mock.module("core.db", {
      get = function(collection, key)
        if hooks["db.get"] then
          hooks["db.get"]()
        end
        local value = (store[collection] or {})[key]
        return by_reference and value or copy(value)
      end,
      set = function(collection, key, value)
        record("db.set", collection, key, value)
        store[collection] = store[collection] or {}
        store[collection][key] = by_reference and value or copy(value)
      end,
    })
    mock.module("core.rpc", {
      call = function(...)
        record("rpc.call", ...)
        return banned
      end,
      send = function(...)
        record("rpc.send", ...)
      end,
    })
    mock.module("service.mail", {
      send = function(...)
        return record("mail.send", ...)
      end,
    })
    payout = mock.fresh("ranking.payout")
  end)

  -- The calls that `mails` ({ id, rank, gems, title } each) should cause, and the ledger after them.
  local function trace(season, mails)
    local ledger = copy(store.payout[season]) or { paid = {}, gems = 0 }
    local want = { BANS }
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

  local function check(season, entries, results, want_calls, want_ledger)
    local want = copy({ store = store, rows = rows, banned = banned, entries = entries })
    want.store.payout[season] = want_ledger
    calls = {}
    assert.same(results, table.pack(payout.pay_season(season, entries)))
    assert.same(want_calls, calls)
    assert.same(want, { store = store, rows = rows, banned = banned, entries = entries })
  end

  local function pays(season, entries, mails, total)
    check(season, entries, table.pack(#mails, total), trace(season, mails))
    assert.equal("integer", math.type(store.payout[season].gems))
  end

  local function refuses(season, entries, results, want_calls)
    check(season, entries, results, want_calls, copy(store.payout[season]))
  end

  for _, mode in ipairs({ "copies", "shares" }) do
    for _, season in ipairs({ 7, 8 }) do
      -- Season 8 is a grand final: by(ordinary, final) picks the expected value.
      local function by(ordinary, final)
        return season == 8 and final or ordinary
      end
      local TOP, HIGH, MID, LOW = by(1000, 1500), by(505, 757), by(203, 304), by(60, 90)
      local CHAMPION, ELITE = "title_champion", "title_elite"

      describe("season " .. season .. ", storage that " .. mode .. " records", function()
        before_each(function()
          by_reference = mode == "shares"
        end)

        it("closes an empty season", function()
          pays(season, {}, {}, 0)
        end)

        it("closes an empty season that has earlier progress", function()
          store.payout[season] = { paid = { z = true }, gems = 123, note = "kept" }
          pays(season, {}, {}, 123)
        end)

        it("pays with no other records and no bans", function()
          store, banned = { payout = {} }, {}
          pays(season, board(42, 100), { { 42, 1, TOP, CHAMPION } }, TOP)
        end)

        it("pays every bracket up to its last rank, and nobody after", function()
          pays(season, board("a", 30000, "b", 4700, "c", 4200, "d", 2000, "e", 1999, "f", 900,
            "g", 800, "h", 700, "i", 600), {
            { "a", 1, by(1040, 1560), CHAMPION },
            { "b", 2, by(514, 771) },
            { "c", 3, by(513, 769) },
            { "d", 4, by(207, 310), ELITE },
            { "e", 5, by(206, 309), ELITE },
            { "f", 6, by(61, 91) },
            { "g", 7, by(61, 91) },
          }, by(2602, 3901))
        end)

        for _, case in ipairs({
          { -1, 999, 1498 }, { 0, 1000, 1500 }, { 1, 1000, 1500 }, { 99, 1000, 1500 },
          { 499, 1000, 1500 }, { 499.9, 1000, 1500 }, { 500, 1001, 1501 }, { 501, 1001, 1501 },
          { 999, 1001, 1501 }, { 1000, 1002, 1503 }, { 1750, 1003, 1504 }, { 19499, 1038, 1557 },
          { 19500, 1039, 1558 }, { 19999, 1039, 1558 }, { 20000, 1040, 1560 }, { 20499, 1040, 1560 },
          { 20500, 1040, 1560 }, { 5000000000, 1040, 1560 },
        }) do
          it("adds the bonus for a score of " .. case[1], function()
            local gems = by(case[2], case[3])
            pays(season, board("a", case[1]), { { "a", 1, gems, CHAMPION } }, gems)
          end)
        end

        it("caps the bonus per player in every bracket, tied or resumed", function()
          store.payout[season] = { paid = { z = true }, gems = 1000000 }
          pays(season, board("a", 90000, "b", 80000, "c", 80000, "d", 70000, "e", 60000, "f", 50000), {
            { "a", 1, by(1040, 1560), CHAMPION },
            { "b", 2, by(545, 817) },
            { "c", 2, by(545, 817) },
            { "d", 4, by(243, 364), ELITE },
            { "e", 5, by(243, 364), ELITE },
            { "f", 6, by(100, 150) },
          }, by(1002716, 1004072))
        end)

        it("shares ranks as 1, 2, 2, 4", function()
          pays(season, board(40, 400, 30, 300, 35, 300, 1, 299), {
            { 40, 1, TOP, CHAMPION }, { 30, 2, HIGH }, { 35, 2, HIGH }, { 1, 4, MID, ELITE },
          }, TOP + 2 * HIGH + MID)
        end)

        it("gives the title to all who tie for first", function()
          pays(season, board("c", 400, "a", 400, "b", 400, "d", 300, "e", 300, "f", 300, "g", 0), {
            { "c", 1, TOP, CHAMPION }, { "a", 1, TOP, CHAMPION }, { "b", 1, TOP, CHAMPION },
            { "d", 4, MID, ELITE }, { "e", 4, MID, ELITE }, { "f", 4, MID, ELITE }, { "g", 7, LOW },
          }, 3 * TOP + 3 * MID + LOW)
        end)

        it("pays a tie that runs past the last paid place", function()
          set_rows({ { id = 9, last_rank = 2, gems = 60 } })
          pays(season, board("a", 9, "b", 0, "c", 0, "d", 0, "e", -1, "f", -1), {
            { "a", 1, LOW }, { "b", 2, LOW }, { "c", 2, LOW }, { "d", 2, LOW },
          }, 4 * LOW)
        end)

        it("does not tie scores that differ by a fraction", function()
          pays(season, board("a", 100.4, "b", 100.2), { { "a", 1, TOP, CHAMPION }, { "b", 2, HIGH } }, TOP + HIGH)
        end)

        it("ranks in the order given", function()
          pays(season, board("a", 100, "b", 300, "c", 100), {
            { "a", 1, TOP, CHAMPION }, { "b", 2, HIGH }, { "c", 3, HIGH },
          }, TOP + 2 * HIGH)
        end)

        it("gives banned players no rank", function()
          banned = { x = true, y = true, z = true }
          pays(season, board("x", 90000, "a", 400, "y", 350, "b", 300, "z", 100), {
            { "a", 1, TOP, CHAMPION }, { "b", 2, HIGH },
          }, TOP + HIGH)
        end)

        it("leaves banned players out of ties", function()
          banned = { x = true, y = true, z = true }
          pays(season, board("a", 400, "x", 300, "b", 300, "y", 300, "c", 300, "z", 250, "d", 300, "e", 200), {
            { "a", 1, TOP, CHAMPION }, { "b", 2, HIGH }, { "c", 2, HIGH }, { "d", 2, HIGH }, { "e", 5, MID, ELITE },
          }, TOP + 3 * HIGH + MID)
        end)

        it("closes a season in which everyone is banned", function()
          banned = { a = true, b = 1699990000 }
          pays(season, board("a", 400, "b", 300), {}, 0)
        end)

        it("matches bans and payments by exact id, ignoring false marks", function()
          banned = { ["5"] = true, [1] = true, ann = true, c = false }
          store.payout[season] = { paid = { ["5"] = true, [2] = true, ann = true, c = false }, gems = 9, closed = false }
          pays(season, board(5, 400, "Ann", 300, "c", 200), {
            { 5, 1, TOP, CHAMPION }, { "Ann", 2, HIGH }, { "c", 3, HIGH },
          }, 9 + TOP + 2 * HIGH)
        end)

        it("keeps the ranks of players who are already paid", function()
          store.payout[season] = { paid = { a = true, c = true, z = true }, gems = 1717, note = "kept" }
          pays(season, board("a", 400, "b", 350, "c", 300, "d", 300, "e", 200), {
            { "b", 2, HIGH }, { "d", 3, HIGH }, { "e", 5, MID, ELITE },
          }, 1717 + 2 * HIGH + MID)
        end)

        it("gives no rank to a player banned after being paid", function()
          banned = { a = true }
          store.payout[season] = { paid = { a = true }, gems = 1000 }
          pays(season, board("a", 400, "b", 300), { { "b", 1, TOP, CHAMPION } }, 1000 + TOP)
        end)

        it("only closes when everyone is already paid", function()
          store.payout[season] = { paid = { a = true, b = true }, gems = 0 }
          pays(season, board("a", 400, "b", 300), {}, 0)
        end)

        it("pays a repeated id once", function()
          pays(season, board("a", 400, "a", 300, "b", 200), { { "a", 1, TOP, CHAMPION }, { "b", 3, HIGH } }, TOP + HIGH)
        end)

        it("pays nobody when there are no brackets", function()
          set_rows({})
          pays(season, board("a", 4000), {}, 0)
        end)

        it("pays very large and empty rewards", function()
          set_rows({
            { id = 3, last_rank = 1, gems = 10000000 },
            { id = 2, last_rank = 2, gems = 0, title = "Runner Up" },
            { id = 1, last_rank = 3, gems = 0 },
          })
          pays(season, board("a", 400, "b", 300, "c", 200), {
            { "a", 1, by(10000000, 15000000) }, { "b", 2, 0, "title_Runner Up" }, { "c", 3, 0 },
          }, by(10000000, 15000000))
        end)

        it("does nothing for a closed season, with or without a ban list", function()
          for _, ledger in ipairs({
            { paid = { a = true }, gems = 4321, closed = true },
            { paid = {}, gems = 0, closed = true },
          }) do
            store.payout[season] = ledger
            for _, bans in ipairs({ { {} }, {} }) do
              banned = bans[1]
              refuses(season, board("a", 400, "b", 300), table.pack(0, ledger.gems), {})
              refuses(season, {}, table.pack(0, ledger.gems), {})
            end
          end
        end)

        for name, case in pairs({
          ["nil on a first try"] = {},
          ["false on a first try"] = { reply = false },
          ["nil on a resumed payout"] = { ledger = { paid = { z = true }, gems = 50 } },
          ["false on a resumed payout"] = { reply = false, ledger = { paid = { z = true }, gems = 50 } },
        }) do
          it("puts off when the ban list is " .. name .. ", then recovers", function()
            banned, store.payout[season] = case.reply, copy(case.ledger)
            refuses(season, board("a", 400), table.pack(nil), { BANS })
            refuses(season, {}, table.pack(nil), { BANS })
            banned = {}
            pays(season, board("a", 400), { { "a", 1, TOP, CHAMPION } }, TOP + (case.ledger and 50 or 0))
          end)
        end

        it("carries nothing over between calls or seasons", function()
          banned = { b = true }
          pays(season, board("b", 450, "a", 400), { { "a", 1, TOP, CHAMPION } }, TOP)
          clock.advance(40 * 86400)
          banned = nil
          refuses(season, board("b", 450, "a", 400), table.pack(0, TOP), {})
          refuses(season + 4, board("a", 400), table.pack(nil), { BANS })
          banned = {}
          pays(season + 4, board("b", 400, "a", 300), { { "b", 1, TOP, CHAMPION }, { "a", 2, HIGH } }, TOP + HIGH)
        end)

        for _, reply in ipairs({ true, false }) do
          it("counts a mail when mail.send returns " .. tostring(reply), function()
            hooks["mail.send"] = function()
              return reply
            end
            pays(season, board("a", 400), { { "a", 1, TOP, CHAMPION } }, TOP)
          end)
        end

        it("records a payment only once its mail has gone", function()
          store.payout[season] = { paid = { z = true }, gems = 50 }
          local seen = {}
          hooks["rpc.call"] = function()
            seen[#seen + 1] = copy(store.payout[season])
          end
          hooks["mail.send"] = hooks["rpc.call"]
          pays(season, board("a", 400, "b", 300), { { "a", 1, TOP, CHAMPION }, { "b", 2, HIGH } }, 50 + TOP + HIGH)
          assert.same({
            { paid = { z = true }, gems = 50 },
            { paid = { z = true }, gems = 50 },
            { paid = { z = true, a = true }, gems = 50 + TOP },
          }, seen)
        end)

        it("pays the entries as they stand once the ban list arrives", function()
          local entries = board("a", 100)
          hooks["rpc.call"] = function()
            clock.advance(86400)
            entries[1], entries[2] = { id = "b", score = 400 }, entries[1]
          end
          local want = trace(season, { { "b", 1, TOP, CHAMPION }, { "a", 2, HIGH } })
          assert.same({ 2, TOP + HIGH }, { payout.pay_season(season, entries) })
          assert.same(want, calls)
        end)

        -- { what raises, the number of calls made up to and including it }
        for _, case in ipairs({
          { "db.get", 0 }, { "rpc.call", 1 }, { "mail.send", 2 }, { "db.set", 3 },
          { "mail.send", 4 }, { "db.set", 5 }, { "db.set", 6 },
        }) do
          it("stops when " .. case[1] .. " raises at step " .. case[2], function()
            local want = trace(season, { { "a", 1, TOP, CHAMPION }, { "b", 2, HIGH } })
            hooks[case[1]] = function()
              if #calls == case[2] then
                error("down", 0)
              end
            end
            assert.has_error(function()
              payout.pay_season(season, board("a", 400, "b", 300))
            end, "down")
            assert.same({ table.unpack(want, 1, case[2]) }, calls)
            if case[2] <= 3 then
              assert.is_nil(store.payout[season])
            end
          end)
        end

        it("resumes after a failed mail without paying anyone twice", function()
          local entries = board("a", 400, "b", 300, "c", 200)
          hooks["mail.send"] = function(id)
            if id == "b" then
              error("down", 0)
            end
          end
          assert.has_error(function()
            payout.pay_season(season, entries)
          end, "down")
          assert.same({ paid = { a = true }, gems = TOP }, store.payout[season])
          hooks = {}
          pays(season, entries, { { "b", 2, HIGH }, { "c", 3, HIGH } }, TOP + 2 * HIGH)
        end)
      end)
    end
  end

  for _, case in ipairs({
    { 0, 1504 }, { 1, 1003 }, { 2, 1003 }, { 3, 1003 }, { 4, 1504 }, { 5, 1003 }, { 6, 1003 }, { 9, 1003 },
    { 10, 1003 }, { 12, 1504 }, { 16, 1504 }, { 20, 1504 }, { 1002, 1003 }, { 1004, 1504 },
  }) do
    it("pays " .. case[2] .. " gems in season " .. case[1], function()
      pays(case[1], board("a", 1500), { { "a", 1, case[2], "title_champion" } }, case[2])
    end)
  end

  it("pays a long board in full", function()
    set_rows({ { id = 1, last_rank = 259, gems = 60 } })
    local entries, want, got, paid, saves = {}, {}, {}, {}, 0
    for i = 1, 260 do
      entries[i] = { id = 1000 + i, score = 400 - i }
      if i <= 259 then
        want[i] = { 1000 + i, "season_reward", { { id = "gems", count = 60 } }, { season = 5, rank = i } }
        paid[1000 + i] = true
      end
    end
    -- Count the saves instead of copying the growing ledger each time.
    mock.field(require("core.db"), "set", function(collection, key, value)
      store[collection][key], saves = value, saves + 1
    end)
    hooks["mail.send"] = function(...)
      got[#got + 1] = { ... }
    end
    assert.same({ 259, 15540 }, { payout.pay_season(5, entries) })
    assert.same(want, got)
    assert.equal(260, saves)
    assert.same({ paid = paid, gems = 15540, closed = true }, store.payout[5])
  end)

  it("can pay another season while it waits for the ban list", function()
    local inner
    hooks["rpc.call"] = function()
      hooks = {}
      inner = { payout.pay_season(12, board("b", 400, "a", 300)) }
    end
    assert.same({ 1, 1000 }, { payout.pay_season(11, board("a", 400)) })
    assert.same({ 2, 2257 }, inner)
    assert.same({ paid = { a = true }, gems = 1000, closed = true }, store.payout[11])
    assert.same({ paid = { a = true, b = true }, gems = 2257, closed = true }, store.payout[12])
  end)

  pending("pays nobody twice if a second call for the season runs during the wait for the ban list: "
    .. "the ledger is read before rpc.call and not again, so both calls mail every reward")
end)
