-- Sorted by points.
return {
  { id = 1, points = 20, items = { { id = "potion", count = 2 } } },
  { id = 2, points = 60, items = { { id = "ore", count = 5 }, { id = "potion", count = 3 } } },
  { id = 3, points = 80, pass_only = true, items = { { id = "crystal", count = 4 } } },
  { id = 4, points = 100, items = { { id = "summon_scroll", count = 1 }, { id = "ore", count = 12 } } },
}
