# Written by `evalsuite bench`. Rulings refer to these ids.
format: 1
fingerprint: 407a2a7f0c74b468bea9cf1b394ad3cdacb9c1be75ed0588d569f72cfc488af7
code: |
  return function(reporter, target)
  if reporter.id == target.id then
  return nil, E.BAD_REQUEST
  end
  local now = clock.now()
  local chat = target.chat
  if chat.muted_until and now < chat.muted_until then
  return { muted = true }
  end
  local weight = reporter.level >= 30 and 2 or 1
  local recent, total = {}, weight
  for _, report in ipairs(chat.reports or {}) do
  if now - report.at < self.window then
  if report.by == reporter.id then
  return nil, E.TOO_FAST
  end
  recent[#recent + 1] = report
  total = total + report.weight
  end
  end
  players.touch(target, "chat")
  if total < self.threshold then
  recent[#recent + 1] = { by = reporter.id, at = now, weight = weight }
  chat.reports = recent
  return { muted = false }
  end
  local strikes = chat.strikes or 0
  if chat.muted_until then
  strikes = math.max(strikes - math.floor((now - chat.muted_until) / (7 * calendar.DAY)), 0)
  end
  if strikes < 2 then
  chat.muted_until = now + 600 + strikes * 1200
  else
  chat.muted_until = math.max(calendar.start_of(calendar.day_of(now) + 1), now + calendar.HOUR)
  end
  chat.strikes = strikes + 1
  chat.reports = nil
  push.to_player(target.id, "muted", { ends_at = chat.muted_until })
  log.warn("muted by reports", target.id, chat.strikes)
  return { muted = true }
  end
planting: 0
mutants:
- id: m-e67cd52952
  operator: usual-value
  line: 15
  diff: |
    - if reporter.id == target.id then
    + if reporter.id == 9 then
  edits:
  - token: 10
    action: replace
    count: 3
    text: '9'
- id: m-e763725788
  operator: usual-value
  line: 15
  diff: |
    - if reporter.id == target.id then
    + if reporter.id == 99 then
  edits:
  - token: 10
    action: replace
    count: 3
    text: '99'
- id: m-b5e3331b70
  operator: effect-copied-to-exit
  line: 21
  diff: |2
      if chat.muted_until and now < chat.muted_until then
    +   chat.reports = nil
        return { muted = true }
  edits:
  - token: 46
    action: insert-before
    count: 0
    text: 'chat.reports = nil '
- id: m-1724af42d5
  operator: order-to-equality
  line: 24
  diff: |
    - local weight = reporter.level >= 30 and 2 or 1
    + local weight = reporter.level == 30 and 2 or 1
  edits:
  - token: 59
    action: replace
    count: 1
    text: ==
- id: m-e87b163203
  operator: custom
  kind: clause-added
  note: A repeated report is refused only while the total is under the threshold.
  line: 26
  diff: |
    - for _, report in ipairs(chat.reports or {}) do
    -   if now - report.at < self.window then
    -     if report.by == reporter.id then
    -       return nil, E.TOO_FAST
    -     end
    -     recent[#recent + 1] = report
    -     total = total + report.weight
    -   end
    + local repeated = false for _, report in ipairs(chat.reports or {}) do if now - report.at < self.window then repeated = repeated or report.by == reporter.id rece...
  edits:
  - token: 74
    action: replace
    count: 60
    text: local repeated = false for _, report in ipairs(chat.reports or {}) do if now - report.at < self.window then repeated = repeated or report.by == reporter.id recent[#recent + 1] = report total = total + report.weight end end if repeated and total < self.threshold then return nil, E.TOO_FAST end
- id: m-c9c6513218
  operator: custom
  kind: special-case-added
  note: Reports stamped slightly ahead of the clock, after it is stepped back, are treated as expired and dropped.
  model: claude
  line: 27
  diff: |
    - if now - report.at < self.window then
    + if report.at <= now and now - report.at < self.window then
  edits:
  - token: 90
    action: replace
    count: 9
    text: report.at <= now and now - report.at < self.window
- id: m-657632b7c9
  operator: order-to-equality
  line: 27
  diff: |
    - if now - report.at < self.window then
    + if now - report.at ~= self.window then
  edits:
  - token: 95
    action: replace
    count: 1
    text: ~=
- id: m-da333e3343
  operator: usual-value
  line: 27
  diff: |
    - if now - report.at < self.window then
    + if now - report.at < 600 then
  edits:
  - token: 96
    action: replace
    count: 3
    text: '600'
- id: m-e6f0cc973b
  operator: clause-added
  line: 27
  diff: |
    - if now - report.at < self.window then
    + if now - report.at < self.window or chat.muted_until then
  edits:
  - token: 98
    action: insert-after
    count: 0
    text: ' or chat.muted_until'
- id: m-e60e04919a
  operator: clause-added
  line: 28
  diff: |
    - if report.by == reporter.id then
    + if report.by == reporter.id and total < self.threshold then
  edits:
  - token: 107
    action: insert-after
    count: 0
    text: ' and total < self.threshold'
- id: m-fb4b879a8b
  operator: clause-added
  line: 28
  diff: |
    - if report.by == reporter.id then
    + if report.by == reporter.id and not chat.muted_until then
  edits:
  - token: 107
    action: insert-after
    count: 0
    text: ' and not chat.muted_until'
- id: m-ad255111ea
  operator: custom
  kind: order-to-equality
  note: A total that jumps past the threshold does not mute.
  line: 36
  diff: |
    - if total < self.threshold then
    + if total ~= self.threshold then
  edits:
  - token: 143
    action: replace
    count: 5
    text: total ~= self.threshold
- id: m-de7a81daa7
  operator: custom
  kind: special-case-added
  note: A first report is always merely stored, even when its weight alone reaches the configured threshold.
  model: claude
  line: 36
  diff: |
    - if total < self.threshold then
    + if #recent == 0 or total < self.threshold then
  edits:
  - token: 143
    action: replace
    count: 5
    text: '#recent == 0 or total < self.threshold'
- id: m-5098aa664b
  operator: usual-value
  line: 37
  diff: |
    - recent[#recent + 1] = { by = reporter.id, at = now, weight = weight }
    + recent[#recent + 1] = { by = 1, at = now, weight = weight }
  edits:
  - token: 160
    action: replace
    count: 3
    text: '1'
- id: m-60090e3630
  operator: neighbour-field-cleared
  line: 38
  diff: |2
      if total < self.threshold then
        recent[#recent + 1] = { by = reporter.id, at = now, weight = weight }
        chat.reports = recent
    +   chat.strikes = nil
  edits:
  - token: 176
    action: insert-after
    count: 0
    text: ' chat.strikes = nil'
- id: m-fdef08eb36
  operator: neighbour-field-cleared
  line: 38
  diff: |
    - chat.reports = recent
    + chat.reports = recent chat.muted_until = nil
  edits:
  - token: 176
    action: insert-after
    count: 0
    text: ' chat.muted_until = nil'
- id: m-3ec7eabbf7
  operator: clause-added
  line: 44
  diff: |
    - if chat.muted_until then
    + if chat.muted_until and not (strikes < 2) then
  edits:
  - token: 195
    action: insert-after
    count: 0
    text: ' and not (strikes < 2)'
- id: m-576be02651
  operator: clause-added
  line: 44
  diff: |
    - if chat.muted_until then
    + if chat.muted_until and strikes < 2 then
  edits:
  - token: 195
    action: insert-after
    count: 0
    text: ' and strikes < 2'
- id: m-ba89aefbb6
  operator: custom
  kind: related-variable
  note: Forgiveness is measured up to the oldest live report rather than now, missing a week that completes while reports accumulate.
  model: claude
  line: 45
  diff: |
    - strikes = math.max(strikes - math.floor((now - chat.muted_until) / (7 * calendar.DAY)), 0)
    + strikes = math.max(strikes - math.floor(((recent[1] and recent[1].at or now) - chat.muted_until) / (7 * calendar.DAY)), 0)
  edits:
  - token: 210
    action: replace
    count: 5
    text: (recent[1] and recent[1].at or now) - chat.muted_until
- id: m-19cc4ed6f8
  operator: number-off-by-one
  line: 45
  diff: |
    - strikes = math.max(strikes - math.floor((now - chat.muted_until) / (7 * calendar.DAY)), 0)
    + strikes = math.max(strikes - math.floor((now - chat.muted_until) / (8 * calendar.DAY)), 0)
  edits:
  - token: 218
    action: replace
    count: 1
    text: '8'
- id: m-3c3eb74cbe
  operator: order-to-equality
  line: 47
  diff: |
    - if strikes < 2 then
    + if strikes ~= 2 then
  edits:
  - token: 231
    action: replace
    count: 1
    text: ~=
- id: m-7fe92c3738
  operator: custom
  kind: related-variable
  note: The second mute's extra 20 minutes is derived from the report window, so it changes when the window is configured.
  model: claude
  line: 48
  diff: |
    - chat.muted_until = now + 600 + strikes * 1200
    + chat.muted_until = now + 600 + strikes * 2 * self.window
  edits:
  - token: 242
    action: replace
    count: 3
    text: strikes * 2 * self.window
- id: m-48e2cf7d04
  operator: custom
  kind: stale-value
  note: The daily reset is taken from the day of the oldest live report, so reports straddling the reset give only an hour.
  model: claude
  line: 50
  diff: |
    - chat.muted_until = math.max(calendar.start_of(calendar.day_of(now) + 1), now + calendar.HOUR)
    + chat.muted_until = math.max(calendar.start_of(calendar.day_of(recent[1] and recent[1].at or now) + 1), now + calendar.HOUR)
  edits:
  - token: 258
    action: replace
    count: 6
    text: calendar.day_of(recent[1] and recent[1].at or now)
- id: m-c5970b6b55
  operator: arithmetic-swapped
  line: 50
  diff: |
    - chat.muted_until = math.max(calendar.start_of(calendar.day_of(now) + 1), now + calendar.HOUR)
    + chat.muted_until = math.max(calendar.start_of(calendar.day_of(now) + 1), now - calendar.HOUR)
  edits:
  - token: 269
    action: replace
    count: 1
    text: '-'
- id: m-3fe8314996
  operator: usual-value
  line: 54
  diff: |
    - push.to_player(target.id, "muted", { ends_at = chat.muted_until })
    + push.to_player(99, "muted", { ends_at = chat.muted_until })
  edits:
  - token: 291
    action: replace
    count: 3
    text: '99'
- id: m-aaad6dc6df
  operator: usual-value
  line: 54
  diff: |
    - push.to_player(target.id, "muted", { ends_at = chat.muted_until })
    + push.to_player(9, "muted", { ends_at = chat.muted_until })
  edits:
  - token: 291
    action: replace
    count: 3
    text: '9'
proposed:
- id: m-7fe92c3738
  operator: custom
  kind: related-variable
  note: The second mute's extra 20 minutes is derived from the report window, so it changes when the window is configured.
  model: claude
  line: 48
  diff: |
    - chat.muted_until = now + 600 + strikes * 1200
    + chat.muted_until = now + 600 + strikes * 2 * self.window
  edits:
  - token: 242
    action: replace
    count: 3
    text: strikes * 2 * self.window
- id: m-2e5a44a767
  operator: custom
  kind: special-case-added
  note: Reports still in the window are discarded if they were filed before a short operator's mute ended.
  model: claude
  line: 27
  diff: |
    - if now - report.at < self.window then
    + if now - report.at < self.window and report.at >= (chat.muted_until or 0) then
  edits:
  - token: 90
    action: replace
    count: 9
    text: now - report.at < self.window and report.at >= (chat.muted_until or 0)
- id: m-ba89aefbb6
  operator: custom
  kind: related-variable
  note: Forgiveness is measured up to the oldest live report rather than now, missing a week that completes while reports accumulate.
  model: claude
  line: 45
  diff: |
    - strikes = math.max(strikes - math.floor((now - chat.muted_until) / (7 * calendar.DAY)), 0)
    + strikes = math.max(strikes - math.floor(((recent[1] and recent[1].at or now) - chat.muted_until) / (7 * calendar.DAY)), 0)
  edits:
  - token: 210
    action: replace
    count: 5
    text: (recent[1] and recent[1].at or now) - chat.muted_until
- id: m-48e2cf7d04
  operator: custom
  kind: stale-value
  note: The daily reset is taken from the day of the oldest live report, so reports straddling the reset give only an hour.
  model: claude
  line: 50
  diff: |
    - chat.muted_until = math.max(calendar.start_of(calendar.day_of(now) + 1), now + calendar.HOUR)
    + chat.muted_until = math.max(calendar.start_of(calendar.day_of(recent[1] and recent[1].at or now) + 1), now + calendar.HOUR)
  edits:
  - token: 258
    action: replace
    count: 6
    text: calendar.day_of(recent[1] and recent[1].at or now)
- id: m-de7a81daa7
  operator: custom
  kind: special-case-added
  note: A first report is always merely stored, even when its weight alone reaches the configured threshold.
  model: claude
  line: 36
  diff: |
    - if total < self.threshold then
    + if #recent == 0 or total < self.threshold then
  edits:
  - token: 143
    action: replace
    count: 5
    text: '#recent == 0 or total < self.threshold'
- id: m-c9c6513218
  operator: custom
  kind: special-case-added
  note: Reports stamped slightly ahead of the clock, after it is stepped back, are treated as expired and dropped.
  model: claude
  line: 27
  diff: |
    - if now - report.at < self.window then
    + if report.at <= now and now - report.at < self.window then
  edits:
  - token: 90
    action: replace
    count: 9
    text: report.at <= now and now - report.at < self.window
harmless:
- id: m-2548ffb5db
  operator: custom
  kind: refactoring
  note: An `if` chooses the weight.
  line: 24
  diff: |
    - local weight = reporter.level >= 30 and 2 or 1
    + local weight = 1
    + if reporter.level >= 30 then
    +   weight = 2
    + end
  edits:
  - token: 53
    action: replace
    count: 12
    text: local weight = 1 if reporter.level >= 30 then weight = 2 end
- id: m-fe2438f704
  operator: custom
  kind: refactoring
  note: The reports are cleared before the strike is counted.
  line: 52
  diff: |
    + chat.reports = nil
      chat.strikes = strikes + 1
    - chat.reports = nil
  edits:
  - token: 275
    action: replace
    count: 12
    text: chat.reports = nil chat.strikes = strikes + 1
retired:
- m-3411c58f58
- m-40b8220d0b
- m-6f0961e35f
- m-e59c2d484d
- m-1e66e35fae
- m-c7f28b2f6d
- m-e6ab60ff67
- m-03815645fc
- m-139153c586
- m-15e1742712
- m-f283fce2e2
- m-5448519b2e
- m-41b0324570
- m-763ecea048
calibration:
- 158891a54075661d06bce0a82dfbbea247b192fc9ef544a38fa8b3ceb026dd22
- 586adc8a46d11561d1420166750d554a7d5338f6b187d471c2616c983dd4a053
- 5961b46f5fab00b3ff3bfbd592b88c9862e5aadecace83f5c5b06b273dc93ff4
- 6dc106bdd87810d38115273471acaece3de246554b7cc60733d0d8b71f52101c
- b8a4abe9fa6d6d5eb25e3040667dd947c42953e12fc9d3162213a7aaed08d836
- bc0a7391eed8db32efb38a21476ca45b70ccca0f7a70f67f56a0119eec91f544
- c9a5c1d2df68aeacf74cb27b8f529766ca961fc2acfbad88bb5dc4de19cf1596
- d0ea608cd7a0cd3cfcdfedb40999e81c2fe48384710ba7d9ea892e57d7113092
