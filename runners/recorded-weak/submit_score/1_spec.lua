local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for k, v in pairs(value) do result[k] = copy(v) end
  return result
end

local Board = require("ranking.board")

local function entry(id, score, at) return { id = id, score = score, at = at or 5 } end

describe("Board:submit", function()
  it("puts a newcomer at the minimum score behind a tie, and drops the last of a default board", function()
    local entries, expected, overtaken = {}, {}, {}
    for i = 1, 100 do entries[i] = entry(i, 1000 - i) end
    for i = 1, 97 do expected[i] = entry(i, 1000 - i) end
    expected[98], expected[99], expected[100] = entry("new", 903, 77), entry(98, 902), entry(99, 901)
    for i = 98, 100 do overtaken[#overtaken + 1] = i end
    local board = Board.new({ min_score = 903 }, entries)
    assert.same({ 98, { gained = 3, overtaken = overtaken, dropped = 100 } }, { board:submit("new", 903, 77) })
    assert.same(expected, board.entries)
    assert.equal(1, board.revision)
  end)

  it("adds to a cumulative score and climbs to the top of a full board", function()
    local board = Board.new({ capacity = 4, cumulative = true, min_score = 10 },
      { entry("a", 35), entry("b", 33), entry("c", 30), entry("d", 10) })
    board.revision = 6
    assert.same({ 1, { gained = 2, overtaken = { "a", "b" } } }, { board:submit("c", 7, 77) })
    assert.same({ entry("c", 37, 77), entry("a", 35), entry("b", 33), entry("d", 10) }, board.entries)
    assert.equal(7, board.revision)
  end)

  it("changes nothing for a score that only equals the player's best", function()
    local board = Board.new({}, { entry("a", 35), entry("b", 30) })
    local before = copy(board.entries)
    assert.same({ 2 }, { board:submit("b", 30, 77) })
    assert.same(before, board.entries)
    assert.equal(0, board.revision)
  end)

  it("gives the last free place to a score of one", function()
    local board = Board.new({ capacity = 3 }, { entry("a", 35), entry("b", 30) })
    assert.same({ 3, { gained = 0, overtaken = {} } }, { board:submit("c", 1, 77) })
    assert.same({ entry("a", 35), entry("b", 30), entry("c", 1, 77) }, board.entries)
    assert.equal(1, board.revision)
  end)
end)
