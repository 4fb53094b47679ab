local NOW, HOUR = 1700000000, 3600
describe("idle income", function()
  local login, pushes, grants, exp
  before_each(function()
    pushes, grants, exp = {}, {}, 0
    mock.clock(NOW)
    mock.module("core.event", { on = function(name, f) if name == "login" then login = f end end })
    mock.module("core.config", mock.fresh("core.config"))
    mock.module("service.mail", { send = function() end })
    mock.module("service.bag", { add = function(_, items) grants[#grants + 1] = items end })
    mock.module("service.push", { to_player = function(_, _, body) pushes[#pushes + 1] = body end })
    mock.module("model.player", { add_exp = function(_, n) exp = exp + n end })
    mock.fresh("reward.idle")
  end)
  local function settle(seconds, p)
    p.id, p.gold, p.level, p.exp = 42, 0, 1, 0
    p.logout_at = seconds and NOW - seconds
    login(p)
    return p
  end
  it("pays the pass bonus through the VIP cap", function()
    assert.equal(9000, settle(12 * HOUR, { vip = 2, pass_until = NOW + HOUR }).gold)
  end)
end)
