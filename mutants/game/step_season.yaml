# Written by `evalsuite bench`. Rulings refer to these ids.
format: 1
fingerprint: 3c6b5005ffaf35166577bfdb5d91008f88dfbf735f6ffdb4372415907a69de18
code: |
  return function()
  local now = clock.now()
  if season.state == "running" and not season.warned and now >= season.due_at - calendar.HOUR then
  season.warned = true
  push.to_room("world", "season_ending", { id = season.id, left = math.max(season.due_at - now, 0) })
  elseif season.state == "stuck" or now < season.due_at then
  return
  elseif season.state == "running" then
  season.state = "frozen"
  season.due_at = season.due_at + 1800
  board.frozen = true
  elseif season.state == "frozen" then
  if payout.pay_season(season.id, board.entries) then
  local today = calendar.day_of(now)
  season.state = "resting"
  season.failures = nil
  season.due_at = calendar.start_of(today + 8 - calendar.weekday(today))
  else
  season.failures = (season.failures or 0) + 1
  if season.failures > 3 then
  season.state = "stuck"
  rpc.send("ops", "alert", "season_payout", season.id)
  else
  season.due_at = now + 60 * season.failures
  end
  end
  else
  board = Board.new(OPTIONS)
  season = {
  id = season.id + 1,
  state = "running",
  due_at = calendar.start_of(calendar.day_of(now) + 13),
  entries = board.entries,
  }
  push.to_room("world", "season_started", { id = season.id, ends_at = season.due_at })
  end
  db.set("season", "arena", season)
  log.info("arena season", season.id, season.state)
  end
planting: 0
mutants:
- id: m-36fae4020b
  operator: custom
  kind: wrong-clock
  note: Reads the host clock rather than the server clock, so a server that was moved forward does not advance its season.
  model: claude
  line: 23
  diff: |
    - local now = clock.now()
    + local now = os.time()
  edits:
  - token: 5
    action: replace
    count: 5
    text: os.time()
- id: m-34902618f2
  operator: sibling-field
  line: 24
  diff: |
    - if season.state == "running" and not season.warned and now >= season.due_at - calendar.HOUR then
    + if season.state == "running" and not season.warned and now >= season.id - calendar.HOUR then
  edits:
  - token: 24
    action: replace
    count: 3
    text: season.id
- id: m-1c1f7b9cd3
  operator: state-after-call
  line: 25
  diff: |
    - season.warned = true
      push.to_room("world", "season_ending", { id = season.id, left = math.max(season.due_at - now, 0) })
    + season.warned = true
  edits:
  - token: 32
    action: replace
    count: 5
    text: do end
  - token: 67
    action: insert-after
    count: 0
    text: ' season.warned = true'
- id: m-bc320c79c9
  operator: usual-value
  line: 26
  diff: |
    - push.to_room("world", "season_ending", { id = season.id, left = math.max(season.due_at - now, 0) })
    + push.to_room("world", "season_ending", { id = 4, left = math.max(season.due_at - now, 0) })
  edits:
  - token: 48
    action: replace
    count: 3
    text: '4'
- id: m-a5a55d0b57
  operator: number-off-by-one
  line: 26
  diff: |
    - push.to_room("world", "season_ending", { id = season.id, left = math.max(season.due_at - now, 0) })
    + push.to_room("world", "season_ending", { id = season.id, left = math.max(season.due_at - now, 1) })
  edits:
  - token: 64
    action: replace
    count: 1
    text: '1'
- id: m-52a281f038
  operator: clause-added
  line: 27
  diff: |
    - elseif season.state == "stuck" or now < season.due_at then
    + elseif (season.state == "stuck" or now < season.due_at) and not (season.state == "frozen") then
  edits:
  - token: 69
    action: insert-before
    count: 0
    text: (
  - token: 79
    action: insert-after
    count: 0
    text: ) and not (season.state == "frozen")
- id: m-c0384c8c0e
  operator: clause-added
  line: 27
  diff: |
    - elseif season.state == "stuck" or now < season.due_at then
    + elseif (season.state == "stuck" or now < season.due_at) and not season.warned then
  edits:
  - token: 69
    action: insert-before
    count: 0
    text: (
  - token: 79
    action: insert-after
    count: 0
    text: ) and not season.warned
- id: m-3afa77b306
  operator: usual-value
  line: 32
  diff: |
    - season.due_at = season.due_at + 1800
    + season.due_at = 1705784400 + 1800
  edits:
  - token: 98
    action: replace
    count: 3
    text: '1705784400'
- id: m-f67712e5b7
  operator: neighbour-field-cleared
  line: 32
  diff: |2
      if season.state == "running" and not season.warned and now >= season.due_at - calendar.HOUR then
        ...
        season.due_at = season.due_at + 1800
    +   season.failures = nil
  edits:
  - token: 102
    action: insert-after
    count: 0
    text: ' season.failures = nil'
- id: m-5e7296eb86
  operator: boolean-flipped
  line: 33
  diff: |
    - board.frozen = true
    + board.frozen = false
  edits:
  - token: 107
    action: replace
    count: 1
    text: 'false'
- id: m-b8a68681af
  operator: clause-added
  line: 34
  diff: |
    - elseif season.state == "frozen" then
    + elseif season.state == "frozen" or not season.warned then
  edits:
  - token: 113
    action: insert-after
    count: 0
    text: ' or not season.warned'
- id: m-21b050dab0
  operator: custom
  kind: failure-mishandled
  note: The payout is wrapped in pcall and its error message is taken for a successful result, so the season rests with players unpaid.
  model: claude
  line: 35
  diff: |
    - if payout.pay_season(season.id, board.entries) then
    + if select(2, pcall(payout.pay_season, season.id, board.entries)) then
  edits:
  - token: 116
    action: replace
    count: 12
    text: select(2, pcall(payout.pay_season, season.id, board.entries))
- id: m-75afd10544
  operator: custom
  kind: special-case-added
  note: A guard against paying an empty board makes a season without entrants count as a failed payout and end up stuck.
  model: claude
  line: 35
  diff: |
    - if payout.pay_season(season.id, board.entries) then
    + if #board.entries > 0 and payout.pay_season(season.id, board.entries) then
  edits:
  - token: 116
    action: replace
    count: 12
    text: '#board.entries > 0 and payout.pay_season(season.id, board.entries)'
- id: m-9d4cbe9332
  operator: custom
  kind: limit-changed
  note: Only the top hundred entries go to the payout, though ties and bans let lower entries earn rewards.
  model: claude
  line: 35
  diff: |
    - if payout.pay_season(season.id, board.entries) then
    + if payout.pay_season(season.id, table.move(board.entries, 1, 100, 1, {})) then
  edits:
  - token: 124
    action: replace
    count: 3
    text: table.move(board.entries, 1, 100, 1, {})
- id: m-d7f8e7192d
  operator: custom
  kind: wrong-clock
  note: The day is taken from when the step was due and not from now.
  line: 36
  diff: |
    - local today = calendar.day_of(now)
    + local today = calendar.day_of(season.due_at)
  edits:
  - token: 129
    action: replace
    count: 9
    text: local today = calendar.day_of(season.due_at)
- id: m-1589f8abbc
  operator: custom
  kind: stale-value
  note: The clock is read again after the payout, so a payout that runs past Monday's reset delays the next season by a week.
  model: claude
  line: 36
  diff: |
    - local today = calendar.day_of(now)
    + local today = calendar.day_of(clock.now())
  edits:
  - token: 132
    action: replace
    count: 6
    text: calendar.day_of(clock.now())
- id: m-3bc4b635b7
  operator: custom
  kind: effect-misplaced
  note: The board thaws as soon as the payout succeeds.
  line: 38
  diff: |
    - season.failures = nil
    + season.failures = nil board.frozen = false
  edits:
  - token: 143
    action: replace
    count: 5
    text: season.failures = nil board.frozen = false
- id: m-b9aea0bbca
  operator: neighbour-field-cleared
  line: 39
  diff: |2
      if payout.pay_season(season.id, board.entries) then
        local today = calendar.day_of(now)
        season.state = "resting"
        season.failures = nil
        season.due_at = calendar.start_of(today + 8 - calendar.weekday(today))
    +   season.warned = nil
  edits:
  - token: 166
    action: insert-after
    count: 0
    text: ' season.warned = nil'
- id: m-29ecb137f7
  operator: clause-added
  line: 42
  diff: |
    - if season.failures > 3 then
    + if season.failures > 3 and not season.warned then
  edits:
  - token: 186
    action: insert-after
    count: 0
    text: ' and not season.warned'
- id: m-9064dbf477
  operator: clause-added
  line: 42
  diff: |
    - if season.failures > 3 then
    + if season.failures > 3 or not season.warned then
  edits:
  - token: 186
    action: insert-after
    count: 0
    text: ' or not season.warned'
- id: m-5092f32e70
  operator: state-after-call
  line: 43
  diff: |
    - season.state = "stuck"
      rpc.send("ops", "alert", "season_payout", season.id)
    + season.state = "stuck"
  edits:
  - token: 188
    action: replace
    count: 5
    text: do end
  - token: 206
    action: insert-after
    count: 0
    text: ' season.state = "stuck"'
- id: m-616d0feb84
  operator: usual-value
  line: 44
  diff: |
    - rpc.send("ops", "alert", "season_payout", season.id)
    + rpc.send("ops", "alert", "season_payout", 7)
  edits:
  - token: 203
    action: replace
    count: 3
    text: '7'
- id: m-137ac7ea60
  operator: custom
  kind: stale-value
  note: The failure count is carried into the new season, so after an operator moves a stuck season to resting the next one gets no retries.
  model: claude
  line: 55
  diff: |
    -   entries = board.entries,
    - }
    +   entries = board.entries, failures = season.failures, }
  edits:
  - token: 261
    action: replace
    count: 6
    text: entries = board.entries, failures = season.failures, }
- id: m-6f8d281c63
  operator: usual-value
  line: 57
  diff: |
    - push.to_room("world", "season_started", { id = season.id, ends_at = season.due_at })
    + push.to_room("world", "season_started", { id = 8, ends_at = season.due_at })
  edits:
  - token: 278
    action: replace
    count: 3
    text: '8'
- id: m-99d887905e
  operator: usual-value
  line: 57
  diff: |
    - push.to_room("world", "season_started", { id = season.id, ends_at = season.due_at })
    + push.to_room("world", "season_started", { id = 5, ends_at = season.due_at })
  edits:
  - token: 278
    action: replace
    count: 3
    text: '5'
- id: m-b1a4f0618f
  operator: usual-value
  line: 57
  diff: |
    - push.to_room("world", "season_started", { id = season.id, ends_at = season.due_at })
    + push.to_room("world", "season_started", { id = season.id, ends_at = 1729112400 })
  edits:
  - token: 284
    action: replace
    count: 3
    text: '1729112400'
proposed:
- id: m-36fae4020b
  operator: custom
  kind: wrong-clock
  note: Reads the host clock rather than the server clock, so a server that was moved forward does not advance its season.
  model: claude
  line: 23
  diff: |
    - local now = clock.now()
    + local now = os.time()
  edits:
  - token: 5
    action: replace
    count: 5
    text: os.time()
- id: m-137ac7ea60
  operator: custom
  kind: stale-value
  note: The failure count is carried into the new season, so after an operator moves a stuck season to resting the next one gets no retries.
  model: claude
  line: 55
  diff: |
    -   entries = board.entries,
    - }
    +   entries = board.entries, failures = season.failures, }
  edits:
  - token: 261
    action: replace
    count: 6
    text: entries = board.entries, failures = season.failures, }
- id: m-75afd10544
  operator: custom
  kind: special-case-added
  note: A guard against paying an empty board makes a season without entrants count as a failed payout and end up stuck.
  model: claude
  line: 35
  diff: |
    - if payout.pay_season(season.id, board.entries) then
    + if #board.entries > 0 and payout.pay_season(season.id, board.entries) then
  edits:
  - token: 116
    action: replace
    count: 12
    text: '#board.entries > 0 and payout.pay_season(season.id, board.entries)'
- id: m-21b050dab0
  operator: custom
  kind: failure-mishandled
  note: The payout is wrapped in pcall and its error message is taken for a successful result, so the season rests with players unpaid.
  model: claude
  line: 35
  diff: |
    - if payout.pay_season(season.id, board.entries) then
    + if select(2, pcall(payout.pay_season, season.id, board.entries)) then
  edits:
  - token: 116
    action: replace
    count: 12
    text: select(2, pcall(payout.pay_season, season.id, board.entries))
- id: m-9d4cbe9332
  operator: custom
  kind: limit-changed
  note: Only the top hundred entries go to the payout, though ties and bans let lower entries earn rewards.
  model: claude
  line: 35
  diff: |
    - if payout.pay_season(season.id, board.entries) then
    + if payout.pay_season(season.id, table.move(board.entries, 1, 100, 1, {})) then
  edits:
  - token: 124
    action: replace
    count: 3
    text: table.move(board.entries, 1, 100, 1, {})
- id: m-1589f8abbc
  operator: custom
  kind: stale-value
  note: The clock is read again after the payout, so a payout that runs past Monday's reset delays the next season by a week.
  model: claude
  line: 36
  diff: |
    - local today = calendar.day_of(now)
    + local today = calendar.day_of(clock.now())
  edits:
  - token: 132
    action: replace
    count: 6
    text: calendar.day_of(clock.now())
harmless:
- id: m-8385b1f67f
  operator: custom
  kind: refactoring
  note: The writes of freezing are in another order.
  line: 31
  diff: |
    + board.frozen = true
    + season.due_at = season.due_at + 30 * 60
      season.state = "frozen"
    - season.due_at = season.due_at + 1800
    - board.frozen = true
  edits:
  - token: 89
    action: replace
    count: 19
    text: board.frozen = true season.due_at = season.due_at + 30 * 60 season.state = "frozen"
- id: m-9395680983
  operator: custom
  kind: refactoring
  note: The limit on failures is written another way.
  line: 42
  diff: |
    - if season.failures > 3 then
    + if season.failures >= 4 then
  edits:
  - token: 181
    action: replace
    count: 7
    text: if season.failures >= 4 then
retired:
- m-8a67242571
- m-8efb02e8a1
- m-74273c84de
- m-02116469f1
- m-73d55dd0c7
- m-86bcceae27
- m-7e311fdd27
- m-16a8b65ce6
- m-9730425276
- m-42acf361a5
- m-4686da01da
- m-66d868fe26
- m-2fb2c1075d
- m-115b09925a
- m-704b27effe
calibration:
- 11ccf177c8544a446f0f643f66a8152d86fdfcffc30df8451e4759bd1b3bf39b
- 2f7143c6a464910c4ad132e693fc490cc1a5ae83713a8c73ce5894e1fc861d82
- 38a0af53ed7302c525d7539118ad24060bc3fd07f76387cdce3ca6dd6414dcd8
- adf5d5cb9a1f6d730889943bb747f2a0973101ac9ea6c7587f775cf97d9bb1ca
- cd770408c5ea89678d63242c0b07968518ac5811478772d586199fdcb670d276
- d9e7c3f33049f5f92beae0533ec5e5c2961674057912ebdb8bd57a5586068840
- df3d5ef147b3efefc797dfa3ba7149347ba36f29c7112893b31dd23d8ced297d
- ed1ff9e8f5105830a51a29f09e8a57f3e75e457e006a7504e260ca7252cbd10f
