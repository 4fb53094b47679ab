# Another name for `recorded`, whose answers were written with no limit on their tests.
format: 1
kind: replay
dir: recorded
attempts: 3
