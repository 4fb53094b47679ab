# Replays three recorded answers a question. A model wrote each from the question's workspace and prompt alone.
format: 1
kind: replay
dir: recorded
attempts: 3
