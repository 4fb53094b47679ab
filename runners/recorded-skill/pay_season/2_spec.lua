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

-- One expected mail.
local function pay(id, rank, gems, title)
  return { id = id, rank = rank, gems = gems, title = title }
end

local BAN_CALL = { "rpc.call", "account", "banned_ids" }

-- A storage driver may hand out copies or the tables that it holds.
for _, driver in ipairs({ "copying", "sharing" }) do
  describe("pay_season, " .. driver .. " storage", function()
    local payout, store, rows, bans, calls, seen, hooks, clock

    local function through(value)
      if driver == "copying" then
        return copy(value)
      end
      return value
    end

    -- Records a call and the ledgers that were stored when it was made, then runs its hook.
    local function record(name, ...)
      calls[#calls + 1] = copy({ name, ... })
      seen[#calls] = copy(store.payout)
      if hooks[name] then
        return hooks[name](...)
      end
    end

    local function use_rows(new)
      for i = 1, math.max(#rows, #new) do
        rows[i] = new[i]
      end
    end

    local function fail_on(name, nth)
      local count = 0
      hooks[name] = function()
        count = count + 1
        if count == nth then
          error(name .. " failed", 0)
        end
      end
    end

    before_each(function()
      clock = mock.clock(1700000000)
      calls, seen, hooks = {}, {}, {}
      bans = { outsider = true }
      store = {
        payout = {
          [900] = { paid = { a = true, z = true }, gems = 77, closed = true },
          [901] = { paid = { b = true }, gems = 31 },
          ["5"] = { paid = { a = true }, gems = 13, closed = true },
        },
        season = { arena = { id = 902, state = "frozen", due_at = 1700000500 } },
        realm = { self = { id = 3, opened_at = 1500000000 } },
      }
      rows = {
        { id = 11, last_rank = 1, gems = 1000, title = "champion" },
        { id = 7, last_rank = 3, gems = 505 },
        { id = 9, last_rank = 4, gems = 203, title = "Hero" },
        { id = 2, last_rank = 6, gems = 60 },
      }
      mock.module("config.rank_reward", rows)
      mock.module("core.config", mock.fresh("core.config"))
      mock.module("core.db", {
        get = function(collection, key)
          if hooks["db.get"] then
            hooks["db.get"]()
          end
          return through((store[collection] or {})[key])
        end,
        set = function(collection, key, value)
          local result = record("db.set", collection, key, value)
          store[collection] = store[collection] or {}
          store[collection][key] = through(value)
          return result
        end,
      })
      mock.module("core.rpc", {
        call = function(...)
          record("rpc.call", ...)
          return bans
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

    -- The calls of a complete payout, the ledgers stored at each mail, and the storage afterwards.
    local function expected(season, mails)
      local state = copy(store)
      local want, at = { BAN_CALL }, { copy(state.payout) }
      local ledger = state.payout[season] or { paid = {}, gems = 0 }
      for _, m in ipairs(mails) do
        local items = { { id = "gems", count = m.gems } }
        if m.title then
          items[2] = { id = m.title, count = 1 }
        end
        want[#want + 1] = { "mail.send", m.id, "season_reward", items, { season = season, rank = m.rank } }
        at[#want] = copy(state.payout)
        ledger.paid[m.id] = true
        ledger.gems = ledger.gems + m.gems
        state.payout[season] = ledger
        want[#want + 1] = { "db.set", "payout", season, copy(ledger) }
      end
      ledger.closed = true
      state.payout[season] = ledger
      want[#want + 1] = { "db.set", "payout", season, copy(ledger) }
      return want, at, state
    end

    local function run(season, entries)
      calls, seen = {}, {}
      local inputs = copy({ entries = entries, rows = rows, bans = bans })
      local results = { payout.pay_season(season, entries) }
      assert.same(inputs, { entries = entries, rows = rows, bans = bans })
      return results
    end

    local function pays(season, entries, mails, total)
      local want, at, state = expected(season, mails)
      local results = run(season, entries)
      assert.same(want, calls)
      for i, ledgers in pairs(at) do
        assert.same(ledgers, seen[i])
      end
      assert.same(state, store)
      assert.same({ #mails, total or state.payout[season].gems }, results)
    end

    local function refuses(season, entries, results, want)
      local state = copy(store)
      assert.same(results, run(season, entries))
      assert.same(want, calls)
      assert.same(state, store)
    end

    local function raises(season, entries, message)
      calls, seen = {}, {}
      assert.has_error(function()
        payout.pay_season(season, entries)
      end, message)
    end

    -- What the rows pay at ranks 1 to 6 for a score below 500.
    local PLAIN = { 1000, 505, 505, 203, 60, 60 }
    local GRAND = { 1500, 757, 757, 304, 90, 90 }
    local TITLES = { [1] = "title_champion", [4] = "title_Hero" }
    local modes = driver == "copying" and { { 5, PLAIN }, { 12, GRAND } } or { { 6, PLAIN }, { 4, GRAND } }

    for _, mode in ipairs(modes) do
      local season, gems = mode[1], mode[2]
      local function at_rank(id, rank)
        return pay(id, rank, gems[rank], TITLES[rank])
      end

      describe("season " .. season, function()
        it("closes an empty board", function()
          pays(season, {}, {}, 0)
        end)

        it("closes an empty board and keeps earlier payments", function()
          store.payout[season] = { paid = { z = true }, gems = 45, closed = false, note = "kept" }
          pays(season, {}, {}, 45)
        end)

        it("pays each bracket and nobody past the last", function()
          bans = {}
          pays(season, board("g", 490, "b", 480, "a", 470, "d", 460, "e", 450, "f", 440, "c", 430, "h", 420), {
            at_rank("g", 1), at_rank("b", 2), at_rank("a", 3), at_rank("d", 4), at_rank("e", 5), at_rank("f", 6),
          })
        end)

        it("shares a rank between equal scores, also at the last paid rank", function()
          pays(season, board(30, 400, 20, 300, 10, 300, 4, 299, 5, 200, 7, 99, 8, 99, 1, 99, 2, 98, 3, 98), {
            at_rank(30, 1), at_rank(20, 2), at_rank(10, 2), at_rank(4, 4), at_rank(5, 5),
            at_rank(7, 6), at_rank(8, 6), at_rank(1, 6),
          })
        end)

        it("gives the title to everyone tied for it", function()
          pays(season, board("a", 400, "b", 400, "c", 400, "d", 300, "e", 300, "f", 0), {
            at_rank("a", 1), at_rank("b", 1), at_rank("c", 1), at_rank("d", 4), at_rank("e", 4), at_rank("f", 6),
          })
        end)

        it("ranks scores of zero", function()
          pays(season, board("a", 0, "b", 0), { at_rank("a", 1), at_rank("b", 1) })
        end)

        it("does not tie scores that only round to the same number", function()
          pays(season, board("a", 300.4, "b", 300.2, "c", 300), { at_rank("a", 1), at_rank("b", 2), at_rank("c", 3) })
        end)

        it("ranks in the order given", function()
          pays(season, board("a", 200, "b", 400, "c", 200), { at_rank("a", 1), at_rank("b", 2), at_rank("c", 3) })
        end)

        it("closes when everyone is banned", function()
          bans = { a = true, b = true }
          pays(season, board("a", 30000, "b", 300), {}, 0)
        end)

        it("matches bans and payments by exact id", function()
          bans = { ["5"] = true, [1] = "ann", an = true, ANN = true, [7] = false, [8] = 0 }
          store.payout[season] = { paid = { ["5"] = true, anna = true, [2] = true, [7] = false }, gems = 9 }
          pays(season, board(5, 400, "ann", 300, 8, 250, 7, 200, "1", 100), {
            at_rank(5, 1), at_rank("ann", 2), at_rank(7, 3), at_rank("1", 4),
          })
        end)

        it("pays a repeated id once, though it takes a place", function()
          pays(season, board("a", 400, "a", 300, "b", 200, "b", 200, "c", 100), {
            at_rank("a", 1), at_rank("b", 3), at_rank("c", 5),
          })
        end)

        -- The ranks of a to e (400, 300, 300, 200, 100) with one of them banned.
        local IDS = { "a", "b", "c", "d", "e" }
        for _, case in ipairs({
          { "nobody", { a = 1, b = 2, c = 2, d = 4, e = 5 } },
          { "a", { b = 1, c = 1, d = 3, e = 4 } },
          { "b", { a = 1, c = 2, d = 3, e = 4 } },
          { "c", { a = 1, b = 2, d = 3, e = 4 } },
          { "d", { a = 1, b = 2, c = 2, e = 4 } },
          { "e", { a = 1, b = 2, c = 2, d = 4 } },
        }) do
          for _, paid in ipairs({ "nobody", "a", "b", "c", "d", "e" }) do
            it("ranks with " .. case[1] .. " banned and " .. paid .. " already paid", function()
              bans[case[1]] = true
              if paid ~= "nobody" then
                store.payout[season] = { paid = { [paid] = true, z = true }, gems = 123, note = "kept" }
              end
              local mails = {}
              for _, id in ipairs(IDS) do
                if case[2][id] and id ~= paid then
                  mails[#mails + 1] = at_rank(id, case[2][id])
                end
              end
              pays(season, board("a", 400, "b", 300, "c", 300, "d", 200, "e", 100), mails)
            end)
          end
        end

        it("keeps a tie across a banned player", function()
          bans = { x = true, y = true }
          pays(season, board("a", 400, "x", 400, "y", 350, "b", 400, "c", 350), {
            at_rank("a", 1), at_rank("b", 1), at_rank("c", 3),
          })
        end)

        it("closes when everyone was already paid, whatever the total", function()
          for _, total in ipairs({ 0, 1505, 9000000 }) do
            store.payout[season] = { paid = { a = true, b = true }, gems = total }
            pays(season, board("a", 400, "b", 300), {}, total)
          end
        end)

        it("adds to a large total", function()
          store.payout[season] = { paid = {}, gems = 5000000000, closed = false }
          pays(season, board("a", 400), { at_rank("a", 1) }, 5000000000 + gems[1])
        end)

        it("keeps the record of a paid player who is now out of the brackets", function()
          use_rows({ rows[1] })
          store.payout[season] = { paid = { b = true }, gems = 8 }
          pays(season, board("a", 400, "b", 300, "c", 200), { at_rank("a", 1) })
        end)

        it("pays nothing without reward rows", function()
          use_rows({})
          pays(season, board("a", 30000), {}, 0)
        end)

        it("does nothing once closed, with or without a ban list", function()
          for _, list in ipairs({ {}, { a = true }, false }) do
            bans = list or nil
            for _, ledger in ipairs({
              { paid = { a = true }, gems = 4321, closed = true },
              { paid = {}, gems = 0, closed = true },
              { paid = {}, gems = 17, closed = true },
            }) do
              store.payout[season] = ledger
              refuses(season, board("a", 400, "b", 300), { 0, ledger.gems }, {})
              refuses(season, {}, { 0, ledger.gems }, {})
            end
          end
        end)

        it("puts the payout off without a ban list, and pays once it is back", function()
          for _, ledger in ipairs({ false, { paid = {}, gems = 0 }, { paid = { a = true }, gems = 70 } }) do
            store.payout[season] = ledger or nil
            for _, entries in ipairs({ {}, board("a", 400), board("a", 400, "b", 300) }) do
              bans = nil
              refuses(season, entries, {}, { BAN_CALL })
              bans = false
              refuses(season, entries, {}, { BAN_CALL })
            end
          end
          bans = {}
          pays(season, board("a", 400, "b", 300), { at_rank("b", 2) }, 70 + gems[2])
        end)

        it("pays nobody twice and carries nothing over to another season", function()
          local entries = board("a", 300, "b", 300)
          pays(season, entries, { at_rank("a", 1), at_rank("b", 1) })
          refuses(season, entries, { 0, 2 * gems[1] }, {})
          clock.advance(40 * 86400)
          refuses(season, entries, { 0, 2 * gems[1] }, {})
          bans = nil
          refuses(season + 4, entries, {}, { BAN_CALL })
          bans = { a = true }
          pays(season + 4, entries, { at_rank("b", 1) }, gems[1])
        end)

        it("lets a storage read error through", function()
          local state = copy(store)
          fail_on("db.get", 1)
          raises(season, board("a", 400), "db.get failed")
          assert.same({}, calls)
          assert.same(state, store)
          pays(season, board("a", 400), { at_rank("a", 1) })
        end)

        it("lets a ban list error through", function()
          local state = copy(store)
          fail_on("rpc.call", 1)
          raises(season, board("a", 400), "rpc.call failed")
          assert.same({ BAN_CALL }, calls)
          assert.same(state, store)
          pays(season, board("a", 400), { at_rank("a", 1) })
        end)

        for nth = 1, 3 do
          it("resumes after mail " .. nth .. " fails", function()
            local entries = board("a", 400, "b", 300, "c", 300)
            local mails = { at_rank("a", 1), at_rank("b", 2), at_rank("c", 2) }
            local want, at = expected(season, mails)
            fail_on("mail.send", nth)
            raises(season, entries, "mail.send failed")
            assert.same({ table.unpack(want, 1, 2 * nth) }, calls)
            assert.same(at[2 * nth], store.payout)
            pays(season, entries, { table.unpack(mails, nth) }, gems[1] + 2 * gems[2])
          end)

          it("stops when save " .. nth .. " fails", function()
            local want = expected(season, { at_rank("a", 1), at_rank("b", 2) })
            fail_on("db.set", nth)
            raises(season, board("a", 400, "b", 300), "db.set failed")
            assert.same({ table.unpack(want, 1, math.min(2 * nth + 1, #want)) }, calls)
          end)
        end

        it("ignores what mailing and saving return", function()
          for i, result in ipairs({ false, true }) do
            hooks["mail.send"] = function() return result end
            hooks["db.set"] = hooks["mail.send"]
            pays(season + 4 * i, board("a", 400, "b", 300), { at_rank("a", 1), at_rank("b", 2) })
          end
        end)

        it("pays the board as it stands once the ban list has come", function()
          local entries = board("a", 400)
          local want, _, state = expected(season, { at_rank("b", 1), at_rank("a", 2) })
          hooks["rpc.call"] = function()
            clock.advance(86400)
            table.insert(entries, 1, { id = "b", score = 450, at = 1700000001 })
          end
          assert.same({ 2, gems[1] + gems[2] }, { payout.pay_season(season, entries) })
          assert.same(want, calls)
          assert.same(state, store)
        end)

        it("lets another season be paid while it waits", function()
          local inner
          hooks["rpc.call"] = function()
            hooks["rpc.call"] = nil
            inner = { payout.pay_season(33, board("b", 400)) }
          end
          assert.same({ 2, gems[1] + gems[2] }, { payout.pay_season(season, board("a", 400, "b", 300)) })
          assert.same({ 1, 1000 }, inner)
          assert.same({ paid = { b = true }, gems = 1000, closed = true }, store.payout[33])
          assert.same({ paid = { a = true, b = true }, gems = gems[1] + gems[2], closed = true }, store.payout[season])
        end)
      end)
    end

    -- Score, then the gems from a bracket of 505 in a plain season and in a grand final.
    for _, case in ipairs({
      { -501, 503, 754 }, { -1, 504, 756 }, { 0, 505, 757 }, { 1, 505, 757 }, { 499, 505, 757 },
      { 499.9, 505, 757 }, { 500, 506, 759 }, { 501, 506, 759 }, { 999, 506, 759 }, { 1000, 507, 760 },
      { 3700, 512, 768 }, { 19499, 543, 814 }, { 19500, 544, 816 }, { 19999, 544, 816 },
      { 20000, 545, 817 }, { 20499, 545, 817 }, { 20500, 545, 817 }, { 9000000000, 545, 817 },
    }) do
      it("adds the bonus for a score of " .. case[1], function()
        local score = case[1]
        for i, title in ipairs({ false, "ace" }) do
          use_rows({ { id = 1, last_rank = 2, gems = 505, title = title } })
          local item = title and "title_ace"
          for season, gems in pairs({ [20 * i + 3] = case[2], [20 * i + 8] = case[3] }) do
            pays(season, board("a", score, "b", score), { pay("a", 1, gems, item), pay("b", 1, gems, item) }, 2 * gems)
            store.payout[season + 100] = { paid = { a = true }, gems = 7 }
            pays(season + 100, board("a", score + 5000, "b", score), { pay("b", 2, gems, item) }, 7 + gems)
          end
        end
      end)
    end

    it("works out each player's own bonus in every bracket", function()
      bans = { x = true }
      local entries = board("x", 90000, "a", 25000, "b", 7300, "c", 7300, "d", 7200, "e", 1800, "f", 600, "g", 550)
      pays(7, entries, {
        pay("a", 1, 1040, "title_champion"), pay("b", 2, 519), pay("c", 2, 519),
        pay("d", 4, 217, "title_Hero"), pay("e", 5, 63), pay("f", 6, 61),
      }, 2419)
      pays(8, entries, {
        pay("a", 1, 1560, "title_champion"), pay("b", 2, 778), pay("c", 2, 778),
        pay("d", 4, 325, "title_Hero"), pay("e", 5, 94), pay("f", 6, 91),
      }, 3626)
    end)

    it("does not tie different scores above the bonus cap", function()
      pays(7, board("a", 50000, "b", 49999), { pay("a", 1, 1040, "title_champion"), pay("b", 2, 545) }, 1585)
    end)

    it("makes every fourth season a grand final, and no other", function()
      for _, season in ipairs({ 0, 4, 8, 12, 16, 20, 100, 4004 }) do
        pays(season, board("a", 1500), { pay("a", 1, 1504, "title_champion") }, 1504)
      end
      for _, season in ipairs({ 1, 2, 3, 5, 6, 7, 9, 10, 15, 4002 }) do
        pays(season, board("a", 1500), { pay("a", 1, 1003, "title_champion") }, 1003)
      end
    end)

    it("pays very large, tiny and empty brackets as configured", function()
      use_rows({
        { id = 1, last_rank = 1, gems = 30000001 },
        { id = 2, last_rank = 2, gems = 3, title = "" },
        { id = 3, last_rank = 3, gems = 0, title = "finisher" },
        { id = 4, last_rank = 4, gems = 0 },
      })
      local entries = board("a", 30000, "b", 25000, "c", 400, "d", 300)
      pays(3, entries, {
        pay("a", 1, 30000041), pay("b", 2, 43, "title_"), pay("c", 3, 0, "title_finisher"), pay("d", 4, 0),
      }, 30000084)
      pays(4, entries, {
        pay("a", 1, 45000061), pay("b", 2, 64, "title_"), pay("c", 3, 0, "title_finisher"), pay("d", 4, 0),
      }, 45000125)
    end)

    it("pays a board longer than the arena's", function()
      use_rows({ { id = 1, last_rank = 260, gems = 7, title = "veteran" } })
      local entries, mails = {}, {}
      for i = 1, 265 do
        entries[i] = { id = 5000 - i, score = 499 - i, at = i }
        if i <= 260 then
          mails[i] = pay(5000 - i, i, 7, "title_veteran")
        end
      end
      pays(9, entries, mails, 1820)
    end)
  end)
end

describe("pay_season", function()
  pending("a second call made while the first waits for the ban list should pay nobody twice, "
    .. "but the ledger is read before the wait and not again after it")
end)
