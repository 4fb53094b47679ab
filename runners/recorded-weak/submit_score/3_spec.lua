describe("Board:submit", function()
  local Board = require("ranking.board")
  local function entry(id, score, at) return { id = id, score = score, at = at or 5 } end
  local function four() return { entry("a", 90), entry("b", 70), entry("c", 50), entry("d", 30) } end

  it("puts a newcomer at the minimum behind an equal score and drops the last", function()
    local board = Board.new({ capacity = 4, min_score = 70 }, four())
    assert.same({ 3, { gained = 2, overtaken = { "c", "d" }, dropped = "d" } }, { board:submit("n", 70, 77) })
    assert.same({ entry("a", 90), entry("b", 70), entry("n", 70, 77), entry("c", 50) }, board.entries)
    assert.equal(1, board.revision)
  end)

  it("adds up cumulative scores and climbs to the top", function()
    local board = Board.new({ capacity = 4, min_score = 45, cumulative = true }, four())
    board.revision = 6
    assert.same({ 1, { gained = 2, overtaken = { "a", "b" } } }, { board:submit("c", 41, 77) })
    assert.same({ entry("c", 91, 77), entry("a", 90), entry("b", 70), entry("d", 30) }, board.entries)
    assert.equal(7, board.revision)
  end)

  it("changes nothing for a score that only equals the player's best", function()
    local board = Board.new({}, four())
    assert.same({ 3 }, { board:submit("c", 50, 77) })
    assert.same(four(), board.entries)
    assert.equal(0, board.revision)
  end)

  it("lets a score of one take the last of the default hundred places", function()
    local entries = {}
    for i = 1, 99 do entries[i] = entry(i, 500 - i) end
    entries[100] = entry("last", 0)
    local board = Board.new({}, entries)
    assert.same({ 100, { gained = 1, overtaken = { "last" }, dropped = "last" } }, { board:submit("n", 1, 77) })
    assert.equal(100, #board.entries)
    assert.same(entry("n", 1, 77), board.entries[100])
  end)
end)
