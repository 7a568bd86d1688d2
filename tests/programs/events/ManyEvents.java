import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import jdk.jfr.Configuration;
import jdk.jfr.DataAmount;
import jdk.jfr.Event;
import jdk.jfr.Name;
import jdk.jfr.Recording;

/** Usage: ManyEvents OUT.jfr COUNT. The JDK's profile settings, and COUNT requests on varied stacks. */
public class ManyEvents {
    static volatile Object sink;

    @Name("bench.Request")
    static class Request extends Event {
        String path;
        int status;
        @DataAmount long size;
    }

    static void route(SplittableRandom random, int depth) {
        if (depth == 0) {
            Request request = new Request();
            request.begin();
            request.path = "/orders/" + random.nextInt(1000);
            request.status = random.nextInt(20) == 0 ? 500 : 200;
            request.size = random.nextInt(2000);
            sink = new byte[(int) request.size];
            request.commit();
        } else if (random.nextBoolean()) {
            route(random, depth - 1);
        } else {
            IntStream.of(depth - 1).forEach(rest -> route(random, rest));
        }
    }

    public static void main(String[] arguments) throws Exception {
        try (Recording recording = new Recording(Configuration.getConfiguration("profile"))) {
            recording.setMaxSize(0);
            recording.start();
            SplittableRandom random = new SplittableRandom(1);
            for (long left = Long.parseLong(arguments[1]); left > 0; left--) {
                route(random, random.nextInt(8));
            }
            recording.stop();
            recording.dump(Path.of(arguments[0]));
        }
    }
}
