-- The order in which blocks, hooks and tests run.
local log = {}
local function note(word)
  return function() log[#log + 1] = word end
end
local function taken()
  local text = table.concat(log, " ")
  log = {}
  return text
end

describe("outer", function()
  note("body")()
  lazy_setup(note("lazy"))
  setup(note("setup"))
  teardown(note("teardown"))
  lazy_teardown(note("lazy-down"))
  before_each(note("before"))
  after_each(note("after"))
  it("first", function()
    finally(note("replaced"))
    finally(note("finally"))
    note("first")()
  end)
  context("inner", function()
    note("inner-body")()
    before_each(note("inner-before"))
    after_each(note("inner-after"))
    spec("second", note("second"))
  end)
end)

it("runs hooks around tests, and a block's body when its turn comes", function()
  assert.equal("body setup lazy before first finally after inner-body before inner-before second inner-after after "
    .. "lazy-down teardown", taken())
end)

describe("nothing to run", function()
  lazy_setup(note("lazy"))
  lazy_teardown(note("lazy-down"))
  strict_setup(note("setup"))
  strict_teardown(note("teardown"))
  pending("later", note("pending"))
  it("has no body")
end)

test("skips lazy hooks when no test runs", function()
  assert.equal("setup teardown", taken())
end)

it("stops at pending", function()
  finally(note("finally"))
  pending("a suspected bug")
  note("unreached")()
end)

it("runs finally after pending", function()
  assert.equal("finally", taken())
end)
