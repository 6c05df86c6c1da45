# Fails a pull request after which the chart could not install, roll out or scale in its namespace.
name: fit

on: pull_request

permissions:
  contents: read

jobs:
  fit:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - name: Install quotaspec
        env:
          SOURCE: ${{ vars.QUOTASPEC_GIT_URL }} # where your team cloned it from
        run: pip install "git+$SOURCE"
      - run: quotaspec fit shop --values production.yaml --policy medium.yaml --cluster local
