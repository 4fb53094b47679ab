local Board = require("ranking.board")

local function entry(id, score, at)
  return { id = id, score = score, at = at }
end

local function abc()
  return { entry("a", 30, 1), entry("b", 20, 2), entry("c", 10, 3) }
end

describe("Board:submit", function()
  it("adds fractional points", function()
    local board = Board.new({ cumulative = true }, abc())
    assert.equal(1, (board:submit("b", 10.5, 100)))
    assert.same(entry("b", 30.5, 100), board.entries[1])
  end)
end)
