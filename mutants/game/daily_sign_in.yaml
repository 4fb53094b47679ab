# Written by `evalsuite bench inject`. Rulings refer to these ids.
format: 1
fingerprint: 7916665f451d8017395099e856ed55aef085e1ed46c17e6d0149ec68f20c0b2a
planting: 0
mutants:
- id: m-97747c4354
  operator: default-dropped
  line: 19
  diff: |
    - local offset = player.utc_offset or const.realm_utc_offset
    + local offset = player.utc_offset or nil and const.realm_utc_offset
  edits:
  - token: 18
    action: insert-before
    count: 0
    text: 'nil and '
- id: m-f4d3fac7c7
  operator: comparison-negated
  line: 25
  diff: |
    - if today <= record.day then
    + if today > record.day then
  edits:
  - token: 59
    action: replace
    count: 1
    text: '>'
- id: m-78039d961f
  operator: guard-removed
  line: 29
  diff: |
    - if offset ~= record.offset and now - record.at < 20 * HOUR then
    -   return nil, E.TOO_FAST
    - end
    + do end
  edits:
  - token: 71
    action: replace
    count: 24
    text: do end
- id: m-fe5390f4b2
  operator: comparison-boundary
  line: 29
  diff: |
    - if offset ~= record.offset and now - record.at < 20 * HOUR then
    + if offset ~= record.offset and now - record.at <= 20 * HOUR then
  edits:
  - token: 83
    action: replace
    count: 1
    text: <=
- id: m-99229524a4
  operator: write-removed
  line: 34
  diff: |
    - streak = record.streak + 1
    + do end
  edits:
  - token: 127
    action: replace
    count: 7
    text: do end
- id: m-fe32b309b9
  operator: arithmetic-swapped
  line: 39
  diff: |
    - local row = cycle[(streak - 1) % #cycle + 1]
    + local row = cycle[(streak - 1) % #cycle - 1]
  edits:
  - token: 158
    action: replace
    count: 1
    text: '-'
- id: m-68a4d51218
  operator: logic-swapped
  line: 41
  diff: |
    - if row.double_vip and (player.vip or 0) >= row.double_vip then
    + if row.double_vip and (player.vip and 0) >= row.double_vip then
  edits:
  - token: 176
    action: replace
    count: 1
    text: and
- id: m-7883b07e5d
  operator: number-off-by-one
  line: 42
  diff: |
    - count = count * 2
    + count = count * 3
  edits:
  - token: 188
    action: replace
    count: 1
    text: '3'
- id: m-72eb3df851
  operator: write-removed
  line: 46
  diff: |
    - record.at = now
    + do end
  edits:
  - token: 195
    action: replace
    count: 5
    text: do end
- id: m-02374fbcb6
  operator: default-dropped
  line: 49
  diff: |
    - record.total = (record.total or 0) + 1
    + record.total = (record.total) + 1
  edits:
  - token: 218
    action: replace
    count: 2
    text: ''
- id: m-1219cdbd06
  operator: call-removed
  line: 50
  diff: |
    - players.touch(player, "sign_in")
    + if false then players.touch(player, "sign_in") end
  edits:
  - token: 223
    action: insert-before
    count: 0
    text: 'if false then '
  - token: 230
    action: insert-after
    count: 0
    text: ' end'
- id: m-b3e8b1a93b
  operator: arithmetic-swapped
  line: 54
  diff: |
    - return { streak = streak, next_at = (today + 1) * DAY + const.reset_hour * HOUR - offset }
    + return { streak = streak, next_at = (today + 1) * DAY - const.reset_hour * HOUR - offset }
  edits:
  - token: 290
    action: replace
    count: 1
    text: '-'
- id: m-216f469b7c
  operator: custom
  line: 29
  diff: |
    - if offset ~= record.offset and now - record.at < 20 * HOUR then
    + if offset ~= const.realm_utc_offset and now - record.at < 20 * HOUR then
  edits:
  - token: 72
    action: replace
    count: 5
    text: offset ~= const.realm_utc_offset
- id: m-7cf6baae55
  operator: custom
  line: 42
  diff: |
    - count = count * 2
    + row.count = row.count * 2 count = row.count
  edits:
  - token: 184
    action: replace
    count: 5
    text: row.count = row.count * 2 count = row.count
