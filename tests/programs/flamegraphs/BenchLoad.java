import java.util.Random;
import one.profiler.AsyncProfiler;

/**
 * Records itself until the recording has a size. Arguments: the profiler's library, the file, its
 * size in bytes, and "events" for few stacks sampled very often or "pools" for many deep stacks
 * sampled about once each.
 */
public class BenchLoad {
    static final Random RANDOM = new Random(1);
    static volatile Object sink;

    static void walk(int depth, int branching) {
        if (depth == 0) {
            sink = RANDOM.nextBoolean() ? new byte[1024] : new long[128];
            sink = String.format("%d %s", depth, RANDOM.nextDouble());
        } else if (depth > branching || RANDOM.nextBoolean()) {
            left(depth - 1, branching);
        } else {
            right(depth - 1, branching);
        }
    }

    static void left(int depth, int branching) {
        walk(depth, branching);
    }

    static void right(int depth, int branching) {
        walk(depth, branching);
    }

    static void sleepForEver() {
        try {
            Thread.sleep(Long.MAX_VALUE);
        } catch (InterruptedException ended) {
            Thread.currentThread().interrupt();
        }
    }

    public static void main(String[] args) throws Exception {
        boolean events = args[3].equals("events");
        for (int i = 0; events && i < 16; i++) {
            Thread sleeper = new Thread(BenchLoad::sleepForEver);
            sleeper.setDaemon(true);
            sleeper.start();
        }
        AsyncProfiler profiler = AsyncProfiler.getInstance(args[0]);
        profiler.execute("start,jfr,event=ctimer,interval=1ms,file=" + args[1]
                + (events ? ",wall=100us,nobatch,alloc=1k,chunksize=1g" : ",alloc=64k,chunksize=256k"));
        java.io.File file = new java.io.File(args[1]);
        while (file.length() < Long.parseLong(args[2])) {
            for (int i = 0; i < 1000; i++) {
                walk(events ? 5 : 20, events ? 5 : 12);
            }
        }
        profiler.execute("stop");
    }
}
