local Board = require("ranking.board")

local NOW = 5000

local function entry(id, score, at)
  return { id = id, score = score, at = at or NOW }
end

local function a() return entry("a", 40, 1) end
local function b() return entry("b", 30, 2) end
local function c() return entry("c", 20, 3) end
local function d() return entry("d", 10, 4) end
local function four() return { a(), b(), c(), d() } end

local function many(count)
  local entries = {}
  for i = 1, count do
    entries[i] = entry("p" .. i, 2000 - i * 10, i)
  end
  return entries
end

local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

-- Submits, and checks the rank, that no change is reported and that the board is untouched.
local function unchanged(board, id, score, expected_rank)
  local before = copy(board)
  local rank, change = board:submit(id, score, NOW)
  assert.equal(expected_rank, rank)
  assert.is_nil(change)
  assert.same(before, copy(board))
end

-- Submits, and checks both results and the whole board afterwards.
local function changed(board, id, score, expected_rank, expected_change, expected_entries)
  local expected = copy(board)
  expected.entries = expected_entries
  expected.revision = expected.revision + 1
  local rank, change = board:submit(id, score, NOW)
  assert.equal(expected_rank, rank)
  assert.same(expected_change, change)
  assert.same(expected, copy(board))
end

describe("Board:submit", function()
  for _, mode in ipairs({ "best", "cumulative" }) do
    describe("in " .. mode .. " mode", function()
      local function new(entries, options)
        options = options or {}
        options.cumulative = mode == "cumulative"
        return Board.new(options, entries)
      end

      it("only reports the rank while frozen", function()
        local board = new(four())
        board.frozen = true
        unchanged(board, "c", 99, 3)
        unchanged(board, "x", 99, nil)
      end)

      it("only reports the rank for zero and negative scores", function()
        local board = new(four())
        for _, score in ipairs({ 0, -1, -50 }) do
          unchanged(board, "b", score, 2)
          unchanged(board, "x", score, nil)
        end
      end)

      it("accepts the smallest positive scores on an empty board", function()
        for _, score in ipairs({ 1, 0.5 }) do
          changed(new(), "x", score, 1, { gained = 0, overtaken = {} }, { entry("x", score) })
        end
      end)

      it("appends the lowest newcomer", function()
        changed(new(four()), "x", 9, 5, { gained = 0, overtaken = {} },
          { a(), b(), c(), d(), entry("x", 9) })
      end)

      it("inserts a newcomer in the middle", function()
        changed(new(four()), "x", 21, 3, { gained = 2, overtaken = { "c", "d" } },
          { a(), b(), entry("x", 21), c(), d() })
      end)

      it("puts the best newcomer first, listing the overtaken best first", function()
        changed(new(four()), "x", 41, 1, { gained = 4, overtaken = { "a", "b", "c", "d" } },
          { entry("x", 41), a(), b(), c(), d() })
      end)

      it("puts a newcomer behind an equal score", function()
        changed(new(four()), "x", 40, 2, { gained = 3, overtaken = { "b", "c", "d" } },
          { a(), entry("x", 40), b(), c(), d() })
      end)

      it("refuses a newcomer below min_score", function()
        unchanged(new(four(), { min_score = 15 }), "x", 14, nil)
        unchanged(new({}, { min_score = 15 }), "x", 14, nil)
      end)

      it("admits a newcomer at or above min_score", function()
        for _, score in ipairs({ 15, 16 }) do
          changed(new(four(), { min_score = 15 }), "x", score, 4, { gained = 1, overtaken = { "d" } },
            { a(), b(), c(), entry("x", score), d() })
        end
      end)

      it("fills the last free place without dropping anyone", function()
        changed(new(four(), { capacity = 5 }), "x", 5, 5, { gained = 0, overtaken = {} },
          { a(), b(), c(), d(), entry("x", 5) })
      end)

      it("refuses a newcomer who does not beat the last of a full board", function()
        local board = new(four(), { capacity = 4 })
        unchanged(board, "x", 9, nil)
        unchanged(board, "x", 10, nil)
      end)

      it("replaces the last of a full board", function()
        changed(new(four(), { capacity = 4 }), "x", 11, 4, { gained = 1, overtaken = { "d" }, dropped = "d" },
          { a(), b(), c(), entry("x", 11) })
      end)

      it("drops the last of a full board when a newcomer enters higher up", function()
        changed(new(four(), { capacity = 4 }), "x", 35, 2,
          { gained = 3, overtaken = { "b", "c", "d" }, dropped = "d" },
          { a(), entry("x", 35), b(), c() })
      end)

      it("works with a single place", function()
        changed(new({ a() }, { capacity = 1 }), "x", 41, 1, { gained = 1, overtaken = { "a" }, dropped = "a" },
          { entry("x", 41) })
      end)

      it("holds exactly 100 entries by default", function()
        local board = new(many(99))
        local expected = many(99)
        expected[100] = entry("x", 5)
        changed(board, "x", 5, 100, { gained = 0, overtaken = {} }, expected)
        unchanged(board, "y", 4, nil)
        expected[100] = entry("y", 6)
        changed(board, "y", 6, 100, { gained = 1, overtaken = { "x" }, dropped = "x" }, expected)
      end)

      it("allows a capacity above the default", function()
        local expected = many(100)
        expected[101] = entry("x", 5)
        changed(new(many(100), { capacity = 101 }), "x", 5, 101, { gained = 0, overtaken = {} }, expected)
      end)
    end)
  end

  describe("keeping a player's best score", function()
    it("ignores a lower or equal score", function()
      local board = Board.new({}, four())
      unchanged(board, "b", 29, 2)
      unchanged(board, "b", 30, 2)
    end)

    it("reports the rank for a score below min_score", function()
      unchanged(Board.new({ min_score = 10 }, four()), "c", 5, 3)
    end)

    it("updates score and time without moving", function()
      changed(Board.new({}, four()), "b", 31, 2, { gained = 0, overtaken = {} },
        { a(), entry("b", 31), c(), d() })
    end)

    it("lets the leader improve", function()
      changed(Board.new({}, four()), "a", 41, 1, { gained = 0, overtaken = {} },
        { entry("a", 41), b(), c(), d() })
    end)

    it("moves a player up a full board without dropping anyone", function()
      changed(Board.new({ capacity = 4 }, four()), "c", 45, 1, { gained = 2, overtaken = { "a", "b" } },
        { entry("c", 45), a(), b(), d() })
    end)

    it("stays behind whoever reached the score first", function()
      changed(Board.new({}, four()), "d", 30, 3, { gained = 1, overtaken = { "c" } },
        { a(), b(), entry("d", 30), c() })
    end)

    it("does not apply min_score to a listed player", function()
      changed(Board.new({ min_score = 15 }, four()), "d", 12, 4, { gained = 0, overtaken = {} },
        { a(), b(), c(), entry("d", 12) })
    end)
  end)

  describe("adding up a player's scores", function()
    it("adds a small score, even below min_score", function()
      changed(Board.new({ cumulative = true, min_score = 10 }, four()), "b", 1, 2, { gained = 0, overtaken = {} },
        { a(), entry("b", 31), c(), d() })
    end)

    it("ranks by the total, behind an equal score", function()
      changed(Board.new({ cumulative = true }, four()), "c", 20, 2, { gained = 1, overtaken = { "b" } },
        { a(), entry("c", 40), b(), d() })
    end)

    it("adds a score larger than the current total", function()
      changed(Board.new({ cumulative = true, capacity = 4 }, four()), "d", 35, 1,
        { gained = 3, overtaken = { "a", "b", "c" } },
        { entry("d", 45), a(), b(), c() })
    end)
  end)

  it("counts a revision per change and stamps entries with the given time", function()
    local board = Board.new({})
    board:submit("x", 10, 101)
    board:submit("y", 20, 102)
    board:submit("y", 15, 103)
    board:submit("x", 30, 104)
    assert.equal(3, board.revision)
    assert.same({ entry("x", 30, 104), entry("y", 20, 102) }, board.entries)
  end)
end)
