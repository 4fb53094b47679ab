# Written by `evalsuite bench`. Rulings refer to these ids.
format: 1
fingerprint: ae9a56a0dfa42195dc6d49e0d7ec072e34df80dbfaf4b1922aa9be95e322720e
code: |
  return function(player, request)
  local battle = player.battle
  if not battle or battle.stage ~= request.stage then
  return nil, E.WRONG_STATE
  end
  local verdict = rpc.call("replay", "verify", battle, request.replay)
  if not verdict then
  return nil, E.BUSY
  end
  local row = config.get("stage", battle.stage)
  local record = player.stages[battle.stage]
  player.battle = nil
  players.touch(player, "stages")
  if not verdict.won then
  player.stamina = player.stamina + row.stamina - 1
  record.tries = record.tries - 1
  return { stars = 0 }
  end
  local stars = 1
  if clock.now() - battle.started_at <= row.par_time then
  stars = stars + 1
  end
  if (verdict.fallen or 0) == 0 then
  stars = stars + 1
  end
  local gold = math.floor(row.gold * (stars + 3) / 4)
  local gems = math.max(stars - record.stars, 0) * 5
  if record.stars == 0 then
  gems = gems + (row.first_gems or 0)
  elseif player.level - (row.min_level or 1) > 20 then
  gold = math.floor(gold / 2)
  end
  record.stars = math.max(record.stars, stars)
  player.gold = math.min(player.gold + gold, const.gold_cap)
  player.gems = player.gems + gems
  players.add_exp(player, row.exp)
  event.emit("action", player, "stage_clear", row.id)
  log.info("battle won", player.id, row.id, stars)
  return { stars = stars, gold = gold, gems = gems }
  end
planting: 0
mutants:
- id: m-1a80ab3c72
  operator: clause-dropped
  line: 17
  diff: |
    - if not battle or battle.stage ~= request.stage then
    + if battle.stage ~= request.stage then
  edits:
  - token: 12
    action: replace
    count: 3
    text: ''
- id: m-6302c71585
  operator: effect-copied-to-exit
  line: 18
  diff: |
    - return nil, E.WRONG_STATE
    + player.battle = nil return nil, E.WRONG_STATE
  edits:
  - token: 23
    action: insert-before
    count: 0
    text: 'player.battle = nil '
- id: m-860dd0acb0
  operator: usual-value
  line: 20
  diff: |
    - local verdict = rpc.call("replay", "verify", battle, request.replay)
    + local verdict = rpc.call("replay", "verify", battle, "replay-data")
  edits:
  - token: 43
    action: replace
    count: 3
    text: '"replay-data"'
- id: m-df914309a3
  operator: effect-copied-to-exit
  line: 22
  diff: |
    - return nil, E.BUSY
    + player.battle = nil return nil, E.BUSY
  edits:
  - token: 51
    action: insert-before
    count: 0
    text: 'player.battle = nil '
- id: m-3c46038596
  operator: custom
  kind: zero-taken-for-nil
  note: A verdict that omits `won` is paid as a win.
  model: claude
  line: 29
  diff: |
    - if not verdict.won then
    + if verdict.won == false then
  edits:
  - token: 96
    action: replace
    count: 4
    text: verdict.won == false
- id: m-40dd2e8889
  operator: clause-added
  line: 29
  diff: |
    - if not verdict.won then
    + if not verdict.won and not (record.stars == 0) then
  edits:
  - token: 99
    action: insert-after
    count: 0
    text: ' and not (record.stars == 0)'
- id: m-63d019efe0
  operator: clause-added
  line: 29
  diff: |
    - if not verdict.won then
    + if not verdict.won and not (player.level - (row.min_level or 1) > 20) then
  edits:
  - token: 99
    action: insert-after
    count: 0
    text: ' and not (player.level - (row.min_level or 1) > 20)'
- id: m-699fbb3710
  operator: clause-added
  line: 29
  diff: |
    - if not verdict.won then
    + if not verdict.won and (verdict.fallen or 0) == 0 then
  edits:
  - token: 99
    action: insert-after
    count: 0
    text: ' and (verdict.fallen or 0) == 0'
- id: m-797d351fce
  operator: custom
  kind: limit-changed
  note: The refund of a loss is clamped to the starting stamina of 60, so a player near or above it loses stamina.
  model: claude
  line: 30
  diff: |
    - player.stamina = player.stamina + row.stamina - 1
    + player.stamina = math.min(player.stamina + row.stamina - 1, 60)
  edits:
  - token: 105
    action: replace
    count: 9
    text: math.min(player.stamina + row.stamina - 1, 60)
- id: m-f549a2dfa9
  operator: usual-value
  line: 30
  diff: |
    - player.stamina = player.stamina + row.stamina - 1
    + player.stamina = player.stamina + 6 - 1
  edits:
  - token: 109
    action: replace
    count: 3
    text: '6'
- id: m-0339e228cf
  operator: usual-value
  line: 31
  diff: |
    - record.tries = record.tries - 1
    + record.tries = 3 - 1
  edits:
  - token: 118
    action: replace
    count: 3
    text: '3'
- id: m-9d201b2126
  operator: custom
  kind: wrong-clock
  note: Par time is judged by the OS clock, ignoring the server clock's skew.
  model: claude
  line: 36
  diff: |
    - if clock.now() - battle.started_at <= row.par_time then
    + if os.time() - battle.started_at <= row.par_time then
  edits:
  - token: 135
    action: replace
    count: 5
    text: os.time()
- id: m-678e608721
  operator: usual-value
  line: 36
  diff: |
    - if clock.now() - battle.started_at <= row.par_time then
    + if clock.now() - battle.started_at <= 90 then
  edits:
  - token: 145
    action: replace
    count: 3
    text: '90'
- id: m-0ae27c93ce
  operator: clause-added
  line: 36
  diff: |
    - if clock.now() - battle.started_at <= row.par_time then
    + if clock.now() - battle.started_at <= row.par_time and record.stars == 0 then
  edits:
  - token: 147
    action: insert-after
    count: 0
    text: ' and record.stars == 0'
- id: m-aa28c1b59a
  operator: clause-added
  line: 36
  diff: |
    - if clock.now() - battle.started_at <= row.par_time then
    + if clock.now() - battle.started_at <= row.par_time or player.level - (row.min_level or 1) > 20 then
  edits:
  - token: 147
    action: insert-after
    count: 0
    text: ' or player.level - (row.min_level or 1) > 20'
- id: m-caa1f19763
  operator: custom
  kind: zero-taken-for-nil
  note: An explicit `fallen = 0` loses the star for no losses.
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
  kind: effect-misplaced
  note: Experience is added before the farming penalty looks at the player's level.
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
- id: m-38b81e56cb
  operator: number-off-by-one
  line: 46
  diff: |
    - gems = gems + (row.first_gems or 0)
    + gems = gems + (row.first_gems or 1)
  edits:
  - token: 224
    action: replace
    count: 1
    text: '1'
- id: m-ba5e60fd20
  operator: order-to-equality
  line: 47
  diff: |
    - elseif player.level - (row.min_level or 1) > 20 then
    + elseif player.level - (row.min_level or 1) ~= 20 then
  edits:
  - token: 238
    action: replace
    count: 1
    text: ~=
- id: m-a30e173123
  operator: clause-added
  line: 47
  diff: |
    - elseif player.level - (row.min_level or 1) > 20 then
    + elseif player.level - (row.min_level or 1) > 20 and (verdict.fallen or 0) == 0 then
  edits:
  - token: 239
    action: insert-after
    count: 0
    text: ' and (verdict.fallen or 0) == 0'
- id: m-20b1553a8c
  operator: state-after-call
  line: 52
  diff: |
    - record.stars = math.max(record.stars, stars)
      player.gold = math.min(player.gold + gold, const.gold_cap)
      player.gems = player.gems + gems
      players.add_exp(player, row.exp)
    + record.stars = math.max(record.stars, stars)
  edits:
  - token: 252
    action: replace
    count: 14
    text: do end
  - token: 302
    action: insert-after
    count: 0
    text: ' record.stars = math.max(record.stars, stars)'
- id: m-ffde69c58c
  operator: custom
  kind: effect-misplaced
  note: Exp is granted before gold and gems, so level_up listeners see the balances without the reward.
  model: claude
  line: 53
  diff: |
    + players.add_exp(player, row.exp)
      player.gold = math.min(player.gold + gold, const.gold_cap)
      player.gems = player.gems + gems
    - players.add_exp(player, row.exp)
  edits:
  - token: 266
    action: replace
    count: 37
    text: players.add_exp(player, row.exp) player.gold = math.min(player.gold + gold, const.gold_cap) player.gems = player.gems + gems
- id: m-b9e50e75b2
  operator: usual-value
  line: 54
  diff: |
    - player.gems = player.gems + gems
    + player.gems = 3 + gems
  edits:
  - token: 288
    action: replace
    count: 3
    text: '3'
- id: m-d835aab2cd
  operator: custom
  kind: related-variable
  note: The farming penalty also halves the exp, though only gold should be halved.
  model: claude
  line: 55
  diff: |
    - players.add_exp(player, row.exp)
    + local farming = gems == 0 and player.level - (row.min_level or 1) > 20
    + players.add_exp(player, farming and math.floor(row.exp / 2) or row.exp)
  edits:
  - token: 293
    action: replace
    count: 10
    text: local farming = gems == 0 and player.level - (row.min_level or 1) > 20 players.add_exp(player, farming and math.floor(row.exp / 2) or row.exp)
- id: m-0045b17c32
  operator: custom
  kind: special-case-added
  note: The stage_clear action is emitted only when new stars are earned, so repeat clears do not count for tasks.
  model: claude
  line: 56
  diff: |
    + if gems > 0 then
      event.emit("action", player, "stage_clear", row.id)
    + end
  edits:
  - token: 303
    action: replace
    count: 14
    text: if gems > 0 then event.emit("action", player, "stage_clear", row.id) end
- id: m-2525158ea6
  operator: usual-value
  line: 56
  diff: |
    - event.emit("action", player, "stage_clear", row.id)
    + event.emit("action", player, "stage_clear", 12)
  edits:
  - token: 313
    action: replace
    count: 3
    text: '12'
proposed:
- id: m-9d201b2126
  operator: custom
  kind: wrong-clock
  note: Par time is judged by the OS clock, ignoring the server clock's skew.
  model: claude
  line: 36
  diff: |
    - if clock.now() - battle.started_at <= row.par_time then
    + if os.time() - battle.started_at <= row.par_time then
  edits:
  - token: 135
    action: replace
    count: 5
    text: os.time()
- id: m-3c46038596
  operator: custom
  kind: zero-taken-for-nil
  note: A verdict that omits `won` is paid as a win.
  model: claude
  line: 29
  diff: |
    - if not verdict.won then
    + if verdict.won == false then
  edits:
  - token: 96
    action: replace
    count: 4
    text: verdict.won == false
- id: m-0045b17c32
  operator: custom
  kind: special-case-added
  note: The stage_clear action is emitted only when new stars are earned, so repeat clears do not count for tasks.
  model: claude
  line: 56
  diff: |
    + if gems > 0 then
      event.emit("action", player, "stage_clear", row.id)
    + end
  edits:
  - token: 303
    action: replace
    count: 14
    text: if gems > 0 then event.emit("action", player, "stage_clear", row.id) end
- id: m-797d351fce
  operator: custom
  kind: limit-changed
  note: The refund of a loss is clamped to the starting stamina of 60, so a player near or above it loses stamina.
  model: claude
  line: 30
  diff: |
    - player.stamina = player.stamina + row.stamina - 1
    + player.stamina = math.min(player.stamina + row.stamina - 1, 60)
  edits:
  - token: 105
    action: replace
    count: 9
    text: math.min(player.stamina + row.stamina - 1, 60)
- id: m-ffde69c58c
  operator: custom
  kind: effect-misplaced
  note: Exp is granted before gold and gems, so level_up listeners see the balances without the reward.
  model: claude
  line: 53
  diff: |
    + players.add_exp(player, row.exp)
      player.gold = math.min(player.gold + gold, const.gold_cap)
      player.gems = player.gems + gems
    - players.add_exp(player, row.exp)
  edits:
  - token: 266
    action: replace
    count: 37
    text: players.add_exp(player, row.exp) player.gold = math.min(player.gold + gold, const.gold_cap) player.gems = player.gems + gems
- id: m-d835aab2cd
  operator: custom
  kind: related-variable
  note: The farming penalty also halves the exp, though only gold should be halved.
  model: claude
  line: 55
  diff: |
    - players.add_exp(player, row.exp)
    + local farming = gems == 0 and player.level - (row.min_level or 1) > 20
    + players.add_exp(player, farming and math.floor(row.exp / 2) or row.exp)
  edits:
  - token: 293
    action: replace
    count: 10
    text: local farming = gems == 0 and player.level - (row.min_level or 1) > 20 players.add_exp(player, farming and math.floor(row.exp / 2) or row.exp)
harmless:
- id: m-cb55a872c8
  operator: custom
  kind: refactoring
  note: An `if` takes the place of `math.max`.
  line: 52
  diff: |
    - record.stars = math.max(record.stars, stars)
    + if stars > record.stars then
    +     record.stars = stars
    + end
  edits:
  - token: 252
    action: replace
    count: 14
    text: if stars > record.stars then record.stars = stars end
- id: m-131ceb86ea
  operator: custom
  kind: refactoring
  note: Gems are added before gold.
  line: 53
  diff: |
    - player.gold = math.min(player.gold + gold, const.gold_cap)
      player.gems = player.gems + gems
    + player.gold = math.min(const.gold_cap, player.gold + gold)
  edits:
  - token: 266
    action: replace
    count: 27
    text: player.gems = player.gems + gems player.gold = math.min(const.gold_cap, player.gold + gold)
retired:
- m-e1f186ed2b
- m-5ea210df76
- m-34ce40364d
- m-5b2728209c
- m-e74303f128
- m-007de15324
- m-a87cc7ee83
- m-4d0b8f1641
- m-c75655e5da
- m-53ef8c662b
- m-7cbb0df69a
- m-d2c37eaa73
- m-53a237c906
- m-8c443917c6
- m-07a3731c9c
calibration:
- 01a96f22f5ce6ff086d2e8ad540fa9a1ddbeb41cc1cc06b33c998fa15f0fbc39
- 0d81a56d9a35c7b3f31e2e4d722cb05c96e765f0f98f9645052a390fe31c8ffa
- 10cf88419aad9e21de94cb1f264d5072ee6dc837376269bcadfe8d24a9dab419
- 23b575a061e0b26e04310dd4838478ad5fe4381c3a29e4f300ddec503674b9b4
- 6573d92ccb05e20030a28324719bff16c14156e75e74e3819d66c009e9f77246
- bf459a55d734731179cea72b7317d2424df13f4937d3d63882bf2574242bdc61
- c0ed83f97a238c1ef9ad44a175a1faccc6d8a18227e386b64a5c4ac33f779788
- c2b9d3704aa375037aa750b06c1360d067d121307baf61cf9ada15036c65f4ce
