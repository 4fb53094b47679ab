-- Who sees which global. The next file checks what outlives this one.
-- luacheck: ignore 111 112 113 121 122
local peek = require("peek")
in_file = "file"

describe("bare globals", function()
  before_each(function() visits = (visits or 0) + 1 end)
  it("are hidden from modules", function()
    in_test = true
    assert.equal("file", in_file)
    assert.is_nil(peek("in_file"))
    assert.is_nil(peek("describe"))
  end)
  it("last as long as the block or test that set them", function()
    assert.is_nil(in_test)
    assert.equal(2, visits)
  end)
end)

insulate("an insulated block", function()
  _G.insulated, package.loaded.insulated = true, true
  it("sets real globals", function() assert.is_true(peek("insulated")) end)
end)

it("undoes an insulated block", function()
  assert.is_nil(insulated)
  assert.is_nil(package.loaded.insulated)
  assert.is_nil(visits)
end)

expose("an exposed block", function()
  _G.exposed, package.loaded.exposed, exposed_bare = 1, 2, 3
end)

it("sets a global after it", function() _G.too_late = true end)
