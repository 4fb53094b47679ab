# Written by `evalsuite bench inject`. Rulings refer to these ids.
format: 1
fingerprint: 7fc58dfbdd8d6662192cb5baf1820688cd6c56d313228a62ab091dfd52d150d8
planting: 0
mutants:
- id: m-3910977168
  operator: logic-swapped
  line: 18
  diff: |
    - if not row or type(team) ~= "table" then
    + if not row and type(team) ~= "table" then
  edits:
  - token: 21
    action: replace
    count: 1
    text: and
- id: m-842243c89c
  operator: comparison-boundary
  line: 22
  diff: |
    - if player.battle and now - player.battle.started_at < BATTLE_TIMEOUT then
    + if player.battle and now - player.battle.started_at <= BATTLE_TIMEOUT then
  edits:
  - token: 56
    action: replace
    count: 1
    text: <=
- id: m-0c1cdcb627
  operator: guard-removed
  line: 28
  diff: |
    - if row.min_level and player.level < row.min_level then
    -   return nil, E.LEVEL_TOO_LOW
    - end
    + do end
  edits:
  - token: 87
    action: replace
    count: 20
    text: do end
- id: m-86ad257fac
  operator: not-dropped
  line: 33
  diff: |
    - if not previous or previous.stars < (row.elite and 3 or 1) then
    + if previous or previous.stars < (row.elite and 3 or 1) then
  edits:
  - token: 124
    action: replace
    count: 1
    text: ''
- id: m-f27f04dcd1
  operator: default-dropped
  line: 38
  diff: |
    - if #team == 0 or #team > (row.team_size or 5) then
    + if #team == 0 or #team > (row.team_size) then
  edits:
  - token: 162
    action: replace
    count: 2
    text: ''
- id: m-98640a9520
  operator: boolean-flipped
  line: 47
  diff: |
    - seen[hero_id] = true
    + seen[hero_id] = false
  edits:
  - token: 222
    action: replace
    count: 1
    text: 'false'
- id: m-d957c7cd39
  operator: loop-cut-short
  line: 48
  diff: |
    - end
    + break end
  edits:
  - token: 223
    action: insert-before
    count: 0
    text: 'break '
- id: m-011918f311
  operator: arithmetic-swapped
  line: 53
  diff: |
    - if row.daily_limit and tries >= row.daily_limit + math.floor((player.vip or 0) / 3) then
    + if row.daily_limit and tries >= row.daily_limit + math.floor((player.vip or 0) * 3) then
  edits:
  - token: 284
    action: replace
    count: 1
    text: '*'
- id: m-4efa934747
  operator: comparison-negated
  line: 56
  diff: |
    - if player.stamina < row.stamina then
    + if player.stamina >= row.stamina then
  edits:
  - token: 299
    action: replace
    count: 1
    text: '>='
- id: m-bfd17582cf
  operator: number-off-by-one
  line: 61
  diff: |
    - record.tries = tries + 1
    + record.tries = tries + 2
  edits:
  - token: 322
    action: replace
    count: 1
    text: '2'
- id: m-82de226ce3
  operator: write-removed
  line: 63
  diff: |
    - player.stamina = player.stamina - row.stamina
    + do end
  edits:
  - token: 331
    action: replace
    count: 11
    text: do end
- id: m-4fd6a2369d
  operator: call-removed
  line: 65
  diff: |
    - players.touch(player, "stages")
    + if false then players.touch(player, "stages") end
  edits:
  - token: 359
    action: insert-before
    count: 0
    text: 'if false then '
  - token: 366
    action: insert-after
    count: 0
    text: ' end'
- id: m-1cb4889400
  operator: custom
  line: 56
  diff: |
    - if player.stamina < row.stamina then
    -   return nil, E.NO_STAMINA
    - end
    - record.day = today
    + record.day = today if player.stamina < row.stamina then return nil, E.NO_STAMINA end
  edits:
  - token: 295
    action: replace
    count: 21
    text: record.day = today if player.stamina < row.stamina then return nil, E.NO_STAMINA end
- id: m-b60e3dbf71
  operator: custom
  line: 25
  diff: |
    - if schedule.phase(row.campaign, now) ~= "open" then
    + player.battle = nil if schedule.phase(row.campaign, now) ~= "open" then
  edits:
  - token: 66
    action: replace
    count: 14
    text: player.battle = nil if schedule.phase(row.campaign, now) ~= "open" then
