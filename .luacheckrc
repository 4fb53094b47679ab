-- The Lua in this repository runs on 5.1, 5.3, 5.4, 5.5 and LuaJIT, so every version's globals are known.
std = "max"
include_files = { "src/**/*.lua", "benchsets/**/*.lua", "mutants/*/reference/**/*.lua", "tests/harness/**/*.lua" }
-- Recordings are kept as they came.
exclude_files = { "runners/**", "target/**" }

-- The sandbox's job is to replace parts of these libraries.
files["src/exec/lua/*.lua"] = { globals = { "debug", "io", "jit", "math", "os", "package", "string" } }

local tests = { std = "+busted", read_globals = { mock = { other_fields = true }, "match" } }
files["**/*_spec.lua"] = tests
files["tests/harness/configured/checks"] = tests
files["tests/harness/seen/project/checks"] = tests
