# Written by `evalsuite bench`. Rulings refer to these ids.
format: 1
fingerprint: 98aac7413e2d4d83ce994fb49e177c9d09dd442c47b8ded4792a5e56d2cba288
code: |
  return function(campaign_id, now)
  local row = config.get("campaign", campaign_id)
  if not row then
  return "over"
  end
  local start = row.start_at or calendar.start_of(calendar.day_of(realm.opened_at) + row.realm_day - 1)
  if now < start then
  return "upcoming", start, 1
  end
  local round = 1
  local period = row.every_days and row.every_days * DAY
  if period then
  local passed = math.floor((now - start) / period)
  start = start + passed * period
  round = round + passed
  end
  local finish = start + row.days * DAY
  if now >= finish then
  local claim_end = finish + (row.claim_days or 0) * DAY
  if now < claim_end then
  return "claim", claim_end, round
  elseif period then
  return "upcoming", start + period, round + 1
  end
  return "over"
  end
  if not row.hours then
  return "open", finish, round
  end
  local since_opening = (now + const.realm_utc_offset - row.hours.from * HOUR) % DAY
  local length = (row.hours.to - row.hours.from) % 24 * HOUR
  if since_opening < length then
  return "open", math.min(now - since_opening + length, finish), round
  end
  return "paused", math.min(now - since_opening + DAY, finish), round
  end
planting: 0
mutants:
- id: m-f147320696
  operator: string-changed
  line: 15
  diff: |
    - return "over"
    + return "ove"
  edits:
  - token: 21
    action: replace
    count: 1
    text: '"ove"'
- id: m-7a8efaf339
  operator: custom
  kind: stale-value
  note: The realm-day start is cached without the campaign id, so every realm-day campaign gets the start of the first one asked about.
  model: claude
  line: 17
  diff: |
    - local start = row.start_at or calendar.start_of(calendar.day_of(realm.opened_at) + row.realm_day - 1)
    + if not row.start_at and not M.realm_start then
    +   M.realm_start = calendar.start_of(calendar.day_of(realm.opened_at) + row.realm_day - 1)
    + end
    + local start = row.start_at or M.realm_start
  edits:
  - token: 23
    action: replace
    count: 26
    text: if not row.start_at and not M.realm_start then M.realm_start = calendar.start_of(calendar.day_of(realm.opened_at) + row.realm_day - 1) end local start = row.start_at or M.realm_start
- id: m-e0ca5a2d57
  operator: custom
  kind: wrong-clock
  note: The realm's first day is counted from midnight and not from the daily reset.
  line: 17
  diff: |
    - local start = row.start_at or calendar.start_of(calendar.day_of(realm.opened_at) + row.realm_day - 1)
    + local start = row.start_at or calendar.start_of(math.floor((realm.opened_at + const.realm_utc_offset) / DAY) + row.realm_day - 1)
  edits:
  - token: 34
    action: replace
    count: 8
    text: math.floor((realm.opened_at + const.realm_utc_offset) / DAY)
- id: m-7c84170f2d
  operator: guard-removed
  line: 18
  diff: |
    - if now < start then
    -   return "upcoming", start, 1
    - end
    + do end
  edits:
  - token: 49
    action: replace
    count: 12
    text: do end
- id: m-bcd147b408
  operator: comparison-boundary
  line: 18
  diff: |
    - if now < start then
    + if now <= start then
  edits:
  - token: 51
    action: replace
    count: 1
    text: <=
- id: m-a74df73eb4
  operator: clause-added
  line: 18
  diff: |
    - if now < start then
    + if now < start and not row.hours then
  edits:
  - token: 52
    action: insert-after
    count: 0
    text: ' and not row.hours'
- id: m-7561143ff1
  operator: custom
  kind: special-case-added
  note: A campaign whose first round ended before the realm opened is taken as over, although it repeats or can still be claimed.
  model: claude
  line: 22
  diff: |
    + if start + row.days * DAY <= realm.opened_at then
    +   return "over"
    + end
      local round = 1
  edits:
  - token: 61
    action: replace
    count: 4
    text: if start + row.days * DAY <= realm.opened_at then return "over" end local round = 1
- id: m-d3df9e1e04
  operator: custom
  kind: related-variable
  note: The period is stretched to fit the claim days, so rounds drift off their every_days cadence when claims overlap the next round.
  model: claude
  line: 23
  diff: |
    - local period = row.every_days and row.every_days * DAY
    + local period = row.every_days and math.max(row.every_days, row.days + (row.claim_days or 0)) * DAY
  edits:
  - token: 72
    action: replace
    count: 5
    text: math.max(row.every_days, row.days + (row.claim_days or 0)) * DAY
- id: m-a2fd50f19a
  operator: custom
  kind: wrong-clock
  note: Rounds are counted in calendar days and not in time since the start.
  line: 25
  diff: |
    - local passed = math.floor((now - start) / period)
    + local passed = math.floor((calendar.day_of(now) - calendar.day_of(start)) / row.every_days)
  edits:
  - token: 87
    action: replace
    count: 7
    text: (calendar.day_of(now) - calendar.day_of(start)) / row.every_days
- id: m-a1d0876e4d
  operator: usual-value
  line: 25
  diff: |
    - local passed = math.floor((now - start) / period)
    + local passed = math.floor((now - start) / 604800)
  edits:
  - token: 93
    action: replace
    count: 1
    text: '604800'
- id: m-18131a8f37
  operator: custom
  kind: limit-changed
  note: The claim phase is capped at the period's last second although ends are exclusive, so claims that exactly fill the period end a second early.
  model: claude
  line: 32
  diff: |2
      if now >= finish then
        local claim_end = finish + (row.claim_days or 0) * DAY
    +   if period then
    +     claim_end = math.min(claim_end, start + period - 1)
    +   end
  edits:
  - token: 123
    action: replace
    count: 14
    text: local claim_end = finish + (row.claim_days or 0) * DAY if period then claim_end = math.min(claim_end, start + period - 1) end
- id: m-089ac5b6c4
  operator: order-to-equality
  line: 33
  diff: |
    - if now < claim_end then
    + if now ~= claim_end then
  edits:
  - token: 139
    action: replace
    count: 1
    text: ~=
- id: m-e0741791e2
  operator: clause-added
  line: 33
  diff: |
    - if now < claim_end then
    + if now < claim_end and not row.hours then
  edits:
  - token: 140
    action: insert-after
    count: 0
    text: ' and not row.hours'
- id: m-5cfdaa35fb
  operator: usual-value
  line: 34
  diff: |
    - return "claim", claim_end, round
    + return "claim", claim_end, 1
  edits:
  - token: 147
    action: replace
    count: 1
    text: '1'
- id: m-60621d4903
  operator: clause-added
  line: 35
  diff: |
    - elseif period then
    + elseif period and row.hours then
  edits:
  - token: 149
    action: insert-after
    count: 0
    text: ' and row.hours'
- id: m-8437751cf0
  operator: clause-added
  line: 35
  diff: |
    - elseif period then
    + elseif period or not row.hours then
  edits:
  - token: 149
    action: insert-after
    count: 0
    text: ' or not row.hours'
- id: m-afc0431307
  operator: clause-added
  line: 35
  diff: |
    - elseif period then
    + elseif period and not row.hours then
  edits:
  - token: 149
    action: insert-after
    count: 0
    text: ' and not row.hours'
- id: m-7c80fa5a47
  operator: usual-value
  line: 36
  diff: |
    - return "upcoming", start + period, round + 1
    + return "upcoming", start + 604800, round + 1
  edits:
  - token: 156
    action: replace
    count: 1
    text: '604800'
- id: m-cc453c2dcf
  operator: result-changed
  line: 38
  diff: |
    - return "over"
    + return "open"
  edits:
  - token: 163
    action: replace
    count: 1
    text: '"open"'
- id: m-1af01b9842
  operator: custom
  kind: rounding-moved
  note: The UTC offset is cut to whole hours, so daily hours are 30 minutes off in a zone such as UTC+5:30.
  model: claude
  line: 44
  diff: |
    - local since_opening = (now + const.realm_utc_offset - row.hours.from * HOUR) % DAY
    + local since_opening = (now + (const.realm_utc_offset // HOUR - row.hours.from) * HOUR) % DAY
  edits:
  - token: 184
    action: replace
    count: 11
    text: (const.realm_utc_offset // HOUR - row.hours.from) * HOUR
- id: m-37b2ac981b
  operator: order-to-equality
  line: 46
  diff: |
    - if since_opening < length then
    + if since_opening ~= length then
  edits:
  - token: 220
    action: replace
    count: 1
    text: ~=
- id: m-5a22737a92
  operator: clause-added
  line: 46
  diff: |
    - if since_opening < length then
    + if since_opening < length and not period then
  edits:
  - token: 221
    action: insert-after
    count: 0
    text: ' and not period'
- id: m-fe36de2553
  operator: usual-value
  line: 46
  diff: |
    - if since_opening < length then
    + if since_opening < 14400 then
  edits:
  - token: 221
    action: replace
    count: 1
    text: '14400'
- id: m-ca9e894ab1
  operator: custom
  kind: limit-changed
  note: An overnight window is not cut at the campaign's finish, so the last opening reports an end after the campaign has finished.
  model: claude
  line: 47
  diff: |
    - return "open", math.min(now - since_opening + length, finish), round
    + local closes = now - since_opening + length
    + if row.hours.to < row.hours.from then
    +   return "open", closes, round
    + end
    + return "open", math.min(closes, finish), round
  edits:
  - token: 223
    action: replace
    count: 17
    text: local closes = now - since_opening + length if row.hours.to < row.hours.from then return "open", closes, round end return "open", math.min(closes, finish), round
- id: m-7114446d26
  operator: usual-value
  line: 47
  diff: |
    - return "open", math.min(now - since_opening + length, finish), round
    + return "open", math.min(now - since_opening + length, finish), 1
  edits:
  - token: 239
    action: replace
    count: 1
    text: '1'
- id: m-653347b2dd
  operator: usual-value
  line: 49
  diff: |
    - return "paused", math.min(now - since_opening + DAY, finish), round
    + return "paused", math.min(now - since_opening + DAY, finish), 1
  edits:
  - token: 257
    action: replace
    count: 1
    text: '1'
proposed:
- id: m-1af01b9842
  operator: custom
  kind: rounding-moved
  note: The UTC offset is cut to whole hours, so daily hours are 30 minutes off in a zone such as UTC+5:30.
  model: claude
  line: 44
  diff: |
    - local since_opening = (now + const.realm_utc_offset - row.hours.from * HOUR) % DAY
    + local since_opening = (now + (const.realm_utc_offset // HOUR - row.hours.from) * HOUR) % DAY
  edits:
  - token: 184
    action: replace
    count: 11
    text: (const.realm_utc_offset // HOUR - row.hours.from) * HOUR
- id: m-7a8efaf339
  operator: custom
  kind: stale-value
  note: The realm-day start is cached without the campaign id, so every realm-day campaign gets the start of the first one asked about.
  model: claude
  line: 17
  diff: |
    - local start = row.start_at or calendar.start_of(calendar.day_of(realm.opened_at) + row.realm_day - 1)
    + if not row.start_at and not M.realm_start then
    +   M.realm_start = calendar.start_of(calendar.day_of(realm.opened_at) + row.realm_day - 1)
    + end
    + local start = row.start_at or M.realm_start
  edits:
  - token: 23
    action: replace
    count: 26
    text: if not row.start_at and not M.realm_start then M.realm_start = calendar.start_of(calendar.day_of(realm.opened_at) + row.realm_day - 1) end local start = row.start_at or M.realm_start
- id: m-7561143ff1
  operator: custom
  kind: special-case-added
  note: A campaign whose first round ended before the realm opened is taken as over, although it repeats or can still be claimed.
  model: claude
  line: 22
  diff: |
    + if start + row.days * DAY <= realm.opened_at then
    +   return "over"
    + end
      local round = 1
  edits:
  - token: 61
    action: replace
    count: 4
    text: if start + row.days * DAY <= realm.opened_at then return "over" end local round = 1
- id: m-ca9e894ab1
  operator: custom
  kind: limit-changed
  note: An overnight window is not cut at the campaign's finish, so the last opening reports an end after the campaign has finished.
  model: claude
  line: 47
  diff: |
    - return "open", math.min(now - since_opening + length, finish), round
    + local closes = now - since_opening + length
    + if row.hours.to < row.hours.from then
    +   return "open", closes, round
    + end
    + return "open", math.min(closes, finish), round
  edits:
  - token: 223
    action: replace
    count: 17
    text: local closes = now - since_opening + length if row.hours.to < row.hours.from then return "open", closes, round end return "open", math.min(closes, finish), round
- id: m-d3df9e1e04
  operator: custom
  kind: related-variable
  note: The period is stretched to fit the claim days, so rounds drift off their every_days cadence when claims overlap the next round.
  model: claude
  line: 23
  diff: |
    - local period = row.every_days and row.every_days * DAY
    + local period = row.every_days and math.max(row.every_days, row.days + (row.claim_days or 0)) * DAY
  edits:
  - token: 72
    action: replace
    count: 5
    text: math.max(row.every_days, row.days + (row.claim_days or 0)) * DAY
- id: m-18131a8f37
  operator: custom
  kind: limit-changed
  note: The claim phase is capped at the period's last second although ends are exclusive, so claims that exactly fill the period end a second early.
  model: claude
  line: 32
  diff: |2
      if now >= finish then
        local claim_end = finish + (row.claim_days or 0) * DAY
    +   if period then
    +     claim_end = math.min(claim_end, start + period - 1)
    +   end
  edits:
  - token: 123
    action: replace
    count: 14
    text: local claim_end = finish + (row.claim_days or 0) * DAY if period then claim_end = math.min(claim_end, start + period - 1) end
harmless:
- id: m-ad5d60cb00
  operator: custom
  kind: refactoring
  note: The round is computed and not raised.
  line: 27
  diff: |
    - round = round + passed
    + round = passed + 1
  edits:
  - token: 102
    action: replace
    count: 5
    text: round = passed + 1
- id: m-077348ea3f
  operator: custom
  kind: refactoring
  note: The check of the start is turned around.
  line: 18
  diff: |
    - if now < start then
    + if not (now >= start) then
  edits:
  - token: 49
    action: replace
    count: 5
    text: if not (now >= start) then
retired:
- m-a2f5f45bca
- m-808e6b22be
- m-69f3a1b8c5
- m-2be7f2d3b5
- m-5ad663e626
- m-c17d98cc6c
- m-e8bdc183f4
- m-9947afe57f
- m-b268bc4ed0
- m-ac3cf7d76f
- m-d3ec4da9ad
- m-c73a193c79
- m-b687931ecb
- m-7a7d164519
calibration:
- 16e1aac7bea3f3a2f2cad2fc191e0748b09b503977bf038199cbb16726147537
- 4ad6472501457952b50d7736b7533e686506bd66d75a5036c5ecb8a01594d260
- 60434f17ba4497e466e753a272cd994d6b5aeff4ef09f50f0fb4aac1759fd4f0
- 7eb93830dbd127a3bcce9a67c95ba15c92ad2db553abe7cd531891813cdb0ef3
- 95108f2cb5b1df2f1b6a50de1889969967cffe3d34b587f8b705131fa403808d
- a9a93ea02f20c402045d9f1984eb5b84b835ae1a6dc8371735d45f5f391acafe
- d40eacc5e6d263cd69078acc13c1211f973cdbb58ee04f94909037dca0a8059a
- de33e0dc82465ff23d27dffab1c0c51bdaa683834dd25e4bd8a4fd735b327d69
