-- The real dependency.
return { name = "real" }
