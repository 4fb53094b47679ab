local Board = require("ranking.board")

local function entry(id, score, at)
  return { id = id, score = score, at = at }
end

local function abc()
  return { entry("a", 30, 1), entry("b", 20, 2), entry("c", 10, 3) }
end

describe("Board:submit", function()
  it("stays frozen with a minimum", function()
    local board = Board.new({ min_score = 5 }, abc())
    board.frozen = true
    local rank, change = board:submit("b", 99, 100)
    assert.equal(2, rank)
    assert.is_nil(change)
    assert.same(abc(), board.entries)
    assert.equal(0, board.revision)
  end)
  it("ignores a negative score with a minimum", function()
    local board = Board.new({ min_score = 5, cumulative = true }, abc())
    local rank, change = board:submit("b", -3, 100)
    assert.equal(2, rank)
    assert.is_nil(change)
    assert.same(abc(), board.entries)
    assert.equal(0, board.revision)
  end)
  it("respects capacity with a minimum", function()
    local board = Board.new({ min_score = 5, capacity = 3 }, abc())
    local rank, change = board:submit("x", 7, 100)
    assert.equal(nil, rank)
    assert.is_nil(change)
    assert.same(abc(), board.entries)
    assert.equal(0, board.revision)
  end)
end)
