# Written by `evalsuite bench inject`. Rulings refer to these ids.
format: 1
fingerprint: ca191415e5e1029bca519990ce5b134968f57bffd04dfd0d9c041ffc0c9f94ed
planting: 0
mutants:
- id: m-a43fa5ee3f
  operator: logic-swapped
  line: 17
  diff: |
    - points = points + (config.get("task", task.id).activity or 0)
    + points = points + (config.get("task", task.id).activity and 0)
  edits:
  - token: 45
    action: replace
    count: 1
    text: and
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
- id: m-62d8562889
  operator: not-dropped
  line: 28
  diff: |
    - if has_pass or not chest.pass_only then
    + if has_pass or chest.pass_only then
  edits:
  - token: 119
    action: replace
    count: 1
    text: ''
- id: m-9363f17d94
  operator: number-off-by-one
  line: 34
  diff: |
    - opened[#opened + 1] = chest.id
    + opened[#opened + 2] = chest.id
  edits:
  - token: 158
    action: replace
    count: 1
    text: '2'
- id: m-cbcefef5b7
  operator: arithmetic-swapped
  line: 38
  diff: |
    - items[#items + 1] = by_id[item.id]
    + items[#items - 1] = by_id[item.id]
  edits:
  - token: 207
    action: replace
    count: 1
    text: '-'
- id: m-d87e6d7bdd
  operator: write-removed
  line: 40
  diff: |
    - by_id[item.id].count = by_id[item.id].count + item.count
    + do end
  edits:
  - token: 218
    action: replace
    count: 21
    text: do end
- id: m-c751203483
  operator: loop-cut-short
  line: 44
  diff: |
    - end
    + break end
  edits:
  - token: 242
    action: insert-before
    count: 0
    text: 'break '
- id: m-15795e983c
  operator: comparison-negated
  line: 46
  diff: |
    - if #opened == 0 then
    + if #opened ~= 0 then
  edits:
  - token: 246
    action: replace
    count: 1
    text: ~=
- id: m-e470e81c8c
  operator: guard-removed
  line: 49
  diff: |
    - if not bag.has_room(player, items) then
    - end
    + if false then if not bag.has_room(player, items) then
    + end end
  edits:
  - token: 256
    action: insert-before
    count: 0
    text: 'if false then '
  - token: 273
    action: insert-after
    count: 0
    text: ' end'
- id: m-db36cb9f6b
  operator: boolean-flipped
  line: 53
  diff: |
    - player.tasks.chests[id] = true
    + player.tasks.chests[id] = false
  edits:
  - token: 293
    action: replace
    count: 1
    text: 'false'
- id: m-b1c00b269f
  operator: call-removed
  line: 56
  diff: |
    - bag.add(player, items, "activity")
    + do end
  edits:
  - token: 303
    action: replace
    count: 10
    text: do end
- id: m-e2fce7e511
  operator: custom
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
