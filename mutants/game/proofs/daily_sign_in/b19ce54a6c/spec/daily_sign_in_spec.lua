local HOUR, DAY = 3600, 86400
local REALM, TODAY = 8 * HOUR, 20000
local RESET = TODAY * DAY - 3 * HOUR
local NOW = RESET + 7 * HOUR

describe("daily sign-in", function()
  local sign_in, E, now, tick

  before_each(function()
    now, tick = NOW, 0
    mock.field(require("core.clock"), "now", function()
      local time = now
      now = now + tick
      return time
    end)
    mock.field(require("core.rpc"), "send", function() end)
    mock.field(require("core.event"), "emit", function() end)
    mock.field(require("core.router"), "register", function() end)
    E = require("core.errcode")
    sign_in = mock.fresh("reward.sign_in").sign_in
  end)

  local function newcomer()
    return { id = 42, bag = {}, sign_in = {} }
  end

  local function assert_refused(player, code)
    local reply, err = sign_in(player)
    assert.is_nil(reply)
    assert.equal(code, err)
  end

  it("pays into a full bag", function()
    local player = newcomer()
    for i = 1, require("config.const").bag_slots do
      player.bag["item_" .. i] = 1
    end
    assert.equal(1, sign_in(player).streak)
    assert.equal(3, player.bag.potion)
  end)
end)
