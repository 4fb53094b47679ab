local Board = require("ranking.board")

local function entry(id, score, at)
  return { id = id, score = score, at = at }
end

local function abc()
  return { entry("a", 30, 1), entry("b", 20, 2), entry("c", 10, 3) }
end

describe("Board:submit", function()
  it("keeps the first of two equal scores in the same second ahead", function()
    local board = Board.new({})
    board:submit("x", 10, 100)
    assert.same({ 2, { gained = 0, overtaken = {} } }, { board:submit("y", 10, 100) })
    assert.same({ entry("x", 10, 100), entry("y", 10, 100) }, board.entries)
  end)
end)
