# Written by `evalsuite bench`. Rulings refer to these ids.
format: 1
fingerprint: 7fc58dfbdd8d6662192cb5baf1820688cd6c56d313228a62ab091dfd52d150d8
code: |
  return function(player, stage_id, team)
  local row = config.get("stage", stage_id)
  if not row or type(team) ~= "table" then
  return nil, E.BAD_REQUEST
  end
  local now = clock.now()
  if player.battle and now - player.battle.started_at < BATTLE_TIMEOUT then
  return nil, E.WRONG_STATE
  end
  if schedule.phase(row.campaign, now) ~= "open" then
  return nil, E.CLOSED
  end
  if row.min_level and player.level < row.min_level then
  return nil, E.LEVEL_TOO_LOW
  end
  if row.after then
  local previous = player.stages[row.after]
  if not previous or previous.stars < (row.elite and 3 or 1) then
  return nil, E.LOCKED
  end
  end
  if #team == 0 or #team > (row.team_size or 5) then
  return nil, E.BAD_TEAM
  end
  local seen = {}
  for _, hero_id in ipairs(team) do
  local hero = player.heroes[hero_id]
  if not hero or hero.on_expedition or seen[hero_id] then
  return nil, E.BAD_TEAM
  end
  seen[hero_id] = true
  end
  local today = calendar.day_of(now)
  local record = player.stages[stage_id] or { stars = 0 }
  local tries = record.day == today and record.tries or 0
  if row.daily_limit and tries >= row.daily_limit + math.floor((player.vip or 0) / 3) then
  return nil, E.LIMIT_REACHED
  end
  if player.stamina < row.stamina then
  return nil, E.NO_STAMINA
  end
  record.day = today
  record.tries = tries + 1
  player.stages[stage_id] = record
  player.stamina = player.stamina - row.stamina
  player.battle = { stage = stage_id, team = team, started_at = now }
  players.touch(player, "stages")
  log.info("battle started", player.id, stage_id)
  return { stamina = player.stamina }
  end
planting: 0
mutants:
- id: m-21c7b9e51b
  operator: clause-dropped
  line: 18
  diff: |
    - if not row or type(team) ~= "table" then
    + if type(team) ~= "table" then
  edits:
  - token: 19
    action: replace
    count: 3
    text: ''
- id: m-8c78d13922
  operator: custom
  kind: special-case-added
  note: A battle on the same stage blocks entry even after the timeout, so an unreported battle can never be retried.
  model: claude
  line: 22
  diff: |
    - if player.battle and now - player.battle.started_at < BATTLE_TIMEOUT then
    + if player.battle and (player.battle.stage == stage_id or now - player.battle.started_at < BATTLE_TIMEOUT) then
  edits:
  - token: 49
    action: replace
    count: 9
    text: (player.battle.stage == stage_id or now - player.battle.started_at < BATTLE_TIMEOUT)
- id: m-902c4bb3c7
  operator: usual-value
  line: 22
  diff: |
    - if player.battle and now - player.battle.started_at < BATTLE_TIMEOUT then
    + if player.battle and 1728014400 - player.battle.started_at < BATTLE_TIMEOUT then
  edits:
  - token: 49
    action: replace
    count: 1
    text: '1728014400'
- id: m-b60e3dbf71
  operator: custom
  kind: effect-before-guard
  note: The running battle is dropped also when a campaign stage is refused.
  line: 25
  diff: |
    - if schedule.phase(row.campaign, now) ~= "open" then
    + player.battle = nil if schedule.phase(row.campaign, now) ~= "open" then
  edits:
  - token: 66
    action: replace
    count: 14
    text: player.battle = nil if schedule.phase(row.campaign, now) ~= "open" then
- id: m-e77b06a47b
  operator: usual-value
  line: 25
  diff: |
    - if schedule.phase(row.campaign, now) ~= "open" then
    + if schedule.phase("story", now) ~= "open" then
  edits:
  - token: 71
    action: replace
    count: 3
    text: '"story"'
- id: m-540a6f3e75
  operator: clause-added
  line: 25
  diff: |
    - if schedule.phase(row.campaign, now) ~= "open" then
    + if schedule.phase(row.campaign, now) ~= "open" and row.min_level then
  edits:
  - token: 78
    action: insert-after
    count: 0
    text: ' and row.min_level'
- id: m-7f28b0597d
  operator: clause-added
  line: 25
  diff: |
    - if schedule.phase(row.campaign, now) ~= "open" then
    + if schedule.phase(row.campaign, now) ~= "open" and not player.battle then
  edits:
  - token: 78
    action: insert-after
    count: 0
    text: ' and not player.battle'
- id: m-d910414950
  operator: clause-added
  line: 28
  diff: |
    - if row.min_level and player.level < row.min_level then
    + if row.min_level and player.level < row.min_level and row.after then
  edits:
  - token: 98
    action: insert-after
    count: 0
    text: ' and row.after'
- id: m-82eef71243
  operator: clause-added
  line: 31
  diff: |
    - if row.after then
    + if row.after or #team == 0 then
  edits:
  - token: 110
    action: insert-after
    count: 0
    text: ' or #team == 0'
- id: m-6d8456eb55
  operator: custom
  kind: related-variable
  note: The prerequisite is looked up as stage_id - 1 instead of row.after, so a stage that follows a non-adjacent id stays locked.
  model: claude
  line: 32
  diff: |
    - local previous = player.stages[row.after]
    + local previous = player.stages[stage_id - 1]
  edits:
  - token: 119
    action: replace
    count: 3
    text: stage_id - 1
- id: m-670ccdb25c
  operator: clause-added
  line: 33
  diff: |
    - if not previous or previous.stars < (row.elite and 3 or 1) then
    + if (not previous or previous.stars < (row.elite and 3 or 1)) and not (#team > (row.team_size or 5)) then
  edits:
  - token: 124
    action: insert-before
    count: 0
    text: (
  - token: 139
    action: insert-after
    count: 0
    text: ) and not (#team > (row.team_size or 5))
- id: m-5d55d2f11d
  operator: order-to-equality
  line: 33
  diff: |
    - if not previous or previous.stars < (row.elite and 3 or 1) then
    + if not previous or previous.stars ~= (row.elite and 3 or 1) then
  edits:
  - token: 130
    action: replace
    count: 1
    text: ~=
- id: m-5bf9586c4e
  operator: clause-added
  line: 33
  diff: |
    - if not previous or previous.stars < (row.elite and 3 or 1) then
    + if not previous or previous.stars < (row.elite and 3 or 1) or #team > (row.team_size or 5) then
  edits:
  - token: 139
    action: insert-after
    count: 0
    text: ' or #team > (row.team_size or 5)'
- id: m-10ce6c7d58
  operator: number-off-by-one
  line: 38
  diff: |
    - if #team == 0 or #team > (row.team_size or 5) then
    + if #team == 0 or #team > (row.team_size or 6) then
  edits:
  - token: 163
    action: replace
    count: 1
    text: '6'
- id: m-db4b0e8d2d
  operator: custom
  kind: limit-changed
  note: Only the first five slots are validated, so a stage with a larger team size accepts any hero in the later slots.
  model: claude
  line: 42
  diff: |
    - for _, hero_id in ipairs(team) do
    + for _, hero_id in ipairs({ table.unpack(team, 1, 5) }) do
  edits:
  - token: 183
    action: replace
    count: 4
    text: ipairs({ table.unpack(team, 1, 5) })
- id: m-bbe67d9dc4
  operator: custom
  kind: wrong-clock
  note: The player's UTC offset is added to a time that day_of already shifts, so tries reset at the wrong hour for players who have an offset.
  model: claude
  line: 50
  diff: |
    - local today = calendar.day_of(now)
    + local today = calendar.day_of(now + (player.utc_offset or 0))
  edits:
  - token: 227
    action: replace
    count: 6
    text: calendar.day_of(now + (player.utc_offset or 0))
- id: m-1771ac35a7
  operator: custom
  kind: stale-value
  note: The daily reset of tries applies only to stages with a limit, so other stages carry old tries into today's count.
  model: claude
  line: 52
  diff: |
    - local tries = record.day == today and record.tries or 0
    + local tries = (not row.daily_limit or record.day == today) and record.tries or 0
  edits:
  - token: 251
    action: replace
    count: 5
    text: (not row.daily_limit or record.day == today)
- id: m-c4427daaf8
  operator: usual-value
  line: 52
  diff: |
    - local tries = record.day == today and record.tries or 0
    + local tries = record.day == 20000 and record.tries or 0
  edits:
  - token: 255
    action: replace
    count: 1
    text: '20000'
- id: m-cd4ac0442e
  operator: order-to-equality
  line: 53
  diff: |
    - if row.daily_limit and tries >= row.daily_limit + math.floor((player.vip or 0) / 3) then
    + if row.daily_limit and tries == row.daily_limit + math.floor((player.vip or 0) / 3) then
  edits:
  - token: 268
    action: replace
    count: 1
    text: ==
- id: m-24081a8cee
  operator: effect-copied-to-exit
  line: 54
  diff: |2
      if row.daily_limit and tries >= row.daily_limit + math.floor((player.vip or 0) / 3) then
    +   record.day = today
        return nil, E.LIMIT_REACHED
  edits:
  - token: 288
    action: insert-before
    count: 0
    text: 'record.day = today '
- id: m-1cb4889400
  operator: custom
  kind: effect-before-guard
  note: The record's day is set also when stamina is short.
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
- id: m-72131993de
  operator: effect-before-guard
  line: 62
  diff: |
    + player.stages[stage_id] = record
      if player.stamina < row.stamina then
        return nil, E.NO_STAMINA
      end
      record.day = today
      record.tries = tries + 1
    - player.stages[stage_id] = record
  edits:
  - token: 295
    action: insert-before
    count: 0
    text: 'player.stages[stage_id] = record '
  - token: 323
    action: replace
    count: 8
    text: do end
- id: m-eb8c901591
  operator: usual-value
  line: 56
  diff: |
    - if player.stamina < row.stamina then
    + if player.stamina < 6 then
  edits:
  - token: 300
    action: replace
    count: 3
    text: '6'
- id: m-46e147de44
  operator: usual-value
  line: 62
  diff: |
    - player.stages[stage_id] = record
    + player.stages[12] = record
  edits:
  - token: 327
    action: replace
    count: 1
    text: '12'
- id: m-0c47319119
  operator: neighbour-field-cleared
  line: 64
  diff: |
    - player.battle = { stage = stage_id, team = team, started_at = now }
    + player.battle = { stage = stage_id, team = team, started_at = now } player.vip = nil
  edits:
  - token: 358
    action: insert-after
    count: 0
    text: ' player.vip = nil'
- id: m-a8056e0f91
  operator: custom
  kind: shared-state-changed
  note: The dirty set is replaced rather than added to, so other sections waiting to be saved lose their mark.
  model: claude
  line: 65
  diff: |
    - players.touch(player, "stages")
    + player.dirty = { stages = true }
  edits:
  - token: 359
    action: replace
    count: 8
    text: player.dirty = { stages = true }
proposed:
- id: m-6d8456eb55
  operator: custom
  kind: related-variable
  note: The prerequisite is looked up as stage_id - 1 instead of row.after, so a stage that follows a non-adjacent id stays locked.
  model: claude
  line: 32
  diff: |
    - local previous = player.stages[row.after]
    + local previous = player.stages[stage_id - 1]
  edits:
  - token: 119
    action: replace
    count: 3
    text: stage_id - 1
- id: m-a8056e0f91
  operator: custom
  kind: shared-state-changed
  note: The dirty set is replaced rather than added to, so other sections waiting to be saved lose their mark.
  model: claude
  line: 65
  diff: |
    - players.touch(player, "stages")
    + player.dirty = { stages = true }
  edits:
  - token: 359
    action: replace
    count: 8
    text: player.dirty = { stages = true }
- id: m-bbe67d9dc4
  operator: custom
  kind: wrong-clock
  note: The player's UTC offset is added to a time that day_of already shifts, so tries reset at the wrong hour for players who have an offset.
  model: claude
  line: 50
  diff: |
    - local today = calendar.day_of(now)
    + local today = calendar.day_of(now + (player.utc_offset or 0))
  edits:
  - token: 227
    action: replace
    count: 6
    text: calendar.day_of(now + (player.utc_offset or 0))
- id: m-db4b0e8d2d
  operator: custom
  kind: limit-changed
  note: Only the first five slots are validated, so a stage with a larger team size accepts any hero in the later slots.
  model: claude
  line: 42
  diff: |
    - for _, hero_id in ipairs(team) do
    + for _, hero_id in ipairs({ table.unpack(team, 1, 5) }) do
  edits:
  - token: 183
    action: replace
    count: 4
    text: ipairs({ table.unpack(team, 1, 5) })
- id: m-8c78d13922
  operator: custom
  kind: special-case-added
  note: A battle on the same stage blocks entry even after the timeout, so an unreported battle can never be retried.
  model: claude
  line: 22
  diff: |
    - if player.battle and now - player.battle.started_at < BATTLE_TIMEOUT then
    + if player.battle and (player.battle.stage == stage_id or now - player.battle.started_at < BATTLE_TIMEOUT) then
  edits:
  - token: 49
    action: replace
    count: 9
    text: (player.battle.stage == stage_id or now - player.battle.started_at < BATTLE_TIMEOUT)
- id: m-1771ac35a7
  operator: custom
  kind: stale-value
  note: The daily reset of tries applies only to stages with a limit, so other stages carry old tries into today's count.
  model: claude
  line: 52
  diff: |
    - local tries = record.day == today and record.tries or 0
    + local tries = (not row.daily_limit or record.day == today) and record.tries or 0
  edits:
  - token: 251
    action: replace
    count: 5
    text: (not row.daily_limit or record.day == today)
harmless:
- id: m-cde0a11c59
  operator: custom
  kind: refactoring
  note: The team's size gets a name.
  line: 38
  diff: |
    - if #team == 0 or #team > (row.team_size or 5) then
    + local size = #team
    + if size < 1 or (row.team_size or 5) < size then
  edits:
  - token: 149
    action: replace
    count: 17
    text: 'local size = #team if size < 1 or (row.team_size or 5) < size then'
- id: m-cf24f4271f
  operator: custom
  kind: refactoring
  note: The clock is read again for the day.
  line: 50
  diff: |
    - local today = calendar.day_of(now)
    + local today = calendar.day_of(clock.now())
  edits:
  - token: 224
    action: replace
    count: 9
    text: local today = calendar.day_of(clock.now())
retired:
- m-3910977168
- m-842243c89c
- m-0c1cdcb627
- m-86ad257fac
- m-f27f04dcd1
- m-98640a9520
- m-d957c7cd39
- m-011918f311
- m-4efa934747
- m-bfd17582cf
- m-82de226ce3
- m-4fd6a2369d
- m-403e42ab33
- m-8da3141fff
- m-534134e1e9
- m-16d127194c
- m-cca31b7785
- m-4753d028c6
calibration:
- 00384bcb8652bd197a67996038151eea1de7d54e86bcd4ce697a361adc615898
- 0b743bf0fc41648e1b2cd73fcefd2fcfb26cb894cb3772c3594f6487b8933b42
- 7ae84bf51b790778d6e7517161249ef36e2ec233319c17cfd3b78915ad5ff7de
- 91fc9e4ce15b2ba232f58121ad1590b0564aa1d12edc78dc3a9beb28a5209418
- 9bfcb339147149fed9b80d92c826eeb07fa5d5f87e521f70548aaffde9a48ccb
- cd5a3a61c9500d8c0297fb34b3891ab327c8ea8a01ef6cd10d32fd51e43df868
- cdc6f98cb3b478513e1be8a542775c5821bd06256839308806e6896232ba4675
- e28724f5f90376afd437e0017392017a7ca9cf68de21be049899fd2e36614ce9
