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

-- Ids and times follow neither the ranking nor each other.
local IDS = { 41, 17, 93, 28, 65, 52 }
local TIMES = { 5000, 9000, 1000, 7000, 3000, 8000 }
local NEW = 34
local STANDARD = { 900, 700, 500, 300, 150 }
local UNSET = "unset"

local function entries_of(scores)
  local entries = {}
  for i, score in ipairs(scores) do
    entries[i] = { id = IDS[i], score = score, at = TIMES[i], note = "kept" .. i }
  end
  return entries
end

-- Ids 1001, 1002, ... with scores 99990, 99980, ...
local function long_entries(count)
  local entries = {}
  for i = 1, count do
    entries[i] = { id = 1000 + i, score = 100000 - 10 * i, at = 4000 + i }
  end
  return entries
end

local function range(first, last)
  local list = {}
  for i = first, last do
    list[#list + 1] = i
  end
  return list
end

describe("Board:submit", function()
  local Board

  before_each(function()
    mock.clock(1700000000)
    Board = mock.fresh("ranking.board")
  end)

  local function board_of(options, entries)
    local board = Board.new(options, entries)
    board.frozen = options.frozen
    board.revision = options.revision or 0
    return board
  end

  -- The call gives only `rank` and changes nothing.
  local function refuses(board, id, score, now, rank)
    local expected, entries = copy(board), board.entries
    assert.same({ n = 1, rank }, table.pack(board:submit(id, score, now)))
    assert.same(expected, copy(board))
    assert.is_true(rawequal(entries, board.entries))
  end

  -- The call gives the rank and change in `want`, and changes only the entries and the revision.
  local function accepts(board, id, score, now, want)
    local expected, entries = copy(board), board.entries
    expected.revision = expected.revision + 1
    expected.entries = {}
    for _, entry in ipairs(entries) do
      if entry.id ~= id and entry.id ~= want.dropped then
        table.insert(expected.entries, copy(entry))
      end
    end
    table.insert(expected.entries, want.rank, { id = id, score = want.total or score, at = now })

    local got = table.pack(board:submit(id, score, now))
    local change = { gained = want.gained, overtaken = want.overtaken, dropped = want.dropped }
    assert.same({ n = 2, want.rank, change }, got)
    assert.same(expected, copy(board))
    -- The season saves this very table.
    assert.is_true(rawequal(entries, board.entries))
    return got[2]
  end

  local function to(rank, gained, overtaken, more)
    more = more or {}
    return { rank = rank, gained = gained, overtaken = overtaken, total = more.total, dropped = more.dropped }
  end

  local AXES = {
    { "capacity", { UNSET, 5, 200 } },
    { "min_score", { UNSET, 100, 5000 } },
    { "cumulative", { UNSET, false, true } },
  }

  -- Times, revisions and the two ways to be unfrozen take turns across the combinations.
  local NOWS = { 600, 7000, 1800000000, 9500, 2000 }

  -- Calls `body(options)` for each combination of settings; `fixed` replaces the values of an axis.
  local function combinations(fixed, body)
    local options, turn = {}, 0
    local function walk(depth)
      local axis = AXES[depth]
      if not axis then
        turn = turn + 1
        local chosen = copy(options)
        chosen.now = NOWS[turn % #NOWS + 1]
        chosen.revision = turn % 7 * 11
        chosen.frozen = fixed.frozen
        if not fixed.frozen and turn % 2 == 0 then
          chosen.frozen = false
        end
        return body(chosen)
      end
      for _, value in ipairs(fixed[axis[1]] or axis[2]) do
        options[axis[1]] = value
        if value == UNSET then
          options[axis[1]] = nil
        end
        walk(depth + 1)
      end
    end
    walk(1)
  end

  -- A case is { name, id, score, outcome }: a `to(...)`, or the bare rank (or nil) of a refusal.
  local function cases(title, scores, fixed, list)
    describe(title, function()
      for _, case in ipairs(list) do
        it(case[1], function()
          combinations(fixed, function(options)
            local check = type(case[4]) == "table" and accepts or refuses
            check(board_of(options, entries_of(scores)), case[2], case[3], options.now, case[4])
          end)
        end)
      end
    end)
  end

  local BEST = { UNSET, false }
  local LOW = { UNSET, 0, 100 }

  cases("on a frozen board", STANDARD, { frozen = true }, {
    { "turns a newcomer away", NEW, 8000 },
    { "keeps the leader's score", 41, 8000, 1 },
    { "keeps a member in place", 28, 8000, 4 },
    { "gives the rank for a low score", 93, 20, 3 },
    { "gives the rank for zero", 65, 0, 5 },
  })

  cases("on a frozen empty board", {}, { frozen = true }, {
    { "turns the first player away", NEW, 8000 },
  })

  cases("with a score that is not positive", STANDARD, { min_score = { UNSET, -100, 0, 100 } }, {
    { "ignores a newcomer's zero", NEW, 0 },
    { "ignores a newcomer's -1", NEW, -1 },
    { "ignores a member's zero", 93, 0, 3 },
    { "ignores a member's -1", 17, -1, 2 },
    { "ignores the leader's large negative", 41, -800, 1 },
  })

  cases("on an empty board", {}, { capacity = { UNSET, 1, 5 }, min_score = { UNSET, 0 } }, {
    { "takes a score of 1", NEW, 1, to(1, 0, {}) },
    { "takes a small fraction", 7, 0.25, to(1, 0, {}) },
    { "ignores zero", NEW, 0 },
  })

  cases("on an empty board with a minimum", {}, { min_score = { 100 } }, {
    { "refuses a score below it", NEW, 99 },
    { "takes a score at it", NEW, 100, to(1, 0, {}) },
  })

  cases("for a newcomer with room", STANDARD, { capacity = { UNSET, 6, 7 }, min_score = LOW }, {
    { "appends the lowest score", NEW, 120, to(6, 0, {}) },
    { "goes behind an equal last", NEW, 150, to(6, 0, {}) },
    { "passes the last by one", 99, 151, to(5, 1, { 65 }) },
    { "goes behind an equal score with a lower id", NEW, 700, to(3, 3, { 93, 28, 65 }) },
    { "goes behind an equal score with a higher id", NEW, 500, to(4, 2, { 28, 65 }) },
    { "passes by a fraction", 3, 500.25, to(3, 3, { 93, 28, 65 }) },
    { "stays behind by a fraction", 3, 499.75, to(4, 2, { 28, 65 }) },
    { "does not take the lead on a tie", NEW, 900, to(2, 4, { 17, 93, 28, 65 }) },
    { "takes the lead with a huge score", NEW, 9000000000001, to(1, 5, { 41, 17, 93, 28, 65 }) },
    { "tells a string id from a number", "41", 400, to(4, 2, { 28, 65 }) },
  })

  cases("for a newcomer and a minimum", STANDARD, { capacity = { UNSET, 6 }, min_score = { 400 } }, {
    { "refuses far below it", NEW, 3 },
    { "refuses just below it, though better than others", NEW, 399 },
    { "refuses a fraction below it", NEW, 399.75 },
    { "takes exactly it", NEW, 400, to(4, 2, { 28, 65 }) },
    { "takes just above it", NEW, 401, to(4, 2, { 28, 65 }) },
  })

  cases("for a newcomer and a high minimum", STANDARD, { min_score = { 5000 } }, {
    { "refuses even a would-be leader", NEW, 4999 },
  })

  cases("for a newcomer on a full board", STANDARD, { capacity = { 5 }, min_score = LOW }, {
    { "refuses a lower score", NEW, 149 },
    { "refuses a tie with the last", NEW, 150 },
    { "replaces the last", NEW, 151, to(5, 1, { 65 }, { dropped = 65 }) },
    { "drops the last from the middle", 99, 600, to(3, 3, { 93, 28, 65 }, { dropped = 65 }) },
    { "drops the last from the top", NEW, 901, to(1, 5, { 41, 17, 93, 28, 65 }, { dropped = 65 }) },
  })

  cases("keeping the best score", STANDARD, { cumulative = BEST }, {
    { "ignores a much lower score", 93, 7, 3 },
    { "ignores a slightly lower score", 17, 699, 2 },
    { "ignores an equal score", 28, 300, 4 },
    { "ignores the leader's equal score", 41, 900, 1 },
    { "ignores the last one's lower score", 65, 149, 5 },
    { "records one more in place", 93, 501, to(3, 0, {}) },
    { "records a fraction more in place", 65, 150.25, to(5, 0, {}) },
    { "records the leader's new best", 41, 950, to(1, 0, {}) },
    { "stays behind an equal score", 28, 500, to(4, 0, {}) },
    { "climbs one place", 28, 501, to(3, 1, { 93 }) },
    { "climbs up to a tie", 28, 900, to(2, 2, { 17, 93 }) },
    { "climbs from last to first", 65, 6000, to(1, 4, { 41, 17, 93, 28 }) },
  })

  cases("adding scores up", STANDARD, { cumulative = { true } }, {
    { "adds a single point", 93, 1, to(3, 0, {}, { total = 501 }) },
    { "adds a fraction", 65, 0.25, to(5, 0, {}, { total = 150.25 }) },
    { "adds to the leader", 41, 35, to(1, 0, {}, { total = 935 }) },
    { "stays behind an equal total", 28, 200, to(4, 0, {}, { total = 500 }) },
    { "climbs by the total", 28, 201, to(3, 1, { 93 }, { total = 501 }) },
    { "adds a score equal to the total", 93, 500, to(1, 2, { 41, 17 }, { total = 1000 }) },
    { "adds a huge score", 65, 9000000000001, to(1, 4, { 41, 17, 93, 28 }, { total = 9000000000151 }) },
  })

  cases("among equal scores", { 800, 400, 400, 400, 200 }, { capacity = { UNSET, 6 }, min_score = LOW }, {
    { "joins behind all of them", NEW, 400, to(5, 1, { 65 }) },
    { "passes all of them in order", NEW, 401, to(2, 4, { 17, 93, 28, 65 }) },
  })

  cases("for a tied member", { 800, 400, 400, 400, 200 }, { cumulative = BEST }, {
    { "keeps the place on a repeat", 93, 400, 3 },
    { "breaks the tie", 28, 401, to(2, 2, { 17, 93 }) },
  })

  cases("with a capacity of 1", { 500 }, { capacity = { 1 }, min_score = LOW }, {
    { "keeps the holder on a tie", NEW, 500 },
    { "replaces the holder", NEW, 501, to(1, 1, { 41 }, { dropped = 41 }) },
  })

  cases("with a capacity of 0", {}, { capacity = { 0 }, min_score = LOW }, {
    { "takes nobody", NEW, 500 },
  })

  cases("with more entries than capacity", STANDARD, { capacity = { 3 }, min_score = LOW }, {
    { "refuses a newcomer who would land past it", NEW, 400 },
    { "drops one for a newcomer", NEW, 600, to(3, 3, { 93, 28, 65 }, { dropped = 65 }) },
    { "gives the stored rank for zero", 65, 0, 5 },
  })

  cases("with members past capacity, keeping the best", STANDARD, { capacity = { 3 }, cumulative = BEST }, {
    { "gives the stored rank for a lower score", 28, 250, 4 },
    { "refuses a best that stays past it", 65, 350 },
    { "lets a member climb inside", 28, 600, to(3, 1, { 93 }, { dropped = 65 }) },
    { "drops one when a member stays in place", 17, 750, to(2, 0, {}, { dropped = 65 }) },
  })

  cases("with members past capacity, adding up", STANDARD, { capacity = { 3 }, cumulative = { true } }, {
    { "refuses a total that stays past it", 65, 200 },
    { "lets the last climb inside", 65, 400, to(3, 2, { 93, 28 }, { total = 550, dropped = 28 }) },
  })

  describe("on long boards", function()
    for _, size in ipairs({ { 100 }, { 101, 101 }, { 300, 300 } }) do
      local count, capacity = size[1], size[2]
      for _, cumulative in ipairs({ false, true }) do
        it("holds " .. count .. " entries, cumulative " .. tostring(cumulative), function()
          for _, min_score in ipairs({ false, 20 }) do
            local options = { capacity = capacity, cumulative = cumulative, min_score = min_score or nil }
            local board = board_of(options, long_entries(count - 1))
            accepts(board, 7, 50, 9001, to(count, 0, {}))
            refuses(board, 8, 50, 9002, nil)
            accepts(board, 8, 51, 9003, to(count, 1, { 7 }, { dropped = 7 }))
            accepts(board, 8, 60, 9004, to(count, 0, {}, { total = cumulative and 111 or 60 }))
            local passed = range(1001, 999 + count)
            passed[count] = 8
            accepts(board, 9, 200000, 9005, to(1, count, passed, { dropped = 8 }))
          end
        end)
      end
    end
  end)

  it("stores the time as given, even zero, a fraction or none", function()
    local board = board_of({}, entries_of(STANDARD))
    accepts(board, 93, 510, 0, to(3, 0, {}))
    accepts(board, 93, 520, 12.75, to(3, 0, {}))
    accepts(board, 93, 530, nil, to(3, 0, {}))
    accepts(board, NEW, 5, nil, to(6, 0, {}))
  end)

  it("adds fractions without rounding", function()
    local board = board_of({ cumulative = true }, entries_of({ 11.25, 10.75 }))
    accepts(board, 17, 0.75, 9500, to(1, 1, { 41 }, { total = 11.5 }))
  end)

  it("keeps counting a large revision", function()
    accepts(board_of({ revision = 4294967295 }), NEW, 5, 9500, to(1, 0, {}))
  end)

  it("starts a dropped player afresh and remembers no refused score", function()
    local board = board_of({ capacity = 2, min_score = 100, cumulative = true })
    refuses(board, "ann", 60, 10, nil)
    refuses(board, "ann", 60, 10, nil)
    accepts(board, "ann", 110, 10, to(1, 0, {}))
    accepts(board, "ann", 110, 10, to(1, 0, {}, { total = 220 }))
    accepts(board, "Ann", 300, 11, to(1, 1, { "ann" }))
    accepts(board, "cy", 250, 12, to(2, 1, { "ann" }, { dropped = "ann" }))
    refuses(board, "ann", 200, 13, nil)
    accepts(board, "ann", 260, 14, to(2, 1, { "cy" }, { dropped = "cy" }))
    board.frozen = true
    refuses(board, "ann", 70, 15, 2)
    board.frozen = false
    accepts(board, "ann", 70, 16, to(1, 1, { "Ann" }, { total = 330 }))
  end)

  it("shares nothing between calls or boards", function()
    local one, other = board_of({ capacity = 1 }, entries_of({ 500 })), board_of({})
    local first = accepts(one, NEW, 600, 20, to(1, 1, { 41 }, { dropped = 41 }))
    accepts(other, NEW, 30, 21, to(1, 0, {}))
    refuses(one, NEW, 600, 22, 1)
    accepts(one, NEW, 610, 23, to(1, 0, {}))
    assert.same({ gained = 1, overtaken = { 41 }, dropped = 41 }, first)
    assert.same({ { id = NEW, score = 30, at = 21 } }, other.entries)
  end)
end)
