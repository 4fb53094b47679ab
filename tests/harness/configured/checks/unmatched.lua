-- Its name does not match the pattern, so it runs only when named.
it("is named outright", function() end)
