-- Holds the standard library as it was before any test ran, so that a test's stubs never reach the harness.
local select = select

return {
  globals = _G,
  os = os,
  package = package,
  loaded = package.loaded,
  searchers = package.searchers or package.loaders,

  error = error,
  getmetatable = getmetatable,
  load = loadstring or load,
  loadfile = loadfile,
  next = next,
  pcall = pcall,
  rawequal = rawequal,
  rawget = rawget,
  rawset = rawset,
  require = require,
  select = select,
  setfenv = setfenv,
  setmetatable = setmetatable,
  tonumber = tonumber,
  tostring = tostring,
  type = type,
  xpcall = xpcall,

  byte = string.byte,
  find = string.find,
  format = string.format,
  gmatch = string.gmatch,
  gsub = string.gsub,
  lower = string.lower,
  match = string.match,
  rep = string.rep,
  sub = string.sub,

  concat = table.concat,
  insert = table.insert,
  remove = table.remove,
  sort = table.sort,
  unpack = table.unpack or unpack,
  pack = table.pack or function(...)
    return { n = select("#", ...), ... }
  end,

  floor = math.floor,
  huge = math.huge,
  math_type = math.type,

  open = io.open,
  getenv = os.getenv,
  clock = os.clock,
  date = os.date,
  time = os.time,

  getinfo = debug.getinfo,
  -- These two see through `__metatable`.
  raw_getmetatable = debug.getmetatable or getmetatable,
  raw_setmetatable = debug.setmetatable or setmetatable,
}
