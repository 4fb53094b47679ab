-- Income per hour, by the chapter that the player has reached.
return {
  { id = 1, gold = 600, exp = 90 },
  { id = 2, gold = 1000, exp = 200, drop = "ore" },
  { id = 3, gold = 1750, exp = 320, drop = "crystal" },
}
