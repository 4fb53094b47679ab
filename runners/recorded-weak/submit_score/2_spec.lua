local Board = require("ranking.board")

describe("Board:submit", function()
  local function entry(id, score, at)
    return { id = id, score = score, at = at or 1 }
  end

  it("puts a newcomer at the minimum score behind an equal, and drops the last", function()
    local board = Board.new({ capacity = 4, min_score = 50 },
      { entry("a", 90), entry("b", 50), entry("c", 40), entry("d", 30) })
    assert.same({ 3, { gained = 2, overtaken = { "c", "d" }, dropped = "d" } }, { board:submit("n", 50, 77) })
    assert.same({ entry("a", 90), entry("b", 50), entry("n", 50, 77), entry("c", 40) }, board.entries)
    assert.equal(1, board.revision)
  end)

  it("adds up scores on a cumulative board, up to first place", function()
    local board = Board.new({ capacity = 4, min_score = 20, cumulative = true },
      { entry("a", 50), entry("b", 50), entry("c", 50), entry("d", 30) })
    board.revision = 5
    assert.same({ 1, { gained = 2, overtaken = { "a", "b" } } }, { board:submit("c", 1, 77) })
    assert.same({ entry("c", 51, 77), entry("a", 50), entry("b", 50), entry("d", 30) }, board.entries)
    assert.equal(6, board.revision)
  end)

  it("keeps the entry when a best score is only equalled", function()
    local board = Board.new({}, { entry("a", 90), entry("b", 50) })
    assert.same({ 2 }, { board:submit("b", 50, 77) })
    assert.same({ entry("a", 90), entry("b", 50) }, board.entries)
    assert.equal(0, board.revision)
  end)

  it("gives the last of the default hundred places to a better newcomer", function()
    local entries = {}
    for i = 1, 100 do
      entries[i] = entry(i, 2000 - i * 10)
    end
    local board = Board.new({}, entries)
    assert.same({ 100, { gained = 1, overtaken = { 100 }, dropped = 100 } }, { board:submit("n", 1005, 77) })
    assert.equal(100, #board.entries)
    assert.same(entry("n", 1005, 77), board.entries[100])
  end)
end)
