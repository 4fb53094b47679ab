local E = require("core.errcode")

describe("chat.send", function()
  local DAY = 86400
  local RESET = 19700 * DAY - 3 * 3600
  local NOW = RESET + 7 * 3600
  local router, now, player, target, channels, filter, pushes

  before_each(function()
    now, pushes = NOW, {}
    filter = function(text) return text end
    channels = {
      { id = "world", min_level = 12, cooldown = 15, max_chars = 60, free_per_day = 5 },
      { id = "guild", min_level = 1, cooldown = 2, max_chars = 120 },
      { id = "whisper", min_level = 5, cooldown = 1, max_chars = 120 },
    }
    mock.module("config.chat_channel", channels)
    mock.fresh("core.config")
    mock.field(mock.fresh("core.clock"), "now", function() return now end)
    router = mock.fresh("core.router")
    mock.fresh("core.db").connect({ get = function() end, set = function() end })
    mock.fresh("core.rpc").connect({
      call = function(_, _, _, text) return filter(text) end,
      send = function(_, service, _, room, _, body)
        if service == "gate" then table.insert(pushes, { room = room, body = body }) end
      end,
    })
    mock.fresh("core.event")
    local players = mock.fresh("model.player")
    mock.fresh("service.bag")
    mock.fresh("service.push")
    mock.fresh("chat.channel")
    player, target = players.load(21), players.load(34)
    player.level, player.guild_id = 20, 42
  end)

  local function on(channel, text)
    return { channel = channel, text = text or "hi", to = 34 }
  end

  local function refused(code, request)
    pushes = {}
    local reply, err = router.dispatch("chat.send", player, request)
    assert.is_nil(reply)
    assert.equal(code, err)
    assert.same({}, pushes)
  end

  local function delivered(request, room, shown)
    pushes, shown = {}, shown or request.text
    local reply, err = router.dispatch("chat.send", player, request)
    assert.is_nil(err)
    assert.same({ text = shown }, reply)
    assert.same({ { room = room, body = { from = 21, text = shown, at = now } } }, pushes)
  end

  it("does not restore what the filter removed", function()
    filter = function() return "" end
    delivered(on("world", "darn"), "world", "")
  end)
end)
