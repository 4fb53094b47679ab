-- Runs files, blocks, hooks and tests in busted's order, and reports each result to the host as soon as it is certain.
local import, host = ...
local std = import("spec/std")
local blocks = import("spec/blocks")
local environment = import("spec/environment")
local insulation = import("spec/insulation")
local outcome = import("spec/outcome")
local getinfo, sort, type, unpack, xpcall = std.getinfo, std.sort, std.type, std.unpack, std.xpcall
local begin, report = host.begin, host.report

local settings
local stopped = false -- by a red, when `keep-going` is off
local file_source -- the chunk name of the running test file
local raised_at

-- The test file's line is preferred: an error's message already names the line that raised it.
local function note_place(raised)
  raised_at = outcome.place(0, file_source) or outcome.place()
  return raised
end

local function defined_at(body)
  local info = type(body) == "function" and getinfo(body, "S")
  if not info or (info.linedefined or 0) <= 0 then return nil end
  return outcome.file_of(info) .. ":" .. info.linedefined
end

local function report_raised(status, name, raised, body)
  local place, message = raised_at or defined_at(body), outcome.message(raised)
  raised_at = nil
  if status ~= "pending" then
    stopped = not settings.keep_going
  elseif message == "" then
    message = nil
  end
  report(status, name, message, place)
end

local function call(body)
  if type(body) == "function" then return xpcall(body, note_place) end
  return xpcall(function() body() end, note_place)
end

-- Outside a test's body, busted counts even a failed assertion as an error.
local function call_or_report(body, name)
  local ok, raised = call(body)
  if not ok then report_raised("error", name, raised, body) end
  return ok
end

---Tells subscribers of an event. What they raise is an error of the element.
---@param channel string[]
---@param element Element
---@return boolean ok
local function publish(channel, element, ...)
  local events, details = environment.events, std.pack(...)
  environment.scope = element
  return call_or_report(function()
    events.publish(channel, events.view(element), unpack(details, 1, details.n))
  end, element.name ~= "" and element.name or element.title)
end

---@param subject "suite"|"file"|"describe"|"test"
---@param moment "start"|"end"
---@param element Element
---@param status string? a test's, at its end
---@return boolean ok
local function announce(subject, moment, element, status)
  local events = environment.events
  if not events then return true end
  if subject == "suite" then return publish({ subject, moment }, element, 1, settings.rounds) end
  return publish({ subject, moment }, element, subject ~= "file" and events.view(element.parent) or nil, status)
end

local function hook_name(block, kind)
  return block.name == "" and kind or block.name .. " " .. kind
end

---Runs all of a block's hooks of one kind, even after one has failed.
---@param test Element? the test that they run for; otherwise each is a unit of its own
local function run_hooks(block, kind, test)
  local hooks = block.hooks[kind]
  if not hooks then return true end
  environment.scope, environment.test = block, test
  local all_ok = true
  for i = 1, #hooks do
    if test or begin(hook_name(block, kind)) then
      environment.reserved = {}
      local ok, raised = call(hooks[i])
      if not ok then
        all_ok = false
        report_raised("error", hook_name(block, kind), raised, hooks[i])
      end
    end
  end
  return all_ok
end

local function run_lazy_setups(block)
  if block.lazy_ok == nil then
    if block.parent and not run_lazy_setups(block.parent) then return false end
    block.lazy_ok = run_hooks(block, "lazy_setup")
  end
  return block.lazy_ok
end

---@return boolean ok
---@return Element reached the innermost block whose hooks ran
local function run_before_each(block, test)
  if block.parent then
    local ok, reached = run_before_each(block.parent, test)
    if not ok then return false, reached end
  end
  return run_hooks(block, "before_each", test), block
end

local function undo_mocks(scope)
  if scope.mocked then import("spec/layers").undo(scope) end
end

---@return string status
local function run_test_body(test)
  environment.scope, environment.test, environment.reserved, blocks.test = test, test, {}, test
  local ok, raised = call(test.body)
  local status = ok and "success" or outcome.status(raised)
  local red = status == "failure" or status == "error"
  if red then report_raised(status, test.name, raised, test.body) end
  blocks.test = nil
  local place = raised_at
  if not ok and environment.events then
    publish({ status, "it" }, test, environment.events.view(test.parent), outcome.message(raised), {})
  end
  local finished = not test.finally or call_or_report(test.finally, test.name)
  if not finished then return "error" end
  if ok then
    report("success", test.name)
  elseif not red then
    raised_at = place
    report_raised(status, test.name, raised, test.body)
  end
  return status
end

local function run_test(test)
  if not run_lazy_setups(test.parent) or not begin(test.name) then return end
  local ok, block = run_before_each(test.parent, test)
  if ok then
    local status = announce("test", "start", test) and run_test_body(test) or "error"
    announce("test", "end", test, status)
  end
  while block do
    run_hooks(block, "after_each", test)
    block = block.parent
  end
  undo_mocks(test)
end

local function sort_by_title(children)
  for i = 1, #children do
    children[i].position = i
  end
  sort(children, function(a, b)
    if a.title ~= b.title then return a.title < b.title end
    return a.position < b.position
  end)
end

local run_element

local function run_contents(block)
  if run_hooks(block, "setup") then
    local children = block.children
    if settings.sort_tests and block.parent then sort_by_title(children) end
    for i = 1, #children do
      if stopped then break end
      run_element(children[i])
    end
  end
  if block.lazy_ok ~= nil then run_hooks(block, "lazy_teardown") end
  run_hooks(block, "teardown")
end

local function run_block_body(block, name, body)
  environment.scope, environment.test, environment.reserved, blocks.open = block, nil, nil, block
  local ok = call_or_report(body, name)
  blocks.open = nil
  return ok
end

-- What an `expose` block leaves in `_G` and `package.loaded` outlives the insulation of its parent.
local function expose_to(parent)
  if not parent.saved then return end
  parent.saved = insulation.save()
  if parent.mocked then import("spec/layers").hide(parent, parent.saved) end
end

local function run_block(block, name, insulated)
  local parent = block.parent
  block.children, block.hooks = {}, {}
  if insulated then block.saved = insulation.save() end
  if block.kind == "expose" then block.exports_to = parent.parent or parent end
  local subject = block.kind == "file" and "file" or "describe"
  environment.test = nil
  if announce(subject, "start", block) and run_block_body(block, name, block.body) then run_contents(block) end
  environment.test = nil
  announce(subject, "end", block)
  undo_mocks(block)
  if insulated then insulation.restore(block.saved) end
  if block.kind == "expose" then expose_to(parent) end
  -- Lets go of the closures, and of the fixtures that they hold.
  block.children, block.hooks, block.saved, block.variables = nil, nil, nil, nil
end

local function run_file(file)
  local path = file.title
  -- Nothing of the last file is held any longer, so that only what it left for others is part of the state.
  environment.scope, environment.test, environment.reserved = file.parent, nil, nil
  host.begin_file(path, file.parent)
  if not begin(path) then return end
  file_source = "@" .. path
  local chunk, problem = environment.load(path)
  if not chunk then return report_raised("error", path, problem) end
  file.body = chunk
  run_block(file, path, settings.auto_insulate)
  file.body = nil
end

function run_element(element)
  local kind = element.kind
  if kind == "test" then
    run_test(element)
  elseif kind == "pending" then
    announce("test", "start", element)
    report("pending", element.name, nil, element.place)
    announce("test", "end", element, "pending")
  elseif kind == "file" then
    run_file(element)
  elseif begin(element.name) then
    run_block(element, element.name, kind == "insulate")
  end
end

local function run_preparations(root)
  if not settings.helper and #settings.statements == 0 then return true end
  local steps = import("spec/helper")(settings)
  for i = 1, #steps do
    begin(steps[i].name)
    if not run_block_body(root, steps[i].name, steps[i].body) then return false end
  end
  return true
end

local runner = {}

---@param files string[]
---@param chosen Settings
function runner.run(files, chosen)
  settings = chosen
  blocks.configure(chosen)
  local root = { kind = "root", title = "", name = "", children = {}, hooks = {} }
  if not run_preparations(root) then return end
  for _ = 1, settings.rounds do
    for i = 1, #files do
      root.children[#root.children + 1] = { kind = "file", title = files[i], name = "", parent = root }
    end
  end
  if announce("suite", "start", root) then run_contents(root) end
  announce("suite", "end", root)
  if environment.events then call_or_report(function() environment.events.publish({ "exit" }) end, "exit") end
  undo_mocks(root)
end

return runner
