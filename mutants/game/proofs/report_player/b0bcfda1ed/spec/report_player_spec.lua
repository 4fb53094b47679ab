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
  it("refuses a repeat against a target muted in the past", function()
    target.chat = { strikes = 1, muted_until = NOW - 100 }
    assert.same({ muted = false }, (report(1)))
    local reply, err = report(1)
    assert.is_nil(reply)
    assert.equal(E.TOO_FAST, err)
    assert.equal(1, #target.chat.reports)
  end)
end)
