# Written by `evalsuite bench inject`. Rulings refer to these ids.
format: 1
fingerprint: 24fa752037291f1793b8cb199d67977e0f881cc55d3e6deb4c336e00f93b7eba
planting: 0
mutants:
- id: m-05f5fc0db5
  operator: guard-removed
  line: 20
  diff: |
    - if self.frozen or score <= 0 then
    -   return self:rank_of(player_id)
    - end
    + do end
  edits:
  - token: 7
    action: replace
    count: 17
    text: do end
- id: m-605734d705
  operator: comparison-negated
  line: 29
  diff: |
    - elseif score <= current then
    + elseif score > current then
  edits:
  - token: 63
    action: replace
    count: 1
    text: '>'
- id: m-6791edcf28
  operator: comparison-boundary
  line: 32
  diff: |
    - elseif self.min_score and score < self.min_score then
    + elseif self.min_score and score <= self.min_score then
  edits:
  - token: 75
    action: replace
    count: 1
    text: <=
- id: m-446f90fda1
  operator: number-off-by-one
  line: 35
  diff: |
    - from = #entries + 1
    + from = #entries + 2
  edits:
  - token: 88
    action: replace
    count: 1
    text: '2'
- id: m-ee2291d08a
  operator: logic-swapped
  line: 39
  diff: |
    - while rank > 1 and entries[rank - 1].score < score do
    + while rank > 1 or entries[rank - 1].score < score do
  edits:
  - token: 98
    action: replace
    count: 1
    text: or
- id: m-388f926198
  operator: loop-cut-short
  line: 41
  diff: |
    - end
    + break end
  edits:
  - token: 115
    action: insert-before
    count: 0
    text: 'break '
- id: m-155c328bf3
  operator: default-dropped
  line: 42
  diff: |
    - local capacity = self.capacity or 100
    + local capacity = self.capacity
  edits:
  - token: 122
    action: replace
    count: 2
    text: ''
- id: m-c5fa123d03
  operator: guard-removed
  line: 43
  diff: |
    - if rank > capacity then
    -   return nil
    - end
    + do end
  edits:
  - token: 124
    action: replace
    count: 8
    text: do end
- id: m-bd893ebbfc
  operator: call-removed
  line: 50
  diff: |
    - table.insert(change.overtaken, 1, entries[i].id)
    + if false then table.insert(change.overtaken, 1, entries[i].id) end
  edits:
  - token: 170
    action: insert-before
    count: 0
    text: 'if false then '
  - token: 186
    action: insert-after
    count: 0
    text: ' end'
- id: m-ec96a84bba
  operator: write-removed
  line: 52
  diff: |
    - entries[rank] = { id = player_id, score = score, at = now }
    + do end
  edits:
  - token: 188
    action: replace
    count: 18
    text: do end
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
- id: m-f014b5f2bf
  operator: arithmetic-swapped
  line: 56
  diff: |
    - self.revision = self.revision + 1
    + self.revision = self.revision - 1
  edits:
  - token: 232
    action: replace
    count: 1
    text: '-'
- id: m-7e80866ac2
  operator: custom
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
- id: m-52e13d23a4
  operator: custom
  line: 52
  diff: |
    - entries[rank] = { id = player_id, score = score, at = now }
    + if entries[rank] and entries[rank].id == player_id then entries[rank].score = score else entries[rank] = { id = player_id, score = score, at = now } end
  edits:
  - token: 188
    action: replace
    count: 18
    text: if entries[rank] and entries[rank].id == player_id then entries[rank].score = score else entries[rank] = { id = player_id, score = score, at = now } end
