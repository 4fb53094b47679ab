local Board = require("ranking.board")

local function entry(id, score, at)
  return { id = id, score = score, at = at or 1 }
end

local function board(options)
  return Board.new(options or {}, { entry("a", 30), entry("b", 20), entry("c", 10) })
end

describe("submit", function()
  it("only reports the rank when frozen or given no score", function()
    local b = board({ cumulative = true })
    assert.same({ 2 }, { b:submit("b", 0, 9) })
    assert.same({}, { b:submit("d", -1, 9) })
    b.frozen = true
    assert.same({ 3 }, { b:submit("c", 99, 9) })
    assert.same(board().entries, b.entries)
    assert.equal(0, b.revision)
  end)

  it("starts an empty board", function()
    local b = Board.new({})
    assert.same({ 1, { gained = 0, overtaken = {} } }, { b:submit("a", 1, 9) })
    assert.same({ entry("a", 1, 9) }, b.entries)
    assert.equal(1, b.revision)
  end)

  it("keeps the best score", function()
    local b = board()
    assert.same({ 2 }, { b:submit("b", 20, 9) })
    assert.same({ 2 }, { b:submit("b", 19, 9) })
    assert.same({ 1, { gained = 2, overtaken = { "a", "b" } } }, { b:submit("c", 31, 9) })
    assert.same({ entry("c", 31, 9), entry("a", 30), entry("b", 20) }, b.entries)
  end)

  it("adds up on a cumulative board, and stays behind an equal score", function()
    local b = board({ cumulative = true, min_score = 25, capacity = 3 })
    assert.same({ 2, { gained = 1, overtaken = { "b" } } }, { b:submit("c", 20, 9) })
    assert.same({ entry("a", 30), entry("c", 30, 9), entry("b", 20) }, b.entries)
  end)

  it("admits newcomers from the minimum score", function()
    local b = board({ min_score = 5 })
    assert.same({}, { b:submit("d", 4, 9) })
    assert.same({ 4, { gained = 0, overtaken = {} } }, { b:submit("d", 5, 9) })
  end)

  it("drops the last entry of a full board", function()
    local b = board({ capacity = 3 })
    assert.same({}, { b:submit("d", 10, 9) })
    assert.same({ 3, { gained = 1, overtaken = { "c" }, dropped = "c" } }, { b:submit("d", 11, 9) })
    assert.same({ entry("a", 30), entry("b", 20), entry("d", 11, 9) }, b.entries)
  end)

  it("holds a hundred by default", function()
    local b = Board.new({})
    for id = 1, 101 do
      b:submit(id, 5, 9)
    end
    assert.equal(100, #b.entries)
  end)

  it("keeps its revision when a score misses a full board", function()
    local b = board({ capacity = 3 })
    b:submit("d", 5, 9)
    assert.equal(0, b.revision)
  end)

  it("dates a better score that gains no place", function()
    local b = board()
    assert.same({ 2, { gained = 0, overtaken = {} } }, { b:submit("b", 25, 9) })
    assert.same(entry("b", 25, 9), b.entries[2])
  end)
end)
