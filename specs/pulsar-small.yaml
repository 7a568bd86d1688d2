# One bookie and a light load, so that two such clusters fit on two cores.
extends: pulsar.yaml
params: {rate: 2000, size: 1024, batching: false}
roles:
  bookie: {replicas: 1}
  # With its usual young generation it would collect once a minute, and so in only some windows.
  broker: {jvm: {heap: 512m, direct: 512m, options: {MaxNewSize: 32m}}}
  # At this rate these need no optimising compiler, and without it the cluster settles sooner.
  zookeeper: &light {jvm: {options: {TieredStopAtLevel: 1}}}
  producer: *light
  consumer: *light
measure: {duration: 25s}
shortcuts:
  young generation:
    setting: roles.broker.jvm.options.MaxNewSize
    production: unset
    effect: Collections are more frequent and shorter.
  the load's compiler:
    setting: roles.producer.jvm.options.TieredStopAtLevel
    production: 4
    effect: The clients' and ZooKeeper's own costs are higher, and their profiles are not typical.
