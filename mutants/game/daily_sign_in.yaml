# Written by `evalsuite bench`. Rulings refer to these ids.
format: 1
fingerprint: 7916665f451d8017395099e856ed55aef085e1ed46c17e6d0149ec68f20c0b2a
code: |
  return function(player)
  local now = clock.now()
  local offset = player.utc_offset or const.realm_utc_offset
  local today = math.floor((now + offset - const.reset_hour * HOUR) / DAY)
  local record = player.sign_in
  local streak = 1
  if record.day then
  if today <= record.day then
  return nil, E.ALREADY_CLAIMED
  end
  if offset ~= record.offset and now - record.at < 20 * HOUR then
  return nil, E.TOO_FAST
  end
  local missed = today - record.day - 1
  if missed == 0 or (missed <= 2 and bag.take(player, "streak_saver", missed)) then
  streak = record.streak + 1
  end
  end
  local cycle = config.rows("sign_in")
  local row = cycle[(streak - 1) % #cycle + 1]
  local count = row.count
  if row.double_vip and (player.vip or 0) >= row.double_vip then
  count = count * 2
  end
  record.day = today
  record.at = now
  record.offset = offset
  record.streak = streak
  record.total = (record.total or 0) + 1
  players.touch(player, "sign_in")
  bag.add(player, { { id = row.item, count = count } }, "sign_in")
  event.emit("action", player, "sign_in")
  log.info("signed in", player.id, streak)
  return { streak = streak, next_at = (today + 1) * DAY + const.reset_hour * HOUR - offset }
  end
planting: 0
mutants:
- id: m-653f3d5c54
  operator: sibling-field
  line: 24
  diff: |
    - if record.day then
    + if record.at then
  edits:
  - token: 53
    action: replace
    count: 3
    text: record.at
- id: m-23913a7b2d
  operator: clause-added
  line: 25
  diff: |
    - if today <= record.day then
    + if today <= record.day and not (offset ~= record.offset) then
  edits:
  - token: 62
    action: insert-after
    count: 0
    text: ' and not (offset ~= record.offset)'
- id: m-416599bef9
  operator: effect-copied-to-exit
  line: 26
  diff: |2
      if today <= record.day then
    +   record.day = today
        return nil, E.ALREADY_CLAIMED
  edits:
  - token: 64
    action: insert-before
    count: 0
    text: 'record.day = today '
- id: m-eb973c3917
  operator: effect-copied-to-exit
  line: 26
  diff: |2
      if today <= record.day then
    +   record.at = now
        return nil, E.ALREADY_CLAIMED
  edits:
  - token: 64
    action: insert-before
    count: 0
    text: 'record.at = now '
- id: m-216f469b7c
  operator: custom
  kind: related-variable
  note: A change of time zone is judged against the realm's offset and not the last sign-in's.
  line: 29
  diff: |
    - if offset ~= record.offset and now - record.at < 20 * HOUR then
    + if offset ~= const.realm_utc_offset and now - record.at < 20 * HOUR then
  edits:
  - token: 72
    action: replace
    count: 5
    text: offset ~= const.realm_utc_offset
- id: m-5d50e996fc
  operator: custom
  kind: rounding-moved
  note: Zones are compared in whole hours, so a half-hour move east escapes the 20-hour wait.
  model: claude
  line: 29
  diff: |
    - if offset ~= record.offset and now - record.at < 20 * HOUR then
    + if offset // HOUR ~= (record.offset or 0) // HOUR and now - record.at < 20 * HOUR then
  edits:
  - token: 72
    action: replace
    count: 5
    text: offset // HOUR ~= (record.offset or 0) // HOUR
- id: m-97bd9f3021
  operator: custom
  kind: related-variable
  note: A record with no stored zone is assumed to be in the current zone, so its owner can move east and claim again at once.
  model: claude
  line: 29
  diff: |
    - if offset ~= record.offset and now - record.at < 20 * HOUR then
    + if offset ~= (record.offset or offset) and now - record.at < 20 * HOUR then
  edits:
  - token: 72
    action: replace
    count: 5
    text: offset ~= (record.offset or offset)
- id: m-e69203c57f
  operator: custom
  kind: special-case-added
  note: The zone wait only applies to players with a zone of their own, so clearing it to move east to the realm's zone brings a day early.
  model: claude
  line: 29
  diff: |
    - if offset ~= record.offset and now - record.at < 20 * HOUR then
    + if player.utc_offset and offset ~= record.offset and now - record.at < 20 * HOUR then
  edits:
  - token: 72
    action: replace
    count: 5
    text: player.utc_offset and offset ~= record.offset
- id: m-eadc542322
  operator: usual-value
  line: 29
  diff: |
    - if offset ~= record.offset and now - record.at < 20 * HOUR then
    + if 28800 ~= record.offset and now - record.at < 20 * HOUR then
  edits:
  - token: 72
    action: replace
    count: 1
    text: '28800'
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
- id: m-8c843c4eeb
  operator: effect-copied-to-exit
  line: 30
  diff: |
    - return nil, E.TOO_FAST
    + record.at = now return nil, E.TOO_FAST
  edits:
  - token: 88
    action: insert-before
    count: 0
    text: 'record.at = now '
- id: m-dd63acd9b4
  operator: clause-added
  line: 33
  diff: |
    - if missed == 0 or (missed <= 2 and bag.take(player, "streak_saver", missed)) then
    + if (missed == 0 or (missed <= 2 and bag.take(player, "streak_saver", missed))) and not (now - record.at < 20 * HOUR) then
  edits:
  - token: 106
    action: insert-before
    count: 0
    text: (
  - token: 125
    action: insert-after
    count: 0
    text: ) and not (now - record.at < 20 * HOUR)
- id: m-de1d53af2f
  operator: clause-dropped
  line: 33
  diff: |
    - if missed == 0 or (missed <= 2 and bag.take(player, "streak_saver", missed)) then
    + if (missed <= 2 and bag.take(player, "streak_saver", missed)) then
  edits:
  - token: 106
    action: replace
    count: 4
    text: ''
- id: m-48b4d92c24
  operator: comparison-boundary
  line: 33
  diff: |
    - if missed == 0 or (missed <= 2 and bag.take(player, "streak_saver", missed)) then
    + if missed == 0 or (missed < 2 and bag.take(player, "streak_saver", missed)) then
  edits:
  - token: 112
    action: replace
    count: 1
    text: <
- id: m-57ed1e1a15
  operator: order-to-equality
  line: 33
  diff: |
    - if missed == 0 or (missed <= 2 and bag.take(player, "streak_saver", missed)) then
    + if missed == 0 or (missed == 2 and bag.take(player, "streak_saver", missed)) then
  edits:
  - token: 112
    action: replace
    count: 1
    text: ==
- id: m-033739affb
  operator: number-off-by-one
  line: 33
  diff: |
    - if missed == 0 or (missed <= 2 and bag.take(player, "streak_saver", missed)) then
    + if missed == 0 or (missed <= 3 and bag.take(player, "streak_saver", missed)) then
  edits:
  - token: 113
    action: replace
    count: 1
    text: '3'
- id: m-488c92a7b0
  operator: clause-added
  line: 33
  diff: |
    - if missed == 0 or (missed <= 2 and bag.take(player, "streak_saver", missed)) then
    + if missed == 0 or (missed <= 2 and bag.take(player, "streak_saver", missed)) or now - record.at < 20 * HOUR then
  edits:
  - token: 125
    action: insert-after
    count: 0
    text: ' or now - record.at < 20 * HOUR'
- id: m-e3728f6136
  operator: clause-added
  line: 33
  diff: |
    - if missed == 0 or (missed <= 2 and bag.take(player, "streak_saver", missed)) then
    + if missed == 0 or (missed <= 2 and bag.take(player, "streak_saver", missed)) or offset ~= record.offset then
  edits:
  - token: 125
    action: insert-after
    count: 0
    text: ' or offset ~= record.offset'
- id: m-ae976da2db
  operator: usual-value
  line: 39
  diff: |
    - local row = cycle[(streak - 1) % #cycle + 1]
    + local row = cycle[(streak - 1) % 7 + 1]
  edits:
  - token: 156
    action: replace
    count: 2
    text: '7'
- id: m-5eae3e362a
  operator: number-off-by-one
  line: 41
  diff: |
    - if row.double_vip and (player.vip or 0) >= row.double_vip then
    + if row.double_vip and (player.vip or 1) >= row.double_vip then
  edits:
  - token: 177
    action: replace
    count: 1
    text: '1'
- id: m-44b4ee1d1e
  operator: order-to-equality
  line: 41
  diff: |
    - if row.double_vip and (player.vip or 0) >= row.double_vip then
    + if row.double_vip and (player.vip or 0) == row.double_vip then
  edits:
  - token: 179
    action: replace
    count: 1
    text: ==
- id: m-536ab4fd2d
  operator: clause-added
  line: 41
  diff: |
    - if row.double_vip and (player.vip or 0) >= row.double_vip then
    + if row.double_vip and (player.vip or 0) >= row.double_vip and record.day then
  edits:
  - token: 182
    action: insert-after
    count: 0
    text: ' and record.day'
- id: m-e486cf9f65
  operator: clause-added
  line: 41
  diff: |
    - if row.double_vip and (player.vip or 0) >= row.double_vip then
    + if row.double_vip and (player.vip or 0) >= row.double_vip or offset ~= record.offset then
  edits:
  - token: 182
    action: insert-after
    count: 0
    text: ' or offset ~= record.offset'
- id: m-7cf6baae55
  operator: custom
  kind: shared-state-changed
  note: The doubled reward is written into the config row.
  line: 42
  diff: |
    - count = count * 2
    + row.count = row.count * 2 count = row.count
  edits:
  - token: 184
    action: replace
    count: 5
    text: row.count = row.count * 2 count = row.count
- id: m-d0ca97ea0f
  operator: custom
  kind: special-case-added
  note: The reward is only added when the bag has room, so a player with a full bag uses up the claim and gets nothing.
  model: claude
  line: 51
  diff: |
    - bag.add(player, { { id = row.item, count = count } }, "sign_in")
    + local items = { { id = row.item, count = count } }
    + if bag.has_room(player, items) then
    +   bag.add(player, items, "sign_in")
    + end
  edits:
  - token: 231
    action: replace
    count: 22
    text: local items = { { id = row.item, count = count } } if bag.has_room(player, items) then bag.add(player, items, "sign_in") end
- id: m-baad715b63
  operator: usual-value
  line: 54
  diff: |
    - return { streak = streak, next_at = (today + 1) * DAY + const.reset_hour * HOUR - offset }
    + return { streak = streak, next_at = (20000 + 1) * DAY + const.reset_hour * HOUR - offset }
  edits:
  - token: 284
    action: replace
    count: 1
    text: '20000'
proposed:
- id: m-8342a7b271
  operator: custom
  kind: wrong-clock
  note: Missed days are counted from elapsed 24-hour periods, so a skipped day is free when the claim comes earlier in the day than the last one.
  model: claude
  line: 32
  diff: |
    - local missed = today - record.day - 1
    + local missed = math.max(0, (now - record.at) // DAY - 1)
  edits:
  - token: 98
    action: replace
    count: 7
    text: math.max(0, (now - record.at) // DAY - 1)
- id: m-e69203c57f
  operator: custom
  kind: special-case-added
  note: The zone wait only applies to players with a zone of their own, so clearing it to move east to the realm's zone brings a day early.
  model: claude
  line: 29
  diff: |
    - if offset ~= record.offset and now - record.at < 20 * HOUR then
    + if player.utc_offset and offset ~= record.offset and now - record.at < 20 * HOUR then
  edits:
  - token: 72
    action: replace
    count: 5
    text: player.utc_offset and offset ~= record.offset
- id: m-5d50e996fc
  operator: custom
  kind: rounding-moved
  note: Zones are compared in whole hours, so a half-hour move east escapes the 20-hour wait.
  model: claude
  line: 29
  diff: |
    - if offset ~= record.offset and now - record.at < 20 * HOUR then
    + if offset // HOUR ~= (record.offset or 0) // HOUR and now - record.at < 20 * HOUR then
  edits:
  - token: 72
    action: replace
    count: 5
    text: offset // HOUR ~= (record.offset or 0) // HOUR
- id: m-d0ca97ea0f
  operator: custom
  kind: special-case-added
  note: The reward is only added when the bag has room, so a player with a full bag uses up the claim and gets nothing.
  model: claude
  line: 51
  diff: |
    - bag.add(player, { { id = row.item, count = count } }, "sign_in")
    + local items = { { id = row.item, count = count } }
    + if bag.has_room(player, items) then
    +   bag.add(player, items, "sign_in")
    + end
  edits:
  - token: 231
    action: replace
    count: 22
    text: local items = { { id = row.item, count = count } } if bag.has_room(player, items) then bag.add(player, items, "sign_in") end
- id: m-97bd9f3021
  operator: custom
  kind: related-variable
  note: A record with no stored zone is assumed to be in the current zone, so its owner can move east and claim again at once.
  model: claude
  line: 29
  diff: |
    - if offset ~= record.offset and now - record.at < 20 * HOUR then
    + if offset ~= (record.offset or offset) and now - record.at < 20 * HOUR then
  edits:
  - token: 72
    action: replace
    count: 5
    text: offset ~= (record.offset or offset)
harmless:
- id: m-66d6e5103b
  operator: custom
  kind: refactoring
  note: The days missed are counted another way.
  line: 32
  diff: |
    - local missed = today - record.day - 1
    - if missed == 0 or (missed <= 2 and bag.take(player, "streak_saver", missed)) then
    + local missed = today - (record.day + 1)
    + if missed < 1 or (missed <= 2 and bag.take(player, "streak_saver", missed)) then
  edits:
  - token: 95
    action: replace
    count: 15
    text: local missed = today - (record.day + 1) if missed < 1 or
- id: m-41aa1bc15a
  operator: custom
  kind: refactoring
  note: The total is raised without a default.
  line: 49
  diff: |
    - record.total = (record.total or 0) + 1
    + record.total = record.total and record.total + 1 or 1
      players.touch(player, "sign_in")
  edits:
  - token: 210
    action: replace
    count: 21
    text: record.total = record.total and record.total + 1 or 1 players.touch(player, "sign_in")
- id: m-d0a4d388de
  operator: custom
  kind: refactoring
  note: The config is read twice.
  line: 38
  diff: |
    - local cycle = config.rows("sign_in")
    - local row = cycle[(streak - 1) % #cycle + 1]
    + local row = config.rows("sign_in")[(streak - 1) % #config.rows("sign_in") + 1]
  edits:
  - token: 136
    action: replace
    count: 25
    text: 'local row = config.rows("sign_in")[(streak - 1) % #config.rows("sign_in") + 1]'
retired:
- m-97747c4354
- m-f4d3fac7c7
- m-78039d961f
- m-99229524a4
- m-fe32b309b9
- m-68a4d51218
- m-7883b07e5d
- m-72eb3df851
- m-02374fbcb6
- m-1219cdbd06
- m-b3e8b1a93b
- m-58ba53e936
- m-03e1296b29
- m-19f65013c1
- m-31bbef45f3
- m-d329bf92f9
- m-6071bde379
- m-ec61aee659
calibration:
- 144fa64d537a9066c1717e630dd7fe79f2b7870e6c6da9d3d8d37a23f8895ce6
- 28106446aad13f6ea8980173c570c7d53ab509a47499b739cbc60c6eb36bc71e
- 4eaf911c4b059cfdc396b02b4355f188a4be0f0a8ca2d8cd109b14ea6d7e24ef
- 50d43f72527fcb22992e1f98816feb429f143f6b12c55a6c7eba6be24f36d960
- 616c4157fda45e3fda9fb7f388f0ac0a8c5926f4f34a38fc0c99d480d8c4b49e
- 7d9a133279337f7d252efda48d1f286979abdf91f22502e4d0a04095dc5b5c47
- 80641aecdcc0ac53c0d3f91395d3442771c8f5099bb9bc40676e6f4f8f029fcd
- 87234f71c16eceace150a6a16aa3d937b1b010754802c23256f54a5361f7a7e2
