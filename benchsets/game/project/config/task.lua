-- mode "best" keeps the highest single value; otherwise values add up.
return {
  { id = 101, trigger = "kill", subject = "wolf", goal = 5, next = 102 },
  { id = 102, trigger = "kill", goal = 20, next = 103, auto_claim = true, items = { { id = "potion", count = 2 } } },
  { id = 103, trigger = "combo", mode = "best", goal = 30, items = { { id = "ore", count = 15 } } },
  { id = 201, trigger = "stage_clear", goal = 3, daily = true, activity = 20 },
  { id = 202, trigger = "chat", goal = 1, daily = true, activity = 10, auto_claim = true },
  { id = 203, trigger = "kill", goal = 50, daily = true, activity = 30 },
  { id = 204, trigger = "sign_in", goal = 1, daily = true, activity = 40 },
  { id = 301, trigger = "kill", subject = "bandit_chief", goal = 1, time_limit = 1800, activity = 25 },
}
