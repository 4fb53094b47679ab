local function copy(value)
  if type(value) ~= "table" then
    return value
  end
  local result = {}
  for key, item in pairs(value) do
    result[key] = copy(item)
  end
  return result
end

describe("Board:submit", function()
  local Board = require("ranking.board")
  local NOW = 99
  local A, B, C = { id = "a", score = 30, at = 1 }, { id = "b", score = 20, at = 2 }, { id = "c", score = 10, at = 3 }
  local board
  local function given(options)
    board = Board.new(options, copy({ A, B, C }))
  end
  local function new(id, score)
    return { id = id, score = score, at = NOW }
  end
  local function unchanged(id, score, rank)
    local before = copy(board)
    assert.same({ rank }, { board:submit(id, score, NOW) })
    assert.same(before, copy(board))
  end
  local function changed(id, score, rank, change, entries)
    local revision = board.revision
    assert.same({ rank, change }, { board:submit(id, score, NOW) })
    assert.same(entries, board.entries)
    assert.equal(revision + 1, board.revision)
  end
  before_each(function()
    given({})
  end)

  it("takes a first score, and a better one", function()
    board = Board.new({})
    changed("x", 1, 1, { gained = 0, overtaken = {} }, { new("x", 1) })
    changed("x", 2, 1, { gained = 0, overtaken = {} }, { new("x", 2) })
  end)
  it("only reports ranks while frozen", function()
    board.frozen = true
    unchanged("b", 50, 2)
    unchanged("x", 50, nil)
  end)
  it("ignores scores that are not positive", function()
    given({ cumulative = true })
    unchanged("b", 0, 2)
    unchanged("b", -5, 2)
    unchanged("x", 0, nil)
  end)
  it("ignores a score that is no improvement", function()
    unchanged("b", 20, 2)
    unchanged("b", 19, 2)
  end)
  it("improves in place", function()
    changed("b", 21, 2, { gained = 0, overtaken = {} }, { A, new("b", 21), C })
  end)
  it("climbs to the top of a full board without dropping anyone", function()
    given({ capacity = 3 })
    changed("c", 31, 1, { gained = 2, overtaken = { "a", "b" } }, { new("c", 31), A, B })
  end)
  it("leaves those below a climber alone", function()
    changed("b", 31, 1, { gained = 1, overtaken = { "a" } }, { new("b", 31), A, C })
  end)
  it("puts a tie behind the earlier score", function()
    changed("x", 30, 2, { gained = 2, overtaken = { "b", "c" } }, { A, new("x", 30), B, C })
  end)
  it("adds up cumulative scores, even below the minimum", function()
    given({ cumulative = true, min_score = 50 })
    changed("b", 11, 1, { gained = 1, overtaken = { "a" } }, { new("b", 31), A, C })
  end)
  it("holds newcomers to the minimum", function()
    given({ min_score = 5 })
    unchanged("x", 4, nil)
    changed("x", 5, 4, { gained = 0, overtaken = {} }, { A, B, C, new("x", 5) })
    changed("y", 6, 4, { gained = 1, overtaken = { "x" } }, { A, B, C, new("y", 6), new("x", 5) })
  end)
  it("drops the last of a full board only for a better score", function()
    given({ capacity = 3 })
    unchanged("x", 10, nil)
    changed("x", 11, 3, { gained = 1, overtaken = { "c" }, dropped = "c" }, { A, B, new("x", 11) })
    changed("y", 40, 1, { gained = 3, overtaken = { "a", "b", "x" }, dropped = "x" }, { new("y", 40), A, B })
  end)
  it("holds a hundred by default", function()
    board = Board.new({})
    for i = 1, 100 do
      assert.same({ i, { gained = 0, overtaken = {} } }, { board:submit(i, 1000 - i, NOW) })
    end
    unchanged("x", 1, nil)
    assert.equal(100, #board.entries)
  end)
end)
