import com.scurrilous.circe.StatefulHash;
import com.scurrilous.circe.crc.StandardCrcProvider;
import com.scurrilous.circe.params.CrcParameters;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.util.ResourceLeakDetector;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;

/** Plants the faults of the Pulsar preset, in the libraries that Pulsar uses. */
public final class PulsarFaults {
    public static void main(String[] arguments) throws Exception {
        byte[] message = new byte[1 << 16];
        StatefulHash crc = new StandardCrcProvider().createStateful(CrcParameters.CRC32);
        ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.PARANOID);
        Logger log = LogManager.getLogger(PulsarFaults.class);
        FileChannel journal = FileChannel.open(Path.of(System.getProperty("out") + ".journal"),
                StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        ByteBuffer entry = ByteBuffer.allocateDirect(1 << 20);
        Recorder.record(Map.of(
                "checksummer", () -> crc.update(message),
                "allocator", () -> PooledByteBufAllocator.DEFAULT.directBuffer(64).release(),
                "unpooled", () -> PooledByteBufAllocator.DEFAULT.directBuffer(20 << 20).release(),
                "logger", () -> log.error("sent {} bytes", message.length),
                "ForceWriteThread", () -> {
                    journal.write(entry.clear(), 0);
                    journal.force(false);
                }));
    }
}
