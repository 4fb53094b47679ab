# Written by `evalsuite bench inject`. Rulings refer to these ids.
format: 1
fingerprint: 597032b2f04f6687558c1982c2dbca2e8bbf8fc9aa138b265d1cd400432214d2
planting: 0
mutants:
- id: m-d1d0f1acdc
  operator: number-off-by-one
  line: 11
  diff: |
    - local result = { points = 0, possible = 0, completed = 0, claimable = {} }
    + local result = { points = 1, possible = 0, completed = 0, claimable = {} }
  edits:
  - token: 11
    action: replace
    count: 1
    text: '1'
- id: m-05d929c6ee
  operator: default-dropped
  line: 13
  diff: |
    - local value = player.stats[row.stat] or 0
    + local value = player.stats[row.stat]
  edits:
  - token: 52
    action: replace
    count: 2
    text: ''
- id: m-cce2255041
  operator: not-dropped
  line: 15
  diff: |
    - if visible and (not group or row.group == group) then
    + if visible and (group or row.group == group) then
  edits:
  - token: 82
    action: replace
    count: 1
    text: ''
- id: m-c43b484bab
  operator: write-removed
  line: 19
  diff: |
    - result.possible = result.possible + tier.points
    + do end
  edits:
  - token: 121
    action: replace
    count: 11
    text: do end
- id: m-26b2e0306e
  operator: comparison-negated
  line: 23
  diff: |
    - if value >= tier.goal then
    + if value < tier.goal then
  edits:
  - token: 151
    action: replace
    count: 1
    text: <
- id: m-097838f023
  operator: comparison-boundary
  line: 27
  diff: |
    - if reached > claimed then
    + if reached >= claimed then
  edits:
  - token: 163
    action: replace
    count: 1
    text: '>='
- id: m-bdcd00086d
  operator: call-removed
  line: 28
  diff: |
    - table.insert(result.claimable, { id = row.id, tiers = reached - claimed })
    + do end
  edits:
  - token: 166
    action: replace
    count: 22
    text: do end
- id: m-6aa8480e32
  operator: arithmetic-swapped
  line: 32
  diff: |
    - result.completed = result.completed + 1
    + result.completed = result.completed - 1
  edits:
  - token: 204
    action: replace
    count: 1
    text: '-'
- id: m-b36b337326
  operator: arithmetic-swapped
  line: 35
  diff: |
    - local percent = math.floor((value - base) * 100 / (row.tiers[reached + 1].goal - base))
    + local percent = math.floor((value - base) * 100 / (row.tiers[reached + 1].goal + base))
  edits:
  - token: 250
    action: replace
    count: 1
    text: +
- id: m-8ee511a7f6
  operator: write-removed
  line: 37
  diff: |
    - result.closest = { id = row.id, percent = percent }
    + do end
  edits:
  - token: 268
    action: replace
    count: 15
    text: do end
- id: m-e619ca41f1
  operator: loop-cut-short
  line: 41
  diff: |
    - end
    + break end
  edits:
  - token: 286
    action: insert-before
    count: 0
    text: 'break '
- id: m-b839e3c7ef
  operator: logic-swapped
  line: 42
  diff: |
    - result.percent = result.possible > 0 and math.floor(result.points * 100 / result.possible) or 0
    + result.percent = result.possible > 0 or math.floor(result.points * 100 / result.possible) or 0
  edits:
  - token: 296
    action: replace
    count: 1
    text: or
- id: m-b195431996
  operator: custom
  line: 27
  diff: |
    - if reached > claimed then
    + if reached ~= claimed then
  edits:
  - token: 162
    action: replace
    count: 3
    text: reached ~= claimed
- id: m-a96cba1dae
  operator: custom
  line: 35
  diff: |
    - local percent = math.floor((value - base) * 100 / (row.tiers[reached + 1].goal - base))
    - if not result.closest or percent > result.closest.percent then
    -   result.closest = { id = row.id, percent = percent }
    + local percent = (value - base) * 100 / (row.tiers[reached + 1].goal - base) if not result.closest or percent > result.closest.percent then result.closest = { id...
  edits:
  - token: 224
    action: replace
    count: 59
    text: local percent = (value - base) * 100 / (row.tiers[reached + 1].goal - base) if not result.closest or percent > result.closest.percent then result.closest = { id = row.id, percent = math.floor(percent) }
