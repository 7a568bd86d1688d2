import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Method;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** Plants the faults that its arguments name, and records them. */
public final class Faults {
    static final class Ledger {}

    /** Loaded again and again, so that the compiler never finishes. */
    public static final class Fresh {
        public static long work(int rounds) {
            StringBuilder text = new StringBuilder();
            for (int i = 0; i < rounds; i++) {
                text.setLength(0);
                text.append(i).append('-').append(Long.toHexString(i * 31L)).reverse();
            }
            return text.length();
        }
    }

    private static final Ledger LEDGER = new Ledger();
    private static final List<Object> RETAINED = new ArrayList<>();
    private static final BlockingQueue<Object> NO_WORK = new LinkedBlockingQueue<>();
    private static volatile Object sink;
    private static volatile long number;
    private static long slices;

    public static void main(String[] faults) throws Exception {
        Map<String, Recorder.Step> steps = new LinkedHashMap<>();
        for (String fault : faults) {
            switch (fault) {
                case "leak" -> steps.put("leaker", Faults::leak);
                case "churn" -> steps.put("churner", Faults::churn);
                case "collect" -> steps.put("collector", Faults::collect);
                case "exceptions" -> steps.put("thrower", Faults::throwAndCatch);
                case "spin" -> steps.put("spinner-1", Faults::spin);
                case "deep" -> steps.put("diver", () -> dive(300));
                case "compile" -> steps.put("loader", Faults::loadAfresh);
                case "throttled" -> steps.put("cgroup", () -> reportThrottling(2));
                case "unthrottled" -> steps.put("cgroup", () -> reportThrottling(0));
                case "crowded" -> steps.put("machine", () -> reportLoad(1.0f));
                case "uncrowded" -> steps.put("machine", () -> reportLoad(0.5f));
                case "idle" -> steps.put("idler", () -> NO_WORK.poll(50, TimeUnit.MILLISECONDS));
                case "light" -> steps.put("worker", Faults::workLightly);
                case "tidy" -> steps.put("tidier", Faults::allocateLightly);
                case "lock" -> List.of("teller-1", "teller-2", "teller-3")
                        .forEach(name -> steps.put(name, Faults::holdLedger));
                case "slow-peer" -> addSlowPeer(steps);
                default -> throw new IllegalArgumentException(fault);
            }
        }
        Recorder.record(steps);
    }

    private static void leak() throws InterruptedException {
        while (RETAINED.size() < Recorder.cpuMillis() / 10) {
            RETAINED.add(new byte[200 << 10]);
        }
        Thread.sleep(20);
    }

    private static void churn() {
        sink = new long[4096];
    }

    private static void collect() throws InterruptedException {
        System.gc();
        Thread.sleep(20);
    }

    private static void throwAndCatch() throws InterruptedException {
        for (int i = 0; i < 2000; i++) {
            try {
                reject(i);
            } catch (IllegalStateException e) {
                sink = e;
            }
        }
        Thread.sleep(5);
    }

    private static void reject(int request) {
        throw new IllegalStateException("refused");
    }

    private static void spin() {
        for (int i = 0; i < 100_000; i++) {
            number = number * 31 + i;
        }
    }

    private static void dive(int depth) {
        if (depth == 0) {
            spin();
        } else {
            dive(depth - 1);
        }
    }

    private static void workLightly() throws InterruptedException {
        spin();
        Thread.sleep(15);
    }

    private static void allocateLightly() throws InterruptedException {
        for (int i = 0; i < 64; i++) {
            sink = new byte[4096];
        }
        Thread.sleep(15);
    }

    private static void holdLedger() throws InterruptedException {
        synchronized (LEDGER) {
            Thread.sleep(30);
        }
        Thread.sleep(1);
    }

    private static void loadAfresh() throws Exception {
        byte[] bytes;
        try (InputStream in = Faults.class.getResourceAsStream("Faults$Fresh.class")) {
            bytes = in.readAllBytes();
        }
        Class<?> fresh = new ClassLoader(null) {
            Class<?> define() {
                return defineClass(null, bytes, 0, bytes.length);
            }
        }.define();
        Method work = fresh.getMethod("work", int.class);
        sink = work.invoke(null, 200_000);
    }

    private static void reportThrottling(int throttledOfFour) throws InterruptedException {
        Recorder.Throttling event = new Recorder.Throttling();
        slices += 4;
        event.cpuElapsedSlices = slices;
        // The counters begin high, as after a throttled start-up, which must not count.
        event.cpuThrottledSlices = 1000 + slices / 4 * throttledOfFour;
        event.cpuThrottledTime = event.cpuThrottledSlices * 10_000_000;
        event.commit();
        Thread.sleep(100);
    }

    private static void reportLoad(float machine) throws InterruptedException {
        Recorder.Load event = new Recorder.Load();
        event.jvmUser = 0.2f;
        event.jvmSystem = 0.05f;
        event.machineTotal = machine;
        event.commit();
        Thread.sleep(50);
    }

    private static void addSlowPeer(Map<String, Recorder.Step> steps) throws Exception {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Socket sender = new Socket(server.getInetAddress(), server.getLocalPort());
            sender.setSendBufferSize(16 << 10);
            OutputStream out = sender.getOutputStream();
            InputStream in = server.accept().getInputStream();
            byte[] sent = new byte[256 << 10];
            byte[] received = new byte[128 << 10];
            steps.put("sender", () -> out.write(sent));
            steps.put("slow-reader", () -> {
                Thread.sleep(50);
                in.read(received);
            });
        }
    }
}
