local Board = require("ranking.board")

local function entry(id, score, at)
  return { id = id, score = score, at = at }
end

local function abc()
  return { entry("a", 30, 1), entry("b", 20, 2), entry("c", 10, 3) }
end

describe("Board:submit", function()
  it("applies the minimum on a full board", function()
    local board = Board.new({ capacity = 3, min_score = 25 }, abc())
    assert.is_nil((board:submit("x", 15, 100)))
    assert.same(abc(), board.entries)
  end)
end)
