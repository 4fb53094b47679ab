# Written by `evalsuite bench`. Rulings refer to these ids.
format: 1
fingerprint: b5e178849bfa1a257334b6875f286d17bc392918004a24ecc655c5bd71e6e5f8
code: |
  return function(player, text)
  if type(text) ~= "string" then
  return nil, E.BAD_REQUEST
  end
  local now = clock.now()
  local state = player.codes
  if state.locked_until and now < state.locked_until then
  return nil, E.TOO_FAST
  end
  local code = normalize(text)
  if #code < 8 or #code > 16 then
  return nil, E.BAD_CODE
  end
  local reply = rpc.call("code_centre", "lookup", code)
  if not reply then
  log.warn("code centre did not answer", player.id)
  return nil, E.BUSY
  end
  local batch = reply.batch
  if not batch then
  state.misses = (state.misses or 0) + 1
  if state.misses >= 5 then
  state.misses = nil
  state.locked_until = now + LOCK_SECONDS
  end
  return nil, E.BAD_CODE
  end
  state.misses = nil
  if batch.expires_at and now > batch.expires_at then
  return nil, E.EXPIRED
  end
  if batch.min_level and player.level < batch.min_level then
  return nil, E.LEVEL_TOO_LOW
  end
  local used = state.used or {}
  local times = used[batch.id] or 0
  if times >= (batch.per_player or 1) then
  return nil, E.LIMIT_REACHED
  end
  if not rpc.call("code_centre", "consume", code, player.id) then
  return nil, E.ALREADY_CLAIMED
  end
  used[batch.id] = times + 1
  state.used = used
  players.touch(player, "codes")
  mail.send(player.id, "gift_code", batch.items)
  return { batch = batch.id }
  end
planting: 0
mutants:
- id: m-d1001b287f
  operator: effect-copied-to-exit
  line: 27
  diff: |2
      if state.locked_until and now < state.locked_until then
    +   state.misses = nil
        return nil, E.TOO_FAST
  edits:
  - token: 45
    action: insert-before
    count: 0
    text: 'state.misses = nil '
- id: m-8716ec100b
  operator: clause-added
  line: 30
  diff: |
    - if #code < 8 or #code > 16 then
    + if (#code < 8 or #code > 16) and not state.locked_until then
  edits:
  - token: 60
    action: insert-before
    count: 0
    text: (
  - token: 68
    action: insert-after
    count: 0
    text: ) and not state.locked_until
- id: m-46d2510f45
  operator: custom
  kind: special-case-added
  note: A size guard on the raw text refuses valid codes typed or pasted with many separators.
  model: claude
  line: 30
  diff: |
    - if #code < 8 or #code > 16 then
    + if #code < 8 or #code > 16 or #text > 32 then
  edits:
  - token: 65
    action: replace
    count: 4
    text: '#code > 16 or #text > 32'
- id: m-2af1688d0a
  operator: effect-copied-to-exit
  line: 31
  diff: |2
      if #code < 8 or #code > 16 then
    +   state.misses = nil
        return nil, E.BAD_CODE
  edits:
  - token: 70
    action: insert-before
    count: 0
    text: 'state.misses = nil '
- id: m-0663b0ab6a
  operator: custom
  kind: stale-value
  note: The used table is read before the lookup waits, so a redemption that finishes meanwhile is missed and the limit is bypassed.
  model: claude
  line: 34
  diff: |
    + local used = state.used or {}
      local reply = rpc.call("code_centre", "lookup", code)
      ...
      end
    - local used = state.used or {}
  edits:
  - token: 77
    action: replace
    count: 136
    text: local used = state.used or {} local reply = rpc.call("code_centre", "lookup", code) if not reply then log.warn("code centre did not answer", player.id) return nil, E.BUSY end local batch = reply.batch if not batch then state.misses = (state.misses or 0) + 1 if state.misses >= 5 then state.misses = nil state.locked_until = now + LOCK_SECONDS end return nil, E.BAD_CODE end state.misses = nil if batch.expires_at and now > batch.expires_at then return nil, E.EXPIRED end if batch.min_level and player.level < batch.min_level then return nil, E.LEVEL_TOO_LOW end
- id: m-345a017435
  operator: custom
  kind: stale-value
  note: The miss count is read before the lookup waits, so overlapping guesses overwrite each other and dodge the lock-out.
  model: claude
  line: 34
  diff: |
    + local misses = state.misses or 0
      local reply = rpc.call("code_centre", "lookup", code)
      ...
      if not batch then
    -   state.misses = (state.misses or 0) + 1
    +   state.misses = misses + 1
  edits:
  - token: 77
    action: replace
    count: 57
    text: local misses = state.misses or 0 local reply = rpc.call("code_centre", "lookup", code) if not reply then log.warn("code centre did not answer", player.id) return nil, E.BUSY end local batch = reply.batch if not batch then state.misses = misses + 1
- id: m-7e71b21299
  operator: clause-added
  line: 35
  diff: |
    - if not reply then
    + if not reply and not state.locked_until then
  edits:
  - token: 92
    action: insert-after
    count: 0
    text: ' and not state.locked_until'
- id: m-d2f8990513
  operator: neighbour-field-cleared
  line: 41
  diff: |2
      if not batch then
        state.misses = (state.misses or 0) + 1
    +   state.used = nil
  edits:
  - token: 133
    action: insert-after
    count: 0
    text: ' state.used = nil'
- id: m-776d7109f2
  operator: order-to-equality
  line: 42
  diff: |
    - if state.misses >= 5 then
    + if state.misses == 5 then
  edits:
  - token: 138
    action: replace
    count: 1
    text: ==
- id: m-e3fd2d8b64
  operator: clause-added
  line: 42
  diff: |
    - if state.misses >= 5 then
    + if state.misses >= 5 or state.locked_until then
  edits:
  - token: 139
    action: insert-after
    count: 0
    text: ' or state.locked_until'
- id: m-73be56a98d
  operator: effect-copied-to-exit
  line: 46
  diff: |2
      if not batch then
        state.misses = (state.misses or 0) + 1
        if state.misses >= 5 then
          state.misses = nil
          state.locked_until = now + LOCK_SECONDS
        end
    +   players.touch(player, "codes")
        return nil, E.BAD_CODE
  edits:
  - token: 154
    action: insert-before
    count: 0
    text: 'players.touch(player, "codes") '
- id: m-c84a3cfa96
  operator: custom
  kind: effect-misplaced
  note: A valid code that is expired or above the level no longer clears the count of misses.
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
- id: m-37e58797a9
  operator: clause-added
  line: 50
  diff: |
    - if batch.expires_at and now > batch.expires_at then
    + if batch.expires_at and now > batch.expires_at and not state.locked_until then
  edits:
  - token: 175
    action: insert-after
    count: 0
    text: ' and not state.locked_until'
- id: m-6b70a58361
  operator: effect-copied-to-exit
  line: 51
  diff: |
    - return nil, E.EXPIRED
    + players.touch(player, "codes") return nil, E.EXPIRED
  edits:
  - token: 177
    action: insert-before
    count: 0
    text: 'players.touch(player, "codes") '
- id: m-babe2a78f4
  operator: guards-swapped
  line: 53
  diff: |
    - if batch.min_level and player.level < batch.min_level then
    -   return nil, E.LEVEL_TOO_LOW
    - end
      local used = state.used or {}
      local times = used[batch.id] or 0
      if times >= (batch.per_player or 1) then
        return nil, E.LIMIT_REACHED
      end
    + if batch.min_level and player.level < batch.min_level then
    +   return nil, E.LEVEL_TOO_LOW
    + end
  edits:
  - token: 184
    action: replace
    count: 20
    text: do end
  - token: 241
    action: insert-after
    count: 0
    text: ' if batch.min_level and player.level < batch.min_level then return nil, E.LEVEL_TOO_LOW end'
- id: m-99186f35fc
  operator: usual-value
  line: 53
  diff: |
    - if batch.min_level and player.level < batch.min_level then
    + if batch.min_level and 10 < batch.min_level then
  edits:
  - token: 189
    action: replace
    count: 3
    text: '10'
- id: m-b5b3ee879f
  operator: clause-added
  line: 53
  diff: |
    - if batch.min_level and player.level < batch.min_level then
    + if batch.min_level and player.level < batch.min_level and not state.locked_until then
  edits:
  - token: 195
    action: insert-after
    count: 0
    text: ' and not state.locked_until'
- id: m-04b5bba9b7
  operator: effect-copied-to-exit
  line: 54
  diff: |
    - return nil, E.LEVEL_TOO_LOW
    + players.touch(player, "codes") return nil, E.LEVEL_TOO_LOW
  edits:
  - token: 197
    action: insert-before
    count: 0
    text: 'players.touch(player, "codes") '
- id: m-2cf01a9aa3
  operator: custom
  kind: input-misread
  note: Redemptions are keyed by the batch id as a string, so saved counts under numeric ids are ignored.
  model: claude
  line: 57
  diff: |
    - local times = used[batch.id] or 0
    + local key = tostring(batch.id)
    + local times = used[key] or 0
      if times >= (batch.per_player or 1) then
        return nil, E.LIMIT_REACHED
      end
      if not rpc.call("code_centre", "consume", code, player.id) then
        return nil, E.ALREADY_CLAIMED
      end
    + used[key] = times + 1
    - used[batch.id] = times + 1
  edits:
  - token: 213
    action: replace
    count: 63
    text: local key = tostring(batch.id) local times = used[key] or 0 if times >= (batch.per_player or 1) then return nil, E.LIMIT_REACHED end if not rpc.call("code_centre", "consume", code, player.id) then return nil, E.ALREADY_CLAIMED end used[key] = times + 1
- id: m-fdcec28302
  operator: effect-copied-to-exit
  line: 59
  diff: |2
      if times >= (batch.per_player or 1) then
    +   state.used = used
        return nil, E.LIMIT_REACHED
  edits:
  - token: 235
    action: insert-before
    count: 0
    text: 'state.used = used '
- id: m-15fd60efd3
  operator: custom
  kind: effect-before-guard
  note: A use is counted also when the code centre refuses the code.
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
- id: m-60831d3fc2
  operator: custom
  kind: failure-mishandled
  note: A consume that timed out is sent again although it is not idempotent, so one request can consume twice.
  model: claude
  line: 61
  diff: |
    - if not rpc.call("code_centre", "consume", code, player.id) then
    + local consumed = rpc.call("code_centre", "consume", code, player.id)
    + if consumed == nil then
    +   consumed = rpc.call("code_centre", "consume", code, player.id)
    + end
    + if not consumed then
  edits:
  - token: 242
    action: replace
    count: 17
    text: local consumed = rpc.call("code_centre", "consume", code, player.id) if consumed == nil then consumed = rpc.call("code_centre", "consume", code, player.id) end if not consumed then
- id: m-f00fe4b60d
  operator: effect-before-guard
  line: 67
  diff: |
    - if not rpc.call("code_centre", "consume", code, player.id) then
    - players.touch(player, "codes")
    + players.touch(player, "codes") if not rpc.call("code_centre", "consume", code, player.id) then
    + do end
  edits:
  - token: 242
    action: insert-before
    count: 0
    text: 'players.touch(player, "codes") '
  - token: 281
    action: replace
    count: 8
    text: do end
- id: m-36f68e2097
  operator: clause-added
  line: 61
  diff: |
    - if not rpc.call("code_centre", "consume", code, player.id) then
    + if not rpc.call("code_centre", "consume", code, player.id) and not batch.expires_at then
  edits:
  - token: 257
    action: insert-after
    count: 0
    text: ' and not batch.expires_at'
- id: m-039ecf695f
  operator: neighbour-field-cleared
  line: 66
  diff: |
    - state.used = used
    + state.used = used state.locked_until = nil
  edits:
  - token: 280
    action: insert-after
    count: 0
    text: ' state.locked_until = nil'
- id: m-7dc7511dc2
  operator: custom
  kind: shared-state-changed
  note: The dirty set is replaced rather than added to, so other sections waiting to be saved lose their mark.
  model: claude
  line: 67
  diff: |
    - players.touch(player, "codes")
    + player.dirty = { codes = true }
  edits:
  - token: 281
    action: replace
    count: 8
    text: player.dirty = { codes = true }
proposed:
- id: m-0663b0ab6a
  operator: custom
  kind: stale-value
  note: The used table is read before the lookup waits, so a redemption that finishes meanwhile is missed and the limit is bypassed.
  model: claude
  line: 34
  diff: |
    + local used = state.used or {}
      local reply = rpc.call("code_centre", "lookup", code)
      ...
      end
    - local used = state.used or {}
  edits:
  - token: 77
    action: replace
    count: 136
    text: local used = state.used or {} local reply = rpc.call("code_centre", "lookup", code) if not reply then log.warn("code centre did not answer", player.id) return nil, E.BUSY end local batch = reply.batch if not batch then state.misses = (state.misses or 0) + 1 if state.misses >= 5 then state.misses = nil state.locked_until = now + LOCK_SECONDS end return nil, E.BAD_CODE end state.misses = nil if batch.expires_at and now > batch.expires_at then return nil, E.EXPIRED end if batch.min_level and player.level < batch.min_level then return nil, E.LEVEL_TOO_LOW end
- id: m-345a017435
  operator: custom
  kind: stale-value
  note: The miss count is read before the lookup waits, so overlapping guesses overwrite each other and dodge the lock-out.
  model: claude
  line: 34
  diff: |
    + local misses = state.misses or 0
      local reply = rpc.call("code_centre", "lookup", code)
      ...
      if not batch then
    -   state.misses = (state.misses or 0) + 1
    +   state.misses = misses + 1
  edits:
  - token: 77
    action: replace
    count: 57
    text: local misses = state.misses or 0 local reply = rpc.call("code_centre", "lookup", code) if not reply then log.warn("code centre did not answer", player.id) return nil, E.BUSY end local batch = reply.batch if not batch then state.misses = misses + 1
- id: m-7dc7511dc2
  operator: custom
  kind: shared-state-changed
  note: The dirty set is replaced rather than added to, so other sections waiting to be saved lose their mark.
  model: claude
  line: 67
  diff: |
    - players.touch(player, "codes")
    + player.dirty = { codes = true }
  edits:
  - token: 281
    action: replace
    count: 8
    text: player.dirty = { codes = true }
- id: m-60831d3fc2
  operator: custom
  kind: failure-mishandled
  note: A consume that timed out is sent again although it is not idempotent, so one request can consume twice.
  model: claude
  line: 61
  diff: |
    - if not rpc.call("code_centre", "consume", code, player.id) then
    + local consumed = rpc.call("code_centre", "consume", code, player.id)
    + if consumed == nil then
    +   consumed = rpc.call("code_centre", "consume", code, player.id)
    + end
    + if not consumed then
  edits:
  - token: 242
    action: replace
    count: 17
    text: local consumed = rpc.call("code_centre", "consume", code, player.id) if consumed == nil then consumed = rpc.call("code_centre", "consume", code, player.id) end if not consumed then
- id: m-2cf01a9aa3
  operator: custom
  kind: input-misread
  note: Redemptions are keyed by the batch id as a string, so saved counts under numeric ids are ignored.
  model: claude
  line: 57
  diff: |
    - local times = used[batch.id] or 0
    + local key = tostring(batch.id)
    + local times = used[key] or 0
      if times >= (batch.per_player or 1) then
        return nil, E.LIMIT_REACHED
      end
      if not rpc.call("code_centre", "consume", code, player.id) then
        return nil, E.ALREADY_CLAIMED
      end
    + used[key] = times + 1
    - used[batch.id] = times + 1
  edits:
  - token: 213
    action: replace
    count: 63
    text: local key = tostring(batch.id) local times = used[key] or 0 if times >= (batch.per_player or 1) then return nil, E.LIMIT_REACHED end if not rpc.call("code_centre", "consume", code, player.id) then return nil, E.ALREADY_CLAIMED end used[key] = times + 1
- id: m-46d2510f45
  operator: custom
  kind: special-case-added
  note: A size guard on the raw text refuses valid codes typed or pasted with many separators.
  model: claude
  line: 30
  diff: |
    - if #code < 8 or #code > 16 then
    + if #code < 8 or #code > 16 or #text > 32 then
  edits:
  - token: 65
    action: replace
    count: 4
    text: '#code > 16 or #text > 32'
harmless:
- id: m-2da9817b6f
  operator: custom
  kind: refactoring
  note: The check of the length is turned around.
  line: 30
  diff: |
    - if #code < 8 or #code > 16 then
    + if not (#code >= 8 and #code <= 16) then
  edits:
  - token: 59
    action: replace
    count: 11
    text: 'if not (#code >= 8 and #code <= 16) then'
- id: m-d2e7bd7f12
  operator: custom
  kind: refactoring
  note: The table of uses is stored before it is written to.
  line: 65
  diff: |
    - used[batch.id] = times + 1
      state.used = used
    + state.used[batch.id] = times + 1
  edits:
  - token: 266
    action: replace
    count: 15
    text: state.used = used state.used[batch.id] = times + 1
retired:
- m-f399783ba3
- m-f5a39dc700
- m-42b2ce8c81
- m-7ac53426d5
- m-e61b3d0f1a
- m-f6a0f6e2c1
- m-ee11565521
- m-2057539f49
- m-0819269f4a
- m-7374b5d72e
- m-b36a1e2179
- m-280ee9f1aa
- m-7d8e44304d
- m-463a3659c3
- m-8cb9427c73
- m-f5dcdbab61
- m-44d12d7e29
- m-7f79bdb025
calibration:
- 0eab75427d12fa4d7118a074f99af092f2fc3df8bf74f24e9393068fe8c67e13
- 1b02dadb551bfa434358834fefb7927ff851b9e4cb08d301441848020b9b9712
- 1df74bb28b7ee5973f7ae8350bd9c6b3121b8afcb3967ae4ef7376de1348d821
- 4b0ae8ab4104133ffd6b727014d1db8370df946f6ed0ec1a0a2fc4333d6f5447
- 5640c0d6bb98d1cf0eda6495fed267301ebcb35fcf6573e6ef9f6f00f054efce
- 93125ebc6c78e73df7b8b0164acc4488820622f5ac8ed0e943142790e59c1f8f
- aaed9a2170d6d564468e4a29445c76bb3f9549539a7fbcb5ba58ef0994fc7612
- f352824f6eb4e97c2a67cef17685710913fb57df4c882bec411ef73abc7c0209
