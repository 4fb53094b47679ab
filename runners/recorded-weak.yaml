# Weak answers, written under a house rule: at most four tests a file, each running the function once.
format: 1
kind: replay
dir: recorded-weak
attempts: 3
