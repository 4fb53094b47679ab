-- Wraps luassert's own functions, as helpers do to track spies or to loosen comparisons.
local assert = require("luassert")
local namespaces = require("luassert.namespaces")
local spy = require("luassert.spy")
local util = require("luassert.util")

_G.SPIES = {}
local new = spy.new
function spy.new(...)
  local made = new(...)
  table.insert(_G.SPIES, made)
  return made
end

local deepcompare = util.deepcompare
function util.deepcompare(a, b, ...)
  if type(a) == "table" and a.anything then return true end
  return deepcompare(a, b, ...)
end

local equal = namespaces.assertion.equal
assert:register("assertion", "identical", equal.callback, equal.positive_message, equal.negative_message)

local is_true = namespaces.assertion["true"].callback
assert:register("assertion", "true", function(...)
  _G.CHECKS = (_G.CHECKS or 0) + 1
  return is_true(...)
end)
