import java.util.concurrent.locks.LockSupport;

/** Threads that wait for good. It ends with its input. */
public class Asleep {
    static void park() {
        while (true)
            LockSupport.park();
    }

    static synchronized void enter() {}

    public static synchronized void main(String[] arguments) throws Exception {
        Thread parking = new Thread(Asleep::park, "parking");
        Thread entering = new Thread(Asleep::enter, "entering");

        parking.start();
        entering.start();
        while (parking.getState() != Thread.State.WAITING
               || entering.getState() != Thread.State.BLOCKED)
            Thread.sleep(1);
        System.out.println(ProcessHandle.current().pid());
        System.in.read();
        System.exit(0);
    }
}
