import java.io.FileOutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.DataAmount;
import jdk.jfr.Event;
import jdk.jfr.Name;
import jdk.jfr.Percentage;
import jdk.jfr.Recording;
import jdk.jfr.Timespan;
import jdk.jfr.Timestamp;
import jdk.jfr.Unsigned;

/** Usage: Eventful OUT.jfr. Records two chunks with events of many kinds, from oddly named threads. */
public class Eventful {
    static final String[] THREAD_NAMES = {"say \"hi\"", "tab\there", "twin", "twin", "caf\u00e9 \ud83d\ude00"};
    static volatile Object sink;

    @Name("test.Order")
    static class Order extends Event {
        int number;
        String shop;
        @DataAmount long size;
        @Timespan(Timespan.MILLISECONDS) long wait;
    }

    @Name("test.Values")
    static class Values extends Event {
        boolean flag;
        byte tiny;
        char letter;
        short small;
        @Unsigned int medium;
        @Unsigned long large;
        float single;
        @Percentage double share;
        String text;
        Class<?> type;
        Thread owner;
        @Timespan(Timespan.NANOSECONDS) long span;
        @Timespan(Timespan.SECONDS) long age;
        @Timestamp(Timestamp.MILLISECONDS_SINCE_EPOCH) long when;
    }

    static void commitValues() {
        String[] texts = {null, "", "=1+1", "a,\"b\"\n\u001b[2J\0\\", "\u20ac\ud83d\ude00", "plain"};
        long[] spans = {0, -1, -1_500_000_000L, 60_000_000_000L, 3_661_000_000_001L, Long.MIN_VALUE};
        double[] reals = {0, 0.1, -1e300, Double.NaN, 1e-7, 123456789.125};
        Random random = new Random(1);
        for (int i = 0; i < 60; i++) {
            Values values = new Values();
            values.flag = random.nextBoolean();
            values.tiny = (byte) random.nextInt();
            values.letter = (char) random.nextInt(0x3000);
            values.small = (short) random.nextInt();
            values.medium = random.nextInt();
            values.large = i == 0 ? -1 : random.nextLong();
            values.single = i < 6 ? (float) reals[i] : random.nextFloat();
            values.share = i < 6 ? reals[i] : random.nextGaussian();
            values.text = texts[i % 6];
            values.type = i % 2 == 0 ? null : i % 3 == 0 ? int[].class : Eventful.class;
            values.owner = i % 2 == 0 ? null : Thread.currentThread();
            values.span = i < 6 ? spans[i] : random.nextLong() >> i;
            values.age = random.nextLong() >> i + 1;
            values.when = i < 6 ? spans[i] : random.nextLong() >> 20;
            values.commit();
        }
    }

    static void commitOrders(int first) {
        for (int number = first; number < first + 50; number++) {
            Order order = new Order();
            order.number = number;
            order.shop = number % 4 == 0 ? "north" : "south";
            order.size = number * 1024L;
            order.wait = number;
            order.commit();
        }
    }

    static void doInputAndOutput(Path file) throws Exception {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
             Socket client = new Socket(server.getInetAddress(), server.getLocalPort());
             Socket accepted = server.accept();
             FileOutputStream out = new FileOutputStream(file.toFile())) {
            for (int i = 0; i < 7; i++) {
                client.getOutputStream().write(new byte[100]);
                out.write(accepted.getInputStream().readNBytes(100));
                sink = new IllegalStateException("planted " + i);
            }
        }
    }

    static void startThread(String name, Runnable task) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        thread.start();
    }

    static void work() {
        for (;; LockSupport.parkNanos(500_000)) {
            long sum = 0;
            for (int i = 0; i < 300_000; i++) {
                sum = sum * 31 + i;
            }
            sink = new long[2000 + (int) (sum & 7)];
        }
    }

    public static void main(String[] arguments) throws Exception {
        try (Recording recording = new Recording()) {
            for (String name : new String[] {"ActiveSetting", "ActiveRecording", "JVMInformation",
                     "GCConfiguration", "GCHeapConfiguration", "GarbageCollection", "GCPhasePause",
                     "GCHeapSummary", "ThreadAllocationStatistics", "SafepointBegin", "SocketRead",
                     "SocketWrite", "FileWrite", "JavaExceptionThrow", "ThreadStart"}) {
                recording.enable("jdk." + name).withThreshold(Duration.ZERO).withStackTrace();
            }
            recording.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(10));
            recording.enable("jdk.NativeMethodSample").withPeriod(Duration.ofMillis(10));
            recording.enable("jdk.ObjectAllocationSample").with("throttle", "200/s");
            recording.enable("jdk.CPULoad").withPeriod(Duration.ofMillis(100));
            recording.start();
            for (String name : THREAD_NAMES) {
                startThread(name, Eventful::work);
            }
            commitOrders(1);
            commitValues();
            doInputAndOutput(Path.of(arguments[0] + ".data"));
            // Starting another recording begins a new chunk.
            try (Recording other = new Recording()) {
                other.start();
                commitOrders(51);
                System.gc();
                CountDownLatch running = new CountDownLatch(1);
                startThread("seen once", () -> {
                    running.countDown();
                    LockSupport.parkNanos(Long.MAX_VALUE);
                });
                running.await();
                Thread.sleep(200);
                recording.stop();
            }
            recording.dump(Path.of(arguments[0]));
        }
    }
}
