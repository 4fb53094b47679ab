# Written by `evalsuite bench`. Rulings refer to these ids.
format: 1
fingerprint: da017f52110112fb6e4c53a76cb83694aaba94c521b18d95ca46ac6b098e6077
code: |
  return function(player)
  if not player.logout_at then
  return
  end
  local away = clock.now() - player.logout_at + (player.idle_carry or 0)
  if away < 300 then
  return
  end
  local cap = (8 + (player.vip or 0) * 2) * 3600
  local seconds = math.min(away, cap)
  local minutes = math.floor(seconds / 60)
  local rate = config.get("idle", player.chapter or 1)
  local gold = math.floor(rate.gold * minutes / 60)
  if player.pass_until then
  local covered = math.floor((player.pass_until - player.logout_at) / 60)
  gold = gold + math.floor(rate.gold * math.max(0, math.min(covered, minutes)) / 240)
  end
  local overflow = player.gold + gold - const.gold_cap
  if overflow > 0 then
  gold = gold - overflow
  mail.send(player.id, "idle_overflow", { { id = "gold", count = overflow } })
  end
  local drops = math.floor(minutes / 90)
  if rate.drop and drops > 0 then
  bag.add(player, { { id = rate.drop, count = drops } }, "idle")
  end
  player.gold = player.gold + gold
  player.idle_carry = seconds % 60
  player.logout_at = nil
  players.add_exp(player, math.floor(rate.exp * minutes / 60))
  push.to_player(player.id, "idle_income", { minutes = minutes, gold = gold, capped = away > cap })
  log.info("idle income", player.id, minutes, gold)
  end
planting: 0
mutants:
- id: m-5e8b53f927
  operator: clause-added
  line: 15
  diff: |
    - if not player.logout_at then
    + if not player.logout_at and not player.pass_until then
  edits:
  - token: 7
    action: insert-after
    count: 0
    text: ' and not player.pass_until'
- id: m-0c30a92700
  operator: usual-value
  line: 18
  diff: |
    - local away = clock.now() - player.logout_at + (player.idle_carry or 0)
    + local away = 1700000000 - player.logout_at + (player.idle_carry or 0)
  edits:
  - token: 14
    action: insert-before
    count: 0
    text: '(1700000000 or '
  - token: 18
    action: insert-after
    count: 0
    text: )
- id: m-f4f6f05ca6
  operator: clause-added
  line: 19
  diff: |
    - if away < 300 then
    + if away < 300 and not player.pass_until then
  edits:
  - token: 34
    action: insert-after
    count: 0
    text: ' and not player.pass_until'
- id: m-ce077f4d54
  operator: number-off-by-one
  line: 22
  diff: |
    - local cap = (8 + (player.vip or 0) * 2) * 3600
    + local cap = (8 + (player.vip or 0) * 3) * 3600
  edits:
  - token: 52
    action: replace
    count: 1
    text: '3'
- id: m-06781e4f54
  operator: number-off-by-one
  line: 22
  diff: |
    - local cap = (8 + (player.vip or 0) * 2) * 3600
    + local cap = (8 + (player.vip or 0) * 2) * 3601
  edits:
  - token: 55
    action: replace
    count: 1
    text: '3601'
- id: m-75f29905be
  operator: custom
  kind: effect-misplaced
  note: The pass's bonus is added after the gold cap is applied.
  line: 28
  diff: |
    - if player.pass_until then
    -   local covered = math.floor((player.pass_until - player.logout_at) / 60)
    -   gold = gold + math.floor(rate.gold * math.max(0, math.min(covered, minutes)) / 240)
    - end
    - local overflow = player.gold + gold - const.gold_cap
    - if overflow > 0 then
    -   gold = gold - overflow
    -   mail.send(player.id, "idle_overflow", { { id = "gold", count = overflow } })
    + local overflow = player.gold + gold - const.gold_cap if overflow > 0 then gold = gold - overflow mail.send(player.id, "idle_overflow", { { id = "gold", count = ...
  edits:
  - token: 108
    action: replace
    count: 100
    text: local overflow = player.gold + gold - const.gold_cap if overflow > 0 then gold = gold - overflow mail.send(player.id, "idle_overflow", { { id = "gold", count = overflow } }) end if player.pass_until then local covered = math.floor((player.pass_until - player.logout_at) / 60) gold = gold + math.floor(rate.gold * math.max(0, math.min(covered, minutes)) / 240) end
- id: m-4309ae90e0
  operator: custom
  kind: related-variable
  note: The carry is counted as time covered by the pass, so a pass that expires mid-absence can earn an extra minute.
  model: claude
  line: 29
  diff: |
    - local covered = math.floor((player.pass_until - player.logout_at) / 60)
    + local covered = math.floor((player.pass_until - player.logout_at + (player.idle_carry or 0)) / 60)
  edits:
  - token: 121
    action: replace
    count: 7
    text: player.pass_until - player.logout_at + (player.idle_carry or 0)
- id: m-83f8c25ee4
  operator: number-off-by-one
  line: 29
  diff: |
    - local covered = math.floor((player.pass_until - player.logout_at) / 60)
    + local covered = math.floor((player.pass_until - player.logout_at) / 61)
  edits:
  - token: 130
    action: replace
    count: 1
    text: '61'
- id: m-80f5455a6a
  operator: custom
  kind: rounding-moved
  note: The base gold and pass bonus are rounded together rather than separately, paying an extra coin when their fractions add up.
  model: claude
  line: 30
  diff: |
    - gold = gold + math.floor(rate.gold * math.max(0, math.min(covered, minutes)) / 240)
    + gold = math.floor(rate.gold * minutes / 60 + rate.gold * math.max(0, math.min(covered, minutes)) / 240)
  edits:
  - token: 134
    action: replace
    count: 28
    text: math.floor(rate.gold * minutes / 60 + rate.gold * math.max(0, math.min(covered, minutes)) / 240)
- id: m-5cc61cf99c
  operator: custom
  kind: related-variable
  note: The pass's bonus is paid for the whole time away, beyond the cap on idle time.
  line: 30
  diff: |
    - gold = gold + math.floor(rate.gold * math.max(0, math.min(covered, minutes)) / 240)
    + gold = gold + math.floor(rate.gold * math.max(0, math.min(covered, math.floor(away / 60))) / 240)
  edits:
  - token: 150
    action: replace
    count: 8
    text: math.min(covered, math.floor(away / 60))
- id: m-6cf9c68047
  operator: custom
  kind: related-variable
  note: Pass coverage is limited to the base eight hours, ignoring the longer VIP cap.
  model: claude
  line: 30
  diff: |
    - gold = gold + math.floor(rate.gold * math.max(0, math.min(covered, minutes)) / 240)
    + gold = gold + math.floor(rate.gold * math.max(0, math.min(covered, minutes, 8 * 60)) / 240)
  edits:
  - token: 150
    action: replace
    count: 8
    text: math.min(covered, minutes, 8 * 60)
- id: m-598ee61d8a
  operator: comparison-boundary
  line: 33
  diff: |
    - if overflow > 0 then
    + if overflow >= 0 then
  edits:
  - token: 177
    action: replace
    count: 1
    text: '>='
- id: m-85a951c973
  operator: number-off-by-one
  line: 33
  diff: |
    - if overflow > 0 then
    + if overflow > 1 then
  edits:
  - token: 178
    action: replace
    count: 1
    text: '1'
- id: m-6cd8e5b5bb
  operator: usual-value
  line: 34
  diff: |
    - gold = gold - overflow
    + gold = gold - 1
  edits:
  - token: 184
    action: replace
    count: 1
    text: '1'
- id: m-d8b097a359
  operator: usual-value
  line: 35
  diff: |
    - mail.send(player.id, "idle_overflow", { { id = "gold", count = overflow } })
    + mail.send(7, "idle_overflow", { { id = "gold", count = overflow } })
  edits:
  - token: 189
    action: replace
    count: 3
    text: '7'
- id: m-ec26057989
  operator: custom
  kind: related-variable
  note: Drops are counted from the capped time since logout without the carry, losing a drop that the carry completes.
  model: claude
  line: 38
  diff: |
    - local drops = math.floor(minutes / 90)
    + local drops = math.floor(math.min(clock.now() - player.logout_at, cap) / (90 * 60))
  edits:
  - token: 215
    action: replace
    count: 3
    text: math.min(clock.now() - player.logout_at, cap) / (90 * 60)
- id: m-1ee9808a98
  operator: clause-dropped
  line: 39
  diff: |
    - if rate.drop and drops > 0 then
    + if rate.drop then
  edits:
  - token: 223
    action: replace
    count: 4
    text: ''
- id: m-8edb74ec47
  operator: clause-added
  line: 39
  diff: |
    - if rate.drop and drops > 0 then
    + if rate.drop and drops > 0 or player.pass_until then
  edits:
  - token: 226
    action: insert-after
    count: 0
    text: ' or player.pass_until'
- id: m-b7f56dc8a0
  operator: clause-added
  line: 39
  diff: |
    - if rate.drop and drops > 0 then
    + if rate.drop and drops > 0 or overflow > 0 then
  edits:
  - token: 226
    action: insert-after
    count: 0
    text: ' or overflow > 0'
- id: m-ed4ecc3b81
  operator: clause-added
  line: 39
  diff: |
    - if rate.drop and drops > 0 then
    + if rate.drop and drops > 0 and not (overflow > 0) then
  edits:
  - token: 226
    action: insert-after
    count: 0
    text: ' and not (overflow > 0)'
- id: m-f69c759409
  operator: clause-added
  line: 39
  diff: |
    - if rate.drop and drops > 0 then
    + if rate.drop and drops > 0 and not player.pass_until then
  edits:
  - token: 226
    action: insert-after
    count: 0
    text: ' and not player.pass_until'
- id: m-3be12a5511
  operator: state-after-call
  line: 45
  diff: |
    - player.logout_at = nil
      players.add_exp(player, math.floor(rate.exp * minutes / 60))
    + player.logout_at = nil
  edits:
  - token: 267
    action: replace
    count: 5
    text: do end
  - token: 290
    action: insert-after
    count: 0
    text: ' player.logout_at = nil'
- id: m-300843daa0
  operator: neighbour-field-cleared
  line: 45
  diff: |2
      player.logout_at = nil
    + player.vip = nil
  edits:
  - token: 271
    action: insert-after
    count: 0
    text: ' player.vip = nil'
- id: m-b2b338105c
  operator: usual-value
  line: 47
  diff: |
    - push.to_player(player.id, "idle_income", { minutes = minutes, gold = gold, capped = away > cap })
    + push.to_player(42, "idle_income", { minutes = minutes, gold = gold, capped = away > cap })
  edits:
  - token: 295
    action: replace
    count: 3
    text: '42'
- id: m-ba08255182
  operator: comparison-boundary
  line: 47
  diff: |
    - push.to_player(player.id, "idle_income", { minutes = minutes, gold = gold, capped = away > cap })
    + push.to_player(player.id, "idle_income", { minutes = minutes, gold = gold, capped = away >= cap })
  edits:
  - token: 313
    action: replace
    count: 1
    text: '>='
- id: m-f57bc27861
  operator: usual-value
  line: 47
  diff: |
    - push.to_player(player.id, "idle_income", { minutes = minutes, gold = gold, capped = away > cap })
    + push.to_player(player.id, "idle_income", { minutes = minutes, gold = gold, capped = away > 28800 })
  edits:
  - token: 314
    action: replace
    count: 1
    text: '28800'
proposed:
- id: m-80f5455a6a
  operator: custom
  kind: rounding-moved
  note: The base gold and pass bonus are rounded together rather than separately, paying an extra coin when their fractions add up.
  model: claude
  line: 30
  diff: |
    - gold = gold + math.floor(rate.gold * math.max(0, math.min(covered, minutes)) / 240)
    + gold = math.floor(rate.gold * minutes / 60 + rate.gold * math.max(0, math.min(covered, minutes)) / 240)
  edits:
  - token: 134
    action: replace
    count: 28
    text: math.floor(rate.gold * minutes / 60 + rate.gold * math.max(0, math.min(covered, minutes)) / 240)
- id: m-4309ae90e0
  operator: custom
  kind: related-variable
  note: The carry is counted as time covered by the pass, so a pass that expires mid-absence can earn an extra minute.
  model: claude
  line: 29
  diff: |
    - local covered = math.floor((player.pass_until - player.logout_at) / 60)
    + local covered = math.floor((player.pass_until - player.logout_at + (player.idle_carry or 0)) / 60)
  edits:
  - token: 121
    action: replace
    count: 7
    text: player.pass_until - player.logout_at + (player.idle_carry or 0)
- id: m-6cf9c68047
  operator: custom
  kind: related-variable
  note: Pass coverage is limited to the base eight hours, ignoring the longer VIP cap.
  model: claude
  line: 30
  diff: |
    - gold = gold + math.floor(rate.gold * math.max(0, math.min(covered, minutes)) / 240)
    + gold = gold + math.floor(rate.gold * math.max(0, math.min(covered, minutes, 8 * 60)) / 240)
  edits:
  - token: 150
    action: replace
    count: 8
    text: math.min(covered, minutes, 8 * 60)
- id: m-ec26057989
  operator: custom
  kind: related-variable
  note: Drops are counted from the capped time since logout without the carry, losing a drop that the carry completes.
  model: claude
  line: 38
  diff: |
    - local drops = math.floor(minutes / 90)
    + local drops = math.floor(math.min(clock.now() - player.logout_at, cap) / (90 * 60))
  edits:
  - token: 215
    action: replace
    count: 3
    text: math.min(clock.now() - player.logout_at, cap) / (90 * 60)
harmless:
- id: m-4ff532a642
  operator: custom
  kind: refactoring
  note: An `if` takes the place of `math.min`.
  line: 23
  diff: |
    - local seconds = math.min(away, cap)
    + local seconds = away
    + if seconds > cap then
    +   seconds = cap
    + end
  edits:
  - token: 56
    action: replace
    count: 11
    text: local seconds = away if seconds > cap then seconds = cap end
- id: m-b1bccb2d42
  operator: custom
  kind: refactoring
  note: The carry is computed from the minutes, and written first.
  line: 43
  diff: |
    + player.idle_carry = seconds - minutes * 60
      player.gold = player.gold + gold
    - player.idle_carry = seconds % 60
  edits:
  - token: 251
    action: replace
    count: 16
    text: player.idle_carry = seconds - minutes * 60 player.gold = player.gold + gold
retired:
- m-e5650cb9c5
- m-84d65b157d
- m-b81814a289
- m-93f8dbe41c
- m-db1c6adebc
- m-39e394ab3b
- m-43893411ac
- m-2b08d23d7e
- m-9d9d41bda2
- m-fef8288fef
- m-a0165185db
- m-7ed58d3e75
- m-a07f9e457b
- m-f46410fdc2
- m-8a5fe8b718
- m-5ee6262e54
- m-d2a1ab9909
- m-57069605a5
- m-1bdc8db674
calibration:
- 1687897cb357bdeca1aeba21b122abc4a60233a0fee5fe7f1577210f6e56173a
- 337830ab15aaead16a9ea1c9c3c93e963c159afeb309bf72a74755836d75f63e
- 5a930205b31a6541d299e7b377406ba49521d81369dcffa08be1352d0d851332
- 716dae8d616b431e0dd2275fd1e0c4e2e6bdd308141ed66f8e8bac6eb27895ab
- ad3256a7542c314a3d9dba87f827097259f094b97b3a573c0b8aed4fb08cefe5
- b9803659610fb4a8d8deb8a09487446432a519669af3f6093c7be7425954a7a2
- c0a09f3b2c2ddf620fa37ba96437bb41c6376cb57737293c721776252857df3d
- ecc388fc3db6f760cebd621a0f8df24a4e327f77340dee8fa6af68561ffbf2c4
