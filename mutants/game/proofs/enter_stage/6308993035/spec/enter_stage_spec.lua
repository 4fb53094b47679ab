local calendar = require("core.calendar")
local E = require("core.errcode")

describe("stage.enter", function()
  local TODAY = 20000
  local NOW = calendar.start_of(TODAY) + 3600
  local stage, player, row

  before_each(function()
    mock.clock(NOW)
    row = { id = 21, campaign = "story", stamina = 6 }
    mock.module("service.realm", { id = 1, opened_at = NOW - 30 * 86400 })
    mock.module("config.stage", { { id = 13, campaign = "story", stamina = 4 }, row })
    mock.module("config.campaign", { { id = "story", start_at = NOW - 10 * 86400, days = 100 } })
    mock.fresh("core.config")
    mock.fresh("campaign.schedule")
    mock.fresh("core.router")
    stage = mock.fresh("campaign.stage")
    player = { id = 7, level = 10, stamina = 60, stages = {}, heroes = {} }
    for id = 101, 106 do
      player.heroes[id] = { level = 1 }
    end
  end)

  it("checks the sixth hero", function()
    row.team_size = 6
    local reply, err = stage.enter(player, 21, { 101, 102, 103, 104, 105, 999 })
    assert.is_nil(reply)
    assert.equal(E.BAD_TEAM, err)
  end)
end)
