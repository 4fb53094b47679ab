local Board = require("ranking.board")

local function entry(id, score, at)
  return { id = id, score = score, at = at }
end

local function abc()
  return { entry("a", 30, 1), entry("b", 20, 2), entry("c", 10, 3) }
end

describe("Board:submit", function()
  it("drops off the end of an overfull board", function()
    local board = Board.new({ capacity = 2 }, abc())
    local rank, change = board:submit("x", 40, 100)
    assert.equal(1, rank)
    assert.equal("c", change.dropped)
    assert.equal(3, board:rank_of("b"))
  end)
end)
