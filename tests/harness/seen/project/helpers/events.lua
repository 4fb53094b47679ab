local busted = require("busted")
local heard = {}
_G.HEARD = heard

for _, subject in ipairs({ "suite", "file", "describe", "test" }) do
  for _, moment in ipairs({ "start", "end" }) do
    busted.subscribe({ subject, moment }, function(element, _, status)
      local name = (subject == "describe" or subject == "test") and " " .. element.name or ""
      heard[#heard + 1] = subject .. " " .. moment .. name .. (type(status) == "string" and " " .. status or "")
      return nil, true
    end)
  end
end

busted.subscribe({ "failure" }, function(element)
  heard[#heard + 1] = "failure of " .. element.descriptor
  return nil, true
end)
