import java.nio.file.Path;
import jdk.jfr.Event;
import jdk.jfr.Name;
import jdk.jfr.Recording;

/**
 * Usage: NestedPauses OUT.jfr. Stands in for the older Serial collectors, which record a full
 * collection's pause within that of the young one that needed it.
 */
public class NestedPauses {
    @Name("jdk.GCPhasePause")
    static class Pause extends Event {
        int gcId;
        String name;

        Pause(int gcId, String name) {
            this.gcId = gcId;
            this.name = name;
        }
    }

    public static void main(String[] arguments) throws Exception {
        try (Recording recording = new Recording()) {
            recording.start();
            Pause[] pauses = {new Pause(1, "outer"), new Pause(2, "inner"), new Pause(3, "next")};
            pauses[0].begin();
            pauses[1].begin();
            pauses[1].commit();
            pauses[0].commit();
            pauses[2].begin();
            pauses[2].commit();
            recording.dump(Path.of(arguments[0]));
        }
    }
}
