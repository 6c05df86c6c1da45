name: nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

# One night at a time, so that each starts from the last one's history.
concurrency: nightly

jobs:
  throwaway:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        cluster: [k3s, local]
        # The releases that are in support. `latest` picks up a newer one, which k3s follows by some weeks.
        kubernetes: ["1.35", "1.36", "1.37"]
        include:
          - cluster: local
            kubernetes: latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: pip install .
      - run: >-
          quotaspec run --cluster "$CLUSTER" --kubernetes "$RELEASE" --cluster-name "$CLUSTER-$RELEASE"
          --slow --no-html --out results
        env:
          CLUSTER: ${{ matrix.cluster }}
          RELEASE: ${{ matrix.kubernetes }}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: results-${{ matrix.cluster }}-${{ matrix.kubernetes }}
          path: results
          overwrite: true

  existing:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    env:
      CONFIGURED: ${{ secrets.QUOTASPEC_KUBECONFIG != '' }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: pip install .
      - name: Run on the cluster of the secret QUOTASPEC_KUBECONFIG
        if: env.CONFIGURED == 'true'
        env:
          CONTENT: ${{ secrets.QUOTASPEC_KUBECONFIG }}
        run: |
          (umask 077 && printf '%s' "$CONTENT" > "$RUNNER_TEMP/config")
          quotaspec run --kubeconfig "$RUNNER_TEMP/config" --no-html --out results
      - name: Remove what a cancelled run left
        if: always() && env.CONFIGURED == 'true'
        run: quotaspec sweep --kubeconfig "$RUNNER_TEMP/config"
      - name: Audit its namespaces
        if: ${{ !cancelled() && env.CONFIGURED == 'true' }}
        run: quotaspec audit --kubeconfig "$RUNNER_TEMP/config" --no-html --out findings
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() && env.CONFIGURED == 'true' }}
        with:
          name: results-existing
          path: results
          overwrite: true
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() && env.CONFIGURED == 'true' }}
        with:
          name: results-audit
          path: findings
          overwrite: true

  report:
    needs: [throwaway, existing]
    if: ${{ !cancelled() }}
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
      - uses: actions/download-artifact@v8
        with:
          pattern: results-*
          path: results
      - uses: actions/cache/restore@v6
        with:
          path: report/history.jsonl
          key: history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: history-
      - run: quotaspec report results/* --out report
      - name: Write the job summary
        if: ${{ !cancelled() }}
        run: cat report/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/cache/save@v6
        with:
          path: report/history.jsonl
          key: history-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: report
          path: |
            report/summary.html
            report/index.html
            report/summary.json
            report/junit.xml
            report/history.jsonl
          overwrite: true
