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

-- Every combination of the listed settings. NIL stands for a missing one.
local NIL = {}
local function combinations(axes)
  local all = { { label = "", options = {} } }
  for _, axis in ipairs(axes) do
    local grown = {}
    for _, base in ipairs(all) do
      for i = 2, #axis do
        local options = copy(base.options)
        if axis[i] ~= NIL then
          options[axis[1]] = axis[i]
        end
        local label = base.label .. " " .. axis[1] .. "=" .. tostring(options[axis[1]])
        grown[#grown + 1] = { label = label, options = options }
      end
    end
    all = grown
  end
  return all
end

local ANY_MODE = { "cumulative", NIL, false, true }
local BEST = { "cumulative", NIL, false }
local SUM = { "cumulative", true }
local ANY_MIN = { "min_score", NIL, 10, 9000 }
local LOW_MIN = { "min_score", NIL, 10 }
local ROOMY = { "capacity", NIL, 5, 200 }
local FITS = { "capacity", NIL, 4, 200 }
local FULL = { "capacity", 4 }

describe("Board:submit", function()
  local Board, now

  before_each(function()
    mock.clock(1800000000)
    Board = mock.fresh("ranking.board")
    now = 5000
  end)

  -- Neither ids nor times follow the ranking, and one time lies in the future.
  local function four()
    return {
      { id = "m", score = 900, at = 40, note = "first" },
      { id = "z", score = 700, at = 999999 },
      { id = "a", score = 500, at = 10, note = "third" },
      { id = "k", score = 300, at = 25 },
    }
  end

  -- Ids 1001, 1002, ... with scores 9990, 9980, ...
  local function many(count)
    local entries = {}
    for i = 1, count do
      entries[i] = { id = 1000 + i, score = 10000 - 10 * i, at = i }
    end
    return entries
  end

  local function range(first, last)
    local ids = {}
    for id = first, last do
      ids[#ids + 1] = id
    end
    return ids
  end

  local function new(options, entries)
    local board = Board.new(options, entries)
    board.frozen = options.frozen
    board.revision = 41
    return board
  end

  local function each(name, axes, body, entries)
    for _, case in ipairs(combinations(axes)) do
      it(name .. ":" .. case.label, function()
        body(new(case.options, (entries or four)()))
      end)
    end
  end

  local function unchanged(board, id, score, rank)
    now = now + 7
    local expected, entries = copy(board), board.entries
    assert.same({ rank }, { board:submit(id, score, now) })
    assert.same(expected, copy(board))
    assert.is_true(rawequal(entries, board.entries))
  end

  -- `want`: rank, gained, overtaken, dropped, and the stored `score` if not the submitted one.
  local function accepted(board, id, score, want)
    now = now + 7
    local expected, entries = copy(board), board.entries
    local kept = {}
    for _, entry in ipairs(expected.entries) do
      if entry.id ~= id and entry.id ~= want.dropped then
        kept[#kept + 1] = entry
      end
    end
    table.insert(kept, want.rank, { id = id, score = want.score or score, at = now })
    expected.entries = kept
    expected.revision = expected.revision + 1

    local results = { board:submit(id, score, now) }
    assert.same({
      want.rank,
      { gained = want.gained or 0, overtaken = want.overtaken or {}, dropped = want.dropped },
    }, results)
    assert.same(expected, copy(board))
    -- The season saves this very table.
    assert.is_true(rawequal(entries, board.entries))
    return results[2]
  end

  describe("guards", function()
    each("a frozen board only reports ranks", { { "frozen", true }, ANY_MODE, ANY_MIN, FITS }, function(board)
      for _, score in ipairs({ -5, 0, 5, 600, 1e9 }) do
        unchanged(board, "m", score, 1)
        unchanged(board, "a", score, 3)
        unchanged(board, "k", score, 4)
        unchanged(board, "new", score, nil)
      end
    end)

    each("ignores scores that are not positive",
      { { "frozen", NIL, false }, ANY_MODE, { "min_score", NIL, -2000, 0, 10 }, FITS }, function(board)
        for _, score in ipairs({ 0, -0.5, -1, -1000 }) do
          unchanged(board, "m", score, 1)
          unchanged(board, "a", score, 3)
          unchanged(board, "new", score, nil)
        end
      end)

    each("guards an empty board too", { ANY_MODE, { "capacity", NIL, 1 } }, function(board)
      unchanged(board, 7, 0, nil)
      unchanged(board, 7, -3, nil)
      board.min_score = 50
      unchanged(board, 7, 49, nil)
      board.frozen = true
      unchanged(board, 7, 50, nil)
      board.frozen = false
      accepted(board, 7, 50, { rank = 1 })
    end, function() return {} end)

    each("takes the smallest positive scores", { ANY_MODE, { "min_score", NIL, false, 0 } }, function(board)
      accepted(board, "one", 1, { rank = 5 })
      accepted(board, "tiny", 0.001, { rank = 6 })
    end)

    each("holds newcomers to the minimum", { ANY_MODE, ROOMY, { "min_score", 100 } }, function(board)
      for _, score in ipairs({ 1, 50, 99, 99.9 }) do
        unchanged(board, "new", score, nil)
      end
      accepted(board, "new", 100, { rank = 5 })
    end)

    each("takes a newcomer just above the minimum", { ANY_MODE, { "min_score", 250 } }, function(board)
      accepted(board, "new", 251, { rank = 5 })
    end)

    each("applies the minimum to one who would lead", { ANY_MODE, FITS, { "min_score", 2000 } }, function(board)
      unchanged(board, "new", 600, nil)
      unchanged(board, "new", 1999, nil)
    end)
  end)

  describe("a newcomer", function()
    local places = {
      { 299, 5, 0, {} },
      { 300, 5, 0, {} },
      { 300.25, 4, 1, { "k" } },
      { 301, 4, 1, { "k" } },
      { 500, 4, 1, { "k" } },
      { 501, 3, 2, { "a", "k" } },
      { 699.75, 3, 2, { "a", "k" } },
      { 900, 2, 3, { "z", "a", "k" } },
      { 901, 1, 4, { "m", "z", "a", "k" } },
      { 1000000000000, 1, 4, { "m", "z", "a", "k" } },
    }
    for _, row in ipairs(places) do
      local score, rank, gained, overtaken = table.unpack(row)
      each("with " .. score .. " finds room", { ANY_MODE, LOW_MIN, ROOMY }, function(board)
        accepted(board, "new", score, { rank = rank, gained = gained, overtaken = overtaken })
      end)
      each("with " .. score .. " meets a full board", { ANY_MODE, LOW_MIN, FULL }, function(board)
        if rank == 5 then
          unchanged(board, "new", score, nil)
        else
          accepted(board, "new", score, { rank = rank, gained = gained, overtaken = overtaken, dropped = "k" })
        end
      end)
    end

    each("is told apart from lookalike ids", { ANY_MODE }, function(board)
      accepted(board, "M", 90, { rank = 5 })
      accepted(board, "mm", 80, { rank = 6 })
      accepted(board, 1, 70, { rank = 7 })
      accepted(board, "1", 60, { rank = 8 })
      accepted(board, 0, 50, { rank = 9 })
    end)
  end)

  describe("a ranked player", function()
    each("keeps the best score and its time", { BEST, ANY_MIN, FITS }, function(board)
      for _, score in ipairs({ 1, 299, 499, 499.75, 500 }) do
        unchanged(board, "a", score, 3)
      end
      unchanged(board, "m", 900, 1)
      unchanged(board, "m", 800, 1)
      unchanged(board, "k", 300, 4)
      unchanged(board, "k", 20, 4)
    end)

    -- id, old score, new score, rank, gained, overtaken
    local moves = {
      { "m", 900, 901, 1, 0, {} },
      { "z", 700, 901, 1, 1, { "m" } },
      { "a", 500, 500.25, 3, 0, {} },
      { "a", 500, 700, 3, 0, {} },
      { "a", 500, 701, 2, 1, { "z" } },
      { "a", 500, 1000, 1, 2, { "m", "z" } },
      { "k", 300, 303, 4, 0, {} },
      { "k", 300, 900, 2, 2, { "z", "a" } },
      { "k", 300, 1000000000000, 1, 3, { "m", "z", "a" } },
    }
    for _, row in ipairs(moves) do
      local id, old, score, rank, gained, overtaken = table.unpack(row)
      local want = { score = score, rank = rank, gained = gained, overtaken = overtaken }
      each(id .. " improves to " .. score, { BEST, ANY_MIN, FITS }, function(board)
        accepted(board, id, score, want)
      end)
      each(id .. " adds up to " .. score, { SUM, ANY_MIN, FITS }, function(board)
        accepted(board, id, score - old, want)
      end)
    end
  end)

  describe("ties", function()
    local function tied()
      return {
        { id = 30, score = 80, at = 3 },
        { id = 10, score = 50, at = 5007 },
        { id = 40, score = 50, at = 900000 },
        { id = 20, score = 50, at = 1 },
      }
    end

    each("puts later arrivals behind", { ANY_MODE }, function(board)
      accepted(board, 5, 50, { rank = 5 })
      accepted(board, 99, 50, { rank = 6 })
      accepted(board, 1, 80, { rank = 2, gained = 5, overtaken = { 10, 40, 20, 5, 99 } })
    end, tied)

    each("leaves a tie by improving", { BEST, FITS }, function(board)
      unchanged(board, 40, 50, 3)
      accepted(board, 20, 51, { rank = 2, gained = 2, overtaken = { 10, 40 } })
    end, tied)

    each("drops only the last of a tie", { ANY_MODE, FULL }, function(board)
      unchanged(board, 5, 50, nil)
      accepted(board, 5, 51, { rank = 2, gained = 3, overtaken = { 10, 40, 20 }, dropped = 20 })
    end, tied)

    it("goes by order of arrival when the times are equal", function()
      local board = new({})
      board:submit(8, 50, 77)
      assert.same({ 2, { gained = 0, overtaken = {} } }, { board:submit(3, 50, 77) })
    end)
  end)

  describe("capacity", function()
    for _, row in ipairs({ { NIL, 100 }, { false, 100 }, { 100, 100 }, { 30, 30 }, { 300, 300 } }) do
      local size = row[2]
      each("fills up at " .. size, { ANY_MODE, LOW_MIN, { "capacity", row[1] } }, function(board)
        accepted(board, "last", 20, { rank = size })
        unchanged(board, "out", 20, nil)
        accepted(board, "in", 21, { rank = size, gained = 1, overtaken = { "last" }, dropped = "last" })
        local passed = range(1001, 999 + size)
        passed[size] = "in"
        accepted(board, "top", 20000, { rank = 1, gained = size, overtaken = passed, dropped = "in" })
      end, function() return many(size - 1) end)
    end

    each("lets a player climb from beyond the default size", { ANY_MODE, { "capacity", 200 } }, function(board)
      accepted(board, 1150, 20000, {
        rank = 1, gained = 149, overtaken = range(1001, 1149), score = board.cumulative and 28500 or 20000,
      })
    end, function() return many(200) end)

    each("admits nobody at 0", { ANY_MODE, LOW_MIN, { "capacity", 0 } }, function(board)
      unchanged(board, "new", 500, nil)
    end, function() return {} end)

    each("holds one player at 1", { ANY_MODE, { "capacity", 1 } }, function(board)
      accepted(board, 7, 30, { rank = 1 })
      unchanged(board, 8, 30, nil)
      accepted(board, 8, 31, { rank = 1, gained = 1, overtaken = { 7 }, dropped = 7 })
    end, function() return {} end)

    describe("lowered below the stored entries", function()
      each("refuses places beyond it", { ANY_MODE, { "capacity", 2 } }, function(board)
        unchanged(board, "new", 600, nil)
        unchanged(board, "k", 301, nil)
        unchanged(board, "k", 0, 4)
      end)

      each("reports the rank for a lower score", { BEST, { "capacity", 2 } }, function(board)
        unchanged(board, "k", 200, 4)
      end)

      each("drops the last entry for a newcomer", { ANY_MODE, { "capacity", 2 } }, function(board)
        accepted(board, "new", 800, { rank = 2, gained = 3, overtaken = { "z", "a", "k" }, dropped = "k" })
      end)

      each("drops the last entry for a ranked player", { ANY_MODE, { "capacity", 3 } }, function(board)
        accepted(board, "m", 950, { rank = 1, dropped = "k", score = board.cumulative and 1850 or 950 })
      end)

      each("lets a player climb back inside", { ANY_MODE, { "capacity", 3 } }, function(board)
        accepted(board, "k", 650, board.cumulative
          and { rank = 1, gained = 3, overtaken = { "m", "z", "a" }, dropped = "a", score = 950 }
          or { rank = 3, gained = 1, overtaken = { "a" }, dropped = "a" })
      end)
    end)
  end)

  describe("repeated calls", function()
    it("adds each time, and forgets the total of a dropped player", function()
      local board = Board.new({ cumulative = true, capacity = 2 })
      local first = accepted(board, "a", 30, { rank = 1 })
      accepted(board, "a", 30, { rank = 1, score = 60 })
      accepted(board, "b", 70, { rank = 1, gained = 1, overtaken = { "a" } })
      accepted(board, "c", 65, { rank = 2, gained = 1, overtaken = { "a" }, dropped = "a" })
      unchanged(board, "a", 30, nil)
      accepted(board, "a", 66, { rank = 2, gained = 1, overtaken = { "c" }, dropped = "c" })
      assert.same({ gained = 0, overtaken = {} }, first)
      assert.equal(5, board.revision)
    end)

    it("keeps boards apart", function()
      local one, two = Board.new({}), Board.new({})
      accepted(one, "a", 30, { rank = 1 })
      accepted(two, "a", 20, { rank = 1 })
      unchanged(one, "a", 30, 1)
      one.revision = 4294967295
      accepted(one, "a", 31, { rank = 1 })
    end)

    it("stores the time as given, even if missing or older", function()
      for _, cumulative in ipairs({ false, true }) do
        for _, case in ipairs({ {}, { at = 0 }, { at = 3.5 }, { at = 10 }, { at = 1900000000 } }) do
          local board = new({ cumulative = cumulative }, four())
          board:submit("a", 600, case.at)
          board:submit("new", 5, case.at)
          assert.same({ id = "a", score = cumulative and 1100 or 600, at = case.at },
            board.entries[cumulative and 1 or 3])
          assert.same({ id = "new", score = 5, at = case.at }, board.entries[5])
        end
      end
    end)
  end)
end)
