-- busted's events, to which helpers subscribe. A channel is a list of words, such as `{ "test", "start" }`.
local import = ...
local std = import("spec/std")
local environment = import("spec/environment")
local outcome = import("spec/outcome")
local concat, insert, remove, setmetatable = std.concat, std.insert, std.remove, std.setmetatable

local DESCRIPTORS = { root = "suite", test = "it", insulate = "describe", expose = "describe" }

---@class Subscriber
---@field id integer
---@field fn fun(...): any, boolean? gives a result, and whether later subscribers hear the event too
---@field options { priority: integer?, predicate: function? }

---@type table<string, Subscriber[]>
local channels = {}
local last_id = 0

local function element_of(view)
  return (std.raw_getmetatable(view) or {}).element or {}
end

local events = {}

---@param channel string[]
---@param fn function
---@param options table?
---@return Subscriber
function events.subscribe(channel, fn, options)
  if channel[1] == "register" then
    outcome.misuse("the built-in harness has no 'register' events; the `command` harness runs real busted")
  end
  last_id = last_id + 1
  local subscriber = { id = last_id, fn = fn, options = options or {} }
  local key = concat(channel, "\0")
  local subscribers = channels[key] or {}
  local priority = subscriber.options.priority
  local is_placed = priority and priority >= 1 and priority <= #subscribers
  insert(subscribers, is_placed and priority or #subscribers + 1, subscriber)
  channels[key] = subscribers
  environment.events = events
  return subscriber
end

---@param id integer
---@param channel string[]
---@return Subscriber?
function events.unsubscribe(id, channel)
  local subscribers = channels[concat(channel, "\0")] or {}
  for i = 1, #subscribers do
    if subscribers[i].id == id then return remove(subscribers, i) end
  end
end

---Calls the channel's subscribers, and then those of each shorter channel that it starts with.
---@param channel string[]
---@return any[] results
function events.publish(channel, ...)
  local results = {}
  for length = #channel, 0, -1 do
    local subscribers = { std.unpack(channels[concat(channel, "\0", 1, length)] or {}) }
    for i = 1, #subscribers do
      local predicate = subscribers[i].options.predicate
      if not predicate or predicate(...) then
        local result, goes_on = subscribers[i].fn(...)
        results[#results + 1] = result or nil
        if not goes_on then return results end
      end
    end
  end
  return results
end

---What subscribers see of an element. It is the same table at each event, so they can keep their own fields in it.
---@param element Element?
---@return table?
function events.view(element)
  if element and not element.view then
    element.view = { name = element.parent and element.title, descriptor = DESCRIPTORS[element.kind] or element.kind }
    setmetatable(element.view, { element = element })
  end
  return element and element.view
end

---@return table? view
function events.parent(view)
  return events.view(element_of(view).parent)
end

---@return table[] views
function events.children(view)
  local children = element_of(view).children or {}
  local views = {}
  for i = 1, #children do
    views[i] = events.view(children[i])
  end
  return views
end

return events
