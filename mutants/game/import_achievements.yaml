# Written by `evalsuite bench`. Rulings refer to these ids.
format: 1
fingerprint: 24a7d4ca19a2e7b12e0a527ee7d7d83ecfd4c82ba7a0d28c0652512cded8b759
code: |
  return function(player)
  local old = player.ach
  if not old then
  return 0
  end
  local mask = tonumber(old.mask) or 0
  local got = tonumber(old.got) or mask
  local counters = old.counters or {}
  local gems = math.floor((tonumber(old.shop_points) or 0) / 10)
  local unlocked = 0
  for _, row in ipairs(config.rows("achievement")) do
  local value = math.floor((tonumber(counters[row.legacy_stat]) or 0) / (row.legacy_unit or 1))
  if row.legacy_bit and has_bit(mask, row.legacy_bit) then
  unlocked = unlocked + 1
  value = math.max(value, row.tiers[1].goal)
  local taken = has_bit(got, row.legacy_bit)
  if row.retired and not taken then
  gems = gems + row.tiers[1].points * 3
  taken = true
  end
  if taken then
  player.achievements[row.id] = player.achievements[row.id] or 1
  end
  end
  if value > (player.stats[row.stat] or 0) then
  player.stats[row.stat] = value
  end
  end
  if gems > 0 then
  mail.send(player.id, "achievement_refund", { { id = "gems", count = math.min(gems, 500) } })
  end
  player.ach = nil
  players.touch(player, "achievements")
  log.info("imported achievements", player.id, unlocked)
  return unlocked
  end
planting: 0
mutants:
- id: m-b513eeae1d
  operator: effect-before-guard
  line: 53
  diff: |
    + player.ach = nil
      if not old then
        ...
      end
    - player.ach = nil
  edits:
  - token: 9
    action: insert-before
    count: 0
    text: 'player.ach = nil '
  - token: 275
    action: replace
    count: 5
    text: do end
- id: m-97fe7d3b8e
  operator: result-dropped
  line: 22
  diff: |
    - return 0
    + return nil
  edits:
  - token: 14
    action: replace
    count: 1
    text: nil
- id: m-f9d81a0488
  operator: custom
  kind: input-misread
  note: '`got` is limited to `mask` with a numeric minimum instead of a bitwise and, so a stray high bit makes every waiting reward count as taken.'
  model: claude
  line: 26
  diff: |
    - local got = tonumber(old.got) or mask
    + local got = math.min(tonumber(old.got) or mask, mask)
  edits:
  - token: 30
    action: replace
    count: 8
    text: math.min(tonumber(old.got) or mask, mask)
- id: m-f8cb1303de
  operator: sibling-field
  line: 26
  diff: |
    - local got = tonumber(old.got) or mask
    + local got = tonumber(old.shop_points) or mask
  edits:
  - token: 32
    action: replace
    count: 3
    text: old.shop_points
- id: m-42a5d5c725
  operator: usual-value
  line: 26
  diff: |
    - local got = tonumber(old.got) or mask
    + local got = tonumber(old.got) or 0
  edits:
  - token: 37
    action: replace
    count: 1
    text: '0'
- id: m-da64c42ca2
  operator: custom
  kind: effect-misplaced
  note: The cap on gems applies to the shop points alone, before other gems are added.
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
- id: m-2c6f5ab307
  operator: custom
  kind: stale-value
  note: Each row is compared with the statistics from before the import, so a later row sharing a statistic lowers what an earlier row raised.
  model: claude
  line: 31
  diff: |
    + local before = {}
    + for stat, amount in pairs(player.stats) do
    +   before[stat] = amount
    + end
      for _, row in ipairs(config.rows("achievement")) do
        ...
        end
    -   if value > (player.stats[row.stat] or 0) then
    +   if value > (before[row.stat] or 0) then
  edits:
  - token: 71
    action: replace
    count: 157
    text: local before = {} for stat, amount in pairs(player.stats) do before[stat] = amount end for _, row in ipairs(config.rows("achievement")) do local value = math.floor((tonumber(counters[row.legacy_stat]) or 0) / (row.legacy_unit or 1)) if row.legacy_bit and has_bit(mask, row.legacy_bit) then unlocked = unlocked + 1 value = math.max(value, row.tiers[1].goal) local taken = has_bit(got, row.legacy_bit) if row.retired and not taken then gems = gems + row.tiers[1].points * 3 taken = true end if taken then player.achievements[row.id] = player.achievements[row.id] or 1 end end if value > (before[row.stat] or 0) then
- id: m-186568b0dc
  operator: custom
  kind: related-variable
  note: A row without an old name falls back to its new statistic name, importing an unrelated old counter that happens to have that name.
  model: claude
  line: 32
  diff: |
    - local value = math.floor((tonumber(counters[row.legacy_stat]) or 0) / (row.legacy_unit or 1))
    + local value = math.floor((tonumber(counters[row.legacy_stat or row.stat]) or 0) / (row.legacy_unit or 1))
  edits:
  - token: 96
    action: replace
    count: 6
    text: counters[row.legacy_stat or row.stat]
- id: m-34690373d1
  operator: arithmetic-swapped
  line: 32
  diff: |
    - local value = math.floor((tonumber(counters[row.legacy_stat]) or 0) / (row.legacy_unit or 1))
    + local value = math.floor((tonumber(counters[row.legacy_stat]) or 0) * (row.legacy_unit or 1))
  edits:
  - token: 106
    action: replace
    count: 1
    text: '*'
- id: m-5f1cbf314f
  operator: custom
  kind: zero-taken-for-nil
  note: An unlocked achievement is raised to its first goal only if its counter is 0.
  line: 35
  diff: |
    - value = math.max(value, row.tiers[1].goal)
    + value = value > 0 and value or row.tiers[1].goal
  edits:
  - token: 136
    action: replace
    count: 15
    text: value > 0 and value or row.tiers[1].goal
- id: m-77b9accc0e
  operator: clause-dropped
  line: 37
  diff: |
    - if row.retired and not taken then
    + if row.retired then
  edits:
  - token: 166
    action: replace
    count: 3
    text: ''
- id: m-2136569712
  operator: clause-added
  line: 37
  diff: |
    - if row.retired and not taken then
    + if row.retired and not taken or gems > 0 then
  edits:
  - token: 168
    action: insert-after
    count: 0
    text: ' or gems > 0'
- id: m-4f29cc311f
  operator: clause-added
  line: 37
  diff: |
    - if row.retired and not taken then
    + if row.retired and not taken and value > (player.stats[row.stat] or 0) then
  edits:
  - token: 168
    action: insert-after
    count: 0
    text: ' and value > (player.stats[row.stat] or 0)'
- id: m-015bd57174
  operator: usual-value
  line: 38
  diff: |
    - gems = gems + row.tiers[1].points * 3
    + gems = gems + 30 * 3
  edits:
  - token: 174
    action: replace
    count: 8
    text: '30'
- id: m-d84db188e7
  operator: custom
  kind: related-variable
  note: The waiting retired reward is priced at the player's next unclaimed tier instead of the first tier that the old bit stands for.
  model: claude
  line: 38
  diff: |
    - gems = gems + row.tiers[1].points * 3
    + gems = gems + row.tiers[math.min((player.achievements[row.id] or 0) + 1, #row.tiers)].points * 3
  edits:
  - token: 174
    action: replace
    count: 8
    text: 'row.tiers[math.min((player.achievements[row.id] or 0) + 1, #row.tiers)].points'
- id: m-6b57f6c586
  operator: custom
  kind: shared-state-changed
  note: Paying a retired reward sets its claimed tiers to 1 directly, lowering a higher count.
  model: claude
  line: 39
  diff: |
    - taken = true
    + player.achievements[row.id] = 1
  edits:
  - token: 184
    action: replace
    count: 3
    text: player.achievements[row.id] = 1
- id: m-88c3cbca87
  operator: clause-added
  line: 41
  diff: |
    - if taken then
    + if taken and value > (player.stats[row.stat] or 0) then
  edits:
  - token: 189
    action: insert-after
    count: 0
    text: ' and value > (player.stats[row.stat] or 0)'
- id: m-d6b8bdd87c
  operator: clause-added
  line: 41
  diff: |
    - if taken then
    + if taken or gems > 0 then
  edits:
  - token: 189
    action: insert-after
    count: 0
    text: ' or gems > 0'
- id: m-97cafc5ced
  operator: usual-value
  line: 42
  diff: |
    - player.achievements[row.id] = player.achievements[row.id] or 1
    + player.achievements[row.id] = player.achievements["hunter"] or 1
  edits:
  - token: 204
    action: replace
    count: 3
    text: '"hunter"'
- id: m-83f8f2fa5c
  operator: number-off-by-one
  line: 45
  diff: |
    - if value > (player.stats[row.stat] or 0) then
    + if value > (player.stats[row.stat] or 1) then
  edits:
  - token: 225
    action: replace
    count: 1
    text: '1'
- id: m-9f04117dee
  operator: clause-added
  line: 45
  diff: |
    - if value > (player.stats[row.stat] or 0) then
    + if value > (player.stats[row.stat] or 0) and row.legacy_bit then
  edits:
  - token: 226
    action: insert-after
    count: 0
    text: ' and row.legacy_bit'
- id: m-daaca4c158
  operator: clause-added
  line: 45
  diff: |
    - if value > (player.stats[row.stat] or 0) then
    + if value > (player.stats[row.stat] or 0) and not row.retired then
  edits:
  - token: 226
    action: insert-after
    count: 0
    text: ' and not row.retired'
- id: m-c67d977fc9
  operator: order-to-equality
  line: 50
  diff: |
    - if gems > 0 then
    + if gems ~= 0 then
  edits:
  - token: 242
    action: replace
    count: 1
    text: ~=
- id: m-0010dec53c
  operator: number-off-by-one
  line: 50
  diff: |
    - if gems > 0 then
    + if gems > 1 then
  edits:
  - token: 243
    action: replace
    count: 1
    text: '1'
- id: m-6b55bff55e
  operator: usual-value
  line: 51
  diff: |
    - mail.send(player.id, "achievement_refund", { { id = "gems", count = math.min(gems, 500) } })
    + mail.send(7, "achievement_refund", { { id = "gems", count = math.min(gems, 500) } })
  edits:
  - token: 249
    action: replace
    count: 3
    text: '7'
- id: m-9c9ae4d058
  operator: custom
  kind: shared-state-changed
  note: The dirty set is replaced instead of added to, so other sections waiting to be saved lose their mark.
  model: claude
  line: 54
  diff: |
    - players.touch(player, "achievements")
    + player.dirty = { achievements = true }
  edits:
  - token: 280
    action: replace
    count: 8
    text: player.dirty = { achievements = true }
proposed:
- id: m-9c9ae4d058
  operator: custom
  kind: shared-state-changed
  note: The dirty set is replaced instead of added to, so other sections waiting to be saved lose their mark.
  model: claude
  line: 54
  diff: |
    - players.touch(player, "achievements")
    + player.dirty = { achievements = true }
  edits:
  - token: 280
    action: replace
    count: 8
    text: player.dirty = { achievements = true }
- id: m-f9d81a0488
  operator: custom
  kind: input-misread
  note: '`got` is limited to `mask` with a numeric minimum instead of a bitwise and, so a stray high bit makes every waiting reward count as taken.'
  model: claude
  line: 26
  diff: |
    - local got = tonumber(old.got) or mask
    + local got = math.min(tonumber(old.got) or mask, mask)
  edits:
  - token: 30
    action: replace
    count: 8
    text: math.min(tonumber(old.got) or mask, mask)
- id: m-6b57f6c586
  operator: custom
  kind: shared-state-changed
  note: Paying a retired reward sets its claimed tiers to 1 directly, lowering a higher count.
  model: claude
  line: 39
  diff: |
    - taken = true
    + player.achievements[row.id] = 1
  edits:
  - token: 184
    action: replace
    count: 3
    text: player.achievements[row.id] = 1
- id: m-d84db188e7
  operator: custom
  kind: related-variable
  note: The waiting retired reward is priced at the player's next unclaimed tier instead of the first tier that the old bit stands for.
  model: claude
  line: 38
  diff: |
    - gems = gems + row.tiers[1].points * 3
    + gems = gems + row.tiers[math.min((player.achievements[row.id] or 0) + 1, #row.tiers)].points * 3
  edits:
  - token: 174
    action: replace
    count: 8
    text: 'row.tiers[math.min((player.achievements[row.id] or 0) + 1, #row.tiers)].points'
- id: m-186568b0dc
  operator: custom
  kind: related-variable
  note: A row without an old name falls back to its new statistic name, importing an unrelated old counter that happens to have that name.
  model: claude
  line: 32
  diff: |
    - local value = math.floor((tonumber(counters[row.legacy_stat]) or 0) / (row.legacy_unit or 1))
    + local value = math.floor((tonumber(counters[row.legacy_stat or row.stat]) or 0) / (row.legacy_unit or 1))
  edits:
  - token: 96
    action: replace
    count: 6
    text: counters[row.legacy_stat or row.stat]
- id: m-2c6f5ab307
  operator: custom
  kind: stale-value
  note: Each row is compared with the statistics from before the import, so a later row sharing a statistic lowers what an earlier row raised.
  model: claude
  line: 31
  diff: |
    + local before = {}
    + for stat, amount in pairs(player.stats) do
    +   before[stat] = amount
    + end
      for _, row in ipairs(config.rows("achievement")) do
        ...
        end
    -   if value > (player.stats[row.stat] or 0) then
    +   if value > (before[row.stat] or 0) then
  edits:
  - token: 71
    action: replace
    count: 157
    text: local before = {} for stat, amount in pairs(player.stats) do before[stat] = amount end for _, row in ipairs(config.rows("achievement")) do local value = math.floor((tonumber(counters[row.legacy_stat]) or 0) / (row.legacy_unit or 1)) if row.legacy_bit and has_bit(mask, row.legacy_bit) then unlocked = unlocked + 1 value = math.max(value, row.tiers[1].goal) local taken = has_bit(got, row.legacy_bit) if row.retired and not taken then gems = gems + row.tiers[1].points * 3 taken = true end if taken then player.achievements[row.id] = player.achievements[row.id] or 1 end end if value > (before[row.stat] or 0) then
harmless:
- id: m-5af65969c9
  operator: custom
  kind: refactoring
  note: A claim that exists is not written again.
  line: 42
  diff: |
    - player.achievements[row.id] = player.achievements[row.id] or 1
    + if not player.achievements[row.id] then
    +   player.achievements[row.id] = 1
    + end
  edits:
  - token: 191
    action: replace
    count: 19
    text: if not player.achievements[row.id] then player.achievements[row.id] = 1 end
- id: m-14384f1a63
  operator: custom
  kind: refactoring
  note: The player is marked for saving before the old record is cleared.
  line: 53
  diff: |
    + players.touch(player, "achievements")
      player.ach = nil
    - players.touch(player, "achievements")
  edits:
  - token: 275
    action: replace
    count: 13
    text: players.touch(player, "achievements") player.ach = nil
retired:
- m-cc86acfe93
- m-ad39df9d68
- m-3dcff5cde1
- m-a7e48a1a19
- m-5aa5573161
- m-5aad288361
- m-5f658af461
- m-d8e176f12d
- m-e1a99d6811
- m-05b30e0e35
- m-9226707190
- m-3422837ce2
- m-780018b030
- m-2d4de57c18
- m-b1927cd1f6
calibration:
- 023a599ffdbbc2ae0c3a05a89a72729fde56f01089599babf4a868ad3d099948
- 061b7dca1e56df8993e0b02d232981f184b1cd9c76f8cff5172da206db5136eb
- 1ac73bbb84f35ed690bcf8748dc8c5e43009ffc7a1f107382d40ee31b2867cd8
- 3480784f53033a73a871691d478d832bc8e2bcc891d238236a0b0987de484bf8
- 3c98c3c661b93327e16e4097e8d2c81551c1fb88b29f96294345a73240ff0114
- 3d1d8c60933924a47a1e4281762083334149a240a70d7a01ae5cdb373014de59
- 8ae9be8df80857fff7c86a2fa78cf1fc5ed3e3fde095b3e4ce785ac105bc7b2c
- b6635c36452c1af29d2da704923d8595a9a0a2d142cc526f72e72e10a87053de
