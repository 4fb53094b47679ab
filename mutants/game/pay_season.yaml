# Written by `evalsuite bench inject`. Rulings refer to these ids.
format: 1
fingerprint: 7d780cf83e9b17ff00bbce550de3d6d6b2c729dfe53b2ba52030a2592a2e7999
planting: 0
mutants:
- id: m-c41a5048d6
  operator: default-dropped
  line: 22
  diff: |
    - local ledger = db.get("payout", season_id) or { paid = {}, gems = 0 }
    + local ledger = db.get("payout", season_id)
  edits:
  - token: 16
    action: replace
    count: 11
    text: ''
- id: m-b91b90bb00
  operator: guard-removed
  line: 23
  diff: |
    - if ledger.closed then
    -   return 0, ledger.gems
    - end
    + do end
  edits:
  - token: 27
    action: replace
    count: 12
    text: do end
- id: m-a38e0a4e84
  operator: guard-removed
  line: 27
  diff: |
    - if not banned then
    - end
    + if false then if not banned then
    + end end
  edits:
  - token: 50
    action: insert-before
    count: 0
    text: 'if false then '
  - token: 64
    action: insert-after
    count: 0
    text: ' end'
- id: m-cbbcb7e47f
  operator: not-dropped
  line: 27
  diff: |
    - if not banned then
    + if banned then
  edits:
  - token: 51
    action: replace
    count: 1
    text: ''
- id: m-b74520e46f
  operator: write-removed
  line: 36
  diff: |
    - place = place + 1
    + do end
  edits:
  - token: 96
    action: replace
    count: 5
    text: do end
- id: m-043097c39d
  operator: logic-swapped
  line: 42
  diff: |
    - if bracket and not ledger.paid[entry.id] then
    + if bracket or not ledger.paid[entry.id] then
  edits:
  - token: 126
    action: replace
    count: 1
    text: or
- id: m-9d6b12ea40
  operator: arithmetic-swapped
  line: 43
  diff: |
    - local gems = bracket.gems + math.min(math.floor(entry.score / 500), 40)
    + local gems = bracket.gems - math.min(math.floor(entry.score / 500), 40)
  edits:
  - token: 143
    action: replace
    count: 1
    text: '-'
- id: m-db92e38e69
  operator: comparison-negated
  line: 45
  diff: |
    - if season_id % 4 == 0 then
    + if season_id % 4 ~= 0 then
  edits:
  - token: 165
    action: replace
    count: 1
    text: ~=
- id: m-a12fa4ea0d
  operator: call-removed
  line: 52
  diff: |
    - mail.send(entry.id, "season_reward", items, { season = season_id, rank = rank })
    + if false then mail.send(entry.id, "season_reward", items, { season = season_id, rank = rank }) end
  edits:
  - token: 222
    action: insert-before
    count: 0
    text: 'if false then '
  - token: 243
    action: insert-after
    count: 0
    text: ' end'
- id: m-01270fc2c5
  operator: number-off-by-one
  line: 56
  diff: |
    - sent = sent + 1
    + sent = sent + 2
  edits:
  - token: 277
    action: replace
    count: 1
    text: '2'
- id: m-021038c87d
  operator: loop-cut-short
  line: 59
  diff: |
    - end
    + break end
  edits:
  - token: 280
    action: insert-before
    count: 0
    text: 'break '
- id: m-4f17a5ee4c
  operator: boolean-flipped
  line: 61
  diff: |
    - ledger.closed = true
    + ledger.closed = false
  edits:
  - token: 285
    action: replace
    count: 1
    text: 'false'
- id: m-8da878c626
  operator: custom
  line: 52
  diff: |
    - mail.send(entry.id, "season_reward", items, { season = season_id, rank = rank })
    - ledger.paid[entry.id] = true
    - ledger.gems = ledger.gems + gems
    - db.set("payout", season_id, ledger)
    + ledger.paid[entry.id] = true ledger.gems = ledger.gems + gems db.set("payout", season_id, ledger) mail.send(entry.id, "season_reward", items, { season = season_...
  edits:
  - token: 222
    action: replace
    count: 51
    text: ledger.paid[entry.id] = true ledger.gems = ledger.gems + gems db.set("payout", season_id, ledger) mail.send(entry.id, "season_reward", items, { season = season_id, rank = rank })
- id: m-040b0bd58c
  operator: custom
  line: 56
  diff: |
    -     sent = sent + 1
    -   end
    - end
    +     sent = sent + 1 end end last_score = entry.score
  edits:
  - token: 273
    action: replace
    count: 7
    text: sent = sent + 1 end end last_score = entry.score
