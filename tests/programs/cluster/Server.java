import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A server of known cost. Each byte that arrives on port 7000 is a message, which takes exactly
 * the CPU time and allocates exactly the bytes that its properties say. Port 8080 has its counters.
 */
public class Server {
    static final long CPU_NANOS = Long.getLong("cpu.nanos", 100_000);
    static final int ALLOCATED_BYTES = Integer.getInteger("allocated.bytes", 1024);
    static final int ARRAY_HEADER_BYTES = 16;

    static volatile long taken;
    static volatile long delivered;
    static volatile byte[] garbage;
    static volatile long checksum;

    public static void main(String[] args) throws Exception {
        for (String name : args) {
            Path file = Path.of(name);
            System.out.println(name + ": " + (Files.exists(file) ? Files.readString(file) : "absent"));
        }
        System.out.println("GREETING=" + System.getenv("GREETING"));
        ServerSocket messages = new ServerSocket(7000);
        new Thread(Server::serveCounters, "counters").start();
        serveMessages(messages.accept());
    }

    static void serveMessages(Socket client) throws IOException {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long exitAfter = Long.getLong("exit.after", -1);
        boolean losesHalf = Boolean.getBoolean("loses.half");
        byte[] buffer = new byte[256];
        long deadline = threads.getCurrentThreadCpuTime();
        for (int count; (count = client.getInputStream().read(buffer)) > 0; ) {
            for (int i = 0; i < count; i++) {
                garbage = new byte[ALLOCATED_BYTES - ARRAY_HEADER_BYTES];
                // The deadline runs on, so that reading the socket is part of the known cost.
                deadline += CPU_NANOS;
                burnUntil(threads, deadline);
                taken++;
                delivered += losesHalf ? taken % 2 : 1;
                if (taken % 10 == 0) {
                    System.out.write(TENTH_MESSAGE);
                }
                if (taken == exitAfter) {
                    System.out.println("giving up after " + taken);
                    Runtime.getRuntime().halt(7);
                }
            }
        }
    }

    static final byte[] TENTH_MESSAGE = "ten more\n".getBytes(StandardCharsets.UTF_8);

    static void burnUntil(ThreadMXBean threads, long deadline) {
        long value = checksum;
        while (threads.getCurrentThreadCpuTime() < deadline) {
            for (int i = 0; i < 5000; i++) {
                value = value * 31 + i;
            }
        }
        checksum = value;
    }

    static void serveCounters() {
        try (ServerSocket listener = new ServerSocket(8080)) {
            while (true) {
                try (Socket client = listener.accept()) {
                    client.getInputStream().read(new byte[1024]);
                    StringBuilder page = new StringBuilder("HTTP/1.0 200 OK\r\n\r\n");
                    page.append("messages_total{stage=\"taken\"} ").append(taken).append('\n');
                    page.append("messages_total{stage=\"delivered\"} ").append(delivered).append('\n');
                    client.getOutputStream().write(page.toString().getBytes(StandardCharsets.UTF_8));
                }
            }
        } catch (IOException problem) {
            throw new IllegalStateException(problem);
        }
    }
}
