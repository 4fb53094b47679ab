# Written by `evalsuite bench inject`. Rulings refer to these ids.
format: 1
fingerprint: 994e996a5a9acf093dc685393e62eb5dbd1604bc3446245dcf8044322444618f
planting: 0
mutants:
- id: m-080580e4cb
  operator: logic-swapped
  line: 33
  diff: |
    - amount = amount or 1
    + amount = amount and 1
  edits:
  - token: 12
    action: replace
    count: 1
    text: and
- id: m-dbb20e3767
  operator: guard-removed
  line: 34
  diff: |
    - if amount <= 0 then
    -   return 0
    - end
    + do end
  edits:
  - token: 14
    action: replace
    count: 8
    text: do end
- id: m-949ff2310c
  operator: number-off-by-one
  line: 39
  diff: |
    - local changed, completed = {}, 0
    + local changed, completed = {}, 1
  edits:
  - token: 46
    action: replace
    count: 1
    text: '1'
- id: m-323a767c1c
  operator: comparison-negated
  line: 44
  diff: |
    - if task.state == "active" then
    + if task.state ~= "active" then
  edits:
  - token: 79
    action: replace
    count: 1
    text: ~=
- id: m-d1351d3a77
  operator: write-removed
  line: 46
  diff: |
    - task.state = "failed"
    + do end
  edits:
  - token: 93
    action: replace
    count: 5
    text: do end
- id: m-6940b823ab
  operator: not-dropped
  line: 49
  diff: |
    - elseif row.trigger == trigger and (not row.subject or row.subject == subject) then
    + elseif row.trigger == trigger and (row.subject or row.subject == subject) then
  edits:
  - token: 122
    action: replace
    count: 1
    text: ''
- id: m-151c2ed5a4
  operator: number-off-by-one
  line: 53
  diff: |
    - changed[#changed + 1] = task.id
    + changed[#changed + 2] = task.id
  edits:
  - token: 176
    action: replace
    count: 1
    text: '2'
- id: m-02176b0b23
  operator: comparison-boundary
  line: 55
  diff: |
    - if value >= row.goal then
    + if value > row.goal then
  edits:
  - token: 185
    action: replace
    count: 1
    text: '>'
- id: m-625055c466
  operator: arithmetic-swapped
  line: 58
  diff: |
    - completed = completed + 1
    + completed = completed - 1
  edits:
  - token: 203
    action: replace
    count: 1
    text: '-'
- id: m-1f7e4575f8
  operator: call-removed
  line: 60
  diff: |
    - pay(player, task, row)
    + if false then pay(player, task, row) end
  edits:
  - token: 210
    action: insert-before
    count: 0
    text: 'if false then '
  - token: 217
    action: insert-after
    count: 0
    text: ' end'
- id: m-ee277c3ad9
  operator: loop-cut-short
  line: 66
  diff: |
    - end
    + break end
  edits:
  - token: 236
    action: insert-before
    count: 0
    text: 'break '
- id: m-ae9283aaac
  operator: call-removed
  line: 69
  diff: |
    - push.to_player(player.id, "tasks_changed", changed)
    + if false then push.to_player(player.id, "tasks_changed", changed) end
  edits:
  - token: 251
    action: insert-before
    count: 0
    text: 'if false then '
  - token: 262
    action: insert-after
    count: 0
    text: ' end'
- id: m-7cf8048e3b
  operator: custom
  line: 49
  diff: |
    - elseif row.trigger == trigger and (not row.subject or row.subject == subject) then
    + elseif row.trigger == trigger and (not row.subject or not subject or row.subject == subject) then
  edits:
  - token: 122
    action: replace
    count: 5
    text: not row.subject or not subject or
- id: m-c3273d23a2
  operator: custom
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
