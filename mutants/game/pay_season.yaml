# Written by `evalsuite bench`. Rulings refer to these ids.
format: 1
fingerprint: 7d780cf83e9b17ff00bbce550de3d6d6b2c729dfe53b2ba52030a2592a2e7999
code: |
  return function(season_id, entries)
  local ledger = db.get("payout", season_id) or { paid = {}, gems = 0 }
  if ledger.closed then
  return 0, ledger.gems
  end
  local banned = rpc.call("account", "banned_ids")
  if not banned then
  log.error("payout put off: no ban list", season_id)
  return nil
  end
  local sent, place = 0, 0
  local rank, last_score
  for _, entry in ipairs(entries) do
  if not banned[entry.id] then
  place = place + 1
  if entry.score ~= last_score then
  rank = place
  last_score = entry.score
  end
  local bracket = bracket_of(rank)
  if bracket and not ledger.paid[entry.id] then
  local gems = bracket.gems + math.min(math.floor(entry.score / 500), 40)
  if season_id % 4 == 0 then
  gems = math.floor(gems * 3 / 2)
  end
  local items = { { id = "gems", count = gems } }
  if bracket.title then
  items[#items + 1] = { id = "title_" .. bracket.title, count = 1 }
  end
  mail.send(entry.id, "season_reward", items, { season = season_id, rank = rank })
  ledger.paid[entry.id] = true
  ledger.gems = ledger.gems + gems
  db.set("payout", season_id, ledger)
  sent = sent + 1
  end
  end
  end
  ledger.closed = true
  db.set("payout", season_id, ledger)
  return sent, ledger.gems
  end
planting: 0
mutants:
- id: m-7bd8406b21
  operator: guards-swapped
  line: 23
  diff: |
    - if ledger.closed then
    -   return 0, ledger.gems
    - end
    - end
    + do end
    + end if ledger.closed then return 0, ledger.gems end
  edits:
  - token: 27
    action: replace
    count: 12
    text: do end
  - token: 64
    action: insert-after
    count: 0
    text: ' if ledger.closed then return 0, ledger.gems end'
- id: m-bc00c1b426
  operator: clause-added
  line: 23
  diff: |
    - if ledger.closed then
    + if ledger.closed and not (season_id % 4 == 0) then
  edits:
  - token: 30
    action: insert-after
    count: 0
    text: ' and not (season_id % 4 == 0)'
- id: m-adf453ce67
  operator: usual-value
  line: 24
  diff: |
    - return 0, ledger.gems
    + return 0, 77
  edits:
  - token: 35
    action: replace
    count: 3
    text: '77'
- id: m-7deb594ac7
  operator: custom
  kind: stale-value
  note: The ban list is cached after the first successful read, so later seasons are paid with outdated bans.
  model: claude
  line: 26
  diff: |
    - local banned = rpc.call("account", "banned_ids")
    + M.banned = M.banned or rpc.call("account", "banned_ids")
    + local banned = M.banned
  edits:
  - token: 39
    action: replace
    count: 11
    text: M.banned = M.banned or rpc.call("account", "banned_ids") local banned = M.banned
- id: m-8f2f4ccfc2
  operator: string-changed
  line: 26
  diff: |
    - local banned = rpc.call("account", "banned_ids")
    + local banned = rpc.call("accoun", "banned_ids")
  edits:
  - token: 46
    action: replace
    count: 1
    text: '"accoun"'
- id: m-f2c4abca79
  operator: clause-added
  line: 27
  diff: |
    - if not banned then
    + if not banned and not (season_id % 4 == 0) then
  edits:
  - token: 52
    action: insert-after
    count: 0
    text: ' and not (season_id % 4 == 0)'
- id: m-7f3a05a6ea
  operator: effect-copied-to-exit
  line: 29
  diff: |2
      if not banned then
        log.error("payout put off: no ban list", season_id)
    +   ledger.closed = true
        return nil
  edits:
  - token: 62
    action: insert-before
    count: 0
    text: 'ledger.closed = true '
- id: m-5f5c8344d6
  operator: custom
  kind: stale-value
  note: Gems are worked out once per rank but multiplied once per player, so the grand final multiplier compounds along a tie.
  model: claude
  line: 33
  diff: |
    - local rank, last_score
    + local rank, last_score, gems
      for _, entry in ipairs(entries) do
        if not banned[entry.id] then
          place = place + 1
          if entry.score ~= last_score then
            rank = place
            last_score = entry.score
    +       gems = nil
          end
          local bracket = bracket_of(rank)
          if bracket and not ledger.paid[entry.id] then
    -       local gems = bracket.gems + math.min(math.floor(entry.score / 500), 40)
    +       gems = gems or bracket.gems + math.min(math.floor(entry.score / 500), 40)
  edits:
  - token: 73
    action: replace
    count: 88
    text: local rank, last_score, gems for _, entry in ipairs(entries) do if not banned[entry.id] then place = place + 1 if entry.score ~= last_score then rank = place last_score = entry.score gems = nil end local bracket = bracket_of(rank) if bracket and not ledger.paid[entry.id] then gems = gems or bracket.gems + math.min(math.floor(entry.score / 500), 40)
- id: m-5737895c61
  operator: custom
  kind: break-added
  note: Banned players are removed from a copy of the list while it is iterated, so the second of two adjacent banned players is ranked and paid.
  model: claude
  line: 34
  diff: |
    - for _, entry in ipairs(entries) do
    -   if not banned[entry.id] then
    + local eligible = table.move(entries, 1, #entries, 1, {})
    + for i, entry in ipairs(eligible) do
    +   if banned[entry.id] then
    +     table.remove(eligible, i)
    +   end
    + end
    + for _, entry in ipairs(eligible) do
    +   do
  edits:
  - token: 77
    action: replace
    count: 19
    text: 'local eligible = table.move(entries, 1, #entries, 1, {}) for i, entry in ipairs(eligible) do if banned[entry.id] then table.remove(eligible, i) end end for _, entry in ipairs(eligible) do do'
- id: m-4023c204da
  operator: custom
  kind: special-case-added
  note: A player who was paid and then banned before the payout resumes still takes a rank, pushing the others down.
  model: claude
  line: 35
  diff: |
    - if not banned[entry.id] then
    + if ledger.paid[entry.id] or not banned[entry.id] then
  edits:
  - token: 88
    action: replace
    count: 7
    text: ledger.paid[entry.id] or not banned[entry.id]
- id: m-6a4a917b4b
  operator: clause-added
  line: 35
  diff: |
    - if not banned[entry.id] then
    + if not banned[entry.id] or season_id % 4 == 0 then
  edits:
  - token: 94
    action: insert-after
    count: 0
    text: ' or season_id % 4 == 0'
- id: m-4d19611d55
  operator: custom
  kind: limit-changed
  note: The score is capped for the bonus before ties are detected, so different scores of 20000 or more share a rank.
  model: claude
  line: 37
  diff: |
    - if entry.score ~= last_score then
    + local score = math.min(entry.score, 40 * 500)
    + if score ~= last_score then
        rank = place
    -   last_score = entry.score
    +   last_score = score
      end
      local bracket = bracket_of(rank)
      if bracket and not ledger.paid[entry.id] then
    -   local gems = bracket.gems + math.min(math.floor(entry.score / 500), 40)
    +   local gems = bracket.gems + math.floor(score / 500)
  edits:
  - token: 101
    action: replace
    count: 60
    text: local score = math.min(entry.score, 40 * 500) if score ~= last_score then rank = place last_score = score end local bracket = bracket_of(rank) if bracket and not ledger.paid[entry.id] then local gems = bracket.gems + math.floor(score / 500)
- id: m-f48de79d47
  operator: clause-added
  line: 37
  diff: |
    - if entry.score ~= last_score then
    + if entry.score ~= last_score or season_id % 4 == 0 then
  edits:
  - token: 106
    action: insert-after
    count: 0
    text: ' or season_id % 4 == 0'
- id: m-f541fa1ba2
  operator: related-variable
  line: 41
  diff: |
    - local bracket = bracket_of(rank)
    + local bracket = bracket_of(place)
  edits:
  - token: 122
    action: replace
    count: 1
    text: place
- id: m-09f56b73bb
  operator: clause-dropped
  line: 42
  diff: |
    - if bracket and not ledger.paid[entry.id] then
    + if not ledger.paid[entry.id] then
  edits:
  - token: 125
    action: replace
    count: 2
    text: ''
- id: m-9b486dc611
  operator: clause-added
  line: 42
  diff: |
    - if bracket and not ledger.paid[entry.id] then
    + if bracket and not ledger.paid[entry.id] or season_id % 4 == 0 then
  edits:
  - token: 135
    action: insert-after
    count: 0
    text: ' or season_id % 4 == 0'
- id: m-b0457f756b
  operator: number-off-by-one
  line: 43
  diff: |
    - local gems = bracket.gems + math.min(math.floor(entry.score / 500), 40)
    + local gems = bracket.gems + math.min(math.floor(entry.score / 500), 41)
  edits:
  - token: 159
    action: replace
    count: 1
    text: '41'
- id: m-da26cf1351
  operator: clause-added
  line: 49
  diff: |
    - if bracket.title then
    + if bracket.title and not (season_id % 4 == 0) then
  edits:
  - token: 198
    action: insert-after
    count: 0
    text: ' and not (season_id % 4 == 0)'
- id: m-f705cb0040
  operator: usual-value
  line: 50
  diff: |
    - items[#items + 1] = { id = "title_" .. bracket.title, count = 1 }
    + items[#items + 1] = { id = "title_" .. "champion", count = 1 }
  edits:
  - token: 213
    action: replace
    count: 3
    text: '"champion"'
- id: m-8da878c626
  operator: custom
  kind: effect-misplaced
  note: The ledger says paid before the mail is sent, so a failed mail is never repeated.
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
- id: m-08c86ba3b2
  operator: state-after-call
  line: 53
  diff: |
    - ledger.paid[entry.id] = true
      ledger.gems = ledger.gems + gems
      db.set("payout", season_id, ledger)
    + ledger.paid[entry.id] = true
  edits:
  - token: 244
    action: replace
    count: 10
    text: do end
  - token: 272
    action: insert-after
    count: 0
    text: ' ledger.paid[entry.id] = true'
- id: m-4bfaecfd72
  operator: argument-wrong
  line: 55
  diff: |
    - db.set("payout", season_id, ledger)
    + db.set("payout", gems, ledger)
  edits:
  - token: 269
    action: replace
    count: 1
    text: gems
- id: m-7d552bdd80
  operator: usual-value
  line: 55
  diff: |
    - db.set("payout", season_id, ledger)
    + db.set("payout", 5, ledger)
  edits:
  - token: 269
    action: replace
    count: 1
    text: '5'
- id: m-040b0bd58c
  operator: custom
  kind: effect-misplaced
  note: The score for ties is remembered also from banned entries.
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
- id: m-2e8859609e
  operator: custom
  kind: special-case-added
  note: The closing save is skipped when a resumed call has nobody left to mail, so that season stays open.
  model: claude
  line: 62
  diff: |
    + if sent > 0 or next(ledger.paid) == nil then
      db.set("payout", season_id, ledger)
    + end
  edits:
  - token: 286
    action: replace
    count: 10
    text: if sent > 0 or next(ledger.paid) == nil then db.set("payout", season_id, ledger) end
- id: m-08dc957589
  operator: usual-value
  line: 62
  diff: |
    - db.set("payout", season_id, ledger)
    + db.set("payout", 5, ledger)
  edits:
  - token: 292
    action: replace
    count: 1
    text: '5'
proposed:
- id: m-7deb594ac7
  operator: custom
  kind: stale-value
  note: The ban list is cached after the first successful read, so later seasons are paid with outdated bans.
  model: claude
  line: 26
  diff: |
    - local banned = rpc.call("account", "banned_ids")
    + M.banned = M.banned or rpc.call("account", "banned_ids")
    + local banned = M.banned
  edits:
  - token: 39
    action: replace
    count: 11
    text: M.banned = M.banned or rpc.call("account", "banned_ids") local banned = M.banned
- id: m-5737895c61
  operator: custom
  kind: break-added
  note: Banned players are removed from a copy of the list while it is iterated, so the second of two adjacent banned players is ranked and paid.
  model: claude
  line: 34
  diff: |
    - for _, entry in ipairs(entries) do
    -   if not banned[entry.id] then
    + local eligible = table.move(entries, 1, #entries, 1, {})
    + for i, entry in ipairs(eligible) do
    +   if banned[entry.id] then
    +     table.remove(eligible, i)
    +   end
    + end
    + for _, entry in ipairs(eligible) do
    +   do
  edits:
  - token: 77
    action: replace
    count: 19
    text: 'local eligible = table.move(entries, 1, #entries, 1, {}) for i, entry in ipairs(eligible) do if banned[entry.id] then table.remove(eligible, i) end end for _, entry in ipairs(eligible) do do'
- id: m-4d19611d55
  operator: custom
  kind: limit-changed
  note: The score is capped for the bonus before ties are detected, so different scores of 20000 or more share a rank.
  model: claude
  line: 37
  diff: |
    - if entry.score ~= last_score then
    + local score = math.min(entry.score, 40 * 500)
    + if score ~= last_score then
        rank = place
    -   last_score = entry.score
    +   last_score = score
      end
      local bracket = bracket_of(rank)
      if bracket and not ledger.paid[entry.id] then
    -   local gems = bracket.gems + math.min(math.floor(entry.score / 500), 40)
    +   local gems = bracket.gems + math.floor(score / 500)
  edits:
  - token: 101
    action: replace
    count: 60
    text: local score = math.min(entry.score, 40 * 500) if score ~= last_score then rank = place last_score = score end local bracket = bracket_of(rank) if bracket and not ledger.paid[entry.id] then local gems = bracket.gems + math.floor(score / 500)
- id: m-5f5c8344d6
  operator: custom
  kind: stale-value
  note: Gems are worked out once per rank but multiplied once per player, so the grand final multiplier compounds along a tie.
  model: claude
  line: 33
  diff: |
    - local rank, last_score
    + local rank, last_score, gems
      for _, entry in ipairs(entries) do
        if not banned[entry.id] then
          place = place + 1
          if entry.score ~= last_score then
            rank = place
            last_score = entry.score
    +       gems = nil
          end
          local bracket = bracket_of(rank)
          if bracket and not ledger.paid[entry.id] then
    -       local gems = bracket.gems + math.min(math.floor(entry.score / 500), 40)
    +       gems = gems or bracket.gems + math.min(math.floor(entry.score / 500), 40)
  edits:
  - token: 73
    action: replace
    count: 88
    text: local rank, last_score, gems for _, entry in ipairs(entries) do if not banned[entry.id] then place = place + 1 if entry.score ~= last_score then rank = place last_score = entry.score gems = nil end local bracket = bracket_of(rank) if bracket and not ledger.paid[entry.id] then gems = gems or bracket.gems + math.min(math.floor(entry.score / 500), 40)
- id: m-4023c204da
  operator: custom
  kind: special-case-added
  note: A player who was paid and then banned before the payout resumes still takes a rank, pushing the others down.
  model: claude
  line: 35
  diff: |
    - if not banned[entry.id] then
    + if ledger.paid[entry.id] or not banned[entry.id] then
  edits:
  - token: 88
    action: replace
    count: 7
    text: ledger.paid[entry.id] or not banned[entry.id]
- id: m-2e8859609e
  operator: custom
  kind: special-case-added
  note: The closing save is skipped when a resumed call has nobody left to mail, so that season stays open.
  model: claude
  line: 62
  diff: |
    + if sent > 0 or next(ledger.paid) == nil then
      db.set("payout", season_id, ledger)
    + end
  edits:
  - token: 286
    action: replace
    count: 10
    text: if sent > 0 or next(ledger.paid) == nil then db.set("payout", season_id, ledger) end
harmless:
- id: m-330e0b0ca1
  operator: custom
  kind: refactoring
  note: The ledger's fields are written in another order.
  line: 53
  diff: |
    + ledger.gems = gems + ledger.gems
      ledger.paid[entry.id] = true
    - ledger.gems = ledger.gems + gems
  edits:
  - token: 244
    action: replace
    count: 19
    text: ledger.gems = gems + ledger.gems ledger.paid[entry.id] = true
- id: m-92e4caf204
  operator: custom
  kind: refactoring
  note: The title's item is built with `format`.
  line: 50
  diff: |
    - items[#items + 1] = { id = "title_" .. bracket.title, count = 1 }
    + table.insert(items, { id = ("title_%s"):format(bracket.title), count = 1 })
  edits:
  - token: 200
    action: replace
    count: 21
    text: table.insert(items, { id = ("title_%s"):format(bracket.title), count = 1 })
retired:
- m-c41a5048d6
- m-b91b90bb00
- m-cbbcb7e47f
- m-b74520e46f
- m-043097c39d
- m-9d6b12ea40
- m-db92e38e69
- m-a12fa4ea0d
- m-01270fc2c5
- m-021038c87d
- m-4f17a5ee4c
- m-f7cf647f2d
- m-33b06cda73
- m-a38e0a4e84
- m-f4e9a2ecb1
- m-cc6aaeb9d0
calibration:
- 22dd465ed2540cdcaa02b211345294d40ce477af328d606514e16b31b5158a78
- 308a0b1076987d7b5b9cb4f017a8031544ac4e0ed49f7f2a11ff5cabb0c6ef02
- 30c58b714579c0725225b6b3d677fc9eff804bd15cf38bca40f440e2bbfa3939
- 75109e2dc31ea54fb280d44e89447cb348487404d12bbf4359471c1a1e9f668f
- 853a63e1552186761b8eadb9bc6625204e9b21deb52dcd5a56c6f4a24883393c
- 86a2975a8fe6c29bb4fbdf4dd8e0cf4df72ae3f9ed5538ea69d66109896db60c
- d94a57db6f04373a364336df745b97454b840c711c7fe5c4a6a736eb276bac0b
- e473e9bf2a74982928593dbe20b9ef386addee067e59ad5a91492c3bcf4034e6
