-- Declarative mocks, and when each ends.
describe("mock.module", function()
  for _, name in ipairs({ "first", "second" }) do
    it("reaches a module that is loaded under it: " .. name, function()
      mock.module("bank", { name = name })
      assert.equal(name, require("reward").pay())
    end)
  end

  it("leaves nothing stale", function() assert.equal("real", require("reward").pay()) end)

  it("reaches a loaded module through mock.fresh", function()
    mock.module("bank", { name = "fake" })
    assert.equal("real", require("reward").pay())
    assert.equal("fake", mock.fresh("reward").pay())
  end)

  it("reaches a module that the test reloads", function()
    assert.equal("real", require("reward").pay())
    mock.module("bank", { name = "fake" })
    package.loaded.reward = nil
    assert.equal("fake", require("reward").pay())
  end)

  it("leaves nothing stale then either", function() assert.equal("real", require("reward").pay()) end)
end)

describe("a mock lasts", function()
  local config = setmetatable({ rate = 1 }, { __index = { inherited = true }, __newindex = error })

  describe("for a block", function()
    mock.global("SERVER", "test")
    lazy_setup(function() mock.field(config, "rate", 2) end)

    describe("and for a test", function()
      setup(function() mock.field(config, "rate", 3) end)
      before_each(function() mock.field(config, "inherited", false) end)
      after_each(function() assert.is_false(config.inherited) end)
      teardown(function() assert.is_true(config.inherited) end)
      it("with its hooks", function()
        mock.global("SERVER", nil)
        assert.is_nil(rawget(_G, "SERVER"))
      end)
    end)

    it("though an inner block ended first", function()
      assert.same({ "test", 2 }, { rawget(_G, "SERVER"), config.rate })
    end)
  end)

  insulate("in an insulated block", function()
    mock.global("SERVER", "insulated")
    expose("that exposes", function() end)
  end)

  it("no longer", function()
    assert.is_nil(rawget(_G, "SERVER"))
    assert.is_nil(rawget(config, "inherited"))
    assert.equal(1, config.rate)
  end)
end)

describe("mock.clock", function()
  local real_time, reward = os.time, nil

  it("moves only when told", function()
    local clock = mock.clock(86400)
    reward = mock.fresh("reward")
    assert.same({ 86400, "1970-01-02", 0 }, { reward.now(), os.date("!%Y-%m-%d"), os.clock() })
    clock.advance(1.5)
    clock:advance(60)
    assert.same({ 86461, 61.5 }, { os.time(), os.clock() })
    clock:set({ year = 2030, month = 5, day = 6, hour = 7 })
    assert.equal("2030-05-06 07", os.date("%Y-%m-%d %H"))
    assert.equal("1970", os.date("!%Y", 0))
  end)

  it("reaches a module that kept an earlier clock's function", function()
    mock.clock(5)
    assert.equal(5, reward.now())
  end)

  it("ends", function() assert.equal(real_time, os.time) end)
end)

it("names a misuse", function()
  assert.error_matches(function() mock.module("bank") end, "usage: mock.module")
  assert.error_matches(function() mock.field(nil, "x", 1) end, "usage: mock.field")
  assert.error_matches(function() mock.clock("noon") end, "usage: mock.clock")
end)
