# Save as .github/workflows/nightly-performance.yml, and set the repository's variable
# PPROF_CLUSTER_SOURCE to the address of a git repository of pprof-cluster.
name: Nightly performance

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      accept:
        description: A commit from which a shift is the new normal
      reason:
        description: Why it is accepted

permissions:
  contents: read

# Each night adds to the runs of the night before.
concurrency: nightly-performance

env:
  SPEC: perf/spec.yaml

jobs:
  measure:
    # Only runs on like hosts are compared, so a runner of your own gives verdicts sooner.
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4

      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 21

      - name: Install pprof-cluster
        env:
          SOURCE: ${{ vars.PPROF_CLUSTER_SOURCE }}
        run: |
          git clone --depth 1 "$SOURCE" "$RUNNER_TEMP/pprof-cluster"
          "$RUNNER_TEMP/pprof-cluster/dev" build
          echo "$RUNNER_TEMP/pprof-cluster/build" >> "$GITHUB_PATH"

      # The runs lie outside the checkout, which would otherwise be stamped as dirty.
      - uses: actions/cache/restore@v4
        with:
          path: ${{ runner.temp }}/perf-runs
          key: perf-runs-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: perf-runs-

      - name: Accept a new normal
        if: inputs.accept
        env:
          ACCEPT: ${{ inputs.accept }}
          REASON: ${{ inputs.reason }}
        # Another regression may still stand (1), or there may be few runs (4).
        run: |
          pprof-cluster history "$RUNNER_TEMP/perf-runs" --accept="$ACCEPT" --reason="$REASON" ||
            [[ $? == [14] ]]

      # The first night on a kind of host has no baseline, and so ends with no verdict (4).
      - name: Run and judge
        run: |
          pprof-cluster run "$SPEC" \
            --output "$RUNNER_TEMP/perf-runs/$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT" \
            --baseline "$RUNNER_TEMP/perf-runs" \
            --junit "$RUNNER_TEMP/perf-results/gates.xml" \
            --markdown "$RUNNER_TEMP/perf-results/gates.md"

      # A shift takes six runs to show; until then the exit code is 4.
      - name: Look for lasting shifts
        if: ${{ !cancelled() }}
        run: |
          pprof-cluster history "$RUNNER_TEMP/perf-runs" --prune --spec "$SPEC" \
            --junit "$RUNNER_TEMP/perf-results/history.xml" \
            --markdown "$RUNNER_TEMP/perf-results/history.md" ||
            [[ $? == 4 ]]

      - name: Write the summary
        if: ${{ !cancelled() }}
        run: cat "$RUNNER_TEMP"/perf-results/*.md >> "$GITHUB_STEP_SUMMARY"

      - uses: actions/cache/save@v4
        if: ${{ !cancelled() }}
        with:
          path: ${{ runner.temp }}/perf-runs
          key: perf-runs-${{ github.run_id }}-${{ github.run_attempt }}

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: performance
          retention-days: 14
          path: |
            ${{ runner.temp }}/perf-results
            ${{ runner.temp }}/perf-runs/trend.html
            ${{ runner.temp }}/perf-runs/*/report.html
