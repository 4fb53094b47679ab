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

  it("keeps the highest value of a statistic that two achievements share", function()
    mock.field(require("core.config"), "rows", function()
      return {
        { id = "slayer", stat = "kills", legacy_bit = 0, tiers = { { goal = 100, points = 10 } } },
        { id = "hunter", stat = "kills", legacy_bit = 1, tiers = { { goal = 10, points = 5 } } },
      }
    end)
    local player = new_player({ mask = 3 })
    assert.equal(2, legacy.import(player))
    assert.same({ kills = 100 }, player.stats)
  end)
end)
