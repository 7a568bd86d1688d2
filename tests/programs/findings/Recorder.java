import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import jdk.jfr.Configuration;
import jdk.jfr.Event;
import jdk.jfr.Name;
import jdk.jfr.Recording;
import jdk.jfr.Timespan;
import one.profiler.AsyncProfiler;

/**
 * Repeats some steps, each on a thread of its own, and records them as a run does: the JDK's chunks
 * and then the agent's, in one file. Recording starts from inside, so start-up is not in it.
 *
 * <p>Properties: out (the file); millis, and cpu, the least CPU time to record however busy the
 * machine is; warmup; agent (its options; without them the JDK records alone) and library (its
 * path); usualThresholds, to leave out short I/O. Times are in milliseconds.
 */
final class Recorder {
    interface Step {
        void run() throws Exception;
    }

    /** Stands in for the JVM's event, which only a container with a CPU limit gives. */
    @Name("jdk.ContainerCPUThrottling")
    static final class Throttling extends Event {
        long cpuElapsedSlices;
        long cpuThrottledSlices;
        @Timespan(Timespan.NANOSECONDS) long cpuThrottledTime;
    }

    /** Stands in for the JVM's event, since a test cannot make the machine idle. */
    @Name("jdk.CPULoad")
    static final class Load extends Event {
        float jvmUser;
        float jvmSystem;
        float machineTotal;
    }

    private static final List<String> LEFT_TO_AGENT =
            List.of("jdk.ExecutionSample", "jdk.NativeMethodSample", "jdk.ObjectAllocationSample",
                    "jdk.JavaMonitorEnter", "jdk.ThreadPark");

    /** Their usual periods are longer than a test. */
    private static final List<String> PERIODIC =
            List.of("jdk.CompilerStatistics", "jdk.ExceptionStatistics");

    static void record(Map<String, Step> stepsByThread) throws Exception {
        String options = System.getProperty("agent");
        Path out = Path.of(System.getProperty("out"));
        Path agentOut = Path.of(out + ".agent");
        Recording recording = newRecording(options != null);
        recording.start();
        stepsByThread.forEach(Recorder::repeat);
        Thread.sleep(Long.getLong("warmup", 0));
        if (Long.getLong("warmup", 0) > 0) {
            recording.close();
            recording = newRecording(options != null);
            recording.start();
        }

        AsyncProfiler agent =
                options == null ? null : AsyncProfiler.getInstance(System.getProperty("library"));
        if (agent != null) {
            agent.execute("start,jfr," + options + ",file=" + agentOut);
        }
        long enoughCpu = cpuMillis() + Long.getLong("cpu", 0);
        Thread.sleep(Long.getLong("millis"));
        while (cpuMillis() < enoughCpu) {
            Thread.sleep(50);
        }
        if (agent != null) {
            agent.stop();
        }
        recording.stop();
        recording.dump(out);
        if (agent != null) {
            Files.write(out, Files.readAllBytes(agentOut), StandardOpenOption.APPEND);
        }
    }

    static long cpuMillis() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis();
    }

    private static Recording newRecording(boolean besideAgent) throws Exception {
        Recording recording = new Recording(Configuration.getConfiguration("profile"));
        PERIODIC.forEach(name -> recording.enable(name).withPeriod(Duration.ofMillis(200)));
        // However fast the disk is, a thread that only writes and syncs is then seen to.
        if (!Boolean.getBoolean("usualThresholds")) {
            recording.enable("jdk.FileWrite").withThreshold(Duration.ofNanos(100_000));
            recording.enable("jdk.FileForce").withoutThreshold();
        }
        // Whether the machine that runs the tests is throttled or busy must not decide them.
        recording.disable("jdk.ContainerCPUThrottling");
        recording.enable(Throttling.class);
        recording.disable("jdk.CPULoad");
        recording.enable(Load.class);
        if (besideAgent) {
            LEFT_TO_AGENT.forEach(recording::disable);
        }
        return recording;
    }

    private static void repeat(String name, Step step) {
        Thread thread = new Thread(() -> {
            try {
                while (true) {
                    step.run();
                }
            } catch (Exception e) {
                e.printStackTrace();
                Runtime.getRuntime().halt(1);
            }
        }, name);
        thread.setDaemon(true);
        thread.start();
    }
}
