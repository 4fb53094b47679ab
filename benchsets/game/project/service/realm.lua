-- Facts about this realm, read once as the module loads.
local db = require("core.db")

local record = assert(db.get("realm", "self"), "realm record is missing")

return { id = record.id, opened_at = record.opened_at }
