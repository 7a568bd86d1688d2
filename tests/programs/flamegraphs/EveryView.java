import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import one.profiler.Span;

/** Gives a profiler something for each of its views. The argument is the time to run, in ms. */
public class EveryView {
    static final Object MONITOR = new Object();
    static final ReentrantLock LOCK = new ReentrantLock();
    static final List<Object> KEPT = new ArrayList<>();
    static volatile Object sink;

    static void spin(long nanos) {
        for (long end = System.nanoTime() + nanos; System.nanoTime() < end; ) {
            sink = Math.cbrt(end);
        }
    }

    static void contend() {
        synchronized (MONITOR) {
            spin(1_000_000);
        }
        LOCK.lock();
        try {
            spin(1_000_000);
        } finally {
            LOCK.unlock();
        }
    }

    static void traced(int round) {
        long start = Span.start();
        spin(round % 4 * 2_000_000L);
        Span.end(start, round % 2 == 0 ? "even" : "odd");
    }

    static void allocate(int round) {
        sink = new String[64][64];
        KEPT.add(new byte[100_000]);
        KEPT.add(ByteBuffer.allocateDirect(1000 + round));
    }

    static void start(String name, Runnable step) {
        Thread thread = new Thread(() -> {
            while (true) {
                step.run();
            }
        }, name);
        thread.setDaemon(true);
        thread.start();
    }

    public static void main(String[] args) {
        start("worker", EveryView::contend);
        start("worker", EveryView::contend);
        start("idle \"\u00e9\u4e16\"", () -> LockSupport.parkNanos(100_000_000));
        long end = System.currentTimeMillis() + Long.parseLong(args[0]);
        for (int round = 0; System.currentTimeMillis() < end; round++) {
            traced(round);
            allocate(round);
        }
    }
}
