# Replays the reference tests as if they were answers. Anything under 100% is a hole in them.
format: 1
kind: replay
dir: ../mutants/game/reference
