# Fails a pull request that makes the skill's tests worse than the committed baseline.
# Copy this to .github/workflows/ of a repository whose root is an evaluation folder, and set the repository variable
# EVALSUITE_GIT to the URL of evalsuite's source. Make the baseline with `evalsuite report RUN --baseline baselines/main`.
name: evalsuite gate

on:
  pull_request:
    paths: [skills/**, runners/**, evalsuite.yaml]

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: cargo install --locked --git "$SOURCE" evalsuite
        env:
          SOURCE: ${{ vars.EVALSUITE_GIT }}
      # Install the runner's agent program here, at a fixed version.
      # The runner, the model and the skill are those of evalsuite.yaml. A run of over six hours needs github-matrix.yml.
      - run: evalsuite run --agents 8 --out reports/new
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      # In case a ruling has changed the key since the baseline was made.
      - run: evalsuite regrade baselines/main
      # This also writes the job's summary.
      - run: evalsuite gate baselines/main reports/new --junit reports/gate.xml --html reports/gate.html
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: reports
          path: reports
          overwrite: true
