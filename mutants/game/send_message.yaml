# Written by `evalsuite bench inject`. Rulings refer to these ids.
format: 1
fingerprint: 7b57327ead2cf2daf4f8c475b6fde6d9fa0742ce7fdba921d04d45f57141c1df
planting: 0
mutants:
- id: m-37a4721a1f
  operator: logic-swapped
  line: 25
  diff: |
    - local channel = config.get("chat_channel", request.channel or "world")
    + local channel = config.get("chat_channel", request.channel and "world")
  edits:
  - token: 17
    action: replace
    count: 1
    text: and
- id: m-f7ec7c9203
  operator: comparison-boundary
  line: 30
  diff: |
    - if length(text) > channel.max_chars then
    + if length(text) >= channel.max_chars then
  edits:
  - token: 60
    action: replace
    count: 1
    text: '>='
- id: m-99cea5ef93
  operator: guard-removed
  line: 33
  diff: |
    - if player.level < channel.min_level and (player.vip or 0) < 1 then
    -   return nil, E.LEVEL_TOO_LOW
    - end
    + do end
  edits:
  - token: 72
    action: replace
    count: 26
    text: do end
- id: m-700969f6fd
  operator: comparison-negated
  line: 37
  diff: |
    - if player.chat.muted_until and now < player.chat.muted_until then
    + if player.chat.muted_until and now >= player.chat.muted_until then
  edits:
  - token: 114
    action: replace
    count: 1
    text: '>='
- id: m-dd9d4829fa
  operator: arithmetic-swapped
  line: 41
  diff: |
    - if last and now - last.at < channel.cooldown * (text == last.text and 4 or 1) then
    + if last and now - last.at < channel.cooldown / (text == last.text and 4 or 1) then
  edits:
  - token: 151
    action: replace
    count: 1
    text: /
- id: m-75ac643c5d
  operator: write-removed
  line: 50
  diff: |
    - room = "guild:" .. player.guild_id
    + do end
  edits:
  - token: 197
    action: replace
    count: 7
    text: do end
- id: m-7f7c76c550
  operator: not-dropped
  line: 53
  diff: |
    - if not target then
    + if target then
  edits:
  - token: 223
    action: replace
    count: 1
    text: ''
- id: m-4ef29cb6c5
  operator: default-dropped
  line: 56
  diff: |
    - if (target.chat.blocked or {})[player.id] then
    + if (target.chat.blocked)[player.id] then
  edits:
  - token: 240
    action: replace
    count: 3
    text: ''
- id: m-e32b7f1f05
  operator: not-dropped
  line: 63
  diff: |
    - if channel.free_per_day and sent_today >= channel.free_per_day and not bag.take(player, "horn", 1) then
    + if channel.free_per_day and sent_today >= channel.free_per_day and bag.take(player, "horn", 1) then
  edits:
  - token: 302
    action: replace
    count: 1
    text: ''
- id: m-0c93f9bf4b
  operator: arithmetic-swapped
  line: 67
  diff: |
    - player.chat[channel.id] = { at = now, text = text, count = sent_today + 1 }
    + player.chat[channel.id] = { at = now, text = text, count = sent_today - 1 }
  edits:
  - token: 342
    action: replace
    count: 1
    text: '-'
- id: m-c89e0779f5
  operator: number-off-by-one
  line: 67
  diff: |
    - player.chat[channel.id] = { at = now, text = text, count = sent_today + 1 }
    + player.chat[channel.id] = { at = now, text = text, count = sent_today + 2 }
  edits:
  - token: 343
    action: replace
    count: 1
    text: '2'
- id: m-7c6548aa2e
  operator: call-removed
  line: 70
  diff: |
    - event.emit("action", player, "chat")
    + if false then event.emit("action", player, "chat") end
  edits:
  - token: 384
    action: insert-before
    count: 0
    text: 'if false then '
  - token: 393
    action: insert-after
    count: 0
    text: ' end'
- id: m-cbc71cac61
  operator: custom
  line: 41
  diff: |
    - if last and now - last.at < channel.cooldown * (text == last.text and 4 or 1) then
    + if last and now - last.at < channel.cooldown * (request.text == last.text and 4 or 1) then
  edits:
  - token: 153
    action: replace
    count: 5
    text: request.text == last.text
- id: m-3c219e2323
  operator: custom
  line: 41
  diff: |
    - if last and now - last.at < channel.cooldown * (text == last.text and 4 or 1) then
    -   return nil, E.TOO_FAST
    - end
    - local room = channel.id
    - if channel.id == "guild" then
    -   if not player.guild_id then
    -     return nil, E.NO_GUILD
    -   end
    + local sent_today = last and calendar.day_of(last.at) == calendar.day_of(now) and last.count or 0 if channel.free_per_day and sent_today >= channel.free_per_day ...
  edits:
  - token: 139
    action: replace
    count: 182
    text: local sent_today = last and calendar.day_of(last.at) == calendar.day_of(now) and last.count or 0 if channel.free_per_day and sent_today >= channel.free_per_day and not bag.take(player, "horn", 1) then return nil, E.LIMIT_REACHED end if last and now - last.at < channel.cooldown * (text == last.text and 4 or 1) then return nil, E.TOO_FAST end local room = channel.id if channel.id == "guild" then if not player.guild_id then return nil, E.NO_GUILD end room = "guild:" .. player.guild_id elseif channel.id == "whisper" then local target = players.find(request.to) if not target then return nil, E.OFFLINE end if (target.chat.blocked or {})[player.id] then return nil, E.BLOCKED end room = "player:" .. target.id end
