# Fails a pull request that makes the skill's tests worse than the committed baseline.
# Copy this to .github/workflows/ of a repository whose root is an evaluation folder, and set the repository variable
# EVALSUITE_GIT to the URL of evalsuite's source. Make the baseline from a run with `--k 8`, by
# `evalsuite report RUN --baseline baselines/main`.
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
      # In case a ruling has changed the key since the baseline was made.
      - run: evalsuite regrade baselines/main
      # This launches rounds until a drop is shown or ruled out, and writes the job's summary.
      # The runner, the model and the skill are those of evalsuite.yaml. A run of over six hours needs github-matrix.yml.
      - run: >-
          evalsuite run --against baselines/main --max-k 8 --agents 8 --out reports/new
          --junit reports/gate.xml --html reports/gate.html
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: reports
          path: reports
          overwrite: true
