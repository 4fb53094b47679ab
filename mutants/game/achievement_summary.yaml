# Written by `evalsuite bench`. Rulings refer to these ids.
format: 1
fingerprint: 597032b2f04f6687558c1982c2dbca2e8bbf8fc9aa138b265d1cd400432214d2
code: |
  return function(player, group)
  local result = { points = 0, possible = 0, completed = 0, claimable = {} }
  for _, row in ipairs(config.rows("achievement")) do
  local value = player.stats[row.stat] or 0
  local visible = value >= row.tiers[1].goal or not (row.hidden or row.retired)
  if visible and (not group or row.group == group) then
  local claimed = player.achievements[row.id] or 0
  local reached = 0
  for index, tier in ipairs(row.tiers) do
  result.possible = result.possible + tier.points
  if index <= claimed then
  result.points = result.points + tier.points
  end
  if value >= tier.goal then
  reached = index
  end
  end
  if reached > claimed then
  table.insert(result.claimable, { id = row.id, tiers = reached - claimed })
  end
  if reached == #row.tiers then
  result.completed = result.completed + 1
  else
  local base = reached > 0 and row.tiers[reached].goal or 0
  local percent = math.floor((value - base) * 100 / (row.tiers[reached + 1].goal - base))
  if not result.closest or percent > result.closest.percent then
  result.closest = { id = row.id, percent = percent }
  end
  end
  end
  end
  result.percent = result.possible > 0 and math.floor(result.points * 100 / result.possible) or 0
  return result
  end
planting: 0
mutants:
- id: m-401781e029
  operator: number-off-by-one
  line: 13
  diff: |
    - local value = player.stats[row.stat] or 0
    + local value = player.stats[row.stat] or 1
  edits:
  - token: 53
    action: replace
    count: 1
    text: '1'
- id: m-1ffb773bc3
  operator: custom
  kind: special-case-added
  note: A hidden or retired achievement with a claim on record is shown although its first tier is not reached.
  model: claude
  line: 14
  diff: |
    - local visible = value >= row.tiers[1].goal or not (row.hidden or row.retired)
    + local visible = value >= row.tiers[1].goal or (player.achievements[row.id] or 0) > 0 or not (row.hidden or row.retired)
  edits:
  - token: 57
    action: replace
    count: 10
    text: value >= row.tiers[1].goal or (player.achievements[row.id] or 0) > 0
- id: m-18aabff11b
  operator: comparison-boundary
  line: 14
  diff: |
    - local visible = value >= row.tiers[1].goal or not (row.hidden or row.retired)
    + local visible = value > row.tiers[1].goal or not (row.hidden or row.retired)
  edits:
  - token: 58
    action: replace
    count: 1
    text: '>'
- id: m-7270602317
  operator: order-to-equality
  line: 14
  diff: |
    - local visible = value >= row.tiers[1].goal or not (row.hidden or row.retired)
    + local visible = value == row.tiers[1].goal or not (row.hidden or row.retired)
  edits:
  - token: 58
    action: replace
    count: 1
    text: ==
- id: m-75ebb880e6
  operator: custom
  kind: zero-taken-for-nil
  note: The flags are tested for presence, so a row with hidden = false or retired = false is left out before its first tier.
  model: claude
  line: 14
  diff: |
    - local visible = value >= row.tiers[1].goal or not (row.hidden or row.retired)
    + local visible = value >= row.tiers[1].goal or (row.hidden == nil and row.retired == nil)
  edits:
  - token: 68
    action: replace
    count: 10
    text: (row.hidden == nil and row.retired == nil)
- id: m-ab4f451485
  operator: clause-dropped
  line: 14
  diff: |
    - local visible = value >= row.tiers[1].goal or not (row.hidden or row.retired)
    + local visible = value >= row.tiers[1].goal or not (row.hidden)
  edits:
  - token: 73
    action: replace
    count: 4
    text: ''
- id: m-52e765d274
  operator: custom
  kind: special-case-added
  note: A retired achievement appears only once a tier is claimed, rather than once its first tier is reached.
  model: claude
  line: 15
  diff: |
    - if visible and (not group or row.group == group) then
    + if visible and (not row.retired or player.achievements[row.id]) and (not group or row.group == group) then
  edits:
  - token: 79
    action: replace
    count: 2
    text: visible and (not row.retired or player.achievements[row.id]) and
- id: m-9db8d830f4
  operator: sibling-field
  line: 15
  diff: |
    - if visible and (not group or row.group == group) then
    + if visible and (not group or row.id == group) then
  edits:
  - token: 85
    action: replace
    count: 3
    text: row.id
- id: m-00fbd6a336
  operator: clause-added
  line: 20
  diff: |
    - if index <= claimed then
    + if index <= claimed and value >= tier.goal then
  edits:
  - token: 135
    action: insert-after
    count: 0
    text: ' and value >= tier.goal'
- id: m-e66422726d
  operator: clause-added
  line: 23
  diff: |
    - if value >= tier.goal then
    + if value >= tier.goal and not (reached > claimed) then
  edits:
  - token: 154
    action: insert-after
    count: 0
    text: ' and not (reached > claimed)'
- id: m-b195431996
  operator: custom
  kind: order-to-equality
  note: A tier counts as claimable also when more tiers are claimed than reached.
  line: 27
  diff: |
    - if reached > claimed then
    + if reached ~= claimed then
  edits:
  - token: 162
    action: replace
    count: 3
    text: reached ~= claimed
- id: m-842d25f3ac
  operator: clause-added
  line: 27
  diff: |
    - if reached > claimed then
    + if reached > claimed and not result.closest then
  edits:
  - token: 164
    action: insert-after
    count: 0
    text: ' and not result.closest'
- id: m-f8cf374400
  operator: clause-added
  line: 27
  diff: |
    - if reached > claimed then
    + if reached > claimed and not group then
  edits:
  - token: 164
    action: insert-after
    count: 0
    text: ' and not group'
- id: m-0ae2cd4321
  operator: usual-value
  line: 28
  diff: |
    - table.insert(result.claimable, { id = row.id, tiers = reached - claimed })
    + table.insert(result.claimable, { id = row.id, tiers = reached - 0 })
  edits:
  - token: 185
    action: replace
    count: 1
    text: '0'
- id: m-8475fec62e
  operator: custom
  kind: related-variable
  note: An achievement with all tiers claimed counts as completed although its statistic is below the last goal.
  model: claude
  line: 31
  diff: |
    - if reached == #row.tiers then
    + if reached == #row.tiers or claimed == #row.tiers then
  edits:
  - token: 190
    action: replace
    count: 6
    text: 'reached == #row.tiers or claimed == #row.tiers'
- id: m-cdb3497235
  operator: clause-added
  line: 31
  diff: |
    - if reached == #row.tiers then
    + if reached == #row.tiers and not group then
  edits:
  - token: 195
    action: insert-after
    count: 0
    text: ' and not group'
- id: m-72cd3c6cda
  operator: usual-value
  line: 32
  diff: |
    - result.completed = result.completed + 1
    + result.completed = 0 + 1
  edits:
  - token: 201
    action: replace
    count: 3
    text: '0'
- id: m-ff28d68853
  operator: sibling-field
  line: 34
  diff: |
    - local base = reached > 0 and row.tiers[reached].goal or 0
    + local base = reached > 0 and row.tiers[1].goal or 0
  edits:
  - token: 214
    action: replace
    count: 8
    text: row.tiers[1].goal
- id: m-a96cba1dae
  operator: custom
  kind: rounding-moved
  note: The closest achievement is chosen before the percentages are rounded, so a tie goes to another one.
  line: 35
  diff: |
    - local percent = math.floor((value - base) * 100 / (row.tiers[reached + 1].goal - base))
    - if not result.closest or percent > result.closest.percent then
    -   result.closest = { id = row.id, percent = percent }
    + local percent = (value - base) * 100 / (row.tiers[reached + 1].goal - base) if not result.closest or percent > result.closest.percent then result.closest = { id...
  edits:
  - token: 224
    action: replace
    count: 59
    text: local percent = (value - base) * 100 / (row.tiers[reached + 1].goal - base) if not result.closest or percent > result.closest.percent then result.closest = { id = row.id, percent = math.floor(percent) }
- id: m-14378403bc
  operator: custom
  kind: tie-broken-otherwise
  note: A tie for closest goes to the smaller id instead of the earlier row.
  model: claude
  line: 36
  diff: |
    - if not result.closest or percent > result.closest.percent then
    + if not result.closest or percent > result.closest.percent or (percent == result.closest.percent and row.id < result.closest.id) then
  edits:
  - token: 260
    action: replace
    count: 7
    text: percent > result.closest.percent or (percent == result.closest.percent and row.id < result.closest.id)
- id: m-897c4e3487
  operator: related-variable
  line: 36
  diff: |
    - if not result.closest or percent > result.closest.percent then
    + if not result.closest or base > result.closest.percent then
  edits:
  - token: 260
    action: replace
    count: 1
    text: base
- id: m-3106ba079f
  operator: order-to-equality
  line: 36
  diff: |
    - if not result.closest or percent > result.closest.percent then
    + if not result.closest or percent ~= result.closest.percent then
  edits:
  - token: 261
    action: replace
    count: 1
    text: ~=
- id: m-17996d48a3
  operator: clause-added
  line: 36
  diff: |
    - if not result.closest or percent > result.closest.percent then
    + if not result.closest or percent > result.closest.percent or reached > claimed then
  edits:
  - token: 266
    action: insert-after
    count: 0
    text: ' or reached > claimed'
- id: m-1d0bc8a0e3
  operator: break-added
  line: 38
  diff: |
    - end
    + else break end
  edits:
  - token: 283
    action: insert-before
    count: 0
    text: 'else break '
- id: m-345d4842f0
  operator: number-off-by-one
  line: 42
  diff: |
    - result.percent = result.possible > 0 and math.floor(result.points * 100 / result.possible) or 0
    + result.percent = result.possible > 1 and math.floor(result.points * 100 / result.possible) or 0
  edits:
  - token: 295
    action: replace
    count: 1
    text: '1'
- id: m-055fd69cc0
  operator: arithmetic-swapped
  line: 42
  diff: |
    - result.percent = result.possible > 0 and math.floor(result.points * 100 / result.possible) or 0
    + result.percent = result.possible > 0 and math.floor(result.points * 100 * result.possible) or 0
  edits:
  - token: 306
    action: replace
    count: 1
    text: '*'
proposed:
- id: m-14378403bc
  operator: custom
  kind: tie-broken-otherwise
  note: A tie for closest goes to the smaller id instead of the earlier row.
  model: claude
  line: 36
  diff: |
    - if not result.closest or percent > result.closest.percent then
    + if not result.closest or percent > result.closest.percent or (percent == result.closest.percent and row.id < result.closest.id) then
  edits:
  - token: 260
    action: replace
    count: 7
    text: percent > result.closest.percent or (percent == result.closest.percent and row.id < result.closest.id)
- id: m-8475fec62e
  operator: custom
  kind: related-variable
  note: An achievement with all tiers claimed counts as completed although its statistic is below the last goal.
  model: claude
  line: 31
  diff: |
    - if reached == #row.tiers then
    + if reached == #row.tiers or claimed == #row.tiers then
  edits:
  - token: 190
    action: replace
    count: 6
    text: 'reached == #row.tiers or claimed == #row.tiers'
- id: m-1ffb773bc3
  operator: custom
  kind: special-case-added
  note: A hidden or retired achievement with a claim on record is shown although its first tier is not reached.
  model: claude
  line: 14
  diff: |
    - local visible = value >= row.tiers[1].goal or not (row.hidden or row.retired)
    + local visible = value >= row.tiers[1].goal or (player.achievements[row.id] or 0) > 0 or not (row.hidden or row.retired)
  edits:
  - token: 57
    action: replace
    count: 10
    text: value >= row.tiers[1].goal or (player.achievements[row.id] or 0) > 0
- id: m-52e765d274
  operator: custom
  kind: special-case-added
  note: A retired achievement appears only once a tier is claimed, rather than once its first tier is reached.
  model: claude
  line: 15
  diff: |
    - if visible and (not group or row.group == group) then
    + if visible and (not row.retired or player.achievements[row.id]) and (not group or row.group == group) then
  edits:
  - token: 79
    action: replace
    count: 2
    text: visible and (not row.retired or player.achievements[row.id]) and
- id: m-75ebb880e6
  operator: custom
  kind: zero-taken-for-nil
  note: The flags are tested for presence, so a row with hidden = false or retired = false is left out before its first tier.
  model: claude
  line: 14
  diff: |
    - local visible = value >= row.tiers[1].goal or not (row.hidden or row.retired)
    + local visible = value >= row.tiers[1].goal or (row.hidden == nil and row.retired == nil)
  edits:
  - token: 68
    action: replace
    count: 10
    text: (row.hidden == nil and row.retired == nil)
harmless:
- id: m-092ab9ff92
  operator: custom
  kind: refactoring
  note: An index takes the place of `table.insert`.
  line: 28
  diff: |
    - table.insert(result.claimable, { id = row.id, tiers = reached - claimed })
    + result.claimable[#result.claimable + 1] = { id = row.id, tiers = reached - claimed }
  edits:
  - token: 166
    action: replace
    count: 22
    text: result.claimable[#result.claimable + 1] = { id = row.id, tiers = reached - claimed }
- id: m-7345fe6bf7
  operator: custom
  kind: refactoring
  note: An `if` chooses the base of the percentage.
  line: 34
  diff: |
    - local base = reached > 0 and row.tiers[reached].goal or 0
    + local base = 0
    + if reached > 0 then
    +   base = row.tiers[reached].goal
    + end
  edits:
  - token: 207
    action: replace
    count: 17
    text: local base = 0 if reached > 0 then base = row.tiers[reached].goal end
retired:
- m-d1d0f1acdc
- m-05d929c6ee
- m-cce2255041
- m-c43b484bab
- m-26b2e0306e
- m-097838f023
- m-bdcd00086d
- m-6aa8480e32
- m-b36b337326
- m-8ee511a7f6
- m-e619ca41f1
- m-b839e3c7ef
- m-f44de3ac92
calibration:
- 372fda6e2125b1dce06d822d2e6d4532dee39e9ee31db68adc232699e4335bb5
- 5349a6a1422b8feae5d33ae8d78f32cf2f592f52ddbcf6606c3f337c7bf0d803
- 8970f6c8abdcff5fcd7fb2c56e77c7d161d2afaceb28a53cf37edcf81e6513a6
- 9bc9fd9e56dc954c3f58d70ed0af41359005b2cfab9333ad9e90922c65616640
- b39e2716d64e834d414276359dedc14bcb802fdae405e647c0eee9d6e31a9e42
- be076db4f4f8b701e8bc16dd97d976acc01dcd0d09d8e8d7b38ddfac89b422ca
- bf9701095deb1fbc194290c4dcbf30d9b3e86c9f5f42f283292a48ff82b2c721
- c22c85453c30c29731e5273f7cd41df0e544a0e0a5bcb5579c29256c7c80f29e
