# Written by `evalsuite bench inject`. Rulings refer to these ids.
format: 1
fingerprint: da017f52110112fb6e4c53a76cb83694aaba94c521b18d95ca46ac6b098e6077
planting: 0
mutants:
- id: m-e5650cb9c5
  operator: not-dropped
  line: 15
  diff: |
    - if not player.logout_at then
    + if player.logout_at then
  edits:
  - token: 4
    action: replace
    count: 1
    text: ''
- id: m-84d65b157d
  operator: logic-swapped
  line: 18
  diff: |
    - local away = clock.now() - player.logout_at + (player.idle_carry or 0)
    + local away = clock.now() - player.logout_at + (player.idle_carry and 0)
  edits:
  - token: 28
    action: replace
    count: 1
    text: and
- id: m-b81814a289
  operator: guard-removed
  line: 19
  diff: |
    - if away < 300 then
    -   return
    - end
    + do end
  edits:
  - token: 31
    action: replace
    count: 7
    text: do end
- id: m-93f8dbe41c
  operator: comparison-boundary
  line: 19
  diff: |
    - if away < 300 then
    + if away <= 300 then
  edits:
  - token: 33
    action: replace
    count: 1
    text: <=
- id: m-db1c6adebc
  operator: logic-swapped
  line: 22
  diff: |
    - local cap = (8 + (player.vip or 0) * 2) * 3600
    + local cap = (8 + (player.vip and 0) * 2) * 3600
  edits:
  - token: 48
    action: replace
    count: 1
    text: and
- id: m-39e394ab3b
  operator: default-dropped
  line: 25
  diff: |
    - local rate = config.get("idle", player.chapter or 1)
    + local rate = config.get("idle", player.chapter)
  edits:
  - token: 90
    action: replace
    count: 2
    text: ''
- id: m-43893411ac
  operator: arithmetic-swapped
  line: 29
  diff: |
    - local covered = math.floor((player.pass_until - player.logout_at) / 60)
    + local covered = math.floor((player.pass_until + player.logout_at) / 60)
  edits:
  - token: 124
    action: replace
    count: 1
    text: +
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
- id: m-2b08d23d7e
  operator: call-removed
  line: 35
  diff: |
    - mail.send(player.id, "idle_overflow", { { id = "gold", count = overflow } })
    + if false then mail.send(player.id, "idle_overflow", { { id = "gold", count = overflow } }) end
  edits:
  - token: 185
    action: insert-before
    count: 0
    text: 'if false then '
  - token: 206
    action: insert-after
    count: 0
    text: ' end'
- id: m-9d9d41bda2
  operator: comparison-negated
  line: 39
  diff: |
    - if rate.drop and drops > 0 then
    + if rate.drop and drops <= 0 then
  edits:
  - token: 225
    action: replace
    count: 1
    text: <=
- id: m-fef8288fef
  operator: write-removed
  line: 43
  diff: |
    - player.gold = player.gold + gold
    + do end
  edits:
  - token: 251
    action: replace
    count: 9
    text: do end
- id: m-a0165185db
  operator: call-removed
  line: 47
  diff: |
    - push.to_player(player.id, "idle_income", { minutes = minutes, gold = gold, capped = away > cap })
    + if false then push.to_player(player.id, "idle_income", { minutes = minutes, gold = gold, capped = away > cap }) end
  edits:
  - token: 291
    action: insert-before
    count: 0
    text: 'if false then '
  - token: 316
    action: insert-after
    count: 0
    text: ' end'
- id: m-5cc61cf99c
  operator: custom
  line: 30
  diff: |
    - gold = gold + math.floor(rate.gold * math.max(0, math.min(covered, minutes)) / 240)
    + gold = gold + math.floor(rate.gold * math.max(0, math.min(covered, math.floor(away / 60))) / 240)
  edits:
  - token: 150
    action: replace
    count: 8
    text: math.min(covered, math.floor(away / 60))
- id: m-75f29905be
  operator: custom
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
