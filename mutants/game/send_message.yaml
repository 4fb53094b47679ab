# Written by `evalsuite bench`. Rulings refer to these ids.
format: 1
fingerprint: 7b57327ead2cf2daf4f8c475b6fde6d9fa0742ce7fdba921d04d45f57141c1df
code: |
  return function(player, request)
  local channel = config.get("chat_channel", request.channel or "world")
  local text = type(request.text) == "string" and trim(request.text) or ""
  if not channel or text == "" then
  return nil, E.BAD_REQUEST
  end
  if length(text) > channel.max_chars then
  return nil, E.TOO_LONG
  end
  if player.level < channel.min_level and (player.vip or 0) < 1 then
  return nil, E.LEVEL_TOO_LOW
  end
  local now = clock.now()
  if player.chat.muted_until and now < player.chat.muted_until then
  return nil, E.MUTED
  end
  local last = player.chat[channel.id]
  if last and now - last.at < channel.cooldown * (text == last.text and 4 or 1) then
  return nil, E.TOO_FAST
  end
  local room = channel.id
  if channel.id == "guild" then
  if not player.guild_id then
  return nil, E.NO_GUILD
  end
  room = "guild:" .. player.guild_id
  elseif channel.id == "whisper" then
  local target = players.find(request.to)
  if not target then
  return nil, E.OFFLINE
  end
  if (target.chat.blocked or {})[player.id] then
  return nil, E.BLOCKED
  end
  room = "player:" .. target.id
  end
  local sent_today = last and calendar.day_of(last.at) == calendar.day_of(now) and last.count or 0
  if channel.free_per_day and sent_today >= channel.free_per_day and not bag.take(player, "horn", 1) then
  return nil, E.LIMIT_REACHED
  end
  player.chat[channel.id] = { at = now, text = text, count = sent_today + 1 }
  local shown = rpc.call("filter", "clean", text) or text
  push.to_room(room, "chat", { from = player.id, text = shown, at = now })
  event.emit("action", player, "chat")
  log.debug("chat", player.id, room)
  return { text = shown }
  end
planting: 0
mutants:
- id: m-1714dbc578
  operator: usual-value
  line: 26
  diff: |
    - local text = type(request.text) == "string" and trim(request.text) or ""
    + local text = type("hi") == "string" and trim(request.text) or ""
  edits:
  - token: 25
    action: replace
    count: 3
    text: '"hi"'
- id: m-7ba08b32bd
  operator: clause-added
  line: 27
  diff: |
    - if not channel or text == "" then
    + if (not channel or text == "") and (player.vip or 0) < 1 then
  edits:
  - token: 41
    action: insert-before
    count: 0
    text: (
  - token: 46
    action: insert-after
    count: 0
    text: ) and (player.vip or 0) < 1
- id: m-7d432b49df
  operator: custom
  kind: input-misread
  note: utf8.len returns nil for malformed UTF-8, so a message cut in the middle of a character raises an error.
  model: claude
  line: 30
  diff: |
    - if length(text) > channel.max_chars then
    + if utf8.len(text) > channel.max_chars then
  edits:
  - token: 56
    action: replace
    count: 4
    text: utf8.len(text)
- id: m-ed59aa3ec7
  operator: usual-value
  line: 30
  diff: |
    - if length(text) > channel.max_chars then
    + if length(text) > 60 then
  edits:
  - token: 61
    action: replace
    count: 3
    text: '60'
- id: m-92281a4a03
  operator: usual-value
  line: 33
  diff: |
    - if player.level < channel.min_level and (player.vip or 0) < 1 then
    + if player.level < 12 and (player.vip or 0) < 1 then
  edits:
  - token: 77
    action: replace
    count: 3
    text: '12'
- id: m-193544b2f8
  operator: sibling-field
  line: 33
  diff: |
    - if player.level < channel.min_level and (player.vip or 0) < 1 then
    + if player.level < channel.min_level and (player.level or 0) < 1 then
  edits:
  - token: 82
    action: replace
    count: 3
    text: player.level
- id: m-1e390c60fb
  operator: order-to-equality
  line: 33
  diff: |
    - if player.level < channel.min_level and (player.vip or 0) < 1 then
    + if player.level < channel.min_level and (player.vip or 0) ~= 1 then
  edits:
  - token: 88
    action: replace
    count: 1
    text: ~=
- id: m-d292a08d5d
  operator: clause-added
  line: 37
  diff: |
    - if player.chat.muted_until and now < player.chat.muted_until then
    + if player.chat.muted_until and now < player.chat.muted_until and not (player.level < channel.min_level) then
  edits:
  - token: 119
    action: insert-after
    count: 0
    text: ' and not (player.level < channel.min_level)'
- id: m-3c219e2323
  operator: custom
  kind: effect-before-guard
  note: A horn is taken before the cooldown and the guild are checked.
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
- id: m-0755a8a741
  operator: custom
  kind: special-case-added
  note: The longer cooldown for repeats is dropped at the daily reset, along with the count.
  model: claude
  line: 41
  diff: |
    - if last and now - last.at < channel.cooldown * (text == last.text and 4 or 1) then
    + if last and now - last.at < channel.cooldown * (text == last.text and calendar.day_of(last.at) == calendar.day_of(now) and 4 or 1) then
  edits:
  - token: 153
    action: replace
    count: 5
    text: text == last.text and calendar.day_of(last.at) == calendar.day_of(now)
- id: m-7d74722ab8
  operator: usual-value
  line: 41
  diff: |
    - if last and now - last.at < channel.cooldown * (text == last.text and 4 or 1) then
    + if last and now - last.at < channel.cooldown * ("hi" == last.text and 4 or 1) then
  edits:
  - token: 153
    action: replace
    count: 1
    text: '"hi"'
- id: m-cbc71cac61
  operator: custom
  kind: related-variable
  note: A repeat is recognised by the raw text and not the cleaned one.
  line: 41
  diff: |
    - if last and now - last.at < channel.cooldown * (text == last.text and 4 or 1) then
    + if last and now - last.at < channel.cooldown * (request.text == last.text and 4 or 1) then
  edits:
  - token: 153
    action: replace
    count: 5
    text: request.text == last.text
- id: m-0a407489bd
  operator: usual-value
  line: 45
  diff: |
    - local room = channel.id
    + local room = "world"
  edits:
  - token: 174
    action: replace
    count: 3
    text: '"world"'
- id: m-3457d478a4
  operator: clause-added
  line: 47
  diff: |
    - if not player.guild_id then
    + if not player.guild_id and not player.chat.muted_until then
  edits:
  - token: 188
    action: insert-after
    count: 0
    text: ' and not player.chat.muted_until'
- id: m-8ff9354f85
  operator: clause-added
  line: 47
  diff: |
    - if not player.guild_id then
    + if not player.guild_id or player.chat.muted_until then
  edits:
  - token: 188
    action: insert-after
    count: 0
    text: ' or player.chat.muted_until'
- id: m-85d32e32dd
  operator: clause-added
  line: 56
  diff: |
    - if (target.chat.blocked or {})[player.id] then
    + if (target.chat.blocked or {})[player.id] and not last then
  edits:
  - token: 248
    action: insert-after
    count: 0
    text: ' and not last'
- id: m-4cc21a1c9d
  operator: custom
  kind: wrong-clock
  note: Weekdays are compared instead of days, so a player returning exactly a week later inherits the old count.
  model: claude
  line: 62
  diff: |
    - local sent_today = last and calendar.day_of(last.at) == calendar.day_of(now) and last.count or 0
    + local sent_today = last and calendar.weekday(calendar.day_of(last.at)) == calendar.weekday(calendar.day_of(now)) and last.count or 0
  edits:
  - token: 270
    action: replace
    count: 15
    text: calendar.weekday(calendar.day_of(last.at)) == calendar.weekday(calendar.day_of(now))
- id: m-59ba1b07d8
  operator: custom
  kind: wrong-clock
  note: The allowance turns over in the player's own zone instead of the realm's.
  model: claude
  line: 62
  diff: |
    - local sent_today = last and calendar.day_of(last.at) == calendar.day_of(now) and last.count or 0
    + local sent_today = last and calendar.day_of(last.at + (player.utc_offset or 0)) == calendar.day_of(now + (player.utc_offset or 0)) and last.count or 0
  edits:
  - token: 270
    action: replace
    count: 15
    text: calendar.day_of(last.at + (player.utc_offset or 0)) == calendar.day_of(now + (player.utc_offset or 0))
- id: m-075873617a
  operator: order-to-equality
  line: 63
  diff: |
    - if channel.free_per_day and sent_today >= channel.free_per_day and not bag.take(player, "horn", 1) then
    + if channel.free_per_day and sent_today == channel.free_per_day and not bag.take(player, "horn", 1) then
  edits:
  - token: 297
    action: replace
    count: 1
    text: ==
- id: m-1072b1f1f3
  operator: clause-added
  line: 63
  diff: |
    - if channel.free_per_day and sent_today >= channel.free_per_day and not bag.take(player, "horn", 1) then
    + if channel.free_per_day and sent_today >= channel.free_per_day and not bag.take(player, "horn", 1) and not (channel.id == "guild") then
  edits:
  - token: 312
    action: insert-after
    count: 0
    text: ' and not (channel.id == "guild")'
- id: m-864dc51501
  operator: neighbour-field-cleared
  line: 67
  diff: |2
      player.chat[channel.id] = { at = now, text = text, count = sent_today + 1 }
    + player.chat.muted_until = nil
  edits:
  - token: 344
    action: insert-after
    count: 0
    text: ' player.chat.muted_until = nil'
- id: m-9cf8b76024
  operator: neighbour-field-cleared
  line: 67
  diff: |2
      player.chat[channel.id] = { at = now, text = text, count = sent_today + 1 }
    + player.vip = nil
  edits:
  - token: 344
    action: insert-after
    count: 0
    text: ' player.vip = nil'
- id: m-cbd3a692a3
  operator: custom
  kind: zero-taken-for-nil
  note: An empty answer from the filter is taken for an outage, so a wholly removed message goes out uncensored.
  model: claude
  line: 68
  diff: |
    - local shown = rpc.call("filter", "clean", text) or text
    + local shown = rpc.call("filter", "clean", text)
    + if not shown or shown == "" then
    +   shown = text
    + end
  edits:
  - token: 345
    action: replace
    count: 15
    text: local shown = rpc.call("filter", "clean", text) if not shown or shown == "" then shown = text end
- id: m-eaa940d2f4
  operator: custom
  kind: stale-value
  note: A repeated message reuses the stored text as if it were already cleaned, so it goes out unfiltered.
  model: claude
  line: 68
  diff: |
    - local shown = rpc.call("filter", "clean", text) or text
    + local shown = last and last.text == text and last.text or rpc.call("filter", "clean", text) or text
  edits:
  - token: 348
    action: replace
    count: 10
    text: last and last.text == text and last.text or rpc.call("filter", "clean", text)
- id: m-d9d39ae831
  operator: string-changed
  line: 68
  diff: |
    - local shown = rpc.call("filter", "clean", text) or text
    + local shown = rpc.call("filte", "clean", text) or text
  edits:
  - token: 352
    action: replace
    count: 1
    text: '"filte"'
- id: m-f567538b11
  operator: usual-value
  line: 68
  diff: |
    - local shown = rpc.call("filter", "clean", text) or text
    + local shown = rpc.call("filter", "clean", text) or "hi"
  edits:
  - token: 359
    action: replace
    count: 1
    text: '"hi"'
proposed:
- id: m-eaa940d2f4
  operator: custom
  kind: stale-value
  note: A repeated message reuses the stored text as if it were already cleaned, so it goes out unfiltered.
  model: claude
  line: 68
  diff: |
    - local shown = rpc.call("filter", "clean", text) or text
    + local shown = last and last.text == text and last.text or rpc.call("filter", "clean", text) or text
  edits:
  - token: 348
    action: replace
    count: 10
    text: last and last.text == text and last.text or rpc.call("filter", "clean", text)
- id: m-59ba1b07d8
  operator: custom
  kind: wrong-clock
  note: The allowance turns over in the player's own zone instead of the realm's.
  model: claude
  line: 62
  diff: |
    - local sent_today = last and calendar.day_of(last.at) == calendar.day_of(now) and last.count or 0
    + local sent_today = last and calendar.day_of(last.at + (player.utc_offset or 0)) == calendar.day_of(now + (player.utc_offset or 0)) and last.count or 0
  edits:
  - token: 270
    action: replace
    count: 15
    text: calendar.day_of(last.at + (player.utc_offset or 0)) == calendar.day_of(now + (player.utc_offset or 0))
- id: m-cbd3a692a3
  operator: custom
  kind: zero-taken-for-nil
  note: An empty answer from the filter is taken for an outage, so a wholly removed message goes out uncensored.
  model: claude
  line: 68
  diff: |
    - local shown = rpc.call("filter", "clean", text) or text
    + local shown = rpc.call("filter", "clean", text)
    + if not shown or shown == "" then
    +   shown = text
    + end
  edits:
  - token: 345
    action: replace
    count: 15
    text: local shown = rpc.call("filter", "clean", text) if not shown or shown == "" then shown = text end
- id: m-0755a8a741
  operator: custom
  kind: special-case-added
  note: The longer cooldown for repeats is dropped at the daily reset, along with the count.
  model: claude
  line: 41
  diff: |
    - if last and now - last.at < channel.cooldown * (text == last.text and 4 or 1) then
    + if last and now - last.at < channel.cooldown * (text == last.text and calendar.day_of(last.at) == calendar.day_of(now) and 4 or 1) then
  edits:
  - token: 153
    action: replace
    count: 5
    text: text == last.text and calendar.day_of(last.at) == calendar.day_of(now)
- id: m-7d432b49df
  operator: custom
  kind: input-misread
  note: utf8.len returns nil for malformed UTF-8, so a message cut in the middle of a character raises an error.
  model: claude
  line: 30
  diff: |
    - if length(text) > channel.max_chars then
    + if utf8.len(text) > channel.max_chars then
  edits:
  - token: 56
    action: replace
    count: 4
    text: utf8.len(text)
- id: m-4cc21a1c9d
  operator: custom
  kind: wrong-clock
  note: Weekdays are compared instead of days, so a player returning exactly a week later inherits the old count.
  model: claude
  line: 62
  diff: |
    - local sent_today = last and calendar.day_of(last.at) == calendar.day_of(now) and last.count or 0
    + local sent_today = last and calendar.weekday(calendar.day_of(last.at)) == calendar.weekday(calendar.day_of(now)) and last.count or 0
  edits:
  - token: 270
    action: replace
    count: 15
    text: calendar.weekday(calendar.day_of(last.at)) == calendar.weekday(calendar.day_of(now))
harmless:
- id: m-697a18304c
  operator: custom
  kind: refactoring
  note: The check for a VIP has no default.
  line: 33
  diff: |
    - if player.level < channel.min_level and (player.vip or 0) < 1 then
    + if player.level < channel.min_level and not (player.vip and player.vip >= 1) then
  edits:
  - token: 81
    action: replace
    count: 9
    text: not (player.vip and player.vip >= 1)
- id: m-af73b5789a
  operator: custom
  kind: refactoring
  note: The room's name is built with `table.concat`.
  line: 59
  diff: |
    - room = "player:" .. target.id
    + room = table.concat({ "player", target.id }, ":")
  edits:
  - token: 257
    action: replace
    count: 7
    text: room = table.concat({ "player", target.id }, ":")
retired:
- m-37a4721a1f
- m-f7ec7c9203
- m-99cea5ef93
- m-700969f6fd
- m-dd9d4829fa
- m-75ac643c5d
- m-7f7c76c550
- m-4ef29cb6c5
- m-e32b7f1f05
- m-0c93f9bf4b
- m-c89e0779f5
- m-7c6548aa2e
- m-323cb3c65d
- m-39ab46364c
- m-bb6c7acd6a
- m-8f8d7ea6ad
- m-e99fb06947
- m-34387257fc
- m-5c420d214d
- m-afff31b53f
calibration:
- 0b4df69ded9f186cc8a454c085648a46d45ea46ca1181ebef4ba849a5c30e751
- 4003db932350606e218bb999f4a198b612cf66b689288558de6c6a61be3f5158
- 5f5e92a4410fe07b49bccb3f2a04f7307f0d046b761c0f60f4b2b4ddac72af14
- 949d617dfed8e21e8278ff0b4f815b1a7156b550e683f217b7b955662ebcc8b3
- 968a287e513a5b0b8e9417fe258e694c7341fb62e9f78f53a18e9ba15e0b180d
- a707a9521918ede7f52d460b4422be4ace817f0ac922c4a5eb11c2b960930ec5
- afb2f86bd8090f3697c8a2a4b833062deb3d331ffa0961ef8a79e5b11323cc6c
- e0ebad0c50f5b473ed4f6e9efeb28364a816ae1ad37729476bdc1150705dc2cc
