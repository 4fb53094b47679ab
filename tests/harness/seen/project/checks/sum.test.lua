it("is found by its pattern", function() assert.equal(2, 1 + 1) end)
