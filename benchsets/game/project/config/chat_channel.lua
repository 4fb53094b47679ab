return {
  { id = "world", min_level = 12, cooldown = 15, max_chars = 60, free_per_day = 5 },
  { id = "guild", min_level = 1, cooldown = 2, max_chars = 120 },
  { id = "whisper", min_level = 5, cooldown = 1, max_chars = 120 },
}
