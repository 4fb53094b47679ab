# Written by `evalsuite bench inject`. Rulings refer to these ids.
format: 1
fingerprint: ae9a56a0dfa42195dc6d49e0d7ec072e34df80dbfaf4b1922aa9be95e322720e
planting: 0
mutants:
- id: m-e1f186ed2b
  operator: logic-swapped
  line: 17
  diff: |
    - if not battle or battle.stage ~= request.stage then
    + if not battle and battle.stage ~= request.stage then
  edits:
  - token: 14
    action: replace
    count: 1
    text: and
- id: m-5ea210df76
  operator: guard-removed
  line: 21
  diff: |
    - if not verdict then
    -   return nil, E.BUSY
    - end
    + do end
  edits:
  - token: 47
    action: replace
    count: 11
    text: do end
- id: m-34ce40364d
  operator: not-dropped
  line: 29
  diff: |
    - if not verdict.won then
    + if verdict.won then
  edits:
  - token: 96
    action: replace
    count: 1
    text: ''
- id: m-5b2728209c
  operator: write-removed
  line: 31
  diff: |
    - record.tries = record.tries - 1
    + do end
  edits:
  - token: 114
    action: replace
    count: 9
    text: do end
- id: m-e74303f128
  operator: comparison-negated
  line: 36
  diff: |
    - if clock.now() - battle.started_at <= row.par_time then
    + if clock.now() - battle.started_at > row.par_time then
  edits:
  - token: 144
    action: replace
    count: 1
    text: '>'
- id: m-007de15324
  operator: comparison-boundary
  line: 36
  diff: |
    - if clock.now() - battle.started_at <= row.par_time then
    + if clock.now() - battle.started_at < row.par_time then
  edits:
  - token: 144
    action: replace
    count: 1
    text: <
- id: m-a87cc7ee83
  operator: default-dropped
  line: 39
  diff: |
    - if (verdict.fallen or 0) == 0 then
    + if (verdict.fallen) == 0 then
  edits:
  - token: 160
    action: replace
    count: 2
    text: ''
- id: m-4d0b8f1641
  operator: arithmetic-swapped
  line: 40
  diff: |
    - stars = stars + 1
    + stars = stars - 1
  edits:
  - token: 169
    action: replace
    count: 1
    text: '-'
- id: m-c75655e5da
  operator: number-off-by-one
  line: 44
  diff: |
    - local gems = math.max(stars - record.stars, 0) * 5
    + local gems = math.max(stars - record.stars, 0) * 6
  edits:
  - token: 207
    action: replace
    count: 1
    text: '6'
- id: m-53ef8c662b
  operator: logic-swapped
  line: 46
  diff: |
    - gems = gems + (row.first_gems or 0)
    + gems = gems + (row.first_gems and 0)
  edits:
  - token: 223
    action: replace
    count: 1
    text: and
- id: m-7cbb0df69a
  operator: comparison-boundary
  line: 47
  diff: |
    - elseif player.level - (row.min_level or 1) > 20 then
    + elseif player.level - (row.min_level or 1) >= 20 then
  edits:
  - token: 238
    action: replace
    count: 1
    text: '>='
- id: m-d2c37eaa73
  operator: call-removed
  line: 56
  diff: |
    - event.emit("action", player, "stage_clear", row.id)
    + if false then event.emit("action", player, "stage_clear", row.id) end
  edits:
  - token: 303
    action: insert-before
    count: 0
    text: 'if false then '
  - token: 316
    action: insert-after
    count: 0
    text: ' end'
- id: m-caa1f19763
  operator: custom
  line: 39
  diff: |
    - if (verdict.fallen or 0) == 0 then
    + if not verdict.fallen then
  edits:
  - token: 156
    action: replace
    count: 9
    text: not verdict.fallen
- id: m-45dea3a2c9
  operator: custom
  line: 45
  diff: |
    - if record.stars == 0 then
    -   gems = gems + (row.first_gems or 0)
    - elseif player.level - (row.min_level or 1) > 20 then
    -   -- Farming stages far below one's level pays half.
    -   gold = math.floor(gold / 2)
    - end
    - record.stars = math.max(record.stars, stars)
    - player.gold = math.min(player.gold + gold, const.gold_cap)
    + players.add_exp(player, row.exp) if record.stars == 0 then gems = gems + (row.first_gems or 0) elseif player.level - (row.min_level or 1) > 20 then gold = math....
  edits:
  - token: 208
    action: replace
    count: 95
    text: players.add_exp(player, row.exp) if record.stars == 0 then gems = gems + (row.first_gems or 0) elseif player.level - (row.min_level or 1) > 20 then gold = math.floor(gold / 2) end record.stars = math.max(record.stars, stars) player.gold = math.min(player.gold + gold, const.gold_cap) player.gems = player.gems + gems
