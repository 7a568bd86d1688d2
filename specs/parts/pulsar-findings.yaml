# What `diagnose` looks for in Pulsar and BookKeeper, besides its own rules. A leading * also finds
# the copies of a library that Pulsar's client shades into its own packages.
findings:
  checksums:
    title: Checksums take much of the CPU
    frames: ["*com.scurrilous.circe.*"]
    percent: 3
    remedy: >-
      The cost follows the bytes, so compress at the producer. If the samples are in a Java CRC
      (ReflectedIntCrc) and not in Sse42Crc32C or Java9IntHash, the native library did not load:
      look for its warning in the log.

  journal-sync:
    title: The bookie waits for its journal's disk
    view: io
    pools: [ForceWriteThread]
    percent: 20
    remedy: >-
      With journalSyncData every write waits for this sync. Give the journal a fast disk of its
      own, or add journal directories; a larger journalMaxGroupWaitMSec trades latency for fewer
      syncs.

  netty-leak-detection:
    title: Netty's leak detection is costly
    frames: ["*io.netty.util.ResourceLeakDetector*"]
    percent: 1
    remedy: >-
      It takes a stack trace for each buffer that it tracks. Unless you are hunting a leak, set
      -Dio.netty.leakDetection.level=disabled, and do not set pulsar.allocator.leak_detection.

  hot-path-logging:
    title: Logging is on the hot path
    frames:
      - org.apache.logging.log4j.core.config.LoggerConfig.log
      - org.apache.logging.log4j.core.appender.*
      - ch.qos.logback.classic.Logger.callAppenders
    percent: 2
    remedy: >-
      Find the line that repeats in the node's output, and remove its cause or raise that logger's
      level. 'tree --callers LoggerConfig.log' shows who writes it.

  direct-memory:
    title: Direct memory is allocated again and again
    frames:
      - java.nio.ByteBuffer.allocateDirect
      - "*io.netty.util.internal.PlatformDependent.allocateDirect*"
    percent: 2
    remedy: >-
      Buffers are not coming from Netty's pool, or the pool keeps giving chunks back. Keep
      pulsar.allocator.pooled on, raise io.netty.allocator.maxOrder if messages are larger than a
      chunk, and leave room in MaxDirectMemorySize beyond the caches.
