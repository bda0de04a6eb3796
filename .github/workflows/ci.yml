name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - name: Lint, test, and post the regression report as the job summary
        run: .ci/run

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - name: Install
        run: python -m pip install --quiet torch==2.13.0 --editable ".[test]"
      - name: Test what depends on the system
        run: >-
          pytest -n 2 tests/bench/running/test_own_code.py tests/bench/running/test_run.py
          tests/bench/cli/test_users_code.py tests/bench/cli/test_train.py tests/bench/speed
          tests/punbench/test_api.py tests/punbench/test_in_memory.py
      - name: Verify the rows that were made on Linux, and scan standard input
        run: |
          punbench verify reports/standard
          echo "The crushed grape let out a little whine." | punbench scan - --locator ranker --top 1 | grep whine
