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

  it("keeps the old record when the refund cannot be sent", function()
    local player = new_player({ shop_points = 50 })
    mail_down = true
    pcall(legacy.import, player)
    assert.same({ shop_points = 50 }, player.ach)
    mail_down = false
    legacy.import(player)
    assert.is_nil(player.ach)
    assert.same({ { { id = "gems", count = 5 } } }, sent)
  end)
end)
