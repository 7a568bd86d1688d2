#!/usr/bin/env bash
# What a run itself costs: the harness and its guests during the load, the scrapes, and profiling.
# ROUNDS sets how many pairs of clusters are compared.
set -euo pipefail
cd "$(dirname "$0")/../.."
[[ ${1:-} == with-engine ]] || exec scripts/engine exec "$0" with-engine
ours=build/pprof-cluster
work=$(mktemp -d build/bench-cluster.XXXXXX)
trap 'rm -r "$work"' EXIT

# cpu_ns PID... prints their CPU time so far.
cpu_ns() {
    for pid; do cat "/proc/$pid"/task/*/schedstat; done | awk '{ sum += $1 } END { printf "%.0f", sum }'
}

# memory_mb FIELD PID...
memory_mb() {
    for pid in "${@:2}"; do cat "/proc/$pid/smaps_rollup"; done |
        awk -v field="$1:" '$1 == field { sum += $2 } END { printf "%.1f", sum * 1024 / 1e6 }'
}

"$ours" run pulsar --components=broker,bookie --output "$work/default" >"$work/out" 2>"$work/err" &
harness=$!
until grep -q Measuring "$work/err"; do
    kill -0 "$harness"
    sleep 0.5
done
mapfile -t processes < <(pgrep -f '^/pprof/guest ')
guests=${#processes[@]}
mapfile -t -O "$guests" processes < <(pgrep -P "$harness"; echo "$harness")
before=$(cpu_ns "${processes[@]}")
sleep 15
after=$(cpu_ns "${processes[@]}")
echo "harness, watchdog and $guests guests under load:" \
    "$(jq -n "($after - $before) / 15e9 * 10000 | round / 100")% of a core," \
    "$(memory_mb Rss "${processes[@]}") MB resident, $(memory_mb Pss "${processes[@]}") MB with shared pages counted once"
wait "$harness"
jq -c '{timings, warmup: .warmup.seconds}' "$work/default/manifest.json"
sed '/^$/q' "$work/out"

"$ours" run pulsar --set profile.options=event=cpu,interval=1ms --set measure.duration=60s \
    --output "$work/scrapes" >/dev/null 2>&1
"$ours" convert --cpu --threads "$work/scrapes" "$work/threads.collapsed"
awk '{ all += $NF } /^\[(prometheus|pulsar-web)/ { web += $NF }
    END { printf "scrapes: %.2f%% of the broker'\''s CPU samples\n", 100 * web / all }' \
    "$work/threads.collapsed"

# Two clusters at once see the same machine, so most of its noise cancels out.
for round in $(seq "${ROUNDS:-4}"); do
    sides=(none broker)
    ((round % 2)) || sides=(broker none)
    for side in "${sides[@]}"; do
        "$ours" run pulsar-small --components="$side" --set measure.warmup=70s \
            --set measure.duration=45s --output "$work/$side-$round" >/dev/null 2>&1 &
    done
    wait
    jq -rs 'map(.metrics["broker.cpu_per_message"].value * 1e6) |
        "broker CPU for each message: \(.[0] * 10 | round / 10) us plain, \(.[1] * 10 | round / 10) us profiled, \((.[1] / .[0] - 1) * 1000 | round / 10)% more"' \
        "$work"/{none,broker}-"$round"/results.json
done
