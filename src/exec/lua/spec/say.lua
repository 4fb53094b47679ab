-- `say`: message templates by key and language, starting with the English ones of the built-in assertions.
local import = ...
local std = import("spec/std")
local error, format, next, setmetatable = std.error, std.format, std.next, std.setmetatable
local gsub, select, tostring, type, unpack = std.gsub, std.select, std.tostring, std.type, std.unpack

local EXPECTED = "\nPassed in:\n%s\nExpected:\n%s"
local UNEXPECTED = "\nPassed in:\n%s\nDid not expect:\n%s"

local function call_count(wanted, opposite)
  local ending = " %s time(s), but was called %s time(s)"
  return { "Expected to be called " .. wanted .. ending, "Expected to be called " .. opposite .. ending }
end

local english = {}

-- Suites match on these texts, so they read as luassert's do: first the plain form, then the negated one.
for name, texts in next, {
  same = { "Expected objects to be the same." .. EXPECTED, "Expected objects to not be the same." .. UNEXPECTED },
  equals = { "Expected objects to be equal." .. EXPECTED, "Expected objects to not be equal." .. UNEXPECTED },
  near = { "Expected values to be near." .. EXPECTED .. " +/- %s",
    "Expected values to not be near." .. UNEXPECTED .. " +/- %s" },
  matches = { "Expected strings to match." .. EXPECTED, "Expected strings not to match." .. UNEXPECTED },
  unique = { "Expected object to be unique:\n%s", "Expected object to not be unique:\n%s" },
  error = { "Expected a different error.\nCaught:\n%s\nExpected:\n%s", "Expected no error, but caught:\n%s" },
  truthy = { "Expected to be truthy, but value was:\n%s", "Expected to not be truthy, but value was:\n%s" },
  falsy = { "Expected to be falsy, but value was:\n%s", "Expected to not be falsy, but value was:\n%s" },
  returned_arguments = { "Expected to be called with %s argument(s), but was called with %s",
    "Expected not to be called with %s argument(s), but was called with %s" },
  array_holes = { "Expected array to have holes, but none was found.",
    "Expected array to not have holes, hole found at position: %s" },
  called = { "Expected to be called %s time(s), but was called %s time(s)",
    "Expected not to be called exactly %s time(s), but it was." },
  called_at_least = call_count("at least", "less than"),
  called_at_most = call_count("at most", "more than"),
  called_more_than = call_count("more than", "at most"),
  called_less_than = call_count("less than", "at least"),
  called_with = {
    "Function was never called with matching arguments.\nCalled with (last call if any):\n%s\nExpected:\n%s",
    "Function was called with matching arguments at least once.\nCalled with (last matching call):\n%s\n"
      .. "Did not expect:\n%s",
  },
  returned_with = {
    "Function never returned matching arguments.\nReturned (last call if any):\n%s\nExpected:\n%s",
    "Function returned matching arguments at least once.\nReturned (last matching call):\n%s\nDid not expect:\n%s",
  },
} do
  english["assertion." .. name .. ".positive"], english["assertion." .. name .. ".negative"] = texts[1], texts[2]
end

local registry, namespace, fallback = { en = english }, "en", "en"

---@overload fun(key: string, values: table?): string?
local say = { _VERSION = "Say 1.3", _registry = registry }

---@param name string the language that `set` writes and look-ups try first
function say.set_namespace(_, name)
  namespace, registry[name] = name, registry[name] or {}
end

---@param name string the language that look-ups try second
function say.set_fallback(_, name)
  fallback, registry[name] = name, registry[name] or {}
end

---@param key string
---@param template string for `string.format`
function say.set(_, key, template)
  registry[namespace][key] = template
end

return setmetatable(say, {
  __call = function(_, key, values)
    if values ~= nil and type(values) ~= "table" then
      error("expected parameter table to be a table, got '" .. type(values) .. "'", 2)
    end
    local template = registry[namespace][key] or registry[fallback][key]
    local count = values and (values.n or #values) or 0
    if template == nil or count == 0 then return template end
    -- A template that asks for more than it is given must not turn a failure into an error about formatting.
    local wanted, texts = select(2, gsub(template, "%%", "")), {}
    for i = 1, count > wanted and count or wanted do
      texts[i] = tostring(values[i])
    end
    return format(template, unpack(texts))
  end,
  __index = function(_, key)
    return registry[key]
  end,
})
