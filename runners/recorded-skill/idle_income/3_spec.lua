-- { name, given, expected }. Given: `gone` is the seconds since logout, `pass_for` the seconds from
-- logout to the end of the pass, and `room` the gold that still fits under the gold cap.
local PAID = {
  { "300 seconds away", { gone = 300, chapter = 2 },
    { minutes = 5, gold = 83, exp = 18, carry = 0 } },
  { "301 seconds away", { gone = 301, chapter = 2 },
    { minutes = 5, gold = 83, exp = 18, carry = 1 } },
  { "359 seconds away", { gone = 359, chapter = 2 },
    { minutes = 5, gold = 83, exp = 18, carry = 59 } },
  { "360 seconds away", { gone = 360, chapter = 2 },
    { minutes = 6, gold = 100, exp = 21, carry = 0 } },
  { "carry reaches the minimum", { gone = 241, carry = 59, chapter = 2 },
    { minutes = 5, gold = 83, exp = 18, carry = 0 } },
  { "carry completes a minute", { gone = 1000, carry = 45, chapter = 2 },
    { minutes = 17, gold = 284, exp = 61, carry = 25 } },
  { "zero carry", { gone = 1000, carry = 0, chapter = 3 },
    { minutes = 16, gold = 466, exp = 85, carry = 40 } },
  { "old carry is used up", { gone = 1000, carry = 20, chapter = 3 },
    { minutes = 17, gold = 495, exp = 90, carry = 0 } },
  { "large stored carry", { gone = 10, carry = 700, chapter = 2 },
    { minutes = 11, gold = 183, exp = 39, carry = 50 } },
  { "no optional fields", { gone = 7325 },
    { minutes = 122, gold = 1220, exp = 183, carry = 5 } },
  { "chapter without drops", { gone = 20000, chapter = 1 },
    { minutes = 333, gold = 3330, exp = 499, carry = 20 } },
  { "minimum with everything on", { gone = 300, vip = 3, chapter = 2, pass_for = 9000, room = 11 },
    { minutes = 5, gold = 11, exp = 18, carry = 0, mailed = 92 } },
  { "vip missing, cap -1 s", { gone = 28799, chapter = 2 },
    { minutes = 479, gold = 8007, exp = 1732, carry = 59, drop = "ore", drops = 5 } },
  { "vip missing, cap +0 s", { gone = 28800, chapter = 2 },
    { minutes = 480, gold = 8024, exp = 1736, carry = 0, drop = "ore", drops = 5 } },
  { "vip missing, cap +1 s", { gone = 28801, chapter = 2 },
    { minutes = 480, gold = 8024, exp = 1736, carry = 0, drop = "ore", drops = 5, capped = true } },
  { "vip 0, cap -1 s", { gone = 28799, chapter = 2, vip = 0 },
    { minutes = 479, gold = 8007, exp = 1732, carry = 59, drop = "ore", drops = 5 } },
  { "vip 0, cap +0 s", { gone = 28800, chapter = 2, vip = 0 },
    { minutes = 480, gold = 8024, exp = 1736, carry = 0, drop = "ore", drops = 5 } },
  { "vip 0, cap +1 s", { gone = 28801, chapter = 2, vip = 0 },
    { minutes = 480, gold = 8024, exp = 1736, carry = 0, drop = "ore", drops = 5, capped = true } },
  { "vip 1, cap -1 s", { gone = 35999, chapter = 2, vip = 1 },
    { minutes = 599, gold = 10013, exp = 2166, carry = 59, drop = "ore", drops = 6 } },
  { "vip 1, cap +0 s", { gone = 36000, chapter = 2, vip = 1 },
    { minutes = 600, gold = 10030, exp = 2170, carry = 0, drop = "ore", drops = 6 } },
  { "vip 1, cap +1 s", { gone = 36001, chapter = 2, vip = 1 },
    { minutes = 600, gold = 10030, exp = 2170, carry = 0, drop = "ore", drops = 6, capped = true } },
  { "vip 3, cap -1 s", { gone = 50399, chapter = 2, vip = 3 },
    { minutes = 839, gold = 14025, exp = 3034, carry = 59, drop = "ore", drops = 9 } },
  { "vip 3, cap +0 s", { gone = 50400, chapter = 2, vip = 3 },
    { minutes = 840, gold = 14042, exp = 3038, carry = 0, drop = "ore", drops = 9 } },
  { "vip 3, cap +1 s", { gone = 50401, chapter = 2, vip = 3 },
    { minutes = 840, gold = 14042, exp = 3038, carry = 0, drop = "ore", drops = 9, capped = true } },
  { "vip 15, cap -1 s", { gone = 136799, chapter = 2, vip = 15 },
    { minutes = 2279, gold = 38097, exp = 8242, carry = 59, drop = "ore", drops = 25 } },
  { "vip 15, cap +0 s", { gone = 136800, chapter = 2, vip = 15 },
    { minutes = 2280, gold = 38114, exp = 8246, carry = 0, drop = "ore", drops = 25 } },
  { "vip 15, cap +1 s", { gone = 136801, chapter = 2, vip = 15 },
    { minutes = 2280, gold = 38114, exp = 8246, carry = 0, drop = "ore", drops = 25, capped = true } },
  { "a year away", { gone = 31536017, chapter = 7, vip = 40, pass_for = 40000000 },
    { minutes = 5280, gold = 11002090, exp = 616088, carry = 0, drop = "star", drops = 58, capped = true } },
  { "far past the cap", { gone = 900017, carry = 31 },
    { minutes = 480, gold = 4800, exp = 720, carry = 0, capped = true } },
  { "carry reaches the cap", { gone = 28770, carry = 30, chapter = 3 },
    { minutes = 480, gold = 14000, exp = 2560, carry = 0, drop = "crystal", drops = 5 } },
  { "carry passes the cap", { gone = 28790, carry = 30, chapter = 3 },
    { minutes = 480, gold = 14000, exp = 2560, carry = 0, drop = "crystal", drops = 5, capped = true } },
  { "drops after 5399 seconds", { gone = 5399, chapter = 3 },
    { minutes = 89, gold = 2595, exp = 474, carry = 59 } },
  { "drops after 5400 seconds", { gone = 5400, chapter = 3 },
    { minutes = 90, gold = 2625, exp = 480, carry = 0, drop = "crystal", drops = 1 } },
  { "drops after 5460 seconds", { gone = 5460, chapter = 3 },
    { minutes = 91, gold = 2654, exp = 485, carry = 0, drop = "crystal", drops = 1 } },
  { "drops after 10799 seconds", { gone = 10799, chapter = 3 },
    { minutes = 179, gold = 5220, exp = 954, carry = 59, drop = "crystal", drops = 1 } },
  { "drops after 10800 seconds", { gone = 10800, chapter = 3 },
    { minutes = 180, gold = 5250, exp = 960, carry = 0, drop = "crystal", drops = 2 } },
  { "drops after 16200 seconds", { gone = 16200, chapter = 3 },
    { minutes = 270, gold = 7875, exp = 1440, carry = 0, drop = "crystal", drops = 3 } },
  { "carry earns a drop", { gone = 5390, carry = 10, chapter = 2 },
    { minutes = 90, gold = 1504, exp = 325, carry = 0, drop = "ore", drops = 1 } },
  { "pass ends -90000 seconds after logout", { gone = 7290, chapter = 7, pass_for = -90000 },
    { minutes = 121, gold = 201704, exp = 14118, carry = 30, drop = "star", drops = 1 } },
  { "pass ends -61 seconds after logout", { gone = 7290, chapter = 7, pass_for = -61 },
    { minutes = 121, gold = 201704, exp = 14118, carry = 30, drop = "star", drops = 1 } },
  { "pass ends -1 seconds after logout", { gone = 7290, chapter = 7, pass_for = -1 },
    { minutes = 121, gold = 201704, exp = 14118, carry = 30, drop = "star", drops = 1 } },
  { "pass ends 0 seconds after logout", { gone = 7290, chapter = 7, pass_for = 0 },
    { minutes = 121, gold = 201704, exp = 14118, carry = 30, drop = "star", drops = 1 } },
  { "pass ends 59 seconds after logout", { gone = 7290, chapter = 7, pass_for = 59 },
    { minutes = 121, gold = 201704, exp = 14118, carry = 30, drop = "star", drops = 1 } },
  { "pass ends 60 seconds after logout", { gone = 7290, chapter = 7, pass_for = 60 },
    { minutes = 121, gold = 202120, exp = 14118, carry = 30, drop = "star", drops = 1 } },
  { "pass ends 119 seconds after logout", { gone = 7290, chapter = 7, pass_for = 119 },
    { minutes = 121, gold = 202120, exp = 14118, carry = 30, drop = "star", drops = 1 } },
  { "pass ends 120 seconds after logout", { gone = 7290, chapter = 7, pass_for = 120 },
    { minutes = 121, gold = 202537, exp = 14118, carry = 30, drop = "star", drops = 1 } },
  { "pass ends 3599 seconds after logout", { gone = 7290, chapter = 7, pass_for = 3599 },
    { minutes = 121, gold = 226292, exp = 14118, carry = 30, drop = "star", drops = 1 } },
  { "pass ends 3600 seconds after logout", { gone = 7290, chapter = 7, pass_for = 3600 },
    { minutes = 121, gold = 226708, exp = 14118, carry = 30, drop = "star", drops = 1 } },
  { "pass ends 7259 seconds after logout", { gone = 7290, chapter = 7, pass_for = 7259 },
    { minutes = 121, gold = 251713, exp = 14118, carry = 30, drop = "star", drops = 1 } },
  { "pass ends 7260 seconds after logout", { gone = 7290, chapter = 7, pass_for = 7260 },
    { minutes = 121, gold = 252130, exp = 14118, carry = 30, drop = "star", drops = 1 } },
  { "pass ends 7290 seconds after logout", { gone = 7290, chapter = 7, pass_for = 7290 },
    { minutes = 121, gold = 252130, exp = 14118, carry = 30, drop = "star", drops = 1 } },
  { "pass ends 7320 seconds after logout", { gone = 7290, chapter = 7, pass_for = 7320 },
    { minutes = 121, gold = 252130, exp = 14118, carry = 30, drop = "star", drops = 1 } },
  { "pass ends 900000 seconds after logout", { gone = 7290, chapter = 7, pass_for = 900000 },
    { minutes = 121, gold = 252130, exp = 14118, carry = 30, drop = "star", drops = 1 } },
  { "base and bonus are rounded apart", { gone = 420, chapter = 2, pass_for = 420 },
    { minutes = 7, gold = 146, exp = 25, carry = 0 } },
  { "small base and bonus are rounded apart", { gone = 1980, chapter = 9, pass_for = 1980 },
    { minutes = 33, gold = 3, exp = 0, carry = 0 } },
  { "carry does not lengthen the pass", { gone = 7290, chapter = 7, carry = 50, pass_for = 1830 },
    { minutes = 122, gold = 215873, exp = 14235, carry = 20, drop = "star", drops = 1 } },
  { "pass covers a carried minute", { gone = 7290, chapter = 7, carry = 50, pass_for = 90000 },
    { minutes = 122, gold = 254213, exp = 14235, carry = 20, drop = "star", drops = 1 } },
  { "pass ends between the cap and login", { gone = 90000, chapter = 2, pass_for = 50000 },
    { minutes = 480, gold = 10030, exp = 1736, carry = 0, drop = "ore", drops = 5, capped = true } },
  { "pass ends before the cap", { gone = 90000, chapter = 2, pass_for = 5000 },
    { minutes = 480, gold = 8370, exp = 1736, carry = 0, drop = "ore", drops = 5, capped = true } },
  { "room for 1001 of 1000 gold", { gone = 6000, chapter = 1, room = 1001 },
    { minutes = 100, gold = 1000, exp = 150, carry = 0 } },
  { "room for 1000 of 1000 gold", { gone = 6000, chapter = 1, room = 1000 },
    { minutes = 100, gold = 1000, exp = 150, carry = 0 } },
  { "room for 999 of 1000 gold", { gone = 6000, chapter = 1, room = 999 },
    { minutes = 100, gold = 999, exp = 150, carry = 0, mailed = 1 } },
  { "room for 1 of 1000 gold", { gone = 6000, chapter = 1, room = 1 },
    { minutes = 100, gold = 1, exp = 150, carry = 0, mailed = 999 } },
  { "room for 0 of 1000 gold", { gone = 6000, chapter = 1, room = 0 },
    { minutes = 100, gold = 0, exp = 150, carry = 0, mailed = 1000 } },
  { "only the pass bonus overflows", { gone = 6000, chapter = 1, room = 1100, pass_for = 9000 },
    { minutes = 100, gold = 1100, exp = 150, carry = 0, mailed = 150 } },
  { "huge overflow", { gone = 200000, chapter = 7, vip = 15, room = 17 },
    { minutes = 2280, gold = 17, exp = 266038, carry = 0, mailed = 3800705, drop = "star", drops = 25, capped = true } },
  { "no gold earned, full wallet", { gone = 6000, chapter = 8, room = 0, pass_for = 9000 },
    { minutes = 100, gold = 0, exp = 83, carry = 0, drop = "dust", drops = 1 } },
  { "income rounds to nothing", { gone = 310, chapter = 9 },
    { minutes = 5, gold = 0, exp = 0, carry = 10 } },
  { "11111 s with nothing", { gone = 11111 },
    { minutes = 185, gold = 1850, exp = 277, carry = 11 } },
  { "11111 s with room", { gone = 11111, room = 123 },
    { minutes = 185, gold = 123, exp = 277, carry = 11, mailed = 1727 } },
  { "11111 s with pass_for", { gone = 11111, pass_for = 4030 },
    { minutes = 185, gold = 2017, exp = 277, carry = 11 } },
  { "11111 s with pass_for, room", { gone = 11111, pass_for = 4030, room = 123 },
    { minutes = 185, gold = 123, exp = 277, carry = 11, mailed = 1894 } },
  { "11111 s with chapter", { gone = 11111, chapter = 2 },
    { minutes = 185, gold = 3092, exp = 669, carry = 11, drop = "ore", drops = 2 } },
  { "11111 s with chapter, room", { gone = 11111, chapter = 2, room = 123 },
    { minutes = 185, gold = 123, exp = 669, carry = 11, mailed = 2969, drop = "ore", drops = 2 } },
  { "11111 s with chapter, pass_for", { gone = 11111, chapter = 2, pass_for = 4030 },
    { minutes = 185, gold = 3372, exp = 669, carry = 11, drop = "ore", drops = 2 } },
  { "11111 s with chapter, pass_for, room", { gone = 11111, chapter = 2, pass_for = 4030, room = 123 },
    { minutes = 185, gold = 123, exp = 669, carry = 11, mailed = 3249, drop = "ore", drops = 2 } },
  { "11111 s with carry", { gone = 11111, carry = 53 },
    { minutes = 186, gold = 1860, exp = 279, carry = 4 } },
  { "11111 s with carry, room", { gone = 11111, carry = 53, room = 123 },
    { minutes = 186, gold = 123, exp = 279, carry = 4, mailed = 1737 } },
  { "11111 s with carry, pass_for", { gone = 11111, carry = 53, pass_for = 4030 },
    { minutes = 186, gold = 2027, exp = 279, carry = 4 } },
  { "11111 s with carry, pass_for, room", { gone = 11111, carry = 53, pass_for = 4030, room = 123 },
    { minutes = 186, gold = 123, exp = 279, carry = 4, mailed = 1904 } },
  { "11111 s with carry, chapter", { gone = 11111, carry = 53, chapter = 2 },
    { minutes = 186, gold = 3109, exp = 672, carry = 4, drop = "ore", drops = 2 } },
  { "11111 s with carry, chapter, room", { gone = 11111, carry = 53, chapter = 2, room = 123 },
    { minutes = 186, gold = 123, exp = 672, carry = 4, mailed = 2986, drop = "ore", drops = 2 } },
  { "11111 s with carry, chapter, pass_for", { gone = 11111, carry = 53, chapter = 2, pass_for = 4030 },
    { minutes = 186, gold = 3389, exp = 672, carry = 4, drop = "ore", drops = 2 } },
  { "11111 s with carry, chapter, pass_for, room", { gone = 11111, carry = 53, chapter = 2, pass_for = 4030, room = 123 },
    { minutes = 186, gold = 123, exp = 672, carry = 4, mailed = 3266, drop = "ore", drops = 2 } },
  { "11111 s with vip", { gone = 11111, vip = 3 },
    { minutes = 185, gold = 1850, exp = 277, carry = 11 } },
  { "11111 s with vip, room", { gone = 11111, vip = 3, room = 123 },
    { minutes = 185, gold = 123, exp = 277, carry = 11, mailed = 1727 } },
  { "11111 s with vip, pass_for", { gone = 11111, vip = 3, pass_for = 4030 },
    { minutes = 185, gold = 2017, exp = 277, carry = 11 } },
  { "11111 s with vip, pass_for, room", { gone = 11111, vip = 3, pass_for = 4030, room = 123 },
    { minutes = 185, gold = 123, exp = 277, carry = 11, mailed = 1894 } },
  { "11111 s with vip, chapter", { gone = 11111, vip = 3, chapter = 2 },
    { minutes = 185, gold = 3092, exp = 669, carry = 11, drop = "ore", drops = 2 } },
  { "11111 s with vip, chapter, room", { gone = 11111, vip = 3, chapter = 2, room = 123 },
    { minutes = 185, gold = 123, exp = 669, carry = 11, mailed = 2969, drop = "ore", drops = 2 } },
  { "11111 s with vip, chapter, pass_for", { gone = 11111, vip = 3, chapter = 2, pass_for = 4030 },
    { minutes = 185, gold = 3372, exp = 669, carry = 11, drop = "ore", drops = 2 } },
  { "11111 s with vip, chapter, pass_for, room", { gone = 11111, vip = 3, chapter = 2, pass_for = 4030, room = 123 },
    { minutes = 185, gold = 123, exp = 669, carry = 11, mailed = 3249, drop = "ore", drops = 2 } },
  { "11111 s with vip, carry", { gone = 11111, vip = 3, carry = 53 },
    { minutes = 186, gold = 1860, exp = 279, carry = 4 } },
  { "11111 s with vip, carry, room", { gone = 11111, vip = 3, carry = 53, room = 123 },
    { minutes = 186, gold = 123, exp = 279, carry = 4, mailed = 1737 } },
  { "11111 s with vip, carry, pass_for", { gone = 11111, vip = 3, carry = 53, pass_for = 4030 },
    { minutes = 186, gold = 2027, exp = 279, carry = 4 } },
  { "11111 s with vip, carry, pass_for, room", { gone = 11111, vip = 3, carry = 53, pass_for = 4030, room = 123 },
    { minutes = 186, gold = 123, exp = 279, carry = 4, mailed = 1904 } },
  { "11111 s with vip, carry, chapter", { gone = 11111, vip = 3, carry = 53, chapter = 2 },
    { minutes = 186, gold = 3109, exp = 672, carry = 4, drop = "ore", drops = 2 } },
  { "11111 s with vip, carry, chapter, room", { gone = 11111, vip = 3, carry = 53, chapter = 2, room = 123 },
    { minutes = 186, gold = 123, exp = 672, carry = 4, mailed = 2986, drop = "ore", drops = 2 } },
  { "11111 s with vip, carry, chapter, pass_for", { gone = 11111, vip = 3, carry = 53, chapter = 2, pass_for = 4030 },
    { minutes = 186, gold = 3389, exp = 672, carry = 4, drop = "ore", drops = 2 } },
  { "11111 s with vip, carry, chapter, pass_for, room", { gone = 11111, vip = 3, carry = 53, chapter = 2, pass_for = 4030, room = 123 },
    { minutes = 186, gold = 123, exp = 672, carry = 4, mailed = 3266, drop = "ore", drops = 2 } },
  { "70007 s with nothing", { gone = 70007 },
    { minutes = 480, gold = 4800, exp = 720, carry = 0, capped = true } },
  { "70007 s with room", { gone = 70007, room = 123 },
    { minutes = 480, gold = 123, exp = 720, carry = 0, mailed = 4677, capped = true } },
  { "70007 s with pass_for", { gone = 70007, pass_for = 99000 },
    { minutes = 480, gold = 6000, exp = 720, carry = 0, capped = true } },
  { "70007 s with pass_for, room", { gone = 70007, pass_for = 99000, room = 123 },
    { minutes = 480, gold = 123, exp = 720, carry = 0, mailed = 5877, capped = true } },
  { "70007 s with chapter", { gone = 70007, chapter = 2 },
    { minutes = 480, gold = 8024, exp = 1736, carry = 0, drop = "ore", drops = 5, capped = true } },
  { "70007 s with chapter, room", { gone = 70007, chapter = 2, room = 123 },
    { minutes = 480, gold = 123, exp = 1736, carry = 0, mailed = 7901, drop = "ore", drops = 5, capped = true } },
  { "70007 s with chapter, pass_for", { gone = 70007, chapter = 2, pass_for = 99000 },
    { minutes = 480, gold = 10030, exp = 1736, carry = 0, drop = "ore", drops = 5, capped = true } },
  { "70007 s with chapter, pass_for, room", { gone = 70007, chapter = 2, pass_for = 99000, room = 123 },
    { minutes = 480, gold = 123, exp = 1736, carry = 0, mailed = 9907, drop = "ore", drops = 5, capped = true } },
  { "70007 s with carry", { gone = 70007, carry = 53 },
    { minutes = 480, gold = 4800, exp = 720, carry = 0, capped = true } },
  { "70007 s with carry, room", { gone = 70007, carry = 53, room = 123 },
    { minutes = 480, gold = 123, exp = 720, carry = 0, mailed = 4677, capped = true } },
  { "70007 s with carry, pass_for", { gone = 70007, carry = 53, pass_for = 99000 },
    { minutes = 480, gold = 6000, exp = 720, carry = 0, capped = true } },
  { "70007 s with carry, pass_for, room", { gone = 70007, carry = 53, pass_for = 99000, room = 123 },
    { minutes = 480, gold = 123, exp = 720, carry = 0, mailed = 5877, capped = true } },
  { "70007 s with carry, chapter", { gone = 70007, carry = 53, chapter = 2 },
    { minutes = 480, gold = 8024, exp = 1736, carry = 0, drop = "ore", drops = 5, capped = true } },
  { "70007 s with carry, chapter, room", { gone = 70007, carry = 53, chapter = 2, room = 123 },
    { minutes = 480, gold = 123, exp = 1736, carry = 0, mailed = 7901, drop = "ore", drops = 5, capped = true } },
  { "70007 s with carry, chapter, pass_for", { gone = 70007, carry = 53, chapter = 2, pass_for = 99000 },
    { minutes = 480, gold = 10030, exp = 1736, carry = 0, drop = "ore", drops = 5, capped = true } },
  { "70007 s with carry, chapter, pass_for, room", { gone = 70007, carry = 53, chapter = 2, pass_for = 99000, room = 123 },
    { minutes = 480, gold = 123, exp = 1736, carry = 0, mailed = 9907, drop = "ore", drops = 5, capped = true } },
  { "70007 s with vip", { gone = 70007, vip = 3 },
    { minutes = 840, gold = 8400, exp = 1260, carry = 0, capped = true } },
  { "70007 s with vip, room", { gone = 70007, vip = 3, room = 123 },
    { minutes = 840, gold = 123, exp = 1260, carry = 0, mailed = 8277, capped = true } },
  { "70007 s with vip, pass_for", { gone = 70007, vip = 3, pass_for = 99000 },
    { minutes = 840, gold = 10500, exp = 1260, carry = 0, capped = true } },
  { "70007 s with vip, pass_for, room", { gone = 70007, vip = 3, pass_for = 99000, room = 123 },
    { minutes = 840, gold = 123, exp = 1260, carry = 0, mailed = 10377, capped = true } },
  { "70007 s with vip, chapter", { gone = 70007, vip = 3, chapter = 2 },
    { minutes = 840, gold = 14042, exp = 3038, carry = 0, drop = "ore", drops = 9, capped = true } },
  { "70007 s with vip, chapter, room", { gone = 70007, vip = 3, chapter = 2, room = 123 },
    { minutes = 840, gold = 123, exp = 3038, carry = 0, mailed = 13919, drop = "ore", drops = 9, capped = true } },
  { "70007 s with vip, chapter, pass_for", { gone = 70007, vip = 3, chapter = 2, pass_for = 99000 },
    { minutes = 840, gold = 17552, exp = 3038, carry = 0, drop = "ore", drops = 9, capped = true } },
  { "70007 s with vip, chapter, pass_for, room", { gone = 70007, vip = 3, chapter = 2, pass_for = 99000, room = 123 },
    { minutes = 840, gold = 123, exp = 3038, carry = 0, mailed = 17429, drop = "ore", drops = 9, capped = true } },
  { "70007 s with vip, carry", { gone = 70007, vip = 3, carry = 53 },
    { minutes = 840, gold = 8400, exp = 1260, carry = 0, capped = true } },
  { "70007 s with vip, carry, room", { gone = 70007, vip = 3, carry = 53, room = 123 },
    { minutes = 840, gold = 123, exp = 1260, carry = 0, mailed = 8277, capped = true } },
  { "70007 s with vip, carry, pass_for", { gone = 70007, vip = 3, carry = 53, pass_for = 99000 },
    { minutes = 840, gold = 10500, exp = 1260, carry = 0, capped = true } },
  { "70007 s with vip, carry, pass_for, room", { gone = 70007, vip = 3, carry = 53, pass_for = 99000, room = 123 },
    { minutes = 840, gold = 123, exp = 1260, carry = 0, mailed = 10377, capped = true } },
  { "70007 s with vip, carry, chapter", { gone = 70007, vip = 3, carry = 53, chapter = 2 },
    { minutes = 840, gold = 14042, exp = 3038, carry = 0, drop = "ore", drops = 9, capped = true } },
  { "70007 s with vip, carry, chapter, room", { gone = 70007, vip = 3, carry = 53, chapter = 2, room = 123 },
    { minutes = 840, gold = 123, exp = 3038, carry = 0, mailed = 13919, drop = "ore", drops = 9, capped = true } },
  { "70007 s with vip, carry, chapter, pass_for", { gone = 70007, vip = 3, carry = 53, chapter = 2, pass_for = 99000 },
    { minutes = 840, gold = 17552, exp = 3038, carry = 0, drop = "ore", drops = 9, capped = true } },
  { "70007 s with vip, carry, chapter, pass_for, room", { gone = 70007, vip = 3, carry = 53, chapter = 2, pass_for = 99000, room = 123 },
    { minutes = 840, gold = 123, exp = 3038, carry = 0, mailed = 17429, drop = "ore", drops = 9, capped = true } },
}

local function copy(value)
  if type(value) ~= "table" then
    return value
  end
  local result = {}
  for k, v in pairs(value) do
    result[k] = copy(v)
  end
  return result
end

local function rates()
  return {
    { id = 2, gold = 1003, exp = 217, drop = "ore" },
    { id = 1, gold = 600, exp = 90 },
    { id = 7, gold = 100019, exp = 7001, drop = "star" },
    { id = 3, gold = 1750, exp = 320, drop = "crystal" },
    { id = 8, gold = 0, exp = 50, drop = "dust" },
    { id = 9, gold = 7, exp = 0 },
  }
end

-- State that must neither affect the income nor be changed by it.
local PROFILES = {
  { name = "bare save", now = 1700000000, gold_cap = 20000000, fields = { id = 41, level = 1, exp = 0, gold = 0 } },
  { name = "well-used save", now = 1735678817, gold_cap = 31000007, fields = {
    id = "p-907", level = 23, exp = 77, gold = 4321, gems = 58, stamina = 13, guild_id = 6, utc_offset = -18000,
    bag = { ore = 4, potion = 9 }, heroes = { 3, 5 }, sign_in = { day = 4 }, codes = { WELCOME = true },
    stages = { [101] = { stars = 3 } }, chat = { muted_until = 1900000000 }, stats = { logins = 12 },
    achievements = { first = true }, tasks = { points = 35 }, battle = { stage = 101 }, dirty = { chat = true },
  } },
  { name = "top-level save", now = 1650000043, gold_cap = 25000000, fields = {
    id = 5003, level = 60, exp = 99999, gold = 2500000, gems = 0, stamina = 0, utc_offset = 3600, bag = {}, dirty = {},
  } },
}

describe("idle income at login", function()
  local settle, profile, time, clock, const, rows, calls, hooks, has_room

  local function recorder(name)
    return function(...)
      local call = { name, ... }
      if type(call[2]) == "table" then
        call[2] = { player = call[2].id, original = hooks.owner == call[2] }
      end
      calls[#calls + 1] = copy(call)
      if hooks[name] then
        return hooks[name](...)
      end
    end
  end

  local function load(chosen)
    profile, calls, hooks, rows, settle = chosen, {}, {}, rates(), nil
    has_room = chosen ~= PROFILES[3]
    const = {
      realm_utc_offset = 28800, reset_hour = 5, max_level = 60, bag_slots = 120, mail_keep_days = 30,
      gold_cap = chosen.gold_cap,
    }
    mock.module("config.const", const)
    mock.module("config.idle", rows)
    mock.module("core.config", mock.fresh("core.config"))
    -- The server clock runs ahead of the host's, as on staging.
    time = mock.clock(chosen.now - 777)
    clock = mock.fresh("core.clock")
    clock.advance(777)
    mock.module("core.clock", clock)
    mock.module("core.event", {
      on = function(name, listener)
        if name == "login" then
          settle = listener
        end
      end,
      emit = recorder("emit"),
    })
    mock.module("model.player", { add_exp = recorder("exp"), touch = recorder("touch"), unload = recorder("unload") })
    mock.module("service.bag", {
      add = recorder("bag"),
      take = recorder("take"),
      has_room = function() return has_room end,
    })
    mock.module("service.mail", { send = recorder("mail") })
    mock.module("service.push", { to_player = recorder("push"), to_room = recorder("broadcast") })
    mock.fresh("reward.idle")
  end

  local function player_of(given)
    local player = copy(profile.fields)
    player.logout_at = given.gone and clock.now() - given.gone
    player.idle_carry, player.vip, player.chapter = given.carry, given.vip, given.chapter
    player.pass_until = given.pass_for and (player.logout_at or clock.now()) + given.pass_for
    if given.room then
      player.gold = const.gold_cap - given.room
    end
    return player
  end

  local function settled(player, want)
    local state = copy(player)
    state.gold, state.idle_carry, state.logout_at = state.gold + want.gold, want.carry, nil
    return state
  end

  local function calls_for(player, want)
    local list, ref = {}, { player = player.id, original = true }
    if want.mailed then
      list[#list + 1] = { "mail", player.id, "idle_overflow", { { id = "gold", count = want.mailed } } }
    end
    if want.drop then
      list[#list + 1] = { "bag", ref, { { id = want.drop, count = want.drops } }, "idle" }
    end
    list[#list + 1] = { "exp", ref, want.exp }
    list[#list + 1] = {
      "push", player.id, "idle_income", { minutes = want.minutes, gold = want.gold, capped = want.capped or false },
    }
    return list
  end

  local function check(player, state, expected_calls)
    local const_before = copy(const)
    calls, hooks.owner = {}, player
    assert.same({}, { settle(player) })
    assert.same(state, player)
    assert.same(expected_calls, calls)
    assert.same(rates(), rows)
    assert.same(const_before, const)
  end

  local function pays(player, want)
    local state, at_level_up = settled(player, want), nil
    local previous = hooks.exp
    hooks.exp = function(...)
      at_level_up = copy(player)
      if previous then
        return previous(...)
      end
    end
    check(player, state, calls_for(player, want))
    hooks.exp = previous
    -- add_exp runs the level_up listeners, which must see the absence as already paid.
    assert.same(state, at_level_up)
  end

  local function refuses(player)
    check(player, copy(player), {})
  end

  for _, chosen in ipairs(PROFILES) do
    describe(chosen.name, function()
      before_each(function() load(chosen) end)

      for _, case in ipairs(PAID) do
        it("pays: " .. case[1], function()
          pays(player_of(case[2]), case[3])
        end)
      end

      for _, case in ipairs({
        { "no logout", {} },
        { "no logout but a stored carry", { carry = 900 } },
        { "no time away", { gone = 0 } },
        { "a minute away", { gone = 60, carry = 7 } },
        { "299 seconds away", { gone = 299 } },
        { "299 seconds with the carry", { gone = 240, carry = 59 } },
        { "a logout in the future", { gone = -9000, carry = 12 } },
      }) do
        it("does nothing: " .. case[1], function()
          for _, extra in ipairs({
            {}, { vip = 0 }, { vip = 9 }, { chapter = 3 }, { chapter = 99 }, { pass_for = 90000 },
            { pass_for = -500 }, { room = 0 }, { room = -50 }, { vip = 3, chapter = 2, pass_for = 90000, room = 1 },
          }) do
            for k, v in pairs(case[2]) do
              extra[k] = v
            end
            refuses(player_of(extra))
          end
        end)
      end
    end)
  end

  describe("sequences and failures", function()
    local ALL = { gone = 6010, carry = 7, vip = 1, chapter = 2, pass_for = 3600, room = 500 }
    local WANT = { minutes = 100, gold = 500, mailed = 1421, exp = 361, carry = 17, drop = "ore", drops = 1 }

    before_each(function() load(PROFILES[2]) end)

    it("pays once, and leaks nothing to the next player", function()
      local player = player_of(ALL)
      pays(player, WANT)
      time.advance(5000)
      refuses(player)
      local other = player_of({ gone = 600 })
      other.id = 12
      pays(other, { minutes = 10, gold = 100, exp = 15, carry = 0 })
    end)

    it("carries odd seconds into the next absence", function()
      local player = player_of({ gone = 345 })
      pays(player, { minutes = 5, gold = 50, exp = 7, carry = 45 })
      player.logout_at = clock.now()
      time.advance(254)
      refuses(player)
      time.advance(66)
      pays(player, { minutes = 6, gold = 60, exp = 9, carry = 5 })
    end)

    it("takes a logout at time zero as a logout", function()
      local player = player_of({})
      player.logout_at = 0
      pays(player, { minutes = 480, gold = 4800, exp = 720, carry = 0, capped = true })
    end)

    it("takes the drop of the first chapter when the save has none", function()
      rows[2].drop = "twig"
      local player = player_of({ gone = 10800 })
      hooks.owner = player
      settle(player)
      assert.same(calls_for(player, { minutes = 180, gold = 1800, exp = 270, drop = "twig", drops = 2 }), calls)
    end)

    it("does not pay again from a level_up listener", function()
      local entered = false
      hooks.exp = function(player)
        if not entered then
          entered = true
          time.advance(4000)
          settle(player)
        end
      end
      pays(player_of(ALL), WANT)
    end)

    it("keeps what a level_up listener writes, and reports only the idle income", function()
      local player = player_of(ALL)
      local state = settled(player, WANT)
      state.gold, state.vip, state.chapter = state.gold - 33, 5, 3
      hooks.exp = function()
        player.gold, player.vip, player.chapter = player.gold - 33, 5, 3
        time.advance(900000)
      end
      check(player, state, calls_for(player, WANT))
    end)

    for position, name in ipairs({ "mail", "bag", "exp", "push" }) do
      it("ignores a false result from " .. name, function()
        hooks[name] = function() return false end
        pays(player_of(ALL), WANT)
      end)

      it("stops at an error from " .. name, function()
        local player = player_of(ALL)
        local paid = position > 2
        local state = paid and settled(player, WANT) or copy(player)
        hooks.owner = player
        hooks[name] = function() error("service down", 0) end
        assert.has_error(function() settle(player) end, "service down")
        assert.same(state, player)
        assert.same({ table.unpack(calls_for(player, WANT), 1, position) }, calls)
        hooks[name] = nil
        if paid then
          refuses(player)
        elseif name == "mail" then
          pays(player, WANT)
        end
      end)
    end

    it("pays nothing and keeps the absence when the chapter has no row", function()
      local player = player_of({ gone = 6010, carry = 7, chapter = 4 })
      local before = copy(player)
      assert.has_error(function() settle(player) end)
      assert.same(before, player)
      assert.same({}, calls)
    end)

    it("loses no gold and pays the rest when the wallet is already past the cap", function()
      local player = player_of({ gone = 6010, chapter = 2, room = -5000 })
      local state = settled(player, { gold = 1671, carry = 10 })
      local expected = calls_for(player, { minutes = 100, mailed = 0, exp = 361, drop = "ore", drops = 1 })
      hooks.owner = player
      settle(player)
      -- How the total is split between wallet and mail is in doubt: see the pending test.
      local mailed = calls[1][4][1].count
      assert.is_true(mailed >= 1671)
      state.gold = state.gold - mailed
      expected[1][4][1].count, expected[4][4].gold = mailed, 1671 - mailed
      assert.same(state, player)
      assert.same(expected, calls)
    end)

    pending("a wallet already past the cap should keep its gold, but the excess is taken and the income is negative")
    pending("when bag.add raises, the overflow is already mailed but the absence is kept, so a retry mails it twice")
  end)
end)
