# Written by `evalsuite bench`. Rulings refer to these ids.
format: 1
fingerprint: 284f278c27fae3584c310cfbe3c26218ab8887af9c2b131b87907c3d90fdebd7
code: |
  return function(player)
  local saved = player.tasks or {}
  if saved.version == VERSION then
  return
  end
  local list = {}
  local has_story = false
  for _, old in ipairs(saved.list or player.quests or {}) do
  local id = tonumber(old.id)
  local row = config.get("task", RENUMBERED[id] or id)
  if row then
  local task = { id = row.id, progress = math.min(old.progress or 0, row.goal) }
  if saved.version == 2 then
  task.state = V2_STATES[old.state] or "active"
  if old.deadline and old.deadline > 0 then
  task.deadline = math.floor(old.deadline / 1000)
  end
  elseif old.done == 1 then
  task.state = "claimed"
  else
  task.state = task.progress >= row.goal and "done" or "active"
  end
  list[#list + 1] = task
  has_story = has_story or row.id < 200
  else
  log.warn("dropping unknown task", player.id, old.id)
  end
  end
  if not has_story then
  table.insert(list, 1, { id = FIRST_TASK, progress = 0, state = "active" })
  end
  player.tasks = { version = VERSION, list = list, chests = saved.chests or {} }
  player.quests = nil
  players.touch(player, "tasks")
  end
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
- id: m-e31eb83e0b
  operator: effect-copied-to-exit
  line: 19
  diff: |
    - return
    + player.quests = nil return
  edits:
  - token: 19
    action: insert-before
    count: 0
    text: 'player.quests = nil '
- id: m-b06e9e2d21
  operator: custom
  kind: stale-value
  note: The deadline local is declared outside the loop, so a task without a deadline inherits that of an earlier task.
  model: claude
  line: 24
  diff: |
    + local deadline
      for _, old in ipairs(saved.list or player.quests or {}) do
        ...
            if old.deadline and old.deadline > 0 then
    -         task.deadline = math.floor(old.deadline / 1000)
    +         deadline = math.floor(old.deadline / 1000)
            end
    +       task.deadline = deadline
  edits:
  - token: 30
    action: replace
    count: 119
    text: local deadline for _, old in ipairs(saved.list or player.quests or {}) do local id = tonumber(old.id) local row = config.get("task", RENUMBERED[id] or id) if row then local task = { id = row.id, progress = math.min(old.progress or 0, row.goal) } if saved.version == 2 then task.state = V2_STATES[old.state] or "active" if old.deadline and old.deadline > 0 then deadline = math.floor(old.deadline / 1000) end task.deadline = deadline
- id: m-74543a47a6
  operator: custom
  kind: special-case-added
  note: Quests are read only for unversioned saves, so a version 2 section without a list loses the quests still on the player.
  model: claude
  line: 24
  diff: |
    - for _, old in ipairs(saved.list or player.quests or {}) do
    + for _, old in ipairs(saved.list or (not saved.version and player.quests) or {}) do
  edits:
  - token: 37
    action: replace
    count: 10
    text: saved.list or (not saved.version and player.quests) or {}
- id: m-6a6af4d161
  operator: default-dropped
  line: 24
  diff: |
    - for _, old in ipairs(saved.list or player.quests or {}) do
    + for _, old in ipairs(saved.list or player.quests) do
  edits:
  - token: 44
    action: replace
    count: 3
    text: ''
- id: m-7bb3991cc1
  operator: custom
  kind: special-case-added
  note: Old ids are renumbered only in version 1 saves, so a version 2 task with an old id is dropped.
  model: claude
  line: 26
  diff: |
    - local row = config.get("task", RENUMBERED[id] or id)
    + local row = config.get("task", not saved.version and RENUMBERED[id] or id)
  edits:
  - token: 67
    action: replace
    count: 6
    text: not saved.version and RENUMBERED[id] or id
- id: m-8ef24e00d0
  operator: clause-added
  line: 27
  diff: |
    - if row then
    + if row or old.done == 1 then
  edits:
  - token: 75
    action: insert-after
    count: 0
    text: ' or old.done == 1'
- id: m-d0b285db3f
  operator: clause-added
  line: 27
  diff: |
    - if row then
    + if row or old.deadline then
  edits:
  - token: 75
    action: insert-after
    count: 0
    text: ' or old.deadline'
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
- id: m-2428a2403c
  operator: clause-dropped
  line: 31
  diff: |
    - if old.deadline and old.deadline > 0 then
    + if old.deadline then
  edits:
  - token: 127
    action: replace
    count: 6
    text: ''
- id: m-197665287a
  operator: order-to-equality
  line: 31
  diff: |
    - if old.deadline and old.deadline > 0 then
    + if old.deadline and old.deadline ~= 0 then
  edits:
  - token: 131
    action: replace
    count: 1
    text: ~=
- id: m-b21f5cca1c
  operator: number-off-by-one
  line: 31
  diff: |
    - if old.deadline and old.deadline > 0 then
    + if old.deadline and old.deadline > 1 then
  edits:
  - token: 132
    action: replace
    count: 1
    text: '1'
- id: m-c3ea278967
  operator: clause-added
  line: 31
  diff: |
    - if old.deadline and old.deadline > 0 then
    + if old.deadline and old.deadline > 0 and not (old.done == 1) then
  edits:
  - token: 132
    action: insert-after
    count: 0
    text: ' and not (old.done == 1)'
- id: m-6f6823cf4f
  operator: custom
  kind: clause-added
  note: A task that was done stays so only if its progress reaches the new goal.
  line: 34
  diff: |
    - elseif old.done == 1 then
    + elseif old.done == 1 and task.progress >= row.goal then
  edits:
  - token: 150
    action: replace
    count: 5
    text: old.done == 1 and task.progress >= row.goal
- id: m-b16a0b1a20
  operator: clause-added
  line: 34
  diff: |
    - elseif old.done == 1 then
    + elseif old.done == 1 and not has_story then
  edits:
  - token: 154
    action: insert-after
    count: 0
    text: ' and not has_story'
- id: m-d05d89adb6
  operator: clause-added
  line: 34
  diff: |
    - elseif old.done == 1 then
    + elseif old.done == 1 and not old.deadline then
  edits:
  - token: 154
    action: insert-after
    count: 0
    text: ' and not old.deadline'
- id: m-d74c3e2b0b
  operator: custom
  kind: special-case-added
  note: A finished version 1 task whose row is auto_claim is marked claimed though its reward was never paid.
  model: claude
  line: 37
  diff: |
    - task.state = task.progress >= row.goal and "done" or "active"
    + task.state = task.progress >= row.goal and (row.auto_claim and "claimed" or "done") or "active"
  edits:
  - token: 174
    action: replace
    count: 1
    text: (row.auto_claim and "claimed" or "done")
- id: m-ba9df78a85
  operator: custom
  kind: shared-state-changed
  note: Entries are merged by id, so a second entry for the same task overwrites the first and its unclaimed reward.
  model: claude
  line: 39
  diff: |
    - list[#list + 1] = task
    + local slot = #list + 1
    + for i, other in ipairs(list) do
    +   if other.id == task.id then
    +     slot = i
    +   end
    + end
    + list[slot] = task
  edits:
  - token: 178
    action: replace
    count: 9
    text: 'local slot = #list + 1 for i, other in ipairs(list) do if other.id == task.id then slot = i end end list[slot] = task'
- id: m-8c9ae2a85c
  operator: custom
  kind: related-variable
  note: A story task is recognised by its old id and not its new one.
  line: 40
  diff: |
    - has_story = has_story or row.id < 200
    + has_story = has_story or id < 200
  edits:
  - token: 191
    action: replace
    count: 5
    text: id < 200
- id: m-e9ce987815
  operator: sibling-field
  line: 40
  diff: |
    - has_story = has_story or row.id < 200
    + has_story = has_story or row.goal < 200
  edits:
  - token: 191
    action: replace
    count: 3
    text: row.goal
- id: m-a1b78d31a3
  operator: order-to-equality
  line: 40
  diff: |
    - has_story = has_story or row.id < 200
    + has_story = has_story or row.id ~= 200
  edits:
  - token: 194
    action: replace
    count: 1
    text: ~=
- id: m-cf73dae862
  operator: comparison-boundary
  line: 40
  diff: |
    - has_story = has_story or row.id < 200
    + has_story = has_story or row.id <= 200
  edits:
  - token: 194
    action: replace
    count: 1
    text: <=
- id: m-01c90fb4af
  operator: clause-added
  line: 45
  diff: |
    - if not has_story then
    + if not has_story and not (saved.version == 2) then
  edits:
  - token: 215
    action: insert-after
    count: 0
    text: ' and not (saved.version == 2)'
- id: m-c701b2661e
  operator: custom
  kind: stale-value
  note: The old day stamp is carried into the new section, which suppresses the daily reset after migration.
  model: claude
  line: 49
  diff: |
    - player.tasks = { version = VERSION, list = list, chests = saved.chests or {} }
    + player.tasks = { version = VERSION, list = list, chests = saved.chests or {}, day = saved.day }
  edits:
  - token: 253
    action: replace
    count: 8
    text: chests = saved.chests or {}, day = saved.day
- id: m-22cf2e9a79
  operator: write-removed
  line: 50
  diff: |
    - player.quests = nil
  edits:
  - token: 262
    action: replace
    count: 5
    text: do end
- id: m-7490c1d22c
  operator: string-changed
  line: 51
  diff: |
    - players.touch(player, "tasks")
    + players.touch(player, "task")
  edits:
  - token: 273
    action: replace
    count: 1
    text: '"task"'
proposed:
- id: m-b06e9e2d21
  operator: custom
  kind: stale-value
  note: The deadline local is declared outside the loop, so a task without a deadline inherits that of an earlier task.
  model: claude
  line: 24
  diff: |
    + local deadline
      for _, old in ipairs(saved.list or player.quests or {}) do
        ...
            if old.deadline and old.deadline > 0 then
    -         task.deadline = math.floor(old.deadline / 1000)
    +         deadline = math.floor(old.deadline / 1000)
            end
    +       task.deadline = deadline
  edits:
  - token: 30
    action: replace
    count: 119
    text: local deadline for _, old in ipairs(saved.list or player.quests or {}) do local id = tonumber(old.id) local row = config.get("task", RENUMBERED[id] or id) if row then local task = { id = row.id, progress = math.min(old.progress or 0, row.goal) } if saved.version == 2 then task.state = V2_STATES[old.state] or "active" if old.deadline and old.deadline > 0 then deadline = math.floor(old.deadline / 1000) end task.deadline = deadline
- id: m-d74c3e2b0b
  operator: custom
  kind: special-case-added
  note: A finished version 1 task whose row is auto_claim is marked claimed though its reward was never paid.
  model: claude
  line: 37
  diff: |
    - task.state = task.progress >= row.goal and "done" or "active"
    + task.state = task.progress >= row.goal and (row.auto_claim and "claimed" or "done") or "active"
  edits:
  - token: 174
    action: replace
    count: 1
    text: (row.auto_claim and "claimed" or "done")
- id: m-ba9df78a85
  operator: custom
  kind: shared-state-changed
  note: Entries are merged by id, so a second entry for the same task overwrites the first and its unclaimed reward.
  model: claude
  line: 39
  diff: |
    - list[#list + 1] = task
    + local slot = #list + 1
    + for i, other in ipairs(list) do
    +   if other.id == task.id then
    +     slot = i
    +   end
    + end
    + list[slot] = task
  edits:
  - token: 178
    action: replace
    count: 9
    text: 'local slot = #list + 1 for i, other in ipairs(list) do if other.id == task.id then slot = i end end list[slot] = task'
- id: m-7bb3991cc1
  operator: custom
  kind: special-case-added
  note: Old ids are renumbered only in version 1 saves, so a version 2 task with an old id is dropped.
  model: claude
  line: 26
  diff: |
    - local row = config.get("task", RENUMBERED[id] or id)
    + local row = config.get("task", not saved.version and RENUMBERED[id] or id)
  edits:
  - token: 67
    action: replace
    count: 6
    text: not saved.version and RENUMBERED[id] or id
- id: m-c701b2661e
  operator: custom
  kind: stale-value
  note: The old day stamp is carried into the new section, which suppresses the daily reset after migration.
  model: claude
  line: 49
  diff: |
    - player.tasks = { version = VERSION, list = list, chests = saved.chests or {} }
    + player.tasks = { version = VERSION, list = list, chests = saved.chests or {}, day = saved.day }
  edits:
  - token: 253
    action: replace
    count: 8
    text: chests = saved.chests or {}, day = saved.day
- id: m-74543a47a6
  operator: custom
  kind: special-case-added
  note: Quests are read only for unversioned saves, so a version 2 section without a list loses the quests still on the player.
  model: claude
  line: 24
  diff: |
    - for _, old in ipairs(saved.list or player.quests or {}) do
    + for _, old in ipairs(saved.list or (not saved.version and player.quests) or {}) do
  edits:
  - token: 37
    action: replace
    count: 10
    text: saved.list or (not saved.version and player.quests) or {}
harmless:
- id: m-a5bbf2f8dc
  operator: custom
  kind: refactoring
  note: An `if` takes the place of `or`.
  line: 40
  diff: |
    - has_story = has_story or row.id < 200
    + if row.id < 200 then
    +   has_story = true
    + end
  edits:
  - token: 187
    action: replace
    count: 9
    text: if row.id < 200 then has_story = true end
- id: m-f73090ee7f
  operator: custom
  kind: refactoring
  note: The fields are written in another order.
  line: 49
  diff: |
    - player.tasks = { version = VERSION, list = list, chests = saved.chests or {} }
      player.quests = nil
    + player.tasks = { list = list, chests = saved.chests or {} }
    + player.tasks.version = VERSION
  edits:
  - token: 240
    action: replace
    count: 27
    text: player.quests = nil player.tasks = { list = list, chests = saved.chests or {} } player.tasks.version = VERSION
retired:
- m-21f9bb16ac
- m-0514881fb9
- m-da63a62aec
- m-32252a24dd
- m-62aa37b7a3
- m-0a024debd7
- m-41b1308bb7
- m-ed6f6279c8
- m-3062409fd8
- m-22431e8aec
- m-5fd154e1bb
- m-7805ceb959
- m-7ed9c05588
- m-ced646fd63
- m-708c74b81c
calibration:
- 0d2029b1e2dc20bbd622a114c80c0848b20f9025cf48e72a16cc17dd87eb2894
- 2f4709a4e10d33e9b3e459f33622cca02983d5c1edf98b4a30333e7147c72e8f
- 5c206bf178eda235d317fda1c588eef746fb89a0e1d2f9b0892d2052533a0f57
- 63c8ff86849edf4a40e7636fdde4ee8b7d493a5e983d76f6e088e19b53e741ba
- 755a08907aff54b435b82bdb1208d6b8155ca743a52a7a6d93184ff0edd19cd2
- 8271aa83f459880dd5c7b76983df2763d942b56aa6b483966a14ce18ef4d46a4
- ae3ef0009252563bca72b563f9f70ac47771962c29ebd956e278af4d7abc117e
- f8b41282bd8f822baa6c0cfad40ff8ec27771daf294907c0aef0670a8fd440c1
