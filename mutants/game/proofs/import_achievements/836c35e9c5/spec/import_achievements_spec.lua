describe("achievement.legacy.import", function()
  local legacy, sent, mail_down

  local function new_player(ach, stats, achievements)
    return { id = 42, ach = ach, stats = stats or {}, achievements = achievements or {} }
  end

  before_each(function()
    sent, mail_down = {}, false
    mock.module("core.event", { on = function() end, emit = function() end })
    mock.module("service.mail", {
      send = function(_, _, items)
        if mail_down then
          error("mail service unavailable")
        end
        sent[#sent + 1] = items
      end,
    })
    legacy = mock.fresh("achievement.legacy")
  end)

  it("imports only counters that the sheet maps", function()
    local player = new_player({ counters = { killNum = 4, beta_days = 12, secrets_found = 5 } })
    legacy.import(player)
    assert.same({ kills = 4 }, player.stats)
  end)
end)
