/** usage: Brief CALLS. Calls a method that does little but make its frame and leave it. */
public class Brief {
    static long sink;

    static long step(long state) {
        long next = state + 1;
        return next;
    }

    public static void main(String[] arguments) {
        for (long left = Long.parseLong(arguments[0]); left > 0; left--)
            sink = step(sink);
    }
}
