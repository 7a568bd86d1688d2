import java.io.File;
import java.util.Random;
import one.profiler.AsyncProfiler;

/**
 * Records itself, sampling a few stacks very often, until the recording has a size. Arguments: the
 * profiler's library, the file, and its size in bytes.
 */
public class BenchLoad {
    static final Random RANDOM = new Random(1);
    static volatile Object sink;

    static void walk(int depth) {
        if (depth == 0) {
            sink = RANDOM.nextBoolean() ? new byte[1024] : new long[128];
            sink = String.format("%d %s", depth, RANDOM.nextDouble());
        } else if (RANDOM.nextBoolean()) {
            left(depth - 1);
        } else {
            right(depth - 1);
        }
    }

    static void left(int depth) {
        walk(depth);
    }

    static void right(int depth) {
        walk(depth);
    }

    static void sleepForEver() {
        try {
            Thread.sleep(Long.MAX_VALUE);
        } catch (InterruptedException ended) {
            Thread.currentThread().interrupt();
        }
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 16; i++) {
            Thread sleeper = new Thread(BenchLoad::sleepForEver);
            sleeper.setDaemon(true);
            sleeper.start();
        }
        AsyncProfiler profiler = AsyncProfiler.getInstance(args[0]);
        profiler.execute("start,jfr,event=ctimer,interval=1ms,file=" + args[1]
                + ",wall=100us,nobatch,alloc=1k");
        File file = new File(args[1]);
        while (file.length() < Long.parseLong(args[2])) {
            for (int i = 0; i < 1000; i++) {
                walk(5);
            }
        }
        profiler.execute("stop");
    }
}
