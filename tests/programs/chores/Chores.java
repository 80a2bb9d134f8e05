/** usage: Chores MILLIONS-OF-STEADY-STEPS MILLIONS-OF-CHANGED-STEPS MILLISECONDS-OF-SLEEP */
public class Chores {
    static long sink;

    static long steady(long steps) {
        long sum = 0;
        for (long i = 0; i < steps; i++) sum = (sum + i * 7) % 1000003; // STEADY
        return sum;
    }

    static long changed(long steps) {
        long sum = 0;
        for (long i = 0; i < steps; i++) sum = (sum + i * 5) % 1000003;
        return sum;
    }

    static void nap(long milliseconds) throws InterruptedException {
        Thread.sleep(milliseconds);
    }

    public static void main(String[] arguments) throws InterruptedException {
        nap(Long.parseLong(arguments[2]));
        sink = steady(Long.parseLong(arguments[0]) * 1000000);
        sink += changed(Long.parseLong(arguments[1]) * 1000000);
    }
}
