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

  it("never lowers the claimed tiers of a retired achievement", function()
    mock.field(require("core.config"), "rows", function()
      return {
        { id = "racer", stat = "races", legacy_bit = 0, retired = true,
          tiers = { { goal = 2, points = 5 }, { goal = 9, points = 10 } } },
      }
    end)
    local player = new_player({ mask = 1, got = 0 }, { races = 9 }, { racer = 2 })
    legacy.import(player)
    assert.same({ racer = 2 }, player.achievements)
  end)
end)
