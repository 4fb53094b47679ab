-- Replaces a collaborator for one test and returns the list of its calls' arguments.
local function record(module, name, answer)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = { ... }
    if answer then
      return answer(...)
    end
  end)
  return calls
end

describe("the arena season's minute tick", function()
  local DAY = 86400
  local FRIDAY = 1727989200 -- the start of game day 20000
  local NOW = FRIDAY + 10800
  local saves, pushes, alerts, payouts, boards, paid

  -- Loads the module over a saved season and returns its tick.
  local function load_season(saved)
    local tick
    record("core.db", "get", function() return saved end)
    record("core.event", "on", function(name, listener)
      if name == "minute" then tick = listener end
    end)
    mock.fresh("ranking.season")
    return tick
  end

  local function entries()
    return { { id = 7, score = 300 } }
  end

  before_each(function()
    mock.clock(NOW)
    saves = record("core.db", "set")
    pushes = record("service.push", "to_room")
    alerts = record("core.rpc", "send")
    payouts = record("ranking.payout", "pay_season", function() return paid end)
    boards = {}
    local new = require("ranking.board").new
    record("ranking.board", "new", function(...)
      boards[#boards + 1] = new(...)
      return boards[#boards]
    end)
  end)

  it("warns exactly an hour before the end", function()
    load_season({ id = 3, state = "running", due_at = NOW + 3600 })()
    assert.same({ { "world", "season_ending", { id = 3, left = 3600 } } }, pushes)
    assert.same({ { "season", "arena",
      { id = 3, state = "running", due_at = NOW + 3600, warned = true, entries = {} } } }, saves)
  end)

  it("freezes the board until half an hour after the scheduled end", function()
    load_season({ id = 3, state = "running", warned = true, due_at = NOW - 100 })()
    assert.same({ { "season", "arena",
      { id = 3, state = "frozen", due_at = NOW + 1700, warned = true, entries = {} } } }, saves)
    assert.is_true(boards[1].frozen)
    assert.same({}, pushes)
  end)

  it("pays out and rests until Monday", function()
    paid = 1
    load_season({ id = 3, state = "frozen", due_at = NOW, failures = 2, entries = entries() })()
    assert.same({ { 3, entries() } }, payouts)
    assert.same({ { "season", "arena",
      { id = 3, state = "resting", due_at = FRIDAY + 3 * DAY, entries = entries() } } }, saves)
    assert.same({}, alerts)
  end)

  it("starts the next season on an empty board after the rest", function()
    load_season({ id = 3, state = "resting", warned = true, due_at = NOW - 5, entries = entries() })()
    assert.same({ { "season", "arena",
      { id = 4, state = "running", due_at = FRIDAY + 13 * DAY, entries = {} } } }, saves)
    assert.same({ { "world", "season_started", { id = 4, ends_at = FRIDAY + 13 * DAY } } }, pushes)
    assert.equal(boards[2].entries, saves[1][3].entries)
    assert.equal(200, boards[2].capacity)
  end)
end)
