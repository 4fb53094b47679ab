-- Replaces a collaborator's function, and returns the list of its calls' arguments.
local function capture(module, name, answer)
  local calls = {}
  mock.field(require(module), name, function(...)
    calls[#calls + 1] = { ... }
    if answer then
      return answer(...)
    end
  end)
  return calls
end

describe("summary.summarize", function()
  local summary

  local function row(id, group, tiers, flag)
    local result = { id = id, group = group, stat = id .. "_stat", tiers = {} }
    for i, tier in ipairs(tiers) do
      result.tiers[i] = { goal = tier[1], points = tier[2] }
    end
    if flag then
      result[flag] = true
    end
    return result
  end

  before_each(function()
    capture("core.router", "register")
    mock.module("config.achievement", {
      row("a", "combat", { { 10, 5 }, { 100, 10 }, { 1000, 25 } }),
      row("b", "combat", { { 1, 5 }, { 50, 20 } }),
      row("c", "world", { { 3, 15 }, { 9, 4 } }, "hidden"),
      row("d", "world", { { 1, 30 } }, "retired"),
      row("e", "world", { { 3, 15 }, { 12, 35 } }, "hidden"),
      row("f", "world", { { 3, 7 } }),
      row("g", "tiny", { { 4, 1 } }, "retired"),
    })
    summary = mock.fresh("achievement.summary")
  end)

  it("sums all visible rows, and the earlier row wins a tie", function()
    local player = {
      stats = { a_stat = 400, b_stat = 50, c_stat = 2, e_stat = 3, f_stat = 1 },
      achievements = { a = 1, e = 1 },
    }
    assert.same({
      points = 20, possible = 122, percent = 16, completed = 1,
      claimable = { { id = "a", tiers = 1 }, { id = "b", tiers = 2 } },
      closest = { id = "a", percent = 33 },
    }, summary.summarize(player))
  end)

  it("keeps to one group, and picks a later row that is further along", function()
    local player = { stats = { a_stat = 7, b_stat = 49, f_stat = 3 }, achievements = { b = 1 } }
    assert.same({
      points = 5, possible = 65, percent = 7, completed = 0, claimable = {},
      closest = { id = "b", percent = 97 },
    }, summary.summarize(player, "combat"))
  end)

  it("measures an unreached first tier from zero", function()
    local player = { stats = { c_stat = 9, d_stat = 5, f_stat = 2 }, achievements = { c = 2, d = 1 } }
    assert.same({
      points = 49, possible = 56, percent = 87, completed = 2, claimable = {},
      closest = { id = "f", percent = 66 },
    }, summary.summarize(player, "world"))
  end)

  it("gives zeros when nothing is visible", function()
    assert.same({ points = 0, possible = 0, percent = 0, completed = 0, claimable = {} },
      summary.summarize({ stats = {}, achievements = {} }, "tiny"))
  end)
end)
