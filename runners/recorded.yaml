# Replays three recorded answers a question. A model wrote them from each question's workspace and prompt alone, under
# one house rule: at most four tests a file, each running the function once.
format: 1
kind: replay
dir: recorded
attempts: 3
