local Board = require("ranking.board")

local NOW = 5000

local function entry(id, score, at)
  return { id = id, score = score, at = at }
end

local function a() return entry("a", 400, 1) end
local function b() return entry("b", 300, 2) end
local function c() return entry("c", 200, 3) end
local function d() return entry("d", 100, 4) end

local function four(options)
  local board = Board.new(options or {}, { a(), b(), c(), d() })
  board.revision = 7
  return board
end

local function filled(count, options)
  local entries = {}
  for i = 1, count do
    entries[i] = entry("p" .. i, 10000 - 10 * i, i)
  end
  return Board.new(options or {}, entries)
end

local function snapshot(board)
  local entries = {}
  for i, e in pairs(board.entries) do
    entries[i] = entry(e.id, e.score, e.at)
  end
  return {
    entries = entries,
    revision = board.revision,
    capacity = board.capacity,
    min_score = board.min_score,
    cumulative = board.cumulative,
    frozen = board.frozen,
  }
end

-- The submission answers `rank` with no change, and leaves the board alone.
local function assert_ignored(board, id, score, rank)
  local before = snapshot(board)
  local got_rank, got_change = board:submit(id, score, NOW)
  assert.equal(rank, got_rank)
  assert.is_nil(got_change)
  assert.same(before, snapshot(board))
end

-- The submission answers `rank` and `change`, and leaves `entries`, one revision later.
local function assert_recorded(board, id, score, rank, change, entries)
  local expected = snapshot(board)
  expected.entries = entries
  expected.revision = expected.revision + 1
  local got_rank, got_change = board:submit(id, score, NOW)
  assert.equal(rank, got_rank)
  assert.same(change, got_change)
  assert.same(expected, snapshot(board))
end

describe("Board:submit", function()
  describe("on a frozen board", function()
    it("turns a newcomer away", function()
      local board = four()
      board.frozen = true
      assert_ignored(board, "x", 999, nil)
    end)

    it("only reports a member's rank", function()
      local board = four()
      board.frozen = true
      assert_ignored(board, "c", 999, 3)
    end)

    it("takes scores again once thawed", function()
      local board = four()
      board.frozen = true
      assert_ignored(board, "a", 999, 1)
      board.frozen = false
      assert_recorded(board, "a", 500, 1, { gained = 0, overtaken = {} },
        { entry("a", 500, NOW), b(), c(), d() })
    end)
  end)

  describe("with a score that is not positive", function()
    for _, score in ipairs({ 0, -1, -150 }) do
      it("ignores " .. score .. " from a newcomer", function()
        assert_ignored(four(), "x", score, nil)
      end)

      it("ignores " .. score .. " from a member", function()
        assert_ignored(four(), "b", score, 2)
        assert_ignored(four({ cumulative = true }), "b", score, 2)
      end)
    end
  end)

  describe("for a newcomer", function()
    it("starts an empty board with any positive score", function()
      for _, score in ipairs({ 0.5, 1, 50 }) do
        assert_recorded(Board.new({}), "x", score, 1, { gained = 0, overtaken = {} },
          { entry("x", score, NOW) })
      end
    end)

    it("appends the lowest score", function()
      assert_recorded(four(), "x", 99, 5, { gained = 0, overtaken = {} },
        { a(), b(), c(), d(), entry("x", 99, NOW) })
    end)

    it("inserts in the middle", function()
      assert_recorded(four(), "x", 201, 3, { gained = 2, overtaken = { "c", "d" } },
        { a(), b(), entry("x", 201, NOW), c(), d() })
    end)

    it("takes the lead, listing the overtaken best first", function()
      assert_recorded(four(), "x", 401, 1, { gained = 4, overtaken = { "a", "b", "c", "d" } },
        { entry("x", 401, NOW), a(), b(), c(), d() })
    end)

    it("stays behind an equal score", function()
      assert_recorded(four(), "x", 400, 2, { gained = 3, overtaken = { "b", "c", "d" } },
        { a(), entry("x", 400, NOW), b(), c(), d() })
    end)
  end)

  describe("keeping the best score", function()
    it("ignores a lower score", function()
      assert_ignored(four(), "b", 299, 2)
    end)

    it("ignores an equal score, keeping its time", function()
      assert_ignored(four(), "b", 300, 2)
    end)

    it("records an improvement that gains no place", function()
      assert_recorded(four(), "c", 201, 3, { gained = 0, overtaken = {} },
        { a(), b(), entry("c", 201, NOW), d() })
    end)

    it("moves a member up, leaving those below in place", function()
      assert_recorded(four({ cumulative = false }), "c", 450, 1, { gained = 2, overtaken = { "a", "b" } },
        { entry("c", 450, NOW), a(), b(), d() })
    end)

    it("stays behind whoever reached the score first", function()
      assert_recorded(four(), "d", 300, 3, { gained = 1, overtaken = { "c" } },
        { a(), b(), entry("d", 300, NOW), c() })
    end)
  end)

  describe("adding scores up", function()
    it("adds a score below the total", function()
      assert_recorded(four({ cumulative = true }), "b", 1, 2, { gained = 0, overtaken = {} },
        { a(), entry("b", 301, NOW), c(), d() })
    end)

    it("adds a score equal to the total", function()
      assert_recorded(four({ cumulative = true }), "c", 200, 2, { gained = 1, overtaken = { "b" } },
        { a(), entry("c", 400, NOW), b(), d() })
    end)

    it("ranks by the new total", function()
      assert_recorded(four({ cumulative = true }), "d", 250, 2, { gained = 2, overtaken = { "b", "c" } },
        { a(), entry("d", 350, NOW), b(), c() })
    end)

    it("starts a newcomer from nothing", function()
      assert_recorded(four({ cumulative = true }), "x", 150, 4, { gained = 1, overtaken = { "d" } },
        { a(), b(), c(), entry("x", 150, NOW), d() })
    end)
  end)

  describe("with a minimum score", function()
    it("turns away a newcomer below it", function()
      assert_ignored(four({ min_score = 50 }), "x", 49, nil)
      assert_ignored(four({ min_score = 250, cumulative = true }), "x", 249, nil)
      assert_ignored(Board.new({ min_score = 50 }), "x", 1, nil)
    end)

    it("admits a newcomer at or above it", function()
      for _, score in ipairs({ 50, 51 }) do
        assert_recorded(four({ min_score = 50 }), "x", score, 5, { gained = 0, overtaken = {} },
          { a(), b(), c(), d(), entry("x", score, NOW) })
      end
    end)

    it("does not hold members to it", function()
      assert_ignored(four({ min_score = 50 }), "c", 10, 3)
      assert_recorded(four({ min_score = 50, cumulative = true }), "d", 10, 4, { gained = 0, overtaken = {} },
        { a(), b(), c(), entry("d", 110, NOW) })
      assert_recorded(four({ min_score = 150 }), "d", 110, 4, { gained = 0, overtaken = {} },
        { a(), b(), c(), entry("d", 110, NOW) })
    end)
  end)

  describe("at capacity", function()
    it("fills the last free place without dropping anyone", function()
      assert_recorded(four({ capacity = 5 }), "x", 50, 5, { gained = 0, overtaken = {} },
        { a(), b(), c(), d(), entry("x", 50, NOW) })
    end)

    it("turns away a newcomer who does not beat the last entry", function()
      assert_ignored(four({ capacity = 4 }), "x", 99, nil)
      assert_ignored(four({ capacity = 4 }), "x", 100, nil)
    end)

    it("replaces the last entry", function()
      assert_recorded(four({ capacity = 4 }), "x", 101, 4, { gained = 1, overtaken = { "d" }, dropped = "d" },
        { a(), b(), c(), entry("x", 101, NOW) })
    end)

    it("drops the last entry when a newcomer enters higher up", function()
      assert_recorded(four({ capacity = 4 }), "x", 350, 2,
        { gained = 3, overtaken = { "b", "c", "d" }, dropped = "d" },
        { a(), entry("x", 350, NOW), b(), c() })
    end)

    it("drops nobody when a member moves up", function()
      assert_recorded(four({ capacity = 4 }), "d", 250, 3, { gained = 1, overtaken = { "c" } },
        { a(), b(), entry("d", 250, NOW), c() })
    end)

    it("works with a single place", function()
      assert_recorded(Board.new({ capacity = 1 }, { a() }), "x", 500, 1,
        { gained = 1, overtaken = { "a" }, dropped = "a" }, { entry("x", 500, NOW) })
    end)

    it("holds 100 entries by default", function()
      local board = filled(99)
      assert.same({ 100, { gained = 0, overtaken = {} } }, { board:submit("x", 10, NOW) })
      assert_ignored(board, "y", 5, nil)
      assert.same({ 100, { gained = 1, overtaken = { "x" }, dropped = "x" } }, { board:submit("y", 20, NOW) })
      assert.equal(100, #board.entries)
    end)

    it("honours a capacity above the default", function()
      local board = filled(100, { capacity = 200 })
      assert.same({ 101, { gained = 0, overtaken = {} } }, { board:submit("x", 10, NOW) })
      assert.equal(101, #board.entries)
    end)
  end)

  it("updates the entries table it was given, counting each change", function()
    local entries = {}
    local board = Board.new({ capacity = 2 }, entries)
    local _, first = board:submit("x", 10, 11)
    board:submit("y", 20, 12)
    board:submit("y", 15, 13)
    board:submit("z", 30, 14)
    assert.equal(entries, board.entries)
    assert.same({ entry("z", 30, 14), entry("y", 20, 12) }, entries)
    assert.equal(3, board.revision)
    assert.same({ gained = 0, overtaken = {} }, first)
  end)
end)
