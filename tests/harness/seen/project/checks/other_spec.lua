it("is not found", error)
