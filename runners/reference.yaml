# Replays the reference tests as if they were answers. What they miss is killed by a proof in mutants/game/proofs.
format: 1
kind: replay
dir: ../mutants/game/reference
