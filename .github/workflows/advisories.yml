name: Advisories

# This stands apart from the tests, so that a new advisory does not fail a change that has nothing to do with it.
on:
  schedule:
    - cron: "17 5 * * 1"
  pull_request:
    paths: [Cargo.lock, deny.toml, package-lock.json]
  workflow_call:

permissions:
  contents: read

jobs:
  advisories:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v3
      - run: scripts/test advisories
