# Fan-out: every message goes to three Key_Shared subscriptions of four consumers each.
extends: pulsar.yaml
params: {rate: 2000, subscription_type: Key_Shared, subscriptions: 3, consumers: 4}
