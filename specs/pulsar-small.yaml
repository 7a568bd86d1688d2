# One bookie and a light load, so that two such clusters fit on two cores.
extends: pulsar.yaml
params: {rate: 2000, size: 1024, batching: false}
roles:
  bookie: {replicas: 1}
  broker: {jvm: {heap: 512m, direct: 512m}}
