describe("task.tracker.advance", function()
  local NOW = 1700000000
  local tracker, player, pushes

  local function task(id, progress, state, deadline)
    return { id = id, progress = progress, state = state or "active", deadline = deadline }
  end

  local function given(rows, list)
    mock.clock(NOW)
    pushes = {}
    player = { id = 77, bag = {}, tasks = { list = list } }
    mock.module("config.task", rows)
    mock.module("core.config", mock.fresh("core.config"))
    mock.module("core.event", { on = function() end, emit = function() end })
    mock.module("core.router", { register = function() end })
    mock.field(require("core.rpc"), "send", function() end)
    mock.field(require("service.push"), "to_player", function(_, _, body)
      pushes[#pushes + 1] = body
    end)
    tracker = mock.fresh("task.tracker")
  end

  it("keeps the record of an auto-claim task", function()
    given({ { id = 1, trigger = "combo", mode = "best", goal = 30, auto_claim = true, items = { { id = "ore", count = 2 } } } }, { task(1, 20) })
    assert.equal(0, tracker.advance(player, "combo", nil, 5))
    assert.same({ task(1, 20) }, player.tasks.list)
    assert.same({}, pushes)
  end)
end)
