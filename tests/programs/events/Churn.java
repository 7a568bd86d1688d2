import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;

/**
 * Usage: Churn OUT.jfr. Keeps the collector busy while recording, and prints as JSON what the JDK's
 * own reader and counters say about that time.
 */
public class Churn {
    static final byte[][] live = new byte[2000][];

    /** Leaves a gap without pauses on each side of the time that it returns. */
    static long quietMoment() throws InterruptedException {
        System.gc();
        Thread.sleep(100);
        long now = System.currentTimeMillis();
        Thread.sleep(20);
        return now;
    }

    static LongSummaryStatistics durations(Path file, String type, long from, long to) throws Exception {
        return RecordingFile.readAllEvents(file).stream()
            .filter(event -> event.getEventType().getName().equals(type))
            .filter(event -> event.getStartTime().toEpochMilli() >= from)
            .filter(event -> event.getStartTime().toEpochMilli() < to)
            .mapToLong(event -> event.getDuration().toNanos())
            .summaryStatistics();
    }

    public static void main(String[] arguments) throws Exception {
        Path out = Path.of(arguments[0]);
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long from, to, allocated;
        try (Recording recording = new Recording()) {
            for (String name : new String[] {"GarbageCollection", "GCPhasePause", "GCHeapSummary",
                     "GCConfiguration", "ZAllocationStall", "ThreadAllocationStatistics"}) {
                recording.enable("jdk." + name);
            }
            recording.start();
            from = quietMoment();
            allocated = -threads.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < 80_000; i++) {
                live[i % live.length] = new byte[8000];
            }
            allocated += threads.getCurrentThreadAllocatedBytes();
            to = quietMoment();
            recording.stop();
            recording.dump(out);
        }
        LongSummaryStatistics pauses = durations(out, "jdk.GCPhasePause", from, to);
        System.out.printf(Locale.ROOT,
            "{\"from\":\"%d\",\"to\":\"%d\",\"allocated\":%d,\"count\":%d,\"total\":%.9f,\"max\":%.9f,\"stalls\":%d}%n",
            from, to, allocated, pauses.getCount(), pauses.getSum() / 1e9, pauses.getMax() / 1e9,
            durations(out, "jdk.ZAllocationStall", from, to).getCount());
    }
}
