-- `luassert.namespaces`: the registry, with each built-in assertion in the form of a registered one, so that a helper
-- can wrap it or give it another name.
local import = ...
local std = import("spec/std")
local chain = import("spec/chain")
local outcome = import("spec/outcome")
local error, next, pack, pcall, type, unpack = std.error, std.next, std.pack, std.pcall, std.type, std.unpack

---A built-in assertion raises its failure, while a registered one answers whether its condition is true.
local function as_callback(assertion)
  return function(state, arguments)
    local results = pack(pcall(assertion, state, unpack(arguments, 1, arguments.n)))
    if results[1] then return state.mod, pack(unpack(results, 2, results.n)) end
    if outcome.status(results[2]) ~= "failure" then error(results[2], 0) end
    state.failure_message = outcome.message(results[2])
    return not state.mod
  end
end

import("spec/match")
local assertions = chain.registry.assertion
for name, entry in next, assertions do
  if type(entry) ~= "table" then
    assertions[name] = { name = name, callback = as_callback(type(entry) == "string" and import(entry)[name] or entry) }
  end
end
chain.invalidate()

return chain.registry
