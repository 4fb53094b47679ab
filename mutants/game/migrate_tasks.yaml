# Written by `evalsuite bench inject`. Rulings refer to these ids.
format: 1
fingerprint: 284f278c27fae3584c310cfbe3c26218ab8887af9c2b131b87907c3d90fdebd7
planting: 0
mutants:
- id: m-e1b2259115
  operator: guard-removed
  line: 18
  diff: |
    - if saved.version == VERSION then
    - end
    + if false then if saved.version == VERSION then
    + end end
  edits:
  - token: 12
    action: insert-before
    count: 0
    text: 'if false then '
  - token: 20
    action: insert-after
    count: 0
    text: ' end'
- id: m-21f9bb16ac
  operator: boolean-flipped
  line: 23
  diff: |
    - local has_story = false
    + local has_story = true
  edits:
  - token: 29
    action: replace
    count: 1
    text: 'true'
- id: m-0514881fb9
  operator: logic-swapped
  line: 24
  diff: |
    - for _, old in ipairs(saved.list or player.quests or {}) do
    + for _, old in ipairs(saved.list and player.quests or {}) do
  edits:
  - token: 40
    action: replace
    count: 1
    text: and
- id: m-014eece350
  operator: number-off-by-one
  line: 28
  diff: |
    - local task = { id = row.id, progress = math.min(old.progress or 0, row.goal) }
    + local task = { id = row.id, progress = math.min(old.progress or 1, row.goal) }
  edits:
  - token: 97
    action: replace
    count: 1
    text: '1'
- id: m-da63a62aec
  operator: default-dropped
  line: 30
  diff: |
    - task.state = V2_STATES[old.state] or "active"
    + task.state = V2_STATES[old.state]
  edits:
  - token: 121
    action: replace
    count: 2
    text: ''
- id: m-32252a24dd
  operator: arithmetic-swapped
  line: 32
  diff: |
    - task.deadline = math.floor(old.deadline / 1000)
    + task.deadline = math.floor(old.deadline * 1000)
  edits:
  - token: 145
    action: replace
    count: 1
    text: '*'
- id: m-62aa37b7a3
  operator: write-removed
  line: 35
  diff: |
    - task.state = "claimed"
    + do end
  edits:
  - token: 156
    action: replace
    count: 5
    text: do end
- id: m-0a024debd7
  operator: comparison-boundary
  line: 37
  diff: |
    - task.state = task.progress >= row.goal and "done" or "active"
    + task.state = task.progress > row.goal and "done" or "active"
  edits:
  - token: 169
    action: replace
    count: 1
    text: '>'
- id: m-41b1308bb7
  operator: comparison-negated
  line: 40
  diff: |
    - has_story = has_story or row.id < 200
    + has_story = has_story or row.id >= 200
  edits:
  - token: 194
    action: replace
    count: 1
    text: '>='
- id: m-ed6f6279c8
  operator: loop-cut-short
  line: 44
  diff: |
    - end
    + break end
  edits:
  - token: 212
    action: insert-before
    count: 0
    text: 'break '
- id: m-3062409fd8
  operator: not-dropped
  line: 45
  diff: |
    - if not has_story then
    + if has_story then
  edits:
  - token: 214
    action: replace
    count: 1
    text: ''
- id: m-22431e8aec
  operator: call-removed
  line: 51
  diff: |
    - players.touch(player, "tasks")
    + if false then players.touch(player, "tasks") end
  edits:
  - token: 267
    action: insert-before
    count: 0
    text: 'if false then '
  - token: 274
    action: insert-after
    count: 0
    text: ' end'
- id: m-8c9ae2a85c
  operator: custom
  line: 40
  diff: |
    - has_story = has_story or row.id < 200
    + has_story = has_story or id < 200
  edits:
  - token: 191
    action: replace
    count: 5
    text: id < 200
- id: m-6f6823cf4f
  operator: custom
  line: 34
  diff: |
    - elseif old.done == 1 then
    + elseif old.done == 1 and task.progress >= row.goal then
  edits:
  - token: 150
    action: replace
    count: 5
    text: old.done == 1 and task.progress >= row.goal
