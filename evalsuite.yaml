# What `evalsuite run` measures unless its options say otherwise.
format: 1
benchset: game
# Replays stored answers and launches nothing. To evaluate an agent, name another file of runners/ and its model.
runner: recorded
k: 3
# In points of kill rate: a smaller difference than `likely` is noise, and a greater one than `actionable` fails `gate`.
noise: {likely: 3, actionable: 6}
# A run stops before it spends anything if it would measure something else. The values are in a run's summary.json.
# pins: {key: "...", agent: "...", model: "..."}
