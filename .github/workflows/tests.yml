name: tests

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  tests:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - uses: actions/cache@v6
        with:
          path: ~/.cache/quotaspec
          key: quotaspec-tests-${{ hashFiles('src/quotaspec/model/releases.py', 'src/quotaspec/clusters/etcd_versions.py', 'reports/html.py') }}
      - run: .ci/run

  k3s:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: pip install .
      - name: Run the whole suite on the official image
        run: quotaspec run --cluster k3s --slow --jobs 2 --fail-on fixed --no-html --out results
      - name: Check that no container is left
        if: ${{ !cancelled() }}
        run: test -z "$(docker ps --all --quiet --filter label=quotaspec.io/keeper)"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: results-k3s
          path: results
          overwrite: true
