describe("battle finish", function()
  local NOW = 1700000000
  local handlers, player, verdict, events, on_event
  local function finish()
    return handlers.finish(player, { stage = 12, replay = "tape" })
  end
  before_each(function()
    mock.clock(NOW)
    mock.module("core.router", { register = function() end })
    verdict, events, on_event = { won = true, fallen = 0 }, {}, nil
    mock.field(require("core.rpc"), "call", function() return verdict end)
    mock.field(require("core.event"), "emit", function(name, who, ...)
      events[#events + 1] = { name, ... }
      if on_event then on_event(name, who) end
    end)
    handlers = mock.fresh("campaign.battle")
    player = { id = 7, level = 10, exp = 0, gold = 1000, gems = 3, stamina = 20,
      stages = { [12] = { stars = 0, tries = 3 } },
      battle = { stage = 12, team = { 1 }, started_at = NOW - 10 } }
  end)
  it("gives full exp when farming", function()
    player.level = 40
    player.stages[12].stars = 3
    assert.equal(116, finish().gold)
    assert.equal(45, player.exp)
  end)
end)
