/** usage: Callback LIBRARY MILLISECONDS. Java calls C, which calls Java, which calls C. */
public class Callback {
    static native void down(long nanoseconds);

    static native void spin(long nanoseconds);

    static void back(long nanoseconds) {
        spin(nanoseconds);
    }

    public static void main(String[] arguments) {
        System.load(arguments[0]);
        for (long left = Long.parseLong(arguments[1]) * 20; left > 0; left--)
            down(50000);
    }
}
