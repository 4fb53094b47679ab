# As `recorded`, but without the house rule: the model wrote as many tests as it liked.
format: 1
kind: replay
dir: recorded-unlimited
attempts: 3
