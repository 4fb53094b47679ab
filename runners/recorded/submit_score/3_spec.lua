local Board = require("ranking.board")

local NOW = 5000
local REVISION = 7

local function entry(id, score, at)
  return { id = id, score = score, at = at }
end

local function a() return entry("a", 50, 101) end
local function b() return entry("b", 40, 102) end
local function c() return entry("c", 30, 103) end
local function d() return entry("d", 20, 104) end
local function four() return { a(), b(), c(), d() } end

local function ladder(count)
  local entries = {}
  for i = 1, count do
    entries[i] = entry("p" .. i, 2000 - 10 * i, i)
  end
  return entries
end

describe("Board:submit", function()
  local board

  local function given(options, entries)
    board = Board.new(options, entries or four())
    board.revision = REVISION
  end

  -- The submission returns `rank` and no change, and leaves the board as it was.
  local function assert_ignored(id, score, rank)
    local before = {}
    for i, e in ipairs(board.entries) do
      before[i] = entry(e.id, e.score, e.at)
    end
    local revision = board.revision
    local got_rank, got_change = board:submit(id, score, NOW)
    assert.equal(rank, got_rank)
    assert.is_nil(got_change)
    assert.same(before, board.entries)
    assert.equal(revision, board.revision)
  end

  -- The submission returns `rank` and `change`, and leaves `entries` one revision later.
  local function assert_recorded(id, score, rank, change, entries)
    local revision = board.revision
    local got_rank, got_change = board:submit(id, score, NOW)
    assert.equal(rank, got_rank)
    assert.same(change, got_change)
    assert.same(entries, board.entries)
    assert.equal(revision + 1, board.revision)
  end

  before_each(function()
    given({ capacity = 10 })
  end)

  describe("on a frozen board", function()
    it("turns a newcomer away", function()
      board.frozen = true
      assert_ignored("x", 99, nil)
    end)

    it("only reports a listed player's rank", function()
      board.frozen = true
      assert_ignored("c", 99, 3)
    end)
  end)

  describe("with a score that is not positive", function()
    for _, score in ipairs({ 0, -1, -15 }) do
      it("turns away a newcomer with " .. score, function()
        assert_ignored("x", score, nil)
      end)

      it("keeps a best score given " .. score, function()
        assert_ignored("b", score, 2)
      end)

      it("keeps a cumulative total given " .. score, function()
        given({ cumulative = true })
        assert_ignored("b", score, 2)
      end)
    end
  end)

  describe("for a newcomer", function()
    it("opens an empty board with a score of one", function()
      board = Board.new({})
      assert_recorded("x", 1, 1, { gained = 0, overtaken = {} }, { entry("x", 1, NOW) })
    end)

    it("appends the lowest score", function()
      assert_recorded("x", 19, 5, { gained = 0, overtaken = {} }, { a(), b(), c(), d(), entry("x", 19, NOW) })
    end)

    it("inserts in the middle", function()
      assert_recorded("x", 31, 3, { gained = 2, overtaken = { "c", "d" } },
        { a(), b(), entry("x", 31, NOW), c(), d() })
    end)

    it("takes first place and lists the overtaken best first", function()
      assert_recorded("x", 51, 1, { gained = 4, overtaken = { "a", "b", "c", "d" } },
        { entry("x", 51, NOW), a(), b(), c(), d() })
    end)

    it("stays behind an equal score", function()
      assert_recorded("x", 40, 3, { gained = 2, overtaken = { "c", "d" } },
        { a(), b(), entry("x", 40, NOW), c(), d() })
    end)
  end)

  describe("for a listed player, keeping the best score", function()
    it("ignores a lower score", function()
      assert_ignored("b", 39, 2)
    end)

    it("ignores an equal score", function()
      assert_ignored("b", 40, 2)
    end)

    it("updates the score and time without moving", function()
      assert_recorded("c", 31, 3, { gained = 0, overtaken = {} }, { a(), b(), entry("c", 31, NOW), d() })
    end)

    it("lets the leader improve", function()
      assert_recorded("a", 60, 1, { gained = 0, overtaken = {} }, { entry("a", 60, NOW), b(), c(), d() })
    end)

    it("moves only the players that were passed", function()
      assert_recorded("c", 45, 2, { gained = 1, overtaken = { "b" } }, { a(), entry("c", 45, NOW), b(), d() })
    end)

    it("climbs from last to first", function()
      assert_recorded("d", 51, 1, { gained = 3, overtaken = { "a", "b", "c" } },
        { entry("d", 51, NOW), a(), b(), c() })
    end)

    it("stays behind whoever reached the score first", function()
      assert_recorded("d", 50, 2, { gained = 2, overtaken = { "b", "c" } }, { a(), entry("d", 50, NOW), b(), c() })
    end)
  end)

  describe("on a cumulative board", function()
    before_each(function()
      given({ cumulative = true })
    end)

    it("starts a newcomer at the submitted score", function()
      assert_recorded("x", 25, 4, { gained = 1, overtaken = { "d" } }, { a(), b(), c(), entry("x", 25, NOW), d() })
    end)

    it("keeps adding small scores", function()
      assert_recorded("c", 1, 3, { gained = 0, overtaken = {} }, { a(), b(), entry("c", 31, NOW), d() })
      assert_recorded("c", 12, 2, { gained = 1, overtaken = { "b" } }, { a(), entry("c", 43, NOW), b(), d() })
    end)

    it("adds a score higher than the total", function()
      assert_recorded("c", 35, 1, { gained = 2, overtaken = { "a", "b" } }, { entry("c", 65, NOW), a(), b(), d() })
    end)
  end)

  describe("with a minimum score", function()
    before_each(function()
      given({ min_score = 25 })
    end)

    it("turns away a newcomer below it", function()
      assert_ignored("x", 24, nil)
    end)

    for _, score in ipairs({ 25, 26 }) do
      it("admits a newcomer with " .. score, function()
        assert_recorded("x", score, 4, { gained = 1, overtaken = { "d" } },
          { a(), b(), c(), entry("x", score, NOW), d() })
      end)
    end

    it("does not hold a listed player to it", function()
      assert_ignored("b", 5, 2)
      assert_recorded("d", 22, 4, { gained = 0, overtaken = {} }, { a(), b(), c(), entry("d", 22, NOW) })
    end)

    it("applies it only to newcomers on a cumulative board", function()
      given({ min_score = 25, cumulative = true })
      assert_ignored("x", 24, nil)
      assert_recorded("b", 3, 2, { gained = 0, overtaken = {} }, { a(), entry("b", 43, NOW), c(), d() })
    end)
  end)

  describe("at capacity", function()
    before_each(function()
      given({ capacity = 4 })
    end)

    it("fills the last free place without dropping anyone", function()
      given({ capacity = 5 })
      assert_recorded("x", 5, 5, { gained = 0, overtaken = {} }, { a(), b(), c(), d(), entry("x", 5, NOW) })
    end)

    it("turns away a newcomer who does not beat the last entry", function()
      assert_ignored("x", 19, nil)
      assert_ignored("x", 20, nil)
    end)

    it("replaces the last entry", function()
      assert_recorded("x", 21, 4, { gained = 1, overtaken = { "d" }, dropped = "d" },
        { a(), b(), c(), entry("x", 21, NOW) })
    end)

    it("drops the last entry when a newcomer enters higher up", function()
      assert_recorded("x", 45, 2, { gained = 3, overtaken = { "b", "c", "d" }, dropped = "d" },
        { a(), entry("x", 45, NOW), b(), c() })
    end)

    it("drops nobody when a listed player climbs", function()
      assert_recorded("d", 35, 3, { gained = 1, overtaken = { "c" } }, { a(), b(), entry("d", 35, NOW), c() })
    end)

    it("holds 100 entries by default", function()
      given({}, ladder(99))
      local expected = ladder(99)
      expected[100] = entry("x", 5, NOW)
      assert_recorded("x", 5, 100, { gained = 0, overtaken = {} }, expected)
      assert_ignored("y", 4, nil)
      expected[100] = entry("z", 6, NOW)
      assert_recorded("z", 6, 100, { gained = 1, overtaken = { "x" }, dropped = "x" }, expected)
    end)

    it("honours a capacity above the default", function()
      given({ capacity = 101 }, ladder(100))
      local expected = ladder(100)
      expected[101] = entry("x", 5, NOW)
      assert_recorded("x", 5, 101, { gained = 0, overtaken = {} }, expected)
    end)
  end)
end)
