import java.io.OutputStream;
import java.net.Socket;
import java.util.concurrent.locks.LockSupport;

/** Sends one-byte messages to a host at a fixed rate. */
public class Sender {
    public static void main(String[] args) throws Exception {
        long gapNanos = 1_000_000_000L / Long.parseLong(args[1]);
        try (Socket server = new Socket(args[0], 7000)) {
            server.setTcpNoDelay(true);
            OutputStream out = server.getOutputStream();
            System.out.println("sending");
            for (long due = System.nanoTime(); ; due += gapNanos) {
                while (System.nanoTime() < due) {
                    LockSupport.parkNanos(due - System.nanoTime());
                }
                out.write(1);
            }
        }
    }
}
