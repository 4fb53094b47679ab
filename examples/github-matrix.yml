# One run as a GitHub Actions matrix: each job takes a shard, and a last job merges them.
# Copy this to .github/workflows/ of a repository whose root is an evaluation folder, and set the repository variable
# EVALSUITE_GIT to the URL of evalsuite's source. "Re-run failed jobs" resumes the shards that did not finish.
name: evalsuite run

on:
  workflow_dispatch:
    inputs:
      runner:
        description: The runner to evaluate
        required: true
        default: recorded

permissions:
  contents: read

jobs:
  # One build for all, since `merge` refuses shards that different versions graded.
  build:
    runs-on: ubuntu-24.04
    steps:
      - run: cargo install --locked --git "$SOURCE" --root tool evalsuite
        env:
          SOURCE: ${{ vars.EVALSUITE_GIT }}
      - uses: actions/upload-artifact@v4
        with:
          name: evalsuite
          path: tool/bin/evalsuite
          overwrite: true

  shard:
    needs: build
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4, 5, 6]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: evalsuite
      - run: sudo install evalsuite /usr/local/bin/
      # Install the runner's agent program here, at a fixed version.
      - name: Fetch what an earlier try finished
        if: github.run_attempt > 1
        continue-on-error: true
        uses: actions/download-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: reports/shard
      - name: Run the shard
        # Under a hosted job's six hours, so that the upload still happens.
        timeout-minutes: 340
        run: exec evalsuite run --runner "$RUNNER" --shard "$SHARD" --resume --out reports/shard
        env:
          RUNNER: ${{ inputs.runner }}
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
          # Whichever variables the runner names.
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: reports/shard
          overwrite: true

  merge:
    needs: shard
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: evalsuite
      - run: sudo install evalsuite /usr/local/bin/
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - run: evalsuite merge shards/* --out run
      - run: evalsuite report run --format markdown >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        with:
          name: run
          path: run
          overwrite: true
