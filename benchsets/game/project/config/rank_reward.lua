-- Sorted. A row covers the ranks after the previous row's, up to and including `last_rank`.
return {
  { id = 1, last_rank = 1, gems = 1000, title = "champion" },
  { id = 2, last_rank = 3, gems = 505 },
  { id = 3, last_rank = 10, gems = 200 },
  { id = 4, last_rank = 50, gems = 60 },
}
