import java.io.File;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.zip.Deflater;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramLogReader;
import org.HdrHistogram.HistogramLogWriter;

/**
 * Usage: Histograms write FOLDER | read LOG... | whole LOG... Prints a JSON array of what the Java
 * library finds in the logs: whole and, but for the last form, in a range of time.
 */
public class Histograms {
    static final double[] PERCENTILES = {0, 1, 33.3, 50, 90, 99, 99.9, 99.999, 100};

    static Histogram random(Random random, long lowest, int digits) {
        Histogram histogram = new Histogram(lowest, 1L << 40, digits);
        for (int left = random.nextInt(5) == 0 ? 0 : 1000; left > 0; left--) {
            histogram.recordValueWithCount((long) Math.pow(2, 40 * Math.pow(random.nextDouble(), 2)),
                random.nextInt(100) == 0 ? 1L << random.nextInt(45) : 1);
        }
        return histogram;
    }

    /** The library reads V0 and V1 but no longer writes them. */
    static String oldEncoding(Random random, int version, int wordSize) {
        int[] counts = random.ints(3000, -20, 20).map(count -> Math.max(count, 0)).toArray();
        ByteBuffer plain = ByteBuffer.allocate(40 + counts.length * wordSize);
        int cookie = (version == 0 ? 0x1c849308 : 0x1c849301) + (wordSize << 4);
        plain.putInt(cookie);
        if (version == 1) {
            plain.putInt(counts.length * wordSize).putInt(0);
        }
        plain.putInt(2).putLong(20).putLong(1L << 40);
        plain.putLong(version == 0 ? Arrays.stream(counts).sum() : Double.doubleToLongBits(1));
        for (int count : counts) {
            plain.put(ByteBuffer.allocate(8).putLong(count).array(), 8 - wordSize, wordSize);
        }
        Deflater deflater = new Deflater();
        deflater.setInput(plain.flip());
        deflater.finish();
        ByteBuffer packed = ByteBuffer.allocate(100_000).putInt(cookie + 1).putInt(0);
        packed.putInt(4, deflater.deflate(packed));
        return Base64.getEncoder().encodeToString(Arrays.copyOf(packed.array(), packed.position()));
    }

    static String[] write(File folder) throws Exception {
        Random random = new Random(1);
        String[] paths = new String[12];
        for (int kind = 0; kind < paths.length; kind++) {
            paths[kind] = new File(folder, kind + ".hlog").getPath();
            try (PrintStream out = new PrintStream(paths[kind])) {
                HistogramLogWriter writer = new HistogramLogWriter(out);
                writer.outputLogFormatVersion();
                // In turn: stamps from the start time, from a base time, and from the epoch.
                long start = 1_700_000_000_000L;
                long base = new long[] {start, start - 5000, 0}[kind % 3];
                if (base != 0) {
                    writer.outputStartTime(start);
                }
                if (base == start - 5000) {
                    writer.outputBaseTime(base);
                }
                writer.outputLegend();
                for (int second = 0; second < 12; second++) {
                    double stamp = (start - base) / 1e3 + second;
                    if (kind >= 8) {
                        out.printf(Locale.ROOT, "%.3f,1.000,0.0,%s%n", stamp,
                            oldEncoding(random, kind == 8 ? 0 : 1, new int[] {8, 2, 4, 8}[kind % 4]));
                        continue;
                    }
                    // The last two of these logs change their precision as they go.
                    Histogram histogram = kind < 6 ? random(random, kind * kind + 1, kind)
                        : random(random, 1 + random.nextInt(9), 1 + random.nextInt(4));
                    histogram.setTag(kind % 2 == 0 ? null : new String[] {null, "a", "b"}[second % 3]);
                    writer.outputIntervalHistogram(stamp, stamp + 1, histogram);
                }
            }
        }
        return paths;
    }

    static void describe(StringJoiner answers, String path, double from, double to) throws Exception {
        Map<String, Histogram> byTag = new TreeMap<>();
        try (HistogramLogReader reader = new HistogramLogReader(path)) {
            for (Histogram next; (next = (Histogram) reader.nextIntervalHistogram(from, to)) != null;) {
                byTag.merge(next.getTag() == null ? "" : next.getTag(), next, (sum, more) -> {
                    sum.add(more);
                    return sum;
                });
            }
        }
        byTag.forEach((tag, sum) -> {
            StringJoiner values = new StringJoiner(",");
            for (double percentile : PERCENTILES) {
                values.add(String.valueOf(sum.getValueAtPercentile(percentile)));
            }
            answers.add(String.format(Locale.ROOT,
                "{\"path\":\"%s\",\"from\":\"%.1fs\",\"to\":\"%.1fs\",\"tag\":\"%s\",\"count\":%d,"
                    + "\"min\":%d,\"max\":%d,\"mean\":%s,\"deviation\":%s,\"values\":[%s]}",
                path, from, to, tag, sum.getTotalCount(), sum.getMinValue(), sum.getMaxValue(),
                sum.getMean(), sum.getStdDeviation(), values));
        });
    }

    public static void main(String[] arguments) throws Exception {
        StringJoiner answers = new StringJoiner(",", "[", "]");
        for (String path : arguments[0].equals("write") ? write(new File(arguments[1]))
                : Arrays.copyOfRange(arguments, 1, arguments.length)) {
            describe(answers, path, 0, 1e7);
            if (!arguments[0].equals("whole")) {
                describe(answers, path, 2.5, 10.5);
            }
        }
        System.out.println(answers);
    }
}
