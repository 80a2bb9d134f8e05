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

    static void heavy(int length) {
        for (int i = 0; i < 3 * length; i++)
            sink = mix(sink + i); // HEAVY
    }

    static void light(int length) {
        for (int i = 0; i < length; i++)
            sink = mix(sink + i); // LIGHT
    }

    // Rounds of one length could keep step with the timer, and be sampled at one point.
    static void round() {
        int length = 500 + (int) ((sink >>> 33) % 1000);

        heavy(length);
        light(length);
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
