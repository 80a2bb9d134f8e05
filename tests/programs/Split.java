/** usage: Split MILLISECONDS. Spends 75% of its time in heavy() and 25% in light(). */
public class Split {
    static long sink;

    static long mix(long state) {
        for (int i = 0; i < 50; i++)
            state = state * 6364136223846793005L + (state >>> 29); // MIX
        return state;
    }

    static void heavy() {
        for (int i = 0; i < 3000; i++)
            sink = mix(sink + i); // HEAVY
    }

    static void light() {
        for (int i = 0; i < 1000; i++)
            sink = mix(sink + i); // LIGHT
    }

    static void round() {
        heavy();
        light();
    }

    public static void main(String[] arguments) {
        long end = System.nanoTime() + Long.parseLong(arguments[0]) * 1000000;

        System.out.println("running");
        while (System.nanoTime() < end)
            round();
    }
}
