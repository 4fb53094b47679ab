# Written by `evalsuite bench inject`. Rulings refer to these ids.
format: 1
fingerprint: 3c6b5005ffaf35166577bfdb5d91008f88dfbf735f6ffdb4372415907a69de18
planting: 0
mutants:
- id: m-8a67242571
  operator: logic-swapped
  line: 24
  diff: |
    - if season.state == "running" and not season.warned and now >= season.due_at - calendar.HOUR then
    + if (season.state == "running" or not season.warned) and now >= season.due_at - calendar.HOUR then
  edits:
  - token: 11
    action: insert-before
    count: 0
    text: (
  - token: 16
    action: replace
    count: 1
    text: or
  - token: 20
    action: insert-after
    count: 0
    text: )
- id: m-8efb02e8a1
  operator: not-dropped
  line: 24
  diff: |
    - if season.state == "running" and not season.warned and now >= season.due_at - calendar.HOUR then
    + if season.state == "running" and season.warned and now >= season.due_at - calendar.HOUR then
  edits:
  - token: 17
    action: replace
    count: 1
    text: ''
- id: m-74273c84de
  operator: boolean-flipped
  line: 25
  diff: |
    - season.warned = true
    + season.warned = false
  edits:
  - token: 36
    action: replace
    count: 1
    text: 'false'
- id: m-02116469f1
  operator: comparison-boundary
  line: 27
  diff: |
    - elseif season.state == "stuck" or now < season.due_at then
    + elseif season.state == "stuck" or now <= season.due_at then
  edits:
  - token: 76
    action: replace
    count: 1
    text: <=
- id: m-5e7296eb86
  operator: boolean-flipped
  line: 33
  diff: |
    - board.frozen = true
    + board.frozen = false
  edits:
  - token: 107
    action: replace
    count: 1
    text: 'false'
- id: m-73d55dd0c7
  operator: comparison-negated
  line: 34
  diff: |
    - elseif season.state == "frozen" then
    + elseif season.state ~= "frozen" then
  edits:
  - token: 112
    action: replace
    count: 1
    text: ~=
- id: m-86bcceae27
  operator: logic-swapped
  line: 41
  diff: |
    - season.failures = (season.failures or 0) + 1
    + season.failures = (season.failures and 0) + 1
  edits:
  - token: 176
    action: replace
    count: 1
    text: and
- id: m-7e311fdd27
  operator: default-dropped
  line: 41
  diff: |
    - season.failures = (season.failures or 0) + 1
    + season.failures = (season.failures) + 1
  edits:
  - token: 176
    action: replace
    count: 2
    text: ''
- id: m-16a8b65ce6
  operator: number-off-by-one
  line: 46
  diff: |
    - season.due_at = now + 60 * season.failures
    + season.due_at = now + 61 * season.failures
  edits:
  - token: 214
    action: replace
    count: 1
    text: '61'
- id: m-9730425276
  operator: write-removed
  line: 51
  diff: |
    - season = {
    -   id = season.id + 1,
    -   state = "running",
    -   due_at = calendar.start_of(calendar.day_of(now) + 13),
    -   entries = board.entries,
    - }
    + do end
  edits:
  - token: 230
    action: replace
    count: 37
    text: do end
- id: m-42acf361a5
  operator: arithmetic-swapped
  line: 54
  diff: |
    - due_at = calendar.start_of(calendar.day_of(now) + 13),
    + due_at = calendar.start_of(calendar.day_of(now) - 13),
  edits:
  - token: 257
    action: replace
    count: 1
    text: '-'
- id: m-4686da01da
  operator: call-removed
  line: 59
  diff: |
    - db.set("season", "arena", season)
    + if false then db.set("season", "arena", season) end
  edits:
  - token: 290
    action: insert-before
    count: 0
    text: 'if false then '
  - token: 299
    action: insert-after
    count: 0
    text: ' end'
- id: m-d7f8e7192d
  operator: custom
  line: 36
  diff: |
    - local today = calendar.day_of(now)
    + local today = calendar.day_of(season.due_at)
  edits:
  - token: 129
    action: replace
    count: 9
    text: local today = calendar.day_of(season.due_at)
- id: m-3bc4b635b7
  operator: custom
  line: 38
  diff: |
    - season.failures = nil
    + season.failures = nil board.frozen = false
  edits:
  - token: 143
    action: replace
    count: 5
    text: season.failures = nil board.frozen = false
