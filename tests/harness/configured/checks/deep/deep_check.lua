-- Runs only where folders are searched in depth.
it("has a deep price", function() end)
it("is also #slow", function() end)
