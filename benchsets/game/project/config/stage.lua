return {
  { id = 11, campaign = "story", stamina = 6, gold = 100, exp = 30, par_time = 90, first_gems = 20 },
  { id = 12, campaign = "story", stamina = 6, gold = 155, exp = 45, par_time = 120, first_gems = 30,
    after = 11, min_level = 5 },
  { id = 13, campaign = "story", stamina = 12, gold = 400, exp = 80, par_time = 180, first_gems = 50,
    after = 12, min_level = 10, elite = true, daily_limit = 3, team_size = 3 },
  { id = 91, campaign = "night_raid", stamina = 15, gold = 900, exp = 120, par_time = 240,
    min_level = 20, daily_limit = 1 },
}
