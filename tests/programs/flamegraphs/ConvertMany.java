import java.nio.file.Files;
import java.nio.file.Path;

/** Runs jfrconv for each line of a file, in one JVM. A line is its arguments, between tabs. */
public class ConvertMany {
    public static void main(String[] args) throws Exception {
        for (String line : Files.readAllLines(Path.of(args[0]))) {
            try {
                one.convert.Main.main(line.split("\t"));
            } catch (Exception refusal) {
                System.err.println(line + ": " + refusal);
            }
        }
    }
}
