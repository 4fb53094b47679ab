# Written by `evalsuite bench`. Rulings refer to these ids.
format: 1
fingerprint: 994e996a5a9acf093dc685393e62eb5dbd1604bc3446245dcf8044322444618f
code: |
  return function(player, trigger, subject, amount)
  amount = amount or 1
  if amount <= 0 then
  return 0
  end
  local now = clock.now()
  local list = player.tasks.list
  local changed, completed = {}, 0
  for i = 1, #list do
  local task = list[i]
  local row = config.get("task", task.id)
  if task.state == "active" then
  if task.deadline and now > task.deadline then
  task.state = "failed"
  task.progress = 0
  changed[#changed + 1] = task.id
  elseif row.trigger == trigger and (not row.subject or row.subject == subject) then
  local value = row.mode == "best" and amount or task.progress + amount
  if value > task.progress then
  task.progress = math.min(value, row.goal)
  changed[#changed + 1] = task.id
  end
  if value >= row.goal then
  task.state = "done"
  task.deadline = nil
  completed = completed + 1
  if row.auto_claim then
  pay(player, task, row)
  end
  log.debug("task done", player.id, task.id)
  end
  end
  end
  end
  if #changed > 0 then
  players.touch(player, "tasks")
  push.to_player(player.id, "tasks_changed", changed)
  end
  return completed
  end
planting: 0
mutants:
- id: m-a27997b732
  operator: comparison-boundary
  line: 34
  diff: |
    - if amount <= 0 then
    + if amount < 0 then
  edits:
  - token: 16
    action: replace
    count: 1
    text: <
- id: m-aa28b6209e
  operator: order-to-equality
  line: 34
  diff: |
    - if amount <= 0 then
    + if amount == 0 then
  edits:
  - token: 16
    action: replace
    count: 1
    text: ==
- id: m-c1e112b6ae
  operator: usual-value
  line: 37
  diff: |
    - local now = clock.now()
    + local now = 1700000000
  edits:
  - token: 25
    action: insert-before
    count: 0
    text: '(1700000000 or '
  - token: 29
    action: insert-after
    count: 0
    text: )
- id: m-4fc7b2a091
  operator: custom
  kind: effect-misplaced
  note: The row is validated before the state check, so a claimed task whose row was retired from the sheet aborts the whole action.
  model: claude
  line: 43
  diff: |
    - local row = config.get("task", task.id)
    + local row = assert(config.get("task", task.id), "unknown task")
  edits:
  - token: 65
    action: replace
    count: 10
    text: assert(config.get("task", task.id), "unknown task")
- id: m-2f92db0a3e
  operator: usual-value
  line: 45
  diff: |
    - if task.deadline and now > task.deadline then
    + if task.deadline and 1728000000 > task.deadline then
  edits:
  - token: 87
    action: replace
    count: 1
    text: '1728000000'
- id: m-aa4af9a95a
  operator: break-added
  line: 49
  diff: |2
      if task.deadline and now > task.deadline then
        task.state = "failed"
        task.progress = 0
        changed[#changed + 1] = task.id
    +   break
      elseif row.trigger == trigger and (not row.subject or row.subject == subject) then
  edits:
  - token: 114
    action: insert-before
    count: 0
    text: 'break '
- id: m-7cf8048e3b
  operator: custom
  kind: clause-added
  note: An event without a subject advances the tasks that need one.
  line: 49
  diff: |
    - elseif row.trigger == trigger and (not row.subject or row.subject == subject) then
    + elseif row.trigger == trigger and (not row.subject or not subject or row.subject == subject) then
  edits:
  - token: 122
    action: replace
    count: 5
    text: not row.subject or not subject or
- id: m-6cce1b829e
  operator: custom
  kind: input-misread
  note: The subject is matched as a substring, so killing a dire_wolf counts for a wolf task.
  model: claude
  line: 49
  diff: |
    - elseif row.trigger == trigger and (not row.subject or row.subject == subject) then
    + elseif row.trigger == trigger and (not row.subject or string.find(subject or "", row.subject, 1, true)) then
  edits:
  - token: 127
    action: replace
    count: 5
    text: string.find(subject or "", row.subject, 1, true)
- id: m-d8456180e5
  operator: usual-value
  line: 49
  diff: |
    - elseif row.trigger == trigger and (not row.subject or row.subject == subject) then
    + elseif row.trigger == trigger and (not row.subject or "wolf" == subject) then
  edits:
  - token: 127
    action: replace
    count: 3
    text: '"wolf"'
- id: m-fa265c9080
  operator: usual-value
  line: 49
  diff: |
    - elseif row.trigger == trigger and (not row.subject or row.subject == subject) then
    + elseif row.trigger == trigger and (not row.subject or row.subject == "wolf") then
  edits:
  - token: 131
    action: replace
    count: 1
    text: '"wolf"'
- id: m-d6678f34a9
  operator: clause-added
  line: 49
  diff: |
    - elseif row.trigger == trigger and (not row.subject or row.subject == subject) then
    + elseif row.trigger == trigger and (not row.subject or row.subject == subject) or row.auto_claim then
  edits:
  - token: 132
    action: insert-after
    count: 0
    text: ' or row.auto_claim'
- id: m-df2a70c132
  operator: clause-added
  line: 49
  diff: |
    - elseif row.trigger == trigger and (not row.subject or row.subject == subject) then
    + elseif row.trigger == trigger and (not row.subject or row.subject == subject) or task.deadline then
  edits:
  - token: 132
    action: insert-after
    count: 0
    text: ' or task.deadline'
- id: m-a48ba898ca
  operator: custom
  kind: stale-value
  note: The amount is capped to the goal in place, so a task with a small goal shrinks what later tasks receive.
  model: claude
  line: 50
  diff: |2
      if task.deadline and now > task.deadline then
        task.state = "failed"
        task.progress = 0
        changed[#changed + 1] = task.id
      elseif row.trigger == trigger and (not row.subject or row.subject == subject) then
    +   amount = math.min(amount, row.goal)
        local value = row.mode == "best" and amount or task.progress + amount
  edits:
  - token: 134
    action: replace
    count: 3
    text: amount = math.min(amount, row.goal) local value =
- id: m-2ac2adb2b5
  operator: custom
  kind: break-added
  note: A value below a best-mode record leaves the loop instead of skipping that task, so later tasks miss the action.
  model: claude
  line: 51
  diff: |
    + if value < task.progress then
    +   break
    + end
      if value > task.progress then
  edits:
  - token: 150
    action: replace
    count: 7
    text: if value < task.progress then break end if value > task.progress then
- id: m-a6dd67a5af
  operator: comparison-boundary
  line: 51
  diff: |
    - if value > task.progress then
    + if value >= task.progress then
  edits:
  - token: 152
    action: replace
    count: 1
    text: '>='
- id: m-671fc77140
  operator: clause-added
  line: 51
  diff: |
    - if value > task.progress then
    + if value > task.progress or row.auto_claim then
  edits:
  - token: 155
    action: insert-after
    count: 0
    text: ' or row.auto_claim'
- id: m-928e46cb0f
  operator: clause-added
  line: 51
  diff: |
    - if value > task.progress then
    + if value > task.progress or value >= row.goal then
  edits:
  - token: 155
    action: insert-after
    count: 0
    text: ' or value >= row.goal'
- id: m-71bbdb9884
  operator: custom
  kind: limit-changed
  note: Progress is never allowed to go down, so a summing task whose goal was lowered completes with its progress left above the goal.
  model: claude
  line: 52
  diff: |
    - task.progress = math.min(value, row.goal)
    + task.progress = math.max(task.progress, math.min(value, row.goal))
  edits:
  - token: 161
    action: replace
    count: 10
    text: math.max(task.progress, math.min(value, row.goal))
- id: m-c3273d23a2
  operator: custom
  kind: effect-misplaced
  note: Any progress clears the deadline, and not only finishing the task.
  line: 53
  diff: |
    -   changed[#changed + 1] = task.id
    - end
    - if value >= row.goal then
    -   task.state = "done"
    -   task.deadline = nil
    +   task.deadline = nil changed[#changed + 1] = task.id end if value >= row.goal then task.state = "done"
  edits:
  - token: 171
    action: replace
    count: 29
    text: task.deadline = nil changed[#changed + 1] = task.id end if value >= row.goal then task.state = "done"
- id: m-27249fcd60
  operator: custom
  kind: related-variable
  note: Completion looks at the stored progress instead of the new value, so a best-mode task whose goal was lowered to its record completes on any weak action.
  model: claude
  line: 55
  diff: |
    - if value >= row.goal then
    + if task.progress >= row.goal then
  edits:
  - token: 184
    action: replace
    count: 5
    text: task.progress >= row.goal
- id: m-2abb53a6c7
  operator: clause-added
  line: 59
  diff: |
    - if row.auto_claim then
    + if row.auto_claim and not row.subject then
  edits:
  - token: 208
    action: insert-after
    count: 0
    text: ' and not row.subject'
- id: m-353d5dea5f
  operator: clause-added
  line: 59
  diff: |
    - if row.auto_claim then
    + if row.auto_claim and #changed > 0 then
  edits:
  - token: 208
    action: insert-after
    count: 0
    text: ' and #changed > 0'
- id: m-0b9c1f87d7
  operator: break-added
  line: 61
  diff: |
    - end
    + break end
  edits:
  - token: 218
    action: insert-before
    count: 0
    text: 'break '
- id: m-9606428288
  operator: break-added
  line: 65
  diff: |
    - end
    + else break end
  edits:
  - token: 235
    action: insert-before
    count: 0
    text: 'else break '
- id: m-1f0020d8a2
  operator: usual-value
  line: 69
  diff: |
    - push.to_player(player.id, "tasks_changed", changed)
    + push.to_player(77, "tasks_changed", changed)
  edits:
  - token: 255
    action: replace
    count: 3
    text: '77'
- id: m-83b4486e12
  operator: usual-value
  line: 69
  diff: |
    - push.to_player(player.id, "tasks_changed", changed)
    + push.to_player(7, "tasks_changed", changed)
  edits:
  - token: 255
    action: replace
    count: 3
    text: '7'
proposed:
- id: m-a48ba898ca
  operator: custom
  kind: stale-value
  note: The amount is capped to the goal in place, so a task with a small goal shrinks what later tasks receive.
  model: claude
  line: 50
  diff: |2
      if task.deadline and now > task.deadline then
        task.state = "failed"
        task.progress = 0
        changed[#changed + 1] = task.id
      elseif row.trigger == trigger and (not row.subject or row.subject == subject) then
    +   amount = math.min(amount, row.goal)
        local value = row.mode == "best" and amount or task.progress + amount
  edits:
  - token: 134
    action: replace
    count: 3
    text: amount = math.min(amount, row.goal) local value =
- id: m-2ac2adb2b5
  operator: custom
  kind: break-added
  note: A value below a best-mode record leaves the loop instead of skipping that task, so later tasks miss the action.
  model: claude
  line: 51
  diff: |
    + if value < task.progress then
    +   break
    + end
      if value > task.progress then
  edits:
  - token: 150
    action: replace
    count: 7
    text: if value < task.progress then break end if value > task.progress then
- id: m-27249fcd60
  operator: custom
  kind: related-variable
  note: Completion looks at the stored progress instead of the new value, so a best-mode task whose goal was lowered to its record completes on any weak action.
  model: claude
  line: 55
  diff: |
    - if value >= row.goal then
    + if task.progress >= row.goal then
  edits:
  - token: 184
    action: replace
    count: 5
    text: task.progress >= row.goal
- id: m-4fc7b2a091
  operator: custom
  kind: effect-misplaced
  note: The row is validated before the state check, so a claimed task whose row was retired from the sheet aborts the whole action.
  model: claude
  line: 43
  diff: |
    - local row = config.get("task", task.id)
    + local row = assert(config.get("task", task.id), "unknown task")
  edits:
  - token: 65
    action: replace
    count: 10
    text: assert(config.get("task", task.id), "unknown task")
- id: m-71bbdb9884
  operator: custom
  kind: limit-changed
  note: Progress is never allowed to go down, so a summing task whose goal was lowered completes with its progress left above the goal.
  model: claude
  line: 52
  diff: |
    - task.progress = math.min(value, row.goal)
    + task.progress = math.max(task.progress, math.min(value, row.goal))
  edits:
  - token: 161
    action: replace
    count: 10
    text: math.max(task.progress, math.min(value, row.goal))
- id: m-6cce1b829e
  operator: custom
  kind: input-misread
  note: The subject is matched as a substring, so killing a dire_wolf counts for a wolf task.
  model: claude
  line: 49
  diff: |
    - elseif row.trigger == trigger and (not row.subject or row.subject == subject) then
    + elseif row.trigger == trigger and (not row.subject or string.find(subject or "", row.subject, 1, true)) then
  edits:
  - token: 127
    action: replace
    count: 5
    text: string.find(subject or "", row.subject, 1, true)
harmless:
- id: m-ca712d46f5
  operator: custom
  kind: refactoring
  note: '`next` tells whether anything changed.'
  line: 67
  diff: |
    - if #changed > 0 then
    + if next(changed) then
  edits:
  - token: 237
    action: replace
    count: 6
    text: if next(changed) then
- id: m-4358085cab
  operator: custom
  kind: refactoring
  note: The push is sent before the player is marked for saving.
  line: 68
  diff: |
    + push.to_player(player.id, "tasks_changed", changed)
      players.touch(player, "tasks")
    - push.to_player(player.id, "tasks_changed", changed)
  edits:
  - token: 243
    action: replace
    count: 20
    text: push.to_player(player.id, "tasks_changed", changed) players.touch(player, "tasks")
retired:
- m-080580e4cb
- m-dbb20e3767
- m-949ff2310c
- m-323a767c1c
- m-d1351d3a77
- m-6940b823ab
- m-151c2ed5a4
- m-02176b0b23
- m-625055c466
- m-1f7e4575f8
- m-ee277c3ad9
- m-ae9283aaac
- m-80dee94100
- m-6b1657aefa
- m-e3925fe7f9
- m-23e7e6c8fb
- m-b4992fd138
- m-838e968288
calibration:
- 2c6fa2d199a27389fa19603d4c924ac245e76fbb6526a25cf783b67bc675a57a
- 60de1536a255ec04c6b9a83f15ccf05c5c4d78ca07021ca595790b434beaab6f
- 99676cca689197d0c2e3353d1e4c6586c4a80befb231a2be14b475fb2ce96bda
- a7241ec3145e0a6c135b4bcfd8d8ce3fc642e376a628a966948aea8999a0c607
- ba5105d17c0db018f3b4d237c44f7cb0be7b0f5c6f48d6bdda8a3a9463b3475c
- d6c0034893d725209e6f5f9e47f73e6308ce466928cc8ad43938666065086d08
- f43006e7e7af07bd26b65da14c6f7317c9c7bec1c6f9309fa16082b52cdeb83f
- fc7aa1412bba635491f76586fb120c8980423f11229f763e5e6b324d8f18e4ad
