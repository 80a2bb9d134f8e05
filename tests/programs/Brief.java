/** usage: Brief CALLS. Calls a method that does little but make its frame and leave it. */
public class Brief {
    static long sink;

    static void step(long state) {
        sink = state;
    }

    public static void main(String[] arguments) {
        for (long left = Long.parseLong(arguments[0]); left > 0; left--)
            step(left);
    }
}
