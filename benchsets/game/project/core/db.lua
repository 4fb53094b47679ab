-- Key-value storage. Every call raises until the host has connected a driver.
local M = {}

local driver

local function connected()
  return driver or error("db: not connected", 3)
end

function M.connect(storage)
  driver = storage
end

function M.get(collection, key)
  return connected():get(collection, key)
end

function M.set(collection, key, value)
  connected():set(collection, key, value)
end

return M
