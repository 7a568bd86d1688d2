# A job for .gitlab-ci.yml, which a pipeline schedule starts. It needs a runner with the shell
# executor, Docker, a JDK and pprof-cluster. To make a shift the new normal, start a pipeline by hand
# with the variables ACCEPT (the commit) and REASON.
nightly-performance:
  tags: [performance]
  resource_group: performance
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" || $ACCEPT
  variables:
    SPEC: perf/spec.yaml
    GIT_DEPTH: "1"
  cache:
    key: perf-runs
    paths: [perf-runs]
    when: always
  script:
    # A cache has to lie in the checkout, which would then be stamped as dirty.
    - mkdir -p .git/info && printf '/perf-runs\n/perf-results\n' >> .git/info/exclude
    - |
      if [ -n "${ACCEPT:-}" ]; then
        pprof-cluster history perf-runs --accept="$ACCEPT" --reason="${REASON:-}" || [ $? != 2 ]
      fi
    - gates=0 shifts=0
    - >
      pprof-cluster run "$SPEC" --output "perf-runs/$CI_JOB_ID" --baseline perf-runs
      --junit perf-results/gates.xml || gates=$?
    - >
      pprof-cluster history perf-runs --prune --spec "$SPEC"
      --junit perf-results/history.xml || shifts=$?
    # A shift takes six runs to show; until then the history's exit code is 4.
    - if [ "$shifts" != 0 ] && [ "$shifts" != 4 ]; then exit "$shifts"; fi
    - exit "$gates"
  # No verdict, as on the first night, shows as a warning.
  allow_failure:
    exit_codes: 4
  artifacts:
    when: always
    expire_in: 14 days
    paths:
      - perf-runs/trend.html
      - perf-runs/*/report.html
    reports:
      junit: perf-results/*.xml
