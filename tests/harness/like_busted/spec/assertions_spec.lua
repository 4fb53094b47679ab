-- Every assertion holds where it should, fails where it should, and is reversed by `not`.
require("busted.runner")()

local function raise() error("out of gold") end
local function ring(value)
  local node = { value = value }
  node.next = { next = node }
  return node
end
local function count(...) return { n = select("#", ...), ... } end
local unpack = table.unpack or unpack
local always_equal = { __eq = function() return true end }

for _, case in ipairs({
  { "same", count({ 1, { a = false } }, { 1, { a = false } }), count({ 1, { a = false } }, { 1, {} }) },
  { "same", count(nil, nil), count({}, { false }) },
  { "same", count(ring(1), ring(1)), count(ring(1), ring(2)) },
  { "same", count({ a = 1 }, setmetatable({}, { __index = { a = 1 } })),
    count(setmetatable({ 1 }, always_equal), setmetatable({ 2 }, always_equal)) },
  { "equal", count("a", "a"), count({}, {}) },
  { "equals", count(1, 1.0), count(0 / 0, 0 / 0) },
  { "true", count(true), count(1) },
  { "false", count(false), count(nil) },
  { "truthy", count(0), count(nil) },
  { "falsy", count(nil), count("") },
  { "nil", count(), count(false) },
  { "boolean", count(false), count(nil) },
  { "number", count(1), count("1") },
  { "string", count(""), count(1) },
  { "table", count({}), count(print) },
  { "function", count(print), count({}) },
  { "thread", count(coroutine.create(raise)), count(raise) },
  { "near", count(10, 10.5, 0.5), count(10, 10.6, 0.5) },
  { "matches", count("^g%a+$", "gold"), count("g.ld", "gold", 1, true) },
  { "unique", count({ {}, {} }), count({ {}, {} }, true) },
  { "error", count(raise), count(count) },
  { "errors", count(raise, "out of gold"), count(raise, "gold") },
  { "error", count(function() error({ code = 1 }) end, { code = 1 }), count(function() error({}) end, { 1 }) },
  { "error_matches", count(raise, "gold$"), count(raise, "^gold") },
  { "returned_arguments", count(2, nil, nil), count(2, nil) },
}) do
  local name, holding, failing = case[1], case[2], case[3]
  it(name, function()
    local function passes(prefix, arguments)
      return (pcall(assert[prefix .. name], unpack(arguments, 1, arguments.n)))
    end
    assert(passes("is_", holding) and passes("is_not_", failing), "a true assertion failed")
    assert(not passes("is_", failing) and not passes("is_not_", holding), "a false assertion passed")
  end)
end

it("takes any spelling", function()
  assert.are.Not.same(1, 2)
  assert.IS_NOT_NIL(1)
  assert.equals.Not.no(1, 1)
  assert.does.has_no.error.match(raise, "silver")
  assert.array({ 1, nil, 3 }).has.holes()
end)

it("gives values back", function()
  assert.same({ 1, "two" }, { assert(1, "two") })
  assert.same({ "12", "3" }, { assert.matches("(%d+)/(%d)", "12/3") })
  assert.equal("out of gold", (assert.has_error(raise)))
end)

it("refuses a flag in place of a position", function()
  assert.has_error(function() assert.matches("a", "a", true) end)
end)

it("puts the caller's message first", function()
  assert.error_matches(function() assert.equal(1, 2, "prices differ") end, "spec.lua:%d+: prices differ\nExpected obj")
  assert.error_matches(function() assert.message("no gold").is_true(false) end, ": no gold\n")
end)

it("registers and unregisters an assertion", function()
  require("say"):set("assertion.affords.positive", "%s cannot pay %s")
  assert.has_error(function() assert.affords(2, 1) end, "luassert: unknown modifier/assertion: 'affords'")
  require("luassert"):register("assertion", "affords", function(_, given) return given[1] >= given[2] end,
    "assertion.affords.positive")
  assert.affords(2, 1)
  assert.not_affords(1, 2)
  assert.error_matches(function() assert.affords(1, 2) end, "(number) 1 cannot pay (number) 2", 1, true)
  assert:unregister("assertion", "affords")
  assert.has_error(function() assert.affords(2, 1) end)
end)

it("reverts formatters, parameters and stubs to a snapshot", function()
  local snapshot, shop = assert:snapshot(), { buy = raise }
  assert:add_formatter(require("luassert.formatters.binarystring"))
  assert:set_parameter("TableFormatLevel", 9)
  stub(shop, "buy")
  assert.matches("^Binary string length; 2 bytes\n68 69 ", assert:format({ "hi" })[1])
  snapshot:revert()
  assert.same({ "(string) 'hi'", 3, raise },
    { assert:format({ "hi" })[1], assert:get_parameter("TableFormatLevel"), shop.buy })
end)
