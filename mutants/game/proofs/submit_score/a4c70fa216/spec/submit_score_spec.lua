local Board = require("ranking.board")

local function entry(id, score, at)
  return { id = id, score = score, at = at or 1 }
end

describe("Board:submit", function()
  it("puts a newcomer at the minimum score behind an equal one and drops the last", function()
    local board = Board.new({ capacity = 4, min_score = 50 },
      { entry("a", 90), entry("b", 50), entry("c", 40), entry("d", 30) })
    assert.same({ 3, { gained = 2, overtaken = { "c", "d" }, dropped = "d" } }, { board:submit("n", 50, 9) })
    assert.same({ entry("a", 90), entry("b", 50), entry("n", 50, 9), entry("c", 40) }, board.entries)
    assert.equal(1, board.revision)
  end)

  it("adds a single point on a cumulative board and climbs to the top", function()
    local board = Board.new({ capacity = 4, cumulative = true, min_score = 10 },
      { entry("a", 30), entry("b", 30), entry("c", 30), entry("d", 20) })
    assert.same({ 1, { gained = 2, overtaken = { "a", "b" } } }, { board:submit("c", 1, 9) })
    assert.same({ entry("c", 31, 9), entry("a", 30), entry("b", 30), entry("d", 20) }, board.entries)
    assert.equal(1, board.revision)
  end)

  it("ignores a score that only equals the player's best", function()
    local board = Board.new({}, { entry("a", 90), entry("b", 50) })
    assert.same({ 2 }, { board:submit("b", 50, 9) })
    assert.same({ entry("a", 90), entry("b", 50) }, board.entries)
    assert.equal(0, board.revision)
  end)

  it("holds a hundred entries by default, the last place included", function()
    local entries = {}
    for i = 1, 100 do
      entries[i] = entry(i, 1010 - 10 * i)
    end
    local board = Board.new({}, entries)
    assert.same({ 100, { gained = 1, overtaken = { 100 }, dropped = 100 } }, { board:submit("n", 15, 9) })
    assert.equal(100, #board.entries)
    assert.same(entry("n", 15, 9), board.entries[100])
  end)
end)
