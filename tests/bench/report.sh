#!/usr/bin/env bash
# report, as a whole process, on a run of the default spec and on that run scaled up to an hour of
# 20 nodes (long-run.js says how). RUN=DIR takes an existing run; otherwise one is made.
set -euo pipefail
cd "$(dirname "$0")/../.."
work=$(mktemp -d build/bench-report.XXXXXX)
trap 'rm -r "$work"' EXIT

if [[ ${RUN:-} ]]; then
    cp -r "$RUN" "$work/default"
else
    DOCKER_HOST=$(./dev engine) build/pprof-cluster run pulsar --output "$work/default" >/dev/null
fi

# measure NAME RUNS prints a row with the median time. A first run warms the cache.
measure() {
    local run=$work/$1
    command time -f %M -o "$work/peak" build/pprof-cluster report "$run" >/dev/null
    hyperfine --shell none --runs "$2" --export-json "$work/times.json" \
        "build/pprof-cluster report $run" >/dev/null 2>&1
    printf '%-16s %14d %9d %8.2f %8.2f %9d %8d\n' "$1" \
        "$(du --apparent-size --count-links --total -m "$run"/nodes/*/*.jfr | tail -1 | cut -f 1)" \
        "$(jq '[.roles[].cpu_methods.samples] | add' "$run/results.json")" \
        "$(jq '.results[0].median' "$work/times.json")" \
        "$(jq '.results[0] | .user + .system' "$work/times.json")" \
        $(($(<"$work/peak") / 1024)) $(($(stat -c %s "$run/report.html") / 1000))
}

printf '%-16s %14s %9s %8s %8s %9s %8s\n' run "recordings MiB" samples seconds "CPU s" "peak MiB" "page kB"
measure default 10
node tests/bench/long-run.js "$work/default" "$work/hour"
measure hour 2
node tests/bench/long-run.js "$work/default" "$work/hour-new-stacks" new-stacks
measure hour-new-stacks 2
