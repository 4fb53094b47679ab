# As `recorded`, but the model was also given the skill in skills/lua-tests.
format: 1
kind: replay
dir: recorded-skill
attempts: 3
