/**
 * Works in outer(), whose only safepoint is a call from the inlined inner(). Its parent, the
 * recorder, is stopped until outer() has been compiled.
 */
public class Early {
    static long sink;

    static void called() {
        sink++;
    }

    static void inner() {
        called();
    }

    static void outer() {
        long state = sink;

        for (int i = 0; i < 500; i++)
            state = state * 6364136223846793005L + (state >>> 29);
        sink = state;
        inner();
    }

    static void repeat(int times) {
        for (int i = 0; i < times; i++)
            outer();
    }

    public static void main(String[] arguments) throws Exception {
        repeat(20000);
        new ProcessBuilder("sh", "-c", "kill -CONT " + arguments[0]).start().waitFor();
        repeat(500000);
    }
}
