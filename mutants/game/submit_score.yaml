# Written by `evalsuite bench`. Rulings refer to these ids.
format: 1
fingerprint: 24fa752037291f1793b8cb199d67977e0f881cc55d3e6deb4c336e00f93b7eba
code: |
  return function(player_id, score, now)
  if self.frozen or score <= 0 then
  return self:rank_of(player_id)
  end
  local entries = self.entries
  local from = self:rank_of(player_id)
  if from then
  local current = entries[from].score
  if self.cumulative then
  score = score + current
  elseif score <= current then
  return from
  end
  elseif self.min_score and score < self.min_score then
  return nil
  else
  from = #entries + 1
  end
  local rank = from
  while rank > 1 and entries[rank - 1].score < score do
  rank = rank - 1
  end
  local capacity = self.capacity or 100
  if rank > capacity then
  return nil
  end
  local change = { gained = from - rank, overtaken = {} }
  for i = from - 1, rank, -1 do
  entries[i + 1] = entries[i]
  table.insert(change.overtaken, 1, entries[i].id)
  end
  entries[rank] = { id = player_id, score = score, at = now }
  if #entries > capacity then
  change.dropped = table.remove(entries).id
  end
  self.revision = self.revision + 1
  return rank, change
  end
planting: 0
mutants:
- id: m-2f3e8c98fe
  operator: clause-added
  line: 20
  diff: |
    - if self.frozen or score <= 0 then
    + if (self.frozen or score <= 0) and not self.min_score then
  edits:
  - token: 8
    action: insert-before
    count: 0
    text: (
  - token: 14
    action: insert-after
    count: 0
    text: ) and not self.min_score
- id: m-e25d8ff5bf
  operator: clause-dropped
  line: 20
  diff: |
    - if self.frozen or score <= 0 then
    + if score <= 0 then
  edits:
  - token: 8
    action: replace
    count: 4
    text: ''
- id: m-07d6b0c4ae
  operator: order-to-equality
  line: 20
  diff: |
    - if self.frozen or score <= 0 then
    + if self.frozen or score == 0 then
  edits:
  - token: 13
    action: replace
    count: 1
    text: ==
- id: m-9a72b82b64
  operator: comparison-boundary
  line: 20
  diff: |
    - if self.frozen or score <= 0 then
    + if self.frozen or score < 0 then
  edits:
  - token: 13
    action: replace
    count: 1
    text: <
- id: m-8296e49408
  operator: number-off-by-one
  line: 20
  diff: |
    - if self.frozen or score <= 0 then
    + if self.frozen or score <= 1 then
  edits:
  - token: 14
    action: replace
    count: 1
    text: '1'
- id: m-6ace143280
  operator: usual-value
  line: 21
  diff: |
    - return self:rank_of(player_id)
    + return self:rank_of("b")
  edits:
  - token: 21
    action: replace
    count: 1
    text: '"b"'
- id: m-3febeab7a2
  operator: custom
  kind: rounding-moved
  note: Cumulative totals are rounded down, losing fractional points.
  model: claude
  line: 28
  diff: |
    - score = score + current
    + score = math.floor(score + current)
  edits:
  - token: 58
    action: replace
    count: 3
    text: math.floor(score + current)
- id: m-7845c0428d
  operator: comparison-boundary
  line: 29
  diff: |
    - elseif score <= current then
    + elseif score < current then
  edits:
  - token: 63
    action: replace
    count: 1
    text: <
- id: m-4bfad25d12
  operator: clause-added
  line: 29
  diff: |
    - elseif score <= current then
    + elseif score <= current or self.min_score then
  edits:
  - token: 64
    action: insert-after
    count: 0
    text: ' or self.min_score'
- id: m-0984064fc5
  operator: custom
  kind: special-case-added
  note: The minimum is only checked while there are free places, so a full board with entries from before the minimum was raised admits a newcomer below it.
  model: claude
  line: 32
  diff: |
    - elseif self.min_score and score < self.min_score then
    + elseif self.min_score and #entries < (self.capacity or 100) and score < self.min_score then
  edits:
  - token: 70
    action: replace
    count: 9
    text: 'self.min_score and #entries < (self.capacity or 100) and score < self.min_score'
- id: m-e4b91ded96
  operator: order-to-equality
  line: 32
  diff: |
    - elseif self.min_score and score < self.min_score then
    + elseif self.min_score and score ~= self.min_score then
  edits:
  - token: 75
    action: replace
    count: 1
    text: ~=
- id: m-d875b4b3db
  operator: usual-value
  line: 32
  diff: |
    - elseif self.min_score and score < self.min_score then
    + elseif self.min_score and score < 50 then
  edits:
  - token: 76
    action: replace
    count: 3
    text: '50'
- id: m-64500f454d
  operator: clause-added
  line: 32
  diff: |
    - elseif self.min_score and score < self.min_score then
    + elseif self.min_score and score < self.min_score and not self.cumulative then
  edits:
  - token: 78
    action: insert-after
    count: 0
    text: ' and not self.cumulative'
- id: m-77790339c7
  operator: clause-added
  line: 32
  diff: |
    - elseif self.min_score and score < self.min_score then
    + elseif self.min_score and score < self.min_score or self.cumulative then
  edits:
  - token: 78
    action: insert-after
    count: 0
    text: ' or self.cumulative'
- id: m-0435a8f5cf
  operator: custom
  kind: tie-broken-otherwise
  note: Ties are broken by timestamp with >=, so a later submission in the same second overtakes the player who reached the score first.
  model: claude
  line: 39
  diff: |
    - while rank > 1 and entries[rank - 1].score < score do
    + while rank > 1 and (entries[rank - 1].score < score or (entries[rank - 1].score == score and entries[rank - 1].at >= now)) do
  edits:
  - token: 99
    action: replace
    count: 10
    text: (entries[rank - 1].score < score or (entries[rank - 1].score == score and entries[rank - 1].at >= now))
- id: m-7e80866ac2
  operator: custom
  kind: effect-before-guard
  note: The revision rises also for a score that misses the board.
  line: 42
  diff: |
    - local capacity = self.capacity or 100
    - if rank > capacity then
    -   return nil
    - end
    - local change = { gained = from - rank, overtaken = {} }
    - for i = from - 1, rank, -1 do
    -   entries[i + 1] = entries[i]
    -   table.insert(change.overtaken, 1, entries[i].id)
    + self.revision = self.revision + 1 local capacity = self.capacity or 100 if rank > capacity then return nil end local change = { gained = from - rank, overtaken ...
  edits:
  - token: 116
    action: replace
    count: 118
    text: 'self.revision = self.revision + 1 local capacity = self.capacity or 100 if rank > capacity then return nil end local change = { gained = from - rank, overtaken = {} } for i = from - 1, rank, -1 do entries[i + 1] = entries[i] table.insert(change.overtaken, 1, entries[i].id) end entries[rank] = { id = player_id, score = score, at = now } if #entries > capacity then change.dropped = table.remove(entries).id end'
- id: m-68c04b79e5
  operator: number-off-by-one
  line: 42
  diff: |
    - local capacity = self.capacity or 100
    + local capacity = self.capacity or 101
  edits:
  - token: 123
    action: replace
    count: 1
    text: '101'
- id: m-eb54150ec0
  operator: comparison-boundary
  line: 43
  diff: |
    - if rank > capacity then
    + if rank >= capacity then
  edits:
  - token: 126
    action: replace
    count: 1
    text: '>='
- id: m-2bc312b663
  operator: clause-added
  line: 43
  diff: |
    - if rank > capacity then
    + if rank > capacity and not self.min_score then
  edits:
  - token: 127
    action: insert-after
    count: 0
    text: ' and not self.min_score'
- id: m-bbb960c069
  operator: clause-added
  line: 43
  diff: |
    - if rank > capacity then
    + if rank > capacity and not (entries[rank - 1].score < score) then
  edits:
  - token: 127
    action: insert-after
    count: 0
    text: ' and not (entries[rank - 1].score < score)'
- id: m-629a4907e8
  operator: custom
  kind: shared-state-changed
  note: A member's entry table is reused and changed in place, so earlier standings that share the entry are rewritten.
  model: claude
  line: 48
  diff: |
    + local entry = entries[from] or { id = player_id }
      for i = from - 1, rank, -1 do
        entries[i + 1] = entries[i]
        table.insert(change.overtaken, 1, entries[i].id)
      end
    - entries[rank] = { id = player_id, score = score, at = now }
    + entry.score, entry.at = score, now
    + entries[rank] = entry
  edits:
  - token: 147
    action: replace
    count: 59
    text: local entry = entries[from] or { id = player_id } for i = from - 1, rank, -1 do entries[i + 1] = entries[i] table.insert(change.overtaken, 1, entries[i].id) end entry.score, entry.at = score, now entries[rank] = entry
- id: m-52e13d23a4
  operator: custom
  kind: effect-dropped
  note: A better score at the same rank keeps its old time.
  line: 52
  diff: |
    - entries[rank] = { id = player_id, score = score, at = now }
    + if entries[rank] and entries[rank].id == player_id then entries[rank].score = score else entries[rank] = { id = player_id, score = score, at = now } end
  edits:
  - token: 188
    action: replace
    count: 18
    text: if entries[rank] and entries[rank].id == player_id then entries[rank].score = score else entries[rank] = { id = player_id, score = score, at = now } end
- id: m-397eeea175
  operator: custom
  kind: related-variable
  note: Overflow is judged from the starting place instead of the board's length, so a board loaded over capacity is not trimmed when a top member improves.
  model: claude
  line: 53
  diff: |
    - if #entries > capacity then
    + if from > capacity then
  edits:
  - token: 207
    action: replace
    count: 4
    text: from > capacity
- id: m-a631286e92
  operator: comparison-boundary
  line: 53
  diff: |
    - if #entries > capacity then
    + if #entries >= capacity then
  edits:
  - token: 209
    action: replace
    count: 1
    text: '>='
- id: m-4090f946dd
  operator: custom
  kind: related-variable
  note: The entry just past capacity is dropped rather than the last one, so a board loaded over capacity loses a better player and keeps a worse one.
  model: claude
  line: 54
  diff: |
    - change.dropped = table.remove(entries).id
    + change.dropped = table.remove(entries, capacity + 1).id
  edits:
  - token: 216
    action: replace
    count: 6
    text: table.remove(entries, capacity + 1)
- id: m-62ad030ac3
  operator: neighbour-field-cleared
  line: 56
  diff: |2
      self.revision = self.revision + 1
    + self.capacity = nil
  edits:
  - token: 233
    action: insert-after
    count: 0
    text: ' self.capacity = nil'
proposed:
- id: m-0435a8f5cf
  operator: custom
  kind: tie-broken-otherwise
  note: Ties are broken by timestamp with >=, so a later submission in the same second overtakes the player who reached the score first.
  model: claude
  line: 39
  diff: |
    - while rank > 1 and entries[rank - 1].score < score do
    + while rank > 1 and (entries[rank - 1].score < score or (entries[rank - 1].score == score and entries[rank - 1].at >= now)) do
  edits:
  - token: 99
    action: replace
    count: 10
    text: (entries[rank - 1].score < score or (entries[rank - 1].score == score and entries[rank - 1].at >= now))
- id: m-4090f946dd
  operator: custom
  kind: related-variable
  note: The entry just past capacity is dropped rather than the last one, so a board loaded over capacity loses a better player and keeps a worse one.
  model: claude
  line: 54
  diff: |
    - change.dropped = table.remove(entries).id
    + change.dropped = table.remove(entries, capacity + 1).id
  edits:
  - token: 216
    action: replace
    count: 6
    text: table.remove(entries, capacity + 1)
- id: m-397eeea175
  operator: custom
  kind: related-variable
  note: Overflow is judged from the starting place instead of the board's length, so a board loaded over capacity is not trimmed when a top member improves.
  model: claude
  line: 53
  diff: |
    - if #entries > capacity then
    + if from > capacity then
  edits:
  - token: 207
    action: replace
    count: 4
    text: from > capacity
- id: m-629a4907e8
  operator: custom
  kind: shared-state-changed
  note: A member's entry table is reused and changed in place, so earlier standings that share the entry are rewritten.
  model: claude
  line: 48
  diff: |
    + local entry = entries[from] or { id = player_id }
      for i = from - 1, rank, -1 do
        entries[i + 1] = entries[i]
        table.insert(change.overtaken, 1, entries[i].id)
      end
    - entries[rank] = { id = player_id, score = score, at = now }
    + entry.score, entry.at = score, now
    + entries[rank] = entry
  edits:
  - token: 147
    action: replace
    count: 59
    text: local entry = entries[from] or { id = player_id } for i = from - 1, rank, -1 do entries[i + 1] = entries[i] table.insert(change.overtaken, 1, entries[i].id) end entry.score, entry.at = score, now entries[rank] = entry
- id: m-3febeab7a2
  operator: custom
  kind: rounding-moved
  note: Cumulative totals are rounded down, losing fractional points.
  model: claude
  line: 28
  diff: |
    - score = score + current
    + score = math.floor(score + current)
  edits:
  - token: 58
    action: replace
    count: 3
    text: math.floor(score + current)
- id: m-0984064fc5
  operator: custom
  kind: special-case-added
  note: The minimum is only checked while there are free places, so a full board with entries from before the minimum was raised admits a newcomer below it.
  model: claude
  line: 32
  diff: |
    - elseif self.min_score and score < self.min_score then
    + elseif self.min_score and #entries < (self.capacity or 100) and score < self.min_score then
  edits:
  - token: 70
    action: replace
    count: 9
    text: 'self.min_score and #entries < (self.capacity or 100) and score < self.min_score'
harmless:
- id: m-e66439e764
  operator: custom
  kind: refactoring
  note: An index takes the place of `table.remove`.
  line: 54
  diff: |
    - change.dropped = table.remove(entries).id
    + change.dropped = entries[#entries].id
    + entries[#entries] = nil
  edits:
  - token: 212
    action: replace
    count: 12
    text: change.dropped = entries[#entries].id entries[#entries] = nil
- id: m-41621fc61c
  operator: custom
  kind: refactoring
  note: The clauses of the first guard change places.
  line: 20
  diff: |
    - if self.frozen or score <= 0 then
    + if score <= 0 or self.frozen then
  edits:
  - token: 7
    action: replace
    count: 9
    text: if score <= 0 or self.frozen then
retired:
- m-05f5fc0db5
- m-605734d705
- m-6791edcf28
- m-446f90fda1
- m-ee2291d08a
- m-388f926198
- m-155c328bf3
- m-c5fa123d03
- m-bd893ebbfc
- m-ec96a84bba
- m-f014b5f2bf
- m-3123d1e587
- m-dbc3cad67f
- m-97a4c838d2
- m-726d297c11
- m-0185337202
- m-05fa7705f0
- m-a35b4c4125
- m-4ea9270dca
calibration:
- 6857d9ce465b3bb608fdfbb09c608fe133b20a5ade57ecda18b6aa583644b2b2
- a32e241e524a5c7b3b9162ffaca37f2865dfcd1502df697ed0d79458f47e8c77
- a4c70fa216b70c07ef6cc51f3a251bf10e8d9ef97e9efcfe1b0f23deee746498
- b4dd4b87d6ee4e9a626cf5fd6bc669db8ce0f190b21e69c7f765672e5ea1f3e2
- cfb4f9770026c56fb1b2019f0fed45f19bf45525f24e1204abba3848ed0e41ad
- d2425009c32d9bc879187f508367902cd616053f8b6fd87986cdd3c89ec3979f
- e4441e715f264922b5d22e2a322f0d0e08a57bba28522d8591d4378a9558fb45
- ffca0b3aabcab0d0cb186111308cb37688e8a404b64bcaec65cb4d0da38a9dc8
