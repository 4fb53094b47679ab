-- A campaign starts at a fixed time (`start_at`) or on a day of the realm's life (`realm_day`,
-- where the opening day is 1). `hours` are on the realm's wall clock and may span midnight.
return {
  { id = "story", realm_day = 1, days = 36500 },
  { id = "launch_rush", realm_day = 3, days = 5, claim_days = 2 },
  { id = "night_raid", realm_day = 8, days = 2, every_days = 7, hours = { from = 22, to = 2 } },
  { id = "harvest", start_at = 1727730000, days = 10, claim_days = 3, hours = { from = 12, to = 20 } },
}
