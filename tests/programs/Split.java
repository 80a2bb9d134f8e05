import java.io.IOException;
import java.io.RandomAccessFile;

/** usage: Split CPU-MILLISECONDS. Spends 75% of its time in heavy() and 25% in light(). */
public class Split {
    static long sink;

    static long mix(long state) {
        for (int i = 0; i < 50; i++)
            state = state * 6364136223846793005L + (state >>> 29); // MIX
        return state;
    }

    static void heavy() {
        for (int i = 0; i < 1000; i++)
            sink = mix(sink + i); // HEAVY
    }

    static void light() {
        for (int i = 0; i < 1000; i++)
            sink = mix(sink + i); // LIGHT
    }

    // Rounds can keep step with the timer, so light() has no fixed place in them.
    static void round() {
        long turn = sink >>> 62;

        for (int i = 0; i < 4; i++) {
            if (i == turn)
                light();
            else
                heavy();
        }
    }

    // The management classes would take longer to load than some runs last.
    static long userMilliseconds() throws IOException {
        byte[] bytes = new byte[256];

        try (RandomAccessFile stat = new RandomAccessFile("/proc/thread-self/stat", "r")) {
            return 10 * Long.parseLong(new String(bytes, 0, stat.read(bytes)).split(" ", 15)[13]);
        }
    }

    public static void main(String[] arguments) throws IOException {
        long end = userMilliseconds() + Long.parseLong(arguments[0]);

        System.out.println("running");
        while (userMilliseconds() < end) {
            for (long look = System.nanoTime() + 100000000; System.nanoTime() < look;)
                round();
        }
    }
}
