name: quotas

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

# One night at a time, so that each starts from the last one's history.
concurrency: quotas

jobs:
  night:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - name: Install quotaspec
        env:
          SOURCE: ${{ vars.QUOTASPEC_GIT_URL }} # where your team cloned it from, and @TAG
        run: pip install "git+$SOURCE"
      - uses: actions/cache/restore@v6
        with:
          path: reports/out/history.jsonl
          key: history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: history-
      - name: Run on every cluster
        env:
          STAGING: ${{ secrets.STAGING_KUBECONFIG }}
          PROD: ${{ secrets.PROD_KUBECONFIG }}
          STAGING_KUBECONFIG: ${{ runner.temp }}/staging
          PROD_KUBECONFIG: ${{ runner.temp }}/prod
        run: |
          (umask 077; printf '%s' "$STAGING" > "$STAGING_KUBECONFIG"; printf '%s' "$PROD" > "$PROD_KUBECONFIG")
          quotaspec run --on all
      - name: Write the job summary
        if: ${{ !cancelled() }}
        run: cat reports/out/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/cache/save@v6
        if: ${{ !cancelled() }}
        with:
          path: reports/out/history.jsonl
          key: history-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: report
          path: |
            reports/out/*.html
            reports/out/junit.xml
