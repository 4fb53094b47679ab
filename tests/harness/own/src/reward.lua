-- Takes hold of its dependencies as it loads, as real modules do.
local bank, now = require("bank"), os.time
return { pay = function() return bank.name end, now = function() return now() end }
