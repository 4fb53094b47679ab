local Board = require("ranking.board")

local NOW = 5000
local REVISION = 7

local function entry(id, score, at)
  return { id = id, score = score, at = at }
end

local function a() return entry("a", 400, 11) end
local function b() return entry("b", 300, 12) end
local function c() return entry("c", 200, 13) end
local function d() return entry("d", 100, 14) end

local function four_players(options)
  local board = Board.new(options or {}, { a(), b(), c(), d() })
  board.revision = REVISION
  return board
end

-- Players 1..count, scoring 9990, 9980, ...
local function many_players(count, options)
  local entries = {}
  for i = 1, count do
    entries[i] = entry(i, 10000 - 10 * i, i)
  end
  return Board.new(options or {}, entries)
end

-- Submits to a four_players board, and checks that nothing came of it.
local function assert_ignored(board, id, score, expected_rank)
  local rank, change = board:submit(id, score, NOW)
  assert.equal(expected_rank, rank)
  assert.is_nil(change)
  assert.same({ a(), b(), c(), d() }, board.entries)
  assert.equal(REVISION, board.revision)
end

local function assert_recorded(board, id, score, expected_rank, expected_change, expected_entries)
  local revision = board.revision
  local rank, change = board:submit(id, score, NOW)
  assert.equal(expected_rank, rank)
  assert.same(expected_change, change)
  assert.same(expected_entries, board.entries)
  assert.equal(revision + 1, board.revision)
end

describe("Board:submit", function()
  describe("on a frozen board", function()
    for _, cumulative in ipairs({ false, true }) do
      it("only reports the present rank, cumulative = " .. tostring(cumulative), function()
        local board = four_players({ cumulative = cumulative })
        board.frozen = true
        assert_ignored(board, "c", 999, 3)
        assert_ignored(board, "x", 999, nil)
      end)
    end

    it("takes scores again once thawed", function()
      local board = four_players()
      board.frozen = true
      assert_ignored(board, "x", 50, nil)
      board.frozen = false
      assert_recorded(board, "x", 50, 5, { gained = 0, overtaken = {} },
        { a(), b(), c(), d(), entry("x", 50, NOW) })
    end)
  end)

  describe("with a score that is not positive", function()
    for _, score in ipairs({ 0, -1, -150 }) do
      it("ignores " .. score, function()
        assert_ignored(four_players(), "x", score, nil)
        assert_ignored(four_players(), "b", score, 2)
        assert_ignored(four_players({ cumulative = true }), "x", score, nil)
        assert_ignored(four_players({ cumulative = true }), "b", score, 2)
      end)
    end
  end)

  describe("for a newcomer", function()
    for _, score in ipairs({ 0.5, 1, 250 }) do
      it("opens an empty board with " .. score, function()
        assert_recorded(Board.new({}), "x", score, 1, { gained = 0, overtaken = {} },
          { entry("x", score, NOW) })
      end)
    end

    it("appends the lowest score", function()
      assert_recorded(four_players(), "x", 99, 5, { gained = 0, overtaken = {} },
        { a(), b(), c(), d(), entry("x", 99, NOW) })
    end)

    it("inserts in the middle, listing the overtaken best first", function()
      assert_recorded(four_players(), "x", 201, 3, { gained = 2, overtaken = { "c", "d" } },
        { a(), b(), entry("x", 201, NOW), c(), d() })
    end)

    it("takes first place", function()
      assert_recorded(four_players(), "x", 401, 1, { gained = 4, overtaken = { "a", "b", "c", "d" } },
        { entry("x", 401, NOW), a(), b(), c(), d() })
    end)

    it("stays behind an equal score", function()
      assert_recorded(four_players(), "x", 400, 2, { gained = 3, overtaken = { "b", "c", "d" } },
        { a(), entry("x", 400, NOW), b(), c(), d() })
    end)
  end)

  describe("keeping the best score", function()
    it("ignores a lower score", function()
      assert_ignored(four_players(), "b", 299, 2)
      assert_ignored(four_players({ cumulative = false }), "a", 1, 1)
    end)

    it("ignores an equal score", function()
      assert_ignored(four_players(), "b", 300, 2)
    end)

    it("replaces score and time without a change of place", function()
      assert_recorded(four_players(), "b", 301, 2, { gained = 0, overtaken = {} },
        { a(), entry("b", 301, NOW), c(), d() })
    end)

    it("lets the leader improve", function()
      assert_recorded(four_players(), "a", 450, 1, { gained = 0, overtaken = {} },
        { entry("a", 450, NOW), b(), c(), d() })
    end)

    it("moves up, leaving those below alone", function()
      assert_recorded(four_players(), "c", 450, 1, { gained = 2, overtaken = { "a", "b" } },
        { entry("c", 450, NOW), a(), b(), d() })
    end)

    it("stays behind a player who reached the score first", function()
      assert_recorded(four_players(), "d", 300, 3, { gained = 1, overtaken = { "c" } },
        { a(), b(), entry("d", 300, NOW), c() })
    end)
  end)

  describe("adding scores up", function()
    local board
    before_each(function()
      board = four_players({ cumulative = true })
    end)

    it("starts a newcomer at the submitted score", function()
      assert_recorded(board, "x", 150, 4, { gained = 1, overtaken = { "d" } },
        { a(), b(), c(), entry("x", 150, NOW), d() })
    end)

    it("adds a score lower than the total", function()
      assert_recorded(board, "c", 1, 3, { gained = 0, overtaken = {} },
        { a(), b(), entry("c", 201, NOW), d() })
    end)

    it("adds a score equal to the total, and stays behind on a tie", function()
      assert_recorded(board, "c", 200, 2, { gained = 1, overtaken = { "b" } },
        { a(), entry("c", 400, NOW), b(), d() })
    end)

    it("adds a score higher than the total, and ranks by the sum", function()
      assert_recorded(board, "d", 350, 1, { gained = 3, overtaken = { "a", "b", "c" } },
        { entry("d", 450, NOW), a(), b(), c() })
    end)
  end)

  describe("with a minimum score", function()
    it("refuses a newcomer below it", function()
      assert_ignored(four_players({ min_score = 50 }), "x", 49, nil)
      assert_ignored(four_players({ min_score = 250, cumulative = true }), "x", 249, nil)
    end)

    for _, score in ipairs({ 50, 51 }) do
      it("admits a newcomer with " .. score .. " when it is 50", function()
        assert_recorded(four_players({ min_score = 50 }), "x", score, 5, { gained = 0, overtaken = {} },
          { a(), b(), c(), d(), entry("x", score, NOW) })
      end)
    end

    it("does not hold a listed player's additions to it", function()
      assert_recorded(four_players({ min_score = 100, cumulative = true }), "d", 5, 4,
        { gained = 0, overtaken = {} }, { a(), b(), c(), entry("d", 105, NOW) })
    end)

    it("does not hold a listed player's best score to it", function()
      assert_ignored(four_players({ min_score = 50 }), "b", 10, 2)
      assert_recorded(four_players({ min_score = 150 }), "d", 120, 4,
        { gained = 0, overtaken = {} }, { a(), b(), c(), entry("d", 120, NOW) })
    end)
  end)

  describe("with a capacity", function()
    it("fills the last free place without dropping anyone", function()
      assert_recorded(four_players({ capacity = 5 }), "x", 50, 5, { gained = 0, overtaken = {} },
        { a(), b(), c(), d(), entry("x", 50, NOW) })
    end)

    it("refuses a newcomer who does not beat the last of a full board", function()
      assert_ignored(four_players({ capacity = 4 }), "x", 99, nil)
      assert_ignored(four_players({ capacity = 4 }), "x", 100, nil)
    end)

    it("replaces the last of a full board", function()
      assert_recorded(four_players({ capacity = 4 }), "x", 101, 4,
        { gained = 1, overtaken = { "d" }, dropped = "d" }, { a(), b(), c(), entry("x", 101, NOW) })
    end)

    it("drops the last when a newcomer enters higher up", function()
      assert_recorded(four_players({ capacity = 4 }), "x", 350, 2,
        { gained = 3, overtaken = { "b", "c", "d" }, dropped = "d" }, { a(), entry("x", 350, NOW), b(), c() })
    end)

    it("drops nobody when a listed player improves", function()
      assert_recorded(four_players({ capacity = 4 }), "d", 150, 4, { gained = 0, overtaken = {} },
        { a(), b(), c(), entry("d", 150, NOW) })
      assert_recorded(four_players({ capacity = 4 }), "d", 250, 3, { gained = 1, overtaken = { "c" } },
        { a(), b(), entry("d", 250, NOW), c() })
    end)

    it("works with a single place", function()
      assert_recorded(Board.new({ capacity = 1 }, { a() }), "x", 401, 1,
        { gained = 1, overtaken = { "a" }, dropped = "a" }, { entry("x", 401, NOW) })
    end)

    it("holds 100 players by default", function()
      local board = many_players(99)
      assert.same({ 100, { gained = 0, overtaken = {} } }, { board:submit("x", 50, NOW) })
      assert.is_nil((board:submit("y", 40, NOW)))
      assert.same({ 100, { gained = 1, overtaken = { "x" }, dropped = "x" } }, { board:submit("z", 60, NOW) })
      assert.equal(100, #board.entries)
    end)

    it("can hold more than the default", function()
      local board = many_players(100, { capacity = 200 })
      assert.same({ 101, { gained = 0, overtaken = {} } }, { board:submit("x", 50, NOW) })
      assert.equal(101, #board.entries)
    end)
  end)

  it("updates the list it was given in place, counting one revision per change", function()
    local entries = {}
    local board = Board.new({}, entries)
    board:submit("x", 10, 1)
    board:submit("y", 20, 2)
    board:submit("x", 5, 3)
    board:submit("z", 20, 4)
    board:submit("x", 20, 5)
    assert.equal(entries, board.entries)
    assert.same({ entry("y", 20, 2), entry("z", 20, 4), entry("x", 20, 5) }, entries)
    assert.equal(4, board.revision)
  end)
end)
