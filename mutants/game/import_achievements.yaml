# Written by `evalsuite bench inject`. Rulings refer to these ids.
format: 1
fingerprint: 24a7d4ca19a2e7b12e0a527ee7d7d83ecfd4c82ba7a0d28c0652512cded8b759
planting: 0
mutants:
- id: m-cc86acfe93
  operator: guard-removed
  line: 21
  diff: |
    - if not old then
    -   return 0
    - end
    + do end
  edits:
  - token: 9
    action: replace
    count: 7
    text: do end
- id: m-ad39df9d68
  operator: default-dropped
  line: 24
  diff: |
    - local mask = tonumber(old.mask) or 0
    + local mask = tonumber(old.mask)
  edits:
  - token: 25
    action: replace
    count: 2
    text: ''
- id: m-3dcff5cde1
  operator: arithmetic-swapped
  line: 28
  diff: |
    - local gems = math.floor((tonumber(old.shop_points) or 0) / 10)
    + local gems = math.floor((tonumber(old.shop_points) or 0) * 10)
  edits:
  - token: 64
    action: replace
    count: 1
    text: '*'
- id: m-a7e48a1a19
  operator: number-off-by-one
  line: 29
  diff: |
    - local unlocked = 0
    + local unlocked = 1
  edits:
  - token: 70
    action: replace
    count: 1
    text: '1'
- id: m-5aa5573161
  operator: logic-swapped
  line: 33
  diff: |
    - if row.legacy_bit and has_bit(mask, row.legacy_bit) then
    + if row.legacy_bit or has_bit(mask, row.legacy_bit) then
  edits:
  - token: 119
    action: replace
    count: 1
    text: or
- id: m-5aad288361
  operator: not-dropped
  line: 37
  diff: |
    - if row.retired and not taken then
    + if row.retired and taken then
  edits:
  - token: 167
    action: replace
    count: 1
    text: ''
- id: m-5f658af461
  operator: boolean-flipped
  line: 39
  diff: |
    - taken = true
    + taken = false
  edits:
  - token: 186
    action: replace
    count: 1
    text: 'false'
- id: m-d8e176f12d
  operator: write-removed
  line: 42
  diff: |
    - player.achievements[row.id] = player.achievements[row.id] or 1
    + do end
  edits:
  - token: 191
    action: replace
    count: 19
    text: do end
- id: m-e1a99d6811
  operator: comparison-boundary
  line: 45
  diff: |
    - if value > (player.stats[row.stat] or 0) then
    + if value >= (player.stats[row.stat] or 0) then
  edits:
  - token: 214
    action: replace
    count: 1
    text: '>='
- id: m-05b30e0e35
  operator: loop-cut-short
  line: 48
  diff: |
    - end
    + break end
  edits:
  - token: 239
    action: insert-before
    count: 0
    text: 'break '
- id: m-9226707190
  operator: comparison-negated
  line: 50
  diff: |
    - if gems > 0 then
    + if gems <= 0 then
  edits:
  - token: 242
    action: replace
    count: 1
    text: <=
- id: m-3422837ce2
  operator: call-removed
  line: 54
  diff: |
    - players.touch(player, "achievements")
    + if false then players.touch(player, "achievements") end
  edits:
  - token: 280
    action: insert-before
    count: 0
    text: 'if false then '
  - token: 287
    action: insert-after
    count: 0
    text: ' end'
- id: m-5f1cbf314f
  operator: custom
  line: 35
  diff: |
    - value = math.max(value, row.tiers[1].goal)
    + value = value > 0 and value or row.tiers[1].goal
  edits:
  - token: 136
    action: replace
    count: 15
    text: value > 0 and value or row.tiers[1].goal
- id: m-da64c42ca2
  operator: custom
  line: 28
  diff: |
    - local gems = math.floor((tonumber(old.shop_points) or 0) / 10)
    - local unlocked = 0
    - for _, row in ipairs(config.rows("achievement")) do
    -   local value = math.floor((tonumber(counters[row.legacy_stat]) or 0) / (row.legacy_unit or 1))
    -   if row.legacy_bit and has_bit(mask, row.legacy_bit) then
    -     unlocked = unlocked + 1
    -     value = math.max(value, row.tiers[1].goal)
    -     local taken = has_bit(got, row.legacy_bit)
    + local gems = math.min(math.floor((tonumber(old.shop_points) or 0) / 10), 500) local unlocked = 0 for _, row in ipairs(config.rows("achievement")) do local value...
  edits:
  - token: 47
    action: replace
    count: 227
    text: local gems = math.min(math.floor((tonumber(old.shop_points) or 0) / 10), 500) local unlocked = 0 for _, row in ipairs(config.rows("achievement")) do local value = math.floor((tonumber(counters[row.legacy_stat]) or 0) / (row.legacy_unit or 1)) if row.legacy_bit and has_bit(mask, row.legacy_bit) then unlocked = unlocked + 1 value = math.max(value, row.tiers[1].goal) local taken = has_bit(got, row.legacy_bit) if row.retired and not taken then gems = gems + row.tiers[1].points * 3 taken = true end if taken then player.achievements[row.id] = player.achievements[row.id] or 1 end end if value > (player.stats[row.stat] or 0) then player.stats[row.stat] = value end end if gems > 0 then mail.send(player.id, "achievement_refund", { { id = "gems", count = gems } })
