local function copy(value)
  if type(value) ~= "table" then
    return value
  end
  local result = {}
  for key, item in pairs(value) do
    result[key] = copy(item)
  end
  return result
end

-- Every combination of the given option values. UNSET leaves the option out.
local UNSET = {}
local function combinations(choices)
  local all = { { label = "" } }
  for _, key in ipairs({ "cumulative", "min_score", "capacity", "frozen" }) do
    if choices[key] then
      local extended = {}
      for _, base in ipairs(all) do
        for _, value in ipairs(choices[key]) do
          local options = copy(base)
          if value ~= UNSET then
            options[key] = value
          end
          options.label = base.label .. " " .. key .. "=" .. tostring(options[key])
          extended[#extended + 1] = options
        end
      end
      all = extended
    end
  end
  return all
end

describe("Board:submit", function()
  local Board, now

  before_each(function()
    mock.clock(1700000000)
    Board = mock.fresh("ranking.board")
    now = 5000
  end)

  local function board_of(options, entries)
    local board = Board.new(options, entries)
    board.frozen = options.frozen
    board.revision = 41
    return board
  end

  -- Ids and stamps are in no order, and one stamp is in the future.
  local function standard(options)
    return board_of(options, {
      { id = "dan", score = 900, at = 30 },
      { id = "amy", score = 700, at = 9000 },
      { id = "eve", score = 500, at = 10 },
      { id = "bob", score = 500, at = 40 },
      { id = "cat", score = 300, at = 20 },
    })
  end

  -- Players 1001, 1002, ... with scores 99990, 99980, ...
  local function long(options, count)
    local entries = {}
    for i = 1, count do
      entries[i] = { id = 1000 + i, score = 100000 - 10 * i, at = i }
    end
    return board_of(options, entries)
  end

  local function ids(first, last)
    local list = {}
    for id = first, last do
      list[#list + 1] = id
    end
    return list
  end

  -- The call returns only `rank` and leaves the whole board as it was.
  local function ignores(board, id, score, rank)
    local expected, entries = copy(board), board.entries
    assert.same({ rank }, { board:submit(id, score, now) })
    assert.same(expected, copy(board))
    assert.is_true(rawequal(entries, board.entries))
  end

  -- The call puts the player at `want.rank` with `want.score` (by default the submitted score),
  -- reports the change, and touches nobody else. The season saves the entries table it shares with
  -- the board, so that must stay the same table.
  local function records(board, id, score, want)
    local expected, entries = copy(board), board.entries
    for i = #expected.entries, 1, -1 do
      local other = expected.entries[i].id
      if other == id or other == want.dropped then
        table.remove(expected.entries, i)
      end
    end
    table.insert(expected.entries, want.rank, { id = id, score = want.score or score, at = now })
    expected.revision = expected.revision + 1
    local overtaken = want.overtaken or {}
    local change = { gained = #overtaken, overtaken = overtaken, dropped = want.dropped }

    local results = { board:submit(id, score, now) }
    assert.same({ want.rank, change }, results)
    assert.same(expected, copy(board))
    assert.is_true(rawequal(entries, board.entries))
    return results[2]
  end

  describe("refusals", function()
    for _, options in ipairs(combinations({
      cumulative = { UNSET, true }, min_score = { UNSET, 0, 400 }, capacity = { UNSET, 3, 5, 8 },
    })) do
      it("ignores everything until the board thaws:" .. options.label, function()
        local board = standard(options)
        board.frozen = true
        for _, score in ipairs({ -5, 0, 1, 600, 1000000 }) do
          ignores(board, "dan", score, 1)
          ignores(board, "eve", score, 3)
          ignores(board, "cat", score, 5)
          ignores(board, "new", score, nil)
        end
        board.frozen = false
        records(board, "dan", 950, {
          rank = 1, score = options.cumulative and 1850 or 950, dropped = options.capacity == 3 and "cat" or nil,
        })

        local empty = Board.new(options)
        empty.frozen = true
        ignores(empty, "new", 600, nil)
      end)

      it("ignores scores that are not positive:" .. options.label, function()
        for _, score in ipairs({ 0, -0.5, -1, -1000 }) do
          ignores(standard(options), "dan", score, 1)
          ignores(standard(options), "bob", score, 4)
          ignores(standard(options), "cat", score, 5)
          ignores(standard(options), "new", score, nil)
          ignores(Board.new(options), "new", score, nil)
        end
      end)
    end
  end)

  describe("a newcomer", function()
    local places = {
      { score = 250, rank = 6, overtaken = {} },
      { score = 299, rank = 6, overtaken = {} },
      { score = 300, rank = 6, overtaken = {} },
      { score = 300.25, rank = 5, overtaken = { "cat" } },
      { score = 301, rank = 5, overtaken = { "cat" } },
      { score = 500, rank = 5, overtaken = { "cat" } },
      { score = 501, rank = 3, overtaken = { "eve", "bob", "cat" } },
      { score = 700, rank = 3, overtaken = { "eve", "bob", "cat" } },
      { score = 900, rank = 2, overtaken = { "amy", "eve", "bob", "cat" } },
      { score = 901, rank = 1, overtaken = { "dan", "amy", "eve", "bob", "cat" } },
      { score = 1 << 50, rank = 1, overtaken = { "dan", "amy", "eve", "bob", "cat" } },
    }

    for _, options in ipairs(combinations({
      cumulative = { UNSET, false, true }, min_score = { UNSET, 250 }, capacity = { UNSET, 6, 9 },
    })) do
      it("goes behind equal and better scores:" .. options.label, function()
        for _, place in ipairs(places) do
          records(standard(options), "new", place.score, place)
        end
      end)

      it("is first on an empty board:" .. options.label, function()
        records(Board.new(options), 7, 260, { rank = 1 })
      end)
    end

    for _, options in ipairs(combinations({
      cumulative = { UNSET, true }, min_score = { UNSET, 250 }, capacity = { 5 }, frozen = { UNSET, false },
    })) do
      it("must beat the last entry of a full board, and drops it:" .. options.label, function()
        for _, place in ipairs(places) do
          if place.rank == 6 then
            ignores(standard(options), "new", place.score, nil)
          else
            records(standard(options), "new", place.score, {
              rank = place.rank, overtaken = place.overtaken, dropped = "cat",
            })
          end
        end
      end)
    end

    for _, options in ipairs(combinations({
      cumulative = { UNSET, true }, min_score = { 600 }, capacity = { UNSET, 5, 8 },
    })) do
      it("must reach the minimum in one go:" .. options.label, function()
        local board = standard(options)
        for _, score in ipairs({ 1, 400, 599, 599.75 }) do
          ignores(board, "new", score, nil)
          ignores(Board.new(options), "new", score, nil)
        end
        for _, score in ipairs({ 600, 601 }) do
          records(standard(options), "new", score, {
            rank = 3, overtaken = { "eve", "bob", "cat" }, dropped = options.capacity == 5 and "cat" or nil,
          })
          records(Board.new(options), "new", score, { rank = 1 })
        end
      end)
    end

    for _, options in ipairs(combinations({ cumulative = { UNSET, true }, min_score = { UNSET, false, 0 } })) do
      it("enters with any positive score when there is no minimum:" .. options.label, function()
        records(standard(options), "new", 1, { rank = 6 })
        records(standard(options), "new", 0.25, { rank = 6 })
      end)
    end

    it("cannot take the lead with less than the minimum", function()
      ignores(standard({ min_score = 2000 }), "new", 1999, nil)
    end)

    it("is not confused with a player whose id looks alike", function()
      for _, id in ipairs({ "Dan", "da", "dan2", " dan", 1 }) do
        records(standard({}), id, 50, { rank = 6 })
      end
      records(long({}, 3), "1002", 50, { rank = 4 })
    end)
  end)

  describe("a ranked player", function()
    -- The minimum is for newcomers only.
    for _, options in ipairs(combinations({
      cumulative = { UNSET, false, true }, min_score = { UNSET, 100, 5000 }, capacity = { UNSET, 5, 8 },
    })) do
      it("moves up past lower scores only:" .. options.label, function()
        for _, case in ipairs({
          { id = "dan", add = 1, score = 901, rank = 1 },
          { id = "dan", add = 900, score = 1800, rank = 1 },
          { id = "amy", add = 200, score = 900, rank = 2 },
          { id = "amy", add = 201, score = 901, rank = 1, overtaken = { "dan" } },
          { id = "eve", add = 37, score = 537, rank = 3 },
          { id = "bob", add = 0.25, score = 500.25, rank = 3, overtaken = { "eve" } },
          { id = "bob", add = 250, score = 750, rank = 2, overtaken = { "amy", "eve" } },
          { id = "cat", add = 1, score = 301, rank = 5 },
          { id = "cat", add = 200, score = 500, rank = 5 },
          { id = "cat", add = 400, score = 700, rank = 3, overtaken = { "eve", "bob" } },
          { id = "cat", add = 9000000000, score = 9000000300, rank = 1, overtaken = { "dan", "amy", "eve", "bob" } },
        }) do
          records(standard(options), case.id, options.cumulative and case.add or case.score, case)
        end
      end)

      if not options.cumulative then
        it("keeps a best score that is not beaten:" .. options.label, function()
          for _, score in ipairs({ 1, 299, 300 }) do
            ignores(standard(options), "cat", score, 5)
          end
          ignores(standard(options), "dan", 899, 1)
          ignores(standard(options), "dan", 900, 1)
          ignores(standard(options), "amy", 400, 2)
          ignores(standard(options), "eve", 500, 3)
          ignores(standard(options), "bob", 500, 4)
        end)
      end
    end

    it("keeps the fractions of a stored score", function()
      local board = board_of({ cumulative = true }, { { id = 3, score = 10.75, at = 1 } })
      records(board, 3, 0.5, { rank = 1, score = 11.25 })
      board = board_of({}, { { id = 3, score = 10.5, at = 1 } })
      ignores(board, 3, 10.25, 1)
      records(board, 3, 10.75, { rank = 1 })
      records(board, 4, 10.5, { rank = 2 })
    end)
  end)

  describe("capacity", function()
    for _, options in ipairs(combinations({ cumulative = { UNSET, true }, min_score = { UNSET, 3 } })) do
      local function sized(capacity, count)
        return long({ cumulative = options.cumulative, min_score = options.min_score, capacity = capacity }, count)
      end

      it("is 100 by default:" .. options.label, function()
        local board = sized(nil, 99)
        records(board, "last", 50, { rank = 100 })
        ignores(board, "late", 50, nil)
        records(board, "late", 51, { rank = 100, overtaken = { "last" }, dropped = "last" })
        records(sized(nil, 100), "top", 200000, { rank = 1, overtaken = ids(1001, 1100), dropped = 1100 })
      end)

      it("can be above the default:" .. options.label, function()
        records(sized(250, 100), "new", 50, { rank = 101 })
        records(sized(250, 249), "new", 50, { rank = 250 })
        ignores(sized(250, 250), "new", 50, nil)
        records(sized(250, 250), "top", 200000, { rank = 1, overtaken = ids(1001, 1250), dropped = 1250 })
        records(sized(250, 250), 1240, options.cumulative and 25 or 97625, {
          rank = 238, score = 97625, overtaken = { 1238, 1239 },
        })
        records(sized(5000, 1500), "new", 50, { rank = 1501 })
      end)

      it("can be one or zero:" .. options.label, function()
        local board = sized(1, 0)
        records(board, "a", 50, { rank = 1 })
        ignores(board, "b", 50, nil)
        records(board, "b", 51, { rank = 1, overtaken = { "a" }, dropped = "a" })
        ignores(sized(0, 0), "a", 50, nil)
      end)

      it("bounds new ranks on a board saved with a larger capacity:" .. options.label, function()
        ignores(sized(3, 6), "new", 99965, nil)
        ignores(sized(3, 6), "new", 5, nil)
        ignores(sized(3, 6), 1005, options.cumulative and 15 or 99965, nil)
        records(sized(3, 6), "new", 99975, { rank = 3, overtaken = ids(1003, 1006), dropped = 1006 })
        records(sized(3, 4), 1004, options.cumulative and 15 or 99975, {
          rank = 3, score = 99975, overtaken = { 1003 }, dropped = 1003,
        })
      end)
    end

    it("does not matter to a score that is no improvement", function()
      ignores(standard({ capacity = 3 }), "amy", 600, 2)
      ignores(standard({ capacity = 3 }), "cat", 300, 5)
    end)
  end)

  describe("over several calls", function()
    it("stamps entries with the given time, and breaks ties by order of arrival", function()
      for _, stamp in ipairs({ 0, 5, 20, 40, 12345.5, 4000000000 }) do
        now = stamp
        records(standard({}), "new", 500, { rank = 5, overtaken = { "cat" } })
        records(standard({}), "cat", 500, { rank = 5 })
        records(standard({ cumulative = true }), "cat", 200, { rank = 5, score = 500 })
        ignores(standard({}), "cat", 300, 5)
      end
    end)

    it("stores no stamp when given none", function()
      now = nil
      records(standard({}), "new", 50, { rank = 6 })
      records(standard({}), "cat", 350, { rank = 5 })
    end)

    it("adds up repeats, and forgets the total of a dropped player", function()
      local board = Board.new({ cumulative = true, capacity = 2, min_score = 10 })
      records(board, 1, 30, { rank = 1 })
      records(board, 2, 20, { rank = 2 })
      records(board, 2, 20, { rank = 1, score = 40, overtaken = { 1 } })
      now = 6000
      records(board, 3, 35, { rank = 2, overtaken = { 1 }, dropped = 1 })
      ignores(board, 1, 30, nil)
      records(board, 1, 36, { rank = 2, overtaken = { 3 }, dropped = 3 })
      assert.equal(5, board.revision)
    end)

    it("shares nothing between results or boards", function()
      local board, other = standard({ capacity = 5 }), standard({})
      local first = records(board, "new", 400, { rank = 5, overtaken = { "cat" }, dropped = "cat" })
      ignores(board, "new", 400, 5)
      records(board, "new", 450, { rank = 5 })
      records(other, "new", 50, { rank = 6 })
      assert.same({ gained = 1, overtaken = { "cat" }, dropped = "cat" }, first)
    end)
  end)
end)
