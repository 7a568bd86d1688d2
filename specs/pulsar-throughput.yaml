# Peak throughput: batches of small messages, as fast as the cluster takes them.
extends: pulsar.yaml
params: {rate: max, size: 100, batching: true}
measure: {drain: 1m}
