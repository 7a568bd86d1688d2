#!/usr/bin/env bash
# history: what it finds in simulated nights, beside Apache Otava, and its time on 10,000 runs made
# from a real one. RUN=DIR takes an existing run; otherwise one is made. TRIALS is 500 by default.
set -euo pipefail
cd "$(dirname "$0")/../.."
work=$(mktemp -d build/bench-history.XXXXXX)
trap 'rm -r "$work"' EXIT

python=build/tools/otava/bin/python
if ! $python -c 'import otava' 2>/dev/null; then
    python3 -m venv build/tools/otava && $python -m pip install -q apache-otava==0.8.0 ||
        python=python3
fi
$python tests/bench/history.py simulate build/pprof-cluster "$work/nights" "${TRIALS:-500}"

if [[ ! ${RUN:-} ]]; then
    RUN=$work/run
    DOCKER_HOST=$(./dev engine) build/pprof-cluster run pulsar --output "$RUN" >/dev/null
fi
$python tests/bench/history.py years "$RUN" "$work/years" 10000
# A regression stands, so the exit code is 1.
hyperfine --shell none --ignore-failure --warmup 1 --runs 5 --export-json "$work/times.json" \
    "build/pprof-cluster history $work/years --json" >/dev/null 2>&1
command time -q -f %M -o "$work/peak" build/pprof-cluster history "$work/years" --json \
    >"$work/answer.json" 2>/dev/null || true
printf '\n10,000 runs, %d MiB: %.2f s, %.2f CPU s, peak %d MiB, %d shifts, a page of %d kB\n' \
    "$(du --apparent-size -sm "$work/years" | cut -f 1)" \
    "$(jq '.results[0].median' "$work/times.json")" \
    "$(jq '.results[0] | .user + .system' "$work/times.json")" $(($(<"$work/peak") / 1024)) \
    "$(jq '.changes | length' "$work/answer.json")" $(($(stat -c %s "$work/years/trend.html") / 1000))
