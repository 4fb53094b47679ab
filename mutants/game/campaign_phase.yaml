# Written by `evalsuite bench inject`. Rulings refer to these ids.
format: 1
fingerprint: 98aac7413e2d4d83ce994fb49e177c9d09dd442c47b8ded4792a5e56d2cba288
planting: 0
mutants:
- id: m-a2f5f45bca
  operator: guard-removed
  line: 14
  diff: |
    - if not row then
    -   return "over"
    - end
    + do end
  edits:
  - token: 16
    action: replace
    count: 7
    text: do end
- id: m-808e6b22be
  operator: logic-swapped
  line: 17
  diff: |
    - local start = row.start_at or calendar.start_of(calendar.day_of(realm.opened_at) + row.realm_day - 1)
    + local start = row.start_at and calendar.start_of(calendar.day_of(realm.opened_at) + row.realm_day - 1)
  edits:
  - token: 29
    action: replace
    count: 1
    text: and
- id: m-69f3a1b8c5
  operator: comparison-negated
  line: 18
  diff: |
    - if now < start then
    + if now >= start then
  edits:
  - token: 51
    action: replace
    count: 1
    text: '>='
- id: m-2be7f2d3b5
  operator: arithmetic-swapped
  line: 23
  diff: |
    - local period = row.every_days and row.every_days * DAY
    + local period = row.every_days and row.every_days / DAY
  edits:
  - token: 75
    action: replace
    count: 1
    text: /
- id: m-5ad663e626
  operator: write-removed
  line: 27
  diff: |
    - round = round + passed
    + do end
  edits:
  - token: 102
    action: replace
    count: 5
    text: do end
- id: m-c17d98cc6c
  operator: guard-removed
  line: 31
  diff: |
    - if now >= finish then
    -   local claim_end = finish + (row.claim_days or 0) * DAY
    -   if now < claim_end then
    -     return "claim", claim_end, round
    -   elseif period then
    -     return "upcoming", start + period, round + 1
    -   end
    -   return "over"
    + do end
  edits:
  - token: 118
    action: replace
    count: 47
    text: do end
- id: m-e8bdc183f4
  operator: default-dropped
  line: 32
  diff: |
    - local claim_end = finish + (row.claim_days or 0) * DAY
    + local claim_end = finish + (row.claim_days) * DAY
  edits:
  - token: 132
    action: replace
    count: 2
    text: ''
- id: m-9947afe57f
  operator: logic-swapped
  line: 32
  diff: |
    - local claim_end = finish + (row.claim_days or 0) * DAY
    + local claim_end = finish + (row.claim_days and 0) * DAY
  edits:
  - token: 132
    action: replace
    count: 1
    text: and
- id: m-b268bc4ed0
  operator: comparison-boundary
  line: 33
  diff: |
    - if now < claim_end then
    + if now <= claim_end then
  edits:
  - token: 139
    action: replace
    count: 1
    text: <=
- id: m-ac3cf7d76f
  operator: number-off-by-one
  line: 36
  diff: |
    - return "upcoming", start + period, round + 1
    + return "upcoming", start + period, round + 2
  edits:
  - token: 160
    action: replace
    count: 1
    text: '2'
- id: m-d3ec4da9ad
  operator: not-dropped
  line: 40
  diff: |
    - if not row.hours then
    + if row.hours then
  edits:
  - token: 166
    action: replace
    count: 1
    text: ''
- id: m-c73a193c79
  operator: comparison-negated
  line: 46
  diff: |
    - if since_opening < length then
    + if since_opening >= length then
  edits:
  - token: 220
    action: replace
    count: 1
    text: '>='
- id: m-e0ca5a2d57
  operator: custom
  line: 17
  diff: |
    - local start = row.start_at or calendar.start_of(calendar.day_of(realm.opened_at) + row.realm_day - 1)
    + local start = row.start_at or calendar.start_of(math.floor((realm.opened_at + const.realm_utc_offset) / DAY) + row.realm_day - 1)
  edits:
  - token: 34
    action: replace
    count: 8
    text: math.floor((realm.opened_at + const.realm_utc_offset) / DAY)
- id: m-a2fd50f19a
  operator: custom
  line: 25
  diff: |
    - local passed = math.floor((now - start) / period)
    + local passed = math.floor((calendar.day_of(now) - calendar.day_of(start)) / row.every_days)
  edits:
  - token: 87
    action: replace
    count: 7
    text: (calendar.day_of(now) - calendar.day_of(start)) / row.every_days
