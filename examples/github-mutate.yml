# Mutates the lines that a pull request changes, and shows each survivor on its line.
# Copy this to .github/workflows/ of a Lua project, and set the repository variable EVALSUITE_GIT to the URL of
# evalsuite's source. The project's other options go in its .evalsuite.yaml.
name: mutation testing

on: pull_request

permissions:
  contents: read

jobs:
  mutate:
    runs-on: ubuntu-24.04
    steps:
      # The checkout is the merge commit, whose first parent is the base branch.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
      # For another dialect, add such as `--no-default-features --features lua51`.
      - run: cargo install --locked --git "$SOURCE" evalsuite
        env:
          SOURCE: ${{ vars.EVALSUITE_GIT }}
      # With this shell, a failure of git fails the step.
      - shell: bash
        run: git diff --no-color HEAD^ HEAD | evalsuite mutate --in-diff - --annotations --min-kill-rate 80
