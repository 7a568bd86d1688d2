# Steady latency: a light, fixed load, and a window long enough for the far percentiles.
extends: pulsar.yaml
params: {rate: 1000}
measure: {duration: 2m, primary: [producer.latency.p99]}
