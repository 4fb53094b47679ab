# Written by `evalsuite bench`. Rulings refer to these ids.
format: 1
fingerprint: ca191415e5e1029bca519990ce5b134968f57bffd04dfd0d9c041ffc0c9f94ed
code: |
  return function(player)
  local points = 0
  for _, task in ipairs(player.tasks.list) do
  if task.state == "claimed" then
  points = points + (config.get("task", task.id).activity or 0)
  end
  end
  local has_pass = player.pass_until ~= nil and player.pass_until > clock.now()
  if has_pass then
  points = points + math.floor(points / 10)
  end
  local opened, items, by_id = {}, {}, {}
  local missing
  for _, chest in ipairs(config.rows("activity_chest")) do
  if has_pass or not chest.pass_only then
  if points < chest.points then
  missing = chest.points - points
  break
  end
  if not player.tasks.chests[chest.id] then
  opened[#opened + 1] = chest.id
  for _, item in ipairs(chest.items) do
  if not by_id[item.id] then
  by_id[item.id] = { id = item.id, count = 0 }
  items[#items + 1] = by_id[item.id]
  end
  by_id[item.id].count = by_id[item.id].count + item.count
  end
  end
  end
  end
  if #opened == 0 then
  return nil, E.NOTHING_TO_CLAIM
  end
  if not bag.has_room(player, items) then
  return nil, E.BAG_FULL
  end
  for _, id in ipairs(opened) do
  player.tasks.chests[id] = true
  end
  players.touch(player, "tasks")
  bag.add(player, items, "activity")
  return { opened = opened, points = points, to_next = missing }
  end
planting: 0
mutants:
- id: m-ba6cec0f59
  operator: custom
  kind: input-misread
  note: An optional `now` parameter is added, but the router passes the request in that place, so a routed call crashes for anyone with a pass date.
  model: claude
  line: 13
  diff: |
    - function M.open_chests(player)
    + function M.open_chests(player, now)
        local points = 0
        for _, task in ipairs(player.tasks.list) do
          if task.state == "claimed" then
            points = points + (config.get("task", task.id).activity or 0)
          end
        end
    -   local has_pass = player.pass_until ~= nil and player.pass_until > clock.now()
    +   local has_pass = player.pass_until ~= nil and player.pass_until > (now or clock.now())
  edits:
  - token: 1
    action: replace
    count: 67
    text: player, now) local points = 0 for _, task in ipairs(player.tasks.list) do if task.state == "claimed" then points = points + (config.get("task", task.id).activity or 0) end end local has_pass = player.pass_until ~= nil and player.pass_until > (now or clock.now())
- id: m-824559f91d
  operator: usual-value
  line: 16
  diff: |
    - if task.state == "claimed" then
    + if "claimed" == "claimed" then
  edits:
  - token: 22
    action: replace
    count: 3
    text: '"claimed"'
- id: m-9f807da433
  operator: default-dropped
  line: 17
  diff: |
    - points = points + (config.get("task", task.id).activity or 0)
    + points = points + (config.get("task", task.id).activity)
  edits:
  - token: 45
    action: replace
    count: 2
    text: ''
- id: m-5abfe09989
  operator: number-off-by-one
  line: 17
  diff: |
    - points = points + (config.get("task", task.id).activity or 0)
    + points = points + (config.get("task", task.id).activity or 1)
  edits:
  - token: 46
    action: replace
    count: 1
    text: '1'
- id: m-ca241098b0
  operator: break-added
  line: 18
  diff: |
    - end
    + else break end
  edits:
  - token: 48
    action: insert-before
    count: 0
    text: 'else break '
- id: m-7c994eee16
  operator: comparison-boundary
  line: 20
  diff: |
    - local has_pass = player.pass_until ~= nil and player.pass_until > clock.now()
    + local has_pass = player.pass_until ~= nil and player.pass_until >= clock.now()
  edits:
  - token: 62
    action: replace
    count: 1
    text: '>='
- id: m-f555772d53
  operator: order-to-equality
  line: 20
  diff: |
    - local has_pass = player.pass_until ~= nil and player.pass_until > clock.now()
    + local has_pass = player.pass_until ~= nil and player.pass_until ~= clock.now()
  edits:
  - token: 62
    action: replace
    count: 1
    text: ~=
- id: m-9f28866dab
  operator: usual-value
  line: 20
  diff: |
    - local has_pass = player.pass_until ~= nil and player.pass_until > clock.now()
    + local has_pass = player.pass_until ~= nil and player.pass_until > (1728000000 or clock.now())
  edits:
  - token: 63
    action: insert-before
    count: 0
    text: '(1728000000 or '
  - token: 67
    action: insert-after
    count: 0
    text: )
- id: m-e3833ad8c1
  operator: usual-value
  line: 20
  diff: |
    - local has_pass = player.pass_until ~= nil and player.pass_until > clock.now()
    + local has_pass = player.pass_until ~= nil and player.pass_until > 1700000000
  edits:
  - token: 63
    action: insert-before
    count: 0
    text: '(1700000000 or '
  - token: 67
    action: insert-after
    count: 0
    text: )
- id: m-4eea442a79
  operator: usual-value
  line: 22
  diff: |
    - points = points + math.floor(points / 10)
    + points = points + 7
  edits:
  - token: 75
    action: replace
    count: 8
    text: '7'
- id: m-98d42606f2
  operator: custom
  kind: special-case-added
  note: An early exit assumes that all chests are open once the last one is, so a player who buys the pass afterwards never gets the pass-only chest.
  model: claude
  line: 25
  diff: |
    + local rows = config.rows("activity_chest")
    + if #rows > 0 and player.tasks.chests[rows[#rows].id] then
    +   return nil, E.NOTHING_TO_CLAIM
    + end
      local opened, items, by_id = {}, {}, {}
  edits:
  - token: 84
    action: replace
    count: 15
    text: 'local rows = config.rows("activity_chest") if #rows > 0 and player.tasks.chests[rows[#rows].id] then return nil, E.NOTHING_TO_CLAIM end local opened, items, by_id = {}, {}, {}'
- id: m-4282ab3526
  operator: clause-added
  line: 28
  diff: |
    - if has_pass or not chest.pass_only then
    + if (has_pass or not chest.pass_only) and not player.tasks.chests[chest.id] then
  edits:
  - token: 117
    action: insert-before
    count: 0
    text: (
  - token: 122
    action: insert-after
    count: 0
    text: ) and not player.tasks.chests[chest.id]
- id: m-fc02cd61f7
  operator: custom
  kind: zero-taken-for-nil
  note: A chest whose row says pass_only = false is treated as pass-only and withheld from players without a pass.
  model: claude
  line: 28
  diff: |
    - if has_pass or not chest.pass_only then
    + if has_pass or chest.pass_only == nil then
  edits:
  - token: 119
    action: replace
    count: 4
    text: chest.pass_only == nil
- id: m-42d29b1f57
  operator: clause-added
  line: 28
  diff: |
    - if has_pass or not chest.pass_only then
    + if has_pass or not chest.pass_only or #opened == 0 then
  edits:
  - token: 122
    action: insert-after
    count: 0
    text: ' or #opened == 0'
- id: m-64e1d185f5
  operator: usual-value
  line: 30
  diff: |
    - missing = chest.points - points
    + missing = 100 - points
  edits:
  - token: 133
    action: replace
    count: 3
    text: '100'
- id: m-43cf82abf8
  operator: clause-added
  line: 33
  diff: |
    - if not player.tasks.chests[chest.id] then
    + if not player.tasks.chests[chest.id] or has_pass then
  edits:
  - token: 151
    action: insert-after
    count: 0
    text: ' or has_pass'
- id: m-c9ebb86487
  operator: custom
  kind: stale-value
  note: Merging adds to the count of the first appearance instead of the running total, so an item found in three chests loses the middle amount.
  model: claude
  line: 36
  diff: |
    - if not by_id[item.id] then
    -   by_id[item.id] = { id = item.id, count = 0 }
    -   items[#items + 1] = by_id[item.id]
    + local seen = by_id[item.id]
    + if seen then
    +   items[seen.slot].count = seen.count + item.count
    + else
    +   items[#items + 1] = { id = item.id, count = item.count }
    +   by_id[item.id] = { slot = #items, count = item.count }
      end
    - by_id[item.id].count = by_id[item.id].count + item.count
  edits:
  - token: 176
    action: replace
    count: 63
    text: 'local seen = by_id[item.id] if seen then items[seen.slot].count = seen.count + item.count else items[#items + 1] = { id = item.id, count = item.count } by_id[item.id] = { slot = #items, count = item.count } end'
- id: m-3762794162
  operator: sibling-field
  line: 36
  diff: |
    - if not by_id[item.id] then
    + if not by_id[chest.id] then
  edits:
  - token: 180
    action: replace
    count: 3
    text: chest.id
- id: m-681f12f59b
  operator: clause-added
  line: 36
  diff: |
    - if not by_id[item.id] then
    + if not by_id[item.id] or has_pass then
  edits:
  - token: 183
    action: insert-after
    count: 0
    text: ' or has_pass'
- id: m-e2fce7e511
  operator: custom
  kind: shared-state-changed
  note: Counts are summed into the config's own item.
  line: 37
  diff: |
    -   by_id[item.id] = { id = item.id, count = 0 }
    -   items[#items + 1] = by_id[item.id]
    - end
    - by_id[item.id].count = by_id[item.id].count + item.count
    +   by_id[item.id] = item items[#items + 1] = by_id[item.id] else by_id[item.id].count = by_id[item.id].count + item.count end
  edits:
  - token: 185
    action: replace
    count: 54
    text: by_id[item.id] = item items[#items + 1] = by_id[item.id] else by_id[item.id].count = by_id[item.id].count + item.count end
- id: m-b868e429e9
  operator: custom
  kind: guards-swapped
  note: A full bag is reported before there being nothing to claim.
  line: 46
  diff: |
    - if #opened == 0 then
    -   return nil, E.NOTHING_TO_CLAIM
    - end
    - if not bag.has_room(player, items) then
    -   return nil, E.BAG_FULL
    - end
    + if not bag.has_room(player, items) then return nil, E.BAG_FULL end if #opened == 0 then return nil, E.NOTHING_TO_CLAIM end
  edits:
  - token: 243
    action: replace
    count: 31
    text: 'if not bag.has_room(player, items) then return nil, E.BAG_FULL end if #opened == 0 then return nil, E.NOTHING_TO_CLAIM end'
- id: m-9a3beec995
  operator: usual-value
  line: 46
  diff: |
    - if #opened == 0 then
    + if 1 == 0 then
  edits:
  - token: 244
    action: replace
    count: 2
    text: '1'
- id: m-51619a55df
  operator: clause-added
  line: 46
  diff: |
    - if #opened == 0 then
    + if #opened == 0 and not has_pass then
  edits:
  - token: 247
    action: insert-after
    count: 0
    text: ' and not has_pass'
- id: m-0cb7cfbd42
  operator: clause-added
  line: 49
  diff: |
    - if not bag.has_room(player, items) then
    + if not bag.has_room(player, items) and not has_pass then
  edits:
  - token: 265
    action: insert-after
    count: 0
    text: ' and not has_pass'
- id: m-ad3833d450
  operator: effect-copied-to-exit
  line: 50
  diff: |
    - return nil, E.BAG_FULL
    + players.touch(player, "tasks") return nil, E.BAG_FULL
  edits:
  - token: 267
    action: insert-before
    count: 0
    text: 'players.touch(player, "tasks") '
- id: m-952eaedde9
  operator: custom
  kind: special-case-added
  note: The touch is skipped when the player is already dirty, although that may be for another section, so the opened chests are not marked for saving.
  model: claude
  line: 55
  diff: |
    + if not player.dirty then
      players.touch(player, "tasks")
    + end
  edits:
  - token: 295
    action: replace
    count: 8
    text: if not player.dirty then players.touch(player, "tasks") end
proposed:
- id: m-98d42606f2
  operator: custom
  kind: special-case-added
  note: An early exit assumes that all chests are open once the last one is, so a player who buys the pass afterwards never gets the pass-only chest.
  model: claude
  line: 25
  diff: |
    + local rows = config.rows("activity_chest")
    + if #rows > 0 and player.tasks.chests[rows[#rows].id] then
    +   return nil, E.NOTHING_TO_CLAIM
    + end
      local opened, items, by_id = {}, {}, {}
  edits:
  - token: 84
    action: replace
    count: 15
    text: 'local rows = config.rows("activity_chest") if #rows > 0 and player.tasks.chests[rows[#rows].id] then return nil, E.NOTHING_TO_CLAIM end local opened, items, by_id = {}, {}, {}'
- id: m-ba6cec0f59
  operator: custom
  kind: input-misread
  note: An optional `now` parameter is added, but the router passes the request in that place, so a routed call crashes for anyone with a pass date.
  model: claude
  line: 13
  diff: |
    - function M.open_chests(player)
    + function M.open_chests(player, now)
        local points = 0
        for _, task in ipairs(player.tasks.list) do
          if task.state == "claimed" then
            points = points + (config.get("task", task.id).activity or 0)
          end
        end
    -   local has_pass = player.pass_until ~= nil and player.pass_until > clock.now()
    +   local has_pass = player.pass_until ~= nil and player.pass_until > (now or clock.now())
  edits:
  - token: 1
    action: replace
    count: 67
    text: player, now) local points = 0 for _, task in ipairs(player.tasks.list) do if task.state == "claimed" then points = points + (config.get("task", task.id).activity or 0) end end local has_pass = player.pass_until ~= nil and player.pass_until > (now or clock.now())
- id: m-952eaedde9
  operator: custom
  kind: special-case-added
  note: The touch is skipped when the player is already dirty, although that may be for another section, so the opened chests are not marked for saving.
  model: claude
  line: 55
  diff: |
    + if not player.dirty then
      players.touch(player, "tasks")
    + end
  edits:
  - token: 295
    action: replace
    count: 8
    text: if not player.dirty then players.touch(player, "tasks") end
- id: m-c9ebb86487
  operator: custom
  kind: stale-value
  note: Merging adds to the count of the first appearance instead of the running total, so an item found in three chests loses the middle amount.
  model: claude
  line: 36
  diff: |
    - if not by_id[item.id] then
    -   by_id[item.id] = { id = item.id, count = 0 }
    -   items[#items + 1] = by_id[item.id]
    + local seen = by_id[item.id]
    + if seen then
    +   items[seen.slot].count = seen.count + item.count
    + else
    +   items[#items + 1] = { id = item.id, count = item.count }
    +   by_id[item.id] = { slot = #items, count = item.count }
      end
    - by_id[item.id].count = by_id[item.id].count + item.count
  edits:
  - token: 176
    action: replace
    count: 63
    text: 'local seen = by_id[item.id] if seen then items[seen.slot].count = seen.count + item.count else items[#items + 1] = { id = item.id, count = item.count } by_id[item.id] = { slot = #items, count = item.count } end'
- id: m-fc02cd61f7
  operator: custom
  kind: zero-taken-for-nil
  note: A chest whose row says pass_only = false is treated as pass-only and withheld from players without a pass.
  model: claude
  line: 28
  diff: |
    - if has_pass or not chest.pass_only then
    + if has_pass or chest.pass_only == nil then
  edits:
  - token: 119
    action: replace
    count: 4
    text: chest.pass_only == nil
harmless:
- id: m-d453cf6810
  operator: custom
  kind: refactoring
  note: The chests are marked from the last to the first.
  line: 52
  diff: |
    - for _, id in ipairs(opened) do
    -   player.tasks.chests[id] = true
    + for i = #opened, 1, -1 do
    +   player.tasks.chests[opened[i]] = true
      end
  edits:
  - token: 274
    action: replace
    count: 21
    text: 'for i = #opened, 1, -1 do player.tasks.chests[opened[i]] = true end'
- id: m-19e5811f3d
  operator: custom
  kind: refactoring
  note: The clock is read for every player.
  line: 20
  diff: |
    - local has_pass = player.pass_until ~= nil and player.pass_until > clock.now()
    + local now = clock.now()
    + local has_pass = player.pass_until ~= nil and now < player.pass_until
  edits:
  - token: 50
    action: replace
    count: 18
    text: local now = clock.now() local has_pass = player.pass_until ~= nil and now < player.pass_until
retired:
- m-a43fa5ee3f
- m-62d8562889
- m-9363f17d94
- m-cbcefef5b7
- m-d87e6d7bdd
- m-c751203483
- m-15795e983c
- m-e470e81c8c
- m-db36cb9f6b
- m-b1c00b269f
- m-2902357211
- m-a17528e68f
- m-24cddf00b1
calibration:
- 25089f54ce0bd234f70281083bd8ed1bec9ea6c19b16e3d01ae2f787561f5520
- 482319ff7793a6b01c84549b20f18bbde5f2a6fe501c864026f64f3b42297602
- 7e52f5d15805174537555ac0edaf9f58b5f4695d144fc644d1663b5a10e21c98
- 9b10ab1c9f94d2c4cd8cd8591c700a64d491c3bb8f53927d757162b8d15c827a
- a33b4bcd784d22651b6e1552457c8cfa23a3d19d53d6aa0f81fc771c4985aa99
- a3799898f3957cf18ebf12fa0cd8ad490f538d8d99ae974d450e4d11d2ae68e3
- bea2def7d74ba6b2a10fa3303ab6663175e8f3c427915de2d1c78e10a60254dd
- cf40bc7c110aa51cb2ee067bfb107ba058c9d42c01934c4b8709eea5e3822e77
