-- luacheck: ignore 111
BOOTED = true
