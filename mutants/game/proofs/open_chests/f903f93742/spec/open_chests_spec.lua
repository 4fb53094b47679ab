describe("activity.open_chests", function()
  local NOW = 1700000000
  local activity, sheets

  local function item(id, count)
    return { id = id, count = count }
  end

  local function new_player(task_ids, pass_until)
    local player = { id = 7, pass_until = pass_until, bag = {}, tasks = { list = {}, chests = {} } }
    for i, id in ipairs(task_ids) do
      player.tasks.list[i] = { id = id, state = "claimed" }
    end
    return player
  end

  before_each(function()
    sheets = {
      task = {
        { id = 201, daily = true, activity = 20 },
        { id = 202, daily = true, activity = 10 },
        { id = 203, daily = true, activity = 30 },
        { id = 204, daily = true, activity = 40 },
        { id = 301, time_limit = 1800, activity = 25 },
      },
      activity_chest = {
        { id = 1, points = 20, items = { item("potion", 2) } },
        { id = 2, points = 60, items = { item("ore", 5), item("potion", 3) } },
        { id = 3, points = 80, pass_only = true, items = { item("crystal", 4) } },
        { id = 4, points = 100, items = { item("scroll", 1), item("ore", 12) } },
      },
    }
    mock.module("core.clock", { now = function() return NOW end })
    mock.module("core.rpc", { send = function() end })
    mock.module("core.config", {
      rows = function(sheet) return sheets[sheet] end,
      get = function(sheet, id)
        for _, row in ipairs(sheets[sheet]) do
          if row.id == id then return row end
        end
      end,
    })
    mock.fresh("core.router")
    mock.fresh("service.bag")
    activity = mock.fresh("task.activity")
  end)

  it("marks the tasks for saving when another section is already dirty", function()
    local player = new_player({ 201 })
    player.dirty = { base = true }
    activity.open_chests(player)
    assert.is_true(player.dirty.tasks)
  end)
end)
