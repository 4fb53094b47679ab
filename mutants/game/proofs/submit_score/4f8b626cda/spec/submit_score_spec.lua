local Board = require("ranking.board")

local function entry(id, score, at)
  return { id = id, score = score, at = at }
end

local function abc()
  return { entry("a", 30, 1), entry("b", 20, 2), entry("c", 10, 3) }
end

describe("Board:submit", function()
  it("admits nobody without places", function()
    local board = Board.new({ capacity = 0 }, {})
    local rank, change = board:submit("x", 7, 100)
    assert.equal(nil, rank)
    assert.is_nil(change)
    assert.same({}, board.entries)
    assert.equal(0, board.revision)
  end)
end)
