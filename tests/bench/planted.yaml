# pulsar-small with a class in the broker that wastes as much time as its property says.
extends: pulsar-small
roles:
  broker:
    classpath: [../../build/bench/planted]
    config: {brokerEntryMetadataInterceptors: Planted}
    properties: {planted.multiplications: 0}
