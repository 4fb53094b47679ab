local Moderation = require("chat.moderation")
local E = require("core.errcode")
local push = require("service.push")
local HOUR, DAY, WEEK = 3600, 86400, 604800
local RESET = 1699995600
local NOW = RESET - 10 * HOUR

describe("Moderation:report", function()
  local time, target
  local function report(id, level)
    return Moderation:report({ id = id, level = level or 1, chat = {} }, target)
  end
  before_each(function()
    time = mock.clock(NOW)
    target = { id = 99, level = 10, chat = {} }
    mock.field(push, "to_player", function() end)
  end)
  it("mutes on a single report that reaches the threshold", function()
    mock.field(Moderation, "threshold", 2)
    assert.same({ muted = true }, (report(1, 30)))
    assert.equal(NOW + 600, target.chat.muted_until)
  end)
end)
