local Board = require("ranking.board")

local function entry(id, score, at)
  return { id = id, score = score, at = at }
end

local function abc()
  return { entry("a", 30, 1), entry("b", 20, 2), entry("c", 10, 3) }
end

describe("Board:submit", function()
  it("leaves a copy of earlier standings alone", function()
    local board = Board.new({}, abc())
    local earlier = { table.unpack(board.entries) }
    board:submit("b", 40, 100)
    assert.same(entry("b", 40, 100), board.entries[1])
    assert.same(abc(), earlier)
  end)
end)
