local Board = require("ranking.board")

describe("Board:submit", function()
  local function entry(id, score, at)
    return { id = id, score = score, at = at or 1 }
  end

  local function three()
    return { entry("a", 50), entry("b", 30), entry("c", 20) }
  end

  it("puts a newcomer at the minimum score behind an equal one and drops the last", function()
    local board = Board.new({ capacity = 3, min_score = 30 }, three())
    assert.same({ 3, { gained = 1, overtaken = { "c" }, dropped = "c" } }, { board:submit("n", 30, 99) })
    assert.same({ entry("a", 50), entry("b", 30), entry("n", 30, 99) }, board.entries)
    assert.equal(1, board.revision)
  end)

  it("adds up scores on a cumulative board and lists the overtaken in order", function()
    local board = Board.new({ capacity = 3, min_score = 10, cumulative = true },
      { entry("a", 20), entry("b", 20), entry("c", 20) })
    assert.same({ 1, { gained = 2, overtaken = { "a", "b" } } }, { board:submit("c", 1, 99) })
    assert.same({ entry("c", 21, 99), entry("a", 20), entry("b", 20) }, board.entries)
    assert.equal(1, board.revision)
  end)

  it("keeps the entry when a best score is only matched", function()
    local board = Board.new({}, three())
    assert.same({ 2 }, { board:submit("b", 30, 99) })
    assert.same(three(), board.entries)
    assert.equal(0, board.revision)
  end)

  it("turns away a newcomer who would rank below the default hundred places", function()
    local entries = {}
    for rank = 1, 100 do
      entries[rank] = entry(rank, 200 - rank)
    end
    local board = Board.new({}, entries)
    assert.same({}, { board:submit("n", 100, 99) })
    assert.equal(100, #board.entries)
    assert.same(entry(100, 100), board.entries[100])
    assert.equal(0, board.revision)
  end)
end)
