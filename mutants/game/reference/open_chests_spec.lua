local saved = {}

-- With no module given, the next `require` loads the real one afresh.
local function mock(name, module)
  saved[name] = saved[name] or { package.loaded[name] }
  package.loaded[name] = module
end

local function restore()
  for name, entry in pairs(saved) do
    package.loaded[name] = entry[1]
  end
  saved = {}
end

local calls

local function recorder(name)
  calls[name] = {}
  return function(...)
    table.insert(calls[name], { ... })
  end
end

local function with(base, fields)
  for name, value in pairs(fields or {}) do
    base[name] = value
  end
  return base
end

describe("open_chests", function()
  local E = require("core.errcode")
  local now, room, open = 1000, true, nil

  local function player(ids, fields)
    local list = { { id = 204, state = "done" } }
    for _, id in ipairs(ids) do
      list[#list + 1] = { id = id, state = "claimed" }
    end
    return with({ tasks = { list = list, chests = {} } }, fields)
  end

  before_each(function()
    calls, room = {}, true
    mock("core.clock", { now = function() return now end })
    mock("core.router", { register = function() end })
    mock("service.bag", { add = recorder("add"), has_room = function() return room end })
    mock("task.activity")
    open = require("task.activity").open_chests
  end)
  after_each(restore)

  it("opens a chest at its exact points, once", function()
    assert.same({ nil, E.NOTHING_TO_CLAIM }, { open(player({ 202 })) })
    local p = player({ 101, 201 })
    assert.same({ opened = { 1 }, points = 20, to_next = 40 }, open(p))
    assert.same({ true }, p.tasks.chests)
    assert.same({ tasks = true }, p.dirty)
    assert.same({ nil, E.NOTHING_TO_CLAIM }, { open(p) })
  end)

  it("merges items and passes over the pass chest", function()
    local p = player({ 201, 202, 203, 204 })
    assert.same({ opened = { 1, 2, 4 }, points = 100 }, open(p))
    assert.same({ true, true, [4] = true }, p.tasks.chests)
    local items = { { id = "potion", count = 5 }, { id = "ore", count = 17 }, { id = "summon_scroll", count = 1 } }
    assert.same({ { p, items, "activity" } }, calls.add)
  end)

  it("gives a running pass its bonus and its chest", function()
    local p = player({ 202, 204, 301 }, { pass_until = now + 1 })
    p.tasks.chests[1] = true
    assert.same({ opened = { 2, 3 }, points = 82, to_next = 18 }, open(p))
    p = player({ 202, 204, 301 }, { pass_until = now })
    assert.same({ opened = { 1, 2 }, points = 75, to_next = 25 }, open(p))
  end)

  it("opens nothing into a full bag", function()
    local p = player({ 204 })
    room = false
    assert.same({ nil, E.BAG_FULL }, { open(p) })
    assert.same(player({ 204 }), p)
    assert.same({}, calls.add)
  end)

  it("merges without changing what the next player gets", function()
    open(player({ 201, 204 }))
    open(player({ 201 }))
    assert.same({ { id = "potion", count = 2 } }, calls.add[2][2])
  end)

  it("does not blame the bag when nothing is due", function()
    room = false
    assert.same({ nil, E.NOTHING_TO_CLAIM }, { open(player({ 202 })) })
  end)
end)
