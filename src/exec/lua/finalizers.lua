-- Tells the worker when an object gets a finalizer, which runs at a moment that no trace foretells. It may also wait
-- among the garbage, where no digest of the state sees it.
local _, host = ...

return function()
  for _, library in ipairs({ _G, debug }) do
    library.setmetatable = host.watch_finalizers(library.setmetatable, host.note_finalizer)
  end
  local newproxy = newproxy
  _G.newproxy = newproxy and function(...)
    host.note_finalizer()
    return newproxy(...)
  end
end
