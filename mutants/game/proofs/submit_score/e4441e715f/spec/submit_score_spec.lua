local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

describe("Board:submit", function()
  local Board = require("ranking.board")
  local board
  local function entry(id, score, at) return { id = id, score = score, at = at or 1 } end
  local A, B, C = entry("a", 300), entry("b", 200), entry("c", 100)
  local function make(options) board = Board.new(options or {}, copy({ A, B, C })) end
  local function unchanged(id, score, rank)
    local before = copy(board)
    assert.same({ rank }, { board:submit(id, score, 9) })
    assert.same(before, copy(board))
  end
  local function changes(id, score, rank, change, entries)
    local revision = board.revision
    assert.same({ rank, change }, { board:submit(id, score, 9) })
    assert.same(entries, board.entries)
    assert.equal(revision + 1, board.revision)
  end
  local function still() return { gained = 0, overtaken = {} } end

  it("takes a first score", function()
    board = Board.new({})
    changes("x", 1, 1, still(), { entry("x", 1, 9) })
    changes("x", 2, 1, still(), { entry("x", 2, 9) })
  end)
  it("ignores scores while frozen", function()
    make()
    board.frozen = true
    unchanged("b", 999, 2)
    unchanged("x", 999)
  end)
  it("ignores scores that are not positive", function()
    make({ cumulative = true })
    unchanged("b", 0, 2)
    unchanged("b", -5, 2)
    unchanged("x", 0)
  end)
  it("keeps the best score", function()
    make()
    unchanged("b", 199, 2)
    unchanged("b", 200, 2)
    changes("b", 201, 2, still(), { A, entry("b", 201, 9), C })
  end)
  it("adds up cumulative scores, however small", function()
    make({ cumulative = true, min_score = 100 })
    changes("c", 50, 3, still(), { A, B, entry("c", 150, 9) })
    changes("c", 60, 2, { gained = 1, overtaken = { "b" } }, { A, entry("c", 210, 9), B })
  end)
  it("holds newcomers to the minimum", function()
    make({ min_score = 50 })
    unchanged("x", 49)
    changes("x", 50, 4, still(), { A, B, C, entry("x", 50, 9) })
  end)
  it("ranks a tie behind the earlier score", function()
    make()
    changes("x", 300, 2, { gained = 2, overtaken = { "b", "c" } }, { A, entry("x", 300, 9), B, C })
  end)
  it("moves a player up a full board without dropping anyone", function()
    make({ capacity = 3 })
    changes("c", 301, 1, { gained = 2, overtaken = { "a", "b" } }, { entry("c", 301, 9), A, B })
  end)
  it("leaves those below in place", function()
    make()
    changes("b", 400, 1, { gained = 1, overtaken = { "a" } }, { entry("b", 400, 9), A, C })
  end)
  it("drops the last of a full board", function()
    make({ capacity = 3 })
    unchanged("x", 100)
    changes("x", 101, 3, { gained = 1, overtaken = { "c" }, dropped = "c" }, { A, B, entry("x", 101, 9) })
    changes("y", 999, 1, { gained = 3, overtaken = { "a", "b", "x" }, dropped = "x" }, { entry("y", 999, 9), A, B })
  end)
  it("holds a hundred by default", function()
    board = Board.new({})
    for i = 1, 100 do assert.same({ i, still() }, { board:submit(i, 1000 - i, 1) }) end
    unchanged("x", 5)
  end)
end)
