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

  it("keeps waiting rewards when got has a bit of a locked achievement", function()
    local player = new_player({ mask = 1 + 4, got = 16 })
    assert.equal(2, legacy.import(player))
    assert.same({ founder = 1 }, player.achievements)
    assert.same({ { { id = "gems", count = 90 } } }, sent)
  end)
end)
