-- One row for each day of the cycle. From vip level `double_vip` the reward is doubled.
return {
  { id = 1, item = "potion", count = 3 },
  { id = 2, item = "ore", count = 10, double_vip = 1 },
  { id = 3, item = "sweep_ticket", count = 4 },
  { id = 4, item = "ore", count = 25, double_vip = 3 },
  { id = 5, item = "streak_saver", count = 1 },
  { id = 6, item = "potion", count = 8, double_vip = 5 },
  { id = 7, item = "summon_scroll", count = 2 },
}
