# Written by `evalsuite bench inject`. Rulings refer to these ids.
format: 1
fingerprint: b5e178849bfa1a257334b6875f286d17bc392918004a24ecc655c5bd71e6e5f8
planting: 0
mutants:
- id: m-f399783ba3
  operator: logic-swapped
  line: 26
  diff: |
    - if state.locked_until and now < state.locked_until then
    + if state.locked_until or now < state.locked_until then
  edits:
  - token: 38
    action: replace
    count: 1
    text: or
- id: m-f5a39dc700
  operator: comparison-boundary
  line: 30
  diff: |
    - if #code < 8 or #code > 16 then
    + if #code <= 8 or #code > 16 then
  edits:
  - token: 62
    action: replace
    count: 1
    text: <=
- id: m-42b2ce8c81
  operator: guard-removed
  line: 35
  diff: |
    - if not reply then
    - end
    + if false then if not reply then
    + end end
  edits:
  - token: 90
    action: insert-before
    count: 0
    text: 'if false then '
  - token: 110
    action: insert-after
    count: 0
    text: ' end'
- id: m-7ac53426d5
  operator: write-removed
  line: 41
  diff: |
    - state.misses = (state.misses or 0) + 1
    + do end
  edits:
  - token: 121
    action: replace
    count: 13
    text: do end
- id: m-e61b3d0f1a
  operator: arithmetic-swapped
  line: 44
  diff: |
    - state.locked_until = now + LOCK_SECONDS
    + state.locked_until = now - LOCK_SECONDS
  edits:
  - token: 151
    action: replace
    count: 1
    text: '-'
- id: m-f6a0f6e2c1
  operator: write-removed
  line: 48
  diff: |
    - state.misses = nil
    + do end
  edits:
  - token: 161
    action: replace
    count: 5
    text: do end
- id: m-ee11565521
  operator: comparison-negated
  line: 53
  diff: |
    - if batch.min_level and player.level < batch.min_level then
    + if batch.min_level and player.level >= batch.min_level then
  edits:
  - token: 192
    action: replace
    count: 1
    text: '>='
- id: m-2057539f49
  operator: default-dropped
  line: 56
  diff: |
    - local used = state.used or {}
    + local used = state.used
  edits:
  - token: 210
    action: replace
    count: 3
    text: ''
- id: m-0819269f4a
  operator: number-off-by-one
  line: 58
  diff: |
    - if times >= (batch.per_player or 1) then
    + if times >= (batch.per_player or 2) then
  edits:
  - token: 232
    action: replace
    count: 1
    text: '2'
- id: m-7374b5d72e
  operator: not-dropped
  line: 61
  diff: |
    - if not rpc.call("code_centre", "consume", code, player.id) then
    + if rpc.call("code_centre", "consume", code, player.id) then
  edits:
  - token: 243
    action: replace
    count: 1
    text: ''
- id: m-b36a1e2179
  operator: arithmetic-swapped
  line: 65
  diff: |
    - used[batch.id] = times + 1
    + used[batch.id] = times - 1
  edits:
  - token: 274
    action: replace
    count: 1
    text: '-'
- id: m-280ee9f1aa
  operator: call-removed
  line: 68
  diff: |
    - mail.send(player.id, "gift_code", batch.items)
    + if false then mail.send(player.id, "gift_code", batch.items) end
  edits:
  - token: 289
    action: insert-before
    count: 0
    text: 'if false then '
  - token: 302
    action: insert-after
    count: 0
    text: ' end'
- id: m-c84a3cfa96
  operator: custom
  line: 48
  diff: |
    - state.misses = nil
    - if batch.expires_at and now > batch.expires_at then
    -   return nil, E.EXPIRED
    - end
    - if batch.min_level and player.level < batch.min_level then
    -   return nil, E.LEVEL_TOO_LOW
    - end
    + if batch.expires_at and now > batch.expires_at then return nil, E.EXPIRED end if batch.min_level and player.level < batch.min_level then return nil, E.LEVEL_TOO...
  edits:
  - token: 161
    action: replace
    count: 43
    text: if batch.expires_at and now > batch.expires_at then return nil, E.EXPIRED end if batch.min_level and player.level < batch.min_level then return nil, E.LEVEL_TOO_LOW end state.misses = nil
- id: m-15fd60efd3
  operator: custom
  line: 61
  diff: |
    - if not rpc.call("code_centre", "consume", code, player.id) then
    -   return nil, E.ALREADY_CLAIMED
    - end
    - used[batch.id] = times + 1
    + used[batch.id] = times + 1 if not rpc.call("code_centre", "consume", code, player.id) then return nil, E.ALREADY_CLAIMED end
  edits:
  - token: 242
    action: replace
    count: 34
    text: used[batch.id] = times + 1 if not rpc.call("code_centre", "consume", code, player.id) then return nil, E.ALREADY_CLAIMED end
