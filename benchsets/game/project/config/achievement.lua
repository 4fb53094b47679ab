-- `legacy_bit` is the achievement's place in the bit mask of old saves, counted from 0.
return {
  { id = "hunter", group = "combat", stat = "kills", legacy_bit = 0, legacy_stat = "killNum",
    tiers = { { goal = 10, points = 5 }, { goal = 100, points = 10 }, { goal = 1000, points = 25 } } },
  { id = "duelist", group = "combat", stat = "duels_won", legacy_bit = 1, legacy_stat = "pvpWin",
    tiers = { { goal = 1, points = 5 }, { goal = 50, points = 20 } } },
  { id = "founder", group = "account", stat = "beta_days", legacy_bit = 2, retired = true,
    tiers = { { goal = 7, points = 30 } } },
  { id = "veteran", group = "account", stat = "hours_played", legacy_bit = 4, legacy_stat = "onlineSec",
    legacy_unit = 3600, tiers = { { goal = 24, points = 10 }, { goal = 500, points = 40 } } },
  { id = "wanderer", group = "world", stat = "secrets_found", hidden = true,
    tiers = { { goal = 3, points = 15 }, { goal = 12, points = 35 } } },
}
