# Written by `evalsuite bench inject`. Rulings refer to these ids.
format: 1
fingerprint: 407a2a7f0c74b468bea9cf1b394ad3cdacb9c1be75ed0588d569f72cfc488af7
planting: 0
mutants:
- id: m-3411c58f58
  operator: comparison-negated
  line: 15
  diff: |
    - if reporter.id == target.id then
    + if reporter.id ~= target.id then
  edits:
  - token: 9
    action: replace
    count: 1
    text: ~=
- id: m-40b8220d0b
  operator: guard-removed
  line: 20
  diff: |
    - if chat.muted_until and now < chat.muted_until then
    -   return { muted = true }
    - end
    + do end
  edits:
  - token: 35
    action: replace
    count: 18
    text: do end
- id: m-6f0961e35f
  operator: number-off-by-one
  line: 24
  diff: |
    - local weight = reporter.level >= 30 and 2 or 1
    + local weight = reporter.level >= 31 and 2 or 1
  edits:
  - token: 60
    action: replace
    count: 1
    text: '31'
- id: m-e59c2d484d
  operator: default-dropped
  line: 26
  diff: |
    - for _, report in ipairs(chat.reports or {}) do
    + for _, report in ipairs(chat.reports) do
  edits:
  - token: 84
    action: replace
    count: 3
    text: ''
- id: m-1e66e35fae
  operator: arithmetic-swapped
  line: 31
  diff: |
    - recent[#recent + 1] = report
    + recent[#recent - 1] = report
  edits:
  - token: 120
    action: replace
    count: 1
    text: '-'
- id: m-c7f28b2f6d
  operator: loop-cut-short
  line: 34
  diff: |
    - end
    + break end
  edits:
  - token: 133
    action: insert-before
    count: 0
    text: 'break '
- id: m-e6ab60ff67
  operator: call-removed
  line: 35
  diff: |
    - players.touch(target, "chat")
    + if false then players.touch(target, "chat") end
  edits:
  - token: 134
    action: insert-before
    count: 0
    text: 'if false then '
  - token: 141
    action: insert-after
    count: 0
    text: ' end'
- id: m-03815645fc
  operator: comparison-boundary
  line: 36
  diff: |
    - if total < self.threshold then
    + if total <= self.threshold then
  edits:
  - token: 144
    action: replace
    count: 1
    text: <=
- id: m-139153c586
  operator: boolean-flipped
  line: 39
  diff: |
    - return { muted = false }
    + return { muted = true }
  edits:
  - token: 181
    action: replace
    count: 1
    text: 'true'
- id: m-15e1742712
  operator: logic-swapped
  line: 43
  diff: |
    - local strikes = chat.strikes or 0
    + local strikes = chat.strikes and 0
  edits:
  - token: 190
    action: replace
    count: 1
    text: and
- id: m-f283fce2e2
  operator: write-removed
  line: 48
  diff: |
    - chat.muted_until = now + 600 + strikes * 1200
    + do end
  edits:
  - token: 234
    action: replace
    count: 11
    text: do end
- id: m-5448519b2e
  operator: call-removed
  line: 54
  diff: |
    - push.to_player(target.id, "muted", { ends_at = chat.muted_until })
    + if false then push.to_player(target.id, "muted", { ends_at = chat.muted_until }) end
  edits:
  - token: 287
    action: insert-before
    count: 0
    text: 'if false then '
  - token: 304
    action: insert-after
    count: 0
    text: ' end'
- id: m-ad255111ea
  operator: custom
  line: 36
  diff: |
    - if total < self.threshold then
    + if total ~= self.threshold then
  edits:
  - token: 143
    action: replace
    count: 5
    text: total ~= self.threshold
- id: m-e87b163203
  operator: custom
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
