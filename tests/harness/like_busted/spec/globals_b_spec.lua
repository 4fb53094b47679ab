-- What is left of the file before.
-- luacheck: ignore 113
it("sees only what was exposed", function()
  assert.same({ 1, 2, 3 }, { exposed, package.loaded.exposed, exposed_bare })
  assert.is_nil(in_file)
  assert.is_nil(too_late)
end)
