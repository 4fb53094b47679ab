return {
  realm_utc_offset = 8 * 3600,
  reset_hour = 5,
  max_level = 60,
  bag_slots = 120,
  gold_cap = 2000000,
  mail_keep_days = 30,
}
