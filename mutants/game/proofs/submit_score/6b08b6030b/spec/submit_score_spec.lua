local Board = require("ranking.board")

local function entry(id, score, at)
  return { id = id, score = score, at = at }
end

local function abc()
  return { entry("a", 30, 1), entry("b", 20, 2), entry("c", 10, 3) }
end

describe("Board:submit", function()
  it("trims an overfull board when a member improves", function()
    local board = Board.new({ capacity = 2 }, abc())
    assert.same({ 1, { gained = 1, overtaken = { "a" }, dropped = "c" } }, { board:submit("b", 40, 100) })
    assert.same({ entry("b", 40, 100), entry("a", 30, 1) }, board.entries)
  end)
end)
