-- Values too large, deep or tangled for a simple walk, and modules that are or are not the harness's.
local function message_of(assertion, ...)
  local ok, raised = pcall(assertion, ...)
  assert.is_false(ok)
  return tostring(raised)
end

it("compares a chain deeper than any stack", function()
  local function chain(last)
    for _ = 1, 30000 do last = { last } end
    return last
  end
  assert.same(chain(1), chain(1))
  assert.matches("(30000 keys deep): expected 1, got 2", message_of(assert.same, chain(1), chain(2)), 1, true)
end)

it("compares tables that all hold each other", function()
  local function clique()
    local nodes = {}
    for i = 1, 30 do nodes[i] = {} end
    for i = 1, 30 do
      for j = 1, 30 do nodes[i][j] = nodes[j] end
    end
    return nodes
  end
  local left, right = clique(), clique()
  assert.same(left, right)
  right[30].extra = true
  assert.matches("[30].extra: expected nil, got true", message_of(assert.same, left, right), 1, true)
end)

it("shows the difference in a long list briefly", function()
  local left, right = {}, {}
  for i = 1, 20000 do left[i], right[i] = i, i end
  right[19999] = "odd"
  local message = message_of(assert.same, left, right)
  assert.matches("*[19999] = 'odd'", message, 1, true)
  assert.is_true(#message < 3000)
end)

it("finds the difference in long strings", function()
  local text = ("x"):rep(100000)
  local message = message_of(assert.equal, text .. "a", text .. "b")
  assert.matches("First difference at byte 100001: expected 'a', got 'b'", message, 1, true)
  assert.is_true(#message < 9000)
end)

it("shows numbers that differ differently", function()
  assert.matches("0.30000000000000004", message_of(assert.equal, 0.3, 0.1 + 0.2), 1, true)
end)

it("prefers the project's own module, and never an installed busted", function()
  assert.equal("world", require("say").channel)
  assert.equal(assert, require("luassert"))
  assert.equal(it, require("busted").it)
  assert.error_matches(function() require("busted.core") end, "'busted.core' is not part of the built-in", 1, true)
end)
