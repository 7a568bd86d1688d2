# A catch-up read. The producer first writes a backlog and ends; the window then measures a
# consumer that reads it from the bookies. A message here is one that is delivered.
extends: pulsar.yaml

params:
  rate: 5000
  # It has to last for the warm-up and the window at that rate.
  backlog: 350000

parameters:
  rate: {help: Messages a second that the consumer reads, words: []}
  backlog: {help: Messages written before the consumer starts, least: 1}

roles:
  broker:
    config:
      # With no subscription yet, only retention keeps the messages.
      defaultRetentionTimeInMinutes: -1
      defaultRetentionSizeInMB: -1
      managedLedgerCacheSizeMB: 0
  producer:
    kind: job
    after: ["${params.entry}"]
    ready: []
    ready_timeout: 30m
    options: {--rate: 500000000, --num-messages: "${params.backlog}"}
    series: ~
    latency_log: ~
  consumer:
    after: [producer]
    options: {--rate: "${params.rate}", --subscription-position: Earliest}
    # Its latency would be the age of the backlog.
    latency_log: ~

work:
  messages: broker.messages_out
  bytes: broker.bytes_out
  failures: ~
  live_latency: ~

measure: {warmup: 25s, drain: 1m}
